//! What rules may ask of the memory that an instruction accesses.

use crate::engine::{Rewriter, Site};
use crate::mir::{Access, MemOperand};
use crate::tables::builtin::constant;
use crate::tables::{Span, Ty};

pub fn access_bits(cx: &Site<'_>) -> Option<u32> {
    cx.memory().map(|memory| memory.ty.bits()).filter(|bits| *bits > 0)
}

pub fn access_alignment(cx: &Site<'_>) -> Option<i64> {
    cx.memory()?.align().try_into().ok()
}

pub fn accesses(cx: &Site<'_>, count: u32) -> bool {
    access_bits(cx) == Some(count)
}

pub fn is_aligned(cx: &Site<'_>, bytes: u32) -> bool {
    cx.memory().is_some_and(|memory| memory.align() >= bytes.min(memory.bytes().next_power_of_two()).into())
}

pub fn is_atomic_access(cx: &Site<'_>) -> bool {
    cx.memory().is_some_and(|memory| memory.is_atomic())
}

pub fn is_plain_access(cx: &Site<'_>) -> bool {
    cx.memory().is_some_and(|memory| memory.is_simple())
}

pub fn is_unchanging(cx: &Site<'_>, address: Ty) -> bool {
    cx.memory().is_some_and(|memory| reads_unchanging(&memory, address))
}

pub fn reads_unchanging(memory: &MemOperand, address: Ty) -> bool {
    let is_constant = |space: u32| [constant::CONSTANT_SPACE, constant::CONSTANT32_SPACE].contains(&space.into());
    if address.space().is_some_and(is_constant) || is_constant(memory.space) {
        !memory.is_atomic()
    } else {
        memory.is_simple() && memory.access.intersects(Access::INVARIANT | Access::NO_CLOBBER)
    }
}

pub fn safe_width(cx: &Site<'_>) -> Option<u32> {
    let memory = cx.memory().filter(MemOperand::is_simple)?;
    let bytes: u32 = memory.bytes().next_power_of_two().max(4);
    (memory.align() >= bytes.into()).then_some(bytes * 8)
}

pub fn within_unit(cx: &Site<'_>) -> u32 {
    cx.memory().map_or(4, |memory| memory.bytes().next_power_of_two().min(4)) - 1
}

/// llc finds the wait for such a load, and its order among other accesses, from a separate operand for each side.
pub fn as_load_to_lds(cx: &mut Rewriter<'_>, space: u32, bytes: u32) {
    let given = cx.origin.memory.of(&cx.f.memory).last().copied().unwrap_or_default();
    let hints = given.access - Access::LOAD - Access::STORE;
    let load = MemOperand::new(hints | Access::LOAD, Ty::scalar(bytes * 8), space, 1);
    // Each lane writes to its own place after the one address, so the store has no size that llc could rely on.
    let store =
        MemOperand { access: hints | Access::STORE, ty: Ty::NONE, space: constant::LOCAL_SPACE as u32, ..given };
    cx.origin.memory = Span::append(&mut cx.f.memory, [load, store]);
}

pub fn no_result(_: &Site<'_>) {}
