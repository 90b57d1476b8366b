//! Generic float instructions.

use super::reals::{self, Kind, exponent, fma, is_signalling, ldexp, least, least_number, minimum, round};
use super::rounding::integer_for;
use super::{Action, action};
use crate::mir::{Flags, FloatFormat, Operand};
use crate::sim::Ran;
use crate::sim::exec::Exec;
use crate::sim::mode::Direction;
use crate::sim::number::{Num, mask};
use crate::tables::Ty;
use crate::tables::builtin::{condition, op};

/// The error of a result that may be anything.
const ANY: f64 = f64::INFINITY;

#[derive(Clone, Copy)]
struct Context {
    format: FloatFormat,
    /// The relative size of the format's last place.
    unit: f64,
    to: Kind,
    /// The flags allow an approximation.
    is_fast: bool,
    /// The flags allow a function to be computed by a formula that fails in its special cases.
    is_approximate: bool,
    /// The flags allow the result to differ as it would if a product among the inputs were not rounded.
    may_fuse: bool,
    /// That product may be one of halves.
    has_extended_input: bool,
}

/// Gives a value, and the largest error that a correct lowering may add.
type Operation = fn([f64; 3], Context) -> (f64, f64);

fn exact(value: f64) -> (f64, f64) {
    (value, 0.0)
}

/// A result within `units` in the last place. Infinities and NaNs are exact.
fn within(value: f64, units: f64, c: Context) -> (f64, f64) {
    let is_tiny = value != 0.0 && value.abs() < reals::smallest_normal(c.format) * 2.0;
    (
        value,
        if is_tiny {
            ANY
        } else if value.is_finite() {
            value.abs() * c.unit * units
        } else {
            0.0
        },
    )
}

fn sum(a: f64, b: f64, c: Context) -> (f64, f64) {
    let (unit, least): (f64, f64) = if c.has_extended_input {
        (0.5_f64.powi(reals::precision(FloatFormat::Half) as i32), reals::smallest_normal(FloatFormat::Half))
    } else {
        (c.unit, f64::MIN_POSITIVE)
    };
    (a + b, if c.may_fuse { (a.abs().max(b.abs()) * unit).max(least) } else { 0.0 })
}

fn quotient([a, b, _]: [f64; 3], c: Context) -> (f64, f64) {
    let is_extreme = |value: f64| {
        value != 0.0
            && value.is_finite()
            && !(reals::smallest_normal(c.format)..1.0 / reals::smallest_normal(c.format)).contains(&value.abs())
    };
    let is_special = c.format == FloatFormat::Double && ![a, b, a / b].iter().all(|value| value.is_normal());
    match c.is_fast {
        true if is_extreme(b) || is_extreme(a) || is_special => (a / b, ANY),
        true => within(a / b, 4.0, c),
        false => exact(a / b),
    }
}

/// The hardware's error is absolute. With `afn` the angle is rounded to turns, which adds one that grows with it.
fn wave(value: f64, angle: f64, c: Context) -> (f64, f64) {
    let size: f64 = if c.is_approximate { 1.0 + angle.abs() } else { 1.0 };
    (value, if angle.is_finite() { 4.0 * size * c.unit } else { 0.0 })
}

/// `exp2` of a rounded product has a relative error as large as that product's absolute one.
fn power(value: f64, c: Context) -> (f64, f64) {
    if value.is_finite() && value != 0.0 {
        within(value, 4.0 + libm::log2(value.abs()).abs() * 4.0, c)
    } else {
        (value, ANY)
    }
}

/// As C's `pow`. With `afn` it may be `exp2(b * log2(a))`.
fn raised(a: f64, b: f64, c: Context) -> (f64, f64) {
    let value = libm::pow(a, b);
    let is_special = [a, b].iter().any(|input| *input == 0.0 || !input.is_finite()) || a.abs() == 1.0 || value.is_nan();
    match c.is_approximate {
        true if a >= reals::smallest_normal(c.format) && b.abs() < 1e3 => power(value, c),
        true => (value, ANY),
        false if is_special => exact(value),
        false => within(value, 4.0, c),
    }
}

/// `powi` may be a chain of products, of which each adds its error, and then a reciprocal.
fn multiplied_out(a: f64, b: f64, c: Context) -> (f64, f64) {
    let (value, error) = raised(a, b, c);
    let passes_extreme = a.is_finite() && a != 0.0 && b < 0.0 && !round(c.format, libm::pow(a, -b)).is_normal();
    (value, if passes_extreme { ANY } else { error.max(within(value, b.abs().min(64.0), c).1) })
}

/// Within the error that `!fpmath` allows, in tenths of a unit.
fn within_tenths((value, error): (f64, f64), tenths: f64, c: Context) -> (f64, f64) {
    (value, error.max(within(value, tenths / 10.0, c).1))
}

fn root(a: f64, c: Context) -> (f64, f64) {
    if c.is_fast || c.format == FloatFormat::Half { logarithm(a.sqrt(), a, c) } else { exact(a.sqrt()) }
}

fn exponential(value: f64, c: Context) -> (f64, f64) {
    if c.is_fast || c.format == FloatFormat::Half { power(value, c) } else { within(value, 4.0, c) }
}

fn logarithm(value: f64, of: f64, c: Context) -> (f64, f64) {
    if c.is_fast && reals::is_denormal(c.format, of) { (value, ANY) } else { within(value, 4.0, c) }
}

/// For the instructions that leave the order of zeros, and signalling NaNs, open.
fn loosely(value: f64, a: f64, b: f64) -> (f64, f64) {
    (value, if is_signalling(a) || is_signalling(b) || (a == b && a.to_bits() != b.to_bits()) { ANY } else { 0.0 })
}

fn to_integer(value: f64, c: Context) -> (f64, f64) {
    (
        value,
        if c.to.decode(c.to.encode(value)) == value
            && value.abs() < 2_f64.powi(c.to.bits() as i32 - i32::from(matches!(c.to, Kind::Signed(_)) && value > 0.0))
        {
            0.0
        } else {
            ANY
        },
    )
}

/// The signature has a letter for the result and each input: float, bfloat, signed or unsigned.
#[rustfmt::skip]
fn operation(name: &str, result: usize) -> Option<(&'static str, Operation)> {
    Some(match (name, result) {
        ("FFREXP", 0) => ("ff", |[a, ..], _| exact(ldexp(a, -exponent(a)))),
        ("FFREXP", 1) => ("sf", |[a, ..], _| (exponent(a), if a.is_finite() { 0.0 } else { ANY })),
        ("FMODF", 0) => ("ff", |[a, ..], _| exact(if a.is_infinite() { 0.0 } else { a - a.trunc() }.copysign(a))),
        ("FMODF", 1) | ("INTRINSIC_TRUNC", 0) => ("ff", |[a, ..], _| exact(a.trunc())),
        ("FSIN" | "FSINCOS", 0) => ("ff", |[a, ..], c| wave(libm::sin(a), a, c)),
        ("FCOS", 0) | ("FSINCOS", 1) => ("ff", |[a, ..], c| wave(libm::cos(a), a, c)),
        (_, 1..) => return None,
        ("FADD", _) => ("fff", |[a, b, _], c| sum(a, b, c)),
        ("FSUB", _) => ("fff", |[a, b, _], c| sum(a, -b, c)),
        ("FMUL", _) => ("fff", |[a, b, _], _| exact(a * b)),
        ("FMA", _) => ("ffff", |all, c| exact(fma(c.format, all))),
        ("FMAD", _) => ("ffff", |[a, b, d], c| {
            let value: f64 = round(c.format, a * b) + d;
            (value, if [a, b, d, a * b, value].into_iter().any(|part| reals::is_denormal(c.format, part)) { ANY } else { 0.0 })
        }),
        ("FTAN", _) => ("ff", |[a, ..], c| (libm::tan(a), wave(0.0, a, c).1 * 2.0 / libm::cos(a).powi(2))),
        ("FDIV", _) => ("fff", quotient),
        ("FDIV_ULP", _) => ("fffu", |all, c| within_tenths(quotient(all, c), all[2], c)),
        ("FREM", _) => ("fff", |[a, b, _], _| exact(a % b)),
        ("FSQRT", _) => ("ff", |[a, ..], c| root(a, c)),
        ("FSQRT_ULP", _) => ("ffu", |[a, tenths, _], c| within_tenths(root(a, c), tenths, c)),
        ("FASIN", _) => ("ff", |[a, ..], c| within(libm::asin(a), 4.0, c)),
        ("FACOS", _) => ("ff", |[a, ..], c| within(libm::acos(a), 4.0, c)),
        ("FATAN", _) => ("ff", |[a, ..], c| within(libm::atan(a), 4.0, c)),
        ("FSINH", _) => ("ff", |[a, ..], c| within(libm::sinh(a), 4.0, c)),
        ("FCOSH", _) => ("ff", |[a, ..], c| within(libm::cosh(a), 4.0, c)),
        ("FATAN2", _) => ("fff", |[a, b, _], c| within(libm::atan2(a, b), 4.0, c)),
        ("FTANH", _) => ("ff", |[a, ..], c| within(libm::tanh(a), 4.0, c)),
        ("FPEXT_BF16", _) => ("fb", |[a, ..], _| exact(a)),
        ("FPTRUNC_BF16", _) => ("bf", |[a, ..], _| exact(a)),
        ("SITOFP_BF16", _) => ("bs", |[a, ..], _| exact(a)),
        ("UITOFP_BF16", _) => ("bu", |[a, ..], _| exact(a)),
        ("FMA_BF16", _) => ("bbbb", |all, c| exact(fma(c.format, all))),
        ("FCANONICALIZE" | "FPEXT" | "FPTRUNC", _) => ("ff", |[a, ..], _| exact(a)),
        ("FCEIL", _) => ("ff", |[a, ..], _| exact(a.ceil())),
        ("FFLOOR", _) => ("ff", |[a, ..], _| exact(a.floor())),
        ("INTRINSIC_ROUND", _) => ("ff", |[a, ..], _| exact(a.round())),
        ("FRINT" | "FNEARBYINT" | "INTRINSIC_ROUNDEVEN", _) => ("ff", |[a, ..], _| exact(a.round_ties_even())),
        ("FEXP", _) => ("ff", |[a, ..], c| exponential(libm::exp(a), c)),
        ("FEXP2", _) => ("ff", |[a, ..], c| within(libm::exp2(a), 4.0, c)),
        ("FEXP10", _) => ("ff", |[a, ..], c| exponential(libm::exp10(a), c)),
        ("FLOG", _) => ("ff", |[a, ..], c| logarithm(libm::log(a), a, c)),
        ("FLOG2", _) => ("ff", |[a, ..], c| logarithm(libm::log2(a), a, c)),
        ("FLOG10", _) => ("ff", |[a, ..], c| logarithm(libm::log10(a), a, c)),
        ("FPOW", _) => ("fff", |[a, b, _], c| raised(a, b, c)),
        ("FPOWI", _) => ("ffs", |[a, b, _], c| multiplied_out(a, b, c)),
        ("FLDEXP", _) => ("ffs", |[a, b, _], _| exact(ldexp(a, b))),
        ("FMINNUM", _) => ("fff", |[a, b, _], _| loosely(least(a, b), a, b)),
        ("FMAXNUM", _) => ("fff", |[a, b, _], _| loosely(-least(-a, -b), a, b)),
        ("FMINNUM_IEEE", _) => ("fff", |[a, b, _], _| loosely(least_number(a, b, true), a, b)),
        ("FMAXNUM_IEEE", _) => ("fff", |[a, b, _], _| loosely(-least_number(-a, -b, true), a, b)),
        ("FMINIMUMNUM", _) => ("fff", |[a, b, _], _| exact(least(a, b))),
        ("FMAXIMUMNUM", _) => ("fff", |[a, b, _], _| exact(-least(-a, -b))),
        ("FMINIMUM", _) => ("fff", |[a, b, _], _| exact(minimum(a, b))),
        ("FMAXIMUM", _) => ("fff", |[a, b, _], _| exact(-minimum(-a, -b))),
        ("FCMP", _) => ("uuff", |[test, a, b], _| exact(reals::compares(test as u8, a, b))),
        ("IS_FPCLASS", _) => ("ufu", |[a, classes, _], c| exact(reals::is_in_class(c.format, a, classes))),
        ("FPTOSI", _) => ("sf", |[a, ..], c| to_integer(a.trunc(), c)),
        ("FPTOUI", _) => ("uf", |[a, ..], c| to_integer(a.trunc(), c)),
        ("FPTOSI_SAT", _) => ("sf", |[a, ..], _| exact(a)),
        ("FPTOUI_SAT", _) => ("uf", |[a, ..], _| exact(a)),
        ("LROUND" | "LLROUND", _) => ("sf", |[a, ..], c| to_integer(a.round(), c)),
        ("INTRINSIC_LRINT" | "INTRINSIC_LLRINT", _) => ("sf", |[a, ..], c| to_integer(a.round_ties_even(), c)),
        ("SITOFP", _) => ("fs", |[a, ..], _| exact(a)),
        ("UITOFP", _) => ("fu", |[a, ..], _| exact(a)),
        _ => return None,
    })
}

fn kind_of(x: &Exec<'_, '_>, letter: u8, operand: Operand) -> Ran<Kind> {
    let bits: u32 = if x.ty(operand).is_none() { 32 } else { x.ty(operand).element_bits() };
    let is_converted = x.inputs == [operand];
    let widest: u32 = if is_converted { 128 } else { 64 };
    match (letter, FloatFormat::of_size(bits)) {
        (b'f', Some(format)) => Ok(Kind::Real(format)),
        (b'b', _) if bits == 16 => Ok(Kind::Real(FloatFormat::BFloat)),
        (b's', _) if bits <= widest => Ok(Kind::Signed(bits)),
        (b'u', _) if bits <= widest => Ok(Kind::Unsigned(bits)),
        _ => x.unknown(&format!("on {bits} bits")),
    }
}

fn element(x: &mut Exec<'_, '_>, operand: Operand, lane: u32, index: u32) -> Num {
    match (operand, x.ty(operand)) {
        (Operand::Compare(test), _) => Num::of(test.0),
        (_, Ty::NONE) => x.raw(operand, lane, 0, 32),
        (_, ty) => x.read(operand, lane, index % ty.lanes() * ty.element_bits(), ty.element_bits().min(64)),
    }
}

/// Adds what the mode and the flags leave open.
fn apply(x: &Exec<'_, '_>, run: Operation, inputs: &[(Num, Kind)], to: Kind, sees_denormals: bool) -> Num {
    let format = inputs.iter().find_map(|input| input.1.format()).or(to.format()).unwrap_or(FloatFormat::Single);
    let is_product = |input: &Operand| {
        let def = input.reg().and_then(|reg| x.program.function.def_of(reg));
        def.is_some_and(|def| {
            matches!(
                x.program.function[def].opcode,
                op::G_FMUL | op::G_FNEG | op::G_FPEXT | op::G_FMA | op::G_FMAD | op::G_FDIV
            )
        })
    };
    let may_fuse = x.flagged(Flags::CONTRACT) && x.inputs.iter().any(is_product);
    let is_fast = x.flagged(Flags::AFN) || x.flagged(Flags::ARCP) || may_fuse;
    let mut defs = x.inputs.iter().filter_map(|input| x.program.function.def_of(input.reg()?));
    let has_extended_input = defs.any(|def| x.program.function[def].opcode == op::G_FPEXT);
    let unit: f64 = 0.5_f64.powi(reals::precision(format) as i32);
    let c = Context { format, unit, to, is_fast, is_approximate: x.flagged(Flags::AFN), may_fuse, has_extended_input };
    let (no_nans, no_infinities) =
        (x.flagged(Flags::NNAN) || x.has(condition::NO_NANS_ANYWHERE), x.flagged(Flags::NINF));
    let mode = x.wave.mode;
    let is_open = |kind: Kind, value: f64, is_result: bool| {
        kind.format().is_some_and(|format| {
            let is_kept = if is_result { mode.denormals(format).results } else { mode.denormals(format).inputs };
            let may_flush = !sees_denormals && !is_kept && reals::is_denormal(format, value);
            // Generic instructions take it that results are rounded to the nearest.
            let may_round_otherwise = is_result && mode.direction(format) != Direction::Nearest;
            may_flush
                || may_round_otherwise
                || (no_nans && value.is_nan())
                || (no_infinities && round(format, value).is_infinite())
        })
    };
    let mut result = reals::settle(inputs, to, |values| {
        let (value, error): (f64, f64) = run(values, c);
        (
            value,
            if is_open(to, value, true)
                || inputs.iter().zip(values).any(|(input, value)| is_open(input.1, value, false))
            {
                ANY
            } else {
                error
            },
        )
    });
    if (x.flagged(Flags::NSZ) || x.has(condition::NO_SIGNED_ZEROS_ANYWHERE))
        && to.format().is_some()
        && to.decode(result.value) == 0.0
    {
        result.undef |= 1 << (to.bits() - 1);
    }
    result
}

/// An `f64` would round a long integer once before the result's format does.
fn from_long_integer(x: &mut Exec<'_, '_>, lane: u32, index: u32, from: Kind, to: FloatFormat) -> Num {
    let (start, bits) = (index * from.bits(), from.bits());
    let low = x.read(x.inputs[0], lane, start, bits.min(64));
    let high = if bits > 64 { x.read(x.inputs[0], lane, start + 64, bits - 64) } else { Num::of(0_u64) };
    let value = u128::from(high.value) << 64 | u128::from(low.value);
    let signed = (value << (128 - bits)).cast_signed() >> (128 - bits);
    let real = match from {
        Kind::Signed(_) => integer_for(to, signed.unsigned_abs()).copysign(signed as f64),
        _ => integer_for(to, value),
    };
    let is_poison = x.flagged(Flags::NON_NEGATIVE) && signed < 0;
    Num::of(to.encode(real)).undefined_if(!low.is_defined() || !high.is_defined() || is_poison)
}

fn compute(x: &mut Exec<'_, '_>, (signature, run): (&str, Operation), result: Operand) -> Ran {
    let to = kind_of(x, signature.as_bytes()[0], result)?;
    let kinds: Vec<Kind> = signature
        .bytes()
        .skip(1)
        .zip(x.inputs)
        .map(|(letter, input)| kind_of(x, letter, *input))
        .collect::<Ran<_>>()?;
    let mut inputs: Vec<(Num, Kind)> = Vec::with_capacity(3);
    for (lane, index) in x
        .lanes_for(result)
        .flat_map(|lane| (0..x.ty(result).lanes()).map(move |index| (lane, index)))
        .collect::<Vec<_>>()
    {
        let value: Num = match (kinds[0], to) {
            (from @ (Kind::Signed(54..) | Kind::Unsigned(54..)), Kind::Real(to))
                if to.bits() < 64 || from.bits() > 64 =>
            {
                from_long_integer(x, lane, index, from, to)
            }
            _ => {
                inputs.clear();
                inputs.extend(kinds.iter().zip(x.inputs).map(|(kind, input)| (element(x, *input, lane, index), *kind)));
                let is_poison = x.flagged(Flags::NON_NEGATIVE) && inputs[0].0.signed(kinds[0].bits()) < 0;
                apply(x, run, &inputs, to, signature == "ufu").undefined_if(is_poison)
            }
        };
        x.write(result, lane, index * to.bits(), to.bits(), value);
    }
    Ok(())
}

fn reduction(name: &str) -> Option<Action> {
    let (is_ordered, name) = (name.starts_with("SEQ_"), name.trim_start_matches("SEQ_"));
    let is_associative = name.starts_with("FMA") || name.starts_with("FMI");
    let run: Operation = operation(name, 0).or_else(|| operation(&format!("{name}NUM"), 0))?.1;
    action(move |x| {
        let kind = kind_of(x, b'f', x.results[0])?;
        for lane in x.lanes() {
            let places = x
                .inputs
                .iter()
                .flat_map(|input| (0..x.ty(*input).lanes()).map(move |index| (*input, index)))
                .collect::<Vec<_>>();
            let elements: Vec<Num> = places.into_iter().map(|(input, index)| element(x, input, lane, index)).collect();
            // Any order is allowed, and with more than two elements it changes the rounding without bound.
            let is_open = !is_ordered && !is_associative && elements.len() > 2;
            let value: Option<Num> =
                elements.into_iter().reduce(|a, b| apply(x, run, &[(a, kind), (b, kind)], kind, false));
            x.set(x.results[0], lane, value.unwrap_or_default().undefined_if(is_open));
        }
        Ok(())
    })
}

/// These change only the sign bit, even of a NaN.
fn with_sign(sign: fn(Num, Num) -> Num) -> Option<Action> {
    super::per_lane(move |x, lane| {
        let (to, last) = (x.results[0], x.inputs[x.inputs.len() - 1]);
        let (width, other): (u32, u32) = (x.ty(to).element_bits(), x.ty(last).element_bits());
        for index in 0..x.ty(to).lanes() {
            let (own, given) =
                (x.read(x.inputs[0], lane, (index + 1) * width - 1, 1), x.read(last, lane, (index + 1) * other - 1, 1));
            x.move_bits((to, index * width), (x.inputs[0], index * width), lane, width - 1);
            x.write(to, lane, (index + 1) * width - 1, 1, sign(own, given).map(|bit| bit & mask(1)));
        }
    })
}

pub fn decode(name: &str) -> Option<Action> {
    match name.strip_prefix("G_")?.trim_start_matches("STRICT_") {
        "FNEG" => with_sign(|own, _| Num { value: !own.value, ..own }),
        "FABS" => with_sign(|_, _| Num::default()),
        "FCOPYSIGN" => with_sign(|_, given| given),
        name if name.starts_with("VECREDUCE_") => reduction(&name["VECREDUCE_".len()..]),
        name => {
            let operations: Vec<(&str, Operation)> = (0..2).map_while(|result| operation(name, result)).collect();
            operations.first()?;
            action(move |x| {
                operations.iter().zip(x.results).try_for_each(|(operation, result)| compute(x, *operation, *result))
            })
        }
    }
}
