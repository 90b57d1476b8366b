//! Conditions, GPUs, settings, register classes and kinds.

use super::Compiler;
use super::words::Word;
use crate::rules::tablegen::{Record, Value};
use crate::tables::source::{Checked, Location};
use crate::tables::{
    Bank, Choice, ClassDef, ClassId, ClassRow, ConditionDef, ConditionId, ConditionTest, ConstantDef, Feature, GpuDef,
    KindDef, KindId, MAX_CONDITIONS, Measure, PackedTypeTest, SettingDef, Span, TypeTest,
};
use crate::tables::{Shape, Ty};

/// Bounds the recursion and the time of testing a kind or a condition.
const MAX_PARTS: usize = 4096;

impl<'a> Compiler<'a> {
    pub(super) fn target(&mut self) -> Checked<()> {
        self.bound_parts()?;
        self.conditions()?;
        self.gpus()?;
        self.numbers()?;
        self.classes()?;
        self.kinds()?;
        for row in self.records.of_class("ClassFor") {
            let row = ClassRow {
                bank: Bank::of(self.records.required(row, "Of")?)? as u8,
                kind: KindId(self.id(self.records.required(row, "For")?)?),
                class: ClassId(self.id(self.records.required(row, "To")?)?),
                needs: self.all_of(self.ids_of(row, "Needs")?, row.at)?,
            };
            self.tables.class_rows.to_mut().push(row);
        }
        Ok(())
    }

    fn bound_parts(&self) -> Checked<()> {
        let mut sizes: Vec<usize> = vec![MAX_PARTS; self.records.all.len()];
        for record in &self.records.all {
            let size: usize = self.records.list(record, "Parts").iter().map(|part| sizes[part.id.0 as usize] + 8).sum();
            if size > MAX_PARTS {
                return record.at.mistake(format!("`{}` is made of itself, or of too many parts", record.name));
            }
            sizes[record.id.0 as usize] = size;
        }
        Ok(())
    }

    fn conditions(&mut self) -> Checked<()> {
        let always = ConditionTest::AllOf(Span::default());
        self.tables.conditions.to_mut().push(ConditionDef {
            name: Span::default(),
            meaning: Span::default(),
            test: always.into(),
        });
        for record in self.number("Condition", 1, |known| known.conditions.iter().map(|row| row.name).collect())? {
            let parts = self.list(self.ids_of(record, "Parts")?);
            let test = match () {
                () if record.is("Feature") => ConditionTest::Feature(self.text(record.text("Spelling"))),
                () if record.is("Not") => ConditionTest::NoneOf(parts),
                () if record.is("AnyOf") => ConditionTest::AnyOf(parts),
                () if record.is("AllOf") => ConditionTest::AllOf(parts),
                () => ConditionTest::Circumstance,
            };
            let row: ConditionDef = ConditionDef {
                name: self.text(&record.name),
                meaning: self.text(record.text("Meaning")),
                test: test.into(),
            };
            self.add_condition(row, record.at)?;
        }
        let (mut features, mut derived): (Vec<Feature>, _) = (Vec::new(), vec![ConditionId(0)]);
        // A record is defined after its parts.
        for record in self.records.of_class("Condition") {
            let id = ConditionId(self.id(record)?);
            match self.tables[id].test.get() {
                ConditionTest::Feature(spelling) => features.push(Feature { spelling, id }),
                ConditionTest::Circumstance => {}
                _ => derived.push(id),
            }
        }
        features.sort_by_key(|feature| self.tables.name(feature.spelling));
        (self.tables.features, self.tables.derived_conditions) = (features.into(), derived.into());
        Ok(())
    }

    fn add_condition(&mut self, row: ConditionDef, at: Location) -> Checked<ConditionId> {
        if self.tables.conditions.len() == MAX_CONDITIONS {
            return at.mistake("more than 4,096 conditions and combinations of them");
        }
        self.tables.conditions.to_mut().push(row);
        Ok(ConditionId(self.tables.conditions.len() as u16 - 1))
    }

    pub(super) fn derived_condition(&mut self, test: ConditionTest, at: Location) -> Checked<ConditionId> {
        let id: ConditionId = self
            .add_condition(ConditionDef { name: Span::default(), meaning: Span::default(), test: test.into() }, at)?;
        self.tables.derived_conditions.to_mut().push(id);
        Ok(id)
    }

    /// The condition that all of `parts` hold.
    pub(super) fn all_of(&mut self, parts: Vec<u16>, at: Location) -> Checked<ConditionId> {
        let mut parts: Vec<u16> = parts.into_iter().flat_map(|part| self.conjuncts(ConditionId(part))).collect();
        parts.sort_unstable();
        parts.dedup();
        if parts.len() < 2 {
            return Ok(ConditionId(parts.first().copied().unwrap_or(0)));
        }
        if let Some(id) = self.pools.conjunctions.get(&parts) {
            return Ok(*id);
        }
        let list = self.list(parts.clone());
        let id = self.derived_condition(ConditionTest::AllOf(list), at)?;
        self.pools.conjunctions.insert(parts, id);
        Ok(id)
    }

    /// The parts of a condition that `all_of` made; any other condition itself.
    pub(super) fn conjuncts(&self, condition: ConditionId) -> Vec<u16> {
        match self.tables[condition].test.get() {
            ConditionTest::AllOf(parts) if self.tables[condition].name.is_empty() => {
                parts.of(&self.tables.lists).to_vec()
            }
            _ => vec![condition.0],
        }
    }

    fn gpus(&mut self) -> Checked<()> {
        for record in self.records.of_class("Gpu") {
            let features = self.list(self.ids_of(record, "Features")?);
            let aliases = record
                .list("Aliases")
                .iter()
                .filter_map(|alias| if let Value::Text(text) = alias { Some(text) } else { None });
            for (index, name) in [&record.name].into_iter().chain(aliases).enumerate() {
                let row: GpuDef = GpuDef { name: self.text(name), is_alias: (index > 0).into(), features };
                self.tables.gpus.to_mut().push(row);
            }
        }
        for record in self.records.of_class("UnsupportedGpu") {
            let name = self.text(record.text("Name"));
            self.tables.unsupported_gpus.to_mut().push(name);
        }
        Ok(())
    }

    fn numbers(&mut self) -> Checked<()> {
        for record in self.records.of_class("Constant").filter(|record| !record.anonymous) {
            let row = ConstantDef { name: self.text(&record.name), value: record.int("Value")? };
            self.tables.constants.to_mut().push(row);
        }
        for record in self.number("Setting", 0, |known| known.settings.iter().map(|row| row.name).collect())? {
            let mut choices: Vec<Choice> = Vec::new();
            for when in self.records.list(record, "Choices") {
                choices.push(Choice {
                    needs: ConditionId(self.id(self.records.required(when, "Need")?)?),
                    value: when.int("Value")?,
                });
            }
            choices.push(Choice { needs: ConditionId(0), value: record.int("Value")? });
            let row: SettingDef = SettingDef {
                name: self.text(&record.name),
                choices: Span::append(self.tables.choices.to_mut(), choices),
            };
            self.tables.settings.to_mut().push(row);
        }
        Ok(())
    }

    fn bank_mask(&self, record: &Record<'_>) -> Checked<u8> {
        let banks: Vec<&Record<'_>> = self.records.list(record, "InBanks");
        banks.iter().try_fold(0, |mask, bank| Ok(mask | Bank::of(bank)?.bit()))
    }

    fn classes(&mut self) -> Checked<()> {
        let records: Vec<&Record<'_>> =
            self.number("RegisterClass", 1, |known| known.classes.iter().map(|row| row.name).collect())?;
        if let Some(excess) = records.get(1024) {
            return excess.at.mistake("more than 1,024 register classes");
        }
        self.tables.classes.to_mut().push(ClassDef::default());
        for record in &records {
            let mut substitutes: Vec<Choice> = Vec::new();
            for row in self.records.of_class("Substitute").filter(|row| row.field("From").record() == Some(record.id)) {
                let needs = ConditionId(self.id(self.records.required(row, "Need")?)?);
                substitutes.push(Choice { needs, value: self.id(self.records.required(row, "To")?)?.into() });
            }
            let row: ClassDef = ClassDef {
                name: self.text(&record.name),
                bits: record.int("Bits")?,
                banks: self.bank_mask(record)?,
                allocatable: record.flag("Allocatable").into(),
                substitutes: Span::append(self.tables.choices.to_mut(), substitutes),
            };
            self.tables.classes.to_mut().push(row);
        }
        self.meets()
    }

    fn meets(&mut self) -> Checked<()> {
        let count = self.tables.classes.len();
        // Each class with all that hold it. A class is defined after those that it is within.
        let mut holders: Vec<Vec<usize>> = vec![Vec::new(); count];
        for record in self.records.of_class("RegisterClass") {
            let own: usize = self.id(record)?.into();
            let mut all: Vec<usize> =
                self.ids_of(record, "Within")?.iter().flat_map(|id| holders[usize::from(*id)].clone()).collect();
            all.push(own);
            all.sort_unstable();
            all.dedup();
            holders[own] = all;
        }
        let mut meets = vec![ClassId::NONE; count * count];
        let mut widest_first: Vec<usize> =
            (1..count).filter(|class| self.tables.classes[*class].allocatable.get()).collect();
        widest_first.sort_by_key(|class| holders[*class].len());
        for class in widest_first.into_iter().rev() {
            for a in &holders[class] {
                holders[class].iter().for_each(|b| meets[a * count + b] = ClassId(class as u16));
            }
        }
        self.tables.meets = meets.into();
        Ok(())
    }

    pub(super) fn type_of(&self, record: &Record<'_>) -> Checked<Ty> {
        let (bits, space, lanes): (u32, i32, u32) = (record.int("Bits")?, record.int("Space")?, record.int("Lanes")?);
        if bits.saturating_mul(lanes) > Ty::MAX_BITS || lanes > Ty::MAX_LANES || (bits == 0 && space < 0) {
            return record.at.mistake(format!("`{}` is not a valid type", record.name));
        }
        Ok(u32::try_from(space).map_or(Ty::scalar(bits), Ty::pointer).times(lanes))
    }

    fn type_test(&mut self, record: &Record<'_>) -> Checked<TypeTest> {
        let measure = self.records.optional(record, "By").map_or(Ok(Measure::Bits), Word::of)?;
        let parts = self.list(self.ids_of(record, "Parts")?);
        Ok(match () {
            () if record.is("Type") => TypeTest::Exactly(self.type_of(record)?),
            () if record.is("Between") => TypeTest::Between(measure, record.int("Least")?, record.int("Most")?),
            () if record.is("MultipleOf") => TypeTest::MultipleOf(measure, record.int("Step")?),
            () if record.is("PowerOfTwo") => TypeTest::PowerOfTwo(measure),
            () if record.is("Either") => TypeTest::Either(parts),
            () if record.is("Except") => TypeTest::Except(parts),
            () if record.is("Elements") => TypeTest::Elements(parts),
            () if record.is("FillsClass") => {
                let bank = Bank::of(self.records.required(record, "Of")?)?.bit();
                let classes = self
                    .tables
                    .classes
                    .iter()
                    .filter(|class| class.banks == bank && class.allocatable.get() && class.bits >= 32);
                TypeTest::Dwords(classes.fold(0, |mask, class| mask | 1_u64.unbounded_shl(u32::from(class.bits) / 32)))
            }
            () => TypeTest::Both(parts),
        })
    }

    fn kinds(&mut self) -> Checked<()> {
        let count: usize = self.number("Kind", 0, |known| known.kinds.iter().map(|row| row.name).collect())?.len();
        let blank: KindDef = KindDef { name: Span::default(), banks: 0, shapes: 0, test: TypeTest::Dwords(0).into() };
        self.tables.kinds = vec![blank; count].into();
        for record in self.records.of_class("Kind") {
            let test = self.type_test(record)?;
            let parts: Vec<KindDef> =
                self.ids_of(record, "Parts")?.into_iter().map(|id| self.tables[KindId(id)]).collect();
            let inherited: u8 = match test {
                TypeTest::Both(_) => parts.iter().fold(u8::MAX, |mask, part| mask & part.banks),
                _ if parts.iter().all(|part| part.banks == u8::MAX) => u8::MAX,
                _ => {
                    return record
                        .at
                        .mistake(format!("`{}` has parts with banks; put `In` around it instead", record.name));
                }
            };
            let banks: u8 = inherited & Some(self.bank_mask(record)?).filter(|mask| *mask != 0).unwrap_or(u8::MAX);
            let is_rare = |part: &KindDef| -> bool { part.shapes & Shape::RARE.bit() != 0 };
            let may_be_rare = match test {
                TypeTest::Exactly(ty) => Shape::of(ty) == Shape::RARE,
                TypeTest::Either(_) => parts.iter().any(is_rare),
                TypeTest::Both(_) => parts.iter().all(is_rare),
                _ => true,
            };
            let test = PackedTypeTest::from(test);
            let common = Shape::COMMON.iter().filter(|ty| test.passes(**ty, &self.tables));
            let shapes: u64 = common.fold(0, |mask, ty| mask | Shape::of(*ty).bit())
                | if may_be_rare { Shape::RARE.bit() } else { 0 };
            let index: usize = self.id(record)?.into();
            self.tables.kinds.to_mut()[index] = KindDef { name: self.text(&record.name), banks, shapes, test };
        }
        Ok(())
    }
}
