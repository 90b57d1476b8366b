//! Turns each waterfall loop into a masked loop around an `if`.
//!
//! Selection leaves the loop as llc wants it: `exec` changes in the middle of it, and a register gathers the results
//! of all rounds with no phi to say so. The later passes know only structured code, so it becomes:
//!
//! ```text
//! header:   %saved = SI_IF %same, join
//! body:     %inner = ...
//! join:     %result = PHI undefined, header, %inner, body;  SI_END_CF %saved;  SI_LOOP %same, header
//! restore:  SI_END_CF %entering
//! ```

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::engine::{Build, MirBuilder, Refusal};
use crate::mir::{BlockId, Function, InstId, Operand, VReg, ops};
use crate::tables::Opcode;
use crate::tables::builtin::op;
use crate::target::Subtarget;

struct Waterfall {
    header: BlockId,
    body: BlockId,
    restore: BlockId,
    /// The lanes that a round serves.
    same: Operand,
    /// The lanes that were left at the start of the round.
    saved: VReg,
    /// `exec` before the loop.
    entering: Operand,
}

pub fn structure(function: &mut Function, target: &Subtarget<'_>) -> Result<(), Refusal> {
    let ends = function.blocks.values().flat_map(|block| block.insts.iter().rev().take(2));
    let branches: Vec<InstId> = ends.copied().filter(|inst| function[*inst].opcode == op::SI_WATERFALL_LOOP).collect();
    if branches.is_empty() {
        return Ok(());
    }
    let mut b = MirBuilder::new(function, target);
    for branch in branches {
        let waterfall = Waterfall::ending_in(&b, branch)
            .ok_or_else(|| Refusal::at(branch, "this waterfall loop is not of the shape that selection builds"))?;
        b.inherit_from(branch);
        waterfall.rebuild(&mut b);
    }
    Ok(())
}

/// The last instruction of the block that is not a jump or the loop's branch, if it has this opcode.
fn last_in(b: &MirBuilder<'_>, block: BlockId, opcode: Opcode) -> Option<InstId> {
    let is_branch = |inst: &InstId| matches!(b.f[*inst].opcode, op::S_BRANCH | op::SI_WATERFALL_LOOP);
    let last = b.f[block].insts.iter().copied().rfind(|inst| !is_branch(inst))?;
    (b.f[last].opcode == b.target.pick(opcode)).then_some(last)
}

/// Erases the instruction that `last_in` finds, and the branches after it.
fn erase_ending(function: &mut Function, block: BlockId) {
    while let Some(last) = function[block].insts.pop() {
        let is_branch = matches!(function[last].opcode, op::S_BRANCH | op::SI_WATERFALL_LOOP);
        function.erase(last);
        if !is_branch {
            break;
        }
    }
}

impl Waterfall {
    fn ending_in(b: &MirBuilder<'_>, branch: InstId) -> Option<Waterfall> {
        let (body, header) = (b.f[branch].block, b.f.inputs(branch).first()?.block()?);
        let restore = b.f[body].successors().iter().map(|edge| edge.to).find(|to| *to != header)?;
        let [next] = b.f[header].successors() else { return None };
        let narrowing = last_in(b, header, op::S_AND_SAVEEXEC_MASK)?;
        let widening = last_in(b, restore, op::S_MOV_MASK_TERM)?;
        last_in(b, body, op::S_XOR_MASK_TERM)?;
        let (same, entering) = (*b.f.inputs(narrowing).first()?, *b.f.inputs(widening).first()?);
        let is_plain = next.to == body && b.f[restore].insts[0] == widening && b.f[restore].successors().len() == 1;
        is_plain.then_some(Waterfall { header, body, restore, same, saved: b.result(narrowing, 0)?, entering })
    }

    fn rebuild(&self, b: &mut MirBuilder<'_>) {
        let Waterfall { header, body, restore, same, saved, entering } = *self;
        [header, body, restore].into_iter().for_each(|block| erase_ending(b.f, block));
        let join = b.f.split_block(body, b.f[body].insts.len());
        for (result, inner) in rename_results(b, body) {
            let undefined = b.at_end_of(header, |b| b.build_in(op::IMPLICIT_DEF, b.f[result].class, &[]));
            b.at_end_of(join, |b| b.emit(op::PHI, ops![result], ops![undefined, header, inner, body]));
        }
        b.at_end_of(header, |b| {
            b.emit(op::SI_IF, ops![saved], ops![same, join]);
            b.emit(op::S_BRANCH, &[], ops![body]);
        });
        b.f.set_even_successors(header, &[body, join]);
        b.at_end_of(join, |b| {
            b.emit(op::SI_END_CF, &[], ops![saved]);
            b.emit(op::SI_LOOP, &[], ops![same, header]);
            b.emit(op::S_BRANCH, &[], ops![restore]);
        });
        b.at_end_of(restore, |b| b.emit(op::SI_END_CF, &[], &[entering]));
    }
}

/// Gives a new register to each value that the body defines. Returns those that are used elsewhere, old and new.
fn rename_results(b: &mut MirBuilder<'_>, body: BlockId) -> IndexMap<VReg, VReg, FxBuildHasher> {
    let mut renamed = IndexMap::default();
    for position in 0..b.f[body].insts.len() {
        let inst = b.f[body].insts[position];
        for index in 0..b.f.all_operands(inst).len() {
            let operand = b.f.all_operands(inst)[index];
            if let Some(old) = operand.defined_reg() {
                renamed.insert(old, b.new_in_class_of(old));
            }
            if let Some(new) = operand.reg().and_then(|old| renamed.get(&old)) {
                b.f.set_reg(inst, index, *new);
            }
        }
    }
    renamed.retain(|old, _| b.f[*old].uses > 0);
    renamed
}
