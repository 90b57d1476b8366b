//! Folds constant branches, and does without the blocks that only lead on.
//!
//! A join may have any number of predecessors, so edges change first, and each phi is then rewritten once.

use slotmap::SecondaryMap;

use super::{phis, selects};
use crate::analysis::{Cfg, Rank};
use crate::front::address::{constant_input, input};
use crate::mir::{BlockId, Edge, Function, InstId, Operand};
use crate::tables::builtin::op;
use crate::target::Subtarget;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    /// Nothing reaches the block.
    None,
    Only(BlockId),
    Any,
}

/// The edges that can be taken, as far as the walk has come.
pub struct Edges<'a> {
    cfg: &'a Cfg,
    /// By rank.
    exits: Vec<Exit>,
}

impl<'a> Edges<'a> {
    pub fn new(cfg: &'a Cfg) -> Edges<'a> {
        let mut exits = vec![Exit::None; cfg.order.len()];
        exits[..cfg.reachable as usize].fill(Exit::Any);
        Edges { cfg, exits }
    }

    pub fn may_lead(&self, from: Rank, to: BlockId) -> bool {
        [Exit::Any, Exit::Only(to)].contains(&self.exits[from as usize])
    }

    /// The blocks that may lead to this one.
    pub fn sources(&self, rank: Rank) -> impl Iterator<Item = Rank> {
        let block = self.cfg.order[rank as usize];
        self.cfg.predecessors.of(rank).iter().copied().filter(move |from| self.may_lead(*from, block))
    }

    /// Whether the walk must enter a block. A loop cannot be reached by its own back edge.
    pub fn reach(&mut self, rank: Rank) -> bool {
        let is_reached = rank == 0 || self.sources(rank).any(|from| !self.cfg.dominates(rank, from));
        if !is_reached {
            self.exits[rank as usize] = Exit::None;
        }
        is_reached
    }

    pub fn leave(&mut self, function: &Function, rank: Rank) {
        if let Some(to) = decided_target(function, self.cfg.order[rank as usize]) {
            self.exits[rank as usize] = Exit::Only(to);
        }
    }
}

/// Where a branch on a constant, or on an undefined value, leads.
fn decided_target(function: &Function, block: BlockId) -> Option<BlockId> {
    let tested = |inst: InstId| {
        let is_undefined = function[input(function, inst, 0)?].def_opcode == op::G_IMPLICIT_DEF;
        constant_input(function, inst, 0).or(is_undefined.then_some(0))
    };
    match function[block].insts[..] {
        [.., branch, jump] if (function[branch].opcode, function[jump].opcode) == (op::G_BRCOND, op::G_BR) => {
            if tested(branch)? & 1 == 1 { function.inputs(branch)[1].block() } else { function.inputs(jump)[0].block() }
        }
        [.., switch] if function[switch].opcode == op::G_SWITCH => {
            let (value, inputs) = (tested(switch)?, function.inputs(switch));
            let mut cases = inputs[2..].as_chunks::<2>().0.iter();
            cases.find(|[number, _]| number.int() == Some(value)).map_or(inputs[1], |[_, to]| *to).block()
        }
        _ => None,
    }
}

pub fn tidy(function: &mut Function, target: &Subtarget<'_>, edges: &Edges<'_>) {
    if function.layout.len() == 1 {
        return;
    }
    let refreshed;
    let cfg = if edges.exits.iter().all(|exit| *exit == Exit::Any) {
        edges.cfg
    } else {
        fold_branches(function, edges);
        refreshed = Cfg::new(function);
        &refreshed
    };
    // The walk saw the inputs from back edges before they were simplified.
    remove_trivial_phis(function, cfg);
    let flattened = selects::flatten(function, target, cfg).then(|| Cfg::new(function));
    flattened.iter().for_each(|cfg| remove_trivial_phis(function, cfg));
    let cfg = flattened.as_ref().unwrap_or(cfg);
    let mut heirs = SecondaryMap::new();
    merge_chains(function, cfg, &mut heirs);
    skip_empty_arms(function, cfg, &mut heirs);
    if !heirs.is_empty() {
        let heir = |mut block: BlockId| {
            while let Some(heir) = heirs.get(block) {
                block = *heir;
            }
            Some(block)
        };
        function.rewrite_phi_sources(|_, from| heir(from));
        function.remove_unreachable_blocks();
        function.finish_layout(target.tables);
    }
}

/// Inner loops come last.
fn remove_trivial_phis(function: &mut Function, cfg: &Cfg) {
    for &block in cfg.order.iter().rev().chain(&cfg.order) {
        let (count, mut insts) = (function.phis(block).len(), std::mem::take(&mut function[block].insts));
        insts.extract_if(..count, |phi| phis::remove_if_trivial(function, cfg, *phi, |_| true)).for_each(drop);
        function[block].insts = insts;
    }
}

fn fold_branches(function: &mut Function, edges: &Edges<'_>) {
    let exits: SecondaryMap<BlockId, Exit> = edges.cfg.order.iter().copied().zip(edges.exits.iter().copied()).collect();
    function.rewrite_phi_sources(|to, from| [Exit::Any, Exit::Only(to)].contains(&exits[from]).then_some(from));
    for (block, exit) in exits {
        if let Exit::Only(to) = exit {
            remove_branches(function, block);
            function.end_with_jump(block, to);
        }
    }
    function.remove_unreachable_blocks();
}

/// Leaves the phis as they are.
pub(super) fn remove_branches(function: &mut Function, block: BlockId) {
    while let Some(&last) = function[block].insts.last()
        && matches!(function[last].opcode, op::G_BR | op::G_BRCOND | op::G_SWITCH)
    {
        function[block].insts.pop();
        function.erase(last);
    }
    function.set_successors(block, []);
}

/// The block that this one always jumps to.
pub(super) fn jump_target(function: &Function, block: BlockId) -> Option<BlockId> {
    let ([Edge { to, .. }], last) = (function[block].successors(), function[block].insts.last()?) else { return None };
    (function[*last].opcode == op::G_BR).then_some(*to)
}

/// Appends each block to its only predecessor, if it is that one's only successor. `heirs` records where it went.
fn merge_chains(function: &mut Function, cfg: &Cfg, heirs: &mut SecondaryMap<BlockId, BlockId>) {
    let mut merges = Vec::new();
    for (rank, &block) in (0..).zip(&cfg.order) {
        if let [from] = *cfg.predecessors.of(rank)
            && jump_target(function, cfg.order[from as usize]) == Some(block)
            && function.phis(block).is_empty()
        {
            let from = cfg.order[from as usize];
            heirs.insert(block, heirs.get(from).copied().unwrap_or(from));
            merges.push(block);
        }
    }
    for block in merges {
        let head = heirs[block];
        remove_branches(function, head);
        let (insts, edges) = (std::mem::take(&mut function[block].insts), function[block].successors().to_vec());
        insts.iter().for_each(|inst| function[*inst].block = head);
        function[head].insts.extend(insts);
        function.set_successors(head, edges);
        function.set_successors(block, []);
    }
}

/// Makes a two-way branch go straight to where an empty arm leads.
///
/// An arm that leads to the header of a cycle stays. It gives the loop a place for invariant code, and without it two
/// loops could become one, in which other lanes run together.
fn skip_empty_arms(function: &mut Function, cfg: &Cfg, heirs: &mut SecondaryMap<BlockId, BlockId>) {
    let headers: SecondaryMap<BlockId, ()> =
        cfg.cycles.iter().map(|cycle| (cfg.order[cycle.header as usize], ())).collect();
    for (rank, &arm) in (0..cfg.reachable).zip(&cfg.order).rev() {
        let ([from], [_], Some(to)) = (cfg.predecessors.of(rank), &function[arm].insts[..], jump_target(function, arm))
        else {
            continue;
        };
        let from = cfg.order[*from as usize];
        let from = heirs.get(from).copied().unwrap_or(from);
        let (&[.., branch, jump], &[first, second]) = (&function[from].insts[..], function[from].successors()) else {
            continue;
        };
        let is_parallel = function[from].has_successor(to);
        if function[branch].opcode != op::G_BRCOND
            || headers.contains_key(to)
            || (is_parallel && !function.phis(to).is_empty())
        {
            continue;
        }
        if is_parallel {
            remove_branches(function, from);
            function.end_with_jump(from, to);
        } else {
            let (inst, position) =
                if function.inputs(branch)[1].block() == Some(arm) { (branch, 1) } else { (jump, 0) };
            function.set_operand(inst, position, Operand::Block(to));
            function.set_successors(
                from,
                [first, second].map(|edge| if edge.to == arm { Edge { to, ..edge } } else { edge }),
            );
        }
        heirs.insert(arm, from);
    }
}
