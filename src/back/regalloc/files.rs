//! Scans the files one after another, and shares the VGPRs out among those that need some.
//!
//! SGPRs come first, since they spill to lanes of VGPRs, and the VGPRs last, with what is left.

use super::Problem;
use super::assignment::Place;
use super::limits::{Limits, Occupancy};
use super::scan::{NoRoom, Scan};
use super::set::{REGISTERS, Register, RegisterSet, VCC, numbered};
use super::slots::SpillSlots;
use crate::back::values::{File, Value};
use crate::mir::{FunctionInfo, RegisterMask};
use crate::tables::PhysReg;
use crate::tables::builtin::{condition, setting};
use crate::target::{Budget, Subtarget, abi};

/// A function that takes part in calls gets these, whatever its attributes ask: they reach the first preserved ones.
const FEWEST_WITH_CALLS: u32 = 48;
const RETURN_ADDRESS: Register = 30;

/// Where the registers that no value has go.
#[derive(Debug, Default)]
pub struct Files {
    pub scalar_slots: SpillSlots,
    pub vector_slots: SpillSlots,
    /// Added to the numbers of the whole-wave file.
    pub whole_wave_offset: Register,
    /// The VGPRs that hold the scalar slots.
    pub lanes: Vec<Register>,
    /// The AGPRs that serve as the first vector slots.
    pub spill_agprs: Vec<Register>,
    pub temporary_sgprs: Register,
    pub temporary_vgpr: Option<Register>,
}

impl Files {
    pub fn is_in_agpr(&self, spilled: Value) -> bool {
        let slot = self.vector_slots.numbers.get(&Place::Memory(spilled));
        slot.is_some_and(|slot| (*slot as usize) < self.spill_agprs.len())
    }
}

pub enum Shortage {
    AtStep(NoRoom),
    OfWholeWaveVgprs,
    OfSgprs,
}

impl From<NoRoom> for Shortage {
    fn from(at: NoRoom) -> Shortage {
        Shortage::AtStep(at)
    }
}

fn by_file(registers: impl Iterator<Item = PhysReg>) -> [RegisterSet; File::COUNT] {
    let mut sets = [RegisterSet::EMPTY; File::COUNT];
    for (reg, (file, first)) in registers.filter_map(|reg| Some((reg, numbered(reg)?))) {
        sets[file as usize] |= RegisterSet::run(first, reg.bits().div_ceil(32));
    }
    sets
}

/// By file, what is never allocated.
pub fn reserved(info: &FunctionInfo) -> [RegisterSet; File::COUNT] {
    let frame = [info.stack_pointer, info.frame_pointer, info.scratch_descriptor].into_iter().flatten();
    let mut reserved = by_file(frame.chain(info.registers.reserved.iter().copied()));
    if !info.is_entry {
        reserved[File::Sgpr as usize] |= RegisterSet::run(RETURN_ADDRESS, 2);
    }
    reserved
}

pub struct Sharing<'a> {
    target: &'a Subtarget<'a>,
    budget: Budget,
    reserved: [RegisterSet; File::COUNT],
    /// The registers that the hardware fills, which a prologue may read.
    inputs: RegisterSet,
    /// What the function preserves for its caller, and what its callees do.
    saves: Option<RegisterMask>,
    calls: Option<RegisterMask>,
}

impl<'a> Sharing<'a> {
    pub fn new(info: &FunctionInfo, target: &'a Subtarget<'a>, calls: Option<RegisterMask>) -> Sharing<'a> {
        let mut budget = Budget::new(info, target);
        if calls.is_some() || !info.is_entry {
            (budget.sgprs, budget.vgprs) = (budget.sgprs.max(FEWEST_WITH_CALLS), budget.vgprs.max(FEWEST_WITH_CALLS));
            budget.unified = budget.unified.map(|total| total.max(FEWEST_WITH_CALLS));
        }
        let inputs = by_file(info.arguments.iter().filter_map(|(_, place)| place.reg))[File::Sgpr as usize];
        let saves = abi::preserved_registers(info.convention, target).filter(|_| !info.is_entry);
        Sharing { target, budget, reserved: reserved(info), inputs, saves, calls }
    }

    fn limits(&self, file: File, count: u32) -> Limits {
        let preserved =
            |mask: Option<RegisterMask>| mask.map_or(RegisterSet::EMPTY, |mask| RegisterSet::preserved_by(mask, file));
        let reserved = self.reserved[if file == File::WholeWave { File::Vgpr } else { file } as usize];
        Limits {
            general: RegisterSet::below(count) - reserved,
            vcc: RegisterSet::EMPTY,
            preserved: preserved(self.calls),
            unsaved: RegisterSet::ALL - preserved(self.saves),
            bound: REGISTERS,
            occupancy: None,
            rest: 0,
            banks: if file == File::Vgpr { self.target.setting(setting::VGPR_BANKS_IN_TURN) as u32 } else { 1 },
            replays_loads: self.target.has(condition::XNACK),
        }
    }

    pub fn scan_all(&self, problem: &mut Problem<'_>) -> Result<Files, Shortage> {
        let mut files = Files { temporary_sgprs: self.scan_sgprs(problem)?, ..Files::default() };
        files.scalar_slots = SpillSlots::new(problem, |file| file == File::Sgpr);
        let agprs = self.scan_agprs(problem)?;
        let unified_agprs = self.budget.unified.map_or(0, |_| agprs);
        let count =
            self.budget.unified.map_or(REGISTERS, |total| total.saturating_sub(agprs) / 4 * 4).min(self.budget.vgprs);
        let mut limits = self.limits(File::Vgpr, count.max(problem.code.fixed[File::Vgpr as usize].end()));

        // These never move for another value, so the VGPRs' scan goes without them.
        let mut apart = self.limits(File::WholeWave, count);
        apart.general = apart.general - problem.code.fixed[File::Vgpr as usize];
        apart.general = if self.calls.is_some() { apart.general & apart.preserved } else { RegisterSet::below(count) };
        if problem.ranges.most[File::WholeWave as usize] > 0 {
            Scan::new(problem, File::WholeWave, apart).run()?;
            if SpillSlots::new(problem, |file| file == File::WholeWave).count > 0 {
                return Err(Shortage::OfWholeWaveVgprs);
            }
        }
        let lanes = files.scalar_slots.count.div_ceil(self.target.wave_size());
        let needs_temporary = agprs > 0 && !self.target.has(condition::COPIES_AGPRS);
        let whole_wave = problem.out.used[File::WholeWave as usize];
        let others = (apart.general - whole_wave).iter().take((lanes + u32::from(needs_temporary)) as usize);
        let (mut others, mut pool) = (others.clone().collect::<Vec<_>>(), whole_wave | others.collect());
        if others.len() < (lanes + u32::from(needs_temporary)) as usize {
            return Err(Shortage::OfWholeWaveVgprs);
        }

        // Without calls, they are numbered from 0 for now, and go wherever the VGPRs leave room.
        let movable = if self.calls.is_some() { 0 } else { pool.end() };
        let place_among = |free: RegisterSet| free.starts(movable.max(1), 2).iter();
        if movable > 0 {
            let free = limits.general - problem.code.fixed[File::Vgpr as usize];
            pool = RegisterSet::run(place_among(free).last().ok_or(Shortage::OfWholeWaveVgprs)?, movable);
        }
        let all = limits.general;
        limits.general = all - pool;
        let occupancy = Occupancy { budget: self.budget, besides: movable.next_multiple_of(2) + unified_agprs };
        let pressure = problem.ranges.most[File::Vgpr as usize] + self.reserved[File::Vgpr as usize].len();
        (limits.bound, limits.occupancy) = (occupancy.bound_for(pressure), Some(occupancy));
        Scan::new(problem, File::Vgpr, limits).run()?;
        if movable > 0 {
            files.whole_wave_offset =
                place_among(all - problem.out.used[File::Vgpr as usize]).next().unwrap_or_default();
            others.iter_mut().for_each(|register| *register += files.whole_wave_offset);
        }
        files.temporary_vgpr = others.pop_if(|_| needs_temporary);
        files.lanes = others;

        files.vector_slots = SpillSlots::new(problem, |file| matches!(file, File::Vgpr | File::Agpr));
        // Which AGPRs are spare would depend on the callers and the callees too.
        if self.calls.is_none() && self.saves.is_none() && (agprs == 0 || !needs_temporary) {
            let end = self
                .budget
                .unified
                .map_or(self.budget.agprs, |total| total.saturating_sub(all.end().next_multiple_of(4)));
            files.spill_agprs = (agprs..end.min(self.budget.agprs)).take(files.vector_slots.count as usize).collect();
        }
        Ok(files)
    }

    /// Gives the first of a pair that nothing uses.
    fn scan_sgprs(&self, problem: &mut Problem<'_>) -> Result<Register, Shortage> {
        let fixed = problem.code.fixed[File::Sgpr as usize] & RegisterSet::below(VCC);
        let mut limits = self.limits(
            File::Sgpr,
            self.budget.sgprs.max((fixed | self.inputs).end() + 4).min(self.target.setting(setting::SGPR_COUNT) as u32),
        );
        let spare = (limits.general & limits.unsaved) - fixed - self.inputs;
        let withheld = spare.starts(2, 2).iter().last().ok_or(Shortage::OfSgprs)?;
        limits.general = limits.general - RegisterSet::run(withheld, 2);
        limits.vcc = RegisterSet::run(VCC, self.target.wave_size() / 32);
        limits.rest = if self.saves.is_none() { self.target.setting(setting::SGPR_REST) as u32 } else { 0 };
        Scan::new(problem, File::Sgpr, limits).run()?;
        Ok((spare - problem.out.used[File::Sgpr as usize]).starts(2, 2).iter().next().unwrap_or(withheld))
    }

    /// Gives how many it has taken. Of a unified file, they get half, or what the VGPRs can do without.
    fn scan_agprs(&self, problem: &mut Problem<'_>) -> Result<u32, NoRoom> {
        let most = problem.ranges.most;
        if most[File::Agpr as usize] == 0 && problem.code.fixed[File::Agpr as usize].is_empty() {
            return Ok(0);
        }
        let vgprs = (most[File::Vgpr as usize] + most[File::WholeWave as usize]).next_multiple_of(4) + 8;
        let share = self.budget.unified.map_or(REGISTERS, |total| total.saturating_sub(vgprs).max(total / 2));
        Scan::new(problem, File::Agpr, self.limits(File::Agpr, share.min(self.budget.agprs))).run()?;
        Ok(problem.out.used[File::Agpr as usize].end())
    }
}
