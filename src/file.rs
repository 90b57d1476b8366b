//! Takes a whole MIR file through a selector.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use indexmap::IndexMap;

use crate::analysis::Cfg;
use crate::mir::{Function, Source};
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
        let parts: Vec<Result<Output, Error>> =
            in_parallel(self.options.threads, file.documents.len(), |index| self.process_function(&file, index));
        let mut output: Output = Output::default();
        output.text.reserve(
            file.ir_text.map_or(0, str::len) + 16 + parts.iter().flatten().map(|part| part.text.len()).sum::<usize>(),
        );
        output.text.extend(file.ir_text.into_iter().flat_map(|ir| ["--- ", ir.trim_ascii_end(), "\n...\n"]));
        if output.text.contains('\r') {
            output.text = output.text.replace("\r\n", "\n");
        }
        for part in parts {
            let Output { text, remarks, report, times: own } = part?;
            output.text.push_str(&text);
            output.remarks.extend(remarks);
            output.report.push_str(&report);
            own.into_iter().for_each(|(phase, time)| *times.entry(phase).or_default() += time);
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
        let document: Document<'a> = file.read(index, &self.tables)?;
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

    fn process_function(&self, file: &MirFile<'_>, index: usize) -> Result<Output, Error> {
        let start: Instant = Instant::now();
        let (Document { function: input, keys }, cfg): (Document<'_>, Cfg) = self.read_function(file, index)?;
        let reading: Duration = start.elapsed();
        let Selection { function, mut remarks, report, mut times } = self.run(&input, cfg, &self.options.passes)?;
        locate(&mut remarks, file, index);
        let (start, mut text): (Instant, String) =
            (Instant::now(), String::with_capacity(4096 + function.insts.len() * 144));
        Printer::new(&function, &self.tables, &mut text).document(&keys, &input.info, self.options.simplify);
        times.extend([("read", reading), ("print", start.elapsed())]);
        Ok(Output { text, remarks, report, times })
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
