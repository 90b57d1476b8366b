//! `wavesel rules`: lists rules, instructions, register classes, and the rules that some inputs leave unused.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use rayon::prelude::*;
use regex::Regex;
use wavesel::{Options, RemarkKind, RuleInfo, Selector, Stage};

use crate::flags::{self, value};
use crate::golden::Compilation;
use crate::{Failure, Streams, files, golden};

const STAGES: [(&str, Stage); 7] = [
    ("simplify", Stage::Simplify),
    ("expand", Stage::Expand),
    ("legalize", Stage::Legalize),
    ("combine", Stage::Combine),
    ("regbank", Stage::RegBank),
    ("select", Stage::Select),
    ("pseudos", Stage::BackEnd),
];

pub fn command() -> Command {
    Command::new("rules").about("Lists the rules; with -mcpu, those that apply to that GPU").defer(with_flags)
}

fn with_flags(command: Command) -> Command {
    command
        .arg(
            Arg::new("search")
                .value_name("REGEX")
                .value_parser(Regex::new)
                .help("Only rules with this in their name, file or instructions"),
        )
        .arg(value("stage", "STAGE", "Only this stage's").value_parser(STAGES.map(|pair| pair.0)))
        .arg(value("opcode", "OPCODE", "Only those that match this opcode or intrinsic"))
        .arg(
            Arg::new("classes")
                .long("classes")
                .action(ArgAction::SetTrue)
                .help("Print the table from type and bank to class instead"),
        )
        .arg(
            Arg::new("instructions")
                .long("instructions")
                .action(ArgAction::SetTrue)
                .help("Print the machine instructions instead: those that REGEX finds by name or file"),
        )
        .arg(
            value(
                "coverage",
                "PATH",
                "Only those that these inputs never apply, under their RUN lines or else these flags",
            )
            .num_args(1..)
            .value_parser(value_parser!(PathBuf)),
        )
        .args(flags::target())
}

fn applied_in(path: &Path, usual: &Options) -> Result<BTreeSet<String>, Failure> {
    let mut compilations = golden::compilations(path, &files::read(path)?);
    let is_golden = !compilations.is_empty();
    if !is_golden {
        compilations.push(Compilation { options: usual.clone(), input: path.to_owned() });
    }
    let mut names = BTreeSet::new();
    for Compilation { mut options, input } in compilations {
        options.remark_on_success = true;
        match Selector::new(&options)?.process(&input.display().to_string(), &files::read(&input)?) {
            Ok(output) => names.extend(
                output
                    .remarks
                    .into_iter()
                    .filter(|remark| remark.kind == RemarkKind::Passed)
                    .flat_map(|remark| remark.rules)
                    .map(|rule| rule.name),
            ),
            // A golden file may be there to be refused.
            Err(_) if is_golden => {}
            Err(error) => return Err(error.into()),
        }
    }
    Ok(names)
}

fn list_instructions(
    selector: &Selector,
    search: Option<&Regex>,
    has_gpu: bool,
    streams: &mut Streams<'_>,
) -> Result<(), Failure> {
    let mut table = selector.instruction_table()?;
    table.retain(|row| {
        (!has_gpu || row.is_available)
            && search.is_none_or(|search| search.is_match(&row.name) || search.is_match(&row.place))
    });
    for row in &table {
        let needs = if row.needs.is_empty() { String::new() } else { format!("; needs {}", row.needs) };
        let (results, inputs) = (row.results.join(", "), row.inputs.join(", "));
        writeln!(streams.out, "{} ({}): ({results}) <- ({inputs}){needs}", row.name, row.place)?;
    }
    Ok(writeln!(streams.out, "{} instructions", table.len())?)
}

pub fn run(matches: &ArgMatches, streams: &mut Streams<'_>) -> Result<(), Failure> {
    let options = flags::target_options(matches)?;
    let selector: Selector = Selector::new(&options)?;
    if matches.get_flag("instructions") {
        return list_instructions(&selector, matches.get_one("search"), options.gpu.is_some(), streams);
    }
    if matches.get_flag("classes") {
        return Ok(selector
            .class_table()?
            .iter()
            .try_for_each(|row| writeln!(streams.out, "{:5} {:18} {}", row.bank.name(), row.types, row.class))?);
    }
    let stage = STAGES
        .into_iter()
        .find(|pair| matches.get_one::<String>("stage").is_some_and(|name| name == pair.0))
        .map(|pair| pair.1);
    let is_found = |rule: &RuleInfo, search: &Regex| {
        [&rule.name, &rule.place].into_iter().chain(&rule.matches).chain(&rule.builds).any(|text| search.is_match(text))
    };
    let mut rules =
        matches.get_one::<String>("opcode").map_or_else(|| selector.rules(), |it| selector.rules_for(it))?;
    rules.retain(|rule| {
        stage.is_none_or(|stage| rule.stage == stage)
            && (options.gpu.is_none() || rule.is_available)
            && matches.get_one::<Regex>("search").is_none_or(|search| is_found(rule, search))
    });
    let total = rules.len();
    if let Some(paths) = matches.get_many::<PathBuf>("coverage") {
        let applied: Vec<BTreeSet<String>> =
            golden::find(paths)?.par_iter().map(|path| applied_in(path, &options)).collect::<Result<_, Failure>>()?;
        rules.retain(|rule| applied.iter().all(|names| !names.contains(&rule.name)));
    }
    let brief = |names: &[String]| -> String {
        names
            .iter()
            .take(3)
            .map(String::as_str)
            .chain((names.len() > 3).then_some("..."))
            .collect::<Vec<&str>>()
            .join(", ")
    };
    for rule in &rules {
        let builds: String =
            if rule.builds.is_empty() { String::new() } else { format!(" -> {}", brief(&rule.builds)) };
        let needs: String = if rule.needs.is_empty() { String::new() } else { format!("; needs {}", rule.needs) };
        let stage = STAGES.iter().find(|pair| pair.1 == rule.stage).map_or("", |pair| pair.0);
        writeln!(streams.out, "{stage:8} {} ({}): {}{builds}{needs}", rule.name, rule.place, brief(&rule.matches))?;
    }
    match matches.contains_id("coverage") {
        true => writeln!(streams.out, "{} of {total} rules applied", total - rules.len())?,
        false => writeln!(streams.out, "{total} rules")?,
    }
    Ok(())
}
