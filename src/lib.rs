//! A rule-driven instruction selector for AMD GPUs, which reads and writes LLVM's MIR.

mod amdgpu;
mod analysis;
mod builtin;
mod catalog;
mod combine;
mod engine;
mod explanation;
mod file;
mod legalize;
mod mir;
mod options;
mod pipeline;
mod primitives;
mod regbank;
mod remark;
mod rules;
mod select;
mod sim;
mod sink;
mod target;
mod text;
mod verify;

pub use catalog::{ClassInfo, RuleInfo};
pub use explanation::{Explanation, Line, Snapshot};
pub use file::Output;
pub use mir::{CallingConvention, Function};
pub use options::{Error, Options, Pass, RuleFile};
pub use pipeline::{Selection, Selector};
pub use primitives::{Bank, Predicate, Ty};
pub use remark::{InputPlace, Remark, RemarkKind, RuleNote};
pub use rules::source::SourceError;
pub use rules::tables::Stage;
pub use sim::{CheckOptions, Dispatch, KernelArgument, Mismatch, Verdict};
