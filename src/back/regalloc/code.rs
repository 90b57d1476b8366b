//! A function as the allocator sees it: a row of steps, whose operands are runs of values.

use std::ops::Range;

use smallvec::SmallVec;

use super::set::{Register, RegisterSet};
use crate::analysis::Rank;
use crate::back::values::{File, Value, Values};
use crate::mir::{InstId, RegisterMask};
use crate::tables::Span;

/// A step's index.
pub type Position = u32;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Constraints: u16 {
        const DEF = 1;
        /// It shares no register with a use that is not tied to it.
        const EARLY_CLOBBER = 1 << 1;
        /// It must be in `Slot::register`.
        const FIXED = 1 << 2;
        const TIED = 1 << 3;
        const LOW_HALF = 1 << 4;
        const HIGH_HALF = 1 << 5;
        /// It may be in `vcc`.
        const TAKES_VCC = 1 << 6;
        /// In `vcc`, its instruction has a shorter form.
        const PREFERS_VCC = 1 << 7;
        /// The address of a tail call, which is read after the saved registers have been restored.
        const UNSAVED = 1 << 8;
        /// In the registers of the result, its instruction has a shorter form.
        const ADDEND = 1 << 9;
        /// A load writes it some time later.
        const LOADED = 1 << 10;
    }
}

/// An operand: values that must be in consecutive registers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Slot {
    /// Its first value in `Code::dwords`.
    pub first: u32,
    /// Its index in the function's pool of operands, if it has to be written there.
    pub operand: Option<u32>,
    /// A bit for each value that is not live after the step.
    pub dying: u32,
    /// Its first register, once that is chosen.
    pub register: Register,
    pub constraints: Constraints,
    pub len: u8,
    pub align: u8,
    pub file: File,
    /// For a tied slot, the index of the other among those of the step.
    pub partner: u8,
}

impl Slot {
    #[inline]
    pub fn is(&self, any: Constraints) -> bool {
        self.constraints.intersects(any)
    }

    #[inline]
    pub fn dwords(&self) -> Range<usize> {
        self.first as usize..self.first as usize + usize::from(self.len)
    }

    #[inline]
    pub fn dies(&self, index: usize) -> bool {
        self.dying >> index & 1 != 0
    }

    #[inline]
    pub fn registers(&self) -> RegisterSet {
        RegisterSet::run(self.register, self.len.into())
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Step {
    /// `None` if the step only asks for registers, and for a block's terminators.
    pub inst: Option<InstId>,
    pub slots: Span<Slot>,
    /// A bit for each file that it concerns.
    pub files: u8,
    /// For a call, the registers that survive it.
    pub preserves: Option<RegisterMask>,
    /// It may go if nothing needs its result.
    pub is_move: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    /// The last stands for all the terminators.
    pub steps: Range<Position>,
    pub terminators: SmallVec<[InstId; 4]>,
    /// The first step that runs with the block's own `exec`.
    pub body: Position,
    pub phis: Span<Value>,
    /// What the block gives to the phis of its successors.
    pub phi_inputs: Span<PhiInput>,
    /// Where the lanes go that its terminators switch off.
    pub skips_to: Option<Rank>,
    pub skipped_from: Option<Rank>,
}

impl Block {
    pub fn last(&self) -> Position {
        self.steps.end - 1
    }
}

#[derive(Clone, Copy, Debug)]
pub struct PhiInput {
    pub phi: Value,
    pub value: Value,
}

/// A value's place in a slot of several.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub slot: u32,
    pub index: u8,
}

#[derive(Debug, Default)]
pub struct Code {
    pub values: Values,
    /// By rank.
    pub blocks: Vec<Block>,
    pub steps: Vec<Step>,
    pub slots: Vec<Slot>,
    pub dwords: Vec<Value>,
    pub phis: Vec<Value>,
    pub phi_inputs: Vec<PhiInput>,
    /// By value, the tuple that it had best be defined in: the first that uses it, or else the one that defines it.
    pub tuples: Vec<Option<Member>>,
    /// By file, the registers that some slot is fixed to.
    pub fixed: [RegisterSet; File::COUNT],
    /// The mask of the calls, if there are any.
    pub preserves: Option<RegisterMask>,
}

impl Code {
    #[inline]
    pub fn values_of(&self, slot: &Slot) -> &[Value] {
        &self.dwords[slot.dwords()]
    }

    #[inline]
    pub fn slots_at(&self, position: Position) -> &[Slot] {
        self.steps[position as usize].slots.of(&self.slots)
    }

    #[inline]
    pub fn tuple_of(&self, value: Value) -> Option<Member> {
        self.tuples.get(value.index()).copied().flatten()
    }

    pub fn phis_of(&self, block: Rank, file: File) -> impl Iterator<Item = Value> {
        self.blocks[block as usize]
            .phis
            .of(&self.phis)
            .iter()
            .copied()
            .filter(move |phi| self.values[*phi].file == file)
    }

    /// What a block keeps alive for its successors' phis. A constant is made again on the edge.
    pub fn passed_to_phis(&self, block: Rank) -> impl Iterator<Item = Value> {
        let inputs = self.blocks[block as usize].phi_inputs.of(&self.phi_inputs).iter().map(|input| input.value);
        inputs.filter(|value| self.values[*value].constant.is_none())
    }

    /// Those along one edge, but for the undefined ones.
    pub fn phi_inputs_on(&self, from: Rank, to: Rank, file: File) -> impl Iterator<Item = PhiInput> {
        let inputs = self.blocks[from as usize].phi_inputs.of(&self.phi_inputs).iter().copied();
        inputs.filter(move |input| (self.values[input.phi].block, self.values[input.phi].file) == (to, file))
    }
}
