//! A code object as text, from which `llvm-mc` makes the same code, descriptors and metadata.

use std::fmt::{self, Write};

use super::descriptor::Descriptor;
use super::layout::{Binding, Content, Layout, Piece, Place, RelocationKind, Section, SectionKind, SymbolId, TEXT};
use super::metadata::Node;
use super::target_id::TargetId;
use crate::mir::module::{Module, Visibility};

const BYTES_PER_LINE: usize = 16;

/// A name, in quotes unless it is an identifier.
pub struct Spelled<'a>(pub &'a str);

impl fmt::Display for Spelled<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rest = self.0.strip_prefix('.').unwrap_or(self.0);
        let is_identifier = rest.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
            && rest.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.$".contains(&byte));
        match is_identifier {
            true => out.write_str(self.0),
            false => write!(out, "\"{}\"", self.0.replace('\\', "\\\\").replace('"', "\\\"")),
        }
    }
}

/// What the local labels start with. It is `.L`, unless a name of the module starts like that.
pub fn label_prefix(module: &Module) -> String {
    let names = module.globals.keys().map(|symbol| symbol.trim_start_matches(['@', '"']).trim_start_matches("\\01"));
    let underscores =
        names.filter_map(|name| Some(name.strip_prefix(".L")?.bytes().take_while(|byte| *byte == b'_').count()));
    format!(".L{}", "_".repeat(underscores.max().map_or(0, |most| most + 1)))
}

/// The assembler has no escape for a control character, and takes none at all in a descriptor's directive.
fn check_names(layout: &Layout<'_>) -> Result<(), String> {
    let pieces = layout.sections.values().flat_map(|section| &section.pieces);
    let kernels = pieces.filter_map(|piece| match piece.content {
        Content::Descriptor { kernel, .. } => Some(layout.name(kernel)),
        _ => None,
    });
    let sections = layout.sections.keys().map(String::as_str);
    let mut unspellable = (layout.symbols.keys().chain(layout.sections.keys()).map(String::as_str))
        .filter(|name| name.contains(char::is_control))
        .chain(kernels.chain(sections).filter(|name| name.contains(['"', '\\'])));
    match unspellable.next() {
        Some(name) => Err(format!("assembly cannot spell the name {name:?}; `-filetype=obj` and `hsaco` can hold it")),
        None => Ok(()),
    }
}

struct Writer<'a> {
    layout: &'a Layout<'a>,
    label_prefix: String,
    functions: usize,
    out: String,
}

impl<'a> Writer<'a> {
    fn name(&self, symbol: SymbolId) -> Spelled<'a> {
        Spelled(self.layout.name(symbol))
    }

    fn declare(&mut self, id: SymbolId) -> fmt::Result {
        let (symbol, name) = (self.layout.symbols[id], self.name(id));
        match symbol.binding {
            Binding::Global if symbol.place != Place::Undefined => writeln!(self.out, "\t.globl\t{name}")?,
            Binding::Weak => writeln!(self.out, "\t.weak\t{name}")?,
            Binding::Global | Binding::Local => {}
        }
        // The assembler makes a kernel protected itself, after it has given the descriptor the stated visibility.
        let descriptor = self.layout.symbols.get(&format!("{}.kd", name.0)).filter(|_| symbol.is_function);
        match descriptor.unwrap_or(&symbol).visibility {
            Visibility::Hidden => writeln!(self.out, "\t.hidden\t{name}")?,
            Visibility::Protected => writeln!(self.out, "\t.protected\t{name}")?,
            Visibility::Default => {}
        }
        match symbol.place {
            Place::Undefined => Ok(()),
            Place::Common { align } => writeln!(self.out, "\t.comm\t{name},{},{align}", symbol.bytes),
            Place::Section { .. } => {
                writeln!(self.out, "\t.type\t{name},@{}", if symbol.is_function { "function" } else { "object" })
            }
        }
    }

    fn descriptor(&mut self, descriptor: &Descriptor<'_>, kernel: SymbolId) -> fmt::Result {
        writeln!(self.out, "\t.amdhsa_kernel {}", self.name(kernel))?;
        descriptor.directives().try_for_each(|(name, value)| writeln!(self.out, "\t\t.amdhsa_{name} {value}"))?;
        writeln!(self.out, "\t.end_amdhsa_kernel")
    }

    /// The bytes of `data` from `start` to `end`, with zeros where it has ended.
    fn bytes(&mut self, data: &[u8], start: u64, end: u64) -> fmt::Result {
        let within = |offset: u64| offset.min(data.len() as u64) as usize;
        let given = &data[within(start)..within(end)];
        for line in given.chunks(BYTES_PER_LINE) {
            self.out.push_str("\t.byte\t");
            for (position, byte) in line.iter().enumerate() {
                self.out.push_str(if position == 0 { "" } else { ", " });
                self.out.push_str(itoa::Buffer::new().format(*byte));
            }
            self.out.push('\n');
        }
        match end - start - given.len() as u64 {
            0 => Ok(()),
            zeros => writeln!(self.out, "\t.zero\t{zeros}"),
        }
    }

    fn data(&mut self, piece: &Piece<'_>, data: &[u8]) -> fmt::Result {
        let mut written = 0;
        for relocation in &piece.relocations {
            self.bytes(data, written, relocation.offset)?;
            let (directive, bytes) = if relocation.kind == RelocationKind::Abs64 { ("quad", 8) } else { ("long", 4) };
            writeln!(self.out, "\t.{directive}\t{}{:+}", self.name(relocation.symbol), relocation.addend)?;
            written = relocation.offset + bytes;
        }
        let size = self.layout.symbols[piece.symbol].bytes;
        self.bytes(data, written, size)?;
        writeln!(self.out, "\t.size\t{}, {size}", self.name(piece.symbol))
    }

    fn piece(&mut self, piece: &Piece<'_>) -> fmt::Result {
        let name = self.name(piece.symbol);
        writeln!(self.out, "\t.p2align\t{}", piece.align.trailing_zeros())?;
        match piece.content {
            Content::Descriptor { descriptor, kernel } => self.descriptor(descriptor, kernel)?,
            Content::Code(function) => {
                self.declare(piece.symbol)?;
                let end = format!("{}func_end{}", self.label_prefix, self.functions);
                self.functions += 1;
                writeln!(self.out, "{name}:\n{}{end}:\n\t.size\t{name}, {end}-{name}", function.text)?;
            }
            Content::Data(data) => {
                self.declare(piece.symbol)?;
                writeln!(self.out, "{name}:")?;
                self.data(piece, data)?;
            }
        }
        writeln!(self.out)
    }

    fn section(&mut self, name: &str, section: &Section<'_>) -> fmt::Result {
        let traits = match section.kind {
            SectionKind::ReadOnly => "\"a\",@progbits",
            SectionKind::Code => "\"ax\",@progbits",
            SectionKind::Writable => "\"aw\",@progbits",
            SectionKind::Zeros => "\"aw\",@nobits",
        };
        match name {
            TEXT => writeln!(self.out, "\t.text")?,
            _ => writeln!(self.out, "\t.section\t{},{traits}", Spelled(name))?,
        }
        section.pieces.iter().try_for_each(|piece| self.piece(piece))?;
        if let Some(end) = self.layout.code_end.filter(|_| section.kind == SectionKind::Code) {
            writeln!(self.out, "\t.p2alignl {}, {:#x}", end.align.trailing_zeros(), end.filler)?;
            writeln!(self.out, "\t.fill {}, 4, {:#x}\n", end.dwords, end.filler)?;
        }
        Ok(())
    }

    fn file(&mut self, module: &Module, target: &TargetId<'_>, metadata: &Node) -> fmt::Result {
        let layout = self.layout;
        writeln!(self.out, "\t.amdgcn_target \"{target}\"\n\t.amdhsa_code_object_version {}", target.version)?;
        module.assembly.iter().try_for_each(|line| writeln!(self.out, "{line}"))?;
        layout.sections.iter().try_for_each(|(name, section)| self.section(name, section))?;
        for alias in &layout.aliases {
            self.declare(alias.symbol)?;
            let name = self.name(alias.symbol);
            writeln!(self.out, "\t.set\t{name}, {}{:+}", self.name(alias.base), alias.offset)?;
            writeln!(self.out, "\t.size\t{name}, {}", layout.symbols[alias.symbol].bytes)?;
        }
        let mut elsewhere =
            (0..layout.symbols.len()).filter(|id| !matches!(layout.symbols[*id].place, Place::Section { .. }));
        elsewhere.try_for_each(|id| self.declare(id))?;
        self.out.push_str("\t.amdgpu_metadata\n---\n");
        metadata.write_yaml(0, &mut self.out);
        self.out.write_str("...\n\t.end_amdgpu_metadata\n")
    }
}

pub fn write(layout: &Layout<'_>, module: &Module, target: &TargetId<'_>, metadata: &Node) -> Result<String, String> {
    check_names(layout)?;
    let mut writer = Writer { layout, label_prefix: label_prefix(module), functions: 0, out: String::new() };
    writer.file(module, target, metadata).map_err(|error| error.to_string())?;
    Ok(writer.out)
}
