//! Gives a name to each half of a register before allocation. Copies only pass names on.

use rustc_hash::FxHashMap;
use slotmap::SecondaryMap;

use super::Pair;
use super::paths::Paths;
use crate::mir::{BlockId, Flags, InstId, Operand, RegFlags, VReg};
use crate::tables::builtin::op;
use crate::tables::{Bank, ClassId, PhysReg};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// A half of an operand that an instruction or a phi defines.
    Result {
        inst: InstId,
        operand: usize,
        half: u32,
    },
    /// What a half of a physical register holds at the top of a block.
    Incoming {
        block: BlockId,
        half: PhysReg,
    },
    Constant(u16),
}

/// A scalar that has been copied to a vector register. Each lane keeps the one from its own last round of a loop, so it
/// matters in which loop the copy is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Broadcast {
    /// The innermost divergent cycle around both the copy and the scalar's definition.
    pub cycle: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    pub origin: Origin,
    pub broadcast: Option<Broadcast>,
}

impl From<Origin> for Value {
    fn from(origin: Origin) -> Value {
        Value { origin, broadcast: None }
    }
}

/// A half of an operand that has a defined value.
#[derive(Clone, Copy)]
pub struct Read {
    pub operand: usize,
    pub half: u32,
    pub value: Value,
}

pub struct Values<'a> {
    pair: Pair<'a>,
    paths: &'a Paths<'a>,
    /// By virtual register, and then by half. `None` is undefined.
    virtuals: Vec<Vec<Option<Value>>>,
    /// For each block, the halves of physical registers that it has written, as they are at its end.
    physical: SecondaryMap<BlockId, FxHashMap<PhysReg, Option<Value>>>,
    reads: SecondaryMap<InstId, Vec<Read>>,
}

pub fn half_of(reg: PhysReg, half: u32) -> PhysReg {
    PhysReg { halves: 1, start: reg.start + half as u16, ..reg }
}

pub fn constant_half(constant: i64, half: u32) -> Value {
    Origin::Constant((constant >> (16 * half.min(3))) as u16).into()
}

impl Pair<'_> {
    fn register_halves(&self, reg: VReg) -> u32 {
        let info = &self.before[reg];
        if info.class == ClassId::NONE { info.ty.bits() } else { self.target.tables[info.class].bits.into() }
            .div_ceil(16)
    }

    /// The size of an operand from before allocation; 0 unless it is a register.
    pub fn halves(&self, operand: Operand) -> u32 {
        match operand {
            Operand::Reg { reg, part, .. } if part.is_whole() => self.register_halves(reg),
            Operand::Reg { part, .. } => part.bits() / 16,
            // An implicit lane mask has its full name in either wave size.
            Operand::Phys { reg: PhysReg::VCC | PhysReg::EXEC, flags, .. } if flags.contains(RegFlags::IMPLICIT) => {
                self.target.wave_size() / 16
            }
            Operand::Phys { reg, .. } => reg.bits() / 16,
            _ => 0,
        }
    }

    fn is_scalar(&self, operand: Operand) -> bool {
        match operand {
            Operand::Reg { reg, .. } if self.before[reg].class == ClassId::NONE => {
                matches!(self.before[reg].bank, Bank::Sgpr | Bank::Vcc)
            }
            Operand::Reg { reg, .. } => self.target.tables[self.before[reg].class].banks & Bank::Sgpr.bit() != 0,
            _ => !operand.phys().is_some_and(PhysReg::is_per_lane),
        }
    }
}

impl<'a> Values<'a> {
    pub fn new(pair: Pair<'a>, paths: &'a Paths<'a>) -> Values<'a> {
        let virtuals = vec![Vec::new(); pair.before.regs.len()];
        let mut values = Values { pair, paths, virtuals, physical: SecondaryMap::new(), reads: SecondaryMap::new() };
        for block in paths.blocks().filter(|block| pair.before.blocks.contains_key(*block)) {
            values.physical.insert(block, FxHashMap::default());
            pair.before[block].insts.iter().for_each(|inst| values.visit(block, *inst));
        }
        values
    }

    pub fn reads(&self, inst: InstId) -> &[Read] {
        self.reads.get(inst).map_or(&[], Vec::as_slice)
    }

    /// The value of a half of an operand, at the point that the walk has reached in `block`.
    fn of(&self, operand: Operand, half: u32, block: BlockId) -> Option<Value> {
        match operand {
            _ if half >= self.pair.halves(operand) => None,
            _ if operand.is_undefined_use() || operand.flags().contains(RegFlags::DEBUG) => None,
            Operand::Reg { reg, part, .. } => {
                *self.virtuals[self.pair.before.resolve(reg).index()].get((part.offset() / 16 + half) as usize)?
            }
            Operand::Phys { reg, .. } if reg != PhysReg::NONE && !reg.is_null() => {
                self.held_in(half_of(reg, half), block)
            }
            _ => None,
        }
    }

    /// Once the walk is over, what a half of a physical register holds at the end of `block`.
    pub fn held_in(&self, half: PhysReg, block: BlockId) -> Option<Value> {
        self.physical[block].get(&half).copied().unwrap_or(Some(Origin::Incoming { block, half }.into()))
    }

    /// What a copy of the scalar `value` to a vector register gives in `block`.
    pub fn broadcast(&self, value: Value, block: BlockId) -> Value {
        let home = match value.origin {
            Origin::Result { inst, .. } => self.pair.before[inst].block,
            Origin::Incoming { block, .. } => block,
            Origin::Constant(_) => return value,
        };
        Value { broadcast: Some(Broadcast { cycle: self.paths.divergent_cycle_around(home, block) }), ..value }
    }

    fn copied(&self, to: Operand, from: Operand, half: u32, block: BlockId) -> Option<Value> {
        let value = self.of(from, half, block)?;
        Some(if self.pair.is_scalar(from) && !self.pair.is_scalar(to) { self.broadcast(value, block) } else { value })
    }

    /// What a half of a phi's result is when the wave or the lane comes from `predecessor`.
    pub fn phi_input(&self, phi: InstId, half: u32, predecessor: BlockId) -> Option<Value> {
        let before = self.pair.before;
        let [input, _] = before.inputs(phi).as_chunks().0.iter().find(|[_, from]| from.block() == Some(predecessor))?;
        self.copied(before.results(phi)[0], *input, half, predecessor)
    }

    /// Whether the value has a meaning in the lanes that are not active.
    pub fn is_whole_wave(&self, value: Value) -> bool {
        let Origin::Result { inst, .. } = value.origin else { return false };
        let inst = &self.pair.before[inst];
        value.broadcast.is_none() && (inst.flags.contains(Flags::WHOLE_WAVE) || inst.opcode == op::V_WRITELANE_B32)
    }

    /// A half of the result of a transparent instruction.
    fn passed_on(&self, inst: InstId, half: u32, block: BlockId) -> Option<Value> {
        let before = self.pair.before;
        let (result, inputs) = (before.results(inst)[0], before.inputs(inst));
        let within = |part: Operand| match part {
            Operand::Part(part) => half.checked_sub(part.offset() / 16).filter(|own| *own < part.bits() / 16),
            _ => None,
        };
        let (source, half) = match before[inst].opcode {
            op::PHI => return Some(Origin::Result { inst, operand: 0, half }.into()),
            op::IMPLICIT_DEF => return None,
            op::COPY => (inputs[0], half),
            op::INSERT_SUBREG => within(inputs[2]).map_or((inputs[0], half), |half| (inputs[1], half)),
            op::REG_SEQUENCE => inputs.as_chunks().0.iter().find_map(|[input, part]| Some((*input, within(*part)?)))?,
            _ => return self.pair.constant_of(before, inst).map(|constant| constant_half(constant, half)),
        };
        self.copied(result, source, half, block)
    }

    fn define(&mut self, operand: Operand, values: Vec<Option<Value>>, block: BlockId) {
        match operand {
            Operand::Reg { reg, .. } => self.virtuals[reg.index()] = values,
            Operand::Phys { reg, .. } => self.physical[block].extend((0..).map(|half| half_of(reg, half)).zip(values)),
            _ => {}
        }
    }

    fn visit(&mut self, block: BlockId, inst: InstId) {
        let (pair, operands) = (self.pair, self.pair.before.all_operands(inst));
        if pair.is_transparent(inst) {
            let values = (0..pair.halves(operands[0])).map(|half| self.passed_on(inst, half, block)).collect();
            return self.define(operands[0], values, block);
        }
        let mut reads = Vec::new();
        for (index, operand) in operands.iter().enumerate().filter(|(_, operand)| !operand.is_def()) {
            let read = |half| Some(Read { operand: index, half, value: self.of(*operand, half, block)? });
            reads.extend((0..pair.halves(*operand)).filter_map(read));
        }
        self.reads.insert(inst, reads);
        for (index, operand) in operands.iter().enumerate().filter(|(_, operand)| operand.is_def()) {
            let result = |half| Some(Origin::Result { inst, operand: index, half }.into());
            self.define(*operand, (0..pair.halves(*operand)).map(result).collect(), block);
        }
    }
}
