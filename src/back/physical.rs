//! What instructions do with physical registers.

use crate::mir::{Function, InstId, Operand};
use crate::tables::PhysReg;

fn names(operand: &Operand, reg: PhysReg) -> bool {
    operand.phys().is_some_and(|own| own.overlaps(reg))
}

pub fn reads(function: &Function, inst: InstId, reg: PhysReg) -> bool {
    function.all_operands(inst).iter().any(|operand| names(operand, reg) && !operand.is_def())
}

pub fn writes(function: &Function, inst: InstId, reg: PhysReg) -> bool {
    function.all_operands(inst).iter().any(|operand| names(operand, reg) && operand.is_def())
}

pub fn touches(function: &Function, inst: InstId, reg: PhysReg) -> bool {
    function.all_operands(inst).iter().any(|operand| names(operand, reg))
}

/// For each of a block's instructions, whether `scc` is live before it. It never is at the end of a block.
pub fn scc_liveness(function: &Function, insts: &[InstId]) -> Vec<bool> {
    let mut live_before = vec![false; insts.len()];
    let mut is_live = false;
    for (index, &inst) in insts.iter().enumerate().rev() {
        is_live = reads(function, inst, PhysReg::SCC) || (is_live && !writes(function, inst, PhysReg::SCC));
        live_before[index] = is_live;
    }
    live_before
}
