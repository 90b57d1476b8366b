//! Actions that take a step for each element of a vector.

use smallvec::SmallVec;

use crate::engine::known_bits::known;
use crate::engine::{Build, Rewriter, Run, Runs, Site};
use crate::mir::{Operand, VReg, ops};
use crate::tables::Opcode;
use crate::tables::builtin::op;
use crate::tables::{Bank, Predicate, Ty};

type Parts = SmallVec<[VReg; 8]>;

pub fn with_lanes(_: &Site<'_>, x: Ty, lanes: u32) -> Option<Ty> {
    (1..=Ty::MAX_LANES).contains(&lanes).then(|| x.times(lanes))
}

pub fn resize_elements(cx: &mut Rewriter<'_>, x: VReg, ty: Ty) -> VReg {
    let (from, to): (u32, u32) = (cx.ty(x).element_bits(), ty.element_bits());
    let element = |lane: u32| [Run::of(x, lane * from, from.min(to)), Run::undefined(to.saturating_sub(from))];
    cx.compose(ty, &(0..ty.lanes()).flat_map(element).collect::<Runs>())
}

pub fn repeated(cx: &mut Rewriter<'_>, x: VReg, ty: Ty) -> VReg {
    cx.compose(ty, &vec![Run::of(x, 0, ty.element_bits()); ty.lanes() as usize])
}

pub fn shuffled(cx: &mut Rewriter<'_>, a: VReg, b: VReg, picks: Operand, ty: Ty) -> Option<VReg> {
    let Operand::Lanes(picks) = picks else { return None };
    let (lanes, bits): (u32, u32) = (cx.ty(a).lanes(), ty.element_bits());
    let element = |pick: &i32| match u32::try_from(*pick) {
        Ok(lane) => Run::of(if lane < lanes { a } else { b }, lane % lanes * bits, bits),
        Err(_) => Run::undefined(bits),
    };
    let runs: Runs = picks.of(&cx.f.lanes).iter().map(element).collect();
    Some(cx.compose(ty, &runs))
}

fn is_number(cx: &mut Rewriter<'_>, index: VReg, number: u32) -> VReg {
    cx.build(op::G_ICMP, Ty::S1, ops![Predicate::EQ, index, number])
}

/// The type in which to select a piece. Only the scalar unit selects more than a dword at once.
fn select_unit(cx: &Site<'_>, piece: Ty, inputs: &[VReg]) -> Ty {
    let is_per_lane = inputs.iter().any(|input| matches!(cx.bank(*input), Bank::Vgpr | Bank::Agpr));
    if is_per_lane && piece.bits() > 32 { Ty::S32 } else { piece }
}

fn select_each(cx: &mut Rewriter<'_>, condition: VReg, chosen: &[VReg], others: &mut [VReg]) {
    for (chosen, other) in chosen.iter().zip(others) {
        *other = cx.build(op::G_SELECT, cx.ty(*other), ops![condition, *chosen, *other]);
    }
}

pub fn pick_by_compares(cx: &mut Rewriter<'_>, whole: VReg, index: VReg, ty: Ty) -> Option<VReg> {
    let unit: Ty = select_unit(cx, ty, &[whole, index]);
    let units: Parts = cx.split(whole, unit);
    let pieces = (0..).zip(units.chunks((ty.bits() / unit.bits()) as usize));
    let index_bits = known(cx, index);
    let mut possible = pieces.clone().filter(|(number, _)| index_bits.admits(u64::from(*number)));
    let mut picked: Parts = possible.next().or(pieces.clone().next())?.1.into();
    for (number, piece) in possible {
        let is_wanted = is_number(cx, index, number);
        select_each(cx, is_wanted, piece, &mut picked);
    }
    Some(cx.join(ty, &picked))
}

pub fn put_by_compares(cx: &mut Rewriter<'_>, whole: VReg, index: VReg, part: VReg) -> VReg {
    let unit: Ty = select_unit(cx, cx.ty(part), &[whole, index, part]);
    let (mut units, new): (Parts, Parts) = (cx.split(whole, unit), cx.split(part, unit));
    let index_bits = known(cx, index);
    let pieces = (0..).zip(units.chunks_mut(new.len()));
    for (number, piece) in pieces.filter(|(number, _)| index_bits.admits(u64::from(*number))) {
        let is_wanted = is_number(cx, index, number);
        select_each(cx, is_wanted, &new, piece);
    }
    cx.join(cx.ty(whole), &units)
}

pub fn reduce_as_tree(cx: &mut Rewriter<'_>, opcode: Opcode, x: VReg) -> VReg {
    let element = cx.ty(x).element();
    // Pairs of halves may have packed instructions.
    let is_paired = element == Ty::S16 && cx.ty(x).lanes() > 2 && cx.ty(x).lanes().is_multiple_of(2);
    let unit = if is_paired { Ty::V2S16 } else { element };
    let mut terms: Parts = cx.split(x, unit);
    while terms.len() > 1 {
        let step = |pair: &[VReg]| if let [a, b] = *pair { cx.build(opcode, unit, ops![a, b]) } else { pair[0] };
        terms = terms.chunks(2).map(step).collect();
    }
    if is_paired { reduce_as_tree(cx, opcode, terms[0]) } else { terms[0] }
}

pub fn reduce_in_order(cx: &mut Rewriter<'_>, opcode: Opcode, start: VReg, x: VReg) -> VReg {
    let element = cx.ty(x).element();
    cx.split(x, element).into_iter().fold(start, |sum, term| cx.build(opcode, element, ops![sum, term]))
}

pub fn compressed(cx: &mut Rewriter<'_>, x: VReg, keep: VReg, rest: VReg) -> VReg {
    let (ty, flag_bits): (Ty, u32) = (cx.ty(x), cx.ty(keep).element_bits());
    let (mut result, mut count): (Parts, VReg) = (cx.split(rest, ty.element()), cx.constant(Ty::S32, 0));
    for lane in 0..ty.lanes() {
        let (value, is_kept) = (cx.piece(x, lane, ty.element()), cx.slice(keep, lane * flag_bits, Ty::S1));
        let target = cx.build(op::G_SELECT, Ty::S32, ops![is_kept, count, -1]);
        for (number, old) in (0..=lane).zip(&mut result) {
            let is_target = is_number(cx, target, number);
            *old = cx.build(op::G_SELECT, ty.element(), ops![is_target, value, *old]);
        }
        let step = cx.build(op::G_ZEXT, Ty::S32, ops![is_kept]);
        count = cx.build(op::G_ADD, Ty::S32, ops![count, step]);
    }
    cx.join(ty, &result)
}
