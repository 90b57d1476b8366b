//! gfx950's scaled conversions to and from floats of 4, 6 and 8 bits, its stochastic rounding, and its random bits.
//!
//! The formats are those of the OCP Microscaling specification. AMD's manual does not say how the random bits enter a
//! stochastic rounding, nor what becomes of a value that a format cannot hold. Such results count as undefined.

use super::reals::Kind;
use super::{Action, per_lane};
use crate::mir::{FloatFormat, Operand};
use crate::sim::exec::Exec;
use crate::sim::number::{Num, mask};

/// A sign, `exponent_bits` and `fraction_bits`, with denormals.
#[derive(Clone, Copy)]
struct Narrow {
    exponent_bits: u32,
    fraction_bits: u32,
    /// The code of the largest finite magnitude.
    largest: u64,
}

impl Narrow {
    fn bits(self) -> u32 {
        1 + self.exponent_bits + self.fraction_bits
    }

    fn magnitude(self, code: u64) -> f64 {
        let (exponent, fraction) = ((code >> self.fraction_bits) as i32, code & mask(self.fraction_bits));
        let significand = fraction | u64::from(exponent > 0) << self.fraction_bits;
        libm::ldexp(
            significand as f64,
            exponent.max(1) - mask(self.exponent_bits - 1) as i32 - self.fraction_bits as i32,
        )
    }

    /// `None` for an infinity or a NaN.
    fn decode(self, code: u64) -> Option<f64> {
        let (size, sign) = (code & mask(self.bits() - 1), if code >> (self.bits() - 1) == 0 { 1.0 } else { -1.0 });
        (size <= self.largest).then(|| self.magnitude(size) * sign)
    }

    /// To nearest, with ties to even. `None` beyond the largest value.
    fn encode(self, value: f64) -> Option<u64> {
        let above = (0..=self.largest).find(|code| self.magnitude(*code) >= value.abs())?;
        let below = above.saturating_sub(1);
        let middle = (self.magnitude(below) + self.magnitude(above)) / 2.0;
        let goes_down = value.abs() < middle || (value.abs() == middle && below % 2 == 0);
        Some(if goes_down { below } else { above } | u64::from(value.is_sign_negative()) << (self.bits() - 1))
    }
}

#[derive(Clone, Copy)]
enum Element {
    Narrow(Narrow),
    Wide(FloatFormat),
}

impl Element {
    fn named(name: &str) -> Option<Element> {
        let narrow =
            |exponent_bits, fraction_bits, largest| Element::Narrow(Narrow { exponent_bits, fraction_bits, largest });
        Some(match name {
            "fp8" => narrow(4, 3, 0x7e),
            "bf8" => narrow(5, 2, 0x7b),
            "fp6" => narrow(2, 3, 0x1f),
            "bf6" => narrow(3, 2, 0x1f),
            "fp4" => narrow(2, 1, 0x7),
            "f32" => Element::Wide(FloatFormat::Single),
            "f16" => Element::Wide(FloatFormat::Half),
            "bf16" => Element::Wide(FloatFormat::BFloat),
            _ => return None,
        })
    }

    fn bits(self) -> u32 {
        match self {
            Element::Narrow(format) => format.bits(),
            Element::Wide(format) => format.bits(),
        }
    }

    fn decode(self, code: u64) -> Option<f64> {
        match self {
            Element::Narrow(format) => format.decode(code),
            Element::Wide(format) => Some(Kind::Real(format).decode(code)).filter(|value| value.is_finite()),
        }
    }

    fn encode(self, value: f64) -> Option<u64> {
        match self {
            Element::Narrow(format) => format.encode(value),
            Element::Wide(format) => Some(Kind::Real(format).encode(value)).filter(|code| self.decode(*code).is_some()),
        }
    }
}

#[derive(Clone, Copy)]
struct Conversion {
    from: Element,
    to: Element,
    count: u32,
    is_scaled: bool,
    is_stochastic: bool,
    /// The elements come from two operands in turn.
    is_interleaved: bool,
}

/// The operands of an intrinsic or a machine instruction.
struct Operands {
    sources: [Operand; 2],
    scale: Option<Operand>,
    /// What the rest of the result keeps.
    old: Option<Operand>,
    /// Which of the runs of `count` elements is read, and which is written.
    from_part: u32,
    to_part: u32,
}

impl Conversion {
    /// From a name such as `scalef32.sr.pk.fp4.f16`.
    fn named(name: &str) -> Option<Conversion> {
        let words: Vec<&str> = name.split('.').collect();
        let [words @ .., to, from] = words.as_slice() else { return None };
        let (from, to, has) = (Element::named(from)?, Element::named(to)?, |word| words.contains(&word));
        let (is_scaled, is_stochastic) = (has("scalef32"), has("sr"));
        let count = if has("pk32") || has("2xpk16") { 32 } else { 1 + u32::from(has("pk")) };
        let is_interleaved = has("2xpk16") || (has("pk") && from.bits() == 32 && !is_stochastic);
        (is_scaled || (is_stochastic && to.bits() == 16)).then_some(Conversion {
            from,
            to,
            count,
            is_scaled,
            is_stochastic,
            is_interleaved,
        })
    }

    fn operands(self, x: &Exec<'_, '_>) -> Option<Operands> {
        let Some(first) = x.named(&["src0"]) else {
            let (first, flag) = (x.named(&["a"])?, |name| x.field(name) as u32 & 1);
            return Some(Operands {
                sources: [first, x.named(&["b"]).unwrap_or(first)],
                scale: x.named(&["scale"]),
                old: x.named(&["old"]),
                from_part: x.field("byte") as u32 & 3 | flag("from_high"),
                to_part: x.field("to_byte") as u32 & 3 | flag("to_high"),
            });
        };
        let op_sel = |modifiers, bit: u32| x.field(modifiers) as u32 >> bit & 1;
        let reads = op_sel("src0_modifiers", 2) | op_sel("src1_modifiers", 2) << 1;
        let writes = op_sel("src2_modifiers", 2) | op_sel("src0_modifiers", 3) << 1;
        let has_three_sources = self.is_stochastic || self.is_interleaved;
        let (read_bits, written_bits) = (self.from.bits() * self.count, self.to.bits() * self.count);
        Some(Operands {
            sources: [first, x.named(&["src1"])?],
            scale: x.named(&[if has_three_sources { "src2" } else { "src1" }]).filter(|_| self.is_scaled),
            old: x.named(&["vdst_in"]).or(x.named(&["src2"]).filter(|_| !has_three_sources)),
            from_part: if read_bits < 32 { reads % (32 / read_bits) } else { 0 },
            to_part: if written_bits == 8 { writes } else { u32::from(written_bits == 16) & writes >> 1 },
        })
    }

    /// One element, with the biased exponent of the scale.
    fn convert(self, code: Num, scale: Num) -> Num {
        let exponent = scale.value as i32 - 127;
        let exponent = if matches!(self.to, Element::Narrow(_)) { -exponent } else { exponent };
        let value = self.from.decode(code.value).map(|value| libm::ldexp(value, exponent));
        let result = value.and_then(|value| self.to.encode(value));
        let is_exact = result.and_then(|code| self.to.decode(code)) == value;
        let is_known =
            code.is_defined() && scale.is_defined() && scale.value < 255 && (is_exact || !self.is_stochastic);
        Num::of(result.unwrap_or(0)).undefined_if(!is_known || result.is_none()).map(|bits| bits & mask(self.to.bits()))
    }

    fn run(self, x: &mut Exec<'_, '_>, lane: u32) {
        let Some(Operands { sources, scale, old, from_part, to_part }) = self.operands(x) else { return };
        let scale = scale.map_or(Num::of(127_u64), |scale| x.raw(scale, lane, 23, 8));
        let (from_bits, to_bits) = (self.from.bits(), self.to.bits());
        let results: Vec<Num> = (0..self.count)
            .map(|index| {
                let (source, index) = if self.is_interleaved { (index % 2, index / 2) } else { (0, index) };
                let code =
                    x.raw(sources[source as usize], lane, (from_part * self.count + index) * from_bits, from_bits);
                self.convert(code, scale)
            })
            .collect();
        if let Some(old) = old {
            let kept = x.raw(old, lane, 0, 32);
            x.set_raw(x.results[0], lane, 0, 32, kept);
        }
        for (index, result) in (to_part * self.count..).zip(results) {
            x.set_raw(x.results[0], lane, index * to_bits, to_bits, result);
        }
    }
}

pub fn decode(name: &str) -> Option<Action> {
    let name = name.trim_start_matches("llvm.amdgcn.").trim_start_matches("V_").to_lowercase().replace('_', ".");
    let name = name.trim_end_matches(".e64").trim_end_matches(".e32");
    if name == "prng.b32" {
        return per_lane(|x, lane| {
            let state = x.part(&["a", "src0"], lane, 0, 32);
            let next = (state.value << 1 ^ if state.value >> 31 == 0 { 0 } else { 197 }) & mask(32);
            x.set_raw(x.results[0], lane, 0, 32, Num::of(next).undefined_if(!state.is_defined()));
        });
    }
    let conversion = Conversion::named(name.strip_prefix("cvt.")?)?;
    per_lane(move |x, lane| conversion.run(x, lane))
}
