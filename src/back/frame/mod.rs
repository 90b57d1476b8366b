//! Stack frames, in llc's convention.
//!
//! The stack grows upward. A kernel's frame starts at address 0. That of a callable function starts at the stack
//! pointer, with the arguments that its caller has stored there:
//!
//! ```text
//! incoming arguments | objects | spill slots | room to realign | saved registers | dynamic allocas
//! ```
//!
//! `objects` places the first two before allocation, so that their addresses fold. `prologue` adds the rest after it.

mod kernel;
pub mod objects;
pub mod prologue;
mod saved;
mod scratch;

use crate::engine::Refusal;
use crate::mir::{FunctionInfo, RegisterMask};
use crate::tables::builtin::constant;
use crate::tables::{PhysReg, RegFile};
use crate::target::{Subtarget, abi};

/// No GPU gives a lane this much. It keeps an offset within 32 bits when that counts the bytes of all lanes.
const MOST_FRAME_BYTES: u64 = 1 << 24;
const STACK_ALIGN: u32 = constant::STACK_ALIGN as u32;

/// The registers through which a callable function reaches its frame.
#[derive(Clone, Copy)]
struct Pointers {
    stack: PhysReg,
    /// The start of the frame, if the stack pointer moves on.
    frame: Option<PhysReg>,
    /// The incoming stack pointer, if the frame starts after it for the sake of alignment.
    base: Option<PhysReg>,
    /// What the caller expects to find unchanged.
    preserved: RegisterMask,
}

impl Pointers {
    /// `None` for a kernel.
    fn of(info: &FunctionInfo, target: &Subtarget<'_>) -> Option<Pointers> {
        let preserved = abi::preserved_registers(info.convention, target).filter(|_| !info.is_entry)?;
        let is_realigned = info.frame.align() > STACK_ALIGN.into();
        let has_moving_stack = info.frame.has_calls || info.frame.is_dynamic() || is_realigned;
        Some(Pointers {
            stack: info.stack_pointer?,
            frame: info.frame_pointer.filter(|_| has_moving_stack),
            base: is_realigned.then_some(PhysReg::new(RegFile::Sgpr, constant::BASE_POINTER_SGPR as u32, 1)),
            preserved,
        })
    }

    /// What offsets count from, for the incoming arguments or for all else.
    fn origin(self, is_argument: bool) -> PhysReg {
        self.base.filter(|_| is_argument).or(self.frame).unwrap_or(self.stack)
    }
}

fn within_limit(frame_bytes: u64) -> Result<u32, Refusal> {
    if frame_bytes > MOST_FRAME_BYTES {
        return Err(Refusal::of_function(format!("its stack frame takes more than {MOST_FRAME_BYTES} bytes a lane")));
    }
    Ok(frame_bytes as u32)
}
