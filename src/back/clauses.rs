//! Marks runs of neighbouring accesses with `s_clause`, so that no other wave's requests get between them.
//!
//! That pays when they share cache lines, which is likely if they share a base. Other runs are left alone, since the
//! mark costs a cycle and holds up the other waves. The waits and the cures of hazards are in place, and end a run.

use crate::engine::{Context, Log, Refusal};
use crate::mir::{Function, Inst, InstId, Operand};
use crate::tables::builtin::{condition, op, operand, property, setting};
use crate::tables::{Format, PhysReg, Span};
use crate::target::Subtarget;

/// What the members of a clause have in common.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Kind {
    format: Format,
    is_store: bool,
    samples: bool,
    /// The descriptor or the scalar address, or else the vector address.
    base: Option<PhysReg>,
}

fn kind_of(function: &Function, target: &Subtarget<'_>, inst: InstId) -> Option<Kind> {
    let opcode = function[inst].opcode;
    let format = Some(target.tables.format(opcode)).filter(|format| format.is_vmem())?;
    let is_store = target.tables.is(opcode, property::MAY_STORE);
    if is_store == target.tables.is(opcode, property::MAY_LOAD) || (is_store && !target.has(condition::STORE_CLAUSES)) {
        return None;
    }
    let named = |name| {
        let position = target.tables.operands_of(opcode).iter().position(|def| def.name == name)?;
        function.all_operands(inst).get(position)?.phys()
    };
    let base = [operand::SRSRC, operand::SADDR, operand::VADDR].into_iter().find_map(named);
    Some(Kind { format, is_store, samples: named(operand::SSAMP).is_some(), base })
}

pub fn run(function: &mut Function, cx: Context<'_>, _: &mut Log) -> Result<(), Refusal> {
    let longest = cx.target.setting(setting::LONGEST_CLAUSE) as usize;
    if longest == 0 {
        return Ok(());
    }
    let (mut insts, mut kinds): (Vec<InstId>, Vec<Option<Kind>>) = Default::default();
    for position in 0..function.layout.len() {
        let block = function.layout[position];
        kinds.clear();
        kinds.extend(function[block].insts.iter().map(|inst| kind_of(function, cx.target, *inst)));
        let is_same = |one: &Option<Kind>, next: &Option<Kind>| one.is_some() && one == next;
        if !kinds.windows(2).any(|pair| is_same(&pair[0], &pair[1])) {
            continue;
        }
        insts.clear();
        insts.append(&mut function[block].insts);
        let mut rest = &insts[..];
        for clause in kinds.chunk_by(is_same).flat_map(|run| run.chunks(longest)) {
            let (members, after) = rest.split_at(clause.len());
            if members.len() > 1 {
                let mark = mark_clause(function, members);
                function[block].insts.push(mark);
            }
            function[block].insts.extend_from_slice(members);
            rest = after;
        }
    }
    Ok(())
}

fn mark_clause(function: &mut Function, members: &[InstId]) -> InstId {
    let Inst { block, line, .. } = function[members[0]];
    let operands = Span::append(&mut function.operands, [Operand::Imm(members.len() as i64 - 1)]);
    function.add_inst(Inst { opcode: op::S_CLAUSE, operands, block, line, ..Inst::default() })
}
