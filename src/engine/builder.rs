//! Where new instructions go, and what they inherit.
//!
//! Blocks hold their instructions in vectors, so a pass does not insert. It opens a block, which empties it, places
//! the old and the new instructions in order, and closes it.

use rustc_hash::FxHashMap;

use crate::mir::text::print::operand_text;
use crate::mir::{BlockId, Flags, Function, Inst, InstId, MemOperand, Operand, RegFlags, TextId, VReg};
use crate::tables::builtin::{class, op, property};
use crate::tables::{
    Bank, ClassId, ConditionId, Form, Implicit, Opcode, OpcodeDef, PhysReg, SettingId, Span, Tables, Ty,
};
use crate::target::Subtarget;

/// The order in which a pass goes through a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// What has been built lies before what is built next, so it can be used again.
    Down,
    Up,
}

/// What new instructions inherit from the one that they replace.
#[derive(Clone, Copy, Debug, Default)]
pub struct Origin {
    pub opcode: Opcode,
    pub flags: Flags,
    pub memory: Span<MemOperand>,
    pub line: u32,
    pub suffix: TextId,
}

/// A value that a block needs only once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reused {
    Constant(Ty, i64),
    Undefined(Ty),
    /// The first result of an unmerge of the register into this type.
    Unmerged(VReg, Ty),
    /// The dword of the register that starts with this bit.
    Shifted(VReg, u32),
    InBank(VReg, Bank),
}

pub struct MirBuilder<'a> {
    pub f: &'a mut Function,
    pub target: &'a Subtarget<'a>,
    pub tables: &'a Tables,
    /// The block being rebuilt.
    pub block: BlockId,
    /// Its instructions so far, apart from its phis.
    pub out: Vec<InstId>,
    pub origin: Origin,
    pub(super) direction: Direction,
    pub(super) phis: Vec<InstId>,
    reused: FxHashMap<Reused, VReg>,
}

impl<'a> MirBuilder<'a> {
    pub fn new(f: &'a mut Function, target: &'a Subtarget<'a>) -> MirBuilder<'a> {
        MirBuilder {
            f,
            target,
            tables: target.tables,
            block: BlockId::default(),
            out: Vec::with_capacity(256),
            origin: Origin::default(),
            direction: Direction::Down,
            phis: Vec::new(),
            reused: FxHashMap::default(),
        }
    }

    /// Makes new instructions inherit from `inst`.
    #[inline]
    pub fn inherit_from(&mut self, inst: InstId) {
        let Inst { opcode, flags, memory, line, suffix, .. } = self.f[inst];
        self.origin = Origin { opcode, flags, memory, line, suffix };
    }

    /// Starts an empty list for `block`, and gives the old one.
    pub fn open_block(&mut self, block: BlockId) -> Vec<InstId> {
        self.block = block;
        self.forget_reused();
        std::mem::take(&mut self.f[block].insts)
    }

    pub fn forget_reused(&mut self) {
        if !self.reused.is_empty() {
            self.reused.clear();
            // One large block would otherwise make every later clearing slow.
            self.reused.shrink_to(256);
        }
    }

    /// Stores the new list in `storage`, which is the old one.
    pub fn close_block(&mut self, mut storage: Vec<InstId>) {
        storage.clear();
        storage.reserve(self.phis.len() + self.out.len());
        storage.append(&mut self.phis);
        storage.append(&mut self.out);
        self.f[self.block].insts = storage;
    }

    /// Puts an instruction in the block as it is.
    #[inline(always)]
    pub fn place(&mut self, inst: InstId) {
        let is_phi = matches!(self.f[inst].opcode, op::G_PHI | op::PHI) && self.direction == Direction::Down;
        if is_phi { self.phis.push(inst) } else { self.out.push(inst) }
    }

    #[inline]
    pub fn reused(&self, value: Reused) -> Option<VReg> {
        self.reused.get(&value).map(|reg| self.f.resolve(*reg))
    }

    /// Lets the rest of the block use `reg` for this value.
    pub fn reuse(&mut self, value: Reused, reg: VReg) {
        if self.direction == Direction::Down {
            self.reused.insert(value, reg);
        }
    }

    /// A new register of a class. Until selection is done, it has the type of that many bits, or `s1` for a lane mask.
    pub fn new_in(&mut self, class: ClassId) -> VReg {
        let actual = self.target.class(class);
        let ty = if class == class::LANE_MASK { Ty::S1 } else { Ty::scalar(self.tables[actual].bits.into()) };
        let reg = self.new_on(self.tables.bank_of(actual, ty), ty);
        self.f[reg].class = actual;
        if self.f.progress.selected {
            self.f.set_type(reg, Ty::NONE);
        }
        reg
    }

    /// A new register of the same type.
    pub fn new_like(&mut self, model: VReg) -> VReg {
        self.f.new_reg(self.f[model].ty)
    }

    /// A new register of the same class, bank and type.
    pub fn new_in_class_of(&mut self, model: VReg) -> VReg {
        let reg = self.new_on(self.f[model].bank, self.f[model].ty);
        self.f[reg].class = self.f[model].class;
        reg
    }

    /// Says of a new instruction that a later one reads the `scc` which it writes.
    pub fn keep_scc(&mut self, inst: InstId) {
        let operands = self.f[inst].operands.range();
        for operand in &mut self.f.operands[operands] {
            *operand = operand.with_flags(operand.flags() - RegFlags::DEAD);
        }
    }

    pub fn new_on(&mut self, bank: Bank, ty: Ty) -> VReg {
        let reg = self.f.new_reg(ty);
        self.f[reg].bank = bank;
        reg
    }

    #[inline]
    pub fn has(&self, condition: ConditionId) -> bool {
        self.target.has(condition)
    }

    pub fn setting(&self, setting: SettingId) -> i64 {
        self.target.setting(setting)
    }

    /// An operand as MIR writes it, for a message.
    pub fn show(&self, operand: impl Into<Operand>) -> String {
        operand_text(self.f, self.tables, operand.into())
    }

    /// The instruction on the operands from `first` on, with its implicit ones and what it inherits.
    #[inline(always)]
    pub(super) fn finish(&mut self, opcode: Opcode, def: &OpcodeDef, first: usize, results: usize) -> Inst {
        let is = |any| def.properties.intersects(any);
        let condition = if is(property::SETS_CONDITION) { RegFlags::DEF } else { RegFlags::DEF | RegFlags::DEAD };
        for implicit in def.implicits.of(&self.tables.implicits) {
            let (reg, flags) = match implicit.get() {
                Implicit::Use(reg) => (reg, RegFlags::empty()),
                Implicit::Def(reg) => (reg, if reg == PhysReg::SCC { condition } else { RegFlags::DEF }),
            };
            self.f.operands.push(Operand::Phys { reg, flags: flags | RegFlags::IMPLICIT, tied: 0 });
        }
        let inherited = if is(property::FLOAT) { Flags::FAST_MATH | Flags::NO_FP_EXCEPT } else { Flags::empty() };
        let flags = match def.form() {
            Form::Machine if is(property::RAISES_EXCEPTIONS) => {
                let is_strict = self.tables.is(self.origin.opcode, property::RAISES_EXCEPTIONS);
                let quiet = if is_strict { Flags::empty() } else { Flags::NO_FP_EXCEPT };
                self.origin.flags & (Flags::FAST_MATH | Flags::NO_FP_EXCEPT) | quiet
            }
            Form::Intrinsic => self.origin.flags & inherited | self.tables.intrinsic_flags(opcode),
            _ => self.origin.flags & inherited,
        };
        Inst {
            opcode,
            results: results as u16,
            implicits: def.implicits.len as u16,
            flags,
            operands: Span::since(first, &self.f.operands),
            memory: if is(property::MAY_LOAD | property::MAY_STORE) { self.origin.memory } else { Span::default() },
            block: self.block,
            line: self.origin.line,
            suffix: self.origin.suffix,
            spelling: TextId::NONE,
        }
    }
}
