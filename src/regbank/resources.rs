//! Banks for the accesses through descriptors that a row cannot describe.

use smallvec::SmallVec;

use crate::amdgpu::image::Image;
use crate::builtin::operand;
use crate::engine::Cx;
use crate::mir::{Operand, VReg, ops};
use crate::primitives::Ty;
use crate::rules::tables::{Opcode, Place};

/// The most that one buffer instruction loads.
const WIDEST_LOAD: Ty = Ty::S32.times(4);

pub fn map_image(cx: &mut Cx<'_>) -> Option<()> {
    // The name of the intrinsic stands before its inputs.
    let descriptor: usize = Image::of_legal_root(cx)?.position(operand::RSRC)? + 1;
    super::map(cx, cx.root(), |_| Place::Vgpr, |index| if index < descriptor { Place::Vgpr } else { Place::Waterfall });
    Some(())
}

pub fn load_in_lanes(cx: &mut Cx<'_>, opcode: Opcode, voffset: Operand, soffset: Operand, offset: u32) -> Option<VReg> {
    let ty: Ty = cx.ty(cx.result(cx.root(), 0)?);
    let [descriptor, _, policy] = *cx.f.inputs(cx.root()) else { return None };
    let piece: Ty = if ty.bits() > WIDEST_LOAD.bits() { WIDEST_LOAD } else { ty };
    let mut pieces: SmallVec<[VReg; 8]> = SmallVec::new();
    for at in (0..ty.bits()).step_by(piece.bits() as usize).map(|bit| bit / 8) {
        let result: VReg = cx.f.new_reg(piece);
        let inputs: &[Operand] = ops![descriptor, 0, voffset, soffset, offset + at, policy, 0];
        match cx.memory().filter(|_| piece != ty) {
            Some(memory) => cx.emit_access(opcode, ops![result], inputs, memory.piece(at.into(), piece)),
            None => cx.emit(opcode, ops![result], inputs),
        }
        pieces.push(cx.f.resolve(result));
    }
    Some(cx.join(ty, &pieces))
}
