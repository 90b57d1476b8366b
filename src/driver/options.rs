//! What a caller may choose, and what may go wrong.

use std::fmt;

use crate::back;
use crate::driver::remark::{Remark, RemarkKind};
use crate::front::llvm;
use crate::tables::source::SourceError;

/// One step that a selector can run on a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Pass {
    /// Rewrites instructions to types and operations that the GPU has.
    Legalize,
    /// Simplifies legal code. It does nothing when `Options::optimize` is off.
    Combine,
    /// Gives each register a bank.
    RegBank,
    /// Replaces generic instructions with the GPU's.
    Select,
    /// Moves instructions down toward their users. It is not part of the pipeline.
    Sink,
    /// Changes nothing, and writes which values and branches are divergent to `Selection::report`.
    PrintUniformity,
    /// Simplifies code before it is legalized. LLVM IR gets this as it is translated, so it is not part of the pipeline.
    Simplify,
    /// One of the passes from selected code to final code, which `Pass::all` lists.
    BackEnd(BackEndPass),
}

/// A pass of the back end.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BackEndPass(usize);

impl BackEndPass {
    pub(crate) fn all() -> impl Iterator<Item = BackEndPass> + Clone {
        (0..back::PASSES.len()).map(BackEndPass)
    }

    pub(crate) fn row(self) -> &'static back::BackPass {
        &back::PASSES[self.0]
    }
}

impl fmt::Debug for BackEndPass {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.row().name.fmt(out)
    }
}

impl Pass {
    /// The passes that take generic code to selected code.
    pub const PIPELINE: &[Pass] = &[Pass::Legalize, Pass::Combine, Pass::RegBank, Pass::Select];

    /// The passes that take generic code to final code: `PIPELINE`, and then the back end's.
    pub fn all() -> impl Iterator<Item = Pass> + Clone {
        Pass::PIPELINE.iter().copied().chain(BackEndPass::all().map(Pass::BackEnd))
    }

    /// The name for `-stop-after`. It is llc's, if llc has such a pass.
    pub fn name(self) -> &'static str {
        match self {
            Pass::Legalize => "legalizer",
            Pass::Combine => "amdgpu-postlegalizer-combiner",
            Pass::RegBank => "regbankselect",
            Pass::Select => "instruction-select",
            Pass::Simplify => "amdgpu-prelegalizer-combiner",
            Pass::Sink => "machine-sink",
            Pass::PrintUniformity => "print-machine-uniformity",
            Pass::BackEnd(pass) => pass.row().name,
        }
    }
}

/// What a text is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Language {
    /// LLVM IR, which is first translated to generic MIR.
    Ir,
    /// LLVM's machine IR, at any stage.
    Mir,
}

impl Language {
    /// The language that a text's start suggests.
    pub fn of(text: &str) -> Language {
        if llvm::is_ir(text.strip_prefix('\u{feff}').unwrap_or(text)) { Language::Ir } else { Language::Mir }
    }
}

/// A TableGen file of the caller's own.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RuleFile {
    /// The name for messages. A built-in file's name, such as `amdgpu/gpus.td`, replaces that file.
    pub name: String,
    /// The TableGen source.
    pub text: String,
    /// Whether its rules come ahead of the built-in ones. Otherwise it is read only where an `include` names it.
    pub is_overlay: bool,
    /// Whether it is an error if no `include` names it.
    pub is_required: bool,
}

impl RuleFile {
    /// A file whose rules are tried ahead of the built-in ones.
    pub fn overlay(name: impl Into<String>, text: impl Into<String>) -> RuleFile {
        RuleFile { name: name.into(), text: text.into(), is_overlay: true, is_required: false }
    }

    /// A file for others to include, or one that replaces the built-in file of its name.
    pub fn included(name: impl Into<String>, text: impl Into<String>) -> RuleFile {
        RuleFile { is_overlay: false, ..RuleFile::overlay(name, text) }
    }
}

/// How a selector works. Start from `Options::for_gpu` or `Options::default` and set fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// As `-mtriple`. Without it, the triple in the file counts.
    pub triple: Option<String>,
    /// As `-mcpu`. A function's `"target-cpu"` attribute overrides it.
    pub gpu: Option<String>,
    /// As `-mattr`, such as `+wavefrontsize64,-real-true16`.
    pub features: String,
    /// Off as with `-O0`. On by default.
    pub optimize: bool,
    /// As `-amdhsa-code-object-version`. A file's own module flag overrides it.
    pub code_object_version: Option<u32>,
    /// As `-x`. Without it, each text's own start tells.
    pub language: Option<Language>,
    /// What to run, in order. `Pass::PIPELINE` by default.
    pub passes: Vec<Pass>,
    /// Whether to verify the function after each pass. The input is always verified.
    pub verify: bool,
    /// Whether to leave out of the printed text what a reader can infer, as `-simplify-mir`.
    pub simplify: bool,
    /// Whether to make remarks on rules applied and on costs too, which is slower.
    pub remark_on_success: bool,
    /// Whether `Selector::compile` gives the assembly beside an object.
    pub keep_assembly: bool,
    /// How many threads share the functions of one file. The output does not depend on it. 1 by default.
    pub threads: usize,
    /// Rules of the caller's own.
    pub rules: Vec<RuleFile>,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            triple: None,
            gpu: None,
            features: String::new(),
            optimize: true,
            code_object_version: None,
            language: None,
            passes: Pass::PIPELINE.to_vec(),
            verify: false,
            simplify: false,
            remark_on_success: false,
            keep_assembly: false,
            threads: 1,
            rules: Vec::new(),
        }
    }
}

impl Options {
    /// The defaults, for a GPU such as `gfx1100` under the HSA runtime.
    pub fn for_gpu(gpu: impl Into<String>) -> Options {
        Options { triple: Some("amdgcn-amd-amdhsa".to_owned()), gpu: Some(gpu.into()), ..Options::default() }
    }
}

/// Why wavesel could not do what it was asked. In MIR output, an instruction without a rule is a `Remark` instead.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// IR, MIR or a rule file has a mistake.
    #[error(transparent)]
    Source(#[from] SourceError),
    /// The triple or the GPU is not one of AMD's, or not one that wavesel can do this for.
    #[error("{0}")]
    Target(String),
    /// No instruction or intrinsic has the name that was asked for.
    #[error("{0}")]
    UnknownOpcode(String),
    /// Some functions could not be compiled, so there is no machine code.
    #[error("{}", failures(remarks))]
    #[non_exhaustive]
    Compilation {
        /// The remarks of all functions. Those of the kind `Missed` tell why.
        remarks: Vec<Remark>,
    },
    /// The functions do not make a code object: a symbol is undefined, say, or a kernel needs too much LDS.
    #[error("{0}")]
    Object(String),
    /// The writer that `Selector::process_to` was given has failed.
    #[error("{cause}")]
    #[non_exhaustive]
    Write {
        /// The kind of the writer's error.
        kind: std::io::ErrorKind,
        /// Its message.
        cause: String,
    },
    /// The builder, or a function, was used in a way that it cannot be.
    #[error("in function `{function}`: {cause}")]
    #[non_exhaustive]
    Misuse {
        /// The name of the function.
        function: String,
        /// What was wrong.
        cause: String,
    },
    /// The simulator could not run a kernel to its end.
    #[error("cannot run `{function}`: {cause}")]
    #[non_exhaustive]
    Simulation {
        /// The name of the kernel.
        function: String,
        /// What stopped it.
        cause: String,
    },
    /// A function is not well formed: as it was built, or after a pass, which means that a rule is wrong.
    #[error("in function `{function}`: {cause}\n  {instruction}")]
    #[non_exhaustive]
    Malformed {
        /// The name of the function.
        function: String,
        /// The instruction at fault, as MIR.
        instruction: String,
        /// What is wrong with it.
        cause: String,
    },
}

fn failures(remarks: &[Remark]) -> String {
    let missed = remarks.iter().filter(|remark| remark.kind == RemarkKind::Missed);
    missed.map(Remark::to_string).collect::<Vec<_>>().join("\n")
}

impl Error {
    pub(crate) fn in_writing(error: std::io::Error) -> Error {
        Error::Write { kind: error.kind(), cause: error.to_string() }
    }
}
