//! Simplifies code before it is legalized, while each operation is still one instruction.
//!
//! One walk applies the rules of `Stage::Simplify`, numbers values, and follows only the edges that constant branches
//! leave. The graph is then edited in one go, and what nothing needs is deleted.

mod control;
mod dead;
pub mod natives;
mod numbering;
mod phis;
mod selects;

use std::cell::RefCell;

use self::control::Edges;
use self::numbering::Numbering;
use super::localize;
use crate::analysis::Rank;
use crate::engine::{Applied, Context, Direction, Log, Pass, Policy, Rewriter};
use crate::mir::{Function, InstId};
use crate::tables::builtin::{op, property};
use crate::tables::{Stage, State};

struct Simplifier {
    numbering: RefCell<Numbering>,
}

/// Leaves each constant once, in the entry block.
pub fn run(function: &mut Function, context: Context<'_>, log: &mut Log) {
    let edges = walk(function, context, log, Edges::leave);
    control::tidy(function, context.target, &edges);
    dead::remove_dead(function, context.target.tables);
}

/// For lowered code, whose control flow may be structurized and must stay. Leaves constants where they are used.
pub fn values(function: &mut Function, context: Context<'_>, log: &mut Log) {
    walk(function, context, log, |_, _, _| {});
    localize::run(function, context, log);
}

fn walk<'a>(
    function: &mut Function,
    context: Context<'a>,
    log: &mut Log,
    leave: fn(&mut Edges<'a>, &Function, Rank),
) -> Edges<'a> {
    let cfg = context.cfg;
    let pass = Simplifier { numbering: RefCell::new(Numbering::new(function, cfg)) };
    let mut edges = Edges::new(cfg);
    let mut cx = Rewriter::new(function, context, &pass, log);
    for (rank, &block) in (0..cfg.reachable).zip(&cfg.order) {
        if !edges.reach(rank) {
            continue;
        }
        pass.numbering.borrow_mut().enter(rank, edges.sources(rank));
        let insts = cx.open_block(block);
        for &inst in &insts {
            cx.f.resolve_operands(inst);
            cx.enter(inst);
            if cx.f[inst].opcode != op::G_PHI {
                pass.visit(&mut cx, inst);
            } else if !phis::remove_if_trivial(cx.f, cfg, inst, |from| edges.may_lead(from, block)) {
                cx.place(inst);
            }
        }
        cx.close_block(insts);
        pass.numbering.borrow_mut().leave();
        leave(&mut edges, cx.f, rank);
    }
    drop(cx);
    pass.numbering.into_inner().place_constants(function);
    edges
}

impl Pass for Simplifier {
    fn policy(&self) -> Policy {
        Policy {
            rules: Stage::Simplify,
            direction: Direction::Down,
            is_legal: false,
            has_banks: false,
            defers_joins: false,
        }
    }

    fn visit(&self, cx: &mut Rewriter<'_>, inst: InstId) {
        if cx.tables.is(cx.f[inst].opcode, property::COMMUTATIVE) {
            put_constant_second(cx, inst);
        }
        if matches!(cx.apply_rules(State::empty()), Applied::None) {
            self.numbering.borrow_mut().place_unless_known(cx, inst);
        }
    }
}

fn put_constant_second(cx: &mut Rewriter<'_>, inst: InstId) {
    let is_constant = |index| cx.input(inst, index).is_some_and(|reg| cx.splat_of(reg).is_some());
    if is_constant(0) && !is_constant(1) {
        let first = cx.f[inst].operands.range().start + usize::from(cx.f[inst].results);
        cx.f.operands.swap(first, first + 1);
    }
}
