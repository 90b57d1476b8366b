//! `wavesel check`: simulates each function before and after the stages.

use std::path::PathBuf;

use clap::{ArgMatches, Command, value_parser};
use wavesel::{CheckOptions, Checked, Function, Selector, Verdict};

use crate::flags::{self, value};
use crate::{Failure, Streams, files, simulate};

pub fn command() -> Command {
    Command::new("check")
        .about("Simulates each function before and after the stages, and compares the two")
        .defer(with_flags)
}

fn with_flags(command: Command) -> Command {
    command
        .arg(flags::input())
        .arg(flags::path("against", "Check this result, such as llc's, in place of wavesel's"))
        .arg(value("seed", "N", "Chooses the inputs").value_parser(value_parser!(u64)))
        .arg(
            value("trials", "N", "How many sets of inputs to run; 8 by default")
                .value_parser(value_parser!(u32).range(1..)),
        )
        .arg(
            value("step-limit", "N", "Give up on a run after this many instructions; 100000 by default")
                .value_parser(value_parser!(u32)),
        )
        .args(flags::target())
        .args(flags::stages())
}

/// How many functions came to each verdict.
#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
    unchecked: usize,
    /// Those of the unchecked ones that have no result to check.
    unselected: usize,
}

fn check_options(matches: &ArgMatches) -> CheckOptions {
    let mut options = CheckOptions::default();
    options.seed = matches.get_one("seed").copied().unwrap_or(options.seed);
    options.trials = matches.get_one("trials").copied().unwrap_or(options.trials);
    options.step_limit = matches.get_one::<u32>("step-limit").map_or(options.step_limit, |limit| (*limit).into());
    options
}

pub fn run(matches: &ArgMatches, streams: &mut Streams<'_>) -> Result<(), Failure> {
    let (selector, options) = (Selector::new(&flags::options(matches)?)?, check_options(matches));
    let (name, text) = files::read_input(matches.get_one("input"), streams)?;
    let read_other = |path: &PathBuf| -> Result<Vec<Function>, Failure> {
        Ok(selector.read(&path.display().to_string(), &files::read(path)?)?)
    };
    let all = match matches.get_one("against").map(read_other).transpose()? {
        Some(others) => selector.compare_file(&name, &text, &others, &options)?,
        None => simulate::to_the_end(selector, matches, &name, &text)?.check_file(&name, &text, &options)?,
    };
    let mut tally = Tally::default();
    for Checked { function, verdict, is_selected, front_end_not_checked, back_end_not_checked, .. } in all {
        tally.unselected += usize::from(!is_selected);
        match verdict {
            Verdict::Passed => tally.passed += 1,
            Verdict::Failed(mismatch) => {
                tally.failed += 1;
                writeln!(streams.out, "FAILED {function}: {mismatch}")?;
            }
            Verdict::NotChecked(reason) => {
                tally.unchecked += 1;
                writeln!(streams.out, "not checked {function}: {reason}")?;
            }
            _ => tally.unchecked += 1,
        }
        if let Some(reason) = front_end_not_checked {
            writeln!(streams.out, "checked only from the legalizer on {function}: {reason}")?;
        }
        if let Some(reason) = back_end_not_checked {
            writeln!(streams.out, "checked only up to selection {function}: {reason}")?;
        }
    }
    let Tally { passed, failed, unchecked, unselected } = tally;
    writeln!(streams.out, "{passed} passed, {failed} failed, {unchecked} not checked")?;
    match tally {
        Tally { failed: 1.., .. } => Err("".into()),
        Tally { unselected: 1.., .. } => {
            Err(format!("{unselected} of the functions of `{name}` were not selected").into())
        }
        Tally { passed: 0, .. } => Err(format!("no function of `{name}` could be checked").into()),
        _ => Ok(()),
    }
}
