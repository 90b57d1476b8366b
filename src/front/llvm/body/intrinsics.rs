//! Calls of intrinsics.
//!
//! The tables give the opcode: a GPU's intrinsic is one itself, and `generic/intrinsics.td` maps LLVM's own. The row's
//! operands tell which arguments are immediates. What is here are the few that are no single instruction.

use smallvec::SmallVec;

use super::calls::Call;
use super::{Fault, Leaves, Parsed, Translator, Typed, Value};
use crate::engine::advice;
use crate::front::intrinsic_access;
use crate::front::llvm::types::{Single, Type};
use crate::mir::module::CallKind;
use crate::mir::{CallingConvention, Flags, FloatFormat, Operand, ops};
use crate::tables::builtin::{condition, op, property};
use crate::tables::{Form, Opcode, Role, Ty};

#[derive(Clone, Copy, Debug)]
enum Meaning {
    Instruction(Opcode),
    /// It only informs an optimizer or a debugger. If it has a value, that is undefined.
    Nothing,
    FirstArgument,
    Constant(i64),
    UnknownObjectSize,
    MultiplyAdd,
    Call(CallKind),
}

/// Without `llvm.` and types.
fn special_meaning(name: &str) -> Option<Meaning> {
    Some(match name {
        "fmuladd" => Meaning::MultiplyAdd,
        "amdgcn.cs.chain" => Meaning::Call(CallKind::Chain),
        "amdgcn.call.whole.wave" => Meaning::Call(CallKind::WholeWave),
        "assume" | "donothing" | "sideeffect" | "fake.use" | "pseudoprobe" | "var.annotation" => Meaning::Nothing,
        "lifetime.start" | "lifetime.end" | "invariant.start" | "invariant.end" | "amdgcn.dead" => Meaning::Nothing,
        "experimental.noalias.scope.decl" => Meaning::Nothing,
        _ if name.starts_with("dbg.") || name.starts_with("experimental.convergence.") => Meaning::Nothing,
        "expect" | "expect.with.probability" | "annotation" | "ptr.annotation" | "ssa.copy" => Meaning::FirstArgument,
        "launder.invariant.group" | "strip.invariant.group" => Meaning::FirstArgument,
        "is.constant" => Meaning::Constant(0),
        "allow.runtime.check" | "allow.ubsan.check" => Meaning::Constant(1),
        "objectsize" => Meaning::UnknownObjectSize,
        _ => return None,
    })
}

/// The name without its last part, if that spells a type: `i32`, `v4bf16`, `p1`, `p1f32`, `float` or a structure.
fn without_type(name: &str) -> Option<&str> {
    if let Some(start) = name.find(".s_").filter(|_| name.ends_with('s')) {
        return Some(&name[..start]);
    }
    let (stem, suffix) = name.rsplit_once('.')?;
    let is_word = |kind: &str| kind == "ptr" || FloatFormat::ALL.iter().any(|format| format.name() == kind);
    let mut kinds = suffix.split(|letter: char| letter.is_ascii_digit());
    // Each letter has a number after it.
    let is_type = suffix.starts_with("sl_")
        || (suffix.starts_with(char::is_alphabetic)
            && kinds.next_back().is_some_and(|last| last.is_empty() || is_word(last))
            && kinds.all(|kind| matches!(kind, "" | "i" | "f" | "bf" | "p" | "v" | "a")));
    is_type.then_some(stem)
}

impl<'a> Translator<'a> {
    pub(super) fn intrinsic(&mut self, name: &str, mut call: Call<'a>) -> Parsed<Value> {
        const MAX_TYPES: usize = 8;
        let meaning = |stem: &str| {
            special_meaning(stem.get("llvm.".len()..)?).or_else(|| self.b.tables.opcode(stem).map(Meaning::Instruction))
        };
        let stems = std::iter::successors(Some(name), |name| without_type(name));
        let Some(meaning) = stems.take(MAX_TYPES).find_map(meaning) else {
            return self.unknown_intrinsic(name, &call);
        };
        let number = match meaning {
            Meaning::Instruction(opcode) => return self.intrinsic_instruction(self.b.target.pick(opcode), &call),
            Meaning::Nothing => return Ok(self.undefined_value(call.result_type)),
            Meaning::FirstArgument => return Ok(self.like_result::<1>(&call)?[0].into()),
            Meaning::MultiplyAdd => return self.multiply_add(&call).map(Value::from),
            Meaning::Call(kind) => {
                let callee = self.single_argument(&call, 0)?;
                call.arguments.remove(0);
                call.convention = if kind == CallKind::Chain { CallingConvention::Chain } else { call.convention };
                return self.call_function(self.direct_callee(callee.reg), kind, call);
            }
            Meaning::Constant(number) => number,
            Meaning::UnknownObjectSize => -i64::from(self.constant_argument(&call, 1)? == 0),
        };
        let ty = self.single_result(&call)?;
        Ok(Typed { ty, reg: self.integer(ty.ty, number) }.into())
    }

    fn unknown_intrinsic(&self, name: &str, call: &Call<'a>) -> Parsed<Value> {
        if name.starts_with("llvm.va_") {
            return Fault::unsupported(call.at, "variadic functions");
        }
        let stem = std::iter::successors(Some(name), |name| without_type(name)).last().unwrap_or(name);
        let results: Vec<_> = self.leaf_types(call.result_type).iter().map(|leaf| Some(leaf.ty)).collect();
        let inputs: Vec<_> = call.arguments.iter().map(|input| Some(input.value.single()?.ty.ty)).collect();
        // A name may itself end like a type, so a near miss of the whole is looked for too.
        let stem = if advice::misspelt(self.b.tables, name).is_some() { name } else { stem };
        let advice = Some(advice::unknown_intrinsic(self.b.tables, stem, &results, &inputs));
        Fault::unsupported(call.at, format_args!("`{name}`")).map_err(|fault| Box::new(Fault { advice, ..*fault }))
    }

    fn single_result(&self, call: &Call<'a>) -> Parsed<Single> {
        match call.result_type {
            Type::Single(single) => Ok(single),
            other => self.wrong_type(call.at, "a scalar or vector result", other),
        }
    }

    /// The first arguments, which must have the type of the result.
    fn like_result<const N: usize>(&self, call: &Call<'a>) -> Parsed<[Typed; N]> {
        let (ty, mut arguments) = (self.single_result(call)?, [self.single_argument(call, 0)?; N]);
        for (index, argument) in arguments.iter_mut().enumerate() {
            *argument = self.single_argument(call, index)?;
            if argument.ty != ty {
                return self.wrong_type(
                    call.arguments[index].place.at,
                    &format!("the type `{ty}`"),
                    Type::Single(argument.ty),
                );
            }
        }
        Ok(arguments)
    }

    fn multiply_add(&mut self, call: &Call<'a>) -> Parsed<Typed> {
        let operands: [Typed; 3] = self.like_result(call)?;
        let ty = operands[0].ty;
        let [a, b, c] = operands.map(|operand| self.widened(operand));
        let is_fused = match a.ty.float {
            Some(FloatFormat::Double) => true,
            Some(FloatFormat::Half) => self.b.has(condition::FUSES_F16),
            Some(_) => self.b.has(condition::FUSES_F32),
            None => return self.wrong_type(call.at, "a float type", call.result_type),
        };
        let sum = if is_fused {
            self.build(op::G_FMA, a.ty.ty, call.flags, ops![a, b, c])
        } else {
            let product = self.combine(op::G_FMUL, call.flags, a, b);
            self.combine(op::G_FADD, call.flags, product, c).reg
        };
        Ok(self.narrowed(sum, ty, call.flags))
    }

    /// Chooses among the forms of an instruction by what the call says.
    fn intrinsic_instruction(&mut self, opcode: Opcode, call: &Call<'a>) -> Parsed<Value> {
        let first = call.arguments.first().and_then(|argument| argument.value.single());
        let (all, is_generic) = (call.arguments.len(), self.b.tables[opcode].form() == Form::Generic);
        let has_floats =
            call.arguments.iter().any(|argument| argument.value.single().is_some_and(|one| one.ty.float.is_some()));
        if is_generic && self.b.tables.is(opcode, property::FLOAT) && !has_floats {
            return Fault::malformed(call.at, "this intrinsic takes floats");
        }
        if !is_generic && first.is_some_and(|a| a.ty.has_bfloats()) && self.computes_on_halves(opcode) {
            return Fault::unsupported(call.at, format_args!("`{}` of `bfloat`", self.b.tables.spelling(opcode)));
        }
        let (opcode, used) = match (opcode, first) {
            (op::G_CTLZ, _) if self.constant_argument(call, 1)? != 0 => (op::G_CTLZ_ZERO_UNDEF, 1),
            (op::G_CTTZ, _) if self.constant_argument(call, 1)? != 0 => (op::G_CTTZ_ZERO_UNDEF, 1),
            (op::G_CTLZ | op::G_CTTZ | op::G_ABS, _) => (opcode, 1),
            (op::G_FMA, Some(a)) if a.ty.has_bfloats() => (op::G_FMA_BF16, all),
            (op::G_FSQRT, Some(a))
                if let (Some(tenths), Some(FloatFormat::Single)) = (call.attached.error_tenths, a.ty.float) =>
            {
                let [a] = self.like_result(call)?;
                return Ok(Typed { reg: self.build(op::G_FSQRT_ULP, a.ty.ty, call.flags, ops![a, tenths]), ..a }.into());
            }
            (op::G_VECREDUCE_SEQ_FADD, _) => return self.reduce(opcode, op::G_VECREDUCE_FADD, op::G_FADD, call),
            (op::G_VECREDUCE_SEQ_FMUL, _) => return self.reduce(opcode, op::G_VECREDUCE_FMUL, op::G_FMUL, call),
            (op::G_MEMCPY | op::G_MEMCPY_INLINE | op::G_MEMMOVE | op::G_MEMSET, _) => {
                return self.bulk_access(opcode, call);
            }
            _ if is_generic && self.b.tables.is(opcode, property::ATOMIC) => return self.older_atomic(opcode, call),
            // The reduction of one element.
            (_, Some(a))
                if a.ty.is_vector
                    && !a.ty.ty.is_vector()
                    && call.result_type == Type::Single(a.ty.element())
                    && is_generic =>
            {
                return Ok(Typed { ty: a.ty.element(), ..a }.into());
            }
            _ => (opcode, all),
        };
        self.apply(opcode, call, used)
    }

    /// Whether a GPU's intrinsic would read 16 bits as a half, and cannot go by way of a float.
    fn computes_on_halves(&self, opcode: Opcode) -> bool {
        let properties = self.b.tables[opcode].properties;
        let computes = properties.contains(property::MAY_LOAD | property::MAY_STORE) || opcode == op::AMDGCN_CLASS;
        computes && !self.b.tables.spelling(opcode).contains("bf16")
    }

    /// Builds the instruction on the first `used` arguments.
    fn apply(&mut self, opcode: Opcode, call: &Call<'a>, used: usize) -> Parsed<Value> {
        let tables = self.b.tables;
        let def = &tables[opcode];
        let is_on_bits = matches!(opcode, op::G_FABS | op::G_FCOPYSIGN | op::G_FREEZE | op::G_FMA_BF16)
            || matches!(opcode, op::G_EXTRACT_SUBVECTOR | op::G_INSERT_SUBVECTOR | op::G_VECTOR_COMPRESS);
        let widens = (def.form() == Form::Generic || tables.is(opcode, property::FLOAT)) && !is_on_bits;
        let declared = &tables.operands_of(opcode)[def.results.into()..];
        let (mut inputs, mut flags) = (SmallVec::<[Operand; 12]>::new(), call.flags);
        for (index, argument) in call.arguments.iter().enumerate().take(used) {
            let role = declared.get(inputs.len()).map_or(Role::Free, |operand| operand.role());
            if argument.value.ty == Type::Metadata {
                inputs.extend(self.metadata_operand(opcode, call, index, &mut flags)?);
            } else if matches!(role, Role::Immediate | Role::Optional(_)) {
                inputs.push(self.constant_argument(call, index)?.into());
            } else {
                let value = self.single_argument(call, index)?;
                inputs.push(if widens { self.widened(value) } else { value }.into());
            }
        }
        let types = self.leaf_types(call.result_type);
        if types.iter().any(|ty| ty.has_bfloats()) {
            match opcode {
                op::G_INTRINSIC_FPTRUNC_ROUND => return Fault::unsupported(call.at, "directed rounding to `bfloat`"),
                op::G_FABS | op::G_FCOPYSIGN => flags = Flags::empty(),
                _ => {}
            }
        }
        let new = |ty: &Single| self.b.f.new_reg(if widens { Self::computed_as(*ty) } else { *ty }.ty);
        let mut leaves: Leaves = types.iter().map(new).collect();
        let results: SmallVec<[Operand; 4]> = leaves.iter().copied().map(Operand::from).collect();
        if inputs.len() < declared.iter().filter(|operand| !matches!(operand.role(), Role::Optional(_))).count() {
            return Fault::malformed(
                call.at,
                format!("this intrinsic takes more than {} arguments", call.arguments.len()),
            );
        }
        let inst = self.emit(opcode, &results, &inputs);
        self.b.f[inst].flags |= flags;
        intrinsic_access::attach(self.b.f, tables, inst, call.attached.access);
        for (leaf, ty) in leaves.iter_mut().zip(types).filter(|_| widens) {
            *leaf = self.narrowed(*leaf, ty, flags).reg;
        }
        Ok(self.value_from(call.result_type, &leaves))
    }

    /// The operand for a register's name or a rounding direction. What a constrained operation assumes is none.
    fn metadata_operand(
        &mut self,
        opcode: Opcode,
        call: &Call<'a>,
        index: usize,
        flags: &mut Flags,
    ) -> Parsed<Option<Operand>> {
        const DIRECTIONS: [&str; 4] = ["round.towardzero", "round.tonearest", "round.upward", "round.downward"];
        let place = call.arguments[index].place;
        let Some(text) = self.file.metadata.string(place) else { return place.expected("metadata that is a string") };
        match opcode {
            op::G_READ_REGISTER | op::G_WRITE_REGISTER | op::AMDGCN_RELOC_CONSTANT
                if self.file.module.strings.contains_key(place.text()) =>
            {
                Ok(Some(Operand::Text(self.b.f.add_text(place.text()))))
            }
            op::G_READ_REGISTER | op::G_WRITE_REGISTER | op::AMDGCN_RELOC_CONSTANT => {
                Fault::unsupported(place.at, "a name outside a numbered node")
            }
            op::G_INTRINSIC_FPTRUNC_ROUND => match DIRECTIONS.iter().position(|known| *known == text) {
                Some(direction) => Ok(Some(Operand::Imm(direction as i64))),
                None => Fault::unsupported(place.at, format_args!("the rounding {text:?}")),
            },
            _ => {
                flags.set(Flags::NO_FP_EXCEPT, text == "fpexcept.ignore");
                Ok(None)
            }
        }
    }

    /// A sum or a product of a first value and a vector's elements, which is in their order unless it may be reassociated.
    fn reduce(&mut self, ordered: Opcode, unordered: Opcode, step: Opcode, call: &Call<'a>) -> Parsed<Value> {
        let ([start], vector) = (self.like_result(call)?, self.single_argument(call, 1)?);
        if vector.ty.element() != start.ty || !vector.ty.is_vector {
            return self.wrong_type(
                call.arguments[1].place.at,
                &format!("a vector of `{}`", start.ty),
                Type::Single(vector.ty),
            );
        }
        if vector.ty.has_bfloats() || !vector.ty.ty.is_vector() {
            let add = |so_far, lane: u32| {
                let index = self.integer(Ty::S32, lane.into());
                let element = self.element_at(vector, index);
                self.combine(step, call.flags, so_far, element)
            };
            return Ok((0..vector.ty.ty.lanes()).fold(start, add).into());
        }
        if !call.flags.contains(Flags::REASSOC) {
            return self.apply(ordered, call, 2);
        }
        let rest = Typed { reg: self.build(unordered, start.ty.ty, call.flags, ops![vector]), ..start };
        Ok(self.combine(step, call.flags, start, rest).into())
    }
}
