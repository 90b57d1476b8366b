//! Decides which tuple a value belongs to, when several want it.
//!
//! A tuple is gathered where it is used, with copies if its values are elsewhere. For a sequence that is used several
//! times, or in a loop, that would repeat the copies. So it is gathered where it is built, and gets values of its own.

use smallvec::SmallVec;

use super::code::{Constraints, Member, Step};
use super::collect::Collector;
use crate::analysis::Cfg;
use crate::back::values::{Value, file_of};
use crate::mir::{Function, InstId};
use crate::tables::builtin::op;

/// By register, whether it is a sequence whose uses should share one tuple.
pub fn shared_sequences(function: &Function, cfg: &Cfg) -> Vec<bool> {
    let (mut is_used, mut is_shared) = (vec![false; function.regs.len()], vec![false; function.regs.len()]);
    for (rank, block) in (0..).zip(&cfg.order) {
        for &inst in &function[*block].insts {
            if matches!(function[inst].opcode, op::PHI | op::COPY | op::REG_SEQUENCE | op::INSERT_SUBREG) {
                continue;
            }
            for reg in function.inputs(inst).iter().filter_map(|input| input.whole_reg()) {
                if function[reg].def_opcode == op::REG_SEQUENCE {
                    let built_in = cfg.rank(function, function[function[reg].def].block);
                    let is_repeated = cfg.innermost_left(rank, built_in).is_some();
                    is_shared[reg.index()] |= std::mem::replace(&mut is_used[reg.index()], true) || is_repeated;
                }
            }
        }
    }
    is_shared
}

impl Collector<'_> {
    /// Makes a slot the tuple of those of its values that no use has claimed.
    pub fn claim(&mut self, slot: u32) {
        let code = &mut self.code;
        code.tuples.resize(code.values.info.len(), None);
        let own = code.slots[slot as usize];
        for (index, value) in (0..).zip(&code.dwords[own.dwords()]).filter(|(_, value)| value.is_defined()) {
            let tuple = &mut code.tuples[value.index()];
            let earlier = tuple.map(|member| &code.slots[member.slot as usize]);
            if earlier.is_none_or(|earlier| earlier.is(Constraints::DEF) && earlier.len <= own.len) {
                *tuple = Some(Member { slot, index });
            }
        }
    }

    pub fn gather_if_shared(&mut self, sequence: InstId) {
        let result = self.b.f.results(sequence)[0];
        let Some(reg) = result.reg().filter(|reg| self.is_shared[reg.index()]) else { return };
        let file = file_of(self.b.f, self.b.tables, sequence, reg);
        let dwords = (0..self.dword_count(result)).map(|index| self.code.values.dword_of(result, index));
        let mut values: SmallVec<[Value; 8]> = dwords.map(|dword| dword.value).collect();
        if values.len() < 2 {
            return;
        }
        for index in 0..values.len() {
            let value = values[index];
            if value.is_defined() && (values[..index].contains(&value) || self.belongs_elsewhere(&values, index)) {
                values[index] = self.code.values.duplicate(value, file);
                self.code.values.replace(reg, index, values[index]);
            }
        }
        self.add_slot(&values, file, None, Constraints::empty());
        self.finish_step(Step::default());
    }

    /// Whether a use wants the value at `index` beside other neighbours.
    fn belongs_elsewhere(&self, values: &[Value], index: usize) -> bool {
        self.code.tuple_of(values[index]).is_some_and(|member| {
            let (slot, at) = (&self.code.slots[member.slot as usize], usize::from(member.index));
            let before = index.min(at);
            let mut overlap = self.code.values_of(slot)[at - before..].iter().zip(&values[index - before..]);
            !slot.is(Constraints::DEF)
                && (!index.abs_diff(at).is_multiple_of(slot.align.into()) || overlap.any(|(a, b)| a != b))
        })
    }
}
