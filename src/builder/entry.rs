//! How a built function is entered and left: its arguments, its results and its attributes.

use std::sync::Arc;

use super::{Builder, Value, types_of};
use crate::mir::module::{FunctionFlags, Layout, Leaf, Linkage, Parameter, ParameterFlags, Signature, ValueType};
use crate::mir::{CallingConvention, FloatFormat, Operand, ops};
use crate::tables::Ty;
use crate::tables::builtin::op;
use crate::target::abi;

const MAX_KERNARG_BYTES: u64 = 4096;
const MAX_GROUP_SIZE: u32 = 1024;

/// What a kernel's argument may say besides its type: `ArgumentOptions::named("input").no_alias().read_only()`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct ArgumentOptions {
    name: String,
    flags: ParameterFlags,
    align: Option<u32>,
}

impl ArgumentOptions {
    /// An argument that has this name in the code object's metadata.
    pub fn named(name: impl Into<String>) -> ArgumentOptions {
        ArgumentOptions { name: name.into(), ..ArgumentOptions::default() }
    }

    /// Memory that the kernel reaches through this pointer is changed through no other, as with C's `restrict`.
    pub fn no_alias(self) -> ArgumentOptions {
        ArgumentOptions { flags: self.flags | ParameterFlags::NO_ALIAS, ..self }
    }

    /// The kernel writes nothing through this pointer.
    pub fn read_only(self) -> ArgumentOptions {
        ArgumentOptions { flags: self.flags | ParameterFlags::READ_ONLY, ..self }
    }

    /// This pointer is a multiple of a power of two.
    pub fn align(self, bytes: u32) -> ArgumentOptions {
        ArgumentOptions { align: Some(bytes), ..self }
    }
}

#[derive(Debug, Default)]
pub(super) struct Interface {
    /// Whether a module's declaration has fixed the signature. Otherwise it grows as the function is built.
    is_declared: bool,
    parameters: Vec<Value>,
    /// `None` until the first return tells.
    result_types: Option<Vec<Ty>>,
    /// What `result` has been given.
    final_results: Vec<Value>,
}

impl Interface {
    pub fn new(convention: CallingConvention) -> Interface {
        Interface { result_types: (convention == CallingConvention::Kernel).then(Vec::new), ..Interface::default() }
    }
}

/// A structure of these fields, laid out as in C.
pub(super) fn structure(fields: &[Ty], float: Option<FloatFormat>) -> ValueType {
    let mut value = ValueType { is_aggregate: fields.len() > 1, ..ValueType::default() };
    for &ty in fields {
        let Layout { bytes, align } = Layout::of(ty);
        let offset = value.layout.bytes.next_multiple_of(align);
        value.leaves.push(Leaf { ty, float, offset });
        value.layout = Layout { bytes: offset + bytes, align: align.max(value.layout.align) };
    }
    value.layout.bytes = value.layout.bytes.next_multiple_of(value.layout.align);
    value
}

pub(super) fn leaf_types(value: &ValueType) -> Vec<Ty> {
    value.leaves.iter().map(|leaf| leaf.ty).collect()
}

/// Arguments. Each may be asked for anywhere in the function, and used anywhere.
impl Builder<'_> {
    /// The next argument, the same for all lanes: from a kernel's argument memory, or from a shader's SGPRs.
    #[track_caller]
    pub fn argument(&mut self, ty: Ty) -> Value {
        self.enter("argument");
        if self.is_kernel() {
            self.kernel_argument(ty, ArgumentOptions::default())
        } else {
            self.register_argument(ty, ParameterFlags::IN_REGISTER)
        }
    }

    /// A kernel's next argument, with a name and promises.
    #[track_caller]
    pub fn argument_with(&mut self, ty: Ty, options: ArgumentOptions) -> Value {
        self.enter("argument_with");
        self.kernel_argument(ty, options)
    }

    /// A kernel's next argument, a structure by value, as its fields. They are laid out as in C.
    #[track_caller]
    pub fn struct_argument(&mut self, fields: &[Ty]) -> Vec<Value> {
        self.enter("struct_argument");
        self.require_kernel();
        self.require(!fields.is_empty(), || "a structure has at least one field".to_owned());
        let fields: Vec<Ty> = fields.iter().map(|ty| self.valid(*ty)).collect();
        let value = ValueType { is_aggregate: true, ..structure(&fields, None) };
        self.add_parameter(Parameter { value, ..Parameter::default() })
    }

    /// A kernel's next argument, any bytes by value, as their address in constant memory. An array in it can be indexed.
    #[track_caller]
    pub fn bytes_argument(&mut self, bytes: u32, align: u32) -> Value {
        self.enter("bytes_argument");
        self.require_kernel();
        let align = self.alignment(align);
        self.add_parameter(Parameter {
            value: ValueType::single(Ty::CONSTANT_POINTER, None),
            flags: ParameterFlags::BY_REFERENCE,
            pointee: Some(Layout { bytes: u64::from(bytes).next_multiple_of(align), align }),
            align: Some(align),
            ..Parameter::default()
        })[0]
    }

    /// A shader's next argument that each lane has its own value of, in VGPRs.
    #[track_caller]
    pub fn lane_argument(&mut self, ty: Ty) -> Value {
        self.enter("lane_argument");
        self.require(!self.is_kernel(), || "a kernel has no arguments by lane; use `argument`".to_owned());
        let info = &mut self.function.info;
        if info.convention == CallingConvention::Pixel {
            // An input keeps its registers even if nothing uses it.
            info.pixel_inputs.allocated = (info.pixel_inputs.allocated << 1 | 1) % (1 << abi::PIXEL_INPUTS);
        }
        self.register_argument(ty, ParameterFlags::empty())
    }

    /// A parameter, counted from 0, of a function that a module has declared.
    #[track_caller]
    pub fn parameter(&mut self, index: usize) -> Value {
        self.enter("parameter");
        self.require(self.interface.is_declared, || "no module has declared this function; use `argument`".to_owned());
        let (found, count) = (self.interface.parameters.get(index).copied(), self.interface.parameters.len());
        self.require(found.is_some(), || format!("the function has {count} parameters, so none is number {index}"));
        found.unwrap_or_else(|| self.fresh(Ty::S32))
    }

    pub(super) fn take_signature(&mut self, signature: &Signature) {
        for parameter in &signature.parameters {
            let values = self.add_parameter(parameter.clone());
            self.interface.parameters.extend(values);
        }
        Arc::make_mut(&mut self.function.info.signature).result = signature.result.clone();
        self.interface.result_types = Some(leaf_types(&signature.result.value));
        self.interface.is_declared = true;
    }

    fn is_kernel(&self) -> bool {
        self.function.info.convention == CallingConvention::Kernel
    }

    fn require_kernel(&mut self) {
        self.require(self.is_kernel(), || "only a kernel has this".to_owned());
    }

    fn alignment(&mut self, bytes: u32) -> u64 {
        self.require(bytes.is_power_of_two(), || format!("an alignment is a power of two, not {bytes}"));
        bytes.max(1).into()
    }

    /// Gives the values of its leaves.
    fn add_parameter(&mut self, parameter: Parameter) -> Vec<Value> {
        self.require(!self.interface.is_declared, || "its declaration has its parameters; use `parameter`".to_owned());
        let (types, parameters) =
            (leaf_types(&parameter.value), &mut Arc::make_mut(&mut self.function.info.signature).parameters);
        let index = parameters.len() as u32;
        parameters.push(parameter);
        (0_u32..).zip(types).map(|(leaf, ty)| self.compute_on_entry(op::G_PARAMETER, ty, ops![index, leaf])).collect()
    }

    fn kernel_argument(&mut self, ty: Ty, ArgumentOptions { name, flags, align }: ArgumentOptions) -> Value {
        self.require_kernel();
        self.require(ty.is_pointer() || (flags.is_empty() && align.is_none()), || {
            format!("only a pointer can have these options, and not `{ty}`")
        });
        let (value, align) = (ValueType::single(self.valid(ty), None), align.map(|bytes| self.alignment(bytes)));
        self.add_parameter(Parameter { name, value, flags, align, ..Parameter::default() })[0]
    }

    /// It goes as a type that takes as few registers as hold it, whatever its elements are.
    fn register_argument(&mut self, ty: Ty, flags: ParameterFlags) -> Value {
        let ty = self.valid(ty);
        self.require_whole_registers(ty);
        let passed = if ty.element_bits().is_multiple_of(32) { ty } else { ty.as_scalar() };
        let value = ValueType::single(passed, None);
        let value = self.add_parameter(Parameter { value, flags, ..Parameter::default() })[0];
        if passed == ty { value } else { self.compute_on_entry(op::G_BITCAST, ty, ops![value.reg]) }
    }

    fn require_whole_registers(&mut self, ty: Ty) {
        self.require(ty.bits().is_multiple_of(32), || format!("`{ty}` does not fill whole registers"));
    }
}

/// Returns. The block that is current when the function is finished returns by itself, unless it has ended.
impl Builder<'_> {
    /// Ends the block, and leaves the function with these results. A kernel has none.
    #[track_caller]
    pub fn ret(&mut self, results: &[Value]) {
        self.enter("ret");
        self.leave(results);
    }

    /// Adds a result of a shader or function, which it leaves in the next VGPRs when it ends.
    #[track_caller]
    pub fn result(&mut self, value: Value) {
        self.enter("result");
        self.require(!self.is_kernel(), || "a kernel has no results; store them".to_owned());
        self.open_block();
        self.reg(value);
        self.interface.final_results.push(value);
    }

    pub(super) fn leave(&mut self, results: &[Value]) {
        let wanted = self.interface.result_types.get_or_insert_with(|| types_of(results)).clone();
        self.require_types("it returns", results, &wanted);
        let leaves = if self.interface.is_declared { self.operands(results).to_vec() } else { self.dwords_of(results) };
        self.terminate(op::G_RETURN, &leaves, &[]);
    }

    /// Each dword of an undeclared result goes as a float, since a shader returns integers in SGPRs.
    fn dwords_of(&mut self, results: &[Value]) -> Vec<Operand> {
        let mut dwords: Vec<Value> = Vec::new();
        for mut value in results.iter().copied() {
            self.require_whole_registers(value.ty);
            if value.ty.space().is_some() {
                value = self.apply(op::G_PTRTOINT, value.ty.with_element(value.ty.element().as_scalar()), &[value]);
            }
            let whole = self.cast(value, value.ty.as_scalar());
            if value.ty.dwords() == 1 {
                dwords.push(whole);
            } else {
                let (first, whole) = (dwords.len(), self.operand(whole));
                dwords.extend((0..value.ty.dwords()).map(|_| self.fresh(Ty::S32)));
                self.append(op::G_UNMERGE_VALUES, &dwords[first..], &[whole]);
            }
        }
        let value = structure(&types_of(&dwords), Some(FloatFormat::Single));
        Arc::make_mut(&mut self.function.info.signature).result.value = value;
        self.operands(&dwords).to_vec()
    }

    /// Adds the last return. One that would lack its results is left out, which is right if no path comes there.
    pub(super) fn complete_interface(&mut self) {
        let results = std::mem::take(&mut self.interface.final_results);
        let needs_results = self.interface.result_types.as_ref().is_some_and(|types| !types.is_empty());
        if !results.is_empty() || !(self.is_terminated() || needs_results) {
            self.leave(&results);
        }
        let offsets = self.function.info.signature.kernarg_offsets();
        let bytes = offsets.last().map_or(0, |(parameter, offset)| offset + parameter.kernarg_layout().bytes);
        self.require(!self.is_kernel() || bytes <= MAX_KERNARG_BYTES, || {
            "a kernel's arguments fill at most 4 KiB".to_owned()
        });
    }
}

/// Attributes of the whole function.
impl Builder<'_> {
    /// Promises that a group has at most this many work-items, which is 1,024 otherwise. Smaller groups leave each lane
    /// more registers.
    #[track_caller]
    pub fn set_max_group_size(&mut self, work_items: u32) {
        self.enter("set_max_group_size");
        self.require(self.function.info.group_size.is_none(), || "`set_group_size` has fixed the size".to_owned());
        self.bound_group_size(1, work_items);
    }

    /// Promises that a kernel's groups have just this size.
    #[track_caller]
    pub fn set_group_size(&mut self, size: [u32; 3]) {
        self.enter("set_group_size");
        self.require_kernel();
        self.function.info.group_size = Some(size);
        let work_items = size.into_iter().fold(1, u32::saturating_mul);
        self.bound_group_size(work_items, work_items);
    }

    /// Asks that at least this many waves fit a SIMD, at the price of spills if need be.
    #[track_caller]
    pub fn set_min_waves(&mut self, waves: u32) {
        self.enter("set_min_waves");
        self.require(waves > 0, || "a SIMD runs at least one wave".to_owned());
        self.add_attribute("amdgpu-waves-per-eu", &waves.to_string());
    }

    /// Lets arithmetic on 32-bit floats take denormals for zeros, which makes divisions and functions shorter.
    #[track_caller]
    pub fn set_flush_denormals(&mut self) {
        self.enter("set_flush_denormals");
        self.add_attribute("denormal-fp-math-f32", "preserve-sign,preserve-sign");
    }

    /// Sets any attribute that LLVM IR writes in quotes, such as `amdgpu-num-vgpr`. Set `target-features` before the
    /// code that depends on it.
    #[track_caller]
    pub fn set_attribute(&mut self, name: &str, value: &str) {
        self.enter("set_attribute");
        self.add_attribute(name, value);
    }

    /// Has the function's code take the place of each call of it.
    pub fn set_always_inline(&mut self) {
        Arc::make_mut(&mut self.function.info.attributes).flags |= FunctionFlags::ALWAYS_INLINE;
    }

    /// Lets code outside the module call a function that the module has declared. Otherwise it is dropped if unused.
    pub fn set_exported(&mut self) {
        self.linkage = Linkage::External;
    }

    fn bound_group_size(&mut self, least: u32, most: u32) {
        self.require((1..=MAX_GROUP_SIZE).contains(&most), || format!("a group has 1 to 1024 work-items, not {most}"));
        self.add_attribute("amdgpu-flat-work-group-size", &format!("{least},{most}"));
    }

    fn add_attribute(&mut self, name: &str, value: &str) {
        Arc::make_mut(&mut self.function.info.attributes).set(name, value);
        self.apply_attributes();
    }

    pub(super) fn apply_attributes(&mut self) {
        let info = &mut self.function.info;
        let pixel_inputs = info.pixel_inputs.allocated;
        info.apply_attributes();
        info.pixel_inputs.allocated |= pixel_inputs;
        match self.selector.subtarget(&self.function) {
            Ok(target) => self.target = Some(target),
            Err(error) => _ = self.error.get_or_insert(error),
        }
    }
}
