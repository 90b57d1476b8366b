//! Issues vector instructions in pairs, and keeps dependent ones apart.
//!
//! Which two can pair depends on their registers, so this reorders once more after allocation. It moves only
//! arithmetic, and only within a *run*: a stretch between two instructions of any other kind, short enough for a set of
//! its members to be one word. Of the first few that are left, it takes the one that stalls least, and then a partner.

mod dual;

use dual::{Half, Pair};

use crate::engine::{Context, Log, Refusal};
use crate::mir::{Function, InstId, Operand};
use crate::tables::builtin::{condition, property};
use crate::tables::{Format, PhysReg, RegFile};
use crate::target::Subtarget;

/// Members of a run, by their positions in it.
type Set = u64;

/// How many of the members that are left are looked at.
const WINDOW: usize = 16;

const FIRST_SGPR: usize = 256;
const VCC: usize = FIRST_SGPR + 128;
const SCC: usize = VCC + 1;

fn members(mut set: Set) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let member = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        member
    })
}

/// The numbers under which the dwords of a register are followed. `None` if the instruction must stay where it is.
#[inline]
fn dwords(reg: PhysReg, is_def: bool) -> Option<std::ops::Range<usize>> {
    let (index, count) = (reg.index() as usize, reg.bits().div_ceil(32) as usize);
    match reg.file {
        RegFile::Vgpr if index + count <= FIRST_SGPR => Some(index..index + count),
        RegFile::Sgpr => Some(FIRST_SGPR + index..FIRST_SGPR + index + count),
        _ if reg.overlaps(PhysReg::EXEC) || reg == PhysReg::MODE => (!is_def).then_some(0..0),
        _ if reg.overlaps(PhysReg::VCC) => Some(VCC..VCC + 1),
        _ if reg == PhysReg::SCC => Some(SCC..SCC + 1),
        _ => None,
    }
}

fn is_movable(function: &Function, target: &Subtarget<'_>, inst: InstId) -> bool {
    use Format::{Sop1, Sop2, Sopc, Sopk, Vop1, Vop2, Vop3, Vop3p, Vopc};
    let opcode = function[inst].opcode;
    // What reads the program counter has no inputs, and a symbol's offset is from there.
    let is_plain = |operand: &Operand| match *operand {
        Operand::Phys { reg, .. } => dwords(reg, operand.is_def()).is_some(),
        other => matches!(other, Operand::Imm(_)),
    };
    matches!(target.tables.format(opcode), Sop1 | Sop2 | Sopc | Sopk | Vop1 | Vop2 | Vopc | Vop3 | Vop3p)
        && !target.tables.is(opcode, property::SIDE_EFFECTS | property::TERMINATOR | property::CALL)
        && !function.inputs(inst).is_empty()
        && function.all_operands(inst).iter().all(is_plain)
}

/// What the members of one run have done to a dword so far.
#[derive(Clone, Copy, Default)]
struct History {
    run: u32,
    /// The last one.
    writer: Set,
    /// Those since.
    readers: Set,
}

#[derive(Clone, Copy)]
struct Member {
    inst: InstId,
    half: Option<Half>,
    /// Those whose results it reads or overwrites.
    after_results: Set,
    /// Those whose inputs it overwrites. It may still issue together with one of them.
    after_inputs: Set,
    users: Set,
    latency: u32,
    ready_at: u32,
}

struct Pairer<'a> {
    target: &'a Subtarget<'a>,
    history: Vec<History>,
    run_number: u32,
    run: Vec<Member>,
    order: Vec<InstId>,
}

pub fn run(function: &mut Function, cx: Context<'_>, _: &mut Log) -> Result<(), Refusal> {
    let target = cx.target;
    if !target.has(condition::DUAL_ISSUE) {
        return Ok(());
    }
    let history = vec![History::default(); SCC + 1];
    let mut pairer = Pairer { target, history, run_number: 1, run: Vec::new(), order: Vec::new() };
    for position in 0..function.layout.len() {
        let block = function.layout[position];
        let mut insts = std::mem::take(&mut function[block].insts);
        for inst in insts.drain(..) {
            if is_movable(function, target, inst) {
                pairer.add(function, inst);
            } else {
                pairer.finish_run(function);
                pairer.order.push(inst);
            }
        }
        pairer.finish_run(function);
        insts.append(&mut pairer.order);
        function[block].insts = insts;
    }
    Ok(())
}

impl Pairer<'_> {
    fn add(&mut self, function: &mut Function, inst: InstId) {
        if self.run.len() == Set::BITS as usize {
            self.finish_run(function);
        }
        let own: Set = 1 << self.run.len();
        let (mut producers, mut overwritten, mut after_inputs): (Set, Set, Set) = (0, 0, 0);
        for operand in function.all_operands(inst) {
            let Some(dwords) = operand.phys().and_then(|reg| dwords(reg, false)) else { continue };
            for history in &mut self.history[dwords] {
                if history.run != self.run_number {
                    *history = History { run: self.run_number, ..History::default() };
                }
                if operand.is_def() {
                    overwritten |= history.writer;
                    after_inputs |= history.readers;
                } else {
                    producers |= history.writer;
                    history.readers |= own;
                }
            }
        }
        for reg in function.all_operands(inst).iter().filter(|operand| operand.is_def()).filter_map(|def| def.phys()) {
            self.history[dwords(reg, true).unwrap_or_default()].fill(History {
                run: self.run_number,
                writer: own,
                readers: 0,
            });
        }
        members(producers).for_each(|producer| self.run[producer].users |= own);
        self.run.push(Member {
            inst,
            half: Half::of(function, self.target, inst),
            after_results: producers | overwritten,
            after_inputs: after_inputs & !own,
            users: 0,
            latency: self.target.latency(function[inst].opcode),
            ready_at: 0,
        });
    }

    fn finish_run(&mut self, function: &mut Function) {
        let mut left = Set::MAX.unbounded_shr(Set::BITS - self.run.len() as u32);
        let mut clock = 0;
        while let Some(first) = self.least_stalled(left, clock) {
            let partner = self.partner(first, left, clock);
            let issued = 1 << first | partner.as_ref().map_or(0, |(second, _)| 1 << second);
            clock = members(issued).map(|member| self.run[member].ready_at).fold(clock, u32::max);
            for member in members(issued) {
                let Member { users, latency, .. } = self.run[member];
                members(users).for_each(|user| self.run[user].ready_at = self.run[user].ready_at.max(clock + latency));
            }
            self.order.push(partner.map_or(self.run[first].inst, |(_, pair)| pair.build(function, self.target)));
            left &= !issued;
            clock += 1;
        }
        self.run.clear();
        self.run_number += 1;
    }

    fn least_stalled(&self, left: Set, clock: u32) -> Option<usize> {
        let mut best: Option<usize> = None;
        for index in members(left).take(WINDOW) {
            let member = &self.run[index];
            if (member.after_results | member.after_inputs) & left != 0 {
                continue;
            }
            if member.ready_at <= clock {
                return Some(index);
            }
            if best.is_none_or(|best| member.ready_at < self.run[best].ready_at) {
                best = Some(index);
            }
        }
        best
    }

    /// The first member that can issue together with `first`, preferring one that adds no stall.
    fn partner(&self, first: usize, left: Set, clock: u32) -> Option<(usize, Pair)> {
        let (half, others) = (self.run[first].half.as_ref()?, left & !(1 << first));
        let clock = clock.max(self.run[first].ready_at);
        let mut stalling = None;
        for index in members(others).take(WINDOW) {
            let member = &self.run[index];
            let is_free = member.after_results & left == 0 && member.after_inputs & others == 0;
            let Some(other) = member.half.as_ref().filter(|_| is_free) else { continue };
            if member.ready_at <= clock {
                if let Some(pair) = Pair::of(self.target, half, other) {
                    return Some((index, pair));
                }
            } else if stalling.is_none() {
                stalling = Pair::of(self.target, half, other).map(|pair| (index, pair));
            }
        }
        stalling
    }
}
