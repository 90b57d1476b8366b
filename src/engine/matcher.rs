//! Finds the first rule that fits an instruction, and applies it.

use super::cx::{Cx, Event, Focus};
use crate::builtin::property;
use crate::mir::{Flags, Inst, InstId, Operand, RegInfo};
use crate::rules::tables::{Arg, Entry, Filter, FragmentId, Opcode, OpcodeDef, ROOT_SLOTS, Slot, Span, Step};
use crate::text::print::inst_text;

const FRAME: usize = Slot::MAX as usize + 1;
/// Rules may expand what other rules built, this many deep.
const MAX_DEPTH: usize = 96;

impl Cx<'_> {
    /// Makes `inst` the root, and gives the focus to restore afterwards.
    #[inline]
    pub fn enter(&mut self, inst: InstId) -> Focus {
        let Inst { flags, memory, line, suffix, .. } = self.f[inst];
        std::mem::replace(&mut self.focus, Focus { root: inst, flags, memory, line, suffix })
    }

    /// Fills the first slots with the root's operands, and gives the frame's start to restore afterwards.
    #[inline]
    pub(super) fn load_root(&mut self) -> usize {
        let outer: usize = std::mem::replace(&mut self.base, self.active.len() * FRAME);
        if self.slots.len() < self.base + FRAME {
            self.slots.resize(self.base + FRAME, Operand::None);
        }
        let inst: &Inst = &self.f[self.focus.root];
        let operands: &[Operand] = inst.operands.of(&self.f.operands);
        let declared: usize = usize::from(self.tables[inst.opcode].results.min(inst.results.min(255) as u8));
        let shown = operands[..declared].iter().chain(&operands[inst.results.into()..]);
        self.slots[self.base..self.base + ROOT_SLOTS]
            .iter_mut()
            .zip(shown)
            .for_each(|(slot, operand)| *slot = *operand);
        outer
    }

    /// Applies the first rule that fits the root, and gives it.
    ///
    /// If the rule has a replacement, the root is gone afterwards. Otherwise it is the caller's to place.
    #[inline]
    pub fn apply_rules(&mut self, state: u8) -> Option<Entry> {
        let opcode: Opcode = self.f[self.focus.root].opcode;
        let entries: Span = self.tables.entries_of(opcode, self.stage);
        if entries.1 == 0 {
            return None;
        }
        let (outer, first_late): (usize, usize) = (self.load_root(), self.late.len());
        let entry: Option<Entry> = self.find(&self.tables[opcode], entries, state);
        if let Some(entry) = entry {
            if self.log.events.is_some() {
                self.record_rule(entry);
            }
            if entry.emit.1 > 0 {
                self.replace_root(entry, first_late);
            }
        }
        self.late.truncate(first_late);
        self.base = outer;
        entry
    }

    /// The rule that would apply to `inst` in this state. Nothing changes.
    pub fn peek_rule(&mut self, inst: InstId, state: u8) -> Option<Entry> {
        let (focus, opcode, first_late): (Focus, Opcode, usize) =
            (self.enter(inst), self.f[inst].opcode, self.late.len());
        let outer: usize = self.base;
        let entry: Option<Entry> = self.as_expansion(|cx| {
            cx.load_root();
            cx.find(&cx.tables[opcode], cx.tables.entries_of(opcode, cx.stage), state)
        });
        self.late.truncate(first_late);
        (self.base, self.focus) = (outer, focus);
        entry
    }

    #[cold]
    fn record_rule(&mut self, entry: Entry) {
        let instruction: String = inst_text(self.f, self.tables, self.focus.root);
        let event: Event = Event::Applied { stage: self.stage, line: self.focus.line, rule: entry.rule, instruction };
        self.log.events.get_or_insert_default().push(event);
    }

    #[inline]
    fn find(&mut self, def: &OpcodeDef, entries: Span, state: u8) -> Option<Entry> {
        let probe = |slot: Slot| -> (u64, u8) {
            let info: Option<&RegInfo> = self.slot(slot).reg().filter(|_| def.operands.1 > 0).map(|reg| &self.f[reg]);
            info.map_or((u64::MAX, u8::MAX), |info| (info.shape.bit(), info.bank.bit()))
        };
        let [(shape0, bank0), (shape1, bank1)]: [(u64, u8); 2] = def.probes.map(probe);
        let tables = self.tables;
        for (Filter(shapes, banks, wanted, needs), entry) in
            entries.of(&tables.filters).iter().zip(entries.of(&tables.entries))
        {
            let fits: bool = (shapes[0] & shape0 != 0)
                & (shapes[1] & shape1 != 0)
                & (banks[0] & bank0 != 0)
                & (banks[1] & bank1 != 0);
            if fits && wanted & !state == 0 && self.has(*needs) && self.first_mismatch(entry.matching).is_none() {
                return Some(*entry);
            }
        }
        None
    }

    /// Runs matching steps. If one fails, undoes the others and gives its index.
    #[inline]
    pub(super) fn first_mismatch(&mut self, steps: Span) -> Option<usize> {
        let (first_late, memory): (usize, Span) = (self.late.len(), self.focus.memory);
        let failed: usize = steps.of(&self.tables.steps).iter().position(|step| !self.holds(*step))?;
        self.late.truncate(first_late);
        self.focus.memory = memory;
        Some(failed)
    }

    #[inline]
    pub(super) fn store(&mut self, slot: Slot, value: Operand) {
        self.slots[self.base + usize::from(slot)] = value;
    }

    #[inline]
    fn only(&self, args: Span) -> Operand {
        self.evaluate(self.tables.args[args.0 as usize])
    }

    /// Runs a step that builds nothing itself.
    #[inline]
    pub(super) fn holds(&mut self, step: Step) -> bool {
        let tables = self.tables;
        match step {
            Step::HasKind(slot, kind) => {
                self.slot(slot).reg().is_some_and(|reg| self.target.reg_is(&self.f[self.f.resolve(reg)], kind))
            }
            Step::HasInputs(count) => self.f.inputs(self.focus.root).len() == count.into(),
            Step::Open { value, opcode, result, inputs, to } => {
                self.open(self.slot(value), opcode, result, inputs, to).is_some()
            }
            Step::UsedOnce(slot) => self.slot(slot).reg().is_some_and(|reg| self.is_used_once(reg)),
            Step::Constant(slot, to) => {
                let value: Operand = self.slot(slot);
                value
                    .reg()
                    .map_or(value.int(), |reg| self.constant_of(reg))
                    .map(|number| self.store(to, number.into()))
                    .is_some()
            }
            Step::Equals(slot, wanted) => self.is_same(self.slot(slot), self.only(wanted)),
            Step::Test(native, args, expected) => {
                (self.natives[usize::from(native.0)](self, args.of(&tables.args)) == Some(Operand::Imm(1))) == expected
            }
            Step::Call(native, args, to) => self.natives[usize::from(native.0)](self, args.of(&tables.args))
                .map(|value| self.store(to, value))
                .is_some(),
            Step::Enter(fragment, value, first) => self.enter_fragment(fragment, self.slot(value), first),
            Step::Move(value, to) => {
                self.store(to, self.only(value));
                true
            }
            Step::Build { .. } | Step::Yield(..) => false,
        }
    }

    #[inline]
    fn open(&mut self, value: Operand, opcode: Opcode, result: u8, inputs: u8, to: Slot) -> Option<()> {
        let reg = self.source(value.whole_reg()?);
        let def: InstId = self.f.def_of(reg).filter(|def| self.f[*def].opcode == opcode)?;
        if self.result(def, result.into()) != Some(reg)
            || self.f.inputs(def).len() != inputs.into()
            || !self.may_fold(def)
        {
            return None;
        }
        if self.f[def].memory.1 > 0 && self.focus.memory.1 == 0 {
            self.focus.memory = self.f[def].memory;
        }
        let first: usize = self.base + usize::from(to);
        self.slots[first] = reg.into();
        self.slots[first + 1..=first + usize::from(inputs)].copy_from_slice(self.f.inputs(def));
        Some(())
    }

    fn enter_fragment(&mut self, fragment: FragmentId, value: Operand, first: Slot) -> bool {
        let (outer, tables): (usize, _) = (self.base, self.tables);
        self.base += usize::from(first);
        self.store(0, value);
        let case: Option<&Entry> = tables[fragment]
            .cases
            .of(&tables.entries)
            .iter()
            .find(|case| self.has(case.needs) && self.first_mismatch(case.matching).is_none());
        self.late.extend(case.filter(|case| case.emit.1 > 0).map(|case| (case.emit, self.base)));
        self.base = outer;
        case.is_some()
    }

    fn replace_root(&mut self, entry: Entry, first_late: usize) {
        let (root, base): (InstId, usize) = (self.focus.root, self.base);
        let has_room: bool = self.active.len() < MAX_DEPTH && self.f.operands.len() < self.budget;
        // After a failure the output is thrown away, so a runaway expansion need not be followed.
        if !has_room || (self.has_failed() && self.is_expanding() && self.is_known_failure()) {
            let limit: &str = if self.active.len() < MAX_DEPTH {
                "the function has grown too large"
            } else {
                "its rules expand each other without end"
            };
            self.fail::<()>(limit);
            return self.place(root);
        }
        self.active.push(entry.rule);
        let mut is_done: bool = true;
        for index in first_late..self.late.len() {
            let steps: Span;
            (steps, self.base) = self.late[index];
            is_done = is_done && self.run(steps).is_some();
        }
        self.base = base;
        is_done = is_done && self.run(entry.emit).is_some();
        let is_defined = |result: &Operand| -> bool {
            result.reg().is_none_or(|reg| self.f[reg].def != root || self.f[reg].uses == 0)
        };
        // An action may keep the root by placing it.
        let is_kept: bool = self.is_placed(root);
        if is_done && !is_kept && !self.f.results(root).iter().all(is_defined) {
            is_done = self.fail("the rule left a result undefined").unwrap_or(false);
        }
        self.active.pop();
        match (is_done, is_kept) {
            (_, true) => {}
            (true, false) => self.f.erase(root),
            (false, false) => self.place(root),
        }
    }

    /// Runs the steps of a rule's result.
    fn run(&mut self, steps: Span) -> Option<()> {
        let tables = self.tables;
        let mut steps: std::slice::Iter<'_, Step> = steps.of(&tables.steps).iter();
        while let Some(step) = steps.next() {
            match *step {
                Step::Build { needs, .. } if !self.has(needs) => {}
                Step::Build { opcode, args, results, to, manner, skip, .. } => {
                    let (results, inputs): (&[Arg], &[Arg]) = args.of(&tables.args).split_at(results.into());
                    self.build_step(opcode, results, inputs, to, manner)?;
                    steps = steps.as_slice()[skip.into()..].iter();
                }
                Step::Yield(index, value) => match (self.slot(index), self.only(value)) {
                    (_, Operand::None) => {}
                    (Operand::Reg { reg, .. }, value) => self.replace(reg, value),
                    _ => {}
                },
                Step::Call(native, ..) if !self.holds(*step) => {
                    return self.fail(format!("`{}` cannot handle it", tables.name(tables[native].name)));
                }
                Step::Call(..) => {}
                other => _ = self.holds(other),
            }
        }
        Some(())
    }

    /// The flags that a new instruction takes from the root.
    #[inline]
    pub(super) fn inherited_flags(&self, opcode: Opcode) -> Flags {
        if self.tables.is(opcode, property::FLOAT) {
            self.focus.flags.and(Flags::FAST_MATH.or(Flags::NO_FP_EXCEPT))
        } else {
            Flags::NONE
        }
    }
}
