//! What atomic instructions do to a value in memory. Lanes take their turns in order.

use super::reals::{self, Kind};
use crate::mir::{FloatFormat, Operand};
use crate::sim::exec::Exec;
use crate::sim::memory::Address;
use crate::sim::number::{Num, mask};

/// From the old value, the operand and the expected value, of a width, to the new value.
pub type Update = fn(Num, Num, Num, u32) -> Num;

fn floats(old: Num, data: Num, bits: u32, run: fn(f64, f64) -> f64) -> Num {
    let kind: Kind = Kind::Real(FloatFormat::of_size(bits).unwrap_or(FloatFormat::Single));
    reals::settle(&[(old, kind), (data, kind)], kind, |[a, b, _]| (run(a, b), 0.0))
}

/// By the name that `atomicrmw` has for the operation, in capitals.
#[rustfmt::skip]
pub fn update(name: &str) -> Option<Update> {
    Some(match name {
        "XCHG" => |_, data, _, _| data,
        "CMPXCHG" => |old, data, expected, _| if old.value == expected.value { data } else { old },
        "ADD" => |old, data, _, _| Num::of(old.value.wrapping_add(data.value)),
        "SUB" => |old, data, _, _| Num::of(old.value.wrapping_sub(data.value)),
        "RSUB" => |old, data, _, _| Num::of(data.value.wrapping_sub(old.value)),
        "AND" => |old, data, _, _| Num::of(old.value & data.value),
        "NAND" => |old, data, _, _| Num::of(!(old.value & data.value)),
        "OR" => |old, data, _, _| Num::of(old.value | data.value),
        "XOR" => |old, data, _, _| Num::of(old.value ^ data.value),
        "UMIN" => |old, data, _, _| Num::of(old.value.min(data.value)),
        "UMAX" => |old, data, _, _| Num::of(old.value.max(data.value)),
        "MIN" => |old, data, _, bits| Num::of(old.signed(bits).min(data.signed(bits)) as u64),
        "MAX" => |old, data, _, bits| Num::of(old.signed(bits).max(data.signed(bits)) as u64),
        "UINC_WRAP" => |old, data, _, _| Num::of(if old.value >= data.value { 0 } else { old.value + 1 }),
        "UDEC_WRAP" => |old, data, _, _| Num::of(if old.value == 0 || old.value > data.value { data.value } else { old.value - 1 }),
        "USUB_COND" => |old, data, _, _| Num::of(old.value.checked_sub(data.value).unwrap_or(old.value)),
        "USUB_SAT" => |old, data, _, _| Num::of(old.value.saturating_sub(data.value)),
        "FADD" => |old, data, _, bits| floats(old, data, bits, |a, b| a + b),
        "FSUB" => |old, data, _, bits| floats(old, data, bits, |a, b| a - b),
        "FMIN" => |old, data, _, bits| floats(old, data, bits, reals::least),
        "FMAX" => |old, data, _, bits| floats(old, data, bits, |a, b| -reals::least(-a, -b)),
        _ => return None,
    })
}

/// The operation that a machine instruction or a buffer intrinsic calls by these words.
pub fn update_called(words: &[&str]) -> Option<Update> {
    let has = |word: &str| -> bool { words.iter().any(|own| own.eq_ignore_ascii_case(word)) };
    let (is_float, is_unsigned): (bool, bool) = (has("F32") || has("F64"), has("U32") || has("U64"));
    let name: String = match words.first()?.to_uppercase().as_str() {
        "SWAP" | "WRXCHG" => "XCHG".to_owned(),
        "CMPSWAP" | "CMPST" | "CMPSTORE" if !is_float => "CMPXCHG".to_owned(),
        "COND" => "USUB_COND".to_owned(),
        "CSUB" => "USUB_SAT".to_owned(),
        "SUB" if has("CLAMP") => "USUB_SAT".to_owned(),
        wraps @ ("INC" | "DEC") => format!("U{wraps}_WRAP"),
        signed @ ("SMIN" | "SMAX") => signed[1..].to_owned(),
        plain @ ("ADD" | "MIN" | "MAX") if is_float => format!("F{plain}"),
        plain @ ("MIN" | "MAX") if is_unsigned => format!("U{plain}"),
        other => other.to_owned(),
    };
    update(&name)
}

/// Updates `bits` bits at `address`, and gives the old value to `result` if there is one.
pub fn apply(
    x: &mut Exec<'_, '_>,
    run: Update,
    address: Address,
    [data, expected]: [Num; 2],
    bits: u32,
    result: Option<Operand>,
    lane: u32,
) {
    let old: Num = x.machine.memory.load(address, bits / 8);
    let new: Num =
        run(old, data, expected, bits).undefined_if(!(old.is_defined() && data.is_defined() && expected.is_defined()));
    // A step of its own, so that lanes which meet here are no race.
    x.machine.steps += 1;
    x.machine.memory.store(address, bits / 8, new.map(|all| all & mask(bits)), (x.machine.steps as u32, lane));
    result.into_iter().for_each(|result| x.write(result, lane, 0, bits, old));
}
