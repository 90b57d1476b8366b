//! Removes the changes of `exec` that no instruction sees, and joins neighbouring ones.
//!
//! Only after allocation is it known whether a copy stands between the ends of two nested regions. One sweep against
//! the order of the blocks finds the live scalar registers; it takes all to be live around a loop, which loses nothing
//! that would save an instruction.

use crate::back::physical::{touches, writes};
use crate::engine::{Build, Context, Log, MirBuilder, Refusal};
use crate::mir::{BlockId, Function, InstId, Operand, ops};
use crate::tables::builtin::{op, property};
use crate::tables::{Opcode, PhysReg, Properties, RegFile, Tables};

/// How far apart two instructions may be and still be joined.
const WINDOW: usize = 32;

/// A set of SGPRs, with the halves of `vcc` and `exec`, and `scc`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Scalars(u128);

impl Scalars {
    const SCC: Scalars = Scalars(1 << 127);
    const ALL_BUT_SCC: Scalars = Scalars(!Scalars::SCC.0);

    /// `None` for any other register.
    fn of(reg: PhysReg) -> Option<Scalars> {
        let within = |pair: PhysReg, first_bit: u32| first_bit + reg.index() - pair.index();
        let first = match reg.file {
            RegFile::Sgpr => reg.index(),
            RegFile::Named if reg.overlaps(PhysReg::EXEC) => within(PhysReg::EXEC, 120),
            RegFile::Named if reg.overlaps(PhysReg::VCC) => within(PhysReg::VCC, 122),
            _ => return (reg == PhysReg::SCC).then_some(Scalars::SCC),
        };
        Some(Scalars(u128::from((1_u64 << reg.bits().div_ceil(32)) - 1) << first))
    }
}

pub fn run(function: &mut Function, context: Context<'_>, _: &mut Log) -> Result<(), Refusal> {
    let Context { cfg, target, .. } = context;
    if cfg.order.len() == 1 {
        return Ok(());
    }
    let mut b = MirBuilder::new(function, target);
    let mut live_in = vec![Scalars::ALL_BUT_SCC; cfg.order.len()];
    for rank in (0..cfg.reachable).rev() {
        let block = cfg.order[rank as usize];
        let live_out = cfg.successors.of(rank).iter().fold(0, |live, to| live | live_in[*to as usize].0);
        live_in[rank as usize] = remove_dead(b.f, target.tables, block, Scalars(live_out));
        join_at_end(&mut b, block);
    }
    Ok(())
}

/// Gives what is live at the start of the block.
fn remove_dead(function: &mut Function, tables: &Tables, block: BlockId, mut live: Scalars) -> Scalars {
    const PINNED: Properties =
        property::SIDE_EFFECTS.union(property::MAY_LOAD).union(property::MAY_STORE).union(property::TERMINATOR);
    let mut has_erased = false;
    for index in (0..function[block].insts.len()).rev() {
        let inst = function[block].insts[index];
        let opcode = function[inst].opcode;
        let (mut defs, mut uses, mut defines_others) = (0, 0, false);
        for operand in function.all_operands(inst) {
            let Operand::Phys { reg, .. } = *operand else { continue };
            match Scalars::of(reg) {
                Some(set) if operand.is_def() => defs |= set.0,
                Some(set) => uses |= set.0,
                None => defines_others |= operand.is_def(),
            }
        }
        if defs != 0 && defs & live.0 == 0 && !defines_others && !tables.is(opcode, PINNED) {
            function.erase(inst);
            has_erased = true;
            continue;
        }
        live.0 = live.0 & !defs | uses;
        if may_read_anything(tables, opcode) {
            live.0 |= Scalars::ALL_BUT_SCC.0;
        }
    }
    if has_erased {
        function.blocks[block].insts.retain(|inst| function.insts.contains_key(*inst));
    }
    live
}

/// Calls and returns pass on more than they name, and a fence becomes instructions that need active lanes.
fn may_read_anything(tables: &Tables, opcode: Opcode) -> bool {
    tables.is(opcode, property::SIDE_EFFECTS | property::BARRIER)
        && !tables.is(opcode, property::CHANGES_EXEC)
        && !matches!(opcode, op::S_BRANCH | op::S_ENDPGM)
}

/// Joins the change of `exec` before the block's branches with an earlier instruction.
fn join_at_end(b: &mut MirBuilder<'_>, block: BlockId) -> Option<()> {
    let exec = b.target.mask(PhysReg::EXEC);
    let insts = &b.f[block].insts;
    let at = insts.iter().rposition(|inst| !b.tables.is(b.f[*inst].opcode, property::TERMINATOR))?;
    let second = insts[at];
    let &[result, left, mask, ..] = b.f.all_operands(second) else { return None };
    if result.phys() != Some(exec) || left.phys() != Some(exec) {
        return None;
    }
    let is = |inst: InstId, opcode: Opcode| b.f[inst].opcode == b.target.pick(opcode);
    // Only a save may move past instructions that run under `exec`.
    let is_save = |inst: InstId| is(inst, op::S_MOV_MASK) && b.f.inputs(inst)[0].phys() == Some(exec);
    let stops = |inst: InstId| match is(second, op::S_AND_MASK) {
        true => is_save(inst) || writes(b.f, inst, exec),
        false => touches(b.f, inst, exec),
    };
    let from = (at.saturating_sub(WINDOW)..at).rfind(|index| stops(insts[*index]))?;
    let first = insts[from];
    let &[Operand::Phys { reg: written, .. }, Operand::Phys { reg: read, .. }, ..] = b.f.all_operands(first) else {
        return None;
    };
    let is_in_the_way = |inst: &InstId| {
        (written != exec && touches(b.f, *inst, written))
            || writes(b.f, *inst, read)
            || may_read_anything(b.tables, b.f[*inst].opcode)
    };
    if insts[from + 1..at].iter().any(is_in_the_way) {
        return None;
    }
    let is_mask_written = mask.phys().is_some_and(|mask| mask.overlaps(written));
    let (opcode, inputs): (Opcode, &[Operand]) = if is_save(first) && is(second, op::S_AND_MASK) && !is_mask_written {
        (op::S_AND_SAVEEXEC_MASK, &[mask])
    } else if is(first, op::S_OR_SAVEEXEC_MASK) && is(second, op::S_XOR_MASK) && mask.phys() == Some(written) {
        (op::S_ANDN2_SAVEEXEC_MASK, ops![read])
    } else if is(first, op::S_MOV_MASK) && is(second, op::S_ANDN2_MASK) && written == exec && !is_mask_written {
        (op::S_ANDN2_MASK, ops![read, mask])
    } else {
        return None;
    };
    b.block = block;
    b.inherit_from(second);
    b.f[block].insts[at] = b.create(opcode, ops![written], inputs);
    b.f[block].insts.remove(from);
    b.f.erase(first);
    b.f.erase(second);
    Some(())
}
