//! Optimizations on selected code in SSA form.
//!
//! Selection gives each constant, each piece of a tuple and each move between files an instruction of its own. One walk
//! down gives their users the values themselves, and one walk up deletes what is left over. `numbering` then runs on
//! the half of the instructions that remain.

pub mod accesses;
mod conditions;
mod constants;
mod dead;
mod forms;
mod half_loads;
mod hoisting;
pub mod numbering;
mod operands;
mod origins;
mod pairs;

use self::conditions::{Conditions, Outcome};
use self::origins::Origins;
use crate::analysis::{Cfg, Rank};
use crate::engine::{Context, Log, MirBuilder, Refusal};
use crate::mir::{Flags, Function, InstId};
use crate::tables::builtin::op;

struct Folder<'a> {
    builder: MirBuilder<'a>,
    cfg: &'a Cfg,
    origins: Origins,
    conditions: Conditions,
    block: Rank,
    /// The moves with DPP since `exec` last changed, the latest last.
    shuffles: Vec<InstId>,
}

pub fn run(function: &mut Function, Context { target, cfg, .. }: Context<'_>, _: &mut Log) -> Result<(), Refusal> {
    let (origins, conditions) = (Origins::new(function), Conditions::default());
    let builder = MirBuilder::new(function, target);
    let mut folder = Folder { builder, cfg, origins, conditions, block: 0, shuffles: Vec::new() };
    for (rank, &block) in (0..).zip(&cfg.order) {
        let insts = folder.builder.open_block(block);
        folder.block = rank;
        folder.shuffles.clear();
        folder.conditions.enter_block();
        insts.iter().for_each(|inst| folder.visit(*inst));
        folder.builder.close_block(insts);
    }
    dead::remove(function, target.tables, cfg);
    Ok(())
}

impl Folder<'_> {
    #[inline]
    fn visit(&mut self, inst: InstId) {
        let tables = self.builder.tables;
        self.builder.f.resolve_operands(inst);
        if !self.builder.f[inst].flags.contains(Flags::WHOLE_WAVE) {
            self.fold_operands(inst);
            self.fold_shuffle(inst);
        }
        if self.builder.f[inst].opcode == op::COPY && self.make_in_place(inst).is_some() {
            return self.builder.f.erase(inst);
        }
        match self.conditions.visit(self.builder.f, tables, inst) {
            Outcome::Keep => self.place(inst),
            Outcome::Drop => self.builder.f.erase(inst),
            Outcome::Replace(other) => {
                self.builder.f.erase(inst);
                self.place(other);
            }
        }
    }

    #[inline]
    fn place(&mut self, inst: InstId) {
        self.origins.record(self.builder.f, self.builder.tables, inst);
        self.builder.place(inst);
    }
}
