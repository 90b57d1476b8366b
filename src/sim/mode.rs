//! The `MODE` register, which tells the float instructions how to round and what to do with denormals.

use super::number::mask;
use crate::mir::module::DenormalMode;
use crate::mir::{FloatFormat, FunctionInfo};

/// In the order of the register's fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Nearest,
    Up,
    Down,
    TowardZero,
}

impl Direction {
    /// By the low two bits of `field`.
    pub fn from_field(field: u32) -> Direction {
        [Direction::Nearest, Direction::Up, Direction::Down, Direction::TowardZero][field as usize & 3]
    }
}

/// Which denormals of a format are kept.
#[derive(Clone, Copy, Debug)]
pub struct Kept {
    pub inputs: bool,
    pub results: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mode(pub u32);

impl Mode {
    /// Each of these two fields has two bits for f32, and then two for f64 and f16.
    pub const ROUNDING: u32 = 0;
    pub const DENORMALS: u32 = 4;
    const DX10_CLAMP: u32 = 8;
    const IEEE: u32 = 9;
    /// The bits that the simulator acts on.
    pub const MODELLED: u32 = 0x3ff;
    /// An f16 result that overflows becomes the greatest finite value.
    pub const HALF_OVERFLOW: u32 = 1 << 23;

    /// `float_modes` are the fields for rounding and denormals.
    pub fn new(float_modes: u32, clamps_nan: bool, is_ieee: bool) -> Mode {
        Mode(float_modes | u32::from(clamps_nan) << Mode::DX10_CLAMP | u32::from(is_ieee) << Mode::IEEE)
    }

    /// The mode that a function's header states.
    pub fn of(info: &FunctionInfo) -> Mode {
        let stated = info.mode;
        let flags = [stated.f32_denormals, stated.f64_f16_denormals, [stated.dx10_clamp, stated.ieee]];
        Mode((Mode::DENORMALS..).zip(flags.as_flattened()).map(|(at, is_set)| u32::from(*is_set) << at).sum())
    }

    /// The bits that a function's attributes leave to its caller.
    pub fn dynamic_bits(info: &FunctionInfo) -> u32 {
        let formats = [info.attributes.f32_denormals(), info.attributes.f64_f16_denormals()];
        let modes = formats.into_iter().flat_map(|denormals| [denormals.input, denormals.output]);
        (Mode::DENORMALS..).zip(modes).map(|(at, mode)| u32::from(mode == DenormalMode::Dynamic) << at).sum()
    }

    pub fn field(self, first: u32, count: u32) -> u32 {
        self.0 >> first & mask(count) as u32
    }

    pub fn set_field(&mut self, first: u32, count: u32, value: u32) {
        let changed = (mask(count) << first) as u32;
        self.0 = self.0 & !changed | value << first & changed;
    }

    fn field_for(self, first: u32, format: FloatFormat) -> u32 {
        let is_second = matches!(format, FloatFormat::Half | FloatFormat::Double);
        self.field(first + 2 * u32::from(is_second), 2)
    }

    pub fn direction(self, format: FloatFormat) -> Direction {
        Direction::from_field(self.field_for(Mode::ROUNDING, format))
    }

    pub fn denormals(self, format: FloatFormat) -> Kept {
        let field = self.field_for(Mode::DENORMALS, format);
        Kept { inputs: field & 1 != 0, results: field & 2 != 0 }
    }

    pub fn clamps_nan(self) -> bool {
        self.field(Mode::DX10_CLAMP, 1) != 0
    }

    pub fn is_ieee(self) -> bool {
        self.field(Mode::IEEE, 1) != 0
    }
}
