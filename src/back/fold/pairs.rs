//! Makes one instruction of two accesses to the LDS that share an address register, whatever lies between their bytes.
//!
//! Two loads take the place of the first, and two stores that of the second.

use smallvec::SmallVec;

use crate::engine::{Build, MirBuilder};
use crate::mir::{Flags, InstId, MemOperand, Operand, ops};
use crate::tables::builtin::{constant, op, property};
use crate::tables::{Bank, Opcode, SubReg, Ty};

/// These bound the search, and how much longer a value lives.
const MOST_WAITING: usize = 16;
const FURTHEST: usize = 64;

#[derive(Clone, Copy)]
struct Access {
    inst: InstId,
    opcode: Opcode,
    address: Operand,
    offset: i64,
    /// What is loaded or stored.
    data: Operand,
    memory: MemOperand,
    /// How many instructions were before it.
    position: usize,
}

/// The accesses of a block that may yet get a partner.
#[derive(Default)]
pub struct Pairs(SmallVec<[Access; MOST_WAITING]>);

impl Access {
    fn of(builder: &MirBuilder<'_>, inst: InstId) -> Option<Access> {
        let (function, opcode) = (&*builder.f, builder.f[inst].opcode);
        builder.target.other_form(opcode, constant::PAIRED_FORM)?;
        let (data, address, offset) = match *function.all_operands(inst) {
            [data, address, Operand::Imm(offset), Operand::Imm(0), _] if data.is_def() => (data, address, offset),
            [address, data, Operand::Imm(offset), Operand::Imm(0), _] => (data, address, offset),
            _ => return None,
        };
        let &[memory] = function.memory_of(inst) else { return None };
        let is_plain = memory.is_simple()
            && memory.bytes() > 0
            && memory.align() >= memory.bytes().into()
            && function[data.reg()?].bank == Bank::Vgpr
            && !function[inst].flags.contains(Flags::WHOLE_WAVE);
        is_plain.then_some(Access { inst, opcode, address, offset, data, memory, position: builder.out.len() })
    }

    fn is_apart_from(&self, other: &Access) -> bool {
        let is_below = |a: &Access, b: &Access| a.offset + i64::from(a.memory.bytes()) <= b.offset;
        self.address == other.address && (is_below(self, other) || is_below(other, self))
    }
}

impl Pairs {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Places an instruction that has effects, or else what does its work.
    pub fn place(&mut self, builder: &mut MirBuilder<'_>, inst: InstId) {
        let is = |any| builder.tables.is(builder.f[inst].opcode, any);
        let is_elsewhere = |memory: &MemOperand| {
            memory.is_simple() && ![constant::LOCAL_SPACE, constant::FLAT_SPACE].contains(&memory.space.into())
        };
        let (access, writes, memory) = (Access::of(builder, inst), is(property::MAY_STORE), builder.f.memory_of(inst));
        if is(property::SIDE_EFFECTS) || memory.iter().any(|memory| !memory.is_simple()) {
            self.clear();
        } else if memory.is_empty() || !memory.iter().all(is_elsewhere) {
            // A later load would pass this instruction, and so would a waiting store.
            let may_stay = |waiting: &mut Access| match waiting.data.is_def() {
                true => !writes,
                false => access.is_some_and(|own| own.is_apart_from(waiting)),
            };
            self.0.retain(may_stay);
        }
        let Some(second) = access else { return builder.place(inst) };
        self.0.retain(|first| second.position - first.position <= FURTHEST);
        if let Some(merged) = self.0.iter().position(|first| merge(builder, first, &second).is_some()) {
            self.0.remove(merged);
        } else {
            builder.place(inst);
            self.0.drain(..self.0.len().saturating_sub(MOST_WAITING - 1));
            self.0.push(second);
        }
    }
}

/// Leaves an erased instruction in the list if the two are stores.
fn merge(builder: &mut MirBuilder<'_>, first: &Access, second: &Access) -> Option<()> {
    (first.opcode == second.opcode && first.is_apart_from(second)).then_some(())?;
    let (low, high) = if first.offset < second.offset { (first, second) } else { (second, first) };
    let bytes = i64::from(first.memory.bytes());
    let in_units = |(relation, unit): (i64, i64)| {
        let fits = |access: &Access| access.offset % unit == 0 && u8::try_from(access.offset / unit).is_ok();
        let form = builder.target.other_form(first.opcode, relation).filter(|_| fits(low) && fits(high))?;
        Some((form, [low.offset / unit, high.offset / unit]))
    };
    let (form, [offset0, offset1]) =
        [(constant::PAIRED_FORM, bytes), (constant::WIDELY_PAIRED_FORM, 64 * bytes)].into_iter().find_map(in_units)?;
    builder.inherit_from(first.inst);
    builder.origin.memory = builder.f.add_memories(&[low.memory, high.memory]);
    builder.f.erase(second.inst);
    if first.data.is_def() {
        let bits = bytes as u32 * 8;
        let both = builder.new_in(builder.target.class_of(Bank::Vgpr, Ty::scalar(2 * bits)));
        let pair = builder.create(form, ops![both], ops![first.address, offset0, offset1]);
        builder.f.replace_inst(first.inst, pair);
        let at = builder.out.iter().rposition(|inst| *inst == first.inst).map_or(0, |at| at + 1);
        for (access, offset) in [(low, 0), (high, bits)] {
            let copy =
                builder.create(op::COPY, &[access.data], &[Operand::part_of(both, SubReg::dwords(offset, bits))]);
            builder.out.insert(at, copy);
        }
    } else {
        builder.f.erase(first.inst);
        builder.emit(form, &[], ops![first.address, low.data, high.data, offset0, offset1]);
    }
    Some(())
}
