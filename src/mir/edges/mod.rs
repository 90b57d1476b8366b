//! Changes to the control-flow graph.
//!
//! An edge is stated in up to four places: a terminator, the block's successors, the phis of the block that it leads
//! to, and for a fall-through the layout. Successors and the layout can be written only here, where the four are kept
//! in step and each change counts as a revision, by which a cached analysis knows that it is stale.
//!
//! Moving the layout for each new block would take quadratic time, so a pass that adds blocks ends with
//! one call of `finish_layout`.

mod live_ins;

use std::ops::Deref;

use rustc_hash::FxHashMap;
use slotmap::SecondaryMap;
use smallvec::SmallVec;

use super::{Block, BlockId, Function, Inst, InstId, Operand, VReg, ops};
use crate::tables::builtin::{op, property};
use crate::tables::{Opcode, Span, Tables};

/// A probability of one.
pub const CERTAIN: u32 = 1 << 31;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub to: BlockId,
    /// Out of `CERTAIN`.
    pub probability: u32,
}

/// The edges out of a block.
#[derive(Clone, Debug, Default)]
pub(super) struct Successors(SmallVec<[Edge; 2]>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PhiInput {
    pub value: VReg,
    pub from: BlockId,
}

/// Counts the changes to a function's blocks and edges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Revision(u64);

/// The order of a function's blocks. The first is the entry.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    blocks: Vec<BlockId>,
    /// The new block that is to stand right after a block.
    followers: FxHashMap<BlockId, BlockId>,
    revision: Revision,
}

impl Deref for Layout {
    type Target = [BlockId];

    #[inline]
    fn deref(&self) -> &[BlockId] {
        &self.blocks
    }
}

impl<'a> IntoIterator for &'a Layout {
    type Item = &'a BlockId;
    type IntoIter = std::slice::Iter<'a, BlockId>;

    fn into_iter(self) -> Self::IntoIter {
        self.blocks.iter()
    }
}

impl Block {
    #[inline]
    pub fn successors(&self) -> &[Edge] {
        &self.successors.0
    }

    pub fn has_successor(&self, block: BlockId) -> bool {
        self.successors().iter().any(|edge| edge.to == block)
    }
}

/// Blocks and their order.
impl Function {
    pub(crate) fn revision(&self) -> Revision {
        self.layout.revision
    }

    fn revise(&mut self) {
        self.layout.revision.0 += 1;
    }

    /// Adds a block that is not yet in the layout.
    pub(crate) fn new_block(&mut self) -> BlockId {
        self.blocks.insert(Block::default())
    }

    /// Puts a new block at the end of the layout.
    pub(crate) fn append_block(&mut self, block: BlockId) {
        self[block].position = self.layout.len() as u32;
        self.layout.blocks.push(block);
        self.revise();
    }

    /// Replaces the layout, and leaves the terminators as they are.
    pub(crate) fn set_layout(&mut self, layout: Vec<BlockId>) {
        for (position, block) in (0..).zip(&layout) {
            self[*block].position = position;
        }
        self.layout.blocks = layout;
        self.layout.followers.clear();
        self.revise();
    }

    pub(crate) fn block_after(&self, block: BlockId) -> Option<BlockId> {
        self.layout.get(self[block].position as usize + 1).copied()
    }

    /// Adds an empty block, which `finish_layout` will put right after `block`.
    pub(crate) fn add_block_after(&mut self, block: BlockId) -> BlockId {
        let new = self.new_block();
        self.place_after(block, new);
        new
    }

    /// As `add_block_after`, for a block from `new_block`.
    pub(crate) fn place_after(&mut self, block: BlockId, new: BlockId) {
        (self[new].position, self[new].line) = (self[block].position, self[block].line);
        if let Some(displaced) = self.layout.followers.insert(block, new) {
            self.layout.followers.insert(new, displaced);
        }
        self.revise();
    }

    /// The layout, with the blocks that are waiting for their place.
    fn current_order(&self) -> Vec<BlockId> {
        let with_followers =
            |first| std::iter::successors(Some(first), |block| self.layout.followers.get(block).copied());
        self.layout.iter().copied().flat_map(with_followers).collect()
    }

    /// Places the new blocks, and gives a jump to each block that can no longer fall through to its successor.
    pub(crate) fn finish_layout(&mut self, tables: &Tables) {
        self.set_layout(self.current_order());
        let jump = if self.progress.selected { op::S_BRANCH } else { op::G_BR };
        for position in 0..self.layout.len() {
            let block = self.layout[position];
            if let Some(to) = self.falls_through_to(block, tables).filter(|to| Some(*to) != self.block_after(block)) {
                self.append_inst(block, jump, ops![to]);
            }
        }
    }

    /// Gives a selected block a jump in place of its fall-through, so that it may stand anywhere.
    pub(crate) fn jump_to_successor(&mut self, block: BlockId, tables: &Tables) {
        if let Some(to) = self.falls_through_to(block, tables) {
            self.append_inst(block, op::S_BRANCH, ops![to]);
        }
    }

    /// The successor that a block goes on to when none of its branches is taken.
    fn falls_through_to(&self, block: BlockId, tables: &Tables) -> Option<BlockId> {
        let insts = || self[block].insts.iter().rev().copied();
        let last = insts().find(|inst| !tables.is(self[*inst].opcode, property::DEBUG));
        if last.is_some_and(|last| tables.is(self[last].opcode, property::BARRIER)) {
            return None;
        }
        let is_named = |to: BlockId| {
            let mut terminators = insts().take_while(|inst| tables.is_terminator(self, *inst));
            terminators.any(|inst| self.inputs(inst).contains(&to.into()))
        };
        let mut successors = self[block].successors().iter().map(|edge| edge.to);
        successors.clone().find(|to| !is_named(*to)).or(successors.next_back())
    }

    /// Deletes the blocks that no path from the entry reaches, with their instructions and their inputs to phis.
    pub(crate) fn remove_unreachable_blocks(&mut self) {
        let mut reached = SecondaryMap::with_capacity(self.blocks.capacity());
        let mut pending: Vec<BlockId> = self.layout.first().copied().into_iter().collect();
        while let Some(block) = pending.pop() {
            if reached.insert(block, ()).is_none() {
                pending.extend(self[block].successors().iter().map(|edge| edge.to));
            }
        }
        if reached.len() == self.blocks.len() {
            return;
        }
        let (kept, lost): (Vec<BlockId>, Vec<BlockId>) =
            self.current_order().into_iter().partition(|block| reached.contains_key(*block));
        for block in &kept {
            self.retain_phi_inputs(*block, |from| reached.contains_key(from));
        }
        for block in lost {
            for inst in self.blocks.remove(block).into_iter().flat_map(|block| block.insts) {
                self.erase(inst);
            }
        }
        self.set_layout(kept);
    }
}

/// Edges.
impl Function {
    /// States the edges of terminators that the caller has built. Phis are the caller's too.
    pub(crate) fn set_successors(&mut self, block: BlockId, edges: impl IntoIterator<Item = Edge>) {
        self[block].successors = Successors(edges.into_iter().collect());
        self.revise();
    }

    /// As `set_successors`, for different blocks that are equally likely.
    pub(crate) fn set_even_successors(&mut self, block: BlockId, successors: &[BlockId]) {
        let count = successors.len() as u64;
        let share = || ((u64::from(CERTAIN) + count / 2) / count) as u32;
        self.set_successors(block, successors.iter().map(|to| Edge { to: *to, probability: share() }));
    }

    /// Makes a generic block jump to `to`. If that edge is new, the caller gives the phis there their inputs.
    pub(crate) fn end_with_jump(&mut self, block: BlockId, to: BlockId) {
        self.replace_edges(block, &[to]);
        self.append_inst(block, op::G_BR, ops![to]);
    }

    /// As `end_with_jump`, to one of two blocks.
    pub(crate) fn end_with_branch(&mut self, block: BlockId, condition: VReg, if_true: BlockId, if_false: BlockId) {
        if if_true == if_false {
            return self.end_with_jump(block, if_true);
        }
        self.replace_edges(block, &[if_true, if_false]);
        self.append_inst(block, op::G_BRCOND, ops![condition, if_true]);
        self.append_inst(block, op::G_BR, ops![if_false]);
    }

    /// Deletes the block's generic branches, and its inputs to the phis of the successors that it loses.
    fn replace_edges(&mut self, block: BlockId, successors: &[BlockId]) {
        while let Some(&last) = self[block].insts.last()
            && matches!(self[last].opcode, op::G_BR | op::G_BRCOND)
        {
            self[block].insts.pop();
            self.erase(last);
        }
        for edge in std::mem::take(&mut self[block].successors).0 {
            if !successors.contains(&edge.to) {
                self.retain_phi_inputs(edge.to, |from| from != block);
            }
        }
        self.set_even_successors(block, successors);
    }

    /// Makes the edge to `old` lead to `new`. If that edge is new, the caller gives the phis there their inputs.
    pub(crate) fn retarget_edge(&mut self, from: BlockId, old: BlockId, new: BlockId) {
        if old == new {
            return;
        }
        for index in self.phis(from).len()..self[from].insts.len() {
            self.rename_block_in(self[from].insts[index], old, new);
        }
        let edges = &mut self[from].successors.0;
        if let Some(index) = edges.iter().position(|edge| edge.to == old) {
            let moved = edges[index].probability;
            match edges.iter_mut().find(|edge| edge.to == new) {
                Some(existing) => {
                    existing.probability = existing.probability.saturating_add(moved).min(CERTAIN);
                    edges.remove(index);
                }
                None => edges[index].to = new,
            }
        }
        self.retain_phi_inputs(old, |source| source != from);
        self.revise();
    }

    /// Puts a new, empty block on an edge.
    pub(crate) fn split_edge(&mut self, from: BlockId, to: BlockId) -> BlockId {
        let new = self.add_block_after(from);
        self[new].live_ins = self[to].live_ins.clone();
        self.set_even_successors(new, &[to]);
        self.rename_phi_source(to, from, new);
        self.retarget_edge(from, to, new);
        new
    }

    /// Moves the instructions from index `at` on to a new block, which `block` falls through to.
    ///
    /// To split one block many times in linear time, work from its end.
    pub(crate) fn split_block(&mut self, block: BlockId, at: usize) -> BlockId {
        let tail = self.add_block_after(block);
        let moved = self[block].insts.split_off(at);
        self.append_insts(tail, moved);
        self.move_successors(block, tail);
        self.set_even_successors(block, &[tail]);
        tail
    }

    /// Gives `new` the edges out of `old`, whose terminators it has taken.
    pub(crate) fn move_successors(&mut self, old: BlockId, new: BlockId) {
        let edges = std::mem::take(&mut self[old].successors).0;
        for edge in &edges {
            self.rename_phi_source(edge.to, old, new);
        }
        self.set_successors(new, edges);
    }

    fn append_insts(&mut self, block: BlockId, insts: Vec<InstId>) {
        for inst in &insts {
            self[*inst].block = block;
        }
        self[block].insts.extend(insts);
    }

    fn append_inst(&mut self, block: BlockId, opcode: Opcode, inputs: &[Operand]) {
        let line = self[block].insts.last().map_or(self[block].line, |last| self[*last].line);
        let inst = self.make_inst(Inst { opcode, block, line, ..Inst::default() }, &[], inputs);
        self[block].insts.push(inst);
    }

    fn make_inst(&mut self, inst: Inst, results: &[Operand], inputs: &[Operand]) -> InstId {
        let operands = self.push_operands(results, inputs);
        self.add_built(Inst { results: results.len() as u16, operands, ..inst })
    }

    fn push_operands(&mut self, results: &[Operand], inputs: &[Operand]) -> Span<Operand> {
        let first = self.operands.len();
        results.iter().for_each(|result| self.push_result(result));
        self.push_inputs(inputs.iter().copied(), false);
        Span::since(first, &self.operands)
    }

    fn rename_block_in(&mut self, inst: InstId, old: BlockId, new: BlockId) {
        let operands = self[inst].operands.range();
        for operand in &mut self.operands[operands] {
            if operand.block() == Some(old) {
                *operand = new.into();
            }
        }
    }
}

/// Phis.
impl Function {
    pub(crate) fn phis(&self, block: BlockId) -> &[InstId] {
        let insts = &self[block].insts;
        &insts[..insts.iter().take_while(|inst| matches!(self[**inst].opcode, op::G_PHI | op::PHI)).count()]
    }

    pub(crate) fn phi_inputs(&self, phi: InstId) -> impl Iterator<Item = PhiInput> {
        let pairs = self.inputs(phi).as_chunks::<2>().0.iter();
        pairs.filter_map(|[value, from]| Some(PhiInput { value: self.resolve(value.reg()?), from: from.block()? }))
    }

    /// Adds a generic phi after the block's others.
    pub(crate) fn add_phi(&mut self, block: BlockId, result: VReg, inputs: &[PhiInput]) -> InstId {
        let inst = Inst { opcode: op::G_PHI, block, line: self[block].line, ..Inst::default() };
        let phi = self.make_inst(inst, ops![result], &phi_operands(inputs));
        let index = self.phis(block).len();
        self[block].insts.insert(index, phi);
        phi
    }

    /// Gives each input of each phi the block that `source` makes of the phi's block and the old one, or drops it.
    pub(crate) fn rewrite_phi_sources(&mut self, source: impl Fn(BlockId, BlockId) -> Option<BlockId>) {
        let mut inputs = Vec::new();
        for position in 0..self.layout.len() {
            let block = self.layout[position];
            for index in 0..self.phis(block).len() {
                let phi = self[block].insts[index];
                inputs.clear();
                inputs.extend(
                    self.phi_inputs(phi).filter_map(|old| Some(PhiInput { from: source(block, old.from)?, ..old })),
                );
                if !self.phi_inputs(phi).eq(inputs.iter().copied()) {
                    self.set_phi_inputs(phi, &inputs);
                }
            }
        }
    }

    pub(crate) fn set_phi_inputs(&mut self, phi: InstId, inputs: &[PhiInput]) {
        let operands = self.push_operands(&[self.results(phi)[0]], &phi_operands(inputs));
        self.rebuild(phi, Inst { operands, ..self[phi] });
    }

    fn rename_phi_source(&mut self, block: BlockId, old: BlockId, new: BlockId) {
        for index in 0..self.phis(block).len() {
            self.rename_block_in(self[block].insts[index], old, new);
        }
    }

    /// Works in place, so that losing its predecessors one by one takes no memory.
    fn retain_phi_inputs(&mut self, block: BlockId, keep: impl Fn(BlockId) -> bool) {
        for index in 0..self.phis(block).len() {
            let phi = self[block].insts[index];
            let Span { start: first, len: count, .. } = self[phi].operands;
            let mut kept = 1;
            for pair in (1..count as usize).step_by(2) {
                let at = first as usize + pair;
                if self.operands[at + 1].block().is_some_and(&keep) {
                    self.operands.copy_within(at..at + 2, first as usize + kept);
                    kept += 2;
                } else {
                    self.set_operand(phi, pair, Operand::None);
                }
            }
            self[phi].operands.len = kept as u32;
        }
    }
}

fn phi_operands(inputs: &[PhiInput]) -> SmallVec<[Operand; 8]> {
    inputs.iter().flat_map(|input| [input.value.into(), input.from.into()]).collect()
}

#[cfg(test)]
mod tests;
