//! One dense numbering of the physical registers, a dword at a time.

use crate::tables::{PhysReg, RegFile};

/// A run of slots. Scalar registers have the numbers of their encodings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Slots {
    pub start: u16,
    pub end: u16,
}

const FILE_SIZE: u16 = 256;
const FIRST_TTMP: u16 = 108;
const FIRST_VGPR: u16 = FILE_SIZE;
const FIRST_AGPR: u16 = 2 * FILE_SIZE;

impl Slots {
    pub const COUNT: usize = 3 * FILE_SIZE as usize;
    pub const ALL: Slots = Slots::new(0, Slots::COUNT as u16);
    pub const VCC: Slots = Slots::new(106, 2);
    pub const M0: Slots = Slots::new(124, 1);
    pub const EXEC: Slots = Slots::new(126, 2);
    const SCC: Slots = Slots::new(128, 1);
    /// These two stand for the contents of memory.
    pub const LDS: Slots = Slots::new(129, 1);
    pub const GLOBAL_MEMORY: Slots = Slots::new(130, 1);
    pub const VGPRS: Slots = Slots::new(FIRST_VGPR, FILE_SIZE);
    pub const AGPRS: Slots = Slots::new(FIRST_AGPR, FILE_SIZE);
    /// The numbered SGPRs, `vcc` and the trap handler's registers.
    pub const DATA_SGPRS: Slots = Slots::new(0, Slots::M0.start);

    const fn new(start: u16, count: u16) -> Slots {
        Slots { start, end: start + count }
    }

    /// `None` for a register that nothing has to wait for, such as `mode`.
    #[inline]
    pub fn of(reg: PhysReg) -> Option<Slots> {
        let (mut index, count) = (reg.start / 2, u16::from(reg.halves.div_ceil(2)));
        let first = match reg.file {
            RegFile::Vgpr => FIRST_VGPR,
            RegFile::Sgpr => 0,
            RegFile::Agpr => FIRST_AGPR,
            RegFile::Ttmp => FIRST_TTMP,
            RegFile::Named => {
                const NAMED: [(PhysReg, Slots); 4] = [
                    (PhysReg::EXEC, Slots::EXEC),
                    (PhysReg::VCC, Slots::VCC),
                    (PhysReg::SCC, Slots::SCC),
                    (PhysReg::M0, Slots::M0),
                ];
                let (whole, slots) = NAMED.into_iter().find(|(whole, _)| whole.overlaps(reg))?;
                index -= whole.start / 2;
                slots.start
            }
        };
        (index + count <= FILE_SIZE).then(|| Slots::new(first + index, count))
    }

    #[inline]
    pub fn overlaps(self, other: Slots) -> bool {
        self.start < other.end && other.start < self.end
    }

    pub fn covers(self, other: Slots) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub fn count(self) -> u16 {
        self.end - self.start
    }

    pub fn indices(self) -> std::ops::Range<usize> {
        self.start.into()..self.end.into()
    }

    /// A bit for each slot, from bit 0. No register has more than 32.
    #[inline]
    pub fn bits(self) -> u64 {
        (1 << self.count()) - 1
    }
}

/// The last word is only for a run that would cross into it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SlotSet([u64; Slots::COUNT / 64 + 1]);

impl SlotSet {
    /// The index of the first word of `slots`, and its bits in that word and the next.
    #[inline]
    fn locate(slots: Slots) -> (usize, u64, u64) {
        let bits = u128::from(slots.bits()) << (slots.start % 64);
        (usize::from(slots.start / 64), bits as u64, (bits >> 64) as u64)
    }

    #[inline]
    pub fn insert(&mut self, slots: Slots) {
        let (word, low, high) = SlotSet::locate(slots);
        self.0[word] |= low;
        self.0[word + 1] |= high;
    }

    #[inline]
    pub fn meets(&self, slots: Slots) -> bool {
        let (word, low, high) = SlotSet::locate(slots);
        self.0[word] & low | self.0[word + 1] & high != 0
    }

    pub fn intersects(&self, other: &SlotSet) -> bool {
        self.0.iter().zip(other.0).any(|(own, other)| own & other != 0)
    }

    pub fn is_empty(&self) -> bool {
        *self == SlotSet::default()
    }

    /// Says whether that added any.
    pub fn unite(&mut self, other: &SlotSet) -> bool {
        let before = *self;
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own |= other);
        *self != before
    }
}
