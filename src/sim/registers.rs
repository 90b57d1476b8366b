//! Physical registers. A dword gets its first value when it is first touched.

use super::number::Num;
use crate::tables::{PhysReg, RegFile};

/// A dword of a register in one lane.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cell {
    pub value: u32,
    pub undef: u32,
}

impl From<Cell> for Num {
    fn from(Cell { value, undef }: Cell) -> Num {
        Num { value: value.into(), undef: undef.into() }
    }
}

#[derive(Clone, Debug)]
pub struct PhysicalDword {
    pub reg: PhysReg,
    /// One for each lane, or one for a scalar.
    pub cells: Vec<Cell>,
    pub is_written: bool,
}

#[derive(Debug, Default)]
pub struct PhysicalRegs {
    /// Whether the launch, and not a call, supplies their first values.
    pub are_launched: bool,
    /// In the order in which they were first touched.
    dwords: Vec<PhysicalDword>,
    /// By `number_of`: the index in `dwords`.
    places: Vec<Option<u16>>,
}

fn number_of(dword: PhysReg) -> usize {
    dword.index() as usize * RegFile::ALL.len() + dword.file as usize
}

pub fn dwords_of(reg: PhysReg) -> impl Iterator<Item = PhysReg> {
    (0..reg.bits().div_ceil(32)).map(move |dword| PhysReg::new(reg.file, reg.index() + dword, 1))
}

impl PhysicalRegs {
    #[inline]
    fn place_of(&self, dword: PhysReg) -> Option<usize> {
        self.places.get(number_of(dword)).copied().flatten().map(usize::from)
    }

    pub fn get(&self, dword: PhysReg) -> Option<&PhysicalDword> {
        self.place_of(dword).map(|place| &self.dwords[place])
    }

    #[inline]
    pub fn touch(&mut self, dword: PhysReg, first_value: impl FnOnce() -> Vec<Cell>) -> &mut PhysicalDword {
        let place = self.place_of(dword).unwrap_or_else(|| self.add(dword, first_value()));
        &mut self.dwords[place]
    }

    #[cold]
    fn add(&mut self, reg: PhysReg, cells: Vec<Cell>) -> usize {
        self.places.resize(self.places.len().max(number_of(reg) + 1), None);
        self.places[number_of(reg)] = Some(self.dwords.len() as u16);
        self.dwords.push(PhysicalDword { reg, cells, is_written: false });
        self.dwords.len() - 1
    }

    /// Gives a scalar a value that does not count as written.
    pub fn preset(&mut self, dword: PhysReg, value: u32) {
        self.touch(dword, Vec::new).cells = vec![Cell { value, undef: 0 }];
    }

    pub fn iter(&self) -> impl Iterator<Item = &PhysicalDword> {
        self.dwords.iter()
    }
}
