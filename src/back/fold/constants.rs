//! Constants as operands, and moved straight into the registers that need them.

use smallvec::SmallVec;

use super::Folder;
use super::forms::MODIFIERS;
use super::origins::{Content, Trace};
use crate::back::values::bits_of;
use crate::engine::Build;
use crate::isel::amdgpu::MOST_INLINE;
use crate::isel::select::sources::inline_bits;
use crate::mir::{Flags, InstId, Operand, ops, sign_extend};
use crate::tables::builtin::{class, constant, op, property};
use crate::tables::{Bank, Format, Opcode, PhysReg, SourceType, SubReg};

/// A constant as one operand reads it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Immediate {
    pub value: i64,
    pub is_inline: bool,
}

impl Folder<'_> {
    /// `None` if no number in this operand means the same as a register that holds `bits`.
    pub(super) fn immediate(&self, inst: InstId, index: usize, bits: i64) -> Option<Immediate> {
        let (function, target, tables) = (&*self.builder.f, self.builder.target, self.builder.tables);
        let opcode = function[inst].opcode;
        let (def, declared) = (&tables[opcode], tables.operands_of(opcode));
        let class = &tables[self.class_at(def, index)];
        let is_mask = class.banks & Bank::Vgpr.bit() == 0 && def.properties.intersects(property::VECTOR_ALU);
        if is_mask || tables.tied_input(opcode, 0) == Some(index) {
            return None;
        }
        if bits == 0 {
            return Some(Immediate { value: 0, is_inline: true });
        }
        let modifiers = declared[..index].last().filter(|before| MODIFIERS.contains(&before.name));
        let modifiers = modifiers.and_then(|_| function.all_operands(inst)[index - 1].int()).unwrap_or(0);
        let reads_low_half = modifiers & constant::MOD_OP_SEL == 0 && tables.format(opcode) != Format::Vop3p;
        let ty = target.source_type(target.encoding(opcode)?, &declared[index]);
        let (value, float_bits, has_literal) = match (ty, class.bits) {
            (SourceType::B32, 32) => (bits, 32, true),
            (SourceType::V2f16 | SourceType::V2bf16, _) => (bits, 0, true),
            (SourceType::F16, _) if reads_low_half => (sign_extend(bits, 16), 16, true),
            (SourceType::I16 | SourceType::Bf16, _) if reads_low_half => (sign_extend(bits, 16), 0, true),
            // A literal is the high half of a double, and the low half of an integer.
            (SourceType::F64, _) => (bits, 64, bits as i32 == 0),
            (SourceType::U64 | SourceType::I64, _) => (bits, 64, (0..=i32::MAX.into()).contains(&bits)),
            _ => return None,
        };
        let judged_bits = inline_bits(def, class);
        let is_inline = target.is_inline(value, judged_bits);
        // The limits are judged by the floats of one size, which this operand may lack.
        let is_usable =
            if is_inline { (-16..=MOST_INLINE).contains(&value) || judged_bits == float_bits } else { has_literal };
        is_usable.then_some(Immediate { value, is_inline })
    }

    /// Builds what takes the place of a copy between files, if its source is constant or undefined in part.
    pub(super) fn make_in_place(&mut self, copy: InstId) -> Option<()> {
        let function = &*self.builder.f;
        let &[to, Operand::Reg { reg, part, .. }] = function.all_operands(copy) else { return None };
        let traces = self.origins.of(reg, part);
        if traces.iter().all(|trace| trace.content == Content::Unknown)
            || function[copy].flags.contains(Flags::WHOLE_WAVE)
        {
            return None;
        }
        let traces = SmallVec::<[Trace; 4]>::from_slice(traces);
        self.builder.inherit_from(copy);
        if let (Some(PhysReg::M0), Content::Constant(value)) = (to.phys(), traces[0].content) {
            self.emit(op::S_MOV_B32, to, ops![value]);
            return Some(());
        }
        let (function, tables) = (&*self.builder.f, self.builder.tables);
        let result = to.whole_reg()?;
        let bits = bits_of(function, tables, result, SubReg::WHOLE);
        if traces.iter().all(|trace| trace.content == Content::Undefined) {
            self.emit(op::IMPLICIT_DEF, to, &[]);
        } else if function[result].bank != Bank::Vgpr || (function[reg].bank == Bank::Vgpr && bits > 16) {
            return None;
        } else if let (16, Content::Constant(value)) = (bits, traces[0].content) {
            self.emit(op::V_MOV_B16_T16_E64, to, ops![0, sign_extend(value.into(), 16), 0]);
        } else if let [only] = traces[..] {
            self.make_dword(to, only.content, Operand::None);
        } else {
            let mut pieces = SmallVec::<[Operand; 8]>::new();
            for (offset, trace) in (0..bits).step_by(32).zip(traces) {
                let piece = self.builder.new_in(class::VGPR_32).into();
                self.make_dword(
                    piece,
                    trace.content,
                    Operand::part_of(reg, SubReg::dwords(part.offset() + offset, 32)),
                );
                pieces.extend([piece, SubReg::dwords(offset, 32).into()]);
            }
            self.emit(op::REG_SEQUENCE, to, &pieces);
        }
        Some(())
    }

    fn make_dword(&mut self, to: Operand, content: Content, source: Operand) {
        match content {
            Content::Constant(value) => self.emit(op::V_MOV_B32_E32, to, ops![value]),
            Content::Undefined => self.emit(op::IMPLICIT_DEF, to, &[]),
            Content::Unknown => self.emit(op::COPY, to, &[source]),
        }
    }

    pub(super) fn emit(&mut self, opcode: Opcode, result: Operand, inputs: &[Operand]) {
        let inst = self.builder.create(opcode, &[result], inputs);
        self.place(inst);
    }
}
