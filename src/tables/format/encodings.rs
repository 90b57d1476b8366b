//! How instructions become bytes and text. `amdgpu/encodings/schema.td` gives the meaning of each row.

use super::packed::{packed, row};
use super::{Bit, ConditionId, Opcode, OperandName, PackedImplicit, Properties, Span, Tables, Text};

/// The longest instruction, an image access with thirteen addresses, has this many dwords.
pub const MAX_INSTRUCTION_DWORDS: usize = 5;
/// So that a word can hold a set of a layout's fields.
pub const MAX_FIELDS: usize = 32;

/// A format of the manuals. It tells the unit that runs an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    /// A pseudo, or an instruction that only GPUs without a back end have.
    None,
    Sop1,
    Sop2,
    Sopk,
    Sopc,
    Sopp,
    Smem,
    Vop1,
    Vop2,
    Vopc,
    Vop3,
    Vop3p,
    Mfma,
    Wmma,
    Dpp,
    Sdwa,
    Vopd,
    Vintrp,
    Vinterp,
    Ldsdir,
    Ds,
    Flat,
    Global,
    Scratch,
    Mubuf,
    Mtbuf,
    Mimg,
    Exp,
}

#[allow(dead_code, reason = "build.rs compiles this module too")]
impl Format {
    /// By the numbers of their records.
    pub const ALL: [Format; 28] = {
        use Format::*;
        [
            None, Sop1, Sop2, Sopk, Sopc, Sopp, Smem, Vop1, Vop2, Vopc, Vop3, Vop3p, Mfma, Wmma, Dpp, Sdwa, Vopd,
            Vintrp, Vinterp, Ldsdir, Ds, Flat, Global, Scratch, Mubuf, Mtbuf, Mimg, Exp,
        ]
    };

    fn is_within(self, first: Format, last: Format) -> bool {
        (first as u8..=last as u8).contains(&(self as u8))
    }

    /// With program control, and without scalar memory.
    pub fn is_salu(self) -> bool {
        self.is_within(Format::Sop1, Format::Sopp)
    }

    pub fn is_valu(self) -> bool {
        self.is_within(Format::Vop1, Format::Vinterp)
    }

    /// Flat, global or scratch.
    pub fn is_flat(self) -> bool {
        self.is_within(Format::Flat, Format::Scratch)
    }

    /// Flat, global, scratch, buffer or image.
    pub fn is_vmem(self) -> bool {
        self.is_within(Format::Flat, Format::Mimg)
    }
}

packed! {
    pub enum FieldKind in PackedFieldKind {
        Register,
        InlineSource,
        Source,
        Unsigned,
        Signed,
        Short,
        SignedShort,
        Literal,
        TiedToResult,
        TiedToSource,
        Unused,
    }
}

packed! {
    /// `B32` also serves for f32, and for pairs of i16 or f32.
    pub enum SourceType in PackedSourceType {
        /// Plain bits, as wide as the operand's class.
        OfClass,
        B32,
        I16,
        F16,
        Bf16,
        V2f16,
        V2bf16,
        U64,
        I64,
        F64,
    }
}

packed! {
    pub enum SyntaxStyle in PackedSyntaxStyle {
        Operand,
        Modified,
        VccResult,
        VccSource,
        Decimal,
        Hex,
        Fallback,
        Word,
        Call,
        List,
        PerSource,
        OpSel,
        HardwareRegister,
        Address,
        Channel,
    }
}

row! {
    /// An instruction's encodings and its other forms. Opcode 0 stands for a form that it lacks.
    pub struct MachineDef {
        /// The first that holds is the GPU's. A dual instruction has one for each half.
        pub encodings: Span<Encoding>,
        pub long: Opcode,
        pub short: Opcode,
        pub dpp: Opcode,
        pub halves: [Opcode; 2],
        /// An index in `Format::ALL`.
        pub format: u16,
    }

    pub struct Encoding {
        /// The first that holds is the GPU's.
        pub layouts: Span<Layout>,
        pub mnemonic: Text,
        /// Such as `_e32`.
        pub mnemonic_suffix: Text,
        pub fixed: Span<FixedOperand>,
        pub needs: ConditionId,
        pub number: u16,
        /// An operand with the first name goes to the field with the second.
        pub moves: [OperandName; 2],
        pub sources: [PackedSourceType; 3],
        pub format: u8,
    }

    #[derive(PartialEq, Eq, Hash)]
    pub struct FixedOperand {
        pub name: OperandName,
        pub value: u16,
    }

    pub struct Layout {
        pub base: [u32; 2],
        pub opcode: Span<BitRun>,
        pub fields: Span<OperandField>,
        /// By operand name, 1 more than the index of its field, or 0.
        pub field_numbers: Span<u8>,
        pub syntax: Span<SyntaxItem>,
        /// The set of the fields whose `absent` is not 0.
        pub defaulted: u32,
        pub needs: ConditionId,
        pub dwords: u16,
    }

    #[repr(packed)]
    pub struct OperandField {
        pub runs: Span<BitRun>,
        /// The bits of a code that the runs take, and those that need no run.
        pub covered: u32,
        pub implied: u32,
        pub absent: u32,
        pub name: OperandName,
        pub kind: PackedFieldKind,
    }

    #[derive(PartialEq, Eq, Hash)]
    pub struct BitRun {
        /// As many low bits as the run is wide.
        pub mask: u32,
        pub dword: u8,
        pub shift: u8,
        pub from: u8,
        pub is_inverted: Bit,
    }

    #[repr(packed)]
    pub struct SyntaxItem {
        pub properties: Properties,
        pub separator: Text,
        pub keyword: Text,
        pub words: Span<Text>,
        pub mask: i64,
        pub usual: i64,
        pub first: u32,
        pub context: u32,
        /// An index among the layout's fields.
        pub field: u8,
        pub style: PackedSyntaxStyle,
        pub is_always: Bit,
    }

    #[repr(packed)]
    pub struct RegisterCode {
        pub register: PackedImplicit,
        pub assembly: Text,
        pub needs: ConditionId,
        pub code: u8,
    }

    pub struct Dual {
        pub halves: [Opcode; 2],
        pub opcode: Opcode,
    }

    pub struct Mnemonic {
        pub text: Text,
        pub opcode: Opcode,
    }
}

#[allow(dead_code, reason = "build.rs compiles this module too")]
impl Tables {
    #[inline]
    pub fn machine_def(&self, opcode: Opcode) -> &MachineDef {
        &self.machine_defs[usize::from(opcode.0)]
    }

    #[inline]
    pub fn format(&self, opcode: Opcode) -> Format {
        Format::ALL[usize::from(self.machine_def(opcode).format)]
    }

    /// The `_e64` form of an `_e32` or `_dpp` instruction.
    pub fn long_form(&self, opcode: Opcode) -> Option<Opcode> {
        Some(self.machine_def(opcode).long).filter(|long| *long != Opcode(0))
    }

    /// The two instructions that a `V_DUAL` stands for. It has their results, and then their inputs.
    pub fn halves(&self, opcode: Opcode) -> Option<[Opcode; 2]> {
        Some(self.machine_def(opcode).halves).filter(|halves| halves[0] != Opcode(0))
    }

    /// The index of the field that takes an operand of this name.
    #[inline]
    pub fn field_of(&self, layout: &Layout, name: OperandName) -> Option<usize> {
        usize::from(*layout.field_numbers.of(&self.field_numbers).get(usize::from(name.0))?).checked_sub(1)
    }
}
