//! Builds a value from parts.
//!
//! Where no legal instruction does that directly, the legalizer first gets a `PIECES`, which `slice` looks
//! through. Most die unused; `assemble` gives the others real code once the stage has seen every use.

use smallvec::SmallVec;

use super::Cx;
use crate::builtin::op;
use crate::mir::{InstId, Operand, VReg, ops};
use crate::primitives::Ty;
use crate::rules::tables::Opcode;

impl Cx<'_> {
    /// The `ty` whose bits are those of `parts`, lowest first. Excess bits are dropped; missing ones are undefined.
    pub fn join(&mut self, ty: Ty, parts: &[VReg]) -> VReg {
        if let Some(whole) = self.unmerged_from(parts).filter(|whole| self.ty(*whole) == ty) {
            return whole;
        }
        match *parts {
            [] => return self.undef(ty),
            [only] if self.ty(only) == ty => return only,
            _ => {}
        }
        let is_direct: bool = if ty.is_scalar() && ty.bits() <= 32 {
            self.is_register_sized(ty)
        } else {
            self.is_register_sized(ty)
                && parts
                    .iter()
                    .all(|part| self.ty(*part).bits().is_multiple_of(32) && self.is_register_sized(self.ty(*part)))
        };
        if self.may_defer
            && !is_direct
            && !(ty == Ty::V2S16 && parts.len() == 2 && parts.iter().all(|part| self.ty(*part) == Ty::S16))
        {
            return self.defer(ty, parts);
        }
        self.assemble(ty, parts)
    }

    pub fn defer(&mut self, ty: Ty, parts: &[VReg]) -> VReg {
        self.artifact(
            op::PIECES,
            ty,
            &parts.iter().map(|part| Operand::from(*part)).collect::<SmallVec<[Operand; 8]>>(),
        )
    }

    /// The value that was unmerged into exactly these parts.
    fn unmerged_from(&self, parts: &[VReg]) -> Option<VReg> {
        let def: InstId =
            self.f.def_of(self.f.resolve(*parts.first()?)).filter(|def| self.f[*def].opcode == op::G_UNMERGE_VALUES)?;
        let is_all: bool = self
            .f
            .results(def)
            .iter()
            .map(|result| result.reg())
            .eq(parts.iter().map(|part| Some(self.f.resolve(*part))));
        self.input(def, 0).filter(|_| is_all && self.may_fold(def))
    }

    /// Joins with real instructions.
    pub fn assemble(&mut self, ty: Ty, parts: &[VReg]) -> VReg {
        let first: Ty = parts.first().map_or(Ty::NONE, |part| self.ty(*part));
        let is_regular: bool =
            parts.iter().all(|part| self.ty(*part) == first) && first.bits() * parts.len() as u32 == ty.bits();
        if ty == Ty::V2S16 && first.bits().is_multiple_of(16) && first.bits() != 32 {
            let halves: [VReg; 2] = [0, 16].map(|offset| self.bits_of(parts, offset, Ty::S16));
            return self.build(op::G_BUILD_VECTOR, ty, &halves.map(Operand::from));
        }
        if ty.bits() <= 32 && !(ty.is_vector() && ty.space().is_some()) {
            let word: VReg = self.pack_word(parts, ty.bits());
            let number: VReg = self.slice(word, 0, ty.as_scalar());
            return self.cast(number, ty);
        }
        let (opcode, unit): (Opcode, Ty) = match ty.element_bits() {
            _ if !ty.is_vector() => {
                (op::G_MERGE_VALUES, if is_regular && first == Ty::S64 && parts.len() > 1 { first } else { Ty::S32 })
            }
            _ if is_regular
                && parts.len() > 1
                && first.is_vector()
                && first.element() == ty.element()
                && self.is_register_sized(first) =>
            {
                (op::G_CONCAT_VECTORS, first)
            }
            16 if ty.lanes().is_multiple_of(2) => (op::G_CONCAT_VECTORS, Ty::V2S16),
            bits if bits.is_multiple_of(32) => (op::G_BUILD_VECTOR, ty.element()),
            _ => (op::G_MERGE_VALUES, Ty::S32),
        };
        let count: u32 = ty.bits().div_ceil(unit.bits());
        let units: SmallVec<[Operand; 8]> = match is_regular && first == unit {
            true => parts.iter().map(|part| Operand::from(*part)).collect(),
            false => (0..count).map(|index| self.bits_of(parts, index * unit.bits(), unit).into()).collect(),
        };
        if opcode != op::G_MERGE_VALUES || (!ty.is_vector() && count * unit.bits() == ty.bits()) {
            return self.artifact(opcode, ty, &units);
        }
        let mut number: VReg = self.artifact(opcode, Ty::scalar(count * unit.bits()), &units);
        if count * unit.bits() > ty.bits() {
            number = self.artifact(op::G_TRUNC, ty.as_scalar(), ops![number]);
        }
        self.cast(number, ty)
    }

    fn bits_of(&mut self, parts: &[VReg], offset: u32, ty: Ty) -> VReg {
        let total: u32 = parts.iter().map(|part| self.ty(*part).bits()).sum();
        if offset < total { self.gather(parts, offset, ty.bits().min(total - offset), ty) } else { self.undef(ty) }
    }

    /// An `s32` whose low `bits` are those of the parts.
    pub fn pack_word(&mut self, parts: &[VReg], bits: u32) -> VReg {
        let (mut word, mut known, mut offset): (Option<VReg>, i64, u32) = (None, 0, 0);
        for (index, &part) in parts.iter().enumerate() {
            let (start, width): (u32, u32) = (offset, self.ty(part).bits().min(32));
            offset += width;
            let mask: i64 = (1 << width) - 1;
            if start >= bits || self.is_undef(part) {
                continue;
            }
            if let Some(value) = self.constant_of(part) {
                known |= (value & mask) << start;
                continue;
            }
            let mut field: VReg = self.slice(part, 0, Ty::S32);
            if offset < bits && !parts[index + 1..].iter().all(|later| self.is_undef(*later)) {
                field = self.build(op::G_AND, Ty::S32, ops![field, mask]);
            }
            if start > 0 {
                field = self.build(op::G_SHL, Ty::S32, ops![field, start]);
            }
            word = Some(word.map_or(field, |lower| self.build(op::G_OR, Ty::S32, ops![lower, field])));
        }
        match word {
            Some(word) if known == 0 => word,
            Some(word) => self.build(op::G_OR, Ty::S32, ops![word, known]),
            None => self.constant(Ty::S32, known),
        }
    }
}
