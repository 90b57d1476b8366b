//! Turns an instruction's operands into slots.
//!
//! A copy to a physical register builds nothing. It says which value the instructions that name the register read there.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::code::{Constraints, Slot};
use super::collect::Collector;
use super::set::{Register, RegisterSet, numbered};
use crate::analysis::Rank;
use crate::back::values::{File, Value, bits_of, file_of};
use crate::engine::Refusal;
use crate::mir::{InstId, Operand, RegFlags, RegisterMask, VReg};
use crate::tables::builtin::{class, condition, op, operand, property};
use crate::tables::{Bank, PhysReg, Role, SubReg};

type Run = SmallVec<[Value; 8]>;

/// What the physical registers hold, as far as the code has been collected.
#[derive(Default)]
pub struct FixedValues {
    /// With the block that has set it.
    held: FxHashMap<(u8, Register), (Value, Rank)>,
    pub live_ins: Vec<(Value, Register)>,
}

/// The part of a physical register that is allocated.
#[derive(Clone, Copy)]
struct FixedRun {
    file: File,
    first: Register,
    len: u32,
}

impl Collector<'_> {
    /// Gives the instruction's register mask, if it has one.
    pub fn add_operands(&mut self, inst: InstId) -> Result<Option<RegisterMask>, Refusal> {
        let (opcode, operands) = (self.b.f[inst].opcode, self.b.f[inst].operands);
        let (mut mask, mut outputs) = (None, SmallVec::<[(u32, usize); 4]>::new());
        let mut defined = SmallVec::<[usize; 2]>::new();
        for index in 0..operands.len {
            let (operand, slot) = (self.b.f.operands[(operands.start + index) as usize], self.slots.len());
            let (flags, tied) = match operand {
                Operand::Reg { flags, tied, .. } | Operand::Phys { flags, tied, .. } => (flags, tied),
                Operand::Mask(preserved) => {
                    mask = Some(preserved);
                    continue;
                }
                _ => continue,
            };
            let is_def = flags.contains(RegFlags::DEF);
            let is_tied = |result: u32| {
                u32::from(tied) == result + 1
                    || self.b.tables.tied_input(opcode, result as usize) == Some(index as usize)
            };
            let partner = outputs.iter().find(|(result, _)| !is_def && is_tied(*result)).map(|(_, slot)| *slot);
            let is_early = flags.contains(RegFlags::EARLY_CLOBBER)
                || (index == 0 && self.b.tables.is(opcode, property::EARLY_CLOBBER));
            let role = match (is_def, is_early) {
                (true, true) => Constraints::DEF | Constraints::EARLY_CLOBBER,
                (true, false) => Constraints::DEF,
                (false, _) => Constraints::empty(),
            };
            match operand {
                // An indexed move counts from a part of its implicit tuple, so no other copy of that part will do.
                Operand::Reg { reg, part, .. } if !part.is_whole() && self.reads_implicitly(inst, reg) => {}
                Operand::Reg { reg, part, .. } => self.add_virtual(inst, index, reg, part, role, partner)?,
                Operand::Phys { reg, .. } => {
                    let Some(run) = self.allocated_part(reg) else { continue };
                    let values: Run = match is_def {
                        true => (0..run.len).map(|_| self.code.values.add(run.file)).collect(),
                        false => self.read_fixed(run)?,
                    };
                    self.add_fixed_slot(&values, run.file, run.first, role);
                    defined.extend(is_def.then_some(slot));
                }
                _ => {}
            }
            outputs.extend(is_def.then_some((index, slot)));
            partner.into_iter().for_each(|result| self.tie(result, slot));
        }
        for slot in defined {
            let slot = self.slots[slot];
            for (register, dword) in (slot.register..).zip(slot.dwords()) {
                self.hold_fixed(slot.file, register, self.code.dwords[dword]);
            }
        }
        Ok(mask)
    }

    fn reads_implicitly(&self, inst: InstId, reg: VReg) -> bool {
        let mut implicit = self.b.f.all_operands(inst).iter().rev().take(self.b.f[inst].implicits.into());
        implicit.any(|operand| operand.whole_reg() == Some(reg) && !operand.is_def())
    }

    fn add_virtual(
        &mut self,
        inst: InstId,
        index: u32,
        reg: VReg,
        part: SubReg,
        role: Constraints,
        partner: Option<usize>,
    ) -> Result<(), Refusal> {
        let (function, tables) = (&*self.b.f, self.b.tables);
        let at = function[inst].operands.start + index;
        let (operand, bits) = (function.operands[at as usize], bits_of(function, tables, reg, part));
        let first = self.code.values.dword_of(function, tables, operand, 0);
        let mut constraints = role | self.wishes(inst, index, reg, role);
        if bits == 16 {
            constraints |=
                if first.is_high && partner.is_none() { Constraints::HIGH_HALF } else { Constraints::LOW_HALF };
        }
        let file = match partner {
            Some(result) => self.slots[result].file,
            None if first.value.is_defined() => self.code.values[first.value].file,
            None => file_of(function, tables, function.def_of(reg).unwrap_or(inst), reg),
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

    /// What the operand's row and class allow and prefer.
    fn wishes(&self, inst: InstId, index: u32, reg: VReg, role: Constraints) -> Constraints {
        let (tables, opcode, class) = (self.b.tables, self.b.f[inst].opcode, self.b.f[reg].class);
        let declared = tables.operands_of(opcode).get(index as usize);
        let is_def = role.contains(Constraints::DEF);
        let mut wishes = Constraints::empty();
        wishes.set(Constraints::LOADED, is_def && tables.is(opcode, property::MAY_LOAD));
        if tables[class].banks & Bank::Sgpr.bit() == 0 {
            wishes.set(Constraints::ADDEND, declared.is_some_and(|declared| declared.name == operand::SRC2));
            return wishes;
        }
        match declared.map(|declared| declared.role()) {
            Some(declared) if declared.is_lane_mask() && is_def && tables.is(opcode, property::VECTOR_ALU) => {
                wishes | Constraints::TAKES_VCC | Constraints::PREFERS_VCC
            }
            Some(Role::OfClass(class::CCR_SGPR_64 | class::GFX_CCR_SGPR_64)) => wishes | Constraints::UNSAVED,
            Some(Role::OfClass(class::SGPR_32 | class::SGPR_64)) | None => wishes,
            Some(_) if tables.is(opcode, property::MAY_LOAD | property::MAY_STORE) => wishes,
            Some(_) => wishes | Constraints::TAKES_VCC,
        }
    }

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
            self.hold_fixed(run.file, run.first + index, value);
        }
        // In wave32, an instruction that reads `vcc` reads only the half that has been set.
        if result == PhysReg::VCC.low(32) {
            self.hold_fixed(run.file, run.first + 1, Value::UNDEFINED);
        }
        self.add_moves();
        Ok(true)
    }

    fn hold_fixed(&mut self, file: File, register: Register, value: Value) {
        self.fixed_values.held.insert((file as u8, register), (value, self.code.values.block));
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
