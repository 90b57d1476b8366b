//! What code names in its module: functions, tables and shared memory.

use std::sync::Arc;

use indexmap::IndexMap;

use super::entry::{leaf_types, structure};
use super::memory::stride_of;
use super::{Builder, Call, Value, types_of};
use crate::mir::module::{
    CallSite, Global, GlobalKind, Initializer, Linkage, Parameter, Signature, ValueType, Variable, symbol_of_name,
};
use crate::mir::{Operand, ops};
use crate::tables::Ty;
use crate::tables::builtin::{constant, op, setting};

/// The alignment of all data, which is that of the widest access.
const DATA_ALIGN: u64 = 16;
const MAX_CALL_VALUES: usize = 4096;
pub(super) const NAME_RULE: &str = "a name is not empty, has no NUL, and does not start with `llvm.`";

/// A function or a variable of a [`ModuleBuilder`](super::ModuleBuilder). A clone is cheap, and names the same.
#[derive(Clone, Debug)]
pub struct Symbol(pub(super) Arc<Definition>);

#[derive(Debug)]
pub(super) struct Definition {
    pub name: String,
    /// Its key in the module.
    pub key: String,
    pub global: Global,
    pub declared_by: Call,
}

impl Symbol {
    pub(super) fn new(name: &str, global: Global, declared_by: Call) -> Symbol {
        Symbol(Arc::new(Definition {
            name: name.to_owned(),
            key: symbol_of_name(name.as_bytes()),
            global,
            declared_by,
        }))
    }

    /// Its name in the code object.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    pub(super) fn signature(&self) -> Option<&Arc<Signature>> {
        Some(&self.0.global.declaration()?.signature)
    }
}

#[derive(Debug)]
pub(super) struct Use {
    pub symbol: Symbol,
    pub call: Call,
}

#[derive(Debug, Default)]
pub(super) struct Symbols {
    /// The function's own, if a module has declared it.
    pub declared: Option<Symbol>,
    /// The variables that the function has made for itself.
    pub own: Vec<Symbol>,
    /// The first use of each symbol, by the address of its definition.
    pub used: IndexMap<usize, Use>,
    shared_bytes: u64,
}

pub(super) fn is_valid_name(name: &str) -> bool {
    !name.is_empty() && !name.contains('\0') && !name.starts_with("llvm.")
}

pub(super) fn data(space: i64, variable: Variable) -> Global {
    Global::internal(space as u32, DATA_ALIGN, GlobalKind::Variable(variable))
}

pub(super) fn filled_with(bytes: &[u8]) -> Variable {
    let initializer = Initializer::Data { bytes: bytes.into(), relocations: Vec::new() };
    Variable { bytes: bytes.len() as u64, initializer, ..Variable::default() }
}

pub(super) fn constant_data(bytes: &[u8]) -> Global {
    data(constant::CONSTANT_SPACE, Variable { is_constant: true, ..filled_with(bytes) })
}

pub(super) fn shared_data(bytes: u64) -> Global {
    data(constant::LOCAL_SPACE, Variable { bytes, initializer: Initializer::Undefined, ..Variable::default() })
}

/// Says what is wrong with a signature of these types, or gives it.
pub(super) fn signature(parameters: &[Ty], results: &[Ty]) -> Result<Signature, String> {
    if let Some(ty) = parameters.iter().chain(results).find(|ty| !ty.is_valid()) {
        return Err(format!("`{ty}` is not a valid type"));
    }
    if parameters.len().max(results.len()) > MAX_CALL_VALUES {
        return Err(format!("a function has at most {MAX_CALL_VALUES} parameters, and as many results"));
    }
    let of = |value: ValueType| Parameter { value, ..Parameter::default() };
    let parameters = parameters.iter().map(|ty| of(ValueType::single(*ty, None))).collect();
    Ok(Signature { parameters, result: of(structure(results, None)), ..Signature::default() })
}

/// Data. Each method gives an address that is aligned to 16 bytes, and that may be used anywhere in the function.
impl Builder<'_> {
    /// Reserves memory that a work-group shares: the LDS.
    #[track_caller]
    pub fn shared(&mut self, bytes: u32) -> Value {
        self.enter("shared");
        self.reserve_shared(bytes.into())
    }

    /// As [`shared`](Self::shared), for an array.
    #[track_caller]
    pub fn shared_array(&mut self, element: Ty, count: u32) -> Value {
        self.enter("shared_array");
        let stride = stride_of(self.valid(element));
        self.reserve_shared(u64::from(stride) * u64::from(count))
    }

    /// The shared memory whose size each launch chooses. It follows all other, and is the same wherever it is asked for.
    #[track_caller]
    pub fn dynamic_shared(&mut self) -> Value {
        self.enter("dynamic_shared");
        self.own_data(Global { linkage: Linkage::External, ..data(constant::LOCAL_SPACE, Variable::default()) })
    }

    /// Puts bytes into the code object, in constant memory.
    #[track_caller]
    pub fn constant_table(&mut self, bytes: &[u8]) -> Value {
        self.enter("constant_table");
        self.own_data(constant_data(bytes))
    }

    /// The address of one of the module's variables, or of a function for [`call_indirect`](Self::call_indirect).
    #[track_caller]
    pub fn address_of(&mut self, symbol: &Symbol) -> Value {
        self.enter("address_of");
        self.address(symbol)
    }

    fn reserve_shared(&mut self, bytes: u64) -> Value {
        let total = self.symbols.shared_bytes.next_multiple_of(DATA_ALIGN) + bytes;
        let most = self.target.as_ref().map_or(0, |target| target.setting(setting::GROUP_LDS_BYTES)) as u64;
        self.require(total <= most, || format!("a work-group has at most {} KiB of shared memory", most >> 10));
        self.symbols.shared_bytes = total.min(most);
        self.own_data(shared_data(bytes))
    }

    fn own_data(&mut self, global: Global) -> Value {
        let symbol = Symbol::new(&format!("{}.data.{}", self.function.name, self.symbols.own.len()), global, self.call);
        self.symbols.own.push(symbol.clone());
        self.address(&symbol)
    }

    fn address(&mut self, symbol: &Symbol) -> Value {
        let name = self.name_of(symbol);
        self.compute_on_entry(op::G_GLOBAL_VALUE, Ty::pointer(symbol.0.global.space), &[name])
    }

    fn name_of(&mut self, symbol: &Symbol) -> Operand {
        let first_use = || Use { symbol: symbol.clone(), call: self.call };
        self.symbols.used.entry(Arc::as_ptr(&symbol.0).addr()).or_insert_with(first_use);
        Operand::Symbol { name: self.function.add_text(&symbol.0.key), relocation: 0, offset: 0 }
    }
}

/// Calls.
impl Builder<'_> {
    /// Calls a function of the module, and gives its results.
    #[track_caller]
    pub fn call(&mut self, callee: &Symbol, arguments: &[Value]) -> Vec<Value> {
        self.enter("call");
        self.require(callee.signature().is_some(), || format!("`{}` is a variable, not a function", callee.name()));
        let signature = callee.signature().cloned().unwrap_or_default();
        let wanted: Vec<Ty> = signature.parameters.iter().flat_map(|one| leaf_types(&one.value)).collect();
        self.require_types("the arguments are", arguments, &wanted);
        let name = self.name_of(callee);
        self.append_call(signature, name, arguments)
    }

    /// Calls the function at an address, which may differ between lanes. Its results have these types.
    #[track_caller]
    pub fn call_indirect(&mut self, address: Value, arguments: &[Value], results: &[Ty]) -> Vec<Value> {
        self.enter("call_indirect");
        self.require_types("the address is", &[address], &[Ty::FLAT_POINTER]);
        match signature(&types_of(arguments), results) {
            Ok(signature) => {
                let address = self.operand(address);
                self.append_call(signature.into(), address, arguments)
            }
            Err(cause) => {
                self.require(false, || cause);
                results.iter().map(|ty| self.fresh(*ty)).collect()
            }
        }
    }

    fn append_call(&mut self, signature: Arc<Signature>, callee: Operand, arguments: &[Value]) -> Vec<Value> {
        let results: Vec<Value> = signature.result.value.leaves.iter().map(|leaf| self.fresh(leaf.ty)).collect();
        let inputs = [ops![self.function.call_sites.len() as i64, callee], &self.operands(arguments)[..]].concat();
        self.function.call_sites.push(CallSite { signature, ..CallSite::default() });
        self.append(op::G_CALL, &results, &inputs);
        results
    }
}
