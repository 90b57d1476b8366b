//! Replaces generic instructions with the GPU's, and gives every register a class.
//!
//! It runs bottom-up, so that an instruction which its users have folded is dead by the time it is reached.

pub mod buffers;
pub mod classes;
pub mod images;
pub mod sequences;
pub mod sources;

use classes::Narrowings;

use crate::engine::{
    Applied, Build, Context, Direction, Log, Pass, Policy, Rewriter, drop_erased, remove_dead, resolve_late_uses,
};
use crate::mir::{BlockId, Function, InstId, LiveIn, Operand};
use crate::tables::builtin::op;
use crate::tables::{Bank, ClassId, Form, Stage, State, Ty};
use crate::target::Subtarget;

struct InstructionSelector;

pub fn run(function: &mut Function, context: Context<'_>, log: &mut Log) {
    // What bank selection has split leaves dead merges, which would count as uses and prevent folds.
    remove_dead(function, context.target.tables);
    let cx = &mut Rewriter::new(function, context, &InstructionSelector, log);
    let mut output = Output { block: Vec::with_capacity(256), copies: Vec::new(), classes: Narrowings::default() };
    for &block in context.cfg.order.iter().rev() {
        select_block(cx, block, &mut output);
    }
    if log.failures.is_empty() {
        remove_plain_copies(function, &output.copies);
        drop_types(function, context.target);
    }
}

/// What has been selected so far.
struct Output {
    /// The instructions of the block in hand, last first.
    block: Vec<InstId>,
    copies: Vec<InstId>,
    classes: Narrowings,
}

impl Pass for InstructionSelector {
    fn policy(&self) -> Policy {
        Policy { rules: Stage::Select, direction: Direction::Up, is_legal: true, has_banks: true, defers_joins: false }
    }

    fn visit(&self, cx: &mut Rewriter<'_>, inst: InstId) {
        adopt(cx, inst);
    }
}

/// The block's list serves as the worklist: what a rule builds goes back on it, to be selected or constrained.
fn select_block(cx: &mut Rewriter<'_>, block: BlockId, output: &mut Output) {
    cx.block = block;
    while let Some(inst) = cx.f[block].insts.pop() {
        if cx.tables.is_dead(cx.f, inst) {
            cx.f.erase(inst);
            continue;
        }
        select(cx, inst, output);
        if !cx.out.is_empty() {
            let b = cx.builder();
            b.f.blocks[block].insts.extend(b.out.drain(..).filter(|built| *built != inst));
        }
    }
    cx.f[block].insts.extend(output.block.drain(..).rev());
}

#[inline(always)]
fn select(cx: &mut Rewriter<'_>, inst: InstId, output: &mut Output) {
    let tables = cx.tables;
    cx.enter(inst);
    let mut applied = cx.apply_rules(State::empty());
    while matches!(applied, Applied::Rebuilt) && !tables.matcher(cx.f[inst].opcode, Stage::Select).nodes.is_empty() {
        cx.enter(inst);
        applied = cx.apply_rules(State::empty());
    }
    match applied {
        Applied::Replaced => return,
        Applied::None | Applied::Rebuilt => {
            let opcode = cx.f[inst].opcode;
            let def = &tables[opcode];
            if def.form() == Form::Machine {
                sources::fit_limits(cx, inst, def);
                classes::constrain(cx, inst, def, output);
                if opcode == op::COPY {
                    output.copies.push(inst);
                }
            } else {
                cx.reject(State::empty());
            }
        }
        // The rule has failed, and said why.
        Applied::Placed | Applied::Stays(_) => {}
    }
    output.block.push(inst);
}

/// Gives the results of a new instruction the bank of its inputs, unless they have one.
fn adopt(cx: &mut Rewriter<'_>, inst: InstId) {
    for index in 0..cx.f.results(inst).len() {
        if let Some(result) = cx.result(inst, index).filter(|result| cx.bank(*result) == Bank::None) {
            let bank = |input: &Operand| {
                input.reg().map(|reg| cx.bank(reg)).or(input.phys().filter(|reg| reg.is_per_lane()).map(|_| Bank::Vgpr))
            };
            let is_from =
                |wanted: Bank| -> bool { cx.f.inputs(inst).iter().filter_map(bank).any(|bank| bank == wanted) };
            let is_per_lane = is_from(Bank::Vgpr) || is_from(Bank::Vcc);
            cx.f[result].bank = match (is_per_lane, cx.ty(result) == Ty::S1) {
                (true, true) => Bank::Vcc,
                (true, false) => Bank::Vgpr,
                (false, _) if is_from(Bank::Agpr) => Bank::Agpr,
                (false, _) => Bank::Sgpr,
            };
        }
    }
    cx.place(inst);
}

/// Drops the copies within one class.
fn remove_plain_copies(function: &mut Function, copies: &[InstId]) {
    for &copy in copies {
        if let [to, from] = function.all_operands(copy)
            && let (Some(to), Some(from)) = (to.whole_reg(), from.whole_reg())
            && function[to].class == function[from].class
            && function.resolve(to) != function.resolve(from)
        {
            function.alias(to, from);
            function.erase(copy);
        }
    }
    drop_erased(function);
    function.resolve_all_operands();
}

/// Selected code has classes only.
fn drop_types(function: &mut Function, target: &Subtarget<'_>) {
    if function.has_debug_uses {
        resolve_late_uses(function, target.tables);
    }
    for index in 0..function.info.live_ins.len() {
        let LiveIn { reg: phys, value: Some(reg) } = function.info.live_ins[index] else { continue };
        let reg = function.resolve(reg);
        if function[reg].class == ClassId::NONE {
            let bank = if phys.is_per_lane() { Bank::Vgpr } else { Bank::Sgpr };
            (function[reg].bank, function[reg].class) = (bank, target.class_of(bank, Ty::scalar(phys.bits())));
        }
        function.info.live_ins[index].value = Some(reg);
    }
    // Without its type, a lane mask is an SGPR like any other.
    for reg in &mut function.regs {
        (reg.ty, reg.bank) = (Ty::NONE, if reg.bank == Bank::Vcc { Bank::Sgpr } else { reg.bank });
    }
}
