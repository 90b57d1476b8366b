//! Gives each masked region a block of its own to end in.
//!
//! The wave takes a *skip edge* with no lane active, so no vector code can stand on it. The allocator therefore wants
//! at most one of them into a block, and none that leads backward. The structurizers leave code so, but nothing obliges
//! MIR to. Each edge too many gets a new block, in which the other ways out of its region meet it.

use smallvec::SmallVec;

use crate::analysis::{Cfg, Rank};
use crate::engine::{Build, MirBuilder};
use crate::mir::{BlockId, Function, InstId, Operand, ops};
use crate::tables::builtin::op;

#[derive(Clone, Copy)]
pub struct SkipEdge {
    pub to: BlockId,
    pseudo: InstId,
    /// The lanes that wait at its end.
    mask: Operand,
}

pub fn skip_edge(function: &Function, from: BlockId) -> Option<SkipEdge> {
    function[from].insts.iter().rev().take(2).find_map(|&pseudo| {
        match (function[pseudo].opcode, function.all_operands(pseudo)) {
            (op::SI_IF | op::SI_ELSE, &[saved, _, Operand::Block(to), ..]) => {
                Some(SkipEdge { to, pseudo, mask: saved.reg()?.into() })
            }
            (op::SI_LOOP, &[mask, Operand::Block(header), ..]) => {
                let exit = function[from].successors().iter().find(|edge| edge.to != header)?;
                Some(SkipEdge { to: exit.to, pseudo, mask })
            }
            _ => None,
        }
    })
}

/// A predecessor, and the block of the old graph whose dominators it has.
struct Predecessor {
    block: BlockId,
    rank: Rank,
}

/// Whether it has added blocks.
pub fn separate(b: &mut MirBuilder<'_>, cfg: &Cfg) -> bool {
    let revision = b.f.revision();
    for (rank, &block) in (0..cfg.reachable).zip(&cfg.order) {
        let predecessors = cfg.predecessors.of(rank);
        let skip_from = |from: &Rank| {
            let skip = skip_edge(b.f, cfg.order[*from as usize]).filter(|skip| skip.to == block)?;
            Some((*from, skip))
        };
        let skips: SmallVec<[(Rank, SkipEdge); 2]> = predecessors.iter().filter_map(skip_from).collect();
        // The outermost region comes first, and may keep the block.
        let kept = usize::from(skips.first().is_some_and(|(from, _)| *from < rank));
        if skips.len() == kept {
            continue;
        }
        let mut sources: Vec<Predecessor> =
            predecessors.iter().map(|&rank| Predecessor { block: cfg.order[rank as usize], rank }).collect();
        for &(opener, skip) in skips[kept..].iter().rev() {
            let inner = sources.extract_if(.., |source| cfg.dominates(opener, source.rank));
            let inner: Vec<BlockId> = inner.map(|source| source.block).collect();
            sources.push(Predecessor { block: end_region(b, skip, &inner), rank: opener });
        }
    }
    let has_changed = b.f.revision() != revision;
    if has_changed {
        b.f.finish_layout(b.tables);
    }
    has_changed
}

/// Leads the edges from `sources` through a new block, which switches the region's lanes on again.
fn end_region(b: &mut MirBuilder<'_>, skip: SkipEdge, sources: &[BlockId]) -> BlockId {
    let end = b.f.add_block_after(b.f[skip.pseudo].block);
    b.inherit_from(skip.pseudo);
    for index in 0..b.f.phis(skip.to).len() {
        let phi = b.f[skip.to].insts[index];
        let Some(result) = b.result(phi, 0) else { continue };
        let is_inner = |pair: &&[Operand; 2]| pair[1].block().is_some_and(|from| sources.contains(&from));
        let (inner, mut outer): (Vec<[Operand; 2]>, Vec<[Operand; 2]>) =
            b.f.inputs(phi).as_chunks().0.iter().partition(is_inner);
        let merged = b.new_in_class_of(result);
        b.at_end_of(end, |b| b.emit(op::PHI, ops![merged], inner.as_flattened()));
        outer.push([merged.into(), end.into()]);
        b.block = skip.to;
        b.f[skip.to].insts[index] = b.create(op::PHI, ops![result], outer.as_flattened());
        b.f.erase(phi);
    }
    b.at_end_of(end, |b| {
        b.emit(op::SI_END_CF, &[], &[skip.mask]);
        b.emit(op::S_BRANCH, &[], ops![skip.to]);
    });
    b.f.set_even_successors(end, &[skip.to]);
    sources.iter().for_each(|from| b.f.retarget_edge(*from, skip.to, end));
    end
}
