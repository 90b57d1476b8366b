//! Decides what the registers hold where a block starts.
//!
//! A block takes over the state of one predecessor. If lanes skip to it, that is the one they come from, since no code
//! can run on their way.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::assignment::Store;
use super::code::PhiInput;
use super::scan::Scan;
use super::set::RegisterSet;
use crate::analysis::Rank;
use crate::back::values::Value;

type Phis = SmallVec<[Value; 16]>;

impl Scan<'_> {
    pub fn enter_block(&mut self) {
        let (block, skipped_from) = (self.block, self.code.blocks[self.block as usize].skipped_from);
        let earlier = self.cfg.predecessors.of(block).iter().copied().rfind(|from| *from < block);
        let Some(from) = skipped_from.or(earlier) else { return };
        if from + 1 != block {
            self.load_layout(self.ends[from as usize].exit);
        }
        (self.locked, self.taken) = (RegisterSet::EMPTY, RegisterSet::EMPTY);
        let is_header = self.cfg.predecessors.of(block).last().is_some_and(|last| *last >= block);
        if skipped_from.is_none() {
            self.inherit_registers(from, block, is_header);
        }
        let live: RegisterSet = self.own_live_ins().filter_map(|value| self.register_of(value)).collect();
        (self.held - live).iter().for_each(|register| self.retire(self.holders[register as usize]));
        let mut homeless = Phis::new();
        for phi in self.live_phis(block) {
            match self.home_of(phi) {
                Some(register) => self.hold_phi(phi, register),
                None => homeless.extend((self.out.values[phi.index()].store == Store::Never).then_some(phi)),
            }
        }
        let has_room = is_header && self.relieve_loop();
        for phi in homeless {
            self.find_home(phi);
            self.home_of(phi).into_iter().for_each(|register| self.hold_phi(phi, register));
        }
        if skipped_from.is_none() && has_room {
            self.reload_for_loop();
        }
    }

    fn live_phis(&self, block: Rank) -> Phis {
        self.code.phis_of(block, self.file).filter(|phi| self.ranges[*phi].is_used).collect()
    }

    fn hold_phi(&mut self, phi: Value, register: u32) {
        self.hold(phi, register);
        self.locked.insert(register);
    }

    /// Gives each phi the register of its input, if that input dies on the edge.
    fn inherit_registers(&mut self, from: Rank, to: Rank, needs_tuples: bool) {
        let mut heirs = Phis::new();
        let inputs: SmallVec<[PhiInput; 16]> = self.code.phi_inputs_on(from, to, self.file).collect();
        let mut claimed = RegisterSet::EMPTY;
        for PhiInput { phi, value } in inputs {
            if let Some(register) = self.register_of(value)
                && self.ranges[phi].is_used
                && !self.ranges.is_live_in(to, value)
                && !claimed.contains(register)
                && self.limits.general.contains(register)
            {
                claimed.insert(register);
                self.set_home(phi, register);
                heirs.push(phi);
            }
        }
        // Before a loop, moves are cheaper than in it.
        heirs.retain(|phi| needs_tuples && self.is_out_of_place(*phi));
        for phi in heirs {
            self.out.values[phi.index()].home = None;
            self.webs.forget_register(phi);
        }
    }

    /// Whether a phi's home is at odds with the tuple that it is used in.
    fn is_out_of_place(&self, phi: Value) -> bool {
        let Some((member, home)) = self.code.tuple_of(phi).zip(self.home_of(phi)) else { return false };
        let tuple = &self.code.slots[member.slot as usize];
        let first = home.checked_sub(member.index.into()).filter(|first| first.is_multiple_of(tuple.align.into()));
        let is_sibling =
            |value: Value| self.ranges[value].from == self.now && self.code.values[value].block == self.block;
        let is_astray = |(register, value): (u32, &Value)| {
            let occupant =
                self.holders.get(register as usize).filter(|occupant| self.ranges.is_live_in(self.block, **occupant));
            is_sibling(*value) && self.home_of(*value).map_or(occupant.is_some(), |home| home != register)
        };
        first.is_none_or(|first| (first..).zip(self.code.values_of(tuple)).any(is_astray))
    }

    /// Gives a phi a register that is not locked, or else a spill slot.
    fn find_home(&mut self, phi: Value) {
        match self.spare_register(phi, self.limits.general - self.locked, RegisterSet::EMPTY) {
            Some(register) => self.set_home(phi, register),
            None => self.spill(phi, Store::OnEdges),
        }
    }

    /// At the end of a block that switches lanes off, chooses where they keep their inputs to the phis that they skip to.
    /// The other lanes may use those registers meanwhile.
    pub fn place_skipping_phis(&mut self) {
        let Some(to) = self.code.blocks[self.block as usize].skips_to else { return };
        self.inherit_registers(self.block, to, false);
        let inputs = self.code.phi_inputs_on(self.block, to, self.file).map(|input| input.phi);
        let mut phis: Phis = inputs.filter(|phi| self.ranges[*phi].is_used).collect();
        phis.sort_by_key(|phi| self.home_of(*phi).is_none());
        for phi in phis {
            if self.home_of(phi).is_none() {
                self.find_home(phi);
            }
            if let Some(register) = self.home_of(phi) {
                self.locked.insert(register);
                self.promise(phi, register);
            }
        }
    }

    /// Evicts what a loop only carries through, until its own values fit. Tells whether that has been needed, and enough.
    fn relieve_loop(&mut self) -> bool {
        let capacity = self.limits.general.len();
        let cycle = self.cfg.cycle_of(self.block).map(|cycle| &self.cfg.cycles[cycle as usize]);
        let is_tight = !self.out.evictions.is_empty() || self.ranges.most[self.file as usize] > capacity;
        let Some(cycle) = cycle.filter(|_| is_tight) else { return false };
        let in_blocks = &self.ranges.in_block[cycle.header as usize..=cycle.last as usize];
        let mut pressure = in_blocks.iter().map(|pressure| pressure[self.file as usize]).max().unwrap_or(0);
        let steps = self.cycle_steps();
        let mut idle: Vec<Value> = self.own_live_ins().filter(|value| !self.is_used_in(*value, &steps)).collect();
        idle.sort_by_cached_key(|value| (self.register_of(*value).is_some(), Reverse(self.distance(*value, &steps))));
        for value in idle {
            match self.register_of(value) {
                Some(_) if pressure <= capacity => break,
                Some(register) => self.evict(register),
                None => {}
            }
            pressure = pressure.saturating_sub(1);
        }
        pressure <= capacity
    }

    /// Reloads what a loop uses before it, and not in each round.
    fn reload_for_loop(&mut self) {
        let steps = self.cycle_steps();
        let is_wanted = |value: &Value| self.register_of(*value).is_none() && self.is_used_in(*value, &steps);
        for value in self.own_live_ins().filter(is_wanted).collect::<Vec<_>>() {
            if let Some(register) = self.choose(&[value], 1, self.limits.general - self.held, None) {
                self.hold(value, register);
                self.out.used[self.file as usize].insert(register);
            }
        }
    }

    fn own_live_ins(&self) -> impl Iterator<Item = Value> {
        self.ranges.live_in(self.block).filter(|value| self.code.values[*value].file == self.file)
    }
}
