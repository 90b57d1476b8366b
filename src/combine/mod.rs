//! Simplifies legal code. A combine builds only legal instructions, and nothing checks that it does.

pub mod known_bits;
mod repeats;

use crate::engine::{Applied, Cx};
use crate::mir::InstId;
use crate::rules::tables::Stage;

#[inline(never)]
pub fn run(cx: &mut Cx<'_>) {
    cx.begin(Stage::Combine, visit);
    cx.computed.reserve(cx.f.insts.len().min(256));
    cx.walk_down();
    cx.remove_dead();
}

fn visit(cx: &mut Cx<'_>, inst: InstId) {
    if matches!(cx.apply_rules(0), Applied::None) && !repeats::reuse_earlier(cx, inst) {
        cx.place(inst);
    }
}
