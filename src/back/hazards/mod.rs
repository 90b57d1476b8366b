//! Keeps apart the instructions that the hardware does not.
//!
//! The hazards are the rows of `amdgpu/timing/hazards.td` and `matrix_hazards.td`. An instruction that fits the first
//! party of a row opens that hazard for its registers. It closes when one of the row's distances has passed, and until
//! then an instruction that fits the second party gets the cure. Only rows whose parties both occur in the function are
//! looked at, and few hazards are open at a time, so the cost of an instruction is bounded.

mod clauses;
pub mod delays;
mod open;
mod operands;
pub mod sgpr_writes;
pub mod shifts;

use smallvec::SmallVec;

use self::clauses::Clause;
use self::open::{Open, OpenHazards};
use self::operands::{Registers, Subject};
use super::timing::{Flow, Insertion, Slots, build_with_operand, follow, rebuild};
use crate::engine::{Build, Context, Log, MirBuilder, Refusal};
use crate::mir::{Function, InstId, Operand, ops};
use crate::tables::builtin::{condition, op, set, setting};
use crate::tables::{Cure, HazardDef, Opcode, OperandRelation, PhysReg, Sets, Tables};
use crate::target::Subtarget;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Remedy {
    WaitStates(u8),
    Instruction { opcode: Opcode, operand: u16 },
    MoveInPlace { opcode: Opcode, reg: PhysReg },
}

#[derive(Clone, Debug, Default, PartialEq)]
struct State {
    hazards: OpenHazards,
    clause: Clause,
}

impl Flow for State {
    fn join(&mut self, other: &State) -> bool {
        self.hazards.join(&other.hazards) | self.clause.join(&other.clause)
    }
}

struct Recognizer<'a> {
    function: &'a Function,
    tables: &'a Tables,
    /// The rows that can apply to this function. One that `continues` has the next one after it.
    rows: Vec<HazardDef>,
    /// The sets of all first parties, and those of the rows that depend on an operand.
    opening: Sets,
    tested: Sets,
    replays_clauses: bool,
}

pub fn run(function: &mut Function, context: Context<'_>, _: &mut Log) -> Result<(), Refusal> {
    let Context { target, cfg, .. } = context;
    let recognizer = Recognizer::new(function, target);
    if recognizer.rows.is_empty() && !recognizer.replays_clauses {
        return Ok(());
    }
    let mut remedies = vec![Vec::new(); cfg.order.len()];
    let mut registers = Registers::new();
    follow(cfg, State::default(), |block, state| {
        let remedies = &mut remedies[block as usize];
        remedies.clear();
        for (position, &inst) in function[cfg.order[block as usize]].insts.iter().enumerate() {
            recognizer.step(position, inst, &mut registers, state, remedies);
        }
    });
    let mut b = MirBuilder::new(function, target);
    for (block, remedies) in cfg.order.iter().zip(remedies).filter(|(_, remedies)| !remedies.is_empty()) {
        rebuild(&mut b, *block, &remedies, |_| false, build_remedy);
    }
    Ok(())
}

fn build_remedy(b: &mut MirBuilder<'_>, remedy: Remedy) {
    match remedy {
        Remedy::WaitStates(count) => {
            let (count, most) = (i64::from(count), b.setting(setting::NOP_LIMIT).max(1));
            (0..count)
                .step_by(most as usize)
                .for_each(|done| build_with_operand(b, op::S_NOP, most.min(count - done) - 1));
        }
        Remedy::Instruction { opcode, operand } => build_with_operand(b, opcode, operand.into()),
        Remedy::MoveInPlace { opcode, reg } => b.emit(opcode, ops![reg], ops![reg]),
    }
}

/// The rows that the GPU has and whose instructions the function has.
fn applicable_rows(function: &Function, target: &Subtarget<'_>) -> Vec<HazardDef> {
    let present: Sets = function.all_insts().map(|inst| target.tables.sets_of(function[inst].opcode)).collect();
    let chains = target.tables.hazards.split_inclusive(|row| row.cure.get() != Cure::Continues);
    let can_occur = |chain: &&[HazardDef]| {
        present.intersects(chain[0].first.of)
            && chain.iter().all(|row| present.intersects(row.second.of) && target.has(row.needs))
    };
    chains.filter(can_occur).flatten().copied().collect()
}

impl<'a> Recognizer<'a> {
    fn new(function: &'a Function, target: &Subtarget<'a>) -> Recognizer<'a> {
        let rows = applicable_rows(function, target);
        let named = rows
            .iter()
            .flat_map(|row| row.until.iter().map(|distance| distance.of).chain([row.first.of, row.second.of]));
        Recognizer {
            function,
            tables: target.tables,
            opening: rows.iter().map(|row| row.first.of).collect(),
            tested: target.tables.tested_among(named.collect()),
            replays_clauses: target.has(condition::REPLAYS_CLAUSES),
            rows,
        }
    }

    #[inline]
    fn step(
        &self,
        position: usize,
        inst: InstId,
        registers: &mut Registers,
        state: &mut State,
        remedies: &mut Vec<Insertion<Remedy>>,
    ) {
        let (opcode, operands) = (self.function[inst].opcode, self.function.all_operands(inst));
        let sets = self.tables.sets_with(opcode, operands, self.tested);
        let is_in_clause = self.replays_clauses && sets.intersects(Clause::MEMBERS);
        if sets.intersects(set::SILENT) {
            return;
        }
        if !is_in_clause {
            state.clause.end();
            if state.hazards.is_empty() && !sets.intersects(self.opening) {
                return;
            }
        }
        let subject = Subject::new(self.tables, opcode, sets, operands, registers);
        let Findings { mut before, after, continued } = self.examine(&subject, &mut state.hazards);
        if is_in_clause {
            if before.is_empty() && state.clause.must_end_before(&subject) {
                before.push(Remedy::WaitStates(1));
            }
            if !before.is_empty() {
                state.clause.end();
            }
            state.clause.add(&subject);
        }
        for what in before {
            self.pass_remedy(what, &mut state.hazards);
            remedies.push(Insertion { position, what });
        }
        let nops = operands.first().and_then(|count| count.int()).filter(|_| sets.intersects(set::NOPS));
        state.hazards.pass(&self.rows, sets, nops.map_or(1, |count| (count & 0xf) as u8 + 1));
        continued.into_iter().for_each(|open| _ = state.hazards.add(open));
        if sets.intersects(self.opening) {
            self.open_hazards(&subject, &mut state.hazards);
        }
        for what in after {
            self.pass_remedy(what, &mut state.hazards);
            remedies.push(Insertion { position: position + 1, what });
        }
    }

    fn pass_remedy(&self, remedy: Remedy, hazards: &mut OpenHazards) {
        let (opcode, operand, count) = match remedy {
            Remedy::WaitStates(count) => (op::S_NOP, 0, count),
            Remedy::Instruction { opcode, operand } => (opcode, operand, 1),
            Remedy::MoveInPlace { opcode, .. } => (opcode, 0, 1),
        };
        hazards.pass(&self.rows, self.tables.sets_with(opcode, &[Operand::Imm(operand.into())], self.tested), count);
    }

    fn open_hazards(&self, subject: &Subject<'_>, hazards: &mut OpenHazards) {
        for (index, row) in self.rows.iter().enumerate().filter(|(_, row)| subject.may_be(&row.first)) {
            if { row.first.kinds } == 0 {
                hazards.add(Open::new(&self.rows, index, subject.opcode, Slots::ALL));
            }
            for register in subject.taking_part(&row.first) {
                hazards.add(Open::new(&self.rows, index, subject.opcode, register.slots));
            }
        }
    }

    /// Tries the instruction as the second party of each open hazard.
    #[inline]
    fn examine(&self, subject: &Subject<'_>, hazards: &mut OpenHazards) -> Findings {
        let mut findings = Findings::default();
        let mut wait_states = 0;
        hazards.retain(|open| {
            let row = &self.rows[usize::from(open.row)];
            if !subject.may_be(&row.second) {
                return true;
            }
            let register =
                subject.taking_part(&row.second).find(|register| is_related(row, open, subject, register.slots));
            if register.is_none() && { row.second.kinds } != 0 {
                return true;
            }
            let slots = register.map_or(Slots::ALL, |register| register.slots);
            match (row.cure.get(), register) {
                (Cure::Nops, _) => wait_states = open.left[0].max(wait_states),
                (Cure::Insert { opcode, operand, is_after }, _) => {
                    let remedies = if is_after { &mut findings.after } else { &mut findings.before };
                    add_once(remedies, Remedy::Instruction { opcode, operand });
                    return !(is_after && slots.covers(open.slots));
                }
                (Cure::MoveInPlace(opcode), Some(register)) => {
                    add_once(&mut findings.before, Remedy::MoveInPlace { opcode, reg: register.reg });
                }
                (Cure::MoveInPlace(_), None) => {}
                (Cure::Continues, _) => {
                    let next = Open::new(&self.rows, usize::from(open.row) + 1, subject.opcode, open.slots);
                    findings.continued.push(Open { also: slots, ..next });
                }
            }
            true
        });
        if wait_states > 0 {
            findings.before.push(Remedy::WaitStates(wait_states));
        }
        findings
    }
}

type Remedies = SmallVec<[Remedy; 2]>;

#[derive(Default)]
struct Findings {
    before: Remedies,
    after: Remedies,
    continued: SmallVec<[Open; 2]>,
}

fn add_once(remedies: &mut Remedies, remedy: Remedy) {
    if !remedies.contains(&remedy) {
        remedies.push(remedy);
    }
}

#[inline]
fn is_related(row: &HazardDef, open: &Open, subject: &Subject<'_>, slots: Slots) -> bool {
    let overlaps = open.slots.overlaps(slots);
    match row.relation.get() {
        OperandRelation::Overlapping => overlaps,
        OperandRelation::Unrelated => true,
        OperandRelation::Identical => open.slots == slots,
        OperandRelation::OverlappingInPart => overlaps && open.slots != slots,
        OperandRelation::OverlappingInAnotherOpcode => overlaps && open.opcode != subject.opcode,
        OperandRelation::OverlappingBoth => {
            overlaps
                && subject.taking_part(&row.second).any(|other| other.slots != slots && other.slots.overlaps(open.also))
        }
    }
}
