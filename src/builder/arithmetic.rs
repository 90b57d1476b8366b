//! Arithmetic and comparisons. All of it works on vectors too, element by element.

use super::{Builder, Value};
use crate::mir::{Flags, Operand, ops};
use crate::tables::builtin::op;
use crate::tables::{Opcode, Predicate, Ty};

bitflags::bitflags! {
    /// What float arithmetic may assume, or change. These are LLVM's fast-math flags; `FastMath::all()` is its `fast`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct FastMath: u32 {
        /// No input and no result is a NaN.
        const NO_NANS = Flags::NNAN.bits();
        /// No input and no result is infinite.
        const NO_INFINITIES = Flags::NINF.bits();
        /// The sign of a zero does not matter.
        const NO_SIGNED_ZEROS = Flags::NSZ.bits();
        /// A division may become a product with a reciprocal.
        const RECIPROCAL = Flags::ARCP.bits();
        /// A product and a sum may be fused.
        const CONTRACT = Flags::CONTRACT.bits();
        /// Divisions, roots and functions may be the hardware's approximations.
        const APPROXIMATE = Flags::AFN.bits();
        /// Operations may be regrouped.
        const REASSOCIATE = Flags::REASSOC.bits();
    }

    /// The promise that the exact result of `add`, `sub`, `mul` or `shl` fits its type. Where it does not, the result is
    /// undefined. With it, more of an address can move into an access's offset.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct NoWrap: u32 {
        /// As unsigned numbers.
        const UNSIGNED = Flags::NUW.bits();
        /// As signed numbers.
        const SIGNED = Flags::NSW.bits();
    }
}

impl FastMath {
    pub(super) fn flags(self) -> Flags {
        Flags::from_bits_retain(self.bits()) & Flags::FAST_MATH
    }
}

/// Methods whose result has the type of their first input. `$build` checks the inputs' kind.
macro_rules! operations {
    ($build:ident: $($(#[$doc:meta])* $name:ident($($input:ident),+) => $opcode:ident,)*) => {$(
        $(#[$doc])*
        #[track_caller]
        pub fn $name(&mut self, $($input: Value),+) -> Value {
            self.enter(stringify!($name));
            self.$build(op::$opcode, &[$($input),+])
        }
    )*};
}

/// Methods whose second input is a number, which takes the type of the first.
macro_rules! with_number {
    ($build:ident: $($name:ident => $like:ident, $opcode:ident;)*) => {$(
        #[doc = concat!("As [`", stringify!($like), "`](Self::", stringify!($like), "), with a constant.")]
        #[track_caller]
        pub fn $name(&mut self, a: Value, b: i64) -> Value {
            self.enter(stringify!($name));
            let b = self.integer(a.ty, b);
            self.$build(op::$opcode, &[a, b])
        }
    )*};
}

/// Integers. A division by zero, and a shift by the width or more, give undefined results.
impl Builder<'_> {
    operations! { wrapping:
        /// `a + b`, wrapping.
        add(a, b) => G_ADD,
        /// `a - b`, wrapping.
        sub(a, b) => G_SUB,
        /// `a * b`, wrapping.
        mul(a, b) => G_MUL,
        /// `a << b`.
        shl(a, b) => G_SHL,
    }

    operations! { on_integers:
        /// `a & b`.
        and(a, b) => G_AND,
        /// `a | b`.
        or(a, b) => G_OR,
        /// `a ^ b`.
        xor(a, b) => G_XOR,
        /// `a >> b`, unsigned.
        lshr(a, b) => G_LSHR,
        /// `a >> b`, signed.
        ashr(a, b) => G_ASHR,
        /// `a / b`, unsigned.
        udiv(a, b) => G_UDIV,
        /// `a / b`, signed.
        sdiv(a, b) => G_SDIV,
        /// `a % b`, unsigned.
        urem(a, b) => G_UREM,
        /// `a % b`, signed.
        srem(a, b) => G_SREM,
        /// The upper half of `a * b`, unsigned.
        umul_high(a, b) => G_UMULH,
        /// The upper half of `a * b`, signed.
        smul_high(a, b) => G_SMULH,
        /// The lesser, unsigned.
        umin(a, b) => G_UMIN,
        /// The greater, unsigned.
        umax(a, b) => G_UMAX,
        /// The lesser, signed.
        smin(a, b) => G_SMIN,
        /// The greater, signed.
        smax(a, b) => G_SMAX,
        /// The absolute value, wrapping.
        abs(a) => G_ABS,
        /// `a + b`, unsigned, or the greatest number.
        uadd_saturating(a, b) => G_UADDSAT,
        /// `a + b`, signed, or the nearest number.
        sadd_saturating(a, b) => G_SADDSAT,
        /// `a - b`, unsigned, or zero.
        usub_saturating(a, b) => G_USUBSAT,
        /// `a - b`, signed, or the nearest number.
        ssub_saturating(a, b) => G_SSUBSAT,
        /// Rotates `a` left by `b` bits.
        rotate_left(a, b) => G_ROTL,
        /// Rotates `a` right by `b` bits.
        rotate_right(a, b) => G_ROTR,
        /// The number of bits that are set.
        count_ones(a) => G_CTPOP,
        /// The number of zeros above the highest one; the width for zero.
        leading_zeros(a) => G_CTLZ,
        /// The number of zeros below the lowest one; the width for zero.
        trailing_zeros(a) => G_CTTZ,
        /// The bits in the opposite order.
        reverse_bits(a) => G_BITREVERSE,
    }

    with_number! { wrapping:
        add_imm => add, G_ADD;
        mul_imm => mul, G_MUL;
        shl_imm => shl, G_SHL;
    }

    with_number! { on_integers:
        and_imm => and, G_AND;
        or_imm => or, G_OR;
        xor_imm => xor, G_XOR;
        lshr_imm => lshr, G_LSHR;
        ashr_imm => ashr, G_ASHR;
        udiv_imm => udiv, G_UDIV;
        urem_imm => urem, G_UREM;
    }

    /// `-a`, wrapping.
    #[track_caller]
    pub fn neg(&mut self, a: Value) -> Value {
        self.enter("neg");
        let zero = self.integer(a.ty, 0);
        self.on_integers(op::G_SUB, &[zero, a])
    }

    /// `!a`, on each bit, or on a condition.
    #[track_caller]
    pub fn not(&mut self, a: Value) -> Value {
        self.enter("not");
        self.inverted(a)
    }

    /// `a * b + c`, wrapping.
    #[track_caller]
    pub fn mul_add(&mut self, a: Value, b: Value, c: Value) -> Value {
        self.enter("mul_add");
        let product = self.wrapping(op::G_MUL, &[a, b]);
        self.wrapping(op::G_ADD, &[product, c])
    }

    /// The value, with the promise that only its low `bits` may be set.
    #[track_caller]
    pub fn assume_bits(&mut self, value: Value, bits: u32) -> Value {
        self.enter("assume_bits");
        self.require_scalar("the value", value.ty);
        let input = self.operand(value);
        if bits >= value.ty.bits() { value } else { self.compute(op::G_ASSERT_ZEXT, value.ty, ops![input, bits]) }
    }

    /// Sets what the integer arithmetic from here on promises, and gives what it did so far. At first that is nothing.
    pub fn set_no_wrap(&mut self, promise: NoWrap) -> NoWrap {
        std::mem::replace(&mut self.no_wrap, promise)
    }

    pub(super) fn inverted(&mut self, a: Value) -> Value {
        let ones = self.integer(a.ty, -1);
        self.on_integers(op::G_XOR, &[a, ones])
    }

    fn on_integers(&mut self, opcode: Opcode, inputs: &[Value]) -> Value {
        inputs.iter().for_each(|input| self.require_integers(input.ty));
        self.apply(opcode, inputs[0].ty, inputs)
    }

    fn wrapping(&mut self, opcode: Opcode, inputs: &[Value]) -> Value {
        let result = self.on_integers(opcode, inputs);
        let inst = self.function[result.reg].def;
        self.function[inst].flags |= Flags::from_bits_retain((self.no_wrap & NoWrap::all()).bits());
        result
    }
}

/// Floats of 16, 32 and 64 bits.
impl Builder<'_> {
    operations! { on_floats:
        /// `a + b`, on floats.
        fadd(a, b) => G_FADD,
        /// `a - b`, on floats.
        fsub(a, b) => G_FSUB,
        /// `a * b`, on floats.
        fmul(a, b) => G_FMUL,
        /// `a / b`, on floats, correctly rounded.
        fdiv(a, b) => G_FDIV,
        /// `a % b`, on floats.
        frem(a, b) => G_FREM,
        /// `a * b + c`, rounded once.
        fma(a, b, c) => G_FMA,
        /// `-a`, on floats.
        fneg(a) => G_FNEG,
        /// The absolute value of a float.
        fabs(a) => G_FABS,
        /// The magnitude of `a` with the sign of `b`.
        copy_sign(a, b) => G_FCOPYSIGN,
        /// The lesser; if one is a quiet NaN, the other.
        fmin(a, b) => G_FMINNUM,
        /// The greater; if one is a quiet NaN, the other.
        fmax(a, b) => G_FMAXNUM,
        /// The lesser; if one is a NaN, a NaN.
        fminimum(a, b) => G_FMINIMUM,
        /// The greater; if one is a NaN, a NaN.
        fmaximum(a, b) => G_FMAXIMUM,
        /// Rounds down.
        floor(a) => G_FFLOOR,
        /// Rounds up.
        ceil(a) => G_FCEIL,
        /// Rounds toward zero.
        round_toward_zero(a) => G_INTRINSIC_TRUNC,
        /// Rounds to the nearest integer, and halves away from zero.
        round(a) => G_INTRINSIC_ROUND,
        /// Rounds to the nearest integer, and halves to the even one.
        round_even(a) => G_INTRINSIC_ROUNDEVEN,
        /// The square root, correctly rounded.
        sqrt(a) => G_FSQRT,
        /// `e` to the power of `a`.
        exp(a) => G_FEXP,
        /// 2 to the power of `a`.
        exp2(a) => G_FEXP2,
        /// The natural logarithm.
        log(a) => G_FLOG,
        /// The logarithm to the base 2.
        log2(a) => G_FLOG2,
        /// `a` to the power of `b`.
        pow(a, b) => G_FPOW,
        /// The sine, of radians.
        sin(a) => G_FSIN,
        /// The cosine, of radians.
        cos(a) => G_FCOS,
    }

    /// `a` times 2 to the power of a signed integer.
    #[track_caller]
    pub fn ldexp(&mut self, a: Value, exponent: Value) -> Value {
        self.enter("ldexp");
        self.require_floats(a.ty);
        self.require_integers(exponent.ty);
        self.apply(op::G_FLDEXP, a.ty, &[a, exponent])
    }

    /// `a / b`, with an error of at most `ulps` units in the last place, as LLVM's `!fpmath` allows it.
    #[track_caller]
    pub fn fdiv_within(&mut self, a: Value, b: Value, ulps: f32) -> Value {
        self.enter("fdiv_within");
        self.within(ulps, op::G_FDIV_ULP, op::G_FDIV, &[a, b])
    }

    /// The square root, with an error of at most `ulps` units in the last place.
    #[track_caller]
    pub fn sqrt_within(&mut self, a: Value, ulps: f32) -> Value {
        self.enter("sqrt_within");
        self.within(ulps, op::G_FSQRT_ULP, op::G_FSQRT, &[a])
    }

    /// Sets the flags of the float arithmetic from here on, and gives those so far. At first there are none.
    pub fn set_fast_math(&mut self, flags: FastMath) -> FastMath {
        std::mem::replace(&mut self.fast_math, flags)
    }

    /// Only 32-bit floats have cheaper sequences to choose from.
    fn within(&mut self, ulps: f32, loose: Opcode, exact: Opcode, inputs: &[Value]) -> Value {
        if inputs[0].ty.element() == Ty::S32 && ulps >= 1.0 {
            let mut operands = self.operands(inputs);
            operands.push(Operand::Imm((ulps.min(100.0) * 10.0) as i64));
            self.compute(loose, inputs[0].ty, &operands)
        } else {
            self.on_floats(exact, inputs)
        }
    }

    fn on_floats(&mut self, opcode: Opcode, inputs: &[Value]) -> Value {
        inputs.iter().for_each(|input| self.require_floats(input.ty));
        self.apply(opcode, inputs[0].ty, inputs)
    }
}

/// Conditions, which have the type `s1`.
impl Builder<'_> {
    /// Compares integers, pointers or floats, as the predicate says.
    #[track_caller]
    pub fn compare(&mut self, test: Predicate, a: Value, b: Value) -> Value {
        self.enter("compare");
        self.compared(test, a, b)
    }

    /// Compares an integer with a constant.
    #[track_caller]
    pub fn compare_imm(&mut self, test: Predicate, a: Value, b: i64) -> Value {
        self.enter("compare_imm");
        self.require(!test.is_float(), || "it is for integers; give `compare` a `float`".to_owned());
        let b = self.integer(a.ty, b);
        self.compared(test, a, b)
    }

    /// `a` where `condition` holds, and `b` elsewhere.
    #[track_caller]
    pub fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        self.enter("select");
        self.require_condition(condition.ty.element());
        self.apply(op::G_SELECT, a.ty, &[condition, a, b])
    }

    pub(super) fn require_condition(&mut self, ty: Ty) {
        self.require(ty == Ty::S1, || format!("a condition is an `s1`, not `{ty}`; `compare` gives one"));
    }

    pub(super) fn compared(&mut self, test: Predicate, a: Value, b: Value) -> Value {
        if test.is_float() {
            self.require_floats(a.ty);
        }
        let inputs = [test.into(), self.operand(a), self.operand(b)];
        self.compute(if test.is_float() { op::G_FCMP } else { op::G_ICMP }, a.ty.with_element(Ty::S1), &inputs)
    }
}
