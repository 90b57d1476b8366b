//! Gathers built functions into a module, and takes that through the front end.
//!
//! A remark or a refusal names its instruction by a number, which inlining keeps. So the instructions of all functions
//! are numbered in one run, by which the module finds the source location and the builder's call.

use std::sync::Arc;

use indexmap::IndexMap;

use super::symbols::{self, Symbol, Use};
use super::{Builder, Call};
use crate::analysis::{Cfg, verify};
use crate::driver::options::Error;
use crate::driver::selector::Selector;
use crate::mir::module::{
    self, Datum, Declaration, Global, GlobalKind, Initializer, Linkage, Relocation, SourceRange, Variable, Visibility,
};
use crate::mir::{CallingConvention, Function, Refused, SpecialArgument};
use crate::tables::Ty;
use crate::tables::builtin::{condition, constant};
use crate::target::abi;

/// Builds functions that call each other, or share data.
///
/// A function is declared before it is built, so calls may go in any direction. As with a [`Builder`], the first misuse
/// is kept for [`finish`](Self::finish).
///
/// ```
/// use wavesel::{Axis, Options, Selector, Ty};
///
/// let selector = Selector::new(&Options::for_gpu("gfx1100"))?;
/// let mut module = selector.module();
/// let square = module.declare("square", &[Ty::S32], &[Ty::S32]);
///
/// let mut b = module.function(&square);
/// let x = b.parameter(0);
/// let product = b.mul(x, x);
/// b.ret(&[product]);
/// module.add(b);
///
/// let mut b = selector.kernel("squares");
/// let (out, id) = (b.argument(Ty::GLOBAL_POINTER), b.work_item_id(Axis::X));
/// let results = b.call(&square, &[id]);
/// b.store_element(results[0], out, id);
/// module.add(b);
///
/// assert_eq!(module.finish()?.functions().len(), 2);
/// # Ok::<(), wavesel::Error>(())
/// ```
#[derive(Debug)]
pub struct ModuleBuilder<'a> {
    selector: &'a Selector,
    /// By their keys.
    symbols: IndexMap<String, Entry>,
    functions: Vec<Function>,
    origins: Vec<Call>,
    source_ranges: Vec<SourceRange>,
    error: Option<Error>,
}

#[derive(Debug)]
struct Entry {
    symbol: Symbol,
    /// For a function, what its builder has made of the declaration.
    defined: Option<Global>,
}

/// Functions that have been built together, and their data.
#[derive(Clone, Debug)]
pub struct Module {
    functions: Vec<Function>,
}

impl Module {
    /// In the order in which they were added. Those that nothing can call any more are gone.
    pub fn functions(&self) -> &[Function] {
        &self.functions
    }

    /// The function of this name.
    pub fn function(&self, name: &str) -> Option<&Function> {
        self.functions.iter().find(|function| function.name == name)
    }
}

impl Selector {
    /// Starts a module.
    pub fn module(&self) -> ModuleBuilder<'_> {
        let (symbols, functions, origins, source_ranges, error) = Default::default();
        ModuleBuilder { selector: self, symbols, functions, origins, source_ranges, error }
    }
}

impl Builder<'_> {
    /// Ends a function that is a module by itself, checks it, and runs the front end's passes on it.
    #[track_caller]
    pub fn finish(mut self) -> Result<Function, Error> {
        self.enter("finish");
        let mut module = self.selector.module();
        module.take_in(self);
        Ok(module.finish()?.functions.pop().unwrap_or_default())
    }
}

impl<'a> ModuleBuilder<'a> {
    /// Declares a function, which [`function`](Self::function) starts.
    #[track_caller]
    pub fn declare(&mut self, name: &str, parameters: &[Ty], results: &[Ty]) -> Symbol {
        let call = Call::of("declare");
        let global = Global::internal(0, 1, self.declaration(call, name, parameters, results));
        self.define(call, name, global)
    }

    /// Declares a function that another object defines. The code then needs a linker.
    #[track_caller]
    pub fn import(&mut self, name: &str, parameters: &[Ty], results: &[Ty]) -> Symbol {
        let call = Call::of("import");
        let global = Global::internal(0, 1, self.declaration(call, name, parameters, results));
        self.define(call, name, Global { linkage: Linkage::External, is_dso_local: false, ..global })
    }

    /// Bytes in constant memory.
    #[track_caller]
    pub fn constant_table(&mut self, name: &str, bytes: &[u8]) -> Symbol {
        self.define(Call::of("constant_table"), name, symbols::constant_data(bytes))
    }

    /// The 64-bit addresses of functions or variables, in constant memory.
    #[track_caller]
    pub fn address_table(&mut self, name: &str, entries: &[&Symbol]) -> Symbol {
        let call = Call::of("address_table");
        for entry in entries {
            self.require_own(call, name, entry);
            let is_wide = Ty::pointer(entry.0.global.space).bits() == 64;
            self.require(is_wide, call, name, || format!("`{}` is shared memory; use `address_of`", entry.name()));
        }
        let relocation = |(index, entry): (u64, &&Symbol)| Relocation {
            offset: 8 * index,
            bytes: 8,
            symbol: entry.0.key.clone(),
            addend: 0,
        };
        let relocations = (0..).zip(entries).map(relocation).collect();
        let initializer = Initializer::Data { bytes: Arc::default(), relocations };
        let table = Variable { bytes: 8 * entries.len() as u64, is_constant: true, initializer, ..Variable::default() };
        self.define(call, name, symbols::data(constant::CONSTANT_SPACE, table))
    }

    /// A variable in global memory, which starts with these bytes. The host can find it by its name, and change it.
    #[track_caller]
    pub fn global(&mut self, name: &str, bytes: &[u8]) -> Symbol {
        let variable = Variable { is_externally_initialized: true, ..symbols::filled_with(bytes) };
        let global = symbols::data(constant::GLOBAL_SPACE, variable);
        let exported = Global { linkage: Linkage::External, visibility: Visibility::Protected, ..global };
        self.define(Call::of("global"), name, exported)
    }

    /// Memory that a work-group shares, for a kernel and the functions that it calls.
    #[track_caller]
    pub fn shared(&mut self, name: &str, bytes: u32) -> Symbol {
        self.define(Call::of("shared"), name, symbols::shared_data(bytes.into()))
    }

    /// Starts the code of a function that has been declared. [`add`](Self::add) takes it back.
    #[track_caller]
    pub fn function(&self, symbol: &Symbol) -> Builder<'a> {
        let mut b = Builder::new(self.selector, Call::of("function"), symbol.name(), CallingConvention::Function);
        b.require(symbol.signature().is_some(), || "it is a variable, not a function".to_owned());
        b.require(symbol.0.global.linkage == Linkage::Internal, || "it is imported; `declare` it instead".to_owned());
        b.take_signature(&symbol.signature().cloned().unwrap_or_default());
        (b.linkage, b.symbols.declared) = (Linkage::Internal, Some(symbol.clone()));
        b
    }

    /// Ends a function, a kernel or a shader from the same selector, and makes it a part of the module.
    #[track_caller]
    pub fn add(&mut self, mut function: Builder<'_>) {
        function.enter("add");
        self.take_in(function);
    }

    /// Checks the module, and runs the front end's passes on it.
    pub fn finish(mut self) -> Result<Module, Error> {
        let lacks_code = |entry: &&Entry| {
            let global = &entry.symbol.0.global;
            global.declaration().is_some() && global.linkage == Linkage::Internal && entry.defined.is_none()
        };
        if let Some(symbol) = self.symbols.values().find(lacks_code).map(|entry| entry.symbol.clone()) {
            let cause = || "it has no code; build it with `function`, and `add` that".to_owned();
            self.require(false, symbol.0.declared_by, symbol.name(), cause);
        }
        self.error.take().map_or(Ok(()), Err)?;
        let global = |entry: Entry| entry.defined.unwrap_or_else(|| entry.symbol.0.global.clone());
        let module = module::Module {
            globals: self.symbols.into_iter().map(|(key, entry)| (key, global(entry))).collect(),
            source_ranges: self.source_ranges.into(),
            ..module::Module::default()
        };
        let shared = Arc::new(module.clone());
        self.functions.iter_mut().for_each(|function| function.info.module = shared.clone());
        let functions = self.selector.run_front_end(module, self.functions)?;
        for function in &functions {
            let cause = match function.refused.as_deref() {
                Some(Refused { line, instruction: Some(_), cause, .. }) => at_number(&self.origins, *line, cause),
                Some(Refused { cause, .. }) => cause.clone(),
                None => match missing_input(self.selector, function)? {
                    Some(key) => format!("it needs `{key}`, which its calling convention does not give it"),
                    None => continue,
                },
            };
            return Err(Error::Misuse { function: function.name.clone(), cause });
        }
        Ok(Module { functions })
    }

    fn require(&mut self, holds: bool, call: Call, name: &str, cause: impl FnOnce() -> String) {
        if !holds && self.error.is_none() {
            self.error = Some(Error::Misuse { function: name.to_owned(), cause: format!("{call}: {}", cause()) });
        }
    }

    fn require_own(&mut self, call: Call, user: &str, symbol: &Symbol) {
        let is_own = self.symbols.get(&symbol.0.key).is_some_and(|entry| Arc::ptr_eq(&entry.symbol.0, &symbol.0));
        self.require(is_own, call, user, || {
            format!("`{}` is not of this module; `add` the function to the module that has it", symbol.name())
        });
    }

    fn declaration(&mut self, call: Call, name: &str, parameters: &[Ty], results: &[Ty]) -> GlobalKind {
        let signature = symbols::signature(parameters, results).unwrap_or_else(|cause| {
            self.require(false, call, name, || cause);
            module::Signature::default()
        });
        GlobalKind::Function(Declaration { signature: signature.into(), ..Declaration::default() })
    }

    fn define(&mut self, call: Call, name: &str, global: Global) -> Symbol {
        self.require(symbols::is_valid_name(name), call, name, || symbols::NAME_RULE.to_owned());
        let symbol = Symbol::new(name, global, call);
        self.insert(&symbol);
        symbol
    }

    fn insert(&mut self, symbol: &Symbol) {
        let entry = Entry { symbol: symbol.clone(), defined: None };
        if let Some(earlier) = self.symbols.insert(symbol.0.key.clone(), entry) {
            let cause = || format!("{} has taken the name", earlier.symbol.0.declared_by);
            self.require(false, symbol.0.declared_by, symbol.name(), cause);
        }
    }

    fn take_in(&mut self, mut b: Builder<'_>) {
        b.require(std::ptr::eq(b.selector, self.selector), || "it comes from another selector".to_owned());
        b.complete_interface();
        b.complete_graph();
        if b.error.is_none()
            && let Err(mut flaw) = verify(&b.function, b.tables, &Cfg::new(&b.function))
        {
            flaw.cause = at_number(&b.origins, b.function[flaw.inst].line, &flaw.cause);
            b.error = Some(self.selector.malformed(&b.function, flaw, ""));
        }
        self.error = self.error.take().or(b.error.take());
        self.add_symbols(&b);
        let Builder { mut function, origins, source_ranges, .. } = b;
        let before = self.origins.len() as u32;
        function.insts.values_mut().for_each(|inst| inst.line += before);
        function.blocks.values_mut().for_each(|block| block.line += before);
        let ranges = [SourceRange { first_line: 1, location: None }].into_iter().chain(source_ranges);
        self.source_ranges.extend(ranges.map(|range| SourceRange { first_line: range.first_line + before, ..range }));
        self.origins.extend(origins);
        self.functions.push(function);
    }

    fn add_symbols(&mut self, b: &Builder<'_>) {
        let (name, global) = (&b.function.name, definition_of(b));
        match &b.symbols.declared {
            Some(symbol) => self.require_own(b.call, name, symbol),
            None => self.insert(&Symbol::new(name, global.clone(), b.call)),
        }
        let earlier = self.symbols.get_mut(&b.function.info.symbol).and_then(|entry| entry.defined.replace(global));
        self.require(earlier.is_none(), b.call, name, || "the module has its code already".to_owned());
        b.symbols.own.iter().for_each(|symbol| self.insert(symbol));
        b.symbols.used.values().for_each(|Use { symbol, call }| self.require_own(*call, name, symbol));
    }
}

/// Names the call that made the instruction of this number.
fn at_number(origins: &[Call], number: u32, cause: &str) -> String {
    let call = number.checked_sub(1).and_then(|index| origins.get(index as usize));
    call.map_or_else(|| cause.to_owned(), |call| format!("{call}: {cause}"))
}

fn definition_of(b: &Builder<'_>) -> Global {
    let info = &b.function.info;
    let extents = |size: [u32; 3]| size.map(|extent| Datum::Integer { bits: 32, value: extent.into() }).to_vec();
    let declaration = Declaration {
        signature: info.signature.clone(),
        attributes: info.attributes.clone(),
        is_defined: true,
        used_inputs: None,
        metadata: info.group_size.map(|size| ("reqd_work_group_size".to_owned(), extents(size))).into_iter().collect(),
    };
    Global { linkage: b.linkage, ..Global::internal(0, 1, GlobalKind::Function(declaration)) }
}

/// A special argument that a shader reads, and would find undefined. A kernel asks for all that it needs.
fn missing_input(selector: &Selector, function: &Function) -> Result<Option<&'static str>, Error> {
    if function.info.convention == CallingConvention::Kernel {
        return Ok(None);
    }
    let target = selector.subtarget(function)?;
    let needs = abi::used_inputs(function, &target);
    let is_missing = |argument: SpecialArgument| match argument {
        SpecialArgument::FlatScratchInit => false,
        SpecialArgument::WorkGroupIdX | SpecialArgument::WorkGroupIdY | SpecialArgument::WorkGroupIdZ
            if target.has(condition::ARCHITECTED_SGPRS) =>
        {
            false
        }
        _ => needs.contains(argument) && !abi::is_available(&function.info, argument),
    };
    Ok(SpecialArgument::KEYS.into_iter().find(|(argument, _)| is_missing(*argument)).map(|(_, key)| key))
}
