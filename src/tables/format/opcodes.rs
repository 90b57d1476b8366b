//! Instructions and their operands.

use bytemuck::{Pod, Zeroable};

use super::packed::{packed, row};
use super::{Choice, ClassId, ConditionId, KindId, Opcode, OperandName, PhysReg, Span, Text, Ty};

/// A set of `Property` records. The tables give each its number, and `builtin::property` names them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Properties([u64; 2]);

impl Properties {
    pub const MOST: usize = 128;
    pub const NONE: Properties = Properties([0; 2]);

    pub const fn numbered(number: u16) -> Properties {
        let bit = 1_u128.unbounded_shl(number as u32);
        Properties([bit as u64, (bit >> 64) as u64])
    }

    #[inline(always)]
    pub const fn union(self, other: Properties) -> Properties {
        Properties([self.0[0] | other.0[0], self.0[1] | other.0[1]])
    }

    #[inline(always)]
    pub const fn intersects(self, other: Properties) -> bool {
        self.0[0] & other.0[0] | self.0[1] & other.0[1] != 0
    }

    #[inline(always)]
    pub const fn contains(self, other: Properties) -> bool {
        !self.0[0] & other.0[0] | !self.0[1] & other.0[1] == 0
    }
}

impl std::ops::BitOr for Properties {
    type Output = Properties;

    #[inline(always)]
    fn bitor(self, other: Properties) -> Properties {
        self.union(other)
    }
}

impl std::ops::BitOrAssign for Properties {
    fn bitor_assign(&mut self, other: Properties) {
        *self = self.union(other);
    }
}

packed! {
    pub enum Form in PackedForm {
        Machine,
        Generic,
        Intrinsic,
        /// Stands for one of its `choices`.
        Choice,
    }
}

row! {
    pub struct OpcodeDef {
        pub properties: Properties,
        /// Bit `n` is set if operand `n` has a register class.
        pub classed: u64,
        pub name: Text,
        pub spelling: Text,
        /// Results first.
        pub operands: Span<OperandDef>,
        pub implicits: Span<PackedImplicit>,
        pub choices: Span<Choice>,
        pub needs: ConditionId,
        pub form: PackedForm,
        pub results: u8,
        /// Its `VariantOf`: the number of its base operation, or 0 for none, and its key.
        pub base: u16,
        pub key: u16,
    }

    /// A machine instruction among those of its base operation.
    pub struct Variant {
        pub base: u16,
        pub key: u16,
        pub opcode: Opcode,
    }

    /// `to` can stand for `from`.
    pub struct OtherForm {
        pub from: Opcode,
        pub relation: u16,
        pub to: Opcode,
    }

    #[derive(PartialEq, Eq, Hash)]
    pub struct OperandDef {
        pub name: OperandName,
        pub role: PackedRole,
    }
}

impl OpcodeDef {
    #[inline]
    pub fn form(&self) -> Form {
        self.form.get()
    }
}

/// For each of the first results, the index among all operands of the input that is tied to it, or 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Ties(pub [u8; 4]);

impl OperandDef {
    #[inline]
    pub fn role(&self) -> Role {
        self.role.get()
    }
}

packed! {
    pub enum Role in PackedRole {
        /// A type index, and the type to use where nothing decides.
        Typed(index: u8, usual: Ty),
        OfKind(kind: KindId),
        OfClass(class: ClassId),
        Immediate,
        Optional(usual: i32),
        Free,
    }
}

impl Role {
    pub fn class(self) -> Option<ClassId> {
        if let Role::OfClass(class) = self { Some(class) } else { None }
    }

    /// Whether the operand is a register of a generic instruction.
    pub fn is_generic(self) -> bool {
        matches!(self, Role::Typed(..) | Role::OfKind(_))
    }
}

packed! {
    /// A register that an instruction touches without naming it.
    pub enum Implicit in PackedImplicit {
        Def(reg: PhysReg),
        Use(reg: PhysReg),
    }
}

impl Implicit {
    pub fn reg(self) -> PhysReg {
        let (Implicit::Def(reg) | Implicit::Use(reg)) = self;
        reg
    }
}
