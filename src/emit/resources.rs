//! The registers and the stack that a kernel must be given, for itself and for all that it can call.
//!
//! Each function is surveyed alone, so that it can be dropped once it is encoded. One search of the call graph then
//! adds the frames along each chain of calls, and a work list spreads the rest from callees to callers.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::names;
use crate::mir::{Function, FunctionInfo, Operand};
use crate::tables::builtin::property;
use crate::tables::{PhysReg, RegFile};
use crate::target::Subtarget;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// For each file, one more than the highest register's number.
    pub sgprs: u32,
    pub vgprs: u32,
    pub agprs: u32,
    pub uses_vcc: bool,
    pub uses_flat_scratch: bool,
    /// For each lane. With a dynamic stack, it is only the least.
    pub stack_bytes: u64,
    pub has_dynamic_stack: bool,
    /// It may call a function that another object defines.
    pub calls_outside: bool,
}

impl Usage {
    fn count(&mut self, reg: PhysReg) {
        let end = reg.index() + reg.bits().div_ceil(32);
        match reg.file {
            RegFile::Sgpr => self.sgprs = self.sgprs.max(end),
            RegFile::Vgpr => self.vgprs = self.vgprs.max(end),
            RegFile::Agpr => self.agprs = self.agprs.max(end),
            RegFile::Named => self.uses_vcc |= reg.overlaps(PhysReg::VCC),
            RegFile::Ttmp => {}
        }
    }

    /// With all that `callee` needs, but for its frames.
    fn with_callee(self, callee: Usage) -> Usage {
        Usage {
            sgprs: self.sgprs.max(callee.sgprs),
            vgprs: self.vgprs.max(callee.vgprs),
            agprs: self.agprs.max(callee.agprs),
            uses_vcc: self.uses_vcc || callee.uses_vcc,
            uses_flat_scratch: self.uses_flat_scratch || callee.uses_flat_scratch,
            stack_bytes: self.stack_bytes,
            has_dynamic_stack: self.has_dynamic_stack || callee.has_dynamic_stack,
            calls_outside: self.calls_outside || callee.calls_outside,
        }
    }
}

/// What one function's own code needs, and what it calls.
#[derive(Clone, Debug, Default)]
pub struct Survey {
    usage: Usage,
    callees: IndexSet<String, rustc_hash::FxBuildHasher>,
    has_indirect_call: bool,
}

impl Survey {
    pub fn of(function: &Function, target: &Subtarget<'_>) -> Survey {
        let frame = &function.info.frame;
        let mut survey = Survey::default();
        survey.usage.stack_bytes = frame.stack_bytes.into();
        survey.usage.has_dynamic_stack = frame.is_dynamic();
        function.info.registers.clobbered.iter().for_each(|reg| survey.usage.count(*reg));
        for inst in function.all_insts() {
            let mut symbol = None;
            for operand in function.all_operands(inst) {
                match *operand {
                    // Every flat access names it, whether or not it reaches scratch.
                    Operand::Phys { reg, .. } if reg.overlaps(PhysReg::FLAT_SCRATCH) => {
                        survey.usage.uses_flat_scratch |= operand.is_def();
                    }
                    Operand::Phys { reg, .. } => survey.usage.count(reg),
                    Operand::Symbol { name, .. } => symbol = Some(name),
                    _ => {}
                }
            }
            if target.tables.is(function[inst].opcode, property::CALL | property::JUMPS_TO_CALLEE) {
                match symbol {
                    Some(name) => _ = survey.callees.insert(function.text(name).to_owned()),
                    None => survey.has_indirect_call = true,
                }
            }
        }
        survey
    }
}

/// A function of the object.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub info: &'a FunctionInfo,
    pub target: &'a Subtarget<'a>,
    pub survey: &'a Survey,
}

/// Nodes are the members' positions. One more stands for an indirect callee, which may be any function but a kernel.
struct CallGraph {
    callees: Vec<Vec<usize>>,
    usage: Vec<Usage>,
}

impl CallGraph {
    fn new(members: &[Member<'_>]) -> Result<CallGraph, String> {
        let positions: FxHashMap<_, _> =
            members.iter().enumerate().map(|(node, member)| (names::normal_key(&member.info.symbol), node)).collect();
        let mut graph = CallGraph { callees: Vec::new(), usage: Vec::new() };
        for Member { info, target, survey } in members {
            let (mut callees, mut usage) = (Vec::new(), survey.usage);
            for symbol in &survey.callees {
                let base = names::resolve_alias(&info.module, symbol)?.base;
                let Some(&callee) = positions.get(&names::normal_key(base)) else {
                    (usage.calls_outside, usage.has_dynamic_stack) = (true, true);
                    continue;
                };
                if members[callee].target.wave_size() != target.wave_size() {
                    return Err(format!("`{}` calls `{symbol}`, which is for another wave size", info.symbol));
                }
                callees.push(callee);
            }
            callees.extend(survey.has_indirect_call.then_some(members.len()));
            graph.callees.push(callees);
            graph.usage.push(usage);
        }
        graph.callees.push((0..members.len()).filter(|node| !members[*node].info.is_entry).collect());
        graph.usage.push(Usage { has_dynamic_stack: true, ..Usage::default() });
        Ok(graph)
    }

    /// Adds to each frame the deepest chain below it. A call of a function that is still being searched is recursion.
    fn add_frames(&mut self) {
        #[derive(Clone, Copy, PartialEq)]
        enum State {
            Unseen,
            Open,
            Done,
        }
        let mut states = vec![State::Unseen; self.callees.len()];
        let mut pending: Vec<usize> = (0..self.callees.len()).rev().collect();
        let mut path = Vec::new();
        while let Some(&node) = pending.last() {
            if states[node] == State::Unseen {
                states[node] = State::Open;
                path.push(pending.len());
                pending.extend(self.callees[node].iter().filter(|callee| states[**callee] == State::Unseen));
                continue;
            }
            if path.pop_if(|depth| *depth == pending.len()).is_some() {
                let is_done = |callee: &&usize| states[**callee] == State::Done;
                let below = self.callees[node].iter().filter(is_done).map(|callee| self.usage[*callee].stack_bytes);
                self.usage[node].stack_bytes += below.max().unwrap_or(0);
                self.usage[node].has_dynamic_stack |= !self.callees[node].iter().all(|callee| is_done(&callee));
                states[node] = State::Done;
            }
            pending.pop();
        }
    }

    fn spread(&mut self) {
        let mut callers = vec![Vec::new(); self.callees.len()];
        for (caller, callees) in self.callees.iter().enumerate() {
            callees.iter().for_each(|callee| callers[*callee].push(caller));
        }
        let mut changed: Vec<usize> = (0..callers.len()).collect();
        while let Some(callee) = changed.pop() {
            for &caller in &callers[callee] {
                let usage = self.usage[caller].with_callee(self.usage[callee]);
                if std::mem::replace(&mut self.usage[caller], usage) != usage {
                    changed.push(caller);
                }
            }
        }
    }
}

/// For each member, what it needs together with its callees.
pub fn total_usage(members: &[Member<'_>]) -> Result<Vec<Usage>, String> {
    if members.iter().all(|member| member.survey.callees.is_empty() && !member.survey.has_indirect_call) {
        return Ok(members.iter().map(|member| member.survey.usage).collect());
    }
    let mut graph = CallGraph::new(members)?;
    graph.add_frames();
    graph.spread();
    graph.usage.pop();
    Ok(graph.usage)
}
