//! What each instruction does, found by its name in MIR.
//!
//! Nothing here reads a rule. Machine instructions follow AMD's ISA manuals, and generic ones LLVM's
//! language reference. The instruction tables supply only the names and order of operands.

mod alu;
mod alu_float;
mod alu_integer;
mod alu_names;
mod arguments;
mod atomics;
mod buffers;
mod calls;
mod control;
mod descriptors;
mod dual;
mod float_packing;
mod floats;
mod images;
mod indexed;
mod integers;
mod lanes;
mod lds_loads;
mod machine_memory;
mod matrices;
mod memory;
mod modes;
mod moves;
mod narrow_floats;
mod narrow_formats;
mod reals;
mod rounding;
mod shuffles;
mod trig_preop;
mod vectors;

use super::Ran;
use super::exec::Exec;

pub type Action = Box<dyn Fn(&mut Exec<'_, '_>) -> Ran>;

/// Each is asked in turn. An intrinsic's name is like `llvm.amdgcn.rcp`.
const DECODERS: &[fn(&str) -> Option<Action>] = &[
    control::decode,
    calls::decode,
    arguments::decode,
    modes::decode,
    matrices::decode,
    moves::decode,
    integers::decode,
    floats::decode,
    float_packing::decode,
    narrow_floats::decode,
    trig_preop::decode,
    memory::decode,
    lanes::decode,
    buffers::decode,
    shuffles::decode,
    machine_memory::decode,
    images::decode,
    indexed::decode,
    vectors::decode,
    alu::decode,
];

/// Those for the instructions that have no operands, or whose operands need no names.
const POSITIONAL_DECODERS: &[fn(&str) -> Option<Action>] =
    &[control::decode_without_operands, calls::decode_without_operands, lanes::decode_masking, dual::decode];

/// Without a row in the tables, nothing names an instruction's operands.
pub fn decode(name: &str, has_row: bool) -> Option<Action> {
    let named = DECODERS.iter().filter(|_| has_row);
    let found = named.chain(POSITIONAL_DECODERS).find_map(|decode| decode(name));
    found.or_else(|| alu::decode(name).filter(|_| alu_names::is_positional(name)))
}

fn action(run: impl Fn(&mut Exec<'_, '_>) -> Ran + 'static) -> Option<Action> {
    Some(Box::new(run))
}

/// An action that does the same in each lane that the instruction runs in.
fn per_lane(run: impl Fn(&mut Exec<'_, '_>, u32) + 'static) -> Option<Action> {
    action(move |x| {
        x.lanes().for_each(|lane| run(x, lane));
        Ok(())
    })
}

/// An action that runs once for the wave.
fn once(run: impl Fn(&mut Exec<'_, '_>) + 'static) -> Option<Action> {
    action(move |x| {
        run(x);
        Ok(())
    })
}
