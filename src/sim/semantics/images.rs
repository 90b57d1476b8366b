//! Stand-ins for the plainest accesses to a 2D image, so that a check can follow the code around them.
//!
//! No format or filter is modelled. A texel is a hash of the coordinates and the descriptors: a sample gives seeded values
//! for it, and a store writes to an address of its own. An intrinsic and its instruction have the same dwords in the same order.

use super::{Action, action};
use crate::mir::Operand;
use crate::sim::Ran;
use crate::sim::exec::Exec;
use crate::sim::launch::Purpose;
use crate::sim::memory::{Address, Space};
use crate::sim::number::{Flavour, Num, lanes_of, mix};
use crate::sim::stage::Stage;
use crate::tables::builtin::condition;

/// With this bit, an address is that of a texel.
const TEXELS: u64 = 1 << 62;

fn texel(x: &mut Exec<'_, '_>, place: &[Operand], lane: u32) -> Num {
    let mut hash = Num::of(x.launch.seed);
    for &operand in place {
        for offset in (0..x.bits(operand)).step_by(32) {
            let dword = x.raw(operand, lane, offset, 32);
            hash = Num { value: mix(hash.value, dword.value), undef: hash.undef | dword.undef };
        }
    }
    hash
}

fn access(x: &mut Exec<'_, '_>, is_store: bool) -> Ran {
    let is_register = |input: &Operand| input.reg().is_some() || input.phys().is_some();
    let registers: Vec<Operand> = x.results.iter().chain(x.inputs).copied().filter(is_register).collect();
    let has_halves = registers.iter().any(|own| x.ty(*own).element_bits() == 16);
    let is_plain = !has_halves
        && x.results.len() == usize::from(!is_store)
        && ["a16", "d16", "tfe", "lwe"].into_iter().all(|flag| x.field(flag) == 0);
    // gfx12 has a counter for samples, which is not modelled.
    let is_counted = x.program.stage < Stage::Awaited || !x.has(condition::GFX12_UP);
    let ([data, place @ ..], true) = (&registers[..], is_plain && is_counted && x.launch.purpose == Purpose::Check)
    else {
        return x.unknown("in this form");
    };
    let channels = lanes_of(x.field("dmask") as u64 & 15).zip((0..x.bits(*data)).step_by(32));
    for lane in lanes_of(x.wave.exec) {
        let texel = texel(x, place, lane);
        x.machine.is_unsure |= is_store && !texel.is_defined();
        for (channel, offset) in channels.clone() {
            if is_store {
                let address = Address(Space::Global, TEXELS | (texel.value >> 8 << 4) | u64::from(4 * channel));
                x.store(address, (*data, offset), lane, 32);
            } else {
                let value = Flavour::Floats.draw(mix(texel.value, channel.into()));
                x.set_raw(*data, lane, offset, 32, Num::of(value).undefined_if(!texel.is_defined()));
            }
        }
    }
    Ok(())
}

pub fn decode(name: &str) -> Option<Action> {
    // An instruction's name gives the dwords of its data, and then those of its address.
    let is_store = match name.split('_').collect::<Vec<_>>()[..] {
        ["llvm.amdgcn.image.sample.lz.2d"] | ["IMAGE", "SAMPLE", "LZ", _, "V2", ..] => false,
        ["llvm.amdgcn.image.store.2d"] | ["IMAGE", "STORE", _, "V2", ..] => true,
        _ => return None,
    };
    action(move |x| access(x, is_store))
}
