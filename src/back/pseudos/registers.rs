//! The natives of the expansions that name physical registers.

use crate::engine::{Build, Rewriter, Site};
use crate::mir::{InstId, Operand, RegFlags, ops};
use crate::tables::builtin::{condition, constant, op};
use crate::tables::{Opcode, PhysReg};

pub fn is_allocated(cx: &Site<'_>) -> bool {
    cx.f.progress.allocated
}

pub fn program_counter(cx: &mut Rewriter<'_>, result: Operand) -> Option<()> {
    let pair = result.phys()?;
    cx.emit(op::S_GETPC_B64, ops![pair], &[]);
    if cx.has(condition::GET_PC_ZERO_EXTENDS) {
        cx.emit(op::S_SEXT_I32_I16, ops![pair.dword(1)], ops![pair.dword(1)]);
    }
    Some(())
}

/// A relocation gives the distance from its own literal, so each adds how far that lies after the counter.
pub fn relative_address(cx: &mut Rewriter<'_>, result: Operand, low: Operand, high: Operand) -> Option<()> {
    const WORD: i64 = 4;
    let pair = result.phys()?;
    program_counter(cx, result)?;
    let first_literal = if cx.has(condition::GET_PC_ZERO_EXTENDS) { 2 * WORD } else { WORD };
    let sum = cx.create(op::S_ADD_U32, ops![pair.dword(0)], ops![pair.dword(0), displaced(low, first_literal)]);
    cx.keep_scc(sum);
    cx.submit(sum);
    cx.emit(op::S_ADDC_U32, ops![pair.dword(1)], ops![pair.dword(1), displaced(high, first_literal + 2 * WORD)]);
    Some(())
}

fn displaced(mut symbol: Operand, bytes: i64) -> Operand {
    if let Operand::Symbol { offset, .. } = &mut symbol {
        *offset = offset.wrapping_add(bytes);
    }
    symbol
}

pub fn return_to(cx: &mut Rewriter<'_>, address: PhysReg) {
    let jump = cx.create(op::S_SETPC_B64_RETURN, &[], ops![address]);
    let root = cx.root();
    for index in cx.f[root].operands.range() {
        let result = cx.f.operands[index];
        cx.f.add_implicit(jump, result);
    }
    cx.submit(jump);
}

/// The index counts from the first register of the tuple, which is all that selection asks for.
fn starts_at_first_dword(cx: &mut Rewriter<'_>, pseudo: InstId) -> Option<()> {
    match cx.f.inputs(pseudo).last()? {
        Operand::Part(part) if part.offset() == 0 => Some(()),
        Operand::Imm(number) if *number == constant::FIRST_DWORD => Some(()),
        _ => cx.fail("an index must count from the first register of its tuple"),
    }
}

pub fn read_indexed(cx: &mut Rewriter<'_>, opcode: Opcode, result: Operand, tuple: Operand) -> Option<()> {
    starts_at_first_dword(cx, cx.root())?;
    let tuple = tuple.phys()?;
    let read = cx.create(opcode, ops![result.phys()?], ops![tuple.dword(0)]);
    cx.f.add_implicit(read, tuple.into());
    cx.submit(read);
    Some(())
}

pub fn write_indexed(cx: &mut Rewriter<'_>, opcode: Opcode, tuple: Operand, value: Operand) -> Option<()> {
    starts_at_first_dword(cx, cx.root())?;
    let tuple = tuple.phys()?;
    let element = cx.tables.operands_of(opcode).first()?.role().class()?;
    let first = Operand::from(tuple.low(cx.tables[element].bits.into())).with_flags(RegFlags::UNDEF);
    let write = cx.create(opcode, &[], &[first, value]);
    cx.f.add_implicit(write, Operand::from(tuple).with_flags(RegFlags::DEF));
    let tied = cx.f.all_operands(write).len() as u8;
    cx.f.add_implicit(write, Operand::Phys { reg: tuple, flags: RegFlags::empty(), tied });
    cx.submit(write);
    Some(())
}
