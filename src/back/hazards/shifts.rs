//! gfx90a misreads the amount of a 64-bit shift from the last VGPR that the wave has.
//!
//! VGPRs are given out eight at a time, so that can be any eighth register whose successor the function does not use.
//! Its pair changes places with another for the time of the shift. This runs before the waits, which the other pair may
//! need.

use crate::back::timing::{SlotSet, Slots};
use crate::engine::{Build, Context, Log, MirBuilder, Refusal};
use crate::mir::{Function, InstId, Operand, ops};
use crate::tables::builtin::{condition, op, operand, set};
use crate::tables::{PhysReg, RegFile, Tables};

const GRANULE: u32 = 8;

fn vgpr(index: u32, dwords: u32) -> PhysReg {
    PhysReg::new(RegFile::Vgpr, index, dwords)
}

/// The number of the VGPR with the amount, if the instruction is such a shift and the VGPR is the last of eight.
fn suspect_amount(function: &Function, tables: &Tables, inst: InstId) -> Option<u32> {
    let opcode = Some(function[inst].opcode).filter(|opcode| tables.sets_of(*opcode).intersects(set::WIDE_SHIFTS))?;
    let amount = function.all_operands(inst).get(tables.position_of(opcode, operand::SRC0)?)?.phys()?;
    (amount.file == RegFile::Vgpr && amount.index() % GRANULE == GRANULE - 1).then(|| amount.index())
}

pub fn run(function: &mut Function, context: Context<'_>, _: &mut Log) -> Result<(), Refusal> {
    let tables = context.target.tables;
    if !context.target.has(condition::MISREADS_LAST_VGPR)
        || function.all_insts().all(|inst| suspect_amount(function, tables, inst).is_none())
    {
        return Ok(());
    }
    let mut used = SlotSet::default();
    let operands = function.all_insts().flat_map(|inst| function.all_operands(inst));
    operands.filter_map(|operand| Slots::of(operand.phys()?)).for_each(|slots| used.insert(slots));
    let is_last = |index: &u32| !Slots::of(vgpr(index + 1, 1)).is_some_and(|next| used.meets(next));

    let mut b = MirBuilder::new(function, context.target);
    for &block in &context.cfg.order {
        let insts = b.open_block(block);
        for &inst in &insts {
            match suspect_amount(b.f, tables, inst).filter(is_last) {
                Some(amount) => shift_elsewhere(&mut b, inst, amount - 1),
                None => b.out.push(inst),
            }
        }
        b.close_block(insts);
    }
    Ok(())
}

fn shift_elsewhere(b: &mut MirBuilder<'_>, inst: InstId, pair: u32) {
    let operands = b.f.all_operands(inst).to_vec();
    let is_free =
        |first: &u32| !operands.iter().filter_map(|operand| operand.phys()).any(|reg| reg.overlaps(vgpr(*first, 2)));
    // The result and the value take at most two of the first three pairs.
    let other = [0, 2].into_iter().find(is_free).unwrap_or(4);
    let exchange = |b: &mut MirBuilder<'_>| {
        for half in 0..2 {
            let (high, low) = (vgpr(pair + half, 1), vgpr(other + half, 1));
            b.emit(op::V_SWAP_B32, ops![high, low], ops![low, high]);
        }
    };
    b.inherit_from(inst);
    exchange(b);
    for (position, operand) in operands.iter().enumerate() {
        if let Operand::Phys { reg, flags, tied } = *operand
            && reg.overlaps(vgpr(pair, 2))
        {
            let reg = vgpr(reg.index() - pair + other, reg.bits() / 32);
            b.f.set_operand(inst, position, Operand::Phys { reg, flags, tied });
        }
    }
    b.out.push(inst);
    exchange(b);
}
