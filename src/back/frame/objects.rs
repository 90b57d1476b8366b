//! Gives each stack object its offset, and puts that in the place of its frame index.

use std::collections::BTreeSet;

use smallvec::SmallVec;

use super::scratch::Scratch;
use super::{Pointers, saved, within_limit};
use crate::back::physical::scc_liveness;
use crate::engine::{Build, Context, Log, MirBuilder, Refusal, remove_dead};
use crate::mir::{BlockId, CallingConvention, Flags, Function, InstId, Operand, SpecialArgument, VReg, ops};
use crate::tables::builtin::{class, condition, constant, op, operand};
use crate::tables::{Bank, Opcode, OperandName, PhysReg};
use crate::target::Subtarget;

pub fn run(function: &mut Function, context: Context<'_>, _: &mut Log) -> Result<(), Refusal> {
    let target = context.target;
    choose_registers(function, target)?;
    let frame = &function.info.frame;
    if frame.is_empty() && !frame.has_calls && !frame.has_tail_call && !has_placeholder(function) {
        function.info.frame.stack_bytes = within_limit(function.info.stack_argument_bytes.into())?;
        return Ok(());
    }
    place_objects(function)?;
    replace_placeholders(function, target)?;
    let rewriter = FrameIndices {
        pointers: Pointers::of(&function.info, target),
        scratch: Scratch::new(function.info.scratch_descriptor, target),
    };
    let mut b = MirBuilder::new(function, target);
    context.cfg.order.iter().for_each(|block| rewriter.rewrite_block(&mut b, *block));
    remove_dead(function, target.tables);
    Ok(())
}

fn choose_registers(function: &mut Function, target: &Subtarget<'_>) -> Result<(), Refusal> {
    if let Some(pointers) = Pointers::of(&function.info, target).filter(|_| !function.info.convention.is_shader()) {
        saved::reserve_lanes(function, pointers, target);
        function.info.registers.reserved.extend(pointers.base);
        // No block lists it.
        function.info.ignores_liveness |= pointers.base.is_some();
        return Ok(());
    }
    let info = &mut function.info;
    if info.convention != CallingConvention::Kernel {
        return Err(Refusal::of_function("it is a graphics shader, and the back end compiles only compute code"));
    }
    // Whether the allocator will spill is not known yet.
    if !target.has(condition::USES_FLAT_SCRATCH) {
        info.scratch_descriptor = info.arguments.register(SpecialArgument::PrivateSegmentBuffer);
    }
    if info.frame.has_calls || info.frame.is_dynamic() {
        info.stack_pointer = stack_pointer_of_callees(target);
    }
    Ok(())
}

fn stack_pointer_of_callees(target: &Subtarget<'_>) -> Option<PhysReg> {
    CallingConvention::Function.row(target.tables).stack_pointer.fixed()
}

fn is_placeholder(operand: &Operand) -> bool {
    matches!(operand.phys(), Some(PhysReg::STACK_POINTER | PhysReg::SCRATCH_DESCRIPTOR))
}

/// Only a copy may name one.
fn has_placeholder(function: &Function) -> bool {
    let mut copies = function.insts.values().filter(|inst| inst.opcode == op::COPY);
    copies.any(|copy| copy.operands.of(&function.operands).iter().any(is_placeholder))
}

fn replace_placeholders(function: &mut Function, target: &Subtarget<'_>) -> Result<(), Refusal> {
    let info = &mut function.info;
    for operand in function.operands.iter_mut().filter(|operand| is_placeholder(operand)) {
        let chosen = if operand.phys() == Some(PhysReg::STACK_POINTER) {
            info.stack_pointer = info.stack_pointer.or(stack_pointer_of_callees(target));
            info.stack_pointer
        } else {
            info.scratch_descriptor
        };
        let chosen = chosen.ok_or_else(super::kernel::no_descriptor)?;
        *operand = Operand::from(chosen).with_flags(operand.flags());
    }
    Ok(())
}

/// Small objects come first, where an immediate reaches them. One that nothing names takes no room.
fn place_objects(function: &mut Function) -> Result<(), Refusal> {
    let named = |operand: &Operand| match *operand {
        Operand::Frame { is_fixed: false, index, .. } => Some(index),
        _ => None,
    };
    let operands = function.insts.values().flat_map(|inst| inst.operands.of(&function.operands));
    let used: BTreeSet<u32> = operands.filter_map(named).collect();
    let frame = &mut function.info.frame;
    let argument_ends = frame.fixed.values().map(|object| object.bytes.saturating_add_signed(object.offset));
    let mut end = within_limit(argument_ends.fold(function.info.stack_argument_bytes.into(), u64::max))?;
    let mut objects: Vec<_> = frame.objects.iter_mut().filter(|(index, _)| used.contains(index)).collect();
    objects.sort_by_key(|(_, object)| object.bytes);
    for (_, object) in objects {
        let start = u64::from(end).next_multiple_of(within_limit(object.align.max(1))?.into());
        object.offset = start as i64;
        end = within_limit(start.saturating_add(object.bytes))?;
    }
    within_limit(frame.align())?;
    frame.stack_bytes = end.next_multiple_of(4);
    Ok(())
}

/// A place in the frame. A kernel needs no register for it.
#[derive(Clone, Copy)]
struct Place {
    origin: Option<PhysReg>,
    offset: i64,
}

struct FrameIndices {
    pointers: Option<Pointers>,
    scratch: Scratch,
}

impl FrameIndices {
    fn rewrite_block(&self, b: &mut MirBuilder<'_>, block: BlockId) {
        let insts = b.open_block(block);
        let scc_is_live = scc_liveness(b.f, &insts);
        for (&inst, scc_is_live) in insts.iter().zip(scc_is_live) {
            b.inherit_from(inst);
            use_descriptor_itself(b, inst);
            if is_idle(b.f, inst) {
                b.f.erase(inst);
                continue;
            }
            let mut inst = inst;
            while let Some((index, place)) = self.frame_index_in(b.f, inst) {
                let saved = (scc_is_live && place.origin.is_some())
                    .then(|| b.build_in(op::COPY, class::SREG_32, ops![PhysReg::SCC]));
                inst = self.fold_into_access(b, inst, index, place).unwrap_or_else(|| {
                    self.substitute_address(b, inst, index, place);
                    inst
                });
                saved.into_iter().for_each(|saved| b.emit(op::COPY, ops![PhysReg::SCC], ops![saved]));
            }
            b.place(inst);
        }
        b.close_block(insts);
    }

    fn frame_index_in(&self, function: &Function, inst: InstId) -> Option<(usize, Place)> {
        function.all_operands(inst).iter().enumerate().find_map(|(position, operand)| {
            let Operand::Frame { is_fixed, index, .. } = *operand else { return None };
            let offset = function.info.frame.object(is_fixed, index)?.offset;
            Some((position, Place { origin: self.pointers.map(|pointers| pointers.origin(is_fixed)), offset }))
        })
    }

    /// Makes an access take the place as its scalar and its immediate. Gives the instruction that replaces it.
    fn fold_into_access(&self, b: &mut MirBuilder<'_>, inst: InstId, index: usize, place: Place) -> Option<InstId> {
        let (opcode, operands) = (b.f[inst].opcode, b.f.all_operands(inst));
        let named = |name: OperandName| operands.get(position_of(b, opcode, name)?).copied();
        let offset = named(operand::OFFSET)?.int()?.checked_add(place.offset).filter(|offset| *offset >= 0)?;
        let excess = self.scratch.excess(offset);
        let variant = |without: i64| b.target.variant(opcode, i64::from(b.tables[opcode].key) & !without);
        let (opcode, scalar_name) = match b.tables.operands_of(opcode).get(index)?.name {
            operand::VADDR if named(operand::SOFFSET) == Some(Operand::Imm(0)) => {
                (variant(constant::BUFFER_OFFSET_KEY)?, operand::SOFFSET)
            }
            operand::SADDR if place.origin.is_none() && excess == 0 => {
                (variant(constant::FLAT_SADDR_KEY).unwrap_or(opcode), operand::SADDR)
            }
            operand::SADDR => (opcode, operand::SADDR),
            _ => return None,
        };
        let rest = self.scratch.scaled(excess);
        let scalar: Operand = match place.origin {
            Some(origin) if rest == 0 => origin.into(),
            Some(origin) => b.build_in(op::S_ADD_I32, class::SREG_32_XEXEC_HI, ops![origin, rest]).into(),
            None if rest == 0 && (scalar_name == operand::SOFFSET || opcode != b.f[inst].opcode) => 0.into(),
            None => b.build_in(op::S_MOV_B32, class::SREG_32_XEXEC_HI, ops![rest]).into(),
        };
        Some(rebuilt(b, inst, opcode, &[(scalar_name, scalar), (operand::OFFSET, (offset - excess).into())]))
    }

    /// Gives an operand the place's address, as a lane sees it.
    fn substitute_address(&self, b: &mut MirBuilder<'_>, inst: InstId, index: usize, place: Place) {
        let opcode = b.f[inst].opcode;
        if place.origin.is_none() && matches!(opcode, op::S_MOV_B32 | op::V_MOV_B32_E32) {
            return b.f.set_operand(inst, index, place.offset.into());
        }
        let mut address = self.lane_address(b, place);
        let wanted = b.tables.operands_of(opcode).get(index).and_then(|operand| operand.role().class());
        if wanted.is_some_and(|class| b.tables[class].banks & Bank::Sgpr.bit() == 0) {
            address = b.build_in(op::V_MOV_B32_E32, class::VGPR_32, ops![address]);
        }
        b.f.set_operand(inst, index, address.into());
        if opcode == op::S_MOV_B32 {
            let result = b.f.results(inst).first().and_then(|result| result.reg());
            b.f[inst].opcode = op::COPY;
            result.into_iter().for_each(|result| b.f[result].def_opcode = op::COPY);
        }
    }

    fn lane_address(&self, b: &mut MirBuilder<'_>, place: Place) -> VReg {
        let class = class::SREG_32_XEXEC_HI;
        let Some(origin) = place.origin else { return b.build_in(op::S_MOV_B32, class, ops![place.offset]) };
        match (self.scratch.shift, place.offset) {
            (0, 0) => b.build_in(op::S_MOV_B32, class, ops![origin]),
            (0, offset) => b.build_in(op::S_ADD_I32, class, ops![origin, offset]),
            (shift, 0) => b.build_in(op::S_LSHR_B32, class, ops![origin, shift]),
            (shift, offset) => {
                let start = b.build_in(op::S_LSHR_B32, class, ops![origin, shift]);
                b.build_in(op::S_ADD_I32, class, ops![start, offset])
            }
        }
    }
}

fn position_of(b: &MirBuilder<'_>, opcode: Opcode, name: OperandName) -> Option<usize> {
    b.tables.operands_of(opcode).iter().position(|operand| operand.name == name)
}

/// Replaces `inst` with `opcode` on the operands of the same names, but for those that `changes` gives.
fn rebuilt(b: &mut MirBuilder<'_>, inst: InstId, opcode: Opcode, changes: &[(OperandName, Operand)]) -> InstId {
    let value = |name: OperandName| {
        let changed = changes.iter().find(|(own, _)| *own == name).map(|(_, value)| *value);
        changed.or_else(|| b.f.all_operands(inst).get(position_of(b, b.f[inst].opcode, name)?).copied())
    };
    let operands: SmallVec<[Operand; 8]> =
        b.tables.operands_of(opcode).iter().map_while(|operand| value(operand.name)).collect();
    let (results, inputs) = operands.split_at(operands.len().min(b.tables[opcode].results.into()));
    let new = b.create(opcode, results, inputs);
    b.f[new].flags = b.f[inst].flags & Flags::ALL_WORDS;
    b.f.erase(inst);
    new
}

/// The scratch descriptor never changes, so its users need no copy of it.
fn use_descriptor_itself(b: &mut MirBuilder<'_>, inst: InstId) {
    let Some(descriptor) = b.f.info.scratch_descriptor else { return };
    let opcode = b.f[inst].opcode;
    let index = if opcode == op::COPY { Some(1) } else { position_of(b, opcode, operand::SRSRC) };
    let copy = index.and_then(|index| b.f.def_of(b.f.all_operands(inst).get(index)?.whole_reg()?));
    let copies_descriptor =
        |copy: InstId| b.f[copy].opcode == op::COPY && b.f.inputs(copy)[0].phys() == Some(descriptor);
    if let Some(index) = index.filter(|_| copy.is_some_and(copies_descriptor)) {
        b.f.set_operand(inst, index, descriptor.into());
    }
}

/// A call's arguments lie beyond the stack pointer, which need not move for them.
fn is_idle(function: &Function, inst: InstId) -> bool {
    match (function[inst].opcode, function.all_operands(inst)) {
        (op::ADJCALLSTACKUP | op::ADJCALLSTACKDOWN, _) => true,
        (op::COPY, [to, from]) => to.phys().is_some() && to.phys() == from.phys(),
        _ => false,
    }
}
