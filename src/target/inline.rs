//! The constants that a source encodes without a literal.

use super::Subtarget;
use crate::mir::{FloatFormat, sign_extend};
use crate::tables::builtin::condition;

/// The floats, with their negations.
const INLINE_FLOATS: [f64; 4] = [0.5, 1.0, 2.0, 4.0];
/// 1 / 2π, as a half, a float and a double.
const INVERSE_TAU: [u64; 3] = [0x3118, 0x3e22_f983, 0x3fc4_5f30_6dc9_c882];

impl Subtarget<'_> {
    pub fn is_inline(&self, value: i64, bits: u32) -> bool {
        let pattern = value as u64 & u64::MAX.unbounded_shr(64_u32.saturating_sub(bits));
        let is_float = |format: FloatFormat| {
            INLINE_FLOATS.contains(&format.decode(pattern).abs())
                || (self.has(condition::INV2PI_INLINE_IMM) && pattern == INVERSE_TAU[bits as usize / 32])
        };
        (-16..=64).contains(&sign_extend(value, bits)) || FloatFormat::of_size(bits).is_some_and(is_float)
    }
}
