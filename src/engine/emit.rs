//! Builds what a rule's result says, step by step.

use smallvec::SmallVec;

use super::build::Operands;
use super::matcher::Frame;
use super::value::Parameter;
use super::{Applied, Build, NativeFn, Rewriter, Site, Value};
use crate::mir::text::print::inst_text;
use crate::mir::verify::InstVerifier;
use crate::mir::{Flags, InstId, Operand, RegFlags};
use crate::tables::builtin::op;
use crate::tables::{
    Arg, BuildFlags, Entry, Form, Opcode, OpcodeDef, PackedArg, PackedStep, PhysReg, Role, Slot, Span, Step, Ty,
};

/// A step that builds one instruction.
#[derive(Clone, Copy)]
struct Recipe<'a> {
    opcode: Opcode,
    def: &'a OpcodeDef,
    /// A description of each result.
    results: &'a [PackedArg],
    inputs: &'a [PackedArg],
    flags: BuildFlags,
}

impl<'a> Rewriter<'a> {
    /// Builds what the matched fragments yield, and then the entry's result. `None` if a step fails.
    #[inline(always)]
    pub(super) fn build_result(&mut self, frame: &mut Frame, entry: &Entry) -> Option<Applied<'a>> {
        for index in 0..frame.deferred.len() {
            frame.base = frame.deferred[index].base;
            let outcome = self.run(frame, frame.deferred[index].steps);
            frame.base = 0;
            outcome?;
        }
        self.run(frame, entry.emit)
    }

    fn run(&mut self, frame: &mut Frame, steps: Span<PackedStep>) -> Option<Applied<'a>> {
        let tables = self.tables;
        let mut steps = steps.of(&tables.steps);
        while let Some(step) = steps.split_off_first() {
            match step.get() {
                Step::Build { needs, .. } if !self.has(needs) => {}
                Step::Build { opcode, args, results, to, flags, skip, .. } => {
                    let (results, inputs) = args.of(&tables.args).split_at(results.into());
                    let recipe = Recipe { opcode, def: &tables[opcode], results, inputs, flags };
                    if flags.contains(BuildFlags::IN_PLACE) {
                        self.rebuild_root(frame, &recipe);
                        return Some(Applied::Rebuilt);
                    }
                    self.build_step(frame, &recipe, to)?;
                    steps = &steps[skip.into()..];
                }
                Step::Yield(index, value) => {
                    match (frame.slot(index).reg(), frame.only(self.target, value).operand()) {
                        (None, _) | (_, Operand::None) => {}
                        (Some(result), value) => self.replace(result, value),
                    }
                }
                Step::Call(native, args, to) => {
                    let call = frame.call(args.of(&tables.args));
                    let value = match self.natives[usize::from(native.0)] {
                        NativeFn::Query(query) => query(self, call),
                        NativeFn::Action(action) => action(self, call),
                    };
                    match value {
                        Some(value) => frame.store(to, value),
                        None => return self.fail(format!("`{}` cannot handle it", tables.name(tables[native].name))),
                    }
                }
                Step::Move(value, to) => frame.store(to, frame.only(self.target, value)),
                _ => {}
            }
        }
        Some(Applied::Replaced)
    }

    #[inline(never)]
    fn build_step(&mut self, frame: &mut Frame, recipe: &Recipe<'_>, to: Slot) -> Option<()> {
        let mut inputs = Operands::new();
        recipe.inputs.iter().for_each(|arg| inputs.push(frame.evaluate(self.target, arg).operand()));
        if let (op::G_CONSTANT | op::G_FCONSTANT | op::G_IMPLICIT_DEF, [shape]) = (recipe.opcode, recipe.results) {
            let ty = match frame.evaluate(self.target, shape) {
                Value::Class(class) => Some(Ty::scalar(self.tables[class].bits.into())),
                model => Ty::from_value(self, model),
            };
            let Some(ty) = ty else { return self.fail("a constant in the rule has no type") };
            let value = if let Some(number) = inputs.first() { self.literal(ty, *number) } else { self.undef(ty) };
            frame.store(to, Value::Operand(value.into()));
            return Some(());
        }
        let mut results: SmallVec<[Operand; 2]> = SmallVec::new();
        for slot in (to..).take(recipe.results.len()) {
            let result = self.next_result(frame, recipe, &results, &inputs)?;
            frame.store(slot, Value::Operand(result));
            results.push(result);
        }
        let inst = self.create(recipe.opcode, &results, &inputs);
        self.adjust(inst, recipe);
        if self.verifies_rules {
            self.verify_built(inst)?;
        }
        self.submit(inst);
        Some(())
    }

    /// The register for the result after `results`.
    fn next_result(
        &mut self,
        frame: &Frame,
        recipe: &Recipe<'_>,
        results: &[Operand],
        inputs: &[Operand],
    ) -> Option<Operand> {
        let (def, wanted) = (recipe.def, &recipe.results[results.len()]);
        let declared = &def.operands.of(&self.tables.operands)[..def.results.into()];
        let role = declared.get(results.len()).or(declared.last()).map_or(Role::Free, |operand| operand.role());
        let ty = match (wanted.get(), frame.evaluate(self.target, wanted), role) {
            (Arg::Root(slot), ..) => return Some(frame.slot(slot).operand().with_flags(RegFlags::empty())),
            (_, Value::Operand(phys @ Operand::Phys { .. }), _) => return Some(phys),
            (Arg::Class(class), ..) | (_, Value::Class(class), _) | (_, Value::NONE, Role::OfClass(class)) => {
                return Some(self.new_in(class).into());
            }
            (_, Value::Type(ty), _) => ty,
            (_, Value::Operand(Operand::Reg { reg, .. }), _) => self.ty(reg),
            (.., Role::Free) => self.type_of_all(inputs),
            _ => match self.type_for(def, role, results, inputs) {
                Some(ty) => ty,
                None => {
                    return self.fail(format!("nothing gives the result of `{}` a type", self.tables.name(def.name)));
                }
            },
        };
        Some(self.f.new_reg(ty).into())
    }

    /// A copy or a sequence is as wide as what it reads.
    fn type_of_all(&self, inputs: &[Operand]) -> Ty {
        if let [only] = inputs
            && let Some(whole) = only.whole_reg()
        {
            return self.ty(whole);
        }
        let bits = |input: &Operand| match *input {
            Operand::Reg { reg, part, .. } => Some(if part.is_whole() { self.ty(reg).bits() } else { part.bits() }),
            _ => input.phys().map(PhysReg::bits),
        };
        Ty::scalar(inputs.iter().filter_map(bits).sum::<u32>().max(1))
    }

    /// The passes rely on well-formed instructions, and a caller's own rule may build any.
    #[cold]
    fn verify_built(&mut self, inst: InstId) -> Option<()> {
        let Err(flaw) = InstVerifier::new(self.f, self.tables, inst).check() else { return Some(()) };
        let cause = format!("the rule built `{}`, but {flaw}", inst_text(self.f, self.tables, inst));
        self.f.erase(inst);
        self.fail(cause)
    }
}

impl Site<'_> {
    /// Builds the result of an entry that `is_direct`.
    #[inline(never)]
    pub(super) fn rebuild_directly(&mut self, frame: &Frame, entry: &Entry) {
        for step in self.tables.steps(entry.emit) {
            if let Step::Build { opcode, args, results, flags, needs, .. } = step
                && self.has(needs)
            {
                let (results, inputs) = args.of(&self.tables.args).split_at(results.into());
                return self.rebuild_root(frame, &Recipe { opcode, def: &self.tables[opcode], results, inputs, flags });
            }
        }
    }

    /// Makes the root the machine instruction of a step that is marked `IN_PLACE`.
    #[inline(always)]
    fn rebuild_root(&mut self, frame: &Frame, recipe: &Recipe<'_>) {
        let (def, first, root, target) = (recipe.def, self.f.operands.len(), self.root(), self.target);
        for (index, wanted) in recipe.results.iter().enumerate() {
            let result = match wanted.get() {
                Arg::Root(slot) => frame.slot(slot).operand().with_flags(RegFlags::empty()),
                _ => match def.operands.of(&self.tables.operands)[index].role() {
                    Role::OfClass(class) => self.new_in(class).into(),
                    _ => Operand::None,
                },
            };
            self.f.push_result(&result);
        }
        self.f.push_inputs(recipe.inputs.iter().map(|arg| frame.evaluate(target, arg).operand()), true);
        let inst = self.finish(recipe.opcode, def, first, recipe.results.len());
        self.f.rebuild(root, inst);
        self.adjust(root, recipe);
    }

    /// Changes the flags of a new instruction as its step asks.
    #[inline]
    fn adjust(&mut self, inst: InstId, recipe: &Recipe<'_>) {
        let defines_root = || matches!(recipe.results.first().map(PackedArg::get), Some(Arg::Root(_)));
        if recipe.flags.contains(BuildFlags::EXACT) {
            self.f[inst].flags.remove(Flags::FAST_MATH);
        } else if recipe.def.form() == Form::Machine && !recipe.def.implicits.is_empty() && defines_root() {
            let inherited = self.origin.flags & Flags::ALL_WORDS;
            self.f[inst].flags |= inherited;
        }
        if recipe.flags.contains(BuildFlags::LIVE) {
            self.keep_scc(inst);
        }
    }
}
