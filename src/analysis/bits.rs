//! What is known of a value's bits: which are 0, which are 1, and how many copy the sign.

use crate::mir::sign_extend;

/// Both masks are 0 above the width.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Known {
    pub zeros: u64,
    pub ones: u64,
    /// 0 for a register that has not been looked at.
    pub width: u32,
    /// How many bits from the top are the same; at least 1.
    pub signs: u32,
}

pub fn low_bits(count: u32) -> u64 {
    !u64::MAX.unbounded_shl(count)
}

impl Known {
    pub fn new(width: u32, zeros: u64, ones: u64) -> Known {
        let known = Known { zeros: zeros & low_bits(width), ones: ones & low_bits(width), width, signs: 1 };
        known.with_signs(known.leading(zeros).max(known.leading(ones)))
    }

    pub fn nothing(width: u32) -> Known {
        Known { zeros: 0, ones: 0, width, signs: 1 }
    }

    pub fn constant(width: u32, value: u64) -> Known {
        Known::new(width, !value, value)
    }

    pub fn unsigned(width: u32, bits: u32) -> Known {
        Known::new(width, !low_bits(bits), 0)
    }

    pub fn with_signs(self, signs: u32) -> Known {
        Known { signs: self.signs.max(signs).min(self.width), ..self }
    }

    pub fn leading(self, mask: u64) -> u32 {
        mask.unbounded_shl(64_u32.saturating_sub(self.width)).leading_ones().min(self.width)
    }

    /// The bits that may be 1, which is also the largest value.
    pub fn possible(self) -> u64 {
        !self.zeros & low_bits(self.width)
    }

    pub fn value(self) -> Option<u64> {
        (self.width <= 64 && self.possible() == self.ones).then_some(self.ones)
    }

    /// Whether the value may be this one.
    pub fn admits(self, value: u64) -> bool {
        value & self.zeros == 0 && !value & self.ones == 0
    }

    pub fn unsigned_bits(self) -> u32 {
        self.width - self.leading(self.zeros)
    }

    pub fn signed_bits(self) -> u32 {
        self.width + 1 - self.signs
    }

    pub fn either(self, other: Known) -> Known {
        Known::new(self.width, self.zeros & other.zeros, self.ones & other.ones).with_signs(self.signs.min(other.signs))
    }

    pub fn both(self, other: Known) -> Known {
        Known::new(self.width, self.zeros | other.zeros, self.ones | other.ones).with_signs(self.signs.max(other.signs))
    }

    pub fn not(self) -> Known {
        Known { zeros: self.ones, ones: self.zeros, ..self }
    }

    pub fn and(self, other: Known) -> Known {
        Known::new(self.width, self.zeros | other.zeros, self.ones & other.ones).with_signs(self.signs.min(other.signs))
    }

    pub fn or(self, other: Known) -> Known {
        self.not().and(other.not()).not()
    }

    pub fn xor(self, other: Known) -> Known {
        self.or(other).and(self.and(other).not())
    }

    /// The bits from `at` on. Any past the end are unknown.
    pub fn field(self, at: u32, width: u32) -> Known {
        let above = self.width.checked_sub(at.saturating_add(width));
        Known::new(width, self.zeros.unbounded_shr(at), self.ones.unbounded_shr(at))
            .with_signs(above.map_or(1, |above| self.signs.saturating_sub(above)))
    }

    pub fn zero_extended(self, width: u32) -> Known {
        Known::new(width, self.zeros | !low_bits(self.width), self.ones)
    }

    pub fn sign_extended(self, width: u32) -> Known {
        let spread = |mask: u64| sign_extend(mask as i64, self.width) as u64;
        Known::new(width, spread(self.zeros), spread(self.ones))
            .with_signs((self.signs + width).saturating_sub(self.width))
    }

    pub fn shifted_up(self, by: u32) -> Known {
        Known::new(self.width, self.zeros << by | low_bits(by), self.ones << by)
            .with_signs(self.signs.saturating_sub(by))
    }

    /// A bit is known if those of both terms are, and the carry into it is the same in the least and largest sums.
    pub fn plus(self, other: Known, carry: Known) -> Known {
        let largest = self.possible().wrapping_add(other.possible()).wrapping_add(carry.possible() & 1);
        let least = self.ones.wrapping_add(other.ones).wrapping_add(carry.ones & 1);
        let certain = (self.zeros | self.ones) & (other.zeros | other.ones) & !(largest ^ least);
        Known::new(self.width, !least & certain, least & certain).with_signs(self.signs.min(other.signs) - 1)
    }

    pub fn times(self, other: Known) -> Known {
        if let (Some(a), Some(b)) = (self.value(), other.value()) {
            return Known::constant(self.width, a.wrapping_mul(b));
        }
        let bits = self.possible().checked_mul(other.possible()).map_or(64, |most| 64 - most.leading_zeros());
        let trailing = self.zeros.trailing_ones() + other.zeros.trailing_ones();
        Known::new(self.width, !low_bits(bits) | low_bits(trailing), 0)
            .with_signs((self.width + 1).saturating_sub(self.signed_bits() + other.signed_bits()))
    }
}
