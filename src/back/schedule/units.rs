//! Splits a block into the pieces that move as one.
//!
//! There is only one `scc`. If its live ranges were kept apart by edges, they could never pass each other, nor any
//! scalar arithmetic. But nearly all are short, such as an addition with its carry, and one that moves as a whole only
//! clobbers the register. The same goes for `vcc`.

use super::effects::{Effects, MemoryEffect, Specials};
use crate::mir::{Function, InstId};
use crate::tables::Tables;

const CONDITIONS: Specials = Specials::SCC.union(Specials::VCC);
const LONGEST_UNIT: usize = 6;

/// Neighbouring instructions that stay together.
#[derive(Clone, Copy)]
pub struct Unit {
    pub length: usize,
    pub effects: Effects,
}

/// Gives the units from the last to the first.
pub fn split(function: &Function, tables: &Tables, insts: &[InstId], units: &mut Vec<Unit>) {
    units.clear();
    // Those that a later instruction reads, and those that no later one writes, which a successor may read.
    let (mut live, mut reaches_end) = (Specials::empty(), CONDITIONS);
    let mut range_end = 0;
    for &inst in insts.iter().rev() {
        let mut effects = Effects::of(function, tables, inst);
        let unread = effects.writes & (CONDITIONS - live - reaches_end);
        (effects.writes, effects.clobbers) = (effects.writes - unread, effects.clobbers | unread);
        if live.is_empty() {
            range_end = units.len();
        }
        let escapes = effects.writes.intersects(reaches_end);
        reaches_end -= effects.writes | effects.clobbers;
        live = (live - effects.writes - effects.clobbers) | (effects.reads & CONDITIONS);
        units.push(Unit { length: 1, effects });
        if escapes {
            range_end = usize::MAX;
        }
        if live.is_empty() && units.len().checked_sub(range_end).is_some_and(|length| length > 1) {
            join(units, range_end);
        }
    }
}

/// Makes one of the units from `first` on, within which a condition is written and read for the last time.
fn join(units: &mut Vec<Unit>, first: usize) {
    let parts = &units[first..];
    let is_arithmetic = |unit: &Unit| !unit.effects.is_boundary && unit.effects.memory == MemoryEffect::None;
    if parts.len() > LONGEST_UNIT || !parts.iter().all(is_arithmetic) {
        return;
    }
    let mut effects = Effects::default();
    for part in parts.iter().map(|part| part.effects) {
        effects.reads |= part.reads - CONDITIONS;
        effects.writes |= part.writes - CONDITIONS;
        effects.clobbers |= part.clobbers | (part.writes & CONDITIONS);
    }
    let length = parts.len();
    units.truncate(first);
    units.push(Unit { length, effects });
}
