//! Runs the statements of TableGen files.

use std::cell::OnceCell;
use std::rc::Rc;

use super::ast::{Binding, Body, ClassUse, Expr, ExprKind, Statement, Template};
use super::evaluate::{Evaluator, Scope};
use super::names::{Layer, Names};
use super::parser::parse;
use super::value::{Records, Value};
use crate::tables::source::{Checked, Location, SourceFile};

/// Runs the files numbered `roots`, of which all but the first are overlays, and hands their records to `consumer`.
///
/// A file runs once, however often it is included, so an overlay may include the built-in rules
/// in order to stand alone for `llvm-tblgen`.
pub fn read<T>(files: &[SourceFile], roots: &[usize], consumer: impl FnOnce(&Records<'_>) -> Checked<T>) -> Checked<T> {
    let parsed: Vec<OnceCell<Vec<Statement<'_>>>> = files.iter().map(|_| OnceCell::new()).collect();
    let mut runner: Runner<'_> = Runner {
        files,
        parsed: &parsed,
        evaluator: Evaluator::default(),
        multiclasses: Names::default(),
        lets: Vec::new(),
        extra_parents: Vec::new(),
    };
    runner.evaluator.file_layers = vec![Layer::BuiltIn; files.len()];
    for root in roots {
        runner.run_file(*root)?;
        runner.evaluator.layer = Layer::Overlay;
    }
    if let Some(file) = (0..files.len()).find(|file| files[*file].is_required && parsed[*file].get().is_none()) {
        let start = Location { file: file as u16, line: 1, column: 1 };
        return start.mistake("nothing includes this file, so it would be ignored; to add rules, name the file itself");
    }
    runner.evaluator.records.index_classes();
    consumer(&runner.evaluator.records)
}

struct Runner<'a> {
    files: &'a [SourceFile],
    /// By file, once it has begun to run.
    parsed: &'a [OnceCell<Vec<Statement<'a>>>],
    evaluator: Evaluator<'a>,
    multiclasses: Names<&'a str, &'a Template<'a, Vec<Statement<'a>>>>,
    /// The enclosing `let ... in` statements, outermost first.
    lets: Vec<(&'a Binding<'a>, Scope<'a>)>,
    /// The plain classes that the enclosing `defm` statements list after their multiclasses.
    extra_parents: Vec<(&'a [ClassUse<'a>], Scope<'a>)>,
}

impl<'a> Runner<'a> {
    fn run_file(&mut self, file: usize) -> Checked<()> {
        if self.parsed[file].get().is_some() {
            return Ok(());
        }
        let layer = self.evaluator.layer;
        self.evaluator.file_layers[file] = layer;
        let statements: Vec<Statement<'a>> = parse(&self.files[file].text, file as u16)?;
        let statements: &'a [Statement<'a>] = self.parsed[file].get_or_init(|| statements);
        statements.iter().try_for_each(|statement| match statement {
            Statement::Defvar(binding) => {
                let value: Value = self.evaluator.value(&binding.value, &Scope::default())?;
                match self.evaluator.globals.define(layer, binding.name, value) {
                    Some(_) => binding.value.at.mistake(format!("`{}` is defined twice", binding.name)),
                    None => Ok(()),
                }
            }
            _ => self.run(statement, &mut Scope::default()),
        })
    }

    fn run_block(&mut self, statements: &'a [Statement<'a>], mut scope: Scope<'a>, at: Location) -> Checked<()> {
        self.evaluator.descend(at)?;
        statements.iter().try_for_each(|statement| self.run(statement, &mut scope))?;
        self.evaluator.ascend();
        Ok(())
    }

    fn run(&mut self, statement: &'a Statement<'a>, scope: &mut Scope<'a>) -> Checked<()> {
        let layer = self.evaluator.layer;
        match statement {
            Statement::Include(at, name) => match self.files.iter().position(|file| file.name == *name) {
                Some(file) => self.run_file(file)?,
                None => return at.mistake(format!("there is no rule file `{name}`")),
            },
            Statement::Class(at, class) => {
                if !self.lets.is_empty() {
                    return at.mistake("a class cannot be defined inside `let ... in`");
                }
                // An earlier class without a body only declared the name.
                let defined = |earlier: &Template<'_, Body<'_>>| -> bool {
                    !earlier.body.members.is_empty() || !earlier.body.parents.is_empty()
                };
                if self.evaluator.classes.define(layer, class.name, class).is_some_and(defined) {
                    return at.mistake(format!("class `{}` is defined twice", class.name));
                }
            }
            Statement::Multiclass(multiclass) => drop(self.multiclasses.define(layer, multiclass.name, multiclass)),
            Statement::Def(at, name, body) => self.define(*at, name.as_ref(), body, scope)?,
            Statement::Defm(at, name, parents) => self.expand(*at, name.as_ref(), parents, scope)?,
            Statement::Defvar(binding) => {
                *scope = scope.with(binding.name, self.evaluator.value(&binding.value, scope)?)
            }
            Statement::Defset(at, name, body) => {
                let first = self.evaluator.records.all.len();
                self.run_block(body, scope.clone(), *at)?;
                let named = self.evaluator.records.all[first..].iter().filter(|record| !record.anonymous);
                let members: Value = Value::List(named.map(|record| Value::Record(record.id)).collect());
                if self.evaluator.globals.define(layer, name, members).is_some() {
                    return at.mistake(format!("`{name}` is defined twice"));
                }
            }
            Statement::Foreach(binding, body) => {
                for item in self.evaluator.value(&binding.value, scope)?.items(binding.value.at)? {
                    self.run_block(body, scope.with(binding.name, item.clone()), binding.value.at)?;
                }
            }
            Statement::If(condition, then, otherwise) => {
                let holds = self.evaluator.value(condition, scope)?.int(condition.at)? != 0;
                self.run_block(if holds { then } else { otherwise }, scope.clone(), condition.at)?;
            }
            Statement::Let(bindings, body) => {
                let outer = self.lets.len();
                self.lets.extend(bindings.iter().map(|binding| (binding, scope.clone())));
                self.run_block(
                    body,
                    scope.clone(),
                    bindings.first().map(|binding| binding.value.at).unwrap_or_default(),
                )?;
                self.lets.truncate(outer);
            }
            Statement::Assert(condition, message) => {
                if self.evaluator.value(condition, scope)?.int(condition.at)? == 0 {
                    return condition.at.mistake(self.evaluator.name(std::slice::from_ref(message), scope)?);
                }
            }
        }
        Ok(())
    }

    /// Inside a multiclass, a name that does not mention `NAME` starts with it.
    fn full_name(&mut self, name: &'a Expr<'a>, scope: &Scope<'a>) -> Checked<String> {
        let own = self.evaluator.name(std::slice::from_ref(name), scope)?;
        Ok(match scope.get("NAME") {
            Some(Value::Text(prefix)) if !mentions_name(name) => format!("{prefix}{own}"),
            _ => own,
        })
    }

    fn define(
        &mut self,
        at: Location,
        name: Option<&'a Expr<'a>>,
        body: &'a Body<'a>,
        scope: &Scope<'a>,
    ) -> Checked<()> {
        let full_name: Rc<str> = name.map_or(Ok(String::new()), |name| self.full_name(name, scope))?.into();
        let own_name = Value::Text(full_name.clone());
        self.evaluator.inherit(&body.parents, scope, &own_name)?;
        for (parents, scope) in &self.extra_parents {
            self.evaluator.inherit(parents, scope, &own_name)?;
        }
        for (binding, scope) in &self.lets {
            self.evaluator.set_field(binding.name, &binding.value, scope)?;
        }
        self.evaluator.add_members(&body.members, scope.clone())?;
        self.evaluator.finish(full_name, name.is_none(), at).map(drop)
    }

    fn expand(
        &mut self,
        at: Location,
        name: Option<&'a Expr<'a>>,
        parents: &'a [ClassUse<'a>],
        scope: &Scope<'a>,
    ) -> Checked<()> {
        let Some(name) = name else { return at.mistake("this `defm` needs a name; remarks call its rules by it") };
        let outer: Scope<'a> = Scope::default().with("NAME", Value::Text(self.full_name(name, scope)?.into()));
        let find =
            |parent: &ClassUse<'_>| self.multiclasses.get(self.evaluator.layer_at(parent.at), parent.name).copied();
        let multiclasses: Vec<_> = parents.iter().map_while(find).collect();
        if multiclasses.is_empty() {
            return at.mistake("a `defm` starts with a multiclass");
        }
        self.extra_parents.push((&parents[multiclasses.len()..], scope.clone()));
        for (parent, multiclass) in parents.iter().zip(multiclasses) {
            let inner: Scope<'a> = self.evaluator.bind(&multiclass.parameters, parent, scope, outer.clone())?;
            self.run_block(&multiclass.body, inner, at)?;
        }
        self.extra_parents.pop();
        Ok(())
    }
}

fn mentions_name(expr: &Expr<'_>) -> bool {
    match &expr.kind {
        ExprKind::Name(name) => *name == "NAME",
        ExprKind::Paste(parts) | ExprKind::Operator(_, _, parts) => parts.iter().any(mentions_name),
        _ => false,
    }
}
