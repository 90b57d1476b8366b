//! Loads a code object as a runtime does, from its program headers alone, and looks at what the code would find.

use pretty_assertions::assert_eq;
use wavesel::FileType;

use super::objects::{Folder, GLOBALS};
use crate::support::selector;

const BASE: u64 = 0x7f12_3400_0000;
const LOAD: u64 = 1;
const DYNAMIC: u64 = 2;
const DT_HASH: u64 = 4;
const DT_STRTAB: u64 = 5;
const DT_SYMTAB: u64 = 6;
const DT_RELA: u64 = 7;
const DT_RELASZ: u64 = 8;
const ABS64: u64 = 3;
const RELATIVE64: u64 = 13;

fn number(bytes: &[u8], at: u64, size: usize) -> u64 {
    bytes[at as usize..][..size].iter().rev().fold(0, |value, byte| value << 8 | u64::from(*byte))
}

struct Image {
    memory: Vec<u8>,
    dynamic: u64,
}

impl Image {
    fn load(file: &[u8]) -> Image {
        let mut image = Image { memory: Vec::new(), dynamic: 0 };
        for header in (0..number(file, 56, 2)).map(|index| number(file, 32, 8) + 56 * index) {
            let [offset, address, _, in_file, in_memory, align] =
                [1, 2, 3, 4, 5, 6].map(|field| number(file, header + 8 * field, 8));
            match number(file, header, 4) {
                LOAD => {
                    assert!(address as usize >= image.memory.len() && address % align == offset % align);
                    image.memory.resize(address as usize, 0xcd);
                    image.memory.extend(&file[offset as usize..][..in_file as usize]);
                    image.memory.resize((address + in_memory) as usize, 0);
                }
                DYNAMIC => image.dynamic = address,
                _ => {}
            }
        }
        for entry in (image.tag(DT_RELA)..).step_by(24).take(image.tag(DT_RELASZ) as usize / 24) {
            let [at, info, addend] = [0, 8, 16].map(|field| number(&image.memory, entry + field, 8));
            let value = match (info & 0xffff_ffff, image.symbol_value(info >> 32)) {
                (RELATIVE64, _) => BASE + addend,
                (ABS64, 0) => addend,
                (ABS64, symbol) => BASE + symbol + addend,
                (kind, _) => panic!("a loader knows no relocation {kind}"),
            };
            image.memory[at as usize..][..8].copy_from_slice(&value.to_le_bytes());
        }
        image
    }

    fn tag(&self, wanted: u64) -> u64 {
        let entries =
            (self.dynamic..).step_by(16).map(|at| (number(&self.memory, at, 8), number(&self.memory, at + 8, 8)));
        entries.take_while(|(tag, _)| *tag != 0).find(|(tag, _)| *tag == wanted).map_or(0, |(_, value)| value)
    }

    fn symbol_value(&self, index: u64) -> u64 {
        number(&self.memory, self.tag(DT_SYMTAB) + 24 * index + 8, 8)
    }

    /// Through the hash table of the System V ABI.
    fn find(&self, name: &str) -> Option<u64> {
        let hash = name.bytes().fold(0_u32, |hash, byte| {
            let next = (hash << 4).wrapping_add(byte.into());
            (next ^ next >> 24 & 0xf0) & 0x0fff_ffff
        });
        let word = |index: u64| number(&self.memory, self.tag(DT_HASH) + 4 * index, 4);
        let chain =
            std::iter::successors(Some(word(2 + u64::from(hash) % word(0))), |index| Some(word(2 + word(0) + index)));
        let has_name = |index: &u64| {
            let start = self.tag(DT_STRTAB) + number(&self.memory, self.tag(DT_SYMTAB) + 24 * index, 4);
            self.memory[start as usize..].split(|byte| *byte == 0).next() == Some(name.as_bytes())
        };
        chain.take_while(|index| *index != 0).find(has_name).map(|index| BASE + self.symbol_value(index))
    }

    fn read(&self, address: u64, size: usize) -> u64 {
        number(&self.memory, address - BASE, size)
    }

    /// The results of gfx9's `s_getpc_b64`, `s_add_u32` and `s_addc_u32` with literals, up to `s_endpgm`.
    fn computed_addresses(&self, code: u64) -> Vec<u64> {
        let dwords = (code..).step_by(4).take_while(|at| self.read(*at, 4) != 0xbf81_0000);
        let after_getpc = dwords.filter(|at| self.read(*at, 4) & 0xff80_ff00 == 0xbe80_1c00).map(|at| at + 4);
        after_getpc.map(|pc| pc.wrapping_add(self.read(pc + 4, 4) | self.read(pc + 12, 4) << 32)).collect()
    }
}

fn check(file: &[u8]) {
    let image = Image::load(file);
    let symbol = |name: &str| image.find(name).unwrap_or_else(|| panic!("`{name}` is not exported"));
    let descriptor = symbol("addresses.kd");
    let code = descriptor.wrapping_add(image.read(descriptor + 16, 8));
    assert_eq!((code, code % 256, descriptor % 64), (symbol("addresses"), 0, 0));
    assert_eq!(["zeros", "callee", "odd name; v0"].map(|name| image.find(name)), [None; 3]);

    let expected: Vec<u64> = (0..10).map(|index| image.read(symbol("expected") + 8 * index, 8)).collect();
    let values: Vec<u64> = expected[..8].iter().map(|address| image.read(*address, 4)).collect();
    assert_eq!(values, [11, 21, 0, 31, 0, 41, 51, 12]);
    assert_eq!(
        [expected[0], expected[4], expected[7], expected[8]],
        [symbol("table"), symbol("common"), symbol("second"), 0]
    );
    assert_eq!((expected[2] % 8192, image.read(expected[2] + 19996, 4)), (0, 0));
    assert_eq!(image.read(symbol("inside"), 8), expected[2] + 12);

    // The code has either a global's address, or that of its entry in the GOT.
    let resolve = |address: u64| if expected.contains(&address) { address } else { image.read(address, 8) };
    let [mut found, mut wanted] = [image.computed_addresses(code).into_iter().map(resolve).collect(), expected.clone()];
    wanted.retain(|address| *address != symbol("second"));
    found.sort_unstable();
    wanted.sort_unstable();
    assert_eq!(found, wanted);
}

#[test]
fn a_loadable_object_gives_code_and_data_their_addresses() {
    let file = selector("gfx900").compile("k.ll", GLOBALS, FileType::Loadable).unwrap().bytes;
    check(&file);
    let Some(folder) = Folder::new() else { return };
    folder.write("k.hsaco", file);
    let tables = folder.run("llvm-readelf --all --hash-symbols k.hsaco");
    let in_gnu_hash = tables.split("Symbol table of .gnu.hash").nth(1).unwrap();
    assert!(in_gnu_hash.contains(" addresses.kd\n"), "{tables}");
}

#[test]
fn so_does_a_relocatable_one_that_lld_has_linked() {
    let Some(folder) = Folder::new() else { return };
    folder.write("k.o", selector("gfx900").compile("k.ll", GLOBALS, FileType::Object).unwrap().bytes);
    folder.run("ld.lld -shared k.o -o k.hsaco");
    check(&std::fs::read(folder.path("k.hsaco")).unwrap());
}
