//! Applies the first rule that fits an instruction, and keeps account of what goes wrong.

use std::any::Any;
use std::ops::{Deref, DerefMut};

use super::matcher::{Frame, staying_entry};
use super::walk::PhiInput;
use super::{Build, Direction, Event, Failure, Log, MirBuilder, NativeFn, NearMiss, Policy, Site};
use crate::analysis::{Cfg, Divergence};
use crate::mir::text::print::inst_text;
use crate::mir::{Function, InstId, Operand, VReg, ops};
use crate::tables::builtin::op;
use crate::tables::{Bank, ClassId, Entry, Form, RuleId, State};
use crate::target::Subtarget;

/// Rules may expand what other rules built, this many deep.
const MAX_DEPTH: usize = 96;
/// A pass may add this many operands to a function.
const MAX_GROWTH: usize = 4 << 20;
/// And this many for each that it started with.
const MAX_GROWTH_FACTOR: usize = 8;

/// A walk over a function that is driven by rules.
pub trait Pass: Any {
    fn policy(&self) -> Policy;

    /// Deals with the root, which may be an instruction that a rule has built. So calls nest, and take `&self`.
    fn visit(&self, cx: &mut Rewriter<'_>, inst: InstId);
}

/// What every pass is given besides its function.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub target: &'a Subtarget<'a>,
    pub cfg: &'a Cfg,
    pub divergence: &'a Divergence,
    pub natives: &'a [NativeFn],
    /// Whether to verify each instruction that a rule builds.
    pub verifies_rules: bool,
}

/// What the rules have done with the root.
#[derive(Clone, Copy, Debug)]
pub enum Applied<'a> {
    /// No rule fits. The root is the caller's to place.
    None,
    /// The rule leaves it as it is. The root is the caller's to place.
    Stays(&'a Entry),
    /// It has become a machine instruction, which is the caller's to place.
    Rebuilt,
    /// An action has placed it, or the rule has failed.
    Placed,
    /// It is gone.
    Replaced,
}

pub struct Rewriter<'a> {
    pub(super) site: Site<'a>,
    pub(super) pass: &'a dyn Pass,
    log: &'a mut Log,
    /// The input's next instruction in this block, in a walk down.
    pub upcoming: Option<InstId>,
    pub(super) phi_inputs: Vec<PhiInput>,
    pub(super) verifies_rules: bool,
    /// Serves the next match. A rule that is building keeps its own.
    pub(super) frame: Box<Frame>,
    #[allow(clippy::vec_box, reason = "frames change places, which must not copy them")]
    spare_frames: Vec<Box<Frame>>,
    /// The rules being applied, outermost first. `None` stands for Rust that builds outside any rule.
    active: Vec<Option<RuleId>>,
    /// The function may grow to this many operands.
    budget: usize,
}

impl<'a> Deref for Rewriter<'a> {
    type Target = Site<'a>;

    #[inline(always)]
    fn deref(&self) -> &Site<'a> {
        &self.site
    }
}

impl DerefMut for Rewriter<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.site
    }
}

impl<'a> Build<'a> for Rewriter<'a> {
    #[inline(always)]
    fn builder(&mut self) -> &mut MirBuilder<'a> {
        &mut self.site.builder
    }

    #[inline]
    fn submit(&mut self, inst: InstId) {
        let outer = (self.root, self.origin);
        self.enter(inst);
        self.pass.visit(self, inst);
        (self.site.root, self.origin) = outer;
    }
}

impl<'a> Rewriter<'a> {
    pub fn new(function: &'a mut Function, context: Context<'a>, pass: &'a dyn Pass, log: &'a mut Log) -> Rewriter<'a> {
        let Context { target, cfg, divergence, natives, verifies_rules } = context;
        let budget = (MAX_GROWTH + function.operands.len() * MAX_GROWTH_FACTOR).min(u32::MAX as usize / 2);
        let (mut builder, policy) = (MirBuilder::new(function, target), pass.policy());
        builder.direction = policy.direction;
        Rewriter {
            site: Site {
                builder,
                cfg,
                divergence,
                policy,
                root: InstId::default(),
                natives,
                known: Default::default(),
            },
            pass,
            log,
            upcoming: None,
            phi_inputs: Vec::new(),
            verifies_rules,
            frame: Box::default(),
            spare_frames: Vec::new(),
            active: Vec::new(),
            budget,
        }
    }

    /// The pass's own state, for an action that belongs to that pass.
    pub fn pass<P: Pass>(&self) -> Option<&'a P> {
        (self.pass as &dyn Any).downcast_ref()
    }

    #[inline(always)]
    pub fn apply_rules(&mut self, state: State) -> Applied<'a> {
        let matcher = self.tables.matcher(self.origin.opcode, self.policy.rules);
        if matcher.nodes.is_empty() {
            return Applied::None;
        }
        let Some(entry) = self.frame.find(&mut self.site, matcher, state) else { return Applied::None };
        if self.log.events.is_some() {
            self.record_rule(entry);
        }
        if entry.emit.is_empty() {
            Applied::Stays(entry)
        } else if entry.is_direct.get() && self.frame.deferred.is_empty() && !self.is_rebuilding_machine_code() {
            self.site.rebuild_directly(&self.frame, entry);
            Applied::Rebuilt
        } else {
            self.replace_root(entry)
        }
    }

    /// As `apply_rules`, for a pass that leaves most instructions as they are. The root's operands must be resolved.
    #[inline(always)]
    pub fn check_rules(&mut self, state: State) -> Applied<'a> {
        match staying_entry(self, self.tables.matcher(self.origin.opcode, self.policy.rules), state) {
            Some(entry) if self.log.events.is_none() => Applied::Stays(entry),
            _ => self.apply_rules_out_of_line(state),
        }
    }

    #[inline(never)]
    fn apply_rules_out_of_line(&mut self, state: State) -> Applied<'a> {
        self.apply_rules(state)
    }

    /// Rules for machine instructions might rebuild each other's without end, so they must pass the limit on growth.
    #[inline(always)]
    fn is_rebuilding_machine_code(&self) -> bool {
        self.tables[self.origin.opcode].form() == Form::Machine
    }

    /// The rule that would apply to `inst` in this state. Nothing changes.
    pub fn peek_rule(&mut self, inst: InstId, state: State) -> Option<&'a Entry> {
        let (outer, stage) = ((self.root, self.origin), self.policy.rules);
        self.f.resolve_operands(inst);
        self.enter(inst);
        let matcher = self.tables.matcher(self.origin.opcode, stage);
        let entry = self.frame.find(&mut self.site, matcher, state);
        (self.site.root, self.origin) = outer;
        entry
    }

    #[inline(never)]
    fn replace_root(&mut self, entry: &Entry) -> Applied<'a> {
        let (root, placed) = (self.root, self.out.len());
        if self.may_expand().is_none() {
            self.place(root);
            return Applied::Placed;
        }
        self.active.push(Some(entry.rule));
        let mut frame = std::mem::replace(&mut self.frame, self.spare_frames.pop().unwrap_or_default());
        let built = self.build_result(&mut frame, entry);
        self.spare_frames.push(std::mem::replace(&mut self.frame, frame));
        let applied = match built {
            Some(Applied::Rebuilt) => Applied::Rebuilt,
            // An action may keep the root by placing it.
            _ if self.out.iter().skip(placed).chain(self.phis.last()).any(|inst| *inst == root) => Applied::Placed,
            Some(_) if self.has_new_results().is_some() => {
                self.f.erase(root);
                Applied::Replaced
            }
            _ => {
                self.place(root);
                Applied::Placed
            }
        };
        self.active.pop();
        applied
    }

    #[inline]
    fn may_expand(&mut self) -> Option<()> {
        if self.active.len() >= MAX_DEPTH {
            return self.fail("its rules expand each other without end");
        }
        self.room_to_grow()?;
        // After a failure the output is thrown away, so a runaway expansion need not be followed.
        (!self.has_failed() || !self.is_expanding() || !self.log.knows_of(self.origin.line)).then_some(())
    }

    /// Fails if something still needs a result of the root.
    fn has_new_results(&mut self) -> Option<()> {
        let mut results = self.f.results(self.root).iter().filter_map(|result| result.reg());
        let is_needed = results.any(|reg| self.f[reg].def == self.root && self.f[reg].uses > 0);
        if is_needed { self.fail("the rule left a result undefined") } else { Some(()) }
    }

    /// Gives a result of the root its value: another register, or a number.
    pub fn replace(&mut self, result: VReg, value: impl Into<Operand>) {
        let old = self.f[result];
        let value = match value.into() {
            value @ (Operand::Reg { .. } | Operand::Phys { .. }) => value,
            number => self.literal(old.ty, number).into(),
        };
        let is_free =
            |new: VReg| old.class == ClassId::NONE && (old.bank == Bank::None || old.bank == self.f[new].bank);
        // On the way up, the uses have been dealt with already, and need a register of their own class.
        let may_alias = self.direction == Direction::Down;
        match value.whole_reg().map(|reg| self.f.resolve(reg)) {
            Some(new) if new == self.f.resolve(result) => {}
            Some(new) if may_alias && old.ty != self.ty(new) => {
                self.fail::<()>(format!("a rule gave a `{}` for its `{}` result", self.ty(new), old.ty));
            }
            Some(new) if may_alias && is_free(new) => self.f.alias(result, new),
            _ => self.emit(op::COPY, ops![result], &[value]),
        }
    }

    /// Whether a rule of this pass has built the instruction in hand.
    pub fn is_expanding(&self) -> bool {
        !self.active.is_empty()
    }

    /// How many rules are being applied, one within another.
    pub fn depth(&self) -> usize {
        self.active.len()
    }

    /// Runs Rust that builds instructions outside any rule, so that the pass sees them as new.
    pub fn as_expansion<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        self.active.push(None);
        let outcome = build(self);
        self.active.pop();
        outcome
    }

    /// Fails if the function has outgrown its limit. An action whose work is more than linear asks as it goes.
    #[inline]
    pub fn room_to_grow(&mut self) -> Option<()> {
        if self.f.operands.len() < self.budget { Some(()) } else { self.fail("the function has grown too large") }
    }

    pub fn has_failed(&self) -> bool {
        !self.log.failures.is_empty()
    }

    /// Gives up on the root, for a reason that a remark will show. Returns `None`, for an action to pass on.
    #[cold]
    pub fn fail<T>(&mut self, cause: impl Into<String>) -> Option<T> {
        if !self.log.knows_of(self.origin.line) {
            self.record_failure(Some(cause.into()), Vec::new());
        }
        None
    }

    /// Records that no rule fits the root, and leaves the root in place.
    #[cold]
    pub fn reject(&mut self, state: State) {
        let root = self.root;
        if !self.log.knows_of(self.origin.line) {
            let nearest = self.frame.nearest_rules(&mut self.site, state);
            self.record_failure(None, nearest);
        }
        self.place(root);
    }

    fn record_failure(&mut self, cause: Option<String>, nearest: Vec<NearMiss>) {
        let is_live = self.f.insts.contains_key(self.root);
        let instruction = if is_live { inst_text(self.f, self.tables, self.root) } else { String::new() };
        let (stage, line, through) =
            (self.policy.rules, self.origin.line, self.active.iter().flatten().copied().collect());
        let has_no_rule = is_live && cause.is_none() && nearest.is_empty();
        let advice = has_no_rule.then(|| super::advice::missing_rule(self.f, self.tables, self.root, stage));
        self.log.failures.push(Failure { stage, line, instruction, cause, through, nearest, advice });
    }

    #[cold]
    fn record_rule(&mut self, entry: &Entry) {
        let instruction = inst_text(self.f, self.tables, self.root);
        let event = Event::Applied { stage: self.policy.rules, line: self.origin.line, rule: entry.rule, instruction };
        self.log.events.get_or_insert_default().push(event);
    }

    /// Notes a cost for `-pass-remarks-analysis`. The message is made only if someone listens.
    pub fn note(&mut self, name: &'static str, message: impl FnOnce(&Site<'_>) -> String) {
        if let Some(events) = &mut self.log.events {
            let site = &self.site;
            events.push(Event::Cost { stage: site.policy.rules, line: site.origin.line, name, message: message(site) });
        }
    }
}
