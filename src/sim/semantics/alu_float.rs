//! What the float instructions of both ALUs compute.
//!
//! The hardware's approximations (`rcp`, `rsq`, `sqrt`, `exp`, `log`, `sin`, `cos`) are correctly rounded here.

use std::f64::consts::TAU;

use rustc_apfloat::ieee::{Double, Quad};
use rustc_apfloat::{Float, FloatConvert, Round};

use super::reals::{self, exponent, flush, fma, is_denormal, ldexp, least_number, minimum, round};
use super::rounding::{fma_to_odd, to_odd};
use crate::mir::FloatFormat;
use crate::sim::mode::Mode;

#[derive(Clone, Copy)]
pub struct Context {
    /// Of the sources.
    pub format: FloatFormat,
    pub mode: Mode,
    /// Whether a signalling NaN makes a minimum or maximum NaN.
    pub is_ieee: bool,
    /// The lane's bit of `vcc`, for `div_fmas`.
    pub is_scaled: bool,
}

pub type Operation = fn([f64; 3], Context) -> f64;

/// The tests of the compares, in the order of their sets of outcomes: equal, greater, less, unordered.
const TESTS: [&str; 16] =
    ["F", "EQ", "GT", "GE", "LT", "LE", "LG", "O", "U", "NLG", "NLE", "NLT", "NGE", "NGT", "NEQ", "TRU"];

pub fn outcomes_of(name: &str) -> Option<u8> {
    TESTS.iter().position(|test| Some(*test) == name.strip_prefix("CMP_")).map(|outcomes| outcomes as u8)
}

/// Whether the instruction flushes denormals of this format in every mode.
pub fn always_flushes(name: &str, format: FloatFormat) -> bool {
    let is_approximate = ["RCP", "RSQ", "SQRT", "EXP", "LOG"].iter().any(|start| name.starts_with(start));
    name.starts_with("MAD") || name.starts_with("MAC") || (is_approximate && format == FloatFormat::Single)
}

fn min(a: f64, b: f64, c: Context) -> f64 {
    least_number(a, b, c.is_ieee)
}

fn max(a: f64, b: f64, c: Context) -> f64 {
    -min(-a, -b, c)
}

fn median([a, b, d]: [f64; 3], c: Context) -> f64 {
    if [a, b, d].iter().any(|value| value.is_nan()) {
        min(min(a, b, c), d, c)
    } else {
        max(min(a, b, c), min(max(a, b, c), d, c), c)
    }
}

/// Zero times anything is zero, as in Direct3D 9.
fn legacy_product(a: f64, b: f64) -> f64 {
    if a == 0.0 || b == 0.0 { 0.0 } else { a * b }
}

fn largest(format: FloatFormat) -> f64 {
    format.decode(format.encode(f64::INFINITY) - 1)
}

fn scale_step(format: FloatFormat) -> f64 {
    if format == FloatFormat::Double { 128.0 } else { 64.0 }
}

/// Scales an operand of a division, so that no step of it meets a denormal. Also says if the quotient has moved.
pub fn div_scale([value, divisor, dividend]: [f64; 3], format: FloatFormat) -> (f64, bool) {
    let step = scale_step(format);
    // The greatest biased exponent of a dividend that is scaled up.
    let tiny: u64 = if format == FloatFormat::Double { 53 } else { 23 };
    let only = |which: f64, by: f64| -> (f64, bool) {
        (if value.to_bits() == which.to_bits() { ldexp(value, by) } else { value }, true)
    };
    let (gap, has_tiny_inverse): (f64, bool) =
        (exponent(dividend) - exponent(divisor), is_denormal(format, 1.0 / divisor));
    let has_tiny_quotient = (dividend / divisor).abs() < reals::smallest_normal(format);
    match () {
        () if divisor == 0.0 || dividend == 0.0 => (f64::NAN, false),
        () if gap >= if format == FloatFormat::Double { 768.0 } else { 96.0 } => only(divisor, step),
        () if is_denormal(format, divisor) => (ldexp(value, step), false),
        () if has_tiny_inverse && has_tiny_quotient => only(divisor, -step),
        () if has_tiny_inverse => (ldexp(value, -step), false),
        () if has_tiny_quotient => only(dividend, step),
        () if format.encode(dividend.abs()) >> reals::precision(format) <= tiny => (ldexp(value, step), false),
        () => (value, false),
    }
}

/// The scale is fused too, so the quotient is rounded only once, also if it is a denormal.
fn div_fmas(sources: [f64; 3], c: Context) -> f64 {
    let step = scale_step(c.format).copysign(sources[2].abs() - 1.0);
    match (c.is_scaled, c.format) {
        (false, _) => fma(c.format, sources),
        (true, FloatFormat::Double) => {
            let [a, b, quotient]: [Quad; 3] =
                sources.map(|value| Double::from_bits(value.to_bits().into()).convert(&mut false).value);
            let odd = to_odd(a.mul_add_r(b, quotient, Round::TowardZero));
            let rounded: Double = odd.scalbn(step as i32).convert(&mut false).value;
            f64::from_bits(rounded.to_bits() as u64)
        }
        (true, _) => ldexp(fma_to_odd(sources), step),
    }
}

fn div_fixup([quotient, divisor, dividend]: [f64; 3], c: Context) -> f64 {
    let direct: f64 = dividend / divisor;
    let is_special =
        [divisor, dividend, round(c.format, direct)].iter().any(|value| *value == 0.0 || !value.is_finite());
    if is_special { direct } else { quotient.copysign(direct) }
}

/// By the instruction's name without its unit, types and encoding.
#[rustfmt::skip]
pub fn operation(name: &str) -> Option<Operation> {
    Some(match name {
        "CVT" => |[a, ..], _| a,
        "CVT_FLR" => |[a, ..], _| a.floor(),
        "CVT_RPI" => |[a, ..], _| (a + 0.5).floor(),
        "CVT_UBYTE0" => |[a, ..], _| a % 256.0,
        "CVT_UBYTE1" => |[a, ..], _| (a / 256.0).floor() % 256.0,
        "CVT_UBYTE2" => |[a, ..], _| (a / 65536.0).floor() % 256.0,
        "CVT_UBYTE3" => |[a, ..], _| (a / 16_777_216.0).floor(),
        "CLAMP" => |[a, ..], c| clamp(a, c.mode),
        "ADD" => |[a, b, _], _| a + b,
        "SUB" => |[a, b, _], _| a - b,
        "SUBREV" => |[a, b, _], _| b - a,
        "MUL" => |[a, b, _], _| a * b,
        "MUL_LEGACY" => |[a, b, _], _| legacy_product(a, b),
        "FMA" | "FMAC" => |all, c| fma(c.format, all),
        "FMA_LEGACY" | "FMAC_LEGACY" => |[a, b, d], c| if a == 0.0 || b == 0.0 { 0.0 + d } else { fma(c.format, [a, b, d]) },
        "MAD" | "MAC" => |[a, b, d], c| flush(c.format, round(c.format, a * b)) + d,
        "MAD_LEGACY" | "MAC_LEGACY" => |[a, b, d], c| flush(c.format, round(c.format, legacy_product(a, b))) + d,
        "MIN" | "MIN_NUM" => |[a, b, _], c| min(a, b, c),
        "MAX" | "MAX_NUM" => |[a, b, _], c| max(a, b, c),
        "MIN3" => |[a, b, d], c| min(min(a, b, c), d, c),
        "MAX3" => |[a, b, d], c| max(max(a, b, c), d, c),
        "MINMAX" => |[a, b, d], c| max(min(a, b, c), d, c),
        "MAXMIN" => |[a, b, d], c| min(max(a, b, c), d, c),
        "MED3" => median,
        "MIN_LEGACY" => |[a, b, _], _| if a < b { a } else { b },
        "MAX_LEGACY" => |[a, b, _], _| if a > b { a } else { b },
        "MINIMUM" => |[a, b, _], _| minimum(a, b),
        "MAXIMUM" => |[a, b, _], _| -minimum(-a, -b),
        "MINIMUM3" => |[a, b, d], _| minimum(minimum(a, b), d),
        "MAXIMUM3" => |[a, b, d], _| -minimum(minimum(-a, -b), -d),
        "MINIMUMMAXIMUM" => |[a, b, d], _| -minimum(-minimum(a, b), -d),
        "MAXIMUMMINIMUM" => |[a, b, d], _| minimum(-minimum(-a, -b), d),
        "TRUNC" => |[a, ..], _| a.trunc(),
        "CEIL" => |[a, ..], _| a.ceil(),
        "FLOOR" => |[a, ..], _| a.floor(),
        "RNDNE" => |[a, ..], _| a.round_ties_even(),
        "FRACT" => |[a, ..], c| if a.is_finite() { (a - a.floor()).min(c.format.decode(c.format.encode(1.0) - 1)) } else { f64::NAN },
        "LDEXP" => |[a, b, _], _| ldexp(a, b),
        "FREXP_MANT" => |[a, ..], _| ldexp(a, -exponent(a)),
        "FREXP_EXP" => |[a, ..], _| exponent(a),
        "RCP" | "RCP_IFLAG" => |[a, ..], _| 1.0 / a,
        "RSQ" => |[a, ..], _| 1.0 / a.sqrt(),
        "RCP_LEGACY" => |[a, ..], _| if a == 0.0 { 0.0 } else { 1.0 / a },
        "RSQ_LEGACY" => |[a, ..], _| if a == 0.0 { 0.0 } else { 1.0 / a.sqrt() },
        "RSQ_CLAMP" => |[a, ..], c| (1.0 / a.sqrt()).clamp(-largest(c.format), largest(c.format)),
        "LOG_CLAMP" => |[a, ..], c| libm::log2(a).clamp(-largest(c.format), largest(c.format)),
        "SQRT" => |[a, ..], _| a.sqrt(),
        "EXP" => |[a, ..], _| libm::exp2(a),
        "LOG" => |[a, ..], _| libm::log2(a),
        "SIN" => |[a, ..], _| if a == 0.0 { a } else { libm::sin(a.fract() * TAU) },
        "COS" => |[a, ..], _| libm::cos(a.fract() * TAU),
        "DIV_SCALE" => |all, c| div_scale(all, c.format).0,
        "DIV_FMAS" => div_fmas,
        "DIV_FIXUP" => div_fixup,
        "CMP_CLASS" => |[a, classes, _], c| reals::is_in_class(c.format, a, classes),
        _ => return None,
    })
}

pub fn clamp(value: f64, mode: Mode) -> f64 {
    if value.is_nan() && mode.clamps_nan() { 0.0 } else { value.clamp(0.0, 1.0) + 0.0 }
}
