//! Branches, barriers, and the masking of `exec`.

use super::{Action, action, once};
use crate::mir::Operand;
use crate::sim::exec::Exec;
use crate::sim::number::{Num, lanes_of, mask};
use crate::sim::program::Storage;
use crate::sim::wave::Flow;
use crate::sim::{Ran, Stop};
use crate::tables::PhysReg;

/// Memory is sequentially consistent here and nothing takes time, so these compute nothing.
#[rustfmt::skip]
const IDLE: &[&str] = &[
    "PHI", "G_PHI", "DBG_", "LIFETIME_", "FAKE_USE", "G_FENCE", "ATOMIC_FENCE", "S_WAITCNT", "S_WAIT_", "WAVE_BARRIER", "SCHED_",
    "ADJCALLSTACK", "G_PREFETCH", "S_PREFETCH_", "S_SLEEP", "S_SETPRIO", "S_BARRIER_SIGNAL", "llvm.amdgcn.wave.barrier",
    "llvm.amdgcn.sched.", "llvm.amdgcn.s.wait", "llvm.amdgcn.s.sleep", "llvm.amdgcn.s.setprio", "llvm.amdgcn.s.barrier.signal",
    "BUNDLE", "KILL", "CFI_INSTRUCTION", "IGLP_OPT", "llvm.amdgcn.iglp.opt", "V_NOP", "S_CLAUSE", "S_DELAY_ALU", "S_INST_PREFETCH",
    "S_DCACHE_", "BUFFER_WBINVL1", "BUFFER_GL0_INV", "BUFFER_GL1_INV", "BUFFER_INV", "BUFFER_WBL2", "GLOBAL_INV", "GLOBAL_WB",
];

fn jump_if(x: &mut Exec<'_, '_>, condition: Num) {
    x.machine.is_unsure |= !condition.is_defined();
    if let Some(target) = x.inputs.iter().find_map(|input| input.block()).filter(|_| condition.value != 0) {
        x.wave.flow = Flow::Jump(target);
    }
}

fn active(x: &mut Exec<'_, '_>, operand: Operand) -> Num {
    let (exec, set): (u64, Num) = (x.wave.exec, x.lane_mask(operand));
    set.map(|bits| bits & exec)
}

/// Leaves `exec` with `next` once the block ends. The pseudo branches; the intrinsic gives a flag to branch on.
fn continue_with(x: &mut Exec<'_, '_>, next: Num, saved: Option<Num>, jumps_if_any: bool) {
    x.machine.is_unsure |= !next.is_defined();
    x.wave.frame.next_exec = Some(next.value);
    let is_pseudo = x.inputs.iter().any(|input| input.block().is_some());
    if let Some((saved, result)) = saved.zip(x.results.last()) {
        x.set_raw(*result, 0, 0, x.capacity(*result).min(64), saved);
    }
    let jumps = (next.value != 0) == jumps_if_any;
    if is_pseudo {
        jump_if(x, Num::of(jumps))
    } else {
        (0..x.size()).for_each(|lane| x.write(x.results[0], lane, 0, 1, Num::of(!jumps)))
    }
}

fn branch_on_value(x: &mut Exec<'_, '_>) -> Ran {
    let condition = x.inputs[0];
    if let Some(target) = x.inputs[1].block().filter(|_| x.executable.is_unstructured) {
        let taken = active(x, condition);
        x.machine.is_unsure |= !taken.is_defined();
        x.send(taken.value, target);
        return Ok(());
    }
    let taken = match x.storage(condition) {
        Storage::Scalar => x.get(condition, 0),
        Storage::Mask => active(x, condition),
        Storage::Lanes => {
            let (taken, first): (Num, u32) = (active(x, condition), x.first_lane());
            if (taken.value | taken.undef) & x.wave.exec != x.wave.exec && taken.value & !taken.undef != 0 {
                return Err(Stop::Unstructured);
            }
            x.read(condition, first, 0, 1).undefined_if(!taken.is_defined())
        }
    };
    jump_if(x, taken);
    Ok(())
}

/// The switch of unlowered code. Its inputs are the value, the default block, and a number and a block for each case.
fn switch(x: &mut Exec<'_, '_>) -> Ran {
    let (function, bits) = (x.program.function, x.bits(x.inputs[0]));
    let Some(default) = x.inputs[1].block().filter(|_| x.executable.is_unstructured && bits <= 64) else {
        return x.unknown("of this form");
    };
    for lane in lanes_of(x.wave.exec) {
        let value = x.get(x.inputs[0], lane);
        x.machine.is_unsure |= !value.is_defined();
        let cases = x.inputs[2..].as_chunks().0;
        let case = cases.iter().find(|[number, _]| function.big_int(*number) == Some(value.signed(bits).into()));
        x.send(1 << lane, case.and_then(|[_, block]| block.block()).unwrap_or(default));
    }
    x.wave.flow = Flow::Jump(default);
    Ok(())
}

/// The instructions that need no row in the tables.
pub fn decode_without_operands(name: &str) -> Option<Action> {
    match name {
        "S_BARRIER" | "S_BARRIER_WAIT" | "llvm.amdgcn.s.barrier" | "llvm.amdgcn.s.barrier.wait" => {
            once(|x| x.wave.flow = Flow::Barrier)
        }
        _ if IDLE.iter().any(|idle| name.starts_with(idle))
            && !name.contains("ISFIRST")
            && !name.contains("isfirst") =>
        {
            once(|_| {})
        }
        _ => None,
    }
}

pub fn decode(name: &str) -> Option<Action> {
    let on = |reg: PhysReg, if_set: bool| {
        once(move |x| {
            let value: Num = x.raw(reg.into(), 0, 0, if reg == PhysReg::SCC { 1 } else { x.size() });
            jump_if(x, Num::of((value.value != 0) == if_set).undefined_if(!value.is_defined()));
        })
    };
    match name {
        "G_BR" | "S_BRANCH" => once(|x| jump_if(x, Num::of(true))),
        "G_BRCOND" => action(branch_on_value),
        "G_SWITCH" => action(switch),
        "S_CBRANCH_SCC0" | "S_CBRANCH_SCC1" => on(PhysReg::SCC, name.ends_with('1')),
        "S_CBRANCH_VCCZ" | "S_CBRANCH_VCCNZ" => on(PhysReg::VCC, name.ends_with("NZ")),
        "S_CBRANCH_EXECZ" | "S_CBRANCH_EXECNZ" | "SI_WATERFALL_LOOP" => on(PhysReg::EXEC, !name.ends_with("CZ")),
        "SI_IF" | "llvm.amdgcn.if" => once(|x| {
            let taken = active(x, x.inputs[0]);
            continue_with(x, taken, Some(Num::of(x.wave.exec & !taken.value)), false);
        }),
        "SI_ELSE" | "llvm.amdgcn.else" => once(|x| {
            continue_with(
                x,
                Num::of(x.wave.exec & !x.wave.frame.then_lanes),
                Some(Num::of(x.wave.frame.then_lanes)),
                false,
            )
        }),
        "SI_LOOP" | "llvm.amdgcn.loop" => once(|x| {
            let done = active(x, x.inputs[0]);
            continue_with(x, Num { value: x.wave.exec & !done.value, ..done }, None, true);
        }),
        "SI_IF_BREAK" | "llvm.amdgcn.if.break" => once(|x| {
            let (leaving, left) = (active(x, x.inputs[0]), x.raw(x.inputs[1], 0, 0, x.size()));
            x.set_raw(
                x.results[0],
                0,
                0,
                x.capacity(x.results[0]).min(64),
                Num { value: leaving.value | left.value, undef: leaving.undef | left.undef },
            );
        }),
        "SI_END_CF" | "llvm.amdgcn.end.cf" => once(|x| {
            let waiting = x.raw(x.inputs[0], 0, 0, x.size());
            x.machine.is_unsure |= !waiting.is_defined();
            x.wave.exec |= waiting.value & mask(x.size());
        }),
        _ => None,
    }
}
