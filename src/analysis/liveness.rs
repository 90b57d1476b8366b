//! Which values of SSA code are live into each block.
//!
//! From each use, a walk goes back to the definition (Brandner and others, "Computing Liveness Sets for SSA-Form
//! Programs"). So the time is that of the answer's size, and irreducible cycles need no care.

use super::{Cfg, Groups, Rank};

/// The most pairs of a block and a value that is live into it.
pub const MOST_LIVE_INS: usize = 50_000_000;

#[derive(Debug, Default)]
pub struct Liveness {
    live_in: Groups<u32>,
}

impl Liveness {
    /// Values are numbered as in `defined_in`. `uses` pairs a value with a block, other than its own, that uses it; a
    /// phi uses its inputs in their predecessors. `None` if the answer is larger than `MOST_LIVE_INS`.
    pub fn new(cfg: &Cfg, defined_in: &[Rank], uses: &[(u32, Rank)]) -> Option<Liveness> {
        let users = Groups::new(defined_in.len(), uses);
        let mut last_seen = vec![u32::MAX; cfg.order.len()];
        let mut live_in: Vec<(Rank, u32)> = Vec::with_capacity(2 * uses.len());
        for (value, &home) in (0..).zip(defined_in) {
            // The blocks that have been found serve as the worklist.
            let (mut next, mut blocks) = (live_in.len(), users.of(value));
            loop {
                for &block in blocks {
                    if block != home && std::mem::replace(&mut last_seen[block as usize], value) != value {
                        live_in.push((block, value));
                    }
                }
                let Some(&(block, _)) = live_in.get(next) else { break };
                (next, blocks) = (next + 1, cfg.predecessors.of(block));
            }
            if live_in.len() > MOST_LIVE_INS {
                return None;
            }
        }
        Some(Liveness { live_in: Groups::new(cfg.order.len(), &live_in) })
    }

    /// In the order of their numbers, and without the block's own phis.
    pub fn live_in(&self, block: Rank) -> &[u32] {
        self.live_in.of(block)
    }
}
