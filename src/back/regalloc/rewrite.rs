//! Writes the registers into the instructions, and builds the moves and spills.

use slotmap::SecondaryMap;

use super::Problem;
use super::assignment::{Edit, Place, Store, Transfer};
use super::code::{Constraints, Position};
use super::files::Files;
use super::set::{Register, physical};
use crate::back::values::{File, Value};
use crate::engine::{Build, MirBuilder};
use crate::mir::{Flags, Function, InstId, Operand, RegFlags, StackObject, StackObjectKind, VReg, ops};
use crate::tables::PhysReg;
use crate::tables::builtin::op;
use crate::target::Subtarget;

struct Rewriter<'a> {
    b: MirBuilder<'a>,
    files: &'a Files,
    /// By slot, a stack object or an AGPR.
    scalar_slots: Vec<Operand>,
    vector_slots: Vec<Operand>,
}

pub fn rewrite<'a>(function: &'a mut Function, target: &'a Subtarget<'a>, problem: &mut Problem<'_>, files: &'a Files) {
    let mut new_slot =
        || function.add_stack_object(StackObject { kind: StackObjectKind::SpillSlot, ..StackObject::new(4, 4) });
    let scalar_slots: Vec<Operand> = (0..files.scalar_slots.count).map(|_| new_slot()).collect();
    let agpr = |slot: u32| files.spill_agprs.get(slot as usize).map(|agpr| physical(File::Agpr, *agpr, 1).into());
    let vector_slots = (0..files.vector_slots.count).map(|slot| agpr(slot).unwrap_or_else(&mut new_slot)).collect();
    let mut rewriter = Rewriter { b: MirBuilder::new(function, target), files, scalar_slots, vector_slots };
    rewriter.write_operands(problem);
    rewriter.rebuild_blocks(problem);
    rewriter.fill_edges(problem);
    function.regs.clear();
    function.info.live_ins.iter_mut().for_each(|live_in| live_in.value = None);
}

/// The stores of the values that are spilled where they are defined.
fn stores(Problem { code, ranges, out, .. }: &Problem<'_>) -> Vec<Edit<Position>> {
    let store = |value: Value| {
        let (whereabouts, info, from) = (out.values[value.index()], code.values[value], ranges[value].from);
        let home = whereabouts.home.filter(|_| whereabouts.store == Store::AtDefinition)?;
        let is_phi =
            !code.slots_at(from).iter().any(|slot| slot.is(Constraints::DEF) && code.values_of(slot).contains(&value));
        let at = match (is_phi, info.file) {
            (false, _) => from + 1,
            (true, File::Sgpr) => from,
            (true, _) => code.blocks[info.block as usize].body,
        };
        Some(Edit {
            at,
            file: info.file,
            transfer: Transfer::Copy { to: Place::Memory(value), from: Place::Register(home.into()) },
        })
    };
    out.evictions.iter().filter_map(|eviction| store(eviction.value)).collect()
}

impl Rewriter<'_> {
    fn register(&self, file: File, first: Register, dwords: u32) -> PhysReg {
        physical(file, if file == File::WholeWave { first + self.files.whole_wave_offset } else { first }, dwords)
    }

    fn write_operands(&mut self, problem: &Problem<'_>) {
        let steps = problem.code.steps.iter();
        for (step, slot) in
            steps.flat_map(|step| step.slots.of(&problem.code.slots).iter().map(move |slot| (step, slot)))
        {
            let Some(index) = slot.operand else { continue };
            let mut reg = self.register(slot.file, slot.register, slot.len.into());
            // An SGPR has no halves of its own, and a 16-bit instruction reads its low one.
            if slot.is(Constraints::LOW_HALF | Constraints::HIGH_HALF) && slot.file != File::Sgpr {
                reg = PhysReg { start: reg.start + u16::from(slot.is(Constraints::HIGH_HALF)), ..reg.low(16) };
            }
            if let (Operand::Reg { reg: tuple, flags, .. }, Some(inst)) = (self.b.f.operands[index as usize], step.inst)
                && flags.contains(RegFlags::IMPLICIT)
            {
                self.write_parts(inst, tuple, reg);
            }
            let operand = &mut self.b.f.operands[index as usize];
            let tied = if let Operand::Reg { tied, .. } = *operand { tied } else { 0 };
            *operand = Operand::Phys { reg, flags: operand.flags() - RegFlags::KILLED - RegFlags::DEAD, tied };
            if slot.is(Constraints::DEF) && slot.dying.count_ones() == u32::from(slot.len) {
                *operand = operand.with_flags(operand.flags() | RegFlags::DEAD);
            }
        }
    }

    /// Writes the operands that name a part of an implicit tuple, which have no slots of their own.
    fn write_parts(&mut self, inst: InstId, tuple: VReg, place: PhysReg) {
        let operands = self.b.f[inst].operands.range();
        for operand in &mut self.b.f.operands[operands] {
            if let Operand::Reg { reg, part, .. } = *operand
                && reg == tuple
                && !part.is_whole()
            {
                *operand = PhysReg { start: place.start + u16::from(part.start), halves: part.halves, ..place }.into();
            }
        }
    }

    fn rebuild_blocks(&mut self, problem: &mut Problem<'_>) {
        let mut edits = stores(problem);
        edits.append(&mut problem.out.edits);
        edits.sort_by_key(|edit| edit.at);
        let mut edits = edits.into_iter().peekable();
        let mut is_kept = SecondaryMap::with_capacity(self.b.f.insts.capacity());
        for (block, id) in problem.code.blocks.iter().zip(&problem.cfg.order) {
            let storage = self.b.open_block(*id);
            for position in block.steps.clone() {
                let inst = problem.code.steps[position as usize].inst;
                while let Some(edit) = edits.next_if(|edit| edit.at == position) {
                    inst.or(block.terminators.first().copied()).into_iter().for_each(|inst| self.b.inherit_from(inst));
                    self.build(edit.file, edit.transfer);
                }
                self.b.out.extend(inst);
            }
            self.b.out.extend_from_slice(&block.terminators);
            self.b.out.iter().for_each(|inst| _ = is_kept.insert(*inst, ()));
            self.b.close_block(storage);
        }
        self.b.f.insts.retain(|inst, _| is_kept.contains_key(inst));
    }

    fn fill_edges(&mut self, problem: &mut Problem<'_>) {
        problem.out.edge_edits.sort_by_key(|edit| edit.at);
        for edits in problem.out.edge_edits.chunk_by(|a, b| a.at == b.at) {
            let [from, to] = [edits[0].at.from, edits[0].at.to].map(|rank| problem.cfg.order[rank as usize]);
            let block = self.b.f.split_edge(from, to);
            let storage = self.b.open_block(block);
            self.b.origin.line = self.b.f[to].line;
            edits.iter().for_each(|edit| self.build(edit.file, edit.transfer));
            self.b.close_block(storage);
        }
        if !problem.out.edge_edits.is_empty() {
            self.b.f.finish_layout(self.b.tables);
        }
    }

    fn operand(&self, file: File, place: Place) -> Operand {
        match (place, file) {
            (Place::Register(register), _) => self.register(file, register, 1).into(),
            (Place::Constant(number), _) => number.into(),
            (_, File::Sgpr) => self.scalar_slots[self.files.scalar_slots.numbers[&place] as usize],
            _ => self.vector_slots[self.files.vector_slots.numbers[&place] as usize],
        }
    }

    fn build(&mut self, file: File, transfer: Transfer) {
        self.b.origin.memory = Default::default();
        let [save, restore] = match file {
            File::Sgpr => [op::SI_SPILL_S32_SAVE, op::SI_SPILL_S32_RESTORE],
            _ => [op::SI_SPILL_V32_SAVE, op::SI_SPILL_V32_RESTORE],
        };
        let inst = match transfer {
            Transfer::Swap(a, b) => {
                let [a, b] = [a, b].map(|register| self.register(file, register, 1));
                self.b.create(op::V_SWAP_B32, ops![a, b], ops![b, a])
            }
            Transfer::Copy { to, from } => match [to, from].map(|place| self.operand(file, place)) {
                [slot @ Operand::Frame { .. }, reg] => self.b.create(save, &[], &[reg, slot]),
                [reg, slot @ Operand::Frame { .. }] => self.b.create(restore, &[reg], &[slot]),
                [reg, number @ Operand::Imm(_)] => self.b.create(super::constant_move(file), &[reg], &[number]),
                [to, from] => self.b.create(op::COPY, &[to], &[from]),
            },
        };
        self.b.f[inst].flags.set(Flags::WHOLE_WAVE, file == File::WholeWave);
        self.b.place(inst);
    }
}
