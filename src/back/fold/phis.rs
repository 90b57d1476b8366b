//! Finds the dwords of a phi that are the same whichever way the lanes come.
//!
//! A vector of which one arm changes one element is a phi of the whole, and its other elements would each be moved.

use smallvec::SmallVec;

use super::Folder;
use super::origins::{Content, Dword, run_of};
use crate::back::values::bits_of;
use crate::engine::Build;
use crate::mir::{InstId, Operand};
use crate::tables::builtin::op;
use crate::tables::{Bank, SubReg};

impl Folder<'_> {
    /// Gives the phi a new result if it has such dwords, and makes a sequence for the old one, which the caller places.
    pub(super) fn bypass_phi(&mut self, phi: InstId) -> Option<InstId> {
        let (function, tables) = (&*self.builder.f, self.builder.tables);
        let result = function.results(phi)[0].whole_reg().filter(|result| function[*result].bank == Bank::Vgpr)?;
        let dwords = 0..bits_of(function, tables, result, SubReg::WHOLE) / 32;
        let common: SmallVec<[Option<Dword>; 8]> = dwords.map(|index| self.common_dword(phi, index)).collect();
        common.iter().find(|dword| dword.is_some())?;
        let rest = self.builder.new_in(function[result].class);
        self.builder.f.set_reg(phi, 0, rest);
        self.builder.inherit_from(phi);
        let mut pieces = SmallVec::<[Operand; 16]>::new();
        for (index, dword) in (0..).zip(&common) {
            let piece = run_of(self.builder.f, tables, [dword.or(Some(Dword { reg: rest, index }))].into_iter());
            pieces.extend([piece.unwrap_or_default(), SubReg::dwords(u32::from(index) * 32, 32).into()]);
        }
        let (opcode, inputs) =
            if common.len() == 1 { (op::COPY, &pieces[..1]) } else { (op::REG_SEQUENCE, &pieces[..]) };
        Some(self.builder.create(opcode, &[result.into()], inputs))
    }

    /// What all inputs that are not undefined have at `index`, if it is there before the ways part.
    fn common_dword(&self, phi: InstId, index: u32) -> Option<Dword> {
        let function = &*self.builder.f;
        let mut common = None;
        for [value, from] in function.inputs(phi).as_chunks::<2>().0 {
            let reg = value.whole_reg().filter(|reg| function[*reg].bank == Bank::Vgpr)?;
            (self.cfg.rank(function, from.block()?) < self.block).then_some(())?;
            let dword = match self.origins.of(reg, SubReg::WHOLE).get(index as usize) {
                Some(trace) if trace.content == Content::Undefined => continue,
                Some(trace) => trace.in_file,
                None => Dword { reg, index: index as u8 },
            };
            (*common.get_or_insert(dword) == dword).then_some(())?;
        }
        let home = self.cfg.rank(function, function[function.def_of(common?.reg)?].block);
        common.filter(|dword| self.cfg.dominates(home, self.block) && self.is_current(dword.reg))
    }
}
