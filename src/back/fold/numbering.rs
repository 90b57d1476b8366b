//! Value numbering over dominators: an instruction goes if an earlier one has its value.
//!
//! A vector instruction's result exists only in the lanes that were active, which include those of every block that
//! its own dominates. A lane mask is zero in the other lanes, and selection relies on that, so it serves only under the
//! same `exec`. Nothing serves beyond its loop. The table is a cache, with the latest instruction for each hash.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::hoisting::Hoister;
use crate::analysis::{Cfg, Rank};
use crate::engine::{Context, Log, Refusal, resolve_late_uses};
use crate::mir::{Flags, Function, Inst, InstId, Operand, PhiInput, RegFlags};
use crate::tables::builtin::{op, property, setting};
use crate::tables::{Bank, ClassId, Opcode, PhysReg, Properties, Tables};

const PINNED: Properties = property::SIDE_EFFECTS
    .union(property::MAY_LOAD)
    .union(property::MAY_STORE)
    .union(property::CONVERGENT)
    .union(property::CHANGES_EXEC)
    .union(property::TERMINATOR)
    .union(property::CALL)
    .union(property::PHI)
    .union(property::DEBUG);

/// An instruction that depends on nothing but its operands, `exec` and the mode.
#[derive(Clone, Copy)]
struct Work {
    hash: u64,
    /// It gives the same only under the same `exec` and mode.
    is_local: bool,
}

#[derive(Clone, Copy, Default)]
struct Computed {
    inst: InstId,
    block: Rank,
    /// When its value was last asked for. 0 in an empty entry.
    time: u32,
}

struct Numbering<'a> {
    tables: &'a Tables,
    cfg: &'a Cfg,
    computed: Vec<Computed>,
    is_mode_constant: bool,
    /// By register.
    is_moved_to_phi: Vec<bool>,
    /// Counts instructions.
    time: u32,
    /// When the block began, or `exec` or the mode changed.
    state_changed: u32,
    /// By rank: when `exec` last changed before the terminators.
    exec_changed: Vec<u32>,
    move_reach: u32,
    reach: u32,
}

pub fn run(function: &mut Function, Context { target, cfg, .. }: Context<'_>, _: &mut Log) -> Result<(), Refusal> {
    let tables = target.tables;
    let sets_mode = |(inst, row): (InstId, &Inst)| {
        tables.is(row.opcode, property::SIDE_EFFECTS) && writes(function, inst, PhysReg::MODE)
    };
    let mut numbering = Numbering {
        tables,
        cfg,
        computed: vec![Computed::default(); (2 * function.insts.len()).next_power_of_two()],
        is_mode_constant: !function.insts.iter().any(sets_mode),
        is_moved_to_phi: moves_to_phis(function, tables),
        time: 0,
        state_changed: 0,
        exec_changed: vec![0; cfg.order.len()],
        move_reach: target.setting(setting::MOVE_REUSE_DISTANCE) as u32,
        reach: target.setting(setting::REUSE_DISTANCE) as u32,
    };
    let mut hoister = Hoister::new(function, target, cfg);
    for (rank, &block) in (0..).zip(&cfg.order) {
        let mut insts = std::mem::take(&mut function[block].insts);
        numbering.state_changed = numbering.time;
        insts.retain(|inst| numbering.visit(function, &mut hoister, *inst, rank));
        function[block].insts = insts;
    }
    resolve_late_uses(function, tables);
    Ok(())
}

fn is_move(tables: &Tables, opcode: Opcode) -> bool {
    opcode == op::COPY || tables.is(opcode, property::PLAIN_MOVE)
}

/// A move that only a phi uses can write the phi's register. A shared one would need a copy besides.
fn moves_to_phis(function: &Function, tables: &Tables) -> Vec<bool> {
    let mut is_moved = vec![false; function.regs.len()];
    for &phi in function.layout.iter().flat_map(|block| function.phis(*block)) {
        for PhiInput { value, .. } in function.phi_inputs(phi) {
            is_moved[value.index()] = function[value].uses == 1 && is_move(tables, function[value].def_opcode);
        }
    }
    is_moved
}

fn writes(function: &Function, inst: InstId, reg: PhysReg) -> bool {
    let mut defs = function.all_operands(inst).iter().filter(|operand| operand.is_def());
    defs.any(|def| def.phys().is_some_and(|own| own.overlaps(reg)))
}

impl Numbering<'_> {
    /// Tells whether the instruction stays in its block.
    #[inline]
    fn visit(&mut self, function: &mut Function, hoister: &mut Hoister<'_>, inst: InstId, block: Rank) -> bool {
        self.time = self.time.saturating_add(1);
        function.resolve_operands(inst);
        let Some(work) = self.work_of(function, inst).filter(|_| block < self.cfg.reachable) else {
            self.note_effects(function, inst, block);
            return true;
        };
        let slot = work.hash as usize & (self.computed.len() - 1);
        let known = self.computed[slot];
        if self.is_available(function, known, work, block) && self.reuse(function, known.inst, inst) {
            self.computed[slot].time = self.time;
            function.erase(inst);
            return false;
        }
        let home = if work.is_local { block } else { hoister.hoist(function, inst, block) };
        self.computed[slot] = Computed { inst, block: home, time: self.time };
        home == block
    }

    fn note_effects(&mut self, function: &Function, inst: InstId, block: Rank) {
        let is = |any| self.tables.is(function[inst].opcode, any);
        if is(property::CALL) {
            // Few registers outlast a call, so no move is worth one.
            self.time = self.time.saturating_add(self.move_reach);
            self.state_changed = self.time;
        } else if !is(property::TERMINATOR) && writes(function, inst, PhysReg::EXEC) {
            (self.state_changed, self.exec_changed[block as usize]) = (self.time, self.time);
        } else if !self.is_mode_constant && writes(function, inst, PhysReg::MODE) {
            self.state_changed = self.time;
        }
    }

    #[inline]
    fn work_of(&self, function: &Function, inst: InstId) -> Option<Work> {
        let Inst { opcode, flags, results, .. } = function[inst];
        let properties = self.tables[opcode].properties;
        let is_strict = properties.intersects(property::RAISES_EXCEPTIONS) && !flags.contains(Flags::NO_FP_EXCEPT);
        let is_pinned = properties.intersects(PINNED) || is_strict || flags.contains(Flags::WHOLE_WAVE);
        if is_pinned || function.inputs(inst).is_empty() {
            return None;
        }
        let is_vector = properties.intersects(property::VECTOR_ALU);
        let (mut hasher, mut is_local) = (FxHasher::default(), false);
        opcode.hash(&mut hasher);
        for operand in function.all_operands(inst) {
            match *operand {
                Operand::Reg { reg, .. } if operand.is_def() && self.is_moved_to_phi[reg.index()] => return None,
                Operand::Reg { reg, .. } if operand.is_def() => {
                    is_local |= is_vector && function[reg].bank == Bank::Sgpr && function[reg].uses > 0;
                    function[reg].bank.hash(&mut hasher);
                }
                Operand::Reg { reg, part, .. } => hasher.write_u64(u64::from(reg.0) << 8 | u64::from(part.start)),
                Operand::Imm(value) => hasher.write_i64(value),
                Operand::Phys { reg: PhysReg::SCC, flags, .. } if flags.contains(RegFlags::DEAD) => {}
                Operand::Phys { .. } if operand.is_def() => return None,
                Operand::Phys { reg: PhysReg::EXEC, flags, .. } if is_vector && flags.contains(RegFlags::IMPLICIT) => {}
                Operand::Phys { reg: PhysReg::MODE, .. } => is_local |= !self.is_mode_constant,
                Operand::Phys { .. } => return None,
                _ => operand.hash(&mut hasher),
            }
        }
        (results > 0).then(|| Work { hash: hasher.finish(), is_local })
    }

    #[inline]
    fn is_available(&self, function: &Function, known: Computed, work: Work, block: Rank) -> bool {
        if known.time <= self.exec_changed[known.block as usize] {
            return false;
        }
        if work.is_local {
            return known.block == block && known.time > self.state_changed;
        }
        let is_move = is_move(self.tables, function[known.inst].opcode);
        let is_vector = || function.results(known.inst)[0].reg().is_some_and(|reg| function[reg].bank != Bank::Sgpr);
        self.time - known.time <= if is_move && is_vector() { self.move_reach } else { self.reach }
            && self.cfg.dominates(known.block, block)
            && self.cfg.innermost_left(known.block, block).is_none()
    }

    /// Gives the users of `inst` the results of `earlier`, if the two are the same.
    fn reuse(&self, function: &mut Function, earlier: InstId, inst: InstId) -> bool {
        let (kept, lost) = (function.all_operands(earlier), function.all_operands(inst));
        let common_class = |function: &Function, kept: Operand, lost: Operand| -> Option<ClassId> {
            let (kept, lost) = (&function[kept.whole_reg()?], &function[lost.whole_reg()?]);
            Some(self.tables.meet(kept.class, lost.class))
                .filter(|both| *both != ClassId::NONE && kept.bank == lost.bank)
        };
        let results = usize::from(function[inst].results);
        let is_same = function[earlier].opcode == function[inst].opcode
            && kept.get(results..) == lost.get(results..)
            && (0..results).all(|index| common_class(function, kept[index], lost[index]).is_some());
        if !is_same {
            return false;
        }
        for index in 0..results {
            let (kept, lost) = (function.results(earlier)[index], function.results(inst)[index]);
            if let (Some(new), Some(old), Some(class)) = (kept.reg(), lost.reg(), common_class(function, kept, lost)) {
                function.alias(old, new);
                function[new].class = class;
                if function[new].uses > 0 {
                    function.set_operand(earlier, index, kept.with_flags(kept.flags() - RegFlags::DEAD));
                }
            }
        }
        let flags = function[inst].flags;
        function[earlier].flags &= flags;
        true
    }
}
