//! Removes the changes of `exec` that no instruction sees, and joins those that remain with their neighbours.
//!
//! Only after allocation is it known whether a copy stands between the ends of two nested regions. One sweep against
//! the order of the blocks removes dead restores, and then comes to the saves that have died with them.

use smallvec::SmallVec;

use super::liveness::{Effect, LiveIns, Scalars, may_read_anything};
use crate::back::physical::{touches, writes};
use crate::engine::{Build, Context, Log, MirBuilder, Refusal};
use crate::mir::{BlockId, Function, InstId, Operand, ops};
use crate::tables::builtin::{constant, op, property};
use crate::tables::{Opcode, PhysReg, Properties, Tables};

/// How far apart two instructions may be and still be joined.
const WINDOW: usize = 32;

pub fn run(function: &mut Function, context: Context<'_>, _: &mut Log) -> Result<(), Refusal> {
    let Context { cfg, target, .. } = context;
    if cfg.order.len() == 1 {
        return Ok(());
    }
    let mut live = LiveIns::of_headers(function, target.tables, cfg);
    let mut b = MirBuilder::new(function, target);
    for rank in (0..cfg.reachable).rev() {
        let live_out = live.at_end(cfg, rank);
        b.block = cfg.order[rank as usize];
        live.0[rank as usize] = remove_dead(b.f, target.tables, b.block, live_out);
        if let Some(masking) = Masking::at_end(&b) {
            let with_compare = masking.join_compare(&mut b, live_out);
            with_compare.or_else(|| masking.join_save(&mut b)).or_else(|| masking.join_restore(&mut b));
        }
    }
    Ok(())
}

/// Gives what is live at the start of the block.
fn remove_dead(function: &mut Function, tables: &Tables, block: BlockId, mut live: Scalars) -> Scalars {
    const PINNED: Properties =
        property::SIDE_EFFECTS.union(property::MAY_LOAD).union(property::MAY_STORE).union(property::TERMINATOR);
    let count = function.insts.len();
    for index in (0..function[block].insts.len()).rev() {
        let inst = function[block].insts[index];
        let effect = Effect::of(function, tables, inst);
        if effect.is_unseen(live) && !tables.is(function[inst].opcode, PINNED) {
            function.erase(inst);
        } else {
            live = effect.live_before(live);
        }
    }
    if function.insts.len() < count {
        function.blocks[block].insts.retain(|inst| function.insts.contains_key(*inst));
    }
    live
}

fn is(b: &MirBuilder<'_>, inst: InstId, opcode: Opcode) -> bool {
    b.f[inst].opcode == b.target.pick(opcode)
}

/// `exec = OP exec, mask`, just before the branches of the builder's block.
#[derive(Clone, Copy)]
struct Masking {
    inst: InstId,
    index: usize,
    exec: PhysReg,
    mask: PhysReg,
}

impl Masking {
    fn at_end(b: &MirBuilder<'_>) -> Option<Masking> {
        let (insts, exec) = (&b.f[b.block].insts, b.target.mask(PhysReg::EXEC));
        let index = insts.iter().rposition(|inst| !b.tables.is(b.f[*inst].opcode, property::TERMINATOR))?;
        let &[result, left, Operand::Phys { reg: mask, .. }, ..] = b.f.all_operands(insts[index]) else { return None };
        let is_masking = result.phys() == Some(exec) && left.phys() == Some(exec) && mask != exec;
        is_masking.then_some(Masking { inst: insts[index], index, exec, mask })
    }

    /// The last instruction before it that passes the test, if that gives the same when it is moved here.
    ///
    /// For that, nothing between them may write its inputs, or use or write its result.
    fn earlier(self, b: &MirBuilder<'_>, test: impl Fn(InstId) -> bool) -> Option<InstId> {
        let window = &b.f[b.block].insts[self.index.saturating_sub(WINDOW)..self.index];
        let position = window.iter().rposition(|inst| test(*inst))?;
        let found = window[position];
        let is_in_the_way = |inst: &InstId| {
            let conflicts = |operand: &Operand| match operand.phys() {
                Some(PhysReg::SCC) | None => false,
                Some(reg) if operand.is_def() => touches(b.f, *inst, reg),
                Some(reg) => writes(b.f, *inst, reg),
            };
            may_read_anything(b.tables, b.f[*inst].opcode) || b.f.all_operands(found).iter().any(conflicts)
        };
        (!window[position + 1..].iter().any(is_in_the_way)).then_some(found)
    }

    /// Puts one instruction in the place of itself and of `first`.
    fn replace(self, b: &mut MirBuilder<'_>, first: InstId, opcode: Opcode, results: &[Operand], inputs: &[Operand]) {
        let block = b.block;
        b.f[block].insts[self.index] = b.create(opcode, results, inputs);
        b.f.erase(first);
        b.f.erase(self.inst);
        if let Some(position) = b.f[block].insts.iter().rposition(|inst| *inst == first) {
            b.f[block].insts.remove(position);
        }
    }

    /// `mask = V_CMP a, b;  exec &= mask` is `V_CMPX a, b`.
    fn join_compare(self, b: &mut MirBuilder<'_>, live_out: Scalars) -> Option<()> {
        let relation = match () {
            () if is(b, self.inst, op::S_AND_MASK) => constant::KEEPING_FORM,
            () if is(b, self.inst, op::S_ANDN2_MASK) => constant::DROPPING_FORM,
            () => return None,
        };
        let is_read_later = live_out.may_contain(self.mask)
            || b.f[b.block].insts[self.index + 1..].iter().any(|branch| touches(b.f, *branch, self.mask));
        let compare = self.earlier(b, |inst| writes(b.f, inst, self.mask)).filter(|_| !is_read_later)?;
        let opcode = b.target.other_form(b.f[compare].opcode, relation)?;
        (b.f.results(compare).first()?.phys() == Some(self.mask)).then_some(())?;
        let inputs: SmallVec<[Operand; 6]> = b.f.inputs(compare).into();
        b.inherit_from(compare);
        self.replace(b, compare, opcode, &[], &inputs);
        Some(())
    }

    /// `saved = exec;  exec &= mask` is one instruction, and so is `then = exec, exec |= all;  exec ^= then`.
    fn join_save(self, b: &mut MirBuilder<'_>) -> Option<()> {
        let (first, opcode, input) = if is(b, self.inst, op::S_AND_MASK) {
            let is_save = |inst| is(b, inst, op::S_MOV_MASK) && b.f.inputs(inst)[0].phys() == Some(self.exec);
            let save = self.earlier(b, is_save).filter(|save| !writes(b.f, *save, self.mask))?;
            (save, op::S_AND_SAVEEXEC_MASK, self.mask.into())
        } else {
            let restore = self.earlier(b, |inst| is(b, inst, op::S_OR_SAVEEXEC_MASK))?;
            let is_else = is(b, self.inst, op::S_XOR_MASK) && b.f.results(restore)[0].phys() == Some(self.mask);
            is_else.then_some((restore, op::S_ANDN2_SAVEEXEC_MASK, b.f.inputs(restore)[0]))?
        };
        let saved = b.f.results(first)[0].phys()?;
        b.inherit_from(self.inst);
        self.replace(b, first, opcode, ops![saved], &[input]);
        Some(())
    }

    /// `exec = all;  exec = OP exec, mask` is `exec = OP all, mask`.
    fn join_restore(self, b: &mut MirBuilder<'_>) -> Option<()> {
        let restore =
            self.earlier(b, |inst| writes(b.f, inst, self.exec)).filter(|inst| is(b, *inst, op::S_MOV_MASK))?;
        let all = b.f.inputs(restore)[0]
            .phys()
            .filter(|_| is(b, self.inst, op::S_AND_MASK) || is(b, self.inst, op::S_ANDN2_MASK))?;
        b.inherit_from(self.inst);
        self.replace(b, restore, b.f[self.inst].opcode, ops![self.exec], ops![all, self.mask]);
        Some(())
    }
}
