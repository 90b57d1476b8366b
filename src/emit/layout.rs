//! The sections and symbols of a code object, before it is written in any form.
//!
//! Each function, descriptor and variable is one piece of a section. Assembly and both kinds of ELF file are written
//! from these pieces, so they agree on what goes where.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::code_object::EncodedFunction;
use super::descriptor::{Descriptor, ENTRY_OFFSET_FIELD};
use super::encode::RelocationKind as CodeRelocation;
use super::kernel::Kernel;
use super::names::{object_name, resolve_alias};
use crate::mir::module::{Global, GlobalKind, Initializer, Linkage, Module, Variable, Visibility};
use crate::tables::DESCRIPTOR_BYTES;
use crate::tables::builtin::{constant, setting};
use crate::target::Subtarget;

/// Of the sections that have bytes in the file, together, with their padding.
const MOST_FILE_BYTES: u64 = 1 << 30;
/// Of one section that is all zeros. It is all that a GPU can address.
const MOST_ZERO_BYTES: u64 = 1 << 48;
const MOST_SECTIONS: usize = 4096;
const INSTRUCTION_ALIGN: u64 = 4;
pub const TEXT: &str = ".text";
const ZEROS: &str = ".bss";

/// A position in `Layout::symbols`.
pub type SymbolId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Local,
    Global,
    Weak,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Undefined,
    Section {
        section: usize,
        offset: u64,
    },
    /// The linker allots it.
    Common {
        align: u64,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Symbol {
    pub binding: Binding,
    pub visibility: Visibility,
    pub is_function: bool,
    pub bytes: u64,
    pub place: Place,
}

/// The `R_AMDGPU_` numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RelocationKind {
    Abs32Lo = 1,
    Abs32Hi = 2,
    Abs64 = 3,
    Rel64 = 5,
    Abs32 = 6,
    GotPcRel32Lo = 8,
    GotPcRel32Hi = 9,
    Rel32Lo = 10,
    Rel32Hi = 11,
    Relative64 = 13,
}

#[derive(Clone, Copy, Debug)]
pub struct Relocation {
    /// From the start of its piece.
    pub offset: u64,
    pub kind: RelocationKind,
    pub symbol: SymbolId,
    pub addend: i64,
}

pub enum Content<'a> {
    Code(&'a EncodedFunction<'a>),
    Descriptor {
        descriptor: &'a Descriptor<'a>,
        kernel: SymbolId,
    },
    /// Zeros follow, up to the size of the symbol.
    Data(&'a [u8]),
}

pub struct Piece<'a> {
    pub symbol: SymbolId,
    pub offset: u64,
    pub align: u64,
    pub content: Content<'a>,
    /// In the order of their offsets.
    pub relocations: Vec<Relocation>,
}

/// In the order in which a loadable object has them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SectionKind {
    ReadOnly,
    Code,
    Writable,
    /// Writable, and with no bytes in the file.
    Zeros,
}

pub struct Section<'a> {
    pub kind: SectionKind,
    pub align: u64,
    pub bytes: u64,
    pub pieces: Vec<Piece<'a>>,
}

pub struct Alias {
    pub symbol: SymbolId,
    pub base: SymbolId,
    pub offset: i64,
}

/// What follows the last instruction of a section: `filler` up to a multiple of `align`, and then `dwords` more.
#[derive(Clone, Copy)]
pub struct CodeEnd {
    pub align: u64,
    pub dwords: u64,
    pub filler: u32,
}

pub struct Layout<'a> {
    module: &'a Module,
    pub symbols: IndexMap<String, Symbol, FxBuildHasher>,
    pub sections: IndexMap<String, Section<'a>, FxBuildHasher>,
    pub aliases: Vec<Alias>,
    pub code_end: Option<CodeEnd>,
}

impl Symbol {
    fn undefined(global: Option<&Global>) -> Symbol {
        let binding = match global.map(|global| global.linkage) {
            Some(Linkage::Private | Linkage::Internal) => Binding::Local,
            Some(Linkage::LinkOnce | Linkage::LinkOnceOdr | Linkage::Weak | Linkage::WeakOdr | Linkage::ExternWeak) => {
                Binding::Weak
            }
            _ => Binding::Global,
        };
        let visibility = global.map(|global| global.visibility).unwrap_or_default();
        Symbol { binding, visibility, is_function: false, bytes: 0, place: Place::Undefined }
    }
}

/// Whether the object holds the variable. The LDS has no place in a file, and LLVM's own lists have done their work.
fn is_emitted(symbol: &str, global: &Global, variable: &Variable) -> bool {
    ![constant::LOCAL_SPACE, constant::REGION_SPACE].contains(&global.space.into())
        && !matches!(variable.initializer, Initializer::External)
        && global.linkage != Linkage::AvailableExternally
        && !symbol.starts_with("@llvm.")
        && global.section.as_deref() != Some("llvm.metadata")
}

impl<'a> Layout<'a> {
    /// `is_linked` says that no linker will follow to allot the common symbols.
    pub fn new(
        module: &'a Module,
        functions: &'a [EncodedFunction<'a>],
        kernels: &'a [Kernel<'a>],
        target: &Subtarget<'_>,
        is_linked: bool,
    ) -> Result<Layout<'a>, String> {
        let line = target.setting(setting::INSTRUCTION_LINE_BYTES).max(4) as u64;
        let dwords = target.setting(setting::CODE_END_LINES) as u64 * line / 4;
        let filler = target.setting(setting::CODE_END_FILLER) as u32;
        let code_end = (dwords > 0).then_some(CodeEnd { align: line, dwords, filler });
        let (symbols, sections, aliases) = Default::default();
        let mut layout = Layout { module, symbols, sections, aliases, code_end };
        functions.iter().try_for_each(|function| layout.add_function(function))?;
        // Some loaders take the start of `.rodata` for the first descriptor.
        kernels.iter().try_for_each(|kernel| layout.add_descriptor(kernel))?;
        for (symbol, global) in &module.globals {
            if let Some(variable) = global.variable().filter(|variable| is_emitted(symbol, global, variable)) {
                layout.add_variable(symbol, global, variable, is_linked)?;
            }
        }
        let aliases = module.globals.iter().filter(|(_, global)| matches!(global.kind, GlobalKind::Alias { .. }));
        for (symbol, _) in aliases.filter(|(_, global)| i64::from(global.space) != constant::LOCAL_SPACE) {
            layout.add_alias(symbol)?;
        }
        layout.finish()?;
        Ok(layout)
    }

    pub fn name(&self, symbol: SymbolId) -> &str {
        self.symbols.get_index(symbol).map_or("", |(name, _)| name)
    }

    /// The object's symbol for one of the module's, which stays undefined until it gets a place.
    fn symbol(&mut self, key: &str) -> Result<SymbolId, String> {
        let entry = self.symbols.entry(object_name(key)?);
        let id = entry.index();
        entry.or_insert_with(|| Symbol::undefined(self.module.global(key)));
        Ok(id)
    }

    fn define(&mut self, symbol: SymbolId, bytes: u64, place: Place) -> Result<(), String> {
        if self.symbols[symbol].place != Place::Undefined {
            return Err(format!("the object would have two symbols `{}`", self.name(symbol)));
        }
        (self.symbols[symbol].bytes, self.symbols[symbol].place) = (bytes, place);
        Ok(())
    }

    /// Puts `piece` at the end of a section, which sets its offset.
    fn place(&mut self, name: &str, kind: SectionKind, bytes: u64, mut piece: Piece<'a>) -> Result<(), String> {
        if name.contains('\0') {
            return Err(format!("the section of `{}` has a zero byte in its name", self.name(piece.symbol)));
        }
        let empty = || Section { kind, align: 1, bytes: 0, pieces: Vec::new() };
        let index =
            self.sections.get_index_of(name).unwrap_or_else(|| self.sections.insert_full(name.into(), empty()).0);
        let section = &mut self.sections[index];
        if (section.kind == SectionKind::Code) != (kind == SectionKind::Code) {
            return Err(format!("the section `{name}` would hold both code and data"));
        }
        if section.kind != kind {
            section.kind = SectionKind::Writable;
        }
        piece.offset = section.bytes.checked_next_multiple_of(piece.align).unwrap_or(u64::MAX);
        section.bytes = piece.offset.saturating_add(bytes);
        section.align = section.align.max(piece.align);
        let (symbol, offset) = (piece.symbol, piece.offset);
        section.pieces.push(piece);
        self.define(symbol, bytes, Place::Section { section: index, offset })
    }

    fn add_function(&mut self, function: &'a EncodedFunction<'a>) -> Result<(), String> {
        let (symbol, global) = (self.symbol(&function.info.symbol)?, self.module.global(&function.info.symbol));
        self.symbols[symbol].is_function = true;
        let mut relocations = Vec::with_capacity(function.code.relocations.len());
        for relocation in &function.code.relocations {
            let kind = match relocation.kind {
                CodeRelocation::Rel32Lo => RelocationKind::Rel32Lo,
                CodeRelocation::Rel32Hi => RelocationKind::Rel32Hi,
                CodeRelocation::GotPcRel32Lo => RelocationKind::GotPcRel32Lo,
                CodeRelocation::GotPcRel32Hi => RelocationKind::GotPcRel32Hi,
                CodeRelocation::Abs32Lo => RelocationKind::Abs32Lo,
                CodeRelocation::Abs32Hi => RelocationKind::Abs32Hi,
            };
            let symbol = self.symbol(&relocation.symbol)?;
            relocations.push(Relocation { offset: relocation.offset.into(), kind, symbol, addend: relocation.addend });
        }
        let least_align = if function.info.is_entry { constant::KERNEL_ALIGN as u64 } else { INSTRUCTION_ALIGN };
        let align = global.map_or(1, |global| global.align).max(least_align);
        let section = global.and_then(|global| global.section.as_deref()).unwrap_or(TEXT);
        let piece = Piece { symbol, offset: 0, align, content: Content::Code(function), relocations };
        self.place(section, SectionKind::Code, function.code.bytes.len() as u64, piece)
    }

    fn add_descriptor(&mut self, Kernel { facts, member, descriptor, .. }: &'a Kernel<'a>) -> Result<(), String> {
        let kernel = self.symbol(&member.info.symbol)?;
        let like_kernel = Symbol { is_function: false, place: Place::Undefined, ..self.symbols[kernel] };
        let entry = self.symbols.entry(format!("{}.kd", facts.name));
        let symbol = entry.index();
        entry.or_insert(like_kernel);
        // The distance to the code is fixed at link time, so no other object may replace that.
        if like_kernel.visibility == Visibility::Default {
            self.symbols[kernel].visibility = Visibility::Protected;
        }
        let (offset, bytes) = (ENTRY_OFFSET_FIELD, DESCRIPTOR_BYTES as u64);
        let relocations =
            vec![Relocation { offset, kind: RelocationKind::Rel64, symbol: kernel, addend: offset as i64 }];
        let piece =
            Piece { symbol, offset: 0, align: bytes, content: Content::Descriptor { descriptor, kernel }, relocations };
        self.place(".rodata", SectionKind::ReadOnly, bytes, piece)
    }

    fn add_variable(
        &mut self,
        key: &str,
        global: &Global,
        variable: &'a Variable,
        is_linked: bool,
    ) -> Result<(), String> {
        let (symbol, align) = (self.symbol(key)?, global.align.max(1));
        let (data, addresses): (&[u8], &[_]) = match &variable.initializer {
            Initializer::Data { bytes, relocations } => (bytes, relocations),
            Initializer::Undefined | Initializer::External => (&[], &[]),
            Initializer::Unknown => return Err(format!("wavesel cannot evaluate the initializer of `{key}`")),
        };
        if global.linkage == Linkage::Common && !is_linked {
            return self.define(symbol, variable.bytes, Place::Common { align });
        }
        let mut relocations = Vec::with_capacity(addresses.len());
        for address in addresses {
            let kind = match address.bytes {
                4 => RelocationKind::Abs32,
                8 => RelocationKind::Abs64,
                bytes => {
                    return Err(format!("`{key}` holds an address in {bytes} bytes; only 4 or 8 can be relocated"));
                }
            };
            let symbol = self.symbol(&address.symbol)?;
            relocations.push(Relocation { offset: address.offset, kind, symbol, addend: address.addend });
        }
        let is_zero = relocations.is_empty() && data.iter().all(|byte| *byte == 0);
        let (usual, kind) = match (variable.is_constant, relocations.is_empty()) {
            (true, true) => (".rodata", SectionKind::ReadOnly),
            // The loader writes the addresses.
            (true, false) => (".data.rel.ro", SectionKind::Writable),
            _ if is_zero && global.section.as_deref().is_none_or(|name| name == ZEROS) => (ZEROS, SectionKind::Zeros),
            _ => (".data", SectionKind::Writable),
        };
        let piece = Piece { symbol, offset: 0, align, content: Content::Data(data), relocations };
        self.place(global.section.as_deref().unwrap_or(usual), kind, variable.bytes, piece)
    }

    fn add_alias(&mut self, key: &str) -> Result<(), String> {
        let aliasee = resolve_alias(self.module, key)?;
        let (symbol, base) = (self.symbol(key)?, self.symbol(aliasee.base)?);
        let Symbol { place: Place::Section { section, offset }, bytes, is_function, .. } = self.symbols[base] else {
            return Err(format!("the alias `{key}` names `{}`, which the object does not define", aliasee.base));
        };
        self.symbols[symbol].is_function = is_function;
        self.aliases.push(Alias { symbol, base, offset: aliasee.offset });
        let place = Place::Section { section, offset: offset.wrapping_add_signed(aliasee.offset) };
        self.define(symbol, bytes.saturating_sub(aliasee.offset as u64), place)
    }

    fn finish(&mut self) -> Result<(), String> {
        if self.sections.len() > MOST_SECTIONS {
            return Err(format!("an object has at most {MOST_SECTIONS} sections"));
        }
        let mut file_bytes = 0_u64;
        for (name, section) in &mut self.sections {
            let is_in_file = section.kind != SectionKind::Zeros;
            file_bytes =
                file_bytes.saturating_add(section.align).saturating_add(if is_in_file { section.bytes } else { 0 });
            if file_bytes > MOST_FILE_BYTES || section.bytes > MOST_ZERO_BYTES {
                return Err(format!(
                    "the section `{name}` is too large: an object holds 1 GiB, and 2^48 bytes of zeros"
                ));
            }
            if let Some(end) = self.code_end.filter(|_| section.kind == SectionKind::Code) {
                section.align = section.align.max(end.align);
                section.bytes = section.bytes.next_multiple_of(end.align) + end.dwords * 4;
            }
        }
        // What has no definition here can only come from another object.
        let undefined = self.symbols.values_mut().filter(|symbol| symbol.place == Place::Undefined);
        undefined.filter(|symbol| symbol.binding == Binding::Local).for_each(|symbol| symbol.binding = Binding::Global);
        Ok(())
    }

    /// With zeros in the places of its relocations.
    pub fn bytes_of(&self, section: &Section<'_>) -> Vec<u8> {
        if section.kind == SectionKind::Zeros {
            return Vec::new();
        }
        let mut bytes = Vec::with_capacity(section.bytes as usize);
        let fill = |bytes: &mut Vec<u8>, end: u64, filler: u32| match filler {
            0 => bytes.resize(end as usize, 0),
            _ => bytes.extend(filler.to_le_bytes().into_iter().cycle().take(end as usize - bytes.len())),
        };
        let is_code = section.kind == SectionKind::Code;
        for piece in &section.pieces {
            fill(&mut bytes, piece.offset, if is_code { constant::CODE_FILLER as u32 } else { 0 });
            match piece.content {
                Content::Code(function) => bytes.extend_from_slice(&function.code.bytes),
                Content::Descriptor { descriptor, .. } => bytes.extend(descriptor.bytes()),
                Content::Data(data) => bytes.extend_from_slice(data),
            }
        }
        fill(&mut bytes, section.bytes, self.code_end.filter(|_| is_code).map_or(0, |end| end.filler));
        bytes
    }
}
