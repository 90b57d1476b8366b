//! Gives each instruction the shortest encoding that its registers and constants allow.
//!
//! The earlier passes use the general forms, in which any source may be scalar and a lane mask may be any SGPR. Once
//! the registers are known, each of an instruction's other forms is tried against the classes in its row.

use smallvec::SmallVec;

use crate::engine::{Context, Log, Refusal};
use crate::mir::{Function, InstId, Operand, RegFlags};
use crate::tables::builtin::{class, condition, constant, operand};
use crate::tables::{Bank, ClassId, Format, Implicit, Opcode, PhysReg, RegFile, Span};
use crate::target::Subtarget;

/// The classes of the registers that the short form of a 16-bit instruction can name. Its top bit picks the half.
const LOW_CLASSES: [ClassId; 4] = [class::VGPR_16_LO128, class::VGPR_32_LO128, class::VS_16_LO128, class::VS_32_LO128];
const LOW_VGPRS: u32 = 128;

pub fn run(function: &mut Function, cx: Context<'_>, _: &mut Log) -> Result<(), Refusal> {
    for position in 0..function.layout.len() {
        let block = function.layout[position];
        for index in 0..function[block].insts.len() {
            let inst = function[block].insts[index];
            match cx.target.tables.format(function[inst].opcode) {
                Format::Vop3 => {
                    shrink_vector(function, cx.target, inst).or_else(|| discard_carry(function, cx.target, inst))
                }
                Format::Sop1 | Format::Sop2 | Format::Sopc => shrink_scalar(function, cx.target, inst),
                _ => None,
            };
        }
    }
    Ok(())
}

/// The operands of a vector instruction that has no modifiers. Those that it lacks are `Operand::None`.
#[derive(Clone, Copy, Default)]
struct Plain {
    result: Operand,
    /// The result of a compare, or a carry.
    mask: Operand,
    sources: [Operand; 3],
}

impl Plain {
    fn of(function: &Function, target: &Subtarget<'_>, inst: InstId) -> Option<Plain> {
        let mut plain = Plain::default();
        for (def, &value) in target.tables.operands_of(function[inst].opcode).iter().zip(function.all_operands(inst)) {
            match def.name {
                operand::SRC0 => plain.sources[0] = value,
                operand::SRC1 => plain.sources[1] = value,
                operand::SRC2 => plain.sources[2] = value,
                _ if value.is_def() && value.phys()?.is_per_lane() => plain.result = value,
                _ if value.is_def() => plain.mask = value,
                _ if value == Operand::Imm(0) => {}
                _ => return None,
            }
        }
        Some(plain)
    }

    fn exchanged(self) -> Plain {
        let [first, second, third] = self.sources;
        Plain { sources: [second, first, third], ..self }
    }
}

fn shrink_vector(function: &mut Function, target: &Subtarget<'_>, inst: InstId) -> Option<()> {
    let (opcode, plain) = (function[inst].opcode, Plain::of(function, target, inst)?);
    let exchanged = || Some((target.other_form(opcode, constant::EXCHANGED_FORM)?, plain.exchanged()));
    let (form, operands) = shortest(target, opcode, plain)
        .or_else(|| exchanged().and_then(|(opcode, plain)| shortest(target, opcode, plain)))?;

    let first = function.operands.len();
    let own_implicits = target.tables[opcode].implicits.len.min(function[inst].implicits.into());
    let end = function[inst].operands.range().end;
    let extra_implicits = end - usize::from(function[inst].implicits) + own_implicits as usize..end;
    function.operands.extend_from_slice(&operands);
    function.operands.extend(target.tables.implicits_of(form).map(|implicit| {
        let flags = match implicit {
            Implicit::Def(_) => RegFlags::DEF | plain.mask.flags() & RegFlags::DEAD,
            Implicit::Use(_) => RegFlags::empty(),
        };
        Operand::from(implicit.reg()).with_flags(flags | RegFlags::IMPLICIT)
    }));
    function.operands.extend_from_within(extra_implicits);
    let span = Span::since(first, &function.operands);
    let inst = &mut function[inst];
    (inst.opcode, inst.operands) = (form, span);
    inst.results = target.tables[form].results.into();
    inst.implicits = (span.len as usize - operands.len()) as u16;
    Some(())
}

/// Sends a carry that nothing reads to `null`, where no later instruction has to wait for it.
fn discard_carry(function: &mut Function, target: &Subtarget<'_>, inst: InstId) -> Option<()> {
    let &[_, carry] = function.results(inst) else { return None };
    let is_unread = carry.flags().contains(RegFlags::DEAD) && !carry.phys()?.is_per_lane();
    let null = if target.has(condition::WAVE32) { PhysReg::NULL } else { PhysReg::NULL64 };
    (is_unread && target.has(condition::GFX103_UP))
        .then(|| function.set_operand(inst, 1, Operand::from(null).with_flags(carry.flags())))
}

type Operands = SmallVec<[Operand; 4]>;

/// A short form for the sources in this order, and its explicit operands.
fn shortest(target: &Subtarget<'_>, opcode: Opcode, plain: Plain) -> Option<(Opcode, Operands)> {
    if let Some(short) = target.short_form(opcode) {
        return with_operands(target, short, plain, Operand::None);
    }
    let [first, second, third] = plain.sources;
    let is_literal = |source| matches!(source, Operand::Imm(value) if !target.is_inline(value, 32));
    if is_literal(third) {
        let form = target.other_form(opcode, constant::LITERAL_ADDEND_FORM)?;
        with_operands(target, form, Plain { sources: [first, second, Operand::None], ..plain }, third)
    } else if is_literal(second) {
        let form = target.other_form(opcode, constant::LITERAL_FACTOR_FORM)?;
        with_operands(target, form, Plain { sources: [first, third, Operand::None], ..plain }, second)
    } else if third.phys().is_some() && third.phys() == plain.result.phys() {
        let form = target.short_form(target.other_form(opcode, constant::ACCUMULATING_FORM)?)?;
        with_operands(target, form, plain, Operand::None)
    } else {
        None
    }
}

/// `None` unless `form` takes these operands. It can leave out only `vcc`.
fn with_operands(target: &Subtarget<'_>, form: Opcode, plain: Plain, literal: Operand) -> Option<(Opcode, Operands)> {
    let is_implied = |mask: Operand| mask == Operand::None || mask.phys() == Some(target.mask(PhysReg::VCC));
    let mut third = plain.sources[2];
    let mut operands = Operands::new();
    for def in target.tables.operands_of(form) {
        let value = match def.name {
            operand::VDST => plain.result,
            operand::SRC0 => plain.sources[0],
            operand::SRC1 => plain.sources[1],
            operand::SRC2 => std::mem::take(&mut third),
            _ => literal,
        };
        if value == Operand::None || def.role().class().is_some_and(|class| !admits(target, class, value)) {
            return None;
        }
        operands.push(value);
    }
    (is_implied(plain.mask) && is_implied(third) && target.encoding(form).is_some()).then_some((form, operands))
}

fn admits(target: &Subtarget<'_>, class: ClassId, value: Operand) -> bool {
    match value.phys().filter(|reg| reg.is_per_lane()) {
        Some(reg) => reg.index() < LOW_VGPRS || !LOW_CLASSES.contains(&class),
        None => target.tables[class].banks & Bank::Sgpr.bit() != 0,
    }
}

/// Puts a literal of 16 bits into the instruction's own dword.
fn shrink_scalar(function: &mut Function, target: &Subtarget<'_>, inst: InstId) -> Option<()> {
    let opcode = function[inst].opcode;
    let (opcode, other, value) = match *function.inputs(inst) {
        [Operand::Imm(value)] => (Some(opcode), None, value),
        [other, Operand::Imm(value)] => (Some(opcode), Some(other), value),
        [Operand::Imm(value), other] => (target.other_form(opcode, constant::EXCHANGED_FORM), Some(other), value),
        _ => return None,
    };
    let value = value as i32;
    if target.is_inline(value.into(), 32) {
        return None;
    }
    if let Some(other) = other {
        let source = other.phys().filter(|reg| reg.file == RegFile::Sgpr)?;
        function.results(inst).iter().all(|result| result.phys() == Some(source)).then_some(())?;
    }
    let signed = i16::try_from(value).ok().and_then(|_| target.other_form(opcode?, constant::SIGNED_IMMEDIATE_FORM));
    let unsigned =
        || u16::try_from(value).ok().and_then(|_| target.other_form(opcode?, constant::UNSIGNED_IMMEDIATE_FORM));
    function[inst].opcode = signed.or_else(unsigned)?;
    let first_input = usize::from(function[inst].results);
    for (index, input) in other.into_iter().chain([Operand::from(value)]).enumerate() {
        function.set_operand(inst, first_input + index, input);
    }
    Some(())
}
