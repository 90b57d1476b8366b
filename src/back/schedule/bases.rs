//! Chooses for each block the order that the list scheduler starts from: that of the source, unless it costs a wave.

use std::cmp::Reverse;

use super::compact::{Compactor, Rule};
use super::graph::{Block, Graph, NodeId};
use super::pressure::{Pressure, Profile};
use crate::target::Budget;

/// How much a dword of each kind counts when VGPRs are short, and when SGPRs are.
const FOR_VGPRS: Pressure = Pressure { scalar: 1, vector: 4 };
const FOR_SGPRS: Pressure = Pressure { scalar: 1, vector: 1 };

/// An order of the nodes of a block that become code.
pub struct Order {
    pub nodes: Vec<NodeId>,
    pub peak: Pressure,
}

pub struct Bases {
    /// By rank.
    pub orders: Vec<Order>,
    /// The most that any of them needs.
    pub vgprs: i32,
    /// The occupancy that they allow, and that which the source does.
    pub waves: u32,
    pub source_waves: u32,
}

impl Bases {
    pub fn new(graph: &Graph, profile: &mut Profile, budget: &Budget) -> Bases {
        let waves_with = |vgprs: i32| budget.waves_with((vgprs as u32).min(budget.vgprs)).max(budget.least_waves);
        let most_vgprs = |orders: &[Order]| orders.iter().map(|order| order.peak.vector).max().unwrap_or(0);
        let source_order = |block: &Block| {
            let nodes: Vec<NodeId> = block.nodes.clone().filter(|node| !graph[*node].is_free()).collect();
            Order { peak: profile.measure(graph, block, &nodes), nodes }
        };
        let mut orders: Vec<Order> = graph.blocks.iter().map(source_order).collect();
        let source_waves = waves_with(most_vgprs(&orders));

        // No order changes what is live between blocks.
        let mut waves = waves_with(graph.blocks.iter().map(|block| block.live_out.vector).max().unwrap_or(0));
        let goal = Pressure::allowed(budget, waves);
        let mut crowded: Vec<usize> = (0..orders.len()).filter(|block| !orders[*block].peak.fits(goal)).collect();
        if !crowded.is_empty() {
            let mut compactor = Compactor::new(graph);
            // Once one block has cost a wave, others may fit as they are.
            crowded.sort_by_key(|block| Reverse(orders[*block].peak.vector));
            for block in crowded {
                let (order, goal) = (&mut orders[block], Pressure::allowed(budget, waves));
                order.compact(graph, &graph.blocks[block], goal, &mut compactor, profile);
                waves = waves.min(waves_with(order.peak.vector));
            }
        }
        Bases { vgprs: most_vgprs(&orders), orders, waves, source_waves }
    }
}

impl Order {
    /// Tries one rule after another, until the pressure is down to `goal`.
    fn compact(
        &mut self,
        graph: &Graph,
        block: &Block,
        goal: Pressure,
        compactor: &mut Compactor<'_>,
        profile: &mut Profile,
    ) {
        // An SGPR that does not fit goes to a lane, and a VGPR to memory, or it costs a wave.
        let excess = |peak: Pressure| 2 * (peak.vector - goal.vector).max(0) + (peak.scalar - goal.scalar).max(0);
        let mut lacks_sgprs = self.peak.scalar > goal.scalar;
        for rule in Rule::ALL {
            if self.peak.fits(goal) {
                break;
            }
            let nodes = compactor.order(block, rule, if lacks_sgprs { FOR_SGPRS } else { FOR_VGPRS });
            let peak = profile.measure(graph, block, &nodes);
            lacks_sgprs |= peak.scalar > goal.scalar;
            if excess(peak) < excess(self.peak) {
                *self = Order { nodes, peak };
            }
        }
    }
}
