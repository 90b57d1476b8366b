//! Instructions that only move bits, or make constants and addresses.

use num_bigint::BigInt;

use super::{Action, once, per_lane};
use crate::mir::Operand;
use crate::sim::exec::Exec;
use crate::sim::memory::{LOCAL_APERTURE, PRIVATE_APERTURE};
use crate::sim::number::{Num, lanes_of, mask};
use crate::sim::program::Storage;
use crate::tables::Ty;
use crate::tables::builtin::constant;

/// Fills bits of the first result with garbage.
pub fn spoil(x: &mut Exec<'_, '_>, lane: u32, start: u32, end: u32) {
    (start..end)
        .step_by(64)
        .for_each(|at| x.write(x.results[0], lane, at, (end - at).min(64), x.garbage(lane << 16 | at)));
}

/// Marks bits of the first result undefined, and keeps their values.
pub fn doubt(x: &mut Exec<'_, '_>, lane: u32, start: u32, width: u32) {
    for at in (0..width).step_by(64) {
        let value = x.read(x.results[0], lane, start + at, (width - at).min(64));
        x.write(x.results[0], lane, start + at, (width - at).min(64), value.undefined_if(true));
    }
}

/// Copies each element, and gives the bits that it gains from its top bit.
fn resize(fill: fn(&Exec<'_, '_>, Num, u32) -> Num) -> Option<Action> {
    per_lane(move |x, lane| {
        let (to, from) = (x.results[0], x.inputs[0]);
        let (wide, narrow): (u32, u32) = (x.ty(to).element_bits(), x.ty(from).element_bits());
        for element in 0..x.ty(to).lanes() {
            x.move_bits((to, element * wide), (from, element * narrow), lane, wide.min(narrow));
            let top = x.read(from, lane, (element + 1) * narrow - 1, 1).map(u64::wrapping_neg);
            (narrow..wide).step_by(64).for_each(|at| {
                x.write(to, lane, element * wide + at, (wide - at).min(64), fill(x, top, lane << 16 | at))
            });
        }
    })
}

/// The position of the element that an operand picks, if it is defined and within `vector`.
fn position(x: &mut Exec<'_, '_>, index: Operand, vector: Ty, lane: u32) -> (Option<u32>, bool) {
    let index = x.get(index, lane);
    ((index.value < vector.lanes().into()).then(|| index.value as u32 * vector.element_bits()), index.is_defined())
}

fn select(x: &mut Exec<'_, '_>, lane: u32) {
    let (to, conditions) = (x.results[0], x.ty(x.inputs[0]));
    let width: u32 = x.bits(to) / conditions.lanes();
    for element in 0..conditions.lanes() {
        let condition =
            x.read(x.inputs[0], lane, element * conditions.element_bits(), conditions.element_bits().min(64));
        x.move_bits(
            (to, element * width),
            (x.inputs[if condition.value != 0 { 1 } else { 2 }], element * width),
            lane,
            width,
        );
        if !condition.is_defined() {
            doubt(x, lane, element * width, width);
        }
    }
}

/// Unless `may_be_null`, a null pointer gives poison.
fn cast_address(x: &mut Exec<'_, '_>, lane: u32, may_be_null: bool) {
    let (to, from) = (x.ty(x.results[0]), x.ty(x.inputs[0]));
    let aperture = |ty: Ty| match ty.space().map(i64::from) {
        Some(constant::LOCAL_SPACE) => Some(LOCAL_APERTURE),
        Some(constant::PRIVATE_SPACE) => Some(PRIVATE_APERTURE),
        _ => None,
    };
    for element in 0..to.lanes() {
        let pointer = x.read(x.inputs[0], lane, element * from.element_bits(), from.element_bits().min(64));
        let value: Option<u64> = match (aperture(from), aperture(to)) {
            (None, None) if from.space() == Some(6) => {
                Some(pointer.value | u64::from(x.program.function.info.high_address_bits) << 32)
            }
            (None, None) if from.element_bits() == 64 => Some(pointer.value),
            (Some(base), None) if to.space() == Some(0) => {
                Some(if pointer.value == mask(32) { 0 } else { base << 32 | pointer.value })
            }
            (None, Some(_)) if from.space() == Some(0) => {
                Some(if pointer.value == 0 { mask(32) } else { pointer.value })
            }
            _ => None,
        };
        let null = if aperture(from).is_some() { mask(32) } else { 0 };
        let value = value.filter(|_| may_be_null || pointer.value != null);
        let value = Num::of(value.unwrap_or(0)).undefined_if(value.is_none() || !pointer.is_defined());
        x.write(x.results[0], lane, element * to.element_bits(), to.element_bits().min(64), value);
    }
}

fn assertion(holds: fn(Num, u32, u32) -> bool) -> Option<Action> {
    per_lane(move |x, lane| {
        let (value, bits): (Num, u32) = (x.get(x.inputs[0], lane), x.bits(x.inputs[0]));
        x.move_bits((x.results[0], 0), (x.inputs[0], 0), lane, bits);
        if bits > 64 || !holds(value, bits, x.inputs[1].int().unwrap_or(0) as u32) {
            doubt(x, lane, 0, bits);
        }
    })
}

/// Moves a register to its spill slot, or back.
fn spill(x: &mut Exec<'_, '_>, reg: Operand, saves: bool) {
    let Some(&Operand::Frame { index, .. }) = x.inputs.iter().find(|input| matches!(input, Operand::Frame { .. }))
    else {
        return;
    };
    let mut slot = x.wave.frame.spill_slots.remove(&index).unwrap_or_else(|| vec![x.garbage(0); x.size() as usize]);
    for lane in lanes_of(if x.storage(reg) == Storage::Scalar { 1 } else { x.wave.exec }) {
        match saves {
            true => slot[lane as usize] = x.get(reg, lane),
            false => x.set(reg, lane, slot[lane as usize]),
        }
    }
    x.wave.frame.spill_slots.insert(index, slot);
}

pub fn decode(name: &str) -> Option<Action> {
    let offset =
        |x: &Exec<'_, '_>, unit: u32| -> u32 { x.inputs.last().and_then(|at| at.int()).unwrap_or(0) as u32 * unit };
    let is_by_element = name.ends_with("SUBVECTOR");
    match name {
        "COPY" | "FREEZE" | "G_FREEZE" | "G_CONSTANT_FOLD_BARRIER" | "G_BITCAST" => {
            once(|x| x.copy(x.results[0], x.inputs[0], x.wave.exec))
        }
        "IMPLICIT_DEF" | "G_IMPLICIT_DEF" => per_lane(|x, lane| spoil(x, lane, 0, x.bits(x.results[0]))),
        "G_CONSTANT" | "G_FCONSTANT" | "G_FRAME_INDEX" | "G_GLOBAL_VALUE" => per_lane(|x, lane| {
            let (to, wide) =
                (x.results[0], x.program.function.big_int(x.inputs[0]).filter(|_| x.bits(x.results[0]) > 64));
            for at in (0..x.bits(to)).step_by(64) {
                let part: Option<u64> =
                    wide.as_ref().and_then(|wide| ((wide >> at) & BigInt::from(u64::MAX)).try_into().ok());
                let part = part.map_or_else(|| x.raw(x.inputs[0], lane, 0, 64), Num::of);
                x.write(to, lane, at, (x.bits(to) - at).min(64), part);
            }
        }),
        "SI_SPILL_S32_SAVE" | "SI_SPILL_V32_SAVE" => once(|x| spill(x, x.inputs[0], true)),
        "SI_SPILL_S32_RESTORE" | "SI_SPILL_V32_RESTORE" => once(|x| spill(x, x.results[0], false)),
        "V_SWAP_B32" => per_lane(|x, lane| {
            let [first, second] = [0, 1].map(|index| x.get(x.results[index], lane));
            x.set(x.results[0], lane, second);
            x.set(x.results[1], lane, first);
        }),
        "G_TRUNC" | "G_ZEXT" | "G_PTRTOINT" | "G_INTTOPTR" => resize(|_, _, _| Num::default()),
        "G_SEXT" => resize(|_, top, _| top),
        "G_ANYEXT" => resize(|x, _, salt| x.garbage(salt)),
        "G_ADDRSPACE_CAST" => per_lane(|x, lane| cast_address(x, lane, true)),
        "llvm.amdgcn.addrspacecast.nonnull" => per_lane(|x, lane| cast_address(x, lane, false)),
        "G_ASSERT_ZEXT" => assertion(|value, _, count| value.value.unbounded_shr(count) == 0),
        "G_ASSERT_SEXT" => assertion(|value, bits, count| value.signed(bits) == value.signed(count)),
        "G_ASSERT_ALIGN" => assertion(|value, _, align| value.value.is_multiple_of(align.into())),
        "G_SELECT" => per_lane(select),
        "G_MERGE_VALUES" | "G_BUILD_VECTOR" | "G_BUILD_VECTOR_TRUNC" | "G_CONCAT_VECTORS" => per_lane(|x, lane| {
            let width: u32 = x.bits(x.results[0]) / x.inputs.len() as u32;
            (0..)
                .zip(x.inputs)
                .for_each(|(index, part)| x.move_bits((x.results[0], index * width), (*part, 0), lane, width));
        }),
        "G_SPLAT_VECTOR" => per_lane(|x, lane| {
            let ty = x.ty(x.results[0]);
            (0..ty.lanes()).for_each(|index| {
                x.move_bits((x.results[0], index * ty.element_bits()), (x.inputs[0], 0), lane, ty.element_bits())
            });
        }),
        "G_UNMERGE_VALUES" => once(|x| {
            for (index, part) in (0..).zip(x.results) {
                x.lanes_for(*part).for_each(|lane| {
                    x.move_bits((*part, 0), (x.inputs[0], index * x.bits(*part)), lane, x.bits(*part))
                });
            }
        }),
        "G_EXTRACT" | "G_EXTRACT_SUBVECTOR" => per_lane(move |x, lane| {
            let at: u32 = offset(x, if is_by_element { x.ty(x.inputs[0]).element_bits() } else { 1 });
            x.move_bits((x.results[0], 0), (x.inputs[0], at), lane, x.bits(x.results[0]));
        }),
        "G_INSERT" | "G_INSERT_SUBVECTOR" | "INSERT_SUBREG" => per_lane(move |x, lane| {
            let (at, width): (u32, u32) = match x.inputs[2] {
                Operand::Part(part) => (part.offset(), part.bits()),
                _ => (offset(x, if is_by_element { x.ty(x.inputs[0]).element_bits() } else { 1 }), x.bits(x.inputs[1])),
            };
            x.move_bits((x.results[0], 0), (x.inputs[0], 0), lane, x.bits(x.results[0]));
            x.move_bits((x.results[0], at), (x.inputs[1], 0), lane, width);
        }),
        "REG_SEQUENCE" => per_lane(|x, lane| {
            for [value, part] in x.inputs.as_chunks().0 {
                if let Operand::Part(part) = part {
                    x.move_bits((x.results[0], part.offset()), (*value, 0), lane, part.bits());
                }
            }
        }),
        "G_EXTRACT_VECTOR_ELT" => per_lane(|x, lane| {
            let vector = x.ty(x.inputs[0]);
            let (at, is_defined): (Option<u32>, bool) = position(x, x.inputs[1], vector, lane);
            spoil(x, lane, 0, x.bits(x.results[0]));
            at.into_iter()
                .for_each(|at| x.move_bits((x.results[0], 0), (x.inputs[0], at), lane, vector.element_bits()));
            doubt(x, lane, 0, if is_defined { 0 } else { vector.element_bits() });
        }),
        "G_INSERT_VECTOR_ELT" => per_lane(|x, lane| {
            let vector = x.ty(x.inputs[0]);
            let (at, is_defined): (Option<u32>, bool) = position(x, x.inputs[2], vector, lane);
            x.move_bits((x.results[0], 0), (x.inputs[0], 0), lane, vector.bits());
            at.into_iter()
                .for_each(|at| x.move_bits((x.results[0], at), (x.inputs[1], 0), lane, vector.element_bits()));
            doubt(x, lane, 0, if is_defined && at.is_some() { 0 } else { vector.bits() });
        }),
        "G_SHUFFLE_VECTOR" => per_lane(|x, lane| {
            let (Operand::Lanes(picks), from) = (x.inputs[2], x.ty(x.inputs[0])) else { return };
            for (index, pick) in (0..).zip(picks.of(&x.program.function.lanes)) {
                let width = from.element_bits();
                match u32::try_from(*pick) {
                    Ok(pick) => x.move_bits(
                        (x.results[0], index * width),
                        (x.inputs[(pick / from.lanes()) as usize], pick % from.lanes() * width),
                        lane,
                        width,
                    ),
                    Err(_) => spoil(x, lane, index * width, (index + 1) * width),
                }
            }
        }),
        "G_AMDGPU_COPY_VCC_SCC" => per_lane(|x, lane| {
            let value = x.get(x.inputs[0], lane);
            x.set(x.results[0], lane, Num::of(value.value != 0).undefined_if(!value.is_defined()));
        }),
        "G_AMDGPU_COPY_SCC_VCC" => per_lane(|x, lane| {
            let (exec, set): (u64, Num) = (x.wave.exec, x.lane_mask(x.inputs[0]));
            x.set(x.results[0], lane, Num::of(set.value & exec != 0).undefined_if(set.undef & exec != 0));
        }),
        "G_AMDGPU_WAVE_ADDRESS" => per_lane(|x, lane| {
            let (address, shift): (Num, u32) = (x.get(x.inputs[0], lane), x.size().ilog2());
            x.set(x.results[0], lane, address.map(|bits| bits >> shift));
        }),
        // Until it is expanded, the relocations are taken to give the symbol's own address.
        "SI_PC_ADD_REL_OFFSET" => once(|x| {
            let address = x.raw(x.inputs[0], 0, 0, 64);
            x.set_raw(x.results[0], 0, 0, 64, address);
        }),
        _ => None,
    }
}
