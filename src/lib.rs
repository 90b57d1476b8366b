//! A compiler for AMD GPUs around a rule-driven instruction selector. It reads LLVM IR and MIR, and has no LLVM inside.
//!
//! [`Selector::compile`] gives a code object that a runtime can load, and what it must know to launch each kernel:
//!
//! ```
//! use wavesel::{FileType, Options, Selector};
//!
//! let selector = Selector::new(&Options::for_gpu("gfx1100"))?;
//! let compiled = selector.compile("saxpy.ll", include_str!("../examples/saxpy.ll"), FileType::Loadable)?;
//! assert!(compiled.bytes.starts_with(b"\x7fELF"));
//! let second = &compiled.kernels[0].arguments[1];
//! assert_eq!((second.name.as_str(), second.offset), ("x", 8));
//! # Ok::<(), wavesel::Error>(())
//! ```
//!
//! [`Selector::select`] takes a generic [`Function`], from its [`Builder`] or from text, to the GPU's instructions in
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
//! [`Selector::process`] does the same for a whole MIR file:
//!
//! ```
//! # let selector = wavesel::Selector::new(&wavesel::Options::for_gpu("gfx1100"))?;
//! let output = selector.process("saxpy.mir", include_str!("../examples/saxpy.mir"))?;
//! assert!(output.text.contains("GLOBAL_STORE_DWORD"));
//! # Ok::<(), wavesel::Error>(())
//! ```

#![cfg_attr(not(feature = "capi"), forbid(unsafe_code))]

mod analysis;
mod back;
mod builder;
#[cfg(feature = "capi")]
mod capi;
mod driver;
mod emit;
mod engine;
mod front;
mod isel;
mod mir;
mod rules;
mod sim;
mod tables;
mod target;

pub use builder::{
    AccessOptions, ArgumentOptions, AtomicOp, Axis, Block, Builder, FastMath, Input, MatrixShape, MatrixTypes,
    MemoryOrder, Module, ModuleBuilder, NoWrap, Reduction, Scope, Symbol, Value, Variable,
};
pub use driver::catalog::{ClassInfo, InstructionInfo, RuleInfo};
pub use driver::check::{Checked, Mismatch, Verdict};
pub use driver::compile::{Compiled, FileType};
pub use driver::explanation::{Explanation, InputLine, Line, Overhead, Pressure, Snapshot};
pub use driver::file::Output;
pub use driver::options::{BackEndPass, Error, Language, Options, Pass, RuleFile};
pub use driver::remark::{InputPlace, Remark, RemarkKind, RuleNote};
pub use driver::selector::{Selection, Selector};
pub use driver::view::{Instruction, Operand, Register};
pub use emit::{ArgumentInfo, KernelInfo, OccupancyLimit};
pub use mir::{CallingConvention, Function};
pub use sim::{CheckOptions, Dispatch, KernelArgument};
pub use tables::Stage;
pub use tables::source::SourceError;
pub use tables::{Bank, Predicate, Ty};
