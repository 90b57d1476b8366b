//! Makes room where no free registers will do: by moving values aside, by giving up a wave, or by spilling.

use std::ops::Range;

use super::assignment::Store;
use super::code::{Constraints, Position, Slot};
use super::scan::{NoRoom, Scan};
use super::set::{Register, RegisterSet};
use super::step::Fit;
use crate::back::values::Value;

/// What a move costs, where breaking a promise costs 1.
const MOVE: u32 = 4;
/// What it costs to wait for a load, and to save a register for the caller.
const WAIT: u32 = 8 * MOVE;
const SAVE: u32 = 2 * MOVE;
/// To clear a tuple's registers, more moves than these are not worth a wave.
const MOST_MOVES_FOR_A_WAVE: u32 = 6;
/// Added to the distance of a use that lies outside the loop.
const BEYOND_THE_LOOP: u64 = 1 << 32;

struct Window {
    first: Register,
    evictions: u32,
}

impl Scan<'_> {
    /// The first of some allowed registers for a result, which hold nothing.
    #[inline]
    pub fn room_for_result(
        &mut self,
        slot: &Slot,
        allowed: RegisterSet,
        addend: Option<Register>,
        fit: Fit,
    ) -> Result<Register, NoRoom> {
        if fit == Fit::Cheapest
            && let Some(first) = self.choose_for_result(slot, allowed - self.held, addend)
        {
            return Ok(first);
        }
        let first = self.clear_window(slot, allowed, fit)?;
        let window = RegisterSet::run(first, slot.len.into());
        self.taken |= window;
        self.vacate(window);
        Ok(first)
    }

    /// The first of some allowed registers for a use. Its values have yet to be brought there.
    pub fn room_for_use(&mut self, slot: &Slot, allowed: RegisterSet, fit: Fit) -> Result<Register, NoRoom> {
        if fit == Fit::Cheapest {
            let is_nowhere = self.code.values_of(slot).iter().all(|value| self.register_of(*value).is_none());
            let fresh =
                |scan: &mut Self| scan.choose_for_result(slot, allowed - scan.held - scan.locked - scan.taken, None);
            if let Some(first) = self.present_place(slot, allowed).or_else(|| is_nowhere.then(|| fresh(self))?) {
                return Ok(first);
            }
        }
        self.clear_window(slot, allowed, fit)
    }

    /// The window that takes the fewest moves, once the file has as many free registers as the slot lacks.
    fn clear_window(&mut self, slot: &Slot, allowed: RegisterSet, fit: Fit) -> Result<Register, NoRoom> {
        let is_missing =
            |value: &&Value| slot.is(Constraints::DEF) || (value.is_defined() && self.register_of(**value).is_none());
        let missing = self.code.values_of(slot).iter().filter(is_missing).count() as u32;
        let usable = if slot.is(Constraints::DEF) { allowed } else { allowed - self.locked } & self.limits.general;
        while (usable & (self.limits.within_bound() - self.held)).len() < missing {
            if !self.limits.raise_bound() {
                let Some(victim) = self.furthest_used(usable & self.held) else { break };
                self.evict(victim);
            }
        }
        loop {
            let window = self.best_window(slot, allowed & self.limits.within_bound(), fit);
            let is_cheap = window.as_ref().is_some_and(|window| window.evictions <= MOST_MOVES_FOR_A_WAVE);
            if is_cheap || !self.limits.raise_bound() {
                return window.map(|window| window.first).ok_or(NoRoom(self.now));
            }
        }
    }

    fn best_window(&self, slot: &Slot, allowed: RegisterSet, fit: Fit) -> Option<Window> {
        let values = self.code.values_of(slot);
        let unsaved = self.limits.unsaved | self.out.used[self.file as usize];
        let price = |first: Register| -> Option<(u32, Window)> {
            let (mut cost, mut evictions) = (0, 0);
            for (register, value) in (first..).zip(values) {
                let holder = self.holders[register as usize];
                let is_in_place = holder == *value && value.is_defined();
                cost += WAIT * u32::from(!is_in_place && self.is_loading(register));
                cost += SAVE * u32::from(!unsaved.contains(register));
                if !slot.is(Constraints::DEF) {
                    if holder == *value || !(value.is_defined() || slot.is(Constraints::TIED)) {
                        continue;
                    }
                    if self.locked.contains(register) && value.is_defined() {
                        return None;
                    }
                    cost += MOVE;
                }
                evictions += u32::from(holder.is_defined());
                cost += u32::from(self.promised_for[register as usize] > self.now);
            }
            Some((cost + MOVE * evictions, Window { first, evictions }))
        };
        let mut windows = allowed.starts(slot.len.into(), slot.align.into()).iter().filter_map(price);
        let best = if fit == Fit::Lowest { windows.next() } else { windows.min_by_key(|(cost, _)| *cost) };
        best.map(|(_, window)| window)
    }

    /// Takes the values out of these registers, which must be among the `taken`.
    #[inline]
    pub fn vacate(&mut self, registers: RegisterSet) {
        for register in (registers & self.held).iter() {
            self.displace(register);
        }
    }

    /// Moves a register's value out of the step's way, or evicts it.
    pub fn displace(&mut self, register: Register) {
        let value = self.holders[register as usize];
        let allowed = self.limits.general - self.locked - self.taken;
        if self.code.values[value].constant.is_some() && !self.locked.contains(register) && self.is_last_in_block(value)
        {
            return self.evict(register);
        }
        match self.spare_register(value, allowed, RegisterSet::run(register, 1)) {
            Some(spare) => self.fetch(value, spare, true),
            None => self.evict(register),
        }
    }

    /// If so, making a constant again costs no more than moving it.
    fn is_last_in_block(&self, value: Value) -> bool {
        self.ranges[value].to < self.code.blocks[self.block as usize].steps.end
    }

    /// An allowed register for `value` that holds nothing, or no longer does. `None` if one of `rivals` should go first.
    pub fn spare_register(&mut self, value: Value, allowed: RegisterSet, rivals: RegisterSet) -> Option<Register> {
        loop {
            if let Some(register) = self.choose(&[value], 1, allowed - self.held, None) {
                return Some(register);
            }
            if (allowed - self.held).is_empty() || !self.limits.raise_bound() {
                break;
            }
        }
        let victim = self.furthest_used((allowed & self.held) | rivals).filter(|victim| !rivals.contains(*victim))?;
        self.evict(victim);
        Some(victim)
    }

    /// Belady's choice, with a preference for what need not be stored.
    fn furthest_used(&self, registers: RegisterSet) -> Option<Register> {
        let cycle = self.cycle_steps();
        registers.iter().max_by_key(|register| self.distance(self.holders[*register as usize], &cycle))
    }

    /// Those of the innermost cycle around the block, or else all.
    pub fn cycle_steps(&self) -> Range<Position> {
        let Some(cycle) = self.cfg.cycle_of(self.block) else { return 0..Position::MAX };
        let cycle = &self.cfg.cycles[cycle as usize];
        self.code.blocks[cycle.header as usize].steps.start..self.code.blocks[cycle.last as usize].steps.end
    }

    pub fn is_used_in(&self, value: Value, steps: &Range<Position>) -> bool {
        let uses = self.out.uses_of(self.code, value);
        uses.get(uses.partition_point(|position| *position < steps.start)).is_some_and(|position| *position < steps.end)
    }

    /// How far off a value's next use is, weighted by what evicting it saves.
    pub fn distance(&self, value: Value, cycle: &Range<Position>) -> u64 {
        let uses = self.out.uses_of(self.code, value);
        let first_from = |start: Position| uses.get(uses.partition_point(|position| *position < start)).copied();
        let next_round =
            first_from(cycle.start).filter(|position| *position < self.now && self.ranges[value].from < cycle.start);
        let steps = match (first_from(self.now), next_round) {
            (Some(next), _) if next < cycle.end => u64::from(next - self.now),
            (_, Some(again)) => u64::from(cycle.end - self.now) + u64::from(again - cycle.start),
            (next, None) => BEYOND_THE_LOOP + u64::from(next.unwrap_or(Position::MAX)),
        };
        match (self.code.values[value].constant, self.out.values[value.index()].store) {
            (Some(_), _) => 16 * steps,
            (None, Store::Never) => steps,
            (None, _) => 2 * steps,
        }
    }
}
