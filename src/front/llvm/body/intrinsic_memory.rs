//! LLVM's intrinsics that copy, fill or update memory.

use super::calls::Call;
use super::{Fault, Parsed, Translator, Typed, Value};
use crate::mir::FloatFormat;
use crate::mir::module::Layout;
use crate::mir::{Access, AtomicHints, MemOperand, Ordering, Reach, SyncScope, ops};
use crate::tables::builtin::op;
use crate::tables::{Opcode, Span, Ty};

impl<'a> Translator<'a> {
    fn pointer_argument(&self, call: &Call<'a>, index: usize) -> Parsed<(Typed, u32)> {
        let pointer = self.single_argument(call, index)?;
        match pointer.ty.ty.space().filter(|_| !pointer.ty.is_vector) {
            Some(space) => Ok((pointer, space)),
            None => self.wrong_type(call.arguments[index].place.at, "a pointer", call.arguments[index].value.ty),
        }
    }

    /// A copy or a fill.
    pub(super) fn bulk_access(&mut self, opcode: Opcode, call: &Call<'a>) -> Parsed<Value> {
        let (source, length) = (self.single_argument(call, 1)?, self.single_argument(call, 2)?);
        let volatility = if self.constant_argument(call, 3)? != 0 { Access::VOLATILE } else { Access::empty() };
        if !length.ty.has_integers()
            || length.ty.is_vector
            || call.arguments.len() != 4
            || call.result_type != Value::VOID.ty
        {
            return Fault::malformed(call.at, "this takes a place, a source, a length and an `i1`, and gives `void`");
        }
        let (mut accesses, mut bits) = (Vec::new(), u32::MAX);
        let count = if opcode == op::G_MEMSET { 1 } else { 2 };
        for (index, access) in [Access::STORE, Access::LOAD].into_iter().enumerate().take(count) {
            let ((pointer, space), align) =
                (self.pointer_argument(call, index)?, call.arguments[index].parameter.align);
            accesses.push(MemOperand::new(access | volatility, Ty::S8, space, align.unwrap_or(1)));
            bits = bits.min(pointer.ty.ty.bits());
        }
        let (to, length) = (self.single_argument(call, 0)?, self.resized(length.reg, bits, op::G_ZEXT));
        let inputs = ops![to, source, length, false];
        let inst = self.emit(opcode, &[], if opcode == op::G_MEMCPY_INLINE { &inputs[..3] } else { inputs });
        self.b.f[inst].memory = Span::append(&mut self.b.f.memory, accesses);
        Ok(Value::VOID)
    }

    /// An intrinsic that LLVM now reads as an `atomicrmw`. It may go on with an ordering, a scope and whether it is volatile.
    pub(super) fn older_atomic(&mut self, opcode: Opcode, call: &Call<'a>) -> Parsed<Value> {
        let ((address, space), mut value) = (self.pointer_argument(call, 0)?, self.single_argument(call, 1)?);
        if call.result_type != call.arguments[1].value.ty {
            return self.wrong_type(call.at, &format!("a result of the type `{}`", value.ty), call.result_type);
        }
        let optional = |index| self.constant_argument(call, index).ok();
        let stated =
            Ordering::WORDS.into_iter().map(|(ordering, _)| ordering).find(|known| Some(known.number()) == optional(2));
        let volatility = if optional(4).is_some_and(|value| value != 0) { Access::VOLATILE } else { Access::empty() };
        let access = Access::LOAD | Access::STORE | volatility;
        let mut memory = MemOperand::new(access, value.ty.ty, space, Layout::of(value.ty.ty).align);
        memory.ordering = stated.filter(|ordering| *ordering != Ordering::Unordered).unwrap_or(Ordering::Sequential);
        memory.scope = SyncScope::new(Reach::Agent, false);
        memory.hints =
            AtomicHints::NO_FINE_GRAINED_MEMORY | AtomicHints::IGNORE_DENORMAL_MODE | AtomicHints::NOT_PRIVATE;
        // Pairs of bfloats were once passed as integers.
        let ty = value.ty;
        if opcode == op::G_ATOMICRMW_FADD && ty.has_integers() {
            value.ty.float = Some(FloatFormat::BFloat);
        }
        Ok(Typed { ty, ..self.update(opcode, address.reg, value, memory) }.into())
    }
}
