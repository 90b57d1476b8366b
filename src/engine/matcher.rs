//! Finds the first rule that fits an instruction, and applies it.

use super::cx::{Cx, Event, Focus};
use crate::builtin::property;
use crate::mir::{Flags, Inst, InstId, Operand};
use crate::primitives::Shape;
use crate::rules::tables::{Arg, Entry, Filter, FragmentId, Opcode, OpcodeDef, ROOT_SLOTS, Slot, Span, Step, Tables};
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
        let declared: usize = inst.results.min(self.tables[inst.opcode].results.into()).into();
        let slots: &mut [Operand] = &mut self.slots[self.base..self.base + ROOT_SLOTS];
        if declared == inst.results.into() {
            slots.iter_mut().zip(operands).for_each(|(slot, operand)| *slot = *operand);
        } else {
            let shown = operands[..declared].iter().chain(&operands[inst.results.into()..]);
            slots.iter_mut().zip(shown).for_each(|(slot, operand)| *slot = *operand);
        }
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
        let (outer, first_late): (usize, usize) = (self.base, self.late.len());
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
        let entry: Option<Entry> =
            self.as_expansion(|cx| cx.find(&cx.tables[opcode], cx.tables.entries_of(opcode, cx.stage), state));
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

    /// Loads the root only once a rule has steps to run, as most legal instructions need none.
    #[inline]
    fn find(&mut self, def: &OpcodeDef, entries: Span, state: u8) -> Option<Entry> {
        let (tables, inst): (&Tables, &Inst) = (self.tables, &self.f[self.focus.root]);
        let operands: &[Operand] = inst.operands.of(&self.f.operands);
        let further_results: usize = inst.results.saturating_sub(def.results.into()).into();
        let probe = |slot: Slot| -> (u64, u8) {
            let index: usize = usize::from(slot) + if slot < def.results { 0 } else { further_results };
            match operands.get(index) {
                Some(Operand::Reg { reg, .. }) => (self.f[*reg].shape.bit(), self.f[*reg].bank.bit()),
                _ => (u64::MAX, u8::MAX),
            }
        };
        let ((shape0, bank0), (shape1, bank1)): ((u64, u8), (u64, u8)) = (probe(def.probes[0]), probe(def.probes[1]));
        // For common types, a filter has said all that a step on a probed operand could.
        let is_exact: bool = (shape0 | shape1) & Shape::RARE.bit() == 0;
        let is_settled = |step: &&Step| matches!(step, Step::HasKind(slot, _) if is_exact && def.probes.contains(slot));
        let mut is_loaded: bool = false;
        for (index, Filter(shapes, banks, wanted, needs)) in entries.of(&tables.filters).iter().enumerate() {
            let fits: bool = (shapes[0] & shape0 != 0)
                & (shapes[1] & shape1 != 0)
                & (banks[0] & bank0 != 0)
                & (banks[1] & bank1 != 0);
            if !fits || wanted & !state != 0 || !self.has(*needs) {
                continue;
            }
            let entry: &Entry = &tables.entries[entries.0 as usize + index];
            let steps: &[Step] = entry.matching.of(&tables.steps);
            let steps: &[Step] = &steps[steps.iter().take_while(is_settled).count()..];
            if steps.is_empty() && entry.emit.1 == 0 {
                return Some(*entry);
            }
            if !std::mem::replace(&mut is_loaded, true) {
                self.load_root();
            }
            if self.all_hold(steps) {
                return Some(*entry);
            }
        }
        None
    }

    /// Runs matching steps. If one fails, undoes the others.
    fn all_hold(&mut self, steps: &[Step]) -> bool {
        let (first_late, memory): (usize, Span) = (self.late.len(), self.focus.memory);
        let matches: bool = steps.iter().all(|step| self.holds(step));
        if !matches {
            self.late.truncate(first_late);
            self.focus.memory = memory;
        }
        matches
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
    #[inline(always)]
    pub(super) fn holds(&mut self, step: &Step) -> bool {
        let tables = self.tables;
        match *step {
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

    #[inline(never)]
    fn enter_fragment(&mut self, fragment: FragmentId, value: Operand, first: Slot) -> bool {
        let (outer, tables): (usize, _) = (self.base, self.tables);
        self.base += usize::from(first);
        self.store(0, value);
        let source: Option<Opcode> = value.reg().and_then(|reg| self.def(reg)).map(|def| self.f[def].opcode);
        let case: Option<&Entry> = tables[fragment].cases.of(&tables.entries).iter().find(|case| {
            let steps: &[Step] = case.matching.of(&tables.steps);
            let is_ruled_out: bool =
                matches!(steps, [Step::Open { value: 0, opcode, .. }, ..] if Some(*opcode) != source);
            !is_ruled_out && self.has(case.needs) && self.all_hold(steps)
        });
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
                Step::Call(native, ..) if !self.all_hold(std::slice::from_ref(step)) => {
                    return self.fail(format!("`{}` cannot handle it", tables.name(tables[native].name)));
                }
                Step::Call(..) => {}
                _ => _ = self.all_hold(std::slice::from_ref(step)),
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
