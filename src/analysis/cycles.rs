//! Finds nested cycles, and an order of the blocks in which each cycle is one run.
//!
//! The method is Havlak's: candidates for a header are tried innermost first, and each floods backwards
//! through its own subtree of a depth-first search.

use super::{Groups, Rank};

pub const NONE: u32 = u32::MAX;

#[derive(Clone, Debug)]
pub struct Cycle {
    pub header: Rank,
    pub last: Rank,
    pub parent: Option<u32>,
    /// The blocks outside that it has an edge to.
    pub exits: Vec<Rank>,
}

impl Cycle {
    pub fn contains(&self, block: Rank) -> bool {
        (self.header..=self.last).contains(&block)
    }
}

/// The reachable blocks, by their positions in the layout.
pub struct Nesting {
    /// Every edge leads forward, except those to the header of a cycle and those that make one irreducible.
    pub order: Vec<u32>,
    /// Outer cycles first.
    pub cycles: Vec<Cycle>,
    /// For each block of `order`, its innermost cycle or `NONE`.
    pub innermost: Vec<u32>,
    pub is_irreducible: bool,
}

struct Search {
    preorder: Vec<u32>,
    postorder: Vec<u32>,
    /// For each block, the preorder numbers of its subtree.
    subtree: Vec<std::ops::Range<u32>>,
}

fn depth_first(count: usize, successors: &Groups<u32>) -> Search {
    let mut search: Search =
        Search { preorder: vec![0], postorder: Vec::with_capacity(count), subtree: vec![NONE..NONE; count] };
    let mut stack: Vec<(u32, usize)> = vec![(0, 0)];
    search.subtree[0].start = 0;
    while let Some((block, seen)) = stack.last_mut() {
        *seen += 1;
        // Taking the last successor first keeps the first one early in the reverse postorder.
        match successors.of(*block).iter().nth_back(*seen - 1) {
            Some(&next) if search.subtree[next as usize].start == NONE => {
                search.subtree[next as usize].start = search.preorder.len() as u32;
                search.preorder.push(next);
                stack.push((next, 0));
            }
            Some(_) => {}
            None => {
                search.subtree[*block as usize].end = search.preorder.len() as u32;
                search.postorder.push(*block);
                stack.pop();
            }
        }
    }
    search
}

fn outermost(merged: &mut [u32], mut block: u32) -> u32 {
    while merged[block as usize] != block {
        merged[block as usize] = merged[merged[block as usize] as usize];
        block = merged[block as usize];
    }
    block
}

pub fn nest(count: usize, successors: &Groups<u32>, predecessors: &Groups<u32>) -> Nesting {
    let search: Search = depth_first(count, successors);
    let number = |block: u32| -> u32 { search.subtree[block as usize].start };
    // The header of the cycle around each block, or `count` for none.
    let mut enclosing: Vec<u32> = vec![count as u32; count];
    let mut merged: Vec<u32> = (0..count as u32).collect();
    let (mut is_header, mut is_irreducible, mut pending): (Vec<bool>, bool, Vec<u32>) =
        (vec![false; count], false, Vec::new());
    for &header in search.preorder.iter().rev() {
        let is_below = |block: &u32| -> bool { search.subtree[header as usize].contains(&number(*block)) };
        pending.extend(predecessors.of(header).iter().copied().filter(is_below));
        is_header[header as usize] = !pending.is_empty();
        while let Some(block) = pending.pop().map(|block| outermost(&mut merged, block)) {
            if block != header {
                (merged[block as usize], enclosing[block as usize]) = (header, header);
                pending.extend(predecessors.of(block).iter().copied().filter(is_below));
                is_irreducible |= predecessors.of(block).iter().any(|from| number(*from) != NONE && !is_below(from));
            }
        }
    }
    let by_header: Vec<(u32, u32)> =
        search.postorder.iter().rev().map(|block| (enclosing[*block as usize], *block)).collect();
    let members: Groups<u32> = Groups::new(count + 1, &by_header);
    let mut nesting: Nesting = Nesting { order: Vec::new(), cycles: Vec::new(), innermost: Vec::new(), is_irreducible };
    let mut open: Vec<(u32, std::slice::Iter<'_, u32>)> = vec![(NONE, members.of(count as u32).iter())];
    while let Some((cycle, rest)) = open.last_mut() {
        let (mut cycle, rank): (u32, Rank) = (*cycle, nesting.order.len() as Rank);
        let Some(&block) = rest.next() else {
            nesting.cycles.get_mut(cycle as usize).into_iter().for_each(|cycle| cycle.last = rank - 1);
            open.pop();
            continue;
        };
        if is_header[block as usize] {
            nesting.cycles.push(Cycle {
                header: rank,
                last: rank,
                parent: Some(cycle).filter(|outer| *outer != NONE),
                exits: Vec::new(),
            });
            cycle = nesting.cycles.len() as u32 - 1;
            open.push((cycle, members.of(block).iter()));
        }
        nesting.order.push(block);
        nesting.innermost.push(cycle);
    }
    nesting
}
