//! Rules, as steps that match and steps that build.

use super::packed::{field, packed, row};
use super::source::Location;
use super::*;

/// The step of the pipeline that a rule belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Stage {
    /// Rewrites instructions to types and operations that the GPU has.
    Legalize,
    /// Simplifies legal code.
    Combine,
    /// Gives each register a bank.
    RegBank,
    /// Replaces generic instructions with the GPU's.
    Select,
    /// Simplifies code before it is legalized.
    Simplify,
    /// Replaces the atomics and copies of LLVM IR that take a loop or a branch.
    Expand,
    /// Takes selected code to machine code. Its rules expand pseudo instructions.
    BackEnd,
}

impl Stage {
    pub(crate) const ALL: [Stage; 7] = [
        Stage::Legalize,
        Stage::Combine,
        Stage::RegBank,
        Stage::Select,
        Stage::Simplify,
        Stage::Expand,
        Stage::BackEnd,
    ];
}

bitflags::bitflags! {
    /// What is known of an instruction's uniformity, and what a rule demands of it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(transparent)]
    pub struct State: u8 {
        /// The results are the same in all active lanes.
        const UNIFORM = 1;
        /// Uniform, and every input is in an SGPR already.
        const ALL_SCALAR = 3;
    }

    /// How a step builds its instruction.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct BuildFlags: u8 {
        /// Without the fast-math flags of the matched instruction.
        const EXACT = 1;
        /// Its `scc` is read later.
        const LIVE = 2;
        /// It is the last step of a selection and defines just the root's results, so the root can become it.
        const IN_PLACE = 4;
    }
}

field!(for State as u8, State::from_bits_retain, |state: State| state.bits());
field!(for BuildFlags as u8, BuildFlags::from_bits_retain, |flags: BuildFlags| flags.bits());

row! {
    pub struct NativeDef {
        pub name: Text,
        pub module: Text,
        pub meaning: Text,
        /// Operand names.
        pub parameters: Span<u16>,
        pub types: Span<PackedValueType>,
        pub gives: PackedValueType,
        pub is_action: Bit,
    }

    pub struct FragmentDef {
        pub name: Text,
        pub cases: Matcher,
        /// If the value's def word has none of these bits, the fragment yields `plain` and need not be matched.
        pub special_defs: u64,
        pub plain: Args,
    }

    #[repr(packed)]
    pub struct RuleDef {
        pub name: Text,
        pub at: Location,
        pub stage: u8,
        pub is_disabled: Bit,
    }

    /// One rule applied to one opcode, with one order of its commutative operands; or one case of a fragment.
    #[derive(Default)]
    pub struct Entry {
        pub rule: RuleId,
        pub needs: ConditionId,
        pub state: State,
        /// Whether all that it builds is one instruction, in the place of the root.
        pub is_direct: Bit,
        pub matching: Span<PackedStep>,
        /// Empty if the instruction stays.
        pub emit: Span<PackedStep>,
        pub places: Span<PackedPlace>,
    }
}

impl RuleDef {
    pub fn stage(&self) -> Stage {
        Stage::ALL[usize::from(self.stage)]
    }
}

packed! {
    /// What is known of a rule's value before it runs. `schema.td` describes those that a native can declare.
    pub enum ValueType in PackedValueType {
        Reg,
        Int,
        Real,
        Type,
        Test,
        Opcode,
        Class,
        Bank,
        Part,
        Phys,
        Block,
        Operand,
        Nothing,
        /// An operand that is no register.
        Immediate,
        /// A fragment's cases yield different types.
        Unknown,
    }
}

impl ValueType {
    /// Whether a parameter of this type can take a value of the other.
    pub fn accepts(self, given: ValueType) -> bool {
        use ValueType::*;
        match (self, given) {
            _ if self == given => true,
            (_, Unknown) | (Type, Reg | Operand) | (Reg | Phys, Operand) => true,
            (Int | Real | Test | Block | Part, Immediate | Operand) | (Int, Test) | (Test, Int) => true,
            (Operand, _) => !matches!(given, Type | Opcode | Class | Bank),
            _ => false,
        }
    }
}

packed! {
    /// Where bank selection puts an operand. `schema.td` describes each.
    pub enum Place in PackedPlace {
        Anywhere,
        Sgpr,
        Vgpr,
        Vcc,
        Agpr,
        Waterfall,
        VgprBits,
        VgprOrSgpr,
        Scc,
    }
}

/// A position in the values that one match has gathered.
pub type Slot = u8;

/// The matched instruction's operands fill the first slots.
pub const ROOT_SLOTS: usize = 20;

pub type Args = Span<PackedArg>;

packed! {
    pub enum Step in PackedStep {
        /// The value is of this kind.
        HasKind(value: Slot, kind: KindId),
        /// The matched instruction has this many inputs.
        HasInputs(count: u8),
        /// The value is this result of this opcode, which has this many inputs. Stores the result, then the inputs.
        Open { value: Slot, opcode: Opcode, result: u8, inputs: u8, to: Slot },
        /// The value has one use.
        UsedOnce(value: Slot),
        /// The value is a constant. Stores it.
        Constant(value: Slot, to: Slot),
        /// The value equals the one argument.
        Equals(value: Slot, wanted: Args),
        /// The predicate gives this answer.
        Test(native: NativeId, args: Args, expected: bool),
        /// The native gives a value. Stores it.
        Call(native: NativeId, args: Args, to: Slot),
        /// The fragment matches the value, working in the slots from the last one on.
        Enter(fragment: FragmentId, value: Slot, first: Slot),
        /// Stores the one argument.
        Move(value: Args, to: Slot),
        /// If `needs` holds, builds an instruction, stores its results and skips the other choices.
        /// The arguments are a description of each result, then the inputs.
        Build { opcode: Opcode, args: Args, results: u8, to: Slot, flags: BuildFlags, needs: ConditionId, skip: u8 },
        /// The matched instruction's result of this number is the one argument.
        Yield(result: u8, value: Args),
    }
}

packed! {
    pub enum Arg in PackedArg {
        At(slot: Slot),
        Int(value: i64),
        /// The bits of an `f64`.
        Real(bits: u64),
        Type(ty: Ty),
        Compare(test: Predicate),
        Fixed(reg: PhysReg),
        /// A lane-mask register, narrowed in wave32.
        Mask(reg: PhysReg),
        Part(part: SubReg),
        PartOf(slot: Slot, part: SubReg),
        Class(class: ClassId),
        Op(opcode: Opcode),
        InBank(bank: Bank),
        Setting(setting: SettingId),
        Holds(condition: ConditionId),
        /// As a result: its type follows from the inputs.
        Infer,
        /// As a result: the matched instruction's result of this number.
        Root(result: u8),
    }
}
