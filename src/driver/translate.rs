//! Takes the functions of an IR file through the front end.

use std::sync::Arc;
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::analysis::{CfgCache, Divergence, verify};
use crate::driver::options::Error;
use crate::driver::parallel::{self, Slots};
use crate::driver::selector::Selector;
use crate::engine::{Event, Failure, Log};
use crate::front::llvm::IrFile;
use crate::front::{FrontPass, Need, PASSES, Run, Unit};
use crate::mir::module::{Global, Linkage, Module};
use crate::mir::{Function, Refused};
use crate::tables::builtin::condition;
use crate::target::Subtarget;

pub(crate) type Times = IndexMap<&'static str, Duration>;

/// The generic MIR of an IR file.
pub(crate) struct Translation {
    /// As the passes have left it.
    pub module: Module,
    /// One that was refused has no code.
    pub functions: Vec<Function>,
    /// What the rules have done, by each function's symbol.
    pub events: FxHashMap<String, Vec<Event>>,
    pub times: Times,
}

/// What some passes have made of one function.
struct Outcome<'a> {
    function: Function,
    target: Arc<Subtarget<'a>>,
    events: Vec<Event>,
    times: Vec<(&'static str, Duration)>,
}

/// A unit on its way through the passes.
struct Progress<'a> {
    selector: &'a Selector,
    unit: Unit<'a>,
    refused: Vec<Function>,
    events: FxHashMap<String, Vec<Event>>,
    times: Times,
}

impl Selector {
    /// Runs the passes that are needed for `need`.
    pub(crate) fn translate(&self, file: &IrFile<'_>, need: Need, times: Times) -> Result<Translation, Error> {
        let unit = Unit { module: Module::clone(&file.module), functions: Vec::new(), targets: Vec::new() };
        let (refused, events) = Default::default();
        let mut progress = Progress { selector: self, unit, refused, events, times };
        progress.read(file)?;
        progress.run(need)?;
        Ok(progress.finish())
    }

    /// As `translate`, for functions that have been built. One that is refused comes back without its code.
    pub(crate) fn run_front_end(&self, module: Module, functions: Vec<Function>) -> Result<Vec<Function>, Error> {
        let targets = functions.iter().map(|function| self.subtarget(function).map(Arc::new));
        let unit = Unit { targets: targets.collect::<Result<_, _>>()?, module, functions };
        let (refused, events, times) = Default::default();
        let mut progress = Progress { selector: self, unit, refused, events, times };
        progress.run(Need::Speed)?;
        Ok(progress.unit.functions.into_iter().chain(progress.refused).collect())
    }

    fn run_front_passes(&self, mut function: Function, passes: &[FrontPass]) -> Result<Outcome<'_>, Error> {
        let target = Arc::new(self.subtarget(&function)?);
        let mut log = Log { events: self.options.remark_on_success.then(Vec::new), ..Log::default() };
        let (mut graph, divergence, mut times) = (CfgCache::default(), Divergence::default(), Vec::new());
        for pass in passes.iter().filter(|pass| pass.need < Need::Speed || target.has(condition::OPTIMIZING)) {
            let start = Instant::now();
            match pass.run {
                Run::Function(run) if let Err(refusal) = run(&mut function, &target) => {
                    refusal.record(&mut function, &self.tables)
                }
                Run::Rules(run) => {
                    let context = self.context(&target, graph.get(&function), &divergence);
                    run(&mut function, context, &mut log);
                }
                Run::Function(_) | Run::Module(_) => {}
            }
            times.push((pass.name, start.elapsed()));
            if let Some(Failure { line, instruction, cause, .. }) = log.failures.drain(..).next() {
                let cause = cause.unwrap_or_else(|| format!("`{}` has no rule for it", pass.name));
                function.refused =
                    Some(Box::new(Refused { line, instruction: Some(instruction), cause, advice: None }));
            }
            if function.refused.is_some() {
                break;
            }
            if self.options.verify {
                let verdict = verify(&function, &self.tables, graph.get(&function));
                verdict.map_err(|flaw| self.malformed(&function, flaw, &format!(", after `{}`", pass.name)))?;
            }
        }
        Ok(Outcome { function, target, events: log.events.unwrap_or_default(), times })
    }
}

impl<'a> Progress<'a> {
    fn read(&mut self, file: &IrFile<'_>) -> Result<(), Error> {
        let selector = self.selector;
        let read = |index: usize| -> Result<Outcome<'a>, Error> {
            let (start, mut function) = (Instant::now(), file.declared_function(index, &selector.tables));
            function.rule_set = selector.rule_set;
            let target = Arc::new(selector.subtarget(&function)?);
            file.read_body(index, &mut function, &target)?;
            Ok(Outcome { function, target, events: Vec::new(), times: vec![("irtranslator", start.elapsed())] })
        };
        parallel::in_order(selector.options.threads, file.function_count(), read, |outcome| {
            outcome.map(|outcome| self.take_in(outcome))
        })
    }

    fn run(&mut self, need: Need) -> Result<(), Error> {
        let passes: Vec<FrontPass> = PASSES.iter().filter(|pass| pass.need <= need).copied().collect();
        let is_on_module = |pass: &FrontPass| matches!(pass.run, Run::Module(_));
        for run in passes.chunk_by(|a, b| is_on_module(a) == is_on_module(b)) {
            if is_on_module(&run[0]) { self.run_on_module(run) } else { self.run_on_functions(run)? }
        }
        Ok(())
    }

    fn take_in(&mut self, Outcome { function, target, events, times }: Outcome<'a>) {
        times.into_iter().for_each(|(name, time)| *self.times.entry(name).or_default() += time);
        if !events.is_empty() {
            self.events.entry(function.info.symbol.clone()).or_default().extend(events);
        }
        self.keep(function, target);
    }

    fn keep(&mut self, function: Function, target: Arc<Subtarget<'a>>) {
        if function.refused.is_some() {
            return self.refused.push(function.without_code());
        }
        self.unit.functions.push(function);
        self.unit.targets.push(target);
    }

    fn run_on_functions(&mut self, passes: &[FrontPass]) -> Result<(), Error> {
        let (selector, functions) = (self.selector, Slots::new(std::mem::take(&mut self.unit.functions)));
        self.unit.targets.clear();
        let run = |index| selector.run_front_passes(functions.take(index), passes);
        parallel::in_order(selector.options.threads, functions.len(), run, |outcome| {
            outcome.map(|outcome| self.take_in(outcome))
        })
    }

    fn run_on_module(&mut self, passes: &[FrontPass]) {
        for pass in passes.iter().filter(|pass| pass.need < Need::Speed || self.selector.options.optimize) {
            let (start, Run::Module(run)) = (Instant::now(), pass.run) else { continue };
            run(&mut self.unit);
            let (functions, targets) =
                (std::mem::take(&mut self.unit.functions), std::mem::take(&mut self.unit.targets));
            functions.into_iter().zip(targets).for_each(|(function, target)| self.keep(function, target));
            *self.times.entry(pass.name).or_default() += start.elapsed();
        }
        let module = Arc::new(self.unit.module.clone());
        self.unit.functions.iter_mut().for_each(|function| function.info.module = module.clone());
    }

    fn finish(self) -> Translation {
        let Progress { unit: Unit { module, mut functions, .. }, refused, events, times, .. } = self;
        functions.extend(refused);
        // Such a body is there only to be inlined.
        let is_emitted = |global: &Global| global.linkage != Linkage::AvailableExternally;
        functions.retain(|function| module.global(&function.info.symbol).is_some_and(is_emitted));
        functions.sort_by_cached_key(|function| module.globals.get_index_of(&function.info.symbol));
        Translation { module, functions, events, times }
    }
}
