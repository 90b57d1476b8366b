//! Decides which stack objects become values, and of which types.

use std::cmp::Reverse;
use std::ops::Range;

use super::ssa::{Ssa, Variable};
use super::survey::{Object, Use};
use crate::front::bits::stored_type;
use crate::mir::FunctionInfo;
use crate::tables::Ty;
use crate::tables::builtin::setting;
use crate::target::Subtarget;

/// Bytes that are only copied or filled are kept in pieces of this size, which holds a pointer.
const CHUNK: u32 = 8;
/// An indexed access costs up to a compare and a select for each element of the array, for each that it moves.
const MAX_ELEMENTS_MOVED: u32 = 4;
/// Arrays may take this fraction of a lane's registers, as in llc.
const REGISTER_SHARE: u32 = 4;

/// Bytes of an object that one variable holds.
#[derive(Clone, Debug)]
pub struct Part {
    pub bytes: Range<u32>,
    pub variable: Variable,
}

/// Why an object stays in memory.
#[derive(Clone, Copy, Debug)]
pub enum Obstacle {
    Escapes,
    /// It is indexed, and has more dwords than this.
    TooLong(u32),
    /// It is indexed, and only this many registers are left for it.
    NoRoom(u32),
    WideAccess,
}

#[derive(Clone, Debug)]
pub enum Plan {
    InMemory(Obstacle),
    /// In order. Each access covers whole parts.
    Parts(Vec<Part>),
    /// An array with indexed accesses. Its pointers count in steps of `unit` bytes, which divides an element.
    Vector {
        variable: Variable,
        unit: u32,
    },
}

pub fn plan(objects: &[Object], info: &FunctionInfo, target: &Subtarget<'_>, ssa: &mut Ssa) -> Vec<Plan> {
    let mut plans = vec![Plan::InMemory(Obstacle::Escapes); objects.len()];
    let mut arrays = Vec::new();
    for (index, object) in objects.iter().enumerate().filter(|(_, object)| object.escapes == 0) {
        if object.widest_indexed == 0 {
            plans[index] = Plan::Parts(cut(&object.uses, ssa));
        } else {
            arrays.push(index);
        }
    }
    arrays.sort_by_key(|index| Reverse(objects[*index].weight));
    let mut budget = lane_registers(info, target) / REGISTER_SHARE;
    for index in arrays {
        let object = &objects[index];
        let element = 1 << object.access_bits.trailing_zeros().min(3);
        let dwords = object.bytes.div_ceil(4);
        let most = target.setting(setting::MOST_ARRAY_DWORDS) as u32;
        plans[index] = if dwords > most {
            Plan::InMemory(Obstacle::TooLong(most))
        } else if dwords > budget {
            Plan::InMemory(Obstacle::NoRoom(budget))
        } else if object.bytes <= element || object.widest_indexed > MAX_ELEMENTS_MOVED * element {
            Plan::InMemory(Obstacle::WideAccess)
        } else {
            budget -= dwords;
            let variable = ssa.declare(Ty::scalar(8 * element).times(object.bytes / element));
            let unit = 1 << (object.step_bits | u64::from(element)).trailing_zeros();
            Plan::Vector { variable, unit }
        };
    }
    plans
}

/// How many VGPRs a lane can have at no great cost: those that let a work-group fit, or that a callee need not save.
fn lane_registers(info: &FunctionInfo, target: &Subtarget<'_>) -> u32 {
    let setting = |setting| target.setting(setting) as u32;
    if !info.convention.is_entry() {
        return setting(setting::CALLEE_VGPRS);
    }
    let waves = info.max_group_size(None).div_ceil(target.wave_size() * setting(setting::SIMDS_PER_GROUP));
    (setting(setting::VGPRS_PER_SIMD) / waves).min(setting(setting::ADDRESSABLE_VGPRS))
}

/// Cuts an object wherever an access starts or ends. A part has the type of an access of just that part, if any.
fn cut(uses: &[Use], ssa: &mut Ssa) -> Vec<Part> {
    let mut cuts: Vec<u32> = uses.iter().flat_map(|used| [used.bytes.start, used.bytes.end]).collect();
    cuts.sort_unstable();
    cuts.dedup();
    let mut uses: Vec<&Use> = uses.iter().collect();
    uses.sort_by_key(|used| used.bytes.start);
    let mut uses = uses.into_iter().peekable();
    let mut parts = Vec::new();
    let mut add = |bytes: Range<u32>, ty: Ty| parts.push(Part { bytes, variable: ssa.declare(ty) });
    let mut used_until = 0;
    for &[start, end] in cuts.array_windows() {
        let mut exact = None;
        while let Some(used) = uses.next_if(|used| used.bytes.start == start) {
            used_until = used_until.max(used.bytes.end);
            exact = exact.or(used.ty.filter(|_| used.bytes.end == end));
        }
        if let Some(ty) = exact {
            add(start..end, stored_type(ty));
            continue;
        }
        let mut at = start;
        while at < end.min(used_until) {
            let length = 1 << (end - at).min(CHUNK).ilog2().min(at.trailing_zeros());
            add(at..at + length, Ty::scalar(8 * length));
            at += length;
        }
    }
    parts
}
