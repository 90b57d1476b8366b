use super::TextId;
use crate::tables::Ty;

bitflags::bitflags! {
    /// What an access does, and what is known of it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Access: u16 {
        const VOLATILE = 1;
        const NON_TEMPORAL = 1 << 1;
        const DEREFERENCEABLE = 1 << 2;
        const INVARIANT = 1 << 3;
        const NO_CLOBBER = 1 << 4;
        const LAST_USE = 1 << 5;
        const COOPERATIVE = 1 << 6;
        const THREAD_PRIVATE = 1 << 7;
        const LOAD = 1 << 8;
        const STORE = 1 << 9;
    }
}

impl Access {
    /// In the order of their bits, which is the order that llc prints them in.
    pub const WORDS: [&str; 10] = [
        "volatile",
        "non-temporal",
        "dereferenceable",
        "invariant",
        "\"amdgpu-noclobber\"",
        "\"amdgpu-last-use\"",
        "\"amdgpu-cooperative\"",
        "\"amdgpu-thread-private\"",
        "load",
        "store",
    ];
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ordering {
    #[default]
    NotAtomic,
    Unordered,
    Monotonic,
    Acquire,
    Release,
    AcquireRelease,
    Sequential,
}

impl Ordering {
    pub const WORDS: [(Ordering, &str); 6] = [
        (Ordering::Unordered, "unordered"),
        (Ordering::Monotonic, "monotonic"),
        (Ordering::Acquire, "acquire"),
        (Ordering::Release, "release"),
        (Ordering::AcquireRelease, "acq_rel"),
        (Ordering::Sequential, "seq_cst"),
    ];

    /// Its number in a `G_FENCE`. LLVM leaves 3 free.
    pub fn number(self) -> i64 {
        self as i64 + i64::from(self >= Ordering::Acquire)
    }
}

/// How far the work-items are with which an atomic access or a fence synchronizes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reach {
    SingleThread,
    Wavefront,
    Workgroup,
    Cluster,
    Agent,
    #[default]
    System,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SyncScope {
    pub reach: Reach,
    /// It orders only the accesses of its own address space.
    pub is_one_address_space: bool,
}

impl SyncScope {
    /// What `syncscope` may name. llc numbers the first two in advance, and the others as a module's IR names them.
    pub const NAMES: [(&str, SyncScope); 12] = [
        ("singlethread", SyncScope::new(Reach::SingleThread, false)),
        ("", SyncScope::new(Reach::System, false)),
        ("agent", SyncScope::new(Reach::Agent, false)),
        ("workgroup", SyncScope::new(Reach::Workgroup, false)),
        ("wavefront", SyncScope::new(Reach::Wavefront, false)),
        ("cluster", SyncScope::new(Reach::Cluster, false)),
        ("one-as", SyncScope::new(Reach::System, true)),
        ("agent-one-as", SyncScope::new(Reach::Agent, true)),
        ("workgroup-one-as", SyncScope::new(Reach::Workgroup, true)),
        ("wavefront-one-as", SyncScope::new(Reach::Wavefront, true)),
        ("singlethread-one-as", SyncScope::new(Reach::SingleThread, true)),
        ("cluster-one-as", SyncScope::new(Reach::Cluster, true)),
    ];

    pub const fn new(reach: Reach, is_one_address_space: bool) -> SyncScope {
        SyncScope { reach, is_one_address_space }
    }

    /// Its number in a `G_FENCE`, given an IR document that names the scopes in the order of `NAMES`.
    pub fn number(self) -> i64 {
        SyncScope::NAMES.iter().take_while(|(_, scope)| *scope != self).count() as i64
    }

    pub fn from_name(name: &str) -> Option<SyncScope> {
        SyncScope::NAMES.iter().find(|(known, _)| *known == name).map(|(_, scope)| *scope)
    }

    pub fn name(self) -> &'static str {
        SyncScope::NAMES.iter().find(|(_, scope)| *scope == self).map_or("", |(name, _)| name)
    }
}

bitflags::bitflags! {
    /// What the IR says of an atomic access, for the front end to choose its instruction by. MIR text does not hold it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct AtomicHints: u8 {
        const NO_FINE_GRAINED_MEMORY = 1;
        const NO_REMOTE_MEMORY = 1 << 1;
        const IGNORE_DENORMAL_MODE = 1 << 2;
        /// Its flat address is not in private memory.
        const NOT_PRIVATE = 1 << 3;
        /// Its 16-bit floats are bfloats.
        const BFLOAT = 1 << 4;
        /// Its address and its value are the same in all active lanes.
        const UNIFORM = 1 << 5;
    }
}

/// The description of a memory access, written after `::`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MemOperand {
    pub access: Access,
    pub ordering: Ordering,
    /// The ordering of a compare-and-swap that fails.
    pub failure_ordering: Ordering,
    /// The logarithm of the alignment of `object`.
    pub base_align_log: u8,
    /// `Ty::NONE` if the size is unknown.
    pub ty: Ty,
    pub space: u32,
    pub offset: i64,
    /// What is accessed, such as `%ir.p` or `stack`.
    pub object: TextId,
    pub scope: SyncScope,
    pub hints: AtomicHints,
    /// A bit for each object of the front end's alias analysis that it cannot touch. MIR text does not hold it.
    pub avoided_objects: u32,
    /// Alias information, with its leading comma.
    pub metadata: TextId,
    /// The `, !range !7` of the whole value, which no piece of it inherits.
    pub range: TextId,
}

impl MemOperand {
    pub fn new(access: Access, ty: Ty, space: u32, align: u64) -> MemOperand {
        MemOperand { access, ty, space, base_align_log: align.max(1).ilog2() as u8, ..MemOperand::default() }
    }

    /// The alignment of the access itself, in bytes.
    pub fn align(&self) -> u64 {
        1 << u32::from(self.base_align_log).min(self.offset.trailing_zeros())
    }

    pub fn bytes(&self) -> u32 {
        self.ty.bits().div_ceil(8)
    }

    pub fn is_atomic(&self) -> bool {
        self.ordering != Ordering::NotAtomic
    }

    /// Whether the access may be split, widened, moved or dropped.
    pub fn is_simple(&self) -> bool {
        !self.is_atomic() && !self.access.contains(Access::VOLATILE)
    }

    /// The access of `ty` at `offset` bytes into this one.
    pub fn piece(&self, offset: i64, ty: Ty) -> MemOperand {
        MemOperand { ty, offset: self.offset.wrapping_add(offset), range: TextId::NONE, ..*self }
    }
}
