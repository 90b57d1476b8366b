//! Actions for the instructions that only move bits.

use smallvec::SmallVec;

use crate::builtin::{kind, op};
use crate::engine::Cx;
use crate::mir::{Operand, VReg};
use crate::primitives::Ty;

fn registers(operands: &[Operand]) -> SmallVec<[VReg; 8]> {
    operands.iter().filter_map(|operand| operand.reg()).collect()
}

pub fn may_defer(cx: &Cx<'_>) -> bool {
    cx.may_defer
}

pub fn is_computed(cx: &Cx<'_>, x: VReg) -> bool {
    let def = cx.def(x).map(|def| cx.f[def].opcode);
    !matches!(
        def,
        Some(
            op::PIECES
                | op::G_MERGE_VALUES
                | op::G_BUILD_VECTOR
                | op::G_CONCAT_VECTORS
                | op::G_BITCAST
                | op::G_TRUNC
                | op::G_ANYEXT
                | op::G_ZEXT
                | op::G_CONSTANT
                | op::G_IMPLICIT_DEF
        )
    )
}

pub fn unmerge_by_slices(cx: &mut Cx<'_>, whole: VReg) {
    for (index, result) in (0..).zip(registers(cx.f.results(cx.root()))) {
        if cx.f[result].uses > 0 {
            let piece: VReg = cx.piece(whole, index, cx.ty(result));
            cx.replace(result, piece);
        }
    }
}

pub fn join_inputs(cx: &mut Cx<'_>, ty: Ty) -> VReg {
    cx.join(ty, &registers(cx.f.inputs(cx.root())))
}

pub fn defer_inputs(cx: &mut Cx<'_>, ty: Ty) -> VReg {
    cx.defer(ty, &registers(cx.f.inputs(cx.root())))
}

pub fn assemble_inputs(cx: &mut Cx<'_>, ty: Ty) -> VReg {
    cx.assemble(ty, &registers(cx.f.inputs(cx.root())))
}

pub fn pack_inputs(cx: &mut Cx<'_>) -> VReg {
    cx.pack_word(&registers(cx.f.inputs(cx.root())), 32)
}

pub fn as_is(cx: &mut Cx<'_>, opcode: crate::rules::tables::Opcode, ty: Ty, x: VReg) -> VReg {
    let result: VReg = cx.f.new_reg(ty);
    let inst = cx.create(opcode, &[result.into()], &[x.into()]);
    cx.place(inst);
    result
}

pub fn padded(cx: &Cx<'_>, x: Ty) -> Option<Ty> {
    const WIDEST: u32 = 1024;
    let keeps_elements: bool =
        x.is_vector() && x.space().is_none() && cx.target.type_is(x.element().times(2), kind::REGISTER_TYPE);
    let with_dwords = |dwords: u32| -> Ty {
        if keeps_elements { x.element().times(dwords * 32 / x.element_bits()) } else { Ty::scalar(dwords * 32) }
    };
    (x.dwords().min(WIDEST / 32)..=WIDEST / 32)
        .map(with_dwords)
        .find(|ty| ty.bits() >= x.bits().min(WIDEST) && cx.target.type_is(*ty, kind::REGISTER_TYPE))
}

pub fn constant_by_pieces(cx: &mut Cx<'_>, ty: Ty, value: Operand) -> Option<VReg> {
    let value: num_bigint::BigInt = cx.f.big_int(value)?;
    let unit: Ty = if ty.dwords().is_multiple_of(2) { Ty::S64 } else { Ty::S32 };
    let mut piece = |offset: u32| -> VReg {
        let bits: Operand = cx.f.add_int(unit.bits(), &value >> offset);
        cx.literal(unit, bits)
    };
    let parts: SmallVec<[VReg; 8]> = (0..ty.bits()).step_by(unit.bits() as usize).map(&mut piece).collect();
    Some(cx.join(ty, &parts))
}
