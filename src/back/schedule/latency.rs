//! Orders a block so that it waits little, within a limit on its registers.
//!
//! A greedy list scheduler can fill the registers with work that it then cannot finish. This one starts from a *base*
//! order whose pressure is known, and keeps the room that is left at each of its positions. It simulates one wave
//! from the top. A node may go ahead of its turn only if its results have room all the way down to its position, so
//! the first node of the base that is left always fits, and the limit holds.
//!
//! Of the nodes whose inputs have arrived, the one that is *due* first is issued. A node is due at its position, a
//! load as much earlier as it takes, and whatever a load needs is due with it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::RangeInclusive;

use super::graph::{Block, Graph, Node, NodeId};
use super::pressure::{Pressure, Profile};

/// How far a node may go ahead of its turn. This bounds the cost of each, and is more than any latency.
const WINDOW: u32 = 512;
/// A node that has no room waits for at least this fraction of its distance, so that it is tried only a few times.
const RETRY_SHARE: u32 = 8;
const NO_NODE: NodeId = NodeId::MAX;

/// The registers that are free before each position of the base order.
#[derive(Default)]
struct Room {
    scalar: Vec<i16>,
    vector: Vec<i16>,
}

fn narrow(count: i32) -> i16 {
    count.clamp(i16::MIN.into(), i16::MAX.into()) as i16
}

impl Room {
    fn reset(&mut self, profile: &Profile, limit: Pressure) {
        self.scalar.clear();
        self.vector.clear();
        self.scalar.extend(profile.before.iter().map(|live| narrow(limit.scalar - live.scalar)));
        self.vector.extend(profile.before.iter().map(|live| narrow(limit.vector - live.vector)));
    }

    /// The last of the positions that has no room for `growth`.
    fn last_shortage(&self, positions: RangeInclusive<u32>, growth: Pressure) -> Option<u32> {
        let (first, last) = (*positions.start() as usize, *positions.end() as usize);
        let search = |free: &[i16], needed: i16| {
            // The minimum is computed with vector instructions, and the search is not.
            let is_short = needed > 0 && free.iter().fold(i16::MAX, |least, free| least.min(*free)) < needed;
            if is_short { free.iter().rposition(|free| *free < needed) } else { None }
        };
        let scalar = search(&self.scalar[first..=last], narrow(growth.scalar));
        let vector = search(&self.vector[first..=last], narrow(growth.vector));
        scalar.max(vector).map(|offset| (first + offset) as u32)
    }

    fn take(&mut self, positions: RangeInclusive<u32>, growth: Pressure) {
        for (free, taken) in [(&mut self.scalar, narrow(growth.scalar)), (&mut self.vector, narrow(growth.vector))] {
            if taken != 0 {
                let free = &mut free[*positions.start() as usize..=*positions.end() as usize];
                free.iter_mut().for_each(|free| *free = free.saturating_sub(taken));
            }
        }
    }
}

#[derive(Clone, Copy, Default)]
struct State {
    /// In the base order.
    position: u32,
    due: i32,
    /// The cycle in which the last of its inputs arrives.
    ready_at: u32,
    predecessors_left: u32,
    /// The next node that is postponed to the same position.
    next_postponed: NodeId,
    is_issued: bool,
}

/// Gives the node with the least key, and of those the first in the source.
#[derive(Default)]
struct Queue(BinaryHeap<Reverse<i64>>);

impl Queue {
    fn push(&mut self, key: i32, node: NodeId) {
        self.0.push(Reverse(i64::from(key) << 32 | i64::from(node)));
    }

    fn least_key(&self) -> Option<i32> {
        self.0.peek().map(|entry| (entry.0 >> 32) as i32)
    }

    fn pop(&mut self) -> Option<NodeId> {
        self.0.pop().map(|entry| entry.0 as NodeId)
    }
}

pub struct Schedule {
    /// Those that become code.
    pub nodes: Vec<NodeId>,
    /// How long one wave is expected to take.
    pub cycles: u32,
    /// With more of them, some load would have gone earlier.
    pub lacks_vgprs: bool,
}

pub struct ListScheduler<'a> {
    graph: &'a Graph,
    profile: Profile,
    room: Room,
    states: Vec<State>,
    /// By value.
    uses_left: Vec<u32>,
    /// By when they are due.
    ready: Queue,
    /// By when their inputs arrive.
    waiting: Queue,
    /// By position: the first of the nodes to try again from there on.
    postponed: Vec<NodeId>,
    /// Nodes that become no code, and so are complete as soon as their predecessors are.
    free: Vec<NodeId>,
    /// The first position whose node has not been issued.
    turn: u32,
    clock: u32,
    order: Vec<NodeId>,
    lacks_vgprs: bool,
}

impl<'a> ListScheduler<'a> {
    pub fn new(graph: &'a Graph, profile: Profile) -> ListScheduler<'a> {
        ListScheduler {
            graph,
            profile,
            room: Room::default(),
            states: vec![State::default(); graph.nodes.len()],
            uses_left: vec![0; graph.values.len()],
            ready: Queue::default(),
            waiting: Queue::default(),
            postponed: Vec::new(),
            free: Vec::new(),
            turn: 0,
            clock: 0,
            order: Vec::new(),
            lacks_vgprs: false,
        }
    }

    /// `base` has the nodes of the block that become code.
    pub fn schedule(&mut self, block: &Block, base: &[NodeId], limit: Pressure) -> Schedule {
        self.profile.measure(self.graph, block, base);
        self.room.reset(&self.profile, limit);
        self.start(block, base);
        loop {
            while let Some(node) = self.free.pop() {
                self.complete(node, self.states[node as usize].ready_at);
            }
            while self.waiting.least_key().is_some_and(|cycle| cycle as u32 <= self.clock) {
                let node = self.waiting.pop().unwrap_or_default();
                self.ready.push(self.states[node as usize].due, node);
            }
            match (self.ready.pop(), self.waiting.least_key()) {
                (Some(node), _) => self.try_to_issue(node, base),
                (None, Some(cycle)) => self.clock = cycle as u32,
                (None, None) => break,
            }
        }
        Schedule { nodes: std::mem::take(&mut self.order), cycles: self.clock, lacks_vgprs: self.lacks_vgprs }
    }

    fn start(&mut self, block: &Block, base: &[NodeId]) {
        let graph = self.graph;
        (self.turn, self.clock, self.lacks_vgprs) = (0, 0, false);
        self.order.reserve(base.len());
        block.values.clone().for_each(|value| self.uses_left[value] = graph.values[value].uses);
        self.postponed.clear();
        self.postponed.resize(base.len() + 1, NO_NODE);
        for (position, node) in (0..).zip(base) {
            self.states[*node as usize].position = position;
        }
        for node in block.nodes.clone().rev() {
            let own = if graph[node].is_free() { base.len() as u32 } else { self.states[node as usize].position };
            let successors = graph.successors(node).iter().map(|edge| self.states[edge.node as usize].due);
            let due = successors.fold(own as i32, i32::min);
            let state = &mut self.states[node as usize];
            state.due =
                if graph[node].timing.is_load { due.saturating_sub(graph[node].timing.latency.into()) } else { due };
            (state.ready_at, state.is_issued) = (0, false);
            state.predecessors_left = graph.predecessors(node).len() as u32;
            if state.predecessors_left == 0 {
                self.release(node);
            }
        }
    }

    /// Queues a node whose predecessors have all been issued.
    fn release(&mut self, node: NodeId) {
        let State { position, due, ready_at, .. } = self.states[node as usize];
        if self.graph[node].is_free() {
            self.free.push(node);
        } else if position > self.turn + WINDOW {
            self.postpone(node, position - WINDOW);
        } else if ready_at > self.clock {
            self.waiting.push(ready_at as i32, node);
        } else {
            self.ready.push(due, node);
        }
    }

    fn postpone(&mut self, node: NodeId, until: u32) {
        self.states[node as usize].next_postponed = std::mem::replace(&mut self.postponed[until as usize], node);
    }

    fn try_to_issue(&mut self, node: NodeId, base: &[NodeId]) {
        let (graph, position) = (self.graph, self.states[node as usize].position);
        if position > self.turn {
            let dying = graph.uses(node).iter().filter(|value| self.uses_left[**value as usize] == 1);
            // A load holds even the registers that nothing reads, until it is back.
            let Node { results, unused_results, timing, .. } = graph[node];
            let held = if timing.is_load { results } else { results - unused_results };
            let growth = dying.fold(held, |growth, value| growth - graph.values[*value as usize].size);
            if let Some(shortage) = self.room.last_shortage(self.turn..=position, growth) {
                self.lacks_vgprs |= timing.is_load && growth.vector > 0;
                let until = (shortage + 1).max(self.turn + (position - self.turn) / RETRY_SHARE);
                return self.postpone(node, until.min(position));
            }
            self.room.take(self.turn..=position, growth);
        }
        for &value in graph.uses(node) {
            self.uses_left[value as usize] -= 1;
            let last_use = self.profile.last_use[value as usize];
            if self.uses_left[value as usize] == 0 && last_use > position {
                self.room.take(position + 1..=last_use, -graph.values[value as usize].size);
            }
        }
        let arrival = self.clock + u32::from(graph[node].timing.latency);
        self.clock += 1;
        self.order.push(node);
        self.states[node as usize].is_issued = true;
        self.complete(node, arrival);
        self.advance(base);
    }

    /// Tells a node's successors when its results arrive.
    fn complete(&mut self, node: NodeId, arrival: u32) {
        for edge in self.graph.successors(node) {
            let state = &mut self.states[edge.node as usize];
            if edge.carries_value {
                state.ready_at = state.ready_at.max(arrival);
            }
            state.predecessors_left -= 1;
            if state.predecessors_left == 0 {
                self.release(edge.node);
            }
        }
    }

    /// Passes the nodes of the base that have been issued.
    fn advance(&mut self, base: &[NodeId]) {
        while base.get(self.turn as usize).is_some_and(|node| self.states[*node as usize].is_issued) {
            self.turn += 1;
            let mut node = self.postponed[self.turn as usize];
            while node != NO_NODE {
                let next = self.states[node as usize].next_postponed;
                self.release(node);
                node = next;
            }
        }
    }
}
