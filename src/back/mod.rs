//! The passes from selected code to final code. They do not know each other; `docs/back-end.md` says what each needs
//! and leaves.

pub mod sink;

use crate::engine::{Context, Log, Refusal};
use crate::mir::Function;

#[derive(Clone, Copy, Debug)]
pub struct BackPass {
    pub name: &'static str,
    /// It is only for better code, so `-O0` and `optnone` leave it out.
    pub optimizes: bool,
    pub run: fn(&mut Function, Context<'_>, &mut Log) -> Result<(), Refusal>,
}

/// In the order in which they run.
pub const PASSES: &[BackPass] = &[
    // Pseudos and the frame.

    // Folding.

    // Scheduling.

    // Control flow.

    // Allocation.

    // What needs the registers.

    // Shorter forms.

    // Memory model and waits.

    // Clauses.

    // Hazards.

    // Branches.
];
