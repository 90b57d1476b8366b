//! Replaces pseudo instructions with those that the hardware has.
//!
//! The rules in `amdgpu/pseudos/` decide, and run twice: on SSA, so that folding and allocation see the real
//! instructions, and after allocation, for those whose expansion names registers.

pub mod blocks;
pub mod registers;
mod waterfalls;

use crate::engine::{Applied, Context, Direction, Log, Pass, Policy, Refusal, Rewriter, resolve_late_uses};
use crate::mir::{Function, InstId, TextId};
use crate::tables::{Stage, State};

struct Expander;

pub fn expand_early(function: &mut Function, context: Context<'_>, log: &mut Log) -> Result<(), Refusal> {
    let (tables, revision) = (context.target.tables, function.revision());
    // No DWARF is written, and remarks go by the line of the input.
    function.insts.values_mut().for_each(|inst| inst.suffix = TextId::NONE);
    expand(function, context, log);
    waterfalls::structure(function, context.target)?;
    if function.revision() != revision {
        function.finish_layout(tables);
    }
    if context.cfg.order.len() > context.cfg.reachable as usize {
        function.remove_unreachable_blocks();
    }
    resolve_late_uses(function, tables);
    Ok(())
}

pub fn expand_late(function: &mut Function, context: Context<'_>, log: &mut Log) -> Result<(), Refusal> {
    expand(function, context, log);
    Ok(())
}

/// Visits only the blocks that have a pseudo, which are few.
fn expand(function: &mut Function, context: Context<'_>, log: &mut Log) {
    let (cx, mut has_expanded) = (&mut Rewriter::new(function, context, &Expander, log), false);
    for &block in &context.cfg.order {
        let is_pseudo = |inst: &InstId| !cx.tables.matcher(cx.f[*inst].opcode, Stage::BackEnd).nodes.is_empty();
        if cx.f[block].insts.iter().any(is_pseudo) {
            cx.walk_block(block, &Expander);
            has_expanded = true;
        }
    }
    if has_expanded && !function.progress.allocated {
        function.resolve_all_operands();
    }
}

impl Pass for Expander {
    fn policy(&self) -> Policy {
        Policy {
            rules: Stage::BackEnd,
            direction: Direction::Down,
            is_legal: true,
            has_banks: true,
            defers_joins: false,
        }
    }

    #[inline]
    fn visit(&self, cx: &mut Rewriter<'_>, inst: InstId) {
        // An earlier rule may have ended the block that it stood in.
        cx.f[inst].block = cx.block;
        if matches!(cx.apply_rules(State::empty()), Applied::None) {
            cx.place(inst);
        }
    }
}

pub fn refuse_graphics(cx: &mut Rewriter<'_>) -> Option<()> {
    let name = cx.tables.spelling(cx.origin.opcode);
    cx.fail(format!("`{name}` is for graphics shaders, and the back end compiles only compute code"))
}
