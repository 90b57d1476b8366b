//! Checks that a function is well formed, so that no stage has to.

mod shapes;

use smallvec::SmallVec;

use crate::analysis::{Cfg, Rank};
use crate::builtin::{op, property};
use crate::mir::{BlockId, Function, Inst, InstId, Operand, RegFlags, RegInfo, VReg};
use crate::primitives::{Bank, Ty};
use crate::rules::tables::{ClassId, Form, OpcodeDef, OperandDef, Role, Tables};
use crate::text::print::operand_text;

/// What is wrong, and with which instruction.
#[derive(Debug)]
pub struct Flaw {
    pub inst: InstId,
    pub cause: String,
}

type Verdict = Result<(), Box<str>>;

#[inline(always)]
fn require(holds: bool, cause: impl FnOnce() -> String) -> Verdict {
    #[cold]
    #[inline(never)]
    fn refuse(cause: impl FnOnce() -> String) -> Box<str> {
        cause().into()
    }
    if holds { Ok(()) } else { Err(refuse(cause)) }
}

pub fn verify(function: &Function, tables: &Tables, cfg: &Cfg) -> Result<(), Flaw> {
    let mut verifier: Verifier<'_> =
        Verifier { function, tables, cfg, seen_in: vec![UNSEEN; function.regs.len()], block: 0 };
    for (rank, block) in cfg.order.iter().enumerate() {
        verifier.block = rank as Rank;
        let (mut in_phis, mut in_terminators): (bool, bool) = (true, false);
        for &id in &function[*block].insts {
            let inst: &Inst = &function[id];
            let def: &OpcodeDef = &tables[inst.opcode];
            let is_phi: bool = def.properties.has_any(property::PHI);
            let may_follow =
                || def.properties.has_any(property::TERMINATOR.or(property::DEBUG)) || inst.opcode == op::OPAQUE;
            require(in_phis || !is_phi, || "a phi must come before the other instructions of its block".to_owned())
                .and_then(|()| {
                    require(!in_terminators || may_follow(), || {
                        "this instruction comes after the block's terminator".to_owned()
                    })
                })
                .and_then(|()| verifier.inst(id, inst, def))
                .map_err(|cause| Flaw { inst: id, cause: cause.into() })?;
            (in_phis, in_terminators) = (is_phi, in_terminators || def.properties.has_any(property::TERMINATOR));
        }
    }
    Ok(())
}

const UNSEEN: Rank = Rank::MAX;

/// The instruction being checked.
#[derive(Clone, Copy)]
struct Subject<'a> {
    inst: &'a Inst,
    def: &'a OpcodeDef,
    results: &'a [Operand],
    inputs: &'a [Operand],
}

struct Verifier<'a> {
    function: &'a Function,
    tables: &'a Tables,
    cfg: &'a Cfg,
    /// By register: the block in which its definition has been passed.
    seen_in: Vec<Rank>,
    block: Rank,
}

impl Verifier<'_> {
    fn name(&self, reg: VReg) -> String {
        format!("`{}`", operand_text(self.function, self.tables, reg.into()))
    }

    fn inst(&mut self, id: InstId, inst: &Inst, def: &OpcodeDef) -> Verdict {
        let (function, is_phi): (&Function, bool) = (self.function, def.properties.has_any(property::PHI));
        let operands: &[Operand] = inst.operands.of(&function.operands);
        let (results, inputs): (&[Operand], &[Operand]) =
            operands[..operands.len() - usize::from(inst.implicits)].split_at(inst.results.into());
        let subject: Subject<'_> = Subject { inst, def, results, inputs };
        if is_phi {
            self.phi(&subject)?;
        }
        let mut defining: &[Operand] = results;
        for operand in &operands[results.len()..] {
            match *operand {
                Operand::Reg { flags, .. } if flags.has(RegFlags::DEF) => defining = operands,
                Operand::Reg { flags, .. } if is_phi || flags.has(RegFlags::DEBUG.or(RegFlags::UNDEF)) => {}
                Operand::Reg { reg, .. } if self.seen_in[reg.index()] != self.block => {
                    self.available(reg, self.block, true)?
                }
                Operand::Block(to) => require(is_phi || self.is_successor(to), || {
                    "a block that this names is not among its block's successors".to_owned()
                })?,
                _ => {}
            }
        }
        defining.iter().filter_map(|operand| operand.defined_reg()).try_for_each(|reg| self.define(reg, id))?;
        self.count(&subject)?;
        if def.form != Form::Generic && def.form != Form::Intrinsic {
            return self.machine_operands(&subject);
        }
        let rule: Option<&str> = shapes::broken_rule(function, &subject, self.generic_operands(&subject)?);
        require(rule.is_none(), || {
            format!("this `{}` is malformed: {}", self.tables.name(def.spelling), rule.unwrap_or_default())
        })
    }

    #[inline]
    fn define(&mut self, reg: VReg, inst: InstId) -> Verdict {
        let info: &RegInfo = &self.function[reg];
        let is_repeat: bool =
            std::mem::replace(&mut self.seen_in[reg.index()], self.block) != UNSEEN || info.def != inst;
        require(!is_repeat || self.function.progress.selected, || {
            format!("{} is defined more than once", self.name(reg))
        })?;
        require(!info.ty.is_none() || info.class != ClassId::NONE, || format!("{} has no type", self.name(reg)))
    }

    fn is_successor(&self, to: BlockId) -> bool {
        self.cfg.successors.of(self.block).contains(&self.cfg.rank(self.function, to))
    }

    /// Checks that `reg` has a value at this point of `block`, or at its end.
    fn available(&self, reg: VReg, block: Rank, is_here: bool) -> Verdict {
        let Some(def) = self.function.def_of(reg) else {
            let is_live_in: bool = self.function.info.live_ins.iter().any(|live_in| live_in.1 == Some(reg));
            return require(is_live_in && self.function[reg].class != ClassId::NONE, || {
                format!("{} is used but never defined", self.name(reg))
            });
        };
        let source: Rank = self.cfg.rank(self.function, self.function[def].block);
        let is_ready: bool = if source == block {
            !is_here || self.seen_in[reg.index()] != UNSEEN
        } else {
            self.cfg.dominates(source, block)
        };
        require(is_ready || self.function.progress.selected, || {
            format!("{} is not defined on every path to this use", self.name(reg))
        })
    }

    fn phi(&self, subject: &Subject<'_>) -> Verdict {
        let (pairs, rest): (&[[Operand; 2]], &[Operand]) = subject.inputs.as_chunks();
        let mut sources: SmallVec<[Rank; 8]> = SmallVec::new();
        let result: Option<VReg> = subject.results.first().and_then(|result| result.reg());
        for [value, from] in pairs {
            let (Some(result), Some(reg), Some(from), []) = (result, value.reg(), from.block(), rest) else { break };
            sources.push(self.cfg.rank(self.function, from));
            if !value.flags().has(RegFlags::UNDEF) {
                self.available(reg, self.cfg.rank(self.function, from), false)?;
            }
            let is_alike: bool = self.function[reg].ty == self.function[result].ty || subject.inst.opcode == op::PHI;
            require(is_alike, || format!("{} has another type than the phi", self.name(reg)))?;
        }
        require(sources.len() == pairs.len() && rest.is_empty() && result.is_some(), || {
            "a phi takes pairs of a register and a block".to_owned()
        })?;
        let mut predecessors: SmallVec<[Rank; 8]> = self.cfg.predecessors.of(self.block).into();
        for list in [&mut sources, &mut predecessors] {
            list.sort_unstable();
            list.dedup();
        }
        require(sources == predecessors || self.block >= self.cfg.reachable, || {
            "a phi needs one value for each predecessor of its block, and no other".to_owned()
        })
    }

    #[inline]
    fn count(&self, Subject { def, results, inputs, .. }: &Subject<'_>) -> Verdict {
        let check = |what: &str, given: usize, wanted: usize, is_open: bool| -> Verdict {
            require(given == wanted || (is_open && given > wanted), || {
                let more: &str = if is_open { " or more" } else { "" };
                format!("`{}` takes {wanted}{more} {what}, not {given}", self.tables.name(def.spelling))
            })
        };
        check("results", results.len(), def.results.into(), def.properties.has_any(property::VARIADIC_RESULTS))?;
        let wanted: usize = def.operands.1 as usize - usize::from(def.results);
        check("operands", inputs.len(), wanted, def.properties.has_any(property::VARIADIC))
    }

    fn machine_operands(&self, Subject { inst, def, .. }: &Subject<'_>) -> Verdict {
        let operands: &[Operand] = inst.operands.of(&self.function.operands);
        let declared = def.operands.of(&self.tables.operands).iter().zip(operands);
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
        match (inst.opcode, operands) {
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

    /// Tells whether any operand is a vector.
    fn generic_operands(&self, subject: &Subject<'_>) -> Result<bool, Box<str>> {
        let (results, inputs): (&[OperandDef], &[OperandDef]) =
            subject.def.operands.of(&self.tables.operands).split_at(subject.def.results.into());
        let (mut types, mut has_vectors): ([Ty; 8], bool) = ([Ty::NONE; 8], false);
        let is_intrinsic: bool = subject.def.form == Form::Intrinsic;
        let mut check = |declared: &[OperandDef], given: &[Operand]| -> Verdict {
            for (position, operand) in given.iter().enumerate() {
                let Some(OperandDef(name, role)) = declared.get(position).or(declared.last()) else { continue };
                let name = || self.tables.name(self.tables[*name]);
                let ty: Ty = operand.whole_reg().map_or(Ty::NONE, |reg| self.function[reg].ty);
                has_vectors |= ty.is_vector();
                require(!role.is_generic() || !ty.is_none(), || {
                    format!("the operand `{}` must be a virtual register with a type", name())
                })?;
                match *role {
                    // Further results of an intrinsic, such as a status word, have types of their own.
                    Role::Typed(..) if position >= declared.len() && is_intrinsic => {}
                    Role::Typed(index, _) => {
                        let earlier: Ty = std::mem::replace(&mut types[usize::from(index)], ty);
                        // llc does not check an intrinsic's types, and one that moves bits cares only for their number.
                        let is_alike = || is_intrinsic && earlier.bits() == ty.bits();
                        require(earlier.is_none() || earlier == ty || is_alike(), || {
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
            Ok(())
        };
        check(results, subject.results)?;
        check(inputs, subject.inputs)?;
        Ok(has_vectors)
    }
}
