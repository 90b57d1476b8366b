use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatFormat {
    Half,
    BFloat,
    Single,
    Double,
}

impl FloatFormat {
    pub const ALL: [FloatFormat; 4] =
        [FloatFormat::Half, FloatFormat::BFloat, FloatFormat::Single, FloatFormat::Double];

    /// The IEEE format of this size.
    pub fn of_size(bits: u32) -> Option<FloatFormat> {
        FloatFormat::ALL.into_iter().find(|format| format.bits() == bits)
    }

    pub fn bits(self) -> u32 {
        [16, 16, 32, 64][self as usize]
    }

    pub fn name(self) -> &'static str {
        ["half", "bfloat", "float", "double"][self as usize]
    }

    /// The nearest value of this format, as its bits.
    pub fn encode(self, value: f64) -> u64 {
        fn narrow<T: Float>(value: f64) -> u64
        where
            Double: FloatConvert<T>,
        {
            Double::from_bits(value.to_bits().into()).convert(&mut false).value.to_bits() as u64
        }
        match self {
            FloatFormat::Half => narrow::<Half>(value),
            FloatFormat::BFloat => narrow::<BFloat>(value),
            FloatFormat::Single if value.is_nan() => narrow::<Single>(value),
            FloatFormat::Single => (value as f32).to_bits().into(),
            FloatFormat::Double => value.to_bits(),
        }
    }

    /// The value of `bits`. A signalling NaN comes out quiet.
    pub fn decode(self, bits: u64) -> f64 {
        match self {
            FloatFormat::Half => {
                let wide: Double = Half::from_bits((bits & 0xffff).into()).convert(&mut false).value;
                f64::from_bits(wide.to_bits() as u64)
            }
            FloatFormat::BFloat => f32::from_bits((bits as u32) << 16).into(),
            FloatFormat::Single => f32::from_bits(bits as u32).into(),
            FloatFormat::Double => f64::from_bits(bits),
        }
    }
}
