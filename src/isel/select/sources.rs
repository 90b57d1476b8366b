//! The one place that enforces a GPU's limits on scalar inputs and literals.

use smallvec::SmallVec;

use crate::engine::{Build, Rewriter, Site};
use crate::mir::{Function, InstId, Operand, VReg, sign_extend};
use crate::tables::builtin::{condition, op, property, setting};
use crate::tables::{Bank, PhysReg, Ty};
use crate::tables::{ClassDef, Implicit, OpcodeDef, Properties};
use crate::target::Subtarget;

pub fn is_inline(cx: &Site<'_>, value: i64, bits: u32) -> bool {
    cx.target.is_inline(value, bits)
}

fn is_scalar(function: &Function, operand: Operand) -> bool {
    let is_scalar_reg = |reg: VReg| matches!(function[reg].bank, Bank::Sgpr | Bank::Vcc);
    operand.reg().map_or(operand.phys().is_some_and(|reg| !reg.is_per_lane()), is_scalar_reg)
}

/// The positions of the set bits.
pub fn positions(bits: u64) -> impl Iterator<Item = usize> {
    let rest = std::iter::successors(Some(bits), |bits| Some(bits & bits.wrapping_sub(1)));
    rest.take_while(|bits| *bits != 0).map(|bits| bits.trailing_zeros() as usize)
}

fn class_at<'a>(target: &Subtarget<'a>, def: &OpcodeDef, index: usize) -> Option<&'a ClassDef> {
    let class = def.operands.of(&target.tables.operands)[index].role().class()?;
    Some(&target.tables[target.class(class)])
}

/// The width of the inline constants that an operand of this class takes.
pub fn inline_bits(def: &OpcodeDef, class: &ClassDef) -> u32 {
    if def.properties.intersects(property::INPUTS16) { 16 } else { class.bits.min(64).into() }
}

/// Moves inputs into registers until the instruction can be encoded.
#[inline]
pub fn fit_limits(cx: &mut Rewriter<'_>, inst: InstId, def: &OpcodeDef) {
    for index in positions(misfits(cx.f, cx.target, def, cx.f.all_operands(inst))) {
        move_to_register(cx, inst, def, index);
    }
}

/// A bit for each of these operands that an instruction has no room for.
#[inline]
pub fn misfits(function: &Function, target: &Subtarget<'_>, def: &OpcodeDef, operands: &[Operand]) -> u64 {
    let is_vector = def.properties.intersects(property::VECTOR_ALU);
    let (mut limited, mut has_literal) = (0_u64, false);
    for index in positions(def.classed & u64::MAX.unbounded_shl(def.results.into())) {
        match operands.get(index) {
            Some(Operand::Reg { reg, .. }) if !is_vector || function[*reg].bank == Bank::Vgpr => {}
            Some(other) => (limited, has_literal) = (limited | 1 << index, has_literal || other.reg().is_none()),
            None => break,
        }
    }
    // Every bus carries one register.
    let has_implicit = || implicit_scalars(target, def).next().is_some();
    let may_exceed = has_literal || (limited != 0 && (!limited.is_power_of_two() || has_implicit()));
    if may_exceed { excess(function, target, def, operands, limited) } else { 0 }
}

fn implicit_scalars<'a>(target: &Subtarget<'a>, def: &OpcodeDef) -> impl Iterator<Item = Operand> + use<'a> {
    let implicits = def.implicits.of(&target.tables.implicits).iter();
    implicits.filter_map(|own| match own.get() {
        Implicit::Use(reg @ (PhysReg::VCC | PhysReg::M0)) => Some(reg.into()),
        _ => None,
    })
}

/// `limited` has a bit for each input that is no VGPR.
#[inline(never)]
fn excess(function: &Function, target: &Subtarget<'_>, def: &OpcodeDef, operands: &[Operand], limited: u64) -> u64 {
    let is = |any: Properties| def.properties.intersects(any);
    let is_vector = is(property::VECTOR_ALU);
    let bus = || match is_vector {
        true if is(property::ONE_SCALAR_INPUT) => 1,
        true => target.setting(setting::CONSTANT_BUS_LIMIT) as usize,
        false => usize::MAX,
    };
    let takes_literal = !is_vector || target.has(condition::VOP3_LITERAL) || is(property::TAKES_LITERAL);
    let inputs = || positions(limited).filter_map(|index| Some((index, class_at(target, def, index)?)));
    // What the bus carries. Operands that can only be scalar have first claim.
    let mut carried: SmallVec<[Operand; 4]> = SmallVec::new();
    if is_vector {
        let only_scalar = inputs().filter(|(_, class)| class.banks == Bank::Sgpr.bit());
        let claims = only_scalar.map(|(index, _)| operands[index]).filter(|operand| is_scalar(function, *operand));
        implicit_scalars(target, def).chain(claims).for_each(|operand| carried.push(operand));
    }
    let mut misfits = 0;
    for (index, class) in inputs() {
        let (operand, takes_scalars) = (operands[index], class.banks & Bank::Sgpr.bit() != 0);
        let fits = match operand {
            Operand::Imm(_) if !takes_scalars => is(property::TAKES_INLINE),
            Operand::Imm(_) if !is_vector && limited.is_power_of_two() => true,
            Operand::Imm(value) if target.is_inline(value, inline_bits(def, class)) => true,
            Operand::Imm(_) if !takes_literal => false,
            _ if !takes_scalars || carried.contains(&operand) => true,
            Operand::Imm(_) if carried.iter().any(|other| matches!(other, Operand::Imm(_))) => false,
            _ if !matches!(operand, Operand::Imm(_)) && (!is_vector || !is_scalar(function, operand)) => true,
            _ => {
                carried.push(operand);
                carried.len() <= bus() || carried.pop().is_none()
            }
        };
        misfits |= u64::from(!fits) << index;
    }
    misfits
}

#[inline(never)]
fn move_to_register(cx: &mut Rewriter<'_>, inst: InstId, def: &OpcodeDef, index: usize) {
    let Some(class) = class_at(cx.target, def, index) else { return };
    let operand = cx.f.all_operands(inst)[index];
    let bank = if class.banks & Bank::Vgpr.bit() != 0 { Bank::Vgpr } else { Bank::Sgpr };
    let bits = u32::from(class.bits).max(32);
    let reg = cx.new_on(bank, Ty::scalar(bits));
    match operand {
        Operand::Imm(value) => {
            cx.emit(op::G_CONSTANT, &[reg.into()], &[Operand::Int { bits, value: sign_extend(value, bits) }])
        }
        _ => cx.emit(op::COPY, &[reg.into()], &[operand]),
    }
    cx.f.set_operand(inst, index, reg.into());
}
