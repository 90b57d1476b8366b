//! The memory model, the wait counters and the hazards. `amdgpu/timing/classes.td` explains the fields.

use bytemuck::{Pod, Zeroable};

use super::packed::{packed, row};
use super::{Bit, ConditionId, Opcode, OperandName, Span};

bitflags::bitflags! {
    /// Some `InstructionSet` records. The tables give each its bit, and `builtin::set` names them.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
    #[repr(transparent)]
    pub struct Sets: u128 {
        const _ = !0;
    }
}

pub const MOST_COUNTERS: usize = 8;
pub const MOST_QUEUES: usize = 16;
pub const MOST_FACT_LISTS: usize = 6;
pub const MOST_DISTANCES: usize = 3;

row! {
    /// Without the alignment of `Sets`, which the image does not have.
    #[repr(packed)]
    pub struct StoredSets {
        pub sets: Sets,
    }

    /// The test of a set that is a `Whose`.
    #[repr(packed)]
    pub struct OperandTest {
        pub set: Sets,
        pub operand: OperandName,
        pub mask: i64,
        pub expected: i64,
        pub differs: Bit,
    }

    #[repr(packed)]
    pub struct LatencyDef {
        pub of: Sets,
        pub needs: ConditionId,
        pub cycles: u8,
    }

    pub struct CounterField {
        pub counters: u8,
        pub shift: u8,
        pub width: u8,
        pub high_shift: u8,
        pub high_width: u8,
    }

    #[repr(packed)]
    pub struct WaitDef {
        pub opcode: Opcode,
        /// The same as `opcode` if there is none.
        pub soft: Opcode,
        pub fields: Span<CounterField>,
        pub needs: ConditionId,
        pub is_combined: Bit,
    }

    #[repr(packed)]
    pub struct QueueDef {
        /// The counter's number, not its mask.
        pub counter: u8,
        pub ordered: ConditionId,
        pub overwrites: ConditionId,
    }

    #[repr(packed)]
    pub struct RequestDef {
        pub of: Sets,
        pub needs: ConditionId,
        pub queue: u8,
        pub holds: u8,
    }

    #[repr(packed)]
    pub struct DrainDef {
        pub before: Sets,
        pub needs: ConditionId,
        pub counters: u8,
    }

    #[repr(packed)]
    pub struct MemoryStep {
        /// Those that are not zero must each have a fact of the access.
        pub facts: [u32; MOST_FACT_LISTS],
        pub needs: ConditionId,
        pub is_after: Bit,
        pub action: PackedMemoryAction,
    }

    pub struct RoundingDef {
        pub pseudo: Opcode,
        pub opcode: Opcode,
    }

    #[repr(packed)]
    pub struct Party {
        pub of: Sets,
        /// The kinds of register that are read, and above them those that are written.
        pub kinds: u16,
        pub names: PackedOperandChoice,
    }

    #[repr(packed)]
    pub struct Distance {
        /// Empty for a distance that never passes.
        pub of: Sets,
        pub count: u8,
    }

    #[repr(packed)]
    pub struct HazardDef {
        pub first: Party,
        pub second: Party,
        pub until: [Distance; MOST_DISTANCES],
        pub relation: PackedOperandRelation,
        pub cure: PackedCure,
        pub needs: ConditionId,
    }
}

packed! {
    pub enum MemoryAction in PackedMemoryAction {
        Policy { value: u8, field: u8 },
        Wait(counters: u8),
        Run { opcode: Opcode, operand: u16 },
    }
}

packed! {
    pub enum OperandChoice in PackedOperandChoice {
        Any,
        Only(name: OperandName),
        Except(name: OperandName),
    }
}

packed! {
    pub enum OperandRelation in PackedOperandRelation {
        Overlapping,
        Unrelated,
        Identical,
        OverlappingInPart,
        OverlappingInAnotherOpcode,
        OverlappingBoth,
    }
}

packed! {
    pub enum Cure in PackedCure {
        Nops,
        Insert { opcode: Opcode, operand: u16, is_after: bool },
        MoveInPlace(opcode: Opcode),
        Continues,
    }
}

impl CounterField {
    /// The count that waits for nothing.
    pub fn most(self) -> u8 {
        ((1_u32 << (self.width + self.high_width)) - 1) as u8
    }

    pub fn encode(self, count: u8) -> i64 {
        let count = i64::from(count.min(self.most()));
        (count & ((1 << self.width) - 1)) << self.shift | (count >> self.width) << self.high_shift
    }

    pub fn decode(self, bits: i64) -> u8 {
        let part = |shift: u8, width: u8| bits >> shift & ((1 << width) - 1);
        (part(self.shift, self.width) | part(self.high_shift, self.high_width) << self.width) as u8
    }
}
