//! Common subexpressions within a block. Across blocks, llc's `machine-cse` weighs them against register pressure.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};

use crate::engine::{Rewriter, Site};
use crate::mir::{BlockId, Inst, InstId, Operand};
use crate::tables::Bank;
use crate::tables::builtin::property;
use crate::tables::{ClassId, Form, Properties};

const IMPURE: Properties = property::MAY_LOAD
    .union(property::MAY_STORE)
    .union(property::SIDE_EFFECTS)
    .union(property::CONVERGENT)
    .union(property::CHANGES_EXEC)
    .union(property::PHI)
    .union(property::CALLS_INTRINSIC);

fn is_same_work(cx: &Site<'_>, a: InstId, b: InstId) -> bool {
    let types = |inst: InstId| cx.f.results(inst).iter().map(|result| result.reg().map(|reg| cx.ty(reg)));
    (cx.f[a].opcode, cx.f[a].flags) == (cx.f[b].opcode, cx.f[b].flags)
        && cx.f.inputs(a) == cx.f.inputs(b)
        && types(a).eq(types(b))
}

#[derive(Default)]
pub struct Computed {
    block: BlockId,
    /// The instructions that it has kept, by the hash of their work.
    kept: FxHashMap<u64, InstId>,
}

impl Computed {
    /// Deletes `inst` if the block has computed the same already.
    pub fn reuse_earlier(&mut self, cx: &mut Rewriter<'_>, inst: InstId) -> bool {
        let Inst { opcode, results, implicits, operands, .. } = cx.f[inst];
        if cx.tables[opcode].form() == Form::Machine || implicits > 0 || cx.tables.is(opcode, IMPURE) {
            return false;
        }
        let is_free = |result: &Operand| -> bool {
            result.reg().is_some_and(|reg| cx.f[reg].class == ClassId::NONE && cx.f[reg].bank == Bank::None)
        };
        let (results, inputs): (&[Operand], &[Operand]) = operands.of(&cx.f.operands).split_at(results.into());
        let Some(first) = results.first().and_then(|first| first.reg()).filter(|_| results.iter().all(is_free)) else {
            return false;
        };
        let mut hasher = FxHasher::default();
        (opcode, cx.ty(first)).hash(&mut hasher);
        for input in inputs {
            match input {
                Operand::Reg { reg, .. } => reg.hash(&mut hasher),
                // It may have been written since.
                Operand::Phys { .. } => return false,
                Operand::Int { value, .. } => value.hash(&mut hasher),
                _ => input.hash(&mut hasher),
            }
        }
        if std::mem::replace(&mut self.block, cx.block) != cx.block {
            self.kept.clear();
            // One large block would otherwise make every later clearing slow.
            self.kept.shrink_to(256);
        }
        let earlier = *self.kept.entry(hasher.finish()).or_insert(inst);
        if earlier == inst {
            return false;
        }
        if !cx.f.insts.contains_key(earlier) || !is_same_work(cx, earlier, inst) {
            self.kept.insert(hasher.finish(), inst);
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
}
