//! Machine IR: functions, blocks, instructions, operands and registers.

mod arguments;
mod compact;
mod context;
mod convention;
mod edges;
mod float;
mod frame;
mod function;
mod inst;
mod memory;
pub mod module;
mod operand;
pub mod text;
pub mod verify;

pub use arguments::{Argument, ArgumentSet, RegisterMask, SpecialArgument, SpecialArguments};
pub use context::{FloatMode, FunctionInfo, LiveIn, OtherKeys, PixelInputs, RegisterPlan, Section};
pub use convention::CallingConvention;
pub use edges::{CERTAIN, Edge, PhiInput, Revision};
pub use float::FloatFormat;
pub use frame::{Frame, StackObject, StackObjectKind};
pub use function::{Advice, Block, BlockId, Function, Progress, Refused, RegInfo, TextId};
pub use inst::{Inst, InstId};
pub use memory::{Access, AtomicHints, MemOperand, Ordering, Reach, SyncScope};
pub(crate) use operand::ops;
pub use operand::{Operand, RELOCATIONS, RegFlags, VReg, sign_extend};

pub use crate::tables::Flags;
