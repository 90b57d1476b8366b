//! How far a function has come through the back end, which decides how much the simulator does for it.

use crate::back::PASSES;
use crate::mir::{Function, InstId, OtherKeys};
use crate::tables::builtin::op;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Generic or selected code. The simulator places its stack objects.
    Virtual,
    /// It addresses its frame itself, but has no prologue.
    FrameLaidOut,
    /// A call destroys the registers that its mask does not preserve.
    Allocated,
    /// It sets up scratch and its frame, and saves registers. All functions of a wave share one register file.
    Framed,
    /// It waits for its loads.
    Awaited,
    /// A kernel has a descriptor and metadata.
    Final,
}

/// The pass that each stage begins after.
const BEGINNINGS: [(&str, Stage); 5] = [
    ("lay-out-frame", Stage::FrameLaidOut),
    ("regalloc", Stage::Allocated),
    ("prologepilog", Stage::Framed),
    ("si-insert-waitcnts", Stage::Awaited),
    ("branch-relaxation", Stage::Final),
];

impl Stage {
    pub fn of(function: &Function) -> Stage {
        let Some(last) = function.progress.last_back_pass else { return Stage::of_text(function) };
        let position = |name: &str| PASSES.iter().position(|pass| pass.name == name);
        let has_run = |name: &str| position(name).is_some_and(|own| Some(own) <= position(last));
        BEGINNINGS.into_iter().rfind(|(name, _)| has_run(name)).map_or(Stage::Virtual, |(_, stage)| stage)
    }

    /// Text does not say which pass it comes from. Allocated code is taken to be final if it has no copies and no
    /// `SI_RETURN`, as a wait that is missing must not pass for one that is yet to come.
    fn of_text(function: &Function) -> Stage {
        let is_unfinished = |inst: InstId| matches!(function[inst].opcode, op::COPY | op::SI_RETURN);
        let says_allocated = |keys: &OtherKeys| {
            let mut entries = function.text(keys.text).lines().filter_map(|line| line.split_once(':'));
            entries.any(|(key, value)| {
                matches!((key.trim(), value.trim()), ("noVRegs" | "isCalleeSavedInfoValid", "true"))
            })
        };
        match function.regs.is_empty() && function.info.other_keys.iter().any(says_allocated) {
            true if function.all_insts().any(is_unfinished) => Stage::Allocated,
            true => Stage::Final,
            false => Stage::Virtual,
        }
    }
}
