//! Addresses, loads, stores, copies, and the memory that a function has for itself.

use super::{AccessOptions, Builder, Value};
use crate::mir::{Access, MemOperand, Ordering, StackObject, ops};
use crate::tables::builtin::{constant, op};
use crate::tables::{Opcode, Ty};

/// More than any GPU gives a lane.
const MAX_PRIVATE_BYTES: u64 = 1 << 31;

/// The distance between the elements of an array.
pub(super) fn stride_of(element: Ty) -> u32 {
    element.bits().div_ceil(8).next_power_of_two()
}

/// Addresses, loads and stores.
impl Builder<'_> {
    /// The address of element `index`, which is unsigned, of an array of `element` at `base`. Each element takes a power
    /// of two of bytes.
    #[track_caller]
    pub fn element(&mut self, base: Value, index: Value, element: Ty) -> Value {
        self.enter("element");
        self.element_address(base, index, element)
    }

    /// The address that is a signed number of bytes from `base`.
    #[track_caller]
    pub fn offset(&mut self, base: Value, bytes: Value) -> Value {
        self.enter("offset");
        let ty = self.offset_type(base);
        let bytes = self.resized(bytes, ty, op::G_SEXT);
        self.apply(op::G_PTR_ADD, base.ty, &[base, bytes])
    }

    /// As [`offset`](Self::offset), with a constant.
    #[track_caller]
    pub fn offset_imm(&mut self, base: Value, bytes: i64) -> Value {
        self.enter("offset_imm");
        let ty = self.offset_type(base);
        let bytes = self.integer(ty, bytes);
        self.apply(op::G_PTR_ADD, base.ty, &[base, bytes])
    }

    /// Reads memory that is aligned to the size of an element.
    #[track_caller]
    pub fn load(&mut self, ty: Ty, address: Value) -> Value {
        self.enter("load");
        self.read(ty, address, AccessOptions::new())
    }

    /// Reads memory, as the options say.
    #[track_caller]
    pub fn load_with(&mut self, ty: Ty, address: Value, options: AccessOptions) -> Value {
        self.enter("load_with");
        self.read(ty, address, options)
    }

    /// `base[index]`, in an array of `ty`.
    #[track_caller]
    pub fn load_element(&mut self, ty: Ty, base: Value, index: Value) -> Value {
        self.enter("load_element");
        let address = self.element_address(base, index, ty);
        self.read(ty, address, AccessOptions::new())
    }

    /// Writes memory that is aligned to the size of an element.
    #[track_caller]
    pub fn store(&mut self, value: Value, address: Value) {
        self.enter("store");
        self.write(value, address, AccessOptions::new());
    }

    /// Writes memory, as the options say.
    #[track_caller]
    pub fn store_with(&mut self, value: Value, address: Value, options: AccessOptions) {
        self.enter("store_with");
        self.write(value, address, options);
    }

    /// `base[index] = value`, in an array of the value's type.
    #[track_caller]
    pub fn store_element(&mut self, value: Value, base: Value, index: Value) {
        self.enter("store_element");
        let address = self.element_address(base, index, value.ty);
        self.write(value, address, AccessOptions::new());
    }

    /// Copies bytes between ranges that do not overlap. An alignment in the options is that of both addresses.
    #[track_caller]
    pub fn memcpy(&mut self, to: Value, from: Value, bytes: Value, options: AccessOptions) {
        self.enter("memcpy");
        self.copy(op::G_MEMCPY, to, from, bytes, options);
    }

    /// As [`memcpy`](Self::memcpy), for ranges that may overlap.
    #[track_caller]
    pub fn memmove(&mut self, to: Value, from: Value, bytes: Value, options: AccessOptions) {
        self.enter("memmove");
        self.copy(op::G_MEMMOVE, to, from, bytes, options);
    }

    /// Fills memory with an `s8`.
    #[track_caller]
    pub fn memset(&mut self, to: Value, byte: Value, bytes: Value, options: AccessOptions) {
        self.enter("memset");
        self.require_types("the byte is", &[byte], &[Ty::S8]);
        let store = self.describe(Access::STORE, Ty::S8, to.ty, options);
        let bytes = self.resized(bytes, to.ty.as_scalar(), op::G_ZEXT);
        self.bulk_access(op::G_MEMSET, [to, byte, bytes], &[store]);
    }

    fn offset_type(&mut self, base: Value) -> Ty {
        self.require_pointers(base.ty);
        base.ty.with_element(base.ty.element().as_scalar())
    }

    fn element_address(&mut self, base: Value, index: Value, element: Ty) -> Value {
        let (ty, element) = (self.offset_type(base), self.valid(element));
        let index = self.resized(index, ty, op::G_ZEXT);
        let shift = self.integer(ty, stride_of(element).ilog2().into());
        let offset = self.apply(op::G_SHL, ty, &[index, shift]);
        self.apply(op::G_PTR_ADD, base.ty, &[base, offset])
    }

    pub(super) fn read(&mut self, ty: Ty, address: Value, options: AccessOptions) -> Value {
        let result = self.fresh(ty);
        let mut memory = self.describe(Access::LOAD, result.ty, address.ty, options);
        if [constant::CONSTANT_SPACE, constant::CONSTANT32_SPACE].contains(&memory.space.into()) && memory.is_simple() {
            memory.access |= Access::INVARIANT;
        }
        self.append_access(op::G_LOAD, &[result], &[address], memory);
        result
    }

    fn write(&mut self, value: Value, address: Value, options: AccessOptions) {
        let memory = self.describe(Access::STORE, value.ty, address.ty, options);
        self.append_access(op::G_STORE, &[], &[value, address], memory);
    }

    fn copy(&mut self, opcode: Opcode, to: Value, from: Value, bytes: Value, options: AccessOptions) {
        let store = self.describe(Access::STORE, Ty::S8, to.ty, options);
        let load = self.describe(Access::LOAD, Ty::S8, from.ty, options);
        let bytes = self.resized(bytes, Ty::scalar(to.ty.bits().min(from.ty.bits())), op::G_ZEXT);
        self.bulk_access(opcode, [to, from, bytes], &[store, load]);
    }

    fn bulk_access(&mut self, opcode: Opcode, inputs: [Value; 3], accesses: &[MemOperand]) {
        const IS_TAIL_CALL: bool = false;
        self.require(accesses[0].ordering == Ordering::NotAtomic, || "it cannot be atomic".to_owned());
        let [to, source, bytes] = inputs.map(|input| self.operand(input));
        let inst = self.append(opcode, &[], ops![to, source, bytes, IS_TAIL_CALL]);
        self.function[inst].memory = self.function.add_memories(accesses);
    }
}

/// The memory of one lane. It starts undefined, and lasts until the function returns.
impl Builder<'_> {
    /// Reserves an array, and gives its address. It goes to registers where it can, and else to scratch memory.
    #[track_caller]
    pub fn private_array(&mut self, element: Ty, count: u32) -> Value {
        self.enter("private_array");
        let stride = u64::from(stride_of(self.valid(element)));
        let bytes = stride * u64::from(count);
        self.require(bytes < MAX_PRIVATE_BYTES, || "a private array has less than 2 GiB".to_owned());
        let align = stride.clamp(4, constant::STACK_ALIGN as u64);
        let object = self.function.add_stack_object(StackObject::new(bytes.max(1), align));
        self.compute_on_entry(op::G_FRAME_INDEX, Ty::PRIVATE_POINTER, &[object])
    }

    /// Takes bytes from the stack each time that it runs, and gives their address, which is aligned to 16.
    #[track_caller]
    pub fn dynamic_private(&mut self, bytes: Value) -> Value {
        const NO_EXTRA_ALIGN: i64 = 1;
        self.enter("dynamic_private");
        let bytes = self.round_to_stack(bytes).reg;
        self.compute(op::G_DYN_STACKALLOC, Ty::PRIVATE_POINTER, ops![bytes, NO_EXTRA_ALIGN])
    }

    /// Whatever is put on the stack next relies on the alignment of the stack pointer.
    pub(super) fn round_to_stack(&mut self, bytes: Value) -> Value {
        let bytes = self.resized(bytes, Ty::S32, op::G_ZEXT);
        let [slack, mask] = [constant::STACK_ALIGN - 1, -constant::STACK_ALIGN].map(|it| self.integer(Ty::S32, it));
        let padded = self.apply(op::G_ADD, Ty::S32, &[bytes, slack]);
        self.apply(op::G_AND, Ty::S32, &[padded, mask])
    }
}
