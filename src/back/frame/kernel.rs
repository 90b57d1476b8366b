//! What a kernel does before it can use scratch memory.
//!
//! Before gfx940 and gfx11 the hardware gives the start of the dispatch's memory and the wave's offset in it, and the
//! code must add the two.

use super::scratch::Scratch;
use crate::engine::{Build, MirBuilder, Refusal};
use crate::mir::{SpecialArgument, ops, sign_extend};
use crate::tables::PhysReg;
use crate::tables::builtin::{condition, constant, op};

pub fn no_descriptor() -> Refusal {
    Refusal::of_function("it uses scratch memory, and `argumentInfo` has no `privateSegmentBuffer` for that")
}

/// It stands before all else, as the allocator may use the registers that it reads.
pub fn build_prologue(b: &mut MirBuilder<'_>, scratch: Scratch) -> Result<(), Refusal> {
    let info = &b.f.info;
    let (frame, arguments, descriptor) = (&info.frame, info.arguments, info.scratch_descriptor);
    let uses_scratch = frame.stack_bytes > 0 || frame.has_calls || frame.is_dynamic();
    if let Some(stack_pointer) = info.stack_pointer {
        b.emit(op::S_MOV_B32, ops![stack_pointer], ops![scratch.scaled(frame.stack_bytes)]);
    }
    if !uses_scratch || !b.has(condition::SETS_UP_SCRATCH) {
        return Ok(());
    }
    let wave_offset = arguments.register(SpecialArgument::PrivateSegmentWaveByteOffset).ok_or_else(|| {
        Refusal::of_function("it uses scratch memory, and `argumentInfo` has no `privateSegmentWaveByteOffset`")
    })?;
    if let Some(start) = arguments.register(SpecialArgument::FlatScratchInit) {
        set_flat_scratch(b, start, wave_offset);
    }
    if !b.has(condition::USES_FLAT_SCRATCH) {
        let descriptor = descriptor.ok_or_else(no_descriptor)?;
        add_to_address(b, descriptor, descriptor, wave_offset);
    }
    Ok(())
}

fn set_flat_scratch(b: &mut MirBuilder<'_>, start: PhysReg, wave_offset: PhysReg) {
    if !b.has(condition::HIDES_FLAT_SCRATCH) {
        return add_to_address(b, PhysReg::FLAT_SCRATCH, start, wave_offset);
    }
    add_to_address(b, start, start, wave_offset);
    for (dword, field) in [(0, constant::FLAT_SCRATCH_LOW), (1, constant::FLAT_SCRATCH_HIGH)] {
        b.emit(op::S_SETREG_B32, &[], ops![start.dword(dword), sign_extend(field, 16)]);
    }
}

/// In a descriptor, the sum cannot carry out of the 48 bits of the address.
fn add_to_address(b: &mut MirBuilder<'_>, sum: PhysReg, address: PhysReg, offset: PhysReg) {
    let low = b.create(op::S_ADD_U32, ops![sum.dword(0)], ops![address.dword(0), offset]);
    b.keep_scc(low);
    b.place(low);
    b.emit(op::S_ADDC_U32, ops![sum.dword(1)], ops![address.dword(1), 0]);
}
