//! Numbers the spill slots. Values whose live ranges are apart share one.

use std::cmp::Reverse;
use std::collections::binary_heap::{BinaryHeap, PeekMut};

use rustc_hash::FxHashMap;

use super::Problem;
use super::assignment::{Place, Store, Transfer};
use super::code::Position;
use crate::back::values::{File, Value};

#[derive(Debug, Default)]
pub struct SpillSlots {
    pub numbers: FxHashMap<Place, u32>,
    pub count: u32,
    pub spilled_values: u32,
}

impl SpillSlots {
    /// For the values of the files that `is_included` picks, which must have been scanned.
    pub fn new(problem: &Problem<'_>, is_included: impl Fn(File) -> bool) -> SpillSlots {
        let Problem { code, cfg, ranges, out, .. } = problem;
        let mut slots = SpillSlots::default();
        let transfers = out.edits.iter().map(|edit| (edit.file, edit.transfer));
        for (file, transfer) in transfers.chain(out.edge_edits.iter().map(|edit| (edit.file, edit.transfer))) {
            if let Transfer::Copy { to: spare @ Place::Spare(_), .. } = transfer
                && is_included(file)
            {
                let next = slots.numbers.len() as u32;
                slots.numbers.entry(spare).or_insert(next);
            }
        }
        slots.count = slots.numbers.len() as u32;

        let mut spilled: Vec<(Position, Position, u32)> = Vec::new();
        for value in out.evictions.iter().map(|eviction| eviction.value) {
            let (store, range) = (out.values[value.index()].store, ranges[value]);
            if is_included(code.values[value].file) {
                // A phi in memory is written at the end of each predecessor.
                let edges = cfg.predecessors.of(code.values[value].block).iter().filter(|_| store == Store::OnEdges);
                let writes = edges.map(|from| code.blocks[*from as usize].last());
                spilled.push((writes.clone().fold(range.from, u32::min), writes.fold(range.to, u32::max) + 1, value.0));
            }
        }
        spilled.sort_unstable();
        slots.spilled_values = spilled.len() as u32;
        let mut in_use = BinaryHeap::<Reverse<(Position, u32)>>::new();
        for (from, to, value) in spilled {
            let expired = in_use.peek_mut().filter(|first| first.0.0 < from).map(PeekMut::pop);
            let number = expired.map_or(slots.count, |Reverse((_, number))| number);
            slots.count = slots.count.max(number + 1);
            in_use.push(Reverse((to, number)));
            slots.numbers.insert(Place::Memory(Value(value)), number);
        }
        slots
    }
}
