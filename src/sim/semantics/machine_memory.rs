//! The GPU's memory instructions: scalar, flat, global, scratch, buffer and LDS.

use smallvec::SmallVec;

use super::atomics::{self, Atomic};
use super::descriptors::{self, BufferAccess, Extent};
use super::memory::extend;
use super::{Action, action, lds_loads};
use crate::mir::Operand;
use crate::sim::Ran;
use crate::sim::exec::Exec;
use crate::sim::launch::Purpose;
use crate::sim::memory::Space;
use crate::sim::number::{Num, mask};
use crate::tables::PhysReg;
use crate::tables::builtin::{condition, constant};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Unit {
    Scalar,
    ScalarBuffer,
    Flat,
    Global,
    Scratch,
    /// With whether `vaddr` holds an index, an offset, or a 64-bit address.
    Buffer {
        has_index: bool,
        has_offset: bool,
        is_wide: bool,
    },
    Local,
}

/// What an instruction's name says of the data that it moves.
#[derive(Clone, Copy)]
struct Transfer {
    unit: Unit,
    bits: u32,
    is_signed: bool,
    /// For a `d16` instruction, the position of its half of the register.
    half: Option<u32>,
    /// For a paired LDS instruction, the bytes that its two offsets count.
    stride: Option<i64>,
}

/// The operands that an address is made of.
struct Addressing {
    unit: Unit,
    bits: u32,
    descriptor: Option<Operand>,
    vaddr: Option<Operand>,
    saddr: Num,
    soffset: Num,
}

/// Whether a check has drawn an address that the program promises not to have. Any result would do then, and the
/// one that the generic instruction gives lets the trial go on.
fn breaks_promise(x: &Exec<'_, '_>, address: u64, align: u64) -> bool {
    x.launch.purpose == Purpose::Check && !address.is_multiple_of(align)
}

impl Addressing {
    fn new(x: &mut Exec<'_, '_>, unit: Unit, bits: u32) -> Addressing {
        let lane = x.first_lane();
        Addressing {
            unit,
            bits,
            descriptor: x.named(&["srsrc", "sbase"]),
            vaddr: x.named(&["vaddr", "addr"]),
            saddr: x.part(&["saddr", "sbase"], lane, 0, 64),
            soffset: x.part(&["soffset"], lane, 0, 32),
        }
    }

    /// The scalar unit drops the low two bits of each part of an address, unless it loads less than a dword.
    fn scalar_sum(&self, x: &Exec<'_, '_>, parts: [Num; 3], promised: u64) -> Num {
        let (exact, granule) = (Num::sum(&parts), u64::from(self.bits.min(32) / 8));
        if breaks_promise(x, exact.value, promised.min(granule)) {
            return exact;
        }
        Num::sum(&parts.map(|part| part.map(|bits| bits & !(granule - 1))))
    }

    fn locate(&self, x: &mut Exec<'_, '_>, lane: u32, offset: i64) -> Ran<Extent> {
        let Addressing { unit, bits, saddr, soffset, .. } = *self;
        let is_scalar = matches!(unit, Unit::Scalar | Unit::ScalarBuffer);
        let offset = Num::of((offset * if is_scalar && !x.has(condition::GFX8_UP) { 4 } else { 1 }) as u64);
        let vaddr = self.vaddr.map_or(Num::default(), |vaddr| x.raw(vaddr, lane, 0, x.capacity(vaddr).min(64)));
        let (space, pointer) = match (unit, self.descriptor) {
            (Unit::Scalar, _) => {
                (constant::GLOBAL_SPACE, self.scalar_sum(x, [saddr, soffset, offset], x.access().align()))
            }
            (Unit::Global, _) => (constant::GLOBAL_SPACE, Num::sum(&[saddr, vaddr, offset])),
            (Unit::Flat, _) => (constant::FLAT_SPACE, Num::sum(&[vaddr, offset])),
            (Unit::Scratch, _) => (constant::PRIVATE_SPACE, Num::sum(&[saddr, vaddr, offset])),
            (Unit::Local, _) if x.field("gds") != 0 => (constant::REGION_SPACE, Num::sum(&[vaddr, offset])),
            // Before gfx9, m0 is the limit of the LDS.
            (Unit::Local, _) if !x.has(condition::GFX9_UP) && x.raw(PhysReg::M0.into(), 0, 0, 32).value != mask(32) => {
                (constant::LOCAL_SPACE, x.garbage(lane))
            }
            (Unit::Local, _) => (constant::LOCAL_SPACE, Num::sum(&[vaddr, offset])),
            // The scalar offset of scratch counts the bytes of all lanes.
            (Unit::Buffer { .. }, Some(descriptor)) if x.reaches_scratch(descriptor)? => {
                (constant::PRIVATE_SPACE, Num::sum(&[vaddr, offset, soffset.map(|bytes| bytes >> x.size().ilog2())]))
            }
            // The descriptor of plain global memory holds a whole address.
            (Unit::Buffer { is_wide, .. }, Some(descriptor)) if is_wide || self.is_plain_global(x) => {
                (constant::GLOBAL_SPACE, Num::sum(&[x.raw(descriptor, lane, 0, 64), vaddr, soffset, offset]))
            }
            (Unit::Buffer { has_index, has_offset, .. }, Some(descriptor)) => {
                let index = has_index.then(|| vaddr.map(|both| both & mask(32)));
                let own = vaddr.map(|both| if has_offset { both >> (u32::from(has_index) * 32) } else { 0 });
                let offset = Num::sum(&[own, offset]).map(|sum| sum & mask(32));
                let access = BufferAccess { descriptor, index, offset, unchecked_offset: soffset, bits, is_scalar };
                return descriptors::locate(x, access, lane);
            }
            (Unit::ScalarBuffer, Some(descriptor)) => {
                let none = Num::default();
                let offset = self.scalar_sum(x, [none, soffset, offset], 4);
                let access = BufferAccess { descriptor, index: None, offset, unchecked_offset: none, bits, is_scalar };
                return descriptors::locate(x, access, lane);
            }
            _ => return x.unknown("without a descriptor"),
        };
        let start = x.address(space as u32, pointer, lane)?;
        x.require_declared(start, bits)?;
        if matches!((start.0, unit), (Space::Private(_), Unit::Flat | Unit::Scratch)) {
            x.require_flat_scratch()?;
        }
        // gfx10.1 goes astray if it accesses several dwords of the LDS that are not naturally aligned.
        let goes_astray = start.0 == Space::Local
            && bits > 32
            && x.has(condition::LDS_MISALIGNED_BUG)
            && !x.has(condition::CU_MODE)
            && !start.1.is_multiple_of((bits / 8).next_power_of_two().into())
            && !breaks_promise(x, start.1, x.access().align());
        Ok(Extent { start: if goes_astray { start.plus(x.garbage(lane).value) } else { start }, bits })
    }

    /// Only GPUs without global instructions reach a pointer through a descriptor.
    fn is_plain_global(&self, x: &Exec<'_, '_>) -> bool {
        let is_global = [constant::GLOBAL_SPACE, constant::CONSTANT_SPACE].contains(&x.access().space.into());
        is_global && !x.has(condition::FLAT_GLOBAL_INSTS)
    }
}

/// The offset of each access: one, or the two of a paired LDS instruction.
fn offsets(x: &Exec<'_, '_>, stride: Option<i64>) -> Vec<i64> {
    match stride {
        None => vec![x.field("offset")],
        Some(stride) => vec![x.field("offset0") * stride, x.field("offset1") * stride],
    }
}

fn load(x: &mut Exec<'_, '_>, Transfer { unit, bits, is_signed, half, stride }: Transfer) -> Ran {
    let (addressing, offsets) = (Addressing::new(x, unit, bits), offsets(x, stride));
    let (result, kept) = (x.results[0], x.named(&["vdst_in", "vdata_in", "in"]));
    for lane in x.lanes() {
        // The result may take the register of the address.
        let extents: SmallVec<[Extent; 2]> =
            offsets.iter().map(|offset| addressing.locate(x, lane, *offset)).collect::<Ran<_>>()?;
        if let Some(kept) = kept {
            x.move_bits((result, 0), (kept, 0), lane, 32);
        }
        for (index, extent) in (0..).zip(extents) {
            let start = half.unwrap_or(index * bits);
            extent.load(x, (result, start), lane, bits);
            extend(x, lane, start, bits, if half.is_some() { 16 } else { 32 }, Some(is_signed));
        }
    }
    Ok(())
}

fn load_to_lds(x: &mut Exec<'_, '_>, Transfer { unit, bits, .. }: Transfer) -> Ran {
    let (addressing, base) = (Addressing::new(x, unit, bits), x.raw(PhysReg::M0.into(), 0, 0, 32));
    for lane in x.lanes() {
        let from = addressing.locate(x, lane, x.field("offset"))?;
        lds_loads::transfer(x, from, base, bits, lane, lds_loads::is_awaited(x))?;
    }
    Ok(())
}

fn store(x: &mut Exec<'_, '_>, Transfer { unit, bits, half, stride, .. }: Transfer) -> Ran {
    let addressing = Addressing::new(x, unit, bits);
    for (names, offset) in [&["vdata", "data0", "data"][..], &["data1"]].into_iter().zip(offsets(x, stride)) {
        let Some(data) = x.named(names) else { return x.unknown("without data") };
        for lane in x.lanes() {
            let to = addressing.locate(x, lane, offset)?;
            x.store(to.start, (data, half.unwrap_or(0)), lane, to.bits);
        }
    }
    Ok(())
}

fn atomic(x: &mut Exec<'_, '_>, unit: Unit, atomic: Atomic, expects_first: bool) -> Ran {
    let names: &[&str] = if x.named(&["vdata_in"]).is_some() { &["vdata_in"] } else { &["vdata", "data0", "data"] };
    let (addressing, bits) = (Addressing::new(x, unit, atomic.bits), atomic.bits);
    for lane in x.lanes() {
        let first = x.part(names, lane, 0, bits);
        let second =
            if unit == Unit::Local { x.part(&["data1"], lane, 0, bits) } else { x.part(names, lane, bits, bits) };
        let at = addressing.locate(x, lane, x.field("offset"))?;
        atomic.apply(x, at, if expects_first { [second, first] } else { [first, second] }, lane);
    }
    Ok(())
}

/// The bits that a word of a name stands for, and whether they are signed.
fn data_size(word: &str) -> Option<(u32, bool)> {
    Some(match word {
        "BYTE" | "UBYTE" => (8, false),
        "SBYTE" => (8, true),
        "SHORT" | "USHORT" => (16, false),
        "SSHORT" => (16, true),
        "DWORD" => (32, false),
        _ if word.starts_with("DWORDX") => (word["DWORDX".len()..].parse::<u32>().ok()? * 32, false),
        _ => (word.strip_prefix(['B', 'U', 'I', 'F'])?.parse().ok()?, word.starts_with('I')),
    })
}

pub fn decode(name: &str) -> Option<Action> {
    let words: Vec<&str> = name.split('_').collect();
    let has = |word: &str| words.contains(&word);
    let (unit, words) = match &words[..] {
        ["S", "BUFFER", rest @ ..] => (Unit::ScalarBuffer, rest),
        ["S", rest @ ..] => (Unit::Scalar, rest),
        ["FLAT", rest @ ..] => (Unit::Flat, rest),
        ["GLOBAL", rest @ ..] => (Unit::Global, rest),
        ["SCRATCH", rest @ ..] => (Unit::Scratch, rest),
        ["DS", rest @ ..] => (Unit::Local, rest),
        ["BUFFER", rest @ ..] => {
            let (has_index, has_offset) = (has("IDXEN") || has("BOTHEN"), has("OFFEN") || has("BOTHEN"));
            (Unit::Buffer { has_index, has_offset, is_wide: has("ADDR64") }, rest)
        }
        _ => return None,
    };
    let size = words.iter().find_map(|word| data_size(word));
    let half = (has("D16") || has("t16")).then_some(if has("HI") { 16 } else { 0 });
    let moving = |verb: &str, run: fn(&mut Exec<'_, '_>, Transfer) -> Ran| {
        let (bits, is_signed) = size?;
        let stride = verb.contains('2').then(|| i64::from(bits / 8) * if verb.ends_with("ST64") { 64 } else { 1 });
        action(move |x| run(x, Transfer { unit, bits, is_signed, half, stride }))
    };
    match (unit, words) {
        _ if ["FORMAT", "TFE", "TR", "ADDTID"].into_iter().any(has) => None,
        (_, [verb @ "LOAD", ..]) if has("LDS") => moving(verb, load_to_lds),
        (_, [verb @ ("LOAD" | "READ" | "READ2" | "READ2ST64"), ..]) => moving(verb, load),
        (_, [verb @ ("STORE" | "WRITE" | "WRITE2" | "WRITE2ST64"), ..]) => moving(verb, store),
        (Unit::Local, operation) | (_, ["ATOMIC", operation @ ..]) => {
            let bits = size.filter(|_| !has("PK")).map_or(if has("X2") { 64 } else { 32 }, |(bits, _)| bits);
            let (update, expects_first) = (atomics::update_called(operation)?, has("CMPST"));
            let halves = has("PK").then(|| atomics::half_format(has("BF16")));
            action(move |x| atomic(x, unit, Atomic { update, bits, halves }, expects_first))
        }
        _ => None,
    }
}
