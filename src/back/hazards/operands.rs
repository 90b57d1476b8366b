//! An instruction's registers, by the kinds that the parties of a hazard name.

use crate::back::timing::Slots;
use crate::mir::{Operand, RegFlags};
use crate::tables::builtin::constant;
use crate::tables::{Opcode, OperandChoice, Party, PhysReg, Sets, Tables};

#[derive(Clone, Copy, Debug)]
pub struct Register {
    pub reg: PhysReg,
    pub slots: Slots,
    /// One bit, as in `Party::kinds`.
    kind: u16,
    position: u16,
}

/// Storage that one instruction after another uses.
pub type Registers = Vec<Register>;

const WRITTEN_SHIFT: u32 = 8;

impl Register {
    pub fn is_written(&self) -> bool {
        self.kind >> WRITTEN_SHIFT != 0
    }
}

/// The instruction that is being examined.
pub struct Subject<'a> {
    tables: &'a Tables,
    pub opcode: Opcode,
    pub sets: Sets,
    pub registers: &'a [Register],
    /// The kinds of all its registers.
    kinds: u16,
}

#[inline]
fn kind_of(slots: Slots, flags: RegFlags) -> u16 {
    let kind = match () {
        () if Slots::VGPRS.covers(slots) => constant::ANY_VGPRS,
        () if Slots::EXEC.covers(slots) && flags.contains(RegFlags::IMPLICIT) => constant::IMPLICIT_EXEC,
        () if Slots::EXEC.covers(slots) => constant::NAMED_EXEC,
        () if Slots::AGPRS.covers(slots) => constant::ANY_AGPRS,
        () if Slots::VCC == slots => constant::WHOLE_VCC,
        () if Slots::VCC.covers(slots) => constant::HALF_OF_VCC,
        () if Slots::DATA_SGPRS.covers(slots) => constant::NUMBERED_SGPRS,
        () if Slots::M0 == slots => constant::M0_REGISTER,
        () => 0,
    };
    (kind as u16) << if flags.contains(RegFlags::DEF) { WRITTEN_SHIFT } else { 0 }
}

impl<'a> Subject<'a> {
    #[inline]
    pub fn new(
        tables: &'a Tables,
        opcode: Opcode,
        sets: Sets,
        operands: &[Operand],
        registers: &'a mut Registers,
    ) -> Subject<'a> {
        registers.clear();
        let mut kinds = 0;
        for (position, operand) in operands.iter().enumerate() {
            if let Operand::Phys { reg, flags, .. } = *operand
                && let Some(slots) = Slots::of(reg)
            {
                let kind = kind_of(slots, flags);
                kinds |= kind;
                registers.push(Register { reg, slots, kind, position: position as u16 });
            }
        }
        Subject { tables, opcode, sets, registers, kinds }
    }

    /// Whether it is in a set of the party, and has a register of one of its kinds if the party has any.
    #[inline]
    pub fn may_be(&self, party: &Party) -> bool {
        (self.kinds & party.kinds != 0 || { party.kinds } == 0) && self.sets.intersects(party.of)
    }

    #[inline]
    pub fn taking_part(&self, party: &Party) -> impl Iterator<Item = &'a Register> {
        let (kinds, names) = (party.kinds, party.names.get());
        let name_of =
            |register: &Register| Some(self.tables.operands_of(self.opcode).get(usize::from(register.position))?.name);
        self.registers.iter().filter(move |register| {
            register.kind & kinds != 0
                && match names {
                    OperandChoice::Any => true,
                    OperandChoice::Only(name) => name_of(register) == Some(name),
                    OperandChoice::Except(name) => name_of(register) != Some(name),
                }
        })
    }
}
