//! The words of a line of assembly, and the registers and numbers among them.

use crate::mir::FloatFormat;
use crate::tables::builtin::{condition, constant, setting};
use crate::tables::{PhysReg, RegFile, SourceType};
use crate::target::Subtarget;

/// Splits at commas and spaces outside brackets, and drops the spaces within them or after a colon.
pub fn split(text: &str) -> Vec<String> {
    let (mut tokens, mut token, mut depth) = (Vec::new(), String::new(), 0_usize);
    for letter in text.chars().chain([',']) {
        match letter {
            '(' | '[' => depth += 1,
            ')' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        let is_space = letter.is_whitespace();
        if is_space && (depth > 0 || token.ends_with(':')) {
            continue;
        }
        // `&` and `|` may join the parts of a wait.
        let separates =
            is_space || matches!(letter, ',' | '&') || (letter == '|' && token.ends_with(')') && !token.contains('|'));
        if depth > 0 || !separates {
            token.push(letter);
        } else if !matches!(token.as_str(), "" | "|") {
            tokens.push(std::mem::take(&mut token));
        } else {
            token.clear();
        }
    }
    tokens.extend(Some(token).filter(|unclosed| !unclosed.is_empty()));
    tokens
}

/// What stands between `before` and `after`.
pub fn within<'a>(token: &'a str, before: &str, after: &str) -> Option<&'a str> {
    token.strip_prefix(before)?.strip_suffix(after)
}

pub fn integer(token: &str) -> Option<i64> {
    let (is_negative, digits) = token.strip_prefix('-').map_or((false, token), |digits| (true, digits));
    let (radix, digits) = match digits.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (16, digits),
        Some(("0b" | "0B", digits)) => (2, digits),
        Some(_) if digits.starts_with('0') => (8, digits),
        _ => (10, digits),
    };
    let magnitude = u64::from_str_radix(digits, radix).ok()?.cast_signed();
    Some(if is_negative { magnitude.wrapping_neg() } else { magnitude })
}

/// The value that MIR gives a source of this type.
pub fn constant(token: &str, ty: SourceType) -> Option<i64> {
    let literal = within(token, "lit(", ")");
    let token = literal.unwrap_or(token);
    if let Some(value) = integer(token) {
        // An integer that is no inline constant gives the high half of a double.
        let is_high_half = ty == SourceType::F64 && (literal.is_some() || !(-16..=64).contains(&value));
        let fits_dword = (-0x8000_0000..=0xffff_ffff).contains(&value);
        return Some(if is_high_half && fits_dword { value << 32 } else { value });
    }
    let value: f64 = token.parse().ok().filter(|value: &f64| value.is_finite() && token.contains(['.', 'e', 'E']))?;
    let format = match ty {
        SourceType::F16 | SourceType::V2f16 => FloatFormat::Half,
        // Its 1/(2 pi) is cut short, and not rounded.
        SourceType::Bf16 | SourceType::V2bf16 if token == "0.15915494" => {
            return Some((FloatFormat::Single.encode(value) >> 16) as i64);
        }
        SourceType::Bf16 | SourceType::V2bf16 => FloatFormat::BFloat,
        SourceType::U64 | SourceType::I64 | SourceType::F64 => FloatFormat::Double,
        SourceType::I16 | SourceType::B32 | SourceType::OfClass => FloatFormat::Single,
    };
    Some(format.encode(value).cast_signed())
}

/// The register that a token names, of those `bits` wide if it names several. It exists on the GPU, and is aligned.
pub fn register(target: &Subtarget<'_>, token: &str, bits: u32) -> Option<PhysReg> {
    let tables = target.tables;
    let named = tables.register_codes.iter().filter(|row| tables.name(row.assembly) == token && target.has(row.needs));
    let named = named.map(|row| row.register.get().reg()).min_by_key(|reg| reg.bits() != bits);
    named.or_else(|| numbered_register(target, token))
}

fn numbered_register(target: &Subtarget<'_>, token: &str) -> Option<PhysReg> {
    let (prefix, range) = token.split_at(token.find(|letter: char| !letter.is_ascii_lowercase())?);
    let (file, count) = match prefix {
        "v" => (RegFile::Vgpr, constant::VGPR_COUNT),
        "a" => (RegFile::Agpr, target.setting(setting::AGPR_COUNT)),
        "s" => (RegFile::Sgpr, target.setting(setting::SGPR_COUNT)),
        "ttmp" => (RegFile::Ttmp, 16),
        _ => return None,
    };
    let (range, half) = range.split_once('.').unwrap_or((range, ""));
    let (first, last) = within(range, "[", "]").map_or((range, range), |run| run.split_once(':').unwrap_or((run, run)));
    let (first, last): (u32, u32) = (first.parse().ok()?, last.parse().ok()?);
    let dwords = last.checked_sub(first).filter(|more| *more < 32 && i64::from(last) < count)? + 1;
    let reg = PhysReg::new(file, first, dwords);
    let most_alignment = if !reg.is_per_lane() {
        4
    } else if target.has(condition::VGPR_ALIGN2) {
        2
    } else {
        1
    };
    match half {
        _ if !first.is_multiple_of(dwords.next_power_of_two().min(most_alignment)) => None,
        "" => Some(reg),
        "l" | "h" if file == RegFile::Vgpr && dwords == 1 => Some(half_of(reg, half == "h")),
        _ => None,
    }
}

pub fn half_of(reg: PhysReg, is_high: bool) -> PhysReg {
    PhysReg { halves: 1, start: reg.start & !1 | u16::from(is_high), ..reg }
}
