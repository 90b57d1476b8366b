//! Chooses among free registers, so that later steps find their operands in place.

use std::ops::Range;

use smallvec::SmallVec;

use super::code::{Code, Constraints, Member, Position, Slot};
use super::ranges::Ranges;
use super::scan::Scan;
use super::set::{Register, RegisterSet, VCC};
use crate::back::values::{File, Value};

/// The values that registers are being chosen for.
struct Request {
    /// The first that anything uses.
    value: Value,
    index: u32,
    len: u32,
    /// The first registers that would do.
    starts: RegisterSet,
    /// Where the last of them dies.
    until: Position,
}

impl Request {
    /// The first register, if `value` may be in this one.
    #[inline]
    fn with_value_in(&self, register: Register) -> Option<Register> {
        register.checked_sub(self.index).filter(|first| self.starts.contains(*first))
    }
}

/// As `Scan::vcc_needs` has them.
pub fn vcc_needs(code: &Code, ranges: &Ranges, file: File) -> Vec<Range<Position>> {
    if !code.fixed[file as usize].contains(VCC) || file != File::Sgpr {
        return Vec::new();
    }
    let need = |position: Position| {
        let is_vcc = |slot: &&Slot| slot.file == file && slot.is(Constraints::FIXED) && slot.register >= VCC;
        Some(ranges[code.values_of(code.slots_at(position).iter().find(is_vcc)?)[0]].from..position)
    };
    (0..code.steps.len() as Position).rev().filter_map(need).collect()
}

impl Scan<'_> {
    #[inline]
    pub fn choose_for_result(&mut self, slot: &Slot, free: RegisterSet, addend: Option<Register>) -> Option<Register> {
        let values = SmallVec::<[Value; 8]>::from_slice(self.code.values_of(slot));
        if slot.is(Constraints::PREFERS_VCC) && free.contains_run(VCC, slot.len.into()) && self.vcc_suits(values[0]) {
            return Some(VCC);
        }
        if slot.is(Constraints::LOADED) && self.limits.replays_loads {
            let is_in_clause = std::mem::replace(&mut self.clause_end, self.now + 1) == self.now;
            self.clause_reads = self.locked | if is_in_clause { self.clause_reads } else { RegisterSet::EMPTY };
            // A move out of the wrong register would wait for the load, which is worse than ending the clause.
            let has_heir = self.webs.heirs(values[0]).next().is_some();
            let apart = if has_heir { free } else { free - self.clause_reads };
            if let Some(first) = self.choose(&values, slot.align.into(), apart, None) {
                return Some(first);
            }
        }
        self.choose(&values, slot.align.into(), free, addend)
    }

    /// Whether a lane mask dies in this block, and before anything else must be in `vcc`.
    fn vcc_suits(&mut self, value: Value) -> bool {
        while self.vcc_needs.pop_if(|need| need.end <= self.now).is_some() {}
        let next_need = self.vcc_needs.last().map(|need| if need.start > self.now { need.start } else { need.end });
        let until = self.ranges[value].to;
        until < self.code.blocks[self.block as usize].steps.end && next_need.is_none_or(|need| need >= until)
    }

    /// The first of some free registers for values that lie side by side. `None` if there are none within the bound.
    pub fn choose(
        &mut self,
        values: &[Value],
        align: u32,
        free: RegisterSet,
        addend: Option<Register>,
    ) -> Option<Register> {
        let len = values.len() as u32;
        let index = values.iter().position(|value| self.ranges[*value].is_used).unwrap_or(0);
        let until = values.iter().map(|value| self.ranges[*value].to).max().unwrap_or(0);
        let mut request =
            Request { value: values[index], index: index as u32, len, starts: free.starts(len, align), until };
        let preferred =
            if self.ranges[request.value].crosses_call { self.limits.preserved } else { self.limits.unsaved };
        if self.ranges[request.value].crosses_call {
            let safe = (free & preferred).starts(len, align);
            if let Some(first) = safe.iter().next() {
                request.starts = safe;
                while first + len > self.limits.bound && self.limits.raise_bound() {}
            }
        }
        if let Some(first) = self.inherited(&request) {
            return Some(first);
        }
        let free = free & self.limits.within_bound();
        request.starts = request.starts & free.starts(len, align);
        let tuple = self.wider_tuple(&request, align);
        let beside_others = tuple.and_then(|member| self.join_tuple(&request, member, free, preferred));
        let on_addend =
            || addend.filter(|first| request.starts.contains(*first) && self.may_borrow(*first, len, until));
        beside_others.or_else(on_addend).or_else(|| {
            let cheap = request.starts & (free & preferred).starts(len, align);
            let starts = if cheap.is_empty() { request.starts } else { cheap };
            self.in_next_bank(starts, len, until).or_else(|| self.lowest(starts, len, until))
        })
    }

    /// The register of a phi that takes the value over, or else that of its web.
    #[inline]
    fn inherited(&self, request: &Request) -> Option<Register> {
        let homes = self.webs.heirs(request.value).find_map(|heir| self.home_of(heir));
        homes.into_iter().chain(self.webs.register(request.value)).find_map(|register| request.with_value_in(register))
    }

    /// A tuple that the values are part of, now or as what they become.
    #[inline]
    fn wider_tuple(&self, request: &Request, align: u32) -> Option<Member> {
        let fits = |member: &Member| {
            let (width, index) = (u32::from(self.code.slots[member.slot as usize].len), u32::from(member.index));
            let start = index.checked_sub(request.index).filter(|start| start.is_multiple_of(align));
            width > request.len && start.is_some_and(|start| start + request.len <= width)
        };
        self.code.tuple_of(request.value).filter(fits).or(self.webs.tuple(request.value).filter(fits))
    }

    /// Goes beside the members that have registers, or else finds room for all, and promises it to those to come.
    fn join_tuple(
        &mut self,
        request: &Request,
        member: Member,
        free: RegisterSet,
        preferred: RegisterSet,
    ) -> Option<Register> {
        let tuple = self.code.slots[member.slot as usize];
        let (own, len) = (u32::from(member.index), u32::from(tuple.len));
        let suitable =
            self.limits.general.starts(len, tuple.align.into()) & request.starts.moved_down(own - request.index);
        let members = || (0..).zip(self.code.values_of(&tuple)).filter(|(_, value)| value.is_defined());
        let anchored =
            |(index, value): (u32, &Value)| self.register_of(*value).or(self.webs.register(*value))?.checked_sub(index);
        let among = |free: RegisterSet| self.lowest(free.starts(len, 1) & suitable, len, request.until);
        let fresh = || among(free & preferred).or_else(|| among(free));
        let first = members().filter_map(anchored).find(|first| suitable.contains(*first)).or_else(fresh)?;
        for (register, dword) in (first..).zip(tuple.dwords()) {
            let value = self.code.dwords[dword];
            if value.is_defined() && self.register_of(value).is_none() {
                self.webs.set_register(value, register);
                let promised_for = &mut self.promised_for[register as usize];
                *promised_for = (*promised_for).max(self.ranges[value].from);
                self.promise(value, register);
            }
        }
        request.with_value_in(first + own)
    }

    /// Whether registers can be had until then without breaking a promise or costing a wait.
    #[inline]
    fn may_borrow(&self, first: Register, len: u32, until: Position) -> bool {
        (first as usize..(first + len) as usize).all(|register| {
            let promised_for = self.promised_for[register];
            (promised_for < self.now || promised_for >= until) && self.busy_until[register] <= self.now
        })
    }

    /// A register in the bank after that of the last result, if that takes hardly any more of the file.
    #[inline]
    fn in_next_bank(&self, starts: RegisterSet, len: u32, until: Position) -> Option<Register> {
        let banks = Some(self.limits.banks).filter(|banks| *banks > 1 && len == 1)?;
        let end = self.out.used[self.file as usize].end() + banks;
        let mut in_bank = ((self.last_home + 1) % banks..end).step_by(banks as usize);
        in_bank.find(|register| starts.contains(*register) && self.may_borrow(*register, 1, until))
    }

    #[inline]
    fn lowest(&self, starts: RegisterSet, len: u32, until: Position) -> Option<Register> {
        let least_busy = || starts.iter().min_by_key(|first| self.busy_until[*first as usize].max(self.now));
        starts.iter().find(|first| self.may_borrow(*first, len, until)).or_else(least_busy)
    }
}
