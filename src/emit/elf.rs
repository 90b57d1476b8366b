//! The parts that both kinds of ELF file have, and the relocatable kind.

use object::LittleEndian;
use object::elf::{self, FileType, SectionFlags};
use object::write::elf::{Encoder, FileHeader, FileHeaderLayout, ProgramHeader, Rel, SectionHeader, Sym};

use super::layout::{Binding, Layout, Place, RelocationKind, Section, SectionKind, Symbol, SymbolId};
use super::target_id::TargetId;
use crate::mir::module::Visibility;

const OS_ABI_HSA: elf::OsAbi = elf::OsAbi(64);
const NOTE_OWNER: &[u8] = b"AMDGPU\0";
const METADATA_NOTE: u32 = 32;

pub fn encoder() -> Encoder<LittleEndian> {
    Encoder::new(LittleEndian, true, elf::EM_AMDGPU)
}

/// A section of the file. Its index is one more than its position, as the null section comes first.
pub struct FileSection {
    pub name: String,
    /// `sh_offset` is 0 until it has a place.
    pub header: SectionHeader,
    pub bytes: Vec<u8>,
}

impl FileSection {
    pub fn new(name: impl Into<String>, header: SectionHeader, bytes: Vec<u8>) -> FileSection {
        FileSection { name: name.into(), header: SectionHeader { sh_size: bytes.len() as u64, ..header }, bytes }
    }

    pub fn of(name: &str, section: &Section<'_>, layout: &Layout<'_>) -> FileSection {
        let header = SectionHeader {
            sh_type: if section.kind == SectionKind::Zeros { elf::SHT_NOBITS } else { elf::SHT_PROGBITS },
            sh_flags: section_flags(section.kind),
            sh_size: section.bytes,
            sh_addralign: section.align,
            ..SectionHeader::default()
        };
        FileSection { name: name.to_owned(), header, bytes: layout.bytes_of(section) }
    }

    pub fn metadata_note(msgpack: &[u8]) -> FileSection {
        let sizes = [NOTE_OWNER.len() as u32, msgpack.len() as u32, METADATA_NOTE];
        let mut bytes: Vec<u8> = sizes.into_iter().flat_map(u32::to_le_bytes).collect();
        for part in [NOTE_OWNER, msgpack] {
            bytes.extend_from_slice(part);
            bytes.resize(bytes.len().next_multiple_of(4), 0);
        }
        let header = SectionHeader {
            sh_type: elf::SHT_NOTE,
            sh_flags: elf::SHF_ALLOC,
            sh_addralign: 4,
            ..SectionHeader::default()
        };
        FileSection::new(".note", header, bytes)
    }
}

pub fn section_flags(kind: SectionKind) -> SectionFlags {
    match kind {
        SectionKind::ReadOnly => elf::SHF_ALLOC,
        SectionKind::Code => elf::SHF_ALLOC | elf::SHF_EXECINSTR,
        SectionKind::Writable | SectionKind::Zeros => elf::SHF_ALLOC | elf::SHF_WRITE,
    }
}

/// Appends a name to a string table, and gives its offset.
fn add_string(table: &mut Vec<u8>, name: &str) -> u32 {
    let offset = table.len() as u32;
    table.extend(name.bytes().chain([0]));
    offset
}

/// Where one of the layout's sections lies in a file.
#[derive(Clone, Copy, Default)]
pub struct SectionPlace {
    pub index: u32,
    pub address: u64,
}

pub struct SymbolTable {
    pub entries: Vec<u8>,
    pub names: Vec<u8>,
}

impl SymbolTable {
    /// `symbols` follow the null symbol. `places` has the layout's sections.
    pub fn new(layout: &Layout<'_>, symbols: &[(SymbolId, Binding)], places: &[SectionPlace]) -> SymbolTable {
        let mut table = SymbolTable { entries: Vec::new(), names: vec![0] };
        encoder().null_symbol(&mut table.entries);
        for &(id, binding) in symbols {
            let st_name = add_string(&mut table.names, layout.name(id));
            encoder().symbol(&mut table.entries, &Sym { st_name, ..entry(&layout.symbols[id], binding, places) });
        }
        table
    }
}

fn entry(symbol: &Symbol, binding: Binding, places: &[SectionPlace]) -> Sym {
    let binding = match binding {
        Binding::Local => elf::STB_LOCAL,
        Binding::Global => elf::STB_GLOBAL,
        Binding::Weak => elf::STB_WEAK,
    };
    let visibility = match symbol.visibility {
        Visibility::Default => elf::STV_DEFAULT,
        Visibility::Hidden => elf::STV_HIDDEN,
        Visibility::Protected => elf::STV_PROTECTED,
    };
    let kind = match symbol.place {
        Place::Undefined => elf::STT_NOTYPE,
        _ if symbol.is_function => elf::STT_FUNC,
        _ => elf::STT_OBJECT,
    };
    let (section, st_shndx, st_value) = match symbol.place {
        Place::Undefined => (None, elf::SHN_UNDEF, 0),
        Place::Common { align } => (None, elf::SHN_COMMON, align),
        Place::Section { section, offset } => {
            (Some(places[section].index), elf::SHN_UNDEF, places[section].address.wrapping_add(offset))
        }
    };
    let (st_info, st_other) = (elf::SymbolInfo::new(binding, kind), elf::SymbolOther(visibility.0));
    Sym { section, st_name: 0, st_info, st_other, st_shndx, st_value, st_size: symbol.bytes }
}

/// Adds `.symtab` and its names, and gives each symbol's index in it.
pub fn add_symbol_table(
    sections: &mut Vec<FileSection>,
    layout: &Layout<'_>,
    places: &[SectionPlace],
    binding_of: impl Fn(&Symbol) -> Binding,
) -> Vec<u32> {
    let mut order: Vec<(SymbolId, Binding)> = layout.symbols.values().map(binding_of).enumerate().collect();
    order.sort_by_key(|(_, binding)| *binding != Binding::Local);
    let locals = 1 + order.partition_point(|(_, binding)| *binding == Binding::Local) as u32;
    let SymbolTable { entries, names } = SymbolTable::new(layout, &order, places);
    let names_index = sections.len() as u32 + 2;
    sections.push(FileSection::new(".symtab", encoder().symtab_section_header(names_index, locals), entries));
    sections.push(FileSection::new(".strtab", encoder().strtab_section_header(), names));
    let mut indices = vec![0; order.len()];
    (1..).zip(order).for_each(|(index, (id, _))| indices[id] = index);
    indices
}

pub fn write_relocation(out: &mut Vec<u8>, at: u64, kind: RelocationKind, symbol: u32, addend: i64) {
    let relocation = Rel { r_offset: at, r_sym: symbol, r_type: elf::RelocationType(kind as u32), r_addend: addend };
    encoder().relocation(out, true, &relocation);
}

/// The size of all that comes before the first section.
pub fn headers_bytes(segments: usize) -> u64 {
    encoder().file_header_size() + segments as u64 * encoder().program_header_size()
}

/// The sections that have a place must come first, in the order of their places.
pub fn write_file(
    target: &TargetId<'_>,
    kind: FileType,
    segments: &[ProgramHeader],
    mut sections: Vec<FileSection>,
) -> Result<Vec<u8>, String> {
    let mut names = vec![0];
    sections.iter_mut().for_each(|section| section.header.sh_name = add_string(&mut names, &section.name));
    let header = SectionHeader { sh_name: add_string(&mut names, ".shstrtab"), ..encoder().strtab_section_header() };
    sections.push(FileSection::new("", header, names));
    let mut end = headers_bytes(segments.len());
    for FileSection { header, bytes, .. } in &mut sections {
        if header.sh_offset == 0 {
            header.sh_offset = end.next_multiple_of(header.sh_addralign.max(1));
        }
        end = header.sh_offset + bytes.len() as u64;
    }
    let layout = FileHeaderLayout {
        e_phoff: if segments.is_empty() { 0 } else { headers_bytes(0) },
        segment_num: segments.len() as u32,
        e_shoff: end.next_multiple_of(8),
        section_num: sections.len() as u32 + 1,
        shstrtab_index: sections.len() as u32,
    };
    let header = FileHeader {
        os_abi: OS_ABI_HSA,
        abi_version: target.elf_abi_version(),
        e_type: kind,
        e_machine: elf::EM_AMDGPU,
        e_entry: 0,
        e_flags: elf::FileFlags(target.elf_flags()),
    };
    let mut file =
        Vec::with_capacity((layout.e_shoff + u64::from(layout.section_num) * encoder().section_header_size()) as usize);
    encoder().file_header(&mut file, &header, &layout).map_err(|error| error.to_string())?;
    segments.iter().for_each(|segment| encoder().program_header(&mut file, segment));
    for section in &sections {
        file.resize(section.header.sh_offset as usize, 0);
        file.extend_from_slice(&section.bytes);
    }
    file.resize(layout.e_shoff as usize, 0);
    encoder().null_section_header(&mut file, &layout);
    sections.iter().for_each(|section| encoder().section_header(&mut file, &section.header));
    Ok(file)
}

pub fn write_relocatable(layout: &Layout<'_>, target: &TargetId<'_>, metadata: &[u8]) -> Result<Vec<u8>, String> {
    let mut sections: Vec<_> =
        layout.sections.iter().map(|(name, section)| FileSection::of(name, section, layout)).collect();
    let places: Vec<_> = (1..=sections.len() as u32).map(|index| SectionPlace { index, address: 0 }).collect();
    sections.push(FileSection::metadata_note(metadata));
    let symbol_table = sections.len() as u32 + 1;
    let indices = add_symbol_table(&mut sections, layout, &places, |symbol| symbol.binding);
    for ((name, section), place) in layout.sections.iter().zip(places) {
        let mut entries = Vec::new();
        for piece in &section.pieces {
            for one in &piece.relocations {
                write_relocation(&mut entries, piece.offset + one.offset, one.kind, indices[one.symbol], one.addend);
            }
        }
        if !entries.is_empty() {
            let header = SectionHeader {
                sh_flags: elf::SHF_INFO_LINK,
                sh_link: symbol_table,
                sh_info: place.index,
                ..encoder().relocation_section_header(true)
            };
            sections.push(FileSection::new(format!(".rela{name}"), header, entries));
        }
    }
    write_file(target, elf::ET_REL, &[], sections)
}
