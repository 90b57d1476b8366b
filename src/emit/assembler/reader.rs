//! Reads the operands of one instruction, item by item of its syntax. Modifiers may stand in any order.

use super::tokens::{self, within};
use crate::emit::encode::operands::Row;
use crate::emit::syntax::items::{HARDWARE_REGISTER_MASKS, MODIFIERS, SOURCES, set_bits};
use crate::mir::Operand;
use crate::tables::builtin::{constant, operand};
use crate::tables::{Bank, FieldKind, MAX_FIELDS, OperandDef, PhysReg, RegFile, SourceType, SyntaxItem, SyntaxStyle};

/// What the line says of a field.
#[derive(Clone, Copy, Default)]
struct Slot {
    /// An index among the instruction's operands.
    operand: Option<usize>,
    /// What the instruction's name implies.
    fixed: Option<u32>,
    register: Option<PhysReg>,
    number: i64,
    /// The bits of the number that the line has given.
    given: i64,
    /// The line has to give it, unless some item has a default.
    is_required: bool,
    has_default: bool,
}

pub struct Reader<'a> {
    row: Row<'a>,
    /// Those that nothing has taken yet.
    tokens: Vec<&'a str>,
    token_count: usize,
    slots: [Slot; MAX_FIELDS],
}

/// `value` in the set bits of `mask`, if it fits them.
fn scatter(value: i64, mask: u32) -> Option<i64> {
    let bits = set_bits(mask).enumerate().fold(0, |all, (index, bit)| all | (value >> index & 1) << bit);
    (value >> mask.count_ones() == 0).then_some(bits)
}

fn unreadable(token: &str) -> String {
    format!("`{token}` is not a valid operand here")
}

impl<'a> Reader<'a> {
    pub fn new(row: Row<'a>, tokens: &'a [String]) -> Reader<'a> {
        let mut slots = [Slot::default(); MAX_FIELDS];
        for (index, def) in row.defs.iter().enumerate() {
            if let Some(field) = row.field_of(def) {
                slots[field].operand = Some(index);
            }
        }
        for (field, code) in row.fixed_operands() {
            slots[field].fixed = Some(code);
        }
        Reader { row, tokens: tokens.iter().map(String::as_str).collect(), token_count: tokens.len(), slots }
    }

    pub fn progress(&self) -> usize {
        self.token_count - self.tokens.len()
    }

    pub fn read(&mut self) -> Result<Vec<Operand>, String> {
        let tables = self.row.target.tables;
        let items = self.row.layout.syntax.of(&tables.syntax);
        for item in items {
            if self.row.applies(item) {
                self.item(item)?;
            }
        }
        if let Some(token) = self.tokens.first() {
            return Err(unreadable(token));
        }
        for field in items.iter().map(|item| usize::from(item.field)) {
            let slot = self.slots[field];
            let lacks_fixed = slot.fixed.is_some_and(|fixed| slot.number & i64::from(fixed) != i64::from(fixed));
            if lacks_fixed || (slot.is_required && !slot.has_default && slot.given == 0) {
                return Err(format!("the instruction lacks its {}", tables.name(tables[self.row.fields[field].name])));
            }
        }
        Ok(self.operands())
    }

    fn operands(&self) -> Vec<Operand> {
        let value_of = |def: &OperandDef| {
            let slot = self.row.field_of(def).map(|field| self.slots[field]).unwrap_or_default();
            slot.register.map_or(Operand::Imm(slot.number), Operand::from)
        };
        let tied_to = |def: &OperandDef| self.row.tied_operand(self.row.fields[self.row.field_of(def)?].kind.get());
        self.row.defs.iter().map(|def| value_of(tied_to(def).map_or(def, |twin| &self.row.defs[twin]))).collect()
    }

    fn next_token(&mut self) -> Result<&'a str, String> {
        if self.tokens.is_empty() {
            Err("the instruction has too few operands".to_owned())
        } else {
            Ok(self.tokens.remove(0))
        }
    }

    /// Takes the first token that `read` has an answer for.
    fn take<T>(&mut self, read: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        let (index, answer) = self.tokens.iter().enumerate().find_map(|(index, token)| Some((index, read(token)?)))?;
        self.tokens.remove(index);
        Some(answer)
    }

    /// Takes the next token if it is this one.
    fn skip(&mut self, is_wanted: impl Fn(&str) -> bool) -> bool {
        let is_next = self.tokens.first().is_some_and(|token| is_wanted(token));
        self.tokens.drain(..usize::from(is_next));
        is_next
    }

    fn item(&mut self, item: &SyntaxItem) -> Result<(), String> {
        let (target, style, field) = (self.row.target, item.style.get(), usize::from(item.field));
        let (slot, keyword) = (self.slots[field], target.tables.name(item.keyword));
        match (style, slot.operand) {
            (SyntaxStyle::VccResult | SyntaxStyle::VccSource, _) => {
                let vcc = target.mask(PhysReg::VCC);
                if self.row.has_vcc(style) {
                    self.skip(|token| tokens::register(target, token, vcc.bits()) == Some(vcc));
                }
                Ok(())
            }
            (SyntaxStyle::Operand, None) if !keyword.is_empty() && !self.skip(|token| token == keyword) => {
                Err(self.next_token().map_or_else(|missing| missing, unreadable))
            }
            (SyntaxStyle::Operand | SyntaxStyle::Modified, Some(index)) => {
                let token = self.next_token()?;
                self.source(field, &self.row.defs[index], token, style == SyntaxStyle::Modified).ok_or_else(|| {
                    self.tokens.insert(0, token);
                    unreadable(token)
                })
            }
            (SyntaxStyle::PerSource | SyntaxStyle::OpSel, _) => self.per_source(item, keyword),
            (SyntaxStyle::Operand | SyntaxStyle::Modified, _) => Ok(()),
            (_, None) if slot.fixed.is_none() => Ok(()),
            _ if slot.given & item.mask & i64::from(self.row.mask_of(item)) != 0 => Ok(()),
            (SyntaxStyle::Word, _) => {
                self.word(item);
                Ok(())
            }
            _ => self.number(item, keyword),
        }
    }

    /// A register or a constant, perhaps with modifiers.
    fn source(&mut self, field: usize, def: &OperandDef, token: &str, takes_modifiers: bool) -> Option<()> {
        let target = self.row.target;
        let (mut modifiers, mut token) = (0, token);
        let signed = token
            .strip_prefix('-')
            .filter(|rest| rest.starts_with(|first: char| first.is_alphabetic() || first == '|'));
        if let Some(inner) = signed.or(within(token, "neg(", ")")) {
            (modifiers, token) = (constant::MOD_NEG, inner);
        }
        if let Some(inner) = within(token, "|", "|").or(within(token, "abs(", ")")) {
            (modifiers, token) = (modifiers | constant::MOD_ABS, inner);
        }
        if modifiers != 0 {
            let holder =
                self.row.modifiers_of(field).filter(|holder| takes_modifiers && self.slots[*holder].operand.is_some());
            self.slots[holder?].number |= modifiers;
        }
        let class = def.role().class().map(|class| target.tables[target.class(class)]);
        let (bits, banks) = class.map_or((0, 0), |class| (u32::from(class.bits), class.banks));
        let Some(reg) = tokens::register(target, token, bits.max(32)) else {
            self.slots[field].number = tokens::constant(token, target.source_type(self.row.encoding, def))?;
            return Some(());
        };
        let reg = if bits == 16 && reg.bits() == 32 && reg.is_per_lane() { tokens::half_of(reg, false) } else { reg };
        let fits = reg.bits() == bits || (bits == 16 && reg.bits() == 32);
        // An AGPR may stand for a VGPR wherever the layout has a bit for that.
        let is_in_bank =
            banks & if reg.is_per_lane() { Bank::Vgpr.bit() | Bank::Agpr.bit() } else { Bank::Sgpr.bit() } != 0;
        (fits && is_in_bank).then(|| self.slots[field].register = Some(reg))
    }

    fn per_source(&mut self, item: &SyntaxItem, keyword: &str) -> Result<(), String> {
        let token = self.take(|token| token.starts_with(keyword).then_some(token));
        let bits = token.map(|token| list(token, keyword, 1).ok_or_else(|| unreadable(token))).transpose()?;
        let slot_of =
            |reader: &Self, name| reader.row.field_named(name).filter(|field| reader.slots[*field].operand.is_some());
        let is_source = |index: &usize| slot_of(self, SOURCES[*index]).or(slot_of(self, MODIFIERS[*index])).is_some();
        let count = (0..SOURCES.len()).rfind(is_source).map_or(0, |last| last + 1);
        let selects = item.style.get() == SyntaxStyle::OpSel;
        for index in 0..count + usize::from(selects) {
            if !bits.as_ref().map_or(item.usual > 0, |bits| bits.get(index) == Some(&1)) {
                continue;
            }
            let (holder, mask, selected) = match index == count {
                true => (MODIFIERS[0], constant::MOD_OP_SEL_HI, operand::VDST),
                false => (MODIFIERS[index], item.mask, SOURCES[index]),
            };
            match (slot_of(self, holder), token) {
                (Some(holder), _) => self.slots[holder].number |= mask,
                (None, Some(token)) => return Err(unreadable(token)),
                (None, None) => {}
            }
            if let Some(field) = slot_of(self, selected).filter(|_| selects)
                && let Some(half) =
                    self.slots[field].register.filter(|reg| reg.file == RegFile::Vgpr && reg.bits() == 16)
            {
                self.slots[field].register = Some(tokens::half_of(half, true));
            }
        }
        Ok(())
    }

    fn give(&mut self, item: &SyntaxItem, bits: i64) {
        let (mask, slot) = (i64::from(self.row.mask_of(item)), &mut self.slots[usize::from(item.field)]);
        (slot.number, slot.given) = (slot.number & !mask | bits, slot.given | mask);
    }

    fn word(&mut self, item: &SyntaxItem) {
        let tables = self.row.target.tables;
        let (words, mask) = (item.words.of(&tables.words), self.row.mask_of(item));
        let bits_of = |index: usize| scatter(i64::from(item.first) + index as i64, mask);
        let slot = &mut self.slots[usize::from(item.field)];
        slot.is_required = true;
        if words.first().is_some_and(|word| word.is_empty()) {
            (slot.number, slot.has_default) = (slot.number | bits_of(0).unwrap_or(0), true);
        }
        if let Some(bits) = self.take(|token| bits_of(words.iter().position(|word| tables.name(*word) == token)?)) {
            self.give(item, bits);
        }
    }

    fn number(&mut self, item: &SyntaxItem, keyword: &str) -> Result<(), String> {
        let (style, field, mask) = (item.style.get(), usize::from(item.field), self.row.mask_of(item));
        let is_next_number = self.tokens.first().is_some_and(|token| tokens::integer(token).is_some());
        let token = match style {
            SyntaxStyle::Fallback if !is_next_number => return Ok(()),
            SyntaxStyle::HardwareRegister => Some(self.next_token()?),
            _ if keyword.is_empty() && self.slots[field].has_default && !is_next_number => return Ok(()),
            _ if keyword.is_empty() => Some(self.next_token()?),
            SyntaxStyle::Call => self.take(|token| token.strip_prefix(keyword)?.starts_with('(').then_some(token)),
            _ => self.take(|token| token.starts_with(keyword).then_some(token)),
        };
        let Some(token) = token else {
            let slot = &mut self.slots[field];
            (slot.number, slot.is_required) = (slot.number | item.usual.max(0), slot.is_required || item.usual < 0);
            return Ok(());
        };
        let tables = self.row.target.tables;
        let named = |name: &str| {
            let position =
                item.words.of(&tables.words).iter().position(|word| !name.is_empty() && tables.name(*word) == name);
            position.map(|position| position as i64).or_else(|| tokens::integer(name))
        };
        let rest = token.strip_prefix(keyword).unwrap_or(token);
        let value = match style {
            SyntaxStyle::Call => within(rest, "(", ")").and_then(named).and_then(|value| scatter(value, mask)),
            SyntaxStyle::List => list(token, keyword, item.first).and_then(|elements| {
                let is_whole = elements.len() as u32 * item.first == mask.count_ones();
                is_whole.then(|| elements.iter().rev().fold(0, |all, element| all << item.first | element))
            }),
            SyntaxStyle::HardwareRegister => tokens::integer(token).or_else(|| hardware_register(rest, named)),
            _ if self.row.fields[field].kind.get() == FieldKind::Literal => tokens::constant(rest, SourceType::B32),
            _ => tokens::integer(rest),
        };
        let value = match (value.ok_or_else(|| unreadable(token))?, self.row.fields[field].kind.get()) {
            (negative @ 0x8000..=0xffff, FieldKind::SignedShort) => negative - 0x1_0000,
            (value, _) => value,
        };
        self.give(item, value);
        if style != SyntaxStyle::Call {
            self.slots[field].given = -1;
        }
        Ok(())
    }
}

/// The elements of `keyword[a,b,...]`, each of which has at most `width` bits.
fn list(token: &str, keyword: &str, width: u32) -> Option<Vec<i64>> {
    let elements = within(token.strip_prefix(keyword)?, "[", "]")?.split(',');
    elements.map(|element| tokens::integer(element).filter(|value| value.unbounded_shr(width) == 0)).collect()
}

/// The number for `(register)` or `(register, offset, size)`.
fn hardware_register(arguments: &str, named: impl Fn(&str) -> Option<i64>) -> Option<i64> {
    let parts = match within(arguments, "(", ")")?.split(',').collect::<Vec<&str>>()[..] {
        [register] => [named(register)?, 0, 31],
        [register, offset, size] => {
            [named(register)?, tokens::integer(offset)?, tokens::integer(size)?.checked_sub(1)?]
        }
        _ => return None,
    };
    parts.into_iter().zip(HARDWARE_REGISTER_MASKS).map(|(part, mask)| scatter(part, mask)).sum()
}
