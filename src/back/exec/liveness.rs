//! Which scalar registers are live, after allocation.

use crate::analysis::{Cfg, Rank};
use crate::mir::{Function, InstId, Operand};
use crate::tables::builtin::{op, property};
use crate::tables::{Opcode, PhysReg, RegFile, Tables};

/// A set of SGPRs, with the halves of `vcc` and `exec`, and `scc`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Scalars(u128);

impl Scalars {
    const SCC: Scalars = Scalars(1 << 127);

    /// `None` for any other register.
    fn of(reg: PhysReg) -> Option<Scalars> {
        let within = |pair: PhysReg, first_bit: u32| first_bit + reg.index() - pair.index();
        let first = match reg.file {
            RegFile::Sgpr => reg.index(),
            RegFile::Named if reg.overlaps(PhysReg::EXEC) => within(PhysReg::EXEC, 120),
            RegFile::Named if reg.overlaps(PhysReg::VCC) => within(PhysReg::VCC, 122),
            _ => return (reg == PhysReg::SCC).then_some(Scalars::SCC),
        };
        Some(Scalars(u128::from((1_u64 << reg.bits().div_ceil(32)) - 1) << first))
    }

    /// Whether it may hold a part of the register.
    pub fn may_contain(self, reg: PhysReg) -> bool {
        Scalars::of(reg).is_none_or(|set| set.0 & self.0 != 0)
    }
}

/// What an instruction does to the scalar registers, or a run of them.
#[derive(Clone, Copy, Default)]
pub struct Effect {
    writes: u128,
    /// Before it writes them.
    reads: u128,
    writes_others: bool,
}

impl Effect {
    #[inline]
    pub fn of(function: &Function, tables: &Tables, inst: InstId) -> Effect {
        let reads = if may_read_anything(tables, function[inst].opcode) { !Scalars::SCC.0 } else { 0 };
        let mut effect = Effect { reads, ..Effect::default() };
        for operand in function.all_operands(inst) {
            let Operand::Phys { reg, .. } = *operand else { continue };
            match Scalars::of(reg) {
                Some(set) if operand.is_def() => effect.writes |= set.0,
                Some(set) => effect.reads |= set.0,
                None => effect.writes_others |= operand.is_def(),
            }
        }
        effect
    }

    fn then(self, next: Effect) -> Effect {
        let (writes, reads) = (self.writes | next.writes, self.reads | next.reads & !self.writes);
        Effect { writes, reads, writes_others: self.writes_others || next.writes_others }
    }

    pub fn live_before(self, live_after: Scalars) -> Scalars {
        Scalars(live_after.0 & !self.writes | self.reads)
    }

    /// Whether it writes registers, and only such as are dead.
    pub fn is_unseen(self, live_after: Scalars) -> bool {
        self.writes != 0 && self.writes & live_after.0 == 0 && !self.writes_others
    }
}

/// Calls and returns pass on more than they name, and a fence becomes instructions that need active lanes.
pub fn may_read_anything(tables: &Tables, opcode: Opcode) -> bool {
    tables.is(opcode, property::SIDE_EFFECTS | property::BARRIER)
        && !tables.is(opcode, property::CHANGES_EXEC)
        && !matches!(opcode, op::S_BRANCH | op::S_ENDPGM)
}

/// What is live at the start of each block, by rank.
pub struct LiveIns(pub Vec<Scalars>);

impl LiveIns {
    /// Right only for the blocks that a backward edge leads to. A sweep against the order finds the others as it goes.
    pub fn of_headers(function: &Function, tables: &Tables, cfg: &Cfg) -> LiveIns {
        let mut live = LiveIns(vec![Scalars::default(); cfg.order.len()]);
        let Some(first) = cfg.cycles.first().map(|cycle| cycle.header) else { return live };
        let effect_of = |rank: Rank| {
            let effects =
                function[cfg.order[rank as usize]].insts.iter().map(|inst| Effect::of(function, tables, *inst));
            effects.fold(Effect::default(), Effect::then)
        };
        let effects: Vec<Effect> = (first..cfg.reachable).map(effect_of).collect();
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (rank, effect) in (first..cfg.reachable).zip(&effects).rev() {
                let live_in = effect.live_before(live.at_end(cfg, rank));
                has_changed |= std::mem::replace(&mut live.0[rank as usize], live_in) != live_in;
            }
        }
        live
    }

    pub fn at_end(&self, cfg: &Cfg, block: Rank) -> Scalars {
        Scalars(cfg.successors.of(block).iter().fold(0, |live, to| live | self.0[*to as usize].0))
    }
}
