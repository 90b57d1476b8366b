//! What an access to memory may say besides its address.

use super::Builder;
use crate::mir::{Access, AtomicHints, MemOperand, Ordering, Reach, SyncScope};
use crate::tables::Ty;

/// How an atomic access or a fence orders the accesses around it, as in C++ and Rust.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MemoryOrder {
    /// Not at all.
    Relaxed,
    /// Later accesses stay after it.
    Acquire,
    /// Earlier accesses stay before it.
    Release,
    /// Both.
    AcquireRelease,
    /// Both, and all work-items in its scope see such accesses in one order.
    Sequential,
}

/// The work-items for which an access is atomic and ordered. A narrower scope is cheaper.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Scope {
    /// Only its own.
    WorkItem,
    /// Those of its wave.
    Wave,
    /// Those of its work-group.
    WorkGroup,
    /// All on the GPU. LLVM calls this the agent.
    Device,
    /// Also the host and other GPUs.
    System,
}

impl MemoryOrder {
    pub(super) fn ordering(self) -> Ordering {
        match self {
            MemoryOrder::Relaxed => Ordering::Monotonic,
            MemoryOrder::Acquire => Ordering::Acquire,
            MemoryOrder::Release => Ordering::Release,
            MemoryOrder::AcquireRelease => Ordering::AcquireRelease,
            MemoryOrder::Sequential => Ordering::Sequential,
        }
    }
}

impl Scope {
    pub(super) fn reach(self) -> Reach {
        match self {
            Scope::WorkItem => Reach::SingleThread,
            Scope::Wave => Reach::Wavefront,
            Scope::WorkGroup => Reach::Workgroup,
            Scope::Device => Reach::Agent,
            Scope::System => Reach::System,
        }
    }
}

/// The options of a load, a store or an atomic: `AccessOptions::new().align(16).nontemporal()`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct AccessOptions {
    align: Option<u32>,
    pub(super) access: Access,
    pub(super) ordering: Ordering,
    scope: SyncScope,
    hints: AtomicHints,
}

impl AccessOptions {
    /// A plain access, which is aligned to the size of an element.
    pub fn new() -> AccessOptions {
        AccessOptions::default()
    }

    /// An atomic access, which is aligned to its whole size.
    pub fn atomic(order: MemoryOrder, scope: Scope) -> AccessOptions {
        AccessOptions { ordering: order.ordering(), scope: SyncScope::new(scope.reach(), false), ..Self::default() }
    }

    /// The address is a multiple of this power of two.
    pub fn align(self, bytes: u32) -> AccessOptions {
        AccessOptions { align: Some(bytes), ..self }
    }

    /// The access is made just as it is written.
    pub fn volatile(self) -> AccessOptions {
        AccessOptions { access: self.access | Access::VOLATILE, ..self }
    }

    /// The data is not needed again soon, so caches need not keep it.
    pub fn nontemporal(self) -> AccessOptions {
        AccessOptions { access: self.access | Access::NON_TEMPORAL, ..self }
    }

    /// Nothing changes the memory that is loaded while the kernel runs. At a uniform address, the load can be scalar.
    pub fn invariant(self) -> AccessOptions {
        AccessOptions { access: self.access | Access::INVARIANT, ..self }
    }

    /// An atomic orders only the accesses to its own address space.
    pub fn one_address_space(self) -> AccessOptions {
        AccessOptions { scope: SyncScope::new(self.scope.reach, true), ..self }
    }

    /// An atomic's memory is this GPU's own and coarse-grained, as that of `hipMalloc` is. More atomics are then one
    /// instruction, and not a loop.
    pub fn device_memory(self) -> AccessOptions {
        self.hint(AtomicHints::NO_FINE_GRAINED_MEMORY | AtomicHints::NO_REMOTE_MEMORY | AtomicHints::NOT_PRIVATE)
    }

    /// An atomic on floats may flush denormals, whatever the function's mode is.
    pub fn ignore_denormal_mode(self) -> AccessOptions {
        self.hint(AtomicHints::IGNORE_DENORMAL_MODE)
    }

    /// The 16-bit floats of an atomic are `bfloat`s.
    pub fn bfloat(self) -> AccessOptions {
        self.hint(AtomicHints::BFLOAT)
    }

    fn hint(self, hints: AtomicHints) -> AccessOptions {
        AccessOptions { hints: self.hints | hints, ..self }
    }
}

impl Builder<'_> {
    /// Describes an access to a `ty` through a `pointer`.
    pub(super) fn describe(&mut self, access: Access, ty: Ty, pointer: Ty, options: AccessOptions) -> MemOperand {
        const WIDEST_ELEMENT_ALIGN: u32 = 16;
        let AccessOptions { ordering, scope, hints, .. } = options;
        let (is_atomic, bytes) = (ordering != Ordering::NotAtomic, ty.bits().div_ceil(8));
        let element_align = ty.element_bits().div_ceil(8).next_power_of_two().min(WIDEST_ELEMENT_ALIGN);
        let align = options.align.unwrap_or(if is_atomic { bytes } else { element_align });
        self.require(pointer.is_pointer(), || format!("it needs a pointer, not `{pointer}`"));
        self.require(!is_atomic || (ty.bits() >= 8 && ty.bits().is_power_of_two()), || {
            format!("an atomic access has 1, 2, 4, 8 or more bytes, and `{ty}` does not")
        });
        self.require(align.is_power_of_two(), || format!("an alignment is a power of two, not {align}"));
        self.require(!options.access.contains(Access::INVARIANT) || !access.contains(Access::STORE), || {
            "only a load can be invariant".to_owned()
        });
        let memory = MemOperand::new(access | options.access, ty, pointer.space().unwrap_or(0), align.into());
        MemOperand { ordering, scope, hints, ..memory }
    }
}
