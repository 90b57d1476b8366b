//! Gives the lanes that have parted one way out of the function.
//!
//! A return ends the function for the whole wave, so it must wait for all lanes. Lanes that can never return, as they
//! come to an `unreachable` or an endless loop, get an edge to the same place, so that every masked region has an end.

use smallvec::SmallVec;

use super::Graph;
use crate::analysis::{Cfg, Cycle, Rank};
use crate::engine::Refusal;
use crate::engine::{Build, MirBuilder};
use crate::mir::{BlockId, Function, Inst, InstId, Operand, PhiInput, ops};
use crate::tables::builtin::{op, property};
use crate::tables::{PhysReg, Tables, Ty};
use crate::target::Subtarget;

/// A block without successors.
struct Exit {
    rank: Rank,
    block: BlockId,
    /// `None` if no lane gets to the block's end.
    terminator: Option<InstId>,
    /// The copies to the registers that the terminator reads, in the order of its operands.
    copies: SmallVec<[InstId; 4]>,
}

/// An exit that cannot be merged with the others, such as a tail call, stays.
pub fn unify(function: &mut Function, target: &Subtarget<'_>, graph: Graph) -> Result<Graph, Refusal> {
    let cfg = &graph.cfg;
    let is_after_divergence = blocks_after_divergence(&graph);
    let mut exits: Vec<Exit> = (0..cfg.reachable)
        .filter(|rank| is_after_divergence[*rank as usize] && cfg.successors.of(*rank).is_empty())
        .map(|rank| Exit::new(function, target.tables, rank, cfg.order[rank as usize]))
        .collect();
    let is_call = |inst: InstId| target.tables.is(function[inst].opcode, property::MAY_STORE);
    let model = exits.iter().filter_map(|exit| exit.terminator).find(|inst| !is_call(*inst));
    exits.retain(|exit| exit.terminator.is_none_or(|own| model.is_some_and(|model| are_alike(function, own, model))));
    let endless: Vec<BlockId> = (cfg.cycles.iter())
        .filter(|cycle| cycle.parent.is_none() && is_after_divergence[cycle.header as usize] && is_endless(cfg, cycle))
        .map(|cycle| cfg.order[cycle.header as usize])
        .collect();
    if exits.len() + endless.len() < 2 {
        return Ok(graph);
    }

    let unified = function.new_block();
    function.append_block(unified);
    let mut builder = MirBuilder::new(function, target);
    if let Some(model) = exits.iter().find(|exit| exit.terminator.is_some()) {
        build_return(&mut builder, unified, model, &exits, &endless);
    }
    for exit in &exits {
        exit.lead_to(builder.f, cfg, unified);
    }
    for &header in &endless {
        let body = builder.f.split_block(header, builder.f.phis(header).len());
        let never = builder.at_end_of(header, |builder| builder.constant(Ty::S1, 0));
        builder.f.end_with_branch(header, never, unified, body);
    }
    function.remove_unreachable_blocks();
    function.finish_layout(target.tables);
    let mut graph = Graph::new(function, target)?;
    // Masked, such a loop ends once a shader has killed all the lanes in it, and the waiting ones get their turn.
    for header in endless {
        if let Some(branch) = &mut graph.branches[graph.cfg.rank(function, header) as usize] {
            branch.is_divergent = true;
        }
    }
    Ok(graph)
}

fn blocks_after_divergence(graph: &Graph) -> Vec<bool> {
    let mut is_reached = vec![false; graph.branches.len()];
    let branches = (0..).zip(&graph.branches);
    let mut pending: Vec<Rank> =
        branches.filter(|(_, branch)| branch.is_some_and(|branch| branch.is_divergent)).map(|(rank, _)| rank).collect();
    while let Some(block) = pending.pop() {
        for &next in graph.cfg.successors.of(block) {
            if !std::mem::replace(&mut is_reached[next as usize], true) {
                pending.push(next);
            }
        }
    }
    is_reached
}

fn is_endless(cfg: &Cfg, cycle: &Cycle) -> bool {
    (cycle.header..=cycle.last).flat_map(|block| cfg.successors.of(block)).all(|next| cycle.contains(*next))
}

fn are_alike(function: &Function, a: InstId, b: InstId) -> bool {
    function[a].opcode == function[b].opcode && function.all_operands(a) == function.all_operands(b)
}

impl Exit {
    fn new(function: &Function, tables: &Tables, rank: Rank, block: BlockId) -> Exit {
        let insts = &function[block].insts;
        let returns =
            |inst: &InstId| tables.is_terminator(function, *inst) && function[*inst].opcode != op::G_UNREACHABLE;
        let terminator = insts.last().copied().filter(returns);
        let copy_to = |reg: PhysReg| {
            let writes =
                |inst: &InstId| function[*inst].opcode == op::COPY && function.results(*inst)[0].phys() == Some(reg);
            insts.iter().copied().rfind(writes)
        };
        let operands = terminator.into_iter().flat_map(|terminator| function.all_operands(terminator));
        Exit { rank, block, terminator, copies: operands.filter_map(|operand| copy_to(operand.phys()?)).collect() }
    }

    fn lead_to(&self, function: &mut Function, cfg: &Cfg, unified: BlockId) {
        let mut insts = std::mem::take(&mut function[self.block].insts);
        insts.retain(|inst| {
            let goes = self.copies.contains(inst)
                || self.terminator == Some(*inst)
                || function[*inst].opcode == op::G_UNREACHABLE;
            if goes {
                function.erase(*inst);
            }
            !goes
        });
        // An empty block would cost a masked region of its own.
        if insts.is_empty() && function.phis(unified).is_empty() {
            for from in cfg.predecessors.of(self.rank) {
                function.retarget_edge(cfg.order[*from as usize], self.block, unified);
            }
        } else {
            function[self.block].insts = insts;
            function.end_with_jump(self.block, unified);
        }
    }
}

/// Fills `unified` with a return like that of `model`, of the values that each exit returned.
fn build_return(builder: &mut MirBuilder<'_>, unified: BlockId, model: &Exit, exits: &[Exit], endless: &[BlockId]) {
    let source = |function: &Function, copy: InstId| function.inputs(copy)[0].reg();
    let entry = builder.f.layout[0];
    let mut copies: Vec<[Operand; 2]> = Vec::new();
    for (index, &copy) in model.copies.iter().enumerate() {
        let Some(ty) = source(builder.f, copy).map(|value| builder.ty(value)) else { continue };
        let undef = builder.at_end_of(entry, |builder| builder.undef(ty));
        let returned = |exit: &Exit| exit.copies.get(index).and_then(|copy| source(builder.f, *copy));
        let inputs: Vec<PhiInput> = (exits.iter())
            .map(|exit| PhiInput { value: returned(exit).unwrap_or(undef), from: exit.block })
            .chain(endless.iter().map(|header| PhiInput { value: undef, from: *header }))
            .collect();
        let result = builder.f.new_reg(ty);
        builder.f.add_phi(unified, result, &inputs);
        copies.push([builder.f.results(copy)[0], result.into()]);
    }
    builder.at_end_of(unified, |builder| {
        for [register, value] in copies {
            builder.emit(op::COPY, ops![register], ops![value]);
        }
        if let Some(terminator) = model.terminator {
            let copy = builder.f.add_inst(Inst { block: unified, ..builder.f[terminator] });
            builder.place(copy);
        }
    });
}
