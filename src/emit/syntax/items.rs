//! What the printer and the assembler both ask of a layout's syntax.

use crate::emit::encode::operands::Row;
use crate::tables::builtin::operand;
use crate::tables::{FieldKind, Implicit, OperandName, PhysReg, SyntaxItem, SyntaxStyle};

pub const SOURCES: [OperandName; 3] = [operand::SRC0, operand::SRC1, operand::SRC2];
pub const MODIFIERS: [OperandName; 3] = [operand::SRC0_MODIFIERS, operand::SRC1_MODIFIERS, operand::SRC2_MODIFIERS];
/// The parts of `hwreg(register, offset, size)`, whose size is stored less one.
pub const HARDWARE_REGISTER_MASKS: [u32; 3] = [0x003f, 0x07c0, 0xf800];

/// The bits of `value` under `mask`, side by side.
pub fn gather(value: u32, mask: u32) -> u32 {
    set_bits(mask).enumerate().fold(0, |all, (index, bit)| all | (value >> bit & 1) << index)
}

/// The positions of the set bits, from the lowest.
pub fn set_bits(mask: u32) -> impl Iterator<Item = u32> {
    let rests = std::iter::successors(Some(mask), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|rest| *rest != 0).map(u32::trailing_zeros)
}

impl Row<'_> {
    pub fn applies(&self, item: &SyntaxItem) -> bool {
        self.target.tables[self.opcode].properties.contains(item.properties)
    }

    /// The bits of its field's code that an item spells.
    pub fn mask_of(&self, item: &SyntaxItem) -> u32 {
        let field = &self.fields[usize::from(item.field)];
        item.mask as u32 & if field.kind.get() == FieldKind::Literal { u32::MAX } else { field.covered }
    }

    /// Whether the instruction has the implicit `vcc` that this style spells.
    pub fn has_vcc(&self, style: SyntaxStyle) -> bool {
        let wanted = if style == SyntaxStyle::VccResult { Implicit::Def } else { Implicit::Use }(PhysReg::VCC);
        self.target.tables.implicits_of(self.opcode).any(|implicit| implicit == wanted)
    }

    pub fn field_named(&self, name: OperandName) -> Option<usize> {
        self.target.tables.field_of(self.layout, name).filter(|field| { self.fields[*field].name } == name)
    }

    /// The field with the modifiers of the source in this one.
    pub fn modifiers_of(&self, field: usize) -> Option<usize> {
        self.field_named(MODIFIERS[SOURCES.iter().position(|source| *source == { self.fields[field].name })?])
    }
}
