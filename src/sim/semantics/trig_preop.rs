//! `v_trig_preop_f64`: 53 bits of 2 / pi, from the first that matters to the quarter turns in a double.

use super::{Action, per_lane};
use crate::sim::number::Num;

/// The bits after the point. The hardware has 1201 of them.
#[rustfmt::skip]
const TWO_OVER_PI: [u64; 19] = [
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0,
    0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4,
    0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
];
const KNOWN_BITS: usize = 1201;
const SEGMENT_BITS: usize = 53;

fn segment(angle_bits: u64, number: u64) -> f64 {
    let exponent = (angle_bits >> 52 & 0x7ff) as usize;
    let first = (number & 31) as usize * SEGMENT_BITS + exponent.saturating_sub(1077);
    let bit = |index: usize| if index < KNOWN_BITS { TWO_OVER_PI[index / 64] >> (63 - index % 64) & 1 } else { 0 };
    let bits = (first..first + SEGMENT_BITS).fold(0, |bits, index| bits << 1 | bit(index));
    libm::ldexp(bits as f64, if exponent >= 1968 { 128 } else { 0 } - (first + SEGMENT_BITS) as i32)
}

pub fn decode(name: &str) -> Option<Action> {
    if !matches!(name, "llvm.amdgcn.trig.preop" | "V_TRIG_PREOP_F64_e64") {
        return None;
    }
    per_lane(|x, lane| {
        // The sign makes no difference, and so the modifiers make none.
        let angle = x.part(&["a", "src0"], lane, 0, 64);
        let number = x.part(&["b", "src1"], lane, 0, 5);
        let value = Num::of(segment(angle.value, number.value).to_bits());
        x.set_raw(x.results[0], lane, 0, 64, value.undefined_if(!angle.is_defined() || !number.is_defined()));
    })
}
