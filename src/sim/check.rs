//! Runs a function before and after the passes, on the same seeded inputs.

use super::compare::{Difference, Outcome};
use super::frame::is_on_stack;
use super::launch::Launch;
use super::memory::{Memory, Space};
use super::number::{lanes_of, mix};
use super::program::{Code, Executable, TargetFunction};
use super::symbols::Symbols;
use super::trial::Trial;
use super::wave::{Machine, run_group};
use super::{Ran, Stop};
use crate::analysis::{Cfg, Divergence};
use crate::tables::{PhysReg, RegFile};

/// How hard a check tries.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CheckOptions {
    /// The same seed gives the same inputs.
    pub seed: u64,
    /// How many sets of inputs to run. 8 by default.
    pub trials: u32,
    /// A run of the input that takes more instructions than this proves nothing. 100,000 by default.
    pub step_limit: u64,
}

impl Default for CheckOptions {
    fn default() -> CheckOptions {
        CheckOptions { seed: 1, trials: 8, step_limit: 100_000 }
    }
}

/// How far apart the two functions of a check are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// They have the same arguments, stack objects and LDS variables.
    Machine,
    /// The result has been through passes of the back end, which place the stack objects and reuse the registers.
    Back,
    /// The reference is not structurized, and the result may keep its variables elsewhere.
    Source,
}

pub enum Finding {
    /// At least one trial ran to its end, and none showed a difference.
    Same,
    Differs {
        difference: Difference,
        inputs: String,
    },
    /// Nothing is known, for this reason.
    Unknown(String),
}

struct Check<'a> {
    before: &'a Code<'a>,
    after: &'a Code<'a>,
    reference: Executable<'a>,
    result: Executable<'a>,
    level: Level,
    options: &'a CheckOptions,
}

fn run<'a>(executable: &'a Executable<'a>, launch: &Launch, memory: Memory) -> Ran<Outcome<'a>> {
    let mut machine = Machine::new(memory);
    let wave = run_group(executable, launch, &mut machine, 1)?.pop().ok_or(Stop::StepLimit)?;
    Ok(Outcome { wave, machine })
}

/// By register: whether the uniformity analysis calls it uniform. Empty once banks have decided that.
fn claimed_uniform(TargetFunction { function, target }: &TargetFunction<'_>) -> Vec<bool> {
    if function.progress.banks_selected || function.progress.selected || function.layout.is_empty() {
        return Vec::new();
    }
    let mut analyzed = (*function).clone();
    Divergence::analyze(&mut analyzed, target, &Cfg::new(function));
    analyzed.regs.iter().map(|reg| !reg.is_divergent).collect()
}

fn differs(difference: Difference, trial: u32, launch: &Launch, read: impl Iterator<Item = PhysReg>) -> Finding {
    let lane = difference.lanes.first().copied().unwrap_or(launch.exec.trailing_zeros());
    let registers = read.filter(|dword| dword.file != RegFile::Named).take(16);
    let values: String = registers.map(|dword| format!(", {dword} = {:#x}", launch.input(dword, lane))).collect();
    Finding::Differs { difference, inputs: format!("trial {trial}, exec = {:#x}, lane {lane}{values}", launch.exec) }
}

impl<'a> Check<'a> {
    /// An error means that no trial can tell anything.
    fn try_once(&'a self, number: u32) -> Ran<Finding> {
        let trial = Trial { number, seed: mix(self.options.seed, number.into()), reference: &self.before.entry };
        let prepare = |code: &Code<'_>| trial.prepare(code, self.after.entry.function, self.reference.symbols);
        let (mut launch, mut memory) = prepare(self.before)?;
        launch.step_limit = self.options.step_limit;
        let second = match self.level {
            Level::Machine => Ok((launch.clone(), memory.clone())),
            Level::Back | Level::Source => {
                // What a variable holds before it is written depends on where it lies.
                let [before, after] = [self.before, self.after].map(|code| code.entry.function.info.lds_bytes);
                memory.starts_undefined =
                    if before == after { is_on_stack } else { |at| is_on_stack(at) || at.0 == Space::Local };
                prepare(self.after)
            }
        };
        let expected = match run(&self.reference, &launch, memory) {
            Ok(outcome) => outcome,
            Err(Stop::NotUniform { value, lanes }) => {
                let expected = "one value, as the uniformity analysis says".to_owned();
                let difference = Difference {
                    what: format!("`{value}`"),
                    lanes: lanes.into(),
                    expected,
                    found: "several".to_owned(),
                };
                return Ok(differs(difference, number, &launch, std::iter::empty()));
            }
            Err(unknown @ (Stop::Unknown(_) | Stop::FailedCallee(_))) => return Err(unknown),
            Err(stop) => return Ok(Finding::Unknown(stop.to_string())),
        };
        let Machine { steps, is_unsure, highest_in_lds, .. } = expected.machine;
        let found = second.and_then(|(mut second_launch, memory)| {
            second_launch.garbage = mix(launch.seed, 2);
            // An expansion is long, but not as long as this.
            second_launch.step_limit = steps * if is_unsure { 64 } else { 2000 } + 100_000;
            // A random index may lead outside the variables.
            if highest_in_lds >= self.before.entry.function.info.lds_bytes.max(1).into() {
                second_launch.limits.lds_bytes = u64::MAX;
            }
            run(&self.result, &second_launch, memory)
        });
        let difference = match found {
            Ok(found) => expected.first_difference(&found, &Vec::from_iter(lanes_of(launch.exec)), self.level),
            Err(unknown @ (Stop::Unknown(_) | Stop::FailedCallee(_))) => return Err(unknown),
            Err(stop) => Some(Difference::in_run("an end", &format!("that {stop}"))),
        };
        Ok(match difference {
            None => Finding::Same,
            Some(_) if is_unsure => {
                Finding::Unknown("a branch or an address depends on an undefined or inexact value".to_owned())
            }
            Some(difference) => differs(difference, number, &launch, expected.wave.frame.inputs_read()),
        })
    }

    fn try_all(&'a self) -> Ran<Finding> {
        let mut so_far = Finding::Unknown("no trial was asked for".to_owned());
        for number in 0..self.options.trials {
            match self.try_once(number)? {
                failure @ Finding::Differs { .. } => return Ok(failure),
                Finding::Unknown(_) if matches!(so_far, Finding::Same) => {}
                finding => so_far = finding,
            }
        }
        Ok(so_far)
    }
}

/// Whether `after` lets out only what `before` allows.
pub fn compare(before: &Code<'_>, after: &Code<'_>, level: Level, options: &CheckOptions) -> Finding {
    let symbols = Symbols::new(before.entry.function, after.entry.function);
    let attempt = || {
        let (mut reference, mut result) = (Executable::new(before, &symbols)?, Executable::new(after, &symbols)?);
        match level {
            Level::Machine => {
                reference.entry.claimed_uniform = claimed_uniform(&before.entry);
                (reference.stands_in, result.stands_in) = (true, true);
            }
            Level::Back => {}
            Level::Source => reference.is_unstructured = true,
        }
        reference.stands_in_for_assembly = level == Level::Machine || after.has_inline_assembly();
        let check = Check { before, after, reference, result, level, options };
        check.try_all()
    };
    attempt().unwrap_or_else(|stop| Finding::Unknown(stop.to_string()))
}
