//! Merges and unmerges, as subregisters.

use smallvec::SmallVec;

use crate::engine::{Build, Rewriter, Site};
use crate::mir::{Operand, RegFlags, VReg, ops};
use crate::tables::Opcode;
use crate::tables::builtin::op;
use crate::tables::{Bank, SubReg};

/// Whether registers of this bank have a subregister of `bits` at `offset`. SGPR tuples are aligned.
pub fn has_part(bank: Bank, offset: u32, bits: u32) -> bool {
    let (start, dwords): (u32, u32) = (offset / 32, bits.div_ceil(32));
    let exists = dwords <= 8 || (dwords == 16 && start.is_multiple_of(16)) || (dwords <= 12 && start == 0);
    exists && (bank != Bank::Sgpr || start.is_multiple_of(dwords.next_power_of_two().min(4)))
}

pub fn copy_part(cx: &mut Rewriter<'_>, result: VReg, whole: VReg, offset: u32) {
    let bits = cx.ty(result).bits();
    if bits.div_ceil(32) == cx.ty(whole).dwords() {
        cx.emit(op::COPY, ops![result], ops![whole]);
    } else if has_part(cx.bank(whole), offset, bits) {
        cx.emit(op::COPY, ops![result], &[Operand::part_of(whole, SubReg::dwords(offset, bits))]);
    } else {
        let dword = |at: u32| [Operand::part_of(whole, SubReg::dwords(offset + at, 32)), SubReg::dwords(at, 32).into()];
        cx.emit(op::REG_SEQUENCE, ops![result], &(0..bits).step_by(32).flat_map(dword).collect::<Vec<Operand>>());
    }
}

pub fn copy_parts(cx: &mut Rewriter<'_>, whole: VReg) -> Option<()> {
    let root = cx.root();
    for index in 0..cx.f.results(root).len() {
        let result = cx.result(root, index)?;
        match cx.ty(result).bits() {
            16 => cx.emit(op::COPY, ops![result], &[Operand::part_of(whole, SubReg { start: index as u8, halves: 1 })]),
            bits => copy_part(cx, result, whole, index as u32 * bits),
        }
    }
    Some(())
}

pub fn sequence_inputs(cx: &mut Rewriter<'_>, result: VReg) -> Option<()> {
    let mut operands: SmallVec<[Operand; 16]> = SmallVec::new();
    for (index, input) in (0..).zip(cx.f.inputs(cx.root())) {
        let (part, bits): (VReg, u32) = input.reg().map(|reg| (reg, cx.ty(reg).bits()))?;
        if has_part(cx.bank(result), index * bits, bits) {
            operands.extend([*input, SubReg::dwords(index * bits, bits).into()]);
        } else {
            let dword = |at: u32| {
                [Operand::part_of(part, SubReg::dwords(at, 32)), SubReg::dwords(index * bits + at, 32).into()]
            };
            operands.extend((0..bits).step_by(32).flat_map(dword));
        }
    }
    cx.emit(op::REG_SEQUENCE, ops![result], &operands);
    Some(())
}

pub fn with_opcode(cx: &mut Rewriter<'_>, opcode: Opcode) {
    let (results, inputs): (Vec<Operand>, Vec<Operand>) =
        (cx.f.results(cx.root()).to_vec(), cx.f.inputs(cx.root()).to_vec());
    cx.emit(opcode, &results, &inputs);
}

pub fn insert_part(cx: &mut Rewriter<'_>, result: VReg, whole: VReg, part: VReg, offset: u32) {
    let bits = cx.ty(part).bits();
    if bits == cx.ty(whole).bits() {
        return cx.emit(op::COPY, ops![result], ops![part]);
    }
    if has_part(cx.bank(result), offset, bits) {
        return cx.emit(op::INSERT_SUBREG, ops![result], ops![whole, part, SubReg::dwords(offset, bits)]);
    }
    let dword = |at: u32| -> [Operand; 2] {
        let (from, start): (VReg, u32) =
            if (offset..offset + bits).contains(&at) { (part, offset) } else { (whole, 0) };
        [Operand::part_of(from, SubReg::dwords(at - start, 32)), SubReg::dwords(at, 32).into()]
    };
    let operands: Vec<Operand> = (0..cx.ty(whole).bits()).step_by(32).flat_map(dword).collect();
    cx.emit(op::REG_SEQUENCE, ops![result], &operands);
}

pub fn read_relative(cx: &mut Rewriter<'_>, opcode: Opcode, result: VReg, whole: VReg) {
    let first = Operand::part_of(whole, SubReg::dwords(0, cx.ty(result).bits()));
    let inst = cx.create(opcode, ops![result], ops![first]);
    cx.f.add_implicit(inst, Operand::from(whole).with_flags(RegFlags::IMPLICIT));
    cx.submit(inst);
}

pub fn end_carries(cx: &mut Rewriter<'_>, sum: VReg) -> Option<()> {
    const MARKS: [(usize, RegFlags); 2] = [(1, RegFlags::DEAD), (4, RegFlags::KILLED)];
    let addition = cx.f.def_of(sum)?;
    for (index, mark) in MARKS {
        let carry = *cx.f.all_operands(addition).get(index)?;
        cx.f.set_operand(addition, index, carry.with_flags(carry.flags().union(mark)));
    }
    Some(())
}

/// Looks through the instructions that only move bits, and says yes where that would take long.
pub fn may_be_undefined(cx: &Site<'_>, x: VReg) -> bool {
    const MOST_VISITS: usize = 128;
    let mut pending: SmallVec<[VReg; 8]> = smallvec::smallvec![x];
    for _ in 0..MOST_VISITS {
        let Some(reg) = pending.pop() else { return false };
        match (cx.opcode_of(reg), cx.def(reg)) {
            (op::G_IMPLICIT_DEF | op::IMPLICIT_DEF, _) | (_, None) => return true,
            (op::G_ANYEXT, _) if cx.ty(reg).dwords() > 1 => return true,
            (
                op::G_BUILD_VECTOR
                | op::G_BUILD_VECTOR_TRUNC
                | op::G_MERGE_VALUES
                | op::G_CONCAT_VECTORS
                | op::G_UNMERGE_VALUES
                | op::G_INSERT
                | op::G_EXTRACT
                | op::G_BITCAST
                | op::G_PTRTOINT
                | op::G_INTTOPTR
                | op::G_TRUNC
                | op::G_ANYEXT
                | op::COPY,
                Some(def),
            ) => pending.extend(cx.f.inputs(def).iter().filter_map(|input| input.reg())),
            _ => {}
        }
    }
    true
}
