//! Inlines the calls that must be inlined, and drops the functions that nothing can reach.
//!
//! Callers are expanded from the top down, and only those that stay, so the work is that of writing the result.

mod calls;
mod splice;

use slotmap::SecondaryMap;

use self::calls::CallGraph;
use super::Unit;
use crate::engine::Refusal;
use crate::mir::{BlockId, Function};

/// Inlining may add this many instructions to a module. Each level of calls can double them.
const MAX_GROWTH: u64 = 1 << 22;

pub fn run(unit: &mut Unit<'_>) {
    let graph = CallGraph::new(&unit.module, &unit.functions);
    let mut is_kept = vec![false; unit.functions.len()];
    let mut pending = graph.roots.clone();
    let mut room = MAX_GROWTH;
    while let Some(index) = pending.pop() {
        if std::mem::replace(&mut is_kept[index], true) {
            continue;
        }
        if graph.growth[index] > room {
            let cause = format!("inlining would add more than {MAX_GROWTH} instructions to the module");
            unit.refuse(index, Refusal::of_function(cause));
        } else if graph.growth[index] > 0 {
            room -= graph.growth[index];
            let mut caller = std::mem::take(&mut unit.functions[index]);
            expand(&mut caller, unit, index, &graph);
            unit.functions[index] = caller;
        }
        pending.extend(graph.named_by(&unit.functions[index]));
    }
    unit.retain(&is_kept);
}

fn expand(caller: &mut Function, unit: &Unit<'_>, index: usize, graph: &CallGraph) {
    let target = unit.target(index);
    let mut blocks: Vec<BlockId> = caller.layout.to_vec();
    // For each block that was split, the piece with its terminators. Phis learn of them all at once.
    let mut ends = SecondaryMap::new();
    while let Some(block) = blocks.pop() {
        let edges = caller[block].successors().to_vec();
        caller.set_successors(block, []);
        let mut end = None;
        for position in (0..caller[block].insts.len()).rev() {
            if let Some(callee) = graph.inlined_by(caller, caller[block].insts[position]) {
                let tail = caller.split_block(block, position + 1);
                blocks.extend(splice::inline_call(caller, &target, block, tail, &unit.functions[callee]));
                end.get_or_insert(tail);
            }
        }
        caller.set_successors(end.unwrap_or(block), edges);
        ends.extend(end.map(|end| (block, end)));
    }
    caller.finish_layout(target.tables);
    caller.rewrite_phi_sources(|_, from| Some(ends.get(from).copied().unwrap_or(from)));
    caller.remove_unreachable_blocks();
    caller.resolve_all_operands();
}
