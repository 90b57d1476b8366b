//! The accesses that stand in for an atomic. Each has the ordering, scope and hints of the original where it can.

use crate::engine::{Build, Rewriter, Site};
use crate::mir::module::{DenormalMode, Denormals};
use crate::mir::{Access, AtomicHints, MemOperand, Operand, Ordering, Reach, VReg, ops};
use crate::tables::builtin::op;
use crate::tables::{Opcode, Ty};

const WORD_BYTES: u64 = 4;

fn has_hint(site: &Site<'_>, hint: AtomicHints) -> bool {
    site.memory().is_some_and(|memory| memory.hints.contains(hint))
}

pub fn avoids_fine_grained_memory(site: &Site<'_>) -> bool {
    has_hint(site, AtomicHints::NO_FINE_GRAINED_MEMORY)
}

pub fn avoids_remote_memory(site: &Site<'_>) -> bool {
    has_hint(site, AtomicHints::NO_REMOTE_MEMORY)
}

pub fn avoids_private_memory(site: &Site<'_>) -> bool {
    has_hint(site, AtomicHints::NOT_PRIVATE)
}

pub fn is_on_bfloat(site: &Site<'_>) -> bool {
    has_hint(site, AtomicHints::BFLOAT)
}

pub fn is_same_for_all_lanes(site: &Site<'_>) -> bool {
    has_hint(site, AtomicHints::UNIFORM)
}

pub fn may_flush_denormals(site: &Site<'_>) -> bool {
    let Denormals { output, input } = site.f.info.attributes.f32_denormals();
    has_hint(site, AtomicHints::IGNORE_DENORMAL_MODE) || [output, input] == [DenormalMode::PreserveSign; 2]
}

pub fn has_system_scope(site: &Site<'_>) -> bool {
    site.memory().is_some_and(|memory| memory.scope.reach == Reach::System)
}

/// The root's access, for a `ty` at `address`, which is aligned to its size.
fn access_of(cx: &Rewriter<'_>, ty: Ty, address: VReg) -> Option<MemOperand> {
    let original = cx.memory()?;
    let space = cx.ty(address).space()?;
    let align = original.align().max(u64::from(ty.bits() / 8).min(WORD_BYTES));
    Some(MemOperand { ty, space, offset: 0, base_align_log: align.ilog2() as u8, ..original })
}

fn plain_access(cx: &Rewriter<'_>, direction: Access, ty: Ty, address: VReg) -> Option<MemOperand> {
    let atomic = access_of(cx, ty, address)?;
    Some(MemOperand::new(direction | atomic.access & Access::VOLATILE, ty, atomic.space, atomic.align()))
}

pub fn plain_load(cx: &mut Rewriter<'_>, ty: Ty, address: VReg) -> Option<VReg> {
    let (memory, result) = (plain_access(cx, Access::LOAD, ty, address)?, cx.f.new_reg(ty));
    cx.emit_access(op::G_LOAD, ops![result], ops![address], memory);
    Some(result)
}

pub fn plain_store(cx: &mut Rewriter<'_>, value: VReg, address: VReg) -> Option<()> {
    let memory = plain_access(cx, Access::STORE, cx.ty(value), address)?;
    cx.emit_access(op::G_STORE, &[], ops![value, address], memory);
    Some(())
}

fn emit_atomic(cx: &mut Rewriter<'_>, opcode: Opcode, inputs: &[Operand], memory: MemOperand) -> VReg {
    let result = cx.f.new_reg(memory.ty);
    // Rules have sent private addresses another way by now, or the access is of a size that can reach them.
    let hints = (memory.hints | AtomicHints::NOT_PRIVATE) - AtomicHints::UNIFORM;
    cx.emit_access(opcode, ops![result], inputs, MemOperand { hints, ..memory });
    cx.f.resolve(result)
}

pub fn atomic_update(cx: &mut Rewriter<'_>, opcode: Opcode, address: VReg, value: VReg) -> Option<VReg> {
    let memory = access_of(cx, cx.ty(value), address)?;
    Some(emit_atomic(cx, opcode, ops![address, value], memory))
}

pub fn compare_and_swap(cx: &mut Rewriter<'_>, address: VReg, expected: VReg, value: VReg) -> Option<VReg> {
    let mut memory = access_of(cx, cx.ty(value), address)?;
    if memory.failure_ordering == Ordering::NotAtomic {
        // An attempt that fails stores nothing, and so releases nothing.
        memory.failure_ordering = match memory.ordering {
            Ordering::Release => Ordering::Monotonic,
            Ordering::AcquireRelease => Ordering::Acquire,
            ordering => ordering,
        };
    }
    Some(emit_atomic(cx, op::G_ATOMIC_CMPXCHG, ops![address, expected, value], memory))
}

pub fn word_address(cx: &mut Rewriter<'_>, address: VReg) -> Option<VReg> {
    if cx.memory()?.align() >= WORD_BYTES {
        return Some(address);
    }
    let ty = cx.ty(address);
    let keep = cx.constant(Ty::scalar(ty.bits()), -(WORD_BYTES as i64));
    Some(cx.build(op::G_PTRMASK, ty, ops![address, keep]))
}

pub fn position_in_word(cx: &mut Rewriter<'_>, address: VReg) -> Option<VReg> {
    if cx.memory()?.align() >= WORD_BYTES {
        return Some(cx.constant(Ty::S32, 0));
    }
    let low = cx.build(op::G_PTRTOINT, Ty::S32, ops![address]);
    let byte = cx.build(op::G_AND, Ty::S32, ops![low, WORD_BYTES as i64 - 1]);
    let three = cx.constant(Ty::S32, 3);
    Some(cx.build(op::G_SHL, Ty::S32, ops![byte, three]))
}

pub fn refuse_misaligned(cx: &mut Rewriter<'_>) -> Option<()> {
    cx.fail("an atomic must be aligned to its size")
}
