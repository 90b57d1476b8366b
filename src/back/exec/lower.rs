//! Turns structured control flow into changes of `exec` and branches.
//!
//! The allocator wants `exec` to change only among a block's terminators and at its top. Regions nest and no lane ends
//! within one, so each saves the whole of `exec`, and its end is a plain move: one that `peepholes` can see to be dead.
//!
//! ```text
//! if:    %all = exec;  exec &= %condition;  if none, go to the else or the end
//! else:  %then = exec, exec |= %all;  ...;  exec ^= %then;  if none, go to the end
//! loop:  exec &= ~%leaving;  if any, go to the header
//! end:   exec = %all
//! ```

use super::{def_of, loops, skip_edges, uncopied};
use crate::analysis::Cfg;
use crate::back::physical::writes;
use crate::engine::{Build, Context, Log, MirBuilder, Refusal};
use crate::mir::{BlockId, Flags, Function, InstId, Operand, ops};
use crate::tables::builtin::{class, op, property};
use crate::tables::{Opcode, PhysReg};

pub fn run(function: &mut Function, context: Context<'_>, _: &mut Log) -> Result<(), Refusal> {
    let (tables, revision) = (context.target.tables, function.revision());
    let mut b = MirBuilder::new(function, context.target);
    let separated = skip_edges::separate(&mut b, context.cfg).then(|| Cfg::new(b.f));
    let order = &separated.as_ref().unwrap_or(context.cfg).order;
    for &block in order {
        loops::save_exec_ahead(&mut b, block);
    }
    for &block in order {
        if b.f[block].insts.iter().any(|inst| tables.is(b.f[*inst].opcode, property::CHANGES_EXEC)) {
            lower_block(&mut b, block)?;
        }
    }
    if function.revision() != revision {
        function.finish_layout(tables);
    }
    Ok(())
}

fn lower_block(b: &mut MirBuilder<'_>, block: BlockId) -> Result<(), Refusal> {
    let insts = b.open_block(block);
    // Copies may have come to stand before a restore, and they are meant for all the lanes that meet here.
    for &inst in &insts {
        if matches!(b.f[inst].opcode, op::SI_END_CF | op::SI_ELSE) {
            b.inherit_from(inst);
            restore_lanes(b, inst).ok_or_else(|| Refusal::at(inst, "its mask must come from an earlier block"))?;
        }
    }
    let mut all = b.out.last().and_then(|restore| moved_to_exec(b, *restore));
    for &inst in &insts {
        b.inherit_from(inst);
        if lower(b, inst, all).is_some() {
            b.f.erase(inst);
        } else {
            all = all.filter(|_| !writes(b.f, inst, PhysReg::EXEC));
            b.place(inst);
        }
    }
    b.close_block(insts);
    Ok(())
}

fn restore_lanes(b: &mut MirBuilder<'_>, inst: InstId) -> Option<()> {
    let exec = b.target.mask(PhysReg::EXEC);
    let mask = uncopied(b.f, *b.f.inputs(inst).first()?);
    if def_of(b.f, mask).is_some_and(|def| b.f[def].block == b.block && b.f[def].opcode != op::PHI) {
        return None;
    }
    if b.f[inst].opcode == op::SI_ELSE {
        b.emit(op::S_OR_SAVEEXEC_MASK, ops![b.result(inst, 0)?], &[mask]);
    } else if let Some(all) = whole_exec(b, mask) {
        b.emit(op::S_MOV_MASK, ops![exec], &[all]);
    } else {
        b.emit(op::S_OR_MASK, ops![exec], ops![exec, mask]);
    }
    Some(())
}

fn moved_to_exec(b: &MirBuilder<'_>, restore: InstId) -> Option<Operand> {
    (b.f[restore].opcode == b.target.pick(op::S_MOV_MASK)).then(|| b.f.inputs(restore)[0])
}

/// All the lanes that entered the region which `mask` closes, if a register holds them.
fn whole_exec(b: &MirBuilder<'_>, mask: Operand) -> Option<Operand> {
    let input_of = |mask: Operand, opcode: Opcode| {
        let def = def_of(b.f, mask).filter(|def| b.f[*def].opcode == b.target.pick(opcode))?;
        b.f.inputs(def).first().copied()
    };
    let saved = input_of(mask, op::S_OR_SAVEEXEC_MASK).unwrap_or(mask);
    (input_of(saved, op::S_MOV_MASK)?.phys() == Some(b.target.mask(PhysReg::EXEC))).then_some(saved)
}

/// Builds what stands in the place of a pseudo. `None` for any other instruction.
///
/// `all` is a register that holds `exec` already, so that a region which follows another need not save it again.
fn lower(b: &mut MirBuilder<'_>, inst: InstId, all: Option<Operand>) -> Option<()> {
    let exec = b.target.mask(PhysReg::EXEC);
    match (b.f[inst].opcode, b.f.all_operands(inst)) {
        (op::S_MOV_B32 | op::S_MOV_B64, &[saved @ Operand::Reg { .. }, source])
            if source.phys() == Some(exec) && !b.f[inst].flags.contains(Flags::WHOLE_WAVE) =>
        {
            b.emit(op::COPY, &[saved], &[all?]);
        }
        (op::SI_IF, &[saved, condition, skip, ..]) => {
            match all {
                Some(all) => b.emit(op::COPY, &[saved], &[all]),
                None => b.emit(op::S_MOV_MASK, &[saved], ops![exec]),
            }
            b.emit(op::S_AND_MASK_TERM, ops![exec], ops![exec, condition]);
            b.emit(op::S_CBRANCH_EXECZ, &[], &[skip]);
        }
        (op::SI_ELSE, &[then_lanes, _, skip, ..]) => {
            b.emit(op::S_XOR_MASK_TERM, ops![exec], ops![exec, then_lanes.reg()?]);
            b.emit(op::S_CBRANCH_EXECZ, &[], &[skip]);
        }
        (op::SI_IF_BREAK, &[left, condition, left_before, ..]) => {
            let leaving = b.build_in(op::S_AND_MASK, class::LANE_MASK, ops![exec, condition]);
            b.emit(op::S_OR_MASK, &[left], ops![leaving, left_before]);
        }
        (op::SI_LOOP, &[leaving, header, ..]) => {
            b.emit(op::S_ANDN2_MASK_TERM, ops![exec], ops![exec, leaving]);
            b.emit(op::S_CBRANCH_EXECNZ, &[], &[header]);
        }
        (op::SI_END_CF, _) => {}
        _ => return None,
    }
    Some(())
}
