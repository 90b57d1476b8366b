//! Vectors: several elements in each lane.

use super::{Builder, Value};
use crate::mir::Operand;
use crate::tables::builtin::op;
use crate::tables::{Opcode, Span, Ty};

/// How many values become one, in no fixed order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reduction {
    /// The sum of integers, wrapping.
    Add,
    /// The bits that all have.
    And,
    /// The bits that any has.
    Or,
    /// The bits that an odd number have.
    Xor,
    /// The least, signed.
    SMin,
    /// The greatest, signed.
    SMax,
    /// The least, unsigned.
    UMin,
    /// The greatest, unsigned.
    UMax,
    /// The sum of floats.
    FAdd,
    /// The least float.
    FMin,
    /// The greatest float.
    FMax,
}

pub(super) struct ReductionOpcodes {
    pub of_vector: Opcode,
    pub of_wave: Opcode,
}

impl Builder<'_> {
    /// A vector of two or more elements.
    #[track_caller]
    pub fn vector(&mut self, elements: &[Value]) -> Value {
        self.enter("vector");
        let ty = self.vector_type(elements.len(), elements.first().map_or(Ty::S32, |first| first.ty));
        self.apply(op::G_BUILD_VECTOR, ty, elements)
    }

    /// A vector that has the value in each of its `count` elements.
    #[track_caller]
    pub fn splat(&mut self, element: Value, count: u32) -> Value {
        self.enter("splat");
        let ty = self.vector_type(count as usize, element.ty);
        self.apply(op::G_BUILD_VECTOR, ty, &vec![element; ty.lanes() as usize])
    }

    /// The element at a constant index.
    #[track_caller]
    pub fn extract(&mut self, vector: Value, index: u32) -> Value {
        self.enter("extract");
        let index = self.index_into(vector, index);
        self.apply(op::G_EXTRACT_VECTOR_ELT, vector.ty.element(), &[vector, index])
    }

    /// The element at an unsigned index. It is undefined if there is none.
    #[track_caller]
    pub fn extract_at(&mut self, vector: Value, index: Value) -> Value {
        self.enter("extract_at");
        let index = self.resized(index, Ty::S32, op::G_ZEXT);
        self.apply(op::G_EXTRACT_VECTOR_ELT, vector.ty.element(), &[vector, index])
    }

    /// The vector with another element at a constant index.
    #[track_caller]
    pub fn insert(&mut self, vector: Value, index: u32, element: Value) -> Value {
        self.enter("insert");
        let index = self.index_into(vector, index);
        self.with_element(vector, index, element)
    }

    /// The vector with another element at an unsigned index. It is undefined if there is none.
    #[track_caller]
    pub fn insert_at(&mut self, vector: Value, index: Value, element: Value) -> Value {
        self.enter("insert_at");
        let index = self.resized(index, Ty::S32, op::G_ZEXT);
        self.with_element(vector, index, element)
    }

    /// A vector of the elements that `picks` names, counting those of `a` and then those of `b`.
    #[track_caller]
    pub fn shuffle(&mut self, a: Value, b: Value, picks: &[u32]) -> Value {
        self.enter("shuffle");
        self.require(a.ty.is_vector(), || format!("`{}` is no vector; `vector` makes one", a.ty));
        let ty = self.vector_type(picks.len(), a.ty.element());
        let picks = picks.iter().map(|pick| i32::try_from(*pick).unwrap_or(i32::MAX));
        let inputs = [self.operand(a), self.operand(b), Operand::Lanes(Span::append(&mut self.function.lanes, picks))];
        self.compute(op::G_SHUFFLE_VECTOR, ty, &inputs)
    }

    /// Reduces the elements of a vector to one.
    #[track_caller]
    pub fn reduce(&mut self, reduction: Reduction, vector: Value) -> Value {
        self.enter("reduce");
        self.require(vector.ty.is_vector(), || format!("`{}` is no vector; `wave_reduce` is for lanes", vector.ty));
        let opcode = self.reduction_of(reduction, vector.ty).of_vector;
        self.apply(opcode, vector.ty.element(), &[vector])
    }

    pub(super) fn reduction_of(&mut self, reduction: Reduction, ty: Ty) -> ReductionOpcodes {
        let (of_vector, of_wave) = match reduction {
            Reduction::Add => (op::G_VECREDUCE_ADD, op::AMDGCN_WAVE_REDUCE_ADD),
            Reduction::And => (op::G_VECREDUCE_AND, op::AMDGCN_WAVE_REDUCE_AND),
            Reduction::Or => (op::G_VECREDUCE_OR, op::AMDGCN_WAVE_REDUCE_OR),
            Reduction::Xor => (op::G_VECREDUCE_XOR, op::AMDGCN_WAVE_REDUCE_XOR),
            Reduction::SMin => (op::G_VECREDUCE_SMIN, op::AMDGCN_WAVE_REDUCE_MIN),
            Reduction::SMax => (op::G_VECREDUCE_SMAX, op::AMDGCN_WAVE_REDUCE_MAX),
            Reduction::UMin => (op::G_VECREDUCE_UMIN, op::AMDGCN_WAVE_REDUCE_UMIN),
            Reduction::UMax => (op::G_VECREDUCE_UMAX, op::AMDGCN_WAVE_REDUCE_UMAX),
            Reduction::FAdd => (op::G_VECREDUCE_FADD, op::AMDGCN_WAVE_REDUCE_FADD),
            Reduction::FMin => (op::G_VECREDUCE_FMIN, op::AMDGCN_WAVE_REDUCE_FMIN),
            Reduction::FMax => (op::G_VECREDUCE_FMAX, op::AMDGCN_WAVE_REDUCE_FMAX),
        };
        match reduction {
            Reduction::FAdd | Reduction::FMin | Reduction::FMax => self.require_floats(ty),
            _ => self.require_integers(ty),
        }
        ReductionOpcodes { of_vector, of_wave }
    }

    fn vector_type(&mut self, count: usize, element: Ty) -> Ty {
        let ty = Ty::vector(u32::try_from(count).unwrap_or(0), element);
        self.require(ty.is_valid(), || format!("there is no vector of {count} times `{element}`"));
        self.valid(ty)
    }

    fn index_into(&mut self, vector: Value, index: u32) -> Value {
        self.require(index < vector.ty.lanes(), || format!("`{}` has no element {index}", vector.ty));
        self.integer(Ty::S32, index.into())
    }

    fn with_element(&mut self, vector: Value, index: Value, element: Value) -> Value {
        self.require_types("the element is", &[element], &[vector.ty.element()]);
        self.apply(op::G_INSERT_VECTOR_ELT, vector.ty, &[vector, element, index])
    }
}
