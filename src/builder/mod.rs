//! Builds functions and modules without text.
//!
//! The builder makes what the IR reader makes: unlowered generic MIR, with any control flow. `module` hands that to the
//! front end's passes. No method fails, so that code which builds needs no error handling. Each notes its name and its
//! caller, the first misuse is kept, and the types that the verifier checks are not checked twice: an instruction's
//! number leads back to the call that made it.

mod access;
mod arithmetic;
mod atomics;
mod blocks;
mod buffers;
mod constants;
mod conversions;
mod entry;
mod instruction;
mod matrices;
mod memory;
mod module;
mod structure;
mod symbols;
mod vectors;
mod wave;

use std::fmt;
use std::hash::BuildHasher;
use std::panic::Location;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use access::{AccessOptions, MemoryOrder, Scope};
pub use arithmetic::{FastMath, NoWrap};
pub use atomics::AtomicOp;
pub use blocks::{Block, Variable};
pub use entry::ArgumentOptions;
pub use instruction::Input;
pub use matrices::{MatrixShape, MatrixTypes};
pub use module::{Module, ModuleBuilder};
pub use symbols::Symbol;
pub use vectors::Reduction;
pub use wave::Axis;

use crate::driver::options::Error;
use crate::driver::selector::Selector;
use crate::mir::module::{FunctionFlags, Linkage, SourceRange, symbol_of_name};
use crate::mir::{CallingConvention, Flags, FloatFormat, Function, Inst, InstId, MemOperand, Operand, RegFlags, VReg};
use crate::tables::builtin::property;
use crate::tables::{Form, Opcode, Span, Tables, Ty};
use crate::target::Subtarget;

/// A value of the function being built.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value {
    reg: VReg,
    ty: Ty,
    owner: Owner,
}

impl Value {
    /// The value's type.
    pub fn ty(self) -> Ty {
        self.ty
    }
}

/// A hash of a function's name, which tells most strangers apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Owner(u64);

/// A call of one of the builder's methods.
#[derive(Clone, Copy, Debug)]
struct Call {
    method: &'static str,
    caller: &'static Location<'static>,
}

impl Call {
    #[track_caller]
    fn of(method: &'static str) -> Call {
        Call { method, caller: Location::caller() }
    }
}

impl fmt::Display for Call {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "`{}` at {}", self.method, self.caller)
    }
}

/// Builds one function for a selector's GPU. `docs/builder.md` is its guide.
///
/// No method fails or panics. The first misuse is kept, and [`finish`](Builder::finish) reports it, with the name and the
/// place of the call.
///
/// ```
/// use wavesel::{Axis, Options, Selector, Ty};
///
/// let selector = Selector::new(&Options::for_gpu("gfx1100"))?;
/// let mut b = selector.kernel("square");
/// let (buffer, id) = (b.argument(Ty::GLOBAL_POINTER), b.work_item_id(Axis::X));
/// let square = b.mul(id, id);
/// b.store_element(square, buffer, id);
/// let selected = selector.select(&b.finish()?)?.function;
/// assert!(selector.instructions(&selected).any(|inst| inst.opcode().starts_with("GLOBAL_STORE")));
/// # Ok::<(), wavesel::Error>(())
/// ```
#[derive(Debug)]
pub struct Builder<'a> {
    selector: &'a Selector,
    tables: &'a Tables,
    /// `None` for an unknown GPU, which is an error by then.
    target: Option<Subtarget<'a>>,
    function: Function,
    linkage: Linkage,
    owner: Owner,
    error: Option<Error>,
    /// The call in hand, and the one that made each instruction, by its number.
    call: Call,
    origins: Vec<Call>,
    source_ranges: Vec<SourceRange>,
    /// The parameters, constants and addresses of objects. They go ahead of the entry block, so they serve everywhere.
    prologue: Vec<InstId>,
    constants: FxHashMap<constants::Constant, Value>,
    fast_math: FastMath,
    no_wrap: NoWrap,
    graph: blocks::Graph,
    loops: Vec<structure::Loop>,
    interface: entry::Interface,
    symbols: symbols::Symbols,
}

impl Selector {
    /// Starts a compute kernel.
    #[track_caller]
    pub fn kernel(&self, name: &str) -> Builder<'_> {
        Builder::new(self, Call::of("kernel"), name, CallingConvention::Kernel)
    }

    /// Starts a function of any calling convention, such as a shader. One that built code calls starts in a
    /// [`ModuleBuilder`].
    #[track_caller]
    pub fn builder(&self, name: &str, convention: CallingConvention) -> Builder<'_> {
        Builder::new(self, Call::of("builder"), name, convention)
    }
}

impl<'a> Builder<'a> {
    fn new(selector: &'a Selector, call: Call, name: &str, convention: CallingConvention) -> Builder<'a> {
        let mut function = Function::default();
        (function.name, function.rule_set) = (name.to_owned(), selector.rule_set);
        let info = &mut function.info;
        (info.symbol, info.convention) = (symbol_of_name(name.as_bytes()), convention);
        Arc::make_mut(&mut info.signature).convention = convention;
        Arc::make_mut(&mut info.attributes).flags = FunctionFlags::NO_UNWIND;
        info.assume_defaults(&selector.tables);
        let mut builder = Builder {
            selector,
            tables: &selector.tables,
            target: None,
            graph: blocks::Graph::new(&mut function, call),
            function,
            linkage: Linkage::External,
            owner: Owner(rustc_hash::FxBuildHasher.hash_one(name)),
            error: None,
            call,
            origins: Vec::new(),
            source_ranges: Vec::new(),
            prologue: Vec::new(),
            constants: FxHashMap::default(),
            fast_math: FastMath::empty(),
            no_wrap: NoWrap::empty(),
            loops: Vec::new(),
            interface: entry::Interface::new(convention),
            symbols: symbols::Symbols::default(),
        };
        builder.require(symbols::is_valid_name(name), || symbols::NAME_RULE.to_owned());
        builder.apply_attributes();
        builder
    }

    /// Says where in the caller's own source language the code from here on comes from, for remarks.
    pub fn set_location(&mut self, file: &str, line: u32, column: u32) {
        let location = Some(format!("{file}:{line}:{column}").into());
        self.source_ranges.push(SourceRange { first_line: self.next_number(), location });
    }

    /// Every public method that can be misused starts with this.
    #[track_caller]
    fn enter(&mut self, method: &'static str) {
        self.call = Call::of(method);
    }

    fn require(&mut self, holds: bool, cause: impl FnOnce() -> String) {
        if !holds && self.error.is_none() {
            let cause = format!("{}: {}", self.call, cause());
            self.error = Some(Error::Misuse { function: self.function.name.clone(), cause });
        }
    }

    fn require_floats(&mut self, ty: Ty) {
        let is_float = ty.space().is_none() && FloatFormat::of_size(ty.element_bits()).is_some();
        self.require(is_float, || format!("`{ty}` is no float type"));
    }

    fn require_integers(&mut self, ty: Ty) {
        self.require(ty.space().is_none(), || format!("`{ty}` is no integer type; `pointer_to_int` gives one"));
    }

    fn require_scalar(&mut self, what: &str, ty: Ty) {
        self.require(ty.is_scalar(), || format!("{what} is one integer, not `{ty}`"));
    }

    fn require_types(&mut self, what: &str, given: &[Value], wanted: &[Ty]) {
        let list = |types: &mut dyn Iterator<Item = Ty>| types.map(|ty| ty.to_string()).collect::<Vec<_>>().join(", ");
        let (given, wanted) = (|| given.iter().map(|value| value.ty), || wanted.iter().copied());
        self.require(given().eq(wanted()), || {
            format!("{what} `[{}]` in place of `[{}]`", list(&mut given()), list(&mut wanted()))
        });
    }

    /// The type, or after noting the misuse one with which building can go on.
    fn valid(&mut self, ty: Ty) -> Ty {
        self.require(ty.is_valid(), || format!("`{ty}` is not a valid type"));
        if ty.is_valid() { ty } else { Ty::S32 }
    }

    fn value_of(&self, reg: VReg) -> Value {
        Value { reg, ty: self.function[reg].ty, owner: self.owner }
    }

    fn fresh(&mut self, ty: Ty) -> Value {
        let ty = self.valid(ty);
        let reg = self.function.new_reg(ty);
        self.value_of(reg)
    }

    fn reg(&mut self, value: Value) -> VReg {
        let has_reg = self.function.regs.get(value.reg.index()).is_some_and(|reg| reg.ty == value.ty);
        let is_own = value.owner == self.owner && has_reg;
        self.require(is_own, || "a value comes from another function".to_owned());
        if is_own { value.reg } else { self.fresh(value.ty).reg }
    }

    fn operand(&mut self, value: Value) -> Operand {
        self.reg(value).into()
    }

    fn operands(&mut self, values: &[Value]) -> SmallVec<[Operand; 4]> {
        values.iter().map(|value| self.operand(*value)).collect()
    }

    /// What stands for a line of text, in remarks and in `origins`, for the next instruction.
    fn next_number(&self) -> u32 {
        self.origins.len() as u32 + 1
    }

    /// Makes an instruction, which the caller puts in a block's list.
    fn make(&mut self, opcode: Opcode, results: &[Value], inputs: &[Operand]) -> InstId {
        let definitions = results.iter().map(|result| Operand::from(result.reg).with_flags(RegFlags::DEF));
        let operands = Span::append(&mut self.function.operands, definitions.chain(inputs.iter().copied()));
        let mut flags = Flags::empty();
        if self.tables[opcode].form() == Form::Intrinsic {
            flags |= self.tables.intrinsic_flags(opcode);
        }
        if self.tables.is(opcode, property::FLOAT) {
            flags |= self.fast_math.flags();
        }
        let line = self.next_number();
        self.origins.push(self.call);
        let results = results.len() as u16;
        self.function.add_inst(Inst { opcode, results, flags, operands, line, ..Inst::default() })
    }

    fn append(&mut self, opcode: Opcode, results: &[Value], inputs: &[Operand]) -> InstId {
        let (block, inst) = (self.open_block(), self.make(opcode, results, inputs));
        self.function[inst].block = block;
        self.function[block].insts.push(inst);
        inst
    }

    fn append_access(&mut self, opcode: Opcode, results: &[Value], inputs: &[Value], memory: MemOperand) {
        let inputs = self.operands(inputs);
        let inst = self.append(opcode, results, &inputs);
        self.function[inst].memory = self.function.add_memory(memory);
    }

    /// Appends an instruction with one result.
    fn compute(&mut self, opcode: Opcode, ty: Ty, inputs: &[Operand]) -> Value {
        let result = self.fresh(ty);
        self.append(opcode, &[result], inputs);
        result
    }

    /// As `compute`, where all inputs are values.
    fn apply(&mut self, opcode: Opcode, ty: Ty, inputs: &[Value]) -> Value {
        let inputs = self.operands(inputs);
        self.compute(opcode, ty, &inputs)
    }

    /// As `compute`, in the prologue.
    fn compute_on_entry(&mut self, opcode: Opcode, ty: Ty, inputs: &[Operand]) -> Value {
        let result = self.fresh(ty);
        let inst = self.make(opcode, &[result], inputs);
        self.function[inst].block = self.function.layout[0];
        self.prologue.push(inst);
        result
    }
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/builder.md")]
struct Guide;

fn types_of(values: &[Value]) -> Vec<Ty> {
    values.iter().map(|value| value.ty).collect()
}
