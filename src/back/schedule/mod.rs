//! Orders each block, and chooses the occupancy that the registers are allocated for.
//!
//! More waves hide more latency, so occupancy comes first. A block whose source order needs more registers than the
//! highest occupancy leaves is compacted, and the block that then needs most decides. All registers of that occupancy
//! are there for the taking, and each block uses them to start its loads early and to keep dependent instructions apart.

mod compact;
mod effects;
mod graph;
mod latency;
mod ordering;
mod pressure;
mod timing;
mod units;

use std::cmp::Reverse;

use compact::{Compactor, Rule};
use graph::{Block, Graph, NodeId};
use latency::ListScheduler;
use pressure::{Pressure, Profile};

use crate::engine::{Context, Log, Refusal};
use crate::mir::Function;
use crate::tables::builtin::setting;
use crate::target::Budget;

/// The SGPRs that the allocator keeps for itself, or loses to alignment.
const SPARE_SGPRS: i32 = 10;
/// A block may always have this many more SGPRs than it needs, or no sum with a carry could move.
const CARRY_SGPRS: i32 = 2;

/// How much a dword of each kind counts when VGPRs are short, and when SGPRs are.
const FOR_VGPRS: Pressure = Pressure { scalar: 1, vector: 4 };
const FOR_SGPRS: Pressure = Pressure { scalar: 1, vector: 1 };

/// An order of the nodes of a block that become code.
struct Order {
    nodes: Vec<NodeId>,
    peak: Pressure,
}

pub fn run(function: &mut Function, cx: Context<'_>, _: &mut Log) -> Result<(), Refusal> {
    let budget = Budget::new(&function.info, cx.target);
    let graph = Graph::new(function, cx.target, cx.cfg)?;
    let mut profile = Profile::new(&graph);
    let (bases, waves) = choose_bases(&graph, &mut profile, &budget);
    function.info.registers.waves = Some(waves);

    let mut limit = registers_for(&budget, waves);
    limit.scalar = limit.scalar.min(cx.target.setting(setting::FREE_SGPRS) as i32);
    if !function.info.is_entry {
        // It would have to save any more, and they would count for each of its callers.
        let needed = bases.iter().map(|base| base.peak.vector).max().unwrap_or(0);
        limit.vector = limit.vector.min(needed.max(cx.target.setting(setting::CALLEE_VGPRS) as i32));
    }
    let mut scheduler = ListScheduler::new(&graph, profile);
    for (block, base) in graph.blocks.iter().zip(&bases).filter(|(_, base)| base.nodes.len() > 1) {
        let limit = Pressure { scalar: limit.scalar.max(base.peak.scalar + CARRY_SGPRS), ..limit };
        let insts = &mut function[block.id].insts;
        insts.truncate(block.phis);
        insts.extend(scheduler.order(block, &base.nodes, limit).iter().flat_map(|node| graph.insts(*node)));
    }
    Ok(())
}

/// The pressure up to which a SIMD holds this many waves, and nothing is spilled.
fn registers_for(budget: &Budget, waves: u32) -> Pressure {
    Pressure { scalar: budget.sgprs as i32 - SPARE_SGPRS, vector: budget.vgprs_for(waves).min(budget.vgprs) as i32 }
}

/// For each block the order to start from, and the occupancy that all of these allow.
fn choose_bases(graph: &Graph, profile: &mut Profile, budget: &Budget) -> (Vec<Order>, u32) {
    let source_order = |block: &Block| {
        let nodes: Vec<NodeId> = block.nodes.clone().filter(|node| !graph[*node].is_free()).collect();
        Order { peak: profile.measure(graph, block, &nodes), nodes }
    };
    let mut bases: Vec<Order> = graph.blocks.iter().map(source_order).collect();
    let mut waves = budget.most_waves;
    let mut crowded: Vec<usize> =
        (0..bases.len()).filter(|index| !bases[*index].peak.fits(registers_for(budget, waves))).collect();
    // Once one block has cost a wave, others may fit as they are.
    crowded.sort_by_key(|index| Reverse(bases[*index].peak.vector));
    let mut compactor = None;
    for index in crowded {
        let (block, base, goal) = (&graph.blocks[index], &mut bases[index], registers_for(budget, waves));
        // A VGPR holds the SGPRs that are spilled, but each costs instructions.
        let excess = |peak: Pressure| 2 * (peak.vector - goal.vector).max(0) + (peak.scalar - goal.scalar).max(0);
        let mut weights = FOR_VGPRS;
        for rule in Rule::ALL {
            if base.peak.fits(goal) {
                break;
            }
            if base.peak.scalar > goal.scalar {
                weights = FOR_SGPRS;
            }
            let nodes = compactor.get_or_insert_with(|| Compactor::new(graph)).order(block, rule, weights);
            let peak = profile.measure(graph, block, &nodes);
            if peak.scalar > goal.scalar {
                weights = FOR_SGPRS;
            }
            if excess(peak) < excess(base.peak) {
                *base = Order { nodes, peak };
            }
        }
        waves = waves.min(budget.waves_with((base.peak.vector as u32).min(budget.vgprs))).max(budget.least_waves);
    }
    (bases, waves)
}
