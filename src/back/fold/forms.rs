//! Gives a vector instruction another encoding, for the sake of an operand that only this one takes.

use smallvec::SmallVec;

use super::Folder;
use super::origins::constant_of;
use crate::engine::Build;
use crate::mir::{InstId, Operand};
use crate::tables::builtin::{class, condition, constant, op, operand, property};
use crate::tables::{Bank, Opcode, OperandName};

const SOURCES: [OperandName; 3] = [operand::SRC0, operand::SRC1, operand::SRC2];
pub const MODIFIERS: [OperandName; 3] = [operand::SRC0_MODIFIERS, operand::SRC1_MODIFIERS, operand::SRC2_MODIFIERS];
/// How many moves with DPP are remembered, which bounds the search for one.
const MOST_SHUFFLES: usize = 16;

#[derive(Clone, Copy, Default)]
struct ModifiedInput {
    value: Operand,
    modifiers: i64,
}

/// An instruction with one VGPR for a result, and no operands but its sources.
#[derive(Clone, Copy)]
struct Operation {
    opcode: Opcode,
    sources: [ModifiedInput; 3],
}

impl Folder<'_> {
    fn operation(&self, inst: InstId) -> Option<Operation> {
        let (function, opcode) = (&*self.builder.f, self.builder.f[inst].opcode);
        let [result] = function.results(inst) else { return None };
        (function[result.whole_reg()?].class == class::VGPR_32).then_some(())?;
        let mut sources = [ModifiedInput::default(); 3];
        for (def, &value) in self.builder.tables.operands_of(opcode)[1..].iter().zip(function.inputs(inst)) {
            let position_in = |names: [OperandName; 3]| names.iter().position(|name| *name == def.name);
            match (position_in(SOURCES), position_in(MODIFIERS)) {
                (Some(position), _) => sources[position].value = value,
                (_, Some(position)) => sources[position].modifiers = value.int()?,
                _ => (value == Operand::Imm(0)).then_some(())?,
            }
        }
        Some(Operation { opcode, sources })
    }

    /// The same with this one of the first two sources in the given place.
    fn arranged(&self, operation: Operation, from: usize, to: usize) -> Option<Operation> {
        let [first, second, third] = operation.sources;
        let exchanged = || self.builder.target.other_form(operation.opcode, constant::EXCHANGED_FORM);
        if from == to {
            Some(operation)
        } else {
            Some(Operation { opcode: exchanged()?, sources: [second, first, third] })
        }
    }

    /// Makes `inst` a `form`, if that takes all of `sources`. `others` gives the rest of its operands.
    fn rebuild(
        &mut self,
        inst: InstId,
        form: Opcode,
        mut sources: [ModifiedInput; 3],
        others: &[(OperandName, Operand)],
    ) -> Option<()> {
        let (function, tables) = (&*self.builder.f, self.builder.tables);
        let mut inputs = SmallVec::<[Operand; 12]>::new();
        for def in &tables.operands_of(form)[1..] {
            let position_in = |names: [OperandName; 3]| names.iter().position(|name| *name == def.name);
            let input = match (position_in(SOURCES), position_in(MODIFIERS)) {
                (Some(position), _) => std::mem::take(&mut sources[position].value),
                (_, Some(position)) => std::mem::take(&mut sources[position].modifiers).into(),
                _ => others.iter().find(|(name, _)| *name == def.name)?.1,
            };
            // The literal or the shuffle leaves no room for a scalar register.
            let fits = def.role().class().is_none_or(|class| match input {
                Operand::Imm(_) => tables[class].banks & Bank::Sgpr.bit() != 0,
                _ => input.reg().is_some_and(|reg| function[reg].bank == Bank::Vgpr) && tables[class].bits == 32,
            });
            inputs.push(Some(input).filter(|_| fits)?);
        }
        let is_taken = |source: &ModifiedInput| source.value == Operand::None && source.modifiers == 0;
        let is_alike = tables[form].implicits.len == function[inst].implicits.into();
        (sources.iter().all(is_taken) && is_alike).then_some(())?;
        let result = function.results(inst)[0];
        self.builder.inherit_from(inst);
        let new = self.builder.create(form, &[result], &inputs);
        self.builder.f[new].flags = self.builder.f[inst].flags;
        self.builder.f.replace_inst(inst, new);
        Some(())
    }

    /// Before gfx10 only the short encodings have room for a literal.
    pub(super) fn shorten_for_literal(&mut self, inst: InstId, index: usize, literal: i64) -> Option<()> {
        let target = self.builder.target;
        let mut operation = self.operation(inst).filter(|_| !target.has(condition::VOP3_LITERAL))?;
        let name = target.tables.operands_of(operation.opcode)[index].name;
        let position = SOURCES.iter().position(|source| *source == name)?;
        operation.sources[position].value = literal.into();
        if operation.sources[2].value == Operand::None {
            let Operation { opcode, sources } = self.arranged(operation, position, 0)?;
            return self.rebuild(inst, target.short_form(opcode)?, sources, &[]);
        }
        let (relation, [first, second, constant]) = if position == 2 {
            let is_second_inline = operation.sources[1].value.reg().is_none();
            (constant::LITERAL_ADDEND_FORM, self.arranged(operation, is_second_inline.into(), 0)?.sources)
        } else {
            let [factor, constant, addend] = self.arranged(operation, position, 1)?.sources;
            (constant::LITERAL_FACTOR_FORM, [factor, addend, constant])
        };
        let form = target.other_form(operation.opcode, relation).filter(|_| constant.modifiers == 0)?;
        self.rebuild(inst, form, [first, second, ModifiedInput::default()], &[(operand::IMM, constant.value)])
    }

    /// Lets an instruction fetch a source from other lanes itself, in place of a move that gives every lane a value.
    #[inline]
    pub(super) fn fold_shuffle(&mut self, inst: InstId) {
        let opcode = self.builder.f[inst].opcode;
        if opcode == op::V_MOV_B32_DPP {
            self.shuffles.drain(..self.shuffles.len().saturating_sub(MOST_SHUFFLES));
            self.shuffles.push(inst);
        } else if !self.shuffles.is_empty() && self.builder.tables.is(opcode, property::VECTOR_ALU) {
            (0..2).find_map(|position| self.shuffle_source(inst, position));
        } else if self.builder.tables.is(opcode, property::SIDE_EFFECTS | property::CHANGES_EXEC) {
            self.shuffles.clear();
        }
    }

    fn shuffle_source(&mut self, inst: InstId, position: usize) -> Option<()> {
        const ALL: Operand = Operand::Imm(0xf);
        let (function, operation) = (&*self.builder.f, self.operation(inst)?);
        let shuffle = function.def_of(operation.sources[position].value.whole_reg()?)?;
        let &[Operand::Reg { reg: old, part, .. }, source, control, ALL, ALL, zeroes] =
            function.inputs(Some(shuffle).filter(|shuffle| self.shuffles.contains(shuffle))?)
        else {
            return None;
        };
        // A lane that has no source keeps the old value, unless it is given a zero.
        (zeroes != Operand::Imm(0) || constant_of(self.origins.of(old, part)) == Some(0)).then_some(())?;
        let Operation { opcode, mut sources } = self.arranged(operation, position, 0)?;
        sources[0].value = source;
        let form = self.builder.target.dpp_form(opcode).filter(|_| sources[2].value == Operand::None)?;
        let old = self.builder.new_in(class::VGPR_32);
        self.emit(op::IMPLICIT_DEF, old.into(), &[]);
        let controls = [
            (operand::OLD, old.into()),
            (operand::CONTROL, control),
            (operand::ROWS, ALL),
            (operand::BANKS, ALL),
            (operand::ZEROES, 1.into()),
        ];
        self.rebuild(inst, form, sources, &controls)
    }
}
