//! Switches all lanes on around each run of whole-wave instructions.

use crate::back::physical::{reads, scc_liveness, touches};
use crate::engine::{Build, Context, Log, MirBuilder, Refusal};
use crate::mir::{BlockId, Flags, Function, InstId, ops};
use crate::tables::builtin::{op, property};
use crate::tables::{PhysReg, Properties};

pub fn run(function: &mut Function, context: Context<'_>, _: &mut Log) -> Result<(), Refusal> {
    if !function.insts.values().any(|inst| inst.flags.contains(Flags::WHOLE_WAVE)) {
        return Ok(());
    }
    let temporaries = function.info.registers.temporary_sgprs;
    let temporaries = temporaries.ok_or_else(|| Refusal::of_function("whole-wave code needs two free SGPRs"))?;
    let mut b = MirBuilder::new(function, context.target);
    context.cfg.order.iter().for_each(|block| wrap_runs(&mut b, *block, context.target.mask(temporaries)));
    Ok(())
}

/// The moves that the allocator has made into whole-wave registers count too.
fn needs_all_lanes(function: &Function, inst: InstId) -> bool {
    let is_whole_wave = |reg: PhysReg| function.info.registers.whole_wave_vgprs.iter().any(|own| own.overlaps(reg));
    let mut results = function.results(inst).iter().filter_map(|result| result.phys());
    reads(function, inst, PhysReg::EXEC)
        && (function[inst].flags.contains(Flags::WHOLE_WAVE) || results.any(is_whole_wave))
}

fn wrap_runs(b: &mut MirBuilder<'_>, block: BlockId, saved_exec: PhysReg) {
    const ENDS_RUN: Properties =
        property::TERMINATOR.union(property::SIDE_EFFECTS).union(property::MAY_LOAD).union(property::MAY_STORE);
    let exec = b.target.mask(PhysReg::EXEC);
    let insts = b.open_block(block);
    let mut is_in_run = false;
    for (&inst, scc_is_live) in insts.iter().zip(scc_liveness(b.f, &insts)) {
        b.inherit_from(inst);
        if needs_all_lanes(b.f, inst) {
            b.f[inst].flags |= Flags::WHOLE_WAVE;
            if !std::mem::replace(&mut is_in_run, true) {
                switch_all_lanes_on(b, saved_exec, scc_is_live);
            }
        } else if is_in_run
            && (b.tables.is(b.f[inst].opcode, ENDS_RUN) || touches(b.f, inst, exec) || touches(b.f, inst, saved_exec))
        {
            is_in_run = false;
            b.emit(op::S_MOV_MASK, ops![exec], ops![saved_exec]);
        }
        b.place(inst);
    }
    if is_in_run {
        b.emit(op::S_MOV_MASK, ops![exec], ops![saved_exec]);
    }
    b.close_block(insts);
}

fn switch_all_lanes_on(b: &mut MirBuilder<'_>, saved_exec: PhysReg, scc_is_live: bool) {
    if scc_is_live {
        let exec = b.target.mask(PhysReg::EXEC);
        b.emit(op::S_MOV_MASK, ops![saved_exec], ops![exec]);
        b.emit(op::S_MOV_MASK, ops![exec], ops![-1]);
    } else {
        b.emit(op::S_OR_SAVEEXEC_MASK, ops![saved_exec], ops![-1]);
    }
}
