//! Soft clauses: runs of scalar or of vector memory instructions, which a page fault replays from their start.
//!
//! So in a run of two or more, no result may overlap any input. A store must not follow a load either, since the
//! replayed load could see it.

use super::operands::Subject;
use crate::back::timing::{Flow, SlotSet};
use crate::tables::Sets;
use crate::tables::builtin::set;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Clause {
    /// Those of `MEMBERS` that the last instruction may be in. If none, the other fields are empty.
    units: Sets,
    read: SlotSet,
    written: SlotSet,
}

impl Clause {
    pub const MEMBERS: Sets = set::SCALAR_MEMORY.union(set::VECTOR_MEMORY);
    const STORES: Sets = set::WRITES_GLOBAL_MEMORY.union(set::SCRATCH_STORES).union(set::LDS_DMA);

    #[inline]
    pub fn end(&mut self) {
        if !self.units.is_empty() {
            *self = Clause::default();
        }
    }

    pub fn must_end_before(&self, next: &Subject<'_>) -> bool {
        if !self.units.intersects(next.sets) || self.written.is_empty() {
            return false;
        }
        let mut longer = self.clone();
        longer.add(next);
        next.sets.intersects(Clause::STORES) || longer.read.intersects(&longer.written)
    }

    pub fn add(&mut self, next: &Subject<'_>) {
        if !self.units.intersects(next.sets) {
            self.end();
        }
        self.units = next.sets & Clause::MEMBERS;
        for register in next.registers {
            if register.is_written() { self.written.insert(register.slots) } else { self.read.insert(register.slots) }
        }
    }
}

impl Flow for Clause {
    fn join(&mut self, other: &Clause) -> bool {
        let has_new_unit = !self.units.contains(other.units);
        self.units |= other.units;
        has_new_unit | self.read.unite(&other.read) | self.written.unite(&other.written)
    }
}
