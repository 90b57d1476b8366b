//! The constants that a source can be.
//!
//! A few numbers have codes of their own, and stand for different bits by the source's type. Any other is a literal:
//! one more dword, which the hardware widens for a 64-bit source.

use crate::tables::SourceType;

/// The code of a source whose value follows the instruction.
pub const LITERAL_CODE: u32 = 255;
const ZERO_CODE: u32 = 128;
/// The negative integers follow this, which is 64.
const LAST_POSITIVE_CODE: u32 = 192;
const FIRST_NEGATIVE_CODE: u32 = LAST_POSITIVE_CODE + 1;
const FIRST_FLOAT_CODE: u32 = 240;
const INVERSE_TWO_PI_CODE: u32 = 248;

const FLOAT_TEXTS: [&str; 9] = ["0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494"];
/// An assembler knows this as a double only by all its digits.
const DOUBLE_INVERSE_TWO_PI: &str = "0.15915494309189532";
const HALVES: [u64; 9] = [0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000, 0xc000, 0x4400, 0xc400, 0x3118];
const BFLOATS: [u64; 9] = [0x3f00, 0xbf00, 0x3f80, 0xbf80, 0x4000, 0xc000, 0x4080, 0xc080, 0x3e22];
#[rustfmt::skip]
const SINGLES: [u64; 9] = [
    0x3f00_0000, 0xbf00_0000, 0x3f80_0000, 0xbf80_0000, 0x4000_0000, 0xc000_0000, 0x4080_0000, 0xc080_0000, 0x3e22_f983,
];
#[rustfmt::skip]
const DOUBLES: [u64; 9] = [
    0x3fe0 << 48, 0xbfe0 << 48, 0x3ff0 << 48, 0xbff0 << 48, 0x4000 << 48, 0xc000 << 48, 0x4010 << 48, 0xc010 << 48,
    0x3fc4_5f30_6dc9_c882,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constant {
    Inline { code: u32 },
    Literal { dword: u32 },
}

/// The low `bits` of `value`, if it has no others but a sign.
fn narrowed(value: i64, bits: u32) -> Option<u64> {
    let fits = bits == 64 || (-1 << (bits - 1)..1 << bits).contains(&value);
    fits.then(|| value as u64 & u64::MAX >> (64 - bits))
}

impl Constant {
    /// `None` if no code or literal gives a source of this type the value.
    pub fn of(value: i64, ty: SourceType) -> Option<Constant> {
        let (bits, floats) = match ty {
            // A 16-bit integer source takes the low half of an f32, which is no use but for op_sel.
            SourceType::I16 if narrowed(value, 16).is_none() => {
                return Constant::of(value, SourceType::B32).filter(|wide| matches!(wide, Constant::Inline { .. }));
            }
            SourceType::I16 => (16, &SINGLES),
            SourceType::F16 => (16, &HALVES),
            SourceType::Bf16 => (16, &BFLOATS),
            SourceType::V2f16 => (32, &HALVES),
            SourceType::V2bf16 => (32, &BFLOATS),
            SourceType::B32 | SourceType::OfClass => (32, &SINGLES),
            SourceType::U64 | SourceType::I64 | SourceType::F64 => (64, &DOUBLES),
        };
        let unsigned = narrowed(value, bits)?;
        let code = match crate::mir::sign_extend(value, bits) {
            positive @ 0..=64 => Some(ZERO_CODE + positive as u32),
            negative @ -16..0 => Some(LAST_POSITIVE_CODE + negative.unsigned_abs() as u32),
            _ => floats.iter().position(|float| *float == unsigned).map(|index| FIRST_FLOAT_CODE + index as u32),
        };
        if let Some(code) = code {
            return Some(Constant::Inline { code });
        }
        let dword = match ty {
            SourceType::F64 => (unsigned as u32 == 0).then_some((unsigned >> 32) as u32),
            SourceType::I64 => i32::try_from(value).ok().map(i32::cast_unsigned),
            _ => u32::try_from(unsigned).ok(),
        };
        dword.map(|dword| Constant::Literal { dword })
    }

    pub fn write(self, ty: SourceType, out: &mut impl std::fmt::Write) -> std::fmt::Result {
        let is_wide = matches!(ty, SourceType::U64 | SourceType::I64 | SourceType::F64);
        match self {
            Constant::Inline { code: code @ ZERO_CODE..=LAST_POSITIVE_CODE } => write!(out, "{}", code - ZERO_CODE),
            Constant::Inline { code: code @ FIRST_NEGATIVE_CODE..FIRST_FLOAT_CODE } => {
                write!(out, "-{}", code - LAST_POSITIVE_CODE)
            }
            Constant::Inline { code: INVERSE_TWO_PI_CODE } if is_wide => out.write_str(DOUBLE_INVERSE_TWO_PI),
            Constant::Inline { code: code @ FIRST_FLOAT_CODE..=INVERSE_TWO_PI_CODE } => {
                out.write_str(FLOAT_TEXTS[(code - FIRST_FLOAT_CODE) as usize])
            }
            Constant::Inline { code } => write!(out, "{code}"),
            // These high halves of a double would read as inline integers.
            Constant::Literal { dword: dword @ ..=64 } => write!(out, "lit({dword:#x})"),
            Constant::Literal { dword } if ty == SourceType::I64 => {
                write!(out, "{:#x}", i64::from(dword.cast_signed()))
            }
            Constant::Literal { dword } => write!(out, "{dword:#x}"),
        }
    }
}
