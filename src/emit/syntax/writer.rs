//! Spells the operands of one instruction, item by item.

use std::fmt::Write;

use super::items::{HARDWARE_REGISTER_MASKS, MODIFIERS, SOURCES, gather};
use super::{Names, write_register};
use crate::emit::encode::constants::Constant;
use crate::emit::encode::instruction::Reference;
use crate::emit::encode::operands::{Coded, Flaw, HIGH_HALF_BIT, Row};
use crate::mir::{Operand, sign_extend};
use crate::tables::builtin::{constant, operand};
use crate::tables::{ClassId, FieldKind, MAX_FIELDS, PhysReg, SourceType, SyntaxItem, SyntaxStyle, Text};

#[derive(Clone, Copy, Default)]
struct Value {
    coded: Coded,
    /// An index among the instruction's operands, unless its name implies this one.
    operand: Option<usize>,
    /// The bits that have been spelled.
    spelled: u32,
}

pub struct Writer<'a> {
    row: Row<'a>,
    operands: &'a [Operand],
    names: Names<'a>,
    /// By field.
    values: [Option<Value>; MAX_FIELDS],
    out: &'a mut String,
    is_first: bool,
}

impl<'a> Writer<'a> {
    pub fn new(
        row: Row<'a>,
        operands: &'a [Operand],
        names: Names<'a>,
        out: &'a mut String,
    ) -> Result<Writer<'a>, Flaw> {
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

    pub fn write(mut self) -> Result<(), Flaw> {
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
                // MIR may name a pair for its low half: `vcc` in wave32, or a value that must be in an even register.
                let is_dword = |class: ClassId| target.tables[class].bits == 32;
                let is_narrowed =
                    def.role().class().is_some_and(|class| is_dword(class) || is_dword(target.class(class)));
                write_register(target, if is_narrowed { reg.low(reg.bits().min(32)) } else { reg }, self.out);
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
        let ty = value.operand.map(|index| self.row.target.source_type(self.row.encoding, &self.row.defs[index]));
        match value.coded.literal.map(|high| f64::from_bits(u64::from(high) << 32)) {
            // llvm-mc takes no modifier on a double that is written as its bits.
            Some(double) if ty == Some(SourceType::F64) && !before.is_empty() && double.is_normal() => {
                _ = write!(self.out, "{double:e}");
            }
            _ => self.operand(value),
        }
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
