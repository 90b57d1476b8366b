//! How many registers are live at each instruction of allocated code.
//!
//! A write is taken to replace the whole register. That is so for the lanes that run it, and the allocator gives the
//! others' values no register of their own.

use crate::analysis::Cfg;
use crate::mir::{Function, InstId, RegFlags};
use crate::tables::{PhysReg, RegFile};

/// The registers that hold a value which a later instruction reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pressure {
    /// Without `vcc` and the other registers that have names.
    pub sgprs: u32,
    /// With the AGPRs.
    pub vgprs: u32,
}

/// A bit for each SGPR, and then for 256 VGPRs and 256 AGPRs.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Registers([u128; 5]);

impl Registers {
    fn set(&mut self, reg: PhysReg, is_live: bool) {
        let first = match reg.file {
            RegFile::Sgpr => 0,
            RegFile::Vgpr => 128,
            RegFile::Agpr => 384,
            RegFile::Ttmp | RegFile::Named => return,
        };
        for bit in (first + reg.index()..).take(reg.bits().div_ceil(32) as usize) {
            if let Some(word) = self.0.get_mut(bit as usize / 128) {
                *word = *word & !(1 << (bit % 128)) | u128::from(is_live) << (bit % 128);
            }
        }
    }

    fn union(self, other: Registers) -> Registers {
        Registers(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    /// From what is live after the instruction to what is live before it.
    fn step_back(&mut self, function: &Function, inst: InstId) {
        let operands = || function.all_operands(inst).iter();
        let written = operands().filter(|operand| operand.is_def()).filter_map(|operand| operand.phys());
        written.for_each(|reg| self.set(reg, false));
        let read = operands().filter(|operand| !operand.flags().intersects(RegFlags::DEF | RegFlags::UNDEF));
        read.filter_map(|operand| operand.phys()).for_each(|reg| self.set(reg, true));
    }

    fn pressure(self) -> Pressure {
        Pressure { sgprs: self.0[0].count_ones(), vgprs: self.0[1..].iter().map(|word| word.count_ones()).sum() }
    }
}

/// The pressure before each instruction, in layout order.
pub fn pressures(function: &Function) -> Vec<Pressure> {
    let cfg = Cfg::new(function);
    let mut live_in = vec![Registers::default(); cfg.order.len()];
    let live_out = |live_in: &[Registers], rank: u32| {
        cfg.successors.of(rank).iter().fold(Registers::default(), |live, to| live.union(live_in[*to as usize]))
    };
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (rank, &block) in cfg.order.iter().enumerate().rev() {
            let mut live = live_out(&live_in, rank as u32);
            function[block].insts.iter().rev().for_each(|inst| live.step_back(function, *inst));
            has_changed |= std::mem::replace(&mut live_in[rank], live) != live;
        }
    }
    let mut pressures = Vec::with_capacity(function.insts.len());
    for &block in function.layout.iter().rev() {
        let mut live = live_out(&live_in, cfg.rank(function, block));
        for &inst in function[block].insts.iter().rev() {
            live.step_back(function, inst);
            pressures.push(live.pressure());
        }
    }
    pressures.reverse();
    pressures
}
