//! The floats of 4, 6 and 8 bits: those of the OCP Microscaling specification, and gfx942's own.

use crate::sim::exec::Exec;
use crate::sim::number::mask;
use crate::tables::builtin::condition;

/// A sign, `exponent_bits` and `fraction_bits`, with denormals.
#[derive(Clone, Copy)]
pub struct Narrow {
    exponent_bits: u32,
    fraction_bits: u32,
    /// The code of the largest finite magnitude.
    largest: u64,
    /// LLVM's FNUZ: the bias is one higher, and the code of a negative zero is the only NaN.
    has_one_zero: bool,
}

impl Narrow {
    pub fn named(name: &str) -> Option<Narrow> {
        let (exponent_bits, fraction_bits, largest) = match &*name.to_ascii_lowercase() {
            "fp8" => (4, 3, 0x7e),
            "bf8" => (5, 2, 0x7b),
            "fp6" => (2, 3, 0x1f),
            "bf6" => (3, 2, 0x1f),
            "fp4" => (2, 1, 0x7),
            _ => return None,
        };
        Some(Narrow { exponent_bits, fraction_bits, largest, has_one_zero: false })
    }

    /// What the name means on this GPU.
    pub fn on_gpu(self, x: &Exec<'_, '_>) -> Narrow {
        let follows_ocp = x.has(condition::GFX950_INSTS) || x.has(condition::GFX12_UP);
        if follows_ocp { self } else { Narrow { largest: mask(self.bits() - 1), has_one_zero: true, ..self } }
    }

    pub fn bits(self) -> u32 {
        1 + self.exponent_bits + self.fraction_bits
    }

    fn magnitude(self, code: u64) -> f64 {
        let (exponent, fraction) = ((code >> self.fraction_bits) as i32, code & mask(self.fraction_bits));
        let significand = fraction | u64::from(exponent > 0) << self.fraction_bits;
        let bias = mask(self.exponent_bits - 1) as i32 + i32::from(self.has_one_zero);
        libm::ldexp(significand as f64, exponent.max(1) - bias - self.fraction_bits as i32)
    }

    fn has_sign(self, magnitude: u64) -> bool {
        magnitude > 0 || !self.has_one_zero
    }

    /// `None` for an infinity or a NaN.
    pub fn decode(self, code: u64) -> Option<f64> {
        let (size, is_negative) = (code & mask(self.bits() - 1), code >> (self.bits() - 1) != 0);
        let is_finite = size <= self.largest && (self.has_sign(size) || !is_negative);
        is_finite.then(|| if is_negative { -self.magnitude(size) } else { self.magnitude(size) })
    }

    /// To nearest, with ties to even. `None` beyond the largest value.
    pub fn encode(self, value: f64) -> Option<u64> {
        let above = (0..=self.largest).find(|code| self.magnitude(*code) >= value.abs())?;
        let below = above.saturating_sub(1);
        let middle = (self.magnitude(below) + self.magnitude(above)) / 2.0;
        let goes_down = value.abs() < middle || (value.abs() == middle && below % 2 == 0);
        let size = if goes_down { below } else { above };
        Some(size | u64::from(value.is_sign_negative() && self.has_sign(size)) << (self.bits() - 1))
    }
}
