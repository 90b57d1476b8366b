//! Deletes the instructions that no effect depends on. Counting uses would miss the cycles that loops make.

use slotmap::SecondaryMap;

use crate::engine::drop_erased;
use crate::mir::{Function, Inst, InstId};
use crate::tables::builtin::property;
use crate::tables::{Properties, Tables};

const PINNED: Properties = property::SIDE_EFFECTS.union(property::MAY_STORE).union(property::TERMINATOR);

fn has_effect(function: &Function, tables: &Tables, inst: InstId) -> bool {
    let Inst { opcode, implicits, results, .. } = function[inst];
    tables.is(opcode, PINNED)
        || implicits > 0
        || results == 0
        || function.results(inst).iter().any(|result| result.reg().is_none())
        || function.memory_of(inst).iter().any(|memory| !memory.is_simple())
}

/// Also points every operand at the register that stands for it.
pub fn remove_dead(function: &mut Function, tables: &Tables) {
    let mut pending: Vec<InstId> = function.all_insts().filter(|inst| has_effect(function, tables, *inst)).collect();
    let mut is_live: SecondaryMap<InstId, ()> = SecondaryMap::with_capacity(function.insts.capacity());
    is_live.extend(pending.iter().map(|inst| (*inst, ())));
    while let Some(inst) = pending.pop() {
        function.resolve_operands(inst);
        for def in function.all_operands(inst).iter().filter_map(|operand| function.def_of(operand.used_reg()?)) {
            if is_live.insert(def, ()).is_none() {
                pending.push(def);
            }
        }
    }
    if is_live.len() < function.insts.len() {
        let dead: Vec<InstId> = function.all_insts().filter(|inst| !is_live.contains_key(*inst)).collect();
        dead.into_iter().for_each(|inst| function.erase(inst));
        drop_erased(function);
    }
}
