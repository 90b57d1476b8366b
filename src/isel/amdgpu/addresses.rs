//! The addresses of globals, and the registers that lead to private memory.

use crate::engine::{Build, Rewriter, Site};
use crate::mir::module::{Global, Linkage};
use crate::mir::{Access, CallingConvention, Flags, MemOperand, Operand, SpecialArgument, VReg, ops};
use crate::tables::builtin::{class, condition, constant, op};
use crate::tables::{PhysReg, Ty};
use crate::target::abi;

fn name<'a>(cx: &'a Site<'_>, symbol: Operand) -> Option<&'a str> {
    if let Operand::Symbol { name, .. } = symbol { Some(cx.f.text(name)) } else { None }
}

fn global<'a>(cx: &'a Site<'_>, symbol: Operand) -> Option<&'a Global> {
    cx.f.info.module.global(name(cx, symbol)?)
}

pub fn relocated(_: &Site<'_>, symbol: Operand, relocation: u32) -> Option<Operand> {
    let Operand::Symbol { name, offset, .. } = symbol else { return None };
    Some(Operand::Symbol { name, relocation: relocation.try_into().ok()?, offset })
}

pub fn named_symbol(cx: &mut Rewriter<'_>, node: Operand) -> Option<Operand> {
    let Operand::Text(node) = node else { return None };
    let symbol = format!("@{}", cx.f.info.module.strings.get(cx.f.text(node))?);
    cx.f.info.module.global(&symbol)?;
    Some(Operand::Symbol { name: cx.f.add_text(&symbol), relocation: 0, offset: 0 })
}

pub fn is_relocated(_: &Site<'_>, symbol: Operand) -> bool {
    matches!(symbol, Operand::Symbol { relocation: 1.., .. })
}

pub fn symbol_offset(_: &Site<'_>, symbol: Operand) -> Option<i64> {
    if let Operand::Symbol { offset, .. } = symbol { Some(offset) } else { None }
}

pub fn without_offset(_: &Site<'_>, symbol: Operand) -> Option<Operand> {
    let Operand::Symbol { name, relocation, .. } = symbol else { return None };
    Some(Operand::Symbol { name, relocation, offset: 0 })
}

pub fn is_in_module(cx: &Site<'_>, symbol: Operand) -> bool {
    global(cx, symbol).is_some_and(|global| global.is_local())
}

pub fn is_external(cx: &Site<'_>, symbol: Operand) -> bool {
    global(cx, symbol).is_some_and(|global| global.linkage == Linkage::External)
}

pub fn is_dynamic_lds(cx: &Site<'_>, symbol: Operand) -> bool {
    global(cx, symbol).is_some_and(|global| global.linkage == Linkage::External && global.bytes() == 0)
}

pub fn fixed_address(cx: &Site<'_>, symbol: Operand) -> Option<i64> {
    Some((global(cx, symbol)?.address()? as i64).wrapping_add(symbol_offset(cx, symbol)?))
}

pub fn allocate_shared(cx: &mut Rewriter<'_>, symbol: Operand) -> Option<u32> {
    let (name, global) = (name(cx, symbol)?.to_owned(), global(cx, symbol)?.clone());
    let info = &mut cx.f.info;
    if let Some(known) = info.lds_addresses.get(&name) {
        return Some(*known);
    }
    let is_local = i64::from(global.space) == constant::LOCAL_SPACE;
    let used: &mut u32 = if is_local { &mut info.lds_bytes } else { &mut info.gds_bytes };
    let address: u32 = used.checked_next_multiple_of(global.align.max(1).try_into().ok()?)?;
    *used = address.checked_add(global.bytes().try_into().ok()?)?;
    info.lds_addresses.insert(name, address);
    Some(address)
}

pub fn align_dynamic_lds(cx: &mut Rewriter<'_>, symbol: Operand) -> Option<()> {
    let align: u32 = global(cx, symbol)?.align.try_into().ok()?;
    cx.f.info.dynamic_lds_align = cx.f.info.dynamic_lds_align.max(align);
    Some(())
}

/// With the padding up to the arrays of dynamic size. The legalizer has placed all variables by now.
pub fn lds_bytes(cx: &Site<'_>) -> Option<u32> {
    cx.f.info.lds_bytes.checked_next_multiple_of(cx.f.info.dynamic_lds_align.max(1))
}

pub fn linked_lds_bytes(cx: &mut Rewriter<'_>) -> Operand {
    Operand::Symbol { name: cx.f.add_text(abi::LINKED_LDS_BYTES), relocation: 0, offset: 0 }
}

pub fn gds_bytes(cx: &Site<'_>) -> u32 {
    cx.f.info.gds_bytes
}

pub fn high_address_bits(cx: &Site<'_>) -> u32 {
    cx.f.info.high_address_bits
}

pub fn load_invariant(cx: &mut Rewriter<'_>, ty: Ty, address: VReg) -> Option<VReg> {
    let access = Access::LOAD | Access::DEREFERENCEABLE | Access::INVARIANT;
    let memory = MemOperand::new(access, ty, cx.ty(address).space()?, (ty.bits() / 8).into());
    let value = cx.f.new_reg(ty);
    cx.emit_access(op::G_LOAD, ops![value], ops![address], memory);
    Some(cx.f.resolve(value))
}

pub fn flags_of(cx: &Site<'_>, x: VReg) -> u32 {
    cx.def(x).map_or(0, |def| cx.f[def].flags.bits())
}

pub fn flagged_offset(cx: &mut Rewriter<'_>, base: VReg, offset: VReg, flags: u32) -> VReg {
    let sum = cx.new_like(base);
    let inst = cx.create(op::G_PTR_ADD, ops![sum], ops![base, offset]);
    cx.f[inst].flags = Flags::from_bits_retain(flags);
    cx.submit(inst);
    cx.f.resolve(sum)
}

pub fn stack_pointer(cx: &Site<'_>) -> PhysReg {
    cx.f.info.stack_pointer.unwrap_or(PhysReg::STACK_POINTER)
}

pub fn set_stack_pointer(cx: &mut Rewriter<'_>, value: VReg) {
    let pointer = cx.f.info.stack_pointer.unwrap_or(PhysReg::STACK_POINTER);
    cx.emit(op::COPY, ops![pointer], ops![value]);
}

/// A kernel with stack objects keeps the descriptor that the runtime gives it. Any other gets one from frame
/// lowering, under a placeholder that only a copy may read.
pub fn scratch_descriptor(cx: &mut Rewriter<'_>) -> Option<Operand> {
    let is_given = cx.has(condition::GIVES_SCRATCH_DESCRIPTOR);
    let (placeholder, info) = (PhysReg::SCRATCH_DESCRIPTOR, &mut cx.f.info);
    if info.scratch_descriptor.is_none()
        && is_given
        && !info.frame.is_empty()
        && let Some(given) = info.arguments.register(SpecialArgument::PrivateSegmentBuffer)
    {
        info.scratch_descriptor = Some(given);
        // Calls pass the placeholder on.
        for operand in cx.f.operands.iter_mut().filter(|operand| operand.phys() == Some(placeholder)) {
            *operand = Operand::from(given).with_flags(operand.flags());
        }
    }
    Some(match cx.f.info.scratch_descriptor {
        Some(chosen) => chosen.into(),
        None => cx.build_in(op::COPY, class::SGPR_128, ops![placeholder]).into(),
    })
}

pub fn shader_code(cx: &Site<'_>) -> Option<u32> {
    match cx.f.info.convention {
        CallingConvention::Pixel => Some(1),
        CallingConvention::Vertex => Some(2),
        CallingConvention::Geometry => Some(3),
        CallingConvention::Hull | CallingConvention::Local | CallingConvention::Export => None,
        _ => Some(0),
    }
}
