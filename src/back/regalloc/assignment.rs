//! What the scans of the files decide, for `rewrite` to carry out.

use std::cell::OnceCell;

use super::code::{Code, Position};
use super::ranges::use_positions;
use super::set::{Register, RegisterSet};
use crate::analysis::{Groups, Rank};
use crate::back::values::{File, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Register(Register),
    /// The value's spill slot.
    Memory(Value),
    /// One of two slots that are free between any two instructions.
    Spare(u8),
    Constant(i32),
}

#[derive(Clone, Copy, Debug)]
pub enum Transfer {
    /// One of the two is a register.
    Copy {
        to: Place,
        from: Place,
    },
    Swap(Register, Register),
}

#[derive(Clone, Copy, Debug)]
pub struct Edit<Where> {
    pub at: Where,
    pub file: File,
    pub transfer: Transfer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    pub from: Rank,
    pub to: Rank,
}

/// Where a value is stored to its spill slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Store {
    #[default]
    Never,
    /// So the slot is right in each lane that has the value, wherever it is reloaded.
    AtDefinition,
    /// A phi that has found no register.
    OnEdges,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Whereabouts {
    /// During the scan, the register that holds the value now.
    pub register: Option<u8>,
    /// The register that it is defined in.
    pub home: Option<u8>,
    pub store: Store,
}

/// The first time that a value has had to do without a register.
#[derive(Clone, Copy, Debug)]
pub struct Eviction {
    pub value: Value,
    pub at: Position,
    /// How many registers its file has.
    pub available: u32,
}

#[derive(Debug, Default)]
pub struct Assignment {
    pub values: Vec<Whereabouts>,
    /// Each goes before its step.
    pub edits: Vec<Edit<Position>>,
    /// Each goes into a new block.
    pub edge_edits: Vec<Edit<Edge>>,
    pub used: [RegisterSet; File::COUNT],
    pub evictions: Vec<Eviction>,
    uses: OnceCell<Groups<Position>>,
}

impl Assignment {
    pub fn new(code: &Code) -> Assignment {
        Assignment { values: vec![Whereabouts::default(); code.values.info.len()], ..Assignment::default() }
    }

    /// In order. Only spilling asks.
    pub fn uses_of(&self, code: &Code, value: Value) -> &[Position] {
        self.uses.get_or_init(|| use_positions(code)).of(value.0)
    }
}
