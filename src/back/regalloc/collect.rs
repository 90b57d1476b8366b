//! Turns a function into the allocator's steps.

use std::iter::Peekable;

use smallvec::SmallVec;

use super::code::{Block, Code, Constraints, PhiInput, Position, Slot, Step};
use super::operands::FixedValues;
use super::set::RegisterSet;
use crate::analysis::{Cfg, Groups, Rank};
use crate::back::physical::writes;
use crate::back::values::{Dword, File, Move, Value, Values, bits_of, is_transparent};
use crate::engine::{Build, MirBuilder, Refusal};
use crate::mir::{Flags, Function, InstId, Operand, ops};
use crate::tables::builtin::{op, property};
use crate::tables::{PhysReg, Span};
use crate::target::Subtarget;

pub struct Collector<'a> {
    pub b: MirBuilder<'a>,
    pub cfg: &'a Cfg,
    pub code: Code,
    /// By file, what is never allocated.
    pub reserved: [RegisterSet; File::COUNT],
    pub fixed_values: FixedValues,
    /// The slots of the step that is being collected.
    pub slots: Vec<Slot>,
    /// By register, whether it is a sequence that is read whole more than once, or in a loop.
    pub is_shared: Vec<bool>,
    planned: Peekable<std::vec::IntoIter<Move>>,
}

/// A phi, and the index of one of its values among its inputs.
#[derive(Clone, Copy, Default)]
struct PhiOperand {
    phi: InstId,
    index: u32,
}

/// The moves that it adds are in no block yet.
pub fn collect<'a>(
    function: &'a mut Function,
    target: &'a Subtarget<'a>,
    cfg: &'a Cfg,
    reserved: [RegisterSet; File::COUNT],
) -> Result<Code, Refusal> {
    let mut values = Values::new(function, target.tables, cfg)?;
    let planned = std::mem::take(&mut values.moves).into_iter().peekable();
    let (phi_operands, count) = (phi_operands(function, cfg), function.insts.len());
    let mut code = Code { values, ..Code::default() };
    code.steps.reserve(count);
    code.slots.reserve(3 * count);
    code.dwords.reserve(4 * count);
    let is_shared = super::tuples::shared_sequences(function, cfg);
    let (b, fixed_values) = (MirBuilder::new(function, target), FixedValues::default());
    let mut collector = Collector { b, cfg, code, reserved, fixed_values, slots: Vec::new(), is_shared, planned };
    // The first step defines what the function is entered with, which is known only at the end.
    collector.code.steps.push(Step::default());
    for rank in 0..cfg.order.len() as Rank {
        collector.block(rank, phi_operands.of(rank))?;
    }
    collector.define_live_ins();
    collector.link_skip_edges()?;
    Ok(collector.code)
}

/// By the predecessor that they come from.
fn phi_operands(function: &Function, cfg: &Cfg) -> Groups<PhiOperand> {
    let mut operands = Vec::new();
    for &phi in cfg.order.iter().flat_map(|block| function.phis(*block)) {
        for (index, input) in (0..).zip(function.inputs(phi)).skip(1) {
            operands.extend(input.block().map(|from| (cfg.rank(function, from), PhiOperand { phi, index: index - 1 })));
        }
    }
    Groups::new(cfg.order.len(), &operands)
}

impl Collector<'_> {
    fn position(&self) -> Position {
        self.code.steps.len() as Position
    }

    fn block(&mut self, rank: Rank, phi_operands: &[PhiOperand]) -> Result<(), Refusal> {
        let (id, start) = (self.cfg.order[rank as usize], if rank == 0 { 0 } else { self.position() });
        let (insts, first_phi) = (std::mem::take(&mut self.b.f[id].insts), self.code.phis.len());
        (self.b.block, self.code.values.block) = (id, rank);
        let count = insts.iter().rev().take_while(|inst| self.b.tables.is_terminator(self.b.f, **inst)).count();
        let (others, terminators) = insts.split_at(insts.len() - count);
        let (mut body, mut is_scalar) = (start, true);
        for &inst in others {
            self.code.values.site = inst;
            let before = self.code.steps.len();
            self.instruction(inst)?;
            if is_scalar {
                is_scalar = self.code.steps[before..].iter().all(|step| step.files & !(1 << File::Sgpr as u8) == 0);
                body = if is_scalar && writes(self.b.f, inst, PhysReg::EXEC) { self.position() } else { body };
            }
        }

        let first_input = self.code.phi_inputs.len();
        for operand in phi_operands {
            self.phi_input(*operand)?;
        }
        for &terminator in terminators {
            self.code.values.site = terminator;
            self.add_operands(terminator)?;
            if self.slots.iter().any(|slot| slot.is(Constraints::DEF)) {
                return Err(Refusal::at(terminator, "the allocator takes no terminator that defines a register"));
            }
        }
        self.finish_step(Step::default());
        self.code.blocks.push(Block {
            steps: start..self.position(),
            terminators: SmallVec::from_slice(terminators),
            body,
            phis: Span::since(first_phi, &self.code.phis),
            phi_inputs: Span::since(first_input, &self.code.phi_inputs),
            skips_to: self.skip_target(rank, terminators),
            skipped_from: None,
        });
        self.b.f[id].insts = insts;
        Ok(())
    }

    fn instruction(&mut self, inst: InstId) -> Result<(), Refusal> {
        let (function, tables) = (&*self.b.f, self.b.tables);
        let opcode = function[inst].opcode;
        if tables.is(opcode, property::PHI) {
            let dwords = self.code.values.dwords_of(function.results(inst)[0]);
            self.code.phis.extend(dwords.iter().map(|dword| dword.value));
        } else if is_transparent(function, inst) {
            while let Some(planned) = self.planned.next_if(|planned| planned.site == inst) {
                self.move_step(planned);
            }
            self.gather_if_shared(inst);
        } else if !(tables.is(opcode, property::DEBUG) || self.copies_to_fixed(inst)?) {
            let preserves = self.add_operands(inst)?.filter(|_| tables.is(opcode, property::CALL));
            self.code.preserves = self.code.preserves.or(preserves);
            let is_move = matches!(opcode, op::S_MOV_B32 | op::V_MOV_B32_E32 | op::COPY)
                && self.slots.iter().any(|slot| slot.is(Constraints::DEF) && !slot.is(Constraints::FIXED));
            self.finish_step(Step { inst: Some(inst), preserves, is_move, ..Step::default() });
        }
        Ok(())
    }

    pub fn dword_count(&self, operand: Operand) -> usize {
        match operand {
            Operand::Reg { reg, part, .. } => bits_of(self.b.f, self.b.tables, reg, part).div_ceil(32) as usize,
            _ => 0,
        }
    }

    /// A dword of a register operand in `file`, with a 16-bit value in its low half.
    pub fn whole_dword(&mut self, operand: Operand, index: usize, file: File) -> Result<Value, Refusal> {
        let values = &mut self.code.values;
        let dword = values.in_file(values.dword_of(operand, index), file)?;
        Ok(if dword.is_high { values.join(dword, Dword::default()) } else { dword.value })
    }

    fn phi_input(&mut self, PhiOperand { phi, index }: PhiOperand) -> Result<(), Refusal> {
        let (result, input) = (self.b.f.results(phi)[0], self.b.f.inputs(phi)[index as usize]);
        self.code.values.site = phi;
        for index in 0..self.dword_count(result) {
            let phi = self.code.values.dword_of(result, index).value;
            let value = self.whole_dword(input, index, self.code.values[phi].file)?;
            self.code.phi_inputs.extend(value.is_defined().then_some(PhiInput { phi, value }));
        }
        self.add_moves();
        Ok(())
    }

    /// Makes steps of the moves that `Values` has planned since the last time.
    #[inline]
    pub fn add_moves(&mut self) {
        if !self.code.values.moves.is_empty() {
            let waiting = std::mem::take(&mut self.slots);
            for planned in std::mem::take(&mut self.code.values.moves) {
                self.move_step(planned);
            }
            self.slots = waiting;
        }
    }

    fn move_step(&mut self, Move { site, to, from, keeps }: Move) {
        let (unset, result) = (PhysReg::NONE, self.code.values[to.value]);
        let is_whole_wave = result.file == File::WholeWave
            && (self.b.f[site].flags.contains(Flags::WHOLE_WAVE) || self.code.values[from.value].file == result.file);
        self.b.inherit_from(site);
        let (inst, source) = match (keeps, result.constant) {
            (Some(_), _) => (self.b.create(op::V_MOV_B16_T16_E64, ops![unset], ops![0, unset]), Some(2)),
            (None, Some(number)) => (self.b.create(super::constant_move(result.file), ops![unset], ops![number]), None),
            (None, None) => (self.b.create(op::COPY, ops![unset], ops![unset]), Some(1)),
        };
        self.b.f[inst].flags.set(Flags::WHOLE_WAVE, is_whole_wave);
        let first = self.b.f[inst].operands.start;
        let half = |dword: Dword| match keeps {
            Some(_) if dword.is_high => Constraints::HIGH_HALF,
            Some(_) => Constraints::LOW_HALF,
            None => Constraints::TAKES_VCC,
        };
        self.add_slot(&[to.value], result.file, Some(first), half(to) | Constraints::DEF);
        if let Some(kept) = keeps.filter(|kept| kept.is_defined()) {
            self.add_slot(&[kept], result.file, None, Constraints::empty());
            self.tie(0, 1);
        }
        if let Some(source) = source {
            self.add_slot(&[from.value], self.code.values[from.value].file, Some(first + source), half(from));
        }
        self.finish_step(Step { inst: Some(inst), is_move: true, ..Step::default() });
    }

    pub fn finish_step(&mut self, step: Step) {
        self.add_moves();
        let (first, mut touched) = (self.code.slots.len(), 0);
        for index in 0..self.slots.len() {
            let slot = self.code.slots.push_mut(self.slots[index]);
            touched |= 1 << slot.file as u8;
            if slot.len > 1 {
                self.claim((first + index) as u32);
            }
        }
        self.slots.clear();
        let files = if step.preserves.is_some() { u8::MAX } else { touched };
        self.code.steps.push(Step { slots: Span::since(first, &self.code.slots), files, ..step });
    }

    fn define_live_ins(&mut self) {
        for (value, register) in std::mem::take(&mut self.fixed_values.live_ins) {
            self.add_fixed_slot(&[value], self.code.values[value].file, register, Constraints::DEF);
        }
        self.finish_step(Step::default());
        self.code.steps.swap_remove(0);
    }

    fn skip_target(&self, block: Rank, terminators: &[InstId]) -> Option<Rank> {
        let function = &*self.b.f;
        let branch = |opcode| terminators.iter().find(|inst| function[**inst].opcode == opcode);
        let named = |opcode| Some(self.cfg.rank(function, function.inputs(*branch(opcode)?).first()?.block()?));
        if !terminators.iter().any(|inst| writes(function, *inst, PhysReg::EXEC)) {
            return None;
        }
        named(op::S_CBRANCH_EXECZ).or_else(|| {
            let again = named(op::S_CBRANCH_EXECNZ)?;
            self.cfg.successors.of(block).iter().copied().find(|successor| *successor != again)
        })
    }

    fn link_skip_edges(&mut self) -> Result<(), Refusal> {
        if !self.cfg.predecessors.of(0).is_empty() {
            return Err(Refusal::of_function("a branch leads back to its first block"));
        }
        for from in 0..self.code.blocks.len() as Rank {
            let Some(to) = self.code.blocks[from as usize].skips_to else { continue };
            if to <= from || self.code.blocks[to as usize].skipped_from.replace(from).is_some() {
                let branch = self.code.blocks[from as usize].terminators[0];
                return Err(Refusal::at(branch, "the lanes that it switches off do not meet in a block of their own"));
            }
        }
        Ok(())
    }
}
