//! Writes a plan into the function: its branches, the intrinsics that mask `exec`, and the phis along each route.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::additions::{Additions, Input, Inputs, Place};
use super::order::{Order, VisitKind};
use super::plan::{Approach, Arrival, Ending, NodeId, Plan, Route, RouteId};
use super::{Budget, Graph};
use crate::analysis::{Cfg, Rank};
use crate::engine::Refusal;
use crate::mir::{BlockId, CERTAIN, Edge, Function, InstId, Operand, PhiInput, VReg, ops};
use crate::tables::Ty;
use crate::tables::builtin::op;
use crate::target::Subtarget;

/// How likely a masked loop is taken to end after an iteration. LLVM guesses the same.
const LOOP_EXIT_PROBABILITY: u32 = CERTAIN / 32;

/// A phi of the old graph.
struct OldPhi {
    inst: InstId,
    /// By the rank of the predecessor.
    inputs: FxHashMap<Rank, VReg>,
    new_inputs: Vec<PhiInput>,
}

/// The results of the intrinsic that ends a node.
#[derive(Clone, Copy)]
struct Masking {
    /// What the branch tests.
    flag: VReg,
    /// The lanes that wait.
    saved: VReg,
}

struct Wirer<'a> {
    additions: Additions<'a>,
    graph: &'a Graph,
    plan: &'a Plan,
    /// By node.
    blocks: Vec<BlockId>,
    /// By route: its value for the phi or condition in hand.
    values: Vec<Option<VReg>>,
    /// By node, while the inputs of one phi are gathered.
    arriving: Vec<Option<Option<VReg>>>,
    /// False and true.
    booleans: [Option<VReg>; 2],
}

/// Gives the new graph.
pub fn wire(
    function: &mut Function,
    target: &Subtarget<'_>,
    graph: &Graph,
    order: &Order,
    plan: &Plan,
    budget: &mut Budget,
) -> Result<Cfg, Refusal> {
    let mut old_phis: Vec<Vec<OldPhi>> =
        graph.cfg.order.iter().map(|block| detach_phis(function, &graph.cfg, *block)).collect();
    let blocks = lay_out(function, graph, plan);
    let mask_type = Ty::scalar(target.wave_size());
    let maskings: Vec<Option<Masking>> =
        (0..plan.nodes.len()).map(|node| end_node(function, plan, &blocks, node, mask_type)).collect();
    let cfg = Cfg::new(function);
    let mut wirer = Wirer {
        additions: Additions::new(function, target, &cfg, budget),
        graph,
        plan,
        blocks,
        values: vec![None; plan.routes.len()],
        arriving: vec![None; plan.nodes.len()],
        booleans: [None; 2],
    };
    for (visit, approach) in order.visits.iter().zip(&plan.approaches) {
        for phi in &mut old_phis[visit.block as usize] {
            wirer.feed_phi(phi, approach, visit.kind)?;
        }
    }
    for node in 0..plan.nodes.len() {
        wirer.mask_lanes(node, &maskings)?;
    }
    wirer.additions.finish();
    Ok(cfg)
}

fn detach_phis(function: &mut Function, cfg: &Cfg, block: BlockId) -> Vec<OldPhi> {
    let phis: SmallVec<[InstId; 8]> = function.phis(block).into();
    let detach = |inst| {
        let inputs = function.phi_inputs(inst).map(|input| (cfg.rank(function, input.from), input.value)).collect();
        function.set_phi_inputs(inst, &[]);
        OldPhi { inst, inputs, new_inputs: Vec::new() }
    };
    phis.into_iter().map(detach).collect()
}

/// Gives each node's block.
fn lay_out(function: &mut Function, graph: &Graph, plan: &Plan) -> Vec<BlockId> {
    let mut blocks: Vec<BlockId> = Vec::with_capacity(plan.nodes.len());
    for node in &plan.nodes {
        blocks.push(node.block.map_or_else(
            || {
                let flow = function.new_block();
                function[flow].line = function[blocks[node.predecessors[0]]].line;
                flow
            },
            |rank| graph.cfg.order[rank as usize],
        ));
    }
    function.set_layout(blocks.clone());
    blocks
}

fn end_node(function: &mut Function, plan: &Plan, blocks: &[BlockId], node: NodeId, mask_type: Ty) -> Option<Masking> {
    let block = blocks[node];
    let [first, second] = plan.nodes[node].successors.map(|successor| blocks[successor]);
    let branch = |function: &mut Function, condition: VReg, probability: u32| {
        function.end_with_branch(block, condition, first, second);
        if first != second {
            let edges = [Edge { to: first, probability }, Edge { to: second, probability: CERTAIN - probability }];
            function.set_successors(block, edges);
        }
    };
    let probability = match plan.nodes[node].ending {
        Ending::Exit => return None,
        Ending::Jump => {
            function.end_with_jump(block, first);
            return None;
        }
        Ending::Branch(condition) => {
            branch(function, condition, probability_of_branching(function, block));
            return None;
        }
        Ending::If(_) | Ending::Else(_) => CERTAIN / 2,
        Ending::Loop(_) => LOOP_EXIT_PROBABILITY,
    };
    let masking = Masking { flag: function.new_reg(Ty::S1), saved: function.new_reg(mask_type) };
    branch(function, masking.flag, probability);
    Some(masking)
}

/// That of the edge which the block's `G_BRCOND` names.
fn probability_of_branching(function: &Function, block: BlockId) -> u32 {
    let branch = function[block].insts.iter().rev().find(|inst| function[**inst].opcode == op::G_BRCOND);
    let to = branch.and_then(|branch| function.inputs(*branch)[1].block());
    let edge = function[block].successors().iter().find(|edge| Some(edge.to) == to);
    edge.map_or(CERTAIN / 2, |edge| edge.probability.min(CERTAIN))
}

impl Wirer<'_> {
    /// The value at the start of a flow block, which is `otherwise` on the edges that are not among `arrivals`.
    fn merge(
        &mut self,
        flow: NodeId,
        arrivals: &[Arrival],
        otherwise: Option<VReg>,
        mut value_of: impl FnMut(&mut Self, Arrival) -> Option<VReg>,
    ) -> Result<Option<VReg>, Refusal> {
        for arrival in arrivals {
            self.arriving[arrival.from] = Some(value_of(self, *arrival));
        }
        let input =
            |from: &NodeId| Input { from: self.blocks[*from], value: self.arriving[*from].take().unwrap_or(otherwise) };
        let inputs: Inputs = self.plan.nodes[flow].predecessors.iter().map(input).collect();
        self.additions.merge(self.blocks[flow], inputs)
    }

    /// Carries a phi's inputs along the routes to its block.
    fn feed_phi(&mut self, phi: &mut OldPhi, approach: &Approach, kind: VisitKind) -> Result<(), Refusal> {
        let plan = self.plan;
        for &route in &approach.routes {
            self.values[route] = match &plan.routes[route] {
                Route::Edge { from, .. } => {
                    let function = &self.additions.builder.f;
                    let value = phi.inputs.get(from).map(|value| function.resolve(*value));
                    value.filter(|value| function[*value].def_opcode != op::G_IMPLICIT_DEF)
                }
                Route::Merge { flow, arrivals } => {
                    self.merge(*flow, arrivals, None, |wirer, arrival| wirer.values[arrival.route])?
                }
            };
        }
        let Some(result) = self.additions.builder.f.results(phi.inst)[0].reg() else { return Ok(()) };
        let ty = self.additions.builder.ty(result);
        for arrival in &approach.arrivals {
            let value = self.additions.or_undef(self.values[arrival.route], ty);
            phi.new_inputs.push(PhiInput { value, from: self.blocks[arrival.from] });
        }
        let function = &mut *self.additions.builder.f;
        match (kind, &phi.new_inputs[..]) {
            (VisitKind::Header, _) => {}
            (VisitKind::Block, [only]) => {
                function.erase(phi.inst);
                function.alias(result, only.value);
            }
            (_, inputs) => function.set_phi_inputs(phi.inst, inputs),
        }
        Ok(())
    }

    fn boolean(&mut self, value: bool) -> VReg {
        let operand = Operand::Int { bits: 1, value: -i64::from(value) };
        *self.booleans[usize::from(value)]
            .get_or_insert_with(|| self.additions.build_in_entry(op::G_CONSTANT, Ty::S1, &[operand]))
    }

    /// A condition, for the end of `node`, that is `on_route` for the lanes of a route and the opposite for the others.
    fn condition(&mut self, route: RouteId, on_route: bool, node: NodeId) -> Result<VReg, Refusal> {
        let plan = self.plan;
        let mut needed = vec![route];
        let mut next = 0;
        while let Some(&route) = needed.get(next) {
            if let Route::Merge { arrivals, .. } = &plan.routes[route] {
                needed.extend(arrivals.iter().filter(|arrival| !arrival.is_alone).map(|arrival| arrival.route));
            }
            next += 1;
        }
        for route in needed.into_iter().rev() {
            if let Route::Merge { flow, arrivals } = &plan.routes[route] {
                let otherwise =
                    (arrivals.len() < plan.nodes[*flow].predecessors.len()).then(|| self.boolean(!on_route));
                self.values[route] = self.merge(*flow, arrivals, otherwise, |wirer, arrival| {
                    Some(if arrival.is_alone {
                        wirer.boolean(on_route)
                    } else {
                        wirer.known_condition(arrival.route, on_route, arrival.from)
                    })
                })?;
            }
        }
        Ok(self.known_condition(route, on_route, node))
    }

    /// As `condition`, once the phis that it takes are there.
    fn known_condition(&mut self, route: RouteId, on_route: bool, node: NodeId) -> VReg {
        if let Route::Edge { from, side } = self.plan.routes[route]
            && let Some(branch) = self.graph.branches[from as usize]
        {
            let condition = self.additions.builder.f.resolve(branch.condition);
            if (side == 0) == on_route {
                return condition;
            }
            let inputs = [condition.into(), self.boolean(true).into()];
            return self.additions.build(self.blocks[node], Place::End, op::G_XOR, Ty::S1, &inputs);
        }
        self.additions.or_undef(self.values[route], Ty::S1)
    }

    fn mask_lanes(&mut self, node: NodeId, maskings: &[Option<Masking>]) -> Result<(), Refusal> {
        let (block, ending) = (self.blocks[node], self.plan.nodes[node].ending);
        if let Some(earlier) = self.plan.nodes[node].restores.and_then(|opener| maskings[opener]) {
            self.additions.emit(block, Place::Start, op::AMDGCN_END_CF, &[], ops![earlier.saved]);
        }
        let Some(Masking { flag, saved }) = maskings[node] else { return Ok(()) };
        match ending {
            Ending::If(route) => {
                let enters = self.condition(route, true, node)?;
                self.additions.emit(block, Place::Branch, op::AMDGCN_IF, ops![flag, saved], ops![enters]);
            }
            Ending::Else(opener) => {
                let waiting = maskings[opener].map(|earlier| Operand::from(earlier.saved));
                self.additions.emit(block, Place::Branch, op::AMDGCN_ELSE, ops![flag, saved], waiting.as_slice());
            }
            Ending::Loop(route) => {
                let (leaves, left) = (self.condition(route, false, node)?, self.lanes_left_before(node, saved));
                self.additions.emit(block, Place::Branch, op::AMDGCN_IF_BREAK, ops![saved], ops![leaves, left]);
                self.additions.emit(block, Place::Branch, op::AMDGCN_LOOP, ops![flag], ops![saved]);
            }
            Ending::Exit | Ending::Jump | Ending::Branch(_) => {}
        }
        Ok(())
    }

    /// The mask of the lanes that have left a loop in earlier iterations.
    fn lanes_left_before(&mut self, latch: NodeId, saved: VReg) -> VReg {
        let (header, ty) = (self.plan.nodes[latch].successors[1], self.additions.builder.ty(saved));
        let zero = Operand::Int { bits: ty.bits(), value: 0 };
        let mut inputs: SmallVec<[Operand; 4]> = SmallVec::new();
        for &from in &self.plan.nodes[header].predecessors {
            let block = self.blocks[from];
            let mask = if from == latch {
                saved
            } else {
                self.additions.build(block, Place::End, op::G_CONSTANT, ty, &[zero])
            };
            inputs.extend_from_slice(ops![mask, block]);
        }
        self.additions.build(self.blocks[header], Place::Phi, op::G_PHI, ty, &inputs)
    }
}
