//! Registers by index: the pseudos that name a whole tuple, and the moves that add `m0` to a register's number.

use super::moves::{doubt, spoil};
use super::{Action, action, once, per_lane};
use crate::mir::Operand;
use crate::sim::exec::Exec;
use crate::sim::number::Num;
use crate::sim::{Ran, Stop};
use crate::tables::PhysReg;

/// The operands that `S_SET_GPR_IDX_ON` may index.
const FIRST_SOURCE: i64 = 1;
const DESTINATION: i64 = 8;

/// The index, in dwords.
fn index(x: &mut Exec<'_, '_>, lane: u32) -> Num {
    let width = if x.wave.indexed_operands.is_some() { 8 } else { 32 };
    x.raw(x.named(&["idx"]).unwrap_or(PhysReg::M0.into()), lane, 0, width)
}

/// The tuple that `first` is a part of, and the position of that part. A physical tuple is an implicit operand.
fn tuple_of(x: &Exec<'_, '_>, first: Operand) -> (Operand, u64) {
    let operands = x.program.function.all_operands(x.inst);
    let implicit = operands[x.results.len() + x.inputs.len()..].iter().filter_map(|operand| operand.phys());
    match first {
        Operand::Reg { reg, part, .. } => (reg.into(), part.offset().into()),
        Operand::Phys { reg, .. } => {
            let tuple = implicit.filter(|tuple| tuple.overlaps(reg)).max_by_key(|tuple| tuple.bits()).unwrap_or(reg);
            (tuple.into(), u64::from(reg.index().saturating_sub(tuple.index())) * 32)
        }
        _ => (first, 0),
    }
}

/// The position of the element at the index, if `width` bits from there are within the tuple.
fn position(x: &Exec<'_, '_>, (tuple, first): (Operand, u64), index: Num, width: u32) -> Option<u32> {
    let position = first as i64 + index.signed(32) * 32;
    u32::try_from(position).ok().filter(|position| position.saturating_add(width) <= x.bits(tuple))
}

/// The part of the tuple that a pseudo counts from.
fn first_part(x: &Exec<'_, '_>) -> u64 {
    if let Some(Operand::Part(part)) = x.named(&["subreg"]) { part.offset().into() } else { 0 }
}

fn read(x: &mut Exec<'_, '_>, lane: u32) {
    let (to, (tuple, first)) = (x.results[0], tuple_of(x, x.inputs[0]));
    let (index, width) = (index(x, lane), x.bits(to));
    match position(x, (tuple, first + first_part(x)), index, width) {
        Some(position) => {
            x.move_bits((to, 0), (tuple, position), lane, width);
            doubt(x, lane, 0, if index.is_defined() { 0 } else { width });
        }
        None => spoil(x, lane, 0, width),
    }
}

/// The hardware does not know where the tuple ends, and writes whatever register the index leads to.
fn write_into_copy(x: &mut Exec<'_, '_>) -> Ran {
    let (to, tuple, part) = (x.results[0], x.inputs[0], x.inputs[1]);
    let (whole, width) = (x.bits(to), x.bits(part));
    for lane in x.lanes() {
        let (index, value) = (index(x, lane), x.raw(part, lane, 0, width));
        let position = position(x, (to, first_part(x)), index, width).ok_or(Stop::StrayWrite(index.value))?;
        x.move_bits((to, 0), (tuple, 0), lane, whole);
        x.set_raw(to, lane, position, width, value);
        if !index.is_defined() {
            doubt(x, lane, 0, whole);
        }
    }
    Ok(())
}

fn write_in_place(x: &mut Exec<'_, '_>) -> Ran {
    let [first, part, ..] = *x.program.function.all_operands(x.inst) else { return x.unknown("without operands") };
    let (tuple, width) = (tuple_of(x, first), x.bits(first));
    for lane in x.lanes_for(first) {
        let (index, value) = (index(x, lane), x.raw(part, lane, 0, width));
        let position = position(x, tuple, index, width).ok_or(Stop::StrayWrite(index.value))?;
        x.set_raw(tuple.0, lane, position, width, value);
    }
    Ok(())
}

fn in_index_mode(operand: i64, run: fn(&mut Exec<'_, '_>) -> Ran) -> Option<Action> {
    action(move |x| if x.wave.indexed_operands == Some(operand) { run(x) } else { x.unknown("in this index mode") })
}

pub fn decode(name: &str) -> Option<Action> {
    match name {
        "S_SET_GPR_IDX_ON" => once(|x| {
            let (index, operands) = (x.raw(x.inputs[0], 0, 0, 8), x.inputs[1].int().unwrap_or(0));
            x.set_raw(PhysReg::M0.into(), 0, 0, 8, index);
            x.set_raw(PhysReg::M0.into(), 0, 12, 4, Num::of(operands as u64));
            x.wave.indexed_operands = Some(operands);
        }),
        "S_SET_GPR_IDX_OFF" => once(|x| x.wave.indexed_operands = None),
        "V_MOV_B32_indirect_read" => in_index_mode(FIRST_SOURCE, |x| {
            x.lanes().for_each(|lane| read(x, lane));
            Ok(())
        }),
        "V_MOV_B32_indirect_write" => in_index_mode(DESTINATION, write_in_place),
        _ if name.contains("_MOVRELD_B") => action(write_in_place),
        _ if name.contains("_MOVRELS_B") || name.contains("_INDIRECT_REG_READ_") => per_lane(read),
        _ if name.contains("_INDIRECT_REG_WRITE_") => action(write_into_copy),
        _ => None,
    }
}
