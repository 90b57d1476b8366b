//! What must come before what in each block, and which values each instruction needs and gives.
//!
//! Values are dwords, as the allocator counts them. An instruction that only renames them is a *free* node: it keeps the
//! code in SSA form, but takes no time and no register.

use std::ops::{Index, Range};

use super::effects::Footprint;
use super::ordering::Ordering;
use super::pressure::Pressure;
use super::timing::{Timing, Timings};
use super::units::{self, Unit};
use crate::analysis::{Cfg, Groups, Liveness, Rank};
use crate::back::values::{File, Move, Value, Values, is_transparent};
use crate::engine::Refusal;
use crate::mir::{BlockId, Function, InstId, Operand};
use crate::tables::Tables;
use crate::tables::builtin::property;
use crate::target::Subtarget;

/// Nodes are numbered in the order of the source, so every edge leads to a higher number.
pub type NodeId = u32;

#[derive(Clone, Default)]
pub struct Node {
    pub timing: Timing,
    pub results: Pressure,
    /// Those of them that nothing reads.
    pub unused_results: Pressure,
    insts: Range<u32>,
    uses: Range<u32>,
    predecessors: Range<u32>,
    has_successor: bool,
}

impl Node {
    pub fn is_free(&self) -> bool {
        self.timing == Timing::FREE
    }
}

#[derive(Clone, Copy, Default)]
pub struct Edge {
    /// The one at its other end.
    pub node: NodeId,
    /// Otherwise it only keeps the order.
    pub carries_value: bool,
}

/// A value that a block reads. Each block has its own.
pub struct UsedValue {
    /// What its last use in the block frees: nothing, if it lives on.
    pub size: Pressure,
    /// How many nodes of the block read it.
    pub uses: u32,
    value: Value,
    last_user: NodeId,
}

pub struct Block {
    pub id: BlockId,
    /// How many instructions at its start are phis, which have no nodes.
    pub phis: usize,
    pub nodes: Range<NodeId>,
    pub values: Range<usize>,
    pub live_out: Pressure,
}

#[derive(Default)]
pub struct Graph {
    /// Those that can be reached, by rank.
    pub blocks: Vec<Block>,
    pub nodes: Vec<Node>,
    pub values: Vec<UsedValue>,
    insts: Vec<InstId>,
    uses: Vec<u32>,
    predecessors: Vec<Edge>,
    successors: Groups<Edge>,
}

fn part<'a, T>(items: &'a [T], range: &Range<u32>) -> &'a [T] {
    &items[range.start as usize..range.end as usize]
}

impl Graph {
    fn reserve(&mut self, insts: usize) {
        self.nodes.reserve(insts);
        self.insts.reserve(insts);
        self.values.reserve(2 * insts);
        self.uses.reserve(3 * insts);
        self.predecessors.reserve(3 * insts);
    }

    /// Puts the instructions of the blocks into these orders of the nodes that become code.
    ///
    /// A free node goes just before the first that needs it, as the allocator may have to gather a tuple there.
    pub fn apply<'a>(&self, function: &mut Function, orders: impl Iterator<Item = &'a [NodeId]>) {
        let mut is_placed = vec![false; self.nodes.len()];
        let mut group: Vec<NodeId> = Vec::new();
        for (block, order) in self.blocks.iter().zip(orders) {
            let insts = &mut function[block.id].insts;
            insts.truncate(block.phis);
            for node in order.iter().copied().chain(block.nodes.clone()) {
                let mut is_new = |node: &NodeId| !std::mem::replace(&mut is_placed[*node as usize], true);
                group.extend(Some(node).filter(&mut is_new));
                let mut next = 0;
                while let Some(&member) = group.get(next) {
                    group.extend(self.predecessors(member).iter().map(|edge| edge.node).filter(&mut is_new));
                    next += 1;
                }
                group.sort_unstable();
                group.drain(..).for_each(|node| insts.extend_from_slice(part(&self.insts, &self[node].insts)));
            }
        }
    }

    /// Indices in `values`, each only once.
    pub fn uses(&self, node: NodeId) -> &[u32] {
        part(&self.uses, &self[node].uses)
    }

    pub fn predecessors(&self, node: NodeId) -> &[Edge] {
        part(&self.predecessors, &self[node].predecessors)
    }

    pub fn successors(&self, node: NodeId) -> &[Edge] {
        self.successors.of(node)
    }

    pub fn new(function: &Function, target: &Subtarget<'_>, cfg: &Cfg) -> Result<Graph, Refusal> {
        let values = Values::new(function, target.tables, cfg)?;
        let mut builder = GraphBuilder {
            function,
            tables: target.tables,
            cfg,
            timings: Timings::new(target),
            values: &values,
            moves: &values.moves,
            graph: Graph::default(),
            ordering: Ordering::default(),
            definers: vec![None; function.regs.len()],
            origins: vec![Origin::default(); values.info.len()],
            phi_inputs: Vec::new(),
            first_value: 0,
            region: 0,
            boundary: None,
        };
        builder.graph.reserve(function.insts.len());
        let mut units = Vec::new();
        for block in &cfg.order[..cfg.reachable as usize] {
            builder.add_block(*block, &mut units);
        }
        builder.count_results();
        builder.find_live_outs()?;

        let mut graph = builder.graph;
        let reversed = (0..graph.nodes.len() as NodeId)
            .flat_map(|node| graph.predecessors(node).iter().map(move |edge| (edge.node, Edge { node, ..*edge })));
        graph.successors = Groups::from_pairs(graph.nodes.len(), reversed);
        Ok(graph)
    }
}

impl Index<NodeId> for Graph {
    type Output = Node;

    #[inline]
    fn index(&self, node: NodeId) -> &Node {
        &self.nodes[node as usize]
    }
}

#[derive(Clone, Copy, Default)]
struct Origin {
    definer: Option<NodeId>,
    /// Its index among the used values, for the last block that has read it.
    used_as: Option<u32>,
    feeds_phi: bool,
}

struct GraphBuilder<'a> {
    function: &'a Function,
    tables: &'a Tables,
    cfg: &'a Cfg,
    timings: Timings<'a>,
    values: &'a Values,
    /// Those whose instructions are still to come.
    moves: &'a [Move],
    graph: Graph,
    ordering: Ordering,
    /// By register.
    definers: Vec<Option<NodeId>>,
    /// By value.
    origins: Vec<Origin>,
    /// Each with the predecessor that it comes from.
    phi_inputs: Vec<(Rank, Value)>,
    /// The first used value of this block.
    first_value: usize,
    /// The first node since the start of the block, or else the last boundary.
    region: NodeId,
    boundary: Option<NodeId>,
}

impl<'a> GraphBuilder<'a> {
    fn size_of(&self, value: Value) -> Pressure {
        if self.values[value].file == File::Sgpr { Pressure::ONE_SCALAR } else { Pressure::ONE_VECTOR }
    }

    #[inline]
    fn values_of(&self, operand: Operand) -> impl Iterator<Item = Value> + use<'a> {
        self.values.dwords_of(operand).iter().map(|dword| dword.value).filter(|value| value.is_defined())
    }

    fn add_block(&mut self, id: BlockId, units: &mut Vec<Unit>) {
        let function = self.function;
        let is_phi = |inst: &&InstId| self.tables.is(function[**inst].opcode, property::PHI);
        let (phis, rest) = function[id].insts.split_at(function[id].insts.iter().take_while(is_phi).count());
        for &[input, from] in phis.iter().flat_map(|phi| function.inputs(*phi).as_chunks::<2>().0) {
            let Some(from) = from.block().map(|from| self.cfg.rank(function, from)) else { continue };
            for value in self.values_of(input) {
                self.origins[value.index()].feeds_phi = true;
                self.phi_inputs.push((from, value));
            }
        }

        let first_node = self.graph.nodes.len() as NodeId;
        (self.first_value, self.region, self.boundary) = (self.graph.values.len(), first_node, None);
        self.ordering.clear();
        units::split(function, self.tables, rest, units);
        let mut first = self.graph.insts.len();
        self.graph.insts.extend_from_slice(rest);
        for unit in units.iter().rev() {
            self.add_node(first..first + unit.length, unit, first_node);
            first += unit.length;
        }
        self.graph.blocks.push(Block {
            id,
            phis: phis.len(),
            nodes: first_node..self.graph.nodes.len() as NodeId,
            values: self.first_value..self.graph.values.len(),
            live_out: Pressure::NONE,
        });
    }

    fn add_node(&mut self, insts: Range<usize>, unit: &Unit, block_start: NodeId) {
        let node = self.graph.nodes.len() as NodeId;
        let (first_use, first_edge) = (self.graph.uses.len() as u32, self.graph.predecessors.len());
        let timings = insts.clone().map(|index| self.add_inst(node, self.graph.insts[index], block_start));
        let timing = timings.fold(Timing::FREE, Timing::max);

        let edges = &mut self.graph.predecessors;
        let mut follow = |node: NodeId| edges.push(Edge { node, carries_value: false });
        if unit.effects.is_boundary {
            let is_followed = |earlier: &NodeId| self.graph.nodes[*earlier as usize].has_successor;
            (self.region..node).filter(|earlier| !is_followed(earlier)).for_each(follow);
            (self.region, self.boundary) = (node, Some(node));
            self.ordering.clear();
        } else {
            let footprint = || Footprint::of(self.function, self.tables, self.graph.insts[insts.start]);
            self.ordering.add(node, unit.effects, footprint, &mut follow);
            if edges[first_edge..].iter().all(|edge| edge.node < self.region) {
                edges.extend(self.boundary.map(|node| Edge { node, carries_value: false }));
            }
        }
        for edge in &self.graph.predecessors[first_edge..] {
            self.graph.nodes[edge.node as usize].has_successor = true;
        }

        self.graph.nodes.push(Node {
            timing,
            insts: insts.start as u32..insts.end as u32,
            uses: first_use..self.graph.uses.len() as u32,
            predecessors: first_edge as u32..self.graph.predecessors.len() as u32,
            ..Node::default()
        });
    }

    /// Adds the edges, uses and results of one of a node's instructions.
    fn add_inst(&mut self, node: NodeId, inst: InstId, block_start: NodeId) -> Timing {
        let only_renames = is_transparent(self.function, inst);
        for &operand in self.function.all_operands(inst) {
            let Some(reg) = operand.reg() else { continue };
            if operand.is_def() {
                self.definers[reg.index()] = Some(node);
            } else if let Some(definer) =
                self.definers[reg.index()].filter(|definer| (block_start..node).contains(definer))
            {
                self.graph.predecessors.push(Edge { node: definer, carries_value: true });
            }
            if !only_renames {
                for value in self.values_of(operand) {
                    if operand.is_def() {
                        self.origins[value.index()].definer = Some(node)
                    } else {
                        self.add_use(node, value)
                    }
                }
            }
        }
        if !only_renames {
            return self.timings.of(self.function, inst);
        }
        let moves;
        (moves, self.moves) = self.moves.split_at(self.moves.iter().take_while(|moved| moved.site == inst).count());
        for moved in moves {
            self.origins[moved.to.value.index()].definer = Some(node);
            let inputs = [Some(moved.from.value), moved.keeps].into_iter().flatten();
            inputs.filter(|input| input.is_defined()).for_each(|input| self.add_use(node, input));
        }
        if moves.is_empty() { Timing::FREE } else { self.timings.of_move() }
    }

    #[inline]
    fn add_use(&mut self, node: NodeId, value: Value) {
        let origin = self.origins[value.index()];
        match origin.used_as.filter(|index| *index as usize >= self.first_value) {
            _ if origin.definer == Some(node) => {}
            Some(index) => {
                let used = &mut self.graph.values[index as usize];
                if std::mem::replace(&mut used.last_user, node) != node {
                    used.uses += 1;
                    self.graph.uses.push(index);
                }
            }
            None => {
                let index = self.graph.values.len() as u32;
                self.graph.values.push(UsedValue { size: self.size_of(value), uses: 1, value, last_user: node });
                self.origins[value.index()].used_as = Some(index);
                self.graph.uses.push(index);
            }
        }
    }

    fn count_results(&mut self) {
        for (value, origin) in (0..).map(Value).zip(&self.origins) {
            let Some(definer) = origin.definer else { continue };
            let (size, node) = (self.size_of(value), &mut self.graph.nodes[definer as usize]);
            node.results += size;
            if origin.used_as.is_none() && !origin.feeds_phi {
                node.unused_results += size;
            }
        }
    }

    fn find_live_outs(&mut self) -> Result<(), Refusal> {
        let homes: Vec<Rank> = self.values.info.iter().map(|info| info.block).collect();
        let used = (0..).zip(&self.graph.blocks).flat_map(|(rank, block)| {
            self.graph.values[block.values.clone()].iter().map(move |used| (rank, used.value))
        });
        let uses = used.chain(self.phi_inputs.iter().copied()).filter(|(rank, value)| homes[value.index()] != *rank);
        let uses: Vec<(u32, Rank)> = uses.map(|(rank, value)| (value.0, rank)).collect();
        let liveness = Liveness::new(self.cfg, &homes, &uses)
            .ok_or_else(|| Refusal::of_function("too many values live through too many blocks"))?;
        let phi_inputs = Groups::new(self.cfg.order.len(), &self.phi_inputs);

        let mut last_live_out_of = vec![Rank::MAX; homes.len()];
        for rank in 0..self.cfg.reachable {
            let live_ins = self.cfg.successors.of(rank).iter().flat_map(|successor| liveness.live_in(*successor));
            let mut live_out = Pressure::NONE;
            for value in live_ins.map(|value| Value(*value)).chain(phi_inputs.of(rank).iter().copied()) {
                if std::mem::replace(&mut last_live_out_of[value.index()], rank) != rank {
                    live_out += self.size_of(value);
                }
            }
            let block = &mut self.graph.blocks[rank as usize];
            block.live_out = live_out;
            for used in &mut self.graph.values[block.values.clone()] {
                if last_live_out_of[used.value.index()] == rank {
                    used.size = Pressure::NONE;
                }
            }
        }
        Ok(())
    }
}
