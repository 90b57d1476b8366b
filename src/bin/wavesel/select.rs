//! The main job: LLVM IR or MIR in, machine code or MIR out.

use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::{ArgMatches, Command, value_parser};
use regex::Regex;
use wavesel::{Error, FileType, Language, Output, Remark, RemarkKind, Selector, Stage};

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
        pattern(
            "pass-remarks-analysis",
            "Show the costs that matching stages incur, or each kernel's with kernel-resource-usage",
        ),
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
    let file_type = file_type(matches, options.language.unwrap_or_else(|| Language::of(&text)));
    options.passes = flags::passes(matches, file_type.is_some());
    let job = Job { matches, selector: Selector::new(&options)?, name, text };
    let times = match file_type {
        Some(file_type) => job.write_machine_code(file_type, streams)?,
        None => job.write_mir(streams)?,
    };
    if is_set(matches, "time-passes") {
        for (phase, time) in times.into_iter().chain([("total", start.elapsed())]) {
            writeln!(streams.err, "{:10.3} ms {phase}", time.as_secs_f64() * 1e3)?;
        }
    }
    Ok(())
}

/// `None` for MIR. As in llc, a flag that names the last pass overrides `-filetype`.
pub fn file_type(matches: &ArgMatches, language: Language) -> Option<FileType> {
    match matches.get_one::<String>("filetype").map(String::as_str) {
        _ if flags::has_stop(matches) => None,
        Some("obj") => Some(FileType::Object),
        Some("hsaco") => Some(FileType::Loadable),
        Some(_) => Some(FileType::Assembly),
        None => (language == Language::Ir).then_some(FileType::Assembly),
    }
}

type Times = Vec<(&'static str, Duration)>;

struct Job<'a> {
    matches: &'a ArgMatches,
    selector: Selector,
    name: String,
    text: String,
}

impl Job<'_> {
    fn write_mir(&self, streams: &mut Streams<'_>) -> Result<Times, Failure> {
        let Job { matches, selector, name, text } = self;
        let mut output = None;
        let outcome = files::fill_output(matches.get_one::<PathBuf>("o"), streams.out, |out| {
            let output: &Output = output.insert(selector.process_to(name, text, out).map_err(|error| match error {
                Error::Write { kind, cause, .. } => Failure::from(std::io::Error::new(kind, cause)),
                other => other.into(),
            })?);
            streams.err.write_all(output.report.as_bytes())?;
            output.warnings.iter().try_for_each(|warning| writeln!(streams.err, "warning: {warning}"))?;
            report(matches, &output.remarks, streams.err)
        });
        // The remarks are wanted most when selection has failed.
        if let Some(output) = &output {
            save_remarks(matches, &output.remarks, streams.out)?;
        }
        outcome.map(|()| output.unwrap_or_default().times)
    }

    /// No object can leave a function out, so any failure is fatal, whatever `-global-isel-abort` says.
    fn write_machine_code(&self, file_type: FileType, streams: &mut Streams<'_>) -> Result<Times, Failure> {
        let Job { matches, selector, name, text } = self;
        let (remarks, compiled) = match selector.compile(name, text, file_type) {
            Ok(mut compiled) => (std::mem::take(&mut compiled.remarks), Some(compiled)),
            Err(Error::Compilation { remarks, .. }) => (remarks, None),
            Err(error) => return Err(error.into()),
        };
        show(matches, &remarks, true, streams.err)?;
        save_remarks(matches, &remarks, streams.out)?;
        let Some(compiled) = compiled else {
            let failure = remarks.iter().find(|remark| remark.kind == RemarkKind::Missed);
            return Err(failure.map(failure_text).unwrap_or_default().into());
        };
        files::fill_output(matches.get_one("o"), streams.out, |out| Ok(out.write_all(&compiled.bytes)?))?;
        Ok(compiled.times)
    }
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

/// Shows the remarks that were asked for, and with `is_fatal` every failure.
fn show(matches: &ArgMatches, remarks: &[Remark], is_fatal: bool, err: &mut dyn Write) -> Result<(), Failure> {
    for remark in remarks {
        let flag = match remark.kind {
            RemarkKind::Missed => "pass-remarks-missed",
            RemarkKind::Passed => "pass-remarks",
            _ => "pass-remarks-analysis",
        };
        let is_wanted = matches.get_one::<Regex>(flag).is_some_and(|wanted| wanted.is_match(remark.pass));
        if is_wanted || (is_fatal && remark.kind == RemarkKind::Missed) {
            err.write_all(format!("{remark}\n").as_bytes())?;
        }
    }
    Ok(())
}

fn failure_text(failure: &Remark) -> String {
    let part = if failure.stage == Stage::BackEnd { "the back end" } else { "selection" };
    format!("{part} failed in `{}`", failure.function)
}

/// Shows the remarks of MIR output. Fails if a function did and the abort mode says so.
fn report(matches: &ArgMatches, remarks: &[Remark], err: &mut dyn Write) -> Result<(), Failure> {
    let abort = matches.get_one::<String>("global-isel-abort").map_or("1", String::as_str);
    for own in remarks.chunk_by(|a, b| a.function == b.function) {
        show(matches, own, abort == "1", err)?;
        match (own.iter().find(|remark| remark.kind == RemarkKind::Missed), abort) {
            (Some(failure), "1") => {
                return Err(format!("{}; -global-isel-abort=2 goes on with the rest", failure_text(failure)).into());
            }
            (Some(failure), "2") => {
                writeln!(err, "warning: Instruction selection used fallback path for {}", failure.function)?
            }
            _ => {}
        }
    }
    Ok(())
}
