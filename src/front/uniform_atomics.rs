//! Marks the atomics with which all lanes do the same to the same place, so that rules can leave them to one lane.

use crate::analysis::{Cfg, Divergence};
use crate::mir::{Access, AtomicHints, Function, InstId, MemOperand, VReg};
use crate::tables::builtin::property;
use crate::target::Subtarget;

pub fn run(function: &mut Function, target: &Subtarget<'_>, cfg: &Cfg) {
    let combinable = function.insts.iter().filter(|(_, inst)| target.tables.is(inst.opcode, property::COMBINES_LANES));
    let atomics: Vec<InstId> = combinable.map(|(inst, _)| inst).collect();
    if atomics.is_empty() {
        return;
    }
    let divergence = Divergence::analyze(function, target, cfg);
    for atomic in atomics {
        let block = cfg.rank(function, function[atomic].block);
        let is_uniform = |reg: VReg| {
            !function[reg].is_divergent && divergence.temporal_divergence(function, cfg, reg, block).is_none()
        };
        if let &[memory] = function.memory_of(atomic)
            && !memory.access.contains(Access::VOLATILE)
            && function.inputs(atomic).iter().filter_map(|input| input.reg()).all(is_uniform)
        {
            let hints = memory.hints | AtomicHints::UNIFORM;
            function[atomic].memory = function.add_memory(MemOperand { hints, ..memory });
        }
    }
}
