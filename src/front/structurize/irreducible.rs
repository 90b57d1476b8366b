//! Gives each cycle that has several entries a single header, which sends each lane on to the entry it was bound for.
//!
//! A cycle that no block dominates passes through several children of one node of the dominator tree. So one search
//! for strongly connected components among siblings finds all such cycles, at every depth. The edges into a component
//! and those that lead backwards within it go to the new header. That stands between the siblings and their parent,
//! so every definition still dominates its uses.

use indexmap::IndexMap;
use num_bigint::BigInt;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Budget;
use crate::analysis::{Cfg, Groups, Rank};
use crate::engine::Refusal;
use crate::engine::{Build, MirBuilder};
use crate::front::switches::{Case, build_compares};
use crate::mir::{BlockId, Function, InstId, PhiInput, VReg};
use crate::tables::Ty;
use crate::target::Subtarget;

/// For each entry of a cycle, the blocks whose edges to it are to pass the new header.
type Entries = IndexMap<BlockId, Vec<BlockId>, FxBuildHasher>;

pub fn add_headers(
    function: &mut Function,
    target: &Subtarget<'_>,
    cfg: &Cfg,
    budget: &mut Budget,
) -> Result<(), Refusal> {
    let mut builder = MirBuilder::new(function, target);
    for entries in irreducible_cycles(cfg) {
        add_header(&mut builder, entries, budget)?;
    }
    function.finish_layout(target.tables);
    Ok(())
}

fn irreducible_cycles(cfg: &Cfg) -> impl Iterator<Item = Entries> {
    // The sibling of `to` that dominates `from`.
    let sibling = |from: Rank, to: Rank| {
        (from != cfg.dominator(to)).then(|| cfg.first_dominator_from(cfg.dominator(to) + 1, from))
    };
    let edges = || (1..cfg.reachable).flat_map(|to| cfg.predecessors.of(to).iter().map(move |from| (*from, to)));
    let sibling_edges: Vec<(Rank, Rank)> = edges().filter_map(|(from, to)| Some((sibling(from, to)?, to))).collect();
    let components = strong_components(cfg.reachable, &sibling_edges);
    let mut sizes = vec![0_u32; components.len()];
    components.iter().for_each(|component| sizes[*component as usize] += 1);

    let mut cycles: IndexMap<Rank, Entries, FxBuildHasher> = IndexMap::default();
    for (from, to) in edges() {
        let component = components[to as usize];
        let stays = |sibling: Rank| components[sibling as usize] == component && sibling <= to;
        if sizes[component as usize] > 1 && !sibling(from, to).is_some_and(stays) {
            let sources = cycles.entry(component).or_default().entry(cfg.order[to as usize]).or_default();
            sources.push(cfg.order[from as usize]);
        }
    }
    cycles.into_values()
}

/// Names each node's component by one of its nodes. The algorithm is Kosaraju's.
fn strong_components(count: Rank, edges: &[(Rank, Rank)]) -> Vec<Rank> {
    let successors = Groups::new(count as usize, edges);
    let (mut is_seen, mut postorder) = (vec![false; count as usize], Vec::new());
    for root in 0..count {
        if std::mem::replace(&mut is_seen[root as usize], true) {
            continue;
        }
        let mut path = vec![(root, successors.of(root).iter())];
        while let Some((node, rest)) = path.last_mut() {
            match rest.find(|next| !std::mem::replace(&mut is_seen[**next as usize], true)) {
                Some(&next) => path.push((next, successors.of(next).iter())),
                None => {
                    postorder.push(*node);
                    path.pop();
                }
            }
        }
    }
    let predecessors = Groups::new(count as usize, &edges.iter().map(|(from, to)| (*to, *from)).collect::<Vec<_>>());
    let mut components: Vec<Option<Rank>> = vec![None; count as usize];
    let mut pending = Vec::new();
    for root in postorder.into_iter().rev() {
        pending.push(root);
        while let Some(node) = pending.pop() {
            if components[node as usize].is_none() {
                components[node as usize] = Some(root);
                pending.extend_from_slice(predecessors.of(node));
            }
        }
    }
    components.into_iter().flatten().collect()
}

/// A phi of the new header. A lane is bound for one entry only, so it serves a phi of each.
struct SharedPhi {
    result: VReg,
    values: FxHashMap<BlockId, VReg>,
}

/// A phi of an entry, with the inputs that it keeps and the phi that takes the others.
struct EntryPhi {
    inst: InstId,
    kept: Vec<PhiInput>,
    shared: VReg,
}

fn add_header(builder: &mut MirBuilder<'_>, mut entries: Entries, budget: &mut Budget) -> Result<(), Refusal> {
    // The header must be able to tell by the predecessor which entry is meant.
    let mut entry_of: IndexMap<BlockId, usize, FxBuildHasher> = IndexMap::default();
    for (index, (entry, sources)) in entries.iter_mut().enumerate() {
        for from in sources {
            if entry_of.contains_key(from) {
                *from = builder.f.split_edge(*from, *entry);
            }
            entry_of.insert(*from, index);
        }
    }
    let Some(&first) = entry_of.keys().next() else { return Ok(()) };
    let header = builder.f.add_block_after(first);

    let mut shared_phis: IndexMap<(Ty, usize), SharedPhi, FxBuildHasher> = IndexMap::default();
    let mut entry_phis: FxHashMap<BlockId, Vec<EntryPhi>> = FxHashMap::default();
    for (index, (&entry, sources)) in entries.iter().enumerate() {
        let mut counts: FxHashMap<Ty, usize> = FxHashMap::default();
        for inst in builder.f.phis(entry).to_vec() {
            let (moved, kept): (Vec<PhiInput>, Vec<PhiInput>) =
                builder.f.phi_inputs(inst).partition(|input| entry_of.get(&input.from) == Some(&index));
            let ty = builder.ty(moved[0].value);
            let nth = *counts.entry(ty).and_modify(|count| *count += 1).or_default();
            let new_phi = || SharedPhi { result: builder.f.new_reg(ty), values: FxHashMap::default() };
            let shared = shared_phis.entry((ty, nth)).or_insert_with(new_phi);
            shared.values.extend(moved.iter().map(|input| (input.from, input.value)));
            builder.f.set_phi_inputs(inst, &[]);
            entry_phis.entry(entry).or_default().push(EntryPhi { inst, kept, shared: shared.result });
        }
        sources.iter().for_each(|from| builder.f.retarget_edge(*from, entry, header));
    }

    budget.spend(shared_phis.len() * entry_of.len())?;
    for ((ty, _), SharedPhi { result, values }) in shared_phis {
        let undef = builder.at_end_of(builder.f.layout[0], |builder| builder.undef(ty));
        let input = |from: &BlockId| PhiInput { value: values.get(from).copied().unwrap_or(undef), from: *from };
        builder.f.add_phi(header, result, &entry_of.keys().map(input).collect::<Vec<_>>());
    }
    let number = |(&from, &index): (&BlockId, &usize)| PhiInput {
        value: builder.at_end_of(from, |builder| builder.constant(Ty::S32, index as i64)),
        from,
    };
    let numbers: Vec<PhiInput> = entry_of.iter().map(number).collect();
    let choice = builder.f.new_reg(Ty::S32);
    builder.f.add_phi(header, choice, &numbers);

    let cases = entries.keys().enumerate().map(|(index, to)| Case { value: BigInt::from(index), to: *to }).collect();
    for jump in build_compares(builder, header, choice, cases, None) {
        for phi in entry_phis.get_mut(&jump.to).into_iter().flatten() {
            phi.kept.push(PhiInput { value: phi.shared, from: jump.from });
            builder.f.set_phi_inputs(phi.inst, &phi.kept);
        }
    }
    Ok(())
}
