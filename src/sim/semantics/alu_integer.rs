//! What the integer instructions of both ALUs compute.

/// The sources, extended as their type says, and the width of that type. The caller wraps or clamps the result.
pub type Operation = fn([i128; 3], u32) -> i128;

fn ones(count: i128) -> i128 {
    (1 << count.clamp(0, 100)) - 1
}

fn signed(value: i128, bits: i128) -> i128 {
    if bits == 0 { 0 } else { value << (128 - bits) >> (128 - bits) }
}

fn amount(value: i128, w: u32) -> u32 {
    value as u32 & (w - 1)
}

/// A field that runs past the top takes the source's own extension.
fn field(value: i128, at: u32, count: i128, w: u32, is_signed: bool) -> i128 {
    let count: i128 = count.min(w.into());
    if is_signed { signed(value >> at, count) } else { value >> at & ones(count) }
}

/// The number of leading bits equal to the extension, or -1 if all are.
fn leading(value: i128, w: u32) -> i128 {
    let bits: i128 = if value < 0 { !value } else { value };
    if bits == 0 { -1 } else { i128::from(bits.leading_zeros()) - i128::from(128 - w) }
}

fn permute([high, low, picks]: [i128; 3], _: u32) -> i128 {
    let pair: i128 = high << 32 | low;
    let byte = |pick: i128| match pick {
        0..8 => pair >> (pick * 8),
        8..12 => -(pair >> ((pick - 8) * 16 + 15) & 1),
        12 => 0,
        _ => -1,
    };
    (0..4).map(|index| (byte(picks >> (index * 8) & 255) & 255) << (index * 8)).sum()
}

fn differences(a: i128, b: i128, w: u32, skips_zeros: bool) -> i128 {
    let part = |value: i128, index: u32| value >> (index * w) & ones(w.into());
    (0..32 / w)
        .filter(|index| !skips_zeros || part(b, *index) != 0)
        .map(|index| (part(a, index) - part(b, index)).abs())
        .sum()
}

/// By the instruction's name without its unit, types and encoding.
#[rustfmt::skip]
pub fn operation(name: &str, is_scalar: bool, is_signed: bool) -> Option<Operation> {
    Some(match name {
        "MOV" | "SEXT" | "CVT" | "ACCVGPR_WRITE" | "ACCVGPR_READ" | "ACCVGPR_MOV" => |[a, ..], _| a,
        "CNDMASK" => |[a, b, picks], _| if picks != 0 { b } else { a },
        "CSELECT" => |[a, b, picks], _| if picks != 0 { a } else { b },
        "ADD" | "ADD_CO" | "ADD_NC" | "ADDC" | "ADD3" => |[a, b, c], _| a + b + c,
        "SUB" | "SUB_CO" | "SUB_NC" | "SUBB" => |[a, b, c], _| a - b - c,
        "SUBREV" | "SUBREV_CO" | "SUBBREV" => |[a, b, c], _| b - a - c,
        "MUL" | "MUL_LO" | "MAD" | "MAD_CO" => |[a, b, c], _| a.wrapping_mul(b).wrapping_add(c),
        "MUL_HI" => |[a, b, _], _| a.wrapping_mul(b) >> 32,
        "ABS" => |[a, ..], _| a.abs(),
        "ABSDIFF" => |[a, b, _], _| signed(a - b, 32).abs(),
        "MIN" => |[a, b, _], _| a.min(b),
        "MAX" => |[a, b, _], _| a.max(b),
        "MIN3" => |[a, b, c], _| a.min(b).min(c),
        "MAX3" => |[a, b, c], _| a.max(b).max(c),
        "MINMAX" => |[a, b, c], _| a.min(b).max(c),
        "MAXMIN" => |[a, b, c], _| a.max(b).min(c),
        "MED3" => |[a, b, c], _| a.min(b).max(a.max(b).min(c)),
        "NOT" => |[a, ..], _| !a,
        "AND" => |[a, b, _], _| a & b,
        "OR" | "OR3" => |[a, b, c], _| a | b | c,
        "XOR" | "XOR3" => |[a, b, c], _| a ^ b ^ c,
        "NAND" => |[a, b, _], _| !(a & b),
        "NOR" => |[a, b, _], _| !(a | b),
        "XNOR" => |[a, b, _], _| !(a ^ b),
        "ANDN2" => |[a, b, _], _| a & !b,
        "ORN2" => |[a, b, _], _| a | !b,
        "AND_OR" => |[a, b, c], _| a & b | c,
        "XAD" => |[a, b, c], _| (a ^ b) + c,
        "BFI" => |[picks, a, b], _| picks & a | !picks & b,
        "BFM" => |[count, at, _], w| ones(amount(count, w).into()) << amount(at, w),
        "LSHL" | "LSHL_ADD" => |[a, by, c], w| (a << amount(by, w)).wrapping_add(c),
        "LSHL_OR" => |[a, by, c], w| a << amount(by, w) | c,
        "ADD_LSHL" => |[a, b, by], w| (a + b) << amount(by, w),
        "LSHL1_ADD" => |[a, b, _], _| a * 2 + b,
        "LSHL2_ADD" => |[a, b, _], _| a * 4 + b,
        "LSHL3_ADD" => |[a, b, _], _| a * 8 + b,
        "LSHL4_ADD" => |[a, b, _], _| a * 16 + b,
        "LSHR" | "ASHR" => |[a, by, _], w| a >> amount(by, w),
        "LSHLREV" => |[by, a, _], w| a << amount(by, w),
        "LSHRREV" | "ASHRREV" => |[by, a, _], w| a >> amount(by, w),
        "ALIGNBIT" => |[high, low, by], _| (high << 32 | low) >> (by & 31),
        "ALIGNBYTE" => |[high, low, by], _| (high << 32 | low) >> ((by & 3) * 8),
        "BFE" if is_scalar && is_signed => |[a, packed, _], w| field(a, amount(packed, w), packed >> 16 & 127, w, true),
        "BFE" if is_scalar => |[a, packed, _], w| field(a, amount(packed, w), packed >> 16 & 127, w, false),
        "BFE" if is_signed => |[a, at, count], w| field(a, amount(at, w), amount(count, w).into(), w, true),
        "BFE" => |[a, at, count], w| field(a, amount(at, w), amount(count, w).into(), w, false),
        "BREV" | "BFREV" => |[a, ..], w| ((a as u64).reverse_bits() >> (64 - w)).into(),
        "BCNT" | "BCNT1" => |[a, b, _], _| i128::from(a.count_ones()) + b,
        "BCNT0" => |[a, ..], w| (w - a.count_ones()).into(),
        "FFBL" | "FF1" => |[a, ..], _| if a == 0 { -1 } else { a.trailing_zeros().into() },
        "FFBH" | "FLBIT" => |[a, ..], w| leading(a, w),
        "PACK_LL" => |[a, b, _], _| a & 0xffff | b << 16,
        "PACK_LH" => |[a, b, _], _| a & 0xffff | b & !0xffff,
        "PACK_HL" => |[a, b, _], _| a >> 16 | b << 16,
        "PACK_HH" => |[a, b, _], _| a >> 16 | b & !0xffff,
        "CVT_PK" if is_signed => |[a, b, _], _| a.clamp(-0x8000, 0x7fff) & 0xffff | b.clamp(-0x8000, 0x7fff) << 16,
        "CVT_PK" => |[a, b, _], _| a.min(0xffff) | b.min(0xffff) << 16,
        "PERM" => permute,
        "SAD8" => |[a, b, c], _| differences(a, b, 8, false) + c,
        "SAD16" => |[a, b, c], _| differences(a, b, 16, false) + c,
        "SAD32" => |[a, b, c], _| (a - b).abs() + c,
        "SAD_HI8" => |[a, b, c], _| (differences(a, b, 8, false) << 16) + c,
        "MSAD8" => |[a, b, c], _| differences(a, b, 8, true) + c,
        "LERP8" => |[a, b, c], _| (0..32).step_by(8).map(|at| ((a >> at & 255) + (b >> at & 255) + (c >> at & 1)) >> 1 << at).sum(),
        "BITSET0" => |[at, a, _], w| a & !(1 << amount(at, w)),
        "BITSET1" => |[at, a, _], w| a | 1 << amount(at, w),
        "BITCMP0" => |[a, at, _], w| !a >> amount(at, w) & 1,
        "BITCMP1" => |[a, at, _], w| a >> amount(at, w) & 1,
        "CMP_EQ" => |[a, b, _], _| (a == b).into(),
        "CMP_NE" | "CMP_LG" => |[a, b, _], _| (a != b).into(),
        "CMP_LT" => |[a, b, _], _| (a < b).into(),
        "CMP_LE" => |[a, b, _], _| (a <= b).into(),
        "CMP_GT" => |[a, b, _], _| (a > b).into(),
        "CMP_GE" => |[a, b, _], _| (a >= b).into(),
        _ => return None,
    })
}

/// What a scalar instruction leaves in `scc`, and a vector one in its second result: from the sources, the exact result,
/// and that result wrapped to its type.
pub type Condition = fn([i128; 3], i128, i128) -> bool;

pub fn condition(name: &str) -> Condition {
    match name {
        "MIN" => |[a, b, _], _, _| a < b,
        "MAX" => |[a, b, _], _, _| a > b,
        "MAD" | "MAD_CO" => |_, exact, _| exact >> 64 & 1 != 0,
        _ if name.contains("ADD") || name.starts_with("SUB") => |_, exact, wrapped| exact != wrapped,
        _ => |_, _, wrapped| wrapped != 0,
    }
}
