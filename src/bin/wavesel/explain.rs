//! `wavesel explain`: what each instruction became, by which rules, and why a value is divergent.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::{ArgMatches, Command, value_parser};
use wavesel::{Explanation, Line, Remark, RemarkKind, Selector};

use crate::flags::{self, value};
use crate::{Failure, Streams, files};

const PAGE: &str = include_str!("explain.html");

pub fn command() -> Command {
    Command::new("explain").about("Shows what each instruction became at each stage, and why").defer(with_flags)
}

fn with_flags(command: Command) -> Command {
    command
        .arg(flags::input())
        .arg(value("function", "NAME", "Only this function"))
        .arg(value("line", "N", "Only the instruction on this line of the input").value_parser(value_parser!(u32)))
        .arg(value("register", "REGISTER", "Only the instruction that defines this register, such as %5"))
        .arg(flags::path("html", "Write a page with the stages side by side"))
        .args(flags::target())
        .args(flags::stages())
}

fn remarks_on(function: &Explanation, origin: u32) -> impl Iterator<Item = &Remark> {
    let all = &function.remarks;
    all[all.partition_point(|remark| remark.line < origin)..].iter().take_while(move |remark| remark.line == origin)
}

/// Why an input instruction diverges, if it does.
fn divergence_note(function: &Explanation, input: &Line, is_brief: bool) -> Option<String> {
    let why = if is_brief { Explanation::why_divergent_briefly } else { Explanation::why_divergent };
    let chain = input.defines.iter().map(|register| why(function, register)).find(|chain| !chain.is_empty())?;
    Some(format!("divergent: {}", chain.join("\n  because ")))
}

/// The rules, costs and failures of a line of the input.
fn remark_notes(function: &Explanation, origin: u32) -> Vec<String> {
    let describe = |remark: &Remark| match (remark.kind, remark.rules.first()) {
        (RemarkKind::Passed, Some(rule)) => {
            format!("{}: rule `{}` ({})", remark.pass, rule.name, rule.place)
        }
        (RemarkKind::Analysis, _) => format!("{}: {}", remark.pass, remark.message),
        _ => remark.to_string(),
    };
    let mut notes: Vec<String> = remarks_on(function, origin).map(describe).collect();
    notes.dedup();
    notes
}

/// A line of IR may have become many instructions.
fn by_origin<'a>(lines: impl IntoIterator<Item = &'a Line>) -> BTreeMap<u32, Vec<&'a Line>> {
    let mut groups: BTreeMap<u32, Vec<&Line>> = BTreeMap::new();
    lines.into_iter().for_each(|line| groups.entry(line.origin).or_default().push(line));
    groups
}

fn write_note(note: &str, out: &mut dyn Write) -> io::Result<()> {
    note.lines().try_for_each(|line| writeln!(out, "  {line}"))
}

fn write_text(function: &Explanation, chosen: &[&Line], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "function {} on {}", function.function, function.gpu)?;
    let later_stages = &function.stages[1..];
    let results: Vec<_> = later_stages.iter().map(|stage| by_origin(&stage.lines)).collect();
    for (origin, inputs) in by_origin(chosen.iter().copied()) {
        writeln!(out)?;
        for input in inputs {
            writeln!(out, "line {origin}: {}", input.text)?;
            divergence_note(function, input, chosen.len() > 1).iter().try_for_each(|note| write_note(note, out))?;
        }
        remark_notes(function, origin).iter().try_for_each(|note| write_note(note, out))?;
        for (stage, results) in later_stages.iter().zip(&results) {
            let Some(lines) = results.get(&origin) else {
                writeln!(out, "  after {}: nothing; it is dead, or part of another instruction", stage.name)?;
                continue;
            };
            writeln!(out, "  after {}:", stage.name)?;
            lines.iter().try_for_each(|line| writeln!(out, "    {}", line.text))?;
        }
    }
    Ok(())
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn html_section(function: &Explanation) -> String {
    let mut columns = String::new();
    let mut has_notes = BTreeSet::new();
    for (index, stage) in function.stages.iter().enumerate() {
        columns += &format!("<div class=\"stage\"><h3>{}</h3><div class=\"code\">\n", stage.name);
        for line @ Line { origin, .. } in &stage.lines {
            let text = escape(&line.text);
            columns += &if *origin == 0 {
                format!("<div class=\"block\">{text}</div>\n")
            } else if index == 0 && has_notes.insert(origin) {
                let mut notes = Vec::from_iter(divergence_note(function, line, true));
                notes.extend(remark_notes(function, *origin));
                let notes = escape(&notes.join("\n"));
                format!("<button data-origin=\"{origin}\" data-notes=\"{notes}\">{text}</button>\n")
            } else {
                format!("<button data-origin=\"{origin}\">{text}</button>\n")
            };
        }
        columns += "</div></div>\n";
    }
    let failures = function
        .remarks
        .iter()
        .filter(|remark| remark.kind == RemarkKind::Missed)
        .map(|remark| format!("<pre class=\"failure\">{}</pre>\n", escape(&remark.to_string())));
    let (name, gpu) = (escape(&function.function), escape(&function.gpu));
    format!(
        "<section><h2>{name} <small>{gpu}</small></h2>\n{}<div class=\"stages\">\n{columns}</div></section>\n",
        failures.collect::<String>()
    )
}

pub fn run(matches: &ArgMatches, streams: &mut Streams<'_>) -> Result<(), Failure> {
    let (name, text) = files::read_input(matches.get_one("input"), streams)?;
    let functions = Selector::new(&flags::options(matches)?)?.explain(
        &name,
        &text,
        matches.get_one::<String>("function").map(String::as_str),
    )?;
    let register = matches.get_one::<String>("register").map(|name| format!("%{}", name.trim_start_matches('%')));
    let is_chosen = |line: &&Line| {
        line.origin != 0
            && matches.get_one::<u32>("line").is_none_or(|wanted| line.origin == *wanted)
            && register.as_ref().is_none_or(|name| line.defines.contains(name))
    };
    let chosen = functions
        .iter()
        .map(|function| (function, function.stages[0].lines.iter().filter(is_chosen).collect::<Vec<&Line>>()));
    let chosen: Vec<(&Explanation, Vec<&Line>)> = chosen.filter(|(_, lines)| !lines.is_empty()).collect();
    if chosen.is_empty() {
        return Err(format!("no instruction of `{name}` fits `--function`, `--line` and `--register`").into());
    }
    if let Some(path) = matches.get_one::<PathBuf>("html") {
        let sections: String = chosen.iter().map(|(function, _)| html_section(function)).collect();
        return files::write_output(Some(path), &PAGE.replace("<!-- functions -->", &sections), streams.out);
    }
    let mut out = BufWriter::new(&mut *streams.out);
    chosen.iter().try_for_each(|(function, lines)| write_text(function, lines, &mut out))?;
    Ok(out.flush()?)
}
