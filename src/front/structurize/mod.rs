//! Turns divergent control flow into the masking of `exec`.
//!
//! A wave has one program counter. Where its lanes part, it must run one group with the others switched off, and
//! come to a place where it switches them on again. The selector takes that as `llvm.amdgcn.if`, `else`, `if.break`,
//! `loop` and `end.cf`, which must nest.
//!
//! The graph is first made reducible (`irreducible`) and given one way out (`exits`). Then its blocks are taken in an
//! order (`order`) in which `planner` adds flow blocks where parted lanes must meet, `wire` writes branches and phis,
//! and `repair` mends the values whose definition a flow block bypasses. No block is copied, so all lanes that come
//! to a block in one iteration of the loops around it run it together. A uniform branch stays, though an edge of it
//! that leaves a masked region goes by way of the region's end.

mod additions;
mod exits;
mod irreducible;
mod order;
mod plan;
mod planner;
mod repair;
mod wire;

use self::order::Order;
use crate::analysis::{Cfg, Divergence};
use crate::engine::Refusal;
use crate::mir::{BlockId, Function, VReg};
use crate::tables::builtin::{op, property};
use crate::target::Subtarget;

/// The pass may add this many phi inputs to any function, and `GROWTH_FACTOR` more for each operand that it has.
const GROWTH_ALLOWANCE: usize = 1 << 20;
const GROWTH_FACTOR: usize = 16;

/// The two-way branch that ends a block.
#[derive(Clone, Copy, Debug)]
struct Branch {
    condition: VReg,
    /// For a true condition, and for a false one.
    targets: [BlockId; 2],
    is_divergent: bool,
}

/// A function's graph, and the branch of each block by its rank.
struct Graph {
    cfg: Cfg,
    branches: Vec<Option<Branch>>,
}

/// What is left of the growth that a function is allowed.
struct Budget(usize);

impl Budget {
    fn spend(&mut self, phi_inputs: usize) -> Result<(), Refusal> {
        let cause = "its divergent control flow is too tangled: too many values must pass too many joins";
        self.0 = self.0.checked_sub(phi_inputs).ok_or_else(|| Refusal::of_function(cause))?;
        Ok(())
    }
}

pub fn run(function: &mut Function, target: &Subtarget<'_>) -> Result<(), Refusal> {
    function.remove_unreachable_blocks();
    if function.layout.iter().all(|block| function[*block].successors().len() < 2) {
        return Ok(());
    }
    let mut graph = Graph::new(function, target)?;
    if !graph.branches.iter().flatten().any(|branch| branch.is_divergent) {
        return Ok(());
    }
    let mut budget = Budget(GROWTH_ALLOWANCE + GROWTH_FACTOR * function.operands.len());
    if graph.cfg.cycles.iter().any(|cycle| cycle.is_irreducible) {
        irreducible::add_headers(function, target, &graph.cfg, &mut budget)?;
        graph = Graph::new(function, target)?;
    }
    let graph = exits::unify(function, target, graph)?;
    let order = Order::new(&graph.cfg);
    let plan = planner::plan(function, &graph, &order, &mut budget)?;
    let cfg = wire::wire(function, target, &graph, &order, &plan, &mut budget)?;
    repair::repair(function, target, &cfg, &mut budget)
}

impl Graph {
    fn new(function: &mut Function, target: &Subtarget<'_>) -> Result<Graph, Refusal> {
        let cfg = Cfg::new(function);
        let divergence = Divergence::analyze(function, target, &cfg);
        // Bank selection decides this afresh, and no stage before it should see an older answer.
        function.regs.iter_mut().for_each(|reg| reg.is_divergent = false);
        let blocks = cfg.order.iter().zip(divergence.branches);
        let branches = blocks.map(|(block, is_divergent)| branch_of(function, target, *block, is_divergent));
        Ok(Graph { branches: branches.collect::<Result<_, _>>()?, cfg })
    }
}

fn branch_of(
    function: &Function,
    target: &Subtarget<'_>,
    block: BlockId,
    is_divergent: bool,
) -> Result<Option<Branch>, Refusal> {
    let (insts, successors) = (&function[block].insts, function[block].successors());
    if successors.len() < 2 {
        return Ok(None);
    }
    let branch = insts.iter().rev().take(2).find(|inst| function[**inst].opcode == op::G_BRCOND);
    let operands =
        branch.map(|branch| function.inputs(*branch)).and_then(|inputs| inputs[0].reg().zip(inputs[1].block()));
    let (Some((condition, if_true)), [first, second]) = (operands, successors) else {
        return Err(Refusal { inst: insts.last().copied(), cause: "indirect branches are not supported".to_owned() });
    };
    let condition = function.resolve(condition);
    // Code that masks `exec` by itself has no need of a second mask.
    let is_masked = target.tables.is(function[condition].def_opcode, property::CHANGES_EXEC);
    let if_false = if first.to == if_true { second.to } else { first.to };
    Ok(Some(Branch { condition, targets: [if_true, if_false], is_divergent: is_divergent && !is_masked }))
}
