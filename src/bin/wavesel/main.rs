//! The `wavesel` command.

mod check;
mod explain;
mod files;
mod flags;
mod golden;
mod kernel_arguments;
mod overwrites;
mod remark_files;
mod rules;
mod select;
mod simulate;

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;

use clap::{ArgMatches, Command};

/// What ends a command with status 1. An empty message means that the cause has been shown.
type Failure = Box<dyn std::error::Error + Send + Sync>;

/// Where a command reads and writes, so that `wavesel test` can run one without a process.
pub struct Streams<'a> {
    /// Stands in for standard input.
    pub input: Option<&'a str>,
    /// Standard output.
    pub out: &'a mut dyn Write,
    /// Standard error.
    pub err: &'a mut dyn Write,
}

const EXAMPLES: &str = "\
Examples:
  wavesel -mcpu=gfx1100 kernel.ll -filetype=hsaco -o kernel.hsaco
  wavesel -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 generic.mir -o selected.mir
  wavesel -mcpu=gfx900 -run-pass=legalizer generic.mir
  wavesel explain -mcpu=gfx1100 generic.mir --register %7
  wavesel check -mcpu=gfx1100 generic.mir
  wavesel test --bless tests/

Flags are spelled as llc's are, with one dash or two.";

fn command() -> Command {
    let about = "Compiles LLVM IR and generic machine IR for AMD GPUs";
    let main = Command::new("wavesel").version(env!("CARGO_PKG_VERSION")).about(about).after_help(EXAMPLES);
    select::arguments(main.args_override_self(true).args_conflicts_with_subcommands(true)).subcommands([
        check::command(),
        simulate::command(),
        explain::command(),
        rules::command(),
        golden::command(),
    ])
}

fn dispatch(arguments: impl IntoIterator<Item = OsString>, streams: &mut Streams<'_>) -> Result<(), Failure> {
    let matches: ArgMatches = match command().try_get_matches_from(flags::in_clap_spelling(arguments)) {
        Ok(matches) => matches,
        Err(request) if !request.use_stderr() => return Ok(write!(streams.out, "{request}")?),
        Err(mistake) => return Err(mistake.to_string().trim_start_matches("error: ").trim_end().into()),
    };
    overwrites::refuse(matches.subcommand().map_or(&matches, |(_, own)| own), streams)?;
    match matches.subcommand() {
        Some(("check", own)) => check::run(own, streams),
        Some(("run", own)) => simulate::run(own, streams),
        Some(("explain", own)) => explain::run(own, streams),
        Some(("rules", own)) => rules::run(own, streams),
        Some(("test", own)) => golden::run(own, streams),
        _ => select::run(&matches, streams),
    }
}

/// Runs a command line, and tells whether it succeeded.
fn run(arguments: impl IntoIterator<Item = OsString>, streams: &mut Streams<'_>) -> bool {
    let outcome: Result<(), Failure> = dispatch(arguments, streams).and_then(|()| Ok(streams.out.flush()?));
    if let Some(message) = outcome.as_ref().err().map(Failure::to_string).filter(|message| !message.is_empty()) {
        // If standard error is gone too, the exit status is all that is left.
        _ = writeln!(streams.err, "error: {message}");
    }
    outcome.is_ok()
}

fn main() -> ExitCode {
    // Once a large block has been freed, glibc keeps freed memory, so each function reuses the last one's pages.
    drop(std::hint::black_box(Vec::<u8>::with_capacity(30 << 20)));
    if let Some(level) = std::env::var("WAVESEL_LOG").ok().and_then(|level| level.parse::<tracing::Level>().ok()) {
        tracing_subscriber::fmt().with_max_level(level).with_writer(std::io::stderr).init();
    }
    let mut streams: Streams<'_> = Streams { input: None, out: &mut std::io::stdout(), err: &mut std::io::stderr() };
    if run(std::env::args_os(), &mut streams) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
