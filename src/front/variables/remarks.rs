//! Tells why each stack object that is left stays in scratch.

use super::plan::{self, Obstacle, Plan};
use super::ssa::Ssa;
use super::survey::{Bulk, Survey};
use crate::analysis::Cfg;
use crate::engine::Event;
use crate::front::address::PlainAccess;
use crate::mir::{Function, InstId, VReg};
use crate::tables::Stage;
use crate::target::Subtarget;

/// The lines that matter for one object.
#[derive(Clone, Copy, Default)]
struct Lines {
    declaration: Option<u32>,
    escape: Option<u32>,
}

pub fn remarks(function: &Function, target: &Subtarget<'_>, cfg: &Cfg) -> Vec<Event> {
    let survey = Survey::new(function, cfg);
    let plans = plan::plan(&survey.objects, &function.info, target, &mut Ssa::default());
    let mut events = Vec::new();
    for ((object, plan), lines) in survey.objects.iter().zip(plans).zip(lines(function, &survey)) {
        let Some(line) = lines.declaration else { continue };
        let cause = match (plan, lines.escape) {
            (Plan::InMemory(Obstacle::Escapes), Some(line)) => {
                format!("line {line} uses its address for more than a plain load or store")
            }
            (Plan::InMemory(Obstacle::Escapes), None) => "an access lies outside it".to_owned(),
            (Plan::InMemory(Obstacle::TooLong(most)), _) => {
                format!("its index is not a constant, and at most {most} registers can be indexed")
            }
            (Plan::InMemory(Obstacle::NoRoom(left)), _) => {
                format!("its index is not a constant, and only {left} VGPRs are left for such arrays")
            }
            (Plan::InMemory(Obstacle::WideAccess), _) => {
                "an access whose index is not a constant covers too many of its elements".to_owned()
            }
            _ => "its address goes through too many other variables".to_owned(),
        };
        let message = format!("this object of {} bytes stays in scratch: {cause}", object.bytes);
        events.push(Event::Cost { stage: Stage::Simplify, line, name: "scratch", message });
    }
    events
}

/// By object.
fn lines(function: &Function, survey: &Survey) -> Vec<Lines> {
    let mut lines = vec![Lines::default(); survey.objects.len()];
    for inst in function.all_insts() {
        let line = function[inst].line;
        let made = function.results(inst).first().and_then(|result| survey.pointer(result.reg()?));
        if let Some(pointer) = made {
            lines[pointer.object as usize].declaration.get_or_insert(line);
            continue;
        }
        for reg in function.inputs(inst).iter().filter_map(|input| input.used_reg()) {
            if let Some(pointer) = survey.pointer(reg).filter(|_| !only_accesses(function, inst, reg)) {
                lines[pointer.object as usize].escape.get_or_insert(line);
            }
        }
    }
    lines
}

fn only_accesses(function: &Function, inst: InstId, pointer: VReg) -> bool {
    PlainAccess::of(function, inst).is_some_and(|access| access.value != pointer) || Bulk::of(function, inst).is_some()
}
