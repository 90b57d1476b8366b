//! Orders each block, and so decides how many waves the registers allow.
//!
//! More waves hide more latency, so occupancy comes first. A block whose source order needs more registers than the
//! highest occupancy leaves is compacted, and the block that then needs most decides. The registers of that occupancy
//! cost nothing, and each block uses them to start its loads early and to keep dependent instructions apart.

mod bases;
mod compact;
mod effects;
mod graph;
mod latency;
mod ordering;
mod pressure;
mod timing;
mod units;

use bases::Bases;
use graph::Graph;
use latency::{ListScheduler, Schedule};
use pressure::{Pressure, Profile};

use crate::analysis::{Cfg, Rank};
use crate::emit::occupancy::waves_in_groups;
use crate::engine::{Context, Log, Refusal};
use crate::mir::Function;
use crate::tables::builtin::setting;
use crate::target::Budget;

/// A block may always have this many more SGPRs than it needs, or no sum with a carry could move.
const CARRY_SGPRS: i32 = 2;
/// One VGPR, and one in this many, are left to the allocator for gathering tuples.
const SPARE_VGPR_SHARE: i32 = 16;

/// A loop is taken to run this many times, down to this depth.
const LOOP_TRIPS: u64 = 8;
const DEEPEST_LOOP: usize = 4;
/// Fewer waves must promise to finish the same work in this share of the time, as the estimate is rough.
const PERCENT_WORTH_A_WAVE: u64 = 70;

pub fn run(function: &mut Function, Context { target, cfg, .. }: Context<'_>, _: &mut Log) -> Result<(), Refusal> {
    let info = &function.info;
    let mut budget = Budget::new(info, target);
    if info.is_entry {
        budget.most_waves = waves_in_groups(info, info.lds_bytes, target).clamp(budget.least_waves, budget.most_waves);
    }
    let graph = Graph::new(function, target, cfg)?;
    let mut profile = Profile::new(&graph);
    let bases = Bases::new(&graph, &mut profile, &budget);
    let free = Pressure {
        scalar: target.setting(setting::FREE_SGPRS) as i32,
        // A callable function would have to save any more, and they would count for each of its callers.
        vector: if info.is_entry { i32::MAX } else { target.setting(setting::CALLEE_VGPRS) as i32 },
    };
    let mut planner =
        Planner { graph: &graph, cfg, scheduler: ListScheduler::new(&graph, profile), budget, bases, free };
    graph.apply(function, planner.plan().iter().map(|schedule| &schedule.nodes[..]));
    Ok(())
}

struct Planner<'a> {
    graph: &'a Graph,
    cfg: &'a Cfg,
    scheduler: ListScheduler<'a>,
    budget: Budget,
    bases: Bases,
    /// Registers beyond these have a cost besides occupancy.
    free: Pressure,
}

impl Planner<'_> {
    /// By rank. Compaction can leave so few registers that each load waits for the one before. Then the waves that it
    /// has won are given back, but never one that the source order has.
    fn plan(&mut self) -> Vec<Schedule> {
        let Bases { mut waves, source_waves, .. } = self.bases;
        let mut schedules: Vec<Schedule> = (0..self.cfg.reachable).map(|block| self.schedule(block, waves)).collect();
        for fewer in [waves.midpoint(source_waves), source_waves] {
            if fewer >= waves {
                continue;
            }
            let before: u64 = (0..).zip(&schedules).map(|(block, schedule)| self.cost(block, schedule)).sum();
            let (mut after, mut roomier) = (before, Vec::new());
            for (block, old) in (0..).zip(&schedules).filter(|(_, schedule)| schedule.lacks_vgprs) {
                let new = self.schedule(block, fewer);
                after = after + self.cost(block, &new) - self.cost(block, old);
                roomier.push((block, new));
            }
            if 100 * after * u64::from(waves) < PERCENT_WORTH_A_WAVE * before * u64::from(fewer) {
                roomier.into_iter().for_each(|(block, new)| schedules[block as usize] = new);
                waves = fewer;
            }
        }
        schedules
    }

    fn schedule(&mut self, block: Rank, waves: u32) -> Schedule {
        let (base, all) = (&self.bases.orders[block as usize], Pressure::allowed(&self.budget, waves));
        let vgprs = (all.vector - 1 - all.vector / SPARE_VGPR_SHARE).min(self.free.vector);
        let limit = Pressure {
            scalar: all.scalar.min(self.free.scalar).max(base.peak.scalar + CARRY_SGPRS),
            vector: vgprs.max(self.bases.vgprs.min(all.vector)),
        };
        self.scheduler.schedule(&self.graph.blocks[block as usize], &base.nodes, limit)
    }

    fn cost(&self, block: Rank, schedule: &Schedule) -> u64 {
        let depth = self.cfg.cycles_left(block, Rank::MAX).take(DEEPEST_LOOP).count();
        LOOP_TRIPS.pow(depth as u32) * u64::from(schedule.cycles)
    }
}
