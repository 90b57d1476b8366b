//! How instructions reach a place in the frame.
//!
//! An access adds a scalar and an immediate. With scratch instructions both count the bytes of one lane. With buffer
//! instructions the scalar counts those of the whole wave, and so do the stack and frame pointers.

use crate::engine::{Build, MirBuilder};
use crate::mir::{Access, MemOperand, Operand, ops};
use crate::tables::builtin::{condition, constant, op, setting};
use crate::tables::{PhysReg, Ty};
use crate::target::Subtarget;

#[derive(Clone, Copy)]
pub struct Scratch {
    /// `None` for scratch instructions.
    descriptor: Option<PhysReg>,
    /// By how much a lane's offset is shifted in a pointer register.
    pub shift: u32,
    /// One less than a power of two.
    pub most_immediate: i64,
    /// Whether an access can do without the scalar.
    pub takes_immediate_alone: bool,
}

/// A place that one instruction can reach.
#[derive(Clone, Copy)]
pub struct Slot {
    pub scalar: Option<PhysReg>,
    pub immediate: i64,
}

impl Scratch {
    pub fn new(descriptor: Option<PhysReg>, target: &Subtarget<'_>) -> Scratch {
        let is_flat = target.has(condition::USES_FLAT_SCRATCH);
        let most_flat_immediate = (1 << (target.setting(setting::FLAT_OFFSET_BITS) - 1)) - 1;
        Scratch {
            descriptor: descriptor.filter(|_| !is_flat),
            shift: target.setting(setting::STACK_SHIFT) as u32,
            most_immediate: if is_flat { most_flat_immediate } else { constant::MOST_BUFFER_IMMEDIATE },
            takes_immediate_alone: !is_flat || target.has(condition::SCRATCH_WITHOUT_BASE),
        }
    }

    /// A lane's bytes as a pointer register counts them.
    pub fn scaled(self, bytes: impl Into<i64>) -> i64 {
        bytes.into() << self.shift
    }

    /// The part of an offset that the immediate cannot hold.
    pub fn excess(self, offset: i64) -> i64 {
        offset & !self.most_immediate
    }

    pub fn store(self, b: &mut MirBuilder<'_>, data: PhysReg, Slot { scalar, immediate }: Slot) {
        let memory = dword_access(Access::STORE);
        match (self.descriptor, scalar) {
            (Some(descriptor), _) => {
                let inputs = ops![data, descriptor, scalar.map_or(0.into(), Operand::from), immediate];
                b.emit_access(op::BUFFER_STORE_DWORD_OFFSET, &[], inputs, memory)
            }
            (None, Some(base)) => {
                b.emit_access(op::SCRATCH_STORE_DWORD_SADDR, &[], ops![data, base, immediate], memory)
            }
            (None, None) => b.emit_access(op::SCRATCH_STORE_DWORD_ST, &[], ops![data, immediate], memory),
        }
    }

    pub fn load(self, b: &mut MirBuilder<'_>, data: PhysReg, Slot { scalar, immediate }: Slot) {
        let (memory, data) = (dword_access(Access::LOAD), ops![data]);
        match (self.descriptor, scalar) {
            (Some(descriptor), _) => {
                let inputs = ops![descriptor, scalar.map_or(0.into(), Operand::from), immediate];
                b.emit_access(op::BUFFER_LOAD_DWORD_OFFSET, data, inputs, memory)
            }
            (None, Some(base)) => b.emit_access(op::SCRATCH_LOAD_DWORD_SADDR, data, ops![base, immediate], memory),
            (None, None) => b.emit_access(op::SCRATCH_LOAD_DWORD_ST, data, ops![immediate], memory),
        }
    }
}

fn dword_access(access: Access) -> MemOperand {
    MemOperand::new(access, Ty::S32, constant::PRIVATE_SPACE as u32, 4)
}
