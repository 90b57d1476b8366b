//! The tables together, and their image in bytes.
//!
//! Rows hold indices and no pointers, so the built-in tables are slices of one image that `build.rs` has written.

use std::borrow::Cow;

use bytemuck::{Pod, Zeroable};

use super::packed::field;
use super::source::Location;
use super::*;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident => $table:ident: $row:ty;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Pod, Zeroable)]
        #[repr(transparent)]
        pub struct $name(pub u16);

        field!(for $name as u16, $name, |id: $name| id.0);

        impl std::ops::Index<$name> for Tables {
            type Output = $row;

            #[inline]
            fn index(&self, id: $name) -> &$row {
                &self.$table[usize::from(id.0)]
            }
        }
    )*};
}

ids! {
    /// Opcode 0 stands for every instruction that the tables do not know.
    Opcode => opcodes: OpcodeDef;
    /// Condition 0 always holds.
    ConditionId => conditions: ConditionDef;
    KindId => kinds: KindDef;
    /// Class 0 is no class.
    ClassId => classes: ClassDef;
    SettingId => settings: SettingDef;
    NativeId => natives: NativeDef;
    FragmentId => fragments: FragmentDef;
    RuleId => rules: RuleDef;
    /// A step that a decision tree runs.
    TestId => tests: PackedStep;
    /// The name of an operand, such as `src0`.
    OperandName => operand_names: Text;
}

impl ClassId {
    pub const NONE: ClassId = ClassId(0);
}

/// Each table of an image starts at a multiple of this, which is enough for any row.
const ALIGN: usize = 8;

macro_rules! tables {
    ($($(#[$doc:meta])* $name:ident: $row:ty,)*) => {
        #[derive(Clone, Debug, Default)]
        pub struct Tables {
            /// All names and descriptions, one after another.
            pub text: Cow<'static, str>,
            $($(#[$doc])* pub $name: Cow<'static, [$row]>,)*
        }

        impl Tables {
            /// All but the text: the size of each table in bytes, and then the tables.
            #[allow(dead_code, reason = "only build.rs writes an image")]
            pub fn to_image(&self) -> Vec<u8> {
                let tables = [$(bytemuck::cast_slice::<$row, u8>(&self.$name)),*];
                let mut image: Vec<u8> = tables.iter().flat_map(|table| (table.len() as u64).to_ne_bytes()).collect();
                for table in tables {
                    image.extend_from_slice(table);
                    image.resize(image.len().next_multiple_of(ALIGN), 0);
                }
                image
            }

            /// The tables that `to_image` has written. `image` must be aligned as a `u64` is.
            pub fn from_image(text: &'static str, image: &'static [u8]) -> Tables {
                let (sizes, mut rest) = image.split_at([$(stringify!($name)),*].len() * size_of::<u64>());
                let mut tables = bytemuck::cast_slice::<u8, u64>(sizes).iter().map(|size| {
                    let table = &rest[..*size as usize];
                    rest = &rest[table.len().next_multiple_of(ALIGN)..];
                    table
                });
                Tables {
                    text: text.into(),
                    $($name: bytemuck::cast_slice::<u8, $row>(tables.next().unwrap_or_default()).into(),)*
                }
            }
        }
    };
}

tables! {
    files: Text,
    /// Lists of ids, for whoever needs one.
    lists: u16,
    choices: Choice,
    conditions: ConditionDef,
    /// The conditions that are made of others, each after its parts.
    derived_conditions: ConditionId,
    /// In the order of their spellings.
    features: Feature,
    gpus: GpuDef,
    unsupported_gpus: Text,
    settings: SettingDef,
    constants: ConstantDef,
    kinds: KindDef,
    classes: ClassDef,
    /// The widest class within two classes, as a square matrix.
    meets: ClassId,
    class_rows: ClassRow,
    initial_sgprs: InitialSgprs,
    call_inputs: CallInput,
    argument_uses: ArgumentUse,
    conventions: ConventionDef,
    object_targets: ObjectTarget,
    descriptor_fields: DescriptorField,
    hidden_arguments: HiddenArgument,
    properties: Text,
    opcodes: OpcodeDef,
    /// Opcodes by the hash of their spelling, with linear probing.
    opcode_index: Opcode,
    /// Where each opcode's row is written.
    opcode_places: Location,
    /// In the order of base and key.
    variants: Variant,
    /// In the order of `from` and relation.
    other_forms: OtherForm,
    operands: OperandDef,
    /// By opcode.
    ties: Ties,
    operand_names: Text,
    implicits: PackedImplicit,
    /// By opcode.
    machine_defs: MachineDef,
    encodings: Encoding,
    fixed_operands: FixedOperand,
    layouts: Layout,
    fields: OperandField,
    field_numbers: u8,
    bit_runs: BitRun,
    syntax: SyntaxItem,
    words: Text,
    register_codes: RegisterCode,
    /// In the order of their halves.
    duals: Dual,
    /// In the order of their texts, and then from the plainest instruction on.
    mnemonics: Mnemonic,
    set_names: Text,
    /// For each opcode, an index in `distinct_sets`.
    opcode_sets: u16,
    distinct_sets: StoredSets,
    operand_tests: OperandTest,
    latencies: LatencyDef,
    counter_fields: CounterField,
    waits: WaitDef,
    queues: QueueDef,
    requests: RequestDef,
    drains: DrainDef,
    memory_steps: MemoryStep,
    roundings: RoundingDef,
    hazards: HazardDef,
    natives: NativeDef,
    value_types: PackedValueType,
    fragments: FragmentDef,
    rules: RuleDef,
    /// For each opcode and stage, an index in `matchers`.
    dispatch: u16,
    /// The first has no entries.
    matchers: Matcher,
    nodes: Node,
    tests: PackedStep,
    entries: Entry,
    places: PackedPlace,
    steps: PackedStep,
    args: PackedArg,
}

impl Tables {
    pub fn name(&self, span: Text) -> &str {
        &self.text[span.range()]
    }

    pub fn spelling(&self, opcode: Opcode) -> &str {
        self.name(self[opcode].spelling)
    }

    pub fn opcode(&self, spelling: &str) -> Option<Opcode> {
        probes(spelling, self.opcode_index.len())
            .map(|bucket| self.opcode_index[bucket])
            .take_while(|opcode| opcode.0 != 0)
            .find(|opcode| self.spelling(*opcode) == spelling)
    }

    pub fn class(&self, name: &str) -> Option<ClassId> {
        self.classes.iter().position(|class| self.name(class.name) == name).map(|index| ClassId(index as u16))
    }

    pub fn meet(&self, a: ClassId, b: ClassId) -> ClassId {
        self.meets[usize::from(a.0) * self.classes.len() + usize::from(b.0)]
    }

    pub fn entries_of(&self, opcode: Opcode, stage: Stage) -> &[Entry] {
        self.matcher(opcode, stage).entries.of(&self.entries)
    }

    #[inline]
    pub fn matcher(&self, opcode: Opcode, stage: Stage) -> &Matcher {
        &self.matchers[usize::from(self.dispatch[usize::from(opcode.0) * Stage::ALL.len() + stage as usize])]
    }

    pub fn operands_of(&self, opcode: Opcode) -> &[OperandDef] {
        self[opcode].operands.of(&self.operands)
    }

    pub fn has_ties(&self, opcode: Opcode) -> bool {
        self.ties[usize::from(opcode.0)] != Ties::default()
    }

    /// The index, among all operands, of the input that must be in the registers of this result.
    #[inline]
    pub fn tied_input(&self, opcode: Opcode, result: usize) -> Option<usize> {
        self.ties[usize::from(opcode.0)].0.get(result).map(|input| usize::from(*input)).filter(|input| *input != 0)
    }

    pub fn implicits_of(&self, opcode: Opcode) -> impl Iterator<Item = Implicit> {
        self[opcode].implicits.of(&self.implicits).iter().map(PackedImplicit::get)
    }

    pub fn steps(&self, steps: Span<PackedStep>) -> impl ExactSizeIterator<Item = Step> + Clone {
        steps.of(&self.steps).iter().map(PackedStep::get)
    }

    pub fn args(&self, args: Span<PackedArg>) -> impl ExactSizeIterator<Item = Arg> + Clone {
        args.of(&self.args).iter().map(PackedArg::get)
    }

    /// The first of `args`.
    #[inline]
    pub fn arg(&self, args: Span<PackedArg>) -> &PackedArg {
        &self.args[args.start as usize]
    }

    /// The kind's one type, if it has only one.
    pub fn exact_type(&self, kind: KindId) -> Option<Ty> {
        match self[kind].test.get() {
            TypeTest::Exactly(ty) => Some(ty),
            TypeTest::Both(parts) => parts.of(&self.lists).iter().find_map(|part| self.exact_type(KindId(*part))),
            _ => None,
        }
    }

    /// `file.td:line`
    pub fn place_name(&self, at: Location) -> String {
        format!("{}:{}", self.name(self.files[usize::from(at.file)]), at.line)
    }
}

/// The buckets to try for `name` in an index whose size is a power of two.
pub fn probes(name: &str, size: usize) -> impl Iterator<Item = usize> {
    // FxHash differs between 32-bit and 64-bit machines, and one may build for the other.
    let (words, rest) = name.as_bytes().as_chunks::<8>();
    let last = rest.iter().fold(0, |word, byte| word << 8 | u64::from(*byte));
    let mix = |hash: u64, word: u64| (hash.rotate_left(29) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let hash = words.iter().map(|word| u64::from_le_bytes(*word)).fold(mix(0, last), mix);
    ((hash >> 40) as usize..).map(move |bucket| bucket & (size - 1))
}
