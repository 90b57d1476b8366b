//! Turns a command's output into directives that match it, in the forms of LLVM's `update_mir_test_checks.py` and
//! `update_llc_test_checks.py`. Each function also gets a directive for its end, so that added code is noticed.

use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::Regex;

use super::variables::{Naming, Variables};

/// What some directives are about.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    /// The output that is outside any function, such as remarks.
    Messages,
    Function(String),
}

/// Each subject's directives, without their prefix.
pub type Sections = IndexMap<Subject, Vec<String>>;

/// The pattern of the last directive on a function's assembly ends so.
pub const ASSEMBLY_END: &str = "func_end{{[0-9]+}}:";

pub fn regex(source: &str) -> Regex {
    Regex::new(source).unwrap_or_else(|error| unreachable!("a fixed regex is valid: {error}"))
}

pub static REGISTER: LazyLock<Regex> = LazyLock::new(|| regex("%[0-9]+"));
/// What changes when a file moves or grows: paths, and the lines of the input and of rules.
static PLACE: LazyLock<Regex> = LazyLock::new(|| regex(r"[^ (`]+\.(mir|ll|td):[0-9:]*[0-9]|line [0-9]+"));
static FUNCTION_END: LazyLock<Regex> = LazyLock::new(|| regex(r"^(\.L_*)func_end[0-9]+:$"));
static SNIPPET: LazyLock<Regex> = LazyLock::new(|| regex(r"^ *([0-9]* +\||--> )"));

fn escaped(line: &str) -> String {
    line.trim().replace("{{", "{{[{][{]}}").replace("[[", r"{{\[\[}}")
}

/// A number at the end of a line would also match a longer one.
fn anchored(line: &str, pattern: &str) -> String {
    let anchor = if line.trim_end().ends_with(|last: char| last.is_ascii_digit()) { "{{$}}" } else { "" };
    format!("{pattern}{anchor}")
}

fn suffix(follows_a_match: bool) -> &'static str {
    if follows_a_match { "-NEXT" } else { "" }
}

/// The name on a MIR document's `name:` line.
pub fn function_name(line: &str) -> Option<&str> {
    line.strip_prefix("name:").map(|name| name.trim().trim_matches(['\'', '"']))
}

fn mir_section(document: &[&str], naming: Naming) -> Vec<String> {
    let (header, body) = document.split_at(document.iter().take_while(|line| !line.starts_with("body:")).count());
    let names = header.iter().filter_map(|line| line.strip_prefix("name:"));
    let mut section: Vec<String> = names.map(|name| format!("-LABEL: name: {}{{{{$}}}}", escaped(name))).collect();
    if header.iter().any(|line| line.starts_with("failedISel:") && line.contains("true")) {
        section.push(": failedISel: true".to_owned());
        return section;
    }
    let mut variables = Variables::new(body, naming);
    for (index, line) in body.iter().skip(1).chain(&["..."]).enumerate() {
        let pattern = if line.trim().is_empty() {
            "{{ $}}".to_owned()
        } else {
            anchored(line, &variables.replace(&escaped(line)))
        };
        section.push(format!("{}: {pattern}", suffix(index > 0)));
    }
    section
}

/// The directives on each function of an assembly file. Its other lines are left to checks by hand.
fn add_assembly<'a>(sections: &mut Sections, mut lines: impl Iterator<Item = &'a str>) {
    while let Some(symbol) = lines.find_map(|line| line.strip_prefix("\t.type\t")?.strip_suffix(",@function")) {
        // An alias has a type, but no code.
        if lines.next().and_then(|line| line.strip_suffix(':')) != Some(symbol) {
            continue;
        }
        let mut section = vec![format!("-LABEL: {}:", escaped(symbol))];
        for line in lines.by_ref() {
            if let Some(end) = FUNCTION_END.captures(line) {
                section.push(format!("-NEXT:  {}{ASSEMBLY_END}", &end[1]));
                break;
            }
            let indent = if line.starts_with(char::is_whitespace) { "  " } else { "" };
            section.push(match line.split_whitespace().collect::<Vec<_>>().join(" ") {
                words if words.is_empty() => "-EMPTY:".to_owned(),
                words => format!("-NEXT:  {indent}{}", escaped(&words)),
            });
        }
        sections.insert(Subject::Function(symbol.trim_matches('"').to_owned()), section);
    }
}

/// Whether a function's directives are on MIR, and not on assembly.
pub fn is_on_mir(section: &[String]) -> bool {
    section.first().is_some_and(|label| label.starts_with("-LABEL: name: "))
}

fn message_pattern(line: &str) -> String {
    anchored(line, &REGISTER.replace_all(&PLACE.replace_all(&escaped(line), "{{.*}}"), "%{{[0-9]+}}"))
}

pub fn sections(output: &str, naming: Naming) -> Sections {
    let mut sections = Sections::new();
    let mut follows_a_match = false;
    let mut lines = output.lines();
    while let Some(line) = lines.next() {
        if line.starts_with("\t.amdgcn_target") {
            add_assembly(&mut sections, lines.by_ref());
        } else if line == "---" || line == "--- |" {
            let document: Vec<&str> = lines.by_ref().take_while(|line| *line != "...").collect();
            if let Some(name) = document.iter().find_map(|line| function_name(line)) {
                sections.insert(Subject::Function(name.to_owned()), mir_section(&document, naming));
            }
            follows_a_match = false;
        } else if line.trim().is_empty() || SNIPPET.is_match(line) {
            follows_a_match = false;
        } else {
            let directive = format!("{}: {}", suffix(follows_a_match), message_pattern(line));
            sections.entry(Subject::Messages).or_default().push(directive);
            follows_a_match = true;
        }
    }
    sections
}
