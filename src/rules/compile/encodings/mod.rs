//! Gives each machine instruction its encodings.
//!
//! Thousands of instructions share a few hundred operations, so no instruction's row names its encoding. Its name does:
//! that is an `Operation`'s name and then `NameSuffix`es, each of which may choose other layouts or fix an operand.

mod forms;
mod layouts;

use bytemuck::Zeroable;
use rustc_hash::FxHashMap;

use super::words::Word;
use super::{Compiler, intern};
use crate::rules::tablegen::{Record, RecordId, Value};
use crate::tables::source::Checked;
use crate::tables::{
    Encoding, FixedOperand, Form, Format, Layout, MachineDef, Mnemonic, Opcode, OperandName, SourceType, Span,
};

/// The records that names are made of.
struct Names<'a> {
    operations: FxHashMap<&'a str, Vec<&'a Record<'a>>>,
    suffixes: FxHashMap<&'a str, Suffix<'a>>,
}

#[derive(Clone, Copy)]
struct Suffix<'a> {
    record: &'a Record<'a>,
    has_effect: bool,
}

/// An operation's name, and those suffixes after it that have an effect.
#[derive(PartialEq, Eq, Hash)]
struct Name<'a> {
    operation: &'a str,
    suffixes: Vec<RecordId>,
}

impl<'a> Names<'a> {
    /// The longest operation's name wins.
    fn split(&self, mut spelling: &str) -> Option<Name<'a>> {
        let mut suffixes = Vec::new();
        loop {
            if let Some((operation, _)) = self.operations.get_key_value(spelling) {
                suffixes.reverse();
                return Some(Name { operation, suffixes });
            }
            let (rest, suffix) = spelling.split_at(spelling.rfind('_')?);
            let suffix = self.suffixes.get(suffix)?;
            suffixes.extend(suffix.has_effect.then_some(suffix.record.id));
            spelling = rest;
        }
    }
}

struct EncodingCompiler<'c, 'a> {
    compiler: &'c mut Compiler<'a>,
    names: Names<'a>,
    layouts: FxHashMap<RecordId, Span<Layout>>,
    encodings: FxHashMap<Name<'a>, Span<Encoding>>,
    fixed_operands: super::Runs<FixedOperand>,
}

impl Compiler<'_> {
    pub(super) fn encodings(&mut self) -> Checked<()> {
        let mut names = Names { operations: FxHashMap::default(), suffixes: FxHashMap::default() };
        for record in self.records.of_class("Operation").filter(|record| !record.is("DualOperation")) {
            names.operations.entry(record.text("Name")).or_default().push(record);
        }
        for record in self.records.of_class("NameSuffix") {
            let is_plain = record.list("Only").is_empty() && record.list("Cases").is_empty();
            let has_effect = !is_plain || !record.dag("Fixed")?.arguments.is_empty();
            names.suffixes.insert(record.text("Text"), Suffix { record, has_effect });
        }
        self.register_codes()?;
        let layouts = self.layouts()?;
        let mut encoder = EncodingCompiler {
            compiler: self,
            names,
            layouts,
            encodings: FxHashMap::default(),
            fixed_operands: <_>::default(),
        };
        encoder.encode_rows()?;
        encoder.short_forms()?;
        encoder.duals()?;
        self.index_mnemonics();
        Ok(())
    }

    /// Lists what an assembler can choose from. It reads neither graphics nor dual instructions.
    fn index_mnemonics(&mut self) {
        let tables = &self.tables;
        let mut mnemonics = Vec::new();
        for opcode in (0..tables.opcodes.len() as u16).map(Opcode) {
            let format = tables.format(opcode);
            let is_graphics = matches!(format, Format::Mimg | Format::Exp | Format::Vintrp | Format::Ldsdir);
            let is_listed = !is_graphics && !matches!(format, Format::None | Format::Vopd);
            if is_listed && tables.opcode(tables.spelling(opcode)) == Some(opcode) {
                let encodings = tables.machine_def(opcode).encodings.of(&tables.encodings);
                mnemonics.extend(encodings.iter().map(|encoding| Mnemonic { text: encoding.mnemonic, opcode }));
            }
        }
        mnemonics.dedup_by_key(|mnemonic| (mnemonic.text, mnemonic.opcode));
        mnemonics.sort_by_cached_key(|mnemonic| {
            let is_long = tables.format(mnemonic.opcode) == Format::Vop3;
            (tables.name(mnemonic.text), is_long, tables.spelling(mnemonic.opcode).len())
        });
        self.tables.mnemonics = mnemonics.into();
    }
}

impl<'a> EncodingCompiler<'_, 'a> {
    fn encode_rows(&mut self) -> Checked<()> {
        let count = self.compiler.tables.opcodes.len();
        self.compiler.tables.machine_defs = vec![MachineDef::zeroed(); count].into();
        for opcode in (1..count as u16).map(Opcode) {
            if self.compiler.tables[opcode].form() == Form::Machine {
                let encodings = self.encodings_of(self.names.split(self.compiler.tables.spelling(opcode)))?;
                self.set_encodings(opcode, encodings);
            }
        }
        Ok(())
    }

    fn machine_def(&mut self, opcode: Opcode) -> &mut MachineDef {
        &mut self.compiler.tables.machine_defs.to_mut()[usize::from(opcode.0)]
    }

    fn set_encodings(&mut self, opcode: Opcode, encodings: Span<Encoding>) {
        let format = encodings.of(&self.compiler.tables.encodings).first().map_or(0, |first| first.format.into());
        let def = self.machine_def(opcode);
        (def.encodings, def.format) = (encodings, format);
    }

    fn encodings_of(&mut self, name: Option<Name<'a>>) -> Checked<Span<Encoding>> {
        let Some(name) = name else { return Ok(Span::default()) };
        if let Some(known) = self.encodings.get(&name) {
            return Ok(*known);
        }
        let mut encodings = Vec::new();
        for operation in self.names.operations[name.operation].clone().into_iter().rev() {
            let layouts = self.compiler.records.required(operation, "In")?;
            for column in 0..operation.list("Generations").len() {
                encodings.extend(self.encoding(operation, column, layouts, &name.suffixes)?);
            }
        }
        let encodings = Span::append(self.compiler.tables.encodings.to_mut(), encodings);
        self.encodings.insert(name, encodings);
        Ok(encodings)
    }

    /// The encoding in one generation, unless that lacks the operation or a suffix does not fit it.
    fn encoding(
        &mut self,
        operation: &Record<'_>,
        column: usize,
        mut layouts: &'a Record<'a>,
        suffixes: &[RecordId],
    ) -> Checked<Option<Encoding>> {
        let records = self.compiler.records;
        let number_in = |record: &Record<'_>, field: &str| match record.list(field).get(column) {
            Some(Value::Int(number @ 0..)) => Some(*number),
            _ => None,
        };
        let generation = &operation.list("Generations")[column];
        let Some(mut number) = number_in(operation, "Numbers") else { return Ok(None) };
        let mut fixed = self.fixed_operands_of(operation)?;
        let mut shown = "";
        for suffix in suffixes.iter().map(|id| &records[*id]) {
            if !suffix.list("Only").is_empty() && !suffix.list("Only").contains(generation) {
                return Ok(None);
            }
            fixed.extend(self.fixed_operands_of(suffix)?);
            if !suffix.list("Cases").is_empty() {
                let mut cases = suffix.list("Cases").iter().filter_map(Value::record).map(|id| &records[id]);
                let case = cases.find(|case| case.field("From").record() == Some(layouts.id));
                let Some((case, added)) = case.and_then(|case| Some((case, number_in(case, "Adds")?))) else {
                    return Ok(None);
                };
                (layouts, shown) = (records.required(case, "To")?, case.text("Shown"));
                number = number.saturating_add(added);
            }
        }
        let Ok(number) = u16::try_from(number) else { return operation.at.mistake("an opcode number is over 65,535") };
        let mut needs = self.compiler.ids_of(operation, "Needs")?;
        needs.extend(generation.record().map(|id| self.compiler.id(&records[id])).transpose()?);
        Ok(Some(Encoding {
            layouts: self.layouts[&layouts.id],
            mnemonic: self.compiler.text(&mnemonic(operation, column)),
            mnemonic_suffix: self.compiler.text(shown),
            fixed: intern(&mut self.fixed_operands, self.compiler.tables.fixed_operands.to_mut(), fixed),
            needs: self.compiler.all_of(needs, operation.at)?,
            number,
            moves: self.moves(operation)?,
            sources: self.source_types(operation)?.map(Into::into),
            format: self.format(layouts)?,
        }))
    }

    fn format(&self, layouts: &Record<'_>) -> Checked<u8> {
        let format = self.compiler.records.required(layouts, "In")?;
        match format.int::<u8>("Value")? {
            number if usize::from(number) < Format::ALL.len() => Ok(number),
            _ => format.at.mistake(format!("`{}` needs Rust code, which this build lacks", format.name)),
        }
    }

    fn fixed_operands_of(&mut self, record: &Record<'_>) -> Checked<Vec<FixedOperand>> {
        let dag = record.dag("Fixed")?;
        let operands = dag.arguments.iter().map(|argument| match argument {
            (Value::Int(value @ 0..=0xffff), Some(name)) => {
                Ok(FixedOperand { name: self.compiler.operand_name(name), value: *value as u16 })
            }
            _ => dag.at.mistake("each fixed operand is a small number and a name, such as `1:$gds`"),
        });
        operands.collect()
    }

    fn moves(&mut self, operation: &Record<'_>) -> Checked<[OperandName; 2]> {
        match operation.list("Moves") {
            [] => Ok([OperandName(u16::MAX); 2]),
            [Value::Text(from), Value::Text(to)] => Ok([from, to].map(|name| self.compiler.operand_name(name))),
            _ => operation.at.mistake("`Moves` takes the name of an operand and that of a field"),
        }
    }

    fn source_types(&self, operation: &Record<'_>) -> Checked<[SourceType; 3]> {
        let named = self.compiler.records.list(operation, "Sources").into_iter().map(SourceType::of);
        let named = named.collect::<Checked<Vec<SourceType>>>()?;
        Ok(std::array::from_fn(|index| named.get(index).or(named.last()).copied().unwrap_or(SourceType::OfClass)))
    }
}

/// The last name that a generation up to this one has given the operation.
fn mnemonic(operation: &Record<'_>, column: usize) -> String {
    let renamed = operation.list("Mnemonics").iter().take(column + 1).rev().find_map(|name| match name {
        Value::Text(name) if !name.is_empty() => Some(name.to_string()),
        _ => None,
    });
    renamed.unwrap_or_else(|| operation.text("Name").to_ascii_lowercase())
}
