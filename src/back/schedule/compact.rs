//! Orders a block so that it needs few registers.
//!
//! The best order is NP-hard to find, and no one greedy rule suits both a reduction, which wants each term used at
//! once, and a matrix product, whose sums must advance together. So a few rules are tried. Each fills the block from
//! its end, and takes first whatever makes no more values live.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::graph::{Block, Graph, NodeId};
use super::pressure::Pressure;
use crate::analysis::Groups;

/// Which node to take when each of them raises the pressure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// The last in the source.
    SourceOrder,
    /// The one that raises it least.
    LeastGrowth,
    /// An input of the node that was taken last.
    DepthFirst,
}

impl Rule {
    pub const ALL: [Rule; 3] = [Rule::SourceOrder, Rule::LeastGrowth, Rule::DepthFirst];
}

/// The greatest is taken first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    growth: Reverse<i32>,
    released_at: u32,
    /// Of two inputs, the simpler one goes nearer to their user (Sethi and Ullman).
    depth: Reverse<u32>,
    node: NodeId,
}

#[derive(Clone, Copy, Default)]
struct State {
    /// By how much the weighted pressure is higher before the node than after it.
    growth: i32,
    successors_left: u32,
    released_at: u32,
    /// The length of the longest path to it.
    depth: u32,
    is_taken: bool,
}

pub struct Compactor<'a> {
    graph: &'a Graph,
    /// By value.
    users: Groups<NodeId>,
    is_live: Vec<bool>,
    states: Vec<State>,
    ready: BinaryHeap<Candidate>,
    rule: Rule,
}

impl<'a> Compactor<'a> {
    pub fn new(graph: &'a Graph) -> Compactor<'a> {
        let uses =
            (0..graph.nodes.len() as NodeId).flat_map(|node| graph.uses(node).iter().map(move |&value| (value, node)));
        Compactor {
            graph,
            users: Groups::from_pairs(graph.values.len(), uses),
            is_live: vec![false; graph.values.len()],
            states: vec![State::default(); graph.nodes.len()],
            ready: BinaryHeap::new(),
            rule: Rule::SourceOrder,
        }
    }

    /// The nodes that become code. `weights` says how much a dword of each kind counts.
    pub fn order(&mut self, block: &Block, rule: Rule, weights: Pressure) -> Vec<NodeId> {
        let graph = self.graph;
        let weigh = |pressure: Pressure| pressure.scalar * weights.scalar + pressure.vector * weights.vector;
        self.rule = rule;
        self.is_live[block.values.clone()].fill(false);
        for node in block.nodes.clone() {
            let inputs = graph.uses(node).iter().map(|value| weigh(graph.values[*value as usize].size));
            let depths = graph.predecessors(node).iter().map(|edge| self.states[edge.node as usize].depth + 1);
            self.states[node as usize] = State {
                growth: inputs.sum::<i32>() - weigh(graph[node].results - graph[node].unused_results),
                successors_left: graph.successors(node).len() as u32,
                depth: depths.max().unwrap_or(0),
                ..State::default()
            };
            self.offer(node);
        }

        let mut order = Vec::with_capacity(block.nodes.len());
        while let Some(Candidate { node, .. }) = self.ready.pop() {
            // A node is offered again each time that its growth falls.
            if std::mem::replace(&mut self.states[node as usize].is_taken, true) {
                continue;
            }
            if !graph[node].is_free() {
                order.push(node);
            }
            for &value in graph.uses(node) {
                self.make_live(value, weigh(graph.values[value as usize].size));
            }
            for edge in graph.predecessors(node) {
                let state = &mut self.states[edge.node as usize];
                state.successors_left -= 1;
                state.released_at = 2 * order.len() as u32 + u32::from(edge.carries_value);
                self.offer(edge.node);
            }
        }
        order.reverse();
        order
    }

    fn make_live(&mut self, value: u32, weight: i32) {
        if weight == 0 || std::mem::replace(&mut self.is_live[value as usize], true) {
            return;
        }
        for index in 0..self.users.of(value).len() {
            let user = self.users.of(value)[index];
            self.states[user as usize].growth -= weight;
            self.offer(user);
        }
    }

    /// Makes the node a candidate, if all that must follow it has been taken.
    #[inline]
    fn offer(&mut self, node: NodeId) {
        let State { growth, successors_left, released_at, depth, is_taken } = self.states[node as usize];
        if successors_left > 0 || is_taken {
            return;
        }
        let growth = if self.rule == Rule::LeastGrowth { growth.max(0) } else { growth.clamp(0, 1) };
        let (released_at, depth) = if self.rule == Rule::SourceOrder { (0, 0) } else { (released_at, depth) };
        self.ready.push(Candidate { growth: Reverse(growth), released_at, depth: Reverse(depth), node });
    }
}
