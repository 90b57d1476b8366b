//! Simplifies legal code. A combine builds only legal instructions, and nothing checks that it does.

mod repeats;

use std::cell::RefCell;

use repeats::Computed;

use crate::engine::{Applied, Context, Direction, Log, Pass, Policy, Rewriter, remove_dead};
use crate::mir::{Function, InstId};
use crate::tables::{Stage, State};

struct Combiner {
    computed: RefCell<Computed>,
}

pub fn run(function: &mut Function, context: Context<'_>, log: &mut Log) {
    let pass = Combiner { computed: RefCell::default() };
    Rewriter::new(function, context, &pass, log).walk_down(&pass);
    remove_dead(function, context.target.tables);
}

impl Pass for Combiner {
    fn policy(&self) -> Policy {
        Policy {
            rules: Stage::Combine,
            direction: Direction::Down,
            is_legal: true,
            has_banks: false,
            defers_joins: false,
        }
    }

    fn visit(&self, cx: &mut Rewriter<'_>, inst: InstId) {
        if matches!(cx.apply_rules(State::empty()), Applied::None)
            && !self.computed.borrow_mut().reuse_earlier(cx, inst)
        {
            cx.place(inst);
        }
    }
}
