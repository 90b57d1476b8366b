//! Calls: plain ones, tail calls, and the jumps of `llvm.amdgcn.cs.chain`.

use super::arguments::{Outgoing, Stack};
use super::dwords::Values;
use super::{Entry, STACK_POINTER, copy_out, results};
use crate::engine::{Build, MirBuilder, Refusal};
use crate::mir::module::{CallKind, CallSite, Declaration, Parameter, ParameterFlags};
use crate::mir::{CallingConvention, Function, InstId, Operand, RegFlags, RegisterMask, StackObject, VReg, ops};
use crate::tables::builtin::{condition, op};
use crate::tables::{Opcode, PhysReg, RegFile, Ty};
use crate::target::abi::{self, Assigner, CallInputs, Location, Passing};

const RETURN_ADDRESS: PhysReg = PhysReg::new(RegFile::Sgpr, 30, 2);

/// Whether the code after a call can run.
#[derive(PartialEq, Eq)]
pub(super) enum Control {
    Returns,
    Leaves,
}

/// A `G_CALL`, taken apart.
struct Call {
    inst: InstId,
    site: CallSite,
    convention: CallingConvention,
    callee: Operand,
    /// The leaves of all arguments.
    arguments: Vec<VReg>,
    results: Values,
    inputs: CallInputs,
}

fn declaration(function: &Function, callee: Operand) -> Option<&Declaration> {
    let Operand::Symbol { name, .. } = callee else { return None };
    function.info.module.global(function.text(name))?.declaration()
}

impl Call {
    fn new(function: &Function, inst: InstId) -> Option<Call> {
        let [site, callee, arguments @ ..] = function.inputs(inst) else { return None };
        let site = function.call_sites.get(usize::try_from(site.int()?).ok()?)?.clone();
        let (convention, inputs) = (site.convention(), abi::call_inputs(&site, declaration(function, *callee)));
        let registers = |operands: &[Operand]| operands.iter().filter_map(|operand| operand.reg()).collect::<Vec<_>>();
        let (arguments, results) = (registers(arguments), registers(function.results(inst)).into());
        Some(Call { inst, site, convention, callee: *callee, arguments, results, inputs })
    }

    fn refuse(&self, cause: &str) -> Refusal {
        Refusal::at(self.inst, cause)
    }

    fn assign(&self, assigner: &mut Assigner<'_>, parameters: &[Parameter]) -> Result<Vec<Passing>, Refusal> {
        let passings = parameters.iter().map(|parameter| assigner.parameter(parameter));
        passings.collect::<Option<_>>().ok_or_else(|| self.refuse("the arguments do not fit their calling convention"))
    }

    /// The callee's address, and the operand by which llc finds what it uses.
    fn target(&self, b: &mut MirBuilder<'_>) -> [Operand; 2] {
        match self.callee {
            Operand::Symbol { offset, .. } => {
                let address = b.build(op::G_GLOBAL_VALUE, Ty::pointer(0), &[self.callee]);
                [address.into(), if offset == 0 { self.callee } else { Operand::Imm(0) }]
            }
            _ => [self.callee, Operand::Imm(0)],
        }
    }
}

/// `next` is the instruction after the call.
pub(super) fn lower(
    b: &mut MirBuilder<'_>,
    inst: InstId,
    next: Option<InstId>,
    entry: &Entry,
) -> Result<Control, Refusal> {
    let call = Call::new(b.f, inst).ok_or_else(|| Refusal::at(inst, "the call has no signature"))?;
    let signature = &*call.site.signature;
    let is_entry = declaration(b.f, call.callee).is_some_and(|callee| callee.signature.convention.is_entry());
    let Some(preserved) = abi::preserved_registers(call.convention, b.target).filter(|_| !is_entry) else {
        return Err(call.refuse("a kernel or a shader cannot be called"));
    };
    if call.site.kind == CallKind::Chain {
        return lower_chain(b, &call, preserved).map(|()| Control::Leaves);
    }
    if call.convention.is_shader() {
        return Err(call.refuse("a chain function is entered only by `llvm.amdgcn.cs.chain`"));
    }
    if signature.is_variadic {
        return Err(call.refuse("calls of variadic functions are not supported"));
    }
    let mut assigner = Assigner::new(call.convention, call.inputs.ruled_out, b.target);
    let registers = abi::result_registers(call.convention, &signature.result, b.target);
    let result_pointer = if registers.is_none() { assigner.result_pointer() } else { None };
    let passings = call.assign(&mut assigner, &signature.parameters)?;
    let is_tail = registers.is_some()
        && assigner.stack_bytes() <= b.f.info.stack_argument_bytes.into()
        && entry.may_tail_call
        && next.is_some_and(|next| can_be_tail_call(b, &call, next, &passings, preserved));
    if call.site.kind == CallKind::MustTail && !is_tail {
        return Err(call.refuse(
            "a `musttail` call must be direct and the function's only exit, with the caller's convention and no `byval`",
        ));
    }
    if !is_tail {
        b.emit(op::ADJCALLSTACKUP, &[], ops![0, 0]);
    }
    let [address, symbol] = call.target(b);
    let mut outgoing = Outgoing::new(if is_tail { Stack::Reused } else { Stack::Pushed });
    let result_memory = result_pointer.map(|location| {
        let layout = signature.result.value.layout;
        let object = b.f.add_stack_object(StackObject::new(layout.bytes, layout.align));
        let pointer = b.build(op::G_FRAME_INDEX, STACK_POINTER, &[object]);
        outgoing.pass_leaf(b, pointer, ParameterFlags::empty(), &[location]);
        pointer
    });
    outgoing.pass(b, &signature.parameters, &passings, &call.arguments);
    outgoing.pass_inputs(b, call.convention, call.inputs.needed, entry.work_item_ids);
    if is_tail {
        let opcode = if call.convention == CallingConvention::Graphics { op::SI_TCRETURN_GFX } else { op::SI_TCRETURN };
        leave(b, opcode, ops![address, symbol, 0, preserved], outgoing);
        return Ok(Control::Leaves);
    }
    let passed = copy_out(b, outgoing.registers);
    let registers = registers.unwrap_or_default();
    let inst = b.create(op::G_SI_CALL, ops![RETURN_ADDRESS], ops![address, symbol, preserved]);
    passed.iter().for_each(|reg| b.f.add_implicit(inst, (*reg).into()));
    registers.iter().for_each(|reg| b.f.add_implicit(inst, Operand::from(*reg).with_flags(RegFlags::DEF)));
    b.place(inst);
    let dwords = results::copy_in(b, &registers);
    b.emit(op::ADJCALLSTACKDOWN, &[], ops![0, assigner.stack_bytes() as u32]);
    let extends = call.convention.row(b.target.tables).extends.get();
    match result_memory {
        Some(pointer) => results::load(b, &signature.result, pointer, &call.results),
        None => results::receive(b, &signature.result, &dwords, &call.results, extends),
    }
    Ok(Control::Returns)
}

fn can_be_tail_call(
    b: &MirBuilder<'_>,
    call: &Call,
    next: InstId,
    passings: &[Passing],
    preserved: RegisterMask,
) -> bool {
    let (caller, callee) = (&*b.f.info.signature, &*call.site.signature);
    let extension = |result: &Parameter| result.flags & (ParameterFlags::ZERO_EXTENDED | ParameterFlags::SIGN_EXTENDED);
    let returned = b.f.inputs(next).iter().filter_map(|input| input.reg());
    let passes_result_on = caller.result.value.leaves.is_empty()
        || (returned.eq(call.results.iter().copied()) && extension(&callee.result).contains(extension(&caller.result)));
    // The caller's epilogue would restore such a register after the argument had been put there.
    let is_restored = |location: &Location| matches!(location, Location::Register(reg) if preserved.preserves(*reg));
    let survives = |passing: &Passing| matches!(passing, Passing::Dwords(places) if !places.iter().any(is_restored));
    let has_copies = |parameters: &[Parameter]| parameters.iter().any(|parameter| parameter.copied_layout().is_some());
    matches!(call.site.kind, CallKind::MayTail | CallKind::MustTail)
        // Lanes may disagree on an address.
        && matches!(call.callee, Operand::Symbol { .. })
        && caller.convention == call.convention
        && b.f[next].opcode == op::G_RETURN
        && passes_result_on
        && passings.iter().all(survives)
        && !has_copies(&caller.parameters)
        && !has_copies(&callee.parameters)
}

fn leave(b: &mut MirBuilder<'_>, opcode: Opcode, inputs: &[Operand], outgoing: Outgoing) {
    let passed = copy_out(b, outgoing.registers);
    let inst = b.create(opcode, &[], inputs);
    passed.iter().for_each(|reg| b.f.add_implicit(inst, (*reg).into()));
    b.place(inst);
    b.f.info.frame.has_tail_call = true;
}

fn constant_in(function: &Function, reg: VReg) -> Option<i64> {
    let def = function.def_of(function.resolve(reg)).filter(|def| function[*def].opcode == op::G_CONSTANT)?;
    function.inputs(def).first()?.int()
}

/// The arguments are the lanes to run, the values for SGPRs, those for VGPRs, and flags. With flag 1, which asks for
/// VGPRs at run time, their number follows, and the lanes and the callee to fall back on.
fn lower_chain(b: &mut MirBuilder<'_>, call: &Call, preserved: RegisterMask) -> Result<(), Refusal> {
    let malformed = || call.refuse("`llvm.amdgcn.cs.chain` takes the flags 0, or 1 and three more arguments in wave32");
    let (parameters, is_wave32) = (&call.site.signature.parameters, b.has(condition::WAVE32));
    let passed = parameters.get(1..3).ok_or_else(malformed)?;
    let (lanes, rest) = call.arguments.split_first().ok_or_else(malformed)?;
    let leaves = passed.iter().map(|parameter| parameter.value.leaves.len()).sum();
    let (values, [flags, dynamic @ ..]) = rest.split_at_checked(leaves).ok_or_else(malformed)? else {
        return Err(malformed());
    };
    let opcode = match (constant_in(b.f, *flags), dynamic.len(), is_wave32) {
        (Some(0), 0, true) => op::SI_CS_CHAIN_TC_W32,
        (Some(0), 0, false) => op::SI_CS_CHAIN_TC_W64,
        (Some(1), 3, true) => op::SI_CS_CHAIN_TC_W32_DVGPR,
        _ => return Err(malformed()),
    };
    if [Some(lanes), dynamic.get(1)].into_iter().flatten().any(|mask| b.ty(*mask).bits() != b.target.wave_size()) {
        return Err(call.refuse("the lanes of `llvm.amdgcn.cs.chain` must have as many bits as a wave has lanes"));
    }
    let passings = call.assign(&mut Assigner::new(call.convention, call.inputs.ruled_out, b.target), passed)?;
    let [address, symbol] = call.target(b);
    let mut outgoing = Outgoing::new(Stack::Reused);
    outgoing.pass(b, passed, &passings, values);
    outgoing.pass_inputs(b, call.convention, call.inputs.needed, None);
    let mut inputs = vec![address, if dynamic.is_empty() { symbol } else { Operand::Imm(0) }, Operand::Imm(0)];
    let folded =
        |reg: &VReg| constant_in(b.f, *reg).filter(|_| b.ty(*reg).is_scalar()).map_or((*reg).into(), Operand::Imm);
    inputs.extend([lanes].into_iter().chain(dynamic).map(folded));
    inputs.push(preserved.into());
    leave(b, opcode, &inputs, outgoing);
    Ok(())
}
