//! What is known of a value's bits: which are 0, which are 1, and how many copy the sign.
//!
//! A register never changes its value, so each stage works an answer out once, when a rule first asks.
//! No flag of an instruction counts, so the answers hold for what the GPU computes, even from poison.

use crate::builtin::op;
use crate::engine::Cx;
use crate::mir::{InstId, VReg, sign_extend};
use crate::primitives::Predicate;
use crate::rules::tables::Stage;

/// How many definitions deep one question looks.
const REACH: u32 = 10;
/// A phi with more inputs rarely has a bit that they all agree on.
const MAX_PHI_INPUTS: usize = 4;

/// Both masks are 0 above the width.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Known {
    pub zeros: u64,
    pub ones: u64,
    /// 0 for a register that has not been looked at.
    pub width: u32,
    /// How many bits from the top are the same; at least 1.
    pub signs: u32,
}

fn low_bits(count: u32) -> u64 {
    !u64::MAX.unbounded_shl(count)
}

impl Known {
    fn new(width: u32, zeros: u64, ones: u64) -> Known {
        let known: Known = Known { zeros: zeros & low_bits(width), ones: ones & low_bits(width), width, signs: 1 };
        known.with_signs(known.leading(zeros).max(known.leading(ones)))
    }

    fn nothing(width: u32) -> Known {
        Known { zeros: 0, ones: 0, width, signs: 1 }
    }

    fn constant(width: u32, value: u64) -> Known {
        Known::new(width, !value, value)
    }

    fn unsigned(width: u32, bits: u32) -> Known {
        Known::new(width, !low_bits(bits), 0)
    }

    fn with_signs(self, signs: u32) -> Known {
        Known { signs: self.signs.max(signs).min(self.width), ..self }
    }

    fn leading(self, mask: u64) -> u32 {
        mask.unbounded_shl(64_u32.saturating_sub(self.width)).leading_ones().min(self.width)
    }

    /// The bits that may be 1, which is also the largest value.
    pub fn possible(self) -> u64 {
        !self.zeros & low_bits(self.width)
    }

    pub fn value(self) -> Option<u64> {
        (self.width <= 64 && self.possible() == self.ones).then_some(self.ones)
    }

    pub fn unsigned_bits(self) -> u32 {
        self.width - self.leading(self.zeros)
    }

    fn signed_bits(self) -> u32 {
        self.width + 1 - self.signs
    }

    fn either(self, other: Known) -> Known {
        Known::new(self.width, self.zeros & other.zeros, self.ones & other.ones).with_signs(self.signs.min(other.signs))
    }

    fn both(self, other: Known) -> Known {
        Known::new(self.width, self.zeros | other.zeros, self.ones | other.ones).with_signs(self.signs.max(other.signs))
    }

    fn not(self) -> Known {
        Known { zeros: self.ones, ones: self.zeros, ..self }
    }

    fn and(self, other: Known) -> Known {
        Known::new(self.width, self.zeros | other.zeros, self.ones & other.ones).with_signs(self.signs.min(other.signs))
    }

    fn or(self, other: Known) -> Known {
        self.not().and(other.not()).not()
    }

    /// The bits from `at` on. Any past the end are unknown.
    fn field(self, at: u32, width: u32) -> Known {
        let above: Option<u32> = self.width.checked_sub(at.saturating_add(width));
        Known::new(width, self.zeros.unbounded_shr(at), self.ones.unbounded_shr(at))
            .with_signs(above.map_or(1, |above| self.signs.saturating_sub(above)))
    }

    fn zero_extended(self, width: u32) -> Known {
        Known::new(width, self.zeros | !low_bits(self.width), self.ones)
    }

    fn sign_extended(self, width: u32) -> Known {
        let spread = |mask: u64| -> u64 { sign_extend(mask as i64, self.width) as u64 };
        Known::new(width, spread(self.zeros), spread(self.ones))
            .with_signs((self.signs + width).saturating_sub(self.width))
    }

    fn shifted_up(self, by: u32) -> Known {
        Known::new(self.width, self.zeros << by | low_bits(by), self.ones << by)
            .with_signs(self.signs.saturating_sub(by))
    }

    /// A bit is known if those of both terms are, and the carry into it is the same in the least and largest sums.
    fn plus(self, other: Known, carry: Known) -> Known {
        let largest: u64 = self.possible().wrapping_add(other.possible()).wrapping_add(carry.possible() & 1);
        let least: u64 = self.ones.wrapping_add(other.ones).wrapping_add(carry.ones & 1);
        let certain: u64 = (self.zeros | self.ones) & (other.zeros | other.ones) & !(largest ^ least);
        Known::new(self.width, !least & certain, least & certain).with_signs(self.signs.min(other.signs) - 1)
    }

    fn times(self, other: Known) -> Known {
        if let (Some(a), Some(b)) = (self.value(), other.value()) {
            return Known::constant(self.width, a.wrapping_mul(b));
        }
        let bits: u32 = self.possible().checked_mul(other.possible()).map_or(64, |most| 64 - most.leading_zeros());
        let trailing: u32 = self.zeros.trailing_ones() + other.zeros.trailing_ones();
        Known::new(self.width, !low_bits(bits) | low_bits(trailing), 0)
            .with_signs((self.width + 1).saturating_sub(self.signed_bits() + other.signed_bits()))
    }
}

pub fn known(cx: &mut Cx<'_>, reg: VReg) -> Known {
    look_at(cx, reg, REACH)
}

fn look_at(cx: &mut Cx<'_>, reg: VReg, reach: u32) -> Known {
    let reg: VReg = cx.f.resolve(reg);
    if let Some(known) = cx.known.get(reg.index()).filter(|known| known.width > 0) {
        return *known;
    }
    let nothing: Known = Known::nothing(cx.ty(reg).bits().max(1));
    let is_number: bool = (1..=64).contains(&cx.ty(reg).bits()) && !cx.ty(reg).is_vector();
    let Some(def) = cx.f.def_of(reg).filter(|_| is_number && reach > 0) else { return nothing };
    if cx.known.len() <= reg.index() {
        cx.known.resize(cx.f.regs.len(), Known::default());
    }
    // A loop that leads back here finds this.
    cx.known[reg.index()] = nothing;
    let known: Known = Definition { cx, def, reach: reach - 1 }.result(reg, nothing.width).unwrap_or(nothing);
    cx.known[reg.index()] = known;
    known
}

struct Definition<'a, 'b> {
    cx: &'a mut Cx<'b>,
    def: InstId,
    reach: u32,
}

impl Definition<'_, '_> {
    fn input(&mut self, index: usize) -> Option<Known> {
        let reg: VReg = self.cx.f.inputs(self.def).get(index)?.whole_reg()?;
        Some(look_at(self.cx, reg, self.reach)).filter(|known| known.width <= 64)
    }

    /// An immediate or a constant input that is below `limit`.
    fn number(&self, index: usize, limit: u32) -> Option<u32> {
        let operand = self.cx.f.inputs(self.def).get(index)?;
        let value: i64 = operand.reg().map_or(operand.int(), |reg| self.cx.constant_of(reg))?;
        u32::try_from(value).ok().filter(|value| *value < limit)
    }

    fn count(&self, index: usize, width: u32) -> Option<u32> {
        self.number(index, width + 1).filter(|count| *count > 0)
    }

    fn result(&mut self, reg: VReg, width: u32) -> Option<Known> {
        let position: usize = self.cx.f.results(self.def).iter().position(|result| result.reg() == Some(reg))?;
        let loaded_bits = |cx: &Cx<'_>, def: InstId| -> Option<u32> {
            Some(cx.f.memory_of(def).first()?.ty.bits()).filter(|bits| (1..width).contains(bits))
        };
        Some(match self.cx.f[self.def].opcode {
            op::G_UNMERGE_VALUES => self.input(0)?.field(position as u32 * width, width),
            op::G_UADDO | op::G_USUBO | op::G_UADDE | op::G_USUBE if position > 0 => Known::unsigned(width, 1),
            _ if position > 0 => return None,
            op::G_CONSTANT | op::G_FCONSTANT => {
                Known::constant(width, self.cx.f.inputs(self.def).first()?.int()? as u64)
            }
            op::COPY
            | op::G_FREEZE
            | op::G_PTRTOINT
            | op::G_INTTOPTR
            | op::G_ASSERT_ALIGN
            | op::AMDGCN_READFIRSTLANE => self.input(0).filter(|known| known.width == width)?,
            op::G_TRUNC | op::G_ANYEXT => self.input(0)?.field(0, width),
            op::G_ZEXT => self.input(0)?.zero_extended(width),
            op::G_SEXT => self.input(0)?.sign_extended(width),
            op::G_SEXT_INREG | op::G_ASSERT_SEXT => self.input(0)?.field(0, self.count(1, width)?).sign_extended(width),
            op::G_ASSERT_ZEXT => self.input(0)?.both(Known::unsigned(width, self.count(1, width)?)),
            // No GPU gives a lane 16 MiB of private memory.
            op::G_FRAME_INDEX => Known::unsigned(width, 24),
            op::G_AMDGPU_BUFFER_LOAD_UBYTE | op::G_AMDGPU_S_BUFFER_LOAD_UBYTE => Known::unsigned(width, 8),
            op::G_AMDGPU_BUFFER_LOAD_USHORT | op::G_AMDGPU_S_BUFFER_LOAD_USHORT => Known::unsigned(width, 16),
            op::G_ZEXTLOAD => Known::unsigned(width, loaded_bits(self.cx, self.def)?),
            op::G_SEXTLOAD => Known::nothing(loaded_bits(self.cx, self.def)?).sign_extended(width),
            op::G_MERGE_VALUES if self.cx.f.inputs(self.def).len() == 2 => {
                let (low, high): (Known, Known) = (self.input(0)?, self.input(1)?);
                Known::new(width, low.zeros | high.zeros << low.width, low.ones | high.ones << low.width)
                    .with_signs(high.signs)
            }
            op::G_SELECT => self.input(1)?.either(self.input(2)?),
            op::G_PHI if self.cx.f.inputs(self.def).len() <= 2 * MAX_PHI_INPUTS => {
                let mut known: Known = self.input(0)?;
                for index in (2..self.cx.f.inputs(self.def).len()).step_by(2) {
                    known = known.either(self.input(index)?);
                }
                // A phi that the legalizer has split still has its old inputs.
                Some(known).filter(|known| known.width == width && self.cx.stage != Stage::Legalize)?
            }
            op::G_ICMP | op::G_FCMP | op::G_AMDGPU_COPY_SCC_VCC => Known::unsigned(width, 1),
            op::G_CTPOP => Known::unsigned(width, 7),
            _ => return self.bitwise(width).or_else(|| self.arithmetic(width)),
        })
    }

    fn bitwise(&mut self, width: u32) -> Option<Known> {
        Some(match self.cx.f[self.def].opcode {
            op::G_AND | op::G_PTRMASK => self.input(0)?.and(self.input(1)?),
            op::G_OR => self.input(0)?.or(self.input(1)?),
            op::G_XOR => {
                let (a, b): (Known, Known) = (self.input(0)?, self.input(1)?);
                a.or(b).and(a.and(b).not())
            }
            op::G_SHL => match (self.input(0)?, self.number(1, width)) {
                (a, Some(by)) => a.shifted_up(by),
                (a, None) => Known::new(width, low_bits(a.zeros.trailing_ones()), 0),
            },
            op::G_LSHR => match (self.input(0)?, self.number(1, width)) {
                (a, Some(by)) => a.field(by, width - by).zero_extended(width),
                (a, None) => Known::unsigned(width, a.unsigned_bits()),
            },
            op::G_ASHR => match (self.input(0)?, self.number(1, width)) {
                (a, Some(by)) => a.field(by, width - by).sign_extended(width),
                (a, None) => Known::unsigned(width, a.unsigned_bits()).with_signs(a.signs),
            },
            op::G_UBFX => self.input(0)?.field(self.number(1, width)?, self.count(2, width)?).zero_extended(width),
            op::G_SBFX => self.input(0)?.field(self.number(1, width)?, self.count(2, width)?).sign_extended(width),
            _ => return None,
        })
    }

    fn arithmetic(&mut self, width: u32) -> Option<Known> {
        let (no_carry, carry): (Known, Known) = (Known::constant(1, 0), Known::constant(1, 1));
        Some(match self.cx.f[self.def].opcode {
            op::G_ADD | op::G_PTR_ADD | op::G_UADDO => {
                self.input(0)?.plus(self.input(1).filter(|known| known.width == width)?, no_carry)
            }
            op::G_UADDE => self.input(0)?.plus(self.input(1)?, Known::nothing(1)),
            op::G_SUB | op::G_USUBO => self.input(0)?.plus(self.input(1)?.not(), carry),
            op::G_MUL => self.input(0)?.times(self.input(1)?),
            op::G_AMDGPU_MAD_U64_U32 => {
                let mut factor = |index: usize| Some(self.input(index)?.zero_extended(width));
                factor(0)?.times(factor(1)?).plus(self.input(2).filter(|known| known.width == width)?, no_carry)
            }
            op::AMDGCN_MUL_U24 => {
                let mut factor = |index: usize| Some(self.input(index)?.field(0, 24).zero_extended(width));
                factor(0)?.times(factor(1)?)
            }
            op::G_UMULH => Known::unsigned(
                width,
                (self.input(0)?.unsigned_bits() + self.input(1)?.unsigned_bits()).saturating_sub(width),
            ),
            op::G_UMIN => {
                let (a, b): (Known, Known) = (self.input(0)?, self.input(1)?);
                a.either(b).both(Known::unsigned(width, a.unsigned_bits().min(b.unsigned_bits())))
            }
            op::G_SMAX => {
                let (a, b): (Known, Known) = (self.input(0)?, self.input(1)?);
                a.either(b).both(Known::unsigned(width, a.unsigned_bits().min(b.unsigned_bits()).max(width - 1)))
            }
            op::G_UMAX | op::G_SMIN => self.input(0)?.either(self.input(1)?),
            _ => return None,
        })
    }
}

pub fn high_bits_zero(cx: &mut Cx<'_>, x: VReg, count: u32) -> bool {
    let known: Known = known(cx, x);
    known.leading(known.zeros) >= count
}

pub fn sign_bit_zero(cx: &mut Cx<'_>, x: VReg) -> bool {
    high_bits_zero(cx, x, 1)
}

pub fn is_masked_zero(cx: &mut Cx<'_>, x: VReg, mask: i64) -> bool {
    let known: Known = known(cx, x);
    known.width <= 64 && known.possible() & mask as u64 == 0
}

pub fn have_no_common_bits(cx: &mut Cx<'_>, x: VReg, y: VReg) -> bool {
    let possible: u64 = known(cx, y).possible();
    is_masked_zero(cx, x, possible as i64)
}

pub fn known_unsigned(cx: &mut Cx<'_>, x: VReg, count: u32) -> bool {
    known(cx, x).unsigned_bits() <= count
}

pub fn known_signed(cx: &mut Cx<'_>, x: VReg, count: u32) -> bool {
    known(cx, x).signed_bits() <= count
}

pub fn sign_bits(cx: &mut Cx<'_>, x: VReg) -> u32 {
    known(cx, x).signs
}

pub fn known_value(cx: &mut Cx<'_>, x: VReg) -> Option<i64> {
    let known: Known = known(cx, x);
    known.value().map(|value| sign_extend(value as i64, known.width))
}

pub fn is_covered_by(cx: &mut Cx<'_>, x: VReg, y: VReg) -> bool {
    let ones: u64 = known(cx, y).ones;
    is_masked_zero(cx, x, !ones as i64)
}

pub fn known_outcome(cx: &mut Cx<'_>, test: Predicate, x: VReg, y: VReg) -> Option<bool> {
    let (x, y): (Known, Known) = (known(cx, x), known(cx, y));
    // With the sign bit flipped, signed numbers are in unsigned order.
    let sign: u64 = u64::from(test.is_signed()).checked_shl(x.width - 1)?;
    let range = |known: Known| -> (u64, u64) {
        (known.ones & !sign | known.zeros & sign, known.possible() & !sign | !known.ones & sign)
    };
    let is_less = |(a_least, a_most): (u64, u64), (b_least, b_most): (u64, u64)| -> Option<bool> {
        (a_most < b_least || a_least >= b_most).then_some(a_most < b_least)
    };
    let differs: bool = x.ones & y.zeros | x.zeros & y.ones != 0;
    match test.unsigned() {
        Predicate::ULT => is_less(range(x), range(y)),
        Predicate::UGT => is_less(range(y), range(x)),
        Predicate::UGE => is_less(range(x), range(y)).map(|is_less| !is_less),
        Predicate::ULE => is_less(range(y), range(x)).map(|is_less| !is_less),
        _ => (differs || x.value().and(y.value()).is_some()).then_some(differs == (test == Predicate::NE)),
    }
}
