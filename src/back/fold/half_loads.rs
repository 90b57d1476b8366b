//! Loads the high half of a register straight into it, in place of a load and a join.
//!
//! The load stays where it is if the low half is there before it. Otherwise it moves down to the join, past no store.

use crate::engine::{Build, MirBuilder};
use crate::mir::{Flags, Function, InstId, Operand, VReg};
use crate::tables::builtin::{class, condition, constant, op, property};
use crate::tables::{Opcode, SubReg, Tables};
use crate::target::Subtarget;

/// What V_PERM_B32 picks the low halves of its sources with.
const LOW_HALVES: i64 = 0x0504_0100;
const LOW_HALF: SubReg = SubReg { start: 0, halves: 1 };
const HIGH_HALF: SubReg = SubReg { start: 1, halves: 1 };

/// Two dwords whose low halves make one.
struct Join {
    low: VReg,
    high: VReg,
}

pub fn high_half_form(target: &Subtarget<'_>, load: Opcode) -> Option<Opcode> {
    target.other_form(load, constant::HIGH_HALF_FORM).filter(|_| target.has(condition::LOADS_HIGH_HALF))
}

/// `positions` has, by register, a number that grows with the place of its def. No load may pass `last_effect`.
pub fn fold(builder: &mut MirBuilder<'_>, inst: InstId, positions: &[u32], last_effect: u32) -> Option<()> {
    let function = &*builder.f;
    let Join { low, high } = join_of(function, builder.tables, inst)?;
    let (load, result) = (function.def_of(high)?, function.results(inst)[0].whole_reg()?);
    let form = high_half_form(builder.target, function[load].opcode)?;
    let is_free = |reg: VReg| function[reg].uses == 1 && function[reg].class == class::VGPR_32;
    let is_plain = |inst: InstId| !function[inst].flags.contains(Flags::WHOLE_WAVE);
    let loaded_at = *positions.get(high.index())?;
    let may_stay = *positions.get(low.index())? < loaded_at;
    let is_foldable = [low, high].into_iter().all(is_free)
        && [inst, load, function.def_of(low)?].into_iter().all(is_plain)
        && function[load].block == function[inst].block
        && (may_stay || loaded_at > last_effect)
        && function.memory_of(load).iter().all(|memory| memory.is_simple());
    is_foldable.then_some(())?;
    let mut inputs = smallvec::SmallVec::<[Operand; 8]>::from_slice(function.inputs(load));
    inputs.push(low.into());
    builder.f.erase(inst);
    builder.inherit_from(load);
    let new = builder.create(form, &[result.into()], &inputs);
    if may_stay {
        builder.f.replace_inst(load, new);
    } else {
        builder.f.erase(load);
        builder.place(new);
    }
    Some(())
}

#[inline]
fn join_of(function: &Function, tables: &Tables, inst: InstId) -> Option<Join> {
    match (function[inst].opcode, function.inputs(inst)) {
        (op::REG_SEQUENCE, &[low, Operand::Part(LOW_HALF), high, Operand::Part(HIGH_HALF)]) => {
            Some(Join { low: halved(function, low)?, high: halved(function, high)? })
        }
        (op::V_PERM_B32_E64, &[high, low, picks]) if constant_in(function, picks) == Some(LOW_HALVES) => {
            Some(Join { low: low.whole_reg()?, high: high.whole_reg()? })
        }
        (op::V_LSHL_OR_B32_E64, &[high, Operand::Imm(16), low]) => {
            let low =
                low.whole_reg().filter(|low| tables.is(function[*low].def_opcode, property::LOADS_UNSIGNED_HALF))?;
            Some(Join { low, high: high.whole_reg()? })
        }
        _ => None,
    }
}

/// The dword that a 16-bit register, which nothing else uses, is the low half of.
fn halved(function: &Function, half: Operand) -> Option<VReg> {
    let copy = function.def_of(half.whole_reg().filter(|half| function[*half].uses == 1)?)?;
    match (function[copy].opcode, function.all_operands(copy)) {
        (op::COPY, &[_, Operand::Reg { reg, part: LOW_HALF, .. }]) => Some(reg),
        _ => None,
    }
}

fn constant_in(function: &Function, operand: Operand) -> Option<i64> {
    let moved = || function.def_of(operand.whole_reg()?).filter(|def| function[*def].opcode == op::S_MOV_B32);
    operand.int().or_else(|| function.inputs(moved()?)[0].int())
}
