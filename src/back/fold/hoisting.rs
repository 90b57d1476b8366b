//! Moves what is the same in each iteration to the end of the block before its loop.
//!
//! A hoisted value holds a register throughout the loop. So each loop has an allowance of registers, which is less
//! by as much as its phis already crowd the file.

use std::cell::LazyCell;

use crate::analysis::{Cfg, Cycle, Rank};
use crate::back::values::bits_of;
use crate::mir::{Function, InstId, Operand, VReg};
use crate::tables::builtin::{op, property, setting};
use crate::tables::{Bank, PhysReg, SubReg, Tables};
use crate::target::{Budget, Subtarget};

/// Counts of dwords.
#[derive(Clone, Copy, Default)]
struct Registers {
    scalar: i32,
    vector: i32,
}

impl Registers {
    fn add(&mut self, function: &Function, tables: &Tables, reg: VReg, sign: i32) {
        let file = if function[reg].bank == Bank::Sgpr { &mut self.scalar } else { &mut self.vector };
        *file += sign * bits_of(function, tables, reg, SubReg::WHOLE).div_ceil(32) as i32;
    }
}

pub struct Hoister<'a> {
    tables: &'a Tables,
    cfg: &'a Cfg,
    /// By cycle.
    allowances: Vec<Registers>,
}

impl<'a> Hoister<'a> {
    pub fn new(function: &Function, target: &Subtarget<'a>, cfg: &'a Cfg) -> Hoister<'a> {
        let (tables, budget) = (target.tables, LazyCell::new(|| Budget::new(&function.info, target)));
        let allowance = |cycle: &Cycle| {
            let mut carried = Registers::default();
            let phis = function.phis(cfg.order[cycle.header as usize]).iter();
            phis.filter_map(|phi| function.results(*phi)[0].reg())
                .for_each(|reg| carried.add(function, tables, reg, 1));
            Registers {
                scalar: (target.setting(setting::HOISTED_SGPRS) as i32).min(budget.sgprs as i32 / 4 - carried.scalar),
                vector: (target.setting(setting::HOISTED_VGPRS) as i32).min(budget.vgprs as i32 / 4 - carried.vector),
            }
        };
        Hoister { tables, cfg, allowances: cfg.cycles.iter().map(allowance).collect() }
    }

    /// Gives the block that the instruction is in now. If that is another, the caller takes it out of `block`.
    #[inline]
    pub fn hoist(&mut self, function: &mut Function, inst: InstId, block: Rank) -> Rank {
        // A few levels, so that a deep nest costs no more than a shallow one.
        const MOST_LOOPS: usize = 3;
        let mut home = block;
        for _ in 0..MOST_LOOPS {
            let Some(before) = self.leave_cycle(function, inst, home) else { break };
            home = before;
        }
        if home != block {
            let to = self.cfg.order[home as usize];
            let at = function[to].insts.len() - self.terminators(function, home).count();
            function[to].insts.insert(at, inst);
            function[inst].block = to;
        }
        home
    }

    fn terminators(&self, function: &Function, block: Rank) -> impl Iterator<Item = InstId> {
        let insts = function[self.cfg.order[block as usize]].insts.iter().rev().copied();
        insts.take_while(|inst| self.tables.is(function[*inst].opcode, property::TERMINATOR))
    }

    /// The block before the innermost cycle around `block`, if the instruction can go there. Charges the cycle.
    #[inline]
    fn leave_cycle(&mut self, function: &Function, inst: InstId, block: Rank) -> Option<Rank> {
        let index = self.cfg.cycle_of(block)? as usize;
        let cycle = &self.cfg.cycles[index];
        let inputs = || function.all_operands(inst).iter().filter_map(|operand| operand.used_reg());
        let is_invariant = |reg: VReg| {
            function.def_of(reg).is_some_and(|def| !cycle.contains(self.cfg.rank(function, function[def].block)))
        };
        if !inputs().all(is_invariant) || cycle.is_irreducible || cycle.header == 0 {
            return None;
        }
        let before = self.cfg.dominator(cycle.header);
        let has_scc = |inst: InstId, is_def: bool| {
            let is_it = |operand: &Operand| operand.phys() == Some(PhysReg::SCC) && operand.is_def() == is_def;
            function.all_operands(inst).iter().any(is_it)
        };
        // A terminator there may define an input, or branch on `scc`.
        let is_in_the_way = |terminator: InstId| {
            inputs().any(|reg| function[reg].def == terminator) || (has_scc(inst, true) && has_scc(terminator, false))
        };
        if self.cfg.innermost_left(before, block).is_some() || self.terminators(function, before).any(is_in_the_way) {
            return None;
        }
        let (cost, left) = (self.cost(function, inst), &mut self.allowances[index]);
        if cost.scalar > left.scalar.max(0) || cost.vector > left.vector.max(0) {
            return None;
        }
        *left = Registers { scalar: left.scalar - cost.scalar, vector: left.vector - cost.vector };
        Some(before)
    }

    /// The results become live through the loop, and inputs that nothing else uses cease to be.
    fn cost(&self, function: &Function, inst: InstId) -> Registers {
        let mut cost = Registers::default();
        if function[inst].opcode == op::REG_SEQUENCE {
            return cost;
        }
        for operand in function.all_operands(inst) {
            match operand.reg() {
                Some(reg) if operand.is_def() && function[reg].uses > 0 => cost.add(function, self.tables, reg, 1),
                Some(reg) if operand.whole_reg().is_some() && function[reg].uses == 1 => {
                    cost.add(function, self.tables, reg, -1)
                }
                _ => {}
            }
        }
        cost
    }
}
