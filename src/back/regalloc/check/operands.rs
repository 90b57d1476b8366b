//! Whether the registers of one instruction suit its operands.

use super::values::Values;
use super::{Checked, Pair, fault};
use crate::mir::{InstId, Operand, RegFlags};
use crate::tables::builtin::{condition, property};
use crate::tables::{Bank, ClassId, PhysReg, RegFile};
use crate::target::Budget;

impl Pair<'_> {
    /// Whether the allocator must leave the register as it is.
    pub fn is_reserved(&self, reg: PhysReg) -> bool {
        let info = &self.before.info;
        let return_address = (!info.is_entry).then_some(PhysReg::new(RegFile::Sgpr, 30, 2));
        let of_frame = [info.stack_pointer, info.frame_pointer, info.scratch_descriptor, return_address];
        of_frame.iter().flatten().chain(&info.registers.reserved).any(|own| own.overlaps(reg))
    }

    /// Whether a class has the register, by the words in the class's name. The width is not tested.
    fn is_in_class(&self, reg: PhysReg, class: ClassId) -> bool {
        let tables = self.target.tables;
        let class = &tables[self.target.class(class)];
        let name = tables.name(class.name);
        let bank = match reg.file {
            RegFile::Vgpr => Bank::Vgpr,
            RegFile::Agpr => Bank::Agpr,
            RegFile::Sgpr | RegFile::Ttmp | RegFile::Named => Bank::Sgpr,
        };
        let is_left_out = match reg.file {
            RegFile::Vgpr => name.contains("lo128") && reg.index() >= 128,
            RegFile::Sgpr => name.starts_with("ccr_") && reg.index() >= 30,
            RegFile::Named if name.starts_with("sgpr_") || name.contains("ccr_") => true,
            RegFile::Named if reg.overlaps(PhysReg::EXEC) => name.contains("xexec") && !name.contains("xexec_hi"),
            RegFile::Named => reg == PhysReg::SCC || reg == PhysReg::M0 && name.contains("xm0"),
            RegFile::Agpr | RegFile::Ttmp => false,
        };
        class.banks & bank.bit() != 0 && !is_left_out
    }

    fn is_aligned(&self, reg: PhysReg) -> bool {
        let dwords = match (reg.file, reg.bits()) {
            (_, ..=32) => 1,
            (RegFile::Vgpr | RegFile::Agpr, _) if !self.target.has(condition::VGPR_ALIGN2) => 1,
            (RegFile::Sgpr, 96..) => 4,
            _ => 2,
        };
        (reg.bits() == 16 && reg.is_per_lane()) || u32::from(reg.start).is_multiple_of(2 * dwords)
    }

    fn is_within_budget(&self, reg: PhysReg, budget: &Budget) -> bool {
        let (info, end) = (&self.before.info, reg.index() + reg.bits().div_ceil(32));
        match reg.file {
            // The calling convention has registers of its own, whatever the attributes ask for.
            _ if info.frame.has_calls || !info.is_entry => true,
            RegFile::Sgpr => end <= budget.sgprs,
            RegFile::Vgpr => end <= budget.vgprs,
            RegFile::Agpr => end <= budget.agprs,
            RegFile::Ttmp | RegFile::Named => true,
        }
    }

    /// Checks the register that a virtual one has become.
    fn check_assignment(&self, inst: InstId, index: usize, old: Operand, reg: PhysReg, budget: &Budget) -> Checked {
        let declared = self.target.tables.operands_of(self.before[inst].opcode).get(index);
        let explicit_class =
            declared.filter(|_| !old.flags().contains(RegFlags::IMPLICIT)).and_then(|own| own.role().class());
        let own_class = old.reg().map(|own| self.before[own].class).filter(|class| *class != ClassId::NONE);
        let is_fixed = reg.file == RegFile::Named && !reg.overlaps(PhysReg::VCC) && !reg.is_null();
        let cause = match () {
            () if reg.bits() / 16 != self.halves(old) => "has the wrong width",
            () if !explicit_class.or(own_class).is_none_or(|class| self.is_in_class(reg, class)) => {
                "is not in its class"
            }
            () if !self.is_aligned(reg) => "is not aligned",
            () if old.is_def() && (is_fixed || self.is_reserved(reg)) => "is reserved",
            () if old.is_def() && !self.is_within_budget(reg, budget) => "is beyond the function's budget",
            () => return Ok(()),
        };
        fault(inst, format!("`{reg}` {cause}"))
    }

    /// The index of the input that must be in the registers of a result.
    fn tied_input(&self, inst: InstId, result: usize) -> Option<usize> {
        let is_tied = |operand: &Operand| match *operand {
            Operand::Reg { tied, .. } | Operand::Phys { tied, .. } => {
                !operand.is_def() && usize::from(tied) == result + 1
            }
            _ => false,
        };
        let flagged = self.before.all_operands(inst).iter().position(is_tied);
        flagged.or_else(|| self.target.tables.tied_input(self.before[inst].opcode, result))
    }

    fn check_result(&self, values: &Values<'_>, inst: InstId, index: usize, result: PhysReg) -> Checked {
        let (old, new) = (self.before.all_operands(inst), self.after.all_operands(inst));
        let tied =
            self.tied_input(inst, index).filter(|tied| new.get(*tied).is_some_and(|input| input.phys().is_some()));
        if tied.is_some_and(|tied| new[tied].phys() != Some(result)) {
            return fault(inst, format!("`{result}` is not the register of its tied input"));
        }
        let is_early = old[index].flags().contains(RegFlags::EARLY_CLOBBER)
            || index == 0 && self.target.tables.is(self.before[inst].opcode, property::EARLY_CLOBBER);
        let overlaps = |other: usize| new[other].phys().is_some_and(|reg| reg.overlaps(result));
        let mut inputs = values.reads(inst).iter().map(|read| read.operand);
        if is_early && inputs.any(|input| Some(input) != tied && overlaps(input)) {
            return fault(inst, format!("`{result}` is written early, and overlaps an input"));
        }
        let is_allocated = |other: usize| old[index].reg().is_some() || old[other].reg().is_some();
        if !result.is_null() && (0..index).any(|other| old[other].is_def() && is_allocated(other) && overlaps(other)) {
            return fault(inst, format!("`{result}` overlaps another result"));
        }
        Ok(())
    }

    /// An indexed move names the part that it counts from, and has the whole tuple as an implicit operand.
    fn check_tuple(&self, inst: InstId, index: usize, tuple: PhysReg) -> Checked {
        let (old, new) = (self.before.all_operands(inst), self.after.all_operands(inst));
        for (old_part, new_part) in old.iter().zip(new).take(index) {
            if let (Operand::Reg { reg, part, .. }, Some(placed)) = (*old_part, new_part.phys())
                && Some(reg) == old[index].whole_reg()
                && !part.is_whole()
                && (placed.file, placed.start) != (tuple.file, tuple.start + u16::from(part.start))
            {
                return fault(inst, format!("`{placed}` is not at its place in `{tuple}`"));
            }
        }
        Ok(())
    }

    fn check_added(&self, inst: InstId) -> Checked {
        for operand in self.after.all_operands(inst) {
            match operand.phys() {
                None if operand.reg().is_some() => return fault(inst, "it has a virtual register"),
                Some(reg) if !self.is_aligned(reg) && !reg.is_per_lane() => {
                    return fault(inst, format!("`{reg}` is not aligned"));
                }
                Some(reg) if operand.is_def() && self.is_reserved(reg) && !self.is_copied_to(inst, reg) => {
                    return fault(inst, format!("`{reg}` is reserved"));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Whether the instruction's block had a copy to the register before allocation.
    fn is_copied_to(&self, inst: InstId, reg: PhysReg) -> bool {
        let insts = self.before.blocks.get(self.after[inst].block).into_iter().flat_map(|block| &block.insts);
        let mut copies = insts.filter(|own| self.is_transparent(**own));
        copies.any(|copy| self.before.results(*copy)[0].phys().is_some_and(|own| own.overlaps(reg)))
    }
}

pub fn check(pair: Pair<'_>, values: &Values<'_>, budget: &Budget, inst: InstId) -> Checked {
    if !pair.is_original(inst) {
        return pair.check_added(inst);
    }
    let (old, new) = (pair.before.all_operands(inst), pair.after.all_operands(inst));
    if pair.before[inst].opcode != pair.after[inst].opcode || old.len() != new.len() {
        return fault(inst, "it has become another instruction");
    }
    for (index, (&old, &new)) in old.iter().zip(new).enumerate() {
        match (old, new) {
            (Operand::Reg { .. }, Operand::Phys { reg, .. }) if old.is_def() == new.is_def() => {
                pair.check_assignment(inst, index, old, reg, budget)?;
                if old.flags().contains(RegFlags::IMPLICIT) {
                    pair.check_tuple(inst, index, reg)?;
                }
            }
            (Operand::Phys { reg, .. }, _) if new.phys() == Some(reg) => {}
            (Operand::Block(block), Operand::Block(new)) if pair.original_target(new) == Some(block) => {}
            _ if old == new && old.reg().is_none() => {}
            _ => return fault(inst, format!("operand {index} is not what it was, nor a physical register for it")),
        }
        if let Some(result) = new.phys().filter(|_| new.is_def()) {
            pair.check_result(values, inst, index, result)?;
        }
    }
    Ok(())
}
