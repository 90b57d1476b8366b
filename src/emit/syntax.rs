//! Writes final code as assembly that `llvm-mc` turns into the same bytes as the encoder.
//!
//! A layout's syntax is a list of items, each of which spells some bits of one field. Bits that no item can spell are an
//! error, as they are in the encoder.

use std::fmt::Write;

use super::encode::constants::Constant;
use super::encode::instruction::Reference;
use super::encode::operands::{Coded, Flaw, HIGH_HALF_BIT, Row, for_each_row, named_register};
use super::encode::{encode_inst, explicit_operands, refusal};
use crate::engine::Refusal;
use crate::mir::{BlockId, Function, InstId, Operand, sign_extend};
use crate::tables::builtin::{constant, operand};
use crate::tables::{FieldKind, Implicit, MAX_FIELDS, OperandName, PhysReg, RegFile, SyntaxItem, SyntaxStyle, Text};
use crate::target::Subtarget;

pub(super) const SOURCES: [OperandName; 3] = [operand::SRC0, operand::SRC1, operand::SRC2];
pub(super) const MODIFIERS: [OperandName; 3] =
    [operand::SRC0_MODIFIERS, operand::SRC1_MODIFIERS, operand::SRC2_MODIFIERS];
/// The parts of `hwreg(register, offset, size)`, whose size is stored less one.
pub(super) const HARDWARE_REGISTER_MASKS: [u32; 3] = [0x003f, 0x07c0, 0xf800];

/// How to spell what instructions refer to.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub function: &'a Function,
    /// A block's label is this and its position.
    pub label: &'a str,
    /// Appends the name of the symbol with this key in the module.
    pub symbol: &'a dyn Fn(&str, &mut String),
}

/// Appends a line for each instruction, and one for each label.
pub fn write_body(
    function: &Function,
    target: &Subtarget<'_>,
    label: &str,
    symbol: &dyn Fn(&str, &mut String),
    out: &mut String,
) -> Result<(), Refusal> {
    let names = Names { function, label, symbol };
    let is_reentered = |entry: BlockId| function.layout.iter().any(|block| function[*block].has_successor(entry));
    for (position, &block) in function.layout.iter().enumerate() {
        if position > 0 || is_reentered(block) {
            _ = writeln!(out, "{label}{position}:");
        }
        for &inst in &function[block].insts {
            if !encode_inst(function, target, inst)?.dwords().is_empty() {
                out.push('\t');
                write_inst(names, target, inst, out)?;
                out.push('\n');
            }
        }
    }
    Ok(())
}

pub fn write_inst(names: Names<'_>, target: &Subtarget<'_>, inst: InstId, out: &mut String) -> Result<(), Refusal> {
    let (function, mut separator) = (names.function, "");
    let write_row = |row: Row<'_>, operands: &[Operand]| {
        out.push_str(std::mem::replace(&mut separator, " :: "));
        Writer::new(row, operands, names, out)?.write()
    };
    for_each_row(target, function[inst].opcode, explicit_operands(function, inst), write_row)
        .map_err(|flaw| refusal(function, target, inst, flaw))
}

pub fn write_register(target: &Subtarget<'_>, reg: PhysReg, out: &mut String) {
    let file = match reg.file {
        RegFile::Sgpr => "s",
        RegFile::Vgpr => "v",
        RegFile::Agpr => "a",
        RegFile::Ttmp => "ttmp",
        RegFile::Named => {
            return match named_register(target, reg) {
                Some(row) => out.push_str(target.tables.name(row.assembly)),
                None => _ = reg.write_name(out),
            };
        }
    };
    out.push_str(file);
    let first = reg.index();
    match reg.bits() {
        16 if reg.is_per_lane() => _ = write!(out, "{first}.{}", if reg.start % 2 == 0 { 'l' } else { 'h' }),
        ..=32 => out.push_str(itoa::Buffer::new().format(first)),
        bits => _ = write!(out, "[{first}:{}]", first + bits / 32 - 1),
    }
}

/// The bits of `value` under `mask`, side by side.
pub(super) fn gather(value: u32, mask: u32) -> u32 {
    set_bits(mask).enumerate().fold(0, |all, (index, bit)| all | (value >> bit & 1) << index)
}

/// The positions of the set bits, from the lowest.
pub(super) fn set_bits(mask: u32) -> impl Iterator<Item = u32> {
    let rests = std::iter::successors(Some(mask), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|rest| *rest != 0).map(u32::trailing_zeros)
}

impl Row<'_> {
    pub(super) fn applies(&self, item: &SyntaxItem) -> bool {
        self.target.tables[self.opcode].properties.contains(item.properties)
    }

    /// The bits of its field's code that an item spells.
    pub(super) fn mask_of(&self, item: &SyntaxItem) -> u32 {
        let field = &self.fields[usize::from(item.field)];
        item.mask as u32 & if field.kind.get() == FieldKind::Literal { u32::MAX } else { field.covered }
    }

    /// Whether the instruction has the implicit `vcc` that this style spells.
    pub(super) fn has_vcc(&self, style: SyntaxStyle) -> bool {
        let wanted = if style == SyntaxStyle::VccResult { Implicit::Def } else { Implicit::Use }(PhysReg::VCC);
        self.target.tables.implicits_of(self.opcode).any(|implicit| implicit == wanted)
    }

    pub(super) fn field_named(&self, name: OperandName) -> Option<usize> {
        self.target.tables.field_of(self.layout, name).filter(|field| { self.fields[*field].name } == name)
    }

    /// The field with the modifiers of the source in this one.
    pub(super) fn modifiers_of(&self, field: usize) -> Option<usize> {
        self.field_named(MODIFIERS[SOURCES.iter().position(|source| *source == { self.fields[field].name })?])
    }
}

#[derive(Clone, Copy, Default)]
struct Value {
    coded: Coded,
    /// An index among the instruction's operands, unless its name implies this one.
    operand: Option<usize>,
    /// The bits that have been spelled.
    spelled: u32,
}

struct Writer<'a> {
    row: Row<'a>,
    operands: &'a [Operand],
    names: Names<'a>,
    /// By field.
    values: [Option<Value>; MAX_FIELDS],
    out: &'a mut String,
    is_first: bool,
}

impl<'a> Writer<'a> {
    fn new(row: Row<'a>, operands: &'a [Operand], names: Names<'a>, out: &'a mut String) -> Result<Writer<'a>, Flaw> {
        let mut values = [None; MAX_FIELDS];
        row.for_each_code(operands, |index, field, coded| {
            values[field] = Some(Value { coded, operand: Some(index), spelled: 0 });
            Ok(())
        })?;
        for (field, code) in row.fixed_operands() {
            values[field].get_or_insert_default().coded.code |= code;
        }
        Ok(Writer { row, operands, names, values, out, is_first: true })
    }

    fn write(mut self) -> Result<(), Flaw> {
        self.put(self.row.encoding.mnemonic);
        self.put(self.row.encoding.mnemonic_suffix);
        let items = self.row.layout.syntax.of(&self.row.target.tables.syntax);
        for item in items {
            if self.row.applies(item) {
                self.item(item);
            }
        }
        for item in items.iter().filter(|item| matches!(item.style.get(), SyntaxStyle::Word | SyntaxStyle::Call)) {
            if self.values[usize::from(item.field)].is_some_and(|value| value.coded.code & !value.spelled != 0) {
                return Err(Flaw::NoSyntax(self.row.fields[usize::from(item.field)].name));
            }
        }
        Ok(())
    }

    fn put(&mut self, text: Text) {
        self.out.push_str(self.row.target.tables.name(text));
    }

    fn start(&mut self, item: &SyntaxItem) {
        if std::mem::take(&mut self.is_first) { self.out.push(' ') } else { self.put(item.separator) }
    }

    fn code_of(&self, field: Option<usize>) -> Option<u32> {
        self.values[field?].map(|value| value.coded.code)
    }

    fn item(&mut self, item: &SyntaxItem) {
        let (style, field) = (item.style.get(), usize::from(item.field));
        match (style, self.values[field]) {
            (SyntaxStyle::VccResult | SyntaxStyle::VccSource, _) if self.row.has_vcc(style) => {
                self.start(item);
                write_register(self.row.target, self.row.target.mask(PhysReg::VCC), self.out);
            }
            (SyntaxStyle::Operand, None) if !item.keyword.is_empty() => {
                self.start(item);
                self.put(item.keyword);
            }
            (SyntaxStyle::VccResult | SyntaxStyle::VccSource, _) | (_, None) => {}
            (SyntaxStyle::Operand, Some(value)) => {
                self.start(item);
                self.operand(value);
            }
            (SyntaxStyle::Modified, Some(value)) => self.modified_source(item, value),
            (SyntaxStyle::PerSource | SyntaxStyle::OpSel, _) => self.per_source(item),
            (SyntaxStyle::Address, _) => self.address(item),
            (SyntaxStyle::Channel, _) => self.channel(item),
            (_, Some(mut value)) => {
                let mask = if style == SyntaxStyle::Fallback {
                    self.row.fields[field].covered
                } else {
                    self.row.mask_of(item)
                };
                let applies = value.spelled & mask == 0 && value.coded.code & item.context == item.context;
                if applies && self.number(item, value.coded, mask).is_some() {
                    value.spelled |= mask;
                    self.values[field] = Some(value);
                }
            }
        }
    }

    fn operand(&mut self, value: Value) {
        let Some(index) = value.operand else { return };
        let (target, def) = (self.row.target, &self.row.defs[index]);
        match (self.operands[index], value.coded.reference) {
            (Operand::Phys { reg, .. }, _) => {
                // In wave32, MIR may name all of `vcc` or `exec` for its low half.
                let class_bits = def.role().class().map(|class| u32::from(target.tables[target.class(class)].bits));
                let is_narrowed = reg.file == RegFile::Named && class_bits == Some(32);
                write_register(target, if is_narrowed { reg.low(32) } else { reg }, self.out);
            }
            (_, Some(Reference::Symbol { name, kind, addend })) => {
                (self.names.symbol)(self.names.function.text(name), self.out);
                self.out.push_str(kind.specifier());
                if addend != 0 {
                    _ = write!(self.out, "{addend:+}");
                }
            }
            _ => {
                let Coded { code, literal, .. } = value.coded;
                let constant = literal.map_or(Constant::Inline { code }, |dword| Constant::Literal { dword });
                _ = constant.write(target.source_type(self.row.encoding, def), self.out);
            }
        }
    }

    fn modified_source(&mut self, item: &SyntaxItem, value: Value) {
        let modifiers = i64::from(self.code_of(self.row.modifiers_of(item.field.into())).unwrap_or(0));
        let (negates, takes_magnitude) = (modifiers & constant::MOD_NEG != 0, modifiers & constant::MOD_ABS != 0);
        let is_register = value.operand.is_some_and(|index| self.operands[index].phys().is_some());
        let (before, after) = match (negates, takes_magnitude) {
            (false, false) => ("", ""),
            (false, true) => ("|", "|"),
            (true, true) => ("-|", "|"),
            (true, false) if is_register => ("-", ""),
            // A sign would be part of the constant.
            (true, false) => ("neg(", ")"),
        };
        self.start(item);
        self.out.push_str(before);
        self.operand(value);
        self.out.push_str(after);
    }

    fn per_source(&mut self, item: &SyntaxItem) {
        let (mask, with_result) = (item.mask as u32, item.style.get() == SyntaxStyle::OpSel);
        let is_high = |writer: &Self, name| {
            writer.code_of(writer.row.field_named(name)).is_some_and(|code| code & HIGH_HALF_BIT != 0)
        };
        let (mut bits, mut count, mut is_usual) = ([false; 4], 0, true);
        for (index, (source, modifiers)) in SOURCES.into_iter().zip(MODIFIERS).enumerate() {
            let modifiers = self.code_of(self.row.field_named(modifiers));
            is_usual &= modifiers.is_none_or(|code| i64::from(code & mask) == item.usual);
            bits[index] = modifiers.is_some_and(|code| code & mask != 0) || (with_result && is_high(self, source));
            if modifiers.is_some() || self.code_of(self.row.field_named(source)).is_some() {
                count = index + 1;
            }
        }
        if with_result {
            let first = self.code_of(self.row.field_named(MODIFIERS[0])).unwrap_or(0);
            let selects_result = i64::from(first) & constant::MOD_OP_SEL_HI != 0;
            (bits[count], is_usual) = (selects_result || is_high(self, operand::VDST), is_usual && !selects_result);
            count += 1;
        }
        if !is_usual {
            self.list(item, bits[..count].iter().map(|bit| u32::from(*bit)));
        }
    }

    fn list(&mut self, item: &SyntaxItem, elements: impl Iterator<Item = u32>) {
        self.start(item);
        self.put(item.keyword);
        for (index, element) in elements.enumerate() {
            _ = write!(self.out, "{}{element}", if index == 0 { '[' } else { ',' });
        }
        self.out.push(']');
    }

    fn address(&mut self, item: &SyntaxItem) {
        let tables = self.row.target.tables;
        let is_part = |field: &usize| tables.name(tables[self.row.fields[*field].name]).starts_with("vaddr");
        let parts: Vec<Value> =
            (0..self.row.fields.len()).filter(is_part).filter_map(|field| self.values[field]).collect();
        self.start(item);
        if let [only] = parts[..] {
            return self.operand(only);
        }
        for (index, part) in parts.into_iter().enumerate() {
            self.out.push_str(if index == 0 { "[" } else { ", " });
            self.operand(part);
        }
        self.out.push(']');
    }

    fn channel(&mut self, item: &SyntaxItem) {
        self.start(item);
        let mask = item.mask as u32;
        if self.code_of(self.row.field_named(operand::EN)).unwrap_or(0) & mask == 0 {
            return self.put(item.keyword);
        }
        // A compressed export has two channels in each of its first two sources.
        let is_compressed = self.code_of(self.row.field_named(operand::COMPR)) == Some(1);
        let paired = self.row.field_named(SOURCES[usize::from(mask > 2)]).filter(|_| is_compressed);
        if let Some(value) = self.values[paired.unwrap_or(item.field.into())] {
            self.operand(value);
        }
    }

    /// Spells the bits `mask` of a number. `None` if this item has no spelling for them.
    fn number(&mut self, item: &SyntaxItem, coded: Coded, mask: u32) -> Option<()> {
        let (tables, style) = (self.row.target.tables, item.style.get());
        let word = |index: u32| item.words.of(&tables.words).get(index as usize).map(|word| tables.name(*word));
        let value = gather(coded.code, mask);
        let is_usual = i64::from(coded.code & mask) == item.usual;
        if is_usual && !item.keyword.is_empty() && !item.is_always.get() && style != SyntaxStyle::HardwareRegister {
            return Some(());
        }
        match style {
            SyntaxStyle::Fallback if !is_usual && coded.code & !(item.mask as u32) == 0 => return None,
            SyntaxStyle::Word => {
                let word =
                    word(value.checked_sub(item.first)?).filter(|word| !word.is_empty() || value == item.first)?;
                if !word.is_empty() {
                    self.start(item);
                    self.out.push_str(word);
                }
            }
            SyntaxStyle::Call => {
                let mut digits = itoa::Buffer::new();
                let argument = if item.words.is_empty() { digits.format(value) } else { word(value)? };
                self.start(item);
                _ = write!(self.out, "{}({argument})", tables.name(item.keyword));
            }
            SyntaxStyle::List => {
                let width = item.first.clamp(1, 8);
                self.list(
                    item,
                    (0..mask.count_ones() / width).map(|index| value >> (index * width) & !(u32::MAX << width)),
                );
            }
            SyntaxStyle::HardwareRegister => {
                let [register, offset, last] = HARDWARE_REGISTER_MASKS.map(|part| gather(value, part));
                let mut digits = itoa::Buffer::new();
                let register =
                    word(register).filter(|name| !name.is_empty()).unwrap_or_else(|| digits.format(register));
                self.start(item);
                _ = match (offset, last) {
                    (0, 31) => write!(self.out, "hwreg({register})"),
                    _ => write!(self.out, "hwreg({register}, {offset}, {})", last + 1),
                };
            }
            _ => {
                self.start(item);
                self.put(item.keyword);
                self.plain_number(item, coded, mask);
            }
        }
        Some(())
    }

    fn plain_number(&mut self, item: &SyntaxItem, coded: Coded, mask: u32) {
        if let Some(Reference::Block(block)) = coded.reference {
            let position = self.names.function.blocks.get(block).map_or(0, |block| block.position);
            _ = write!(self.out, "{}{position}", self.names.label);
            return;
        }
        let value = i64::from(gather(coded.code, mask));
        let is_signed = self.row.fields[usize::from(item.field)].kind.get() == FieldKind::Signed;
        let value = if is_signed { sign_extend(value, mask.count_ones()) } else { value };
        _ = match item.style.get() {
            SyntaxStyle::Decimal => write!(self.out, "{value}"),
            _ => write!(self.out, "{}{:#x}", if value < 0 { "-" } else { "" }, value.abs()),
        };
    }
}
