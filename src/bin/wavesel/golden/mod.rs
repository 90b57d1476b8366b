//! `wavesel test`: runs golden files, with no shell and no LLVM.

mod bless;
mod directives;
mod filecheck;
mod script;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use rayon::prelude::*;
use wavesel::{CheckOptions, Options, Selector, Verdict};

use crate::{Failure, Streams, files, flags};
use bless::Sample;
use directives::Invocation;
use filecheck::Fault;
use script::{Call, RunLine, Sink};

/// The flags that name a file to write.
const OUTPUT_FLAGS: [&str; 3] = ["o", "pass-remarks-output", "html"];

pub fn command() -> Command {
    Command::new("test").about("Runs golden files: MIR with RUN lines and FileCheck directives").defer(with_flags)
}

fn with_flags(command: Command) -> Command {
    command
        .arg(
            Arg::new("paths")
                .value_name("PATH")
                .required(true)
                .num_args(1..)
                .value_parser(value_parser!(PathBuf))
                .help("Files, or directories of .mir files"),
        )
        .arg(
            Arg::new("bless")
                .long("bless")
                .action(ArgAction::SetTrue)
                .help("Rewrite the directives from the output, if that passes `check`"),
        )
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Fault {
        Fault::Mismatch(failure.to_string())
    }
}

fn arguments(call: &Call) -> impl Iterator<Item = OsString> {
    call.words.iter().map(OsString::from)
}

/// Parses a call of wavesel, and refuses one that a test must not make.
fn admit(call: &Call, scratch: &Path) -> Result<ArgMatches, String> {
    let first_line = |error: clap::Error| {
        error.to_string().lines().next().unwrap_or_default().trim_start_matches("error: ").to_owned()
    };
    let matches: ArgMatches =
        crate::command().try_get_matches_from(flags::in_clap_spelling(arguments(call))).map_err(first_line)?;
    let (name, own): (&str, &ArgMatches) = matches.subcommand().unwrap_or(("", &matches));
    let outputs = OUTPUT_FLAGS.iter().filter_map(|flag| own.try_get_one::<PathBuf>(flag).ok().flatten());
    match outputs.into_iter().find(|path| !script::is_writable(path, scratch)) {
        _ if name == "test" || own.try_contains_id("save").unwrap_or(false) => {
            Err(format!("a test cannot use `wavesel {name}` in this way"))
        }
        Some(path) => Err(format!("it writes to `{}`, and not to `%t`", path.display())),
        None => Ok(matches),
    }
}

/// The options and the input of each plain call of wavesel in a file's RUN lines.
pub fn selections(path: &Path, text: &str) -> Vec<(Options, PathBuf)> {
    let scratch: &Path = Path::new("scratch/t");
    let calls = script::run_lines(text, path, scratch).into_iter().flat_map(|run| run.pipeline.unwrap_or_default());
    let selection = |call: Call| -> Option<(Options, PathBuf)> {
        let matches: ArgMatches = admit(&call, scratch)
            .ok()
            .filter(|matches| call.words[0] != "FileCheck" && matches.subcommand().is_none())?;
        Some((
            flags::options(&matches).ok()?,
            matches.get_one::<PathBuf>("input").cloned().or(call.input).filter(|input| input.is_file())?,
        ))
    };
    calls.filter_map(selection).collect()
}

/// Runs one call of wavesel, and gives what it sends down the pipe.
fn run_wavesel(call: &Call, input: &str) -> Result<String, Fault> {
    let (mut out, mut err): (Vec<u8>, Vec<u8>) = (Vec::new(), Vec::new());
    if crate::run(arguments(call), &mut Streams { input: Some(input), out: &mut out, err: &mut err }) == call.is_negated
    {
        let shown: Vec<String> =
            String::from_utf8_lossy(&[err, out].concat()).lines().take(12).map(|line| format!("\n  {line}")).collect();
        return Err(Fault::Mismatch(format!(
            "`{}` {}{}",
            call.words.join(" "),
            if call.is_negated { "did not fail" } else { "failed" },
            shown.concat()
        )));
    }
    match &call.err {
        Sink::Merged => out = [err, out].concat(),
        Sink::File(path) => files::write(path, &err)?,
        Sink::Usual => {}
    }
    if let Sink::File(path) = &call.out {
        files::write(path, &std::mem::take(&mut out))?;
    }
    Ok(String::from_utf8_lossy(&out).into_owned())
}

/// Runs the RUN lines. With `samples`, the file's own FileCheck calls only record what they are given.
fn run_script(path: &Path, text: &str, mut samples: Option<&mut Vec<Sample>>) -> Result<(), Fault> {
    let directory: tempfile::TempDir = tempfile::tempdir().map_err(Failure::from)?;
    let scratch: PathBuf = directory.path().join("t");
    let mut unsupported: Option<String> = Some("it has no RUN line".to_owned());
    for (index, RunLine { line, pipeline }) in script::run_lines(text, path, &scratch).into_iter().enumerate() {
        let vet = |call: &Call| {
            if call.words[0] == "FileCheck" {
                Invocation::parse(&call.words).map(Some)
            } else {
                admit(call, &scratch).map(|_| None)
            }
        };
        let vetted = pipeline.and_then(|calls| {
            calls
                .into_iter()
                .map(|call| Ok((vet(&call)?, call)))
                .collect::<Result<Vec<(Option<Invocation>, Call)>, String>>()
        });
        unsupported =
            unsupported.filter(|_| index > 0).or(vetted.as_ref().err().map(|reason| format!("line {line}: {reason}")));
        let mut piped: String = String::new();
        for (invocation, call) in vetted.unwrap_or_default() {
            let source: Option<&PathBuf> =
                invocation.as_ref().and_then(|invocation| invocation.input.as_ref()).or(call.input.as_ref());
            // The line that would have written it was not run.
            if source.is_some_and(|source| !source.exists()) && unsupported.is_some() {
                break;
            }
            let input: String = source.map_or(Ok(piped), |source| files::read(source))?;
            piped = match (invocation, samples.as_deref_mut()) {
                (None, _) => run_wavesel(&call, &input)?,
                (Some(Invocation { file, prefixes, .. }), Some(samples)) if file == path => {
                    samples.push(Sample { prefixes, output: input });
                    String::new()
                }
                (Some(invocation), _) => {
                    match (filecheck::check(&invocation, &files::read(&invocation.file)?, &input), call.is_negated) {
                        (Ok(()), false) | (Err(Fault::Mismatch(_)), true) => String::new(),
                        (Ok(()), true) => return Err(Fault::Mismatch(format!("line {line}: FileCheck did not fail"))),
                        (Err(fault), _) => return Err(fault),
                    }
                }
            };
        }
    }
    unsupported.map_or(Ok(()), |reason| Err(Fault::Unsupported(reason)))
}

fn refuse_wrong_code(path: &Path, text: &str) -> Result<(), Failure> {
    for (options, input) in selections(path, text) {
        let selector: Selector = Selector::new(&options)?;
        // Input that cannot be read is the subject of some tests.
        for function in selector.read(&input.display().to_string(), &files::read(&input)?).unwrap_or_default() {
            if let Ok(Verdict::Failed(mismatch)) = selector.check(&function, &CheckOptions::default()) {
                return Err(format!(
                    "not blessed, as `{}` fails `check` on {}: {mismatch}",
                    function.name(),
                    options.gpu.unwrap_or_default()
                )
                .into());
            }
        }
    }
    Ok(())
}

/// Tells whether the file has changed.
fn run_file(path: &Path, blesses: bool) -> Result<bool, Fault> {
    let text: String = files::read(path)?;
    if !blesses {
        return run_script(path, &text, None).map(|()| false);
    }
    let mut samples: Vec<Sample> = Vec::new();
    run_script(path, &text, Some(&mut samples))?;
    let blessed: String = bless::rewrite(&text, &samples).map_err(Fault::Mismatch)?;
    if blessed != text {
        refuse_wrong_code(path, &text)?;
        files::write(path, blessed.as_bytes())?;
    }
    Ok(blessed != text)
}

pub fn run(matches: &ArgMatches, streams: &mut Streams<'_>) -> Result<(), Failure> {
    let paths: Vec<PathBuf> = files::find_all(matches.get_many("paths").into_iter().flatten(), "mir")?;
    let outcomes: Vec<Result<bool, Fault>> =
        paths.par_iter().map(|path| run_file(path, matches.get_flag("bless"))).collect();
    let [mut passed, mut failed, mut unsupported]: [usize; 3] = [0; 3];
    for (path, outcome) in paths.iter().zip(outcomes) {
        let (count, message): (&mut usize, Option<String>) = match outcome {
            Ok(has_changed) => (&mut passed, has_changed.then(|| format!("blessed {}", path.display()))),
            Err(Fault::Mismatch(cause)) => (&mut failed, Some(format!("FAILED {}\n{cause}\n", path.display()))),
            Err(Fault::Unsupported(cause)) => {
                (&mut unsupported, Some(format!("unsupported {}: {cause}", path.display())))
            }
        };
        *count += 1;
        message.iter().try_for_each(|message| writeln!(streams.out, "{message}"))?;
    }
    writeln!(streams.out, "{passed} passed, {failed} failed, {unsupported} unsupported")?;
    if failed == 0 && passed > 0 { Ok(()) } else { Err("".into()) }
}
