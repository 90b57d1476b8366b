//! The encodings and the forms that instructions have on one GPU.

use super::Subtarget;
use crate::tables::builtin::operand;
use crate::tables::{Encoding, Layout, Opcode, OperandDef, SourceType};

impl<'a> Subtarget<'a> {
    /// `None` if the GPU lacks the instruction. For a dual instruction, that of its first half.
    #[inline]
    pub fn encoding(&self, opcode: Opcode) -> Option<&'a Encoding> {
        let encodings = self.tables.machine_def(opcode).encodings.of(&self.tables.encodings);
        encodings.iter().find(|encoding| self.has(encoding.needs)).filter(|_| self.has(self.tables[opcode].needs))
    }

    #[inline]
    pub fn layout(&self, encoding: &Encoding) -> Option<&'a Layout> {
        encoding.layouts.of(&self.tables.layouts).iter().find(|layout| self.has(layout.needs))
    }

    /// The `_e32` form of an `_e64` instruction.
    #[inline]
    pub fn short_form(&self, opcode: Opcode) -> Option<Opcode> {
        Some(self.tables.machine_def(opcode).short).filter(|short| self.encoding(*short).is_some())
    }

    /// The `_dpp` form of an `_e64` or `_e32` instruction.
    pub fn dpp_form(&self, opcode: Opcode) -> Option<Opcode> {
        Some(self.tables.machine_def(opcode).dpp).filter(|dpp| self.encoding(*dpp).is_some())
    }

    /// The `V_DUAL` instruction that does `first` and `second`.
    pub fn dual(&self, first: Opcode, second: Opcode) -> Option<Opcode> {
        let duals = &self.tables.duals;
        let start = duals.partition_point(|dual| dual.halves < [first, second]);
        let alike = duals[start..].iter().take_while(|dual| dual.halves == [first, second]);
        alike.map(|dual| dual.opcode).find(|opcode| self.has(self.tables[*opcode].needs))
    }

    /// The type of a constant in this operand. It is never `OfClass`.
    #[inline]
    pub fn source_type(&self, encoding: &Encoding, source: &OperandDef) -> SourceType {
        let position = [operand::SRC0, operand::SRC1, operand::SRC2].iter().position(|name| *name == source.name);
        match position.map_or(SourceType::OfClass, |position| encoding.sources[position].get()) {
            SourceType::OfClass => match source.role().class().map(|class| self.tables[self.class(class)].bits) {
                Some(16) => SourceType::I16,
                Some(64) => SourceType::U64,
                _ => SourceType::B32,
            },
            named => named,
        }
    }
}
