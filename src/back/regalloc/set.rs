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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegisterSet([u128; 2]);

impl RegisterSet {
    pub const EMPTY: RegisterSet = RegisterSet([0; 2]);
    pub const ALL: RegisterSet = RegisterSet([u128::MAX; 2]);

    #[inline]
    pub fn below(end: Register) -> RegisterSet {
        RegisterSet([end, end.saturating_sub(128)].map(|count| !u128::MAX.unbounded_shl(count)))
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
        self.0.get(reg as usize / 128).is_some_and(|word| word >> (reg % 128) & 1 != 0)
    }

    #[inline]
    pub fn contains_run(&self, first: Register, count: u32) -> bool {
        (first..first + count).all(|reg| self.contains(reg))
    }

    #[inline]
    pub fn insert(&mut self, reg: Register) {
        self.0[reg as usize / 128] |= 1 << (reg % 128);
    }

    #[inline]
    pub fn remove(&mut self, reg: Register) {
        self.0[reg as usize / 128] &= !(1 << (reg % 128));
    }

    pub fn is_empty(self) -> bool {
        self == RegisterSet::EMPTY
    }

    pub fn len(self) -> u32 {
        self.0[0].count_ones() + self.0[1].count_ones()
    }

    /// One more than the highest register.
    pub fn end(self) -> Register {
        if self.0[1] != 0 { 256 - self.0[1].leading_zeros() } else { 128 - self.0[0].leading_zeros() }
    }

    /// The multiples of `align` from which on the set has `count` registers in a row.
    #[inline]
    pub fn starts(self, count: u32, align: u32) -> RegisterSet {
        let ([mut low, mut high], mut covered) = (self.0, 1);
        while covered < count {
            let step = covered.min(count - covered);
            (low, high) = (low & (low >> step | high << (128 - step)), high & high >> step);
            covered += step;
        }
        let multiples = [u128::MAX, u128::MAX / 3, u128::MAX / 15][align as usize / 2];
        RegisterSet([low & multiples, high & multiples])
    }

    /// In ascending order.
    #[inline]
    pub fn iter(mut self) -> impl Iterator<Item = Register> + Clone {
        std::iter::from_fn(move || {
            let word = usize::from(self.0[0] == 0);
            let bit = (self.0[word] != 0).then(|| self.0[word].trailing_zeros())?;
            self.0[word] &= self.0[word] - 1;
            Some(word as u32 * 128 + bit)
        })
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
        RegisterSet([self.0[0] & other.0[0], self.0[1] & other.0[1]])
    }
}

impl BitOr for RegisterSet {
    type Output = RegisterSet;

    #[inline]
    fn bitor(self, other: RegisterSet) -> RegisterSet {
        RegisterSet([self.0[0] | other.0[0], self.0[1] | other.0[1]])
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
        RegisterSet([self.0[0] & !other.0[0], self.0[1] & !other.0[1]])
    }
}
