//! What the passes have to tell.

use super::NearMiss;
use crate::mir::Advice;
use crate::tables::{RuleId, Stage};

/// An instruction that a stage could not handle.
#[derive(Clone, Debug)]
pub struct Failure {
    pub stage: Stage,
    /// The line of the input that it comes from.
    pub line: u32,
    pub instruction: String,
    /// Set unless the cause is that no rule matched.
    pub cause: Option<String>,
    /// The rules that made the instruction, outermost first.
    pub through: Vec<RuleId>,
    pub nearest: Vec<NearMiss>,
    /// What to write, if the opcode has no rule at all.
    pub advice: Option<Advice>,
}

#[derive(Clone, Debug)]
pub enum Event {
    Applied {
        stage: Stage,
        line: u32,
        rule: RuleId,
        instruction: String,
    },
    /// A cost worth knowing of: its name, and a sentence.
    Cost {
        stage: Stage,
        line: u32,
        name: &'static str,
        message: String,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Log {
    pub failures: Vec<Failure>,
    /// `None` records nothing.
    pub events: Option<Vec<Event>>,
    /// What the passes that only print have written.
    pub report: String,
}

impl Log {
    /// Whether a failure on this line would tell nothing new. Later ones on a line follow from the first.
    pub(super) fn knows_of(&self, line: u32) -> bool {
        const MOST: usize = 100;
        self.failures.len() >= MOST || self.failures.iter().any(|failure| failure.line == line)
    }
}
