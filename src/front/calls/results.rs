//! Returns, and the results of calls.

use super::dwords::{self, Values};
use super::{Entry, copy_out, fit_for, offset_by, stack_access};
use crate::engine::{Build, MirBuilder, Refusal};
use crate::mir::module::{Leaf, Parameter, Signature, ValueType};
use crate::mir::{Access, InstId, MemOperand, VReg, ops};
use crate::tables::builtin::op;
use crate::tables::{PhysReg, Ty};
use crate::target::abi;

fn leaf_access(access: Access, value: &ValueType, leaf: &Leaf) -> MemOperand {
    stack_access(access, leaf.ty, 1 << (leaf.offset | value.layout.align).trailing_zeros())
}

pub(super) fn lower_return(
    b: &mut MirBuilder<'_>,
    inst: InstId,
    signature: &Signature,
    entry: &Entry,
) -> Result<(), Refusal> {
    let (convention, result) = (signature.convention, &signature.result);
    let values: Values = b.f.inputs(inst).iter().filter_map(|input| input.reg()).collect();
    b.f.info.returns_value = !values.is_empty();
    let mut registers = Vec::new();
    if let Some(pointer) = entry.result_pointer {
        for (leaf, value) in result.value.leaves.iter().zip(values) {
            let address = offset_by(b, pointer, leaf.offset);
            b.emit_access(op::G_STORE, &[], ops![value, address], leaf_access(Access::STORE, &result.value, leaf));
        }
    } else {
        registers = abi::result_registers(convention, result, b.target)
            .ok_or_else(|| Refusal::at(inst, "the result does not fit the registers of its calling convention"))?;
        let dwords: Vec<VReg> = values.iter().flat_map(|value| dwords::split(b, *value, result.flags)).collect();
        let values = registers.iter().zip(dwords).map(|(reg, dword)| (*reg, fit_for(b, *reg, dword))).collect();
        copy_out(b, values);
    }
    let end = match entry.caller_lanes {
        Some(lanes) => b.create(op::G_AMDGPU_WHOLE_WAVE_FUNC_RETURN, &[], ops![lanes]),
        None if !convention.is_entry() && !convention.is_shader() => b.create(op::SI_RETURN, &[], &[]),
        None if registers.is_empty() => b.create(op::S_ENDPGM, &[], ops![0]),
        None => b.create(op::SI_RETURN_TO_EPILOG, &[], &[]),
    };
    registers.iter().for_each(|reg| b.f.add_implicit(end, (*reg).into()));
    b.place(end);
    Ok(())
}

/// The dwords of a call's result. Nothing else may stand between the call and these copies.
pub(super) fn copy_in(b: &mut MirBuilder<'_>, registers: &[PhysReg]) -> Vec<VReg> {
    registers.iter().map(|reg| b.build(op::COPY, Ty::S32, ops![*reg])).collect()
}

/// Gives `results` their values, from the dwords that the callee has left.
pub(super) fn receive(
    b: &mut MirBuilder<'_>,
    result: &Parameter,
    mut dwords: &[VReg],
    results: &[VReg],
    extends: bool,
) {
    for (leaf, old) in result.value.leaves.iter().zip(results) {
        let own;
        (own, dwords) = dwords.split_at(abi::dword_count(leaf.ty, b.target));
        let mut own = Values::from(own);
        if extends {
            own[0] = dwords::assume_extended(b, own[0], leaf.ty, result.flags);
        }
        let value = dwords::join(b, &own, leaf.ty);
        b.f.alias(*old, value);
    }
}

/// As `receive`, from the memory at `pointer`.
pub(super) fn load(b: &mut MirBuilder<'_>, result: &Parameter, pointer: VReg, results: &[VReg]) {
    for (leaf, old) in result.value.leaves.iter().zip(results) {
        let (address, value) = (offset_by(b, pointer, leaf.offset), b.f.new_reg(leaf.ty));
        b.emit_access(op::G_LOAD, ops![value], ops![address], leaf_access(Access::LOAD, &result.value, leaf));
        b.f.alias(*old, value);
    }
}
