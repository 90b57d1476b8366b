//! Atomics, fences and barriers.

use super::{AccessOptions, Builder, MemoryOrder, Scope, Value};
use crate::mir::{Access, AtomicHints, MemOperand, Ordering, SyncScope, ops};
use crate::tables::builtin::op;
use crate::tables::{Opcode, Ty};

macro_rules! atomic_operations {
    ($($(#[$doc:meta])* $name:ident => $elements:ident, $through_pointer:ident, $in_buffer:expr;)*) => {
        /// What an atomic leaves in memory, given the `old` contents and its `value`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum AtomicOp {
            $($(#[$doc])* $name,)*
        }

        impl AtomicOp {
            fn opcode(self) -> Opcode {
                match self {
                    $(AtomicOp::$name => op::$through_pointer,)*
                }
            }

            pub(super) fn buffer_opcode(self) -> Option<Opcode> {
                match self {
                    $(AtomicOp::$name => $in_buffer,)*
                }
            }

            fn elements(self) -> Elements {
                match self {
                    $(AtomicOp::$name => Elements::$elements,)*
                }
            }
        }
    };
}

/// What an atomic works on.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Elements {
    Any,
    Integer,
    Floats,
}

atomic_operations! {
    /// `value`.
    Exchange => Any, G_ATOMICRMW_XCHG, Some(op::AMDGCN_RAW_PTR_BUFFER_ATOMIC_SWAP);
    /// `old + value`.
    Add => Integer, G_ATOMICRMW_ADD, Some(op::AMDGCN_RAW_PTR_BUFFER_ATOMIC_ADD);
    /// `old - value`.
    Sub => Integer, G_ATOMICRMW_SUB, Some(op::AMDGCN_RAW_PTR_BUFFER_ATOMIC_SUB);
    /// `old & value`.
    And => Integer, G_ATOMICRMW_AND, Some(op::AMDGCN_RAW_PTR_BUFFER_ATOMIC_AND);
    /// `!(old & value)`.
    Nand => Integer, G_ATOMICRMW_NAND, None;
    /// `old | value`.
    Or => Integer, G_ATOMICRMW_OR, Some(op::AMDGCN_RAW_PTR_BUFFER_ATOMIC_OR);
    /// `old ^ value`.
    Xor => Integer, G_ATOMICRMW_XOR, Some(op::AMDGCN_RAW_PTR_BUFFER_ATOMIC_XOR);
    /// The lesser, signed.
    SMin => Integer, G_ATOMICRMW_MIN, Some(op::AMDGCN_RAW_PTR_BUFFER_ATOMIC_SMIN);
    /// The greater, signed.
    SMax => Integer, G_ATOMICRMW_MAX, Some(op::AMDGCN_RAW_PTR_BUFFER_ATOMIC_SMAX);
    /// The lesser, unsigned.
    UMin => Integer, G_ATOMICRMW_UMIN, Some(op::AMDGCN_RAW_PTR_BUFFER_ATOMIC_UMIN);
    /// The greater, unsigned.
    UMax => Integer, G_ATOMICRMW_UMAX, Some(op::AMDGCN_RAW_PTR_BUFFER_ATOMIC_UMAX);
    /// `old + 1`, or 0 if `old >= value`.
    IncrementWrapping => Integer, G_ATOMICRMW_UINC_WRAP, Some(op::AMDGCN_RAW_PTR_BUFFER_ATOMIC_INC);
    /// `old - 1`, or `value` if `old == 0` or `old > value`.
    DecrementWrapping => Integer, G_ATOMICRMW_UDEC_WRAP, Some(op::AMDGCN_RAW_PTR_BUFFER_ATOMIC_DEC);
    /// `old - value`, or `old` if that is less than `value`.
    SubIfEnough => Integer, G_ATOMICRMW_USUB_COND, Some(op::AMDGCN_RAW_PTR_BUFFER_ATOMIC_COND_SUB_U32);
    /// `old - value`, or 0 if `old` is less than `value`.
    SubSaturating => Integer, G_ATOMICRMW_USUB_SAT, Some(op::AMDGCN_RAW_PTR_BUFFER_ATOMIC_SUB_CLAMP_U32);
    /// `old + value`, on floats.
    FAdd => Floats, G_ATOMICRMW_FADD, Some(op::AMDGCN_RAW_PTR_BUFFER_ATOMIC_FADD);
    /// `old - value`, on floats.
    FSub => Floats, G_ATOMICRMW_FSUB, None;
    /// As [`Builder::fmin`].
    FMin => Floats, G_ATOMICRMW_FMIN, Some(op::AMDGCN_RAW_PTR_BUFFER_ATOMIC_FMIN);
    /// As [`Builder::fmax`].
    FMax => Floats, G_ATOMICRMW_FMAX, Some(op::AMDGCN_RAW_PTR_BUFFER_ATOMIC_FMAX);
    /// As [`Builder::fminimum`].
    FMinimum => Floats, G_ATOMICRMW_FMINIMUM, None;
    /// As [`Builder::fmaximum`].
    FMaximum => Floats, G_ATOMICRMW_FMAXIMUM, None;
}

/// Atomics. What the GPU has no instruction for becomes a loop. For an atomic load or store, give
/// [`AccessOptions::atomic`] to `load_with` or `store_with`.
impl Builder<'_> {
    /// Changes memory, and gives its old contents.
    #[track_caller]
    pub fn atomic(
        &mut self,
        update: AtomicOp,
        address: Value,
        value: Value,
        order: MemoryOrder,
        scope: Scope,
    ) -> Value {
        self.enter("atomic");
        self.update(update, address, value, AccessOptions::atomic(order, scope))
    }

    /// As [`atomic`](Self::atomic), with options that start from [`AccessOptions::atomic`].
    #[track_caller]
    pub fn atomic_with(&mut self, update: AtomicOp, address: Value, value: Value, options: AccessOptions) -> Value {
        self.enter("atomic_with");
        self.update(update, address, value, options)
    }

    /// Adds to an integer in memory, with relaxed ordering and the system's scope, and gives the old value.
    #[track_caller]
    pub fn atomic_add(&mut self, address: Value, value: Value) -> Value {
        self.enter("atomic_add");
        self.update(AtomicOp::Add, address, value, AccessOptions::atomic(MemoryOrder::Relaxed, Scope::System))
    }

    /// Stores `new` if memory holds `expected`, an integer or a pointer. Gives the old contents, and whether it stored.
    ///
    /// The options start from [`AccessOptions::atomic`]. When it does not store, it has their order without the release.
    #[track_caller]
    pub fn compare_exchange(
        &mut self,
        address: Value,
        expected: Value,
        new: Value,
        options: AccessOptions,
    ) -> (Value, Value) {
        self.enter("compare_exchange");
        self.require(!new.ty.is_vector(), || format!("`{}` is a vector; `bitcast` it to an integer", new.ty));
        let mut memory = self.describe_update(new.ty, address, options);
        memory.failure_ordering = match memory.ordering {
            Ordering::Release => Ordering::Monotonic,
            Ordering::AcquireRelease => Ordering::Acquire,
            other => other,
        };
        let (old, has_stored) = (self.fresh(new.ty), self.fresh(Ty::S1));
        self.append_access(op::G_ATOMIC_CMPXCHG_WITH_SUCCESS, &[old, has_stored], &[address, expected, new], memory);
        (old, has_stored)
    }

    /// Orders the accesses before and after it.
    #[track_caller]
    pub fn fence(&mut self, order: MemoryOrder, scope: Scope) {
        self.enter("fence");
        self.require(order != MemoryOrder::Relaxed, || "a fence cannot be relaxed".to_owned());
        self.order_accesses(order, scope);
    }

    /// Waits for the whole work-group, and makes its earlier writes visible to all of it.
    #[track_caller]
    pub fn barrier(&mut self) {
        self.enter("barrier");
        self.order_accesses(MemoryOrder::Release, Scope::WorkGroup);
        self.append(op::AMDGCN_S_BARRIER, &[], &[]);
        self.order_accesses(MemoryOrder::Acquire, Scope::WorkGroup);
    }

    fn order_accesses(&mut self, order: MemoryOrder, scope: Scope) {
        self.append(op::G_FENCE, &[], ops![order.ordering().number(), SyncScope::new(scope.reach(), false).number()]);
    }

    fn describe_update(&mut self, ty: Ty, address: Value, options: AccessOptions) -> MemOperand {
        self.require(options.ordering != Ordering::NotAtomic, || {
            "its options need an order and a scope; start them with `AccessOptions::atomic`".to_owned()
        });
        self.describe(Access::LOAD | Access::STORE, ty, address.ty, options)
    }

    pub(super) fn require_updatable(&mut self, update: AtomicOp, ty: Ty) {
        match update.elements() {
            Elements::Any => {}
            Elements::Integer => self.require_scalar("the value", ty),
            Elements::Floats => self.require_floats(ty),
        }
    }

    fn update(&mut self, update: AtomicOp, address: Value, value: Value, options: AccessOptions) -> Value {
        self.require_updatable(update, value.ty);
        let mut memory = self.describe_update(value.ty, address, options);
        if update.elements() != Elements::Floats {
            memory.hints -= AtomicHints::BFLOAT;
        } else if memory.hints.contains(AtomicHints::BFLOAT) {
            self.require_bfloats(value.ty);
        }
        let old = self.fresh(value.ty);
        self.append_access(update.opcode(), &[old], &[address, value], memory);
        old
    }
}
