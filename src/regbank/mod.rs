//! Gives each register a bank, by its uniformity and by what its instruction can do.
//!
//! A uniform value that only the vector unit computes stays in a VGPR until a user needs it in an SGPR.

mod convert;
pub mod copies;
mod lane_masks;
pub mod phis;
pub mod resources;
mod temporal;
mod waterfall;

use smallvec::SmallVec;

use crate::analysis::{Divergence, is_source_of_divergence};
use crate::builtin::{condition, op, property};
use crate::engine::{Applied, Cx};
use crate::mir::{InstId, Operand, RegInfo, VReg, ops};
use crate::primitives::{Bank, Ty};
use crate::rules::tables::{Form, Opcode, Place, Stage};

/// The bits of an instruction's state, as `State` in the schema numbers them.
const UNIFORM: u8 = 1;
const ALL_SCALAR: u8 = 3;

pub fn run(cx: &mut Cx<'_>) {
    cx.begin(Stage::RegBank, visit);
    cx.divergence = Divergence::analyze(&mut cx.f, cx.target, cx.cfg);
    let first_merged: VReg = VReg(cx.f.regs.len() as u32);
    lane_masks::merge_phis(cx);
    temporal::keep_last_values(cx, first_merged);
    cx.walk_down();
    drop_unused_bits(cx, first_merged);
    cx.resolve_late_uses();
    waterfall::build_loops(cx);
}

/// A scalar condition is a word and its truncation to `s1`. Most users take the word, and then the truncation can go.
fn drop_unused_bits(cx: &mut Cx<'_>, first_new: VReg) {
    let is_unused_bit = |info: &&RegInfo| -> bool { info.maker == op::G_TRUNC && info.ty == Ty::S1 && info.uses == 0 };
    let unused: Vec<InstId> =
        cx.f.regs[first_new.index()..].iter().filter(is_unused_bit).map(|info| info.def).collect();
    if !unused.is_empty() && !cx.has_failed() {
        unused.into_iter().for_each(|inst| cx.f.erase(inst));
        cx.drop_erased();
    }
}

/// Uniformity as the analysis found it, or for a new instruction as its inputs imply.
fn state(cx: &mut Cx<'_>, inst: InstId) -> u8 {
    let (mut has_divergent_input, mut is_scalar): (bool, bool) = (false, true);
    for reg in cx.f.all_operands(inst).iter().filter_map(|operand| operand.used_reg()) {
        has_divergent_input |= cx.f[reg].is_divergent;
        is_scalar &= cx.f[reg].bank == Bank::Sgpr;
    }
    if cx.is_expanding() && !cx.tables.is(cx.f[inst].opcode, property::ALWAYS_UNIFORM) {
        let diverges: bool = has_divergent_input
            || (is_source_of_divergence(&cx.f, cx.tables, inst) && !cx.has(condition::NO_DIVERGENCE));
        for index in 0..cx.f.results(inst).len() {
            cx.result(inst, index).into_iter().for_each(|reg| cx.f[reg].is_divergent |= diverges);
        }
    }
    let mut results = cx.f.results(inst).iter().filter_map(|result| result.reg()).map(|reg| &cx.f[reg]);
    let (is_divergent, is_given_vector): (bool, bool) = match results.next() {
        Some(first) => (first.is_divergent, !matches!(first.bank, Bank::None | Bank::Sgpr)),
        None => (has_divergent_input, false),
    };
    match (is_divergent, is_scalar && !is_given_vector) {
        (true, _) => 0,
        (false, false) => UNIFORM,
        (false, true) => ALL_SCALAR,
    }
}

fn visit(cx: &mut Cx<'_>, inst: InstId) {
    let (state, opcode): (u8, Opcode) = (state(cx, inst), cx.f[inst].opcode);
    match cx.apply_rules(state) {
        Applied::Replaced | Applied::Placed | Applied::Rebuilt => {}
        Applied::Stays(rule) => {
            let (results, inputs): (&[Place], &[Place]) =
                rule.places.of(&cx.tables.places).split_at(cx.tables[opcode].results.into());
            let pick = |places: &[Place], index: usize| -> Place {
                places.get(index).or(places.last()).copied().unwrap_or(Place::Anywhere)
            };
            map(cx, inst, |index| pick(results, index), |index| pick(inputs, index));
        }
        Applied::None if cx.tables[opcode].form == Form::Machine => {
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
        Place::Anywhere | Place::Vgpr if value.ty == Ty::S1 => Bank::Vcc,
        Place::Anywhere | Place::Vgpr | Place::VgprBits => Bank::Vgpr,
        Place::Vcc => Bank::Vcc,
        Place::Agpr => Bank::Agpr,
    }
}

/// Places `inst` with each result and input where the functions say, by its position among its like.
pub fn map(cx: &mut Cx<'_>, inst: InstId, result_place: impl Fn(usize) -> Place, input_place: impl Fn(usize) -> Place) {
    let (results, inputs): (usize, usize) = (cx.f.results(inst).len(), cx.f.inputs(inst).len());
    let mut moves: SmallVec<[(VReg, VReg); 1]> = SmallVec::new();
    for index in 0..cx.f.all_operands(inst).len() {
        let operand: Operand = cx.f.all_operands(inst)[index];
        let place: Place = match index {
            _ if index < results => result_place(index),
            _ if index < results + inputs => input_place(index - results),
            _ => Place::Anywhere,
        };
        if let Some(reg) = operand.defined_reg() {
            let (info, bank): (RegInfo, Bank) = (cx.f[reg], bank_for(place, &cx.f[reg]));
            let ty: Ty = if place == Place::Scc && info.ty == Ty::S1 { Ty::S32 } else { info.ty };
            if ty == info.ty && (info.bank == Bank::None || info.bank == bank) {
                cx.f[reg].bank = bank;
                continue;
            }
            let made: VReg = cx.new_on(bank, ty);
            cx.f[made].is_divergent = info.is_divergent;
            cx.f.set_reg(inst, index, made);
            moves.push((reg, made));
        } else if let Some(reg) = operand.used_reg().filter(|_| place != Place::Anywhere) {
            if place == Place::Waterfall && cx.f[reg].is_divergent && cx.bank(reg) != Bank::Sgpr {
                cx.waterfalls.push((inst, index));
                continue;
            }
            let moved: VReg = convert::convert(cx, reg, place);
            if moved != reg {
                cx.f.set_reg(inst, index, moved);
            }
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

pub fn is_same_in_all_lanes(cx: &Cx<'_>, x: VReg) -> bool {
    !cx.f[x].is_divergent
}
