//! A file that has been opened, in either language: its module is read, and its functions wait.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use rustc_hash::FxHashMap;

use crate::driver::options::{Error, Language};
use crate::driver::parallel::Slots;
use crate::driver::remark::{InputPlace, Remark};
use crate::driver::selector::{Selector, check_triple};
use crate::driver::translate::{Times, Translation};
use crate::engine::Event;
use crate::front::Need;
use crate::front::llvm::{self, IrFile, Purpose};
use crate::mir::Function;
use crate::mir::module::Module;
use crate::mir::text::read::MirFile;

pub(crate) struct Input<'a> {
    name: &'a str,
    text: &'a str,
    ir: Option<IrFile<'a>>,
    pub module: Arc<Module>,
    pub functions: Functions<'a>,
    /// What the front end's rules have done, by each function's symbol.
    pub events: FxHashMap<String, Vec<Event>>,
    pub times: Times,
    lines: OnceLock<Vec<&'a str>>,
}

pub(crate) enum Functions<'a> {
    Mir(MirFile<'a>),
    Translated(Slots<Function>),
}

impl Selector {
    /// `purpose` is for MIR. IR goes through the front end's passes as far as `need`.
    pub(crate) fn open<'a>(
        &self,
        name: &'a str,
        text: &'a str,
        purpose: Purpose,
        need: Need,
    ) -> Result<Input<'a>, Error> {
        let (start, text) = (Instant::now(), text.strip_prefix('\u{feff}').unwrap_or(text));
        let read_ir = |part, purpose| -> Result<IrFile<'a>, Error> {
            let ir = IrFile::read(name, text, part, purpose)?;
            ir.module.triple.as_deref().filter(|_| self.options.triple.is_none()).map(check_triple).transpose()?;
            Ok(ir)
        };
        let (lines, times) = (OnceLock::new(), || Times::from([("read", start.elapsed())]));
        if self.is_ir(text) {
            let ir = read_ir(0..text.len(), Purpose::Translation)?;
            let Translation { module, functions, events, times } = self.translate(&ir, need, times())?;
            let (module, functions) = (Arc::new(module), Functions::Translated(Slots::new(functions)));
            return Ok(Input { name, text, ir: Some(ir), module, functions, events, times, lines });
        }
        let mut mir = MirFile::split(name, text)?;
        let ir = mir.ir_part.clone().map(|part| read_ir(part, purpose)).transpose()?;
        if let Some(ir) = &ir {
            mir.module = ir.module.clone();
        }
        let (module, functions) = (mir.module.clone(), Functions::Mir(mir));
        Ok(Input { name, text, ir, module, functions, events: FxHashMap::default(), times: times(), lines })
    }

    /// The IR document to print with the functions, from its `|` on. Their source locations are renumbered to match it.
    pub(crate) fn ir_document<'a>(&self, input: &mut Input<'a>) -> Option<Cow<'a, str>> {
        match &mut input.functions {
            Functions::Mir(file) => file.ir_text.map(Cow::from),
            Functions::Translated(slots) => {
                let (start, triple) = (Instant::now(), self.choice.triple_for_llc(&input.module));
                let mut functions: Vec<_> = (0..slots.len()).map(|index| slots.take(index)).collect();
                let document = llvm::write_document(input.ir.as_ref(), &input.module, &triple, &mut functions);
                *slots = Slots::new(functions);
                *input.times.entry("print").or_default() += start.elapsed();
                Some(document.into())
            }
        }
    }

    pub(crate) fn is_ir(&self, text: &str) -> bool {
        self.options.language.unwrap_or_else(|| Language::of(text)) == Language::Ir
    }
}

impl<'a> Input<'a> {
    pub fn function_count(&self) -> usize {
        match &self.functions {
            Functions::Mir(file) => file.documents.len(),
            Functions::Translated(functions) => functions.len(),
        }
    }

    /// The text of a line, and the column at which it starts.
    pub fn line(&self, number: u32) -> Option<(&'a str, u32)> {
        let text = *self.lines.get_or_init(|| self.text.lines().collect()).get(number.checked_sub(1)? as usize)?;
        Some((text, (text.len() - text.trim_start().len()) as u32 + 1))
    }

    /// The place in the program's source that a line's debug information gives.
    pub fn source_location(&self, line: &str) -> Option<String> {
        let keyword = if let Functions::Mir(_) = self.functions { llvm::LOCATION_KEYWORD } else { "!dbg" };
        self.ir.as_ref()?.source_location(line.split_once(keyword)?.1)
    }

    /// Adds to each remark the line that it is about.
    pub fn locate(&self, remarks: &mut [Remark]) {
        for remark in remarks {
            let Some((text, column)) = self.line(remark.line) else { continue };
            remark.input = Some(InputPlace { file: self.name.to_owned(), column, text: text.to_owned() });
            remark.source_location = self.source_location(text);
        }
    }
}
