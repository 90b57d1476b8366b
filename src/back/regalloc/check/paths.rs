//! The paths that the wave and its lanes take, and where on them the allocator may add code.

use slotmap::SecondaryMap;

use super::{Checked, Pair, fault};
use crate::analysis::{Cfg, Rank};
use crate::mir::{BlockId, Flags, Function, InstId};
use crate::tables::PhysReg;
use crate::tables::builtin::{op, property};

/// The edge on which lanes wait while the wave runs the blocks `region` without them.
#[derive(Clone)]
pub struct SkipEdge {
    pub to: BlockId,
    pub region: std::ops::Range<Rank>,
}

pub struct Paths<'a> {
    after: &'a Function,
    /// That of the function after allocation.
    pub cfg: Cfg,
    /// By the block that it leaves.
    pub skip_edges: SecondaryMap<BlockId, SkipEdge>,
    /// By cycle: whether lanes may leave it at different times.
    is_divergent: Vec<bool>,
}

fn writes(function: &Function, inst: InstId, is_it: impl Fn(PhysReg) -> bool) -> bool {
    function.all_operands(inst).iter().any(|operand| operand.is_def() && operand.phys().is_some_and(&is_it))
}

fn writes_exec(function: &Function, inst: InstId) -> bool {
    writes(function, inst, |reg| reg.overlaps(PhysReg::EXEC))
}

impl Pair<'_> {
    /// The constant that an instruction of either function makes, if that is all it does.
    pub fn constant_of(&self, function: &Function, inst: InstId) -> Option<i64> {
        let source = match function[inst].opcode {
            op::S_MOV_B32 | op::S_MOV_B64 | op::S_MOV_B64_IMM_PSEUDO | op::V_MOV_B32_E32 | op::V_MOV_B64_PSEUDO => 0,
            op::V_MOV_B16_T16_E64 if function.inputs(inst).first()?.int() == Some(0) => 1,
            _ => return None,
        };
        function.inputs(inst).get(source)?.int()
    }

    /// Whether an instruction from before allocation only names a value, so that the allocator may drop it.
    pub fn is_transparent(&self, inst: InstId) -> bool {
        let is_virtual_constant = || {
            self.constant_of(self.before, inst).is_some()
                && self.before.results(inst)[0].reg().is_some()
                && !self.before[inst].flags.contains(Flags::WHOLE_WAVE)
        };
        matches!(self.before[inst].opcode, op::PHI | op::COPY | op::REG_SEQUENCE | op::INSERT_SUBREG | op::IMPLICIT_DEF)
            || is_virtual_constant()
    }

    /// Whether an instruction does the program's own work, and so must be in both functions.
    pub fn is_original(&self, inst: InstId) -> bool {
        self.before.insts.contains_key(inst) && !self.is_transparent(inst)
    }

    fn is_terminator(&self, inst: InstId) -> bool {
        self.target.tables.is(self.after[inst].opcode, property::TERMINATOR)
    }

    /// Whether an instruction that the allocator has added acts only on the lanes that are active.
    fn is_added_vector_code(&self, inst: InstId) -> bool {
        let touches_vgpr = |operand: &crate::mir::Operand| operand.phys().is_some_and(PhysReg::is_per_lane);
        !self.is_original(inst) && self.after.all_operands(inst).iter().any(touches_vgpr)
    }

    /// Where an edge leads, past the blocks that have been added on it.
    pub fn original_target(&self, mut block: BlockId) -> Option<BlockId> {
        for _ in 0..self.after.layout.len() {
            match self.after[block].successors() {
                _ if self.before.blocks.contains_key(block) => return Some(block),
                [edge] => block = edge.to,
                _ => break,
            }
        }
        None
    }

    fn check_block(&self, block: BlockId) -> Checked {
        let insts = &self.after[block].insts;
        let mut ending = insts.iter().skip_while(|inst| !self.is_terminator(**inst));
        if let Some(inst) = ending.find(|inst| !self.is_terminator(**inst)) {
            return fault(*inst, "it stands among the terminators");
        }
        let is_original = |inst: &&InstId| self.is_original(**inst);
        let Some(old) = self.before.blocks.get(block) else {
            return insts.iter().find(is_original).map_or(Ok(()), |inst| fault(*inst, "it has moved to a new block"));
        };
        let mut kept = insts.iter().filter(is_original);
        if let Some(inst) = old.insts.iter().filter(is_original).find(|inst| kept.next() != Some(inst)) {
            return fault(*inst, "it has been moved or dropped");
        }
        if let Some(inst) = kept.next() {
            return fault(*inst, "it has moved from another block");
        }
        let targets = self.after[block].successors().iter().map(|edge| self.original_target(edge.to));
        let has_same_edges = targets.len() == old.successors().len()
            && targets.into_iter().all(|target| target.is_some_and(|target| old.has_successor(target)));
        match insts.last().or(old.insts.last()) {
            Some(inst) if !has_same_edges => fault(*inst, "its block has other successors than it had"),
            _ => Ok(()),
        }
    }

    /// The lanes that come over a skip edge are off until the next write of `exec`.
    fn check_prologue(&self, mut block: BlockId) -> Checked {
        for _ in 0..self.after.layout.len() {
            let insts = &self.after[block].insts;
            let end = insts.iter().position(|inst| writes_exec(self.after, *inst));
            let successors = self.after[block].successors();
            // Lanes that are never switched on again need nothing.
            if end.is_none() && successors.is_empty() {
                break;
            }
            if let Some(inst) =
                insts[..end.unwrap_or(insts.len())].iter().find(|inst| self.is_added_vector_code(**inst))
            {
                return fault(*inst, "it runs before the lanes that wait here are switched on");
            }
            let (None, [edge]) = (end, successors) else { break };
            block = edge.to;
        }
        Ok(())
    }
}

impl<'a> Paths<'a> {
    pub fn new(pair: Pair<'a>) -> Checked<Paths<'a>> {
        let cfg = Cfg::new(pair.after);
        let is_divergent = vec![false; cfg.cycles.len()];
        let mut paths = Paths { after: pair.after, cfg, skip_edges: SecondaryMap::new(), is_divergent };
        for block in Vec::from_iter(paths.blocks()) {
            pair.check_block(block)?;
            let Some((branch, edge)) = paths.find_skip_edge(pair, block) else { continue };
            if !pair.before.blocks.contains_key(edge.to) {
                return fault(branch, "its skip edge has been split");
            }
            pair.check_prologue(edge.to)?;
            for cycle in paths.cfg.cycles_left(paths.rank(block), paths.rank(edge.to)) {
                paths.is_divergent[cycle as usize] = true;
            }
            paths.skip_edges.insert(block, edge);
        }
        Ok(paths)
    }

    fn find_skip_edge(&self, pair: Pair<'_>, block: BlockId) -> Option<(InstId, SkipEdge)> {
        let terminators = self.after[block].insts.iter().copied().filter(|inst| pair.is_terminator(*inst));
        let mut masked = terminators.skip_while(|inst| !writes_exec(self.after, *inst));
        let branch =
            masked.find(|inst| matches!(self.after[*inst].opcode, op::S_CBRANCH_EXECZ | op::S_CBRANCH_EXECNZ))?;
        let named = self.after.inputs(branch).first()?.block()?;
        let other = self.after[block].successors().iter().map(|edge| edge.to).find(|to| *to != named).unwrap_or(named);
        let (to, taken) =
            if self.after[branch].opcode == op::S_CBRANCH_EXECZ { (named, other) } else { (other, named) };
        let first = self.rank(taken).min(self.rank(pair.original_target(taken)?));
        Some((branch, SkipEdge { to, region: first..self.rank(to) }))
    }

    /// Those that can be reached, with definitions ahead of their uses.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = BlockId> {
        self.cfg.order[..self.cfg.reachable as usize].iter().copied()
    }

    pub fn rank(&self, block: BlockId) -> Rank {
        self.cfg.rank(self.after, block)
    }

    /// The innermost cycle around both blocks that lanes may leave at different times.
    pub fn divergent_cycle_around(&self, first: BlockId, second: BlockId) -> Option<u32> {
        let parent = |cycle: &u32| self.cfg.cycles[*cycle as usize].parent;
        std::iter::successors(self.cfg.cycle_of(self.rank(first)), parent).find(|cycle| {
            self.is_divergent[*cycle as usize] && self.cfg.cycles[*cycle as usize].contains(self.rank(second))
        })
    }
}
