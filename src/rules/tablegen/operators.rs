//! The `!operators`.

use std::cmp::Ordering;
use std::rc::Rc;

use super::ast::{Expr, ExprKind, Type};
use super::evaluate::{Evaluator, MAX_VALUE_SIZE, Scope};
use super::value::{Dag, Value};
use crate::tables::source::{Checked, Location};

impl<'a> Evaluator<'a> {
    /// Evaluates the operators that decide which of their arguments to evaluate, and hands on the rest.
    pub(super) fn operator(
        &mut self,
        name: &str,
        ty: Option<&Type<'a>>,
        arguments: &'a [Expr<'a>],
        scope: &Scope<'a>,
        at: Location,
    ) -> Checked<Value> {
        match (name, arguments) {
            ("if", [condition, then, otherwise]) => {
                let holds = self.value(condition, scope)?.int(condition.at)? != 0;
                self.value(if holds { then } else { otherwise }, scope)
            }
            ("cond", _) => {
                for [condition, value] in arguments.as_chunks::<2>().0 {
                    if self.value(condition, scope)?.int(condition.at)? != 0 {
                        return self.value(value, scope);
                    }
                }
                at.mistake("no condition of this `!cond` holds")
            }
            ("foreach" | "filter", [variable, list, body]) => {
                let mut results: Vec<Value> = Vec::new();
                for item in self.value(list, scope)?.items(list.at)? {
                    let result: Value = self.value(body, &scope.with(variable_name(variable)?, item.clone()))?;
                    if name == "foreach" {
                        results.push(result);
                    } else if result.int(body.at)? != 0 {
                        results.push(item.clone());
                    }
                }
                Ok(Value::List(results.into()))
            }
            ("foldl", [start, list, total, variable, body]) => {
                let start = self.value(start, scope)?;
                self.value(list, scope)?.items(list.at)?.iter().try_fold(start, |so_far, item| {
                    self.value(
                        body,
                        &scope.with(variable_name(total)?, so_far).with(variable_name(variable)?, item.clone()),
                    )
                })
            }
            _ => {
                let values: Vec<Value> = self.values(arguments, scope)?;
                match ty {
                    Some(ty) => self.typed_operator(name, ty, &values, at),
                    None => self.plain_operator(name, &values, at),
                }
            }
        }
    }

    fn typed_operator(&self, name: &str, ty: &Type<'a>, values: &[Value], at: Location) -> Checked<Value> {
        // A name that is computed, even in a built-in class, comes from the file that is being run.
        let named = |name: &str| self.records.names.get(self.layer, name).map(|id| Value::Record(*id));
        let fits = |value: &Value| -> bool { self.check_type(value, ty, at).is_ok() };
        match (name, ty, values) {
            ("cast", Type::Text, [value]) => Ok(text(self.spell(value, at)?)),
            ("cast", Type::Record(_), [Value::Text(name)]) => match named(name) {
                Some(record) => self.check_type(&record, ty, at).map(|()| record),
                None => at.mistake(format!("`{name}` is not defined")),
            },
            ("cast", _, [value]) => self.check_type(value, ty, at).map(|()| value.clone()),
            ("isa", _, [value]) => Ok(truth(*value != Value::Unset && fits(value))),
            ("exists", _, [Value::Text(name)]) => Ok(truth(named(name).is_some_and(|record| fits(&record)))),
            _ => misuse(name, at),
        }
    }

    fn plain_operator(&self, name: &str, values: &[Value], at: Location) -> Checked<Value> {
        if let Some(step) = arithmetic(name) {
            let total: i64 = values[1..].iter().try_fold(values[0].int(at)?, |total, value| {
                step(total, value.int(at)?).map_or_else(|| misuse(name, at), Ok)
            })?;
            return Ok(Value::Int(total));
        }
        let join = |items: &[Value], separator: &str| -> Checked<Value> {
            if items.len() * separator.len() > MAX_VALUE_SIZE {
                return misuse(name, at);
            }
            Ok(text(items.iter().map(|item| self.spell(item, at)).collect::<Checked<Vec<String>>>()?.join(separator)))
        };
        Ok(match (name, values) {
            ("eq" | "ne", [left, right]) => truth((left == right) == (name == "eq")),
            ("lt" | "le" | "gt" | "ge", [left, right]) => match left.int(at)?.cmp(&right.int(at)?) {
                Ordering::Equal => truth(name.ends_with('e')),
                order => truth(order.is_lt() == name.starts_with('l')),
            },
            ("not", [value]) => truth(value.int(at)? == 0),
            ("logtwo", [Value::Int(value @ 1..)]) => Value::Int(value.ilog2().into()),
            ("initialized", [value]) => truth(*value != Value::Unset),
            ("size", [value]) => Value::Int(length(value, at)? as i64),
            ("empty", [value]) => truth(length(value, at)? == 0),
            ("head", [Value::List(items)]) if !items.is_empty() => items[0].clone(),
            ("tail", [Value::List(items)]) if !items.is_empty() => Value::List(items[1..].into()),
            ("listconcat", lists) => concatenate(lists, at)?,
            ("listflatten", [Value::List(lists)]) => concatenate(lists, at)?,
            ("listsplat", [item, Value::Int(count)]) => {
                Value::List(range(0, *count, 1, at)?.items(at)?.iter().map(|_| item.clone()).collect())
            }
            ("listremove", [Value::List(items), Value::List(gone)]) => {
                Value::List(items.iter().filter(|item| !gone.contains(item)).cloned().collect())
            }
            ("range", [Value::List(items)]) => range(0, items.len() as i64, 1, at)?,
            ("range", [Value::Int(end)]) => range(0, *end, 1, at)?,
            ("range", [Value::Int(start), Value::Int(end)]) => range(*start, *end, 1, at)?,
            ("range", [Value::Int(start), Value::Int(end), Value::Int(step @ 1..)]) => {
                range(*start, *end, *step as usize, at)?
            }
            ("strconcat", parts) => join(parts, "")?,
            ("interleave", [Value::List(items), Value::Text(separator)]) => join(items, separator)?,
            ("tolower", [Value::Text(word)]) => text(word.to_ascii_lowercase()),
            ("toupper", [Value::Text(word)]) => text(word.to_ascii_uppercase()),
            ("find", [Value::Text(whole), Value::Text(part)]) => {
                Value::Int(whole.find(&**part).map_or(-1, |index| index as i64))
            }
            ("subst", [Value::Text(from), Value::Text(to), Value::Text(whole)]) => {
                join(&whole.split(&**from).map(text).collect::<Vec<Value>>(), to)?
            }
            ("substr", [Value::Text(whole), Value::Int(start), length @ ..]) => {
                let length: i64 = length.first().map_or(Ok(i64::MAX), |length| length.int(at))?;
                text(whole.chars().skip(*start as usize).take(length as usize).collect::<String>())
            }
            ("getdagop", [Value::Dag(dag)]) => Value::Record(dag.operator),
            ("setdagop", [Value::Dag(dag), Value::Record(operator)]) => {
                Value::Dag(Rc::new(Dag { operator: *operator, ..Dag::clone(dag) }))
            }
            ("con", [Value::Dag(first), rest @ ..]) => {
                let mut whole = Dag::clone(first);
                for part in rest {
                    let Some(part) = part.dag().filter(|part| part.operator == whole.operator) else {
                        return misuse(name, at);
                    };
                    whole.arguments.extend_from_slice(&part.arguments);
                }
                Value::Dag(Rc::new(whole))
            }
            ("dag", [Value::Record(operator), items, names]) => {
                let (items, names): (&[Value], &[Value]) =
                    (items.items(at).unwrap_or_default(), names.items(at).unwrap_or_default());
                let name = |index: usize| -> Option<Rc<str>> {
                    if let Some(Value::Text(name)) = names.get(index) { Some(name.clone()) } else { None }
                };
                let arguments = (0..items.len().max(names.len()))
                    .map(|index| (items.get(index).cloned().unwrap_or(Value::Unset), name(index)));
                Value::Dag(Rc::new(Dag { at, operator: *operator, name: None, arguments: arguments.collect() }))
            }
            _ => return misuse(name, at),
        })
    }
}

fn arithmetic(name: &str) -> Option<fn(i64, i64) -> Option<i64>> {
    Some(match name {
        "add" => |a, b| Some(a.wrapping_add(b)),
        "sub" => |a, b| Some(a.wrapping_sub(b)),
        "mul" => |a, b| Some(a.wrapping_mul(b)),
        "div" => i64::checked_div,
        "and" => |a, b| Some(a & b),
        "or" => |a, b| Some(a | b),
        "xor" => |a, b| Some(a ^ b),
        "shl" => |a, b| a.checked_shl(b.try_into().ok()?),
        "sra" => |a, b| a.checked_shr(b.try_into().ok()?),
        "srl" => |a, b| Some((a as u64).checked_shr(b.try_into().ok()?)? as i64),
        _ => return None,
    })
}

pub(super) fn range(start: i64, end: i64, step: usize, at: Location) -> Checked<Value> {
    if end.saturating_sub(start) > MAX_VALUE_SIZE as i64 {
        return at.mistake("this range is too long");
    }
    Ok(Value::List((start..end).step_by(step).map(Value::Int).collect()))
}

pub(super) fn concatenate(lists: &[Value], at: Location) -> Checked<Value> {
    Ok(Value::List(lists.iter().map(|list| list.items(at)).collect::<Checked<Vec<&[Value]>>>()?.concat().into()))
}

fn length(value: &Value, at: Location) -> Checked<usize> {
    match value {
        Value::Text(text) => Ok(text.len()),
        Value::Dag(dag) => Ok(dag.arguments.len()),
        _ => value.items(at).map(<[Value]>::len),
    }
}

fn variable_name<'a>(expr: &Expr<'a>) -> Checked<&'a str> {
    if let ExprKind::Name(name) = expr.kind { Ok(name) } else { expr.at.mistake("expected the name of a variable") }
}

fn text(text: impl Into<Rc<str>>) -> Value {
    Value::Text(text.into())
}

fn truth(holds: bool) -> Value {
    Value::Int(holds.into())
}

fn misuse<T>(name: &str, at: Location) -> Checked<T> {
    at.mistake(format!("`!{name}` is unknown, or does not take these arguments"))
}
