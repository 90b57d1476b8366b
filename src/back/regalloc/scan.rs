//! Walks the blocks in order, and keeps track of what each register of one file holds.

use super::assignment::{Assignment, Edit, Eviction, Place, Store, Transfer};
use super::code::{Code, Position};
use super::limits::Limits;
use super::ranges::Ranges;
use super::set::{REGISTERS, Register, RegisterSet};
use super::webs::Webs;
use crate::analysis::{Cfg, Rank};
use crate::back::values::{File, Value};
use crate::tables::Span;

/// The step at this position needs more registers at once than the file has.
#[derive(Clone, Copy, Debug)]
pub struct NoRoom(pub Position);

#[derive(Clone, Copy, Debug)]
pub struct Held {
    pub value: Value,
    pub register: Register,
}

/// What the registers hold at the two ends of a block.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ends {
    pub entry: Span<Held>,
    pub exit: Span<Held>,
    pub read_by_terminators: RegisterSet,
}

pub struct Scan<'a> {
    pub code: &'a mut Code,
    pub cfg: &'a Cfg,
    pub ranges: &'a Ranges,
    pub webs: &'a mut Webs,
    pub out: &'a mut Assignment,
    pub file: File,
    pub limits: Limits,
    pub block: Rank,
    pub now: Position,
    pub holders: [Value; REGISTERS as usize],
    pub held: RegisterSet,
    /// What the step reads. No move before it may write these, whether they hold a value or not.
    pub locked: RegisterSet,
    /// What the step writes, or will fill with a fixed operand. No value is moved there to make room.
    pub taken: RegisterSet,
    /// Where a value that has been promised the register is defined. One that dies by then may borrow it.
    pub promised_for: [Position; REGISTERS as usize],
    /// Before this, writing the register again would cost a wait.
    pub busy_until: [Position; REGISTERS as usize],
    /// The step of the load that has written the register last, or 0.
    pub loaded_at: [Position; REGISTERS as usize],
    /// The latest load whose result has been read. Those before it have mostly come back too.
    pub awaited: Position,
    /// The register of the value that was defined last.
    pub last_home: Register,
    /// What the run of loads that ends before `clause_end` reads.
    pub clause_reads: RegisterSet,
    pub clause_end: Position,
    /// Each step that needs `vcc`, with where the value for it is defined. The next one is last.
    pub vcc_needs: Vec<std::ops::Range<Position>>,
    /// By rank.
    pub ends: Vec<Ends>,
    pub layouts: Vec<Held>,
}

impl<'a> Scan<'a> {
    pub fn new(problem: &'a mut super::Problem<'_>, file: File, limits: Limits) -> Scan<'a> {
        let super::Problem { code, cfg, ranges, webs, out } = problem;
        Scan {
            vcc_needs: super::choose::vcc_needs(code, ranges, file),
            ends: vec![Ends::default(); code.blocks.len()],
            code,
            cfg,
            ranges,
            webs,
            out,
            file,
            limits,
            block: 0,
            now: 0,
            holders: [Value::UNDEFINED; _],
            held: RegisterSet::EMPTY,
            locked: RegisterSet::EMPTY,
            taken: RegisterSet::EMPTY,
            promised_for: [0; _],
            busy_until: [0; _],
            loaded_at: [0; _],
            awaited: 0,
            clause_reads: RegisterSet::EMPTY,
            clause_end: 0,
            last_home: 0,
            layouts: Vec::new(),
        }
    }

    pub fn run(mut self) -> Result<(), NoRoom> {
        for block in 0..self.code.blocks.len() {
            let steps = self.code.blocks[block].steps.clone();
            (self.block, self.now) = (block as Rank, steps.start);
            self.enter_block();
            self.ends[block].entry = self.layout();
            for position in steps {
                (self.now, self.locked, self.taken) = (position, RegisterSet::EMPTY, RegisterSet::EMPTY);
                if self.code.steps[position as usize].files >> self.file as u8 & 1 != 0 {
                    self.step()?;
                }
            }
            self.ends[block].read_by_terminators = self.locked;
            self.place_skipping_phis();
            self.ends[block].exit = self.layout();
        }
        self.resolve_edges();
        self.load_layout(Span::default());
        Ok(())
    }

    fn layout(&mut self) -> Span<Held> {
        let held = self.held.iter().map(|register| Held { value: self.holders[register as usize], register });
        Span::append(&mut self.layouts, held)
    }

    pub fn load_layout(&mut self, layout: Span<Held>) {
        self.held.iter().for_each(|register| self.release(register));
        for index in layout.range() {
            let Held { value, register } = self.layouts[index];
            self.hold(value, register);
        }
    }

    #[inline]
    pub fn register_of(&self, value: Value) -> Option<Register> {
        self.out.values[value.index()].register.map(Register::from)
    }

    #[inline]
    pub fn home_of(&self, value: Value) -> Option<Register> {
        self.out.values[value.index()].home.map(Register::from)
    }

    /// Whether an instruction that touches the register would have to wait for a load.
    #[inline]
    pub fn is_loading(&self, register: Register) -> bool {
        self.loaded_at[register as usize] > self.awaited
    }

    #[inline]
    pub fn read(&mut self, register: Register) {
        self.locked.insert(register);
        self.awaited = self.awaited.max(self.loaded_at[register as usize]);
    }

    /// Where a live value can be had from.
    #[inline]
    pub fn place_of(&self, value: Value) -> Place {
        match (self.register_of(value), self.code.values[value].constant) {
            (Some(register), _) => Place::Register(register),
            (None, Some(number)) => Place::Constant(number),
            (None, None) => Place::Memory(value),
        }
    }

    #[inline]
    pub fn hold(&mut self, value: Value, register: Register) {
        self.holders[register as usize] = value;
        self.held.insert(register);
        self.out.values[value.index()].register = Some(register as u8);
    }

    #[inline]
    pub fn release(&mut self, register: Register) {
        let value = std::mem::take(&mut self.holders[register as usize]);
        self.held.remove(register);
        self.out.values[value.index()].register = None;
    }

    /// Releases the register of a value that has died, and keeps it for the next of its web.
    #[inline]
    pub fn retire(&mut self, value: Value) {
        if let Some(register) = self.register_of(value) {
            self.release(register);
            self.promise(value, register);
            let busy_until = &mut self.busy_until[register as usize];
            *busy_until = (*busy_until).max(self.now + self.limits.rest);
        }
    }

    #[inline]
    pub fn promise(&mut self, value: Value, register: Register) {
        if let Some(position) = self.webs.next_definition(value, self.now, self.ranges) {
            self.promised_for[register as usize] = position;
        }
    }

    /// Records the register that a value is defined in.
    #[inline]
    pub fn set_home(&mut self, value: Value, register: Register) {
        self.out.values[value.index()].home = Some(register as u8);
        self.out.used[self.file as usize].insert(register);
        self.webs.set_register(value, register);
        self.last_home = register;
    }

    /// Takes a live value out of its register.
    pub fn evict(&mut self, register: Register) {
        let value = self.holders[register as usize];
        if self.code.values[value].constant.is_none() {
            self.spill(value, Store::AtDefinition);
        }
        self.release(register);
    }

    pub fn spill(&mut self, value: Value, store: Store) {
        if self.out.values[value.index()].store == Store::Never {
            self.out.values[value.index()].store = store;
            self.out.evictions.push(Eviction { value, at: self.now, available: self.limits.general.len() });
        }
    }

    /// Copies a value to a register that holds none. If it `moves`, that is its register from now on.
    pub fn fetch(&mut self, value: Value, to: Register, moves: bool) {
        let from = self.place_of(value);
        self.emit(Transfer::Copy { to: Place::Register(to), from });
        self.out.used[self.file as usize].insert(to);
        if moves {
            self.register_of(value).into_iter().for_each(|old| self.release(old));
            self.hold(value, to);
        }
    }

    pub fn swap(&mut self, a: Register, b: Register) {
        self.emit(Transfer::Swap(a, b));
        let (in_a, in_b) = (self.holders[a as usize], self.holders[b as usize]);
        self.hold(in_a, b);
        self.hold(in_b, a);
    }

    fn emit(&mut self, transfer: Transfer) {
        self.out.edits.push(Edit { at: self.now, file: self.file, transfer });
    }
}
