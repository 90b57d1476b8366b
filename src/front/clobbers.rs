//! Marks the global loads that no store of the kernel can come before. Uniform ones then become scalar loads.
//!
//! The scalar cache does not see vector stores, so the mark is right only in an entry function. A store comes before a
//! load if a path leads from it to the load. Another lane's store also does if a path leads from it to a barrier, fence
//! or atomic, and a path leads from any of those to the load: the two lanes need not take the same way.

use super::address::PlainAccess;
use super::alias::{Aliases, Locations};
use crate::analysis::{Cfg, Rank};
use crate::mir::{Access, Function, InstId, MemOperand};
use crate::tables::Ty;

/// What may have happened on the paths to a place.
#[derive(Clone, Copy, Default)]
struct History {
    written: Locations,
    has_synchronized: bool,
}

impl History {
    fn or(self, other: History) -> History {
        History {
            written: self.written | other.written,
            has_synchronized: self.has_synchronized || other.has_synchronized,
        }
    }
}

/// A load that no store on its own paths clobbers.
struct Candidate {
    inst: InstId,
    reads: Locations,
    has_synchronized: bool,
}

pub fn run(function: &mut Function, aliases: &Aliases<'_>, cfg: &Cfg) {
    if !function.info.convention.is_entry() {
        return;
    }
    let insts = |rank: Rank| function[cfg.order[rank as usize]].insts.iter().copied();
    let step = |inst: InstId| {
        let effects = aliases.effects(function, inst);
        History { written: effects.writes, has_synchronized: effects.synchronizes }
    };
    let mut at_end = vec![History::default(); cfg.order.len()];
    let mut candidates = Vec::new();
    // What a lane may have written before it synchronizes.
    let mut published = Locations::NONE;
    let mut first = 0;
    while first < cfg.reachable {
        // Within an outermost cycle, everything comes before everything.
        let cycle = cfg.cycle_of(first).map(|cycle| &cfg.cycles[cycle as usize]);
        let blocks = first..cycle.map_or(first, |cycle| cycle.last) + 1;
        let predecessors = blocks.clone().flat_map(|rank| cfg.predecessors.of(rank));
        let mut history = predecessors.fold(History::default(), |history, from| history.or(at_end[*from as usize]));
        if cycle.is_some() {
            history = blocks.clone().flat_map(insts).map(step).fold(history, History::or);
        }
        for inst in blocks.clone().flat_map(insts) {
            let own = step(inst);
            history = history.or(own);
            if own.has_synchronized {
                published |= history.written;
            }
            let load = PlainAccess::of(function, inst).filter(|access| !access.is_store);
            if let Some(load) = load.filter(|load| function[load.address].ty == Ty::GLOBAL_POINTER) {
                let reads = aliases.locations(function, load.address);
                if !reads.meets(history.written) {
                    candidates.push(Candidate { inst, reads, has_synchronized: history.has_synchronized });
                }
            }
        }
        at_end[first as usize..blocks.end as usize].fill(history);
        first = blocks.end;
    }
    for load in candidates.into_iter().filter(|load| !(load.has_synchronized && load.reads.meets(published))) {
        let memory = function.memory_of(load.inst)[0];
        function[load.inst].memory =
            function.add_memory(MemOperand { access: memory.access | Access::NO_CLOBBER, ..memory });
    }
}
