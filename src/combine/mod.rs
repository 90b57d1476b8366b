//! Simplifies legal code. A combine builds only legal instructions, and nothing checks that it does.

pub mod known_bits;
mod repeats;

use crate::analysis::Cfg;
use crate::engine::{Cx, Job};
use crate::mir::InstId;
use crate::rules::tables::Stage;

pub fn run(job: &mut Job<'_>, cfg: &Cfg) {
    let mut cx: Cx<'_> = Cx::new(job, cfg, Stage::Combine, visit);
    cx.walk_down();
    cx.remove_dead();
}

fn visit(cx: &mut Cx<'_>, inst: InstId) {
    if cx.apply_rules(0).is_none() && !repeats::reuse_earlier(cx, inst) {
        cx.place(inst);
    }
}
