//! Common subexpressions within a block. Across blocks, llc's `machine-cse` weighs them against register pressure.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::builtin::property;
use crate::engine::Cx;
use crate::mir::{Inst, InstId, Operand, VReg};
use crate::primitives::Bank;
use crate::rules::tables::{ClassId, Form, Properties};

const IMPURE: Properties = property::MAY_LOAD
    .or(property::MAY_STORE)
    .or(property::SIDE_EFFECTS)
    .or(property::CONVERGENT)
    .or(property::CHANGES_EXEC)
    .or(property::PHI)
    .or(property::CALLS_INTRINSIC);

fn is_same_work(cx: &Cx<'_>, a: InstId, b: InstId) -> bool {
    let types = |inst: InstId| cx.f.results(inst).iter().map(|result| result.reg().map(|reg| cx.ty(reg)));
    (cx.f[a].opcode, cx.f[a].flags) == (cx.f[b].opcode, cx.f[b].flags)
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
    // The two halves of the hash stand in for a register and a number.
    let key: (VReg, u32) = (VReg((hash >> 32) as u32), hash as u32);
    let earlier: VReg = *cx.reusable.entry(key).or_insert(first);
    let Some(earlier) = cx.f.def_of(earlier).filter(|earlier| *earlier != inst && is_same_work(cx, *earlier, inst))
    else {
        return false;
    };
    for index in 0..cx.f.results(inst).len() {
        if let (Some(old), Some(new)) = (cx.result(inst, index), cx.result(earlier, index)) {
            cx.f.alias(old, new);
        }
    }
    cx.f.erase(inst);
    true
}
