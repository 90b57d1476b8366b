//! Gives accesses the forms that save an instruction: pairs in the LDS, and loads into the high half of a register.

use super::half_loads::{self, high_half_form};
use super::pairs::Pairs;
use crate::engine::{Context, Log, MirBuilder, Refusal, drop_erased, remove_dead};
use crate::mir::{Function, Inst};
use crate::tables::Properties;
use crate::tables::builtin::{constant, property};

const ACCESS: Properties = property::MAY_LOAD.union(property::MAY_STORE);

pub fn run(function: &mut Function, Context { target, cfg, .. }: Context<'_>, _: &mut Log) -> Result<(), Refusal> {
    let tables = target.tables;
    let has_other_form = |inst: &Inst| {
        tables.is(inst.opcode, ACCESS)
            && high_half_form(target, inst.opcode).or(target.other_form(inst.opcode, constant::PAIRED_FORM)).is_some()
    };
    if !function.insts.values().any(has_other_form) {
        return Ok(());
    }
    let (mut positions, mut position, mut last_effect) = (vec![0; function.regs.len()], 0, 0);
    let (mut builder, mut pairs) = (MirBuilder::new(function, target), Pairs::default());
    for &block in &cfg.order {
        let insts = builder.open_block(block);
        pairs.clear();
        for &inst in &insts {
            position += 1;
            for result in builder.f.results(inst).iter().filter_map(|result| result.reg()) {
                positions[result.index()] = position;
            }
            if tables.is(builder.f[inst].opcode, ACCESS | property::SIDE_EFFECTS) {
                let is_ordered = builder.f.memory_of(inst).iter().any(|memory| !memory.is_simple());
                if is_ordered || tables.is(builder.f[inst].opcode, property::MAY_STORE | property::SIDE_EFFECTS) {
                    last_effect = position;
                }
                pairs.place(&mut builder, inst);
            } else if half_loads::fold(&mut builder, inst, &positions, last_effect).is_none() {
                builder.place(inst);
            }
        }
        builder.close_block(insts);
    }
    drop_erased(function);
    remove_dead(function, tables);
    Ok(())
}
