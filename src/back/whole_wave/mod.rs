//! Code that runs in all lanes of a wave, whichever are active.
//!
//! `llvm.amdgcn.strict.wwm` asks for that of everything that its value is computed from, up to each
//! `llvm.amdgcn.set.inactive`. `mark` flags those instructions, which get registers of their own from the allocator.
//! After allocation, `sections` switches all lanes on around each run of them.

pub mod mark;
pub mod sections;
