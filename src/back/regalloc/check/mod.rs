//! Proves that, after allocation, each use reads its definition in every active lane.
//!
//! More exactly, from the function before allocation and after it:
//!
//! - The instructions are the same and in the same order, but for phis, copies and constants. What has been added only
//!   moves a value or makes a constant, and stands where the lanes that it serves are active (`paths`).
//! - Each register suits its operand: file, width, alignment, ties and early clobbers (`operands`).
//! - On every path to a use, the last write of each half of its register leaves the value that the use had in SSA form
//!   (`values`, `demands`). For an SGPR those are the paths of the wave. For a VGPR they are a lane's, which takes a skip
//!   edge while the wave runs on without it.
//!
//! It shares no code with the allocator. The idea is that of regalloc2's checker, but the walk goes backward, as in Rideau
//! and Leroy's "Validating Register Allocation and Spilling": only what is live costs time, and an undefined value asks for
//! nothing.

mod demands;
mod operands;
mod paths;
#[cfg(test)]
mod tests;
mod values;

use crate::analysis::VerifyError;
use crate::mir::{Function, InstId};
use crate::target::{Budget, Subtarget};

/// The instruction at fault is one of `after`, if that has it, or else one of `before`.
type Checked<T = ()> = Result<T, VerifyError>;

fn fault<T>(inst: InstId, cause: impl Into<String>) -> Checked<T> {
    Err(VerifyError { inst, cause: cause.into() })
}

/// A function before allocation and after it. What is in both has the same id.
#[derive(Clone, Copy)]
struct Pair<'a> {
    before: &'a Function,
    after: &'a Function,
    target: &'a Subtarget<'a>,
}

pub fn check(before: &Function, after: &Function, target: &Subtarget<'_>) -> Checked {
    let pair = Pair { before, after, target };
    let paths = paths::Paths::new(pair)?;
    let values = values::Values::new(pair, &paths);
    let budget = Budget::new(&before.info, target);
    for inst in paths.blocks().flat_map(|block| &after[block].insts) {
        operands::check(pair, &values, &budget, *inst)?;
    }
    demands::check(pair, &paths, &values)
}
