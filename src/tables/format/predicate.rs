/// The condition of a `G_ICMP` or `G_FCMP`, numbered as LLVM numbers them.
///
/// A float predicate is a set of outcomes: 1 equal, 2 greater, 4 less, 8 unordered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Predicate(pub(crate) u8);

const FLOAT_NAMES: [&str; 16] =
    ["false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true"];
const INTEGER_NAMES: [&str; 10] = ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"];

impl Predicate {
    /// Equal.
    pub const EQ: Predicate = Predicate(32);
    /// Not equal.
    pub const NE: Predicate = Predicate(33);
    /// Greater, unsigned.
    pub const UGT: Predicate = Predicate(34);
    /// Greater or equal, unsigned.
    pub const UGE: Predicate = Predicate(35);
    /// Less, unsigned.
    pub const ULT: Predicate = Predicate(36);
    /// Less or equal, unsigned.
    pub const ULE: Predicate = Predicate(37);
    /// Greater, signed.
    pub const SGT: Predicate = Predicate(38);
    /// Greater or equal, signed.
    pub const SGE: Predicate = Predicate(39);
    /// Less, signed.
    pub const SLT: Predicate = Predicate(40);
    /// Less or equal, signed.
    pub const SLE: Predicate = Predicate(41);
    /// `==` on floats. Like the next four, it is false for a NaN.
    pub const FEQ: Predicate = Predicate(1);
    /// `>` on floats.
    pub const FGT: Predicate = Predicate(2);
    /// `>=` on floats.
    pub const FGE: Predicate = Predicate(3);
    /// `<` on floats.
    pub const FLT: Predicate = Predicate(4);
    /// `<=` on floats.
    pub const FLE: Predicate = Predicate(5);
    /// `!=` on floats, which is true for a NaN.
    pub const FNE: Predicate = Predicate(14);
    /// Either float is a NaN.
    pub const UNORDERED: Predicate = Predicate(8);

    /// The integer predicate that MIR spells `intpred(name)`.
    pub fn integer(name: &str) -> Option<Predicate> {
        INTEGER_NAMES.iter().position(|known| *known == name).map(|index| Predicate(index as u8 + Self::EQ.0))
    }

    /// The float predicate that MIR spells `floatpred(name)`.
    pub fn float(name: &str) -> Option<Predicate> {
        FLOAT_NAMES.iter().position(|known| *known == name).map(|index| Predicate(index as u8))
    }

    pub(crate) fn from_code(code: i64) -> Option<Predicate> {
        matches!(code, 0..=15 | 32..=41).then_some(Predicate(code as u8))
    }

    /// Whether this compares floats.
    pub fn is_float(self) -> bool {
        self.0 < Self::EQ.0
    }

    /// The name inside `intpred(..)` or `floatpred(..)`.
    pub fn name(self) -> &'static str {
        if self.is_float() { FLOAT_NAMES[self.0 as usize] } else { INTEGER_NAMES[(self.0 - Self::EQ.0) as usize] }
    }

    pub(crate) fn is_signed(self) -> bool {
        self.0 >= Self::SGT.0
    }

    pub(crate) fn is_equality(self) -> bool {
        self == Self::EQ || self == Self::NE
    }

    /// The same order on unsigned numbers.
    pub(crate) fn unsigned(self) -> Predicate {
        if self.is_signed() { Predicate(self.0 - 4) } else { self }
    }

    /// True exactly where this one is false.
    pub(crate) fn inverse(self) -> Predicate {
        Predicate(match self.0 {
            0..=15 => self.0 ^ 15,
            32 | 33 => self.0 ^ 1,
            34..=37 => 71 - self.0,
            _ => 79 - self.0,
        })
    }

    /// The predicate for the same test with the operands exchanged.
    pub(crate) fn swapped(self) -> Predicate {
        Predicate(match self.0 {
            0..=15 => self.0 & 9 | (self.0 & 2) << 1 | (self.0 & 4) >> 1,
            32 | 33 => self.0,
            _ => ((self.0 - 34) ^ 2) + 34,
        })
    }
}
