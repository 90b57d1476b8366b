//! Finds each operand's field, and its code there. The encoder, the printer and the assembler all start from this.

use smallvec::SmallVec;

use super::RelocationKind;
use super::constants::{Constant, LITERAL_CODE};
use super::instruction::Reference;
use crate::mir::Operand;
use crate::tables::builtin::{class, constant, operand};
use crate::tables::{
    Bank, ClassId, Encoding, FieldKind, Layout, Opcode, OperandDef, OperandField, OperandName, PhysReg, RegFile,
    RegisterCode,
};
use crate::target::Subtarget;

/// The bits of a code above a register's index, as `encodings/schema.td` numbers them.
pub const VECTOR_BIT: u32 = 1 << 8;
const AGPR_BIT: u32 = 1 << 9;
pub const HIGH_HALF_BIT: u32 = 1 << 10;

/// Why an instruction has no bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    NoEncoding,
    MissingOperands,
    NoField(OperandName),
    WrongKind(OperandName),
    OutOfRange(OperandName),
    NotTied(OperandName),
    NoRoomForLiteral(OperandName),
    NoSyntax(OperandName),
    TwoLiterals,
    ResultsOfOneParity,
}

impl Flaw {
    /// What follows the instruction's name in a message.
    pub fn describe(self, target: &Subtarget<'_>) -> String {
        let (gpu, name) = (target.gpu, |name: OperandName| target.tables.name(target.tables[name]));
        match self {
            Flaw::NoEncoding => format!("has no encoding on {gpu}"),
            Flaw::MissingOperands => "has too few operands".to_owned(),
            Flaw::NoField(operand) => format!("has no field for its {} on {gpu}", name(operand)),
            Flaw::WrongKind(operand) => format!("cannot take this kind of operand as its {}", name(operand)),
            Flaw::OutOfRange(operand) => format!("cannot hold this value of its {} on {gpu}", name(operand)),
            Flaw::NotTied(operand) => format!("needs its {} in the register that it is tied to", name(operand)),
            Flaw::NoRoomForLiteral(operand) => format!("takes no literal as its {} on {gpu}", name(operand)),
            Flaw::NoSyntax(operand) => format!("has no spelling for this value of its {} on {gpu}", name(operand)),
            Flaw::TwoLiterals => "has room for only one literal".to_owned(),
            Flaw::ResultsOfOneParity => "needs one even result and one odd one".to_owned(),
        }
    }
}

/// An operand as its field takes it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Coded {
    pub code: u32,
    pub literal: Option<u32>,
    pub reference: Option<Reference>,
}

impl Coded {
    fn plain(code: u32) -> Coded {
        Coded { code, ..Coded::default() }
    }
}

/// An instruction, or one half of a dual one, as it is on one GPU.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub target: &'a Subtarget<'a>,
    pub opcode: Opcode,
    pub encoding: &'a Encoding,
    pub layout: &'a Layout,
    pub fields: &'a [OperandField],
    pub defs: &'a [OperandDef],
}

/// Calls `visit` with the instruction, or with each of its halves.
#[inline]
pub fn for_each_row<'a>(
    target: &'a Subtarget<'a>,
    opcode: Opcode,
    operands: &[Operand],
    mut visit: impl FnMut(Row<'a>, &[Operand]) -> Result<(), Flaw>,
) -> Result<(), Flaw> {
    let tables = target.tables;
    let encoding = target.encoding(opcode).ok_or(Flaw::NoEncoding)?;
    let Some(halves) = tables.halves(opcode) else {
        let row = Row::new(target, opcode, encoding)?;
        return if row.layout.dwords == 0 { Ok(()) } else { visit(row, operands) };
    };
    let (results, mut inputs) = operands.split_at_checked(2).ok_or(Flaw::MissingOperands)?;
    if let [Some(first), Some(second)] = [results[0].phys(), results[1].phys()]
        && first.index() % 2 == second.index() % 2
    {
        return Err(Flaw::ResultsOfOneParity);
    }
    for ((half, encoding), result) in
        halves.into_iter().zip(tables.machine_def(opcode).encodings.of(&tables.encodings)).zip(results)
    {
        let row = Row::new(target, half, encoding)?;
        let own = inputs.split_off(..row.defs.len() - 1).ok_or(Flaw::MissingOperands)?;
        visit(row, &std::iter::once(result).chain(own).copied().collect::<SmallVec<[Operand; 4]>>())?;
    }
    Ok(())
}

impl<'a> Row<'a> {
    #[inline]
    pub fn new(target: &'a Subtarget<'a>, opcode: Opcode, encoding: &'a Encoding) -> Result<Row<'a>, Flaw> {
        let layout = target.layout(encoding).ok_or(Flaw::NoEncoding)?;
        let mut fixed = encoding.fixed.of(&target.tables.fixed_operands).iter();
        if let Some(lost) = fixed.find(|fixed| target.tables.field_of(layout, fixed.name).is_none()) {
            return Err(Flaw::NoField(lost.name));
        }
        let (fields, defs) = (layout.fields.of(&target.tables.fields), target.tables.operands_of(opcode));
        Ok(Row { target, opcode, encoding, layout, fields, defs })
    }

    /// The index of the field that takes this operand.
    #[inline]
    pub fn field_of(&self, def: &OperandDef) -> Option<usize> {
        let [moved, destination] = self.encoding.moves;
        self.target.tables.field_of(self.layout, if def.name == moved { destination } else { def.name })
    }

    /// The operands that the instruction has by its name alone: the index of each one's field, and its code.
    #[inline]
    pub fn fixed_operands(&self) -> impl Iterator<Item = (usize, u32)> {
        let tables = self.target.tables;
        let fixed = self.encoding.fixed.of(&tables.fixed_operands).iter();
        fixed.filter_map(|fixed| Some((tables.field_of(self.layout, fixed.name)?, fixed.value.into())))
    }

    /// Calls `visit` with the index of each operand that has a field, the index of that, and its code.
    #[inline]
    pub fn for_each_code(
        &self,
        operands: &[Operand],
        mut visit: impl FnMut(usize, usize, Coded) -> Result<(), Flaw>,
    ) -> Result<(), Flaw> {
        let operands = operands.get(..self.defs.len()).ok_or(Flaw::MissingOperands)?;
        for (index, (def, operand)) in self.defs.iter().zip(operands).enumerate() {
            match self.field_of(def) {
                Some(field) => visit(index, field, self.code(&self.fields[field], def, *operand, operands)?)?,
                None if *operand == Operand::Imm(0) => {}
                None => return Err(Flaw::NoField(def.name)),
            }
        }
        Ok(())
    }

    /// The index of the operand whose register a field of this kind repeats.
    pub fn tied_operand(&self, kind: FieldKind) -> Option<usize> {
        match kind {
            FieldKind::TiedToResult => Some(0),
            FieldKind::TiedToSource => self.defs.iter().position(|def| def.name == operand::SRC0),
            _ => None,
        }
    }

    #[inline(always)]
    fn code(&self, field: &OperandField, def: &OperandDef, operand: Operand, all: &[Operand]) -> Result<Coded, Flaw> {
        let (kind, out_of_range) = (field.kind.get(), Flaw::OutOfRange(def.name));
        match (kind, operand) {
            (FieldKind::Register | FieldKind::InlineSource | FieldKind::Source, Operand::Phys { reg, .. }) => {
                self.register_code(field, def, reg).map(Coded::plain)
            }
            (
                FieldKind::Unsigned | FieldKind::Signed | FieldKind::Short | FieldKind::SignedShort,
                Operand::Imm(value),
            ) => number_code(field, value).map(Coded::plain).ok_or(out_of_range),
            (FieldKind::InlineSource | FieldKind::Source, Operand::Imm(value)) => {
                match Constant::of(value, self.target.source_type(self.encoding, def)).ok_or(out_of_range)? {
                    Constant::Inline { code } => Ok(Coded::plain(code)),
                    Constant::Literal { .. } if kind == FieldKind::InlineSource => {
                        Err(Flaw::NoRoomForLiteral(def.name))
                    }
                    Constant::Literal { dword } => {
                        Ok(Coded { code: LITERAL_CODE, literal: Some(dword), reference: None })
                    }
                }
            }
            (FieldKind::Literal, Operand::Imm(value @ -0x8000_0000..=0xffff_ffff)) => {
                Ok(Coded { code: value as u32, literal: Some(value as u32), reference: None })
            }
            (FieldKind::Literal, Operand::Imm(_)) => Err(out_of_range),
            (FieldKind::Source, Operand::Symbol { name, relocation, offset }) => {
                let kind = RelocationKind::of_operand(relocation).ok_or(Flaw::WrongKind(def.name))?;
                let reference = Some(Reference::Symbol { name, kind, addend: offset });
                Ok(Coded { code: LITERAL_CODE, literal: Some(0), reference })
            }
            (FieldKind::Short, Operand::Block(block)) => {
                Ok(Coded { reference: Some(Reference::Block(block)), ..Coded::default() })
            }
            (FieldKind::TiedToResult | FieldKind::TiedToSource, Operand::Phys { reg, .. }) => {
                let twin = self.tied_operand(kind).and_then(|index| all[index].phys());
                twin.filter(|twin| twin.file == reg.file && twin.index() == reg.index())
                    .map(|_| Coded::default())
                    .ok_or(Flaw::NotTied(def.name))
            }
            (FieldKind::Unused, _) => Ok(Coded::default()),
            _ => Err(Flaw::WrongKind(def.name)),
        }
    }

    #[inline]
    fn register_code(&self, field: &OperandField, def: &OperandDef, reg: PhysReg) -> Result<u32, Flaw> {
        let class = def.role().class().unwrap_or_default();
        let banks = self.target.tables[class].banks;
        let (wrong_kind, out_of_range) = (Flaw::WrongKind(def.name), Flaw::OutOfRange(def.name));
        let mut allowed = field.covered | field.implied;
        let code = if reg.is_per_lane() {
            let only_agprs = banks == Bank::Agpr.bit();
            if banks == Bank::Sgpr.bit() || (only_agprs && reg.file != RegFile::Agpr) {
                return Err(wrong_kind);
            }
            if reg.index() >= if reaches_half_the_file(class) { 128 } else { 256 } {
                return Err(out_of_range);
            }
            allowed |= if only_agprs { AGPR_BIT } else { 0 };
            let file = if reg.file == RegFile::Agpr { AGPR_BIT } else { 0 };
            reg.index() | VECTOR_BIT | file | if reg.start % 2 == 1 { HIGH_HALF_BIT } else { 0 }
        } else {
            // A field without the vector bit holds a scalar register only for an operand that is never anything else.
            let fits =
                if field.implied & VECTOR_BIT == 0 { banks & Bank::Sgpr.bit() != 0 } else { banks == Bank::Sgpr.bit() };
            if !fits || reg.start % 2 == 1 {
                return Err(wrong_kind);
            }
            match reg.file {
                RegFile::Sgpr => reg.index(),
                RegFile::Ttmp => constant::FIRST_TTMP_CODE as u32 + reg.index(),
                _ => named_register(self.target, reg).ok_or(out_of_range)?.code.into(),
            }
        };
        if code & !allowed == 0 { Ok(code) } else { Err(out_of_range) }
    }
}

fn reaches_half_the_file(class: ClassId) -> bool {
    matches!(class, class::VGPR_16_LO128 | class::VGPR_32_LO128 | class::VS_16_LO128 | class::VS_32_LO128)
}

pub fn named_register<'a>(target: &Subtarget<'a>, reg: PhysReg) -> Option<&'a RegisterCode> {
    target.tables.register_codes.iter().find(|row| row.register.get().reg() == reg && target.has(row.needs))
}

#[inline]
fn number_code(field: &OperandField, value: i64) -> Option<u32> {
    let covered = field.covered;
    let half = i64::from(covered / 2);
    let fits = match field.kind.get() {
        FieldKind::Signed => (-half - 1..=half).contains(&value),
        FieldKind::Short | FieldKind::SignedShort => (-half - 1..=covered.into()).contains(&value),
        // A true `i1` is -1.
        _ => {
            value & !(i64::from(covered) | i64::from(field.implied.cast_signed())) == 0 || (covered == 1 && value == -1)
        }
    };
    fits.then_some(value as u32 & covered)
}
