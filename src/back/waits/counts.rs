//! Waits as counts, and the instructions that one GPU has for them.

use smallvec::SmallVec;

use crate::back::timing::build_with_operand;
use crate::engine::MirBuilder;
use crate::mir::{Function, InstId};
use crate::tables::{CounterField, MOST_COUNTERS, Opcode, Tables, WaitDef};
use crate::target::Subtarget;

const NO_LIMIT: u8 = u8::MAX;

/// For each counter, how many requests may still be in flight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wait([u8; MOST_COUNTERS]);

/// The numbers of the counters in a mask.
fn members(counters: u8) -> impl Iterator<Item = usize> {
    (0..MOST_COUNTERS).filter(move |counter| counters >> counter & 1 != 0)
}

impl Wait {
    pub const NONE: Wait = Wait([NO_LIMIT; MOST_COUNTERS]);

    pub fn limit(&self, counter: u8) -> u8 {
        self.0[usize::from(counter)]
    }

    pub fn tighten(&mut self, counter: u8, count: u8) {
        self.0[usize::from(counter)] = self.limit(counter).min(count);
    }

    pub fn include(&mut self, other: Wait) {
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own = other.min(*own));
    }

    /// Keeps only the limits of the counters in a mask.
    pub fn among(mut self, counters: u8) -> Wait {
        members(!counters).for_each(|counter| self.0[counter] = NO_LIMIT);
        self
    }
}

pub struct WaitInstructions<'a> {
    tables: &'a Tables,
    rows: SmallVec<[WaitDef; 12]>,
    /// For each counter, the one that stands for all those that the hardware counts with it.
    leaders: [u8; MOST_COUNTERS],
    /// For each counter, the highest count that is a wait.
    highest: [u8; MOST_COUNTERS],
}

impl<'a> WaitInstructions<'a> {
    pub fn new(target: &Subtarget<'a>) -> WaitInstructions<'a> {
        let tables = target.tables;
        let rows: SmallVec<[WaitDef; 12]> = tables.waits.iter().filter(|row| target.has(row.needs)).copied().collect();
        let (mut leaders, mut highest) = (std::array::from_fn(|counter| counter as u8), [0; MOST_COUNTERS]);
        for field in rows.iter().flat_map(|row| { row.fields }.of(&tables.counter_fields)) {
            for counter in members(field.counters) {
                (leaders[counter], highest[counter]) = (leader_of(*field), field.most() - 1);
            }
        }
        WaitInstructions { tables, rows, leaders, highest }
    }

    /// A `Wait` has limits only for these.
    pub fn leader(&self, counter: u8) -> u8 {
        self.leaders[usize::from(counter)]
    }

    pub fn highest_count(&self, counter: u8) -> u8 {
        self.highest[usize::from(counter)]
    }

    /// The wait until the counters in a mask are zero.
    pub fn draining(&self, counters: u8) -> Wait {
        let mut wait = Wait::NONE;
        members(counters).for_each(|counter| wait.tighten(self.leaders[counter], 0));
        wait
    }

    fn fields(&self, row: &WaitDef) -> &'a [CounterField] {
        { row.fields }.of(&self.tables.counter_fields)
    }

    pub fn row_of(&self, opcode: Opcode) -> Option<&WaitDef> {
        self.rows.iter().find(|row| opcode == { row.opcode } || opcode == { row.soft })
    }

    pub fn decode(&self, row: &WaitDef, function: &Function, inst: InstId) -> Wait {
        let bits = function.inputs(inst).last().and_then(|operand| operand.int()).unwrap_or(0);
        let mut wait = Wait::NONE;
        for &field in self.fields(row).iter().filter(|field| field.decode(bits) < field.most()) {
            wait.tighten(leader_of(field), field.decode(bits));
        }
        wait
    }

    /// With `is_soft`, a later pass may drop the wait where nothing is in flight.
    pub fn build(&self, b: &mut MirBuilder<'_>, mut wait: Wait, is_soft: bool) {
        for row in self.rows.iter().filter(|row| !(is_soft && row.is_combined.get())) {
            let fields = self.fields(row);
            let needed = fields.iter().filter(|field| wait.limit(leader_of(**field)) != NO_LIMIT).count();
            if needed == 0 || (row.is_combined.get() && needed < fields.len()) {
                continue;
            }
            let bits = fields.iter().fold(0, |bits, field| bits | field.encode(wait.limit(leader_of(*field))));
            build_with_operand(b, if is_soft { row.soft } else { row.opcode }, bits);
            wait = wait.among(!fields.iter().fold(0, |counters, field| counters | field.counters));
        }
    }
}

fn leader_of(field: CounterField) -> u8 {
    field.counters.trailing_zeros() as u8 % MOST_COUNTERS as u8
}
