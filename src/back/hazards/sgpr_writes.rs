//! gfx12's hazard of SGPRs: once the vector unit has read a pair of them, readers no longer wait for writes to it.
//!
//! That lasts for good, so the state is masks of registers and not a list of open hazards. A read of a register with a
//! write under way gets an `s_wait_alu` for the unit that wrote it. The facts are those of LLVM's
//! `AMDGPUWaitSGPRHazards`.

use crate::back::timing::{Flow, Insertion, Slots, build_with_operand, follow, rebuild};
use crate::engine::{Context, Log, MirBuilder, Refusal};
use crate::mir::{Function, InstId, Operand};
use crate::tables::builtin::constant::{SA_SDST, VA_SDST, VA_VCC};
use crate::tables::builtin::{condition, op, set};
use crate::tables::{RegFile, Sets, Tables};

/// A bit for each slot of `Slots::DATA_SGPRS`.
type Sgprs = u128;

const VCC: Sgprs = 0b11 << Slots::VCC.start;
/// The operand of an `s_wait_alu` that waits for nothing.
const NO_WAIT: i64 = 0xffff;
const LEAVES_FUNCTION: Sets = set::CALLS.union(set::TAIL_CALLS).union(set::RETURNS).union(set::JUMPS);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct State {
    /// A bit for each pair that the vector unit may have read.
    exposed: u64,
    /// The registers that each unit may still be writing.
    scalar_writes: Sgprs,
    vector_writes: Sgprs,
}

impl Flow for State {
    fn join(&mut self, other: &State) -> bool {
        let before = *self;
        self.exposed |= other.exposed;
        self.scalar_writes |= other.scalar_writes;
        self.vector_writes |= other.vector_writes;
        *self != before
    }
}

/// The state within a block.
struct Walk {
    state: State,
    /// The pairs that the block itself has exposed.
    surely_exposed: u64,
    /// Writes of the vector unit that are complete only if the pair of some scalar read was exposed. Other blocks take
    /// them to be under way.
    doubted: Sgprs,
}

pub fn run(function: &mut Function, context: Context<'_>, _: &mut Log) -> Result<(), Refusal> {
    let Context { target, cfg, .. } = context;
    if !target.has(condition::FORGETS_SGPR_WRITES) {
        return Ok(());
    }
    let entry = State { exposed: if function.info.is_entry { 0 } else { u64::MAX }, ..State::default() };
    let mut waits = vec![Vec::new(); cfg.order.len()];
    follow(cfg, entry, |block, state| {
        let waits = &mut waits[block as usize];
        waits.clear();
        let mut walk = Walk { state: *state, surely_exposed: 0, doubted: 0 };
        for (position, &inst) in function[cfg.order[block as usize]].insts.iter().enumerate() {
            let fields = walk.step(function, target.tables, inst);
            if fields != 0 {
                waits.push(Insertion { position, what: fields });
            }
        }
        *state = State { vector_writes: walk.state.vector_writes | walk.doubted, ..walk.state };
    });
    let mut b = MirBuilder::new(function, target);
    for (block, waits) in cfg.order.iter().zip(waits).filter(|(_, waits)| !waits.is_empty()) {
        rebuild(
            &mut b,
            *block,
            &waits,
            |_| false,
            |b, fields| build_with_operand(b, op::S_WAITCNT_DEPCTR, NO_WAIT & !fields),
        );
    }
    Ok(())
}

/// The pair in which an operand starts, and its registers. Both halves of `vcc` count as one register.
#[inline]
fn sgprs_of(operand: &Operand) -> Option<(u64, Sgprs)> {
    let slots = Slots::of(operand.phys()?).filter(|slots| Slots::DATA_SGPRS.covers(*slots))?;
    let sgprs = if Slots::VCC.covers(slots) { VCC } else { Sgprs::from(slots.bits()) << slots.start };
    Some((1 << (slots.start / 2), sgprs))
}

fn is_ttmp(operand: &Operand) -> bool {
    operand.phys().is_some_and(|reg| reg.file == RegFile::Ttmp)
}

impl Walk {
    /// The fields of `s_wait_alu` that must be zero before the instruction.
    #[inline]
    fn step(&mut self, function: &Function, tables: &Tables, inst: InstId) -> i64 {
        let (sets, operands) = (tables.sets_of(function[inst].opcode), function.all_operands(inst));
        if sets.intersects(set::DRAINS_SGPR_WRITES) {
            self.complete(SA_SDST | VA_SDST | VA_VCC);
        } else if sets.intersects(set::DEPENDENCY_WAITS) {
            let bits = operands.first().and_then(|operand| operand.int()).unwrap_or(NO_WAIT);
            self.complete([SA_SDST, VA_SDST, VA_VCC].into_iter().filter(|field| bits & field == 0).sum());
        } else if sets.intersects(set::VECTOR_UNIT.union(set::SCALAR_UNIT)) && !sets.intersects(set::ENDS_PROGRAM) {
            let is_vector = sets.intersects(set::VECTOR_UNIT);
            let mut fields = 0;
            if sets.intersects(LEAVES_FUNCTION) {
                fields = fields_for(self.state.scalar_writes, self.state.vector_writes | self.doubted);
            } else {
                for (pair, sgprs) in operands.iter().filter(|operand| !operand.is_def()).filter_map(sgprs_of) {
                    fields |= self.read(pair, sgprs, is_vector);
                }
                // LLVM takes a read of a `ttmp` for one of `s0`. Its wait is rare and harmless, and lets it judge our code.
                if self.state.scalar_writes & 1 != 0 && operands.iter().any(is_ttmp) {
                    fields |= SA_SDST;
                }
            }
            self.complete(fields);
            if sets.intersects(set::CALLS) {
                (self.state.exposed, self.surely_exposed) = (u64::MAX, u64::MAX);
            }
            for (pair, sgprs) in operands.iter().filter(|operand| operand.is_def()).filter_map(sgprs_of) {
                if self.state.exposed & pair != 0 {
                    self.write(sgprs, is_vector);
                }
            }
            return fields;
        }
        0
    }

    fn read(&mut self, pair: u64, sgprs: Sgprs, is_vector: bool) -> i64 {
        if is_vector {
            self.state.exposed |= pair;
            self.surely_exposed |= pair;
        } else if self.state.exposed & pair != 0 {
            // The scalar unit waits by itself, for `vcc` or for all the others.
            let awaited = if sgprs == VCC { VCC } else { !VCC };
            let is_sure = self.surely_exposed & pair != 0;
            self.doubted =
                if is_sure { self.doubted & !awaited } else { self.doubted | self.state.vector_writes & awaited };
            self.state.vector_writes &= !awaited;
        }
        fields_for(self.state.scalar_writes & sgprs, if is_vector { self.state.vector_writes & sgprs } else { 0 })
    }

    fn write(&mut self, sgprs: Sgprs, is_vector: bool) {
        let State { scalar_writes, vector_writes, .. } = &mut self.state;
        let (own, other) = if is_vector { (vector_writes, scalar_writes) } else { (scalar_writes, vector_writes) };
        *own |= sgprs;
        *other &= !(sgprs & VCC);
        self.doubted &= !(sgprs & VCC);
    }

    fn complete(&mut self, fields: i64) {
        let awaited = |field: i64, sgprs: Sgprs| if fields & field != 0 { sgprs } else { 0 };
        let vector_writes = awaited(VA_VCC, VCC) | awaited(VA_SDST, !VCC);
        self.state.scalar_writes &= !awaited(SA_SDST, Sgprs::MAX);
        self.state.vector_writes &= !vector_writes;
        self.doubted &= !vector_writes;
    }
}

/// The fields that wait for these writes.
fn fields_for(scalar_writes: Sgprs, vector_writes: Sgprs) -> i64 {
    let field = |writes: Sgprs, field: i64| if writes != 0 { field } else { 0 };
    field(scalar_writes, SA_SDST) | field(vector_writes & VCC, VA_VCC) | field(vector_writes & !VCC, VA_SDST)
}
