//! Narrows each register to a class that all its instructions accept.

use crate::builtin::{op, property};
use crate::engine::Cx;
use crate::mir::{InstId, Operand, RegFlags, RegInfo, VReg, ops};
use crate::primitives::{Bank, Ty};
use crate::rules::tables::{ClassId, Opcode, OperandDef, Role};

/// Gives a register that has no class the one for its bank and type.
fn default_class(cx: &mut Cx<'_>, reg: VReg) {
    let RegInfo { class, bank, ty, .. } = cx.f[reg];
    if class != ClassId::NONE && bank == Bank::Vcc && u32::from(cx.tables[class].bits) < cx.target.wave_size() {
        cx.fail::<()>(format!("`{}` is a lane mask, and its class has too few bits for the wave", cx.show(reg)));
    } else if class == ClassId::NONE {
        match cx.target.class_for(bank, ty) {
            Some(class) => cx.f[reg].class = class,
            None => {
                _ = cx.fail::<()>(format!(
                    "no register class holds `{}`, which is `{}({ty})`",
                    cx.show(reg),
                    bank.name()
                ))
            }
        }
    }
}

/// The class of `reg` once it is within `wanted`; none if it cannot be.
fn narrowed(cx: &Cx<'_>, reg: VReg, wanted: ClassId) -> ClassId {
    let RegInfo { class, bank, ty, .. } = cx.f[reg];
    let bits: u32 = cx.tables[wanted].bits.into();
    let widest: Option<ClassId> = match bank {
        _ if class != ClassId::NONE => Some(class),
        Bank::Vcc => cx.target.class_for(Bank::Sgpr, Ty::scalar(cx.target.wave_size())),
        _ if ty.dwords() == bits.div_ceil(32) => cx.target.class_for(bank, Ty::scalar(bits)),
        _ => None,
    };
    cx.tables.meet(widest.unwrap_or_default(), wanted)
}

/// A register within `wanted` that a copy can connect with `reg`.
fn stand_in(cx: &mut Cx<'_>, reg: VReg, wanted: ClassId, is_result: bool) -> Option<VReg> {
    let (RegInfo { bank, ty, class, .. }, bits): (RegInfo, u32) = (cx.f[reg], cx.tables[wanted].bits.into());
    let own: Bank = if bank == Bank::Vcc { Bank::Sgpr } else { bank };
    let other: Bank =
        [own, Bank::Vgpr, Bank::Sgpr, Bank::Agpr].into_iter().find(|bank| cx.tables[wanted].banks & bank.bit() != 0)?;
    let (to, from): (Bank, Bank) = if is_result { (own, other) } else { (other, own) };
    let dwords: u32 = match bank {
        _ if class != ClassId::NONE => u32::from(cx.tables[class].bits).div_ceil(32),
        Bank::Vcc => cx.target.wave_size() / 32,
        _ => ty.dwords(),
    };
    if (to == Bank::Sgpr && from != Bank::Sgpr)
        || dwords != bits.div_ceil(32)
        || (bank == Bank::Vcc && other != Bank::Sgpr)
    {
        return None;
    }
    let made: VReg = cx.new_on(other, Ty::scalar(bits));
    cx.f[made].class = narrowed(cx, made, wanted);
    Some(made)
}

/// Constrains the operands of a machine instruction. A copy that must follow it goes to `selected`.
pub fn constrain(cx: &mut Cx<'_>, inst: InstId, selected: &mut Vec<InstId>) {
    let opcode: Opcode = cx.f[inst].opcode;
    let declared: &[OperandDef] = cx.tables.operands_of(opcode);
    for index in 0..cx.f.all_operands(inst).len() {
        let operand: Operand = cx.f.all_operands(inst)[index];
        let Some(reg) = operand.reg().filter(|_| !cx.tables.is(opcode, property::DEBUG)) else { continue };
        let (Some(OperandDef(name, Role::OfClass(wanted))), Some(_)) = (declared.get(index), operand.whole_reg())
        else {
            if operand.is_def() || opcode == op::COPY || opcode == op::REG_SEQUENCE {
                default_class(cx, reg);
            }
            continue;
        };
        // A further result that only the rule asked for, such as a carry.
        if index > 0 && operand.is_def() && cx.f[reg].uses == 0 && cx.f[reg].class != ClassId::NONE {
            cx.f.set_operand(inst, index, operand.with_flags(operand.flags().or(RegFlags::DEAD)));
        }
        let wanted: ClassId = cx.target.class(*wanted);
        let class: ClassId = narrowed(cx, reg, wanted);
        if class != ClassId::NONE {
            cx.f[reg].class = class;
            continue;
        }
        let Some(made) = stand_in(cx, reg, wanted, operand.is_def()) else {
            let (name, class): (&str, &str) =
                (cx.tables.name(cx.tables[*name]), cx.tables.name(cx.tables[wanted].name));
            cx.fail::<()>(format!(
                "the operand `{name}` must be a `{class}`, and `{}` is `{}({})`",
                cx.show(reg),
                cx.bank(reg).name(),
                cx.ty(reg)
            ));
            continue;
        };
        cx.f.set_reg(inst, index, made);
        if operand.is_def() {
            default_class(cx, reg);
            selected.push(cx.create(op::COPY, ops![reg], ops![made]));
        } else {
            cx.emit(op::COPY, ops![made], ops![reg]);
        }
    }
}
