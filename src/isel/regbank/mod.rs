//! Gives each register a bank, by its uniformity and by what its instruction can do.
//!
//! A uniform value that only the vector unit computes stays in a VGPR until a user needs it in an SGPR.

mod convert;
pub mod copies;
mod lane_masks;
pub mod phis;
mod remarks;
pub mod resources;
mod shared_headers;
mod temporal;
mod waterfall;

use std::cell::RefCell;

use remarks::Findings;
use waterfall::Demands;

use crate::analysis::{Cfg, Divergence, is_source_of_divergence};
use crate::engine::{
    Applied, Build, Context, Direction, Log, Pass, Policy, Rewriter, Site, drop_erased, resolve_late_uses,
};
use crate::isel::amdgpu::joins::restore_exec_first;
use crate::mir::{Function, Inst, InstId, Operand, RegFlags, RegInfo, VReg, ops};
use crate::tables::builtin::{condition, kind, op, property};
use crate::tables::{Bank, Ty};
use crate::tables::{Form, PackedPlace, Place, Stage, State};

struct BankSelector {
    /// Selection takes a scalar input as it is, where llc's own would want a copy.
    selection_follows: bool,
    /// The operands that need a waterfall loop.
    waterfalls: RefCell<Demands>,
}

pub fn run(function: &mut Function, context: Context<'_>, log: &mut Log, selection_follows: bool) {
    restore_exec_first(function, context.target.tables);
    let changed = shared_headers::separate(function, context.target.tables, context.cfg).then(|| Cfg::new(function));
    let context = Context { cfg: changed.as_ref().unwrap_or(context.cfg), ..context };
    let (divergence, pass) = (
        &Divergence::analyze(function, context.target, context.cfg),
        BankSelector { selection_follows, waterfalls: RefCell::default() },
    );
    let findings =
        log.events.is_some().then(|| Findings::new(function, context.target.tables, context.cfg, divergence));
    let first_merged = VReg(function.regs.len() as u32);
    let cx = &mut Rewriter::new(function, Context { divergence, ..context }, &pass, log);
    lane_masks::merge_phis(cx);
    temporal::keep_last_values(cx, first_merged);
    cx.walk_down(&pass);
    drop_unused_bits(cx, first_merged);
    resolve_late_uses(cx.f, context.target.tables);
    waterfall::build_loops(cx, &pass.waterfalls.take());
    if let (Some(events), Some(findings)) = (&mut log.events, findings) {
        events.extend(findings.into_events(function));
    }
}

impl Pass for BankSelector {
    fn policy(&self) -> Policy {
        Policy {
            rules: Stage::RegBank,
            direction: Direction::Down,
            is_legal: true,
            has_banks: true,
            defers_joins: false,
        }
    }

    fn visit(&self, cx: &mut Rewriter<'_>, inst: InstId) {
        visit(cx, inst);
    }
}

/// A scalar condition is a word and its truncation to `s1`. Most users take the word, and then the truncation can go.
fn drop_unused_bits(cx: &mut Rewriter<'_>, first_new: VReg) {
    let is_unused_bit =
        |info: &&RegInfo| -> bool { info.def_opcode == op::G_TRUNC && info.ty == Ty::S1 && info.uses == 0 };
    let unused: Vec<InstId> =
        cx.f.regs[first_new.index()..].iter().filter(is_unused_bit).map(|info| info.def).collect();
    if !unused.is_empty() && !cx.has_failed() {
        unused.into_iter().for_each(|inst| cx.f.erase(inst));
        drop_erased(cx.f);
    }
}

/// Uniformity as the analysis found it, or for a new instruction as its inputs imply.
#[inline]
fn state(cx: &mut Rewriter<'_>, id: InstId) -> State {
    let is_new = cx.is_expanding();
    let cx = cx.builder();
    let Inst { opcode, results, operands, .. } = cx.f[id];
    let (results, inputs): (&[Operand], &[Operand]) = operands.of(&cx.f.operands).split_at(results.into());
    let first = results.iter().find_map(|result| result.reg());
    if !is_new && first.is_some_and(|first| cx.f[first].is_divergent) {
        return State::empty();
    }
    let (mut has_divergent_input, mut is_scalar) = (false, true);
    for info in inputs.iter().filter_map(|operand| operand.used_reg()).map(|reg| &cx.f[reg]) {
        has_divergent_input |= info.is_divergent;
        is_scalar &= info.bank == Bank::Sgpr;
    }
    if is_new && !cx.tables.is(opcode, property::ALWAYS_UNIFORM) {
        let diverges =
            has_divergent_input || (is_source_of_divergence(cx.f, cx.tables, id) && !cx.has(condition::NO_DIVERGENCE));
        for reg in results.iter().filter_map(|result| result.reg()) {
            cx.f.regs[reg.index()].is_divergent |= diverges;
        }
    }
    let (is_divergent, is_given_vector): (bool, bool) = match first.map(|reg| &cx.f[reg]) {
        Some(first) => (first.is_divergent, !matches!(first.bank, Bank::None | Bank::Sgpr)),
        None => (has_divergent_input, false),
    };
    match (is_divergent, is_scalar && !is_given_vector) {
        (true, _) => State::empty(),
        (false, false) => State::UNIFORM,
        (false, true) => State::ALL_SCALAR,
    }
}

fn visit(cx: &mut Rewriter<'_>, inst: InstId) {
    let (state, opcode) = (state(cx, inst), cx.f[inst].opcode);
    if cx.tables.is(opcode, property::CHANGES_EXEC) {
        // What was copied before reached other lanes.
        cx.forget_reused();
    }
    match cx.check_rules(state) {
        Applied::Replaced | Applied::Placed | Applied::Rebuilt => {}
        Applied::Stays(rule) => {
            let (results, inputs) = rule.places.of(&cx.tables.places).split_at(cx.tables[opcode].results.into());
            let pick = |places: &[PackedPlace], index: usize| -> Place {
                places.get(index).or(places.last()).map_or(Place::Anywhere, PackedPlace::get)
            };
            map(cx, inst, |index| pick(results, index), |index| pick(inputs, index));
        }
        Applied::None if cx.tables[opcode].form() == Form::Machine => {
            map(cx, inst, |_| Place::Anywhere, |_| Place::Anywhere)
        }
        Applied::None => {
            cx.reject(state);
            cx.out.pop();
            map(cx, inst, |_| Place::Anywhere, |_| Place::Anywhere);
        }
    }
}

/// The bank that a place means for this value.
fn bank_for(place: Place, value: &RegInfo) -> Bank {
    match place {
        Place::Anywhere if value.bank != Bank::None => value.bank,
        Place::Anywhere if !value.is_divergent => Bank::Sgpr,
        Place::Sgpr | Place::Waterfall | Place::Scc => Bank::Sgpr,
        Place::Anywhere | Place::Vgpr | Place::VgprOrSgpr if value.ty == Ty::S1 => Bank::Vcc,
        Place::Anywhere | Place::Vgpr | Place::VgprOrSgpr | Place::VgprBits => Bank::Vgpr,
        Place::Vcc => Bank::Vcc,
        Place::Agpr => Bank::Agpr,
    }
}

/// Places `inst` with each result and input where the functions say, by its position among its like.
pub fn map(
    cx: &mut Rewriter<'_>,
    inst: InstId,
    result_place: impl Fn(usize) -> Place,
    input_place: impl Fn(usize) -> Place,
) {
    let Inst { results, implicits, operands, .. } = cx.f[inst];
    let (results, explicit): (usize, usize) = (results.into(), operands.len as usize - usize::from(implicits));
    let mut moves: Vec<(VReg, VReg)> = Vec::new();
    for (index, at) in operands.range().enumerate() {
        let Operand::Reg { reg, flags, .. } = cx.f.operands[at] else { continue };
        let place = match index {
            _ if index < results => result_place(index),
            _ if index < explicit => input_place(index - results),
            _ => Place::Anywhere,
        };
        let info: &mut RegInfo = &mut cx.f[reg];
        let (bank, needs_word) = (bank_for(place, info), place == Place::Scc && info.ty == Ty::S1);
        if !flags.contains(RegFlags::DEF) {
            if (needs_word || info.bank != bank) && place != Place::Anywhere && !flags.contains(RegFlags::DEBUG) {
                move_input(cx, inst, index, reg, place);
            }
        } else if !needs_word && (info.bank == Bank::None || info.bank == bank) {
            info.bank = bank;
        } else {
            let (ty, is_divergent) = (if needs_word { Ty::S32 } else { info.ty }, info.is_divergent);
            let made = cx.new_on(bank, ty);
            cx.f[made].is_divergent = is_divergent;
            cx.f.set_reg(inst, index, made);
            moves.push((reg, made));
        }
    }
    cx.place(inst);
    for (reg, mut made) in moves {
        if cx.ty(made) != cx.ty(reg) {
            made = convert::placed(cx, op::G_TRUNC, Bank::Sgpr, Ty::S1, ops![made]);
        }
        convert::define(cx, reg, made);
    }
}

#[inline(never)]
fn move_input(cx: &mut Rewriter<'_>, inst: InstId, index: usize, reg: VReg, place: Place) {
    let (info, pass) = (&cx.f[reg], cx.pass::<BankSelector>());
    let is_scalar = info.bank == Bank::Sgpr;
    let moved = match (place, pass) {
        (Place::Waterfall, Some(pass)) if info.is_divergent && !is_scalar => {
            return pass.waterfalls.borrow_mut().entry(inst).or_default().push(index);
        }
        (Place::VgprOrSgpr | Place::Vgpr, Some(pass)) if pass.selection_follows && is_scalar && info.ty != Ty::S1 => {
            if place == Place::VgprOrSgpr && cx.target.reg_is(info, kind::KEPT_SCALAR) {
                return;
            }
            convert::shared_copy(cx, reg)
        }
        _ => convert::convert(cx, reg, place),
    };
    if moved != reg {
        cx.f.set_reg(inst, index, moved);
    }
}

pub fn is_same_in_all_lanes(cx: &Site<'_>, x: VReg) -> bool {
    !cx.f[x].is_divergent
}
