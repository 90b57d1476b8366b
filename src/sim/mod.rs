//! A simulator of one work-group, for MIR at any stage, and the check that two functions do the same.
//!
//! Every bit has a value and a mark that says whether it is defined. An undefined bit holds seeded garbage,
//! so code that depends on one goes wrong by itself, and only the reference's marks need to be exact.

mod check;
mod compare;
mod counters;
mod exec;
mod flow;
mod frame;
mod kernel;
mod launch;
mod manifest;
mod memory;
mod mode;
mod number;
mod program;
mod registers;
mod scratch;
mod semantics;
mod stage;
mod symbols;
#[cfg(test)]
mod tests;
mod trial;
mod wave;

pub use check::{CheckOptions, Finding, Level, compare};
pub use compare::Difference;
pub use kernel::{Dispatch, KernelArgument, run_kernel};
pub use program::{Code, TargetFunction, name_of};
pub use stage::Stage;

/// Why a run did not reach its end.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stop {
    #[error("the simulator has no semantics for `{0}`")]
    Unknown(String),
    #[error("it did not end within the step limit")]
    StepLimit,
    #[error("lanes disagree at a branch that `llvm.amdgcn.if` does not guard")]
    Unstructured,
    #[error("`{value}` differs between lanes {} and {}, but the uniformity analysis calls it uniform", lanes[0], lanes[1])]
    NotUniform { value: String, lanes: [u32; 2] },
    #[error("it accessed address {0:#x}, which is in no buffer")]
    Fault(u64),
    #[error("it accessed `{0}`, whose value the input does not give")]
    UnknownVariable(String),
    #[error("it called `{0}`, whose code is not at hand")]
    NoCallee(String),
    #[error("it called `{0}`, which could not be selected")]
    FailedCallee(String),
    #[error("its calls nest more than {} deep", frame::MAX_CALL_DEPTH)]
    TooDeep,
    #[error("`{0}` returned with other lanes active than it was called with")]
    LostLanes(String),
    #[error("it reached a trap in `{0}`")]
    Trap(String),
    #[error("it reached code in `{0}` that is marked unreachable")]
    Unreachable(String),
    #[error("an indexed write went {0} dwords past the start of its tuple, and so hit other registers")]
    StrayWrite(u64),
    #[error("`{instruction}` uses {what} before its load is awaited")]
    NotAwaited { what: String, instruction: String },
    #[error("it went beyond the {declared} {what} that the kernel declares")]
    BeyondLimit { what: &'static str, declared: u64 },
    #[error("it accessed scratch through {0} that is not set up for the wave")]
    ScratchNotSetUp(&'static str),
    #[error("`{function}` returned with another value in {what} than it was called with")]
    NotPreserved { function: String, what: String },
    #[error("{0}")]
    Launch(String),
}

type Ran<T = ()> = Result<T, Stop>;
