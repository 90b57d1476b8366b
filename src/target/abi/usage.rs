//! Which special arguments code needs, and which a call passes on.

use std::sync::Arc;

use crate::mir::module::{CallSite, Declaration};
use crate::mir::{ArgumentSet, CallingConvention, Function, FunctionInfo, SpecialArgument};
use crate::tables::{Opcode, PhysReg};
use crate::target::Subtarget;

/// Those that the function's own instructions will need, once they are legalized.
pub fn used_inputs(function: &Function, target: &Subtarget<'_>) -> ArgumentSet {
    let rows = &target.tables.argument_uses;
    let mut used = ArgumentSet::default();
    for (id, inst) in &function.insts {
        let first = rows.partition_point(|row| { row.opcode } < inst.opcode);
        for row in rows[first..].iter().take_while(|row| { row.opcode } == inst.opcode) {
            let source = function.inputs(id).first().and_then(|input| input.reg());
            let applies =
                target.has(row.needs) && source.is_none_or(|reg| target.type_is(function[reg].ty, row.source));
            if applies && !target.tables.is_dead(function, id) {
                used = used.union(SpecialArgument::numbered(row.argument.into()).into_iter().collect());
            }
        }
    }
    used
}

/// The intrinsic that gives the argument's value.
pub fn intrinsic_for(argument: SpecialArgument, target: &Subtarget<'_>) -> Option<Opcode> {
    target.tables.call_inputs.iter().find(|row| row.argument == argument as u8).map(|row| row.reader)
}

/// What a callee can get from this call. Flat scratch is set up once, for the whole wave.
pub fn passable_inputs(site: &CallSite, target: &Subtarget<'_>) -> ArgumentSet {
    match site.convention().row(target.tables).passes_inputs.get() {
        true => SpecialArgument::all().collect(),
        false => [SpecialArgument::FlatScratchInit].into_iter().collect(),
    }
}

/// What a call does with the special arguments.
#[derive(Clone, Copy)]
pub struct CallInputs {
    /// Attributes rule these out, so their SGPRs are free for parameters.
    pub ruled_out: ArgumentSet,
    /// The callee may need these.
    pub needed: ArgumentSet,
}

pub fn call_inputs(site: &CallSite, callee: Option<&Declaration>) -> CallInputs {
    let by_callee = callee.map(|callee| ArgumentSet::ruled_out_by(&callee.attributes)).unwrap_or_default();
    let stated = ArgumentSet::ruled_out_by(&site.attributes).union(by_callee);
    match callee.and_then(|callee| callee.used_inputs) {
        Some(used) => CallInputs { ruled_out: stated.without(used), needed: used },
        None => {
            CallInputs { ruled_out: stated, needed: SpecialArgument::all().collect::<ArgumentSet>().without(stated) }
        }
    }
}

/// The register that holds all the function's work-item ids, if it has them as a callee expects them.
pub fn packed_work_item_ids(info: &FunctionInfo) -> Option<PhysReg> {
    let [x, y, _] = SpecialArgument::WORK_ITEM_IDS.map(|id| info.arguments.register(id));
    x.filter(|_| y.is_none() || y == x)
}

/// Whether the function has been given the argument in a register, or what it follows from.
pub fn is_available(info: &FunctionInfo, argument: SpecialArgument) -> bool {
    let source = match argument {
        SpecialArgument::ImplicitArgPtr if info.is_entry => SpecialArgument::KernargSegmentPtr,
        _ => argument,
    };
    info.arguments.register(source).is_some()
}

/// Makes a kernel's attributes rule out all but `needs`. Those of a function stay, as its callers elsewhere know them.
pub fn ask_for(info: &mut FunctionInfo, needs: ArgumentSet) {
    if info.convention != CallingConvention::Kernel {
        return;
    }
    // Code may read the queue from the hidden arguments, but the runtime puts it there only for a kernel that asks.
    let may_read_queue =
        needs.contains(SpecialArgument::ImplicitArgPtr) && !SpecialArgument::QueuePtr.is_ruled_out_by(&info.attributes);
    let needs = needs.union(may_read_queue.then_some(SpecialArgument::QueuePtr).into_iter().collect());
    let attributes = Arc::make_mut(&mut info.attributes);
    for argument in SpecialArgument::all() {
        for name in argument.unused_attributes() {
            if needs.contains(argument) {
                attributes.strings.shift_remove(*name);
            } else {
                attributes.set(name, "");
            }
        }
    }
}
