//! Accesses through a buffer descriptor, which the hardware checks against the buffer's size.

use super::{AccessOptions, AtomicOp, Builder, Value};
use crate::front::intrinsic_access::VOLATILE_POLICY;
use crate::mir::{Access, Ordering};
use crate::tables::builtin::{op, setting};
use crate::tables::{Opcode, Ty};

/// Buffers. An offset is an unsigned `s32`, in bytes. Each dword beyond the end reads as zero, and is not written.
impl Builder<'_> {
    /// A descriptor for `bytes` bytes of global memory. It costs a loop at each access unless both are uniform.
    #[track_caller]
    pub fn buffer(&mut self, base: Value, bytes: Value) -> Value {
        self.enter("buffer");
        self.require_pointers(base.ty);
        let flags = self.target.as_ref().map_or(0, |target| target.setting(setting::RAW_BUFFER_FLAGS));
        let (stride, flags) = (self.integer(Ty::S16, 0), self.integer(Ty::S32, flags));
        let bytes = self.resized(bytes, Ty::S32, op::G_ZEXT);
        self.apply(op::AMDGCN_MAKE_BUFFER_RSRC, Ty::BUFFER, &[base, stride, bytes, flags])
    }

    /// Reads up to 16 bytes of a buffer.
    #[track_caller]
    pub fn buffer_load(&mut self, ty: Ty, buffer: Value, offset: Value, options: AccessOptions) -> Value {
        self.enter("buffer_load");
        let result = self.fresh(ty);
        self.buffer_access(op::AMDGCN_RAW_PTR_BUFFER_LOAD, &[result], &[buffer, offset], options);
        result
    }

    /// Writes up to 16 bytes of a buffer.
    #[track_caller]
    pub fn buffer_store(&mut self, value: Value, buffer: Value, offset: Value, options: AccessOptions) {
        self.enter("buffer_store");
        self.require(!options.access.contains(Access::INVARIANT), || "only a load can be invariant".to_owned());
        self.buffer_access(op::AMDGCN_RAW_PTR_BUFFER_STORE, &[], &[value, buffer, offset], options);
    }

    /// Changes a buffer's contents with relaxed ordering, and gives the old ones. The GPU must have the instruction.
    #[track_caller]
    pub fn buffer_atomic(&mut self, update: AtomicOp, buffer: Value, offset: Value, value: Value) -> Value {
        self.enter("buffer_atomic");
        self.require_updatable(update, value.ty);
        self.require(update.buffer_opcode().is_some(), || format!("a buffer has no `{update:?}`; `atomic` has it"));
        let old = self.fresh(value.ty);
        if let Some(opcode) = update.buffer_opcode() {
            self.buffer_access(opcode, &[old], &[value, buffer, offset], AccessOptions::new());
        }
        old
    }

    fn buffer_access(&mut self, opcode: Opcode, results: &[Value], inputs: &[Value], options: AccessOptions) {
        self.require(options.ordering == Ordering::NotAtomic, || {
            "an access to a buffer has no order; put a `fence` beside it".to_owned()
        });
        let policy = if options.access.contains(Access::VOLATILE) { VOLATILE_POLICY } else { 0 };
        let (mut inputs, scalar_offset) = (self.operands(inputs), self.integer(Ty::S32, 0));
        inputs.extend([scalar_offset.reg.into(), (policy as i32).into()]);
        self.append_intrinsic(opcode, results, &inputs, options.access);
    }
}
