//! Instructions and their operands.

use super::Printer;
use crate::builtin::{op, property};
use crate::mir::{
    Access, Flags, FloatFormat, Inst, InstId, MemOperand, Operand, Ordering, RELOCATIONS, RegFlags, RegInfo, TextId,
    VReg,
};
use crate::primitives::Ty;
use crate::rules::tables::{ClassId, Form, KindId, OperandDef, Role};

impl Printer<'_> {
    pub fn inst(&mut self, id: InstId) {
        let inst: &Inst = &self.function[id];
        let (results, inputs): (&[Operand], &[Operand]) = self.function.all_operands(id).split_at(inst.results.into());
        let is_intrinsic: bool = self.tables[inst.opcode].form == Form::Intrinsic;
        // A generic instruction of fixed length shows each of its types once.
        let repeats_types: bool =
            is_intrinsic || self.tables.is(inst.opcode, property::VARIADIC.or(property::VARIADIC_RESULTS));
        let mut declared = if repeats_types { &[] } else { self.tables.operands_of(inst.opcode) }.iter();
        let (mut shown, mut last_fixed): (u8, Option<KindId>) = (0, None);
        let hides_last: bool = self.tables.is(inst.opcode, property::HIDES_LAST_TYPE);
        let mut needs_type = || match declared.next() {
            Some(_) if declared.len() == 0 && hides_last => false,
            Some(OperandDef(_, Role::Typed(index, _))) => {
                let before: u8 = shown;
                shown |= 1 << index;
                shown != before
            }
            Some(OperandDef(_, Role::OfKind(kind))) => last_fixed.replace(*kind) != Some(*kind),
            _ => true,
        };
        self.list(results, |printer, result| printer.full_operand(*result, true, needs_type()));
        self.put(if results.is_empty() { "" } else { " = " });
        self.words(inst.flags.and(Flags::ALL_WORDS).0, &Flags::WORDS);
        let mut separator: &str = " ";
        if is_intrinsic {
            self.put(if inst.flags.has(Flags::CONVERGENT) { "G_INTRINSIC_CONVERGENT" } else { "G_INTRINSIC" });
            self.put(if inst.flags.has(Flags::WITH_SIDE_EFFECTS) {
                "_W_SIDE_EFFECTS intrinsic(@"
            } else {
                " intrinsic(@"
            });
            self.put(self.tables.spelling(inst.opcode));
            self.put(")");
            separator = ", ";
        } else {
            self.put(if inst.opcode == op::OPAQUE {
                self.function.text(inst.spelling)
            } else {
                self.tables.spelling(inst.opcode)
            });
        }
        for input in inputs {
            self.put(std::mem::replace(&mut separator, ", "));
            self.full_operand(*input, false, needs_type());
        }
        if inst.suffix != TextId::NONE {
            self.put(separator);
            self.put(self.function.text(inst.suffix));
        }
        if inst.memory.1 > 0 {
            self.put(" :: ");
            self.list(self.function.memory_of(id), Self::memory_operand);
        }
    }

    /// The word for each set bit, each followed by a space.
    #[inline]
    fn words(&mut self, mut bits: u32, words: &[&str]) {
        while let Some(word) = words.get(bits.trailing_zeros() as usize) {
            self.put(word);
            self.put(" ");
            bits &= bits - 1;
        }
    }

    #[inline]
    fn full_operand(&mut self, operand: Operand, is_result: bool, needs_type: bool) {
        let (Operand::Reg { flags, tied, .. } | Operand::Phys { flags, tied, .. }) = operand else {
            return self.operand(operand);
        };
        if flags.has(RegFlags::IMPLICIT) {
            self.put(if flags.has(RegFlags::DEF) { "implicit-def " } else { "implicit " });
        } else if flags.has(RegFlags::DEF) && !is_result {
            self.put("def ");
        }
        self.words(u32::from(flags.0) >> 2, &RegFlags::WORDS);
        self.operand(operand);
        // A register with a name is not in the list of registers, so only its definition can give its class.
        let is_named_def = |reg: VReg| -> bool { operand.is_def() && self.function[reg].name != TextId::NONE };
        let info: Option<&RegInfo> = operand.reg().map(|reg| &self.function[reg]);
        if let Some(reg) = operand
            .reg()
            .filter(|reg| is_result || is_named_def(*reg) || self.is_standalone || self.function.def_of(*reg).is_none())
        {
            self.put(":");
            self.constraint(reg);
        }
        if tied > 0 {
            self.show(format_args!("(tied-def {})", tied - 1));
        }
        if let Some(info) = info.filter(|info| needs_type && !info.ty.is_none()) {
            self.put("(");
            self.ty(info.ty);
            self.put(")");
        }
    }

    /// A register's class, or else its bank.
    pub fn constraint(&mut self, reg: VReg) {
        let info: &RegInfo = &self.function[reg];
        self.put(if info.class == ClassId::NONE {
            info.bank.name()
        } else {
            self.tables.name(self.tables[info.class].name)
        });
    }

    fn ty(&mut self, ty: Ty) {
        if ty.is_scalar() {
            self.put("s");
            self.number(ty.bits());
        } else {
            self.show(ty);
        }
    }

    pub fn operand(&mut self, operand: Operand) {
        match operand {
            Operand::Reg { reg, part, .. } => {
                self.put("%");
                match self.function[reg].name {
                    TextId::NONE => self.number(reg.0),
                    name => self.put(self.function.text(name)),
                }
                if !part.is_whole() {
                    self.put(".");
                    self.show(part);
                }
            }
            Operand::Phys { reg, .. } => {
                self.put("$");
                _ = reg.write_name(self.out);
            }
            Operand::Imm(value) => self.number(value),
            Operand::Int { bits: 1, value } => self.put(if value == 0 { "i1 false" } else { "i1 true" }),
            Operand::Int { bits, value } => self.show(format_args!("i{bits} {value}")),
            Operand::WideInt { bits, .. } => {
                self.show(format_args!("i{bits} {}", self.function.big_int(operand).unwrap_or_default()))
            }
            Operand::Float(format, bits) => self.float(format, bits),
            Operand::Compare(test) => {
                self.show(format_args!("{}pred({})", if test.is_float() { "float" } else { "int" }, test.name()))
            }
            Operand::Block(block) => {
                self.put("%bb.");
                self.number(self.function[block].position);
            }
            Operand::Part(part) => {
                self.put("%subreg.");
                self.show(part);
            }
            Operand::Symbol { name, relocation, offset } => {
                if let Some(flag) = RELOCATIONS.get(usize::from(relocation).wrapping_sub(1)) {
                    self.show(format_args!("target-flags({flag}) "));
                }
                self.put(self.function.text(name));
                self.offset(offset);
            }
            Operand::Frame { spelling: text, .. } | Operand::Text(text) => self.put(self.function.text(text)),
            Operand::Lanes(lanes) => {
                self.put("shufflemask(");
                self.list(lanes.of(&self.function.lanes), |printer, lane| {
                    if *lane < 0 { printer.put("undef") } else { printer.number(*lane) }
                });
                self.put(")");
            }
            Operand::Type(ty) => self.ty(ty),
            Operand::Class(class) => self.put(self.tables.name(self.tables[class].name)),
            Operand::Opcode(opcode) => self.put(self.tables.spelling(opcode)),
            Operand::None => self.put("$noreg"),
        }
    }

    fn offset(&mut self, offset: i64) {
        if offset != 0 {
            self.put(if offset < 0 { " - " } else { " + " });
            self.number(offset.unsigned_abs());
        }
    }

    /// In decimal if six digits give the value back, and otherwise as the bits of a double.
    fn float(&mut self, format: FloatFormat, bits: u64) {
        self.put(format.name());
        let value: f64 = format.decode(bits);
        match (format, format!("{value:.5e}")) {
            (FloatFormat::Half, _) => self.show(format_args!(" 0xH{bits:04X}")),
            (FloatFormat::BFloat, _) => self.show(format_args!(" 0xR{bits:04X}")),
            (_, decimal) if value.is_finite() && decimal.parse() == Ok(value) => {
                let (digits, exponent): (&str, &str) = decimal.split_once('e').unwrap_or_default();
                self.show(format_args!(" {digits}0e{:+03}", exponent.parse::<i32>().unwrap_or_default()));
            }
            (FloatFormat::Single, _) if value.is_nan() => {
                self.show(format_args!(" 0x{:X}", bits >> 31 << 63 | 0x7ff << 52 | (bits & 0x7f_ffff) << 29))
            }
            _ => self.show(format_args!(" 0x{:X}", value.to_bits())),
        }
    }

    fn memory_operand(&mut self, memory: &MemOperand) {
        self.put("(");
        self.words(memory.access.0.into(), &Access::WORDS);
        if memory.scope != TextId::NONE {
            self.put(self.function.text(memory.scope));
            self.put(" ");
        }
        for ordering in
            [memory.ordering, memory.failure_ordering].into_iter().filter(|ordering| *ordering != Ordering::NotAtomic)
        {
            self.put(Ordering::WORDS[ordering as usize - 1].1);
            self.put(" ");
        }
        if memory.ty.is_none() {
            self.put("unknown-size");
        } else {
            self.put("(");
            self.ty(memory.ty);
            self.put(")");
        }
        if memory.object != TextId::NONE || memory.offset != 0 {
            self.put(match (memory.access.has(Access::LOAD), memory.access.has(Access::STORE)) {
                (true, true) => " on ",
                (true, false) => " from ",
                (false, _) => " into ",
            });
            self.put(if memory.object == TextId::NONE { "unknown-address" } else { self.function.text(memory.object) });
            self.offset(memory.offset);
        }
        if memory.align() != memory.bytes().into() {
            self.put(", align ");
            self.number(memory.align());
        }
        if memory.align() != 1 << memory.base_align_log {
            self.put(", basealign ");
            self.number(1_u64 << memory.base_align_log);
        }
        self.put(self.function.text(memory.metadata));
        self.put(self.function.text(memory.range));
        if memory.space != 0 {
            self.put(", addrspace ");
            self.number(memory.space);
        }
        self.put(")");
    }
}
