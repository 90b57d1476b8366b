//! Where each value is live, and how many are at once.

use super::code::{Code, Constraints, Position};
use crate::analysis::{Cfg, Groups, Liveness, Rank};
use crate::back::values::{File, Value};
use crate::engine::Refusal;

/// By file, a number of live values.
pub type Pressure = [u32; File::COUNT];

/// The positions between which a value may be live.
#[derive(Clone, Copy, Debug, Default)]
pub struct LiveRange {
    pub from: Position,
    pub to: Position,
    /// Off for a value that nothing uses.
    pub is_used: bool,
    pub crosses_call: bool,
}

#[derive(Debug)]
pub struct Ranges {
    liveness: Liveness,
    ranges: Vec<LiveRange>,
    /// The most in each block.
    pub in_block: Vec<Pressure>,
    pub most: Pressure,
    /// By file, where it is the most.
    pub peaks: [Position; File::COUNT],
}

/// The values that are live at one point of a walk.
struct LiveSet {
    members: Vec<Value>,
    /// By value, one more than its index in `members`, or 0.
    places: Vec<u32>,
    pressure: Pressure,
}

impl LiveSet {
    fn contains(&self, value: Value) -> bool {
        self.places[value.index()] != 0
    }

    /// Tells whether the value is new.
    fn insert(&mut self, value: Value, file: File) -> bool {
        let is_new = value.is_defined() && !self.contains(value);
        if is_new {
            self.members.push(value);
            self.places[value.index()] = self.members.len() as u32;
            self.pressure[file as usize] += 1;
        }
        is_new
    }

    fn remove(&mut self, value: Value, file: File) {
        let Some(index) = std::mem::take(&mut self.places[value.index()]).checked_sub(1) else { return };
        self.members.swap_remove(index as usize);
        if let Some(moved) = self.members.get(index as usize) {
            self.places[moved.index()] = index + 1;
        }
        self.pressure[file as usize] -= 1;
    }

    fn clear(&mut self) {
        self.members.drain(..).for_each(|value| self.places[value.index()] = 0);
        self.pressure = Pressure::default();
    }
}

/// Calls `visit` with each use of a value, in the order of their positions.
fn for_each_use(code: &Code, mut visit: impl FnMut(Value, Rank, Position)) {
    for (rank, block) in (0..).zip(&code.blocks) {
        for position in block.steps.clone() {
            for slot in code.slots_at(position).iter().filter(|slot| !slot.is(Constraints::DEF)) {
                code.values_of(slot).iter().for_each(|value| visit(*value, rank, position));
            }
        }
        code.passed_to_phis(rank).for_each(|value| visit(value, rank, block.last()));
    }
}

/// By value, the positions of its uses in order.
pub fn use_positions(code: &Code) -> Groups<Position> {
    let mut uses = Vec::new();
    for_each_use(code, |value, _, position| uses.push((value.0, position)));
    Groups::new(code.values.info.len(), &uses)
}

impl Ranges {
    /// Also marks the values that die in each slot, and empties the moves whose results nothing needs.
    pub fn new(code: &mut Code, cfg: &Cfg) -> Result<Ranges, Refusal> {
        let defined_in: Vec<Rank> = code.values.info.iter().map(|info| info.block).collect();
        let mut distant = Vec::new();
        for_each_use(code, |value, block, _| {
            if value.is_defined() && defined_in[value.index()] != block {
                distant.push((value.0, block));
            }
        });
        let liveness = Liveness::new(cfg, &defined_in, &distant)
            .ok_or_else(|| Refusal::of_function("too many of its values are live through too many blocks"))?;
        let mut ranges = Ranges {
            liveness,
            ranges: vec![LiveRange::default(); defined_in.len()],
            in_block: vec![Pressure::default(); code.blocks.len()],
            most: Pressure::default(),
            peaks: [0; File::COUNT],
        };
        let mut live =
            LiveSet { members: Vec::new(), places: vec![0; defined_in.len()], pressure: Pressure::default() };
        for rank in (0..code.blocks.len() as Rank).rev() {
            ranges.walk_up(code, cfg, rank, &mut live);
            live.clear();
        }
        Ok(ranges)
    }

    pub fn live_in(&self, block: Rank) -> impl Iterator<Item = Value> {
        self.liveness.live_in(block).iter().copied().map(Value)
    }

    pub fn is_live_in(&self, block: Rank, value: Value) -> bool {
        self.liveness.live_in(block).binary_search(&value.0).is_ok()
    }

    fn walk_up(&mut self, code: &mut Code, cfg: &Cfg, rank: Rank, live: &mut LiveSet) {
        let block = &code.blocks[rank as usize];
        let (steps, phis) = (block.steps.clone(), block.phis);
        let through = cfg.successors.of(rank).iter().flat_map(|next| self.liveness.live_in(*next)).copied().map(Value);
        for value in through.chain(code.passed_to_phis(rank)) {
            if live.insert(value, code.values[value].file) {
                self.ranges[value.index()].extend_to(steps.end);
            }
        }
        for position in steps.clone().rev() {
            self.step_up(code, rank, position, live);
        }
        for phi in phis.of(&code.phis) {
            self.ranges[phi.index()].from = steps.start;
        }
    }

    fn step_up(&mut self, code: &mut Code, rank: Rank, position: Position, live: &mut LiveSet) {
        let step = &mut code.steps[position as usize];
        let slots = &mut code.slots[step.slots.range()];
        if step.is_move && !code.dwords[slots[0].dwords()].iter().any(|result| live.contains(*result)) {
            *step = Default::default();
            return;
        }
        let mut after = live.pressure;
        for slot in slots.iter_mut() {
            for (index, &value) in code.dwords[slot.dwords()].iter().enumerate() {
                let dies = !live.contains(value);
                slot.dying |= u32::from(dies) << index;
                if slot.is(Constraints::DEF) {
                    after[slot.file as usize] += u32::from(dies);
                    live.remove(value, slot.file);
                    self.ranges[value.index()].from = position;
                }
            }
        }
        if step.preserves.is_some() {
            live.members.iter().for_each(|value| self.ranges[value.index()].crosses_call = true);
        }
        for slot in slots.iter().filter(|slot| !slot.is(Constraints::DEF)) {
            for &value in &code.dwords[slot.dwords()] {
                if live.insert(value, slot.file) {
                    self.ranges[value.index()].extend_to(position);
                }
            }
        }
        for (file, (before, after)) in live.pressure.into_iter().zip(after).enumerate() {
            let (pressure, in_block) = (before.max(after), &mut self.in_block[rank as usize][file]);
            if pressure > *in_block {
                *in_block = pressure;
                if pressure > self.most[file] {
                    (self.most[file], self.peaks[file]) = (pressure, position);
                }
            }
        }
    }
}

impl LiveRange {
    fn extend_to(&mut self, position: Position) {
        (self.to, self.is_used) = (self.to.max(position), true);
    }
}

impl std::ops::Index<Value> for Ranges {
    type Output = LiveRange;

    #[inline]
    fn index(&self, value: Value) -> &LiveRange {
        &self.ranges[value.index()]
    }
}
