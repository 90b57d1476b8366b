//! Lets a packed instruction on two floats read one register for both.
//!
//! The source is still a pair. The value keeps the half of it that it has in its own tuple, so it need not move.

use super::Folder;
use super::origins::{Content, Dword, run_of};
use crate::engine::Build;
use crate::mir::{InstId, Operand, ops};
use crate::tables::builtin::{class, constant, op, property};
use crate::tables::{Bank, SubReg};

const FROM_HIGH_HALF: i64 = constant::MOD_OP_SEL | constant::MOD_OP_SEL_HI;

impl Folder<'_> {
    #[inline]
    pub(super) fn fold_splats(&mut self, inst: InstId) {
        if !self.builder.tables.is(self.builder.f[inst].opcode, property::PACKS_SINGLES) {
            return;
        }
        for index in 1..self.builder.f.all_operands(inst).len() {
            let [Operand::Imm(modifiers), source] = self.builder.f.all_operands(inst)[index - 1..=index] else {
                continue;
            };
            let Some(dword) = self.splat_of(source) else { continue };
            let Some(value) = run_of(self.builder.f, self.builder.tables, [Some(dword)].into_iter()) else {
                continue;
            };
            let (pair, half) = (self.builder.new_in(class::VREG_64), u32::from(dword.index % 2));
            self.builder.inherit_from(inst);
            let sequence =
                self.builder.create(op::REG_SEQUENCE, ops![pair], ops![value, SubReg::dwords(32 * half, 32)]);
            self.builder.place(sequence);
            let modifiers = if half == 0 { modifiers & !FROM_HIGH_HALF } else { modifiers | FROM_HIGH_HALF };
            self.builder.f.set_operand(inst, index - 1, modifiers.into());
            self.builder.f.set_operand(inst, index, pair.into());
        }
    }

    /// The VGPR that both halves of a source are copies of.
    fn splat_of(&self, source: Operand) -> Option<Dword> {
        let Operand::Reg { reg, part, .. } = source else { return None };
        let [low, high] = self.origins.of(reg, part) else { return None };
        let is_vgpr = self.builder.f[low.in_file.reg].bank == Bank::Vgpr;
        (is_vgpr && low.in_file == high.in_file && low.content == Content::Unknown).then_some(low.in_file)
    }
}
