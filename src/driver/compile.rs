//! Takes a module all the way to machine code.
//!
//! Each function goes from its text to its bytes on one thread, and is dropped there. What is left of them is joined in
//! their order, so the result is the same for any number of threads.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::driver::options::{Error, Options, Pass};
use crate::driver::parallel;
use crate::driver::remark::{Remark, RemarkKind};
use crate::driver::selector::{Selection, Selector};
use crate::driver::translate::Times;
use crate::emit::{CodeObject, EncodedFunction, KernelInfo, TargetId, label_prefix};
use crate::engine::Refusal;
use crate::front::Need;
use crate::front::llvm::Purpose;
use crate::mir::module::{Global, GlobalKind, Initializer, Module};
use crate::mir::{Function, FunctionInfo};
use crate::tables::builtin::constant;

/// The form of machine code, as `-filetype`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FileType {
    /// Text that `llvm-mc` takes.
    Assembly,
    /// A relocatable ELF object, for a linker.
    Object,
    /// A linked code object, for `hipModuleLoadData` or HSA. An undefined symbol is an error.
    Loadable,
}

/// A module as machine code.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Compiled {
    /// The file.
    pub bytes: Vec<u8>,
    /// The code as text: for `FileType::Assembly`, and for any type with `Options::keep_assembly`.
    pub assembly: Option<String>,
    /// In the module's order.
    pub kernels: Vec<KernelInfo>,
    /// With `Options::remark_on_success`, what was done and what it costs.
    pub remarks: Vec<Remark>,
    /// The time spent on each phase, summed over the threads.
    pub times: Vec<(&'static str, Duration)>,
}

/// What has become of one function.
struct Outcome<'a> {
    /// `None` if it has failed.
    encoded: Option<EncodedFunction<'a>>,
    remarks: Vec<Remark>,
    times: Vec<(&'static str, Duration)>,
}

/// The functions to compile, and the module that they belong to.
struct Workload<'a> {
    module: &'a Arc<Module>,
    count: usize,
    /// Takes the function of this number through the passes.
    finish: &'a (dyn Fn(usize) -> Result<Selection, Error> + Sync),
    /// Adds their places in the input to further remarks.
    locate: &'a (dyn Fn(&mut [Remark]) + Sync),
    times: Times,
}

/// Whether it gives an object code or data under its name.
fn is_definition(global: &Global) -> bool {
    match &global.kind {
        GlobalKind::Function(declaration) => declaration.is_defined,
        GlobalKind::Variable(_) if i64::from(global.space) == constant::LOCAL_SPACE => false,
        GlobalKind::Variable(variable) => !matches!(variable.initializer, Initializer::External),
        GlobalKind::Alias { .. } => true,
    }
}

/// One module with the globals of all these functions' modules.
fn joint_module(functions: &[Function]) -> Result<Arc<Module>, Error> {
    let Some(first) = functions.first() else { return Ok(Arc::default()) };
    let mut joint = first.info.module.clone();
    let mut seen = rustc_hash::FxHashSet::from_iter([Arc::as_ptr(&first.info.module)]);
    for function in functions.iter().filter(|function| seen.insert(Arc::as_ptr(&function.info.module))) {
        let (joint, other) = (Arc::make_mut(&mut joint), &function.info.module);
        joint.assembly.extend(other.assembly.iter().cloned());
        for (symbol, global) in &other.globals {
            match joint.globals.get(symbol) {
                Some(known) if is_definition(known) && is_definition(global) => {
                    let cause = format!("its module defines `{symbol}`, and so does that of an earlier function");
                    return Err(Error::Misuse { function: function.name.clone(), cause });
                }
                Some(known) if is_definition(known) => {}
                _ => _ = joint.globals.insert(symbol.clone(), global.clone()),
            }
        }
    }
    Ok(joint)
}

impl Selector {
    /// Compiles LLVM IR or MIR to machine code. `name` is for messages.
    ///
    /// It runs `Options::passes`, and then all that follow the last of them in `Pass::all`. If neither the options nor
    /// the text has a triple, it is `amdgcn-amd-amdhsa`. If any function fails, the error is `Error::Compilation`.
    pub fn compile(&self, name: &str, text: &str, file_type: FileType) -> Result<Compiled, Error> {
        let compiler = self.compiler();
        let mut input = compiler.open(name, text, Purpose::Simulation, Need::Speed)?;
        let times = std::mem::take(&mut input.times);
        let finish = |index| compiler.run_function(&input, index);
        let locate = |remarks: &mut [Remark]| input.locate(remarks);
        let workload =
            Workload { module: &input.module, count: input.function_count(), finish: &finish, locate: &locate, times };
        compiler.compile_workload(workload, file_type)
    }

    /// As `compile`, for functions that have been built or read. The object gets the variables of their modules too.
    pub fn compile_functions(&self, functions: &[Function], file_type: FileType) -> Result<Compiled, Error> {
        let compiler = self.compiler();
        let finish = |index: usize| compiler.select(&functions[index]);
        let module = &joint_module(functions)?;
        let workload =
            Workload { module, count: functions.len(), finish: &finish, locate: &|_| {}, times: Times::new() };
        compiler.compile_workload(workload, file_type)
    }

    /// This selector, with its passes continued to the end.
    fn compiler(&self) -> &Selector {
        self.compiler.get_or_init(|| {
            let mut passes = self.options.passes.clone();
            if let Some(last) = passes.iter().rev().find_map(|own| Pass::all().position(|pass| pass == *own)) {
                passes.extend(Pass::all().skip(last + 1));
            }
            let mut compiler = Selector::with_tables(self.tables.clone(), Options { passes, ..self.options.clone() });
            compiler.choice.default_triple = "amdgcn-amd-amdhsa";
            Box::new(compiler)
        })
    }

    fn compile_function(
        &self,
        workload: &Workload<'_>,
        index: usize,
        labels: Option<&str>,
    ) -> Result<Outcome<'_>, Error> {
        let Selection { function, mut remarks, mut times, .. } = (workload.finish)(index)?;
        let (start, target) = (Instant::now(), self.subtarget(&function)?);
        let has_remark = remarks.iter().any(|remark| remark.kind == RemarkKind::Missed);
        let labels = labels.map(|prefix| format!("{prefix}BB{index}_"));
        let encoded = match function.progress.failed {
            true if has_remark => return Ok(Outcome { encoded: None, remarks, times }),
            true => Err(Refusal::of_function("it is marked `failedISel`")),
            false if function.layout.is_empty() => Err(Refusal::of_function("it has no code")),
            false => EncodedFunction::new(&function, target, labels.as_deref()),
        };
        times.push(("encode", start.elapsed()));
        match encoded {
            Ok(encoded) => Ok(Outcome { encoded: Some(encoded), remarks, times }),
            Err(refusal) => {
                let target = self.subtarget(&function)?;
                let mut remark = [self.reporter(&function, &target).back_end_refusal(&function, "encode", refusal)];
                (workload.locate)(&mut remark);
                remarks.extend(remark);
                Ok(Outcome { encoded: None, remarks, times })
            }
        }
    }

    /// Facts of no function in particular, for the object's GPU: that of the options, or else of the first function.
    fn object_info(&self, module: &Arc<Module>, functions: &[EncodedFunction<'_>]) -> FunctionInfo {
        let mut info = FunctionInfo { module: module.clone(), ..FunctionInfo::default() };
        if let (None, Some(first)) = (&self.options.gpu, functions.first()) {
            Arc::make_mut(&mut info.attributes).set("target-cpu", first.target.gpu);
        }
        info
    }

    fn target_id(&self, info: &FunctionInfo) -> Result<TargetId<'_>, Error> {
        TargetId::of(&self.choice, info, &self.choice.subtarget(&self.tables, info)?).map_err(Error::Target)
    }

    fn compile_workload(&self, mut workload: Workload<'_>, file_type: FileType) -> Result<Compiled, Error> {
        if self.options.gpu.is_some() {
            // Another runtime's code may fail in many ways, of which this is the one to tell.
            self.target_id(&self.object_info(workload.module, &[]))?;
        }
        let labels =
            (file_type == FileType::Assembly || self.options.keep_assembly).then(|| label_prefix(workload.module));
        let (mut functions, mut remarks, mut times) = (Vec::new(), Vec::new(), std::mem::take(&mut workload.times));
        let compile = |index| self.compile_function(&workload, index, labels.as_deref());
        parallel::in_order(self.options.threads, workload.count, compile, |outcome| {
            let outcome = outcome?;
            functions.extend(outcome.encoded);
            remarks.extend(outcome.remarks);
            outcome.times.into_iter().for_each(|(phase, time)| *times.entry(phase).or_default() += time);
            Ok::<(), Error>(())
        })?;
        if functions.len() < workload.count {
            return Err(Error::Compilation { remarks });
        }

        let start = Instant::now();
        let info = self.object_info(workload.module, &functions);
        let (target, mut target_id) = (self.choice.subtarget(&self.tables, &info)?, self.target_id(&info)?);
        for function in &functions {
            let own = TargetId::of(&self.choice, &function.info, &function.target).map_err(Error::Target)?;
            target_id.add(&function.info.symbol, &own).map_err(Error::Target)?;
        }
        let object = CodeObject::new(workload.module, &functions, target_id, &target).map_err(Error::Object)?;
        let assembly = labels.map(|_| object.assembly()).transpose().map_err(Error::Object)?;
        let bytes = match file_type {
            FileType::Assembly => assembly.clone().unwrap_or_default().into_bytes(),
            FileType::Object => object.relocatable().map_err(Error::Object)?,
            FileType::Loadable => object.loadable().map_err(Error::Object)?,
        };
        let kernels = object.into_kernels();
        if self.options.remark_on_success {
            remarks.extend(kernels.iter().flat_map(|kernel| super::resource_usage::remarks(kernel, &target)));
        }
        times.insert("write-object", start.elapsed());
        Ok(Compiled { bytes, assembly, kernels, remarks, times: times.into_iter().collect() })
    }
}
