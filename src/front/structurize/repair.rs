//! Gives phis to the values whose definitions no longer dominate their uses.
//!
//! Such a use lies beyond a flow block that other lanes reach without passing the definition. The lanes that come to
//! the use have passed it, and have not gone round a loop that holds it since. So the value is undefined on every other
//! edge, and no loop around the definition carries it.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::Budget;
use super::additions::{Additions, Input, Place};
use crate::analysis::{Cfg, Rank};
use crate::engine::Refusal;
use crate::mir::{Function, Inst, InstId, Operand, RegFlags, VReg, ops};
use crate::tables::PhysReg;
use crate::tables::builtin::op;
use crate::target::Subtarget;

#[derive(Clone, Copy)]
struct Use {
    inst: InstId,
    operand: usize,
    /// For a phi, the predecessor.
    block: Rank,
}

/// Where a block gets a value from.
#[derive(Clone, Copy)]
enum Provider {
    Definition,
    Nowhere,
    /// What the predecessors of this block have.
    Join(Rank),
}

pub fn repair(function: &mut Function, target: &Subtarget<'_>, cfg: &Cfg, budget: &mut Budget) -> Result<(), Refusal> {
    let broken = broken_uses(function, cfg);
    if broken.is_empty() {
        return Ok(());
    }
    let mut additions = Additions::new(function, target, cfg, budget);
    for (value, uses) in broken {
        repair_value(&mut additions, value, &uses)?;
    }
    additions.finish();
    Ok(())
}

/// Also resolves all operands, since wiring has replaced phis.
fn broken_uses(function: &mut Function, cfg: &Cfg) -> IndexMap<VReg, Vec<Use>, FxBuildHasher> {
    let mut broken: IndexMap<VReg, Vec<Use>, FxBuildHasher> = IndexMap::default();
    for (rank, &block) in (0..).zip(&cfg.order) {
        for index in 0..function[block].insts.len() {
            let inst = function[block].insts[index];
            function.resolve_operands(inst);
            let is_phi = function[inst].opcode == op::G_PHI;
            for operand in function[inst].results.into()..function.all_operands(inst).len() {
                let operands = function.all_operands(inst);
                let Some(value) = operands[operand].reg() else { continue };
                let from = operands.get(operand + 1).and_then(|from| from.block()).filter(|_| is_phi);
                let block = from.map_or(rank, |from| cfg.rank(function, from));
                if function
                    .def_of(value)
                    .is_none_or(|def| cfg.dominates(cfg.rank(function, function[def].block), block))
                {
                    continue;
                }
                if operands[operand].flags().contains(RegFlags::DEBUG) {
                    function.set_operand(inst, operand, Operand::from(PhysReg::NONE).with_flags(RegFlags::DEBUG));
                } else {
                    broken.entry(value).or_default().push(Use { inst, operand, block });
                }
            }
        }
    }
    broken
}

fn repair_value(additions: &mut Additions<'_>, value: VReg, uses: &[Use]) -> Result<(), Refusal> {
    let (cfg, function) = (additions.cfg, &*additions.builder.f);
    let (def, ty) = (function[value].def, function[value].ty);
    let Inst { opcode, block, .. } = function[def];
    if matches!(opcode, op::G_CONSTANT | op::G_FCONSTANT | op::G_IMPLICIT_DEF) {
        let inputs: SmallVec<[Operand; 1]> = function.inputs(def).into();
        let copy = additions.build_in_entry(opcode, ty, &inputs);
        uses.iter().for_each(|each| additions.builder.f.set_reg(each.inst, each.operand, copy));
        return Ok(());
    }
    let home = cfg.rank(function, block);
    let source = |block: Rank| match block {
        _ if cfg.dominates(home, block) => Provider::Definition,
        _ if block < home => Provider::Nowhere,
        _ => Provider::Join(cfg.first_dominator_from(home + 1, block)),
    };
    let earlier_predecessors = |join: Rank| cfg.predecessors.of(join).iter().copied().filter(move |from| *from < join);

    let mut joins: BTreeMap<Rank, Option<VReg>> = BTreeMap::new();
    let mut pending: Vec<Rank> = uses.iter().map(|each| each.block).collect();
    while let Some(block) = pending.pop() {
        if let Provider::Join(join) = source(block)
            && joins.insert(join, None).is_none()
        {
            pending.extend(earlier_predecessors(join));
        }
    }
    let value_in = |joins: &BTreeMap<Rank, Option<VReg>>, block: Rank| match source(block) {
        Provider::Definition => Some(value),
        Provider::Nowhere => None,
        Provider::Join(join) => joins[&join],
    };
    for join in joins.keys().copied().collect::<Vec<Rank>>() {
        let input = |from: Rank| Input { from: cfg.order[from as usize], value: value_in(&joins, from) };
        let inputs: SmallVec<[Input; 2]> = earlier_predecessors(join).map(input).collect();
        let is_header = inputs.len() < cfg.predecessors.of(join).len();
        let merged = if is_header && inputs.iter().any(|input| input.value.is_some()) {
            Some(keep_through_loop(additions, join, &inputs, value))
        } else {
            additions.merge(cfg.order[join as usize], inputs)?
        };
        joins.insert(join, merged);
    }
    for each in uses {
        let repaired = additions.or_undef(value_in(&joins, each.block), ty);
        additions.builder.f.set_reg(each.inst, each.operand, repaired);
    }
    Ok(())
}

/// A phi at the header of a loop that follows the definition, whose back edges leave it as it is.
fn keep_through_loop(additions: &mut Additions<'_>, header: Rank, entering: &[Input], like: VReg) -> VReg {
    let (cfg, ty) = (additions.cfg, additions.builder.ty(like));
    let result = additions.builder.f.new_reg(ty);
    let mut operands: Vec<Operand> = Vec::new();
    for input in entering {
        operands.extend(ops![additions.or_undef(input.value, ty), input.from]);
    }
    for from in cfg.predecessors.of(header).iter().filter(|from| **from >= header) {
        operands.extend(ops![result, cfg.order[*from as usize]]);
    }
    additions.emit(cfg.order[header as usize], Place::Phi, op::G_PHI, ops![result], &operands);
    result
}
