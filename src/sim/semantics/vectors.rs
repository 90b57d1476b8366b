//! Dot products of integers.

use super::{Action, per_lane};
use crate::mir::Operand;
use crate::sim::number::Num;

/// `signs` tells whether each factor is signed; without it, the instruction's operands do.
fn dot(count: u32, signs: Option<bool>) -> Option<Action> {
    per_lane(move |x, lane| {
        let width: u32 = 32 / count;
        let mut source = |names: [&str; 4]| -> (Num, bool, i64) {
            let value: Num = x.named(&names[..2]).map_or(Num::default(), |operand| x.read(operand, lane, 0, 32));
            let is_signed = signs.unwrap_or((x.field(names[2]) | x.field(names[3])) & 1 != 0);
            (value, is_signed, x.named(&names[3..]).and_then(Operand::int).unwrap_or(8))
        };
        let a: (Num, bool, i64) = source(["a", "src0", "a_signed", "src0_modifiers"]);
        let b: (Num, bool, i64) = source(["b", "src1", "b_signed", "src1_modifiers"]);
        let c = source(["c", "src2", "", "src2_modifiers"]).0;
        let number = |value: u64, bits: u32, is_signed: bool| -> i64 {
            if is_signed { Num::of(value).signed(bits) } else { (value & ((1 << bits) - 1)) as i64 }
        };
        let element = |(value, is_signed, modifiers): (Num, bool, i64), index: u32| -> i64 {
            let from: u32 = if count == 2 { (modifiers >> (2 + index) & 1) as u32 } else { index };
            number(value.value >> (from * width), width, is_signed)
        };
        let is_signed = signs.unwrap_or(true);
        let sum: i64 =
            (0..count).map(|index| element(a, index) * element(b, index)).sum::<i64>() + number(c.value, 32, is_signed);
        let least: i64 = if is_signed { -(1 << 31) } else { 0 };
        let result: i64 = if x.field("clamp") == 0 { sum } else { sum.clamp(least, least + (1 << 32) - 1) };
        let is_defined = a.0.is_defined() && b.0.is_defined() && c.is_defined();
        x.set(x.results[0], lane, Num::of(u64::from(result as u32)).undefined_if(!is_defined));
    })
}

pub fn decode(name: &str) -> Option<Action> {
    match name.trim_start_matches("llvm.amdgcn.") {
        "sdot2" | "V_DOT2_I32_I16" => dot(2, Some(true)),
        "udot2" | "V_DOT2_U32_U16" => dot(2, Some(false)),
        "sdot4" | "V_DOT4_I32_I8" => dot(4, Some(true)),
        "udot4" | "V_DOT4_U32_U8" => dot(4, Some(false)),
        "sudot4" | "V_DOT4_I32_IU8" => dot(4, None),
        "sdot8" | "V_DOT8_I32_I4" => dot(8, Some(true)),
        "udot8" | "V_DOT8_U32_U4" => dot(8, Some(false)),
        "sudot8" | "V_DOT8_I32_IU4" => dot(8, None),
        _ => None,
    }
}
