//! Which registers a scan may use, and which it had better.

use super::code::{Constraints, Slot};
use super::set::{REGISTERS, Register, RegisterSet};
use crate::target::Budget;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// For any value.
    pub general: RegisterSet,
    /// The part of `vcc` that the wave uses, in the file of SGPRs.
    pub vcc: RegisterSet,
    /// Those that survive the function's calls.
    pub preserved: RegisterSet,
    /// Those that the function need not save for its caller.
    pub unsaved: RegisterSet,
    /// Registers from this one on would cost a wave.
    pub bound: Register,
    /// For the VGPRs, what makes the bound.
    pub occupancy: Option<Occupancy>,
    /// For how many steps a register is better left alone, once its value has died.
    pub rest: u32,
    /// How many banks neighbouring results should take in turn.
    pub banks: u32,
    /// A run of loads is run again after a page fault, so none should overwrite the address of any.
    pub replays_loads: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Occupancy {
    pub budget: Budget,
    /// The registers of other files that count too.
    pub besides: u32,
}

impl Occupancy {
    /// The most registers that allow as many waves as these do.
    pub fn bound_for(&self, registers: u32) -> Register {
        let Occupancy { budget, besides } = self;
        budget
            .vgprs_for(budget.waves_with(registers + besides))
            .saturating_sub(*besides)
            .clamp(registers.min(REGISTERS), REGISTERS)
    }
}

impl Limits {
    #[inline]
    pub fn allowed(&self, slot: &Slot) -> RegisterSet {
        match slot.constraints {
            constraints if constraints.contains(Constraints::TAKES_VCC) => self.general | self.vcc,
            constraints if constraints.contains(Constraints::UNSAVED) => self.general & self.unsaved,
            _ => self.general,
        }
    }

    #[inline]
    pub fn within_bound(&self) -> RegisterSet {
        self.general & RegisterSet::below(self.bound)
    }

    /// Gives up a wave, if that makes more registers available.
    pub fn raise_bound(&mut self) -> bool {
        let can_rise = self.bound < self.general.end();
        if can_rise {
            self.bound = self.occupancy.map_or(REGISTERS, |occupancy| occupancy.bound_for(self.bound + 1));
        }
        can_rise
    }
}
