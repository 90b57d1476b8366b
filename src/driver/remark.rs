//! What wavesel tells its user about a function.

use std::fmt;

use crate::driver::options::Pass;
use crate::driver::selector::Selector;
use crate::engine::{Event, Failure, NearMiss, Refusal, describe_condition};
use crate::mir::{Function, FunctionInfo, Refused};
use crate::tables::source::snippet;
use crate::tables::{ConditionId, RuleId, Stage, Tables};
use crate::target::Subtarget;

/// The three kinds of remark that LLVM has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RemarkKind {
    /// An instruction could not be handled, so its function failed.
    Missed,
    /// A rule was applied.
    Passed,
    /// The code has a cost worth knowing of.
    Analysis,
}

/// A rule, and what it has to do with a remark.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RuleNote {
    /// The rule's name; `name#2` is the second row of `name`.
    pub name: String,
    /// Where it is written, as `file.td:line`.
    pub place: String,
    /// The condition that kept it from matching; empty if it matched.
    pub reason: String,
}

/// A place in the input.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InputPlace {
    /// The name of the file.
    pub file: String,
    /// The column of the instruction, counted from 1.
    pub column: u32,
    /// The whole line.
    pub text: String,
}

/// One thing that a stage has to say of one instruction.
///
/// `Display` gives llc's line, and under it the explanation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Remark {
    /// Whether it tells of a failure, a rule or a cost.
    pub kind: RemarkKind,
    /// The stage that made it.
    pub stage: Stage,
    /// What `-pass-remarks-missed` and its like match against: the name of the stage, or of the back end's pass.
    pub pass: &'static str,
    /// A fixed word for tools: `GISelFailure`, `RuleApplied`, or the name of a cost, such as `waterfall`.
    pub name: &'static str,
    /// The name of the function.
    pub function: String,
    /// The GPU that the function is for.
    pub gpu: String,
    /// One sentence. For a failure it is llc's, such as `cannot select: ...`.
    pub message: String,
    /// The input's line that it concerns. In a function from the builder, the instruction's number.
    pub line: u32,
    /// Where that line is, if the function was read from text.
    pub input: Option<InputPlace>,
    /// `file:line:column` in the program's source, if there is debug information.
    pub source_location: Option<String>,
    /// The rule applied, or for a failure the rules that came nearest to matching.
    pub rules: Vec<RuleNote>,
    /// The rules that made the failed instruction from the input's, outermost first.
    pub expansion: Vec<RuleNote>,
    /// Why it failed, unless that is just that no rule matched.
    pub cause: Option<String>,
    /// What to do next.
    pub help: Option<String>,
}

impl Stage {
    /// The name that `-pass-remarks-missed` and its like match against.
    pub fn pass_name(self) -> &'static str {
        match self {
            Stage::Legalize => "gisel-legalize",
            Stage::Combine => "gisel-combine",
            Stage::RegBank => "gisel-regbankselect",
            Stage::Select => "gisel-select",
            Stage::Simplify => "gisel-simplify",
            Stage::Expand => "gisel-irtranslator",
            Stage::BackEnd => "back-end",
        }
    }
}

impl Remark {
    /// One that has no place and no notes.
    pub(crate) fn plain(
        kind: RemarkKind,
        stage: Stage,
        name: &'static str,
        function: &str,
        gpu: &str,
        message: String,
    ) -> Remark {
        let (function, gpu, pass) = (function.to_owned(), gpu.to_owned(), stage.pass_name());
        let (line, input, source_location, rules, expansion, cause, help) = Default::default();
        Remark {
            kind,
            stage,
            pass,
            name,
            function,
            gpu,
            message,
            line,
            input,
            source_location,
            rules,
            expansion,
            cause,
            help,
        }
    }
}

pub(crate) fn rule_note(tables: &Tables, rule: RuleId, reason: String) -> RuleNote {
    RuleNote { name: tables.name(tables[rule].name).to_owned(), place: tables.place_name(tables[rule].at), reason }
}

/// Makes the remarks of one function.
pub(crate) struct Reporter<'a> {
    pub function: &'a str,
    pub info: &'a FunctionInfo,
    pub target: &'a Subtarget<'a>,
    pub choice: &'a crate::target::TargetChoice,
}

impl Selector {
    pub(crate) fn reporter<'a>(&'a self, function: &'a Function, target: &'a Subtarget<'a>) -> Reporter<'a> {
        Reporter { function: &function.name, info: &function.info, target, choice: &self.choice }
    }
}

impl Reporter<'_> {
    fn remark(&self, kind: RemarkKind, stage: Stage, name: &'static str, line: u32, message: String) -> Remark {
        let source_location = self.info.module.source_location(line).map(str::to_owned);
        Remark { line, source_location, ..Remark::plain(kind, stage, name, self.function, self.target.gpu, message) }
    }

    pub fn event(&self, event: Event) -> Remark {
        match event {
            Event::Cost { stage, line, name, message } => self.remark(RemarkKind::Analysis, stage, name, line, message),
            Event::Applied { stage, line, rule, instruction } => {
                let note: RuleNote = rule_note(self.target.tables, rule, String::new());
                let message = format!("applied `{}` ({}) to: {instruction}", note.name, note.place);
                Remark { rules: vec![note], ..self.remark(RemarkKind::Passed, stage, "RuleApplied", line, message) }
            }
        }
    }

    /// The passes of the back end share one stage, so their remarks go by their own names.
    pub fn event_of(&self, pass: Pass, event: Event) -> Remark {
        let remark = self.event(event);
        if let Pass::BackEnd(_) = pass { Remark { pass: pass.name(), ..remark } } else { remark }
    }

    pub fn failure(&self, failure: Failure) -> Remark {
        let tables = self.target.tables;
        let opening = match failure.stage {
            Stage::Legalize => "unable to legalize instruction",
            Stage::Combine => "unable to combine",
            Stage::RegBank => "unable to map instruction",
            Stage::Select => "cannot select",
            Stage::Simplify => "unable to simplify",
            Stage::Expand => "unable to expand",
            Stage::BackEnd => "unable to finish",
        };
        let note = |NearMiss { rule, reason, unmet }: &NearMiss| {
            rule_note(tables, *rule, unmet.map_or_else(|| reason.clone(), |unmet| self.lack(unmet)))
        };
        let help: Option<String> = match failure.nearest.first() {
            _ if failure.cause.is_some() => None,
            None => failure.advice.as_ref().map(|advice| advice.help.clone()),
            Some(NearMiss { unmet: Some(_), .. }) => {
                Some("choose a GPU that has it with `-mcpu`, or avoid this instruction".to_owned())
            }
            Some(miss) if tables[miss.rule].is_disabled.get() => {
                Some("remove the `Disable` record, or add a rule in its place".to_owned())
            }
            _ => Some("add a rule with `--rules FILE`; see docs/debugging.md".to_owned()),
        };
        Remark {
            rules: failure.nearest.iter().map(note).collect(),
            expansion: failure.through.iter().map(|rule| rule_note(tables, *rule, String::new())).collect(),
            cause: failure.cause.or(failure.advice.map(|advice| advice.cause)),
            help,
            ..self.remark(
                RemarkKind::Missed,
                failure.stage,
                "GISelFailure",
                failure.line,
                format!("{opening}: {}", failure.instruction),
            )
        }
    }

    pub fn refusal(&self, Refused { line, instruction, cause, advice }: &Refused) -> Remark {
        let message = format!("unable to translate: {cause}");
        let stop = instruction.as_ref().map(|text| format!("it stopped at `{text}`"));
        Remark {
            cause: stop.or(advice.as_ref().map(|advice| advice.cause.clone())),
            help: advice.as_ref().map(|advice| advice.help.clone()),
            ..self.remark(RemarkKind::Missed, Stage::Expand, "GISelFailure", *line, message)
        }
    }

    /// Why `pass` of the back end cannot take `function`.
    pub fn back_end_refusal(&self, function: &Function, pass: &'static str, refusal: Refusal) -> Remark {
        let Refused { line, instruction, cause, .. } = refusal.locate(function, self.target.tables);
        let place = instruction.map(|text| format!(" at `{text}`")).unwrap_or_default();
        Remark {
            pass,
            cause: Some(format!("`{pass}` stopped{place}")),
            ..self.remark(
                RemarkKind::Missed,
                Stage::BackEnd,
                "BackEndFailure",
                line,
                format!("unable to finish: {cause}"),
            )
        }
    }

    /// Says what the function's GPU lacks, and which GPU has it.
    fn lack(&self, needs: ConditionId) -> String {
        let tables = self.target.tables;
        let mut info = self.info.clone();
        let names = || tables.gpus.iter().filter(|gpu| !gpu.is_alias.get()).map(|gpu| tables.name(gpu.name));
        let later = names().skip_while(|name| *name != self.target.gpu);
        let provider: Option<&str> = later.chain(names()).find(|name| {
            std::sync::Arc::make_mut(&mut info.attributes).set("target-cpu", name);
            self.choice.subtarget(tables, &info).is_ok_and(|other| other.has(needs))
        });
        let what = describe_condition(tables, needs);
        provider.map_or_else(
            || format!("it needs {what}"),
            |other| format!("it needs {what}, which {} lacks; {other} has it", self.target.gpu),
        )
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let location = self.source_location.as_deref().unwrap_or("<unknown>:0:0");
        write!(out, "remark: {location}: {}", self.message)?;
        // The first line of that report names the kernel.
        if self.pass != super::resource_usage::PASS {
            write!(out, " (in function: {})", self.function)?;
        }
        if let Some(InputPlace { file, column, text }) = self.input.as_ref().filter(|_| self.kind != RemarkKind::Passed)
        {
            let margin = " ".repeat(self.line.to_string().len());
            write!(
                out,
                "\n{margin}--> {file}:{}:{column}\n{}",
                self.line,
                snippet(self.line, *column, text.trim().chars().count(), text)
            )?;
        }
        if self.kind != RemarkKind::Missed {
            return Ok(());
        }
        write!(out, "\n  = note: the GPU is {}", self.gpu)?;
        if let Some(cause) = &self.cause {
            write!(out, "\n  = note: {cause}")?;
        }
        const SHOWN: usize = 8;
        for rule in self.expansion.iter().take(SHOWN) {
            write!(
                out,
                "\n  = note: it comes from the marked instruction, through rule `{}` ({})",
                rule.name, rule.place
            )?;
        }
        for rule in &self.rules {
            write!(out, "\n  = note: rule `{}` ({}): {}", rule.name, rule.place, rule.reason)?;
        }
        self.help.iter().try_for_each(|help| write!(out, "\n  = help: {help}"))
    }
}
