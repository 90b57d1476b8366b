//! Finds the instructions that must run in all lanes, and separates their values from all others.
//!
//! A whole-wave instruction overwrites the lanes that have left a loop, too. So only other such instructions read its
//! result, and ordinary ones get a copy that is made under `exec`.

use slotmap::SecondaryMap;
use smallvec::SmallVec;

use crate::analysis::Cfg;
use crate::back::physical::{reads, writes};
use crate::engine::{Build, Context, Log, MirBuilder, Refusal, remove_dead};
use crate::mir::{BlockId, Flags, Function, InstId, Operand, VReg, ops};
use crate::tables::builtin::{class, op, property};
use crate::tables::{Bank, ClassId, Opcode, PhysReg, SubReg, Tables};

/// The positions of V_SET_INACTIVE_B32's two sources.
const ACTIVE: usize = 2;
const INACTIVE: usize = 4;

type Marks = SecondaryMap<InstId, ()>;

pub fn run(function: &mut Function, context: Context<'_>, _: &mut Log) -> Result<(), Refusal> {
    if !function.insts.values().any(|inst| matches!(inst.opcode, op::STRICT_WWM | op::V_SET_INACTIVE_B32)) {
        return Ok(());
    }
    let marks = find(function, context.target.tables, context.cfg);
    let mut b = MirBuilder::new(function, context.target);
    let mut twins = vec![None; b.f.regs.len()];
    for inst in marks.keys() {
        for index in 0..b.f.results(inst).len() {
            if let Some(result) = b.result(inst, index).filter(|_| depends_on_exec(&b, inst, index)) {
                twins[result.index()] = Some(b.new_in_class_of(result));
            }
        }
    }
    let separator = Separator { marks, twins };
    context.cfg.order.iter().for_each(|block| separator.rewrite_block(&mut b, *block));
    remove_dead(function, context.target.tables);
    Ok(())
}

/// The instructions that a `STRICT_WWM` depends on.
fn find(function: &Function, tables: &Tables, cfg: &Cfg) -> Marks {
    let positions: SecondaryMap<InstId, usize> =
        function.blocks.values().flat_map(|block| block.insts.iter().copied().zip(0..)).collect();
    let source = |inst: InstId, operand: &Operand| match operand.phys() {
        Some(reg @ (PhysReg::SCC | PhysReg::M0)) if !operand.is_def() => {
            let earlier = &function[function[inst].block].insts[..positions[inst]];
            earlier.iter().copied().rfind(|earlier| writes(function, *earlier, reg))
        }
        _ => function.def_of(operand.used_reg()?),
    };
    let roots = function.all_insts().filter(|inst| function[*inst].opcode == op::STRICT_WWM);
    let mut pending: Vec<InstId> = roots.filter_map(|root| source(root, function.inputs(root).first()?)).collect();
    let mut marks = Marks::new();
    while let Some(inst) = pending.pop() {
        if may_run_in_all_lanes(function, tables, cfg, inst) && marks.insert(inst, ()).is_none() {
            let operands = match function.all_operands(inst) {
                all if function[inst].opcode == op::V_SET_INACTIVE_B32 => &all[INACTIVE..=INACTIVE],
                all => all,
            };
            pending.extend(operands.iter().filter_map(|operand| source(inst, operand)));
        }
    }
    marks
}

/// The others' results are read as they are, with whatever their inactive lanes hold.
fn may_run_in_all_lanes(function: &Function, tables: &Tables, cfg: &Cfg, inst: InstId) -> bool {
    match function[inst].opcode {
        op::IMPLICIT_DEF => false,
        op::PHI => !gathers_lanes(function, tables, cfg, function[inst].block),
        opcode => {
            !tables.is(opcode, property::SIDE_EFFECTS | property::MAY_STORE | property::CHANGES_EXEC)
                && function.memory_of(inst).iter().all(|memory| memory.is_simple())
        }
    }
}

/// Whether lanes may come to the block by different edges, or at different times.
fn gathers_lanes(function: &Function, tables: &Tables, cfg: &Cfg, block: BlockId) -> bool {
    let predecessors = cfg.predecessors.of(cfg.rank(function, block)).iter();
    let mut endings = predecessors.flat_map(|from| function[cfg.order[*from as usize]].insts.iter().rev().take(2));
    endings.any(|inst| tables.is(function[*inst].opcode, property::DIVERGENT_BRANCH))
}

fn bank_of(b: &MirBuilder<'_>, reg: VReg) -> Bank {
    b.tables.bank_of(b.f[reg].class, b.f[reg].ty)
}

/// A VGPR does, and the lane mask of a vector instruction, which ordinary code takes to be zero in inactive lanes.
fn depends_on_exec(b: &MirBuilder<'_>, inst: InstId, index: usize) -> bool {
    let declared = b.tables.operands_of(b.f[inst].opcode).get(index);
    declared.is_some_and(|result| result.role().is_lane_mask())
        || b.result(inst, index).is_some_and(|result| bank_of(b, result) == Bank::Vgpr)
}

struct Separator {
    marks: Marks,
    /// By register: the one that has its value in all lanes.
    twins: Vec<Option<VReg>>,
}

impl Separator {
    fn twin_of(&self, operand: Operand) -> Option<VReg> {
        *self.twins.get(operand.reg()?.index())?
    }

    fn in_all_lanes(&self, operand: Operand) -> Operand {
        self.twin_of(operand).map_or(operand, |twin| operand.with_reg(twin))
    }

    fn rewrite_block(&self, b: &mut MirBuilder<'_>, block: BlockId) {
        let insts = b.open_block(block);
        let mut active_lanes = None;
        for &inst in &insts {
            b.inherit_from(inst);
            // Read ahead of a run, `exec` does not break it in two.
            if writes(b.f, inst, PhysReg::EXEC) {
                active_lanes = None;
            } else if self.marks.contains_key(inst) && active_lanes.is_none() {
                let exec = b.target.mask(PhysReg::EXEC);
                active_lanes = Some(b.build_in(op::S_MOV_MASK, class::LANE_MASK_NOT_EXEC, ops![exec]));
            }
            let operands: SmallVec<[Operand; 8]> = b.f.all_operands(inst).into();
            match (b.f[inst].opcode, self.marks.contains_key(inst), &operands[..]) {
                (op::V_SET_INACTIVE_B32, false, _) => {
                    b.emit(op::V_MOV_B32_E32, &operands[..1], &[operands[ACTIVE]]);
                }
                (op::V_SET_INACTIVE_B32, true, _) if let Some(lanes) = active_lanes => {
                    self.set_inactive(b, &operands, lanes)
                }
                (op::STRICT_WWM, false, &[result, source, ..]) => b.emit(op::COPY, &[result], &[source]),
                (op::STRICT_WWM | op::COPY, true, &[result, source, ..]) => self.copy(b, result, source),
                (_, true, _) => {
                    self.flag(b, inst, &operands);
                    continue;
                }
                (_, false, _) => {
                    b.place(inst);
                    continue;
                }
            }
            b.f.erase(inst);
            self.copy_to_active_lanes(b, operands[0]);
        }
        b.close_block(insts);
    }

    fn flag(&self, b: &mut MirBuilder<'_>, inst: InstId, operands: &[Operand]) {
        for (index, operand) in operands.iter().enumerate() {
            b.f.set_operand(inst, index, self.in_all_lanes(*operand));
        }
        let results = &operands[..b.f[inst].results.into()];
        if reads(b.f, inst, PhysReg::EXEC) || results.iter().any(|result| self.twin_of(*result).is_some()) {
            b.f[inst].flags |= Flags::WHOLE_WAVE;
        }
        b.place(inst);
        results.iter().for_each(|result| self.copy_to_active_lanes(b, *result));
    }

    fn set_inactive(&self, b: &mut MirBuilder<'_>, operands: &[Operand], active_lanes: VReg) {
        // The mask takes all the room that some GPUs have for scalar inputs.
        let active = in_vgpr(b, operands[ACTIVE], Flags::empty());
        let inactive = in_vgpr(b, self.in_all_lanes(operands[INACTIVE]), Flags::WHOLE_WAVE);
        let inputs = ops![operands[INACTIVE - 1], inactive, operands[ACTIVE - 1], active, active_lanes];
        emit_with(b, Flags::WHOLE_WAVE, op::V_CNDMASK_B32_E64, self.in_all_lanes(operands[0]), inputs);
    }

    /// The allocator would make the moves of a copy into a VGPR under `exec`.
    fn copy(&self, b: &mut MirBuilder<'_>, result: Operand, source: Operand) {
        let mut source = self.in_all_lanes(source);
        let is_lowered =
            |twin: &VReg| bank_of(b, *twin) == Bank::Vgpr && source.phys().is_none_or(PhysReg::is_per_lane);
        match self.twin_of(result).filter(is_lowered) {
            Some(twin) => {
                if source.phys().is_some() {
                    source = b.build_in(op::COPY, b.f[twin].class, &[source]).into();
                }
                move_dwords(b, twin, source, Flags::WHOLE_WAVE);
            }
            None => b.emit(op::COPY, &[self.in_all_lanes(result)], &[source]),
        }
    }

    /// Defines a register again whose instruction now defines its twin.
    fn copy_to_active_lanes(&self, b: &mut MirBuilder<'_>, result: Operand) {
        let Some((result, twin)) = result.reg().zip(self.twin_of(result)) else { return };
        match bank_of(b, result) {
            Bank::Vgpr => move_dwords(b, result, twin.into(), Flags::empty()),
            _ => b.emit(op::S_AND_MASK, ops![result], ops![twin, b.target.mask(PhysReg::EXEC)]),
        }
    }
}

fn emit_with(b: &mut MirBuilder<'_>, flags: Flags, opcode: Opcode, result: Operand, inputs: &[Operand]) {
    let inst = b.create(opcode, &[result], inputs);
    b.f[inst].flags |= flags;
    b.place(inst);
}

fn move_into(b: &mut MirBuilder<'_>, class: ClassId, source: Operand, flags: Flags) -> Operand {
    let result = b.new_in(class).into();
    emit_with(b, flags, op::V_MOV_B32_E32, result, &[source]);
    result
}

fn in_vgpr(b: &mut MirBuilder<'_>, value: Operand, flags: Flags) -> Operand {
    let is_there = value.reg().is_some_and(|reg| bank_of(b, reg) == Bank::Vgpr);
    if is_there { value } else { move_into(b, class::VGPR_32, value, flags) }
}

fn move_dwords(b: &mut MirBuilder<'_>, result: VReg, source: Operand, flags: Flags) {
    let bits = u32::from(b.tables[b.f[result].class].bits);
    match (bits, source) {
        (16, _) => emit_with(b, flags, op::V_MOV_B16_T16_E64, result.into(), ops![0, source]),
        (33.., Operand::Reg { reg, part, .. }) => {
            let mut inputs: SmallVec<[Operand; 8]> = SmallVec::new();
            for offset in (0..bits).step_by(32) {
                let dword = Operand::part_of(reg, SubReg::dwords(part.offset() + offset, 32));
                inputs.extend([move_into(b, class::VGPR_32, dword, flags), SubReg::dwords(offset, 32).into()]);
            }
            emit_with(b, flags, op::REG_SEQUENCE, result.into(), &inputs);
        }
        _ => emit_with(b, flags, op::V_MOV_B32_E32, result.into(), &[source]),
    }
}
