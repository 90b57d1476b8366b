//! Turns an instruction's operands into slots.
//!
//! A copy to a physical register builds nothing. It says which value the instructions that name the register read there.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::code::{Constraints, Slot};
use super::collect::Collector;
use super::set::{Register, RegisterSet, numbered};
use crate::analysis::Rank;
use crate::back::values::{File, Value, file_of};
use crate::engine::Refusal;
use crate::mir::{Inst, InstId, Operand, RegFlags, RegisterMask, VReg};
use crate::tables::builtin::{class, condition, op, operand, property};
use crate::tables::{Bank, ClassDef, OperandDef, PhysReg, Properties, Role, Span};

type Run = SmallVec<[Value; 8]>;

/// What the physical registers hold, as far as the code has been collected.
#[derive(Default)]
pub struct FixedValues {
    /// With the block that has set it.
    held: FxHashMap<(u8, Register), (Value, Rank)>,
    pub live_ins: Vec<(Value, Register)>,
}

impl FixedValues {
    fn hold(&mut self, file: File, register: Register, value: Value, block: Rank) {
        self.held.insert((file as u8, register), (value, block));
    }
}

/// The part of a physical register that is allocated.
#[derive(Clone, Copy)]
struct FixedRun {
    file: File,
    first: Register,
    len: u32,
}

/// An instruction whose operands are being collected.
struct Row<'a> {
    inst: InstId,
    operands: Span<Operand>,
    declared: &'a [OperandDef],
    properties: Properties,
}

impl Row<'_> {
    /// What the operand's row and class allow and prefer.
    #[inline]
    fn wishes(&self, index: u32, class: &ClassDef, is_def: bool) -> Constraints {
        let (declared, is) = (self.declared.get(index as usize), |any| self.properties.intersects(any));
        let mut wishes = Constraints::empty();
        wishes.set(Constraints::LOADED, is_def && is(property::MAY_LOAD));
        if class.banks & Bank::Sgpr.bit() == 0 {
            wishes.set(Constraints::ADDEND, declared.is_some_and(|declared| declared.name == operand::SRC2));
            return wishes;
        }
        match declared.map(|declared| declared.role()) {
            Some(declared) if declared.is_lane_mask() && is_def && is(property::VECTOR_ALU) => {
                wishes | Constraints::TAKES_VCC | Constraints::PREFERS_VCC
            }
            Some(Role::OfClass(class::CCR_SGPR_64 | class::GFX_CCR_SGPR_64)) => wishes | Constraints::UNSAVED,
            Some(Role::OfClass(class::SGPR_32 | class::SGPR_64)) | None => wishes,
            Some(_) if is(property::MAY_LOAD | property::MAY_STORE) => wishes,
            Some(_) => wishes | Constraints::TAKES_VCC,
        }
    }

    fn role(&self, index: u32, flags: RegFlags) -> Constraints {
        let is_early = flags.contains(RegFlags::EARLY_CLOBBER)
            || (index == 0 && self.properties.intersects(property::EARLY_CLOBBER));
        match (flags.contains(RegFlags::DEF), is_early) {
            (true, true) => Constraints::DEF | Constraints::EARLY_CLOBBER,
            (true, false) => Constraints::DEF,
            (false, _) => Constraints::empty(),
        }
    }
}

impl Collector<'_> {
    /// Gives the instruction's register mask, if it has one.
    pub fn add_operands(&mut self, inst: InstId) -> Result<Option<RegisterMask>, Refusal> {
        let (Inst { opcode, operands, .. }, tables) = (self.b.f[inst], self.b.tables);
        let row = Row { inst, operands, declared: tables.operands_of(opcode), properties: tables[opcode].properties };
        let (first_slot, has_ties) = (self.slots.len(), tables.has_ties(opcode));
        // The index of each result, with that of its slot.
        let (mut mask, mut results) = (None, SmallVec::<[(u32, u32); 4]>::new());
        for index in 0..operands.len {
            let (flags, tied, fixed) = match self.b.f.operands[(operands.start + index) as usize] {
                // An indexed move counts from a part of its implicit tuple, so no other copy of that part will do.
                Operand::Reg { reg, part, .. } if !part.is_whole() && self.reads_implicitly(inst, reg) => continue,
                Operand::Reg { flags, tied, .. } => (flags, tied, None),
                Operand::Phys { reg, flags, tied } if let Some(run) = self.allocated_part(reg) => {
                    (flags, tied, Some(run))
                }
                Operand::Mask(preserved) => {
                    mask = Some(preserved);
                    continue;
                }
                _ => continue,
            };
            let (slot, mut partner) = (self.slots.len(), None);
            if flags.contains(RegFlags::DEF) {
                results.push((index, slot as u32));
            } else if has_ties || tied != 0 {
                let is_tied = |result: u32| {
                    u32::from(tied) == result + 1 || tables.tied_input(opcode, result as usize) == Some(index as usize)
                };
                partner = results.iter().find(|(result, _)| is_tied(*result)).map(|(_, slot)| *slot as usize);
            }
            match fixed {
                None => self.add_virtual(&row, index, row.role(index, flags), partner)?,
                Some(run) => self.add_fixed(run, row.role(index, flags))?,
            }
            partner.into_iter().for_each(|result| self.tie(result, slot));
        }
        for slot in &self.slots[first_slot..] {
            if slot.constraints.contains(Constraints::DEF | Constraints::FIXED) {
                for (register, value) in (slot.register..).zip(self.code.values_of(slot)) {
                    self.fixed_values.hold(slot.file, register, *value, self.code.values.block);
                }
            }
        }
        Ok(mask)
    }

    fn reads_implicitly(&self, inst: InstId, reg: VReg) -> bool {
        let mut implicit = self.b.f.all_operands(inst).iter().rev().take(self.b.f[inst].implicits.into());
        implicit.any(|operand| operand.whole_reg() == Some(reg) && !operand.is_def())
    }

    #[inline(never)]
    fn add_fixed(&mut self, run: FixedRun, role: Constraints) -> Result<(), Refusal> {
        let values: Run = match role.contains(Constraints::DEF) {
            true => (0..run.len).map(|_| self.code.values.add(run.file)).collect(),
            false => self.read_fixed(run)?,
        };
        self.add_fixed_slot(&values, run.file, run.first, role);
        Ok(())
    }

    #[inline]
    fn add_virtual(
        &mut self,
        row: &Row<'_>,
        index: u32,
        role: Constraints,
        partner: Option<usize>,
    ) -> Result<(), Refusal> {
        let (function, tables, at) = (&*self.b.f, self.b.tables, row.operands.start + index);
        let operand @ Operand::Reg { reg, part, .. } = function.operands[at as usize] else { return Ok(()) };
        let (class, first) = (&tables[function[reg].class], self.code.values.dword_of(operand, 0));
        let bits = if part.is_whole() { class.bits.into() } else { part.bits() };
        let mut constraints = role | row.wishes(index, class, role.contains(Constraints::DEF));
        if bits == 16 {
            constraints |=
                if first.is_high && partner.is_none() { Constraints::HIGH_HALF } else { Constraints::LOW_HALF };
        }
        let file = match partner {
            Some(result) => self.slots[result].file,
            None if first.value.is_defined() => self.code.values[first.value].file,
            None => file_of(function, tables, function.def_of(reg).unwrap_or(row.inst), reg),
        };
        if bits <= 32 && partner.is_none() {
            self.add_slot(&[first.value], file, Some(at), constraints);
            return Ok(());
        }
        let mut values = Run::new();
        for index in 0..bits.div_ceil(32) as usize {
            values.push(self.whole_dword(operand, index, file)?);
        }
        self.add_slot(&values, file, Some(at), constraints);
        Ok(())
    }

    #[inline]
    pub fn add_slot(&mut self, values: &[Value], file: File, operand: Option<u32>, constraints: Constraints) {
        let align = match (file, values.len()) {
            (_, 1) => 1,
            (File::Sgpr, 2) => 2,
            (File::Sgpr, _) => 4,
            _ => 1 + u8::from(self.b.has(condition::VGPR_ALIGN2)),
        };
        let (first, len) = (self.code.dwords.len() as u32, values.len() as u8);
        self.code.dwords.extend_from_slice(values);
        self.slots.push(Slot { first, operand, constraints, len, align, file, ..Slot::default() });
    }

    pub fn add_fixed_slot(&mut self, values: &[Value], file: File, register: Register, role: Constraints) {
        self.add_slot(values, file, None, role | Constraints::FIXED);
        self.slots.last_mut().into_iter().for_each(|slot| slot.register = register);
        self.code.fixed[file as usize] |= RegisterSet::run(register, values.len() as u32);
    }

    /// Two fixed slots need no tie.
    pub fn tie(&mut self, result: usize, input: usize) {
        for (own, other) in [(result, input), (input, result)] {
            if !self.slots[own].is(Constraints::FIXED) {
                self.slots[own].constraints |= Constraints::TIED;
                self.slots[own].partner = other as u8;
            }
        }
    }

    fn allocated_part(&self, reg: PhysReg) -> Option<FixedRun> {
        let (file, first) = numbered(reg)?;
        (!self.reserved[file as usize].contains(first)).then(|| FixedRun { file, first, len: reg.bits().div_ceil(32) })
    }

    /// Takes note of `$reg = COPY %value` and of `$reg = IMPLICIT_DEF`, and tells whether `inst` is one.
    pub fn copies_to_fixed(&mut self, inst: InstId) -> Result<bool, Refusal> {
        let (result, input) = match (self.b.f[inst].opcode, self.b.f.all_operands(inst)) {
            (op::COPY, [Operand::Phys { reg, .. }, input @ Operand::Reg { .. }, ..]) => (*reg, *input),
            (op::IMPLICIT_DEF, [Operand::Phys { reg, .. }, ..]) => (*reg, Operand::None),
            _ => return Ok(false),
        };
        let Some(run) = self.allocated_part(result) else { return Ok(false) };
        for index in 0..run.len {
            let value = self.whole_dword(input, index as usize, run.file)?;
            self.fixed_values.hold(run.file, run.first + index, value, self.code.values.block);
        }
        // In wave32, an instruction that reads `vcc` reads only the half that has been set.
        if result == PhysReg::VCC.low(32) {
            self.fixed_values.hold(run.file, run.first + 1, Value::UNDEFINED, self.code.values.block);
        }
        self.add_moves();
        Ok(true)
    }

    fn read_fixed(&mut self, FixedRun { file, first, len }: FixedRun) -> Result<Run, Refusal> {
        let (values, fixed) = (&mut self.code.values, &mut self.fixed_values);
        let here = values.block;
        let mut run = Run::new();
        for register in first..first + len {
            let (value, set_in) = *fixed.held.entry((file as u8, register)).or_insert_with(|| {
                let value = values.add(file);
                values.info[value.index()].block = 0;
                fixed.live_ins.push((value, register));
                (value, 0)
            });
            if set_in != here && set_in != 0 && value.is_defined() && self.cfg.predecessors.of(here) != [set_in] {
                return Err(Refusal::at(values.site, "it reads a physical register that another block has set"));
            }
            run.push(value);
        }
        Ok(run)
    }
}
