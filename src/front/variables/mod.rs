//! Promotes stack objects to values. Unoptimized IR keeps every variable in memory, which on a GPU is far away.
//!
//! An object whose address is only used to access it is cut into parts wherever an access starts or ends, and each part
//! becomes a variable. One that is also indexed becomes a vector, while a budget of registers lasts.

mod plan;
pub mod remarks;
pub mod ssa;
mod survey;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::plan::{Part, Plan};
use self::ssa::{Ssa, Variable};
use self::survey::{Bulk, Pointer, Survey, step_of};
use super::address::{PlainAccess, constant_of, input};
use super::bits::{self, stored_bytes, stored_type};
use crate::analysis::Cfg;
use crate::engine::{Build, MirBuilder};
use crate::mir::{Function, InstId, MemOperand, VReg, ops};
use crate::tables::Ty;
use crate::tables::builtin::op;
use crate::target::Subtarget;

/// Says whether it has promoted anything. Every block must be reachable.
pub fn run(function: &mut Function, target: &Subtarget<'_>, cfg: &Cfg) -> bool {
    if function.info.frame.objects.is_empty() {
        return false;
    }
    let survey = Survey::new(function, cfg);
    let mut ssa = Ssa::default();
    let plans = plan::plan(&survey.objects, &function.info, target, &mut ssa);
    let count = function.info.frame.objects.len();
    for (object, _) in survey.objects.iter().zip(&plans).filter(|(_, plan)| !matches!(plan, Plan::InMemory(_))) {
        function.info.frame.objects.remove(&object.frame_index);
    }
    if function.info.frame.objects.len() == count {
        return false;
    }
    let builder = MirBuilder::new(function, target);
    let mut promoter = Promoter { builder, survey: &survey, plans: &plans, ssa, indices: FxHashMap::default() };
    for &block in &cfg.order {
        let insts = promoter.builder.open_block(block);
        insts.iter().for_each(|inst| promoter.visit(*inst));
        promoter.builder.close_block(insts);
    }
    let Promoter { ssa, .. } = promoter;
    ssa.finish(function, target, cfg);
    true
}

/// Where a pointer into a promoted object points.
#[derive(Clone, Copy)]
struct Place<'a> {
    plan: &'a Plan,
    offset: i32,
    /// What else has been added, in the plan's units.
    index: Option<VReg>,
}

impl Place<'_> {
    fn plus(self, bytes: u32) -> Self {
        Place { offset: self.offset.wrapping_add_unsigned(bytes), ..self }
    }
}

/// A value of a copy or a fill, by its distance from the start.
struct Piece {
    offset: u32,
    ty: Ty,
}

/// The parts that some bytes touch.
fn parts_within(parts: &[Part], start: u32, bytes: u32) -> impl Iterator<Item = &Part> {
    let first = parts.partition_point(|part| part.bytes.end <= start);
    parts[first..].iter().take_while(move |part| part.bytes.start < start + bytes)
}

struct Promoter<'a> {
    builder: MirBuilder<'a>,
    survey: &'a Survey,
    plans: &'a [Plan],
    ssa: Ssa,
    indices: FxHashMap<VReg, VReg>,
}

impl<'a> Promoter<'a> {
    fn place(&self, address: VReg) -> Option<Place<'a>> {
        let Pointer { object, offset, is_indexed } = self.survey.pointer(address)?;
        let plan = Some(&self.plans[object as usize]).filter(|plan| !matches!(plan, Plan::InMemory(_)))?;
        Some(Place { plan, offset, index: if is_indexed { self.indices.get(&address).copied() } else { None } })
    }

    fn visit(&mut self, inst: InstId) {
        self.builder.inherit_from(inst);
        if self.promote(inst).is_some() { self.builder.f.erase(inst) } else { self.builder.place(inst) }
    }

    /// Does without memory what the instruction does, if it concerns a promoted object.
    fn promote(&mut self, inst: InstId) -> Option<()> {
        let function = &*self.builder.f;
        if let Some(access) = PlainAccess::of(function, inst) {
            let (place, ty) = (self.place(access.address)?, function[access.value].ty);
            if access.is_store {
                let stored = bits::reinterpret(&mut self.builder, access.value, stored_type(ty));
                self.write(place, stored);
            } else {
                let stored = self.read(place, stored_type(ty));
                let value = bits::reinterpret(&mut self.builder, stored, ty);
                self.builder.f.alias(access.value, value);
            }
        } else if let Some(bulk) = Bulk::of(function, inst) {
            self.transfer(&bulk)?;
        } else {
            let pointer = function.results(inst).first()?.reg()?;
            if let Plan::Vector { unit, .. } = *self.place(pointer)?.plan {
                self.derive_index(inst, pointer, unit);
            }
        }
        Some(())
    }

    fn derive_index(&mut self, inst: InstId, pointer: VReg, unit: u32) {
        let builder = &mut self.builder;
        let mut index = input(builder.f, inst, 0).and_then(|base| self.indices.get(&base).copied());
        if let Some(step) = step_of(builder.f, inst) {
            let count = bits::resize_signed(builder, step.index, Ty::S32);
            let added = builder.build(op::G_MUL, Ty::S32, ops![count, step.scale / i64::from(unit)]);
            index = Some(index.map_or(added, |index| builder.build(op::G_ADD, Ty::S32, ops![index, added])));
        }
        self.indices.extend(index.map(|index| (pointer, index)));
    }

    fn value_of(&mut self, variable: Variable) -> VReg {
        self.ssa.read(self.builder.f, variable, self.builder.block)
    }

    /// The index of each element of an indexed access.
    fn lanes(&mut self, index: VReg, offset: i32, unit: u32, element: u32, bytes: u32) -> SmallVec<[VReg; 4]> {
        let units = self.builder.build(op::G_ADD, Ty::S32, ops![index, offset / unit as i32]);
        let first = self.builder.build(op::G_LSHR, Ty::S32, ops![units, (element / unit).ilog2()]);
        (0..bytes / element).map(|lane| self.builder.build(op::G_ADD, Ty::S32, ops![first, lane])).collect()
    }

    fn read(&mut self, place: Place<'_>, ty: Ty) -> VReg {
        let (start, bytes) = (place.offset as u32, stored_bytes(ty));
        let mut values: SmallVec<[VReg; 4]> = SmallVec::new();
        match *place.plan {
            Plan::InMemory(_) => {}
            Plan::Parts(ref parts) => {
                // A copy to another object may cut this one in other places.
                for part in parts_within(parts, start, bytes) {
                    let shared = part.bytes.start.max(start)..part.bytes.end.min(start + bytes);
                    let mut value = self.value_of(part.variable);
                    if shared != part.bytes {
                        let ty = Ty::scalar(8 * shared.len() as u32);
                        value = bits::extract(&mut self.builder, value, shared.start - part.bytes.start, ty);
                    }
                    values.push(value);
                }
            }
            Plan::Vector { variable, unit } => {
                let (whole, element) = (self.value_of(variable), self.ssa.ty(variable).element());
                let Some(index) = place.index else { return bits::extract(&mut self.builder, whole, start, ty) };
                for lane in self.lanes(index, place.offset, unit, stored_bytes(element), bytes) {
                    values.push(self.builder.build(op::G_EXTRACT_VECTOR_ELT, element, ops![whole, lane]));
                }
            }
        }
        bits::join(&mut self.builder, ty, &values)
    }

    fn write(&mut self, place: Place<'_>, value: VReg) {
        let (start, bytes) = (place.offset as u32, stored_bytes(self.builder.ty(value)));
        match *place.plan {
            Plan::InMemory(_) => {}
            Plan::Parts(ref parts) => {
                for part in parts_within(parts, start, bytes) {
                    let ty = self.ssa.ty(part.variable);
                    let piece = bits::extract(&mut self.builder, value, part.bytes.start - start, ty);
                    self.ssa.write(part.variable, self.builder.block, piece);
                }
            }
            Plan::Vector { variable, unit } => {
                let (mut whole, ty) = (self.value_of(variable), self.ssa.ty(variable));
                let step = stored_bytes(ty.element());
                if let Some(index) = place.index {
                    for (lane, offset) in self.lanes(index, place.offset, unit, step, bytes).into_iter().zip(0..) {
                        let element = bits::extract(&mut self.builder, value, offset * step, ty.element());
                        whole = self.builder.build(op::G_INSERT_VECTOR_ELT, ty, ops![whole, element, lane]);
                    }
                } else if bytes == stored_bytes(ty) {
                    whole = bits::reinterpret(&mut self.builder, value, ty);
                } else {
                    whole = bits::insert(&mut self.builder, whole, start, value);
                }
                self.ssa.write(variable, self.builder.block, whole);
            }
        }
    }

    /// The values that a promoted object holds some of its bytes in.
    fn pieces(&self, place: Place<'_>, bytes: u32) -> Vec<Piece> {
        let start = place.offset as u32;
        match place.plan {
            Plan::InMemory(_) => Vec::new(),
            Plan::Parts(parts) => parts_within(parts, start, bytes)
                .map(|part| Piece { offset: part.bytes.start - start, ty: self.ssa.ty(part.variable) })
                .collect(),
            Plan::Vector { variable, .. } => {
                let ty = self.ssa.ty(*variable).element();
                (0..bytes).step_by(stored_bytes(ty) as usize).map(|offset| Piece { offset, ty }).collect()
            }
        }
    }

    /// Reads all before it writes any, as the two ranges may overlap.
    fn transfer(&mut self, bulk: &Bulk) -> Option<()> {
        let (to, from) = (self.place(bulk.to), self.place(bulk.from));
        let pieces = self.pieces(to.or(from)?, bulk.bytes);
        let indexed = from.filter(|from| from.index.is_some()).map(|from| self.read(from, Ty::scalar(8 * bulk.bytes)));
        let values: Vec<VReg> = pieces
            .iter()
            .map(|piece| match (indexed, from, bulk.load) {
                (Some(whole), ..) => bits::extract(&mut self.builder, whole, piece.offset, piece.ty),
                (None, Some(from), _) => self.read(from.plus(piece.offset), piece.ty),
                (None, None, Some(load)) => self.load(bulk.from, piece, load),
                (None, None, None) => self.repeated(bulk.from, piece.ty),
            })
            .collect();
        for (piece, value) in pieces.iter().zip(values) {
            if let Some(to) = to {
                self.write(to.plus(piece.offset), value);
            } else {
                let address = self.address(bulk.to, piece);
                let memory = bulk.store.piece(piece.offset.into(), piece.ty);
                self.builder.emit_access(op::G_STORE, &[], ops![value, address], memory);
            }
        }
        Some(())
    }

    fn address(&mut self, base: VReg, piece: &Piece) -> VReg {
        bits::offset_within(&mut self.builder, base, piece.offset.into())
    }

    fn load(&mut self, base: VReg, piece: &Piece, memory: MemOperand) -> VReg {
        let (address, value) = (self.address(base, piece), self.builder.f.new_reg(piece.ty));
        self.builder.emit_access(op::G_LOAD, ops![value], ops![address], memory.piece(piece.offset.into(), piece.ty));
        value
    }

    /// A value with `byte` in each of its bytes.
    fn repeated(&mut self, byte: VReg, ty: Ty) -> VReg {
        let builder = &mut self.builder;
        let word = Ty::scalar(8 << stored_bytes(ty).trailing_zeros().min(3));
        let ones = i64::from_le_bytes([1; 8]);
        let value = match constant_of(builder.f, byte) {
            Some(byte) => builder.constant(word, ones.wrapping_mul(byte & 0xff)),
            None => {
                let wide = bits::reinterpret(builder, byte, word);
                builder.build(op::G_MUL, word, ops![wide, ones])
            }
        };
        bits::join(builder, ty, &vec![value; (ty.bits() / word.bits()) as usize])
    }
}
