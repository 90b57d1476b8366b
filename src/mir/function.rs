//! A function keeps each register's definition and use count right as instructions come and go.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use num_bigint::BigInt;
use slotmap::{Key, SlotMap};

use super::edges::{Layout, Successors};
use super::{FunctionInfo, Inst, InstId, MemOperand, Operand, RegFlags, VReg, sign_extend};
use crate::tables::{Bank, PhysReg, Shape, Ty};
use crate::tables::{ClassId, Opcode, Span};

slotmap::new_key_type! {
    pub struct BlockId;
}

/// A string that a function holds. The default is the empty one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TextId(u32);

impl TextId {
    pub const NONE: TextId = TextId(0);
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub insts: Vec<InstId>,
    pub(super) successors: Successors,
    /// With the text of a lane mask, if there is one.
    pub live_ins: Vec<(PhysReg, TextId)>,
    /// What follows the number in the block's header.
    pub label: TextId,
    /// Its index in the layout.
    pub position: u32,
    /// Its number in the input, if it comes from there.
    pub number: Option<u32>,
    pub line: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct RegInfo {
    /// Null if nothing defines the register.
    pub def: InstId,
    /// The opcode of `def`; that of the unknown instructions if there is none.
    pub def_opcode: Opcode,
    pub uses: u32,
    /// Set through `Function::set_type`.
    pub ty: Ty,
    pub shape: Shape,
    pub bank: Bank,
    pub class: ClassId,
    pub is_divergent: bool,
    pub name: TextId,
    /// The register that has replaced this one, or this one itself.
    alias: VReg,
}

/// The stages that a function has been through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    pub legalized: bool,
    pub banks_selected: bool,
    pub selected: bool,
    /// It is no longer in SSA form, and has only physical registers.
    pub allocated: bool,
    pub failed: bool,
    /// The name of the latest of the back end's passes that has run on it. Its text does not say.
    pub last_back_pass: Option<&'static str>,
}

/// Why the front end could not take a function.
#[derive(Clone, Debug)]
pub struct Refused {
    pub line: u32,
    pub instruction: Option<String>,
    pub cause: String,
    pub advice: Option<Advice>,
}

/// What the tables lack, and how to add it.
#[derive(Clone, Debug)]
pub struct Advice {
    pub cause: String,
    pub help: String,
}

/// A function in machine IR, at any stage from generic to selected.
#[derive(Clone, Debug, Default)]
pub struct Function {
    pub(crate) name: String,
    pub(crate) info: FunctionInfo,
    pub(crate) progress: Progress,
    pub(crate) refused: Option<Box<Refused>>,
    /// If it was read from MIR, that file's IR document, which may be empty.
    pub(crate) ir_document: Option<Arc<str>>,
    /// Tells the tables that its opcodes and classes are numbered by. 0 is the built-in ones.
    pub(crate) rule_set: u64,
    pub(crate) layout: Layout,
    pub(crate) blocks: SlotMap<BlockId, Block>,
    pub(crate) insts: SlotMap<InstId, Inst>,
    pub(crate) regs: Vec<RegInfo>,
    pub(crate) operands: Vec<Operand>,
    pub(crate) memory: Vec<MemOperand>,
    pub(crate) lanes: Vec<i32>,
    /// What each `G_CALL` says besides its operands.
    pub(crate) call_sites: Vec<super::module::CallSite>,
    /// Whether any debug instruction has named a register.
    pub(crate) has_debug_uses: bool,
    wide_ints: Vec<BigInt>,
    text: String,
    text_ends: Vec<u32>,
}

macro_rules! index {
    ($($id:ty => $row:ty, $field:ident, $key:expr;)*) => {$(
        impl Index<$id> for Function {
            type Output = $row;

            #[inline]
            fn index(&self, id: $id) -> &$row {
                &self.$field[$key(id)]
            }
        }

        impl IndexMut<$id> for Function {
            #[inline]
            fn index_mut(&mut self, id: $id) -> &mut $row {
                &mut self.$field[$key(id)]
            }
        }
    )*};
}

index! {
    InstId => Inst, insts, std::convert::identity;
    BlockId => Block, blocks, std::convert::identity;
    VReg => RegInfo, regs, VReg::index;
}

#[inline(always)]
fn follow_aliases(regs: &[RegInfo], mut reg: VReg) -> VReg {
    while regs[reg.index()].alias != reg {
        std::hint::cold_path();
        reg = regs[reg.index()].alias;
    }
    reg
}

#[inline]
fn resolve_each(regs: &mut [RegInfo], operands: &mut [Operand]) {
    for operand in operands {
        if let Operand::Reg { reg, flags, .. } = operand
            && regs[reg.index()].alias != *reg
        {
            let target = follow_aliases(regs, *reg);
            // Shortens the chain for the next use.
            regs[reg.index()].alias = target;
            (*reg, *flags) = (target, flags.difference(RegFlags::KILLED));
        }
    }
}

#[inline]
fn count(regs: &mut [RegInfo], operand: &Operand, inst: InstId, opcode: Opcode) {
    match *operand {
        Operand::Reg { reg, flags, .. } if flags.contains(RegFlags::DEF) => {
            (regs[reg.index()].def, regs[reg.index()].def_opcode) = (inst, opcode);
        }
        Operand::Reg { reg, flags, .. } if !flags.contains(RegFlags::DEBUG) => {
            regs[follow_aliases(regs, reg).index()].uses += 1
        }
        _ => {}
    }
}

#[inline]
fn discount(regs: &mut [RegInfo], operand: &Operand, inst: InstId) {
    match *operand {
        Operand::Reg { reg, flags, .. } if flags.contains(RegFlags::DEF) => {
            let info: &mut RegInfo = &mut regs[reg.index()];
            if info.def == inst {
                (info.def, info.def_opcode) = (InstId::null(), Opcode(0));
            }
        }
        Operand::Reg { reg, flags, .. } if !flags.contains(RegFlags::DEBUG) => {
            regs[follow_aliases(regs, reg).index()].uses -= 1
        }
        _ => {}
    }
}

impl Function {
    /// What is left of a function from IR that has failed: its declaration.
    pub(crate) fn without_code(&self) -> Function {
        let info = self.info.module.function_info(self.info.symbol.clone());
        let progress = Progress { failed: true, ..Progress::default() };
        Function { name: self.name.clone(), info, progress, refused: self.refused.clone(), ..Function::default() }
    }

    pub(crate) fn add_text(&mut self, text: &str) -> TextId {
        if text.is_empty() {
            return TextId::NONE;
        }
        self.text.push_str(text);
        self.text_ends.push(self.text.len() as u32);
        TextId(self.text_ends.len() as u32)
    }

    pub(crate) fn text(&self, id: TextId) -> &str {
        let end =
            |count: u32| -> usize { count.checked_sub(1).map_or(0, |index| self.text_ends[index as usize] as usize) };
        &self.text[end(id.0.saturating_sub(1))..end(id.0)]
    }

    /// The operand for the low `bits` of `value`.
    pub(crate) fn add_int(&mut self, bits: u32, value: BigInt) -> Operand {
        let sign = BigInt::from(1) << (bits - 1);
        let value: BigInt = ((value + &sign) & ((&sign << 1) - 1)) - sign;
        i64::try_from(&value).map(|value| Operand::Int { bits, value: sign_extend(value, bits) }).unwrap_or_else(|_| {
            self.wide_ints.push(value);
            Operand::WideInt { bits, index: self.wide_ints.len() as u32 - 1 }
        })
    }

    /// A number of any width, signed.
    pub(crate) fn big_int(&self, operand: Operand) -> Option<BigInt> {
        if let Operand::WideInt { index, .. } = operand {
            Some(self.wide_ints[index as usize].clone())
        } else {
            operand.int().map(BigInt::from)
        }
    }

    pub(crate) fn add_memory(&mut self, memory: MemOperand) -> Span<MemOperand> {
        self.memory.push(memory);
        Span::new(self.memory.len() as u32 - 1, 1)
    }

    pub(crate) fn add_memories(&mut self, memory: &[MemOperand]) -> Span<MemOperand> {
        let first = self.memory.len();
        self.memory.extend_from_slice(memory);
        Span::since(first, &self.memory)
    }

    #[inline]
    pub(crate) fn new_reg(&mut self, ty: Ty) -> VReg {
        let reg = VReg(self.regs.len() as u32);
        self.regs.push(RegInfo {
            def: InstId::null(),
            def_opcode: Opcode(0),
            uses: 0,
            ty,
            shape: Shape::of(ty),
            bank: Bank::None,
            class: ClassId::NONE,
            is_divergent: false,
            name: TextId::NONE,
            alias: reg,
        });
        reg
    }

    pub(crate) fn set_type(&mut self, reg: VReg, ty: Ty) {
        (self[reg].ty, self[reg].shape) = (ty, Shape::of(ty));
    }

    /// The register that stands for `reg` now.
    #[inline]
    pub(crate) fn resolve(&self, reg: VReg) -> VReg {
        follow_aliases(&self.regs, reg)
    }

    /// Makes every use of `old` a use of `new`. Operands change when `resolve_operands` next sees them.
    pub(crate) fn alias(&mut self, old: VReg, new: VReg) {
        let (old, new) = (self.resolve(old), self.resolve(new));
        let uses: u32 = std::mem::take(&mut self[old].uses);
        self[new].uses += uses;
        self[old].alias = new;
    }

    #[inline]
    pub(crate) fn resolve_operands(&mut self, inst: InstId) {
        resolve_each(&mut self.regs, &mut self.operands[self.insts[inst].operands.range()]);
    }

    pub(crate) fn resolve_all_operands(&mut self) {
        self.insts.values().for_each(|inst| resolve_each(&mut self.regs, &mut self.operands[inst.operands.range()]));
    }

    /// Adds an instruction whose operands are in the pool already. It is in no block's list yet.
    #[inline]
    pub(crate) fn add_inst(&mut self, inst: Inst) -> InstId {
        let id = self.insts.insert(inst);
        for operand in inst.operands.of(&self.operands) {
            self.has_debug_uses |= matches!(operand, Operand::Reg { flags, .. } if flags.contains(RegFlags::DEBUG));
            count(&mut self.regs, operand, id, inst.opcode);
        }
        id
    }

    /// Starts the operands of a new instruction. `push_inputs` continues them, and `add_built` ends them.
    #[inline(always)]
    pub(crate) fn push_result(&mut self, result: &Operand) {
        // An operand is copied whole and then changed, as a changed one would be copied field by field.
        if let Operand::Reg { flags, .. } | Operand::Phys { flags, .. } = self.operands.push_mut(*result) {
            *flags |= RegFlags::DEF;
        }
    }

    #[inline(always)]
    pub(crate) fn push_inputs(&mut self, inputs: impl Iterator<Item = Operand>, is_for_machine: bool) {
        const STALE: RegFlags = RegFlags::KILLED.union(RegFlags::DEF);
        let (first, regs) = (self.operands.len(), &mut self.regs[..]);
        self.operands.extend(inputs);
        for input in &mut self.operands[first..] {
            match input {
                Operand::Reg { reg, flags, .. } => {
                    *reg = follow_aliases(regs, *reg);
                    regs[reg.index()].uses += u32::from(!flags.contains(RegFlags::DEBUG));
                    *flags -= STALE;
                }
                Operand::Phys { flags, .. } => *flags -= STALE,
                // A machine instruction has no typed constants, only their bits.
                Operand::Int { .. } | Operand::Float(..) if is_for_machine => {
                    *input = Operand::Imm(input.int().unwrap_or_default())
                }
                _ => {}
            }
        }
    }

    /// As `add_inst`, for operands that have been pushed.
    #[inline]
    pub(crate) fn add_built(&mut self, inst: Inst) -> InstId {
        let id = self.insts.insert(inst);
        self.define_results(id, &inst);
        id
    }

    /// As `add_built`, in the place of an instruction that defined no other results.
    #[inline]
    pub(crate) fn rebuild(&mut self, id: InstId, inst: Inst) {
        let old = std::mem::replace(&mut self[id], inst).operands;
        let regs = &mut self.regs[..];
        old.of(&self.operands).iter().for_each(|operand| discount(regs, operand, id));
        self.define_results(id, &inst);
    }

    /// Moves an instruction that is in no block into the place of another, which it deletes.
    pub(crate) fn replace_inst(&mut self, old: InstId, new: InstId) {
        if let Some(inst) = self.insts.remove(new) {
            self.rebuild(old, inst);
        }
    }

    #[inline]
    fn define_results(&mut self, id: InstId, inst: &Inst) {
        let results: &[Operand] = Span::new(inst.operands.start, inst.results.into()).of(&self.operands);
        for result in results {
            if let Operand::Reg { reg, .. } = result {
                let info: &mut RegInfo = &mut self.regs[reg.index()];
                (info.def, info.def_opcode) = (id, inst.opcode);
            }
        }
    }

    /// Deletes an instruction. The caller takes it out of its block's list.
    #[inline]
    pub(crate) fn erase(&mut self, id: InstId) {
        if let Some(inst) = self.insts.remove(id) {
            inst.operands.of(&self.operands).iter().for_each(|operand| discount(&mut self.regs, operand, id));
        }
    }

    pub(crate) fn set_operand(&mut self, inst: InstId, index: usize, operand: Operand) {
        let Inst { opcode, operands, .. } = self[inst];
        let old: Operand = std::mem::replace(&mut self.operands[operands.start as usize + index], operand);
        discount(&mut self.regs, &old, inst);
        count(&mut self.regs, &operand, inst, opcode);
    }

    /// Points an operand at another register and keeps its flags.
    pub(crate) fn set_reg(&mut self, inst: InstId, index: usize, reg: VReg) {
        self.set_operand(inst, index, self.all_operands(inst)[index].with_reg(reg));
    }

    pub(crate) fn add_implicit(&mut self, inst: InstId, operand: Operand) {
        let old = self[inst].operands;
        if old.range().end != self.operands.len() {
            self[inst].operands.start = self.operands.len() as u32;
            self.operands.extend_from_within(old.range());
        }
        self.operands.push(operand.with_flags(operand.flags().union(RegFlags::IMPLICIT)));
        self[inst].operands.len += 1;
        self[inst].implicits += 1;
        count(&mut self.regs, &operand, inst, self.insts[inst].opcode);
    }

    #[inline]
    pub(crate) fn all_operands(&self, inst: InstId) -> &[Operand] {
        self[inst].operands.of(&self.operands)
    }

    #[inline]
    pub(crate) fn results(&self, inst: InstId) -> &[Operand] {
        let inst: &Inst = &self[inst];
        &inst.operands.of(&self.operands)[..inst.results.into()]
    }

    /// The explicit operands after the opcode.
    #[inline]
    pub(crate) fn inputs(&self, inst: InstId) -> &[Operand] {
        let inst: &Inst = &self[inst];
        &inst.operands.of(&self.operands)[inst.results.into()..inst.operands.len as usize - usize::from(inst.implicits)]
    }

    pub(crate) fn memory_of(&self, inst: InstId) -> &[MemOperand] {
        self[inst].memory.of(&self.memory)
    }

    #[inline]
    pub(crate) fn def_of(&self, reg: VReg) -> Option<InstId> {
        Some(self[reg].def).filter(|def| !def.is_null())
    }

    /// Every instruction, in layout order.
    pub(crate) fn all_insts(&self) -> impl Iterator<Item = InstId> {
        self.layout.iter().flat_map(|block| self[*block].insts.iter().copied())
    }
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    #[test]
    fn hot_data_stays_small() {
        assert_eq!((size_of::<Operand>(), size_of::<Inst>(), size_of::<RegInfo>(), size_of::<Ty>()), (16, 48, 32, 4));
    }
}
