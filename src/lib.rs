//! A rule-driven instruction selector for AMD GPUs, which reads and writes LLVM's MIR.
//!
//! A [`Selector`] takes a generic [`Function`], from its [`Builder`] or from text, to the GPU's instructions in
//! register classes. Where no rule matches, a [`Remark`] says why.
//!
//! ```
//! use wavesel::{Axis, Operand, Options, Selector, Ty};
//!
//! let selector = Selector::new(&Options::for_gpu("gfx1100"))?;
//!
//! // out[id] = 0 + 1 + ... + (id - 1), a loop that each lane leaves in its own time.
//! let mut b = selector.kernel("triangle");
//! let (out, id, zero) = (b.argument(Ty::GLOBAL_POINTER), b.work_item_id(Axis::X), b.int(Ty::S32, 0));
//! let sum = b.for_each(id, &[zero], |b, index, sum| vec![b.add(sum[0], index)]);
//! let address = b.element(out, id, Ty::S32);
//! b.store(sum[0], address);
//!
//! let selection = selector.select(&b.finish()?)?;
//! assert!(selection.remarks.is_empty());
//! let store = selector.instructions(&selection.function).find(|inst| inst.opcode().contains("STORE")).unwrap();
//! assert!(matches!(store.inputs().nth(1), Some(Operand::Virtual(data)) if data.class == Some("vgpr_32")));
//! # Ok::<(), wavesel::Error>(())
//! ```
//!
//! [`Selector::process`] does the same for a whole MIR file, as the `wavesel` command does:
//!
//! ```
//! # let selector = wavesel::Selector::new(&wavesel::Options::for_gpu("gfx1100"))?;
//! let output = selector.process("saxpy.mir", include_str!("../examples/saxpy.mir"))?;
//! assert!(output.text.contains("GLOBAL_STORE_DWORD"));
//! # Ok::<(), wavesel::Error>(())
//! ```

mod amdgpu;
mod analysis;
mod builder;
mod builtin;
mod catalog;
mod combine;
mod engine;
mod explanation;
mod file;
mod legalize;
mod linked;
mod mir;
mod options;
mod parallel;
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
mod view;
#[cfg(test)]
mod witness;

pub use builder::{Axis, Builder, Input, Value};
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
pub use view::{Instruction, Operand, Register};
