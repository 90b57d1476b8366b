//! The passes from selected code to final code. They do not know each other; `docs/back-end.md` says what each needs
//! and leaves.

mod branches;
mod clauses;
mod copies;
mod exec;
mod fold;
mod frame;
mod hazards;
mod inline_assembly;
mod layout;
mod memory_model;
mod mode;
mod pair;
mod physical;
pub mod pseudos;
pub mod regalloc;
mod schedule;
mod shrink;
pub mod sink;
mod timing;
mod values;
mod waits;
mod whole_wave;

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
    BackPass { name: "expand-pseudos", optimizes: false, run: pseudos::expand_early },
    BackPass { name: "lay-out-frame", optimizes: false, run: frame::objects::run },
    BackPass { name: "mark-whole-wave", optimizes: false, run: whole_wave::mark::run },
    // Folding. The first halves the work of all that follow, so `-O0` has it too.
    BackPass { name: "si-fold-operands", optimizes: false, run: fold::run },
    BackPass { name: "machine-cse", optimizes: true, run: fold::numbering::run },
    BackPass { name: "si-load-store-opt", optimizes: true, run: fold::accesses::run },
    // Scheduling.
    BackPass { name: "machine-scheduler", optimizes: true, run: schedule::run },
    // Control flow.
    BackPass { name: "si-lower-control-flow", optimizes: false, run: exec::lower::run },
    // Allocation.
    BackPass { name: "regalloc", optimizes: false, run: regalloc::run },
    BackPass { name: "lower-copies", optimizes: false, run: copies::run },
    // What needs the registers.
    BackPass { name: "wrap-whole-wave", optimizes: false, run: whole_wave::sections::run },
    BackPass { name: "prologepilog", optimizes: false, run: frame::prologue::run },
    BackPass { name: "postrapseudos", optimizes: false, run: pseudos::expand_late },
    BackPass { name: "si-optimize-exec-masking", optimizes: true, run: exec::peepholes::run },
    BackPass { name: "block-placement", optimizes: true, run: layout::place_blocks },
    BackPass { name: "drop-jumps", optimizes: false, run: layout::drop_jumps },
    // Shorter forms.
    BackPass { name: "si-shrink-instructions", optimizes: true, run: shrink::run },
    BackPass { name: "gcn-create-vopd", optimizes: true, run: pair::run },
    // Inline assembly.
    BackPass { name: "assemble-inline", optimizes: false, run: inline_assembly::run },
    // Memory model and waits.
    BackPass { name: "si-memory-legalizer", optimizes: false, run: memory_model::run },
    BackPass { name: "si-mode-register", optimizes: false, run: mode::run },
    BackPass { name: "avoid-last-vgpr", optimizes: false, run: hazards::shifts::run },
    BackPass { name: "si-insert-waitcnts", optimizes: false, run: waits::run },
    // Hazards.
    BackPass { name: "post-RA-hazard-rec", optimizes: false, run: hazards::run },
    BackPass { name: "amdgpu-wait-sgpr-hazards", optimizes: false, run: hazards::sgpr_writes::run },
    // Clauses, and then the hints that count instructions.
    BackPass { name: "si-insert-hard-clauses", optimizes: true, run: clauses::run },
    BackPass { name: "amdgpu-insert-delay-alu", optimizes: true, run: hazards::delays::run },
    // Branches.
    BackPass { name: "branch-relaxation", optimizes: false, run: branches::run },
];
