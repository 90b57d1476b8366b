//! The instructions that switch lanes off and on.

mod liveness;
mod loops;
pub mod lower;
pub mod peepholes;
mod skip_edges;

use crate::mir::{Function, InstId, Operand};
use crate::tables::builtin::op;

/// The lane mask before any copies.
fn uncopied(function: &Function, mut mask: Operand) -> Operand {
    const MOST_COPIES: usize = 16;
    for _ in 0..MOST_COPIES {
        let copy = def_of(function, mask).filter(|def| function[*def].opcode == op::COPY);
        match copy.and_then(|copy| function.inputs(copy).first()) {
            Some(source @ Operand::Reg { .. }) => mask = *source,
            _ => break,
        }
    }
    mask
}

fn def_of(function: &Function, mask: Operand) -> Option<InstId> {
    function.def_of(mask.whole_reg()?)
}
