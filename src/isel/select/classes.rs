//! Narrows each register to a class that all its instructions accept.

use super::Output;
use crate::engine::{Build, Rewriter};
use crate::mir::{Function, Inst, InstId, Operand, RegFlags, RegInfo, VReg, ops};
use crate::tables::builtin::{class, op, property};
use crate::tables::{Bank, Ty};
use crate::tables::{ClassId, OpcodeDef, OperandDef, OperandName, Role};
use crate::target::Subtarget;

/// The answers of `narrowed`, in a cache that keeps one for each hash. A function asks few different questions.
pub struct Narrowings([(u64, ClassId); 64]);

impl Default for Narrowings {
    fn default() -> Narrowings {
        Narrowings([(0, ClassId::NONE); _])
    }
}

impl Narrowings {
    /// `declared` is the operand's class, before any substitute for it.
    #[inline(always)]
    fn get(&mut self, target: &Subtarget<'_>, reg: &RegInfo, declared: ClassId) -> ClassId {
        let has = if reg.class == ClassId::NONE {
            u64::from(reg.ty.0) << 24 | (reg.bank as u64) << 16
        } else {
            u64::from(reg.class.0) << 16 | 1 << 63
        };
        let key = has | u64::from(declared.0);
        let known = &mut self.0[(key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58) as usize];
        if known.0 != key {
            *known = (key, narrowed(target, reg, declared));
        }
        known.1
    }
}

/// Gives a register that has no class the one for its bank and type.
#[inline]
fn default_class(cx: &mut Rewriter<'_>, reg: VReg) {
    let RegInfo { class, bank, ty, .. } = cx.f[reg];
    if class == ClassId::NONE {
        cx.f[reg].class = cx.target.class_of(bank, ty);
        if cx.f[reg].class == ClassId::NONE {
            std::hint::cold_path();
            cx.fail::<()>(format!("no register class holds `{}`, which is `{}({ty})`", cx.show(reg), bank.name()));
        }
    } else if bank == Bank::Vcc && u32::from(cx.tables[class].bits) < cx.target.wave_size() {
        std::hint::cold_path();
        cx.fail::<()>(format!("`{}` is a lane mask, and its class has too few bits for the wave", cx.show(reg)));
    }
}

/// The class of `reg` once it is within `declared`; none if it cannot be.
#[inline(never)]
fn narrowed(target: &Subtarget<'_>, &RegInfo { class, bank, ty, .. }: &RegInfo, declared: ClassId) -> ClassId {
    let wanted = target.class(declared);
    let bits = u32::from(target.tables[wanted].bits);
    let widest = match bank {
        _ if class != ClassId::NONE => class,
        Bank::Vcc if declared == class::LANE_MASK => wanted,
        Bank::Vcc => target.class_of(bank, ty),
        _ if ty.dwords() == bits.div_ceil(32) => target.class_of(bank, Ty::scalar(bits)),
        _ => ClassId::NONE,
    };
    if widest == wanted { wanted } else { target.tables.meet(widest, wanted) }
}

/// A register within `wanted` that a copy can connect with `reg`.
#[cold]
fn stand_in(cx: &mut Rewriter<'_>, reg: VReg, wanted: ClassId, is_result: bool) -> Option<VReg> {
    let (RegInfo { bank, ty, class, .. }, bits): (RegInfo, u32) = (cx.f[reg], cx.tables[wanted].bits.into());
    let own = if bank == Bank::Vcc { Bank::Sgpr } else { bank };
    let other =
        [own, Bank::Vgpr, Bank::Sgpr, Bank::Agpr].into_iter().find(|bank| cx.tables[wanted].banks & bank.bit() != 0)?;
    let (to, from) = if is_result { (own, other) } else { (other, own) };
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
    let made = cx.new_on(other, Ty::scalar(bits));
    cx.f[made].class = narrowed(cx.target, &cx.f[made], wanted);
    Some(made)
}

/// Constrains the operands of a machine instruction. A copy that must follow it goes to `output`.
#[inline]
pub(super) fn constrain(cx: &mut Rewriter<'_>, inst: InstId, def: &OpcodeDef, output: &mut Output) {
    let Inst { opcode, operands, .. } = cx.f[inst];
    if def.properties.intersects(property::DEBUG) {
        return;
    }
    let (target, declared) = (cx.target, def.operands.of(&cx.tables.operands));
    for (index, at) in operands.range().enumerate() {
        let Operand::Reg { reg, part, flags, .. } = cx.f.operands[at] else { continue };
        let is_result = flags.contains(RegFlags::DEF);
        let (Some(Role::OfClass(wanted)), true) = (declared.get(index).map(OperandDef::role), part.is_whole()) else {
            if is_result || opcode == op::COPY || opcode == op::REG_SEQUENCE {
                default_class(cx, reg);
            }
            continue;
        };
        // A further result that only the rule asked for, such as a carry.
        if is_result && index > 0 && cx.f[reg].uses == 0 && cx.f[reg].class != ClassId::NONE {
            cx.f.operands[at] = cx.f.operands[at].with_flags(flags | RegFlags::DEAD);
        }
        let info = &mut cx.f[reg];
        match output.classes.get(target, info, wanted) {
            ClassId::NONE => match stand_in(cx, reg, target.class(wanted), is_result) {
                Some(made) => connect(cx, inst, index, made, output),
                None => refuse(cx, declared[index].name, reg, target.class(wanted)),
            },
            class => info.class = class,
        }
    }
}

/// Puts a stand-in in the place of an operand, with a copy between the two.
#[cold]
fn connect(cx: &mut Rewriter<'_>, inst: InstId, index: usize, made: VReg, output: &mut Output) {
    let operand = cx.f.all_operands(inst)[index];
    cx.f.set_reg(inst, index, made);
    if let Some(reg) = operand.defined_reg() {
        default_class(cx, reg);
        let copy = cx.create(op::COPY, ops![reg], ops![made]);
        output.block.push(copy);
        output.copies.push(copy);
    } else {
        cx.emit(op::COPY, ops![made], &[operand.with_flags(RegFlags::empty())]);
    }
}

#[cold]
fn refuse(cx: &mut Rewriter<'_>, name: OperandName, reg: VReg, wanted: ClassId) {
    let (name, class) = (cx.tables.name(cx.tables[name]), cx.tables.name(cx.tables[wanted].name));
    let given = format!("`{}` is `{}({})`", cx.show(reg), cx.bank(reg).name(), cx.ty(reg));
    cx.fail::<()>(format!("the operand `{name}` must be a `{class}`, and {given}"));
}

/// Gives classes to the results and masks of the machine instructions that earlier stages made. llc demands them of a
/// function that is not selected yet.
pub fn class_early_instructions(function: &mut Function, target: &Subtarget<'_>) {
    let operands =
        |inst: InstId| target.tables.operands_of(function[inst].opcode).iter().zip(function.all_operands(inst));
    let demand = |(declared, operand): (&OperandDef, &Operand)| -> Option<(VReg, ClassId)> {
        let Role::OfClass(wanted) = declared.role() else { return None };
        let reg = operand.reg().filter(|reg| function[*reg].class == ClassId::NONE)?;
        (operand.is_def() || wanted == class::LANE_MASK).then(|| (reg, target.class(wanted)))
    };
    for (reg, class) in function.all_insts().flat_map(operands).filter_map(demand).collect::<Vec<(VReg, ClassId)>>() {
        function[reg].class = class;
    }
}
