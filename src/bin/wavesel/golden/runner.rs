//! Runs a file's RUN lines within this process.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::ArgMatches;
use wavesel::{Language, Options};

use super::TestError;
use super::filecheck::{self, Invocation};
use super::script::{self, Call, Redirection, Substitutions};
use crate::{Streams, files, flags, overwrites, select};

/// A call of FileCheck on the file's own directives, and the text that it was given.
pub struct Sample {
    pub invocation: Invocation,
    pub output: String,
}

/// A plain call of wavesel.
pub struct Compilation {
    pub options: Options,
    pub input: PathBuf,
}

enum Program {
    Wavesel,
    FileCheck(Box<Invocation>),
}

fn arguments(call: &Call) -> impl Iterator<Item = OsString> {
    call.words.iter().map(OsString::from)
}

/// Parses a call of wavesel, and refuses one that a test must not make.
fn parse_wavesel(call: &Call, substitutions: Substitutions<'_>) -> Result<ArgMatches, String> {
    let first_line = |error: clap::Error| {
        error.to_string().lines().next().unwrap_or_default().trim_start_matches("error: ").to_owned()
    };
    let matches =
        crate::command().try_get_matches_from(flags::in_clap_spelling(arguments(call))).map_err(first_line)?;
    let (name, own) = matches.subcommand().unwrap_or(("", &matches));
    if name == "test" {
        return Err("a test cannot run `wavesel test`".to_owned());
    }
    match overwrites::outputs(own).into_iter().find(|output| !substitutions.is_writable(&output.path)) {
        Some(output) => Err(format!("it writes to `{}`, and not to `%t`", output.path.display())),
        None => Ok(matches),
    }
}

fn program(call: &Call, substitutions: Substitutions<'_>) -> Result<Program, String> {
    match call.words[0].as_str() {
        "FileCheck" => Ok(Program::FileCheck(Box::new(Invocation::parse(&call.words[1..])?))),
        _ => parse_wavesel(call, substitutions).map(|_| Program::Wavesel),
    }
}

/// The compilations in a file's RUN lines whose input exists before they run.
pub fn compilations(path: &Path, text: &str) -> Vec<Compilation> {
    let substitutions = Substitutions::new(path, Path::new("scratch/t"));
    let calls = script::run_lines(text, substitutions).into_iter().flat_map(|line| line.pipeline.unwrap_or_default());
    let compilation = |call: Call| {
        let matches = parse_wavesel(&call, substitutions).ok().filter(|matches| matches.subcommand().is_none())?;
        let input = matches.get_one::<PathBuf>("input").filter(|input| input.is_file()).cloned().or(call.input)?;
        let (mut options, text) = (flags::options(&matches).ok()?, files::read(&input).ok()?);
        let file_type = select::file_type(&matches, options.language.unwrap_or_else(|| Language::of(&text)));
        options.passes = flags::passes(&matches, file_type.is_some());
        Some(Compilation { options, input })
    };
    calls.filter(|call| call.words[0] != "FileCheck").filter_map(compilation).collect()
}

/// Runs one call of wavesel, and gives what it sends down the pipe.
fn run_wavesel(call: &Call, input: &str) -> Result<String, TestError> {
    let (mut out, mut err) = (Vec::new(), Vec::new());
    let has_succeeded = crate::run(arguments(call), &mut Streams { input: Some(input), out: &mut out, err: &mut err });
    if has_succeeded == call.is_negated {
        let mut message =
            format!("`{}` {}", call.words.join(" "), if has_succeeded { "did not fail" } else { "failed" });
        for line in String::from_utf8_lossy(&[err, out].concat()).lines().take(12) {
            message += &format!("\n  {line}");
        }
        return Err(TestError::Failed(message));
    }
    match &call.err {
        Redirection::Merged => out = [err, out].concat(),
        Redirection::File(path) => files::write(path, &err)?,
        Redirection::None => {}
    }
    if let Redirection::File(path) = &call.out {
        files::write(path, &std::mem::take(&mut out))?;
    }
    Ok(String::from_utf8_lossy(&out).into_owned())
}

fn run_filecheck(call: &Call, invocation: &Invocation, input: &str) -> Result<(), TestError> {
    match (filecheck::check(invocation, &files::read(&invocation.file)?, input), call.is_negated) {
        (Err(TestError::Failed(_)), true) => Ok(()),
        (Ok(()), true) => Err(TestError::Failed(format!("`{}` did not fail", call.words.join(" ")))),
        (verdict, _) => verdict,
    }
}

/// With `samples`, the calls of FileCheck that are to pass on the file's own directives only record their input.
fn run_script(
    text: &str,
    substitutions: Substitutions<'_>,
    mut samples: Option<&mut Vec<Sample>>,
) -> Result<(), TestError> {
    let lines = script::run_lines(text, substitutions);
    let mut unsupported = lines.is_empty().then(|| "it has no RUN line".to_owned());
    for line in lines {
        let with_program = |call: Call| Ok((program(&call, substitutions)?, call));
        let pipeline = line.pipeline.and_then(|calls| calls.into_iter().map(with_program).collect());
        let pipeline: Vec<(Program, Call)> = pipeline.unwrap_or_else(|reason| {
            unsupported.get_or_insert(format!("line {}: {reason}", line.number));
            Vec::new()
        });
        let mut piped = String::new();
        for (program, call) in pipeline {
            let input_file = match &program {
                Program::FileCheck(invocation) if invocation.input.is_some() => &invocation.input,
                _ => &call.input,
            };
            let input = match input_file {
                // The line that would have written it was not run.
                Some(path) if unsupported.is_some() && !path.exists() => break,
                Some(path) => files::read(path)?,
                None => piped,
            };
            piped = String::new();
            match (program, &mut samples) {
                (Program::Wavesel, _) => piped = run_wavesel(&call, &input)?,
                (Program::FileCheck(invocation), Some(samples))
                    if invocation.file == substitutions.file && !call.is_negated =>
                {
                    samples.push(Sample { invocation: *invocation, output: input });
                }
                (Program::FileCheck(invocation), _) => run_filecheck(&call, &invocation, &input)?,
            }
        }
    }
    unsupported.map_or(Ok(()), |reason| Err(TestError::Unsupported(reason)))
}

pub fn run(path: &Path, text: &str) -> Result<(), TestError> {
    let scratch = tempfile::tempdir()?;
    run_script(text, Substitutions::new(path, &scratch.path().join("t")), None)
}

/// Runs the RUN lines for the output that `--bless` records.
pub fn sample(path: &Path, text: &str) -> Result<Vec<Sample>, TestError> {
    let scratch = tempfile::tempdir()?;
    let mut samples = Vec::new();
    run_script(text, Substitutions::new(path, &scratch.path().join("t")), Some(&mut samples))?;
    Ok(samples)
}

/// Runs `text` as if the file at `path` held it.
pub fn run_draft(path: &Path, text: &str) -> Result<(), TestError> {
    let (drafts, scratch) = (tempfile::tempdir()?, tempfile::tempdir()?);
    let draft = drafts.path().join(path.file_name().unwrap_or_default());
    std::fs::write(&draft, text)?;
    let scratch = scratch.path().join("t");
    run_script(text, Substitutions { file: &draft, ..Substitutions::new(path, &scratch) }, None).map_err(|error| {
        TestError::Failed(error.to_string().replace(&draft.display().to_string(), &path.display().to_string()))
    })
}
