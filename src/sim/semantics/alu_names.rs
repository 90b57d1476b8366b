//! What the name of an ALU instruction says.
//!
//! A name such as `V_CVT_F32_U32_e64` gives the unit, the operation, and the types of the result and the sources.

use super::reals::Kind;
use super::{alu_float, alu_integer};
use crate::mir::FloatFormat;

const ENCODINGS: [&str; 17] = [
    "e32", "e64", "t16", "fake16", "gfx9", "term", "PSEUDO", "pseudo", "IMM", "opsel", "gfx11", "gfx12", "vi", "S",
    "vop3", "nosdst", "dpp",
];

#[derive(Clone, Copy)]
pub enum Compute {
    Integer(alu_integer::Operation, alu_integer::Condition),
    Float(alu_float::Operation),
    /// A float compare, by its outcomes.
    Test(u8),
}

pub struct Decoded {
    /// The operation alone.
    pub name: String,
    pub compute: Compute,
    pub to: Kind,
    pub from: [Kind; 3],
    pub is_scalar: bool,
    /// Its inputs are just its sources, in order.
    pub is_positional: bool,
    /// It works on each half of its operands.
    pub is_packed: bool,
    /// Each source is an f32, or a half of its register.
    pub is_mixed: bool,
    pub writes_high_half: bool,
    /// A compare whose result becomes `exec`.
    pub writes_exec: bool,
    /// Its first source comes from another lane.
    pub is_dpp: bool,
    /// Its last input is a constant of 16 bits, which is extended as the sources' type says.
    pub has_short_constant: bool,
}

pub fn is_positional(name: &str) -> bool {
    let has_constant = ["MK_F", "AK_F"].iter().any(|part| name.contains(part));
    name.starts_with("S_") || has_constant || name.ends_with("_e32")
}

fn kind(token: &str) -> Option<Kind> {
    let bits: u32 = token.get(1..)?.parse().ok().filter(|bits| (1..=64).contains(bits))?;
    match token.as_bytes()[0] {
        b'F' => FloatFormat::of_size(bits).map(Kind::Real),
        b'I' => Some(Kind::Signed(bits)),
        b'U' | b'B' => Some(Kind::Unsigned(bits)),
        _ => None,
    }
}

/// The forms that differ from a plain instruction only in where their operands are.
fn plain_form(word: &str) -> &str {
    match word {
        "FMAMK" | "FMAAK" => "FMA",
        "MADMK" | "MADAK" => "MAD",
        "MOVK" => "MOV",
        "ADDK" => "ADD",
        "MULK" => "MUL",
        "CMPK" | "CMPX" => "CMP",
        // Its truth table is an operand.
        "BITOP3" => "OR3",
        _ => word,
    }
}

pub fn parse(full: &str) -> Option<Decoded> {
    let (unit, rest) = full.split_once('_').filter(|pair| ["V", "S"].contains(&pair.0))?;
    let (is_packed, is_mixed) = (rest.starts_with("PK_"), rest.contains("_MIX"));
    let tokens = || {
        let words = rest.trim_start_matches("PK_").split('_');
        words.filter(|token| !ENCODINGS.contains(token) && !token.starts_with("MIX")).map(plain_form)
    };
    let mut name = tokens().filter(|token| kind(token).is_none()).collect::<Vec<&str>>().join("_");
    let (mut to, mut source) = (tokens().find_map(kind)?, tokens().filter_map(kind).next_back()?);
    match name.as_str() {
        "SAD" | "SAD_HI" | "MSAD" | "LERP" => {
            (name, to, source) = (format!("{name}{}", source.bits()), Kind::Unsigned(32), Kind::Unsigned(32))
        }
        "PACK" => (name, source) = ("PACK_LL".to_owned(), Kind::Unsigned(16)),
        "CVT_PK" if source.format().is_none() => to = Kind::Unsigned(32),
        _ if name.starts_with("PACK_") || name.starts_with("CVT_UBYTE") => source = Kind::Unsigned(32),
        _ if is_mixed => source = Kind::Real(FloatFormat::Single),
        _ => {}
    }
    let from = match name.as_str() {
        "LDEXP" | "CMP_CLASS" => [source, Kind::Signed(source.bits().min(32)), source],
        "MAD" | "MAD_CO" if source.format().is_none() => [source, source, to],
        _ => [source; 3],
    };
    let compute = match (to.format().or(source.format()), alu_float::outcomes_of(&name)) {
        (Some(_), Some(outcomes)) => Compute::Test(outcomes),
        (Some(_), None) => Compute::Float(alu_float::operation(&name)?),
        (None, _) => Compute::Integer(
            alu_integer::operation(&name, unit == "S", matches!(source, Kind::Signed(_)))?,
            alu_integer::condition(&name),
        ),
    };
    Some(Decoded {
        to: if name.starts_with("CMP_") || name.starts_with("BITCMP") { Kind::Unsigned(1) } else { to },
        name,
        compute,
        from,
        is_scalar: unit == "S",
        is_positional: is_positional(full),
        is_packed,
        is_mixed,
        writes_high_half: rest.contains("_MIXHI"),
        writes_exec: rest.starts_with("CMPX_"),
        is_dpp: rest.ends_with("_dpp"),
        has_short_constant: ["MOVK_", "ADDK_", "MULK_", "CMPK_"].iter().any(|start| rest.starts_with(start)),
    })
}
