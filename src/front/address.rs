//! Reads an address as a base and what is added to it.

use crate::mir::{Function, InstId, MemOperand, VReg};
use crate::tables::builtin::op;

/// Bounds each search, so that a long chain of sums costs a constant for each user.
const REACH: usize = 8;

/// An instruction's input, if that is a register.
pub fn input(function: &Function, inst: InstId, index: usize) -> Option<VReg> {
    Some(function.resolve(function.inputs(inst).get(index)?.reg()?))
}

/// The value of an integer constant, sign-extended.
pub fn constant_of(function: &Function, reg: VReg) -> Option<i64> {
    let info = &function[function.resolve(reg)];
    (info.def_opcode == op::G_CONSTANT).then(|| function.inputs(info.def)[0].int())?
}

/// The constant that an instruction has as an input.
pub fn constant_input(function: &Function, inst: InstId, index: usize) -> Option<i64> {
    constant_of(function, input(function, inst, index)?)
}

/// An integer as a multiple of another.
#[derive(Clone, Copy, Debug)]
pub struct Scaled {
    pub index: VReg,
    pub scale: i64,
}

impl Scaled {
    /// If `reg` is a product or a shift by a constant.
    pub fn of(function: &Function, reg: VReg) -> Option<Scaled> {
        let def = function.def_of(reg)?;
        let scale = match function[def].opcode {
            op::G_MUL => constant_input(function, def, 1)?,
            op::G_SHL => 1 << constant_input(function, def, 1).filter(|by| (0..31).contains(by))?,
            _ => return None,
        };
        Some(Scaled { index: input(function, def, 0)?, scale })
    }
}

/// A pointer as a constant number of bytes past another.
#[derive(Clone, Copy, Debug)]
pub struct Displaced {
    pub base: VReg,
    pub offset: i64,
}

impl Displaced {
    pub fn of(function: &Function, pointer: VReg) -> Displaced {
        let mut whole = Displaced { base: pointer, offset: 0 };
        for _ in 0..REACH {
            let sum = function.def_of(whole.base).filter(|def| function[*def].opcode == op::G_PTR_ADD);
            let parts = sum.and_then(|sum| input(function, sum, 0).zip(constant_input(function, sum, 1)));
            let Some((base, offset)) = parts else { break };
            whole = Displaced { base, offset: whole.offset.wrapping_add(offset) };
        }
        whole
    }
}

/// A load or a store of exactly its value, which is neither volatile nor atomic.
#[derive(Clone, Copy, Debug)]
pub struct PlainAccess {
    pub is_store: bool,
    pub value: VReg,
    pub address: VReg,
    pub memory: MemOperand,
}

impl PlainAccess {
    /// In a load and in a store alike, the address is this one of all operands.
    pub const ADDRESS: usize = 1;

    #[inline(always)]
    pub fn of(function: &Function, inst: InstId) -> Option<PlainAccess> {
        let opcode = Some(function[inst].opcode).filter(|opcode| matches!(*opcode, op::G_LOAD | op::G_STORE))?;
        let ([value, address], [memory]) = (function.all_operands(inst), function.memory_of(inst)) else { return None };
        let (value, address) = (function.resolve(value.reg()?), function.resolve(address.reg()?));
        let is_plain = memory.is_simple() && memory.ty.bits() == function[value].ty.bits();
        is_plain.then_some(PlainAccess { is_store: opcode == op::G_STORE, value, address, memory: *memory })
    }
}
