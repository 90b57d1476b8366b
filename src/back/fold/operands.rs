//! Gives an instruction the registers that its inputs are copies of, and the constants that they hold.

use smallvec::SmallVec;

use super::Folder;
use super::constants::Immediate;
use super::origins::{Trace, constant_of, run_of};
use crate::isel::select::sequences::has_part;
use crate::isel::select::sources::{misfits, positions};
use crate::mir::{Inst, InstId, Operand, RegFlags, VReg};
use crate::tables::builtin::{condition, op, property};
use crate::tables::{Bank, ClassId, Format, Opcode, OpcodeDef, SubReg, Tables};

/// An input that a constant or a scalar register could replace.
#[derive(Clone, Copy)]
struct Candidate {
    index: usize,
    constant: Option<Immediate>,
    scalar: Option<Operand>,
}

/// Other instructions want registers even where a class would allow more, or have limits of their own.
#[inline]
fn is_arithmetic(tables: &Tables, opcode: Opcode) -> bool {
    use Format::{Sop1, Sop2, Sopc, Vop1, Vop2, Vop3, Vop3p, Vopc};
    matches!(tables.format(opcode), Sop1 | Sop2 | Sopc | Vop1 | Vop2 | Vopc | Vop3 | Vop3p)
        && !tables.is(opcode, property::SIDE_EFFECTS | property::TERMINATOR | property::CONVERGENT | property::CALL)
}

impl Folder<'_> {
    #[inline]
    pub(super) fn fold_operands(&mut self, inst: InstId) {
        let tables = self.builder.tables;
        let Inst { opcode, results, implicits, operands, .. } = self.builder.f[inst];
        let def = &tables[opcode];
        let moves_bits = matches!(opcode, op::COPY | op::REG_SEQUENCE | op::INSERT_SUBREG);
        // An access by index names the first element of a tuple, and all of it as a further operand.
        let is_plain = implicits == def.implicits.len as u16 || opcode == op::COPY;
        let mut candidates = SmallVec::<[Candidate; 3]>::new();
        for index in usize::from(results)..operands.len as usize {
            let at = operands.start as usize + index;
            let Operand::Reg { reg, part, flags, .. } = &mut self.builder.f.operands[at] else { continue };
            flags.remove(RegFlags::KILLED);
            let traces = self.origins.of(*reg, *part);
            let has_class = def.classed & 1_u64.unbounded_shl(index as u32) != 0;
            if traces.is_empty() || !is_plain || !flags.is_empty() || !(has_class || moves_bits) {
                continue;
            }
            let (reg, wanted) = (*reg, if has_class { self.class_at(def, index) } else { ClassId::NONE });
            if has_class && tables[wanted].banks & Bank::Sgpr.bit() != 0 && is_arithmetic(tables, opcode) {
                let constant = constant_of(traces).and_then(|bits| self.immediate(inst, index, bits));
                if let Some(Immediate { value, is_inline: true }) = constant {
                    self.builder.f.set_operand(inst, index, value.into());
                    continue;
                }
                let scalar = self.scalar_source(traces);
                if constant.is_some() || scalar.is_some() {
                    candidates.push(Candidate { index, constant, scalar });
                }
            }
            if let Some(first) = self.first_holder(traces).filter(|first| first.reg() != Some(reg)) {
                self.replace(inst, index, first, wanted);
            }
        }
        if !candidates.is_empty() {
            self.fold_candidates(inst, def, &mut candidates);
        }
    }

    #[inline]
    pub(super) fn class_at(&self, def: &OpcodeDef, index: usize) -> ClassId {
        let declared = def.operands.of(&self.builder.tables.operands)[index].role().class();
        declared.map_or(ClassId::NONE, |class| self.builder.target.class(class))
    }

    #[inline]
    fn first_holder(&self, traces: &[Trace]) -> Option<Operand> {
        let dwords = traces.iter().map(|trace| Some(trace.in_file));
        run_of(self.builder.f, self.builder.tables, dwords).filter(|run| self.is_aligned(*run))
    }

    /// The SGPRs that these VGPRs are a copy of, if they still hold the same.
    #[inline]
    fn scalar_source(&self, traces: &[Trace]) -> Option<Operand> {
        let function = &*self.builder.f;
        let Operand::Reg { reg, part, .. } =
            run_of(function, self.builder.tables, traces.iter().map(|own| own.outside))?
        else {
            return None;
        };
        let source = Operand::part_of(reg, part);
        let source = self.first_holder(self.origins.of(reg, part)).unwrap_or(source);
        (function[reg].bank == Bank::Sgpr && self.is_aligned(source) && self.is_current(source.reg()?))
            .then_some(source)
    }

    /// Beyond its loop, an SGPR has the value of the wave's last iteration, and a VGPR that of each lane's.
    #[inline]
    pub(super) fn is_current(&self, scalar: VReg) -> bool {
        let function = &*self.builder.f;
        let rank = |def: InstId| self.cfg.rank(function, function[def].block);
        function.def_of(scalar).is_some_and(|def| self.cfg.innermost_left(rank(def), self.block).is_none())
    }

    #[inline]
    fn is_aligned(&self, operand: Operand) -> bool {
        let Operand::Reg { reg, part, .. } = operand else { return false };
        if part == SubReg::WHOLE || part.bits() == 32 {
            return true;
        }
        has_part(self.builder.f[reg].bank, part.offset(), part.bits())
            && (part.offset().is_multiple_of(64) || !self.builder.has(condition::VGPR_ALIGN2))
    }

    /// Does nothing if the new register cannot be within `wanted`.
    #[inline]
    fn replace(&mut self, inst: InstId, index: usize, new: Operand, wanted: ClassId) {
        if let Some(reg) = new.whole_reg().filter(|_| wanted != ClassId::NONE) {
            match self.builder.tables.meet(self.builder.f[reg].class, wanted) {
                ClassId::NONE => return,
                both => self.builder.f[reg].class = both,
            }
        }
        self.builder.f.set_operand(inst, index, new);
    }

    /// Literals have first claim to the room that there is, and then the values with the fewest other users.
    fn fold_candidates(&mut self, inst: InstId, def: &OpcodeDef, candidates: &mut [Candidate]) {
        let function = &*self.builder.f;
        let uses = |index: usize| function.all_operands(inst)[index].reg().map(|reg| function[reg].uses);
        candidates.sort_unstable_by_key(|own| (own.constant.is_none(), uses(own.index), own.index));
        for candidate in &*candidates {
            let alike = |is_alike: fn(&Candidate, &Candidate) -> bool| {
                candidates
                    .iter()
                    .filter(|other| is_alike(candidate, other))
                    .fold(0, |set, other| set | 1 << other.index)
            };
            if let Some(Immediate { value, .. }) = candidate.constant {
                if self.try_operand(inst, def, alike(|a, b| a.constant == b.constant), value.into()) {
                    continue;
                }
                if self.shorten_for_literal(inst, candidate.index, value).is_some() {
                    return;
                }
            }
            if let Some(scalar) = candidate.scalar
                && self.builder.f.all_operands(inst)[candidate.index].reg().is_some()
            {
                self.try_operand(inst, def, alike(|a, b| a.scalar == b.scalar), scalar);
            }
        }
    }

    /// Puts `new` in all of `places`, a set of operands, if the instruction has room for it.
    fn try_operand(&mut self, inst: InstId, def: &OpcodeDef, places: u64, new: Operand) -> bool {
        let mut operands = SmallVec::<[Operand; 16]>::from_slice(self.builder.f.all_operands(inst));
        positions(places).for_each(|index| operands[index] = new);
        let fits = misfits(self.builder.f, self.builder.target, def, &operands) == 0;
        if fits {
            positions(places).for_each(|index| self.builder.f.set_operand(inst, index, new));
        }
        fits
    }
}
