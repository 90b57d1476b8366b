//! Inserts `s_delay_alu`, from gfx11 on.
//!
//! An instruction whose input is not ready stalls the ALU for all waves. This hint names the instruction that it
//! depends on, so that other waves can go first. Results do not depend on it, so only the path through the layout is
//! followed, with a clock that counts one cycle an instruction.

use crate::back::timing::{Insertion, Slots, build_with_operand, rebuild};
use crate::engine::{Context, Log, MirBuilder, Refusal};
use crate::mir::{Function, InstId, Operand};
use crate::tables::builtin::{op, property, set};
use crate::target::Subtarget;

/// How far back a hint can name an instruction of each unit, and the number before that of its first.
const VALU_REACH: u32 = 4;
const TRANSCENDENTAL_REACH: u32 = 3;
const TRANSCENDENTAL_BASE: u32 = 4;
const SALU_REACH: u32 = 3;
const SALU_BASE: u32 = 8;
/// A hint has a second dependency, for the same instruction or one of the five after it.
const SECOND_SHIFT: u32 = 7;
const SKIP_SHIFT: u32 = 4;
const LONGEST_SKIP: u32 = 5;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Unit {
    #[default]
    Scalar,
    Vector,
    Transcendental,
}

/// The instruction that last wrote a register.
#[derive(Clone, Copy, Default)]
struct Writer {
    unit: Unit,
    ready_at: u32,
    /// Its number among the instructions of its unit, from 1.
    number: u32,
}

/// A unit completes its instructions in order.
#[derive(Clone, Copy, Default)]
struct Progress {
    issued: u32,
    complete: u32,
}

impl Progress {
    /// How far back the instruction `number` is, if a hint can name it. From then on it counts as complete.
    fn await_within(&mut self, number: u32, reach: u32) -> Option<u32> {
        let distance = self.issued + 1 - number;
        (number > self.complete && distance <= reach).then(|| {
            self.complete = number;
            distance
        })
    }
}

struct Pipeline<'a> {
    target: &'a Subtarget<'a>,
    clock: u32,
    writers: Vec<Writer>,
    vector: Progress,
    transcendental: Progress,
    /// The number of the last vector instruction with a result in an SGPR.
    last_sgpr_writer: u32,
}

pub fn run(function: &mut Function, context: Context<'_>, _: &mut Log) -> Result<(), Refusal> {
    let target = context.target;
    if !target.has(target.tables[op::S_DELAY_ALU].needs) {
        return Ok(());
    }
    let (vector, transcendental) = Default::default();
    let writers = vec![Writer::default(); Slots::COUNT];
    let mut pipeline = Pipeline { target, clock: 0, writers, vector, transcendental, last_sgpr_writer: 0 };
    let mut hints: Vec<Insertion<u32>> = Vec::new();
    let mut b = MirBuilder::new(function, target);
    for index in 0..b.f.layout.len() {
        let block = b.f.layout[index];
        hints.clear();
        // How many instructions have followed the last hint, while it has room for a second dependency.
        let mut since_hint: Option<u32> = None;
        for (position, &inst) in b.f[block].insts.iter().enumerate() {
            if target.tables.sets_of(b.f[inst].opcode).intersects(set::SILENT) {
                continue;
            }
            let hint = pipeline.step(b.f, inst);
            match (hints.last_mut(), since_hint) {
                _ if hint == 0 => {}
                (Some(last), Some(skip @ ..=LONGEST_SKIP)) if hint >> SECOND_SHIFT == 0 => {
                    last.what |= hint << SECOND_SHIFT | skip << SKIP_SHIFT;
                    since_hint = None;
                }
                _ => {
                    hints.push(Insertion { position, what: hint });
                    since_hint = (hint >> SECOND_SHIFT == 0).then_some(0);
                }
            }
            since_hint = since_hint.map(|count| count + 1);
        }
        if !hints.is_empty() {
            rebuild(&mut b, block, &hints, |_| false, |b, hint| build_with_operand(b, op::S_DELAY_ALU, hint.into()));
        }
    }
    Ok(())
}

impl Pipeline<'_> {
    /// The operand of the hint that the instruction needs, or 0.
    #[inline]
    fn step(&mut self, function: &Function, inst: InstId) -> u32 {
        let (tables, opcode) = (self.target.tables, function[inst].opcode);
        let sets = tables.sets_of(opcode);
        let unit = match () {
            () if sets.intersects(set::TRANS_UNIT) => Unit::Transcendental,
            () if sets.intersects(set::VECTOR_UNIT) => Unit::Vector,
            () => Unit::Scalar,
        };
        let operands = function.all_operands(inst);
        let drains_valu = sets.intersects(set::DRAINS_VALU)
            || tables.sets_with(opcode, operands, set::AWAITS_VALU_RESULTS).intersects(set::AWAITS_VALU_RESULTS);
        if drains_valu || tables.is(opcode, property::BARRIER | property::CALL) {
            (self.vector.complete, self.transcendental.complete) = (self.vector.issued, self.transcendental.issued);
            self.clock += SALU_REACH;
            return 0;
        }
        if unit == Unit::Scalar && operands.iter().any(|operand| operand.phys().is_some()) {
            // The scalar unit waits by itself for the SGPRs that the vector unit writes.
            self.vector.complete = self.vector.complete.max(self.last_sgpr_writer);
        }
        let mut hint = 0;
        if sets.intersects(set::VECTOR_UNIT.union(set::SCALAR_UNIT)) {
            hint = self.await_inputs(function.inputs(inst));
            self.issue(unit, self.target.latency(opcode), function.results(inst));
        }
        self.clock += 1;
        hint
    }

    #[inline]
    fn await_inputs(&mut self, inputs: &[Operand]) -> u32 {
        // By unit, the latest of the writers that are not ready.
        let mut latest = [Writer::default(); 3];
        for slots in inputs.iter().filter_map(|input| Slots::of(input.phys()?)) {
            for writer in self.writers[slots.indices()].iter().filter(|writer| writer.ready_at > self.clock) {
                let known = &mut latest[writer.unit as usize];
                (known.ready_at, known.number) = (known.ready_at.max(writer.ready_at), known.number.max(writer.number));
            }
        }
        let [scalar, vector, transcendental] = latest;
        let dependencies = [
            (
                self.transcendental
                    .await_within(transcendental.number, TRANSCENDENTAL_REACH)
                    .map(|n| TRANSCENDENTAL_BASE + n),
                transcendental,
            ),
            (self.vector.await_within(vector.number, VALU_REACH), vector),
            ((scalar.ready_at > self.clock).then(|| SALU_BASE + SALU_REACH.min(scalar.ready_at - self.clock)), scalar),
        ];
        let named = dependencies.into_iter().filter_map(|(id, writer)| Some((id?, writer)));
        let mut hint = 0;
        for ((id, writer), shift) in named.zip([0, SECOND_SHIFT]) {
            hint |= id << shift;
            self.clock = self.clock.max(writer.ready_at);
        }
        hint
    }

    #[inline]
    fn issue(&mut self, unit: Unit, latency: u32, results: &[Operand]) {
        self.vector.issued += u32::from(unit == Unit::Vector);
        self.transcendental.issued += u32::from(unit == Unit::Transcendental);
        let number = if unit == Unit::Vector { self.vector.issued } else { self.transcendental.issued };
        for slots in results.iter().filter_map(|result| Slots::of(result.phys()?)) {
            self.writers[slots.indices()].fill(Writer { unit, ready_at: self.clock + latency, number });
            if unit == Unit::Vector && !Slots::VGPRS.covers(slots) {
                self.last_sgpr_writer = number;
            }
        }
    }
}
