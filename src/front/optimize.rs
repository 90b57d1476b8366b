//! The order of the optimizations on unlowered code.

use super::alias::Aliases;
use super::{accesses, clobbers, simplify, spaces, uniform_atomics, variables};
use crate::analysis::CfgCache;
use crate::engine::{Context, Log};
use crate::mir::Function;

/// Each round frees the objects whose addresses the one before has taken out of memory.
const MAX_ROUNDS: usize = 4;

pub fn run(function: &mut Function, context: Context<'_>, log: &mut Log) {
    let (target, mut graph) = (context.target, CfgCache::default());
    function.remove_unreachable_blocks();
    for round in 0..MAX_ROUNDS {
        let cfg = graph.get(function);
        if !variables::run(function, target, cfg) && round > 0 {
            break;
        }
        spaces::run(function, target, cfg);
        simplify::run(function, Context { cfg, ..context }, log);
    }
    let cfg = graph.get(function);
    if let Some(events) = &mut log.events {
        events.extend(variables::remarks::remarks(function, target, cfg));
    }
    accesses::run(function, target, cfg);
    let aliases = Aliases::new(function, target, cfg);
    aliases.describe_accesses(function);
    clobbers::run(function, &aliases, cfg);
    uniform_atomics::run(function, target, cfg);
}
