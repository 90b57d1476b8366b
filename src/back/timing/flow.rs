//! Follows a state along every path, until no block's entry changes.
//!
//! What a pass inserts depends on the state and changes it, so a worse entry can give a better exit. To end
//! nevertheless, a block with several predecessors only ever adds to its entry. Blocks go in the order of `Cfg`, so code
//! without cycles is walked once, and a cycle settles before the code after it is walked.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::analysis::{Cfg, Rank};

pub trait Flow: Clone + Default + PartialEq {
    /// Makes `self` as bad as either, and says whether it has changed.
    fn join(&mut self, other: &Self) -> bool;
}

/// `walk` takes a state through a block. Its last call for a block has the block's final entry.
pub fn follow<State: Flow>(cfg: &Cfg, entry: State, mut walk: impl FnMut(Rank, &mut State)) {
    let count = cfg.order.len() as Rank;
    let mut entries: Vec<Option<State>> = vec![None; count as usize];
    if let Some(first) = entries.first_mut() {
        *first = Some(entry);
    }
    let mut is_due = vec![true; count as usize];
    let mut due: BinaryHeap<Reverse<Rank>> = (0..count).map(Reverse).collect();
    let mut state = State::default();
    while let Some(Reverse(block)) = due.pop() {
        is_due[block as usize] = false;
        state.clone_from(entries[block as usize].get_or_insert_default());
        walk(block, &mut state);
        for &next in cfg.successors.of(block) {
            let is_only_way_in = next > block && cfg.predecessors.of(next).len() == 1;
            let has_changed = match &mut entries[next as usize] {
                Some(known) if !is_only_way_in => known.join(&state),
                Some(known) if *known == state => false,
                known => {
                    *known = Some(state.clone());
                    true
                }
            };
            if has_changed && !std::mem::replace(&mut is_due[next as usize], true) {
                due.push(Reverse(next));
            }
        }
    }
}
