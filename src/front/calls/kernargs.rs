//! A kernel's parameters, which lie in the kernarg segment.
//!
//! A scalar load reads whole dwords, up to sixteen of them, and each load is waited for. So the dwords that the code
//! uses are gathered into runs, each run is loaded in as few pieces as there are widths for, and the parameters are
//! cut out of those.

use std::collections::BTreeMap;
use std::ops::Range;

use super::dwords::{self, Values};
use super::{UsedLeaf, offset_by};
use crate::engine::{Build, MirBuilder, Refusal};
use crate::mir::module::{ParameterFlags, Signature};
use crate::mir::{Access, MemOperand, VReg, ops};
use crate::tables::Ty;
use crate::tables::builtin::{constant, op};
use crate::target::abi;

const POINTER: Ty = Ty::pointer(constant::CONSTANT_SPACE as u32);
const WIDEST_LOAD: u64 = 16;
/// A load may fetch this many unused dwords in a row, where that saves another load.
const MOST_SKIPPED: u64 = 1;

/// A value in the segment.
struct Field {
    result: VReg,
    ty: Ty,
    offset: u64,
}

impl Field {
    /// The dwords that it can be cut out of. One that is packed across a boundary has a load of its own.
    fn dwords(&self) -> Option<Range<u64>> {
        let end = self.offset + u64::from(self.ty.bits().div_ceil(8));
        let dwords = self.offset / 4..end.div_ceil(4);
        (self.offset.is_multiple_of(4) || dwords.end - dwords.start == 1).then_some(dwords)
    }
}

/// Sizes the segment, lays out the special arguments, and gives each used leaf its value.
pub(super) fn lower(b: &mut MirBuilder<'_>, signature: &Signature, leaves: &[UsedLeaf]) -> Result<(), Refusal> {
    let offsets = lay_out(b, signature)?;
    if leaves.is_empty() {
        return Ok(());
    }
    let segment = b.build(op::AMDGCN_KERNARG_SEGMENT_PTR, POINTER, &[]);
    let mut fields = Vec::with_capacity(leaves.len());
    for &UsedLeaf { parameter, leaf, result } in leaves {
        let (offset, parameter) = (offsets[parameter], &signature.parameters[parameter]);
        let leaf = parameter.value.leaves[leaf];
        if parameter.flags.contains(ParameterFlags::BY_REFERENCE) {
            let address = offset_by(b, segment, offset);
            let cast = if leaf.ty == POINTER { address } else { b.build(op::G_ADDRSPACE_CAST, leaf.ty, ops![address]) };
            b.f.alias(result, cast);
        } else {
            fields.push(Field { result, ty: leaf.ty, offset: offset + leaf.offset });
        }
    }
    fields.sort_by_key(|field| field.offset);
    let end = (abi::explicit_offset(b.target) + u64::from(b.f.info.kernarg_bytes)).div_ceil(4);
    let mut loaded = BTreeMap::new();
    for piece in runs(&fields).into_iter().flat_map(|run| pieces(run, end)) {
        let value = load(b, segment, Ty::S32.times((piece.end - piece.start) as u32), piece.start * 4);
        loaded.extend(piece.zip(dwords::unmerge(b, value, Ty::S32)));
    }
    for field in &fields {
        let value = match field.dwords() {
            Some(range) => cut_out(b, field, loaded.range(range).map(|(_, dword)| *dword).collect()),
            None => load(b, segment, field.ty, field.offset),
        };
        b.f.alias(field.result, value);
    }
    Ok(())
}

/// Gives the offset of each parameter in the segment.
fn lay_out(b: &mut MirBuilder<'_>, signature: &Signature) -> Result<Vec<u64>, Refusal> {
    if signature.parameters.iter().any(|parameter| parameter.flags.contains(ParameterFlags::HIDDEN)) {
        return Err(Refusal::of_function(
            "hidden arguments cannot be preloaded; leave them to `llvm.amdgcn.implicitarg.ptr`",
        ));
    }
    let layout = abi::KernargLayout::new(signature, b.target)
        .ok_or_else(|| Refusal::of_function("a kernel's arguments fill less than 2 GiB"))?;
    let info = &mut b.f.info;
    (info.kernarg_bytes, info.kernarg_align) = (layout.bytes, layout.align);
    info.arguments = abi::kernel_inputs(info, b.target);
    abi::record_padding(info, b.target);
    Ok(layout.offsets)
}

/// The stretches of dwords that are worth loading.
fn runs(fields: &[Field]) -> Vec<Range<u64>> {
    let mut runs: Vec<Range<u64>> = Vec::new();
    for (field, dwords) in fields.iter().filter_map(|field| Some((field, field.dwords()?))) {
        // A wide value needs an aligned tuple of SGPRs, which it has only if its run starts as aligned as it is.
        let tuple_align = u64::from(field.ty.dwords()).next_power_of_two().min(4);
        match runs.last_mut() {
            Some(run) if dwords.start <= run.end + MOST_SKIPPED && (dwords.start - run.start) % tuple_align == 0 => {
                run.end = run.end.max(dwords.end);
            }
            _ => runs.push(dwords),
        }
    }
    runs
}

/// Cuts a run into powers of two. The last may reach a little beyond it, but not beyond `segment_end`.
fn pieces(mut run: Range<u64>, segment_end: u64) -> impl Iterator<Item = Range<u64>> {
    std::iter::from_fn(move || {
        let wanted = Some(run.end.saturating_sub(run.start).min(WIDEST_LOAD)).filter(|wanted| *wanted > 0)?;
        let wider = wanted.next_power_of_two();
        let may_widen = wider - wanted <= MOST_SKIPPED && run.start + wider <= segment_end;
        let start = run.start;
        run.start += if may_widen {
            wider
        } else if wanted == 3 {
            3
        } else {
            1 << wanted.ilog2()
        };
        Some(start..run.start)
    })
}

fn load(b: &mut MirBuilder<'_>, segment: VReg, ty: Ty, offset: u64) -> VReg {
    let align = 1 << (offset | constant::KERNARG_SEGMENT_ALIGN as u64).trailing_zeros();
    let access = Access::LOAD | Access::INVARIANT | Access::DEREFERENCEABLE;
    let (address, value) = (offset_by(b, segment, offset), b.f.new_reg(ty));
    let memory = MemOperand::new(access, ty, constant::CONSTANT_SPACE as u32, align);
    b.emit_access(op::G_LOAD, ops![value], ops![address], memory);
    value
}

fn cut_out(b: &mut MirBuilder<'_>, field: &Field, mut dwords: Values) -> VReg {
    let shift = field.offset as u32 % 4 * 8;
    if shift > 0 {
        dwords[0] = b.build(op::G_LSHR, Ty::S32, ops![dwords[0], shift]);
    }
    dwords::from_bits(b, &dwords, field.ty)
}
