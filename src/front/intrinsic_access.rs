//! The memory operands of intrinsics. They follow from the properties in an intrinsic's row and the names of its operands.

use super::address::constant_of;
use crate::mir::module::Layout;
use crate::mir::{Access, Function, InstId, MemOperand, Operand};
use crate::tables::builtin::{constant, property};
use crate::tables::{Tables, Ty};

/// In the cache policy of a buffer or an image access.
pub const VOLATILE_POLICY: i64 = 1 << 31;

/// Gives the instruction its memory operand, if it has one. `known` is what its producer says of the access.
pub fn attach(function: &mut Function, tables: &Tables, inst: InstId, known: Access) {
    if let Some(memory) = describe(function, tables, inst, known) {
        function[inst].memory = function.add_memory(memory);
    }
}

fn describe(function: &mut Function, tables: &Tables, inst: InstId, mut access: Access) -> Option<MemOperand> {
    let opcode = function[inst].opcode;
    access.set(Access::LOAD, tables.is(opcode, property::MAY_LOAD));
    access.set(Access::STORE, tables.is(opcode, property::MAY_STORE));
    if !access.intersects(Access::LOAD | Access::STORE) {
        return None;
    }
    let declared = &tables.operands_of(opcode)[tables[opcode].results.into()..];
    let input = |names: &[&str]| -> Option<Operand> {
        let position = declared.iter().position(|operand| names.contains(&tables.name(tables[operand.name])))?;
        function.inputs(inst).get(position).copied()
    };
    let type_of = |operand: Operand| Some(function[operand.reg()?].ty);
    let number = |operand: Operand| operand.int().or_else(|| constant_of(function, operand.reg()?));
    let data = input(&["vdata"]).or(function.results(inst).first().copied()).and_then(type_of);
    if input(&["is_volatile"]).and_then(number).is_some_and(|value| value != 0)
        || input(&["aux", "cpol"]).and_then(number).is_some_and(|policy| policy & VOLATILE_POLICY != 0)
    {
        access |= Access::VOLATILE;
    }
    let natural = |access, ty: Ty, space: i64| MemOperand::new(access, ty, space as u32, Layout::of(ty).align);
    if input(&["lds", "to"]).is_some() {
        let bytes = input(&["size", "bytes"]).and_then(number)?.clamp(1, 16) as u32;
        return Some(MemOperand::new(access, Ty::scalar(8 * bytes), constant::LOCAL_SPACE as u32, 1));
    }
    if input(&["resource"]).is_some() {
        let memory = natural(access, Ty::S32, constant::GLOBAL_SPACE);
        return Some(MemOperand { object: function.add_text("custom \"GWSResource\""), ..memory });
    }
    if input(&["rsrc"]).is_none() {
        let space = input(&["address"]).and_then(type_of)?.space()?;
        access.set(Access::STORE, access.contains(Access::STORE) && data.is_some());
        return Some(natural(access, data.unwrap_or(Ty::S8), space.into()));
    }
    if access.contains(Access::LOAD | Access::STORE) && data.is_some() {
        access |= Access::VOLATILE;
    }
    let mut ty = data.unwrap_or(Ty::S32);
    // Only the channels that the mask names are moved.
    if let Some(mask) = input(&["dmask"]).and_then(number).filter(|_| !tables.is(opcode, property::FOUR_TEXELS)) {
        ty = ty.element().times(ty.lanes().min(mask.count_ones()));
    }
    let memory = natural(access | Access::DEREFERENCEABLE, ty, constant::BUFFER_RESOURCE_SPACE);
    Some(if input(&["aux"]).is_some() { MemOperand { base_align_log: 0, ..memory } } else { memory })
}
