//! Which loads to await before a cycle.
//!
//! A wait inside a cycle for a load from before it stalls in every round, on whatever else its counter counts by then.
//! So it goes before the cycle, unless the cycle loads the same register again and needs the wait anyway.

use crate::analysis::{Cfg, Rank};
use crate::back::timing::{SlotSet, Slots};
use crate::mir::Function;
use crate::tables::{Sets, Tables};

/// The registers of a cycle, with those of the cycles in it.
#[derive(Clone, Copy, Default)]
pub struct CycleRegisters {
    touched: SlotSet,
    loaded: SlotSet,
}

impl CycleRegisters {
    /// For each cycle of `cfg`. The results of `requests` are the loaded ones.
    pub fn of_all(function: &Function, tables: &Tables, cfg: &Cfg, requests: Sets) -> Vec<CycleRegisters> {
        let mut cycles = vec![CycleRegisters::default(); cfg.cycles.len()];
        for (rank, block) in (0 as Rank..).zip(&cfg.order) {
            let Some(cycle) = cfg.cycle_of(rank) else { continue };
            let CycleRegisters { touched, loaded } = &mut cycles[cycle as usize];
            for &inst in &function[*block].insts {
                let is_request = tables.sets_of(function[inst].opcode).intersects(requests);
                for operand in function.all_operands(inst) {
                    let Some(slots) = operand.phys().and_then(Slots::of) else { continue };
                    touched.insert(slots);
                    if is_request && operand.is_def() {
                        loaded.insert(slots);
                    }
                }
            }
        }
        for (index, cycle) in cfg.cycles.iter().enumerate().rev() {
            if let Some(parent) = cycle.parent {
                let inner = cycles[index];
                cycles[parent as usize].touched.unite(&inner.touched);
                cycles[parent as usize].loaded.unite(&inner.loaded);
            }
        }
        cycles
    }

    pub fn only_uses(&self, slots: Slots) -> bool {
        self.touched.meets(slots) && !self.loaded.meets(slots)
    }
}
