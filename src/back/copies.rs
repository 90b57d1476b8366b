//! Turns the copies between physical registers into moves, and the spills of SGPRs into accesses to lanes.

use crate::engine::{Build, Context, Log, MirBuilder, Refusal};
use crate::mir::{Flags, Function, InstId, Operand, ops};
use crate::tables::builtin::{condition, op};
use crate::tables::{Opcode, PhysReg, RegFile};

/// The integers that a 64-bit move takes without a literal.
const INLINE: std::ops::RangeInclusive<i64> = -16..=64;

/// One dword that moves.
#[derive(Clone, Copy)]
struct Move {
    to: PhysReg,
    from: Operand,
    flags: Flags,
}

struct Lowering<'a> {
    b: MirBuilder<'a>,
    /// The last move, which the next may make a pair with.
    waiting: Option<Move>,
}

pub fn run(function: &mut Function, context: Context<'_>, _: &mut Log) -> Result<(), Refusal> {
    let mut lowering = Lowering { b: MirBuilder::new(function, context.target), waiting: None };
    for position in 0..lowering.b.f.layout.len() {
        let insts = lowering.b.open_block(lowering.b.f.layout[position]);
        for &inst in &insts {
            lowering.lower(inst)?;
        }
        lowering.flush();
        lowering.b.close_block(insts);
    }
    for object in std::mem::take(&mut function.info.registers.lane_objects) {
        function.info.frame.objects.remove(&object);
    }
    Ok(())
}

fn dword(reg: PhysReg, index: u16) -> PhysReg {
    PhysReg { start: reg.start / 2 * 2 + 2 * index, ..reg.low(32) }
}

/// The aligned pair of these two, if they make one.
fn pair(low: PhysReg, high: PhysReg) -> Option<PhysReg> {
    (low.index().is_multiple_of(2) && high == dword(low, 1)).then(|| low.low(64))
}

impl Lowering<'_> {
    fn lower(&mut self, inst: InstId) -> Result<(), Refusal> {
        let (opcode, flags) = (self.b.f[inst].opcode, self.b.f[inst].flags & Flags::WHOLE_WAVE);
        let through = self.b.f.info.registers.temporary_vgpr;
        match (opcode, self.b.f.all_operands(inst)) {
            (op::COPY, &[Operand::Phys { reg: to, .. }, Operand::Phys { reg: from, .. }, ..]) => {
                if from.is_per_lane() && !to.is_per_lane() {
                    return Err(Refusal::at(inst, "it copies a vector register to a scalar one"));
                }
                self.b.inherit_from(inst);
                self.copy(to, from, flags);
            }
            (op::S_MOV_B32 | op::V_MOV_B32_E32, &[Operand::Phys { reg: to, .. }, from @ Operand::Imm(_), ..]) => {
                self.b.inherit_from(inst);
                self.add(Move { to, from, flags });
            }
            (op::FREEZE, _) => {}
            (op::SI_SPILL_S32_SAVE, &[Operand::Phys { reg, .. }, Operand::Frame { index, .. }, ..]) => {
                let (vgpr, lane) = self.lane_of(inst, index)?;
                self.b.emit(op::V_WRITELANE_B32, ops![vgpr], ops![reg, lane, vgpr]);
            }
            (op::SI_SPILL_S32_RESTORE, &[Operand::Phys { reg, .. }, Operand::Frame { index, .. }, ..]) => {
                let (vgpr, lane) = self.lane_of(inst, index)?;
                self.b.emit(op::V_READLANE_B32, ops![reg], ops![vgpr, lane]);
            }
            (op::SI_SPILL_V32_SAVE | op::SI_SPILL_V32_RESTORE, &[Operand::Phys { reg, .. }, slot, ..])
                if let (RegFile::Agpr, Some(through)) = (reg.file, through) =>
            {
                self.flush();
                if opcode == op::SI_SPILL_V32_SAVE {
                    self.build(op::V_ACCVGPR_READ_B32_E64, through, reg.into(), flags);
                    self.b.emit(opcode, &[], ops![through, slot]);
                } else {
                    self.b.emit(opcode, ops![through], ops![slot]);
                    self.build(op::V_ACCVGPR_WRITE_B32_E64, reg, through.into(), flags);
                }
            }
            _ => {
                self.flush();
                self.b.place(inst);
                return Ok(());
            }
        }
        self.b.f.erase(inst);
        Ok(())
    }

    fn lane_of(&mut self, inst: InstId, object: u32) -> Result<(PhysReg, u32), Refusal> {
        self.flush();
        self.b.inherit_from(inst);
        let (plan, lanes) = (&self.b.f.info.registers, self.b.target.wave_size());
        let slot = object.checked_sub(plan.lane_objects.start);
        let lane = slot.and_then(|slot| Some((*plan.spill_lanes.get((slot / lanes) as usize)?, slot % lanes)));
        lane.ok_or_else(|| Refusal::at(inst, "the allocator has given its slot no lane"))
    }

    fn copy(&mut self, to: PhysReg, from: PhysReg, flags: Flags) {
        let by_width = |reg: PhysReg, narrow, wide| if reg.bits() > 32 { wide } else { narrow };
        if to == PhysReg::SCC {
            self.flush();
            self.b.emit(by_width(from, op::S_CMP_LG_U32, op::S_CMP_LG_U64), &[], ops![from, 0]);
        } else if from == PhysReg::SCC {
            self.flush();
            self.b.emit(by_width(to, op::S_CSELECT_B32, op::S_CSELECT_B64), ops![to], ops![1, 0]);
        } else {
            let count = to.bits().min(from.bits()).div_ceil(32) as u16;
            let overwrites_source = to.overlaps(from) && to.start > from.start;
            for index in (0..count).map(|index| if overwrites_source { count - 1 - index } else { index }) {
                self.add(Move { to: dword(to, index), from: dword(from, index).into(), flags });
            }
        }
    }

    fn add(&mut self, next: Move) {
        if next.from.phys() == Some(next.to) {
            return;
        }
        let is_independent = |last: &Move| last.flags == next.flags && next.from.phys() != Some(last.to);
        let joined = |last: Move| self.joined(last, next).or_else(|| self.joined(next, last));
        match self.waiting.filter(is_independent).and_then(joined) {
            Some((opcode, both)) => {
                self.waiting = None;
                self.build(opcode, both.to, both.from, both.flags);
            }
            None => {
                self.flush();
                self.waiting = Some(next);
            }
        }
    }

    fn joined(&self, low: Move, high: Move) -> Option<(Opcode, Move)> {
        let to = pair(low.to, high.to)?;
        let from: Operand = match (low.from, high.from) {
            (Operand::Imm(low), Operand::Imm(high)) if INLINE.contains(&low) && high == low >> 32 => low.into(),
            (low, high) => pair(low.phys()?, high.phys()?).filter(|from| from.file != RegFile::Agpr)?.into(),
        };
        let opcode = match to.file {
            RegFile::Vgpr => Some(op::V_MOV_B64_E32).filter(|wide| self.b.has(self.b.tables[*wide].needs)),
            RegFile::Agpr => None,
            _ => Some(op::S_MOV_B64),
        };
        Some((opcode?, Move { to, from, ..low }))
    }

    fn flush(&mut self) {
        let Some(Move { to, mut from, flags }) = self.waiting.take() else { return };
        let source = from.phys().map(|from| from.file);
        let opcode = match (to.file, source, self.b.f.info.registers.temporary_vgpr) {
            (RegFile::Agpr, Some(RegFile::Agpr), _) if self.b.has(condition::COPIES_AGPRS) => op::V_ACCVGPR_MOV_B32,
            (RegFile::Agpr, Some(RegFile::Vgpr), _) | (RegFile::Agpr, _, None) => op::V_ACCVGPR_WRITE_B32_E64,
            (RegFile::Agpr, _, Some(through)) => {
                self.waiting = Some(Move { to: through, from, flags });
                self.flush();
                from = through.into();
                op::V_ACCVGPR_WRITE_B32_E64
            }
            (RegFile::Vgpr, Some(RegFile::Agpr), _) => op::V_ACCVGPR_READ_B32_E64,
            (RegFile::Vgpr, ..) => op::V_MOV_B32_E32,
            _ => op::S_MOV_B32,
        };
        self.build(opcode, to, from, flags);
    }

    fn build(&mut self, opcode: Opcode, to: PhysReg, from: Operand, flags: Flags) {
        let inst = self.b.create(opcode, ops![to], &[from]);
        self.b.f[inst].flags |= flags;
        self.b.place(inst);
    }
}
