//! Lowers parameters, calls and returns to the registers and the stack of their calling conventions.
//!
//! It needs the special arguments that each function uses (`inputs`), and leaves no `G_PARAMETER`, `G_CALL`, `G_RETURN`
//! or `G_UNREACHABLE`, and a header that llc can finish the function from. `target::abi` says where each value goes.

mod arguments;
mod call;
mod dwords;
mod kernargs;
mod parameters;
mod results;

use crate::engine::{Build, MirBuilder, Refusal};
use crate::mir::module::{CallKind, Signature};
use crate::mir::{
    Access, BlockId, CallingConvention, Function, InstId, MemOperand, Operand, StackObject, StackObjectKind, VReg, ops,
};
use crate::tables::builtin::{constant, op};
use crate::tables::{PhysReg, Ty};
use crate::target::Subtarget;
use crate::target::abi::{self, Location};
use call::Control;

const STACK_POINTER: Ty = Ty::pointer(constant::PRIVATE_SPACE as u32);

/// A `G_PARAMETER` whose value something uses.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct UsedLeaf {
    parameter: usize,
    leaf: usize,
    result: VReg,
}

/// What the function's calls and returns need from its entry.
#[derive(Default)]
struct Entry {
    /// Where to leave a result that does not fit the registers.
    result_pointer: Option<VReg>,
    /// The lanes that the caller of a whole-wave function had on.
    caller_lanes: Option<VReg>,
    /// All three ids in one register, as a callee expects them.
    work_item_ids: Option<VReg>,
    /// If so, its stack arguments may be overwritten.
    may_tail_call: bool,
}

pub fn run(function: &mut Function, target: &Subtarget<'_>) -> Result<(), Refusal> {
    let signature = function.info.signature.clone();
    let Some(&first) = function.layout.first() else { return Ok(()) };
    if signature.is_variadic {
        return Err(Refusal::of_function("variadic functions are not supported"));
    }
    let leaves = take_parameters(function, &signature)?;
    let mut entry = Entry { may_tail_call: may_tail_call(function), ..Entry::default() };
    let mut b = MirBuilder::new(function, target);
    let old = b.open_block(first);
    if signature.convention == CallingConvention::Kernel {
        kernargs::lower(&mut b, &signature, &leaves)?;
    } else {
        parameters::lower(&mut b, &signature, &leaves, &mut entry)?;
    }
    entry.may_tail_call &= entry.result_pointer.is_none() && entry.caller_lanes.is_none();
    if let Some(reg) = abi::packed_work_item_ids(&b.f.info).filter(|_| !b.f.call_sites.is_empty()) {
        entry.work_item_ids = Some(parameters::incoming(&mut b, Location::Register(reg), &entry));
    }
    lower_instructions(&mut b, old, &signature, &entry)?;
    for position in 1..b.f.layout.len() {
        let old = b.open_block(b.f.layout[position]);
        lower_instructions(&mut b, old, &signature, &entry)?;
    }
    for inst in function.all_insts().collect::<Vec<_>>() {
        function.resolve_operands(inst);
    }
    Ok(())
}

/// Removes the `G_PARAMETER`s, and gives those that are used, in order.
fn take_parameters(function: &mut Function, signature: &Signature) -> Result<Vec<UsedLeaf>, Refusal> {
    let mut leaves = Vec::new();
    for inst in function.all_insts().filter(|inst| function[*inst].opcode == op::G_PARAMETER).collect::<Vec<_>>() {
        let number = |index: usize| usize::try_from(function.inputs(inst).get(index)?.int()?).ok();
        let leaf = || {
            let used = UsedLeaf { parameter: number(0)?, leaf: number(1)?, result: function.results(inst)[0].reg()? };
            signature.parameters.get(used.parameter)?.value.leaves.get(used.leaf).map(|_| used)
        };
        let leaf = leaf().ok_or_else(|| Refusal::at(inst, "the function has no such parameter"))?;
        leaves.extend((function[leaf.result].uses > 0).then_some(leaf));
    }
    leaves.sort_unstable();
    Ok(leaves)
}

/// The structurizer joins the exits that lanes take apart, and could not join a tail call with another.
fn may_tail_call(function: &Function) -> bool {
    let is_exit = |block: &&BlockId| function[**block].successors().is_empty();
    function.call_sites.iter().any(|site| matches!(site.kind, CallKind::MayTail | CallKind::MustTail))
        && function.layout.iter().filter(is_exit).count() == 1
}

/// Fills the open block again.
fn lower_instructions(
    b: &mut MirBuilder<'_>,
    old: Vec<InstId>,
    signature: &Signature,
    entry: &Entry,
) -> Result<(), Refusal> {
    let mut control = Control::Returns;
    for (position, &inst) in old.iter().enumerate() {
        b.inherit_from(inst);
        match b.f[inst].opcode {
            op::G_PARAMETER | op::G_UNREACHABLE => {}
            _ if control == Control::Leaves => {}
            op::G_CALL => {
                control = call::lower(b, inst, old.get(position + 1).copied(), entry)?;
                if control == Control::Leaves && !b.f[b.block].successors().is_empty() {
                    return Err(Refusal::at(inst, "`llvm.amdgcn.cs.chain` must be followed by `unreachable`"));
                }
            }
            op::AMDGCN_LDS_KERNEL_ID if let (Some(id), &[result]) = (b.f.info.lds_kernel_id, b.f.results(inst)) => {
                b.emit(op::G_CONSTANT, &[result], &[Operand::Int { bits: 32, value: (id as i32).into() }]);
            }
            op::G_RETURN => results::lower_return(b, inst, signature, entry)?,
            opcode => {
                if opcode == op::G_DYN_STACKALLOC {
                    declare_dynamic_allocation(b.f, inst);
                }
                b.place(inst);
                continue;
            }
        }
        b.f.erase(inst);
    }
    b.close_block(old);
    Ok(())
}

/// Without such an object, llc gives a kernel no stack pointer, and the runtime no word of a dynamic stack.
fn declare_dynamic_allocation(function: &mut Function, inst: InstId) {
    let align = function.inputs(inst).get(1).and_then(|align| align.int()).unwrap_or(1).max(1) as u64;
    function.add_stack_object(StackObject { kind: StackObjectKind::VariableSized, ..StackObject::new(0, align) });
}

fn offset_by(b: &mut MirBuilder<'_>, pointer: VReg, offset: u64) -> VReg {
    if offset == 0 {
        return pointer;
    }
    let ty = b.ty(pointer);
    let offset = b.constant(ty.as_scalar(), offset as i64);
    b.build(op::G_PTR_ADD, ty, ops![pointer, offset])
}

fn stack_access(access: Access, ty: Ty, align: u64) -> MemOperand {
    MemOperand::new(access, ty, constant::PRIVATE_SPACE as u32, align)
}

/// A dword as its register must have it. What a convention puts in an SGPR is uniform by contract, but may have been
/// computed in a VGPR.
fn fit_for(b: &mut MirBuilder<'_>, reg: PhysReg, dword: VReg) -> VReg {
    let is_scalar = |def: InstId| match b.f[def].opcode {
        op::COPY => b.f.inputs(def)[0].phys().is_some_and(|source| !source.is_per_lane()),
        opcode => opcode == op::G_CONSTANT,
    };
    if reg.is_per_lane() || b.f.def_of(b.f.resolve(dword)).is_some_and(is_scalar) {
        return dword;
    }
    b.build(op::AMDGCN_READFIRSTLANE, Ty::S32, ops![dword])
}

/// Puts values in their registers, and gives those. The copies stand together, right before what reads them.
fn copy_out(b: &mut MirBuilder<'_>, values: Vec<(PhysReg, VReg)>) -> Vec<PhysReg> {
    values.iter().for_each(|(reg, value)| b.emit(op::COPY, ops![*reg], ops![*value]));
    values.into_iter().map(|(reg, _)| reg).collect()
}
