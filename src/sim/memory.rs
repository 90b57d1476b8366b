//! Memory. Every address holds seeded data until it is written, so any pointer is a valid input.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::number::{Flavour, Num, mix};
use crate::tables::builtin::constant;

/// The upper halves of the flat addresses of LDS and of scratch.
pub const LOCAL_APERTURE: u64 = 0x7100_0000;
pub const PRIVATE_APERTURE: u64 = 0x7200_0000;
/// With these top bits, an address is that of a table entry which holds the rest of it.
pub const OFFSET_TABLE: u64 = 0x7300 << 48;
const PAGE: u64 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Space {
    Global,
    Local,
    Region,
    /// Of one work-item.
    Private(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Address(pub Space, pub u64);

impl Address {
    /// Where a pointer of an LLVM address space leads for this work-item.
    pub fn new(space: u32, pointer: u64, item: u32) -> Address {
        let low: u64 = pointer & 0xffff_ffff;
        match (i64::from(space), pointer >> 32) {
            (constant::LOCAL_SPACE, _) | (constant::FLAT_SPACE, LOCAL_APERTURE) => Address(Space::Local, low),
            (constant::PRIVATE_SPACE, _) | (constant::FLAT_SPACE, PRIVATE_APERTURE) => {
                Address(Space::Private(item), low)
            }
            (constant::REGION_SPACE, _) => Address(Space::Region, low),
            _ => Address(Space::Global, pointer),
        }
    }

    pub fn is_in_offset_table(self) -> bool {
        self.0 == Space::Global && self.1 >> 48 == OFFSET_TABLE >> 48
    }

    pub fn plus(self, bytes: u64) -> Address {
        Address(self.0, self.1.wrapping_add(bytes) & if self.0 == Space::Global { u64::MAX } else { 0xffff_ffff })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Byte {
    pub value: u8,
    pub undef: u8,
    /// The step that wrote it last; 0 if the program has not.
    pub step: u32,
    /// The lane that did.
    pub lane: u8,
}

#[derive(Clone, Debug)]
pub struct Memory {
    seed: u64,
    flavour: Flavour,
    /// The ranges of global memory that start with zeros.
    zeros: Vec<Range<u64>>,
    /// Whether an address holds nothing in particular until it is written.
    pub starts_undefined: fn(Address) -> bool,
    pages: FxHashMap<Address, [Byte; PAGE as usize]>,
}

impl Memory {
    pub fn new(seed: u64, flavour: Flavour) -> Memory {
        Memory { seed, flavour, zeros: Vec::new(), starts_undefined: |_| false, pages: FxHashMap::default() }
    }

    fn initial(&self, Address(space, at): Address) -> Byte {
        let dword: u32 = match space {
            _ if Address(space, at).is_in_offset_table() => ((at & !7 & !OFFSET_TABLE) >> ((at & 4) * 8)) as u32,
            Space::Global if self.zeros.iter().any(|range| range.contains(&at)) => 0,
            Space::Private(item) => self.flavour.draw(mix(mix(self.seed, item.into()), at / 4)),
            _ => self.flavour.draw(mix(self.seed, at / 4)),
        };
        let undef = if (self.starts_undefined)(Address(space, at)) { u8::MAX } else { 0 };
        Byte { value: (dword >> (at % 4 * 8)) as u8, undef, ..Byte::default() }
    }

    pub fn byte(&self, at: Address) -> Byte {
        self.pages
            .get(&Address(at.0, at.1 / PAGE))
            .map_or_else(|| self.initial(at), |page| page[(at.1 % PAGE) as usize])
    }

    fn byte_mut(&mut self, at: Address) -> &mut Byte {
        let key = Address(at.0, at.1 / PAGE);
        let fresh = (!self.pages.contains_key(&key))
            .then(|| std::array::from_fn(|index| self.initial(Address(at.0, key.1 * PAGE + index as u64))));
        &mut self.pages.entry(key).or_insert_with(|| fresh.unwrap_or_default())[(at.1 % PAGE) as usize]
    }

    /// Reads up to 8 bytes.
    pub fn load(&self, at: Address, bytes: u32) -> Num {
        (0..bytes).fold(Num::default(), |low, index| {
            let Byte { value, undef, .. } = self.byte(at.plus(index.into()));
            low.below(index * 8, Num { value: value.into(), undef: undef.into() })
        })
    }

    /// Writes up to 8 bytes. Where lanes write different values in one step, any of them may win.
    pub fn store(&mut self, at: Address, bytes: u32, data: Num, (step, lane): (u32, u32)) {
        for index in 0..bytes {
            let (byte, new): (&mut Byte, Num) =
                (self.byte_mut(at.plus(index.into())), data.map(|bits| bits >> (index * 8)));
            let is_race = step != 0 && byte.step == step && (byte.value != new.value as u8 || byte.undef != 0);
            *byte = Byte {
                value: new.value as u8,
                undef: if is_race { u8::MAX } else { new.undef as u8 },
                step,
                lane: lane as u8,
            };
        }
    }

    /// Sets global memory before a run.
    pub fn prepare(&mut self, at: u64, bytes: &[u8]) {
        (at..).zip(bytes).for_each(|(at, byte)| self.store(Address(Space::Global, at), 1, Num::of(*byte), (0, 0)));
    }

    pub fn prepare_zeros(&mut self, range: Range<u64>) {
        self.zeros.push(range);
    }

    /// The addresses that the program has written, in no order.
    pub fn written(&self) -> impl Iterator<Item = Address> {
        self.pages.iter().flat_map(|(key, page)| {
            (0..PAGE).filter(|index| page[*index as usize].step != 0).map(|index| Address(key.0, key.1 * PAGE + index))
        })
    }

    pub fn forget(&mut self, is_lost: impl Fn(Space) -> bool) {
        self.pages.retain(|key, _| !is_lost(key.0));
    }
}
