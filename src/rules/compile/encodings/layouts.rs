//! Lays out the bit fields and the syntax of each format.

use rustc_hash::FxHashMap;

use crate::rules::compile::instructions::physical_register;
use crate::rules::compile::words::Word;
use crate::rules::compile::{Compiler, Runs, intern};
use crate::rules::tablegen::{Record, RecordId, Value};
use crate::tables::source::Checked;
use crate::tables::{
    BitRun, FieldKind, Implicit, Layout, MAX_FIELDS, MAX_INSTRUCTION_DWORDS, OperandField, OperandName, Properties,
    RegisterCode, Span, SyntaxItem, SyntaxStyle, Text,
};

/// What many layouts share.
#[derive(Default)]
struct Shared<'a> {
    aliases: Vec<&'a Record<'a>>,
    runs: Runs<BitRun>,
    words: FxHashMap<RecordId, Span<Text>>,
}

impl<'a> Compiler<'a> {
    pub(super) fn register_codes(&mut self) -> Checked<()> {
        for record in self.records.of_class("RegisterCode") {
            let row = RegisterCode {
                register: Implicit::Use(physical_register(record)?).into(),
                assembly: self.text(record.text("Assembly")),
                needs: self.all_of(self.ids_of(record, "Needs")?, record.at)?,
                code: record.int("Number")?,
            };
            self.tables.register_codes.to_mut().push(row);
        }
        Ok(())
    }

    /// The choices of each `Layouts` record.
    pub(super) fn layouts(&mut self) -> Checked<FxHashMap<RecordId, Span<Layout>>> {
        let mut shared = Shared { aliases: self.records.of_class("FieldAlias").collect(), ..Shared::default() };
        let mut all = FxHashMap::default();
        for record in self.records.of_class("Layouts") {
            let choices = self.records.list(record, "Choices").into_iter();
            let choices = choices.map(|choice| self.layout(choice, &mut shared)).collect::<Checked<Vec<Layout>>>()?;
            all.insert(record.id, Span::append(self.tables.layouts.to_mut(), choices));
        }
        Ok(all)
    }

    fn layout(&mut self, record: &Record<'_>, shared: &mut Shared<'a>) -> Checked<Layout> {
        let fields = self.records.list(record, "Fields").into_iter().map(|field| self.field(field, shared));
        let fields = fields.collect::<Checked<Vec<OperandField>>>()?;
        let dwords: u16 = record.int("Dwords")?;
        if fields.len() > MAX_FIELDS || usize::from(dwords) > MAX_INSTRUCTION_DWORDS {
            return record
                .at
                .mistake(format!("a layout has at most {MAX_FIELDS} fields and {MAX_INSTRUCTION_DWORDS} dwords"));
        }
        let numbers = self.field_numbers(&fields, shared);
        let items =
            self.records.list(record, "Syntax").into_iter().map(|item| self.syntax_item(item, &numbers, shared));
        let items = items.collect::<Checked<Vec<SyntaxItem>>>()?;
        let base: i64 = record.int("Base")?;
        Ok(Layout {
            base: [base as u32, (base >> 32) as u32],
            opcode: self.bit_runs(record, "OpcodeRuns", shared)?,
            defaulted: fields.iter().rev().fold(0, |set, field| set << 1 | u32::from(field.absent != 0)),
            fields: Span::append(self.tables.fields.to_mut(), fields),
            field_numbers: Span::append(self.tables.field_numbers.to_mut(), numbers),
            syntax: Span::append(self.tables.syntax.to_mut(), items),
            needs: self.all_of(self.ids_of(record, "Needs")?, record.at)?,
            dwords,
        })
    }

    fn field_numbers(&mut self, fields: &[OperandField], shared: &Shared<'_>) -> Vec<u8> {
        let number_of =
            |name: OperandName| fields.iter().position(|field| { field.name } == name).map(|at| at as u8 + 1);
        let mut numbers = Vec::new();
        let mut set = |name: OperandName, number: Option<u8>| {
            let (index, Some(number)) = (usize::from(name.0), number) else { return };
            numbers.resize(numbers.len().max(index + 1), 0);
            if numbers[index] == 0 {
                numbers[index] = number;
            }
        };
        for field in fields {
            set(field.name, number_of(field.name));
        }
        for alias in &shared.aliases {
            set(self.operand_name(alias.text("Name")), number_of(self.operand_name(alias.text("Field"))));
        }
        numbers
    }

    fn field(&mut self, record: &Record<'_>, shared: &mut Shared<'_>) -> Checked<OperandField> {
        let runs = self.bit_runs(record, "Runs", shared)?;
        Ok(OperandField {
            runs,
            covered: runs
                .of(&self.tables.bit_runs)
                .iter()
                .fold(0, |all, run| all | run.mask.unbounded_shl(run.from.into())),
            implied: record.int::<i64>("Implied")? as u32,
            absent: record.int("Absent")?,
            name: self.operand_name(record.text("Name")),
            kind: FieldKind::of(self.records.required(record, "Takes")?)?.into(),
        })
    }

    fn bit_runs(&mut self, record: &Record<'_>, field: &str, shared: &mut Shared<'_>) -> Checked<Span<BitRun>> {
        let runs = self.records.list(record, field).into_iter().map(|run| {
            let [at, width, from] = ["At", "Width", "From"].map(|field| run.int::<u8>(field));
            let (at, width, from) = (at?, u32::from(width?), from?);
            let (dword, shift) = (at / 32, at % 32);
            if usize::from(dword) >= MAX_INSTRUCTION_DWORDS || u32::from(shift) + width > 32 || from > 32 {
                return run.at.mistake("a run of bits must lie within one dword of an instruction");
            }
            let mask = !u32::MAX.unbounded_shl(width);
            Ok(BitRun { mask, dword, shift, from, is_inverted: run.flag("IsInverted").into() })
        });
        Ok(intern(&mut shared.runs, self.tables.bit_runs.to_mut(), runs.collect::<Checked<Vec<BitRun>>>()?))
    }

    fn syntax_item(&mut self, record: &Record<'_>, numbers: &[u8], shared: &mut Shared<'_>) -> Checked<SyntaxItem> {
        let name = record.text("Field");
        let number = numbers.get(usize::from(self.operand_name(name).0));
        let Some(field) = number.and_then(|number| number.checked_sub(1)) else {
            return record.at.mistake(format!("a layout spells `{name}`, but has no such field"));
        };
        let words = *shared.words.entry(record.id).or_insert_with(|| {
            let words = record.list("Words").iter().map(|word| if let Value::Text(word) = word { &**word } else { "" });
            let words: Vec<Text> = words.map(|word| self.text(word)).collect();
            Span::append(self.tables.words.to_mut(), words)
        });
        let properties = self.ids_of(record, "Properties")?.into_iter().map(Properties::numbered);
        Ok(SyntaxItem {
            properties: properties.fold(Properties::NONE, Properties::union),
            separator: self.text(record.text("Separator")),
            keyword: self.text(record.text("Keyword")),
            words,
            mask: record.int("Mask")?,
            usual: record.int("Usual")?,
            first: record.int("First")?,
            context: record.int("Context")?,
            field,
            style: SyntaxStyle::of(self.records.required(record, "Style")?)?.into(),
            is_always: record.flag("IsAlways").into(),
        })
    }
}
