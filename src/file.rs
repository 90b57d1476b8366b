//! Takes a whole MIR file through a selector.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use indexmap::IndexMap;

use crate::analysis::Cfg;
use crate::mir::{Function, FunctionInfo, Source};
use crate::options::Error;
use crate::pipeline::{Selection, Selector, check_triple};
use crate::remark::{InputPlace, Remark};
use crate::text::print::Printer;
use crate::text::read::{Document, MirFile};
use crate::verify::{Flaw, verify};

/// What became of a MIR file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Output {
    /// The resulting MIR. A function that failed is there as it came in, with `failedISel: true`.
    pub text: String,
    /// The remarks of all functions, in order.
    pub remarks: Vec<Remark>,
    /// The reports of all functions, in order.
    pub report: String,
    /// The time spent on `read`, on each pass, and on `print`, summed over the threads.
    pub times: Vec<(&'static str, Duration)>,
}

/// Maps `0..count` on several threads, and keeps the order.
pub(crate) fn in_parallel<T: Send>(threads: usize, count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let next: AtomicUsize = AtomicUsize::new(0);
    let claim = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|index| *index < count);
    let worker = || -> Vec<(usize, T)> { std::iter::from_fn(claim).map(|index| (index, work(index))).collect() };
    let mut done: Vec<(usize, T)> = std::thread::scope(|scope| {
        let helpers: Vec<_> = (1..threads.min(count))
            .filter_map(|_| std::thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, worker).ok())
            .collect();
        let own: Vec<(usize, T)> = worker();
        helpers
            .into_iter()
            .flat_map(|helper| helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .chain(own)
            .collect()
    });
    done.sort_unstable_by_key(|pair| pair.0);
    done.into_iter().map(|pair| pair.1).collect()
}

impl Selector {
    /// Reads MIR, runs the passes on each function, and prints the result. `name` is for messages.
    pub fn process(&self, name: &str, text: &str) -> Result<Output, Error> {
        let start: Instant = Instant::now();
        let file: MirFile<'_> = self.split(name, text)?;
        let mut times: IndexMap<&'static str, Duration> = IndexMap::from([("read", start.elapsed())]);
        let mut output: Output = Output { text: String::with_capacity(text.len() * 2), ..Output::default() };
        output.text.extend(file.ir_text.into_iter().flat_map(|ir| ["--- ", ir.trim_ascii_end(), "\n...\n"]));
        if memchr::memchr(b'\r', output.text.as_bytes()).is_some() {
            output.text = output.text.replace("\r\n", "\n");
        }
        let mut add_times = |own: &mut Vec<(&'static str, Duration)>| {
            own.drain(..).for_each(|(phase, time)| *times.entry(phase).or_default() += time);
        };
        if self.options.threads < 2 {
            for index in 0..file.documents.len() {
                self.process_function(&file, index, &mut output)?;
                add_times(&mut output.times);
            }
        } else {
            let alone = |index: usize| -> Result<Output, Error> {
                let mut part: Output = Output::default();
                self.process_function(&file, index, &mut part).map(|()| part)
            };
            for part in in_parallel(self.options.threads, file.documents.len(), alone) {
                let Output { text, remarks, report, mut times } = part?;
                output.text.push_str(&text);
                output.remarks.extend(remarks);
                output.report.push_str(&report);
                add_times(&mut times);
            }
        }
        output.times = times.into_iter().collect();
        Ok(output)
    }

    /// Reads and verifies the functions of a MIR file.
    pub fn read(&self, name: &str, text: &str) -> Result<Vec<Function>, Error> {
        let file: MirFile<'_> = self.split(name, text)?;
        let ir: Option<Arc<str>> = file.ir_text.map(Arc::from);
        let read = |index: usize| -> Result<Function, Error> {
            let mut function: Function = self.read_function(&file, index)?.0.function;
            function.info.parameters = file.ir.parameters(&function.name);
            let source: Source =
                Source { ir: ir.clone(), header: file.documents[index].0.to_owned(), info: function.info.clone() };
            (function.source, function.dialect) = (Some(Arc::new(source)), self.dialect);
            Ok(function)
        };
        (0..file.documents.len()).map(read).collect()
    }

    pub(crate) fn split<'a>(&self, name: &'a str, text: &'a str) -> Result<MirFile<'a>, Error> {
        let file: MirFile<'a> = MirFile::split(name, text)?;
        file.ir
            .environment
            .triple
            .as_deref()
            .filter(|_| self.options.triple.is_none())
            .map(check_triple)
            .transpose()?;
        Ok(file)
    }

    pub(crate) fn read_function<'a>(&self, file: &MirFile<'a>, index: usize) -> Result<(Document<'a>, Cfg), Error> {
        let document: Document<'a> = file.read(index, &self.tables, true)?;
        let cfg: Cfg = Cfg::new(&document.function);
        match verify(&document.function, &self.tables, &cfg) {
            Ok(()) => Ok((document, cfg)),
            Err(Flaw { inst, cause }) => {
                let line: u32 = document.function[inst].line;
                Err(file
                    .error_at(line, column_of(file.text.lines().nth(line as usize - 1).unwrap_or_default()), cause)
                    .into())
            }
        }
    }

    /// Adds one function to `output`.
    fn process_function(&self, file: &MirFile<'_>, index: usize, output: &mut Output) -> Result<(), Error> {
        let start: Instant = Instant::now();
        let (Document { function, keys }, cfg): (Document<'_>, Cfg) = self.read_function(file, index)?;
        let (before, reading): (FunctionInfo, Duration) = (function.info.clone(), start.elapsed());
        let read_again = || -> Result<Function, Error> { Ok(file.read(index, &self.tables, false)?.function) };
        let function: Function = if self.options.passes.is_empty() { read_again()? } else { function };
        let Selection { function, mut remarks, report, times } =
            self.run_in_place(function, cfg, &self.options.passes, read_again)?;
        locate(&mut remarks, file, index);
        let start: Instant = Instant::now();
        output.text.reserve(4096 + function.insts.len() * 144);
        Printer::new(&function, &self.tables, &mut output.text).document(&keys, &before, self.options.simplify);
        output.times.extend(times.into_iter().chain([("read", reading), ("print", start.elapsed())]));
        output.remarks.extend(remarks);
        output.report.push_str(&report);
        Ok(())
    }
}

fn column_of(line: &str) -> u32 {
    (line.len() - line.trim_start().len()) as u32 + 1
}

/// Adds to each remark the line that it is about.
pub(crate) fn locate(remarks: &mut [Remark], file: &MirFile<'_>, index: usize) {
    let (document, first_line): (&str, u32) = file.documents[index];
    let lines: Vec<&str> = if remarks.is_empty() { Vec::new() } else { document.lines().collect() };
    for remark in remarks {
        if let Some(text) = remark.line.checked_sub(first_line).and_then(|line| lines.get(line as usize)) {
            remark.input =
                Some(InputPlace { file: file.name.to_owned(), column: column_of(text), text: (*text).to_owned() });
            let node: Option<&str> = text.split_once("debug-location ").and_then(|pair| pair.1.split(" ::").next());
            remark.source_location = node.and_then(|node| file.ir.source_location(node.trim()));
        }
    }
}
