//! Conversions between widths, integers, floats and pointers, and what a `bfloat` needs.

use std::cmp::Ordering;

use super::{Builder, Value};
use crate::tables::builtin::op;
use crate::tables::{Opcode, Ty};

/// Methods from one kind of type to another, which the two checks name.
macro_rules! conversions {
    ($($(#[$doc:meta])* $name:ident($from:ident, $to:ident) => $opcode:ident,)*) => {$(
        $(#[$doc])*
        #[track_caller]
        pub fn $name(&mut self, value: Value, ty: Ty) -> Value {
            self.enter(stringify!($name));
            self.$from(value.ty);
            self.$to(ty);
            self.apply(op::$opcode, ty, &[value])
        }
    )*};
}

/// Conversions. Each takes the type of its result, which for a vector has as many elements.
impl Builder<'_> {
    /// An unsigned integer at another width.
    #[track_caller]
    pub fn resize(&mut self, value: Value, ty: Ty) -> Value {
        self.enter("resize");
        self.resized(value, ty, op::G_ZEXT)
    }

    /// A signed integer at another width.
    #[track_caller]
    pub fn resize_signed(&mut self, value: Value, ty: Ty) -> Value {
        self.enter("resize_signed");
        self.resized(value, ty, op::G_SEXT)
    }

    /// A float at another width, rounded to the nearest.
    #[track_caller]
    pub fn resize_float(&mut self, value: Value, ty: Ty) -> Value {
        self.enter("resize_float");
        self.require_floats(value.ty);
        self.require_floats(ty);
        self.at_width(value, ty, op::G_FPTRUNC, op::G_FPEXT)
    }

    /// The same bits, as another type of that size.
    #[track_caller]
    pub fn bitcast(&mut self, value: Value, ty: Ty) -> Value {
        self.enter("bitcast");
        if value.ty != ty {
            self.require_integers(value.ty);
            self.require(ty.space().is_none(), || format!("`int_to_pointer` makes a `{ty}`"));
        }
        self.cast(value, ty)
    }

    /// A pointer to the same place in another address space. One of the two is usually [`Ty::FLAT_POINTER`].
    #[track_caller]
    pub fn cast_pointer(&mut self, pointer: Value, ty: Ty) -> Value {
        self.enter("cast_pointer");
        self.require_pointers(ty);
        if pointer.ty == ty { pointer } else { self.apply(op::G_ADDRSPACE_CAST, ty, &[pointer]) }
    }

    conversions! {
        /// The float nearest to a signed integer.
        sint_to_float(require_integers, require_floats) => G_SITOFP,
        /// The float nearest to an unsigned integer.
        uint_to_float(require_integers, require_floats) => G_UITOFP,
        /// A float, rounded toward zero, as a signed integer. It is undefined if it does not fit.
        float_to_sint(require_floats, require_integers) => G_FPTOSI,
        /// A float, rounded toward zero, as an unsigned integer. It is undefined if it does not fit.
        float_to_uint(require_floats, require_integers) => G_FPTOUI,
        /// A float as a signed integer, as by Rust's `as`.
        float_to_sint_saturating(require_floats, require_integers) => G_FPTOSI_SAT,
        /// A float as an unsigned integer, as by Rust's `as`.
        float_to_uint_saturating(require_floats, require_integers) => G_FPTOUI_SAT,
        /// A pointer's address.
        pointer_to_int(require_pointers, require_integers) => G_PTRTOINT,
        /// The pointer to an address.
        int_to_pointer(require_integers, require_pointers) => G_INTTOPTR,
    }

    pub(super) fn require_pointers(&mut self, ty: Ty) {
        self.require(ty.space().is_some(), || format!("it needs a pointer, not `{ty}`"));
    }

    pub(super) fn cast(&mut self, value: Value, ty: Ty) -> Value {
        if value.ty == ty { value } else { self.apply(op::G_BITCAST, ty, &[value]) }
    }

    pub(super) fn resized(&mut self, value: Value, ty: Ty, extension: Opcode) -> Value {
        self.at_width(value, ty, op::G_TRUNC, extension)
    }

    fn at_width(&mut self, value: Value, ty: Ty, narrowing: Opcode, widening: Opcode) -> Value {
        match ty.element_bits().cmp(&value.ty.element_bits()) {
            Ordering::Less => self.apply(narrowing, ty, &[value]),
            Ordering::Greater => self.apply(widening, ty, &[value]),
            Ordering::Equal => {
                self.require(ty == value.ty, || format!("`{ty}` is not `{}` at another width", value.ty));
                value
            }
        }
    }
}

/// A `bfloat` is an `s16`, which all other methods on floats take for a half. For its arithmetic, convert it to 32 bits
/// and the result back: a sum, a product, a quotient or a root is then still correctly rounded.
impl Builder<'_> {
    conversions! {
        /// A `bfloat` as a float of 32 or 64 bits.
        bfloat_to_float(require_bfloats, require_floats) => G_FPEXT_BF16,
        /// The `bfloat` nearest to a float of 32 or 64 bits.
        float_to_bfloat(require_floats, require_bfloats) => G_FPTRUNC_BF16,
        /// The `bfloat` nearest to a signed integer.
        sint_to_bfloat(require_integers, require_bfloats) => G_SITOFP_BF16,
        /// The `bfloat` nearest to an unsigned integer.
        uint_to_bfloat(require_integers, require_bfloats) => G_UITOFP_BF16,
    }

    /// `a * b + c` on `bfloat`s, rounded once.
    #[track_caller]
    pub fn bfloat_fma(&mut self, a: Value, b: Value, c: Value) -> Value {
        self.enter("bfloat_fma");
        self.require_bfloats(a.ty);
        self.apply(op::G_FMA_BF16, a.ty, &[a, b, c])
    }

    pub(super) fn require_bfloats(&mut self, ty: Ty) {
        self.require(ty.element() == Ty::S16, || format!("a `bfloat` is an `s16`, not `{}`", ty.element()));
    }
}
