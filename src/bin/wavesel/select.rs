//! The main job: MIR in, MIR out.

use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use clap::{ArgMatches, Command, value_parser};
use regex::Regex;
use wavesel::{Error, Output, Remark, RemarkKind, Selector, Stage};

use crate::flags::{self, is_set, switch, value};
use crate::{Failure, Streams, files, remark_files};

/// A smaller file is done before a second thread has started.
const BYTES_PER_THREAD: usize = 128 << 10;

pub fn arguments(command: Command) -> Command {
    let pattern = |name: &'static str, help: &'static str| value(name, "REGEX", help).value_parser(Regex::new);
    let remarks = [
        value("global-isel-abort", "MODE", "On a failure: 1 stops, 2 warns and goes on, 0 goes on silently")
            .value_parser(["0", "1", "2"]),
        pattern(
            "pass-remarks-missed",
            "Explain the failures of matching stages: gisel-legalize, gisel-regbankselect, gisel-select",
        ),
        pattern("pass-remarks", "Show the rules that matching stages apply"),
        pattern("pass-remarks-analysis", "Show the costs that matching stages incur"),
        flags::path("pass-remarks-output", "Write all remarks to a file"),
        pattern("pass-remarks-filter", "Write only the remarks of matching stages to that file"),
        value("pass-remarks-format", "FORMAT", "The format of that file; LLVM's YAML by default")
            .value_parser(["yaml", "json"]),
    ];
    command
        .arg(flags::input())
        .arg(flags::path("o", "Where to write; `-` or nothing for standard output").short('o'))
        .arg(switch("simplify-mir", "Leave out what a reader can infer"))
        .arg(
            value("threads", "N", "How many threads share the functions; by default, as many as help")
                .value_parser(value_parser!(u16).range(1..)),
        )
        .arg(switch("time-passes", "Print the time of each phase"))
        .args(flags::target())
        .args(flags::stages())
        .args(remarks.map(|flag| flag.help_heading("Remarks")))
}

pub fn run(matches: &ArgMatches, streams: &mut Streams<'_>) -> Result<(), Failure> {
    let start = Instant::now();
    let mut options = flags::options(matches)?;
    let (name, text) = files::read_input(matches.get_one("input"), streams)?;
    options.simplify = is_set(matches, "simplify-mir");
    options.remark_on_success =
        ["pass-remarks", "pass-remarks-analysis", "pass-remarks-output"].iter().any(|flag| matches.contains_id(flag));
    options.threads = match (matches.get_one::<u16>("threads"), text.len() / BYTES_PER_THREAD) {
        (Some(threads), _) => (*threads).into(),
        (None, 0 | 1) => 1,
        (None, useful) => std::thread::available_parallelism().map_or(1, |cores| useful.min(cores.into())),
    };
    let (selector, mut output) = (Selector::new(&options)?, None);
    let outcome: Result<(), Failure> = files::fill_output(matches.get_one::<PathBuf>("o"), streams.out, |out| {
        let output: &Output = output.insert(selector.process_to(&name, &text, out).map_err(|error| match error {
            Error::Write { kind, cause, .. } => Failure::from(std::io::Error::new(kind, cause)),
            other => other.into(),
        })?);
        streams.err.write_all(output.report.as_bytes())?;
        report(matches, &output.remarks, streams.err)
    });
    // The remarks are wanted most when selection has failed.
    let Some(output) = output else { return outcome };
    save_remarks(matches, &output.remarks, streams.out)?;
    outcome?;
    if is_set(matches, "time-passes") {
        for (phase, time) in output.times.into_iter().chain([("total", start.elapsed())]) {
            writeln!(streams.err, "{:10.3} ms {phase}", time.as_secs_f64() * 1e3)?;
        }
    }
    Ok(())
}

fn save_remarks(matches: &ArgMatches, remarks: &[Remark], stdout: &mut dyn Write) -> Result<(), Failure> {
    let Some(path) = matches.get_one::<PathBuf>("pass-remarks-output") else { return Ok(()) };
    let wanted = remarks.iter().filter(|remark| {
        matches.get_one::<Regex>("pass-remarks-filter").is_none_or(|filter| filter.is_match(remark.pass))
    });
    let is_json = matches.get_one::<String>("pass-remarks-format").is_some_and(|format| format == "json");
    files::write_output(
        Some(path),
        &if is_json { remark_files::json(wanted) } else { remark_files::yaml(wanted) },
        stdout,
    )
}

/// Shows the remarks that were asked for. Fails if a function did and the abort mode says so.
fn report(matches: &ArgMatches, remarks: &[Remark], err: &mut dyn Write) -> Result<(), Failure> {
    let abort = matches.get_one::<String>("global-isel-abort").map_or("1", String::as_str);
    for own in remarks.chunk_by(|a, b| a.function == b.function) {
        for remark in own {
            let flag = match remark.kind {
                RemarkKind::Missed => "pass-remarks-missed",
                RemarkKind::Passed => "pass-remarks",
                _ => "pass-remarks-analysis",
            };
            let is_fatal = remark.kind == RemarkKind::Missed && abort == "1";
            if is_fatal || matches.get_one::<Regex>(flag).is_some_and(|wanted| wanted.is_match(remark.pass)) {
                err.write_all(format!("{remark}\n").as_bytes())?;
            }
        }
        match (own.iter().find(|remark| remark.kind == RemarkKind::Missed), abort) {
            (Some(failure), "1") => {
                return Err(format!(
                    "{} failed in `{}`; -global-isel-abort=2 goes on with the rest",
                    if failure.stage == Stage::BackEnd { "the back end" } else { "selection" },
                    failure.function
                )
                .into());
            }
            (Some(failure), "2") => {
                writeln!(err, "warning: Instruction selection used fallback path for {}", failure.function)?
            }
            _ => {}
        }
    }
    Ok(())
}
