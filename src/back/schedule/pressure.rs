//! How many registers an order of a block needs.

use std::ops::{Add, AddAssign, Neg, Sub, SubAssign};

use super::graph::{Block, Graph, NodeId};
use crate::target::Budget;

/// The SGPRs that the allocator keeps for itself, or loses to alignment.
const SPARE_SGPRS: i32 = 10;

/// A number of dwords in each kind of register.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pressure {
    pub scalar: i32,
    pub vector: i32,
}

impl Pressure {
    pub const NONE: Pressure = Pressure { scalar: 0, vector: 0 };
    pub const ONE_SCALAR: Pressure = Pressure { scalar: 1, vector: 0 };
    pub const ONE_VECTOR: Pressure = Pressure { scalar: 0, vector: 1 };

    /// The most with which a SIMD holds this many waves, and nothing is spilled.
    pub fn allowed(budget: &Budget, waves: u32) -> Pressure {
        Pressure { scalar: budget.sgprs as i32 - SPARE_SGPRS, vector: budget.vgprs_for(waves).min(budget.vgprs) as i32 }
    }

    pub fn max(self, other: Pressure) -> Pressure {
        Pressure { scalar: self.scalar.max(other.scalar), vector: self.vector.max(other.vector) }
    }

    pub fn fits(self, limit: Pressure) -> bool {
        self.scalar <= limit.scalar && self.vector <= limit.vector
    }
}

impl Add for Pressure {
    type Output = Pressure;

    fn add(self, other: Pressure) -> Pressure {
        Pressure { scalar: self.scalar + other.scalar, vector: self.vector + other.vector }
    }
}

impl Neg for Pressure {
    type Output = Pressure;

    fn neg(self) -> Pressure {
        Pressure { scalar: -self.scalar, vector: -self.vector }
    }
}

impl Sub for Pressure {
    type Output = Pressure;

    fn sub(self, other: Pressure) -> Pressure {
        self + -other
    }
}

impl AddAssign for Pressure {
    fn add_assign(&mut self, other: Pressure) {
        *self = *self + other;
    }
}

impl SubAssign for Pressure {
    fn sub_assign(&mut self, other: Pressure) {
        *self = *self - other;
    }
}

/// The pressure along one order of a block.
pub struct Profile {
    /// Before each node of the order, and after the last. A result that nothing uses counts just after its node.
    pub before: Vec<Pressure>,
    /// By value: the position of its last use in the block.
    pub last_use: Vec<u32>,
}

impl Profile {
    const UNUSED: u32 = u32::MAX;

    pub fn new(graph: &Graph) -> Profile {
        Profile { before: Vec::new(), last_use: vec![Profile::UNUSED; graph.values.len()] }
    }

    /// Follows `order`, and gives its peak.
    pub fn measure(&mut self, graph: &Graph, block: &Block, order: &[NodeId]) -> Pressure {
        self.last_use[block.values.clone()].fill(Profile::UNUSED);
        self.before.clear();
        self.before.resize(order.len() + 1, Pressure::NONE);
        let (mut live, mut peak) = (block.live_out, block.live_out);
        for (position, &node) in order.iter().enumerate().rev() {
            self.before[position + 1] = live + graph[node].unused_results;
            peak = peak.max(self.before[position + 1]);
            live -= graph[node].results - graph[node].unused_results;
            for &value in graph.uses(node) {
                if self.last_use[value as usize] == Profile::UNUSED {
                    self.last_use[value as usize] = position as u32;
                    live += graph.values[value as usize].size;
                }
            }
        }
        self.before[0] = live;
        peak.max(live)
    }
}
