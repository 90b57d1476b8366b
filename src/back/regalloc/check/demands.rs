//! Follows each use backward through the allocated code, until it meets its definition.
//!
//! A use demands a value of a location. Going back over a move, the demand passes to the move's source; over an edge, from
//! a phi to its input. Any other write of the location must be the value's own definition.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use smallvec::SmallVec;

use super::paths::Paths;
use super::values::{Origin, Value, Values, constant_half, half_of};
use super::{Checked, Pair, fault};
use crate::analysis::Rank;
use crate::mir::text::print::inst_text;
use crate::mir::{BlockId, Flags, InstId, Operand};
use crate::tables::builtin::op;
use crate::tables::{PhysReg, RegFile};

/// The place of 16 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Location {
    Register(PhysReg),
    Slot { index: u32, half: u32, is_per_lane: bool },
}

impl Location {
    fn is_per_lane(self) -> bool {
        match self {
            Location::Register(half) => half.is_per_lane(),
            Location::Slot { is_per_lane, .. } => is_per_lane,
        }
    }

    fn is_in(self, reg: PhysReg) -> bool {
        matches!(self, Location::Register(half) if half.overlaps(reg))
    }

    fn name(self) -> String {
        match self {
            Location::Register(half) => format!("`{}`", half.dword(0)),
            Location::Slot { index, .. } => format!("`%stack.{index}`"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Need {
    value: Value,
    /// The user reads the lanes that are not active too.
    is_for_all_lanes: bool,
}

#[derive(Clone, Copy, Debug)]
struct Demand {
    need: Need,
    user: InstId,
    operand: usize,
}

/// What an added instruction puts into a location.
#[derive(Clone, Copy)]
enum Written {
    Location(Location),
    Constant(Value),
    Nothing,
}

#[derive(Default)]
struct Demands(IndexMap<Location, SmallVec<[Demand; 1]>, FxBuildHasher>);

impl Demands {
    fn add(&mut self, location: Location, demand: Demand) {
        let known = self.0.entry(location).or_default();
        if known.iter().all(|other| other.need != demand.need) {
            known.push(demand);
        }
    }

    fn take(&mut self, location: Location) -> SmallVec<[Demand; 1]> {
        self.0.swap_remove(&location).unwrap_or_default()
    }

    fn iter(&self) -> impl Iterator<Item = (Location, Demand)> {
        self.0.iter().flat_map(|(location, demands)| demands.iter().map(|demand| (*location, *demand)))
    }
}

struct Walk<'a> {
    pair: Pair<'a>,
    paths: &'a Paths<'a>,
    values: &'a Values<'a>,
    /// The demands at the ends of blocks that have yet to be followed.
    pending: BTreeMap<Rank, Demands>,
    seen: FxHashSet<(Rank, Location, Need)>,
    /// The writes of vector registers that do not spare the inactive lanes.
    whole_wave_writes: Vec<WholeWaveWrite>,
}

struct WholeWaveWrite {
    rank: Rank,
    inst: InstId,
    reg: PhysReg,
}

fn halves_of(reg: PhysReg) -> impl Iterator<Item = Location> {
    (0..reg.bits() / 16).map(move |half| Location::Register(half_of(reg, half)))
}

impl Pair<'_> {
    fn writes_all_lanes(&self, inst: InstId, result: PhysReg) -> bool {
        let is_whole_wave = || self.after.info.registers.whole_wave_vgprs.iter().any(|own| own.overlaps(result));
        let (flags, opcode) = (self.after[inst].flags, self.after[inst].opcode);
        result.is_per_lane()
            && (flags.contains(Flags::WHOLE_WAVE)
                || opcode == op::V_WRITELANE_B32
                || !self.is_original(inst) && is_whole_wave())
    }

    /// Each location that an added instruction writes, with what it gets.
    fn moves(&self, inst: InstId) -> Checked<Vec<(Location, Written)>> {
        let after = self.after;
        let copy = |to: PhysReg, from: PhysReg| {
            let sources = halves_of(from).map(Written::Location).chain(std::iter::repeat(Written::Nothing));
            halves_of(to).zip(sources)
        };
        let slot = |index: u32, reg: PhysReg| {
            (0..2).map(move |half| Location::Slot { index, half, is_per_lane: reg.is_per_lane() })
        };
        let registers = |operands: &[Operand]| operands.iter().filter_map(|operand| operand.phys()).collect::<Vec<_>>();
        let (results, inputs) = (registers(after.results(inst)), registers(after.inputs(inst)));
        let frame = after.inputs(inst).iter().find_map(|input| match *input {
            Operand::Frame { index, .. } => Some(index),
            _ => None,
        });
        if let (Some(constant), [to]) = (self.constant_of(after, inst), &results[..]) {
            return Ok(halves_of(*to)
                .zip((0..).map(|half| Written::Constant(constant_half(constant, half))))
                .collect());
        }
        Ok(match (after[inst].opcode, &results[..], &inputs[..], frame) {
            (op::COPY, &[to], &[from], _) => copy(to, from).collect(),
            (op::V_MOV_B16_T16_E64, &[to], &[from], _) => {
                let selects_high = from.bits() == 32 && after.inputs(inst)[0].int() == Some(4);
                copy(to, half_of(from, selects_high.into())).collect()
            }
            (op::V_SWAP_B32, &[first, second], _, _) => copy(first, second).chain(copy(second, first)).collect(),
            (op::SI_SPILL_S32_SAVE | op::SI_SPILL_V32_SAVE, [], &[from], Some(index)) => {
                let other_kind = (0..2).map(|half| Location::Slot { index, half, is_per_lane: !from.is_per_lane() });
                let saved = slot(index, from).zip(halves_of(from).map(Written::Location));
                saved.chain(other_kind.map(|location| (location, Written::Nothing))).collect()
            }
            (op::SI_SPILL_S32_RESTORE | op::SI_SPILL_V32_RESTORE, &[to], [], Some(index)) => {
                halves_of(to).zip(slot(index, to).map(Written::Location)).collect()
            }
            (op::IMPLICIT_DEF, &[to], [], _) => halves_of(to).map(|location| (location, Written::Nothing)).collect(),
            (op::S_BRANCH, ..) => Vec::new(),
            _ => return fault(inst, "the allocator may not add such an instruction"),
        })
    }
}

impl Walk<'_> {
    fn wrong<T>(&self, demand: Demand, what: String) -> Checked<T> {
        fault(demand.user, format!("operand {} does not get its value: {what}", demand.operand))
    }

    fn overwritten<T>(&self, demand: Demand, location: Location, writer: InstId) -> Checked<T> {
        let writer = inst_text(self.pair.after, self.pair.target.tables, writer);
        self.wrong(demand, format!("`{writer}` leaves another in {}", location.name()))
    }

    /// What a move's source must hold, for its destination to meet the demand.
    fn before_move(&self, inst: InstId, to: Location, from: Location, mut demand: Demand) -> Checked<Demand> {
        let Need { value, is_for_all_lanes } = demand.need;
        let is_whole = matches!(to, Location::Register(half) if self.pair.writes_all_lanes(inst, half));
        if is_for_all_lanes && !is_whole {
            return self.wrong(demand, format!("only the active lanes are moved to {}", to.name()));
        }
        if to.is_per_lane() && !from.is_per_lane() {
            let scalar = Value::from(value.origin);
            if self.values.broadcast(scalar, self.pair.after[inst].block) != value {
                return self.overwritten(demand, to, inst);
            }
            demand.need = Need { value: scalar, is_for_all_lanes: false };
        }
        Ok(demand)
    }

    fn step_over_added(&self, inst: InstId, demands: &mut Demands) -> Checked {
        let mut moved = Vec::new();
        for (to, source) in self.pair.moves(inst)? {
            for demand in demands.take(to) {
                match source {
                    Written::Location(from) if from == to => moved.push((from, demand)),
                    Written::Location(from) => moved.push((from, self.before_move(inst, to, from, demand)?)),
                    Written::Constant(value) if value == demand.need.value => {}
                    _ => return self.overwritten(demand, to, inst),
                }
            }
        }
        moved.into_iter().for_each(|(location, demand)| demands.add(location, demand));
        Ok(())
    }

    fn is_clobbered(&self, inst: InstId, location: Location) -> bool {
        let Location::Register(half) = location else { return false };
        self.pair.after.inputs(inst).iter().any(|operand| match (operand, half.file) {
            (Operand::Mask(_), RegFile::Named | RegFile::Ttmp) => half.overlaps(PhysReg::VCC),
            (Operand::Mask(kept), _) => !kept.preserves(half) && !self.pair.is_reserved(half),
            _ => false,
        })
    }

    fn step_over_original(&self, inst: InstId, demands: &mut Demands) -> Checked {
        let operands = self.pair.after.all_operands(inst);
        // Where results overlap, the last one counts.
        for (index, operand) in operands.iter().enumerate().rev().filter(|(_, operand)| operand.is_def()) {
            for (half, location) in (0..).zip(operand.phys().into_iter().flat_map(halves_of)) {
                let defined = Value::from(Origin::Result { inst, operand: index, half });
                let is_dropped = operand.phys().is_some_and(PhysReg::is_null);
                if let Some(demand) = demands.take(location).iter().find(|own| own.need.value != defined || is_dropped)
                {
                    return self.overwritten(*demand, location, inst);
                }
            }
        }
        if operands.iter().any(|operand| matches!(operand, Operand::Mask(_)))
            && let Some((location, demand)) = demands.iter().find(|(location, _)| self.is_clobbered(inst, *location))
        {
            return self.overwritten(demand, location, inst);
        }
        Ok(())
    }

    fn add_uses(&self, user: InstId, demands: &mut Demands) {
        let inst = &self.pair.after[user];
        let ignores_exec =
            inst.flags.contains(Flags::WHOLE_WAVE) || matches!(inst.opcode, op::V_READLANE_B32 | op::V_WRITELANE_B32);
        for read in self.values.reads(user) {
            let Some(reg) = self.pair.after.all_operands(user)[read.operand].phys() else { continue };
            let is_for_all_lanes = ignores_exec && reg.is_per_lane() && self.values.is_whole_wave(read.value);
            let demand = Demand { need: Need { value: read.value, is_for_all_lanes }, user, operand: read.operand };
            demands.add(Location::Register(half_of(reg, read.half)), demand);
        }
    }

    /// Later passes may use the temporary SGPRs around any of the program's instructions, and in any spill.
    fn require_free_temporaries(&self, inst: InstId, demands: &Demands) -> Checked {
        let is_plain_move =
            !self.pair.is_original(inst) && matches!(self.pair.after[inst].opcode, op::COPY | op::S_MOV_B32);
        let temporaries = self.pair.after.info.registers.temporary_sgprs.filter(|_| !is_plain_move);
        let mut locations = temporaries.into_iter().flat_map(halves_of);
        match locations.find_map(|location| Some((location, *demands.0.get(&location)?.first()?))) {
            Some((location, demand)) => self.wrong(demand, format!("it is in the temporary {}", location.name())),
            None => Ok(()),
        }
    }

    /// The value that stands for `value` at the end of the original block `from`, on its edge to `to`.
    fn before_edge(&self, value: Value, from: BlockId, to: BlockId) -> Option<Value> {
        let before = self.pair.before;
        match value.origin {
            _ if value.broadcast.is_some() => Some(value),
            Origin::Result { inst, half, .. } if before[inst].opcode == op::PHI && before[inst].block == to => {
                self.values.phi_input(inst, half, from)
            }
            Origin::Incoming { block, half } if block == to => self.values.held_in(half, from),
            _ => Some(value),
        }
    }

    /// The original block that an edge starts at.
    fn original_source(&self, mut rank: Rank) -> BlockId {
        let cfg = &self.paths.cfg;
        while let (false, Some(earlier)) =
            (self.pair.before.blocks.contains_key(cfg.order[rank as usize]), cfg.predecessors.of(rank).first())
        {
            rank = *earlier;
        }
        cfg.order[rank as usize]
    }

    /// Lanes that wait on a skip edge are safe from all writes but those that ignore `exec`.
    fn require_spared(&self, from: BlockId, to: BlockId, location: Location, demand: Demand) -> Checked {
        let Some(edge) = self.paths.skip_edges.get(from).filter(|edge| edge.to == to) else { return Ok(()) };
        let hits = |write: &&WholeWaveWrite| edge.region.contains(&write.rank) && location.is_in(write.reg);
        match self.whole_wave_writes.iter().find(hits) {
            Some(write) if !self.values.is_whole_wave(demand.need.value) => {
                self.overwritten(demand, location, write.inst)
            }
            _ => Ok(()),
        }
    }

    fn leave_block(&mut self, rank: Rank, demands: &Demands) -> Checked {
        let (cfg, block) = (&self.paths.cfg, self.paths.cfg.order[rank as usize]);
        for (location, demand) in demands.iter().filter(|_| rank == 0) {
            let is_given = matches!(location, Location::Register(half) if demand.need.value == Origin::Incoming { block, half }.into());
            if !is_given {
                return self.wrong(demand, format!("on some path, nothing puts it into {}", location.name()));
            }
        }
        for &predecessor in cfg.predecessors.of(rank).iter().filter(|own| **own < cfg.reachable) {
            let from = self.original_source(predecessor);
            for (location, demand) in demands.iter() {
                let Some(value) = self.before_edge(demand.need.value, from, block) else { continue };
                self.require_spared(cfg.order[predecessor as usize], block, location, demand)?;
                let need =
                    Need { value, is_for_all_lanes: demand.need.is_for_all_lanes && self.values.is_whole_wave(value) };
                if self.seen.insert((predecessor, location, need)) {
                    self.pending.entry(predecessor).or_default().add(location, Demand { need, ..demand });
                }
            }
        }
        Ok(())
    }

    /// Takes the demands that are pending at the end of a block to its top, and on to its predecessors.
    fn follow(&mut self, rank: Rank, adds_uses: bool) -> Checked {
        let mut demands = self.pending.remove(&rank).unwrap_or_default();
        for &inst in self.pair.after[self.paths.cfg.order[rank as usize]].insts.iter().rev() {
            self.require_free_temporaries(inst, &demands)?;
            match self.pair.is_original(inst) {
                true => self.step_over_original(inst, &mut demands)?,
                false => self.step_over_added(inst, &mut demands)?,
            }
            if adds_uses {
                self.add_uses(inst, &mut demands);
            }
        }
        self.leave_block(rank, &demands)
    }
}

pub fn check(pair: Pair<'_>, paths: &Paths<'_>, values: &Values<'_>) -> Checked {
    let mut whole_wave_writes = Vec::new();
    for (rank, block) in (0..).zip(paths.blocks()) {
        for &inst in &pair.after[block].insts {
            let results = pair.after.results(inst).iter().filter_map(|result| result.phys());
            let written = results.filter(|reg| pair.writes_all_lanes(inst, *reg));
            whole_wave_writes.extend(written.map(|reg| WholeWaveWrite { rank, inst, reg }));
        }
    }
    let mut walk =
        Walk { pair, paths, values, pending: BTreeMap::new(), seen: FxHashSet::default(), whole_wave_writes };
    (0..paths.cfg.reachable).rev().try_for_each(|rank| walk.follow(rank, true))?;
    while let Some(&rank) = walk.pending.keys().next_back() {
        walk.follow(rank, false)?;
    }
    Ok(())
}
