//! Common subexpressions within a block. Across blocks, llc's `machine-cse` weighs them against register pressure.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::builtin::property;
use crate::engine::Cx;
use crate::mir::{Inst, InstId, Operand};
use crate::primitives::Bank;
use crate::rules::tables::{ClassId, Form, Properties};

/// An instruction is forgotten when another with the same hash follows it.
const REMEMBERED: usize = 1024;

const IMPURE: Properties = property::MAY_LOAD
    .or(property::MAY_STORE)
    .or(property::SIDE_EFFECTS)
    .or(property::CONVERGENT)
    .or(property::CHANGES_EXEC)
    .or(property::PHI)
    .or(property::CALLS_INTRINSIC);

fn is_same_work(cx: &Cx<'_>, a: InstId, b: InstId) -> bool {
    let types = |inst: InstId| cx.f.results(inst).iter().map(|result| result.reg().map(|reg| cx.ty(reg)));
    a != b
        && (cx.f[a].opcode, cx.f[a].flags) == (cx.f[b].opcode, cx.f[b].flags)
        && cx.f.inputs(a) == cx.f.inputs(b)
        && types(a).eq(types(b))
}

/// Deletes `inst` if the block has computed the same already.
pub fn reuse_earlier(cx: &mut Cx<'_>, inst: InstId) -> bool {
    let Inst { opcode, implicits, .. } = cx.f[inst];
    let is_free = |result: &Operand| -> bool {
        result.reg().is_some_and(|reg| cx.f[reg].class == ClassId::NONE && cx.f[reg].bank == Bank::None)
    };
    let is_pure: bool = cx.tables[opcode].form != Form::Machine && implicits == 0 && !cx.tables.is(opcode, IMPURE);
    let Some(first) = cx.result(inst, 0).filter(|_| is_pure && cx.f.results(inst).iter().all(is_free)) else {
        return false;
    };
    let hash: u64 = FxBuildHasher.hash_one((opcode, cx.ty(first), cx.f.inputs(inst)));
    cx.recent.resize(REMEMBERED, InstId::default());
    let slot: usize = hash as usize % REMEMBERED;
    let earlier: InstId = cx.recent[slot];
    if cx.f.insts.get(earlier).is_none_or(|earlier| earlier.block != cx.block) || !is_same_work(cx, earlier, inst) {
        cx.recent[slot] = inst;
        return false;
    }
    for index in 0..cx.f.results(inst).len() {
        if let (Some(old), Some(new)) = (cx.result(inst, index), cx.result(earlier, index)) {
            cx.f.alias(old, new);
        }
    }
    cx.f.erase(inst);
    true
}
