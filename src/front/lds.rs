//! Gives the variables in the LDS their addresses, and each kernel its size.
//!
//! A function is compiled once for all kernels, so a variable that it names lies at the same address in each kernel that
//! can reach it. These shared variables are placed first, each at the lowest address that is free in all its kernels.
//! Every kernel then fills the gaps with its own. So all addresses are constants, and no table is looked up.
//!
//! The arrays of dynamic size start where a kernel's variables end. A kernel tells its callees that address in the
//! register that llc uses for the index into its tables.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::Unit;
use super::call_graph::{CallGraph, named_globals};
use crate::engine::{Build, MirBuilder, Refusal};
use crate::mir::module::{Datum, Global, Initializer, Linkage, Module};
use crate::mir::{CallingConvention, Function, Operand, ops};
use crate::tables::Ty;
use crate::tables::builtin::{constant, op};

/// A variable, by its position among the module's globals.
type VariableId = usize;

/// The addresses of variables.
type Addresses = IndexMap<VariableId, u64>;

/// The LDS of one kernel or shader.
struct Segment {
    function: usize,
    /// The variables that its callees name.
    shared: IndexSet<VariableId>,
    /// The ends of the ranges that are taken, by their starts. Neighbours are joined.
    taken: BTreeMap<u64, u64>,
    /// Whether all its callees are passed the special arguments.
    passes_inputs: bool,
}

impl Segment {
    /// The end of a range that is in the way.
    fn obstacle(&self, start: u64, bytes: u64) -> Option<u64> {
        self.taken.range(..start.saturating_add(bytes)).next_back().map(|(_, end)| *end).filter(|end| *end > start)
    }

    fn take(&mut self, start: u64, bytes: u64) {
        let before = self.taken.range(..=start).next_back().filter(|(_, end)| **end >= start);
        let end = self.taken.entry(before.map_or(start, |(start, _)| *start)).or_default();
        *end = start.saturating_add(bytes).max(*end);
    }

    fn end(&self) -> u64 {
        self.taken.values().copied().max().unwrap_or(0)
    }
}

/// Whether the function states the size of the LDS.
fn is_owner(function: &Function) -> bool {
    function.info.is_entry || function.info.convention.is_shader()
}

fn is_dynamic(global: &Global) -> bool {
    global.bytes() == 0 && global.linkage == Linkage::External && global.address().is_none()
}

fn named_variables(module: &Module, function: &Function) -> IndexSet<VariableId> {
    let in_lds = |symbol: &str| {
        let (id, _, global) = module.globals.get_full(symbol)?;
        (i64::from(global.space) == constant::LOCAL_SPACE && global.variable().is_some()).then_some(id)
    };
    named_globals(function).filter_map(|(_, symbol)| in_lds(symbol)).collect()
}

pub fn run(unit: &mut Unit<'_>) {
    for function in &mut unit.functions {
        function.info.lds_kernel_id = stated_kernel_id(&unit.module, function);
    }
    let named: Vec<_> = unit.functions.iter().map(|function| named_variables(&unit.module, function)).collect();
    if named.iter().all(IndexSet::is_empty) {
        return;
    }
    let (mut segments, is_called) = segments(unit, &named);
    let shared = place_shared(&unit.module, &mut segments);
    for index in (0..named.len()).filter(|index| is_called[*index] && !named[*index].is_empty()) {
        if !is_owner(&unit.functions[index]) {
            rewrite(unit, index, &shared, None);
        }
    }
    for mut segment in segments {
        let index = segment.function;
        let mut addresses: Addresses = segment.shared.iter().filter_map(|id| Some((*id, *shared.get(id)?))).collect();
        let own = named[index].iter().copied().filter(|id| !segment.shared.contains(id));
        for id in by_alignment(&unit.module, own) {
            addresses.insert(id, place(&unit.module.globals[id], &mut [&mut segment]));
        }
        match size(unit, &segment, &named[index]) {
            Ok(bytes) => rewrite(unit, index, &addresses, Some(bytes)),
            Err(refusal) => unit.refuse(index, refusal),
        }
    }
}

/// The id of a kernel whose LDS llc has laid out already.
fn stated_kernel_id(module: &Module, function: &Function) -> Option<u32> {
    let declaration = module.global(&function.info.symbol)?.declaration()?;
    match declaration.metadata.get("llvm.amdgcn.lds.kernel.id")?.as_slice() {
        [Datum::Integer { value, .. }] => u32::try_from(*value).ok(),
        _ => None,
    }
}

/// The segments to lay out, and for each function whether one of their owners may call it.
///
/// What a shader alone names is left to the legalizer, which leaves it to the linker where the runtime has one.
fn segments(unit: &Unit<'_>, named: &[IndexSet<VariableId>]) -> (Vec<Segment>, Vec<bool>) {
    let is_shared =
        unit.functions.iter().zip(named).any(|(function, named)| !function.info.is_entry && !named.is_empty());
    let graph = is_shared.then(|| CallGraph::new(&unit.module, &unit.functions));
    let mut is_called = vec![false; named.len()];
    let mut segments = Vec::new();
    for index in (0..named.len()).filter(|index| is_owner(&unit.functions[*index])) {
        let mut segment =
            Segment { function: index, shared: IndexSet::new(), taken: BTreeMap::new(), passes_inputs: true };
        for callee in graph.iter().flat_map(|graph| graph.reached_from(index)) {
            is_called[callee] = true;
            segment.shared.extend(&named[callee]);
            segment.passes_inputs &= unit.functions[callee].info.convention == CallingConvention::Function;
        }
        segments.push(segment);
    }
    segments.retain_mut(|segment| {
        let (index, function) = (segment.function, &unit.functions[segment.function]);
        // A chain function goes on in the LDS of the shader that jumped to it.
        if is_called[index] {
            segment.shared.extend(&named[index]);
        }
        let is_kernel = function.info.convention == CallingConvention::Kernel;
        if segment.shared.is_empty() && (!is_kernel || named[index].is_empty()) {
            return false;
        }
        let globals = named[index].iter().chain(&segment.shared).map(|id| &unit.module.globals[*id]);
        let fixed_end = globals.filter_map(|global| Some(global.address()?.saturating_add(global.bytes()))).max();
        segment.take(0, fixed_end.unwrap_or(0).max(function.info.lds_bytes.into()));
        true
    });
    (segments, is_called)
}

/// The variables that need a place, in an order that leaves little padding.
fn by_alignment(module: &Module, ids: impl Iterator<Item = VariableId>) -> Vec<VariableId> {
    let needs_place = |id: &VariableId| module.globals[*id].address().is_none() && !is_dynamic(&module.globals[*id]);
    let mut ids: Vec<_> = ids.filter(needs_place).collect();
    ids.sort_by_key(|id| (Reverse(module.globals[*id].align), Reverse(module.globals[*id].bytes()), *id));
    ids
}

fn place_shared(module: &Module, segments: &mut [Segment]) -> Addresses {
    let mut owners: IndexMap<VariableId, usize> = IndexMap::new();
    segments.iter().flat_map(|segment| &segment.shared).for_each(|id| *owners.entry(*id).or_default() += 1);
    let mut order = by_alignment(module, owners.keys().copied());
    // The more kernels have a variable, the more would have a gap below it.
    order.sort_by_key(|id| Reverse(owners[id]));
    let place_in_owners = |id: VariableId| {
        let mut owners: Vec<_> = segments.iter_mut().filter(|segment| segment.shared.contains(&id)).collect();
        (id, place(&module.globals[id], &mut owners))
    };
    order.into_iter().map(place_in_owners).collect()
}

/// Takes the lowest address that is free in all the segments.
fn place(global: &Global, segments: &mut [&mut Segment]) -> u64 {
    let mut address = 0;
    while let Some(end) = segments.iter().find_map(|segment| segment.obstacle(address, global.bytes())) {
        address = end.checked_next_multiple_of(global.align.max(1)).unwrap_or(u64::MAX);
    }
    segments.iter_mut().for_each(|segment| segment.take(address, global.bytes()));
    address
}

/// Records the size of the segment, and gives it.
fn size(unit: &mut Unit<'_>, segment: &Segment, own: &IndexSet<VariableId>) -> Result<u32, Refusal> {
    let mut dynamic_align = 1;
    for (symbol, global) in own.iter().chain(&segment.shared).filter_map(|id| unit.module.globals.get_index(*id)) {
        let initializer = global.variable().map(|variable| &variable.initializer);
        if matches!(initializer, Some(Initializer::Data { .. } | Initializer::Unknown)) {
            return Err(Refusal::of_function(format!("`{symbol}` has an initializer, but nothing fills the LDS")));
        }
        if is_dynamic(global) {
            dynamic_align = global.align.max(dynamic_align);
        }
    }
    let too_large = || Refusal::of_function("its variables in the LDS fill more than 4 GiB");
    let end = segment.end().checked_next_multiple_of(dynamic_align).ok_or_else(too_large)?;
    let info = &mut unit.functions[segment.function].info;
    info.lds_bytes = u32::try_from(end).map_err(|_| too_large())?;
    info.dynamic_lds_align = u32::try_from(dynamic_align).map_err(|_| too_large())?;
    Arc::make_mut(&mut info.attributes).set("amdgpu-lds-size", &end.to_string());
    if segment.shared.iter().any(|id| is_dynamic(&unit.module.globals[*id])) {
        if !segment.passes_inputs {
            return Err(Refusal::of_function("only C and `fastcc` callees can be told where the dynamic LDS starts"));
        }
        info.lds_kernel_id = Some(info.lds_bytes);
    }
    Ok(info.lds_bytes)
}

/// Replaces the addresses of variables with numbers. A callee does not know its `dynamic_start`.
fn rewrite(unit: &mut Unit<'_>, index: usize, addresses: &Addresses, dynamic_start: Option<u32>) {
    let target = unit.target(index);
    let (module, function) = (&unit.module, &mut unit.functions[index]);
    let mut b = MirBuilder::new(function, &target);
    for position in 0..b.f.layout.len() {
        let old = b.open_block(b.f.layout[position]);
        for &inst in &old {
            let (op::G_GLOBAL_VALUE, &[result], &[Operand::Symbol { name, offset, .. }]) =
                (b.f[inst].opcode, b.f.results(inst), b.f.inputs(inst))
            else {
                b.place(inst);
                continue;
            };
            let variable = module.globals.get_full(b.f.text(name)).map(|(id, _, global)| (id, global));
            let dynamic =
                variable.is_some_and(|(_, it)| i64::from(it.space) == constant::LOCAL_SPACE && is_dynamic(it));
            let address = if dynamic {
                dynamic_start.map(u64::from)
            } else {
                variable.and_then(|(id, _)| addresses.get(&id).copied())
            };
            if address.is_none() && !dynamic {
                b.place(inst);
                continue;
            }
            b.inherit_from(inst);
            b.f.erase(inst);
            if let Some(address) = address {
                let value = Operand::Int { bits: 32, value: (address as i32).wrapping_add(offset as i32).into() };
                b.emit(op::G_CONSTANT, &[result], &[value]);
            } else {
                let start = b.build(op::AMDGCN_LDS_KERNEL_ID, Ty::S32, &[]);
                let address = if offset == 0 { start } else { b.build(op::G_ADD, Ty::S32, ops![start, offset]) };
                b.emit(op::G_INTTOPTR, &[result], ops![address]);
            }
        }
        b.close_block(old);
    }
}
