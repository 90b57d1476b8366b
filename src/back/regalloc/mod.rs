//! Gives each value a register.
//!
//! The code is in SSA form, so the pressure is known before any register is chosen, and one scan of the blocks in
//! dominance order can choose them all (Hack; Mesa's ACO). The unit is the dword: a tuple is only a constraint on where
//! an instruction finds some dwords. So nothing ever fragments for good, and the unused part of a tuple is free.
//!
//! A VGPR is right only in the lanes that were active when it was written. Lanes that skip a region keep their values
//! where they had them, so the block where they come back starts with the state that they left. A spilled value is
//! stored where it is defined, in just the lanes that have it.

mod assignment;
mod blocks;
pub mod check;
mod choose;
mod code;
mod collect;
mod edges;
mod files;
mod limits;
mod operands;
mod ranges;
mod remarks;
mod rewrite;
mod room;
mod scan;
mod set;
mod slots;
mod step;
mod tuples;
mod webs;

use self::assignment::Assignment;
use self::code::Code;
use self::files::{Files, Sharing, Shortage};
use self::ranges::Ranges;
use self::scan::NoRoom;
use self::set::physical;
use self::webs::Webs;
use super::values::File;
use crate::analysis::Cfg;
use crate::engine::{Context, Log, Refusal};
use crate::mir::{Function, RegisterPlan};
use crate::tables::Opcode;
use crate::tables::builtin::op;

/// What the scans of all files share.
struct Problem<'a> {
    code: Code,
    cfg: &'a Cfg,
    ranges: Ranges,
    webs: Webs,
    out: Assignment,
}

pub fn run(function: &mut Function, context: Context<'_>, log: &mut Log) -> Result<(), Refusal> {
    if function.progress.allocated {
        return Ok(());
    }
    let (target, pruned) = (context.target, (context.cfg.reachable as usize) < function.layout.len());
    let pruned = pruned.then(|| {
        function.remove_unreachable_blocks();
        Cfg::new(function)
    });
    let (cfg, reserved) = (pruned.as_ref().unwrap_or(context.cfg), files::reserved(&function.info));
    let mut code = collect::collect(function, target, cfg, reserved)?;
    let ranges = Ranges::new(&mut code, cfg)?;
    let (webs, out) = (Webs::new(&code, &ranges), Assignment::new(&code));
    let sharing = Sharing::new(&function.info, target, code.preserves);
    let mut problem = Problem { code, cfg, ranges, webs, out };
    let files = sharing.scan_all(&mut problem).map_err(|shortage| refusal(shortage, &problem.code))?;
    if let Some(events) = &mut log.events {
        events.extend(remarks::remarks(function, &problem, &files));
    }
    let first_object = function.info.frame.next_index();
    rewrite::rewrite(function, target, &mut problem, &files);
    record(&mut function.info.registers, &problem, &files, first_object);
    (function.progress.allocated, function.info.ignores_liveness) = (true, true);
    Ok(())
}

fn constant_move(file: File) -> Opcode {
    if file == File::Sgpr { op::S_MOV_B32 } else { op::V_MOV_B32_E32 }
}

fn refusal(shortage: Shortage, code: &Code) -> Refusal {
    match shortage {
        Shortage::AtStep(NoRoom(position)) => Refusal {
            inst: code.steps[position as usize].inst,
            cause: "its operands need more registers than the work-group size and the attributes allow".to_owned(),
        },
        Shortage::OfWholeWaveVgprs => Refusal::of_function("its spilled SGPRs and whole-wave values leave it no VGPRs"),
        Shortage::OfSgprs => Refusal::of_function("its arguments leave it no SGPRs"),
    }
}

fn record(plan: &mut RegisterPlan, problem: &Problem<'_>, files: &Files, first_object: u32) {
    let vgpr = |register: u32| physical(File::Vgpr, register, 1);
    let whole_wave =
        problem.out.used[File::WholeWave as usize].iter().map(|register| register + files.whole_wave_offset);
    plan.whole_wave_vgprs = whole_wave.chain(files.lanes.iter().copied()).map(vgpr).collect();
    plan.spill_lanes = files.lanes.iter().copied().map(vgpr).collect();
    plan.lane_objects = first_object..first_object + files.scalar_slots.count;
    plan.temporary_sgprs = Some(physical(File::Sgpr, files.temporary_sgprs, 2));
    plan.temporary_vgpr = files.temporary_vgpr.map(vgpr);
    (plan.spilled_sgprs, plan.spilled_vgprs) = (files.scalar_slots.spilled_values, files.vector_slots.spilled_values);
}
