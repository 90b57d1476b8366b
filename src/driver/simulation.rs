//! Hands a kernel and its callees to the simulator.

use crate::driver::options::{Error, Options, Pass};
use crate::driver::selector::Selector;
use crate::emit::TargetId;
use crate::emit::launch::describe_kernel;
use crate::front::Need;
use crate::mir::Function;
use crate::sim::{self, Code, Dispatch, KernelArgument, Stage, TargetFunction};

impl Selector {
    fn has_code_objects(&self, function: &Function) -> Result<bool, Error> {
        Ok(TargetId::of(&self.choice, &function.info, &self.subtarget(function)?).is_ok())
    }

    /// A selector that goes on to final code, if the text is LLVM IR whose functions a code object can hold.
    pub fn with_back_end_for(&self, name: &str, text: &str) -> Result<Option<Selector>, Error> {
        if !self.is_ir(text) {
            return Ok(None);
        }
        for function in self.read_for(name, text, Need::Abi)? {
            if !self.has_code_objects(&function)? {
                return Ok(None);
            }
        }
        let back_end = Pass::all().filter(|pass| matches!(pass, Pass::BackEnd(_)));
        let passes = self.split_passes().0.iter().copied().chain(back_end).collect();
        Ok(Some(Selector::with_tables(self.tables.clone(), Options { passes, ..self.options.clone() })))
    }

    pub(crate) fn code<'a>(&'a self, entry: &'a Function, callees: &'a [Function]) -> Result<Code<'a>, Error> {
        let with_target = |function: &'a Function| Ok(TargetFunction { function, target: self.subtarget(function)? });
        let callable = callees.iter().filter(|callee| !callee.info.is_entry);
        let callees = callable.map(with_target).collect::<Result<_, Error>>()?;
        let mut code = Code { entry: with_target(entry)?, callees, image: None };
        if entry.info.is_entry && Stage::of(entry) == Stage::Final && self.has_code_objects(entry)? {
            let finished = code.callees.iter().filter(|callee| !callee.function.progress.failed);
            let all: Vec<_> =
                [&code.entry].into_iter().chain(finished).map(|own| (own.function, &own.target)).collect();
            let image =
                describe_kernel(&all).map_err(|cause| Error::Simulation { function: entry.name.clone(), cause })?;
            code.image = Some(image);
        }
        Ok(code)
    }

    /// Executes a kernel, at whatever stage it is, in the simulator. An access outside the buffers is an error, and so
    /// is a call.
    pub fn simulate(
        &self,
        kernel: &Function,
        dispatch: &Dispatch,
        arguments: &mut [KernelArgument],
    ) -> Result<(), Error> {
        self.simulate_with_callees(kernel, &[], dispatch, arguments)
    }

    /// As `simulate`, for a kernel that may call these functions of its module.
    pub fn simulate_with_callees(
        &self,
        kernel: &Function,
        callees: &[Function],
        dispatch: &Dispatch,
        arguments: &mut [KernelArgument],
    ) -> Result<(), Error> {
        sim::run_kernel(&self.code(kernel, callees)?, dispatch, arguments)
            .map_err(|cause| Error::Simulation { function: kernel.name.clone(), cause })
    }
}
