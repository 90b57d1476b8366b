//! Instructions that move values between lanes, fold them over the wave, or switch lanes off.
//!
//! Helper lanes are not modelled, nor is whole-wave mode until it is lowered: what an inactive lane holds is undefined.

use super::{Action, action, once, per_lane};
use crate::mir::{FloatFormat, Operand, sign_extend};
use crate::sim::exec::Exec;
use crate::sim::number::{Num, lanes_of, mask};
use crate::tables::builtin::condition::{GFX11_UP, PERMUTES_WHOLE_WAVE};

/// Where a lane's result comes from.
#[derive(Clone, Copy)]
pub enum LaneOrigin {
    Lane(u32),
    Old,
    Zero,
    Unknown,
}

/// The operand that an intrinsic or its machine instruction calls by one of these names.
fn operand(x: &Exec<'_, '_>, names: &[&str]) -> Operand {
    names.iter().find_map(|name| x.named(&[name])).unwrap_or_default()
}

fn number(x: &mut Exec<'_, '_>, names: &[&str], lane: u32) -> u32 {
    let value = x.raw(operand(x, names), lane, 0, 32);
    x.machine.is_unsure |= !value.is_defined();
    value.value as u32
}

fn shuffle(source: impl Fn(&mut Exec<'_, '_>, u32) -> Option<LaneOrigin> + 'static) -> Option<Action> {
    once(move |x| {
        let (to, data, old) = (x.results[0], operand(x, &["a", "src0", "data0", "addr"]), operand(x, &["old", "a"]));
        let sources: Vec<_> = x.lanes().map(|lane| (lane, source(x, lane).unwrap_or(LaneOrigin::Unknown))).collect();
        // All is read before anything is written, as the result may take the register of an input.
        let mut parts = Vec::new();
        for at in (0..x.bits(to)).step_by(32) {
            let width = (x.bits(to) - at).min(32);
            for &(lane, from) in &sources {
                let part = match from {
                    LaneOrigin::Lane(other) if x.wave.exec.unbounded_shr(other) & 1 != 0 => {
                        x.read(data, other, at, width)
                    }
                    LaneOrigin::Old => x.read(old, lane, at, width),
                    LaneOrigin::Zero => Num::of(0_u32),
                    _ => x.garbage(lane),
                };
                parts.push((lane, at, width, part));
            }
        }
        parts.into_iter().for_each(|(lane, at, width, part)| x.write(to, lane, at, width, part));
    })
}

/// Where a lane of a DPP instruction gets its first source. `LaneOrigin::Old` leaves the lane out.
pub fn dpp(x: &mut Exec<'_, '_>, lane: u32) -> Option<LaneOrigin> {
    if x.field("rows") >> (lane / 16) & x.field("banks") >> (lane % 16 / 4) & 1 == 0 {
        return Some(LaneOrigin::Old);
    }
    let (control, row, own): (u32, u32, u32) = (x.field("control") as u32, lane & !15, lane & 15);
    let step: u32 = control & 15;
    let other: Option<u32> = match control {
        0..=0xff => Some(lane & !3 | control >> (lane % 4 * 2) & 3),
        0x101..=0x10f => Some(lane + step).filter(|_| own + step < 16),
        0x111..=0x11f => own.checked_sub(step).map(|own| row + own),
        0x121..=0x12f => Some(row + (own + 16 - step) % 16),
        0x130 => Some(lane + 1).filter(|next| *next < x.size()),
        0x134 => Some((lane + 1) % x.size()),
        0x138 => lane.checked_sub(1),
        0x13c => Some((lane + x.size() - 1) % x.size()),
        0x140 => Some(lane ^ 15),
        0x141 => Some(lane ^ 7),
        0x142 => row.checked_sub(1),
        0x143 => (lane >= 32).then_some(31),
        0x150..0x160 => Some(row + step),
        0x160..0x170 => Some(lane ^ step),
        _ => return None,
    };
    let missing = if x.field("zeroes") == 0 { LaneOrigin::Old } else { LaneOrigin::Zero };
    Some(other.filter(|other| x.wave.exec >> other & 1 != 0).map_or(missing, LaneOrigin::Lane))
}

fn swizzle(x: &mut Exec<'_, '_>, lane: u32) -> Option<LaneOrigin> {
    let pattern: u32 = number(x, &["pattern", "offset"], lane) & 0xffff;
    match pattern >> 14 {
        0 | 1 => Some(LaneOrigin::Lane((lane & !31) | ((((lane & pattern) | (pattern >> 5)) ^ (pattern >> 10)) & 31))),
        2 => Some(LaneOrigin::Lane(lane & !3 | pattern >> (lane % 4 * 2) & 3)),
        _ => None,
    }
}

/// The lane that a permute's address names. From gfx10 to gfx11 it lies in the same half of the wave.
fn addressed(x: &mut Exec<'_, '_>, lane: u32) -> u32 {
    let reach: u32 = if x.has(PERMUTES_WHOLE_WAVE) { x.size() } else { 32 };
    let address: u32 = number(x, &["address", "addr"], lane).wrapping_add(x.field("offset") as u32);
    lane / reach * reach + address / 4 % reach
}

/// A lane of its own row of sixteen, or of the neighbouring one.
fn permlane(row_flip: u32, is_per_lane: bool) -> Option<Action> {
    shuffle(move |x, lane| {
        let pick: u32 = match (is_per_lane, lane & 8 == 0) {
            (true, _) => number(x, &["lane", "src1"], lane),
            (false, true) => number(x, &["low", "src1"], x.first_lane()) >> (lane % 8 * 4),
            (false, false) => number(x, &["high", "src2"], x.first_lane()) >> (lane % 8 * 4),
        };
        Some(LaneOrigin::Lane(((lane & !15) ^ row_flip) | (pick & 15)))
    })
}

/// The machine instruction ignores `exec`.
fn write_lane(x: &mut Exec<'_, '_>, lanes: u64) {
    let (to, first): (Operand, u32) = (x.results[0], x.first_lane());
    let chosen = x.raw(x.inputs[1], first, 0, x.size().ilog2());
    x.machine.is_unsure |= !chosen.is_defined();
    for (lane, at) in
        lanes_of(lanes).flat_map(|lane| (0..x.bits(to)).step_by(32).map(move |at| (lane, at))).collect::<Vec<_>>()
    {
        let (from, source): (Operand, u32) =
            if u64::from(lane) == chosen.value { (x.inputs[0], first) } else { (x.inputs[2], lane) };
        let width: u32 = (x.bits(to) - at).min(32);
        let part = x.read(from, source, at, width);
        x.write(to, lane, at, width, part);
    }
}

/// Gives every lane the same result.
fn for_wave(compute: impl Fn(&mut Exec<'_, '_>) -> Num + 'static) -> Option<Action> {
    once(move |x| {
        let value = compute(x);
        x.lanes().for_each(|lane| x.set(x.results[0], lane, value));
    })
}

fn reduce(kind: &str) -> Option<Action> {
    let fold: fn(i64, i64) -> i64 = match kind {
        "add" | "sub" => i64::wrapping_add,
        "min" => i64::min,
        "max" => i64::max,
        "umin" => |a, b| (a as u64).min(b as u64) as i64,
        "umax" => |a, b| (a as u64).max(b as u64) as i64,
        "and" => |a, b| a & b,
        "or" => |a, b| a | b,
        "xor" => |a, b| a ^ b,
        _ => return reduce_floats(kind),
    };
    let sign: i64 = if kind == "sub" { -1 } else { 1 };
    for_wave(move |x| {
        let bits: u32 = x.bits(x.results[0]).min(64);
        let values: Vec<Num> = lanes_of(x.wave.exec).map(|lane| x.read(x.inputs[0], lane, 0, bits)).collect();
        let total: i64 = values.iter().map(|value| sign_extend(value.value as i64, bits)).reduce(fold).unwrap_or(0);
        Num::of(total.wrapping_mul(sign) as u64).undefined_if(!values.iter().all(|value| value.is_defined()))
    })
}

fn reduce_floats(name: &str) -> Option<Action> {
    let fold = super::atomics::update(&name.to_uppercase()).filter(|_| name.starts_with('f'))?;
    let (is_sum, starts_from_zero) = (["fadd", "fsub"].contains(&name), name == "fsub");
    for_wave(move |x| {
        let bits = x.bits(x.results[0]);
        let kind = super::reals::Kind::Real(FloatFormat::of_size(bits).unwrap_or(FloatFormat::Single));
        // The order of a sum's terms is not specified.
        x.machine.is_unsure |= is_sum;
        let values = lanes_of(x.wave.exec).map(|lane| x.read(x.inputs[0], lane, 0, bits));
        let terms = starts_from_zero.then(Num::default).into_iter().chain(values);
        terms.reduce(|total, value| fold(total, value, value, kind)).unwrap_or_default()
    })
}

/// Whether two numbers pass the test that LLVM gives this code.
fn passes(code: i64, [a, b]: [u64; 2], bits: u32, is_float: bool) -> Option<bool> {
    if is_float {
        let format: FloatFormat = FloatFormat::of_size(bits).filter(|_| (0..16).contains(&code))?;
        let order = format.decode(a).partial_cmp(&format.decode(b));
        return Some(code >> order.map_or(3, |order| [2, 0, 1][(order as i8 + 1) as usize]) & 1 != 0);
    }
    let order = if code < 38 { a.cmp(&b) } else { sign_extend(a as i64, bits).cmp(&sign_extend(b as i64, bits)) };
    match code {
        32 | 33 => Some(order.is_eq() == (code == 32)),
        34 | 38 => Some(order.is_gt()),
        35 | 39 => Some(order.is_ge()),
        36 | 40 => Some(order.is_lt()),
        37 | 41 => Some(order.is_le()),
        _ => None,
    }
}

fn compare(is_float: bool) -> Option<Action> {
    for_wave(move |x| {
        lanes_of(x.wave.exec).fold(Num::of(0_u32), |set, lane| {
            let [a, b]: [Num; 2] = [0, 1].map(|index| x.get(x.inputs[index], lane));
            match passes(x.field("test"), [a.value, b.value], x.bits(x.inputs[0]), is_float) {
                Some(holds) if a.is_defined() && b.is_defined() => {
                    Num { value: set.value | u64::from(holds) << lane, ..set }
                }
                Some(_) => Num { undef: set.undef | 1 << lane, ..set },
                None => set.undefined_if(true),
            }
        })
    })
}

/// One bit for each group of four: whether any of them is set.
fn quads(bits: u64) -> u64 {
    (0..16).map(|quad| u64::from(bits >> (quad * 4) & 15 != 0) << quad).sum()
}

/// Each of the low bits `times` times over.
fn repeated(bits: u64, times: u32) -> u64 {
    (0..64 / times).map(|bit| ((bits >> bit & 1) * mask(times)) << (bit * times)).sum()
}

fn on_mask(change: fn(u64) -> u64) -> Option<Action> {
    once(move |x| {
        let bits: u32 = x.capacity(x.inputs[0]).min(x.capacity(x.results[0])).min(64);
        let value = x.raw(x.inputs[0], x.first_lane(), 0, bits).map(change);
        x.lanes().for_each(|lane| x.set_raw(x.results[0], lane, 0, x.capacity(x.results[0]).min(64), value));
    })
}

fn switch_off(x: &mut Exec<'_, '_>) {
    let condition = x.lane_mask(x.inputs[0]);
    x.machine.is_unsure |= condition.undef & x.wave.exec != 0;
    x.wave.exec &= if x.field("fatal") == 0 { condition.value } else { !condition.value };
}

pub fn decode(name: &str) -> Option<Action> {
    match name.strip_prefix("llvm.amdgcn.").unwrap_or(name) {
        "S_INVERSE_BALLOT_U32" | "S_INVERSE_BALLOT_U64" => on_mask(|bits| bits),
        "s.quadmask" | "S_QUADMASK_B32" | "S_QUADMASK_B64" => on_mask(quads),
        "s.wqm" | "S_WQM_B32" | "S_WQM_B64" => on_mask(|bits| repeated(quads(bits), 4)),
        "s.bitreplicate" | "S_BITREPLICATE_B64_B32" => on_mask(|bits| repeated(bits, 2)),
        "wqm.vote" => once(|x| {
            let (exec, votes): (u64, Num) = (x.wave.exec, x.lane_mask(x.inputs[0]));
            x.set_lane_mask(x.results[0], votes.map(|bits| repeated(quads(bits & exec), 4)));
        }),
        "ps.live" | "live.mask" | "SI_PS_LIVE" | "SI_LIVE_MASK" => {
            once(|x| x.set_lane_mask(x.results[0], Num::of(x.wave.exec)))
        }
        "kill" | "wqm.demote" | "SI_KILL_I1_PSEUDO" | "SI_DEMOTE_I1" => once(switch_off),
        "icmp" => compare(false),
        "fcmp" => compare(true),
        "dead" => per_lane(|x, lane| x.set(x.results[0], lane, x.garbage(lane))),
        "wwm" | "strict.wwm" | "STRICT_WWM" => shuffle(|x, lane| {
            x.machine.is_unsure |= x.wave.exec != mask(x.size());
            Some(LaneOrigin::Lane(lane))
        }),
        "wqm"
        | "softwqm"
        | "strict.wqm"
        | "set.inactive"
        | "set.inactive.chain.arg"
        | "WQM"
        | "SOFT_WQM"
        | "STRICT_WQM"
        | "V_SET_INACTIVE_B32" => shuffle(|_, lane| Some(LaneOrigin::Lane(lane))),
        "writelane" => once(|x| write_lane(x, x.wave.exec)),
        "V_WRITELANE_B32" => once(|x| write_lane(x, mask(x.size()))),
        "mov.dpp" | "update.dpp" | "V_MOV_B32_dpp" | "V_MOV_B64_DPP_PSEUDO" => shuffle(dpp),
        "ds.swizzle" | "DS_SWIZZLE_B32" => shuffle(swizzle),
        "permlane16" | "V_PERMLANE16_B32_e64" => permlane(0, false),
        "permlanex16" | "V_PERMLANEX16_B32_e64" => permlane(16, false),
        "permlane16.var" | "V_PERMLANE16_VAR_B32_e64" => permlane(0, true),
        "permlanex16.var" | "V_PERMLANEX16_VAR_B32_e64" => permlane(16, true),
        "permlane64" | "V_PERMLANE64_B32" => shuffle(|x, lane| Some(LaneOrigin::Lane((lane ^ 32) % x.size()))),
        "wave.shuffle" | "G_READ_DIVERGENT_LANE" => {
            let read = shuffle(|x, lane| Some(LaneOrigin::Lane(number(x, &["lane"], lane) % x.size())))?;
            action(move |x| match x.has(GFX11_UP) && !x.has(PERMUTES_WHOLE_WAVE) {
                true => x.unknown("in whole-wave mode"),
                false => read(x),
            })
        }
        "ds.bpermute" | "ds.bpermute.fi.b32" | "DS_BPERMUTE_B32" | "DS_BPERMUTE_FI_B32" => {
            shuffle(|x, lane| Some(LaneOrigin::Lane(addressed(x, lane))))
        }
        // Of several lanes that send to one, the highest wins.
        "ds.permute" | "DS_PERMUTE_B32" => shuffle(|x, lane| {
            let sender = lanes_of(x.wave.exec).filter(|sender| addressed(x, *sender) == lane).last();
            Some(sender.map_or(LaneOrigin::Zero, LaneOrigin::Lane))
        }),
        short if short == "mov.dpp8" || short.starts_with("V_MOV_B32_dpp8") => {
            shuffle(|x, lane| Some(LaneOrigin::Lane(lane & !7 | x.field("picks") as u32 >> (lane % 8 * 3) & 7)))
        }
        short => match short.strip_prefix("WAVE_REDUCE_") {
            Some(pseudo) => reduce(&pseudo.split('_').next()?.to_lowercase()),
            None => reduce(short.strip_prefix("wave.reduce.")?),
        },
    }
}
