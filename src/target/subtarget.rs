//! The tables as they apply to one GPU and one function.

use std::convert::identity;
use std::sync::atomic::{AtomicU8, AtomicU16, Ordering::Relaxed};

use crate::mir::{Flags, Function, InstId, Operand, RegFlags, RegInfo};
use crate::tables::builtin::{condition, property};
use crate::tables::{Bank, PhysReg, Shape, Ty};
use crate::tables::{
    Choice, ClassId, ConditionId, ConditionTest, KindDef, KindId, MAX_CONDITIONS, Opcode, Properties, SettingId, Span,
    Tables,
};

/// A set of conditions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conditions([u64; MAX_CONDITIONS / 64]);

impl Conditions {
    pub const NONE: Conditions = Conditions([0; _]);

    #[inline]
    fn has(&self, ConditionId(id): ConditionId) -> bool {
        self.0[usize::from(id) % MAX_CONDITIONS / 64] >> (id % 64) & 1 != 0
    }

    pub fn set(&mut self, ConditionId(id): ConditionId, holds: bool) {
        let word: &mut u64 = &mut self.0[usize::from(id) % MAX_CONDITIONS / 64];
        *word = *word & !(1 << (id % 64)) | u64::from(holds) << (id % 64);
    }

    /// These features and circumstances, and the conditions that follow from them.
    pub fn with_derived(mut self, tables: &Tables) -> Conditions {
        for &id in tables.derived_conditions.iter() {
            let parts = |span: Span<u16>| span.of(&tables.lists).iter().map(|part| self.has(ConditionId(*part)));
            let is_met = match tables[id].test.get() {
                ConditionTest::Feature(_) | ConditionTest::Circumstance => self.has(id),
                ConditionTest::NoneOf(span) => !parts(span).any(identity),
                ConditionTest::AnyOf(span) => parts(span).any(identity),
                ConditionTest::AllOf(span) => parts(span).all(identity),
            };
            self.set(id, is_met);
        }
        self
    }
}

#[derive(Debug)]
pub struct Subtarget<'a> {
    pub tables: &'a Tables,
    pub gpu: &'a str,
    holds: Conditions,
    /// The answers of `class_of` so far, by bank and shape.
    classes: [[AtomicU16; Shape::COUNT]; Bank::ALL.len()],
    /// The answers of `latency` so far, for the first of the tables' distinct sets.
    pub(super) latencies: [AtomicU8; 512],
}

impl<'a> Subtarget<'a> {
    pub fn new(tables: &'a Tables, gpu: &'a str, holds: Conditions) -> Subtarget<'a> {
        Subtarget {
            tables,
            gpu,
            holds,
            classes: [const { [const { AtomicU16::new(0) }; _] }; _],
            latencies: [const { AtomicU8::new(0) }; _],
        }
    }

    #[inline]
    pub fn has(&self, condition: ConditionId) -> bool {
        self.holds.has(condition)
    }

    #[inline]
    fn choose(&self, choices: Span<Choice>) -> Option<i64> {
        if choices.is_empty() {
            return None;
        }
        choices.of(&self.tables.choices).iter().find(|choice| self.has(choice.needs)).map(|choice| choice.value)
    }

    pub fn setting(&self, setting: SettingId) -> i64 {
        self.choose(self.tables[setting].choices).unwrap_or_default()
    }

    /// The instruction that a `OneOf` stands for here; any other opcode itself.
    pub fn pick(&self, opcode: Opcode) -> Opcode {
        self.choose(self.tables[opcode].choices).map_or(opcode, |choice| Opcode(choice as u16))
    }

    /// The machine instruction that has this key and the base operation of `opcode`, and exists here.
    pub fn variant(&self, opcode: Opcode, key: i64) -> Option<Opcode> {
        let wanted = (self.tables[opcode].base, u16::try_from(key).ok()?);
        let first = self.tables.variants.partition_point(|variant| (variant.base, variant.key) < wanted);
        let alike = self.tables.variants[first..].iter().take_while(|variant| (variant.base, variant.key) == wanted);
        alike.map(|variant| variant.opcode).find(|opcode| self.has(self.tables[*opcode].needs))
    }

    /// The conditional branch that is taken when this one is not.
    pub fn opposite_branch(&self, branch: Opcode) -> Option<Opcode> {
        self.variant(branch, i64::from(self.tables[branch].key) ^ 1)
    }

    /// The instruction that stands to `opcode` in a `Relation`, if the GPU has one.
    pub fn other_form(&self, opcode: Opcode, relation: i64) -> Option<Opcode> {
        let (forms, wanted) = (&self.tables.other_forms, (opcode, relation as u16));
        let found = forms.binary_search_by_key(&wanted, |form| (form.from, form.relation)).ok()?;
        Some(forms[found].to).filter(|form| self.has(self.tables[*form].needs))
    }

    /// The class that takes the place of `class` here.
    #[inline]
    pub fn class(&self, class: ClassId) -> ClassId {
        self.choose(self.tables[class].substitutes).map_or(class, |choice| ClassId(choice as u16))
    }

    /// The class for a value of this type in this bank.
    pub fn class_for(&self, bank: Bank, ty: Ty) -> Option<ClassId> {
        let shape = Shape::of(ty);
        let mut rows = self.tables.class_rows.iter().filter(|row| row.bank == bank as u8);
        rows.find(|row| self.admits(&self.tables[row.kind], ty, shape) && self.has(row.needs))
            .map(|row| self.class(row.class))
    }

    /// As `class_for`, but remembered, and with `ClassId::NONE` if no class holds the value.
    #[inline]
    pub fn class_of(&self, bank: Bank, ty: Ty) -> ClassId {
        let shape = Shape::of(ty);
        let known = &self.classes[bank as usize][shape.index()];
        if known.load(Relaxed) != 0 {
            return ClassId(known.load(Relaxed));
        }
        let class = self.class_for(bank, ty).unwrap_or_default();
        if shape != Shape::RARE {
            known.store(class.0, Relaxed);
        }
        class
    }

    #[inline]
    fn admits(&self, kind: &KindDef, ty: Ty, shape: Shape) -> bool {
        kind.shapes & shape.bit() != 0 && (shape != Shape::RARE || kind.test.passes(ty, self.tables))
    }

    pub fn type_is(&self, ty: Ty, kind: KindId) -> bool {
        self.admits(&self.tables[kind], ty, Shape::of(ty))
    }

    #[inline]
    pub fn reg_is(&self, reg: &RegInfo, kind: KindId) -> bool {
        let kind: &KindDef = &self.tables[kind];
        kind.banks & reg.bank.bit() != 0 && self.admits(kind, reg.ty, reg.shape)
    }

    pub fn wave_size(&self) -> u32 {
        if self.has(condition::WAVE32) { 32 } else { 64 }
    }

    /// The part of a lane-mask register that this wave size uses.
    pub fn mask(&self, reg: PhysReg) -> PhysReg {
        reg.low(self.wave_size())
    }
}

impl Tables {
    #[inline]
    pub(crate) fn is(&self, opcode: Opcode, any: Properties) -> bool {
        self[opcode].properties.intersects(any)
    }

    /// The flags that tell which `G_INTRINSIC` opcode has the same effects as this one.
    pub(crate) fn intrinsic_flags(&self, opcode: Opcode) -> Flags {
        let flag = |any: Properties, flag: Flags| -> Flags { if self.is(opcode, any) { flag } else { Flags::empty() } };
        let effects = property::SIDE_EFFECTS | property::MAY_LOAD | property::MAY_STORE;
        flag(effects, Flags::WITH_SIDE_EFFECTS).union(flag(property::CONVERGENT, Flags::CONVERGENT))
    }

    /// The intrinsic that an instruction names in its first input.
    pub(crate) fn named_intrinsic(&self, function: &Function, inst: InstId) -> Option<Opcode> {
        let Operand::Text(text) = function.inputs(inst).first()? else { return None };
        self.opcode(function.text(*text).strip_prefix("intrinsic(@")?.strip_suffix(')')?)
    }

    /// The bank of a register that has this class and this type.
    pub(crate) fn bank_of(&self, class: ClassId, ty: Ty) -> Bank {
        match [Bank::Vgpr, Bank::Sgpr, Bank::Agpr].into_iter().find(|bank| self[class].banks & bank.bit() != 0) {
            Some(Bank::Sgpr) if ty == Ty::S1 => Bank::Vcc,
            bank => bank.unwrap_or_default(),
        }
    }

    /// An unknown instruction counts if it names a block.
    pub(crate) fn is_terminator(&self, function: &Function, inst: InstId) -> bool {
        let opcode = function[inst].opcode;
        self.is(opcode, property::TERMINATOR)
            || (opcode == Opcode(0) && function.inputs(inst).iter().any(|operand| matches!(operand, Operand::Block(_))))
    }

    /// Whether the instruction does nothing but define registers that nothing uses.
    #[inline(always)]
    pub(crate) fn is_dead(&self, function: &Function, inst: InstId) -> bool {
        const PINNED: Properties =
            property::SIDE_EFFECTS.union(property::MAY_STORE).union(property::TERMINATOR).union(property::DEBUG);
        let is_unused = |operand: &Operand| -> bool {
            match *operand {
                Operand::Reg { reg, .. } if operand.is_def() => function[reg].uses == 0,
                _ => !operand.is_def() || operand.flags().contains(RegFlags::DEAD),
            }
        };
        // Nearly always the first operand decides.
        function.all_operands(inst).first().is_none_or(is_unused)
            && !self.is(function[inst].opcode, PINNED)
            && function.all_operands(inst).iter().all(is_unused)
            && function.memory_of(inst).iter().all(|memory| memory.is_simple())
    }
}
