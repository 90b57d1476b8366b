//! The edges that keep effects in order.
//!
//! Each special register and each kind of memory has a history of a few nodes, so that a node needs few edges.

use super::effects::{Effects, Footprint, Memories, MemoryEffect, Specials};
use super::graph::NodeId;

/// How many stores a load is compared with before it is taken to depend on the next.
const STORES_PASSED: usize = 16;

/// The accesses to one thing. Those that *share* it may pass each other, and none passes one that *owns* it.
#[derive(Default)]
struct Chain {
    owner: Option<NodeId>,
    sharers: Vec<NodeId>,
}

impl Chain {
    fn own(&mut self, node: NodeId, follow: &mut impl FnMut(NodeId)) {
        self.owner.replace(node).into_iter().chain(self.sharers.drain(..)).for_each(follow);
    }

    fn share(&mut self, node: NodeId, follow: &mut impl FnMut(NodeId)) {
        self.owner.into_iter().for_each(follow);
        self.sharers.push(node);
    }
}

struct Store {
    node: NodeId,
    footprint: Footprint,
}

#[derive(Default)]
struct Memory {
    /// Stores own it, and loads share it.
    chain: Chain,
    /// Those since `last_ordering`.
    stores: Vec<Store>,
}

#[derive(Default)]
pub struct Ordering {
    specials: [Chain; Specials::all().bits().count_ones() as usize],
    memories: [Memory; Memories::all().bits().count_ones() as usize],
    last_ordering: Option<NodeId>,
}

impl Ordering {
    /// Forgets all nodes, as a boundary or the end of a block orders them anyway.
    pub fn clear(&mut self) {
        for chain in self.specials.iter_mut().chain(self.memories.iter_mut().map(|memory| &mut memory.chain)) {
            chain.owner = None;
            chain.sharers.clear();
        }
        self.memories.iter_mut().for_each(|memory| memory.stores.clear());
        self.last_ordering = None;
    }

    /// Calls `follow` on the earlier nodes that `node` must stay after.
    pub fn add(
        &mut self,
        node: NodeId,
        effects: Effects,
        footprint: impl Fn() -> Footprint,
        follow: &mut impl FnMut(NodeId),
    ) {
        if (effects.reads | effects.writes | effects.clobbers).is_empty() && effects.memory == MemoryEffect::None {
            return;
        }
        // Many instructions clobber scc and few read it, while for m0 it is the other way round.
        let written = effects.writes | effects.clobbers;
        let owned = ((effects.reads | effects.writes) - Specials::M0) | (written & Specials::M0);
        for special in effects.reads | written {
            let chain = &mut self.specials[special.bits().trailing_zeros() as usize];
            if owned.contains(special) { chain.own(node, follow) } else { chain.share(node, follow) }
        }

        let index = |kind: Memories| kind.bits().trailing_zeros() as usize;
        match effects.memory {
            MemoryEffect::None => {}
            MemoryEffect::Reads(kinds) | MemoryEffect::ReadsUnclobbered(kinds) => {
                self.last_ordering.into_iter().for_each(&mut *follow);
                for kind in kinds {
                    let memory = &mut self.memories[index(kind)];
                    if effects.memory == MemoryEffect::Reads(kinds) && !memory.stores.is_empty() {
                        memory.last_store_into(footprint()).into_iter().for_each(&mut *follow);
                    }
                    memory.chain.sharers.push(node);
                }
            }
            MemoryEffect::Writes(kinds) => {
                for kind in kinds {
                    let memory = &mut self.memories[index(kind)];
                    memory.chain.own(node, follow);
                    memory.stores.push(Store { node, footprint: footprint() });
                }
            }
            MemoryEffect::Orders => {
                for memory in &mut self.memories {
                    memory.chain.own(node, follow);
                    memory.stores.clear();
                }
                self.last_ordering = Some(node);
            }
        }
    }
}

impl Memory {
    /// The last store that may write into a footprint. The stores before it stay before it.
    fn last_store_into(&self, footprint: Footprint) -> Option<NodeId> {
        let is_apart = |store: &Store| footprint.is_apart_from(&store.footprint);
        let mut stores = self.stores.iter().rev().enumerate();
        stores.find(|(passed, store)| *passed == STORES_PASSED || !is_apart(store)).map(|(_, store)| store.node)
    }
}
