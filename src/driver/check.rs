//! Has the simulator check what the passes make of a function.

use std::fmt;

use crate::analysis::Cfg;
use crate::driver::options::{Error, Pass};
use crate::driver::remark::RemarkKind;
use crate::driver::selector::{Selection, Selector};
use crate::front::Need;
use crate::mir::Function;
use crate::sim::{self, CheckOptions, Code, Difference, Finding, Level, Stage, TargetFunction};

/// What a check found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// At least one trial ran to its end, and none showed a difference.
    Passed,
    /// The two functions differ.
    Failed(Box<Mismatch>),
    /// Nothing is known, for the reason given.
    NotChecked(String),
}

/// What the check of a file found for one of its functions.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Checked {
    /// The name of the function.
    pub function: String,
    /// What was found.
    pub verdict: Verdict,
    /// Whether there was a result to check.
    pub is_selected: bool,
    /// For LLVM IR that passed from the legalizer on: why the front end's part could not be checked.
    pub front_end_not_checked: Option<String>,
    /// For a function that passed up to selection: why the back end's part could not be checked.
    pub back_end_not_checked: Option<String>,
}

/// A value that differs between a function and what was made of it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mismatch {
    /// Which value it is.
    pub what: String,
    /// The lanes in which it differs. The values shown are those of the first.
    pub lanes: Vec<u32>,
    /// The input's value, in hexadecimal, with `?` for undefined digits.
    pub expected: String,
    /// The result's value.
    pub found: String,
    /// The trial, `exec`, and the registers that the function read.
    pub inputs: String,
    /// The first pass whose result differs, unless the result came from elsewhere or the fault is the front end's.
    pub pass: Option<Pass>,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} differs", self.what)?;
        let lanes: Vec<String> = self.lanes.iter().map(u32::to_string).collect();
        match lanes.len() {
            0 => {}
            1 => write!(out, " in lane {}", lanes[0])?,
            _ => write!(out, " in lanes {}", lanes.join(", "))?,
        }
        write!(out, "\n  expected {}\n     found {}\n  inputs: {}", self.expected, self.found, self.inputs)?;
        self.pass.iter().try_for_each(|pass| write!(out, "\n  first wrong after: {}", pass.name()))
    }
}

impl Checked {
    fn new(function: &Function, verdict: Verdict, is_selected: bool) -> Checked {
        Checked {
            function: function.name.clone(),
            verdict,
            is_selected,
            front_end_not_checked: None,
            back_end_not_checked: None,
        }
    }
}

fn find<'a>(functions: &'a [Function], name: &str) -> Option<&'a Function> {
    functions.iter().find(|function| function.name == name)
}

impl From<Finding> for Verdict {
    fn from(finding: Finding) -> Verdict {
        match finding {
            Finding::Same => Verdict::Passed,
            Finding::Unknown(reason) => Verdict::NotChecked(reason),
            Finding::Differs { difference: Difference { what, lanes, expected, found }, inputs } => {
                Verdict::Failed(Box::new(Mismatch { what, lanes, expected, found, inputs, pass: None }))
            }
        }
    }
}

fn failure_of(selection: &Selection) -> Option<Verdict> {
    let failure = selection.remarks.iter().find(|remark| remark.kind == RemarkKind::Missed)?;
    Some(Verdict::NotChecked(failure.message.clone()))
}

/// A function, and the functions of its module at the same stage.
#[derive(Clone, Copy)]
struct InModule<'a> {
    function: &'a Function,
    module: &'a [Function],
}

impl<'a> InModule<'a> {
    fn alone(function: &'a Function) -> InModule<'a> {
        InModule { function, module: &[] }
    }
}

impl Selector {
    /// The passes ahead of the back end's first, and the rest.
    pub(super) fn split_passes(&self) -> (&[Pass], &[Pass]) {
        let passes = &self.options.passes;
        passes.split_at(passes.iter().take_while(|pass| !matches!(pass, Pass::BackEnd(_))).count())
    }

    fn run_passes(&self, function: &Function, passes: &[Pass]) -> Result<Selection, Error> {
        self.run(function, Cfg::new(function), passes)
    }

    fn run_on_all(&self, functions: &[Function], passes: &[Pass]) -> Result<Vec<Function>, Error> {
        functions.iter().map(|function| Ok(self.run_passes(function, passes)?.function)).collect()
    }

    fn compare_in_modules(
        &self,
        [before, after]: [InModule<'_>; 2],
        level: Level,
        options: &CheckOptions,
    ) -> Result<Verdict, Error> {
        let [before, after] = [before, after].map(|own| self.code(own.function, own.module));
        Ok(sim::compare(&before?, &after?, level, options).into())
    }

    /// Simulates `function`, and what the passes make of it, and compares all that either lets out.
    pub fn check(&self, function: &Function, options: &CheckOptions) -> Result<Verdict, Error> {
        let checked = self.check_module(std::slice::from_ref(function), None, options)?.swap_remove(0);
        Ok(checked.back_end_not_checked.map_or(checked.verdict, Verdict::NotChecked))
    }

    /// Checks the passes ahead of the back end, which leave a function's frame and registers as they are.
    fn check_selection(&self, input: &Function, options: &CheckOptions) -> Result<Verdict, Error> {
        let passes = self.split_passes().0;
        let verdict_after =
            |count: usize| self.compare(input, &self.run_passes(input, &passes[..count])?.function, options);
        let mut verdict = verdict_after(passes.len())?;
        if let Verdict::Failed(mismatch) = &mut verdict {
            for count in 1..=passes.len() {
                if count == passes.len() || matches!(verdict_after(count)?, Verdict::Failed(_)) {
                    mismatch.pass = Some(passes[count - 1]);
                    break;
                }
            }
        }
        Ok(verdict)
    }

    /// The first of the back end's passes after which the function at `index` differs from `reference`, unless it already
    /// does when it is selected.
    fn first_wrong_back_pass(
        &self,
        reference: InModule<'_>,
        functions: &[Function],
        index: usize,
        level: Level,
        options: &CheckOptions,
    ) -> Result<Option<Pass>, Error> {
        let (selection, back_end) = self.split_passes();
        let (mut module, mut last) = (self.run_on_all(functions, selection)?, None);
        for pass in back_end {
            let result = InModule { function: &module[index], module: &module };
            if matches!(self.compare_in_modules([reference, result], level, options)?, Verdict::Failed(_)) {
                break;
            }
            (module, last) = (self.run_on_all(&module, &[*pass])?, Some(*pass));
        }
        Ok(last)
    }

    /// As `check`, for a result from anywhere.
    pub fn compare(&self, function: &Function, result: &Function, options: &CheckOptions) -> Result<Verdict, Error> {
        self.owns(result)?;
        if result.progress.failed {
            return Ok(Verdict::NotChecked("the result is marked `failedISel`".to_owned()));
        }
        if result.progress.last_back_pass.is_some() || Stage::of(result) > Stage::Virtual {
            return self.compare_in_modules([function, result].map(InModule::alone), Level::Back, options);
        }
        let entry = TargetFunction { function: result, target: self.subtarget(function)? };
        let after = Code { entry, callees: Vec::new(), image: None };
        Ok(sim::compare(&self.code(function, &[])?, &after, Level::Machine, options).into())
    }

    /// Compares a function of LLVM IR, as it was translated, with its result. Each runs the callees of its own module.
    fn compare_with_source(
        &self,
        result: InModule<'_>,
        sources: &[Function],
        options: &CheckOptions,
    ) -> Result<Verdict, Error> {
        match find(sources, &result.function.name).filter(|source| source.refused.is_none()) {
            Some(function) => {
                self.compare_in_modules([InModule { function, module: sources }, result], Level::Source, options)
            }
            None => Ok(Verdict::NotChecked("it cannot be translated without the optimizing passes".to_owned())),
        }
    }

    /// `sources` are the functions without the front end's optimizing passes, if they come from LLVM IR.
    fn check_module(
        &self,
        functions: &[Function],
        sources: Option<&[Function]>,
        options: &CheckOptions,
    ) -> Result<Vec<Checked>, Error> {
        let (mut failures, mut results) = (Vec::new(), Vec::new());
        for function in functions {
            let selection = self.select(function)?;
            failures.push(failure_of(&selection));
            results.push(selection.function);
        }
        let check = |(index, failure): (usize, Option<Verdict>)| {
            let (input, result) = (&functions[index], InModule { function: &results[index], module: &results });
            if let Some(verdict) = failure {
                return Ok(Checked::new(input, verdict, !result.function.progress.failed));
            }
            let mut checked = Checked::new(input, self.check_selection(input, options)?, !input.progress.failed);
            if !checked.is_selected || matches!(checked.verdict, Verdict::Failed(_)) {
                return Ok(checked);
            }
            // The whole way from the IR; or else, from the input of selection.
            let (mut reference, mut level) = (InModule { function: input, module: functions }, Level::Back);
            let mut whole = sources.map(|sources| self.compare_with_source(result, sources, options)).transpose()?;
            if let Some(Verdict::NotChecked(reason)) = &whole {
                checked.front_end_not_checked = Some(reason.clone()).filter(|_| checked.verdict == Verdict::Passed);
            }
            match (&whole, sources.and_then(|module| Some(InModule { function: find(module, &input.name)?, module }))) {
                (Some(Verdict::Passed | Verdict::Failed(_)), Some(source)) => {
                    (reference, level) = (source, Level::Source)
                }
                _ if self.split_passes().1.is_empty() => return Ok(checked),
                _ => whole = Some(self.compare_in_modules([reference, result], level, options)?),
            }
            match whole {
                Some(Verdict::Failed(mut mismatch)) => {
                    mismatch.pass = self.first_wrong_back_pass(reference, functions, index, level, options)?;
                    checked.verdict = Verdict::Failed(mismatch);
                }
                Some(Verdict::NotChecked(reason)) if checked.verdict == Verdict::Passed => {
                    checked.back_end_not_checked = Some(reason)
                }
                verdict => checked.verdict = verdict.unwrap_or(checked.verdict),
            }
            Ok(checked)
        };
        failures.into_iter().enumerate().map(check).collect()
    }

    /// Checks each function of a file. For LLVM IR that covers the front end's passes, and the callees in the file.
    pub fn check_file(&self, name: &str, text: &str, options: &CheckOptions) -> Result<Vec<Checked>, Error> {
        let sources = self.is_ir(text).then(|| self.read_for(name, text, Need::Abi)).transpose()?;
        self.check_module(&self.read(name, text)?, sources.as_deref(), options)
    }

    /// As `check_file`, for results from anywhere.
    pub fn compare_file(
        &self,
        name: &str,
        text: &str,
        results: &[Function],
        options: &CheckOptions,
    ) -> Result<Vec<Checked>, Error> {
        let functions = self.read_for(name, text, Need::Abi)?;
        let check = |function: &Function| {
            let Some(result) = find(results, &function.name) else {
                return Ok(Checked::new(function, Verdict::NotChecked("the other file lacks it".to_owned()), false));
            };
            let verdict = match self.is_ir(text) && !result.progress.failed {
                true => {
                    self.compare_with_source(InModule { function: result, module: results }, &functions, options)?
                }
                false => self.compare(function, result, options)?,
            };
            Ok(Checked::new(function, verdict, !result.progress.failed))
        };
        functions.iter().map(check).collect()
    }
}
