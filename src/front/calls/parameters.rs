//! How a shader or a function that is called finds its parameters.

use super::dwords::{self, Values};
use super::{Entry, STACK_POINTER, UsedLeaf, stack_access};
use crate::engine::{Build, MirBuilder, Refusal};
use crate::mir::module::{Parameter, ParameterFlags, Signature};
use crate::mir::{Access, ArgumentSet, CallingConvention, Operand, StackObject, TextId, VReg, ops};
use crate::tables::Ty;
use crate::tables::builtin::{constant, op};
use crate::target::abi::{self, Assigner, Location, Passing};

pub(super) fn lower(
    b: &mut MirBuilder<'_>,
    signature: &Signature,
    leaves: &[UsedLeaf],
    entry: &mut Entry,
) -> Result<(), Refusal> {
    let (target, convention) = (b.target, signature.convention);
    let no_room = || Refusal::of_function("its parameters do not fit the registers of its calling convention");
    let mut assigner = Assigner::new(convention, promised_unused(b), target);
    abi::enter(&mut b.f.info, &mut assigner, target);
    if !convention.is_entry() && abi::result_registers(convention, &signature.result, target).is_none() {
        let dword = incoming(b, assigner.result_pointer().ok_or_else(no_room)?, entry);
        entry.result_pointer = Some(dwords::join(b, &[dword], STACK_POINTER));
    }
    let is_passed = passed_parameters(b, signature, leaves, &mut assigner);
    let mut leaves = leaves;
    for (index, parameter) in signature.parameters.iter().enumerate() {
        let own;
        (own, leaves) = leaves.split_at(leaves.partition_point(|leaf| leaf.parameter == index));
        if convention == CallingConvention::WholeWave && index == 0 {
            let lanes = b.build(op::G_AMDGPU_WHOLE_WAVE_FUNC_SETUP, Ty::S1, &[]);
            entry.caller_lanes = Some(lanes);
            own.iter().for_each(|leaf| b.f.alias(leaf.result, lanes));
        } else if is_passed[index] {
            receive(b, parameter, assigner.parameter(parameter).ok_or_else(no_room)?, own, entry);
        }
    }
    b.f.info.stack_argument_bytes = assigner.stack_bytes() as u32;
    if convention.is_entry() {
        abi::finish_shader_inputs(&mut b.f.info, &assigner, target);
    }
    Ok(())
}

/// What the function's attributes rule out, apart from what it has turned out to need.
fn promised_unused(b: &MirBuilder<'_>) -> ArgumentSet {
    let info = &b.f.info;
    let used = info.module.global(&info.symbol).and_then(|global| global.declaration()?.used_inputs);
    ArgumentSet::ruled_out_by(&info.attributes).without(used.unwrap_or_default())
}

/// A pixel shader's unused inputs are switched off, and take no registers.
fn passed_parameters(
    b: &mut MirBuilder<'_>,
    signature: &Signature,
    leaves: &[UsedLeaf],
    assigner: &mut Assigner<'_>,
) -> Vec<bool> {
    let mut is_passed = vec![true; signature.parameters.len()];
    if signature.convention != CallingConvention::Pixel {
        return is_passed;
    }
    let inputs = &mut b.f.info.pixel_inputs;
    let is_per_lane = |(_, parameter): &(usize, &Parameter)| {
        !parameter.flags.contains(ParameterFlags::IN_REGISTER) && !parameter.value.leaves.is_empty()
    };
    for (bit, (index, _)) in (0..abi::PIXEL_INPUTS).zip(signature.parameters.iter().enumerate().filter(is_per_lane)) {
        if leaves.binary_search_by_key(&index, |leaf| leaf.parameter).is_ok() {
            inputs.enable(bit);
        }
        is_passed[index] = inputs.allocated >> bit & 1 != 0;
    }
    abi::ensure_interpolation(inputs, assigner, b.target);
    is_passed
}

fn receive(b: &mut MirBuilder<'_>, parameter: &Parameter, passing: Passing, used: &[UsedLeaf], entry: &Entry) {
    let locations = match passing {
        Passing::Dwords(locations) => locations,
        Passing::Copied { offset, layout } => {
            let (address, _) = argument_object(b, offset, layout.bytes, false);
            for leaf in used {
                let ty = b.ty(leaf.result);
                let cast = if ty == STACK_POINTER { address } else { b.build(op::G_ADDRSPACE_CAST, ty, ops![address]) };
                b.f.alias(leaf.result, cast);
            }
            return;
        }
    };
    let is_extended = b.f.info.convention.row(b.target.tables).extends.get();
    let (mut locations, mut used) = (&locations[..], used);
    for (index, leaf) in parameter.value.leaves.iter().enumerate() {
        let (own, results);
        (own, locations) = locations.split_at(abi::dword_count(leaf.ty, b.target));
        (results, used) = used.split_at(used.partition_point(|used| used.leaf == index));
        if results.is_empty() {
            // llc must still see a shader's SGPRs as taken, when it looks for free ones.
            own.iter().for_each(|location| mark_live_in(b, *location));
            continue;
        }
        let mut dwords: Values = own.iter().map(|location| incoming(b, *location, entry)).collect();
        if is_extended && matches!(own, [Location::Register(_)]) {
            dwords[0] = dwords::assume_extended(b, dwords[0], leaf.ty, parameter.flags);
        }
        let value = dwords::join(b, &dwords, leaf.ty);
        results.iter().for_each(|used| b.f.alias(used.result, value));
    }
}

fn mark_live_in(b: &mut MirBuilder<'_>, location: Location) {
    if let Location::Register(reg) = location {
        b.f[b.block].live_ins.push((reg, TextId::NONE));
    }
}

pub(super) fn incoming(b: &mut MirBuilder<'_>, location: Location, entry: &Entry) -> VReg {
    mark_live_in(b, location);
    match location {
        Location::Register(reg) => b.build(op::COPY, Ty::S32, ops![reg]),
        Location::Stack(offset) => {
            let is_immutable = !entry.may_tail_call;
            let (address, object) = argument_object(b, offset, 4, is_immutable);
            let mut memory = stack_access(Access::LOAD, Ty::S32, 4);
            if is_immutable {
                (memory.access, memory.object) = (Access::LOAD | Access::INVARIANT, object);
            }
            let value = b.f.new_reg(Ty::S32);
            b.emit_access(op::G_LOAD, ops![value], ops![address], memory);
            value
        }
    }
}

/// The address of a part of the caller's argument area, and that part's name.
pub(super) fn argument_object(b: &mut MirBuilder<'_>, offset: u64, bytes: u64, is_immutable: bool) -> (VReg, TextId) {
    let align = 1 << (offset | constant::STACK_ALIGN as u64).trailing_zeros();
    let object = StackObject { offset: offset as i64, is_immutable, ..StackObject::new(bytes.max(1), align) };
    let frame = b.f.add_fixed_object(object);
    let name = if let Operand::Frame { spelling, .. } = frame { spelling } else { TextId::NONE };
    (b.build(op::G_FRAME_INDEX, STACK_POINTER, &[frame]), name)
}
