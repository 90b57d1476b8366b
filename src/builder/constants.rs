//! Constants. Each is made once, in the prologue, so it may be used anywhere in its function.

use num_bigint::{BigInt, Sign};

use super::{Builder, Value};
use crate::mir::{FloatFormat, Operand, sign_extend};
use crate::tables::builtin::op;
use crate::tables::{Opcode, Ty};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Constant {
    ty: Ty,
    element: Operand,
}

impl Builder<'_> {
    /// An integer, cut or sign-extended to the type. A vector has it in each element.
    #[track_caller]
    pub fn int(&mut self, ty: Ty, value: i64) -> Value {
        self.enter("int");
        self.integer(ty, value)
    }

    /// A float of 16, 32 or 64 bits, rounded to the type. A vector has it in each element.
    #[track_caller]
    pub fn float(&mut self, ty: Ty, value: f64) -> Value {
        self.enter("float");
        self.require_floats(ty);
        let format = FloatFormat::of_size(ty.element_bits()).unwrap_or(FloatFormat::Single);
        self.constant(op::G_FCONSTANT, ty, Operand::Float(format, format.encode(value)))
    }

    /// A `bfloat`, rounded. The type is `s16`, or a vector of those.
    #[track_caller]
    pub fn bfloat(&mut self, ty: Ty, value: f64) -> Value {
        self.enter("bfloat");
        self.require_bfloats(ty);
        self.integer(ty, FloatFormat::BFloat.encode(value) as i64)
    }

    /// A value of any width, or a vector whose elements differ, from its little-endian bytes.
    #[track_caller]
    pub fn from_bytes(&mut self, ty: Ty, bytes: &[u8]) -> Value {
        self.enter("from_bytes");
        let ty = self.valid(ty);
        let (size, bits) = (ty.bits().div_ceil(8) as usize, ty.element_bits());
        self.require(bytes.len() == size, || format!("`{ty}` has {size} bytes, not {}", bytes.len()));
        let whole = BigInt::from_bytes_le(Sign::Plus, &bytes[..size.min(bytes.len())]);
        let mut element = |lane: u32| {
            let number = self.function.add_int(bits, &whole >> (lane * bits));
            self.constant(op::G_CONSTANT, ty.element(), number)
        };
        match (0..ty.lanes()).map(&mut element).collect::<Vec<_>>().as_slice() {
            [only] => *only,
            elements => {
                let inputs = self.operands(elements);
                self.compute_on_entry(op::G_BUILD_VECTOR, ty, &inputs)
            }
        }
    }

    /// A value whose bits do not matter.
    #[track_caller]
    pub fn undefined(&mut self, ty: Ty) -> Value {
        self.enter("undefined");
        self.compute_on_entry(op::G_IMPLICIT_DEF, ty, &[])
    }

    pub(super) fn integer(&mut self, ty: Ty, value: i64) -> Value {
        let bits = ty.element_bits();
        self.constant(op::G_CONSTANT, ty, Operand::Int { bits, value: sign_extend(value, bits) })
    }

    fn constant(&mut self, opcode: Opcode, ty: Ty, element: Operand) -> Value {
        let key = Constant { ty: self.valid(ty), element };
        if let Some(value) = self.constants.get(&key) {
            return *value;
        }
        let value = if key.ty.is_vector() {
            let element = self.constant(opcode, ty.element(), element);
            self.compute_on_entry(op::G_BUILD_VECTOR, ty, &vec![element.reg.into(); ty.lanes() as usize])
        } else {
            self.compute_on_entry(opcode, key.ty, &[element])
        };
        self.constants.insert(key, value);
        value
    }
}
