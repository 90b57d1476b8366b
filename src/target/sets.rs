//! The sets that an instruction is in, and how long it takes.

use std::sync::atomic::Ordering::Relaxed;

use super::Subtarget;
use crate::mir::Operand;
use crate::tables::{Opcode, OperandName, Sets, Tables};

impl Tables {
    /// With every set that depends on an operand, if some operand could put the instruction there.
    #[inline]
    pub(crate) fn sets_of(&self, opcode: Opcode) -> Sets {
        self.distinct_sets[usize::from(self.opcode_sets[usize::from(opcode.0)])].sets
    }

    /// Those of `sets` that depend on an operand.
    pub(crate) fn tested_among(&self, sets: Sets) -> Sets {
        self.operand_tests.iter().map(|test| test.set).collect::<Sets>() & sets
    }

    /// As `sets_of`, without those of `tested` that the operands rule out. An operand that is missing counts as zero.
    #[inline]
    pub(crate) fn sets_with(&self, opcode: Opcode, operands: &[Operand], tested: Sets) -> Sets {
        let mut sets = self.sets_of(opcode);
        let tested = sets & tested;
        if !tested.is_empty() {
            for test in self.operand_tests.iter().filter(|test| tested.intersects(test.set)) {
                let value = self.position_of(opcode, test.operand).and_then(|index| operands.get(index)?.int());
                sets.set(test.set, (value.unwrap_or(0) & test.mask != { test.expected }) == test.differs.get());
            }
        }
        sets
    }

    /// Among all operands, results first.
    pub(crate) fn position_of(&self, opcode: Opcode, name: OperandName) -> Option<usize> {
        self.operands_of(opcode).iter().position(|operand| operand.name == name)
    }
}

impl Subtarget<'_> {
    /// The cycles until the result of an ALU instruction can be used, or the passes of an MFMA. 1 if no row says.
    pub fn latency(&self, opcode: Opcode) -> u32 {
        let known = self.latencies.get(usize::from(self.tables.opcode_sets[usize::from(opcode.0)]));
        known.map(|known| known.load(Relaxed).into()).filter(|known| *known != 0).unwrap_or_else(|| {
            let sets = self.tables.sets_of(opcode);
            let row = self.tables.latencies.iter().find(|row| sets.intersects(row.of) && self.has(row.needs));
            let cycles = row.map_or(1, |row| row.cycles);
            known.inspect(|known| known.store(cycles, Relaxed));
            cycles.into()
        })
    }
}
