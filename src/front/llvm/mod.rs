//! Reads LLVM IR text.
//!
//! Anything in a module may be named before it is defined, and functions should go to threads. So `outline` first
//! finds where each thing starts, passing over the bodies; `globals` reads the declarations into a `Module`; and
//! `body` turns one function at a time straight into generic MIR.

mod attributes;
mod body;
mod document;
mod globals;
mod initializers;
mod lexer;
mod literals;
mod metadata;
mod names;
mod outline;
mod type_syntax;
mod types;

use std::ops::Range;
use std::sync::Arc;

use crate::analysis::{Cfg, verify};
use crate::mir::module::{Module, name_of_symbol};
use crate::mir::{Advice, Function, Refused};
use crate::tables::Tables;
use crate::tables::source::SourceError;
use crate::target::Subtarget;
pub use document::write as write_document;
use globals::Definition;
use lexer::{Lexer, Token};
use metadata::Metadata;
use types::Types;

/// How deep types and constants may nest.
const MAX_NESTING: u32 = 128;
/// How many scalars and vectors a structure or an array may hold, as a value. In memory it may hold any number.
const MAX_LEAVES: u32 = 4096;
/// How much initial data a module may have, apart from the zeros at the end of each variable.
const MAX_DATA_BYTES: u64 = 256 << 20;
const MAX_TEXT_BYTES: usize = 1 << 31;

/// What stands in MIR before the node of an instruction's source location.
pub const LOCATION_KEYWORD: &str = "debug-location ";

/// Whether a text is LLVM IR, and not MIR: that is YAML, which starts with a `#` comment, a `---`, a `%YAML` or a key.
pub fn is_ir(text: &str) -> bool {
    let first = Lexer::new(text, 0, 1);
    let is_yaml =
        matches!(first.token, Token::End | Token::Label | Token::Hash | Token::Mark(b'#' | b'{' | b'|' | b'\''))
            || ["---", "...", "%YAML"].iter().any(|start| first.text().starts_with(start))
            || first.ahead().sees(b':');
    !is_yaml || text.trim_ascii_start().starts_with(';')
}

/// Why reading stopped, and at which offset of the text.
#[derive(Debug)]
struct Fault {
    at: usize,
    cause: String,
    /// The IR is right, but wavesel does not take it. Only the function fails, and not the file.
    is_unsupported: bool,
    advice: Option<Advice>,
}

type Parsed<T> = Result<T, Box<Fault>>;

impl Fault {
    #[cold]
    fn malformed<T>(at: usize, cause: impl Into<String>) -> Parsed<T> {
        Err(Box::new(Fault { at, cause: cause.into(), is_unsupported: false, advice: None }))
    }

    #[cold]
    fn unsupported<T>(at: usize, what: impl std::fmt::Display) -> Parsed<T> {
        Err(Box::new(Fault { at, cause: format!("wavesel does not take {what}"), is_unsupported: true, advice: None }))
    }

    fn too_deep<T>(at: usize) -> Parsed<T> {
        Fault::malformed(at, format!("this nests more than {MAX_NESTING} deep"))
    }

    fn locate(self, name: &str, text: &str) -> SourceError {
        let before = &text[..text.floor_char_boundary(self.at)];
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count();
        SourceError::new(name, text, count_lines(before) + 1, column as u32 + 1, self.cause)
    }
}

fn count_lines(text: &str) -> u32 {
    memchr::memchr_iter(b'\n', text.as_bytes()).count() as u32
}

/// What the module is read for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// To select the functions of a MIR file, which needs no initializers.
    Selection,
    /// To run the functions of a MIR file, or to write its object.
    Simulation,
    /// To translate the bodies. Nothing may be lost, since the text will not be printed again.
    Translation,
}

/// A module whose bodies have not been read yet.
#[derive(Debug)]
pub struct IrFile<'a> {
    pub name: &'a str,
    pub text: &'a str,
    pub module: Arc<Module>,
    types: Types<'a>,
    groups: attributes::Groups<'a>,
    metadata: Metadata<'a>,
    definitions: Vec<Definition<'a>>,
}

impl<'a> IrFile<'a> {
    /// Reads the IR that is this `part` of a file's text.
    pub fn read(name: &'a str, text: &'a str, part: Range<usize>, purpose: Purpose) -> Result<IrFile<'a>, SourceError> {
        let read = || {
            if text.len() > MAX_TEXT_BYTES {
                return Fault::malformed(0, "the file is larger than 2 GiB");
            }
            let lexer = Lexer::new(&text[..part.end], part.start, 1);
            let mut outline = outline::read(lexer)?;
            let (module, definitions) = globals::read(&mut outline, lexer, purpose)?;
            let outline::Outline { types, groups, metadata, .. } = outline;
            Ok(IrFile { name, text, module: Arc::new(module), types, groups, metadata, definitions })
        };
        read().map_err(|fault| fault.locate(name, text))
    }

    pub fn function_count(&self) -> usize {
        self.definitions.len()
    }

    /// The function of this number, without its body.
    pub fn declared_function(&self, index: usize, tables: &Tables) -> Function {
        let symbol = &self.definitions[index].symbol;
        let mut function = Function::default();
        function.name = String::from_utf8_lossy(&name_of_symbol(symbol).unwrap_or_default()).into_owned();
        function.info = self.module.function_info(symbol.clone());
        function.info.assume_defaults(tables);
        function.info.apply_attributes();
        function
    }

    /// Gives such a function its body, or marks it as refused.
    pub fn read_body(&self, index: usize, function: &mut Function, target: &Subtarget<'_>) -> Result<(), SourceError> {
        match self.checked_body(index, function, target, false) {
            Ok(()) => Ok(()),
            Err(fault) if fault.is_unsupported => {
                let Definition { line, body, .. } = self.definitions[index];
                let line = match fault.at.checked_sub(body) {
                    Some(_) => line + count_lines(&self.text[body..fault.at]),
                    None => line - count_lines(&self.text[fault.at..body]),
                };
                function.refused =
                    Some(Box::new(Refused { line, instruction: None, cause: fault.cause, advice: fault.advice }));
                Ok(())
            }
            Err(fault) => {
                // The verifier's messages should name values as the IR does.
                let again = self.checked_body(index, &mut self.declared_function(index, target.tables), target, true);
                Err(again.err().unwrap_or(fault).locate(self.name, self.text))
            }
        }
    }

    fn checked_body(
        &self,
        index: usize,
        function: &mut Function,
        target: &Subtarget<'_>,
        names_registers: bool,
    ) -> Parsed<()> {
        body::translate(self, &self.definitions[index], function, target, names_registers)?;
        function.remove_unreachable_blocks();
        verify(function, target.tables, &Cfg::new(function)).or_else(|flaw| {
            let before =
                self.text.split_inclusive('\n').take(function[flaw.inst].line as usize - 1).map(str::len).sum();
            Fault::malformed(Lexer::new(self.text, before, 1).at, flaw.cause)
        })
    }

    /// `file:line:column` for `!7`, or for a `!DILocation(...)` that is part of the file's text.
    pub fn source_location(&self, node: &str) -> Option<String> {
        let location = self.metadata.source_location(Lexer::new(node, 0, 1))?;
        Some(format!("{}:{}:{}", location.file.name, location.line, location.column))
    }
}
