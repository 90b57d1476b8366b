//! Decides where lanes are switched off and on again, and which flow blocks that takes.
//!
//! The blocks are visited in order. Each edge of the new graph that has no end yet is a *bundle*, which knows the
//! targets that its lanes are bound for. A uniform branch starts two bundles, and a divergent one a single bundle
//! with two targets. If every bundle for a block has no other target, they simply end there. Otherwise they meet
//! in a flow block, which lets the block's own lanes in and opens a *region*, while the others skip it. When the
//! order leaves what that block dominates, the region's bundles meet the skipping one in another flow block, which
//! switches the lanes on again. The idea of open edges is from Nicolai Hähnle's reconverging control-flow graphs.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use smallvec::SmallVec;

use super::order::{Order, Target, VisitKind};
use super::plan::{Approach, Arrival, Ending, Node, NodeId, Plan, Route, RouteId};
use super::{Budget, Graph};
use crate::analysis::Rank;
use crate::engine::Refusal;
use crate::mir::Function;

/// Each target costs a phi at the end of each region that it lies beyond, which is quadratic for a long row of early
/// exits. So once `MOST_FAR_TARGETS` lie beyond `FAR_REGIONS` or more, those regions are closed early.
const FAR_REGIONS: usize = 4;
const MOST_FAR_TARGETS: usize = 6;
/// Each open region keeps a mask in SGPRs, and a row of exits to one join would open one for each. So this many that
/// end in one place are closed early.
const LONGEST_ROW: usize = 32;
/// Each target also costs a phi input for each edge into a flow block. So bundles that are many, and bound for many
/// targets, meet in a tree of flow blocks with this many edges each.
const WIDEST_MERGE: usize = 8;

type BundleId = usize;

#[derive(Debug, Default)]
struct Bundle {
    from: NodeId,
    /// Which of that node's successors it is.
    side: usize,
    /// Empty once the bundle has ended.
    routes: IndexMap<Target, RouteId, FxBuildHasher>,
    /// The target of just those lanes that skipped the region which `from` closes.
    else_target: Option<Target>,
}

struct Region {
    skipping: BundleId,
    end: Target,
    /// Where the region's own bundles start in `Planner::open`.
    first_open: usize,
}

struct Loop {
    header: NodeId,
    first_open: usize,
    first_region: usize,
}

struct Planner<'a> {
    plan: Plan,
    order: &'a Order,
    budget: &'a mut Budget,
    bundles: Vec<Bundle>,
    /// The bundles in the order of their making. Those that have ended are dropped lazily.
    open: Vec<BundleId>,
    /// By target: the bundles that have held lanes for it.
    incoming: Vec<SmallVec<[BundleId; 2]>>,
    regions: Vec<Region>,
    loops: Vec<Loop>,
    far_targets: Vec<Target>,
}

pub fn plan(function: &Function, graph: &Graph, order: &Order, budget: &mut Budget) -> Result<Plan, Refusal> {
    let mut planner = Planner {
        plan: Plan { approaches: vec![Approach::default(); order.visits.len()], ..Plan::default() },
        order,
        budget,
        bundles: Vec::new(),
        open: Vec::new(),
        incoming: vec![SmallVec::new(); order.visits.len()],
        regions: Vec::new(),
        loops: Vec::new(),
        far_targets: Vec::new(),
    };
    for (target, visit) in order.visits.iter().enumerate() {
        planner.close_regions_before(target)?;
        if visit.kind == VisitKind::Repeat {
            planner.repeat(target)?;
            continue;
        }
        let node = planner.enter(target)?;
        if graph.cfg.successors.of(visit.block).is_empty() && !planner.regions.is_empty() {
            let inst = function[graph.cfg.order[visit.block as usize]].insts.last().copied();
            return Err(Refusal { inst, cause: "only some of the lanes would leave the function here".to_owned() });
        }
        planner.leave(function, graph, node, visit.block);
    }
    Ok(planner.plan)
}

impl Planner<'_> {
    fn add_node(&mut self, block: Option<Rank>) -> NodeId {
        let predecessors = SmallVec::new();
        self.plan.nodes.push(Node { block, restores: None, ending: Ending::Jump, successors: [0; 2], predecessors });
        self.plan.nodes.len() - 1
    }

    fn add_bundle(&mut self, from: NodeId, side: usize) -> BundleId {
        self.open.push(self.bundles.len());
        self.bundles.push(Bundle { from, side, ..Bundle::default() });
        self.bundles.len() - 1
    }

    fn add_route(&mut self, bundle: BundleId, target: Target, route: Route) {
        let id = self.plan.routes.len();
        self.plan.routes.push(route);
        self.plan.approaches[target].routes.push(id);
        if self.bundles[bundle].routes.insert(target, id).is_none() {
            self.incoming[target].push(bundle);
        }
    }

    /// The two edges of a uniform branch are connected one after the other if they end in one node.
    fn connect(&mut self, from: NodeId, side: usize, to: NodeId) {
        self.plan.nodes[from].successors[side] = to;
        if self.plan.nodes[to].predecessors.last() != Some(&from) {
            self.plan.nodes[to].predecessors.push(from);
        }
    }

    fn take_incoming(&mut self, target: Target) -> SmallVec<[BundleId; 2]> {
        let mut incoming = std::mem::take(&mut self.incoming[target]);
        incoming.retain(|bundle| !self.bundles[*bundle].routes.is_empty());
        incoming
    }

    fn take_open(&mut self, first: usize) -> SmallVec<[BundleId; 2]> {
        self.open.drain(first..).filter(|bundle| !self.bundles[*bundle].routes.is_empty()).collect()
    }

    fn are_undivided(&self, bundles: &[BundleId]) -> bool {
        bundles.iter().all(|bundle| self.bundles[*bundle].routes.len() == 1)
    }

    /// Takes the lanes for `target` out of a bundle, and leads them from its node to `to`.
    fn deliver(&mut self, bundle: BundleId, target: Target, side: usize, to: NodeId) -> RouteId {
        let from = self.bundles[bundle].from;
        let route = self.bundles[bundle].routes.swap_remove(&target).unwrap_or_default();
        self.plan.approaches[target].arrivals.push(Arrival { from, route, is_alone: true });
        self.connect(from, side, to);
        route
    }

    /// Ends bundles in a flow block, from which `onward` takes their lanes on.
    ///
    /// If `onward` has lanes already, they come from a node that dominates the flow block. So their routes stay as
    /// they are, unless other lanes join them.
    fn merge(&mut self, bundles: &[BundleId], flow: NodeId, onward: BundleId) -> Result<(), Refusal> {
        let mut arrivals: IndexMap<Target, SmallVec<[Arrival; 2]>, FxBuildHasher> = IndexMap::default();
        let mut bundles: SmallVec<[BundleId; 4]> = bundles.into();
        bundles.sort_unstable_by_key(|bundle| self.bundles[*bundle].from);
        let sources: SmallVec<[NodeId; 4]> = bundles.iter().map(|bundle| self.bundles[*bundle].from).collect();
        for (index, bundle) in bundles.into_iter().enumerate() {
            let Bundle { from, side, routes, .. } = std::mem::take(&mut self.bundles[bundle]);
            self.connect(from, side, flow);
            let has_twin = sources[..index].last() == Some(&from) || sources.get(index + 1) == Some(&from);
            let is_alone = routes.len() == 1 && !has_twin;
            for (target, route) in routes {
                arrivals.entry(target).or_default().push(Arrival { from, route, is_alone });
            }
        }
        self.budget.spend(arrivals.len() * sources.len())?;
        let (from, is_alone) = (self.bundles[onward].from, self.bundles[onward].routes.len() == 1);
        let only_target = self.bundles[onward].routes.keys().next().copied().filter(|_| is_alone);
        self.bundles[onward].else_target = only_target.filter(|target| !arrivals.contains_key(target));
        for (target, mut arrivals) in arrivals {
            arrivals.extend(self.bundles[onward].routes.get(&target).map(|&route| Arrival { from, route, is_alone }));
            self.add_route(onward, target, Route::Merge { flow, arrivals });
        }
        (self.bundles[onward].from, self.bundles[onward].side) = (flow, 0);
        Ok(())
    }

    /// One bundle for all the lanes of these. If it has several targets, its node is free to branch.
    fn gather(&mut self, bundles: &[BundleId]) -> Result<BundleId, Refusal> {
        if let [only] = *bundles {
            return Ok(only);
        }
        let bundles = self.narrowed(bundles.into())?;
        let flow = self.add_node(None);
        let onward = self.add_bundle(flow, 0);
        self.merge(&bundles, flow, onward)?;
        Ok(onward)
    }

    /// Bundles for the same lanes, few enough to end in one flow block.
    fn narrowed(&mut self, mut bundles: SmallVec<[BundleId; 2]>) -> Result<SmallVec<[BundleId; 2]>, Refusal> {
        while bundles.len() > WIDEST_MERGE {
            let targets: FxHashSet<Target> =
                bundles.iter().flat_map(|bundle| self.bundles[*bundle].routes.keys().copied()).collect();
            if targets.len() <= WIDEST_MERGE {
                break;
            }
            bundles = bundles.chunks(WIDEST_MERGE).map(|group| self.gather(group)).collect::<Result<_, _>>()?;
        }
        Ok(bundles)
    }

    fn close_regions_before(&mut self, target: Target) -> Result<(), Refusal> {
        let mut end = target;
        if self.far_targets.len() >= MOST_FAR_TARGETS {
            end = self.far_targets.drain(..).fold(end, Target::max);
        }
        let first = self.loops.last().map_or(0, |current| current.first_region);
        if let Some([outer, .., inner]) = self.regions[first..].last_chunk::<LONGEST_ROW>()
            && outer.end == inner.end
        {
            end = end.max(outer.end);
        }
        while self.regions.len() > first
            && let Some(region) = self.regions.pop_if(|region| region.end <= end)
        {
            let inside = self.take_open(region.first_open);
            let inside = self.narrowed(inside)?;
            let (opener, flow) = (self.bundles[region.skipping].from, self.add_node(None));
            self.plan.nodes[flow].restores = Some(opener);
            self.connect(opener, 1, flow);
            self.merge(&inside, flow, region.skipping)?;
        }
        Ok(())
    }

    /// Brings the lanes for a block to it, and gives its node.
    fn enter(&mut self, target: Target) -> Result<NodeId, Refusal> {
        let visit = self.order.visits[target];
        let incoming = self.take_incoming(target);
        let node = if self.are_undivided(&incoming) {
            self.enter_together(target, &incoming)
        } else {
            let bundle = self.gather(&incoming)?;
            self.open_region(target, bundle)
        };
        if visit.kind == VisitKind::Header {
            self.loops.push(Loop { header: node, first_open: self.open.len(), first_region: self.regions.len() });
        }
        Ok(node)
    }

    fn enter_together(&mut self, target: Target, incoming: &[BundleId]) -> NodeId {
        let visit = self.order.visits[target];
        // A flow block that could only jump to the block becomes the block. A header would run it too often.
        if let [only] = *incoming
            && let Bundle { from, .. } = self.bundles[only]
            && self.plan.nodes[from].block.is_none()
            && visit.kind == VisitKind::Block
        {
            let routes = self.bundles[only].routes.drain(..);
            self.plan.approaches[target].arrivals.extend(routes.map(|(_, route)| Arrival {
                from,
                route,
                is_alone: true,
            }));
            self.plan.nodes[from].block = Some(visit.block);
            return from;
        }
        let node = self.add_node(Some(visit.block));
        for &bundle in incoming {
            self.deliver(bundle, target, self.bundles[bundle].side, node);
        }
        node
    }

    fn open_region(&mut self, target: Target, bundle: BundleId) -> NodeId {
        let visit = self.order.visits[target];
        let (opener, node) = (self.bundles[bundle].from, self.add_node(Some(visit.block)));
        let route = self.deliver(bundle, target, 0, node);
        let is_for_skipped = self.bundles[bundle].else_target == Some(target);
        let restored = self.plan.nodes[opener].restores;
        match restored.filter(|earlier| is_for_skipped && matches!(self.plan.nodes[*earlier].ending, Ending::If(_))) {
            Some(earlier) => {
                (self.plan.nodes[opener].restores, self.plan.nodes[opener].ending) = (None, Ending::Else(earlier))
            }
            None => self.plan.nodes[opener].ending = Ending::If(route),
        }
        self.regions.push(Region { skipping: bundle, end: visit.end, first_open: self.open.len() });
        node
    }

    /// Starts the bundles for the edges out of a block.
    fn leave(&mut self, function: &Function, graph: &Graph, node: NodeId, block: Rank) {
        let Some(branch) = graph.branches[block as usize] else {
            match graph.cfg.successors.of(block).first() {
                Some(&to) => {
                    let bundle = self.add_bundle(node, 0);
                    self.add_edge(bundle, block, 0, to);
                }
                None => self.plan.nodes[node].ending = Ending::Exit,
            }
            return;
        };
        let mut bundles = [self.add_bundle(node, 0); 2];
        if !branch.is_divergent {
            self.plan.nodes[node].ending = Ending::Branch(branch.condition);
            bundles[1] = self.add_bundle(node, 1);
        }
        for (side, to) in branch.targets.into_iter().enumerate() {
            self.add_edge(bundles[side], block, side, graph.cfg.rank(function, to));
        }
    }

    fn add_edge(&mut self, bundle: BundleId, from: Rank, side: usize, to: Rank) {
        let target = self.order.target(from, to);
        let first = self.loops.last().map_or(0, |current| current.first_region);
        let is_far = self.regions[first..].iter().nth_back(FAR_REGIONS - 1).is_some_and(|region| region.end <= target);
        if is_far && self.incoming[target].is_empty() {
            self.far_targets.push(target);
        }
        self.add_route(bundle, target, Route::Edge { from, side });
    }

    /// Ends a loop. If some lanes may go round while others leave, all its edges pass one latch.
    fn repeat(&mut self, target: Target) -> Result<(), Refusal> {
        let Some(Loop { header, first_open, .. }) = self.loops.pop() else { return Ok(()) };
        let incoming = self.take_incoming(target);
        if self.are_undivided(&incoming) {
            for bundle in incoming {
                self.deliver(bundle, target, self.bundles[bundle].side, header);
            }
            return Ok(());
        }
        let inside = self.take_open(first_open);
        let bundle = self.gather(&inside)?;
        self.open.truncate(first_open);
        self.open.push(bundle);
        let latch = self.bundles[bundle].from;
        self.plan.nodes[latch].ending = Ending::Loop(self.deliver(bundle, target, 1, header));
        let exit = self.add_node(None);
        self.plan.nodes[exit].restores = Some(latch);
        self.connect(latch, 0, exit);
        (self.bundles[bundle].from, self.bundles[bundle].else_target) = (exit, None);
        Ok(())
    }
}
