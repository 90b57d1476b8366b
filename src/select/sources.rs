//! The one place that enforces a GPU's limits on scalar inputs and literals.

use smallvec::SmallVec;

use crate::builtin::{condition, op, property, setting};
use crate::engine::Cx;
use crate::mir::{FloatFormat, InstId, Operand, VReg, sign_extend};
use crate::primitives::{Bank, PhysReg, Ty};
use crate::rules::tables::{ClassDef, Opcode, OperandDef, Role};

/// The floats that an instruction encodes for free, with their negations.
const INLINE_FLOATS: [f64; 4] = [0.5, 1.0, 2.0, 4.0];
/// 1 / 2π, as a half, a float and a double.
const INVERSE_TAU: [u64; 3] = [0x3118, 0x3e22_f983, 0x3fc4_5f30_6dc9_c882];

pub fn is_inline(cx: &Cx<'_>, value: i64, bits: u32) -> bool {
    let pattern: u64 = value as u64 & u64::MAX.unbounded_shr(64_u32.saturating_sub(bits));
    let is_float = |format: FloatFormat| -> bool {
        INLINE_FLOATS.contains(&format.decode(pattern).abs())
            || (cx.has(condition::INV2PI_INLINE_IMM) && pattern == INVERSE_TAU[bits as usize / 32])
    };
    (-16..=64).contains(&sign_extend(value, bits)) || FloatFormat::of_size(bits).is_some_and(is_float)
}

/// Moves inputs into registers until the instruction can be encoded.
pub fn fit_limits(cx: &mut Cx<'_>, inst: InstId) {
    let opcode: Opcode = cx.f[inst].opcode;
    let is_vector: bool = cx.tables.is(opcode, property::VECTOR_ALU);
    let may_be_limited = |(OperandDef(_, role), operand): (&OperandDef, &Operand)| -> bool {
        matches!(role, Role::OfClass(_)) && operand.reg().is_none_or(|reg| is_vector && cx.f[reg].bank != Bank::Vgpr)
    };
    let declared = cx.tables.operands_of(opcode).iter().zip(cx.f.all_operands(inst));
    if !declared.skip(cx.tables[opcode].results.into()).any(may_be_limited) {
        return;
    }
    let bus: usize = match is_vector {
        true if cx.tables.is(opcode, property::ONE_SCALAR_INPUT) => 1,
        true => cx.setting(setting::CONSTANT_BUS_LIMIT) as usize,
        false => usize::MAX,
    };
    let takes_literal: bool =
        !is_vector || cx.has(condition::VOP3_LITERAL) || cx.tables.is(opcode, property::TAKES_LITERAL);
    let operands = || cx.tables.operands_of(opcode).iter().enumerate().skip(cx.tables[opcode].results.into());
    let sources = || {
        operands().filter_map(|(index, OperandDef(_, role))| {
            if let Role::OfClass(class) = role { Some((index, cx.tables[cx.target.class(*class)])) } else { None }
        })
    };
    let is_scalar = |operand: Operand| {
        operand.reg().map_or(operand.phys().is_some_and(|reg| !reg.is_per_lane()), |reg| {
            matches!(cx.bank(reg), Bank::Sgpr | Bank::Vcc)
        })
    };
    // What the bus carries. Operands that can only be scalar have first claim.
    let mut carried: SmallVec<[Operand; 4]> = SmallVec::new();
    if is_vector {
        let implicit = cx.tables[opcode]
            .implicits
            .of(&cx.tables.implicits)
            .iter()
            .filter(|own| !own.is_def && [PhysReg::VCC, PhysReg::M0].contains(&own.reg));
        carried.extend(implicit.map(|own| own.reg.into()));
        carried.extend(
            sources()
                .filter(|pair| pair.1.banks == Bank::Sgpr.bit())
                .map(|pair| cx.f.all_operands(inst)[pair.0])
                .filter(|operand| is_scalar(*operand)),
        );
    }
    let mut moved: SmallVec<[(usize, ClassDef); 2]> = SmallVec::new();
    for (index, class) in sources() {
        let operand: Operand = cx.f.all_operands(inst)[index];
        let takes_scalars: bool = class.banks & Bank::Sgpr.bit() != 0;
        let fits: bool = match operand {
            Operand::Imm(_) if !takes_scalars => cx.tables.is(opcode, property::TAKES_INLINE),
            Operand::Imm(value)
                if is_inline(
                    cx,
                    value,
                    if cx.tables.is(opcode, property::INPUTS16) { 16 } else { class.bits.min(64).into() },
                ) =>
            {
                true
            }
            Operand::Imm(_) if !takes_literal => false,
            _ if !takes_scalars || carried.contains(&operand) => true,
            Operand::Imm(_) if carried.iter().any(|other| matches!(other, Operand::Imm(_))) => false,
            _ if !matches!(operand, Operand::Imm(_)) && (!is_vector || !is_scalar(operand)) => true,
            _ => {
                carried.push(operand);
                carried.len() <= bus || carried.pop().is_none()
            }
        };
        moved.extend((!fits).then_some((index, class)));
    }
    for (index, class) in moved {
        let operand: Operand = cx.f.all_operands(inst)[index];
        let bank: Bank = if class.banks & Bank::Vgpr.bit() != 0 { Bank::Vgpr } else { Bank::Sgpr };
        let bits: u32 = u32::from(class.bits).max(32);
        let reg: VReg = cx.new_on(bank, Ty::scalar(bits));
        match operand {
            Operand::Imm(value) => {
                cx.emit(op::G_CONSTANT, &[reg.into()], &[Operand::Int { bits, value: sign_extend(value, bits) }])
            }
            _ => cx.emit(op::COPY, &[reg.into()], &[operand]),
        }
        cx.f.set_operand(inst, index, reg.into());
    }
}
