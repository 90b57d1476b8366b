//! Tells why a branch is divergent, and why a load is not scalar.

use indexmap::IndexMap;

use crate::analysis::{Cause, Cfg, Divergence, causes_of_divergence};
use crate::engine::Event;
use crate::isel::amdgpu::access::reads_unchanging;
use crate::mir::{Function, InstId, VReg};
use crate::tables::builtin::{constant, op};
use crate::tables::{Bank, Stage, Tables};

/// What is known before banks are given, while each register is as the uniformity analysis saw it.
pub struct Findings {
    /// By line.
    branches: IndexMap<u32, String>,
    /// By line: why the load would not be scalar.
    loads: IndexMap<u32, String>,
}

struct Finder<'a> {
    function: &'a Function,
    causes: Vec<Option<Cause>>,
}

impl Findings {
    pub fn new(function: &Function, tables: &Tables, cfg: &Cfg, divergence: &Divergence) -> Findings {
        let finder = Finder { function, causes: causes_of_divergence(function, tables, cfg, divergence) };
        let by_line = |find: &dyn Fn(InstId) -> Option<String>| -> IndexMap<u32, String> {
            function.all_insts().filter_map(|inst| Some((function[inst].line, find(inst)?))).collect()
        };
        Findings { branches: by_line(&|inst| finder.branch(inst)), loads: by_line(&|inst| finder.load(inst)) }
    }

    /// `function` has its banks now.
    pub fn into_events(mut self, function: &Function) -> Vec<Event> {
        let cost = |name, line, message| Event::Cost { stage: Stage::RegBank, line, name, message };
        let mut events: Vec<Event> =
            self.branches.into_iter().map(|(line, message)| cost("divergent-branch", line, message)).collect();
        let is_vector =
            |load: &InstId| function.results(*load)[0].reg().is_some_and(|value| function[value].bank != Bank::Sgpr);
        for load in function.all_insts().filter(|inst| is_load(function, *inst)).filter(is_vector) {
            if let Some((line, cause)) = self.loads.swap_remove_entry(&function[load].line) {
                events.push(cost("vector-load", line, format!("this load is not scalar: {cause}")));
            }
        }
        events
    }
}

fn is_load(function: &Function, inst: InstId) -> bool {
    matches!(function[inst].opcode, op::G_LOAD | op::G_ZEXTLOAD | op::G_SEXTLOAD)
}

impl Finder<'_> {
    /// Where the chain of a divergent register starts.
    fn origin(&self, reg: VReg) -> Option<String> {
        let source = self.function.def_of(self.causes[reg.index()]?.source)?;
        Some(format!("depends on line {}, whose value differs between lanes", self.function[source].line))
    }

    fn branch(&self, inst: InstId) -> Option<String> {
        let what = match self.function[inst].opcode {
            op::SI_IF => "this branch is divergent, so the wave may run both sides",
            op::AMDGCN_IF_BREAK => "lanes leave this loop at different times",
            _ => return None,
        };
        let condition = self.function.inputs(inst).iter().find_map(|input| input.used_reg())?;
        Some(format!("{what}: the condition {}", self.origin(condition)?))
    }

    /// `None` for the LDS and scratch, which the scalar unit does not reach.
    fn load(&self, inst: InstId) -> Option<String> {
        let function = self.function;
        let memory = function.memory_of(inst).first().filter(|_| is_load(function, inst))?;
        let address = function.inputs(inst).first()?.reg()?;
        let space = i64::from(function[address].ty.space()?);
        if [constant::LOCAL_SPACE, constant::REGION_SPACE, constant::PRIVATE_SPACE].contains(&space) {
            return None;
        }
        if let Some(origin) = self.origin(address) {
            return Some(format!("its address {origin}"));
        }
        let cause = if space == constant::FLAT_SPACE {
            "its address is flat, so it may be in the LDS or in scratch"
        } else if !memory.is_simple() {
            "it is volatile or atomic"
        } else if !reads_unchanging(memory, function[address].ty) {
            "a store may come before it, which the scalar cache would miss; `noalias` or `!invariant.load` rules that out"
        } else if memory.align() < 4 {
            "it is aligned to less than 4 bytes"
        } else {
            "its address is uniform, but comes from the vector unit"
        };
        Some(cause.to_owned())
    }
}
