//! Rewrites a golden file's directives from the output of its RUN lines.

use std::sync::LazyLock;

use indexmap::{IndexMap, IndexSet};
use regex::{Captures, Regex};

use super::directives::directive;

/// The prefixes of one FileCheck call, and the text that it was given.
pub struct Sample {
    pub prefixes: Vec<String>,
    pub output: String,
}

/// What a directive has after its prefix, by the function that it is about. `None` is for text outside any function.
type Sections = IndexMap<Option<String>, Vec<String>>;

fn regex(source: &str) -> Regex {
    Regex::new(source).unwrap_or_else(|error| unreachable!("a fixed regex is valid: {error}"))
}

static REGISTER: LazyLock<Regex> = LazyLock::new(|| regex("%[0-9]+"));
/// What changes when a file moves or grows: paths, and the lines of MIR and of rules.
static PLACE: LazyLock<Regex> = LazyLock::new(|| regex(r"[^ (`]+\.(mir|td):[0-9:]*[0-9]|line [0-9]+"));
static SNIPPET: LazyLock<Regex> = LazyLock::new(|| regex(r"^ *([0-9]* +\||--> )"));

fn escaped(line: &str) -> String {
    line.trim().replace("{{", "{{[{][{]}}").replace("[[", r"{{\[\[}}")
}

/// A number at the end of a line would also match a longer one.
fn anchored(line: &str, pattern: String) -> String {
    if line.trim_end().ends_with(|last: char| last.is_ascii_digit()) { pattern + "{{$}}" } else { pattern }
}

fn function_name(line: &str) -> Option<String> {
    line.strip_prefix("name:").map(|name| name.trim().trim_matches(['\'', '"']).to_owned())
}

fn function_section(lines: &[&str]) -> Vec<String> {
    let header = lines.iter().take_while(|line| !line.starts_with("body:"));
    let mut section: Vec<String> = header
        .clone()
        .filter(|line| line.starts_with("name:"))
        .map(|line| format!("-LABEL: name: {}{{{{$}}}}", escaped(&line[5..])))
        .collect();
    if header.clone().any(|line| line.starts_with("failedISel:") && line.contains("true")) {
        section.push(": failedISel: true".to_owned());
        return section;
    }
    let mut registers: IndexSet<String> = IndexSet::new();
    let mut variable = |found: &Captures<'_>| match registers.insert_full(found[0].to_owned()) {
        (index, true) => format!("[[R{index}:%[0-9]+]]"),
        (index, false) => format!("[[R{index}]]"),
    };
    for (index, line) in lines[header.count()..].iter().skip(1).chain(&["..."]).enumerate() {
        let pattern: String = if line.trim().is_empty() {
            "{{ $}}".to_owned()
        } else {
            anchored(line, REGISTER.replace_all(&escaped(line), &mut variable).into_owned())
        };
        section.push(format!("{}: {pattern}", if index == 0 { "" } else { "-NEXT" }));
    }
    section
}

fn sections(output: &str) -> Sections {
    let (mut found, mut document, mut follows): (Sections, Option<Vec<&str>>, bool) = Default::default();
    for line in output.lines() {
        match (line, &mut document) {
            ("...", Some(lines)) => {
                found.extend(
                    lines.iter().find_map(|line| function_name(line)).map(|name| (Some(name), function_section(lines))),
                );
                (document, follows) = (None, false);
            }
            (_, Some(lines)) => lines.push(line),
            ("---" | "--- |", None) => document = Some(Vec::new()),
            _ if line.trim().is_empty() || SNIPPET.is_match(line) => follows = false,
            _ => {
                let pattern: String =
                    REGISTER.replace_all(&PLACE.replace_all(&escaped(line), "{{.*}}"), "%{{[0-9]+}}").into_owned();
                found.entry(None).or_default().push(format!(
                    "{}: {}",
                    if std::mem::replace(&mut follows, true) { "-NEXT" } else { "" },
                    anchored(line, pattern)
                ));
            }
        }
    }
    found
}

/// The directives for one section. Each call uses its first prefix that all calls with that prefix agree on.
fn directives(key: &Option<String>, samples: &[(&Sample, Sections)]) -> Result<Vec<String>, String> {
    let mut chosen: IndexMap<&str, &[String]> = IndexMap::new();
    for (sample, own) in samples.iter().filter_map(|(sample, sections)| Some((sample, sections.get(key)?))) {
        let is_agreed = |prefix: &&String| {
            samples.iter().all(|(other, sections)| !other.prefixes.contains(prefix) || sections.get(key) == Some(own))
        };
        if sample.prefixes.iter().all(|prefix| !chosen.contains_key(prefix.as_str())) {
            let conflict = || {
                format!(
                    "RUN lines with the prefix `{}` give different output; give each a prefix of its own",
                    sample.prefixes[0]
                )
            };
            chosen.insert(sample.prefixes.iter().find(is_agreed).ok_or_else(conflict)?, own);
        }
    }
    Ok(chosen.into_iter().flat_map(|(prefix, lines)| lines.iter().map(move |line| format!("{prefix}{line}"))).collect())
}

/// The file with its old directives dropped, and new ones after the RUN lines and at the end of each body.
pub fn rewrite(text: &str, samples: &[Sample]) -> Result<String, String> {
    let prefixes: Vec<String> = samples.iter().flat_map(|sample| sample.prefixes.clone()).collect();
    let samples: Vec<(&Sample, Sections)> = samples.iter().map(|sample| (sample, sections(&sample.output))).collect();
    let is_old =
        |line: &&str| -> bool { line.trim_start().starts_with(['#', ';']) && directive(0, line, &prefixes).is_some() };
    let lines: Vec<&str> = text.lines().filter(|line| !is_old(line)).collect();
    let margin = |line: &str| -> usize { line.len() - line.trim_start().len() };
    let mut additions: IndexMap<usize, Vec<String>> = IndexMap::new();
    let last_run: usize = lines.iter().rposition(|line| line.contains("RUN:")).unwrap_or(0);
    additions.insert(last_run, directives(&None, &samples)?.into_iter().map(|line| format!("# {line}")).collect());
    let (mut name, mut body): (Option<String>, Option<usize>) = (None, None);
    for (index, line) in lines.iter().chain(&["..."]).enumerate() {
        name = function_name(line.trim_start()).filter(|_| name.is_none() && body.is_none()).or(name);
        body = body.or(line.trim_start().starts_with("body:").then_some(index));
        if line.starts_with("...") || line.starts_with("---") {
            let (name, Some(start)) = (name.take(), body.take()) else { continue };
            let mut code = (start + 1..index)
                .take_while(|at| lines[*at].trim().is_empty() || margin(lines[*at]) > margin(lines[start]))
                .filter(|at| !lines[*at].trim().is_empty());
            let first: Option<usize> = code.next();
            let indent: String = " ".repeat(first.map_or(2, |first| margin(lines[first])));
            let own: Vec<String> = if name.is_some() { directives(&name, &samples)? } else { Vec::new() };
            additions.insert(
                code.last().or(first).unwrap_or(start),
                own.into_iter().map(|line| format!("{indent}; {line}")).collect(),
            );
        }
    }
    let newline: &str = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let with_additions = lines.iter().enumerate().flat_map(|(index, line)| {
        [*line].into_iter().chain(additions.get(&index).into_iter().flatten().map(String::as_str))
    });
    Ok(with_additions.flat_map(|line| [line, newline]).collect())
}
