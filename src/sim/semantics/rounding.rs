//! Rounding in a chosen direction, and in two steps without a second error.

use rustc_apfloat::ieee::Double;
use rustc_apfloat::{Float, Round, Status, StatusAnd};

use crate::mir::FloatFormat;
use crate::sim::mode::Direction;

pub fn rounded(to: FloatFormat, value: f64, direction: Direction) -> f64 {
    let bits = to.encode(value);
    let nearest = to.decode(bits);
    let grows = direction == if value < 0.0 { Direction::Down } else { Direction::Up };
    match direction {
        Direction::Nearest => nearest,
        _ if grows && nearest.abs() < value.abs() => to.decode(bits + 1),
        _ if !grows && nearest.abs() > value.abs() => to.decode(bits - 1),
        _ => nearest,
    }
}

fn exact(value: f64) -> Double {
    Double::from_bits(value.to_bits().into())
}

/// A sum or product, by the name of its instruction, as an f64 that is rounded in `direction`. To round that again in
/// the same direction adds no error.
pub fn directed(name: &str, [a, b, c]: [f64; 3], direction: Direction) -> Option<f64> {
    let round = match direction {
        Direction::Nearest => return None,
        Direction::Up => Round::TowardPositive,
        Direction::Down => Round::TowardNegative,
        Direction::TowardZero => Round::TowardZero,
    };
    let result = match name {
        "ADD" => exact(a).add_r(exact(b), round),
        "SUB" => exact(a).sub_r(exact(b), round),
        "SUBREV" => exact(b).sub_r(exact(a), round),
        "MUL" => exact(a).mul_r(exact(b), round),
        "FMA" | "FMAC" => exact(a).mul_add_r(exact(b), exact(c), round),
        _ => return None,
    };
    Some(f64::from_bits(result.value.to_bits() as u64))
}

/// A result that was rounded toward zero, with the last bit set if anything was lost. A narrower format rounds that as
/// it would the exact value.
pub fn to_odd<F: Float>(result: StatusAnd<F>) -> F {
    F::from_bits(result.value.to_bits() | u128::from(result.status.contains(Status::INEXACT)))
}

pub fn fma_to_odd([a, b, c]: [f64; 3]) -> f64 {
    f64::from_bits(to_odd(exact(a).mul_add_r(exact(b), exact(c), Round::TowardZero)).to_bits() as u64)
}

/// An `f64` that `format` rounds as it would the integer.
pub fn integer_for(format: FloatFormat, magnitude: u128) -> f64 {
    let rounded: Double = match format {
        FloatFormat::Double => Double::from_u128(magnitude).value,
        _ => to_odd(Double::from_u128_r(magnitude, Round::TowardZero)),
    };
    f64::from_bits(rounded.to_bits() as u64)
}
