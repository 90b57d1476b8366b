use super::{BlockId, FloatFormat, RegisterMask, TextId};
use crate::tables::Span;
use crate::tables::{PhysReg, Predicate, SubReg};

/// A virtual register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VReg(pub(crate) u32);

impl VReg {
    /// The number that MIR writes after the `%`.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

bitflags::bitflags! {
    /// The words that may stand before a register operand.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct RegFlags: u16 {
        const DEF = 1;
        const IMPLICIT = 1 << 1;
        const INTERNAL = 1 << 2;
        const DEAD = 1 << 3;
        const KILLED = 1 << 4;
        const UNDEF = 1 << 5;
        const EARLY_CLOBBER = 1 << 6;
        const RENAMABLE = 1 << 7;
        /// A use by debug information, which keeps nothing alive.
        const DEBUG = 1 << 8;
    }
}

impl RegFlags {
    /// In the order of their bits from bit 2, which is the order that llc prints them in.
    pub const WORDS: [&str; 6] = ["internal", "dead", "killed", "undef", "early-clobber", "renamable"];
}

/// What `target-flags(...)` may say of a symbol, from relocation 1 on.
pub const RELOCATIONS: [&str; 10] = [
    "amdgpu-gotprel",
    "amdgpu-gotprel32-lo",
    "amdgpu-gotprel32-hi",
    "amdgpu-gotprel64",
    "amdgpu-rel32-lo",
    "amdgpu-rel32-hi",
    "amdgpu-rel64",
    "amdgpu-abs32-lo",
    "amdgpu-abs32-hi",
    "amdgpu-abs64",
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
// The fields lie as they are written, so both kinds of register have their flags in one place.
#[repr(u8)]
pub enum Operand {
    #[default]
    None,
    /// `tied` is 1 more than the index of the result that must share the register, or 0.
    Reg {
        tied: u8,
        flags: RegFlags,
        reg: VReg,
        part: SubReg,
    },
    Phys {
        tied: u8,
        flags: RegFlags,
        reg: PhysReg,
    },
    Imm(i64),
    /// `i32 5`, sign-extended.
    Int {
        bits: u32,
        value: i64,
    },
    /// An integer that 64 bits cannot hold, by its index in the function.
    WideInt {
        bits: u32,
        index: u32,
    },
    Float(FloatFormat, u64),
    Compare(Predicate),
    Block(BlockId),
    Part(SubReg),
    /// A global; the name has its `@`.
    Symbol {
        relocation: u8,
        name: TextId,
        offset: i64,
    },
    /// A stack object, with its whole spelling.
    Frame {
        is_fixed: bool,
        index: u32,
        spelling: TextId,
    },
    /// The lanes of a shuffle, in the function's pool; -1 is undefined.
    Lanes(Span<i32>),
    /// The registers that a call preserves.
    Mask(RegisterMask),
    /// Something that passes through uninterpreted.
    Text(TextId),
}

impl Operand {
    pub fn part_of(reg: VReg, part: SubReg) -> Operand {
        Operand::Reg { reg, part, flags: RegFlags::empty(), tied: 0 }
    }

    pub fn reg(self) -> Option<VReg> {
        if let Operand::Reg { reg, .. } = self { Some(reg) } else { None }
    }

    /// The register, unless only a part of it is meant.
    pub fn whole_reg(self) -> Option<VReg> {
        if let Operand::Reg { reg, part: SubReg::WHOLE, .. } = self { Some(reg) } else { None }
    }

    pub fn phys(self) -> Option<PhysReg> {
        if let Operand::Phys { reg, .. } = self { Some(reg) } else { None }
    }

    pub fn block(self) -> Option<BlockId> {
        if let Operand::Block(block) = self { Some(block) } else { None }
    }

    /// A number's bits, sign-extended.
    pub fn int(self) -> Option<i64> {
        match self {
            Operand::Imm(value) | Operand::Int { value, .. } => Some(value),
            Operand::Float(format, bits) => Some(sign_extend(bits as i64, format.bits())),
            _ => None,
        }
    }

    pub fn flags(self) -> RegFlags {
        if let Operand::Reg { flags, .. } | Operand::Phys { flags, .. } = self { flags } else { RegFlags::empty() }
    }

    pub fn with_flags(mut self, new: RegFlags) -> Operand {
        if let Operand::Reg { flags, .. } | Operand::Phys { flags, .. } = &mut self {
            *flags = new;
        }
        self
    }

    /// The same operand on another register.
    pub fn with_reg(mut self, new: VReg) -> Operand {
        if let Operand::Reg { reg, .. } = &mut self {
            *reg = new;
        }
        self
    }

    /// Whether it is the distance to a symbol, or to its entry in the global offset table.
    pub fn is_relative_symbol(self) -> bool {
        matches!(self, Operand::Symbol { relocation: 1..=7, .. })
    }

    pub fn is_def(self) -> bool {
        self.flags().contains(RegFlags::DEF)
    }

    /// Whether any value will do. On a definition, `undef` speaks only of the register's other parts.
    pub fn is_undefined_use(self) -> bool {
        self.flags() & (RegFlags::UNDEF | RegFlags::DEF) == RegFlags::UNDEF
    }

    /// The virtual register whose value the instruction needs.
    pub fn used_reg(self) -> Option<VReg> {
        match self {
            Operand::Reg { reg, flags, .. } if !flags.intersects(RegFlags::DEF | RegFlags::DEBUG) => Some(reg),
            _ => None,
        }
    }

    pub fn defined_reg(self) -> Option<VReg> {
        self.reg().filter(|_| self.is_def())
    }
}

/// The low `bits` of `value`, as a signed number.
pub fn sign_extend(value: i64, bits: u32) -> i64 {
    let unused: u32 = 64 - bits.clamp(1, 64);
    value << unused >> unused
}

macro_rules! operand_from {
    ($($from:ty => $make:expr,)*) => {$(
        impl From<$from> for Operand {
            fn from(value: $from) -> Operand {
                $make(value)
            }
        }
    )*};
}

operand_from! {
    VReg => |reg| Operand::part_of(reg, SubReg::WHOLE),
    PhysReg => |reg| Operand::Phys { reg, flags: RegFlags::empty(), tied: 0 },
    i64 => Operand::Imm,
    i32 => |value| Operand::Imm(i64::from(value)),
    u32 => |value| Operand::Imm(i64::from(value)),
    bool => |value| Operand::Imm(i64::from(value)),
    Predicate => Operand::Compare,
    BlockId => Operand::Block,
    SubReg => Operand::Part,
    RegisterMask => Operand::Mask,
}

/// A slice of operands, from anything that converts to one.
macro_rules! ops {
    ($($operand:expr),* $(,)?) => { &[$($crate::mir::Operand::from($operand)),*] };
}
pub(crate) use ops;
