//! Inserts the waits for memory: the hardware does not stall an instruction whose input is still being loaded.
//!
//! Each request joins a queue and holds some registers. An instruction that touches one waits until the queue's counter
//! is down to the number of later requests in that queue. The waits that are there already are merged with the new ones,
//! and the memory model's soft ones are dropped where nothing is in flight. `amdgpu/timing/counters.td` has the facts.

mod counts;
mod cycles;
mod in_flight;

use std::cell::OnceCell;

use smallvec::SmallVec;

pub use self::counts::{Wait, WaitInstructions};
use self::cycles::CycleRegisters;
use self::in_flight::{Held, InFlight, Queues};
use super::timing::{Insertion, Slots, build_with_operand, follow, rebuild};
use crate::analysis::{Cfg, Rank};
use crate::engine::{Context, Log, MirBuilder, Refusal};
use crate::mir::{Access, Function, InstId, MemOperand};
use crate::tables::builtin::{condition, constant, op, operand, set};
use crate::tables::{DrainDef, RequestDef, Sets, Tables};
use crate::target::{Budget, Subtarget};

#[derive(Clone, Copy, Debug)]
enum Addition {
    Wait(Wait),
    ReleaseVgprs,
}

struct Waits<'a> {
    function: &'a Function,
    target: &'a Subtarget<'a>,
    tables: &'a Tables,
    cfg: &'a Cfg,
    instructions: &'a WaitInstructions<'a>,
    queues: Queues,
    requests: SmallVec<[RequestDef; 24]>,
    drains: SmallVec<[DrainDef; 4]>,
    /// The sets of all `requests`, of all `drains`, and those among them that depend on an operand.
    requesting: Sets,
    draining: Sets,
    tested: Sets,
    between_functions: Wait,
    cycles: OnceCell<Vec<CycleRegisters>>,
    is_short_of_vgprs: OnceCell<bool>,
}

pub fn run(function: &mut Function, context: Context<'_>, _: &mut Log) -> Result<(), Refusal> {
    let Context { target, cfg, .. } = context;
    let instructions = WaitInstructions::new(target);
    let additions = Waits::new(function, target, cfg, &instructions).plan();
    let is_replaced = |opcode| {
        let sets = target.tables.sets_of(opcode);
        sets.intersects(set::AWAITS_LDS_DMA | set::ONLY_FOR_LIVENESS)
            || (sets.intersects(set::COUNTER_WAITS) && instructions.row_of(opcode).is_some())
    };
    let mut b = MirBuilder::new(function, target);
    for (block, additions) in cfg.order.iter().zip(additions) {
        rebuild(&mut b, *block, &additions, is_replaced, |b, addition| match addition {
            Addition::Wait(wait) => instructions.build(b, wait, false),
            Addition::ReleaseVgprs => {
                // The message must not follow a store directly.
                build_with_operand(b, op::S_NOP, 0);
                build_with_operand(b, op::S_SENDMSG, constant::RELEASE_VGPRS_MESSAGE);
            }
        });
    }
    Ok(())
}

/// The additions to one block, as it is walked.
struct Plan<'a> {
    additions: &'a mut Vec<Insertion<Addition>>,
    /// What must be awaited before the next instruction.
    due: Wait,
    /// How many more instructions may pass before a wait can no longer join the last one.
    room_to_merge: i64,
}

impl<'a> Waits<'a> {
    fn new(
        function: &'a Function,
        target: &'a Subtarget<'a>,
        cfg: &'a Cfg,
        instructions: &'a WaitInstructions<'a>,
    ) -> Waits<'a> {
        let tables = target.tables;
        let requests: SmallVec<_> = tables.requests.iter().filter(|row| target.has(row.needs)).copied().collect();
        let drains: SmallVec<_> = tables.drains.iter().filter(|row| target.has(row.needs)).copied().collect();
        let requesting: Sets = requests.iter().map(|row: &RequestDef| row.of).collect();
        let draining: Sets = drains.iter().map(|row: &DrainDef| row.before).collect();
        Waits {
            function,
            target,
            tables,
            cfg,
            instructions,
            queues: in_flight::queues(target, instructions),
            requests,
            drains,
            requesting,
            draining,
            tested: tables.tested_among(requesting | draining),
            between_functions: instructions.draining(constant::COUNTERS_BETWEEN_FUNCTIONS as u8),
            cycles: OnceCell::new(),
            is_short_of_vgprs: OnceCell::new(),
        }
    }

    /// The additions to each block, by rank.
    fn plan(&self) -> Vec<Vec<Insertion<Addition>>> {
        let mut additions = vec![Vec::new(); self.cfg.order.len()];
        follow(self.cfg, InFlight::default(), |block, state| {
            let additions = &mut additions[block as usize];
            additions.clear();
            self.walk(block, state, &mut Plan { additions, due: Wait::NONE, room_to_merge: -1 });
        });
        additions
    }

    fn walk(&self, block: Rank, state: &mut InFlight, plan: &mut Plan<'_>) {
        if block == 0 && !self.function.info.is_entry {
            state.issue_unknown();
            plan.due = self.between_functions;
        }
        let insts = &self.function[self.cfg.order[block as usize]].insts;
        for (position, &inst) in insts.iter().enumerate() {
            let opcode = self.function[inst].opcode;
            let sets = self.tables.sets_with(opcode, self.function.all_operands(inst), self.tested);
            if sets.intersects(set::SILENT) {
                continue;
            }
            if sets.intersects(set::COUNTER_WAITS)
                && let Some(row) = self.instructions.row_of(opcode)
            {
                let counters = if opcode == { row.opcode } { u8::MAX } else { state.open_counters(&self.queues) };
                plan.due.include(self.instructions.decode(row, self.function, inst).among(counters));
                continue;
            }
            self.await_conflicts(inst, sets, state, &mut plan.due);
            if sets.intersects(set::AWAITS_LDS_DMA) {
                continue;
            }
            self.settle(position, state, plan);
            plan.room_to_merge = if sets.intersects(set::VECTOR_UNIT) { plan.room_to_merge - 1 } else { -1 };
            if sets.intersects(self.requesting) {
                self.issue(inst, sets, state, &mut plan.due);
            } else if sets.intersects(set::CALLS) {
                state.issue_unknown();
                state.complete(self.between_functions, &self.queues);
            } else if sets.intersects(set::ENDS_PROGRAM) && self.gains_by_release(state) {
                plan.additions.push(Insertion { position, what: Addition::ReleaseVgprs });
            }
        }
        self.await_before_cycles(block, state, &mut plan.due);
        self.settle(insts.len(), state, plan);
    }

    /// Plans the wait that is due, if there is one.
    #[inline]
    fn settle(&self, position: usize, state: &mut InFlight, plan: &mut Plan<'_>) {
        if plan.due == Wait::NONE {
            return;
        }
        let wait = std::mem::replace(&mut plan.due, Wait::NONE);
        state.complete(wait, &self.queues);
        match plan.additions.last_mut() {
            Some(Insertion { what: Addition::Wait(last), .. }) if plan.room_to_merge >= 0 => last.include(wait),
            _ => {
                plan.additions.push(Insertion { position, what: Addition::Wait(wait) });
                plan.room_to_merge = constant::WAIT_MERGE_DISTANCE;
            }
        }
    }

    /// Adds to `wait` whatever must complete before `inst`.
    #[inline]
    fn await_conflicts(&self, inst: InstId, sets: Sets, state: &InFlight, wait: &mut Wait) {
        if sets.intersects(self.draining) {
            for row in self.drains.iter().filter(|row| sets.intersects(row.before)) {
                wait.include(self.instructions.draining(row.counters).among(state.open_counters(&self.queues)));
            }
        }
        if state.held().is_empty() {
            return;
        }
        let mut operands = self.function.all_operands(inst);
        if sets.intersects(set::CALLS.union(set::TAIL_CALLS)) {
            // The callee waits for its arguments.
            operands = &operands[..operands.len() - usize::from(self.function[inst].implicits)];
        }
        for (index, operand) in operands.iter().enumerate() {
            let Some(slots) = operand.phys().and_then(Slots::of).filter(|slots| state.holds(*slots)) else { continue };
            let is_written = operand.is_def() || (sets.intersects(set::HALF_LOADS) && self.is_kept_half(inst, index));
            let follows_in = if is_written { self.queue_that_overwrites(sets) } else { None };
            self.await_held(state, wait, |held| {
                held.slots.overlaps(slots) && (is_written || !held.is_input) && Some(held.queue) != follows_in
            });
        }
        for (touching, slots) in [(set::ACCESSES_LDS, Slots::LDS), (set::WRITES_GLOBAL_MEMORY, Slots::GLOBAL_MEMORY)] {
            if sets.intersects(touching) && state.holds(slots) {
                self.await_held(state, wait, |held| held.slots == slots);
            }
        }
    }

    fn await_held(&self, state: &InFlight, wait: &mut Wait, is_needed: impl Fn(&Held) -> bool) {
        for held in state.held().iter().filter(|held| is_needed(held)) {
            wait.tighten(self.queues[usize::from(held.queue)].counter, held.age);
        }
    }

    fn is_kept_half(&self, inst: InstId, index: usize) -> bool {
        let declared = self.tables.operands_of(self.function[inst].opcode).get(index);
        declared.is_some_and(|declared| matches!(declared.name, operand::VDST_IN | operand::VDATA_IN))
    }

    /// The instruction's one queue, if that writes its results in order.
    fn queue_that_overwrites(&self, sets: Sets) -> Option<u8> {
        let mut queues = self.requests.iter().filter(|row| sets.intersects(row.of)).map(|row| row.queue);
        queues.next().filter(|queue| self.queues[usize::from(*queue)].overwrites_in_order && queues.next().is_none())
    }

    fn issue(&self, inst: InstId, sets: Sets, state: &mut InFlight, next: &mut Wait) {
        for row in self.requests.iter().filter(|row| sets.intersects(row.of)) {
            let holds = |what: i64| i64::from(row.holds) & what != 0;
            state.issue(row.queue, &self.queues);
            let mut hold = |slots, is_input| state.hold(Held { slots, queue: row.queue, is_input, age: 0 });
            for operand in self.function.all_operands(inst) {
                if holds(if operand.is_def() { constant::HOLDS_RESULTS } else { constant::HOLDS_INPUTS })
                    && let Some(slots) = operand.phys().and_then(Slots::of)
                {
                    hold(slots, !operand.is_def());
                }
            }
            if holds(constant::HOLDS_LDS) {
                hold(Slots::LDS, false);
            }
            if holds(constant::HOLDS_MEMORY) && self.function.memory_of(inst).iter().any(may_be_written) {
                hold(Slots::GLOBAL_MEMORY, true);
            }
            if holds(constant::HOLDS_WAVE) {
                next.tighten(self.queues[usize::from(row.queue)].counter, 0);
            }
        }
    }

    fn await_before_cycles(&self, block: Rank, state: &InFlight, wait: &mut Wait) {
        if state.held().is_empty() {
            return;
        }
        for &next in self.cfg.successors.of(block) {
            let Some(cycle) = self.cfg.outermost_left(next, block) else { continue };
            let all = self
                .cycles
                .get_or_init(|| CycleRegisters::of_all(self.function, self.tables, self.cfg, self.requesting));
            self.await_held(state, wait, |held| !held.is_input && all[cycle as usize].only_uses(held.slots));
        }
    }

    /// Whether a wave that ends in this state keeps another from starting, and need not.
    fn gains_by_release(&self, state: &InFlight) -> bool {
        let is_open = |of: Sets| self.requests.iter().any(|row| of.intersects(row.of) && state.is_open(row.queue));
        self.target.has(condition::RELEASES_VGPRS)
            && is_open(set::OTHER_STORES)
            && !is_open(set::SCRATCH_STORES)
            && *self.is_short_of_vgprs.get_or_init(|| {
                let budget = Budget::new(&self.function.info, self.target);
                self.function.info.frame.has_calls || budget.waves_with(vgpr_count(self.function)) < budget.most_waves
            })
    }
}

fn may_be_written(memory: &MemOperand) -> bool {
    let is_constant = matches!(i64::from(memory.space), constant::CONSTANT_SPACE | constant::CONSTANT32_SPACE);
    !is_constant && !memory.access.contains(Access::INVARIANT)
}

fn vgpr_count(function: &Function) -> u32 {
    let results = function.all_insts().flat_map(|inst| function.results(inst));
    let vgprs = results.filter_map(|result| Slots::of(result.phys()?)).filter(|slots| Slots::VGPRS.covers(*slots));
    vgprs.map(|slots| u32::from(slots.end - Slots::VGPRS.start)).max().unwrap_or(0)
}
