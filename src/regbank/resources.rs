//! Banks for the accesses through descriptors that a row cannot describe.

use smallvec::SmallVec;

use crate::amdgpu::image::Image;
use crate::builtin::operand;
use crate::engine::Cx;
use crate::legalize::buffers::{WIDEST_ACCESS, displaced};
use crate::mir::{Operand, VReg, ops};
use crate::primitives::Ty;
use crate::rules::tables::{Opcode, Place};

pub fn map_image(cx: &mut Cx<'_>) -> Option<()> {
    // The name of the intrinsic stands before its inputs.
    let descriptor: usize = Image::of_legal_root(cx)?.position(operand::RSRC)? + 1;
    map_descriptors_from(cx, descriptor);
    Some(())
}

pub fn map_ray(cx: &mut Cx<'_>) {
    map_descriptors_from(cx, cx.f.inputs(cx.root()).len().saturating_sub(2));
}

fn map_descriptors_from(cx: &mut Cx<'_>, first: usize) {
    super::map(cx, cx.root(), |_| Place::Vgpr, |index| if index < first { Place::Vgpr } else { Place::Waterfall });
}

pub fn load_in_lanes(cx: &mut Cx<'_>, opcode: Opcode, voffset: Operand, soffset: Operand, offset: i64) -> Option<VReg> {
    let ty: Ty = cx.ty(cx.result(cx.root(), 0)?);
    let [descriptor, _, policy] = *cx.f.inputs(cx.root()) else { return None };
    let piece: Ty = if ty.bits() > WIDEST_ACCESS { Ty::S32.times(WIDEST_ACCESS / 32) } else { ty };
    let mut pieces: SmallVec<[VReg; 8]> = SmallVec::new();
    for at in (0..ty.bits()).step_by(piece.bits() as usize).map(|bit| bit / 8) {
        let result: VReg = cx.f.new_reg(piece);
        let (voffset, offset): (Operand, i64) = displaced(cx, voffset, offset, at.into());
        let inputs: &[Operand] = ops![descriptor, 0, voffset, soffset, offset, policy, 0];
        cx.emit_piece(opcode, ops![result], inputs, at.into(), piece);
        pieces.push(cx.f.resolve(result));
    }
    Some(cx.join(ty, &pieces))
}
