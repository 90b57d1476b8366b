//! The selector: takes one function through the passes.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use crate::analysis::{Cfg, CfgCache, Divergence, uniformity_report};
use crate::analysis::{VerifyError, verify, verify_ssa};
use crate::back::{regalloc, sink};
use crate::driver::natives::NATIVES;
use crate::driver::options::{Error, Options, Pass};
use crate::driver::own_rules;
use crate::driver::remark::Remark;
use crate::emit;
use crate::engine::{Context, Log, Refusal};
use crate::isel::{combine, legalize, regbank, select};
use crate::mir::text::print::inst_text;
use crate::mir::{Function, InstId, Progress};
use crate::tables::builtin::{self, condition};
use crate::tables::{Form, Tables};
use crate::target::{Subtarget, abi};
use crate::target::{TargetChoice, UnknownGpu};

/// A function with no more operands than this, live or dead, gains nothing from being compacted.
const CACHED_OPERANDS: usize = 1 << 14;

/// Rule tables and options, ready for any number of functions on any number of threads.
#[derive(Clone, Debug)]
pub struct Selector {
    pub(crate) tables: Tables,
    pub(crate) choice: TargetChoice,
    pub(crate) options: Options,
    /// A hash of the caller's own rules; 0 without any.
    pub(crate) rule_set: u64,
    /// The one that `compile` works with, made when it is first needed.
    pub(crate) compiler: OnceLock<Box<Selector>>,
}

/// What became of one function.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Selection {
    /// The result; or, if a pass failed, the function as it came in, marked as failed.
    pub function: Function,
    /// Why it failed, and with `Options::remark_on_success` what was done.
    pub remarks: Vec<Remark>,
    /// What `Pass::PrintUniformity` has written.
    pub report: String,
    /// The time of each pass that ran.
    pub(crate) times: Vec<(&'static str, Duration)>,
}

pub(crate) fn check_triple(triple: &str) -> Result<(), Error> {
    let is_ours = triple.is_empty() || triple.split('-').next() == Some("amdgcn") || triple.starts_with("amdgpu");
    if is_ours {
        Ok(())
    } else {
        Err(Error::Target(format!("`{triple}` is another target; wavesel is for `amdgcn`, so use llc")))
    }
}

impl From<UnknownGpu> for Error {
    fn from(UnknownGpu(message): UnknownGpu) -> Error {
        Error::Target(message)
    }
}

impl Selector {
    /// Checks the options, and compiles `Options::rules` if there are any.
    pub fn new(options: &Options) -> Result<Selector, Error> {
        let tables = if options.rules.is_empty() { builtin::tables() } else { own_rules::compile(&options.rules)? };
        options.triple.as_deref().map(check_triple).transpose()?;
        options.gpu.as_deref().map(|name| tables.gpu(name)).transpose()?;
        tables.check_features(&options.features)?;
        Ok(Selector::with_tables(tables, options.clone()))
    }

    pub(crate) fn with_tables(tables: Tables, options: Options) -> Selector {
        let choice = TargetChoice {
            triple: options.triple.clone(),
            gpu: options.gpu.clone(),
            features: options.features.clone(),
            optimize: options.optimize,
            has_back_end: options.passes.iter().any(|pass| matches!(pass, Pass::BackEnd(_))),
            code_object_version: options.code_object_version,
            ..TargetChoice::default()
        };
        let rule_set =
            options.rules.iter().fold(0, |hash, file| rustc_hash::FxBuildHasher.hash_one((hash, &file.text)) | 1);
        Selector { tables, choice, options, rule_set, compiler: OnceLock::new() }
    }

    /// Runs the passes on a copy of `function`.
    pub fn select(&self, function: &Function) -> Result<Selection, Error> {
        self.owns(function)?;
        let cfg = Cfg::new(function);
        verify(function, &self.tables, &cfg).map_err(|error| self.malformed(function, error, ""))?;
        self.run(function, cfg, &self.options.passes)
    }

    /// Own rules add opcodes, which mean nothing to a selector without them.
    pub(crate) fn owns(&self, function: &Function) -> Result<(), Error> {
        let cause = || "it comes from a selector with other rules".to_owned();
        if [0, self.rule_set].contains(&function.rule_set) {
            Ok(())
        } else {
            Err(Error::Misuse { function: function.name.clone(), cause: cause() })
        }
    }

    pub(crate) fn subtarget(&self, function: &Function) -> Result<Subtarget<'_>, Error> {
        self.owns(function)?;
        Ok(self.choice.subtarget(&self.tables, &function.info)?)
    }

    /// The function as its text must have it.
    pub(crate) fn for_text<'f>(&self, function: &'f Function) -> Result<Cow<'f, Function>, Error> {
        let Progress { legalized, selected, failed, .. } = function.progress;
        let mut ready: Cow<'f, Function> = Cow::Borrowed(function);
        if legalized && !selected && !failed && !self.options.passes.is_empty() {
            select::classes::class_early_instructions(ready.to_mut(), &self.subtarget(function)?);
        }
        Ok(ready)
    }

    pub(crate) fn malformed(&self, function: &Function, VerifyError { inst, cause }: VerifyError, when: &str) -> Error {
        Error::Malformed {
            function: function.name.clone(),
            instruction: inst_text(function, &self.tables, inst),
            cause: cause + when,
        }
    }

    pub(crate) fn context<'a>(
        &self,
        target: &'a Subtarget<'a>,
        cfg: &'a Cfg,
        divergence: &'a Divergence,
    ) -> Context<'a> {
        let verifies_rules = self.options.verify || !self.options.rules.is_empty();
        Context { target, cfg, divergence, natives: NATIVES, verifies_rules }
    }

    /// Runs passes on a function that has been verified.
    pub(crate) fn run(&self, input: &Function, cfg: Cfg, passes: &[Pass]) -> Result<Selection, Error> {
        self.run_in_place(input.clone(), cfg, passes, || Ok(input.clone()))
    }

    /// As `run`. After a failure, `original` gives the function as it came in.
    pub(crate) fn run_in_place(
        &self,
        mut function: Function,
        cfg: Cfg,
        passes: &[Pass],
        original: impl Fn() -> Result<Function, Error>,
    ) -> Result<Selection, Error> {
        let _span = tracing::info_span!("function", name = function.name).entered();
        let mut clock = Instant::now();
        let target: Subtarget<'_> = self.subtarget(&function)?;
        let has_work = !function.progress.failed && !function.layout.is_empty();
        if has_work && passes.iter().any(|pass| matches!(pass, Pass::Legalize | Pass::Select)) {
            let refusal = |cause| Error::Target(format!("the kernel `{}` {cause}", function.name));
            abi::check_kernel_inputs(&function, &target).map_err(refusal)?;
        }
        if passes.iter().any(|pass| matches!(pass, Pass::BackEnd(_))) {
            emit::check_gpu(&self.choice, &function.info, &target).map_err(Error::Target)?;
            // Selected code from elsewhere has not had to be in SSA form so far.
            if has_work && function.progress.selected && function.progress.last_back_pass.is_none() {
                let verdict = verify_ssa(&function, &self.tables, &cfg);
                verdict.map_err(|error| self.malformed(&function, error, ", but the back end needs SSA form"))?;
            }
        }
        function.rule_set = self.rule_set;
        let mut log = Log { events: self.options.remark_on_success.then(Vec::new), ..Log::default() };
        let (mut remarks, mut times) = (Vec::new(), Vec::with_capacity(passes.len()));
        let mut cfg_cache = CfgCache::from(cfg);
        let mut compact_size = function.operands.len();
        for &pass in passes.iter().filter(|_| has_work) {
            if function.operands.len() > CACHED_OPERANDS.max(compact_size + compact_size / 4) {
                function.compact();
                compact_size = function.operands.len();
            }
            let _span = tracing::debug_span!("stage", name = pass.name()).entered();
            let cfg = cfg_cache.get(&function);
            let divergence = Divergence::default();
            let context = self.context(&target, cfg, &divergence);
            let unallocated = (self.options.verify && pass.name() == "regalloc").then(|| function.clone());
            let refusal = run_pass(pass, &mut function, context, &mut log, &self.options.passes).err();
            tracing::debug!(instructions = function.insts.len(), failures = log.failures.len(), "done");
            times.push((pass.name(), std::mem::replace(&mut clock, Instant::now()).elapsed()));
            let has_failed = refusal.is_some() || !log.failures.is_empty();
            let reporter = self.reporter(&function, &target);
            remarks.extend(log.events.iter_mut().flat_map(std::mem::take).map(|event| reporter.event_of(pass, event)));
            remarks.extend(log.failures.drain(..).map(|failure| reporter.failure(failure)));
            remarks.extend(refusal.map(|refusal| reporter.back_end_refusal(&function, pass.name(), refusal)));
            if has_failed {
                function = original()?;
                function.progress.failed = true;
                break;
            }
            if self.options.verify {
                self.verify_after(pass, &function, cfg_cache.get(&function))?;
            }
            if let Some(unallocated) = unallocated {
                self.verify_allocation(&unallocated, &function, &target)?;
            }
        }
        if !function.progress.failed {
            abi::record_padding(&mut function.info, &target);
        }
        remarks.extend(function.refused.iter().map(|why| self.reporter(&function, &target).refusal(why)));
        Ok(Selection { function, remarks, report: log.report, times })
    }

    fn verify_allocation(&self, before: &Function, after: &Function, target: &Subtarget<'_>) -> Result<(), Error> {
        regalloc::check::check(before, after, target).map_err(|error| {
            let holder = if after.insts.contains_key(error.inst) { after } else { before };
            self.malformed(holder, error, ", after `regalloc`")
        })
    }

    fn verify_after(&self, pass: Pass, function: &Function, cfg: &Cfg) -> Result<(), Error> {
        let must_be_ssa = matches!(pass, Pass::BackEnd(_)) && !function.progress.allocated;
        let verdict =
            if must_be_ssa { verify_ssa(function, &self.tables, cfg) } else { verify(function, &self.tables, cfg) };
        verdict.map_err(|error| self.malformed(function, error, &format!(", after `{}`", pass.name())))
    }
}

/// Hand-written MIR need not say that it is selected.
fn enter_back_end(function: &mut Function, target: &Subtarget<'_>) -> Result<(), Refusal> {
    if !function.progress.selected {
        let is_generic = |inst: &InstId| target.tables[function[*inst].opcode].form() == Form::Generic;
        if let Some(inst) = function.all_insts().find(is_generic) {
            return Err(Refusal::at(inst, "the back end takes only selected code"));
        }
        function.progress.selected = true;
    }
    Ok(())
}

fn run_pass(
    pass: Pass,
    function: &mut Function,
    context: Context<'_>,
    log: &mut Log,
    pipeline: &[Pass],
) -> Result<(), Refusal> {
    let Context { target, cfg, .. } = context;
    match pass {
        Pass::BackEnd(pass) if pass.row().optimizes && !target.has(condition::OPTIMIZING) => {}
        Pass::BackEnd(pass) => {
            enter_back_end(function, target)?;
            (pass.row().run)(function, context, log)?;
            function.progress.last_back_pass = Some(pass.row().name);
        }
        Pass::Sink => sink::run(function, target, cfg),
        Pass::PrintUniformity => log.report += &uniformity_report(function, target, cfg),
        _ if function.progress.selected => {}
        Pass::Simplify if function.progress.legalized => {}
        Pass::Simplify => crate::front::simplify::values(function, context, log),
        Pass::Legalize => {
            legalize::run(function, context, log);
            function.progress.legalized = true;
        }
        Pass::Combine if !target.has(condition::OPTIMIZING) || function.progress.banks_selected => {}
        Pass::Combine => combine::run(function, context, log),
        Pass::RegBank => {
            regbank::run(function, context, log, pipeline.contains(&Pass::Select));
            function.progress.banks_selected = true;
        }
        Pass::Select => {
            select::run(function, context, log);
            abi::record_frame(function, target);
            abi::record_padding(&mut function.info, target);
            function.progress.selected = true;
        }
    }
    Ok(())
}
