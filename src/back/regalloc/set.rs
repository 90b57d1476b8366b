//! Sets of the registers of one file.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use crate::back::values::File;
use crate::mir::RegisterMask;
use crate::tables::{PhysReg, RegFile};

/// A register's number within its file.
pub type Register = u32;

pub const REGISTERS: Register = 256;
/// The hardware too numbers `vcc` as an SGPR.
pub const VCC: Register = 106;

pub fn physical(file: File, first: Register, dwords: u32) -> PhysReg {
    match file {
        File::Sgpr if first >= VCC => {
            PhysReg { start: PhysReg::VCC.start + 2 * (first - VCC) as u16, ..PhysReg::VCC.low(32 * dwords) }
        }
        File::Sgpr => PhysReg::new(RegFile::Sgpr, first, dwords),
        File::Vgpr | File::WholeWave => PhysReg::new(RegFile::Vgpr, first, dwords),
        File::Agpr => PhysReg::new(RegFile::Agpr, first, dwords),
    }
}

/// `None` for a register that is never allocated.
pub fn numbered(reg: PhysReg) -> Option<(File, Register)> {
    match reg.file {
        RegFile::Sgpr => Some((File::Sgpr, reg.index())),
        RegFile::Vgpr if reg.index() + reg.bits().div_ceil(32) <= REGISTERS => Some((File::Vgpr, reg.index())),
        RegFile::Agpr => Some((File::Agpr, reg.index())),
        _ if reg.overlaps(PhysReg::VCC) => Some((File::Sgpr, VCC + reg.index() - PhysReg::VCC.index())),
        _ => None,
    }
}

const WORDS: usize = REGISTERS as usize / 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegisterSet([u64; WORDS]);

/// By its end, each run that starts at 0.
static BELOW: [RegisterSet; REGISTERS as usize + 1] = {
    let (mut sets, mut last) = ([RegisterSet::EMPTY; _], 0);
    while last < REGISTERS as usize {
        sets[last + 1] = sets[last];
        sets[last + 1].0[last / 64] |= 1 << (last % 64);
        last += 1;
    }
    sets
};

impl RegisterSet {
    pub const EMPTY: RegisterSet = RegisterSet([0; _]);
    pub const ALL: RegisterSet = RegisterSet([u64::MAX; _]);

    #[inline]
    pub fn below(end: Register) -> RegisterSet {
        BELOW[end.min(REGISTERS) as usize]
    }

    #[inline]
    pub fn run(first: Register, count: u32) -> RegisterSet {
        RegisterSet::below(first + count) - RegisterSet::below(first)
    }

    pub fn preserved_by(mask: RegisterMask, file: File) -> RegisterSet {
        let count = if file == File::Sgpr { VCC } else { REGISTERS };
        (0..count).filter(|reg| mask.preserves(physical(file, *reg, 1))).collect()
    }

    #[inline]
    pub fn contains(&self, reg: Register) -> bool {
        self.0.get(reg as usize / 64).is_some_and(|word| word >> (reg % 64) & 1 != 0)
    }

    #[inline]
    pub fn contains_run(&self, first: Register, count: u32) -> bool {
        (first..first + count).all(|reg| self.contains(reg))
    }

    #[inline]
    pub fn insert(&mut self, reg: Register) {
        self.0[reg as usize / 64] |= 1 << (reg % 64);
    }

    #[inline]
    pub fn remove(&mut self, reg: Register) {
        self.0[reg as usize / 64] &= !(1 << (reg % 64));
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    pub fn len(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    /// One more than the highest register.
    pub fn end(self) -> Register {
        self.0
            .iter()
            .rposition(|word| *word != 0)
            .map_or(0, |last| 64 * (last as u32 + 1) - self.0[last].leading_zeros())
    }

    /// The registers that lie `distance` below one of these. That is less than 64.
    #[inline]
    pub fn moved_down(self, distance: u32) -> RegisterSet {
        let above = |index: usize| self.0.get(index + 1).map_or(0, |word| word.unbounded_shl(64 - distance));
        RegisterSet(std::array::from_fn(|index| self.0[index] >> distance | above(index)))
    }

    /// The multiples of `align` from which on the set has `count` registers in a row.
    #[inline]
    pub fn starts(mut self, count: u32, align: u32) -> RegisterSet {
        let mut covered = 1;
        while covered < count {
            let step = covered.min(count - covered).min(32);
            self = self & self.moved_down(step);
            covered += step;
        }
        self & RegisterSet([[u64::MAX, u64::MAX / 3, u64::MAX / 15][align as usize / 2]; _])
    }

    /// In ascending order.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Register> + Clone {
        let (mut index, mut word) = (0, self.0[0]);
        std::iter::from_fn(move || {
            while word == 0 {
                index += 1;
                word = *self.0.get(index)?;
            }
            let bit = word.trailing_zeros();
            word &= word - 1;
            Some(64 * index as u32 + bit)
        })
    }

    #[inline]
    fn zip(self, other: RegisterSet, join: impl Fn(u64, u64) -> u64) -> RegisterSet {
        RegisterSet(std::array::from_fn(|index| join(self.0[index], other.0[index])))
    }
}

impl FromIterator<Register> for RegisterSet {
    fn from_iter<I: IntoIterator<Item = Register>>(registers: I) -> RegisterSet {
        let mut set = RegisterSet::EMPTY;
        registers.into_iter().for_each(|reg| set.insert(reg));
        set
    }
}

impl BitAnd for RegisterSet {
    type Output = RegisterSet;

    #[inline]
    fn bitand(self, other: RegisterSet) -> RegisterSet {
        self.zip(other, |a, b| a & b)
    }
}

impl BitOr for RegisterSet {
    type Output = RegisterSet;

    #[inline]
    fn bitor(self, other: RegisterSet) -> RegisterSet {
        self.zip(other, |a, b| a | b)
    }
}

impl BitOrAssign for RegisterSet {
    #[inline]
    fn bitor_assign(&mut self, other: RegisterSet) {
        *self = *self | other;
    }
}

impl Sub for RegisterSet {
    type Output = RegisterSet;

    #[inline]
    fn sub(self, other: RegisterSet) -> RegisterSet {
        self.zip(other, |a, b| a & !b)
    }
}
