//! Sums of products: dot products of floats, and the dense products of matrices that are spread over a wave.
//!
//! The manuals do not say how the terms are rounded. Here the sum is rounded once.

use super::narrow_formats::Narrow;
use super::reals::Kind;
use super::{Action, action, per_lane};
use crate::mir::{FloatFormat, Operand};
use crate::sim::Ran;
use crate::sim::exec::Exec;
use crate::sim::number::{Num, lanes_of, mask};
use crate::tables::builtin::condition;

/// The bits of an operand's modifiers. In a factor, the first two negate the low and the high halves, or the first
/// makes integers signed; in a sum they are negation and the absolute value.
const NEGATES: i64 = 1;
const NEGATES_HIGH: i64 = 2;
const SELECTS_HIGH: i64 = 4;

#[derive(Clone, Copy)]
enum Format {
    Plain(Kind),
    Narrow(Narrow),
}

impl Format {
    fn named(name: &str) -> Option<Format> {
        kind_called(name).map(Format::Plain).or(Narrow::named(name).map(Format::Narrow))
    }

    fn bits(self) -> u32 {
        match self {
            Format::Plain(kind) => kind.bits(),
            Format::Narrow(format) => format.bits(),
        }
    }
}

/// A factor or the sum of an instruction.
#[derive(Clone, Copy)]
struct Term {
    operand: Operand,
    format: Format,
    modifiers: i64,
}

#[derive(Clone, Copy)]
struct Element {
    value: f64,
    is_defined: bool,
}

impl Element {
    fn negated_if(self, negates: bool) -> Element {
        Element { value: if negates { -self.value } else { self.value }, ..self }
    }

    fn plus_product(self, a: Element, b: Element) -> Element {
        Element { value: self.value + a.value * b.value, is_defined: self.is_defined && a.is_defined && b.is_defined }
    }
}

fn kind_called(name: &str) -> Option<Kind> {
    Some(match name {
        "F16" => Kind::Real(FloatFormat::Half),
        "BF16" => Kind::Real(FloatFormat::BFloat),
        "F32" => Kind::Real(FloatFormat::Single),
        "F64" => Kind::Real(FloatFormat::Double),
        "I32" => Kind::Signed(32),
        "I8" => Kind::Signed(8),
        "IU8" => Kind::Unsigned(8),
        "IU4" => Kind::Unsigned(4),
        _ => return None,
    })
}

impl Term {
    /// The first or second factor, or the sum.
    fn of(x: &Exec<'_, '_>, index: usize, format: Format) -> Term {
        let [generic, machine, signed, modifiers] = [
            ["a", "src0", "a_signed", "src0_modifiers"],
            ["b", "src1", "b_signed", "src1_modifiers"],
            ["c", "src2", "", "src2_modifiers"],
        ][index];
        let (operand, modifiers) = (x.named(&[generic, machine]).unwrap_or_default(), x.field(modifiers));
        match format {
            Format::Plain(Kind::Unsigned(bits)) if (modifiers | x.field(signed)) & 1 != 0 => {
                Term { operand, format: Format::Plain(Kind::Signed(bits)), modifiers: 0 }
            }
            Format::Narrow(narrow) => Term { operand, format: Format::Narrow(narrow.on_gpu(x)), modifiers },
            Format::Plain(_) => Term { operand, format, modifiers },
        }
    }

    /// A constant stands in every dword.
    fn element(self, x: &mut Exec<'_, '_>, lane: u32, at: u32) -> Element {
        let bits =
            x.raw(self.operand, lane, if self.operand.int().is_some() { at % 32 } else { at }, self.format.bits());
        let value = match self.format {
            Format::Plain(kind) => Some(kind.decode(bits.value)),
            Format::Narrow(format) => format.decode(bits.value),
        };
        Element { value: value.unwrap_or_default(), is_defined: bits.is_defined() && value.is_some() }
    }

    fn factor(self, x: &mut Exec<'_, '_>, lane: u32, index: u32) -> Element {
        let negates = self.modifiers & [NEGATES, NEGATES_HIGH][index as usize % 2] != 0;
        self.element(x, lane, index * self.format.bits()).negated_if(negates)
    }

    fn sum(self, x: &mut Exec<'_, '_>, lane: u32, at: u32) -> Element {
        let element = self.element(x, lane, at);
        let is_made_positive = self.modifiers & NEGATES_HIGH != 0 && element.value.is_sign_negative();
        element.negated_if(is_made_positive).negated_if(self.modifiers & NEGATES != 0)
    }
}

fn encode(kind: Kind, Element { value, is_defined }: Element, clamps: bool) -> Num {
    let bits = match kind {
        Kind::Real(_) if clamps => kind.encode(value.clamp(0.0, 1.0)),
        Kind::Signed(bits) if !clamps => value as i64 as u64 & mask(bits),
        _ => kind.encode(value),
    };
    Num::of(bits).undefined_if(!is_defined)
}

fn dot(sum: FloatFormat, factor: FloatFormat) -> Option<Action> {
    per_lane(move |x, lane| {
        let [a, b] = [0, 1].map(|index| Term::of(x, index, Format::Plain(Kind::Real(factor))));
        let c = Term::of(x, 2, Format::Plain(Kind::Real(sum)));
        let start = c.sum(x, lane, if sum.bits() == 16 && c.modifiers & SELECTS_HIGH != 0 { 16 } else { 0 });
        // A packed instruction picks each half of a factor.
        let is_packed = x.named(&["op_sel_hi"]).is_some();
        let total = (0..2).fold(start, |total, half| {
            let [left, right] = [a, b].map(|term| {
                let picked = if is_packed { (term.modifiers >> (2 + half) & 1) as u32 } else { half };
                let negates = term.modifiers >> half & 1 != 0;
                term.element(x, lane, picked * 16).negated_if(negates)
            });
            total.plus_product(left, right)
        });
        x.set_raw(x.results[0], lane, 0, sum.bits(), encode(Kind::Real(sum), total, x.field("clamp") != 0));
    })
}

fn dot_of_bytes(factors: [Format; 2]) -> Option<Action> {
    per_lane(move |x, lane| {
        let ([a, b], sum) = ([0, 1].map(|index| Term::of(x, index, factors[index])), Kind::Real(FloatFormat::Single));
        let start = Term::of(x, 2, Format::Plain(sum)).sum(x, lane, 0);
        let total = (0..4).fold(start, |total, at| total.plus_product(a.factor(x, lane, at), b.factor(x, lane, at)));
        x.set_raw(x.results[0], lane, 0, 32, encode(sum, total, false));
    })
}

/// How the sum's rows are dealt to the groups of lanes, and to each lane's elements.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Rows {
    /// Each group takes this many rows in turn.
    InRunsOf(u32),
    /// One row at a time, each element in a dword of its own. Every group holds a copy of both factors.
    Gfx11,
}

/// The product of a `side` by `depth` matrix and a `depth` by `side` one. A group is `side` lanes, and each of its
/// lanes holds a part of one row of the first factor, and of one column of the second factor and of the sum.
#[derive(Clone, Copy)]
struct Product {
    side: u32,
    depth: u32,
    sum: Kind,
    factors: [Format; 2],
    is_wmma: bool,
}

impl Product {
    fn rows(self, x: &Exec<'_, '_>) -> Ran<Rows> {
        let is_whole = x.capacity(Term::of(x, 0, self.factors[0]).operand) * x.size()
            == self.side * self.depth * self.factors[0].bits();
        let is_plain = ["cbsz", "abid", "blgp"].into_iter().all(|name| x.field(name) == 0);
        match self.is_wmma {
            true if !x.has(condition::GFX12_UP) => Ok(Rows::Gfx11),
            true if x.size() == 32 => Ok(Rows::InRunsOf(8)),
            false if is_whole && is_plain => Ok(Rows::InRunsOf(if self.sum.bits() == 64 { 1 } else { 4 })),
            _ => x.unknown("in this layout"),
        }
    }

    /// The rows of the first factor, or the columns of the second.
    fn factor(self, x: &mut Exec<'_, '_>, index: usize, rows: Rows) -> Vec<Vec<Element>> {
        let term = Term::of(x, index, self.factors[index]);
        let per_lane = if rows == Rows::Gfx11 { self.depth } else { self.depth * self.side / x.size() };
        let mut line = |line: u32| -> Vec<Element> {
            (0..self.depth).map(|at| term.factor(x, at / per_lane * self.side + line, at % per_lane)).collect()
        };
        (0..self.side).map(&mut line).collect()
    }

    fn run(self, x: &mut Exec<'_, '_>) -> Ran {
        let rows = self.rows(x)?;
        let (left, right) = (self.factor(x, 0, rows), self.factor(x, 1, rows));
        let (sum, groups, bits) = (Term::of(x, 2, Format::Plain(self.sum)), x.size() / self.side, self.sum.bits());
        let clamps = x.field("clamp") != 0;
        let is_high = bits == 16 && (x.field("is_high") != 0 || sum.modifiers & SELECTS_HIGH != 0);
        let (run, pitch, first) = match rows {
            Rows::InRunsOf(run) => (run, bits, 0),
            Rows::Gfx11 => (1, 32, if is_high { 16 } else { 0 }),
        };
        for lane in lanes_of(x.wave.exec) {
            for element in 0..self.side / groups {
                let row = (element / run * groups + lane / self.side) * run + element % run;
                let terms = left[row as usize].iter().zip(&right[(lane % self.side) as usize]);
                let start = sum.sum(x, lane, element * pitch + first);
                let total = terms.fold(start, |total, (a, b)| total.plus_product(*a, *b));
                x.move_bits((x.results[0], element * pitch), (sum.operand, element * pitch), lane, pitch);
                x.set_raw(x.results[0], lane, element * pitch + first, bits, encode(self.sum, total, clamps));
            }
        }
        Ok(())
    }
}

/// From words such as `F32`, `16X16X16`, `F16`, of which the last two may be one. 8-bit floats name both factors.
fn product(is_wmma: bool, words: &[&str]) -> Option<Action> {
    let [sum, shape, rest @ ..] = words else { return None };
    let (extents, factor) = shape.split_at(shape.find(['F', 'B', 'I']).unwrap_or(shape.len()));
    let first = Format::named(if factor.is_empty() { rest.first()? } else { factor })?;
    let second = if let Format::Narrow(_) = first { Format::named(rest.get(1)?)? } else { first };
    let extents: Vec<u32> = extents.split('X').map(|extent| extent.parse().ok()).collect::<Option<_>>()?;
    let [side @ (16 | 32), _, depth] = extents[..] else { return None };
    let product = Product { side, depth, sum: kind_called(sum)?, factors: [first, second], is_wmma };
    action(move |x| product.run(x))
}

pub fn decode(name: &str) -> Option<Action> {
    use FloatFormat::{BFloat, Half, Single};
    let name = name.strip_prefix("llvm.amdgcn.").or(name.strip_prefix("V_"))?.to_uppercase();
    let words: Vec<&str> = name.split(['.', '_']).collect();
    match words[..] {
        ["WMMA", ref rest @ ..] => product(true, rest),
        ["MFMA", ref rest @ ..] => product(false, rest),
        ["DOT4", "F32", a, b] => dot_of_bytes([Format::named(a)?, Format::named(b)?]),
        ["FDOT2"] | ["DOT2" | "DOT2C", "F32", "F16", ..] => dot(Single, Half),
        ["FDOT2" | "FDOT2C" | "DOT2" | "DOT2C", "F32", "BF16", ..] => dot(Single, BFloat),
        ["FDOT2" | "DOT2", "F16", "F16", ..] => dot(Half, Half),
        ["FDOT2" | "DOT2", "BF16", "BF16", ..] => dot(BFloat, BFloat),
        _ => None,
    }
}
