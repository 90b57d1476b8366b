//! Integers of many limbs, where the number of instructions depends on the width.

use num_bigint::BigInt;
use smallvec::SmallVec;

use crate::engine::known_bits::is_masked_zero;
use crate::engine::{Build, Rewriter, Site};
use crate::mir::{FloatFormat, Operand, VReg, ops};
use crate::tables::Opcode;
use crate::tables::builtin::op;
use crate::tables::{Predicate, Ty};

/// Lowest first.
type Limbs = SmallVec<[VReg; 8]>;

pub fn whole_dwords(_: &Site<'_>, x: Ty) -> Ty {
    Ty::scalar(x.dwords() * 32)
}

pub fn lower_type(_: &Site<'_>, x: Ty) -> Option<Ty> {
    Some(Ty::scalar(1 << x.bits().checked_sub(1)?.checked_ilog2()?))
}

pub fn unsigned_test(_: &Site<'_>, test: Predicate) -> Predicate {
    test.unsigned()
}

pub fn constant_modulo(cx: &Site<'_>, x: VReg, modulus: u32) -> Option<i64> {
    let (value, bits): (i64, u32) = (cx.splat_of(x)?, cx.ty(x).element_bits());
    let unsigned: u64 = value as u64 & !u64::MAX.unbounded_shl(bits);
    unsigned.checked_rem(modulus.into()).filter(|_| bits <= 64 || value >= 0).map(|rest| rest as i64)
}

pub fn ones(cx: &mut Rewriter<'_>, ty: Ty, from: u32, to: u32) -> VReg {
    let value = cx.f.add_int(ty.element_bits(), (BigInt::from(1) << to) - (BigInt::from(1) << from));
    cx.literal(ty, value)
}

pub fn resized(cx: &mut Rewriter<'_>, x: VReg, ty: Ty, extension: Opcode) -> VReg {
    match cx.ty(x).bits().cmp(&ty.bits()) {
        std::cmp::Ordering::Equal => x,
        std::cmp::Ordering::Less if extension != op::G_ANYEXT => cx.build(extension, ty, ops![x]),
        _ if !ty.is_vector() => cx.slice(x, 0, ty),
        std::cmp::Ordering::Less => cx.build(extension, ty, ops![x]),
        std::cmp::Ordering::Greater => cx.build(op::G_TRUNC, ty, ops![x]),
    }
}

fn from_limbs(cx: &mut Rewriter<'_>, ty: Ty, limbs: &[VReg]) -> VReg {
    if let [only] = limbs { cx.slice(*only, 0, ty) } else { cx.join(ty, limbs) }
}

/// The limb that continues a number above its top one.
fn fill_above(cx: &mut Rewriter<'_>, top: VReg, is_signed: bool) -> VReg {
    let ty = cx.ty(top);
    if is_signed { cx.build(op::G_ASHR, ty, ops![top, ty.bits() - 1]) } else { cx.constant(ty, 0) }
}

pub fn extended(cx: &mut Rewriter<'_>, x: VReg, count: u32, ty: Ty, is_signed: bool) -> Option<VReg> {
    let mut words: Limbs = (0..count.div_ceil(32)).map(|index| cx.piece(x, index, Ty::S32)).collect();
    let top = match (words.pop()?, count % 32) {
        (word, 0) => word,
        (word, bits) if is_signed => cx.build(op::G_SEXT_INREG, Ty::S32, ops![word, bits]),
        (word, bits) => cx.build(op::G_AND, Ty::S32, ops![word, (1_u32 << bits) - 1]),
    };
    words.push(top);
    if words.len() < ty.dwords() as usize {
        words.resize(ty.dwords() as usize, fill_above(cx, top, is_signed));
    }
    Some(from_limbs(cx, ty, &words))
}

/// The dwords of `x` from bit `first` on, with `fill` beyond both of its ends.
fn window(cx: &mut Rewriter<'_>, x: VReg, first: i64, fill: VReg) -> VReg {
    let words = cx.split(x, Ty::S32);
    let word = |index: i64| -> Option<VReg> { words.get(usize::try_from(index).ok()?).copied() };
    let (start, by): (i64, i64) = (first.div_euclid(32), first.rem_euclid(32));
    let is_zero_filled = cx.constant_of(fill) == Some(0);
    let moved: Limbs = (start..start + words.len() as i64)
        .map(|index| match (word(index), word(index + 1)) {
            (low, _) if by == 0 => low.unwrap_or(fill),
            (Some(low), Some(high)) => cx.build(op::G_FSHR, Ty::S32, ops![high, low, by]),
            (Some(low), None) => cx.build(if is_zero_filled { op::G_LSHR } else { op::G_ASHR }, Ty::S32, ops![low, by]),
            (None, Some(high)) => cx.build(op::G_SHL, Ty::S32, ops![high, 32 - by]),
            (None, None) => fill,
        })
        .collect();
    cx.join(cx.ty(x), &moved)
}

/// A barrel shifter towards the first limb: by the amount within a limb, and then by each higher bit of it.
///
/// `towards` moves bits that way, `away` the other way, and `last` shifts the limb that has no neighbour.
fn barrel(cx: &mut Rewriter<'_>, limbs: &mut Limbs, by: VReg, [towards, away, last]: [Opcode; 3], fill: VReg) {
    let within = cx.build(op::G_AND, Ty::S32, ops![by, 63]);
    let rest = cx.build(op::G_XOR, Ty::S32, ops![within, 63]);
    for index in 0..limbs.len() {
        limbs[index] = match limbs.get(index + 1) {
            Some(&next) => {
                let own = cx.build(towards, Ty::S64, ops![limbs[index], within]);
                // In two steps, as a shift by 64 is undefined.
                let next = cx.build(away, Ty::S64, ops![next, 1]);
                let next = cx.build(away, Ty::S64, ops![next, rest]);
                cx.build(op::G_OR, Ty::S64, ops![own, next])
            }
            None => cx.build(last, Ty::S64, ops![limbs[index], within]),
        };
    }
    let count = limbs.len();
    for step in (0..).map(|bit| 1_usize << bit).take_while(|step| *step < count) {
        let bit = cx.build(op::G_AND, Ty::S32, ops![by, step as i64 * 64]);
        let is_set = cx.build(op::G_ICMP, Ty::S1, ops![Predicate::NE, bit, 0]);
        for index in 0..count {
            let further = limbs.get(index + step).copied().unwrap_or(fill);
            limbs[index] = cx.build(op::G_SELECT, Ty::S64, ops![is_set, further, limbs[index]]);
        }
    }
}

pub fn shifted_up(cx: &mut Rewriter<'_>, x: VReg, by: VReg) -> VReg {
    if let Some(by) = cx.constant_of(by) {
        let zero = cx.constant(Ty::S32, 0);
        return window(cx, x, -by, zero);
    }
    let (mut limbs, zero) = (cx.split(x, Ty::S64), cx.constant(Ty::S64, 0));
    limbs.reverse();
    barrel(cx, &mut limbs, by, [op::G_SHL, op::G_LSHR, op::G_SHL], zero);
    limbs.reverse();
    cx.join(cx.ty(x), &limbs)
}

pub fn shifted_down(cx: &mut Rewriter<'_>, x: VReg, by: VReg, is_signed: bool) -> Option<VReg> {
    let ty = cx.ty(x);
    if let Some(by) = cx.constant_of(by) {
        let top = cx.piece(x, ty.dwords() - 1, Ty::S32);
        let fill = fill_above(cx, top, is_signed);
        return Some(window(cx, x, by, fill));
    }
    let padded = extended(cx, x, ty.bits(), Ty::scalar(ty.bits().next_multiple_of(64)), is_signed)?;
    let mut limbs = cx.split(padded, Ty::S64);
    let fill = fill_above(cx, *limbs.last()?, is_signed);
    barrel(cx, &mut limbs, by, [op::G_LSHR, op::G_SHL, if is_signed { op::G_ASHR } else { op::G_LSHR }], fill);
    Some(cx.join(ty, &limbs))
}

/// Comba's method: the products of one column add up in 64 bits, and their carries in a third dword.
pub fn multiplied(cx: &mut Rewriter<'_>, x: VReg, y: VReg) -> Option<VReg> {
    let (xs, ys) = (cx.split(x, Ty::S32), cx.split(y, Ty::S32));
    let zero = cx.constant(Ty::S32, 0);
    let (mut product, mut low, mut high): (Limbs, VReg, VReg) = (Limbs::new(), zero, zero);
    for column in 0..xs.len() {
        cx.room_to_grow()?;
        let (mut carries, columns_above): (VReg, usize) = (zero, xs.len() - 1 - column);
        for (a, b) in xs.iter().zip(ys[..=column].iter().rev()) {
            if is_masked_zero(cx, *a, -1) || is_masked_zero(cx, *b, -1) {
                continue;
            }
            if columns_above == 0 {
                let term = cx.build(op::G_MUL, Ty::S32, ops![*a, *b]);
                low = if low == zero { term } else { cx.build(op::G_ADD, Ty::S32, ops![low, term]) };
                continue;
            }
            let sum: VReg =
                if low == zero && high == zero { cx.constant(Ty::S64, 0) } else { cx.join(Ty::S64, &[low, high]) };
            let [sum, carry]: [VReg; 2] = cx.build_many(op::G_AMDGPU_MAD_U64_U32, [Ty::S64, Ty::S1], ops![*a, *b, sum]);
            // A product and one dword always fit 64 bits.
            if columns_above > 1 && high != zero {
                [carries, _] = cx.build_many(op::G_UADDE, [Ty::S32, Ty::S1], ops![carries, zero, carry]);
            }
            (low, high) = (cx.piece(sum, 0, Ty::S32), cx.piece(sum, 1, Ty::S32));
        }
        product.push(low);
        (low, high) = (high, carries);
    }
    Some(cx.join(cx.ty(x), &product))
}

/// Newton's method, from the float reciprocal of the leading dword. Each step doubles the bits that are right.
pub fn reciprocal(cx: &mut Rewriter<'_>, y: VReg) -> VReg {
    /// 2^63 * (1 - 2^-20), which keeps the estimate too low whichever way the floats are rounded.
    const SCALE: Operand = Operand::Float(FloatFormat::Single, 0x5eff_fff0);
    const RIGHT_BITS: u32 = 19;
    let ty = cx.ty(y);
    let minus_y = cx.build(op::G_SUB, ty, ops![0, y]);
    let zeros = cx.build(op::G_CTLZ_ZERO_UNDEF, Ty::S32, ops![y]);
    let normalized = cx.build(op::G_SHL, ty, ops![y, zeros]);
    let leading = cx.slice(normalized, ty.bits() - 32, Ty::S32);
    let float = cx.build(op::G_UITOFP, Ty::S32, ops![leading]);
    let inverse = cx.build(op::G_AMDGPU_RCP_IFLAG, Ty::S32, ops![float]);
    let scaled = cx.build(op::G_FMUL, Ty::S32, ops![inverse, SCALE]);
    let word = cx.build(op::G_FPTOUI, Ty::S32, ops![scaled]);
    let mut limbs = Limbs::from_elem(cx.constant(Ty::S32, 0), ty.dwords() as usize - 1);
    limbs.push(word);
    let (at_top, excess) = (cx.join(ty, &limbs), cx.build(op::G_SUB, Ty::S32, ops![ty.bits() - 1, zeros]));
    let start = cx.build(op::G_LSHR, ty, ops![at_top, excess]);
    let steps = (ty.bits() + 2).div_ceil(RIGHT_BITS).next_power_of_two().ilog2();
    (0..steps).fold(start, |estimate, _| {
        let error = cx.build(op::G_MUL, ty, ops![minus_y, estimate]);
        let correction = cx.build(op::G_UMULH, ty, ops![estimate, error]);
        cx.build(op::G_ADD, ty, ops![estimate, correction])
    })
}
