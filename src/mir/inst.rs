use super::{BlockId, TextId};
use crate::rules::tables::{Opcode, Span};

slotmap::new_key_type! {
    pub struct InstId;
}

/// The words that may stand before an opcode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(pub u32);

impl Flags {
    /// In the order of their bits, which is the order that llc prints them in.
    pub const WORDS: [&str; 21] = [
        "frame-setup",
        "frame-destroy",
        "nnan",
        "ninf",
        "nsz",
        "arcp",
        "contract",
        "afn",
        "reassoc",
        "nuw",
        "nsw",
        "exact",
        "nofpexcept",
        "nomerge",
        "unpredictable",
        "noconvergent",
        "nneg",
        "disjoint",
        "nusw",
        "samesign",
        "inbounds",
    ];
    pub const NONE: Flags = Flags(0);
    pub const NNAN: Flags = Flags(1 << 2);
    pub const NINF: Flags = Flags(1 << 3);
    pub const NSZ: Flags = Flags(1 << 4);
    pub const FAST_MATH: Flags = Flags(0x7f << 2);
    pub const NUW: Flags = Flags(1 << 9);
    pub const NSW: Flags = Flags(1 << 10);
    pub const ARCP: Flags = Flags(1 << 5);
    pub const CONTRACT: Flags = Flags(1 << 6);
    pub const AFN: Flags = Flags(1 << 7);
    pub const EXACT: Flags = Flags(1 << 11);
    pub const NON_NEGATIVE: Flags = Flags(1 << 16);
    pub const DISJOINT: Flags = Flags(1 << 17);
    pub const SAME_SIGN: Flags = Flags(1 << 19);
    pub const NO_FP_EXCEPT: Flags = Flags(1 << 12);
    /// Two bits that tell which of the four `G_INTRINSIC` opcodes an intrinsic is written with.
    pub const WITH_SIDE_EFFECTS: Flags = Flags(1 << 30);
    pub const CONVERGENT: Flags = Flags(1 << 31);
    pub const ALL_WORDS: Flags = Flags((1 << Flags::WORDS.len()) - 1);

    pub const fn or(self, other: Flags) -> Flags {
        Flags(self.0 | other.0)
    }

    pub fn and(self, other: Flags) -> Flags {
        Flags(self.0 & other.0)
    }

    pub fn without(self, other: Flags) -> Flags {
        Flags(self.0 & !other.0)
    }

    pub fn has(self, all: Flags) -> bool {
        self.0 & all.0 == all.0
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Inst {
    pub opcode: Opcode,
    /// How many of the operands, from the first, stand before the `=`.
    pub results: u16,
    /// How many of the operands, from the last, are implicit.
    pub implicits: u16,
    pub flags: Flags,
    pub operands: Span,
    pub memory: Span,
    pub block: BlockId,
    /// The line of the input that it comes from.
    pub line: u32,
    /// The opcode's name, if the tables do not know it.
    pub spelling: TextId,
    /// What follows the operands, such as `debug-location !7`.
    pub suffix: TextId,
}
