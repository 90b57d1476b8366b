//! Virtual and physical registers, with their flags, classes and types.

use super::body::Reader;
use super::cursor::Cursor;
use crate::mir::{Operand, RegFlags, RegInfo, VReg};
use crate::primitives::{Bank, PhysReg, SubReg, Ty};
use crate::rules::source::suggestion;
use crate::rules::tables::ClassId;
use crate::text::yaml::{Read, slip};

pub fn physical<'a>(name: &str, at: &'a str) -> Read<'a, PhysReg> {
    PhysReg::from_name(name)
        .map_or_else(|| slip(at, format!("AMD GPUs have no register `${name}`; is this another target's MIR?")), Ok)
}

impl<'a> Reader<'a, '_> {
    /// A number is its own index, unless it is so high that the table would dwarf the text.
    fn dense_number(&self, name: &str) -> Option<usize> {
        name.parse().ok().filter(|number| *number < self.document.len().max(4096))
    }

    #[inline]
    pub fn virtual_register(&mut self, name: &'a str) -> VReg {
        if let Some(number) = self.dense_number(name) {
            self.reserve_registers(number + 1);
            return VReg(number as u32);
        }
        if self.named.is_empty() {
            // Names take the indices after every number.
            let numbers =
                self.document.split(['%', ':']).map(|rest| Cursor::new(rest).take_while(|byte| byte.is_ascii_digit()));
            let highest: Option<usize> = numbers.filter_map(|digits| self.dense_number(digits)).max();
            self.reserve_registers(highest.map_or(0, |number| number + 1));
        }
        *self.named.entry(name).or_insert_with(|| {
            let reg: VReg = self.function.new_reg(Ty::NONE);
            if !name.bytes().all(|byte| byte.is_ascii_digit()) {
                self.function[reg].name = self.function.add_text(name);
            }
            reg
        })
    }

    fn reserve_registers(&mut self, count: usize) {
        while self.function.regs.len() < count {
            self.function.new_reg(Ty::NONE);
        }
    }

    /// Records what follows a register's `:`.
    pub fn constrain(&mut self, reg: VReg, name: &str, at: &'a str) -> Read<'a, ()> {
        let known: RegInfo = self.function[reg];
        let (bank, class): (Bank, ClassId) = match Bank::from_name(name) {
            Some(Bank::None) => return Ok(()),
            Some(bank) => (bank, ClassId::NONE),
            None => match self.tables.class(name).filter(|class| *class != ClassId::NONE) {
                Some(class) => (self.tables.bank_of(class, Ty::NONE), class),
                None => {
                    let names = self
                        .tables
                        .classes
                        .iter()
                        .map(|class| self.tables.name(class.name))
                        .chain(Bank::ALL.map(Bank::name));
                    return slip(
                        at,
                        format!(
                            "`{name}` is neither a bank nor a register class of AMD GPUs{}",
                            suggestion(name, names)
                        ),
                    );
                }
            },
        };
        if known.bank != Bank::None && (known.bank, known.class) != (bank, class) {
            return slip(at, "this register was given another bank or class before");
        }
        (self.function[reg].bank, self.function[reg].class) = (bank, class);
        Ok(())
    }

    /// Reads the words before a register. Gives `None` if there are none.
    pub fn register_flags(cursor: &mut Cursor<'a>) -> Option<RegFlags> {
        let mut flags: Option<RegFlags> = None;
        while cursor.peek().is_ascii_lowercase() {
            let flag: RegFlags = match cursor.peek_word() {
                "implicit" => RegFlags::IMPLICIT,
                "implicit-def" => RegFlags::IMPLICIT.or(RegFlags::DEF),
                "def" => RegFlags::DEF,
                "debug-use" => RegFlags::DEBUG,
                word => match RegFlags::WORDS.iter().position(|known| *known == word) {
                    Some(index) => RegFlags(4 << index),
                    None => break,
                },
            };
            cursor.word();
            flags = Some(flags.unwrap_or_default().or(flag));
        }
        flags
    }

    pub fn register(&mut self, cursor: &mut Cursor<'a>, flags: RegFlags) -> Read<'a, Operand> {
        let at: &str = cursor.rest;
        if cursor.eat("$") {
            let reg: PhysReg = physical(cursor.register_name(), at)?;
            return Ok(Operand::Phys { reg, flags, tied: Self::tie(cursor)? });
        }
        if cursor.eat("_") {
            return Ok(Operand::Phys { reg: PhysReg::NONE, flags, tied: 0 });
        }
        let name: &str = if cursor.eat("%") { cursor.register_name() } else { "" };
        if name.is_empty() {
            return slip(at, "expected a register");
        }
        let (reg, mut part): (VReg, SubReg) = (self.virtual_register(name), SubReg::WHOLE);
        if cursor.eat(".") {
            let name: &str = cursor.word();
            part = SubReg::from_name(name).map_or_else(|| slip(at, format!("there is no subregister `{name}`")), Ok)?;
        }
        if !cursor.rest.starts_with("::") && cursor.eat(":") {
            let at: &str = cursor.rest;
            self.constrain(reg, cursor.word(), at)?;
        }
        let mut tied: u8 = Self::tie(cursor)?;
        if cursor.eat("(") {
            let (ty, known): (Ty, Ty) = (cursor.ty()?, self.function[reg].ty);
            cursor.expect(")")?;
            if known != ty && !known.is_none() {
                return slip(at, format!("`%{name}` is `{ty}` here, but `{known}` before"));
            }
            self.function.set_type(reg, ty);
            tied = tied.max(Self::tie(cursor)?);
        }
        Ok(Operand::Reg { reg, part, flags, tied })
    }

    #[inline]
    fn tie(cursor: &mut Cursor<'a>) -> Read<'a, u8> {
        if !cursor.eat("(tied-def") {
            return Ok(0);
        }
        let index: i8 = cursor.number()?;
        cursor.expect(")").map(|()| index.unsigned_abs() + 1)
    }
}
