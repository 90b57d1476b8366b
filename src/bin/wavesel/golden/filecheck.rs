//! Matches output against FileCheck directives.

use std::ops::Range;

use indexmap::IndexMap;
use regex::{Captures, Regex};

use super::directives::{Directive, Invocation, Kind, directive};

/// Why a file does not pass.
#[derive(Debug)]
pub enum Fault {
    Mismatch(String),
    Unsupported(String),
}

/// How many lines of output a failure shows.
const SHOWN: usize = 4;

/// A run of blanks counts as one space.
fn canonical(text: &str) -> String {
    let mut out: String = String::with_capacity(text.len());
    for letter in text.chars().filter(|letter| *letter != '\r') {
        match letter {
            ' ' | '\t' if out.ends_with(' ') => {}
            '\t' => out.push(' '),
            _ => out.push(letter),
        }
    }
    out
}

/// The length of a variable's `NAME:regex`, up to the `]]` that is outside the regex's own brackets.
fn variable_length(text: &str) -> Option<usize> {
    let (mut depth, mut is_escaped): (u32, bool) = (0, false);
    text.char_indices().find_map(|(index, letter)| {
        match letter {
            _ if std::mem::take(&mut is_escaped) => {}
            ']' if depth == 0 && text[index..].starts_with("]]") => return Some(index),
            '\\' => is_escaped = true,
            '[' => depth += 1,
            ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        None
    })
}

struct Checker<'a> {
    text: String,
    variables: IndexMap<String, String>,
    file: &'a str,
    forbidden: Vec<Directive<'a>>,
}

impl Checker<'_> {
    /// The regex, and the variable of each of its groups `g0`, `g1`... A variable may have several, which must agree.
    fn compile(&self, check: &Directive<'_>) -> Result<(Regex, Vec<String>), Fault> {
        let malformed = |cause: &str| Fault::Mismatch(format!("{}:{}: {cause}", self.file, check.line));
        let (pattern, mut source): (String, String) = (canonical(check.pattern), "(?m)".to_owned());
        let (mut rest, mut groups): (&str, Vec<(String, String)>) = (&pattern, Vec::new());
        while let Some(start) = [rest.find("{{"), rest.find("[[")].into_iter().flatten().min() {
            // In `[[[X]]`, the first bracket is text.
            let start: usize = start + usize::from(rest[start..].starts_with("[[["));
            source += &regex::escape(&rest[..start]);
            let (is_regex, inside): (bool, &str) = (rest[start..].starts_with('{'), &rest[start + 2..]);
            let length: usize = if is_regex { inside.find("}}") } else { variable_length(inside) }
                .ok_or_else(|| malformed("a `{{` or `[[` is never closed"))?;
            let (body, own): (&str, Option<(String, String)>) =
                (&inside[..length], groups.iter().find(|group| group.0 == inside[..length]).cloned());
            match (body.split_once(':').map(|(name, regex)| (name.to_owned(), regex.to_owned())).or(own), is_regex) {
                (_, true) => source += &format!("(?:{body})"),
                _ if body.starts_with(['#', '@']) => {
                    return Err(Fault::Unsupported(format!("line {} has a numeric expression", check.line)));
                }
                (Some(group), _) => {
                    source += &format!("(?<g{}>{})", groups.len(), group.1);
                    groups.push(group);
                }
                (None, _) => {
                    source += &regex::escape(
                        self.variables
                            .get(body)
                            .ok_or_else(|| malformed(&format!("the variable `{body}` has no value")))?,
                    )
                }
            }
            rest = &inside[length + 2..];
        }
        source += &if check.kind == Kind::Empty { "\n$".to_owned() } else { regex::escape(rest) };
        if check.pattern.is_empty() != (check.kind == Kind::Empty) {
            return Err(malformed("only `-EMPTY` has no pattern"));
        }
        Ok((
            Regex::new(&source).map_err(|error| malformed(&error.to_string()))?,
            groups.into_iter().map(|group| group.0).collect(),
        ))
    }

    /// The first match within `range`, which also sets the directive's variables.
    fn find(&mut self, check: &Directive<'_>, range: Range<usize>) -> Result<Option<Range<usize>>, Fault> {
        let ((regex, names), mut from): ((Regex, Vec<String>), usize) = (self.compile(check)?, 0);
        let haystack: &str = &self.text[range.clone()];
        while let Some(found) = (from <= haystack.len()).then(|| regex.captures_at(haystack, from)).flatten() {
            let value = |found: &Captures<'_>, index: usize| -> String {
                found.name(&format!("g{index}")).map_or("", |part| part.as_str()).to_owned()
            };
            let (whole, values): (Range<usize>, Vec<(String, String)>) = (
                found.get_match().range(),
                names.iter().enumerate().map(|(index, name)| (name.clone(), value(&found, index))).collect(),
            );
            if values.iter().all(|a| values.iter().all(|b| a.0 != b.0 || a.1 == b.1)) {
                self.variables.extend(values);
                return Ok(Some(range.start + whole.start..range.start + whole.end));
            }
            from = whole.start + haystack[whole.start..].chars().next().map_or(1, char::len_utf8);
        }
        Ok(None)
    }

    /// A short diff: the directive, and the output from `position` on.
    fn mismatch(&self, check: &Directive<'_>, problem: &str, position: usize) -> Fault {
        let start: usize = self.text[..position].rfind('\n').map_or(0, |end| end + 1);
        let mut lines: std::str::Lines<'_> = self.text[start..].lines();
        let context: String = (position > start && check.kind != Kind::Not)
            .then(|| lines.next())
            .flatten()
            .map(|line| format!("\n    {}", line.trim()))
            .unwrap_or_default();
        let found: String = lines
            .take(if matches!(check.kind, Kind::Next | Kind::Not) { 1 } else { SHOWN })
            .map(|line| format!("\n  + {}", line.trim()))
            .collect();
        Fault::Mismatch(format!(
            "{}:{}: {} {problem}{context}\n  - {}{found}",
            self.file, check.line, check.prefix, check.pattern
        ))
    }

    fn require(&mut self, check: &Directive<'_>, range: Range<usize>) -> Result<Range<usize>, Fault> {
        self.find(check, range.clone())?.ok_or_else(|| self.mismatch(check, "is not found", range.start))
    }

    fn forbid(&mut self, checks: &mut Vec<&Directive<'_>>, range: Range<usize>) -> Result<(), Fault> {
        for check in checks.drain(..).cloned().chain(self.forbidden.clone()).collect::<Vec<Directive<'_>>>() {
            if let Some(found) = self.find(&check, range.clone())? {
                return Err(self.mismatch(&check, "must not be found", found.start));
            }
        }
        Ok(())
    }

    /// Matches a run of `-DAG` in any order, without overlap, and gives the text that they span.
    fn unordered(&mut self, group: &[Directive<'_>], range: Range<usize>) -> Result<Range<usize>, Fault> {
        let mut taken: Vec<Range<usize>> = Vec::new();
        for check in group {
            let mut found: Range<usize> = self.require(check, range.clone())?;
            while let Some(other) = taken.iter().find(|other| other.start < found.end && found.start < other.end) {
                found = self.require(check, other.end..range.end)?;
            }
            taken.push(found);
        }
        Ok(taken.into_iter().reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(range))
    }

    fn section(&mut self, checks: &[Directive<'_>], range: Range<usize>) -> Result<(), Fault> {
        let (mut position, mut absent): (usize, Vec<&Directive<'_>>) = (range.start, Vec::new());
        for group in checks.chunk_by(|a, b| a.kind == Kind::Dag && b.kind == Kind::Dag) {
            let check: &Directive<'_> = &group[0];
            let found: Range<usize> = match check.kind {
                Kind::Not => {
                    absent.push(check);
                    continue;
                }
                Kind::Dag => self.unordered(group, position..range.end)?,
                Kind::Count(times) => {
                    let first: Range<usize> = self.require(check, position..range.end)?;
                    first.start
                        ..(1..times.min(self.text.len()))
                            .try_fold(first.end, |end, _| self.require(check, end..range.end).map(|next| next.end))?
                }
                _ => self.require(check, position..range.end)?,
            };
            let breaks: usize = self.text[position..found.start].matches('\n').count();
            match (check.kind, breaks) {
                (Kind::Next, 0 | 2..) | (Kind::Empty, 1..) => {
                    return Err(self.mismatch(check, "is not on the next line", position));
                }
                (Kind::Same, 1..) => return Err(self.mismatch(check, "is not on the same line", position)),
                _ => self.forbid(&mut absent, position..found.start)?,
            }
            position = found.end;
        }
        self.forbid(&mut absent, position..range.end)
    }
}

/// Checks `output` against the directives in `expectations`.
pub fn check(invocation: &Invocation, expectations: &str, output: &str) -> Result<(), Fault> {
    let file: String = invocation.file.display().to_string();
    let checks: Vec<Directive<'_>> = (1..)
        .zip(expectations.lines())
        .filter_map(|(line, text)| directive(line, text, &invocation.prefixes))
        .collect();
    let unused: Option<&String> =
        invocation.prefixes.iter().find(|prefix| checks.iter().all(|check| check.prefix != **prefix));
    if let Some(prefix) = unused.filter(|_| {
        checks.is_empty() && invocation.forbidden.is_empty() || !checks.is_empty() && !invocation.allows_unused_prefixes
    }) {
        return Err(Fault::Mismatch(format!("{file}: no directive has the prefix `{prefix}`; `--bless` writes them")));
    }
    if output.is_empty() && !invocation.allows_empty {
        return Err(Fault::Mismatch(format!("{file}: the output is empty")));
    }
    let forbidden: Vec<Directive<'_>> = invocation
        .forbidden
        .iter()
        .map(|pattern| Directive { line: 0, prefix: "-implicit-check-not", kind: Kind::Not, pattern })
        .collect();
    let mut checker: Checker<'_> =
        Checker { text: canonical(output), variables: invocation.variables.clone(), file: &file, forbidden };
    let mut position: usize = 0;
    // Each label is found first, and bounds the directives before it.
    for section in checks.split_inclusive(|check| check.kind == Kind::Label) {
        let label: Option<&Directive<'_>> = section.last().filter(|last| last.kind == Kind::Label);
        let end: usize = label
            .map(|label| checker.require(label, position..checker.text.len()))
            .transpose()?
            .map_or(checker.text.len(), |found| found.end);
        checker.section(section, position..end)?;
        position = end;
    }
    checker.section(&[], position..checker.text.len())
}
