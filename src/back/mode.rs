//! Sets the rounding mode around the instructions that need one of their own.
//!
//! The mode before them may be the caller's or the program's choice. So each run of such instructions saves it in the
//! temporary SGPR, and restores it.

use crate::engine::{Build, Context, Log, MirBuilder, Refusal};
use crate::mir::{Function, InstId, Operand, ops};
use crate::tables::builtin::{constant, op, operand, set};
use crate::tables::{Opcode, Tables};

/// The mode that an instruction needs, and the real instruction for it if it is a pseudo.
struct Rounding {
    mode: i64,
    real: Option<Opcode>,
}

#[inline]
fn rounding_of(function: &Function, tables: &Tables, inst: InstId) -> Option<Rounding> {
    let opcode = function[inst].opcode;
    if tables.sets_of(opcode).intersects(set::ROUNDS_TO_ZERO) {
        return Some(Rounding { mode: constant::ROUND_TO_ZERO_MODE, real: None });
    }
    let row = tables.roundings.iter().find(|row| row.pseudo == opcode)?;
    Some(Rounding { mode: function.inputs(inst).last()?.int()?, real: Some(row.opcode) })
}

pub fn run(function: &mut Function, context: Context<'_>, _: &mut Log) -> Result<(), Refusal> {
    let tables = context.target.tables;
    let Some(first) = function.all_insts().find(|inst| rounding_of(function, tables, *inst).is_some()) else {
        return Ok(());
    };
    let Some(saved) = function.info.registers.temporary_sgprs.map(|pair| pair.low(32)) else {
        return Err(Refusal::at(first, "no SGPR is known to be free, to keep the rounding mode in"));
    };
    let field = constant::DOUBLE_ROUNDING_FIELD;
    let mut b = MirBuilder::new(function, context.target);
    for &block in &context.cfg.order {
        let insts = b.open_block(block);
        let mut current = None;
        for (position, &inst) in insts.iter().enumerate() {
            let Some(Rounding { mode, real }) = rounding_of(b.f, tables, inst) else {
                b.out.push(inst);
                continue;
            };
            b.inherit_from(inst);
            if current.is_none() {
                b.emit(op::S_GETREG_B32, ops![saved], ops![field]);
            }
            if current.replace(mode) != Some(mode) {
                b.emit(op::S_SETREG_IMM32_B32, ops![], ops![mode, field]);
            }
            match real {
                Some(real) => replace(&mut b, inst, real),
                None => b.out.push(inst),
            }
            if insts.get(position + 1).and_then(|next| rounding_of(b.f, tables, *next)).is_none() {
                b.emit(op::S_SETREG_B32, ops![], ops![saved, field]);
                current = None;
            }
        }
        b.close_block(insts);
    }
    Ok(())
}

/// Builds `real` on the operands of the same names. Any other is zero.
fn replace(b: &mut MirBuilder<'_>, pseudo: InstId, real: Opcode) {
    let named = |name| {
        b.tables.position_of(b.f[pseudo].opcode, name).map_or(Operand::Imm(0), |at| b.f.all_operands(pseudo)[at])
    };
    let inputs: Vec<Operand> = b.tables.operands_of(real)[1..].iter().map(|declared| named(declared.name)).collect();
    let result = named(operand::VDST);
    b.emit(real, &[result], &inputs);
    b.f.erase(pseudo);
}
