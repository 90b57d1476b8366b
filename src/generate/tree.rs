//! Arranges a list of entries as a tree of tests, in which the first leaf that is reached is the first entry that fits.

use crate::rules::tables::{Arg, ConditionId, Entry, KindDef, Opcode, Slot, Step, Tables};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    Needs(ConditionId),
    State(u8),
    /// The value comes from this opcode. An `Open` follows.
    MadeBy(Slot, Opcode),
    Step(Step),
}

#[derive(Debug)]
pub enum Node {
    /// The entry at this position in the list fits.
    Found(usize),
    If(Test, Vec<Node>),
}

/// An entry's position, and the tests that it has yet to pass, last first.
type Path = (usize, Vec<Test>);

/// The slots below `given` have their values before any step runs.
pub fn arrange(tables: &Tables, entries: &[Entry], given: Slot) -> Vec<Node> {
    branch(tables, entries.iter().map(|entry| tests_of(tables, entry, given)).enumerate().collect())
}

pub fn compared_predicate(tables: &Tables, step: Step) -> Option<(Slot, Arg)> {
    let Step::Equals(slot, wanted) = step else { return None };
    Some((slot, wanted.of(&tables.args)[0])).filter(|pair| matches!(pair.1, Arg::Compare(_)))
}

/// The cheap tests of the given values come first. No step depends on them, and entries have them in common.
fn tests_of(tables: &Tables, entry: &Entry, given: Slot) -> Vec<Test> {
    let mut tests: Vec<Test> = Vec::new();
    tests.extend((entry.needs != ConditionId(0)).then_some(Test::Needs(entry.needs)));
    tests.extend((entry.state != 0).then_some(Test::State(entry.state)));
    for step in entry.matching.of(&tables.steps) {
        if let Step::Open { value, opcode, .. } = *step {
            tests.push(Test::MadeBy(value, opcode));
        }
        tests.push(Test::Step(*step));
    }
    tests.sort_by_key(|test| match *test {
        Test::Step(Step::HasKind(slot, _)) if slot < given => (0, slot),
        Test::Step(step) if compared_predicate(tables, step).is_some_and(|pair| pair.0 < given) => (1, 0),
        Test::Needs(_) | Test::State(_) => (2, 0),
        Test::MadeBy(slot, _) if slot < given => (3, slot),
        _ => (4, 0),
    });
    tests.reverse();
    tests
}

/// Whether no instruction passes both tests.
fn exclude_each_other(tables: &Tables, a: Test, b: Test) -> bool {
    match (a, b) {
        (Test::MadeBy(slot, opcode), Test::MadeBy(other_slot, other)) => slot == other_slot && opcode != other,
        (Test::Step(Step::HasKind(slot, kind)), Test::Step(Step::HasKind(other_slot, other))) => {
            let (kind, other): (KindDef, KindDef) = (tables[kind], tables[other]);
            slot == other_slot && (kind.shapes & other.shapes == 0 || kind.banks & other.banks == 0)
        }
        (Test::Step(a), Test::Step(b)) => compared_predicate(tables, a)
            .zip(compared_predicate(tables, b))
            .is_some_and(|(a, b)| a.0 == b.0 && a.1 != b.1),
        _ => false,
    }
}

/// Entries share their next test, if none that lies between them could take an instruction that passes it.
fn branch(tables: &Tables, mut paths: Vec<Path>) -> Vec<Node> {
    let mut nodes: Vec<Node> = Vec::new();
    while let Some((position, tests)) = paths.first() {
        let Some(&test) = tests.last() else {
            nodes.push(Node::Found(*position));
            break;
        };
        let mut is_blocked: bool = false;
        let shares = |(_, tests): &mut Path| -> bool {
            let next: Option<Test> = tests.last().copied();
            is_blocked |= next != Some(test) && !next.is_some_and(|next| exclude_each_other(tables, test, next));
            !is_blocked && tests.pop_if(|next| *next == test).is_some()
        };
        let sharing: Vec<Path> = paths.extract_if(.., shares).collect();
        nodes.push(Node::If(test, branch(tables, sharing)));
    }
    nodes
}
