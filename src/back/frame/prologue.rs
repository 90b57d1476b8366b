//! Completes the frame after allocation: the accesses of spill slots, and the code at a function's entry and exits.

use std::collections::BTreeMap;

use super::saved::{SavedRegisters, SavedSgpr};
use super::scratch::{Scratch, Slot};
use super::{Pointers, STACK_ALIGN, kernel, within_limit};
use crate::back::physical::scc_liveness;
use crate::engine::{Build, Context, Log, MirBuilder, Refusal};
use crate::mir::{BlockId, Function, InstId, Operand, StackObjectKind, ops};
use crate::tables::builtin::{condition, op, property};
use crate::tables::{Opcode, PhysReg, RegFile};

pub fn run(function: &mut Function, context: Context<'_>, _: &mut Log) -> Result<(), Refusal> {
    let target = context.target;
    let (pointers, scratch) =
        (Pointers::of(&function.info, target), Scratch::new(function.info.scratch_descriptor, target));
    let mut b = MirBuilder::new(function, target);
    if b.f.info.frame.objects.values().any(|object| object.kind == StackObjectKind::SpillSlot) {
        let mut spills = Spills { scratch, origin: pointers.map(|all| all.origin(false)), offsets: BTreeMap::new() };
        context.cfg.order.iter().try_for_each(|block| spills.rewrite_block(&mut b, *block))?;
    }
    let Some(pointers) = pointers else {
        if b.f.info.stack_pointer.is_some() {
            b.f.info.frame.stack_bytes = b.f.info.frame.stack_bytes.next_multiple_of(STACK_ALIGN);
        }
        return at_entry(&mut b, |b| kernel::build_prologue(b, scratch));
    };
    let frame = CallableFrame::new(&mut b, pointers, scratch)?;
    at_entry(&mut b, |b| frame.build_prologue(b))?;
    for &block in &context.cfg.order {
        if let Some(&exit) = b.f[block].insts.last().filter(|last| leaves_to_caller(&b, **last)) {
            b.inherit_from(exit);
            b.at_end_of(block, |b| frame.build_epilogue(b))?;
        }
    }
    Ok(())
}

fn at_entry<T>(b: &mut MirBuilder<'_>, build: impl FnOnce(&mut MirBuilder<'_>) -> T) -> T {
    let entry = b.f.layout[0];
    let insts = b.open_block(entry);
    b.origin = Default::default();
    b.origin.line = b.f[entry].line;
    let outcome = build(b);
    b.out.extend_from_slice(&insts);
    b.close_block(insts);
    outcome
}

/// A return, or a tail call.
fn leaves_to_caller(b: &MirBuilder<'_>, inst: InstId) -> bool {
    let opcode = b.f[inst].opcode;
    opcode == op::SI_RETURN || b.tables[opcode].properties.contains(property::BARRIER | property::MAY_STORE)
}

fn temporary_sgprs(function: &Function) -> Result<PhysReg, Refusal> {
    function.info.registers.temporary_sgprs.ok_or_else(|| Refusal::of_function("its frame needs two free SGPRs"))
}

struct Spills {
    scratch: Scratch,
    origin: Option<PhysReg>,
    /// Of the slots that have been met, by their numbers.
    offsets: BTreeMap<u32, i64>,
}

impl Spills {
    fn rewrite_block(&mut self, b: &mut MirBuilder<'_>, block: BlockId) -> Result<(), Refusal> {
        let is_spill = |opcode: Opcode| matches!(opcode, op::SI_SPILL_V32_SAVE | op::SI_SPILL_V32_RESTORE);
        if !b.f[block].insts.iter().any(|inst| is_spill(b.f[*inst].opcode)) {
            return Ok(());
        }
        let insts = b.open_block(block);
        for (&inst, scc_is_live) in insts.iter().zip(scc_liveness(b.f, &insts)) {
            if is_spill(b.f[inst].opcode) { self.rewrite(b, inst, scc_is_live)? } else { b.place(inst) }
        }
        b.close_block(insts);
        Ok(())
    }

    fn rewrite(&mut self, b: &mut MirBuilder<'_>, inst: InstId, scc_is_live: bool) -> Result<(), Refusal> {
        let &[Operand::Phys { reg, .. }, Operand::Frame { index, .. }, ..] = b.f.all_operands(inst) else {
            return Err(Refusal::at(inst, "a spill takes a physical register and a stack object"));
        };
        if reg.file == RegFile::Agpr && !b.has(condition::UNIFIED_VGPR_FILE) {
            return Err(Refusal::at(inst, "this GPU cannot move an AGPR to or from memory"));
        }
        b.inherit_from(inst);
        let offset = self.offset_of(b.f, index)?;
        let slot = self.reach(b, offset, scc_is_live)?;
        match b.f[inst].opcode {
            op::SI_SPILL_V32_SAVE => self.scratch.store(b, reg.dword(0), slot),
            _ => self.scratch.load(b, reg.dword(0), slot),
        }
        b.f.erase(inst);
        Ok(())
    }

    /// A slot is placed when it is first met, so those of SGPRs, which have become lanes, take no room.
    fn offset_of(&mut self, function: &mut Function, index: u32) -> Result<i64, Refusal> {
        if let Some(known) = self.offsets.get(&index) {
            return Ok(*known);
        }
        let frame = &mut function.info.frame;
        let offset = i64::from(frame.stack_bytes);
        frame.stack_bytes = within_limit(u64::from(frame.stack_bytes) + 4)?;
        frame.objects.entry(index).and_modify(|object| object.offset = offset);
        self.offsets.insert(index, offset);
        Ok(offset)
    }

    fn reach(&self, b: &mut MirBuilder<'_>, offset: i64, scc_is_live: bool) -> Result<Slot, Refusal> {
        let excess = self.scratch.excess(offset);
        if excess == 0 && (self.origin.is_some() || self.scratch.takes_immediate_alone) {
            return Ok(Slot { scalar: self.origin, immediate: offset });
        }
        let temporaries = temporary_sgprs(b.f)?;
        let (scalar, saved_scc, rest) = (temporaries.dword(0), temporaries.dword(1), self.scratch.scaled(excess));
        match self.origin {
            None => b.emit(op::S_MOV_B32, ops![scalar], ops![rest]),
            Some(origin) if !scc_is_live => b.emit(op::S_ADD_I32, ops![scalar], ops![origin, rest]),
            Some(origin) => {
                b.emit(op::S_CSELECT_B32, ops![saved_scc], ops![1, 0]);
                b.emit(op::S_ADD_I32, ops![scalar], ops![origin, rest]);
                b.emit(op::S_CMP_LG_U32, &[], ops![saved_scc, 0]);
            }
        }
        Ok(Slot { scalar: Some(scalar), immediate: offset - excess })
    }
}

struct CallableFrame {
    pointers: Pointers,
    scratch: Scratch,
    saved: SavedRegisters,
    /// Where the saved registers start, from the incoming stack pointer.
    save_area: u32,
    align: u32,
    bytes: u32,
}

type Transfer = fn(Scratch, &mut MirBuilder<'_>, PhysReg, Slot);

impl CallableFrame {
    fn new(b: &mut MirBuilder<'_>, pointers: Pointers, scratch: Scratch) -> Result<CallableFrame, Refusal> {
        let saved = SavedRegisters::of(b.f, pointers, b.target)?;
        let frame = &mut b.f.info.frame;
        let align = within_limit(frame.align())?.max(STACK_ALIGN);
        let save_area = frame.stack_bytes + (align - STACK_ALIGN);
        let end = save_area + saved.stack_bytes();
        frame.stack_bytes = if pointers.frame.is_some() { end.next_multiple_of(STACK_ALIGN) } else { end };
        Ok(CallableFrame { pointers, scratch, saved, save_area, align, bytes: frame.stack_bytes })
    }

    fn build_prologue(&self, b: &mut MirBuilder<'_>) -> Result<(), Refusal> {
        self.transfer_vgprs(b, Scratch::store)?;
        for &SavedSgpr { reg, vgpr, lane } in &self.saved.sgprs {
            b.emit(op::V_WRITELANE_B32, ops![vgpr], ops![reg, lane, vgpr]);
        }
        let Pointers { stack, frame: Some(frame), base, .. } = self.pointers else { return Ok(()) };
        if let Some(base) = base {
            let align = self.scratch.scaled(self.align);
            b.emit(op::S_MOV_B32, ops![base], ops![stack]);
            b.emit(op::S_ADD_I32, ops![frame], ops![stack, align - 1]);
            b.emit(op::S_AND_B32, ops![frame], ops![frame, -align]);
        } else {
            b.emit(op::S_MOV_B32, ops![frame], ops![stack]);
        }
        self.move_stack_pointer(b, self.bytes.into());
        Ok(())
    }

    fn build_epilogue(&self, b: &mut MirBuilder<'_>) -> Result<(), Refusal> {
        if let Some(incoming) = self.pointers.base.or(self.pointers.frame) {
            b.emit(op::S_MOV_B32, ops![self.pointers.stack], ops![incoming]);
        }
        for &SavedSgpr { reg, vgpr, lane } in &self.saved.sgprs {
            b.emit(op::V_READLANE_B32, ops![reg], ops![vgpr, lane]);
        }
        self.transfer_vgprs(b, Scratch::load)
    }

    fn move_stack_pointer(&self, b: &mut MirBuilder<'_>, bytes: i64) {
        if bytes != 0 {
            b.emit(op::S_ADD_I32, ops![self.pointers.stack], ops![self.pointers.stack, self.scratch.scaled(bytes)]);
        }
    }

    /// Stores or loads the saved VGPRs and AGPRs, while the stack pointer has its incoming value.
    fn transfer_vgprs(&self, b: &mut MirBuilder<'_>, transfer: Transfer) -> Result<(), Refusal> {
        let SavedRegisters { inactive_lanes, all_lanes, active_lanes, .. } = &self.saved;
        if self.saved.stack_bytes() == 0 {
            return Ok(());
        }
        // The temporaries hold `exec`, so it is the stack pointer that goes to an area beyond the immediate's reach.
        let is_far = self.scratch.excess((self.save_area + self.saved.stack_bytes()).into()) != 0;
        let detour = if is_far { i64::from(self.save_area) } else { 0 };
        self.move_stack_pointer(b, detour);
        let mut slot = Slot { scalar: Some(self.pointers.stack), immediate: i64::from(self.save_area) - detour };
        let mut transfer_all = |b: &mut MirBuilder<'_>, registers: &[PhysReg]| {
            for &reg in registers {
                transfer(self.scratch, b, reg, slot);
                slot.immediate += 4;
            }
        };
        for (switch, registers) in [(op::S_XOR_SAVEEXEC_MASK, inactive_lanes), (op::S_OR_SAVEEXEC_MASK, all_lanes)] {
            if !registers.is_empty() {
                let saved_exec = b.target.mask(temporary_sgprs(b.f)?);
                b.emit(switch, ops![saved_exec], ops![-1]);
                transfer_all(b, registers);
                b.emit(op::S_MOV_MASK, ops![b.target.mask(PhysReg::EXEC)], ops![saved_exec]);
            }
        }
        transfer_all(b, active_lanes);
        self.move_stack_pointer(b, -detour);
        Ok(())
    }
}
