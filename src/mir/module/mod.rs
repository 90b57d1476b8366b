//! What the functions of one file share: its variables, the functions' declarations, and facts of the whole.
//!
//! Code names a global by its *symbol*, the name as LLVM prints it: `@f`, `@"a b"`, or `@0` if it has none.

mod attributes;
mod signature;
mod symbol;

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

pub use attributes::{Attributes, DenormalMode, Denormals, FunctionFlags, MemoryEffects};
pub use signature::{CallKind, CallSite, Layout, Leaf, Parameter, ParameterFlags, Signature, ValueType};
pub use symbol::{escape, name_of_symbol, symbol_of_name, unescape};

use super::FunctionInfo;

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub triple: Option<String>,
    pub code_object_version: Option<u32>,
    /// By symbol, in the order of the input. Intrinsics are not among them.
    pub globals: IndexMap<String, Global, FxBuildHasher>,
    /// The metadata nodes that hold just one string, as a register's name does, by their `!7`.
    pub strings: IndexMap<String, String, FxBuildHasher>,
    /// Lists such as `llvm.module.flags`, with those of their nodes that hold only integers and strings.
    pub named_metadata: IndexMap<String, Vec<Tuple>, FxBuildHasher>,
    /// Each `module asm` line.
    pub assembly: Vec<String>,
    /// For built code, which has no text to find its source locations in. In the order of their lines.
    pub source_ranges: Arc<[SourceRange]>,
}

/// The instructions from a line on, up to the next range.
#[derive(Clone, Debug)]
pub struct SourceRange {
    pub first_line: u32,
    /// `file:line:column`.
    pub location: Option<Box<str>>,
}

/// A metadata node of integers and strings.
pub type Tuple = Vec<Datum>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Datum {
    Integer { bits: u32, value: i64 },
    String(Vec<u8>),
}

#[derive(Clone, Debug)]
pub struct Global {
    pub space: u32,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub is_dso_local: bool,
    /// In bytes: as stated, or else that of a variable's type, or 1.
    pub align: u64,
    pub section: Option<String>,
    pub kind: GlobalKind,
}

#[derive(Clone, Debug)]
pub enum GlobalKind {
    Variable(Variable),
    Function(Declaration),
    /// Another name for the address `offset` bytes into `target`.
    Alias {
        target: String,
        offset: i64,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Linkage {
    #[default]
    External,
    Private,
    Internal,
    AvailableExternally,
    LinkOnce,
    LinkOnceOdr,
    Weak,
    WeakOdr,
    Common,
    Appending,
    ExternWeak,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    #[default]
    Default,
    Hidden,
    Protected,
}

#[derive(Clone, Debug, Default)]
pub struct Variable {
    pub bytes: u64,
    pub is_constant: bool,
    /// The host may write it before a kernel starts, so its initializer does not tell its value.
    pub is_externally_initialized: bool,
    pub initializer: Initializer,
    /// Its fixed address, as `!absolute_symbol` gives it.
    pub address: Option<u64>,
    /// It is a `target("amdgcn.named.barrier")`, or an array of them.
    pub is_named_barrier: bool,
}

#[derive(Clone, Debug, Default)]
pub enum Initializer {
    /// Another module defines the variable.
    #[default]
    External,
    /// `undef` or `poison`.
    Undefined,
    /// `bytes` may end early; the rest, and the places of the relocations, are zero.
    Data { bytes: Arc<[u8]>, relocations: Vec<Relocation> },
    /// It has one that was not evaluated: selection alone does not need it, or it is no sum of a symbol and a number.
    Unknown,
}

/// The address of `symbol` plus `addend`, in the `bytes` bytes at `offset` of an initializer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Relocation {
    pub offset: u64,
    pub bytes: u32,
    pub symbol: String,
    pub addend: i64,
}

/// What callers know of a function. Its code, if the module has it, is a `Function` with the same symbol.
#[derive(Clone, Debug, Default)]
pub struct Declaration {
    pub signature: Arc<Signature>,
    pub attributes: Arc<Attributes>,
    pub is_defined: bool,
    /// The special arguments that it and its callees need, once those have been inferred.
    pub used_inputs: Option<super::ArgumentSet>,
    /// Attachments such as `reqd_work_group_size` and `kernel_arg_type`, by their names without the `!`.
    pub metadata: IndexMap<String, Tuple, FxBuildHasher>,
}

impl Linkage {
    pub const KEYWORDS: [(&str, Linkage); 11] = [
        ("external", Linkage::External),
        ("private", Linkage::Private),
        ("internal", Linkage::Internal),
        ("available_externally", Linkage::AvailableExternally),
        ("linkonce", Linkage::LinkOnce),
        ("linkonce_odr", Linkage::LinkOnceOdr),
        ("weak", Linkage::Weak),
        ("weak_odr", Linkage::WeakOdr),
        ("common", Linkage::Common),
        ("appending", Linkage::Appending),
        ("extern_weak", Linkage::ExternWeak),
    ];

    /// Whether no other module can name the global.
    pub fn is_internal(self) -> bool {
        matches!(self, Linkage::Private | Linkage::Internal)
    }

    /// Whether the linker may put a definition that differs in its place.
    pub fn is_interposable(self) -> bool {
        matches!(self, Linkage::LinkOnce | Linkage::Weak | Linkage::Common | Linkage::ExternWeak)
    }
}

impl Global {
    /// A global that only this module sees.
    pub fn internal(space: u32, align: u64, kind: GlobalKind) -> Global {
        let (linkage, visibility) = (Linkage::Internal, Visibility::Default);
        Global { space, linkage, visibility, is_dso_local: true, align, section: None, kind }
    }

    /// Whether its address lies in the same code object, so that no GOT entry is needed.
    pub fn is_local(&self) -> bool {
        self.is_dso_local
            || self.linkage.is_internal()
            || (self.visibility != Visibility::Default && self.linkage != Linkage::ExternWeak)
    }

    pub fn variable(&self) -> Option<&Variable> {
        if let GlobalKind::Variable(variable) = &self.kind { Some(variable) } else { None }
    }

    pub fn declaration(&self) -> Option<&Declaration> {
        if let GlobalKind::Function(declaration) = &self.kind { Some(declaration) } else { None }
    }

    /// A variable's size; 0 for any other global.
    pub fn bytes(&self) -> u64 {
        self.variable().map_or(0, |variable| variable.bytes)
    }

    /// A variable's fixed address.
    pub fn address(&self) -> Option<u64> {
        self.variable()?.address
    }
}

impl Declaration {
    pub fn required_group_size(&self) -> Option<[u32; 3]> {
        let extent = |datum: &Datum| match datum {
            Datum::Integer { value, .. } => u32::try_from(*value).ok(),
            Datum::String(_) => None,
        };
        let [x, y, z] = self.metadata.get("reqd_work_group_size")?.as_slice() else { return None };
        Some([extent(x)?, extent(y)?, extent(z)?])
    }
}

impl Module {
    /// The global of a symbol, which may have quotes or escapes that it does not need.
    pub fn global(&self, symbol: &str) -> Option<&Global> {
        self.globals.get(symbol).or_else(|| self.globals.get(&symbol_of_name(&name_of_symbol(symbol)?)))
    }

    pub fn source_location(&self, line: u32) -> Option<&str> {
        let started = self.source_ranges.partition_point(|range| range.first_line <= line);
        self.source_ranges[..started].last()?.location.as_deref()
    }

    /// The symbols of the functions that have a body.
    pub fn defined_functions(&self) -> impl Iterator<Item = &str> {
        let is_defined = |global: &Global| global.declaration().is_some_and(|function| function.is_defined);
        self.globals.iter().filter(move |(_, global)| is_defined(global)).map(|(symbol, _)| symbol.as_str())
    }

    /// What the module says of a function. One that it does not declare is an ordinary function.
    pub fn function_info(self: &Arc<Module>, symbol: String) -> FunctionInfo {
        let unknown = Declaration::default();
        let declaration = self.globals.get(&symbol).and_then(Global::declaration).unwrap_or(&unknown);
        FunctionInfo {
            module: self.clone(),
            symbol,
            signature: declaration.signature.clone(),
            attributes: declaration.attributes.clone(),
            convention: declaration.signature.convention,
            group_size: declaration.required_group_size(),
            ..FunctionInfo::default()
        }
    }
}
