//! What the rules for buffers need to know of, and say about, their memory operands.

use crate::engine::Cx;
use crate::mir::{Access, MemOperand};
use crate::primitives::Ty;

pub fn moves_three_halves(cx: &Cx<'_>) -> bool {
    cx.memory().is_some_and(|memory| memory.ty.bits() == 48)
}

pub fn as_invariant_load(cx: &mut Cx<'_>, ty: Ty) {
    let access: Access = Access::LOAD.or(Access::DEREFERENCEABLE).or(Access::INVARIANT);
    cx.focus.memory = cx.f.add_memory(MemOperand::new(access, ty, 0, (ty.bits() / 8).min(4).into()));
}
