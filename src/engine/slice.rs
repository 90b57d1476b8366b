//! Reads a run of bits out of a value.
//!
//! Truncations, extensions, casts, merges and unmerges only move bits. `slice` looks through them to the
//! instruction that computed the bits, so they cancel as they are made, and those that nothing needs die.

use smallvec::SmallVec;

use super::Cx;
use crate::builtin::{kind, op};
use crate::mir::{InstId, Operand, VReg, ops};
use crate::primitives::Ty;
use crate::rules::tables::{Opcode, Stage};

/// Bounds the search, so that a long chain of casts costs a constant for each user.
const REACH: usize = 24;

impl Cx<'_> {
    /// The bits of `reg` from `offset` on, as a `ty`. Bits past its end are undefined.
    pub fn slice(&mut self, reg: VReg, offset: u32, ty: Ty) -> VReg {
        let (mut reg, mut offset, mut wanted): (VReg, u32, u32) = (self.f.resolve(reg), offset, ty.bits());
        for _ in 0..REACH {
            let have: Ty = self.ty(reg);
            wanted = wanted.min(have.bits().saturating_sub(offset));
            if wanted == 0 {
                return self.undef(ty);
            }
            if offset == 0 && have == ty {
                return reg;
            }
            let Some(def) = self.f.def_of(reg).filter(|def| self.may_fold(*def)) else { break };
            let source: Option<VReg> = self.input(def, 0).filter(|source| !self.ty(*source).is_none());
            let source_bits: u32 = source.map_or(0, |source| self.ty(source).bits());
            match (self.f[def].opcode, source) {
                (op::G_IMPLICIT_DEF, _) if self.is_register_sized(ty) => return self.undef(ty),
                (op::G_IMPLICIT_DEF, _) if self.may_defer => return self.defer(ty, &[reg]),
                (op::G_CONSTANT | op::G_FCONSTANT, _) if ty.is_scalar() && ty.bits() <= 64 => {
                    return self.constant_slice(def, offset, ty);
                }
                (op::COPY, Some(source)) if self.source(reg) != reg => reg = source,
                (op::G_BITCAST, Some(source)) => reg = source,
                (op::G_PTRTOINT | op::G_INTTOPTR, Some(source)) if source_bits == have.bits() => reg = source,
                (op::G_TRUNC | op::G_ANYEXT, Some(source)) if !have.is_vector() => reg = source,
                (op::G_ZEXT | op::G_SEXT, Some(source)) if !have.is_vector() && offset + wanted <= source_bits => {
                    reg = source
                }
                (op::G_ZEXT, _) if ty.is_scalar() && !have.is_vector() && offset >= source_bits && ty.bits() <= 64 => {
                    return self.constant(ty, 0);
                }
                (op::G_MERGE_VALUES | op::G_BUILD_VECTOR | op::G_CONCAT_VECTORS, _)
                    if offset % source_bits + wanted <= source_bits =>
                {
                    reg = self.input(def, (offset / source_bits) as usize).unwrap_or(reg);
                    offset %= source_bits;
                }
                (op::G_MERGE_VALUES | op::G_BUILD_VECTOR | op::G_CONCAT_VECTORS, _)
                    if offset == 0
                        && self.is_plain_cast(have, ty)
                        && have.element_bits() >= 32
                        && ty.element_bits() < 32 =>
                {
                    break;
                }
                (op::G_MERGE_VALUES | op::G_BUILD_VECTOR | op::G_CONCAT_VECTORS | op::PIECES, _) => {
                    let parts: SmallVec<[VReg; 8]> =
                        self.f.inputs(def).iter().filter_map(|input| input.reg()).collect();
                    return self.gather(&parts, offset, wanted, ty);
                }
                _ => break,
            }
        }
        self.extract(reg, offset, wanted, ty)
    }

    /// The `index`th piece of type `ty`.
    pub fn piece(&mut self, reg: VReg, index: u32, ty: Ty) -> VReg {
        self.slice(reg, index * ty.bits(), ty)
    }

    /// As many pieces of type `ty` as cover the value.
    pub fn split(&mut self, reg: VReg, ty: Ty) -> SmallVec<[VReg; 8]> {
        (0..self.ty(reg).bits().div_ceil(ty.bits())).map(|index| self.piece(reg, index, ty)).collect()
    }

    fn constant_slice(&mut self, constant: InstId, offset: u32, ty: Ty) -> VReg {
        let value: Operand = self.f.inputs(constant)[0];
        let bits: Operand = match value.int() {
            Some(small) => Operand::Imm(small >> offset.min(63)),
            None => self.f.add_int(ty.bits(), self.f.big_int(value).unwrap_or_default() >> offset),
        };
        let holder: Ty = if self.is_register_sized(ty) { ty } else { Ty::scalar(ty.dwords() * 32) };
        let constant: VReg = self.literal(holder, bits);
        self.resize(constant, ty.bits())
    }

    /// Whether legal code can hold the type: a scalar, a pointer, or a vector that fills a register.
    pub(super) fn is_register_sized(&self, ty: Ty) -> bool {
        ty == Ty::S16 || ty == Ty::S1 || self.target.type_is(ty, kind::REGISTER_TYPE)
    }

    fn is_plain_cast(&self, from: Ty, to: Ty) -> bool {
        let is_plain = |ty: Ty| -> bool { !ty.is_vector() || (ty.space().is_none() && self.is_register_sized(ty)) };
        from.bits() == to.bits() && is_plain(from) && is_plain(to)
    }

    /// Builds an instruction that only moves bits. The legalizer would just take it apart again.
    pub(super) fn artifact(&mut self, opcode: Opcode, ty: Ty, inputs: &[Operand]) -> VReg {
        let result: VReg = self.f.new_reg(ty);
        let inst: InstId = self.create(opcode, ops![result], inputs);
        self.place_artifact(inst);
        self.f.resolve(result)
    }

    fn place_artifact(&mut self, inst: InstId) {
        if self.stage <= Stage::Combine { self.place(inst) } else { self.submit(inst) }
    }

    /// The same bits as another type of the same size, without looking at where they come from.
    pub(super) fn cast(&mut self, reg: VReg, ty: Ty) -> VReg {
        let have: Ty = self.ty(reg);
        match (have.is_pointer(), ty.is_pointer()) {
            _ if have == ty => reg,
            (false, false) => self.artifact(op::G_BITCAST, ty, ops![reg]),
            (true, _) => {
                let number: VReg = self.artifact(op::G_PTRTOINT, have.as_scalar(), ops![reg]);
                self.cast(number, ty)
            }
            (false, true) => {
                let number: VReg = self.cast(reg, have.as_scalar());
                self.artifact(op::G_INTTOPTR, ty, ops![number])
            }
        }
    }

    fn resize(&mut self, reg: VReg, bits: u32) -> VReg {
        let number: VReg = self.cast(reg, self.ty(reg).as_scalar());
        match self.ty(reg).bits().cmp(&bits) {
            std::cmp::Ordering::Less => self.artifact(op::G_ANYEXT, Ty::scalar(bits), ops![number]),
            std::cmp::Ordering::Equal => number,
            std::cmp::Ordering::Greater => self.artifact(op::G_TRUNC, Ty::scalar(bits), ops![number]),
        }
    }

    /// Slices a value with real instructions. Only `wanted` bits matter.
    fn extract(&mut self, reg: VReg, offset: u32, wanted: u32, ty: Ty) -> VReg {
        let (have, bits): (Ty, u32) = (self.ty(reg), ty.bits());
        if offset == 0 && (have == ty || self.is_plain_cast(have, ty)) {
            return self.cast(reg, ty);
        }
        let is_unmergeable: bool = bits.is_multiple_of(32)
            && bits < have.bits()
            && have.bits().is_multiple_of(bits)
            && offset.is_multiple_of(bits);
        let keeps_elements: bool = if ty.is_scalar() {
            bits.is_power_of_two() && (bits <= have.element_bits() || bits == 32)
        } else {
            have.is_vector() && ty.element() == have.element()
        };
        if offset == 0 && have.is_scalar() && ty.is_scalar() && bits < have.bits() && (bits <= 32 || !is_unmergeable) {
            return self.resize(reg, bits);
        }
        if is_unmergeable
            && keeps_elements
            && self.is_register_sized(ty)
            && (have.element_bits() != 16 || ty.is_vector())
        {
            return self.unmerged(reg, ty, offset / bits);
        }
        if have.bits() <= 32 {
            let shifted: VReg = if offset == 0 { reg } else { self.shifted_down(reg, offset) };
            if ty.is_vector() && !self.is_register_sized(ty) || bits > 32 {
                let part: VReg = if offset == 0 { reg } else { self.resize(shifted, wanted) };
                return self.join(ty, &[part]);
            }
            let number: VReg = self.resize(shifted, bits);
            return self.cast(number, ty);
        }
        let whole: VReg = if have.bits().is_multiple_of(32) { reg } else { self.resize(reg, have.dwords() * 32) };
        let unit: Ty = if self.ty(whole).is_vector() && have.element() == Ty::S16 { Ty::V2S16 } else { Ty::S32 };
        let dwords: SmallVec<[VReg; 8]> =
            (offset / 32..(offset + wanted).div_ceil(32)).map(|index| self.unmerged(whole, unit, index)).collect();
        self.gather(&dwords, offset % 32, wanted, ty)
    }

    fn shifted_down(&mut self, reg: VReg, offset: u32) -> VReg {
        let word: VReg = self.slice(reg, 0, Ty::S32);
        self.build(op::G_LSHR, Ty::S32, ops![word, offset])
    }

    /// A result of the block's one unmerge of `reg` into `ty`.
    fn unmerged(&mut self, reg: VReg, ty: Ty, index: u32) -> VReg {
        let known: Option<InstId> =
            self.unmerges.get(&(reg, ty)).copied().filter(|inst| self.f.insts.contains_key(*inst));
        if let Some(result) = known.and_then(|inst| self.result(inst, index as usize)) {
            return self.f.resolve(result);
        }
        let results: SmallVec<[Operand; 8]> =
            (0..self.ty(reg).bits() / ty.bits()).map(|_| self.f.new_reg(ty).into()).collect();
        let inst: InstId = self.create(op::G_UNMERGE_VALUES, &results, ops![reg]);
        if self.stage != Stage::Select {
            self.unmerges.insert((reg, ty), inst);
        }
        self.place_artifact(inst);
        results[index as usize].reg().map_or(reg, |result| self.f.resolve(result))
    }

    /// Slices what `parts` make when laid end to end.
    pub(super) fn gather(&mut self, parts: &[VReg], offset: u32, wanted: u32, ty: Ty) -> VReg {
        let (mut found, mut start): (SmallVec<[VReg; 8]>, u32) = (SmallVec::new(), 0);
        for &part in parts {
            let end: u32 = start + self.ty(part).bits();
            if start <= offset && offset + wanted <= end {
                return self.slice(part, offset - start, ty);
            }
            if start >= offset + wanted {
                break;
            }
            if end > offset {
                // The last part may run over, as `join` ignores the excess.
                found.push(if start >= offset {
                    self.f.resolve(part)
                } else {
                    self.slice(part, offset - start, Ty::scalar(end - offset))
                });
            }
            start = end;
        }
        self.join(ty, &found)
    }
}
