//! Instructions that read and write the float modes.

use super::{Action, action, once};
use crate::sim::Ran;
use crate::sim::exec::Exec;
use crate::sim::mode::Mode;
use crate::sim::number::{Num, mask};
use crate::tables::PhysReg;
use crate::tables::builtin::condition;

/// The numbers of the hardware registers `MODE` and `TRAPSTS`.
const MODE: u32 = 1;
const TRAP_STATUS: u32 = 3;
/// On gfx10, those of the halves of `flat_scratch`.
const FLAT_SCRATCH_LOW: u32 = 20;
const FLAT_SCRATCH_HIGH: u32 = 21;

/// What `llvm.get.rounding` gives for each value of the two rounding fields, by the table in LLVM's AMDGPUUsage.
const ROUNDING_NUMBERS: [u64; 16] = [1, 11, 14, 17, 8, 2, 15, 18, 9, 12, 3, 19, 10, 13, 16, 0];

/// A run of bits in a hardware register.
struct Field {
    register: u32,
    first: u32,
    count: u32,
}

impl Field {
    fn of(encoded: Option<i64>) -> Field {
        let encoded = encoded.unwrap_or(0) as u32;
        Field { register: encoded & 63, first: encoded >> 6 & 31, count: (encoded >> 11 & 31) + 1 }
    }

    fn in_mode(first: u32, count: u32) -> Field {
        Field { register: MODE, first, count }
    }

    /// Exceptions are not modelled, so their flags are undefined.
    fn read(self, x: &Exec<'_, '_>) -> Ran<Num> {
        match self.register {
            MODE => Ok(Num::of(x.wave.mode.field(self.first, self.count))),
            TRAP_STATUS => Ok(x.garbage(0).map(|bits| bits & mask(self.count))),
            _ => x.unknown("on this register"),
        }
    }

    fn write(self, x: &mut Exec<'_, '_>, value: Num) -> Ran {
        match self.register {
            MODE => x.wave.mode.set_field(self.first, self.count, value.value as u32),
            TRAP_STATUS => return Ok(()),
            FLAT_SCRATCH_LOW | FLAT_SCRATCH_HIGH if x.has(condition::GFX10_UP) => {
                let first = (self.register - FLAT_SCRATCH_LOW) * 32 + self.first;
                x.set_raw(PhysReg::FLAT_SCRATCH.into(), 0, first, self.count, value);
                return Ok(());
            }
            _ => return x.unknown("on this register"),
        }
        x.machine.is_unsure |= value.undef & mask(self.count) != 0;
        if x.wave.mode.0 & Mode::HALF_OVERFLOW == 0 { Ok(()) } else { x.unknown("that makes f16 results saturate") }
    }
}

fn getting(read: fn(&Exec<'_, '_>) -> Ran<Num>) -> Option<Action> {
    action(move |x| {
        let value = read(x)?;
        x.lanes().for_each(|lane| x.set(x.results[0], lane, value));
        Ok(())
    })
}

/// The input at `index`, in the first active lane.
fn input(x: &mut Exec<'_, '_>, index: usize) -> Num {
    x.get(x.inputs[index], x.first_lane())
}

fn setting(index: usize, field: fn(&Exec<'_, '_>) -> Field) -> Option<Action> {
    action(move |x| {
        let value = input(x, index);
        field(x).write(x, value)
    })
}

fn set_rounding(x: &mut Exec<'_, '_>) {
    let number = input(x, 0);
    let fields = ROUNDING_NUMBERS.iter().position(|known| *known == number.value);
    x.machine.is_unsure |= fields.is_none() || !number.is_defined();
    x.wave.mode.set_field(Mode::ROUNDING, 4, fields.unwrap_or(0) as u32);
}

/// The bits of `MODE` that `llvm.get.fpmode` gives: those that are modelled, the enabled exceptions, and from gfx9 on
/// the one for overflow.
fn float_modes(x: &Exec<'_, '_>) -> Field {
    Field::in_mode(0, if x.has(condition::GFX9_UP) { 24 } else { 19 })
}

pub fn decode(name: &str) -> Option<Action> {
    match name {
        "S_ROUND_MODE" => setting(0, |_| Field::in_mode(Mode::ROUNDING, 4)),
        "S_DENORM_MODE" => setting(0, |_| Field::in_mode(Mode::DENORMALS, 4)),
        "llvm.amdgcn.s.setreg" => setting(1, |x| Field::of(x.inputs[0].int())),
        _ if name.starts_with("S_SETREG_") => setting(0, |x| Field::of(x.inputs[1].int())),
        "llvm.amdgcn.s.getreg" => getting(|x| Field::of(x.inputs[0].int()).read(x)),
        _ if name.starts_with("S_GETREG_") => getting(|x| Field::of(x.inputs[0].int()).read(x)),
        "G_GET_ROUNDING" => getting(|x| Ok(Num::of(ROUNDING_NUMBERS[x.wave.mode.field(Mode::ROUNDING, 4) as usize]))),
        "G_SET_ROUNDING" => once(set_rounding),
        "G_GET_FPMODE" => getting(|x| Ok(float_modes(x).read(x)?.map(|bits| bits & 0x87_f3ff))),
        "G_SET_FPMODE" => setting(0, float_modes),
        "G_GET_FPENV" => getting(|x| {
            let flags = Field { register: TRAP_STATUS, first: 0, count: 5 }.read(x)?;
            Ok(Field::in_mode(0, 23).read(x)?.below(32, flags))
        }),
        "G_SET_FPENV" => setting(0, |_| Field::in_mode(0, 23)),
        _ => None,
    }
}
