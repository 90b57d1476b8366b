//! Makes atomic, volatile and nontemporal accesses and fences mean what LLVM's memory model says.
//!
//! This module only finds what is true of an access. The rows of `amdgpu/timing/memory_model.td` that fit those facts
//! say which cache policy it gets, and which waits and cache instructions stand before and after it.

use super::timing::build_with_operand;
use super::waits::WaitInstructions;
use crate::engine::{Context, Log, MirBuilder, Refusal};
use crate::mir::{Access, Function, InstId, MemOperand, Operand, Ordering, Reach, SyncScope};
use crate::tables::builtin::constant::*;
use crate::tables::builtin::{op, operand, property, set};
use crate::tables::{MemoryAction, MemoryStep, Tables};

/// A mask of `AccessFact` records.
type Facts = i64;

fn when(holds: bool, facts: Facts) -> Facts {
    if holds { facts } else { 0 }
}

pub fn run(function: &mut Function, context: Context<'_>, _: &mut Log) -> Result<(), Refusal> {
    let (target, tables) = (context.target, context.target.tables);
    let instructions = WaitInstructions::new(target);
    let mut scopes = None;
    let mut b = MirBuilder::new(function, target);
    for &block in &context.cfg.order {
        let insts = b.open_block(block);
        for &inst in &insts {
            let is_fence = b.f[inst].opcode == op::ATOMIC_FENCE;
            let facts = if is_fence {
                let scopes = scopes.get_or_insert_with(|| numbered_scopes(b.f));
                fence_facts(b.f, inst, scopes).ok_or_else(|| Refusal::at(inst, "no such ordering or scope exists"))?
            } else if let Some(facts) = access_facts(b.f, tables, inst) {
                facts
            } else {
                b.out.push(inst);
                continue;
            };
            let steps = |is_after: bool| {
                let fits = move |step: &&MemoryStep| {
                    { step.facts }.iter().all(|any| *any == 0 || facts & i64::from(*any) != 0)
                };
                tables
                    .memory_steps
                    .iter()
                    .filter(move |step| step.is_after.get() == is_after && target.has(step.needs))
                    .filter(fits)
            };
            b.inherit_from(inst);
            apply(&mut b, &instructions, inst, steps(false));
            if !is_fence {
                b.out.push(inst);
            }
            apply(&mut b, &instructions, inst, steps(true));
            if is_fence {
                b.f.erase(inst);
            }
        }
        b.close_block(insts);
    }
    Ok(())
}

/// Neighbouring waits become one.
fn apply<'a>(
    b: &mut MirBuilder<'_>,
    instructions: &WaitInstructions<'_>,
    inst: InstId,
    steps: impl Iterator<Item = &'a MemoryStep>,
) {
    let mut awaited = 0;
    for step in steps {
        match step.action.get() {
            MemoryAction::Policy { value, field } => {
                if let Some((index, old)) = cache_policy(b.f, b.tables, inst) {
                    b.f.set_operand(inst, index, Operand::Imm(old & !i64::from(field) | i64::from(value)));
                }
            }
            MemoryAction::Wait(counters) => awaited |= counters,
            MemoryAction::Run { opcode, operand } => {
                instructions.build(b, instructions.draining(std::mem::take(&mut awaited)), true);
                build_with_operand(b, opcode, operand.into());
            }
        }
    }
    instructions.build(b, instructions.draining(awaited), true);
}

/// The position and the value of `$cpol`.
fn cache_policy(function: &Function, tables: &Tables, inst: InstId) -> Option<(usize, i64)> {
    let index = tables.position_of(function[inst].opcode, operand::CPOL)?;
    Some((index, function.all_operands(inst).get(index)?.int()?))
}

/// The scopes in the order of the numbers that fences give them. In MIR from llc, those that its IR names come first.
fn numbered_scopes(function: &Function) -> Vec<SyncScope> {
    let named = function.ir_document.as_deref().unwrap_or_default().split("syncscope(\"").skip(1);
    let named = named.filter_map(|rest| SyncScope::from_name(rest.split_once('"')?.0));
    let all = SyncScope::NAMES.map(|(_, scope)| scope);
    let mut scopes = Vec::new();
    for scope in all[..2].iter().copied().chain(named).chain(all) {
        if !scopes.contains(&scope) {
            scopes.push(scope);
        }
    }
    scopes
}

fn fence_facts(function: &Function, inst: InstId, scopes: &[SyncScope]) -> Option<Facts> {
    let [ordering, scope] = function.inputs(inst) else { return None };
    let (ordering, _) = Ordering::WORDS.into_iter().find(|(known, _)| Some(known.number()) == ordering.int())?;
    let scope = *scopes.get(usize::try_from(scope.int()?).ok()?)?;
    let spaces = ORDERS_GLOBAL | ORDERS_LDS | when(!scope.is_one_address_space, ORDERS_ALL_SPACES);
    Some(IS_FENCE | ordering_facts(ordering) | reach_fact(scope.reach) | spaces)
}

fn ordering_facts(ordering: Ordering) -> Facts {
    match ordering {
        Ordering::NotAtomic | Ordering::Unordered => 0,
        Ordering::Monotonic => IS_MONOTONIC_OR_STRONGER,
        Ordering::Acquire => IS_MONOTONIC_OR_STRONGER | ACQUIRES | IS_ONLY_ACQUIRE,
        Ordering::Release => IS_MONOTONIC_OR_STRONGER | IS_RELEASE_OR_STRONGER | RELEASES,
        Ordering::AcquireRelease | Ordering::Sequential => {
            IS_MONOTONIC_OR_STRONGER | IS_RELEASE_OR_STRONGER | RELEASES | ACQUIRES
        }
    }
}

fn reach_fact(reach: Reach) -> Facts {
    match reach {
        Reach::SingleThread | Reach::Wavefront => 0,
        Reach::Workgroup => IN_WORKGROUP,
        Reach::Cluster | Reach::Agent => IN_AGENT,
        Reach::System => IN_SYSTEM,
    }
}

/// The memories that an address may be in, and the widest scope that can see any of them.
fn memories_of(space: u32) -> (Facts, Reach) {
    match i64::from(space) {
        FLAT_SPACE => (ACCESSES_GLOBAL | ACCESSES_LDS, Reach::System),
        LOCAL_SPACE => (ACCESSES_LDS, Reach::Workgroup),
        REGION_SPACE => (ACCESSES_GDS, Reach::Agent),
        PRIVATE_SPACE => (ACCESSES_GLOBAL, Reach::SingleThread),
        _ => (ACCESSES_GLOBAL, Reach::System),
    }
}

/// `None` for an instruction that needs nothing, as nearly all do.
#[inline]
fn access_facts(function: &Function, tables: &Tables, inst: InstId) -> Option<Facts> {
    let (opcode, memory) = (function[inst].opcode, function.memory_of(inst).first()?);
    if !tables.sets_of(opcode).intersects(set::VECTOR_MEMORY.union(set::DATA_SHARE)) {
        return None;
    }
    let is_update = tables.is(opcode, property::ATOMIC);
    let operation = match () {
        () if is_update && function[inst].results > 0 => IS_RETURNING_UPDATE,
        () if is_update => IS_SILENT_UPDATE,
        () if tables.is(opcode, property::MAY_LOAD) => IS_LOAD,
        () => IS_STORE,
    };
    let facts = if memory.is_atomic() {
        // A load has nothing to release, and a store nothing to acquire.
        atomic_facts(memory) & !when(operation == IS_LOAD, RELEASES) & !when(operation == IS_STORE, ACQUIRES)
    } else {
        let policy = if operation == IS_STORE { cache_policy(function, tables, inst) } else { None };
        let is_for_system = policy.is_some_and(|(_, bits)| bits & SYSTEM_SCOPE_POLICY == SYSTEM_SCOPE_POLICY);
        when(!is_update, hint_facts(memory.access) | when(is_for_system, BYPASSES_CACHES))
    };
    (facts != 0).then(|| facts | operation | memories_of(memory.space).0)
}

fn atomic_facts(memory: &MemOperand) -> Facts {
    let (memories, widest) = memories_of(memory.space);
    let spaces = if memory.scope.is_one_address_space {
        when(memories & ACCESSES_GLOBAL != 0, ORDERS_GLOBAL) | when(memories & ACCESSES_LDS != 0, ORDERS_LDS)
    } else {
        ORDERS_GLOBAL | ORDERS_LDS | ORDERS_ALL_SPACES
    };
    ordering_facts(memory.ordering)
        | ordering_facts(memory.failure_ordering)
        | reach_fact(memory.scope.reach.min(widest))
        | spaces
}

fn hint_facts(access: Access) -> Facts {
    let is_volatile = access.contains(Access::VOLATILE);
    when(is_volatile, IS_VOLATILE | BYPASSES_CACHES)
        | when(access.contains(Access::NON_TEMPORAL), IS_STREAMING | when(!is_volatile, IS_NONTEMPORAL))
        | when(access.contains(Access::LAST_USE), IS_LAST_USE)
}
