//! Puts instructions into finished code.

use crate::engine::{Build, MirBuilder};
use crate::mir::{BlockId, InstId, Operand, RegFlags, ops};
use crate::tables::builtin::{op, set};
use crate::tables::{Opcode, PhysReg, Sets};

/// The size of every instruction that these passes insert.
const INSERTED_BYTES: i64 = 4;

/// Something to build before the instruction at `position` of a block, or at its end.
#[derive(Clone, Copy, Debug)]
pub struct Insertion<T> {
    pub position: usize,
    pub what: T,
}

/// Builds an instruction that has no operands, or only `value`, or `null` and `value`.
pub fn build_with_operand(b: &mut MirBuilder<'_>, opcode: Opcode, value: i64) {
    let inputs = [Operand::from(PhysReg::NULL).with_flags(RegFlags::UNDEF), value.into()];
    let count = b.tables.operands_of(opcode).len().min(inputs.len());
    b.emit(opcode, ops![], &inputs[inputs.len() - count..]);
}

/// Makes the insertions, which are in order, and erases the instructions that are `dropped`. What belongs between
/// terminators goes before them.
pub fn rebuild<T: Copy>(
    b: &mut MirBuilder<'_>,
    block: BlockId,
    insertions: &[Insertion<T>],
    dropped: impl Fn(Opcode) -> bool,
    mut build: impl FnMut(&mut MirBuilder<'_>, T),
) {
    let insts = b.open_block(block);
    let body = insts.len() - insts.iter().rev().take_while(|inst| b.tables.is_terminator(b.f, **inst)).count();
    let mut insertions = insertions.iter().peekable();
    // How many more instructions than before stand between here and the last `s_getpc`.
    let mut added_since_getpc: Option<i64> = None;
    for position in 0..=insts.len() {
        while let Some(insertion) = insertions.next_if(|insertion| insertion.position.min(body) <= position) {
            insts.get(position).or(b.out.last()).copied().inspect(|inst| b.inherit_from(*inst));
            let before = b.out.len();
            build(b, insertion.what);
            added_since_getpc = added_since_getpc.map(|added| added + (b.out.len() - before) as i64);
        }
        let Some(&inst) = insts.get(position) else { break };
        let opcode = b.f[inst].opcode;
        if dropped(opcode) {
            b.f.erase(inst);
            added_since_getpc = added_since_getpc.map(|added| added - 1);
            continue;
        }
        match added_since_getpc {
            _ if opcode == op::S_GETPC_B64 => added_since_getpc = Some(0),
            Some(added) if added != 0 => move_relative_symbols(b, inst, added * INSERTED_BYTES),
            _ => {}
        }
        b.out.push(inst);
    }
    b.close_block(insts);
}

/// The offset of such a symbol includes the distance from the `s_getpc` to the literal.
fn move_relative_symbols(b: &mut MirBuilder<'_>, inst: InstId, bytes: i64) {
    const ONLY_NAME_A_CALLEE: Sets = set::CALLS.union(set::TAIL_CALLS);
    if b.tables.sets_of(b.f[inst].opcode).intersects(ONLY_NAME_A_CALLEE) {
        return;
    }
    let operands = b.f[inst].operands.range();
    for operand in &mut b.f.operands[operands] {
        if operand.is_relative_symbol()
            && let Operand::Symbol { offset, .. } = operand
        {
            *offset = offset.wrapping_add(bytes);
        }
    }
}
