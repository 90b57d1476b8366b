//! Calls, returns, traps and the stack.
//!
//! A check does not need all code: a callee that is not at hand, and inline assembly, show their inputs and give
//! seeded results. A run cannot do without either.

use super::{Action, action, once, per_lane};
use crate::mir::{Operand, RegFlags};
use crate::sim::exec::{Exec, PROGRAM_COUNTER};
use crate::sim::launch::Purpose;
use crate::sim::number::{Num, lanes_of, mix};
use crate::sim::program::{Program, Storage};
use crate::sim::stage::Stage;
use crate::sim::wave::Flow;
use crate::sim::{Ran, Stop};
use crate::tables::RegFile;
use crate::tables::builtin::condition;

/// The number of the trap that stops in a debugger, if there is one, and then goes on.
const DEBUG_TRAP: i64 = 3;
/// The message by which a wave that is about to end gives up its VGPRs.
const RELEASE_VGPRS: i64 = 3;

fn is_data(operand: &Operand) -> bool {
    operand.reg().is_some() || operand.phys().is_some_and(|reg| reg.file != RegFile::Named)
}

fn show_inputs(x: &mut Exec<'_, '_>) {
    show_inputs_from(x, 0);
}

fn show_inputs_from(x: &mut Exec<'_, '_>, first: usize) {
    for (index, operand) in x.program.function.all_operands(x.inst).iter().enumerate().skip(first) {
        if is_data(operand) && !operand.is_def() && !operand.flags().contains(RegFlags::UNDEF) {
            x.observe(index);
        }
    }
}

/// Shows each register that the instruction reads. What it writes is seeded, the same in every run.
fn stand_in(x: &mut Exec<'_, '_>) {
    let event = x.wave.outputs[x.first_lane() as usize].len() as u64;
    show_inputs(x);
    let results = x.program.function.all_operands(x.inst).iter().filter(|own| is_data(own) && own.is_def());
    for (number, &result) in (0..).zip(results) {
        for lane in x.lanes_for(result) {
            let own_lane = if x.storage(result) == Storage::Lanes { lane } else { 0 };
            for offset in (0..x.capacity(result)).step_by(32) {
                let random = mix(mix(x.launch.seed, event), number << 32 | u64::from(own_lane << 16 | offset));
                x.set_raw(result, lane, offset, 32, Num::of(x.launch.flavour.draw(random)));
            }
        }
    }
}

/// A run can pass only assembly without instructions, which leaves the tied operands as they are.
fn inline_assembly(x: &mut Exec<'_, '_>) -> Ran {
    if x.launch.purpose == Purpose::Check {
        if !x.executable.stands_in_for_assembly {
            return x.unknown("that could be compared with the assembled code");
        }
        stand_in(x);
        return Ok(());
    }
    let operands = x.program.function.all_operands(x.inst);
    let text = if let Some(Operand::Text(text)) = operands.first() { x.program.function.text(*text) } else { "" };
    let is_comment = |line: &str| line.trim().is_empty() || line.trim().starts_with(';');
    if !text.trim_start_matches('&').trim_matches('"').split("\\0A").all(is_comment) {
        return x.unknown(text.trim_start_matches('&'));
    }
    for &input in operands.iter().filter(|operand| !operand.is_def()) {
        if let Operand::Reg { tied: tied @ 1.., .. } | Operand::Phys { tied: tied @ 1.., .. } = input
            && let Some(result) = operands.get(usize::from(tied) - 1)
        {
            x.copy(*result, input, x.wave.exec);
        }
    }
    Ok(())
}

/// The function that a lane calls. `None` if a check is to stand in for it.
fn callee<'a>(x: &mut Exec<'a, '_>, lane: u32) -> Ran<Option<&'a Program<'a>>> {
    let address = x.get(x.inputs[0], lane);
    let callee = x.executable.callee(address.value)?;
    x.machine.is_unsure |= callee.is_some() && !address.is_defined();
    if callee.is_none() && !x.executable.stands_in {
        let symbol = x.executable.symbols.at(address.value);
        return Err(Stop::NoCallee(symbol.map_or_else(|| format!("{:#x}", address.value), str::to_owned)));
    }
    Ok(callee)
}

fn call(x: &mut Exec<'_, '_>) -> Ran {
    let (exec, pending) = (x.wave.exec, x.wave.frame.pending_callers());
    let lanes = pending.unwrap_or(exec);
    // The hardware makes a call whether or not any lane is active.
    let Some(first) = lanes_of(lanes).next().or((x.program.stage >= Stage::Framed).then_some(0)) else { return Ok(()) };
    if let Some(callee) = callee(x, first)? {
        let address = x.get(x.inputs[0], first).value;
        let same = lanes_of(lanes).filter(|lane| x.get(x.inputs[0], *lane).value == address);
        let running = same.fold(0, |set, lane| set | 1 << lane);
        return x.call(callee, running, lanes & !running);
    }
    if pending.is_some() {
        return x.unknown("of functions that are at hand and of others at once");
    }
    // Each lane counts its own calls, however a waterfall loop groups them.
    for lane in lanes_of(exec) {
        x.wave.exec = 1 << lane;
        stand_in(x);
    }
    x.wave.exec = exec;
    Ok(())
}

fn tail_call(x: &mut Exec<'_, '_>) -> Ran {
    match callee(x, x.first_lane())? {
        Some(callee) => x.tail_call(callee, x.field("shift")),
        None if x.wave.callers.is_empty() => leave(x),
        None => x.unknown("of a function that is not at hand"),
    }
}

fn leave(x: &mut Exec<'_, '_>) -> Ran {
    if x.wave.callers.is_empty() {
        show_inputs(x);
    }
    x.leave()
}

fn return_through_register(x: &mut Exec<'_, '_>) -> Ran {
    if x.program.stage < Stage::Framed {
        return leave(x);
    }
    let address = x.raw(x.inputs[0], 0, 0, 64);
    x.require_proper_return(address.value)?;
    if x.wave.callers.is_empty() {
        show_inputs_from(x, x.inputs.len());
    }
    x.leave()
}

/// In a block with a successor it is a long branch, whose distance only the encoder knows.
fn jump_through_register(x: &mut Exec<'_, '_>) -> Ran {
    match x.program.function[x.wave.frame.block].successors() {
        [edge] => x.wave.flow = Flow::Jump(edge.to),
        _ => jump_away(x)?,
    }
    Ok(())
}

/// A jump to code that the simulator cannot follow.
fn jump_away(x: &mut Exec<'_, '_>) -> Ran {
    if x.launch.purpose == Purpose::Run { x.unknown("in a run") } else { leave(x) }
}

/// Ends the wave. In unstructured code that is only the active lanes, as they may have come here alone.
fn end(x: &mut Exec<'_, '_>) {
    show_inputs(x);
    if !x.resume_waiting_lanes() {
        x.wave.flow = Flow::End;
    }
}

/// Ends or stops the whole wave. In code that still has to get its skip branches, only if a lane has come here.
fn abort(x: &mut Exec<'_, '_>, flow: Flow) {
    if x.wave.exec != 0 || x.program.stage >= Stage::Framed {
        // How far the other lanes have come is open.
        x.machine.is_unsure |= x.executable.is_unstructured;
        x.wave.flow = flow;
    }
}

/// Without a handler, a trap just ends the wave.
fn trap(x: &mut Exec<'_, '_>) {
    let has_handler = x.has(condition::IS_HSA) && x.has(condition::TRAP_HANDLER);
    abort(x, if has_handler || x.launch.purpose == Purpose::Run { Flow::Trap } else { Flow::End });
}

/// The wave has one stack pointer, so each lane gets as much as the one that asks for most.
fn allocate(x: &mut Exec<'_, '_>) {
    let align = x.field("align").max(1).unsigned_abs();
    let top = x.stack_top();
    let address = Num { value: top.value.next_multiple_of(align), ..top };
    let mut most = 0;
    for lane in x.lanes() {
        let bytes = x.get(x.inputs[0], lane);
        x.machine.is_unsure |= !bytes.is_defined();
        most = most.max(bytes.value as u32);
        x.set(x.results[0], lane, address);
    }
    x.set_stack_top(Num { value: address.value + u64::from(most), ..address });
}

/// The instructions that need no row in the tables.
pub fn decode_without_operands(name: &str) -> Option<Action> {
    match name {
        "S_NOP" => once(stand_in),
        "INLINEASM" => action(inline_assembly),
        "S_GETPC_B64" => once(|x| x.set_raw(x.results[0], 0, 0, 64, Num::of(PROGRAM_COUNTER))),
        _ => None,
    }
}

pub fn decode(name: &str) -> Option<Action> {
    match name {
        "G_SI_CALL" | "SI_CALL" => action(call),
        "SI_TCRETURN" | "SI_TCRETURN_GFX" => action(tail_call),
        "SI_RETURN" | "SI_RETURN_TO_EPILOG" => action(leave),
        "S_SETPC_B64_return" => action(return_through_register),
        "S_SETPC_B64" => action(jump_through_register),
        "SI_TCRETURN_GFX_WholeWave" => action(jump_away),
        _ if name.starts_with("SI_CS_CHAIN") => action(jump_away),
        "S_ENDPGM" => once(end),
        "llvm.amdgcn.endpgm" | "ENDPGM_TRAP" => once(|x| abort(x, Flow::End)),
        "G_TRAP" | "G_UBSANTRAP" => once(trap),
        "SIMULATED_TRAP" => once(|x| abort(x, Flow::Trap)),
        "S_TRAP" => once(|x| {
            if x.field("id") != DEBUG_TRAP {
                abort(x, Flow::Trap);
            }
        }),
        "S_SENDMSG" => action(|x| match x.inputs[0].int() {
            Some(RELEASE_VGPRS) if x.has(condition::GFX11_UP) => Ok(()),
            _ => x.unknown("with this message"),
        }),
        // These follow the `S_TRAP` of gfx11, which a privileged wave passes over.
        "S_SENDMSG_RTN_B32" | "S_SETHALT" => action(|x| x.unknown("but after a trap")),
        "G_DEBUGTRAP" => once(|_| {}),
        "G_UNREACHABLE" => action(|x| x.reach_unreachable()),
        "llvm.amdgcn.unreachable" | "SI_MASKED_UNREACHABLE" => action(|x| {
            x.machine.is_unsure |= x.wave.exec != 0;
            if x.wave.exec != 0 && x.launch.purpose == Purpose::Run { x.reach_unreachable() } else { Ok(()) }
        }),
        "G_DYN_STACKALLOC" => once(allocate),
        "G_STACKSAVE" => per_lane(|x, lane| {
            let top = x.stack_top();
            x.set(x.results[0], lane, top);
        }),
        "G_STACKRESTORE" => once(|x| {
            let top = x.get(x.inputs[0], x.first_lane());
            x.set_stack_top(top);
        }),
        _ => None,
    }
}
