//! The loadable code object: a shared object that needs nothing from any other.
//!
//! Every symbol is bound here, so the code is final, and the loader only adds its base to the addresses in the GOT and
//! in variables. Sizes do not depend on addresses. So the loader's tables are written twice: first to learn their
//! sizes, and again once every section has its address.

use indexmap::IndexSet;
use object::elf;
use object::write::elf::{GnuHashTable, ProgramHeader, SectionHeader};

use super::elf::{self as file, FileSection, SectionPlace, SymbolTable, encoder};
use super::layout::{Binding, Layout, Place, Relocation, RelocationKind, SectionKind, Symbol, SymbolId};
use super::target_id::TargetId;
use crate::mir::module::Visibility;

const PAGE_BYTES: u64 = 0x1000;
const ADDRESS_BYTES: u64 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Note,
    DynamicSymbols,
    GnuHash,
    Hash,
    DynamicNames,
    DynamicRelocations,
    Dynamic,
    Got,
    /// One of the layout's sections.
    Own(usize),
}

struct Linker<'a> {
    layout: &'a Layout<'a>,
    metadata: &'a [u8],
    /// In the order of the file.
    parts: Vec<Part>,
    /// For each part.
    addresses: Vec<u64>,
    /// For each of the layout's sections.
    places: Vec<SectionPlace>,
    /// In the order of their buckets in `.gnu.hash`.
    exported: Vec<(SymbolId, Binding)>,
    buckets: u32,
    got: IndexSet<SymbolId>,
}

fn linked_binding(symbol: &Symbol) -> Binding {
    if symbol.visibility == Visibility::Hidden && symbol.place != Place::Undefined {
        Binding::Local
    } else {
        symbol.binding
    }
}

/// Each relocation, with its section and its offset in that.
fn relocations<'a>(layout: &'a Layout<'a>) -> impl Iterator<Item = (usize, u64, &'a Relocation)> {
    layout.sections.values().enumerate().flat_map(|(index, section)| {
        let pieces = section.pieces.iter();
        pieces.flat_map(move |piece| piece.relocations.iter().map(move |one| (index, piece.offset + one.offset, one)))
    })
}

/// Fails for a relocation that only a link with other objects, or at a fixed address, could resolve.
fn check(layout: &Layout<'_>, relocation: &Relocation) -> Result<(), String> {
    use RelocationKind::{Abs32, Abs32Hi, Abs32Lo, Abs64, GotPcRel32Hi, GotPcRel32Lo};
    let (name, symbol) = (layout.name(relocation.symbol), &layout.symbols[relocation.symbol]);
    let may_be_null = symbol.binding == Binding::Weak && matches!(relocation.kind, Abs64 | GotPcRel32Lo | GotPcRel32Hi);
    if symbol.place == Place::Undefined && !may_be_null {
        return Err(format!(
            "`{name}` is not defined, and a loadable object needs all that it names; define it, or link the output of `-filetype=obj` with `ld.lld -shared`"
        ));
    }
    match relocation.kind {
        Abs32 | Abs32Lo | Abs32Hi => {
            Err(format!("the address of `{name}` is wanted in 32 bits, which a loadable object cannot give"))
        }
        _ => Ok(()),
    }
}

impl<'a> Linker<'a> {
    fn new(layout: &'a Layout<'a>, metadata: &'a [u8]) -> Linker<'a> {
        let is_exported =
            |symbol: &Symbol| linked_binding(symbol) != Binding::Local && symbol.place != Place::Undefined;
        let symbols = layout.symbols.values().enumerate().filter(|(_, symbol)| is_exported(symbol));
        let mut exported: Vec<_> = symbols.map(|(id, symbol)| (id, symbol.binding)).collect();
        let buckets = exported.len() as u32 / 2 + 1;
        exported.sort_by_cached_key(|(id, _)| elf::gnu_hash(layout.name(*id).as_bytes()) % buckets);
        let uses_got =
            |one: &&Relocation| matches!(one.kind, RelocationKind::GotPcRel32Lo | RelocationKind::GotPcRel32Hi);
        let got = relocations(layout).map(|(_, _, one)| one).filter(uses_got).map(|one| one.symbol).collect();
        let places = vec![SectionPlace::default(); layout.sections.len()];
        let mut linker =
            Linker { layout, metadata, parts: Vec::new(), addresses: Vec::new(), places, exported, buckets, got };

        let own =
            |kind| (0..layout.sections.len()).filter(move |index| layout.sections[*index].kind == kind).map(Part::Own);
        let has_relocations = linker.stored_addresses().next().is_some();
        linker.parts = [Part::Note, Part::DynamicSymbols, Part::GnuHash, Part::Hash, Part::DynamicNames]
            .into_iter()
            .chain(has_relocations.then_some(Part::DynamicRelocations))
            .chain(own(SectionKind::ReadOnly))
            .chain(own(SectionKind::Code))
            .chain([Part::Dynamic])
            .chain((!linker.got.is_empty()).then_some(Part::Got))
            .chain(own(SectionKind::Writable))
            .chain(own(SectionKind::Zeros))
            .collect();
        linker
    }

    /// 0 for a part that the file lacks.
    fn index_of(&self, part: Part) -> u32 {
        self.parts.iter().position(|other| *other == part).map_or(0, |position| position as u32 + 1)
    }

    /// 0 until the parts have their addresses.
    fn address_of(&self, part: Part) -> u64 {
        self.parts.iter().zip(&self.addresses).find(|(other, _)| **other == part).map_or(0, |(_, address)| *address)
    }

    /// `None` for a weak symbol that nothing defines.
    fn value_of(&self, symbol: SymbolId) -> Option<u64> {
        let Place::Section { section, offset } = self.layout.symbols[symbol].place else { return None };
        Some(self.places[section].address.wrapping_add(offset))
    }

    /// Each place that holds an address of the object, with that address.
    fn stored_addresses(&self) -> impl Iterator<Item = (u64, u64)> {
        let slots = (self.address_of(Part::Got)..).step_by(ADDRESS_BYTES as usize);
        let in_got = slots.zip(&self.got).filter_map(|(slot, symbol)| Some((slot, self.value_of(*symbol)?)));
        let in_data = relocations(self.layout).filter(|(_, _, one)| one.kind == RelocationKind::Abs64);
        in_got.chain(in_data.filter_map(|(section, offset, one)| {
            Some((self.places[section].address + offset, self.value_of(one.symbol)?.wrapping_add_signed(one.addend)))
        }))
    }

    fn dynamic_entries(&self) -> Vec<u8> {
        let names = SymbolTable::new(self.layout, &self.exported, &self.places).names;
        let mut entries = vec![
            (elf::DT_SYMTAB, self.address_of(Part::DynamicSymbols)),
            (elf::DT_SYMENT, encoder().sym_size()),
            (elf::DT_STRTAB, self.address_of(Part::DynamicNames)),
            (elf::DT_STRSZ, names.len() as u64),
            (elf::DT_GNU_HASH, self.address_of(Part::GnuHash)),
            (elf::DT_HASH, self.address_of(Part::Hash)),
        ];
        if let count @ 1.. = self.stored_addresses().count() as u64 {
            entries.extend([
                (elf::DT_RELA, self.address_of(Part::DynamicRelocations)),
                (elf::DT_RELASZ, count * encoder().rel_size(true)),
                (elf::DT_RELAENT, encoder().rel_size(true)),
                (elf::DT_RELACOUNT, count),
            ]);
        }
        entries.push((elf::DT_NULL, 0));
        entries.into_iter().flat_map(|(tag, value)| [tag.0.to_le_bytes(), value.to_le_bytes()]).flatten().collect()
    }

    fn section(&self, part: Part) -> FileSection {
        let (symbols, names) = (self.index_of(Part::DynamicSymbols), self.index_of(Part::DynamicNames));
        let table = || SymbolTable::new(self.layout, &self.exported, &self.places);
        let name = |index: u32| self.layout.name(self.exported[index as usize].0).as_bytes();
        let (symbol_count, mut bytes) = (self.exported.len() as u32, Vec::new());
        match part {
            Part::Note => FileSection::metadata_note(self.metadata),
            Part::DynamicSymbols => {
                FileSection::new(".dynsym", encoder().dynsym_section_header(names, 1), table().entries)
            }
            Part::DynamicNames => FileSection::new(".dynstr", encoder().dynstr_section_header(), table().names),
            Part::GnuHash => {
                let bloom_count = (symbol_count / 8 + 1).next_power_of_two();
                let shape = GnuHashTable {
                    bucket_count: self.buckets,
                    bloom_count,
                    bloom_shift: 26,
                    symbol_base: 1,
                    symbol_count,
                };
                encoder().gnu_hash_table(&mut bytes, &shape, |index| elf::gnu_hash(name(index)));
                FileSection::new(".gnu.hash", encoder().gnu_hash_section_header(symbols), bytes)
            }
            Part::Hash => {
                let hash = |index: u32| Some(elf::hash(name(index.checked_sub(1)?)));
                encoder().hash_table(&mut bytes, self.buckets, symbol_count + 1, hash);
                FileSection::new(".hash", encoder().hash_section_header(symbols), bytes)
            }
            Part::DynamicRelocations => {
                for (at, address) in self.stored_addresses() {
                    file::write_relocation(&mut bytes, at, RelocationKind::Relative64, 0, address as i64);
                }
                let header = encoder().relocation_section_header(true);
                FileSection::new(
                    ".rela.dyn",
                    SectionHeader { sh_flags: elf::SHF_ALLOC, sh_link: symbols, ..header },
                    bytes,
                )
            }
            Part::Dynamic => {
                FileSection::new(".dynamic", encoder().dynamic_section_header(names), self.dynamic_entries())
            }
            Part::Got => {
                let sh_flags = file::section_flags(SectionKind::Writable);
                let header = SectionHeader {
                    sh_type: elf::SHT_PROGBITS,
                    sh_flags,
                    sh_addralign: ADDRESS_BYTES,
                    ..Default::default()
                };
                FileSection::new(".got", header, vec![0; self.got.len() * ADDRESS_BYTES as usize])
            }
            Part::Own(index) => {
                let name = self.layout.sections.get_index(index).map_or("", |(name, _)| name);
                FileSection::of(name, &self.layout.sections[index], self.layout)
            }
        }
    }

    /// Fills in what does not depend on where the object is loaded.
    fn resolve(&self, sections: &mut [FileSection]) {
        let got = self.address_of(Part::Got);
        for (section, offset, relocation) in relocations(self.layout) {
            let SectionPlace { index, address } = self.places[section];
            let distance =
                |to: u64| to.wrapping_add_signed(relocation.addend).wrapping_sub(address + offset).to_le_bytes();
            let value = self.value_of(relocation.symbol);
            let slot = || got + self.got.get_index_of(&relocation.symbol).unwrap_or(0) as u64 * ADDRESS_BYTES;
            let bytes: &[u8] = match (relocation.kind, value) {
                (RelocationKind::Rel32Lo, Some(value)) => &distance(value)[..4],
                (RelocationKind::Rel32Hi, Some(value)) => &distance(value)[4..],
                (RelocationKind::Rel64, Some(value)) => &distance(value),
                (RelocationKind::GotPcRel32Lo, _) => &distance(slot())[..4],
                (RelocationKind::GotPcRel32Hi, _) => &distance(slot())[4..],
                (RelocationKind::Abs64, None) => &relocation.addend.to_le_bytes(),
                _ => continue,
            };
            sections[index as usize - 1].bytes[offset as usize..][..bytes.len()].copy_from_slice(bytes);
        }
    }
}

fn segment_flags(section: &FileSection) -> elf::ProgramFlags {
    match section.header.sh_flags {
        flags if flags.contains(elf::SHF_EXECINSTR) => elf::PF_R | elf::PF_X,
        flags if flags.contains(elf::SHF_WRITE) => elf::PF_R | elf::PF_W,
        _ => elf::PF_R,
    }
}

fn segment(
    p_type: elf::ProgramType,
    p_flags: elf::ProgramFlags,
    p_offset: u64,
    address: u64,
    bytes: u64,
    p_align: u64,
) -> ProgramHeader {
    ProgramHeader {
        p_type,
        p_flags,
        p_offset,
        p_vaddr: address,
        p_paddr: address,
        p_filesz: bytes,
        p_memsz: bytes,
        p_align,
    }
}

/// Gives each section its offset and its address. Those with other rights start on another page.
fn place_in_segments(sections: &mut [FileSection]) -> Vec<ProgramHeader> {
    let is_same_segment = |a: &FileSection, b: &FileSection| segment_flags(a) == segment_flags(b);
    let described = [(elf::SHT_DYNAMIC, elf::PT_DYNAMIC), (elf::SHT_NOTE, elf::PT_NOTE)];
    let headers = file::headers_bytes(1 + sections.chunk_by(is_same_segment).count() + described.len());
    let first = file::headers_bytes(0);
    let mut segments = vec![segment(elf::PT_PHDR, elf::PF_R, first, first, headers - first, 8)];
    let (mut file_end, mut memory_end) = (headers, 0_u64);
    for run in sections.chunk_by_mut(is_same_segment) {
        let align = run.iter().map(|section| section.header.sh_addralign).fold(PAGE_BYTES, u64::max);
        // The first segment also loads the headers.
        let start = if memory_end == 0 { 0 } else { file_end.next_multiple_of(run[0].header.sh_addralign) };
        let address = memory_end.next_multiple_of(align) + start % align;
        let mut end = file_end.max(start);
        for FileSection { header, .. } in run.iter_mut() {
            let offset = end.next_multiple_of(header.sh_addralign);
            (header.sh_offset, header.sh_addr, end) = (offset, address + (offset - start), offset + header.sh_size);
            file_end = if header.sh_type == elf::SHT_NOBITS { file_end } else { end };
        }
        let loaded = segment(elf::PT_LOAD, segment_flags(&run[0]), start, address, file_end - start, align);
        segments.push(ProgramHeader { p_memsz: end - start, ..loaded });
        memory_end = address + (end - start);
    }
    for (section_type, segment_type) in described {
        segments.extend(sections.iter().find(|section| section.header.sh_type == section_type).map(|section| {
            let SectionHeader { sh_offset, sh_addr, sh_size, sh_addralign, .. } = section.header;
            segment(segment_type, segment_flags(section), sh_offset, sh_addr, sh_size, sh_addralign)
        }));
    }
    segments
}

pub fn write_loadable(layout: &Layout<'_>, target: &TargetId<'_>, metadata: &[u8]) -> Result<Vec<u8>, String> {
    relocations(layout).try_for_each(|(_, _, relocation)| check(layout, relocation))?;
    let mut linker = Linker::new(layout, metadata);
    let mut sections: Vec<_> = linker.parts.iter().map(|part| linker.section(*part)).collect();
    let segments = place_in_segments(&mut sections);
    linker.addresses = sections.iter().map(|section| section.header.sh_addr).collect();
    for ((index, part), address) in (1..).zip(&linker.parts).zip(&linker.addresses) {
        if let Part::Own(section) = *part {
            linker.places[section] = SectionPlace { index, address: *address };
        }
    }
    for (part, section) in linker.parts.iter().zip(&mut sections) {
        if matches!(part, Part::DynamicSymbols | Part::DynamicRelocations | Part::Dynamic) {
            section.bytes = linker.section(*part).bytes;
        }
    }
    linker.resolve(&mut sections);
    file::add_symbol_table(&mut sections, layout, &linker.places, linked_binding);
    file::write_file(target, elf::ET_DYN, &segments, sections)
}
