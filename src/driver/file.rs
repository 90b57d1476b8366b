//! Takes a whole file through a selector.

use std::borrow::Cow;
use std::io::Write;
use std::sync::Arc;
use std::time::{Duration, Instant};

use indexmap::IndexSet;

use crate::analysis::Cfg;
use crate::analysis::{VerifyError, verify};
use crate::driver::input::{Functions, Input};
use crate::driver::options::Error;
use crate::driver::parallel;
use crate::driver::remark::Remark;
use crate::driver::selector::{Selection, Selector};
use crate::front::Need;
use crate::front::llvm::Purpose;
use crate::mir::Function;
use crate::mir::text::print::Printer;

/// What became of a file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Output {
    /// The resulting MIR. A function that failed is there as it came in, or from IR without a body, with `failedISel: true`.
    pub text: String,
    /// The remarks of all functions, in order.
    pub remarks: Vec<Remark>,
    /// The reports of all functions, in order.
    pub report: String,
    /// What may surprise, each once: that a function's own GPU has overridden the options'.
    pub warnings: Vec<String>,
    /// The time spent on `read`, on each pass, and on `print`, summed over the threads.
    pub times: Vec<(&'static str, Duration)>,
}

impl Selector {
    /// Reads LLVM IR or MIR, runs the passes on each function, and prints the result. `name` is for messages.
    pub fn process(&self, name: &str, text: &str) -> Result<Output, Error> {
        let mut bytes: Vec<u8> = Vec::with_capacity(text.len() * 2);
        let output: Output = self.process_to(name, text, &mut bytes)?;
        // The printer joins whole strings, so this cannot fail.
        Ok(Output { text: String::from_utf8(bytes).unwrap_or_default(), ..output })
    }

    /// As `process`, but writes the MIR to `out`, function by function, and leaves `Output::text` empty.
    ///
    /// After an error, `out` may have received the functions before the one at fault.
    pub fn process_to(&self, name: &str, text: &str, out: &mut dyn Write) -> Result<Output, Error> {
        let mut input = self.open(name, text, Purpose::Selection, Need::Speed)?;
        let document = self.ir_document(&mut input);
        let mut times = std::mem::take(&mut input.times);
        if let Some(ir) = document.as_deref().map(str::trim_ascii_end) {
            let has_returns = memchr::memchr(b'\r', ir.as_bytes()).is_some();
            let ir: Cow<'_, str> = if has_returns { ir.replace("\r\n", "\n").into() } else { ir.into() };
            ["--- ", &ir, "\n...\n"]
                .iter()
                .try_for_each(|part| out.write_all(part.as_bytes()))
                .map_err(Error::in_writing)?;
        }
        let (mut output, mut warnings) = (Output::default(), IndexSet::<String>::new());
        let mut deliver = |(part, mut bytes): (Output, Vec<u8>)| -> Result<Vec<u8>, Error> {
            out.write_all(&bytes).map_err(Error::in_writing)?;
            output.remarks.extend(part.remarks);
            output.report.push_str(&part.report);
            warnings.extend(part.warnings);
            part.times.into_iter().for_each(|(phase, time)| *times.entry(phase).or_default() += time);
            bytes.clear();
            Ok(bytes)
        };
        if self.options.threads < 2 {
            let mut indices: std::ops::Range<usize> = 0..input.function_count();
            indices.try_fold(Vec::new(), |buffer, index| deliver(self.process_function(&input, index, buffer)?))?;
        } else {
            let alone = |index: usize| self.process_function(&input, index, Vec::new());
            parallel::in_order(self.options.threads, input.function_count(), alone, |part| deliver(part?).map(drop))?;
        }
        Ok(Output { times: times.into_iter().collect(), warnings: warnings.into_iter().collect(), ..output })
    }

    /// Reads and verifies the functions of a file. Those of LLVM IR come as generic MIR.
    pub fn read(&self, name: &str, text: &str) -> Result<Vec<Function>, Error> {
        self.read_for(name, text, Need::Speed)
    }

    /// As `read`, with only those of the front end's passes that `need` asks for.
    pub(crate) fn read_for(&self, name: &str, text: &str, need: Need) -> Result<Vec<Function>, Error> {
        let mut input = self.open(name, text, Purpose::Simulation, need)?;
        let ir: Arc<str> = self.ir_document(&mut input).as_deref().unwrap_or_default().into();
        let read = |index: usize| -> Result<Function, Error> {
            let mut function: Function = self.read_function(&input, index)?.0;
            (function.ir_document, function.rule_set) = (Some(ir.clone()), self.rule_set);
            Ok(function)
        };
        (0..input.function_count()).map(read).collect()
    }

    pub(crate) fn read_function(&self, input: &Input<'_>, index: usize) -> Result<(Function, Cfg), Error> {
        let file = match &input.functions {
            Functions::Mir(file) => file,
            Functions::Translated(functions) => {
                let function = functions.take(index);
                let cfg = Cfg::new(&function);
                return Ok((function, cfg));
            }
        };
        let function = file.read(index, &self.tables, true)?;
        let cfg = Cfg::new(&function);
        match verify(&function, &self.tables, &cfg) {
            Ok(()) => Ok((function, cfg)),
            Err(VerifyError { inst, cause }) => {
                let line: u32 = function[inst].line;
                Err(file.error_at(line, input.line(line).map_or(1, |(_, column)| column), cause).into())
            }
        }
    }

    /// Reads one function of a file, and takes it through the passes.
    pub(crate) fn run_function(&self, input: &Input<'_>, index: usize) -> Result<Selection, Error> {
        let start = Instant::now();
        let (function, cfg) = self.read_function(input, index)?;
        let reading = start.elapsed();
        let declaration = matches!(input.functions, Functions::Translated(_)).then(|| function.without_code());
        let read_again = || -> Result<Function, Error> {
            match &input.functions {
                Functions::Mir(file) => Ok(file.read(index, &self.tables, false)?),
                Functions::Translated(_) => Ok(declaration.clone().unwrap_or_default()),
            }
        };
        let function = if self.options.passes.is_empty() && declaration.is_none() { read_again()? } else { function };
        let Selection { function, mut remarks, report, mut times } =
            self.run_in_place(function, cfg, &self.options.passes, read_again)?;
        if let Some(events) = input.events.get(&function.info.symbol) {
            let target = self.subtarget(&function)?;
            let reporter = self.reporter(&function, &target);
            remarks.splice(0..0, events.iter().map(|event| reporter.event(event.clone())));
        }
        input.locate(&mut remarks);
        times.push(("read", reading));
        Ok(Selection { function, remarks, report, times })
    }

    /// Gives what became of one function, and `buffer` with its MIR.
    fn process_function(
        &self,
        input: &Input<'_>,
        index: usize,
        mut buffer: Vec<u8>,
    ) -> Result<(Output, Vec<u8>), Error> {
        let Selection { function, remarks, report, mut times } = self.run_function(input, index)?;
        let start = Instant::now();
        buffer.reserve(4096 + function.insts.len() * 144);
        let function: Cow<'_, Function> = self.for_text(&function)?;
        let mut printer: Printer<'_> = Printer::new(&function, &self.tables, buffer);
        printer.document(self.options.simplify);
        times.push(("print", start.elapsed()));
        let warnings = self.overridden_gpu(&function).into_iter().collect();
        Ok((Output { text: String::new(), remarks, report, warnings, times }, printer.into_bytes()))
    }

    fn overridden_gpu(&self, function: &Function) -> Option<String> {
        let (own, asked) = (function.info.attributes.gpu()?, self.options.gpu.as_deref()?);
        (own != asked && !own.is_empty()).then(|| {
            format!("a function with \"target-cpu\"=\"{own}\" is compiled for that GPU, not for -mcpu={asked}")
        })
    }
}
