use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::names::{Layer, Names};
use crate::tables::source::{Checked, Location};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RecordId(pub u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Unset,
    Int(i64),
    Text(Rc<str>),
    List(Rc<[Value]>),
    Dag(Rc<Dag>),
    Record(RecordId),
}

/// `(operator:$name argument:$name, ...)`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Dag {
    pub at: Location,
    pub operator: RecordId,
    pub name: Option<Rc<str>>,
    pub arguments: Vec<(Value, Option<Rc<str>>)>,
}

#[derive(Debug)]
pub struct Record<'a> {
    pub id: RecordId,
    /// For a record without a name, the way it was written, such as `Below<32>`.
    pub name: Rc<str>,
    pub anonymous: bool,
    pub at: Location,
    /// Every class that it derives from, the most derived last.
    pub classes: Vec<&'a str>,
    /// Those of an overlay that have a built-in class's name. They mean nothing to the schema.
    pub(super) namesake_classes: Vec<&'a str>,
    pub fields: IndexMap<&'a str, Value, FxBuildHasher>,
}

/// All records, in the order of their definition.
#[derive(Debug, Default)]
pub struct Records<'a> {
    pub all: Vec<Record<'a>>,
    pub(super) names: Names<Rc<str>, RecordId>,
    /// Empty until all files have been read.
    by_class: FxHashMap<&'a str, Vec<RecordId>>,
}

impl<'a> std::ops::Index<RecordId> for Records<'a> {
    type Output = Record<'a>;

    fn index(&self, id: RecordId) -> &Record<'a> {
        &self.all[id.0 as usize]
    }
}

impl<'a> Records<'a> {
    /// The built-in record of this name, or else an overlay's.
    pub fn named(&self, name: &str) -> Option<&Record<'a>> {
        self.names.get(Layer::BuiltIn, name).map(|id| &self[*id])
    }

    pub fn of_class(&self, class: &'static str) -> impl Iterator<Item = &Record<'a>> {
        self.by_class.get(class).into_iter().flatten().map(|id| &self[*id])
    }

    pub(super) fn index_classes(&mut self) {
        for record in &self.all {
            for class in &record.classes {
                let members = self.by_class.entry(class).or_default();
                if members.last() != Some(&record.id) {
                    members.push(record.id);
                }
            }
        }
    }

    /// The record in `field`, unless the field is unset.
    pub fn optional(&self, record: &Record<'_>, field: &str) -> Option<&Record<'a>> {
        record.field(field).record().map(|id| &self[id])
    }

    pub fn required(&self, record: &Record<'_>, field: &str) -> Checked<&Record<'a>> {
        self.optional(record, field).map_or_else(|| record.lacks(field), Ok)
    }

    pub fn list(&self, record: &Record<'_>, field: &str) -> Vec<&Record<'a>> {
        record.list(field).iter().filter_map(Value::record).map(|id| &self[id]).collect()
    }
}

impl Record<'_> {
    pub fn is(&self, class: &str) -> bool {
        self.classes.contains(&class)
    }

    pub fn field(&self, field: &str) -> &Value {
        self.fields.get(field).unwrap_or(&Value::Unset)
    }

    pub fn lacks<T>(&self, field: &str) -> Checked<T> {
        self.at.mistake(format!("`{}` has no value for `{field}`", self.name))
    }

    /// An integer field, which must fit `T`.
    pub fn int<T: TryFrom<i64>>(&self, field: &str) -> Checked<T> {
        let Value::Int(value) = self.field(field) else { return self.lacks(field) };
        T::try_from(*value).or_else(|_| self.at.mistake(format!("{value} is out of range for `{field}`")))
    }

    pub fn flag(&self, field: &str) -> bool {
        matches!(self.field(field), Value::Int(value) if *value != 0)
    }

    pub fn text(&self, field: &str) -> &str {
        if let Value::Text(text) = self.field(field) { text } else { "" }
    }

    pub fn list(&self, field: &str) -> &[Value] {
        if let Value::List(items) = self.field(field) { items } else { &[] }
    }

    pub fn dag(&self, field: &str) -> Checked<&Rc<Dag>> {
        self.field(field).dag().map_or_else(|| self.lacks(field), Ok)
    }

    pub fn dags(&self, field: &str) -> impl Iterator<Item = &Rc<Dag>> {
        self.list(field).iter().filter_map(Value::dag)
    }
}

impl Value {
    pub fn record(&self) -> Option<RecordId> {
        if let Value::Record(id) = self { Some(*id) } else { None }
    }

    pub fn dag(&self) -> Option<&Rc<Dag>> {
        if let Value::Dag(dag) = self { Some(dag) } else { None }
    }

    pub(super) fn int(&self, at: Location) -> Checked<i64> {
        if let Value::Int(value) = self { Ok(*value) } else { at.mistake("expected an integer") }
    }

    pub(super) fn items(&self, at: Location) -> Checked<&[Value]> {
        if let Value::List(items) = self { Ok(items) } else { at.mistake("expected a list") }
    }

    /// How many values this one holds, itself included, counted no further than `budget`.
    /// Levels count quadratically, so a value within a budget is also shallow.
    pub(super) fn weight(&self, level: usize, budget: usize) -> usize {
        let add = |total: usize, item: &Value| -> usize {
            if total > budget { total } else { total + item.weight(level + 1, budget - total) }
        };
        let own: usize = 1 + level * level / 16;
        match self {
            Value::Text(text) => own + text.len() / 16,
            Value::List(items) => items.iter().fold(own, add),
            Value::Dag(dag) => dag.arguments.iter().map(|argument| &argument.0).fold(own, add),
            _ => own,
        }
    }
}
