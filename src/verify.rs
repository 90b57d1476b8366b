//! Checks that a function is well formed, so that no stage has to.

use crate::analysis::{Cfg, Rank};
use crate::builtin::{op, property};
use crate::mir::{BlockId, Function, InstId, Operand, RegFlags, RegInfo, VReg};
use crate::primitives::{Bank, Ty};
use crate::rules::tables::{ClassId, Form, Opcode, OperandDef, Properties, Role, Tables};
use crate::text::print::operand_text;

/// What is wrong, and with which instruction.
#[derive(Debug)]
pub struct Flaw {
    pub inst: InstId,
    pub cause: String,
}

type Verdict = Result<(), String>;

fn require(holds: bool, cause: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(cause()) }
}

pub fn verify(function: &Function, tables: &Tables, cfg: &Cfg) -> Result<(), Flaw> {
    let mut verifier: Verifier<'_> =
        Verifier { function, tables, cfg, defined: vec![false; function.regs.len()], block: 0 };
    for (rank, block) in cfg.order.iter().enumerate() {
        verifier.block = rank as Rank;
        let (mut in_phis, mut in_terminators): (bool, bool) = (true, false);
        for &inst in &function[*block].insts {
            let is = |any: Properties| -> bool { tables.is(function[inst].opcode, any) };
            let may_follow: bool = is(property::TERMINATOR.or(property::DEBUG)) || function[inst].opcode == op::OPAQUE;
            require(in_phis || !is(property::PHI), || {
                "a phi must come before the other instructions of its block".to_owned()
            })
            .and_then(|()| {
                require(!in_terminators || may_follow, || {
                    "this instruction comes after the block's terminator".to_owned()
                })
            })
            .and_then(|()| verifier.inst(inst))
            .map_err(|cause| Flaw { inst, cause })?;
            (in_phis, in_terminators) = (is(property::PHI), in_terminators || is(property::TERMINATOR));
        }
    }
    Ok(())
}

struct Verifier<'a> {
    function: &'a Function,
    tables: &'a Tables,
    cfg: &'a Cfg,
    defined: Vec<bool>,
    block: Rank,
}

impl Verifier<'_> {
    fn name(&self, reg: VReg) -> String {
        format!("`{}`", operand_text(self.function, self.tables, reg.into()))
    }

    fn inst(&mut self, inst: InstId) -> Verdict {
        let (function, opcode): (&Function, Opcode) = (self.function, self.function[inst].opcode);
        if self.tables.is(opcode, property::PHI) {
            self.phi(inst)?;
        } else {
            for operand in function.all_operands(inst) {
                match *operand {
                    Operand::Reg { reg, flags, .. }
                        if !flags.has(RegFlags::DEF.or(RegFlags::DEBUG).or(RegFlags::UNDEF)) =>
                    {
                        self.available(reg, self.block, true)?
                    }
                    Operand::Block(to) => require(self.is_successor(to), || {
                        "a block that this names is not among its block's successors".to_owned()
                    })?,
                    _ => {}
                }
            }
        }
        for reg in function.all_operands(inst).iter().filter_map(|operand| operand.defined_reg()) {
            let info: &RegInfo = &function[reg];
            let is_repeat: bool = std::mem::replace(&mut self.defined[reg.index()], true) || info.def != inst;
            require(!is_repeat || function.progress.selected, || {
                format!("{} is defined more than once", self.name(reg))
            })?;
            require(!info.ty.is_none() || info.class != ClassId::NONE, || format!("{} has no type", self.name(reg)))?;
        }
        match self.tables[opcode].form {
            Form::Generic | Form::Intrinsic => self.generic_operands(inst).and_then(|()| self.shapes(inst)),
            _ => self.machine_operands(inst),
        }
    }

    fn is_successor(&self, to: BlockId) -> bool {
        self.cfg.successors.of(self.block).contains(&self.cfg.rank(self.function, to))
    }

    /// Checks that `reg` has a value at this point of `block`, or at its end.
    #[inline]
    fn available(&self, reg: VReg, block: Rank, is_here: bool) -> Verdict {
        let Some(def) = self.function.def_of(reg) else {
            let is_live_in: bool = self.function.info.live_ins.iter().any(|live_in| live_in.1 == Some(reg));
            return require(is_live_in && self.function[reg].class != ClassId::NONE, || {
                format!("{} is used but never defined", self.name(reg))
            });
        };
        let source: Rank = self.cfg.rank(self.function, self.function[def].block);
        let is_ready: bool =
            if source == block { !is_here || self.defined[reg.index()] } else { self.cfg.dominates(source, block) };
        require(is_ready || self.function.progress.selected, || {
            format!("{} is not defined on every path to this use", self.name(reg))
        })
    }

    fn phi(&self, inst: InstId) -> Verdict {
        let (pairs, rest): (&[[Operand; 2]], &[Operand]) = self.function.inputs(inst).as_chunks();
        let mut sources: Vec<Rank> = Vec::with_capacity(pairs.len());
        let result: Option<VReg> = self.function.results(inst).first().and_then(|result| result.reg());
        for [value, from] in pairs {
            let (Some(result), Some(reg), Some(from), []) = (result, value.reg(), from.block(), rest) else { break };
            sources.push(self.cfg.rank(self.function, from));
            if !value.flags().has(RegFlags::UNDEF) {
                self.available(reg, self.cfg.rank(self.function, from), false)?;
            }
            let is_alike: bool =
                self.function[reg].ty == self.function[result].ty || self.function[inst].opcode == op::PHI;
            require(is_alike, || format!("{} has another type than the phi", self.name(reg)))?;
        }
        require(sources.len() == pairs.len() && rest.is_empty() && result.is_some(), || {
            "a phi takes pairs of a register and a block".to_owned()
        })?;
        let mut predecessors: Vec<Rank> = self.cfg.predecessors.of(self.block).to_vec();
        for list in [&mut sources, &mut predecessors] {
            list.sort_unstable();
            list.dedup();
        }
        require(sources == predecessors || self.block >= self.cfg.reachable, || {
            "a phi needs one value for each predecessor of its block, and no other".to_owned()
        })
    }

    fn count(&self, inst: InstId) -> Verdict {
        let opcode: Opcode = self.function[inst].opcode;
        let (declared, results): (usize, usize) =
            (self.tables.operands_of(opcode).len(), self.tables[opcode].results.into());
        let counts = [
            ("results", self.function.results(inst).len(), results, property::VARIADIC_RESULTS),
            ("operands", self.function.inputs(inst).len(), declared - results, property::VARIADIC),
        ];
        counts.into_iter().try_for_each(|(what, given, wanted, more)| {
            let is_open: bool = self.tables.is(opcode, more);
            require(given == wanted || (is_open && given > wanted), || {
                format!(
                    "`{}` takes {wanted}{} {what}, not {given}",
                    self.tables.spelling(opcode),
                    if is_open { " or more" } else { "" }
                )
            })
        })
    }

    fn machine_operands(&self, inst: InstId) -> Verdict {
        let opcode: Opcode = self.function[inst].opcode;
        self.count(inst)?;
        let declared = self.tables.operands_of(opcode).iter().zip(self.function.all_operands(inst));
        for (OperandDef(name, role), operand) in declared {
            let (Role::OfClass(wanted), Some(reg)) = (*role, operand.whole_reg()) else { continue };
            let info: &RegInfo = &self.function[reg];
            let bank: Bank = if info.bank == Bank::Vcc { Bank::Sgpr } else { info.bank };
            let banks: u8 = if info.class == ClassId::NONE { bank.bit() } else { self.tables[info.class].banks };
            let fits: bool = info.class == ClassId::NONE
                || self.tables[wanted].substitutes.1 > 0
                || self.tables[wanted].banks & banks != 0;
            require(fits, || {
                format!(
                    "{} cannot be the operand `{}`, which is a `{}`",
                    self.name(reg),
                    self.tables.name(self.tables[*name]),
                    self.tables.name(self.tables[wanted].name)
                )
            })?;
        }
        match (opcode, self.function.all_operands(inst)) {
            (op::COPY, [to, from, ..]) => {
                let is_register = |operand: &Operand| -> bool { operand.reg().is_some() || operand.phys().is_some() };
                require(is_register(from), || "`COPY` takes a register".to_owned())?;
                let ty = |operand: &Operand| -> Option<Ty> {
                    operand.whole_reg().map(|reg| self.function[reg].ty).filter(|ty| !ty.is_none())
                };
                require(ty(to).zip(ty(from)).is_none_or(|(a, b)| a == b), || "`COPY` cannot change a type".to_owned())
            }
            _ => Ok(()),
        }
    }

    fn generic_operands(&self, inst: InstId) -> Verdict {
        self.count(inst)?;
        let opcode: Opcode = self.function[inst].opcode;
        let (results, inputs): (&[OperandDef], &[OperandDef]) =
            self.tables.operands_of(opcode).split_at(self.tables[opcode].results.into());
        let mut types: [Ty; 8] = [Ty::NONE; 8];
        for (declared, given) in [(results, self.function.results(inst)), (inputs, self.function.inputs(inst))] {
            for (position, operand) in given.iter().enumerate() {
                let Some(OperandDef(name, role)) = declared.get(position).or(declared.last()) else { continue };
                let name = || self.tables.name(self.tables[*name]);
                let ty: Ty = operand.whole_reg().map_or(Ty::NONE, |reg| self.function[reg].ty);
                require(!role.is_generic() || !ty.is_none(), || {
                    format!("the operand `{}` must be a virtual register with a type", name())
                })?;
                match *role {
                    // Further results of an intrinsic, such as a status word, have types of their own.
                    Role::Typed(..) if position >= declared.len() && self.tables[opcode].form == Form::Intrinsic => {}
                    Role::Typed(index, _) => {
                        let earlier: Ty = std::mem::replace(&mut types[usize::from(index)], ty);
                        // llc does not check an intrinsic's types, and one that moves bits cares only for their number.
                        let is_alike: bool = self.tables[opcode].form == Form::Intrinsic && earlier.bits() == ty.bits();
                        require(earlier.is_none() || earlier == ty || is_alike, || {
                            format!("the operand `{}` is `{ty}`, but must be `{earlier}` like an earlier one", name())
                        })?;
                    }
                    Role::OfKind(kind) => require(self.tables[kind].test.passes(ty, self.tables), || {
                        format!(
                            "the operand `{}` is `{ty}`, but must be `{}`",
                            name(),
                            self.tables.name(self.tables[kind].name)
                        )
                    })?,
                    Role::Immediate => require(operand.reg().is_none() && operand.phys().is_none(), || {
                        format!("the operand `{}` cannot be a register", name())
                    })?,
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// The relations between an instruction's types that its type indices cannot express.
    fn shapes(&self, inst: InstId) -> Verdict {
        let (function, opcode): (&Function, Opcode) = (self.function, self.function[inst].opcode);
        let (results, inputs): (&[Operand], &[Operand]) = (function.results(inst), function.inputs(inst));
        let ty = |operands: &[Operand], index: usize| -> Ty {
            operands.get(index).and_then(|operand| operand.reg()).map_or(Ty::NONE, |reg| function[reg].ty)
        };
        let (to, from, second): (Ty, Ty, Ty) = (ty(results, 0), ty(inputs, 0), ty(inputs, 1));
        let is = |any: Properties| -> bool { self.tables.is(opcode, any) };
        let total = |each: Ty, count: usize| -> u64 { u64::from(each.bits()) * count as u64 };
        let at = |index: usize| -> u64 {
            inputs
                .get(index)
                .and_then(|operand| operand.int())
                .map_or(u64::MAX / 2, |value| (value as u64).min(1 << 32))
        };
        let memory: &[crate::mir::MemOperand] = function.memory_of(inst);
        let accessed: u32 = memory.first().map_or(0, |memory| memory.ty.bits());
        let all_types = || results.iter().chain(inputs).filter_map(|operand| operand.reg()).map(|reg| function[reg].ty);
        let (holds, rule): (bool, &str) = match opcode {
            _ if is(property::LANEWISE) && all_types().any(|ty| ty.lanes() != to.lanes()) => {
                (false, "all its types must have the same number of elements")
            }
            _ if is(property::WIDENS) => (
                to.element_bits() > from.element_bits() && to.space().or(from.space()).is_none(),
                "its result must be a wider number than its input",
            ),
            _ if is(property::NARROWS) => (
                to.element_bits() < from.element_bits() && to.space().or(from.space()).is_none(),
                "its result must be a narrower number than its input",
            ),
            op::G_BITCAST => (
                to.bits() == from.bits() && to != from && to.is_pointer() == from.is_pointer(),
                "it needs two different types of one size, both pointers or neither",
            ),
            op::G_INTTOPTR => (to.space().is_some() && from.space().is_none(), "it turns an integer into a pointer"),
            op::G_PTRTOINT => (to.space().is_none() && from.space().is_some(), "it turns a pointer into an integer"),
            op::G_ADDRSPACE_CAST => (to.space().is_some() && from.space().is_some(), "it takes and gives pointers"),
            op::G_PTR_ADD | op::G_PTRMASK => {
                (to.space().is_some() && second.space().is_none(), "it takes a pointer and an integer")
            }
            op::G_UNMERGE_VALUES => {
                (total(to, results.len()) == from.bits().into(), "its results must add up to its input")
            }
            op::G_MERGE_VALUES => (
                total(from, inputs.len()) == to.bits().into() && !to.is_vector() && !from.is_vector(),
                "its inputs must be scalars that add up to its result",
            ),
            op::G_BUILD_VECTOR => (
                to.is_vector() && to.element() == from && to.lanes() as usize == inputs.len(),
                "it takes one input for each element",
            ),
            op::G_BUILD_VECTOR_TRUNC => (
                to.element_bits() < from.bits() && to.lanes() as usize == inputs.len(),
                "it takes one wider input for each element",
            ),
            op::G_CONCAT_VECTORS => (
                total(from, inputs.len()) == to.bits().into() && to.element() == from.element(),
                "its inputs must be vectors that add up to its result",
            ),
            op::G_EXTRACT => (at(1) + u64::from(to.bits()) <= from.bits().into(), "the part must lie within the whole"),
            op::G_INSERT => {
                (at(2) + u64::from(second.bits()) <= to.bits().into(), "the part must lie within the whole")
            }
            op::G_EXTRACT_SUBVECTOR => (
                at(1) + u64::from(to.lanes()) <= from.lanes().into() && to.element() == from.element(),
                "the part must lie within the whole",
            ),
            op::G_INSERT_SUBVECTOR => (
                at(2) + u64::from(second.lanes()) <= to.lanes().into() && to.element() == second.element(),
                "the part must lie within the whole",
            ),
            op::G_EXTRACT_VECTOR_ELT => (
                from.is_vector() && to.bits() >= from.element_bits() && !to.is_vector() && second.is_scalar(),
                "it takes a vector and an index, and gives an element",
            ),
            op::G_INSERT_VECTOR_ELT => (
                to.is_vector()
                    && second.bits() >= to.element_bits()
                    && !second.is_vector()
                    && ty(inputs, 2).is_scalar(),
                "it takes a vector, an element and an index",
            ),
            op::G_SHUFFLE_VECTOR => {
                let fits = |lanes: &[i32]| -> bool {
                    lanes.len() == to.lanes() as usize && lanes.iter().all(|lane| *lane < 2 * from.lanes() as i32)
                };
                (
                    matches!(inputs[2], Operand::Lanes(lanes) if fits(lanes.of(&function.lanes)))
                        && to.element() == from.element(),
                    "its mask must pick one input element for each result element",
                )
            }
            op::G_CONSTANT => (
                matches!(inputs[0], Operand::Int { bits, .. } | Operand::WideInt { bits, .. } if bits == to.bits())
                    && !to.is_vector(),
                "it takes an integer of its result's size, such as `i32 1`",
            ),
            op::G_FCONSTANT => (
                matches!(inputs[0], Operand::Float(format, _) if format.bits() == to.bits()) && !to.is_vector(),
                "it takes a float of its result's size, such as `float 1.0`",
            ),
            op::G_ICMP | op::G_FCMP => {
                (matches!(inputs[0], Operand::Compare(_)), "its first operand must be a predicate")
            }
            op::G_SELECT => (
                !from.is_vector() || from.lanes() == to.lanes(),
                "a vector of conditions must be as long as its result",
            ),
            op::G_SEXT_INREG | op::G_ASSERT_SEXT | op::G_ASSERT_ZEXT => (
                (1..to.element_bits().into()).contains(&at(1)),
                "its width must be at least 1 and less than its type's",
            ),
            op::G_BR | op::G_BRCOND => {
                (inputs.last().and_then(|operand| operand.block()).is_some(), "its last operand must be a block")
            }
            op::G_FRAME_INDEX => {
                (matches!(inputs[0], Operand::Frame { .. }) && to.is_pointer(), "it gives a pointer to a stack object")
            }
            op::G_GLOBAL_VALUE => {
                (matches!(inputs[0], Operand::Symbol { .. }) && to.is_pointer(), "it gives a pointer to a global")
            }
            op::G_LOAD => (
                memory.len() == 1 && from.is_pointer() && (1..=to.bits().next_multiple_of(8)).contains(&accessed),
                "it needs a pointer, and one memory operand no wider than its result",
            ),
            op::G_SEXTLOAD | op::G_ZEXTLOAD => (
                memory.len() == 1 && from.is_pointer() && (1..to.bits()).contains(&accessed),
                "it needs a pointer, and one memory operand narrower than its result",
            ),
            op::G_STORE => (
                memory.len() == 1 && second.is_pointer() && (1..=from.bits().next_multiple_of(8)).contains(&accessed),
                "it needs a pointer, and one memory operand no wider than its value",
            ),
            _ if is(property::ATOMIC) && self.tables[opcode].form == Form::Generic => {
                (memory.len() == 1, "it needs one memory operand")
            }
            _ => (true, ""),
        };
        require(holds, || format!("this `{}` is malformed: {rule}", self.tables.spelling(opcode)))
    }
}
