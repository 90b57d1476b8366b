//! Evaluates expressions and builds records.
//!
//! A field keeps its expression until the record is complete, so that a later `let` also
//! changes the fields computed from it, as in LLVM's TableGen.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::ast::{Body, ClassUse, Declaration, Expr, ExprKind, Member, Template, Type};
use super::names::{Layer, Names};
use super::parser::MAX_NESTING;
use super::value::{Dag, Record, RecordId, Records, Value};
use crate::tables::source::{Checked, Location, suggestion};

/// Stops a file that would expand without end. The built-in rules need less than half of it.
const MAX_WORK: usize = 24_000_000;
pub(super) const MAX_VALUE_SIZE: usize = 100_000;

/// The variables in reach, innermost first.
#[derive(Clone, Default)]
pub(super) struct Scope<'a>(Option<Rc<(&'a str, Value, Scope<'a>)>>);

impl<'a> Scope<'a> {
    pub fn with(&self, name: &'a str, value: Value) -> Scope<'a> {
        Scope(Some(Rc::new((name, value, self.clone()))))
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        std::iter::successors(self.0.as_ref(), |link| link.2.0.as_ref()).find(|link| link.0 == name).map(|link| &link.1)
    }
}

impl Drop for Scope<'_> {
    /// Unlinks in a loop, as a chain may be as long as its file.
    fn drop(&mut self) {
        while let Some(mut link) = self.0.take().and_then(Rc::into_inner) {
            self.0 = link.2.0.take();
        }
    }
}

#[derive(Clone)]
pub(super) enum Slot<'a> {
    Known(Value),
    Pending(&'a Expr<'a>, Scope<'a>),
}

/// A record under construction.
#[derive(Default)]
pub(super) struct Draft<'a> {
    classes: Vec<&'a str>,
    namesake_classes: Vec<&'a str>,
    fields: IndexMap<&'a str, (&'a Type<'a>, Slot<'a>), FxBuildHasher>,
}

#[derive(Default)]
pub(super) struct Evaluator<'a> {
    pub records: Records<'a>,
    pub classes: Names<&'a str, &'a Template<'a, Body<'a>>>,
    pub globals: Names<&'a str, Value>,
    /// Where new names go: the layer of the file that is being run.
    pub layer: Layer,
    /// By file. A class that an overlay uses still looks its names up in the layer that it was written in.
    pub file_layers: Vec<Layer>,
    pub draft: Draft<'a>,
    instances: FxHashMap<(Location, Vec<Value>), RecordId>,
    depth: u32,
    work: usize,
}

impl<'a> Evaluator<'a> {
    pub fn layer_at(&self, at: Location) -> Layer {
        self.file_layers.get(usize::from(at.file)).copied().unwrap_or_default()
    }

    pub fn spend(&mut self, work: usize, at: Location) -> Checked<()> {
        self.work += work;
        if self.work > MAX_WORK { at.mistake("the rules expand too far") } else { Ok(()) }
    }

    pub fn descend(&mut self, at: Location) -> Checked<()> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return at.mistake(format!("nested more than {MAX_NESTING} deep, or defined by itself"));
        }
        self.spend(1, at)
    }

    pub fn ascend(&mut self) {
        self.depth -= 1;
    }

    pub fn value(&mut self, expr: &'a Expr<'a>, scope: &Scope<'a>) -> Checked<Value> {
        self.descend(expr.at)?;
        let value = self.compute(expr, scope)?;
        self.ascend();
        if matches!(expr.kind, ExprKind::List(_) | ExprKind::Dag(_) | ExprKind::Paste(_) | ExprKind::Operator(..)) {
            let weight: usize = value.weight(0, MAX_VALUE_SIZE);
            if weight > MAX_VALUE_SIZE {
                return expr.at.mistake("this value is too large");
            }
            self.spend(weight, expr.at)?;
        }
        Ok(value)
    }

    fn compute(&mut self, expr: &'a Expr<'a>, scope: &Scope<'a>) -> Checked<Value> {
        let at = expr.at;
        Ok(match &expr.kind {
            ExprKind::Unset => Value::Unset,
            ExprKind::Int(value) => Value::Int(*value),
            ExprKind::Text(text) => Value::Text(text.as_str().into()),
            ExprKind::Name(name) => self.lookup(name, scope, at)?,
            ExprKind::List(items) => Value::List(self.values(items, scope)?.into()),
            ExprKind::Range(ends) => {
                let ends: Vec<Value> = self.values(&ends[..], scope)?;
                super::operators::range(ends[0].int(at)?, ends[1].int(at)?.saturating_add(1), 1, at)?
            }
            ExprKind::Dag(parts) => {
                let mut arguments: Vec<(Value, Option<Rc<str>>)> = Vec::with_capacity(parts.len());
                for (part, name) in parts {
                    arguments.push((self.value(part, scope)?, name.map(Rc::from)));
                }
                let (Value::Record(operator), name) = arguments.remove(0) else {
                    return at.mistake("a dag starts with a record");
                };
                Value::Dag(Rc::new(Dag { at, operator, name, arguments }))
            }
            ExprKind::Instance(class_use) => Value::Record(self.instance(class_use, scope)?),
            ExprKind::Field(record, field) => {
                let Value::Record(id) = self.value(record, scope)? else {
                    return at.mistake("only a record has fields");
                };
                let record: &Record<'a> = &self.records[id];
                record.fields.get(field).cloned().map_or_else(|| record.lacks(field), Ok)?
            }
            ExprKind::Index(parts) => {
                let (list, index): (Value, i64) =
                    (self.value(&parts[0], scope)?, self.value(&parts[1], scope)?.int(at)?);
                list.items(at)?
                    .get(index as usize)
                    .cloned()
                    .map_or_else(|| at.mistake(format!("the list has no item {index}")), Ok)?
            }
            ExprKind::Paste(parts) => match self.value(&parts[0], scope)? {
                Value::List(first) => {
                    let lists: Vec<Value> = [vec![Value::List(first)], self.values(&parts[1..], scope)?].concat();
                    super::operators::concatenate(&lists, at)?
                }
                first => Value::Text((self.spell(&first, at)? + &self.name(&parts[1..], scope)?).into()),
            },
            ExprKind::Operator(name, ty, arguments) => self.operator(name, ty.as_ref(), arguments, scope, at)?,
        })
    }

    pub fn values(&mut self, items: &'a [Expr<'a>], scope: &Scope<'a>) -> Checked<Vec<Value>> {
        items.iter().map(|item| self.value(item, scope)).collect()
    }

    /// Joins the parts of a name. A word that is no local variable stands for itself.
    pub fn name(&mut self, parts: &'a [Expr<'a>], scope: &Scope<'a>) -> Checked<String> {
        let mut name: String = String::new();
        for part in parts {
            name += &match &part.kind {
                ExprKind::Name(word) if scope.get(word).is_none() && !self.draft.fields.contains_key(word) => {
                    (*word).to_owned()
                }
                ExprKind::Paste(parts) => self.name(parts, scope)?,
                _ => self.value(part, scope).and_then(|value| self.spell(&value, part.at))?,
            };
        }
        Ok(name)
    }

    pub fn spell(&self, value: &Value, at: Location) -> Checked<String> {
        match value {
            Value::Text(text) => Ok(text.to_string()),
            Value::Int(value) => Ok(value.to_string()),
            Value::Record(id) => Ok(self.records[*id].name.to_string()),
            _ => at.mistake("expected a string, an integer or a record"),
        }
    }

    fn lookup(&mut self, name: &'a str, scope: &Scope<'a>, at: Location) -> Checked<Value> {
        if let Some(value) = scope.get(name) {
            return Ok(value.clone());
        }
        if let Some(index) = self.draft.fields.get_index_of(name) {
            return self.force(index);
        }
        let in_layer = |layer: Layer| {
            let record = || self.records.names.own(layer, name).map(|id| Value::Record(*id));
            self.globals.own(layer, name).cloned().or_else(record)
        };
        match self.layer_at(at).search_order().into_iter().find_map(in_layer) {
            Some(value) => Ok(value),
            None => at.mistake(format!(
                "`{name}` is not defined{}",
                suggestion(name, self.records.all.iter().map(|r| &*r.name))
            )),
        }
    }

    fn force(&mut self, field: usize) -> Checked<Value> {
        let (ty, slot): (&Type<'a>, Slot<'a>) = self.draft.fields[field].clone();
        match slot {
            Slot::Known(value) => Ok(value),
            Slot::Pending(expr, scope) => {
                let value: Value = self.typed_value(expr, ty, &scope)?;
                self.draft.fields[field].1 = Slot::Known(value.clone());
                Ok(value)
            }
        }
    }

    fn typed_value(&mut self, expr: &'a Expr<'a>, ty: &Type<'a>, scope: &Scope<'a>) -> Checked<Value> {
        let value = self.value(expr, scope)?;
        self.check_type(&value, ty, expr.at).map(|()| value)
    }

    pub fn check_type(&self, value: &Value, ty: &Type<'_>, at: Location) -> Checked<()> {
        let wanted = match (value, ty) {
            (Value::Unset, _)
            | (Value::Int(_), Type::Int)
            | (Value::Text(_), Type::Text)
            | (Value::Dag(_), Type::Dag) => return Ok(()),
            (Value::List(items), Type::List(element)) => {
                return items.iter().try_for_each(|item| self.check_type(item, element, at));
            }
            (Value::Record(id), Type::Record(class)) if self.records[*id].is(class) => return Ok(()),
            (Value::Record(id), Type::Record(class)) if self.records[*id].namesake_classes.contains(class) => {
                return Ok(());
            }
            (_, Type::Int) => "int",
            (_, Type::Text) => "string",
            (_, Type::Dag) => "dag",
            (_, Type::List(_)) => "list",
            (_, Type::Record(class)) => class,
        };
        at.mistake(format!("`{}` is not of type `{wanted}`", self.show(value)))
    }

    /// A short form of a value, for messages and for the names of anonymous records.
    fn show(&self, value: &Value) -> String {
        match value {
            Value::Unset => "?".to_owned(),
            Value::List(items) => format!("[{}]", self.show_all(items)),
            Value::Dag(dag) => format!("({} ..)", self.records[dag.operator].name),
            _ => self.spell(value, Location::default()).unwrap_or_default(),
        }
    }

    fn show_all(&self, values: &[Value]) -> String {
        let shown: Vec<String> = values.iter().take(12).map(|value| self.show(value)).collect();
        shown.join(", ").chars().take(120).collect()
    }

    /// Evaluates the arguments of `class_use` in `scope` and binds them on top of `inner`.
    pub fn bind(
        &mut self,
        parameters: &'a [Declaration<'a>],
        class_use: &'a ClassUse<'a>,
        scope: &Scope<'a>,
        mut inner: Scope<'a>,
    ) -> Checked<Scope<'a>> {
        let mut given: Vec<Option<&'a Expr<'a>>> = vec![None; parameters.len()];
        for (position, (name, value)) in class_use.arguments.iter().enumerate() {
            let index: Option<usize> =
                name.map_or(Some(position), |name| parameters.iter().position(|known| known.name == name));
            match index.and_then(|index| given.get_mut(index)) {
                Some(slot @ None) => *slot = Some(value),
                _ => {
                    let names: Vec<&str> = parameters.iter().map(|parameter| parameter.name).collect();
                    return value.at.mistake(format!("`{}` takes <{}>, each once", class_use.name, names.join(", ")));
                }
            }
        }
        for (parameter, argument) in parameters.iter().zip(given) {
            let value: Value = match (argument, &parameter.value) {
                (Some(argument), _) => self.typed_value(argument, &parameter.ty, scope)?,
                (None, Some(default)) => self.typed_value(default, &parameter.ty, &inner)?,
                (None, None) => {
                    return class_use
                        .at
                        .mistake(format!("`{}` needs a value for `{}`", class_use.name, parameter.name));
                }
            };
            inner = inner.with(parameter.name, value);
        }
        Ok(inner)
    }

    fn class(&self, class_use: &ClassUse<'_>) -> Checked<&'a Template<'a, Body<'a>>> {
        self.classes.get(self.layer_at(class_use.at), class_use.name).copied().map_or_else(
            || {
                let mut known: Vec<&str> = self.classes.all().collect();
                known.sort_unstable();
                class_use.at.mistake(format!(
                    "there is no class `{}`{}",
                    class_use.name,
                    suggestion(class_use.name, known)
                ))
            },
            Ok,
        )
    }

    pub fn inherit(&mut self, parents: &'a [ClassUse<'a>], scope: &Scope<'a>, name: &Value) -> Checked<()> {
        parents.iter().try_for_each(|parent| {
            let class = self.class(parent)?;
            let inner: Scope<'a> =
                self.bind(&class.parameters, parent, scope, Scope::default().with("NAME", name.clone()))?;
            self.derive(class, inner, name, parent.at)
        })
    }

    fn derive(
        &mut self,
        class: &'a Template<'a, Body<'a>>,
        scope: Scope<'a>,
        name: &Value,
        at: Location,
    ) -> Checked<()> {
        self.descend(at)?;
        self.inherit(&class.body.parents, &scope, name)?;
        let is_namesake = self.layer == Layer::Overlay
            && self.classes.own(Layer::BuiltIn, class.name).is_some_and(|built_in| !std::ptr::eq(*built_in, class));
        if is_namesake {
            self.draft.namesake_classes.push(class.name)
        } else {
            self.draft.classes.push(class.name)
        }
        self.add_members(&class.body.members, scope)?;
        self.ascend();
        Ok(())
    }

    pub fn add_members(&mut self, members: &'a [Member<'a>], mut scope: Scope<'a>) -> Checked<()> {
        for member in members {
            match member {
                Member::Field(field) => {
                    let slot: Slot<'a> = field
                        .value
                        .as_ref()
                        .map_or(Slot::Known(Value::Unset), |value| Slot::Pending(value, scope.clone()));
                    self.draft.fields.insert(field.name, (&field.ty, slot));
                }
                Member::Let(binding) => self.set_field(binding.name, &binding.value, &scope)?,
                Member::Defvar(binding) => scope = scope.with(binding.name, self.value(&binding.value, &scope)?),
            }
        }
        Ok(())
    }

    pub fn set_field(&mut self, name: &str, value: &'a Expr<'a>, scope: &Scope<'a>) -> Checked<()> {
        match self.draft.fields.get_mut(name) {
            Some(field) => field.1 = Slot::Pending(value, scope.clone()),
            None => {
                return value.at.mistake(format!(
                    "the record has no field `{name}`{}",
                    suggestion(name, self.draft.fields.keys().copied())
                ));
            }
        }
        Ok(())
    }

    /// Turns the draft into a record.
    pub fn finish(&mut self, name: Rc<str>, anonymous: bool, at: Location) -> Checked<RecordId> {
        let values: Vec<Value> = (0..self.draft.fields.len()).map(|field| self.force(field)).collect::<Checked<_>>()?;
        self.spend(100, at)?;
        let Draft { classes, namesake_classes, fields } = std::mem::take(&mut self.draft);
        let id = RecordId(self.records.all.len() as u32);
        if !anonymous && self.records.names.define(self.layer, name.clone(), id).is_some() {
            return at.mistake(format!("`{name}` is defined twice"));
        }
        let fields = fields.into_keys().zip(values).collect();
        self.records.all.push(Record { id, name, anonymous, at, classes, namesake_classes, fields });
        Ok(id)
    }

    /// The anonymous record `Class<arguments>`. One place with the same arguments gives one record.
    fn instance(&mut self, class_use: &'a ClassUse<'a>, scope: &Scope<'a>) -> Checked<RecordId> {
        let class = self.class(class_use)?;
        let inner: Scope<'a> = self.bind(&class.parameters, class_use, scope, Scope::default())?;
        let arguments: Vec<Value> =
            class.parameters.iter().filter_map(|parameter| inner.get(parameter.name).cloned()).collect();
        let key: (Location, Vec<Value>) = (class_use.at, arguments);
        if let Some(id) = self.instances.get(&key) {
            return Ok(*id);
        }
        let positional: usize = class_use.arguments.iter().take_while(|argument| argument.0.is_none()).count();
        let name: Rc<str> = format!("{}<{}>", class.name, self.show_all(&key.1[..positional])).into();
        let outer: Draft<'a> = std::mem::take(&mut self.draft);
        let own_name = Value::Text(name.clone());
        self.derive(class, inner.with("NAME", own_name.clone()), &own_name, class_use.at)?;
        let id = self.finish(name, true, class_use.at)?;
        self.draft = outer;
        self.instances.insert(key, id);
        Ok(id)
    }
}
