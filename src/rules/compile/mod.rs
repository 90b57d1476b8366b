//! Checks records against the schema and lays them out as tables.

mod abi;
mod emit;
mod encodings;
mod instructions;
mod objects;
mod other_forms;
mod pattern;
mod rows;
mod scope;
mod sets;
mod shadowing;
mod target;
mod ties;
mod timing;
mod tree;
mod variants;
mod words;

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::tablegen::{self, Record, RecordId, Records};
use crate::tables::source::{Checked, Location, SourceError, SourceFile};
use crate::tables::{
    Arg, Args, ConditionId, Node, OperandDef, OperandName, PackedArg, PackedImplicit, PackedPlace, PackedStep, Span,
    Step, Tables, TestId, Text,
};

/// Compiles `files[0]` and what it includes, then the last `overlays` files, whose rules come first.
///
/// Whatever `known` has a name for keeps its id, so that the constants generated from it stay right.
pub fn compile(files: &[SourceFile], overlays: usize, known: Option<&Tables>) -> Result<Tables, SourceError> {
    let first_overlay: usize = files.len() - overlays;
    let roots: Vec<usize> = [0].into_iter().chain(first_overlay..files.len()).collect();
    tablegen::read(files, &roots, |records| {
        let mut compiler: Compiler<'_> = Compiler {
            records,
            known,
            first_overlay,
            tables: Tables::default(),
            ids: FxHashMap::default(),
            pools: Pools::default(),
            fragments: FxHashMap::default(),
            constant_defs: 0,
            fragment_defs: Vec::new(),
        };
        for file in files {
            let name = compiler.text(&file.name);
            compiler.tables.files.to_mut().push(name);
        }
        compiler.target()?;
        compiler.instructions()?;
        compiler.encodings()?;
        compiler.other_forms()?;
        compiler.timing()?;
        compiler.abi()?;
        compiler.code_objects()?;
        compiler.rules()?;
        compiler.ties();
        Ok(compiler.tables)
    })
    .map_err(|mistake| mistake.locate(files))
}

struct Compiler<'a> {
    records: &'a Records<'a>,
    known: Option<&'a Tables>,
    first_overlay: usize,
    tables: Tables,
    /// Each record's index in the table for its class.
    ids: FxHashMap<RecordId, u16>,
    pools: Pools,
    fragments: FxHashMap<RecordId, scope::FragmentShape>,
    /// The bits that the def word of a constant may have.
    constant_defs: u64,
    /// The same for a value that fits each fragment.
    fragment_defs: Vec<u64>,
}

/// What the tables hold already, so that equal runs are stored once and compare equal.
#[derive(Default)]
struct Pools {
    text: FxHashMap<String, Text>,
    lists: Runs<u16>,
    args: Runs<PackedArg>,
    steps: Runs<PackedStep>,
    operands: Runs<OperandDef>,
    implicits: Runs<PackedImplicit>,
    nodes: Runs<Node>,
    tests: FxHashMap<Step, TestId>,
    places: Runs<PackedPlace>,
    operand_names: FxHashMap<String, OperandName>,
    bases: FxHashMap<String, u16>,
    conjunctions: FxHashMap<Vec<u16>, ConditionId>,
}

type Runs<T> = FxHashMap<Vec<T>, Span<T>>;

fn intern<T: Copy + Eq + Hash>(known: &mut Runs<T>, table: &mut Vec<T>, rows: Vec<impl Into<T>>) -> Span<T> {
    let rows: Vec<T> = rows.into_iter().map(Into::into).collect();
    *known.entry(rows).or_insert_with_key(|rows| Span::append(table, rows.iter().copied()))
}

/// The id of the next row of a table.
fn next_id(length: usize, at: Location) -> Checked<u16> {
    u16::try_from(length).or_else(|_| at.mistake("more than 65,535 records of one class"))
}

impl<'a> Compiler<'a> {
    fn text(&mut self, text: &str) -> Text {
        if let Some(span) = self.pools.text.get(text) {
            return *span;
        }
        let span = Span::new(self.tables.text.len() as u32, text.len() as u32);
        self.tables.text.to_mut().push_str(text);
        self.pools.text.insert(text.to_owned(), span);
        span
    }

    fn list(&mut self, ids: Vec<u16>) -> Span<u16> {
        intern(&mut self.pools.lists, self.tables.lists.to_mut(), ids)
    }

    fn args(&mut self, args: Vec<Arg>) -> Args {
        intern(&mut self.pools.args, self.tables.args.to_mut(), args)
    }

    fn steps(&mut self, steps: Vec<Step>) -> Span<PackedStep> {
        intern(&mut self.pools.steps, self.tables.steps.to_mut(), steps)
    }

    fn operands(&mut self, operands: Vec<OperandDef>) -> Span<OperandDef> {
        intern(&mut self.pools.operands, self.tables.operands.to_mut(), operands)
    }

    fn operand_name(&mut self, name: &str) -> OperandName {
        if let Some(id) = self.pools.operand_names.get(name) {
            return *id;
        }
        let (id, span) = (OperandName(self.tables.operand_names.len() as u16), self.text(name));
        self.tables.operand_names.to_mut().push(span);
        self.pools.operand_names.insert(name.to_owned(), id);
        id
    }

    /// The id of a record that has been numbered.
    fn id(&self, record: &Record<'_>) -> Checked<u16> {
        self.ids
            .get(&record.id)
            .copied()
            .map_or_else(|| record.at.mistake(format!("`{}` cannot stand here", record.name)), Ok)
    }

    fn ids_of(&self, record: &Record<'_>, field: &str) -> Checked<Vec<u16>> {
        self.records.list(record, field).into_iter().map(|part| self.id(part)).collect()
    }

    /// Numbers the records of `class` from `first`: those that the known tables name, and then the rest.
    fn number(
        &mut self,
        class: &'static str,
        first: usize,
        known_names: impl Fn(&Tables) -> Vec<Text>,
    ) -> Checked<Vec<&'a Record<'a>>> {
        let records = self.records;
        let mut ordered: Vec<&'a Record<'a>> = Vec::new();
        if let Some(known) = self.known {
            for name in known_names(known).into_iter().skip(first).map(|span| known.name(span)) {
                match records.named(name).filter(|record| record.is(class)) {
                    Some(record) => ordered.push(record),
                    None if name.is_empty() || name.contains('<') => break,
                    None => {
                        return Location { file: 0, column: 1, line: 1 }
                            .mistake(format!("the built-in `{name}` is gone, and the natives may need it"));
                    }
                }
            }
        }
        let taken: rustc_hash::FxHashSet<RecordId> = ordered.iter().map(|record| record.id).collect();
        let rest = || records.of_class(class).filter(|record| !taken.contains(&record.id));
        ordered.extend(rest().filter(|record| !record.anonymous).chain(rest().filter(|record| record.anonymous)));
        for (index, record) in ordered.iter().enumerate() {
            self.ids.insert(record.id, next_id(first + index, record.at)?);
        }
        Ok(ordered)
    }
}
