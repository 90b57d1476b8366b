//! Deletes what folding has left unused, bottom-up, and marks each write of `scc` as dead or not.

use crate::analysis::Cfg;
use crate::mir::{Function, InstId, Operand, RegFlags};
use crate::tables::builtin::property;
use crate::tables::{PhysReg, Tables};

pub fn remove(function: &mut Function, tables: &Tables, cfg: &Cfg) {
    for &block in cfg.order.iter().rev() {
        let mut live_ins = function[block].successors().iter().flat_map(|edge| &function[edge.to].live_ins);
        let mut is_scc_live = live_ins.any(|(reg, _)| *reg == PhysReg::SCC);
        let mut insts = std::mem::take(&mut function[block].insts);
        let mut first_kept = insts.len();
        for index in (0..insts.len()).rev() {
            let inst = insts[index];
            let is_live_before = mark_scc(function, tables, inst, is_scc_live);
            if tables.is_dead(function, inst) && function.all_operands(inst).iter().any(|operand| operand.is_def()) {
                function.erase(inst);
            } else {
                is_scc_live = is_live_before;
                first_kept -= 1;
                insts[first_kept] = inst;
            }
        }
        insts.drain(..first_kept);
        function[block].insts = insts;
    }
}

/// Tells whether `scc` is live before the instruction.
#[inline]
fn mark_scc(function: &mut Function, tables: &Tables, inst: InstId, is_live_after: bool) -> bool {
    if tables.is(function[inst].opcode, property::VECTOR_ALU) {
        return is_live_after;
    }
    let (mut reads, mut writes) = (false, false);
    let operands = function[inst].operands.range();
    for operand in &mut function.operands[operands] {
        match operand {
            Operand::Phys { reg: PhysReg::SCC, flags, .. } if flags.contains(RegFlags::DEF) => {
                flags.set(RegFlags::DEAD, !is_live_after);
                writes = true;
            }
            Operand::Phys { reg: PhysReg::SCC, .. } => reads = true,
            _ => {}
        }
    }
    reads || (is_live_after && !writes)
}
