//! Gives registers to the operands of one step.
//!
//! Moves are made one after another, and each leaves a valid state. Any value can be evicted, so they never get stuck.

use std::cmp::Reverse;
use std::ops::Range;

use smallvec::SmallVec;

use super::code::{Constraints, Position, Slot};
use super::scan::{NoRoom, Scan};
use super::set::{Register, RegisterSet};
use crate::back::values::{File, Value};

/// For about this many steps, a load may still write the part of its result that nothing reads.
const LOAD_STEPS: u32 = 48;

const CONSTRAINED: Constraints = Constraints::FIXED.union(Constraints::TIED).union(Constraints::EARLY_CLOBBER);

/// How a tuple's registers are chosen, where it is not in place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    Cheapest,
    /// Leaves no gaps, for a step that needs nearly the whole file.
    Lowest,
}

/// What the operands that have been placed mean for the others.
struct Placed {
    fit: Fit,
    /// The index of the step's first slot.
    first: usize,
    written: RegisterSet,
    written_early: RegisterSet,
    /// The uses that others of the same values may share.
    shared: SmallVec<[usize; 8]>,
}

impl Scan<'_> {
    pub fn step(&mut self) -> Result<(), NoRoom> {
        let step = self.code.steps[self.now as usize];
        let slots = step.slots.range();
        let mut written = match self.read_in_place(slots.clone()) {
            true => RegisterSet::EMPTY,
            false => self.place(slots.clone(), Fit::Cheapest).or_else(|_| self.place(slots.clone(), Fit::Lowest))?,
        };
        let mut addend = None;
        for index in slots.clone() {
            let slot = self.code.slots[index];
            if slot.file == self.file && !slot.is(Constraints::DEF) && slot.dying != 0 {
                for (at, dword) in slot.dwords().enumerate().filter(|(at, _)| slot.dies(*at)) {
                    self.retire(self.code.dwords[dword]);
                    addend = addend.or((at == 0 && slot.is(Constraints::ADDEND)).then_some(slot.register));
                }
            }
        }
        self.taken = written;
        if let Some(mask) = step.preserves {
            self.taken |= RegisterSet::ALL - RegisterSet::preserved_by(mask, self.file);
        }
        self.vacate(self.taken);
        for index in slots.clone() {
            let slot = self.code.slots[index];
            if slot.file == self.file && slot.is(Constraints::DEF) {
                if !slot.is(CONSTRAINED) {
                    self.taken = written;
                    let allowed = self.limits.allowed(&slot) - written;
                    self.code.slots[index].register = self.room_for_result(&slot, allowed, addend, Fit::Cheapest)?;
                    written |= self.code.slots[index].registers();
                }
                self.define(self.code.slots[index]);
            }
        }
        Ok(())
    }

    /// Succeeds if nothing has to move.
    #[inline]
    fn read_in_place(&mut self, slots: Range<usize>) -> bool {
        for index in slots {
            let slot = self.code.slots[index];
            if slot.file != self.file {
                continue;
            }
            if slot.is(CONSTRAINED) {
                return false;
            }
            if !slot.is(Constraints::DEF) {
                let Some(first) = self.present_place(&slot, self.limits.allowed(&slot)) else { return false };
                self.code.slots[index].register = first;
                (first..first + u32::from(slot.len)).for_each(|register| self.read(register));
            }
        }
        true
    }

    /// Where a slot's values are, if they are side by side and may stay.
    #[inline]
    pub fn present_place(&self, slot: &Slot, allowed: RegisterSet) -> Option<Register> {
        let values = self.code.values_of(slot);
        let (index, anchor) = (0..).zip(values).find(|(_, value)| value.is_defined())?;
        let first = self.register_of(*anchor)?.checked_sub(index)?;
        let is_there = |(register, value): (Register, &Value)| {
            // The instruction reads the register of an undefined value too, and would wait for a load into it.
            allowed.contains(register)
                && if value.is_defined() {
                    self.holders[register as usize] == *value
                } else {
                    !self.is_loading(register)
                }
        };
        (first.is_multiple_of(slot.align.into()) && (first..).zip(values).all(is_there)).then_some(first)
    }

    /// Places the uses, and the results that they constrain. Gives the registers of those results.
    fn place(&mut self, slots: Range<usize>, fit: Fit) -> Result<RegisterSet, NoRoom> {
        let none = RegisterSet::EMPTY;
        let mut placed =
            Placed { fit, first: slots.start, written: none, written_early: none, shared: SmallVec::new() };
        (self.locked, self.taken) = (none, none);
        let mut order = SmallVec::<[usize; 8]>::new();
        for index in slots.filter(|index| self.code.slots[*index].file == self.file) {
            let slot = &self.code.slots[index];
            if slot.is(Constraints::FIXED) {
                self.taken |= slot.registers();
            }
            // The step waits for its inputs wherever they are put.
            let inputs =
                self.code.values_of(slot).iter().filter(|value| value.is_defined() && !slot.is(Constraints::DEF));
            let loads = inputs.filter_map(|value| Some(self.loaded_at[self.register_of(*value)? as usize]));
            self.awaited = loads.fold(self.awaited, Position::max);
            match (slot.is(Constraints::DEF), slot.is(Constraints::FIXED), slot.is(Constraints::TIED)) {
                (true, true, _) => placed.write(slot),
                (true, false, is_tied) if is_tied || !slot.is(Constraints::EARLY_CLOBBER) => {}
                _ => order.push(index),
            }
        }
        // A fixed operand whose register is occupied waits, in case another one takes the occupant away.
        order.sort_by_key(|index| {
            let slot = &self.code.slots[*index];
            (
                !slot.is(Constraints::FIXED),
                slot.is(Constraints::FIXED) && self.held.contains(slot.register),
                Reverse(slot.len),
            )
        });
        for index in order {
            let slot = self.code.slots[index];
            if slot.is(Constraints::DEF) {
                let allowed = self.limits.allowed(&slot) - self.locked - placed.written;
                self.code.slots[index].register = self.room_for_result(&slot, allowed, None, fit)?;
                placed.write(&self.code.slots[index]);
            } else {
                self.place_use(index, &mut placed)?;
            }
            self.taken |= placed.written;
        }
        Ok(placed.written)
    }

    fn place_use(&mut self, index: usize, placed: &mut Placed) -> Result<(), NoRoom> {
        let mut slot = self.code.slots[index];
        let allowed = self.limits.allowed(&slot) - placed.written_early;
        if slot.is(Constraints::TIED) {
            let result = placed.first + usize::from(slot.partner);
            slot.register = self.room_for_tie(&slot, result, allowed - placed.written, placed.fit)?;
            self.code.slots[result].register = slot.register;
            placed.write(&self.code.slots[result]);
        } else {
            // The constant bus counts a register that is read twice only once.
            let is_alike = |other: &&Slot| {
                self.code.values_of(other) == self.code.values_of(&slot) && (other.registers() - allowed).is_empty()
            };
            let twin = placed.shared.iter().map(|other| &self.code.slots[*other]).find(is_alike);
            match twin.filter(|twin| twin.register.is_multiple_of(slot.align.into())) {
                _ if slot.is(Constraints::FIXED) => {}
                Some(twin) => {
                    self.code.slots[index].register = twin.register;
                    return Ok(());
                }
                None => slot.register = self.room_for_use(&slot, allowed, placed.fit)?,
            }
            placed.shared.push(index);
        }
        self.code.slots[index] = slot;
        self.fill(&slot);
        Ok(())
    }

    /// The result overwrites a tied input, so one that lives on is copied to where the result would like to be.
    fn room_for_tie(&mut self, slot: &Slot, result: usize, allowed: RegisterSet, fit: Fit) -> Result<Register, NoRoom> {
        let result = self.code.slots[result];
        let allowed = allowed & self.limits.allowed(&result);
        let defined = || self.code.values_of(slot).iter().enumerate().filter(|(_, value)| value.is_defined());
        if 2 * defined().filter(|(index, _)| slot.dies(*index)).count() < defined().count().max(1) {
            self.room_for_result(&result, allowed - self.locked, None, fit)
        } else if result.is(Constraints::EARLY_CLOBBER) {
            self.room_for_use(slot, allowed - self.locked, fit)
        } else {
            self.room_for_use(slot, allowed, fit)
        }
    }

    /// Brings a use's values to its registers, and locks those.
    fn fill(&mut self, slot: &Slot) {
        let values = SmallVec::<[Value; 8]>::from_slice(self.code.values_of(slot));
        self.taken |= slot.registers();
        self.out.used[self.file as usize] |= slot.registers();
        let mut pending: SmallVec<[usize; 8]> = (0..values.len()).filter(|index| values[*index].is_defined()).collect();
        while let Some(&first) = pending.first() {
            let before = pending.len();
            pending.retain(|index| {
                let (value, register) = (values[*index], slot.register + *index as u32);
                let holder = self.holders[register as usize];
                if !holder.is_defined() {
                    self.fetch(value, register, self.moves_to(slot, *index));
                }
                let is_blocked = holder.is_defined() && holder != value;
                if !is_blocked {
                    self.locked.insert(register);
                }
                is_blocked
            });
            if pending.len() == before {
                let register = slot.register + first as u32;
                let is_loose = |other: &Register| !self.locked.contains(*other) && self.limits.general.contains(*other);
                match self.register_of(values[first]).filter(is_loose) {
                    Some(other)
                        if self.file == File::Vgpr && self.moves_to(slot, first) && !self.taken.contains(other) =>
                    {
                        self.swap(register, other)
                    }
                    _ => self.displace(register),
                }
            }
        }
        slot.registers().iter().for_each(|register| self.read(register));
    }

    /// Whether a value stays in the slot's register, and is not just copied there for this step.
    fn moves_to(&self, slot: &Slot, index: usize) -> bool {
        let values = self.code.values_of(slot);
        let tuple = self.code.tuple_of(values[index]).map(|member| &self.code.slots[member.slot as usize]);
        let is_its_tuple = tuple.is_none_or(|tuple| tuple.is(Constraints::DEF) || self.code.values_of(tuple) == values);
        let is_reload = self.register_of(values[index]).is_none();
        slot.dies(index)
            || (!slot.is(Constraints::FIXED | Constraints::TIED) && (is_its_tuple || is_reload || slot.len == 1))
    }

    fn define(&mut self, slot: Slot) {
        for (index, (register, dword)) in (slot.register..).zip(slot.dwords()).enumerate() {
            let value = self.code.dwords[dword];
            self.loaded_at[register as usize] = if slot.is(Constraints::LOADED) { self.now } else { 0 };
            if !slot.dies(index) {
                self.hold(value, register);
                self.set_home(value, register);
                continue;
            }
            self.out.used[self.file as usize].insert(register);
            if slot.is(Constraints::LOADED) {
                self.busy_until[register as usize] = self.now + LOAD_STEPS;
            }
        }
    }
}

impl Placed {
    fn write(&mut self, result: &Slot) {
        self.written |= result.registers();
        if result.is(Constraints::EARLY_CLOBBER) {
            self.written_early |= result.registers();
        }
    }
}
