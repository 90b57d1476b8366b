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
mod phis;

use smallvec::SmallVec;
mod splats;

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
        folder.visit_block(&insts);
        folder.builder.close_block(insts);
    }
    dead::remove(function, target.tables, cfg);
    Ok(())
}

impl Folder<'_> {
    fn visit_block(&mut self, insts: &[InstId]) {
        // What stands for a phi goes where the lanes have been switched on again.
        let is_prologue = |inst: &&InstId| matches!(self.builder.f[**inst].opcode, op::PHI | op::SI_END_CF);
        let (prologue, body) = insts.split_at(insts.iter().take_while(is_prologue).count());
        let mut sequences = SmallVec::<[InstId; 8]>::new();
        for &inst in prologue {
            self.visit(inst);
            if self.builder.f[inst].opcode == op::PHI && !self.builder.f[inst].flags.contains(Flags::WHOLE_WAVE) {
                sequences.extend(self.bypass_phi(inst));
            }
        }
        sequences.into_iter().for_each(|sequence| self.place(sequence));
        body.iter().for_each(|inst| self.visit(*inst));
    }

    #[inline]
    fn visit(&mut self, inst: InstId) {
        let tables = self.builder.tables;
        self.builder.f.resolve_operands(inst);
        if !self.builder.f[inst].flags.contains(Flags::WHOLE_WAVE) {
            self.fold_splats(inst);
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
