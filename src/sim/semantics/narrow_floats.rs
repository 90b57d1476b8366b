//! Conversions to and from floats of 4, 6 and 8 bits, stochastic rounding, and gfx950's random bits.
//!
//! AMD's manual does not say how the random bits enter a stochastic rounding, nor what becomes of a value that a format
//! cannot hold. Such results count as undefined.

use super::narrow_formats::Narrow;
use super::reals::Kind;
use super::{Action, per_lane};
use crate::mir::{FloatFormat, Operand};
use crate::sim::exec::Exec;
use crate::sim::number::{Num, mask};

#[derive(Clone, Copy)]
enum Element {
    Narrow(Narrow),
    Wide(FloatFormat),
}

impl Element {
    fn named(name: &str) -> Option<Element> {
        Some(match name {
            "f32" => Element::Wide(FloatFormat::Single),
            "f16" => Element::Wide(FloatFormat::Half),
            "bf16" => Element::Wide(FloatFormat::BFloat),
            _ => Element::Narrow(Narrow::named(name)?),
        })
    }

    fn on_gpu(self, x: &Exec<'_, '_>) -> Element {
        if let Element::Narrow(format) = self { Element::Narrow(format.on_gpu(x)) } else { self }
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
        (is_scaled || (is_stochastic && to.bits() == 16) || from.bits() == 8 || to.bits() == 8).then_some(Conversion {
            from,
            to,
            count,
            is_scaled,
            is_stochastic,
            is_interleaved,
        })
    }

    /// Those of an unscaled conversion of 8-bit floats, which picks a part of only one side.
    fn unscaled_operands(self, x: &Exec<'_, '_>) -> Option<Operands> {
        const SDWA_DWORD: i64 = 6;
        let (first, unpacks) = (x.named(&["a", "src0"])?, self.from.bits() == 8);
        let op_sel = |modifiers, bit: u32| x.field(modifiers) >> bit & 1;
        let in_modifiers = match (unpacks, self.count) {
            (true, _) => op_sel("src0_modifiers", 2),
            (false, 1) => op_sel("src0_modifiers", 3) << 1 | op_sel("src2_modifiers", 2),
            (false, _) => op_sel("src0_modifiers", 3),
        };
        let named = x.field("byte") | x.field("byte_sel") | x.field("is_high") & 1 | (x.field("src0_sel") % SDWA_DWORD);
        let part = (in_modifiers | named) as u32 % (4 / self.count);
        Some(Operands {
            sources: [first, x.named(&["b", "src1"]).unwrap_or(first)],
            scale: None,
            old: x.named(&["old", "vdst_in", "src2"]),
            from_part: if unpacks { part } else { 0 },
            to_part: if unpacks { 0 } else { part },
        })
    }

    fn operands(self, x: &Exec<'_, '_>) -> Option<Operands> {
        if !self.is_scaled && self.to.bits() != 16 {
            return self.unscaled_operands(x);
        }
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
                let modifiers = x.field(["src0_modifiers", "src1_modifiers"][source as usize]) as u64;
                let [negates, clears_sign] = [0, 1].map(|bit| (modifiers >> bit & u64::from(from_bits == 32)) << 31);
                self.convert(Num { value: code.value & !clears_sign ^ negates, ..code }, scale)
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
    let forms = [".e64", ".e32", ".sdwa", ".op.sel", ".fake16", ".gfx12"];
    let name = forms.iter().fold(&*name, |name, form| name.trim_end_matches(form));
    if name == "prng.b32" {
        return per_lane(|x, lane| {
            let state = x.part(&["a", "src0"], lane, 0, 32);
            let next = (state.value << 1 ^ if state.value >> 31 == 0 { 0 } else { 197 }) & mask(32);
            x.set_raw(x.results[0], lane, 0, 32, Num::of(next).undefined_if(!state.is_defined()));
        });
    }
    let conversion = Conversion::named(name.strip_prefix("cvt.")?)?;
    per_lane(move |x, lane| {
        Conversion { from: conversion.from.on_gpu(x), to: conversion.to.on_gpu(x), ..conversion }.run(x, lane)
    })
}
