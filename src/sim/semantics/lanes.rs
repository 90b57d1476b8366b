//! Instructions that look across the lanes of a wave.

use super::{Action, once, per_lane};
use crate::mir::Operand;
use crate::sim::exec::Exec;
use crate::sim::number::{Num, mask};
use crate::tables::PhysReg;

/// Gives every lane the first input's value in lane `from`.
fn broadcast(x: &mut Exec<'_, '_>, from: u32) {
    let (to, bits): (Operand, u32) = (x.results[0], x.bits(x.results[0]));
    // Before allocation, nothing says what an inactive lane holds.
    let is_open = x.wave.exec >> from & 1 == 0 && x.inputs[0].phys().is_none();
    for (lane, at) in x.lanes().flat_map(|lane| (0..bits).step_by(64).map(move |at| (lane, at))) {
        let part = x.read(x.inputs[0], from, at, (bits - at).min(64)).undefined_if(is_open);
        x.write(to, lane, at, (bits - at).min(64), part);
    }
}

/// Adds the number of set bits that belong to lower lanes, within one half of the wave.
fn count_below(first_lane: u32) -> Option<Action> {
    per_lane(move |x, lane| {
        let (set, base) = (x.raw(x.inputs[0], lane, 0, 32), x.raw(x.inputs[1], lane, 0, 32));
        let count: u32 = (set.value & mask(lane.saturating_sub(first_lane))).count_ones();
        x.set_raw(
            x.results[0],
            lane,
            0,
            32,
            Num::of(base.value + u64::from(count)).undefined_if(set.undef | base.undef != 0),
        );
    })
}

/// From a name such as `S_AND_SAVEEXEC_B32`. The result is `exec` as it was, or for `WREXEC` as it becomes.
pub fn decode_masking(name: &str) -> Option<Action> {
    let ["S", operation, kind @ ("SAVEEXEC" | "WREXEC"), ..] = name.split('_').collect::<Vec<_>>()[..] else {
        return None;
    };
    let combine: fn(u64, u64) -> u64 = match operation {
        "AND" => |given, exec| given & exec,
        "OR" => |given, exec| given | exec,
        "XOR" => |given, exec| given ^ exec,
        "ANDN1" => |given, exec| !given & exec,
        "ANDN2" => |given, exec| given & !exec,
        "ORN1" => |given, exec| !given | exec,
        "ORN2" => |given, exec| given | !exec,
        _ => return None,
    };
    let saves = kind == "SAVEEXEC";
    once(move |x| {
        let (exec, given) = (x.wave.exec, x.lane_mask(x.inputs[0]));
        let next = Num { value: combine(given.value, exec), undef: given.undef & exec };
        x.set_raw(x.results[0], 0, 0, x.size(), if saves { Num::of(exec) } else { next });
        x.set_raw(PhysReg::EXEC.into(), 0, 0, x.size(), next);
        x.set_raw(PhysReg::SCC.into(), 0, 0, 32, Num::of(x.wave.exec != 0));
    })
}

pub fn decode(name: &str) -> Option<Action> {
    match name {
        "V_READFIRSTLANE_B32" | "llvm.amdgcn.readfirstlane" | "G_AMDGPU_READANYLANE" => {
            once(|x| broadcast(x, x.first_lane()))
        }
        "V_READLANE_B32" | "llvm.amdgcn.readlane" => once(|x| {
            let from = x.raw(x.inputs[1], x.first_lane(), 0, x.size().ilog2());
            x.machine.is_unsure |= !from.is_defined();
            broadcast(x, from.value as u32);
        }),
        "llvm.amdgcn.ballot" => per_lane(|x, lane| {
            let (exec, set): (u64, Num) = (x.wave.exec, x.lane_mask(x.inputs[0]));
            x.set(x.results[0], lane, set.map(|bits| bits & exec));
        }),
        "llvm.amdgcn.inverse.ballot" => per_lane(|x, lane| {
            let bit = x.raw(x.inputs[0], x.first_lane(), lane, 1);
            x.set(x.results[0], lane, bit);
        }),
        "S_INVERSE_BALLOT_U32" | "S_INVERSE_BALLOT_U64" => once(|x| {
            let set = x.raw(x.inputs[0], 0, 0, x.size());
            x.set_lane_mask(x.results[0], set);
        }),
        "llvm.amdgcn.wavefrontsize" => per_lane(|x, lane| x.set(x.results[0], lane, Num::of(x.size()))),
        "V_MBCNT_LO_U32_B32_e64" | "V_MBCNT_LO_U32_B32_e32" | "llvm.amdgcn.mbcnt.lo" => count_below(0),
        "V_MBCNT_HI_U32_B32_e64" | "V_MBCNT_HI_U32_B32_e32" | "llvm.amdgcn.mbcnt.hi" => count_below(32),
        _ => None,
    }
}
