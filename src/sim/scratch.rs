//! The registers through which code reaches scratch.
//!
//! The simulator keeps each work-item's scratch apart, so it needs none of them. But once a function has its prologue, they
//! must be as the hardware needs them.

use super::exec::Exec;
use super::stage::Stage;
use super::{Ran, Stop};
use crate::mir::Operand;
use crate::tables::PhysReg;
use crate::tables::builtin::{condition, constant};

/// The scratch of the whole dispatch. Adding a wave's offset carries into the high half.
pub const BASE: u64 = 0x30_ffff_f000;
const SWIZZLES: u128 = 1 << 63;
const ADDS_LANE: u128 = 1 << 119;

pub fn wave_base(wave: u32) -> u64 {
    BASE + u64::from(wave + 1) * 0x10_0000
}

pub fn descriptor(base: u64) -> u128 {
    u128::from(base) | SWIZZLES | u128::from(u32::MAX) << 64 | ADDS_LANE
}

impl Exec<'_, '_> {
    fn own_scratch(&self) -> u64 {
        wave_base(self.wave.first_item / self.size())
    }

    /// Whether a buffer instruction with this descriptor accesses scratch.
    pub fn reaches_scratch(&mut self, operand: Operand) -> Ran<bool> {
        let is_stated = i64::from(self.access().space) == constant::PRIVATE_SPACE;
        if self.program.stage < Stage::Framed {
            return Ok(is_stated);
        }
        let [low, high] = [0, 64].map(|first| u128::from(self.raw(operand, 0, first, 64).value));
        let is_own = low | high << 64 == descriptor(self.own_scratch());
        if is_stated && !is_own { Err(Stop::ScratchNotSetUp("a descriptor")) } else { Ok(is_own) }
    }

    pub fn require_flat_scratch(&mut self) -> Ran {
        let is_set_up = self.program.stage < Stage::Framed
            || self.has(condition::ARCHITECTED_FLAT_SCRATCH)
            || self.raw(PhysReg::FLAT_SCRATCH.into(), 0, 0, 64).value == self.own_scratch();
        if is_set_up { Ok(()) } else { Err(Stop::ScratchNotSetUp("a `flat_scratch`")) }
    }
}
