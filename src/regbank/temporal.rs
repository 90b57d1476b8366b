//! Values that are used after a cycle which lanes leave at different times.
//!
//! An SGPR or a lane mask holds only what the wave computed last. Each lane needs the value from its own
//! last iteration, so the value is copied to a VGPR inside the cycle, where the write obeys `exec`.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::analysis::Rank;
use crate::builtin::{op, property};
use crate::engine::Cx;
use crate::mir::{BlockId, InstId, VReg, ops};
use crate::primitives::{Bank, PhysReg, Ty};

pub fn keep_last_values(cx: &mut Cx<'_>) {
    if !cx.divergence.cycles.contains(&true) {
        return;
    }
    let mut kept: IndexMap<VReg, VReg, FxBuildHasher> = IndexMap::default();
    for inst in cx.f.all_insts().collect::<Vec<InstId>>() {
        let block: Rank = cx.cfg.rank(cx.f, cx.f[inst].block);
        for index in 0..cx.f.all_operands(inst).len() {
            let Some(reg) = cx.f.all_operands(inst)[index].used_reg().filter(|reg| !cx.ty(*reg).is_none()) else {
                continue;
            };
            let is_per_lane: bool = cx.f[reg].is_divergent && cx.ty(reg) != Ty::S1;
            if !is_per_lane && cx.divergence.cycle_left_apart(cx.f, cx.cfg, reg, block).is_some() {
                let copy: VReg = *kept.entry(reg).or_insert_with(|| cx.new_on(Bank::Vgpr, cx.ty(reg)));
                cx.f[copy].is_divergent = true;
                cx.f.set_reg(inst, index, copy);
            }
        }
    }
    let mut blocks: Vec<BlockId> = kept.keys().map(|reg| cx.f[cx.f[*reg].def].block).collect();
    blocks.sort_by_key(|block| cx.f[*block].position);
    blocks.dedup();
    for block in blocks {
        let insts: Vec<InstId> = cx.open_block(block);
        for &inst in &insts {
            cx.enter(inst);
            cx.place(inst);
            for index in 0..cx.f.results(inst).len() {
                let Some((reg, copy)) = cx.result(inst, index).and_then(|reg| Some((reg, *kept.get(&reg)?))) else {
                    continue;
                };
                let copy: InstId = cx.create(op::COPY, ops![copy], ops![reg]);
                // Reading `exec` keeps later passes from moving the copy out of the cycle.
                cx.f.add_implicit(copy, PhysReg::EXEC.into());
                let position: usize = cx.out.len() - usize::from(cx.tables.is(cx.f[inst].opcode, property::TERMINATOR));
                cx.out.insert(position, copy);
            }
        }
        cx.close_block(insts);
    }
}
