use std::fmt;

/// A low-level type: a scalar of any width, a pointer, or a vector of either.
///
/// Types say nothing of signs or floats; the instruction decides how to read the bits.
// From the top: 12 bits of lane count (0 unless a vector), a pointer flag, and then
// either a scalar's width or a pointer's address space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Default)]
pub struct Ty(pub(crate) u32);

const LANE_SHIFT: u32 = 20;
const POINTER: u32 = 1 << 19;
const ELEMENT: u32 = (1 << LANE_SHIFT) - 1;

impl Ty {
    pub(crate) const NONE: Ty = Ty(0);
    /// A boolean.
    pub const S1: Ty = Ty(1);
    /// A byte.
    pub const S8: Ty = Ty(8);
    /// A 16-bit integer or float.
    pub const S16: Ty = Ty(16);
    /// A 32-bit integer or float.
    pub const S32: Ty = Ty(32);
    /// A 64-bit integer or float.
    pub const S64: Ty = Ty(64);
    /// A pointer to global memory.
    pub const GLOBAL_POINTER: Ty = Ty::pointer(1);
    /// A pointer to the memory that a work-group shares.
    pub const LOCAL_POINTER: Ty = Ty::pointer(3);
    /// A pointer to global, shared or private memory.
    pub const FLAT_POINTER: Ty = Ty::pointer(0);
    /// A pointer to global memory that nothing changes while a kernel runs.
    pub const CONSTANT_POINTER: Ty = Ty::pointer(4);
    /// A pointer to the memory of one lane.
    pub const PRIVATE_POINTER: Ty = Ty::pointer(5);
    /// The descriptor of a buffer.
    pub const BUFFER: Ty = Ty::pointer(8);
    pub(crate) const V2S16: Ty = Ty::S16.times(2);

    /// The widest value, scalar or vector, that an input may hold.
    pub(crate) const MAX_BITS: u32 = 1 << 16;
    pub(crate) const MAX_LANES: u32 = 2048;
    pub(crate) const MAX_SPACE: u32 = POINTER - 1;

    /// An integer or float of 1 to 65,536 bits. The builder refuses any other.
    pub const fn scalar(bits: u32) -> Ty {
        Ty(if bits < POINTER { bits } else { 0 })
    }

    /// A pointer into an address space, as LLVM numbers them for AMD GPUs.
    pub const fn pointer(space: u32) -> Ty {
        Ty(POINTER | space & Ty::MAX_SPACE)
    }

    /// A vector of 2 to 2,048 elements, and at most 65,536 bits. The builder refuses any other.
    pub const fn vector(lanes: u32, element: Ty) -> Ty {
        if lanes < 2 || lanes > Ty::MAX_LANES || element.is_vector() || element.bits() > Ty::MAX_BITS {
            Ty::NONE
        } else {
            element.times(lanes)
        }
    }

    pub(crate) const fn is_valid(self) -> bool {
        self.bits() > 0 && self.bits() <= Ty::MAX_BITS
    }

    /// `lanes` of this type's element. One lane is the element itself.
    pub(crate) const fn times(self, lanes: u32) -> Ty {
        Ty(self.0 & ELEMENT | if lanes > 1 { lanes << LANE_SHIFT } else { 0 })
    }

    /// The size of the whole value.
    pub const fn bits(self) -> u32 {
        self.element_bits() * self.lanes()
    }

    /// The size of one element; of the whole value if it is no vector.
    pub const fn element_bits(self) -> u32 {
        match self.space() {
            None => self.0 & ELEMENT,
            Some(2 | 3 | 5 | 6) => 32,
            Some(7) => 160,
            Some(8) => 128,
            Some(9) => 192,
            Some(_) => 64,
        }
    }

    /// The number of elements, which is 1 for a scalar or a pointer.
    pub const fn lanes(self) -> u32 {
        if self.is_vector() { self.0 >> LANE_SHIFT } else { 1 }
    }

    /// A vector's element type; any other type itself.
    pub const fn element(self) -> Ty {
        Ty(self.0 & ELEMENT)
    }

    /// Whether the type has two or more elements.
    pub const fn is_vector(self) -> bool {
        self.0 > ELEMENT
    }

    /// Whether the type is neither a pointer nor a vector.
    pub const fn is_scalar(self) -> bool {
        self.0 != 0 && self.0 < POINTER
    }

    /// Whether the type is one pointer.
    pub const fn is_pointer(self) -> bool {
        !self.is_vector() && self.0 & POINTER != 0
    }

    /// The address space of a pointer or of a vector's pointers.
    pub const fn space(self) -> Option<u32> {
        if self.0 & POINTER != 0 { Some(self.0 & Ty::MAX_SPACE) } else { None }
    }

    pub(crate) const fn is_none(self) -> bool {
        self.0 == 0
    }

    /// The same number of lanes, of another element.
    pub(crate) const fn with_element(self, element: Ty) -> Ty {
        element.times(self.lanes())
    }

    /// The scalar of the same size.
    pub(crate) const fn as_scalar(self) -> Ty {
        Ty::scalar(self.bits())
    }

    pub(crate) const fn dwords(self) -> u32 {
        self.bits().div_ceil(32)
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.space() {
            _ if self.is_vector() => write!(out, "<{} x {}>", self.lanes(), self.element()),
            Some(space) => write!(out, "p{space}"),
            None => write!(out, "s{}", self.bits()),
        }
    }
}

/// A type's index among the common types, so that a set of types is one 64-bit mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Default)]
pub struct Shape(u8);

impl Shape {
    /// Stands for every type that is not common.
    pub(crate) const RARE: Shape = Shape(63);
    pub(crate) const COUNT: usize = 64;

    #[rustfmt::skip]
    pub(crate) const COMMON: [Ty; 44] = {
        let (s8, s16, s32, s64) = (Ty::S8, Ty::S16, Ty::S32, Ty::S64);
        [
            Ty::NONE, Ty::S1, s8, s16, s32, s64, Ty(24), Ty(48), Ty(96), Ty(128), Ty(256), Ty(512),
            Ty::pointer(0), Ty::pointer(1), Ty::pointer(2), Ty::pointer(3), Ty::pointer(4), Ty::pointer(5),
            Ty::pointer(6), Ty::pointer(8), Ty::S1.times(2), Ty::S1.times(3), Ty::S1.times(4), s8.times(2), s8.times(4),
            s16.times(2), s16.times(3), s16.times(4), s16.times(8), s16.times(16),
            s32.times(2), s32.times(3), s32.times(4), s32.times(5), s32.times(6), s32.times(8), s32.times(12),
            s32.times(16), s32.times(32), s64.times(2), s64.times(3), s64.times(4), s64.times(6), s64.times(8),
        ]
    };

    const fn bucket(ty: Ty) -> usize {
        (ty.0.wrapping_mul(Shape::MULTIPLIER) >> 24) as usize
    }

    /// The first multiplier that gives each common type a bucket of its own.
    const MULTIPLIER: u32 = {
        let mut candidate: u32 = 0x9e37_79b1;
        'search: loop {
            let (mut taken, mut index): ([bool; 256], usize) = ([false; 256], 0);
            while index < Shape::COMMON.len() {
                let bucket: usize = (Shape::COMMON[index].0.wrapping_mul(candidate) >> 24) as usize;
                if taken[bucket] {
                    candidate = candidate.wrapping_mul(747_796_405).wrapping_add(2);
                    continue 'search;
                }
                taken[bucket] = true;
                index += 1;
            }
            break candidate;
        }
    };

    pub(crate) fn of(ty: Ty) -> Shape {
        static BUCKETS: [(Ty, Shape); 256] = {
            let (mut buckets, mut index): ([(Ty, Shape); 256], usize) = ([(Ty::NONE, Shape::RARE); 256], 0);
            while index < Shape::COMMON.len() {
                buckets[Shape::bucket(Shape::COMMON[index])] = (Shape::COMMON[index], Shape(index as u8));
                index += 1;
            }
            buckets
        };
        let (resident, shape) = BUCKETS[Shape::bucket(ty)];
        if resident == ty { shape } else { Shape::RARE }
    }

    pub(crate) fn index(self) -> usize {
        usize::from(self.0) % Shape::COUNT
    }

    pub(crate) fn bit(self) -> u64 {
        1 << self.index()
    }
}
