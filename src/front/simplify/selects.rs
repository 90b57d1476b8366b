//! Does both arms of a short branch, and selects their results.
//!
//! A wave whose lanes part runs both arms anyway, and pays for masking `exec` on top.

use slotmap::SecondaryMap;
use smallvec::SmallVec;

use super::control::{jump_target, remove_branches};
use crate::analysis::Cfg;
use crate::engine::{Build, MirBuilder};
use crate::mir::{BlockId, Function, InstId, PhiInput, VReg, ops};
use crate::tables::builtin::{op, property, setting};
use crate::target::Subtarget;

/// Each branch that goes has the phis of its join rewritten, so their size is bounded.
const MOST_PHI_INPUTS: usize = 8;

/// A branch whose ways meet again at once.
struct Fork {
    head: BlockId,
    condition: VReg,
    /// Where the join is entered from, for a true and a false condition: an arm, or the head itself.
    ends: [BlockId; 2],
    join: BlockId,
}

/// Tells whether the graph has changed. Each head is left with a jump to its join.
pub fn flatten(function: &mut Function, target: &Subtarget<'_>, cfg: &Cfg) -> bool {
    let (limit, before) = (target.setting(setting::MOST_SPECULATED) as u32, function.revision());
    if limit == 0 {
        return false;
    }
    // To make one back edge of two would change which lanes run together.
    let headers: SecondaryMap<BlockId, ()> =
        cfg.cycles.iter().map(|cycle| (cfg.order[cycle.header as usize], ())).collect();
    // From the last, so that a chain of `else if` goes as far as it is short.
    for (rank, &head) in (0..cfg.reachable).zip(&cfg.order).rev() {
        let arms = cfg.successors.of(rank).iter().filter(|arm| cfg.predecessors.of(**arm).len() == 1);
        let arms: SmallVec<[BlockId; 2]> = arms.map(|arm| cfg.order[*arm as usize]).collect();
        if let Some(fork) = Fork::at(function, head, &arms)
            && !headers.contains_key(fork.join)
            && fork.cost(function, target, limit).is_some_and(|cost| cost <= limit)
        {
            fork.flatten(&mut MirBuilder::new(function, target));
        }
    }
    let has_changed = function.revision() != before;
    if has_changed {
        function.remove_unreachable_blocks();
    }
    has_changed
}

impl Fork {
    /// `arms` are the successors that nothing else leads to.
    fn at(function: &Function, head: BlockId, arms: &[BlockId]) -> Option<Fork> {
        let [.., branch, jump] = function[head].insts[..] else { return None };
        ((function[branch].opcode, function[jump].opcode) == (op::G_BRCOND, op::G_BR)).then_some(())?;
        let (condition, first) = (function.inputs(branch)[0].reg()?, function.inputs(branch)[1].block()?);
        let second = function.inputs(jump)[0].block().filter(|second| *second != first)?;
        let leads_on = |arm: BlockId| jump_target(function, arm).filter(|_| arms.contains(&arm));
        let (ends, join) = match (leads_on(first), leads_on(second)) {
            (Some(join), _) if join == second => ([first, head], join),
            (_, Some(join)) if join == first => ([head, second], join),
            (Some(join), Some(other)) if join == other => ([first, second], join),
            _ => return None,
        };
        Some(Fork { head, condition: function.resolve(condition), ends, join })
    }

    fn arms(&self) -> impl Iterator<Item = BlockId> {
        self.ends.into_iter().filter(|end| *end != self.head)
    }

    fn values(&self, function: &Function, phi: InstId) -> Option<[VReg; 2]> {
        let value = |end: BlockId| Some(function.phi_inputs(phi).find(|input| input.from == end)?.value);
        Some([value(self.ends[0])?, value(self.ends[1])?])
    }

    /// How many dwords would be computed or selected. `None` if something must not be done for nothing.
    fn cost(&self, function: &Function, target: &Subtarget<'_>, limit: u32) -> Option<u32> {
        let dwords = |inst: InstId| Some(function[function.results(inst).first()?.reg()?].ty.dwords());
        let mut cost = 0;
        for arm in self.arms() {
            for &inst in function[arm].insts.split_last().filter(|(_, body)| body.len() <= limit as usize)?.1 {
                cost += dwords(inst).filter(|_| target.tables.is(function[inst].opcode, property::SPECULATABLE))?;
            }
        }
        let phis = function[self.join].insts.iter().take_while(|inst| function[**inst].opcode == op::G_PHI);
        for (index, &phi) in phis.enumerate() {
            (index < MOST_PHI_INPUTS && function.inputs(phi).len() <= 2 * MOST_PHI_INPUTS).then_some(())?;
            let [first, second] = self.values(function, phi)?;
            cost += if first == second { 0 } else { dwords(phi)? };
        }
        Some(cost)
    }

    fn flatten(&self, builder: &mut MirBuilder<'_>) {
        if let Some(&jump) = builder.f[self.head].insts.last() {
            builder.inherit_from(jump);
        }
        remove_branches(builder.f, self.head);
        builder.block = self.head;
        for arm in self.arms() {
            let count = builder.f[arm].insts.len() - 1;
            builder.out.extend(builder.f.blocks[arm].insts.drain(..count));
        }
        for phi in builder.f.phis(self.join).to_vec() {
            let Some([first, second]) = self.values(builder.f, phi) else { continue };
            let ty = builder.ty(first);
            let value = if first == second {
                first
            } else {
                builder.build(op::G_SELECT, ty, ops![self.condition, first, second])
            };
            let others = builder.f.phi_inputs(phi).filter(|input| !self.ends.contains(&input.from));
            let inputs: SmallVec<[PhiInput; 4]> = others.chain([PhiInput { value, from: self.head }]).collect();
            builder.f.set_phi_inputs(phi, &inputs);
        }
        for inst in builder.out.drain(..) {
            builder.f[inst].block = self.head;
            builder.f[self.head].insts.push(inst);
        }
        builder.f.end_with_jump(self.head, self.join);
    }
}
