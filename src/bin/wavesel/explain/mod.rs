//! `wavesel explain`: what each instruction became, by which rules, and why a value is divergent.

mod page;
mod text;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use clap::{ArgMatches, Command, value_parser};
use wavesel::{Explanation, InputLine, Language, Line, Remark, RemarkKind, Selector};

use crate::flags::{self, value};
use crate::{Failure, Streams, files};

pub fn command() -> Command {
    Command::new("explain").about("Shows what each instruction became at each stage, and why").defer(with_flags)
}

fn with_flags(command: Command) -> Command {
    command
        .arg(flags::input())
        .arg(value("function", "NAME", "Only this function"))
        .arg(value("line", "N", "Only the instruction on this line of the input").value_parser(value_parser!(u32)))
        .arg(value("value", "NAME", "Only the instruction that defines this value of the IR, such as %sum"))
        .arg(value("source", "[FILE:]LINE", "Only what comes from this line of the program's source"))
        .arg(value("register", "REGISTER", "Only the instruction that defines this register of the MIR, such as %5"))
        .arg(flags::path("html", "Write a page with the stages side by side"))
        .args(flags::target())
        .args(flags::stages())
}

/// Which instructions the flags ask for.
struct Choice {
    line: Option<u32>,
    value: Option<String>,
    source: Option<String>,
    register: Option<String>,
}

impl Choice {
    fn new(matches: &ArgMatches) -> Choice {
        let name =
            |flag: &str| matches.get_one::<String>(flag).map(|name| format!("%{}", name.trim_start_matches('%')));
        let (line, source) = (matches.get_one("line").copied(), matches.get_one("source").cloned());
        Choice { line, value: name("value"), source, register: name("register") }
    }

    fn takes_instruction(&self, line: &Line) -> bool {
        self.register.as_ref().is_none_or(|name| line.defines.contains(name))
    }

    /// The numbers of the chosen lines of the input.
    fn lines_of(&self, function: &Explanation) -> BTreeSet<u32> {
        let chosen = function.stages[0].lines.iter().filter(|line| self.takes_instruction(line));
        let with_register: BTreeSet<u32> = chosen.map(|line| line.origin).collect();
        let is_chosen = |(number, line): &(&u32, &InputLine)| {
            self.line.is_none_or(|wanted| **number == wanted)
                && self.value.as_ref().is_none_or(|name| defines(line, name))
                && self.source.as_ref().is_none_or(|place| comes_from(line, place))
                && (self.register.is_none() || with_register.contains(number))
        };
        function.input.iter().filter(is_chosen).map(|(number, _)| *number).collect()
    }
}

fn defines(line: &InputLine, value: &str) -> bool {
    line.text.strip_prefix(value).is_some_and(|rest| rest.trim_start().starts_with('='))
}

/// `place` is a line's number, perhaps after the end of a file's path and a colon.
fn comes_from(line: &InputLine, place: &str) -> bool {
    let without_column = line.source_location.as_deref().and_then(|location| location.rsplit_once(':'));
    let before = without_column.and_then(|(location, _)| location.strip_suffix(place));
    before.is_some_and(|before| before.is_empty() || before.ends_with([':', '/', '\\']))
}

/// Why an instruction of the first stage diverges, if it does.
fn divergence_note(function: &Explanation, input: &Line, is_brief: bool) -> Option<String> {
    let why = if is_brief { Explanation::why_divergent_briefly } else { Explanation::why_divergent };
    let chain = input.defines.iter().map(|register| why(function, register)).find(|chain| !chain.is_empty())?;
    Some(format!("divergent: {}", chain.join("\n  because ")))
}

/// The rules, costs and failures of a line of the input.
fn remark_notes(function: &Explanation, origin: u32) -> Vec<String> {
    let describe = |remark: &Remark| match (remark.kind, remark.rules.first()) {
        (RemarkKind::Passed, Some(rule)) => format!("{}: rule `{}` ({})", remark.pass, rule.name, rule.place),
        (RemarkKind::Analysis, _) => format!("{}: {}", remark.pass, remark.message),
        _ => remark.to_string(),
    };
    let later = &function.remarks[function.remarks.partition_point(|remark| remark.line < origin)..];
    let mut notes: Vec<String> = later.iter().take_while(|remark| remark.line == origin).map(describe).collect();
    notes.dedup();
    notes
}

/// A line of IR may have become many instructions.
fn by_origin(lines: &[Line]) -> BTreeMap<u32, Vec<&Line>> {
    let mut groups: BTreeMap<u32, Vec<&Line>> = BTreeMap::new();
    lines.iter().for_each(|line| groups.entry(line.origin).or_default().push(line));
    groups
}

pub fn run(matches: &ArgMatches, streams: &mut Streams<'_>) -> Result<(), Failure> {
    let (name, text) = files::read_input(matches.get_one("input"), streams)?;
    let mut options = flags::options(matches)?;
    let is_ir = options.language.unwrap_or_else(|| Language::of(&text)) == Language::Ir;
    if is_ir {
        options.passes = flags::passes(matches, true);
    }
    let only = matches.get_one::<String>("function").map(String::as_str);
    let functions = Selector::new(&options)?.explain(&name, &text, only)?;
    let choice = Choice::new(matches);
    let chosen = functions.iter().map(|function| (function, choice.lines_of(function)));
    let chosen: Vec<(&Explanation, BTreeSet<u32>)> = chosen.filter(|(_, lines)| !lines.is_empty()).collect();
    if chosen.is_empty() {
        let hint = if is_ir { "; one that is dead or repeats another is gone, unless `-O0` is given" } else { "" };
        let flags = "`--function`, `--line`, `--value`, `--source` and `--register`";
        return Err(format!("no instruction of `{name}` fits {flags}{hint}").into());
    }
    if let Some(path) = matches.get_one::<PathBuf>("html") {
        let page = page::page(chosen.iter().map(|(function, _)| *function), is_ir);
        return files::write_output(Some(path), &page, streams.out);
    }
    let mut out = BufWriter::new(&mut *streams.out);
    for (function, lines) in &chosen {
        text::write_function(function, lines, &choice, is_ir, &mut out)?;
    }
    Ok(out.flush()?)
}
