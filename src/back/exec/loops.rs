//! Spares a masked loop the mask of the lanes that have left it.
//!
//! That mask takes two instructions in each iteration. When the loop ends, it holds just the lanes that entered, so one
//! copy of `exec` before the loop serves as well.

use super::skip_edges::skip_edge;
use super::{def_of, uncopied};
use crate::engine::{Build, MirBuilder};
use crate::mir::{BlockId, InstId, Operand, VReg, ops};
use crate::tables::PhysReg;
use crate::tables::builtin::op;

/// `%before = PHI 0, %left;  %left = SI_IF_BREAK %condition, %before;  SI_LOOP %left;  SI_END_CF %left`
struct MaskedLoop {
    preheader: BlockId,
    header: BlockId,
    phi: InstId,
    gathering: InstId,
    branch: InstId,
    condition: Operand,
    left: VReg,
}

pub fn save_exec_ahead(b: &mut MirBuilder<'_>, latch: BlockId) {
    let Some(found) = MaskedLoop::ending_in(b, latch) else { return };
    let MaskedLoop { mut preheader, header, phi, gathering, branch, condition, left } = found;
    let zero = def_of(b.f, found.first_mask(b));
    b.inherit_from(gathering);
    b.f.set_operand(branch, 0, condition);
    erase(b, gathering);
    erase(b, phi);
    if let Some(unused) = zero.filter(|zero| b.tables.is_dead(b.f, *zero)) {
        erase(b, unused);
    }
    if b.f[preheader].successors().len() > 1 {
        preheader = b.f.split_edge(preheader, header);
    }
    let exec = b.target.mask(PhysReg::EXEC);
    b.at_end_of(preheader, |b| b.emit(op::S_MOV_MASK, ops![left], ops![exec]));
}

fn erase(b: &mut MirBuilder<'_>, inst: InstId) {
    let block = b.f[inst].block;
    if let Some(index) = b.f[block].insts.iter().rposition(|other| *other == inst) {
        b.f[block].insts.remove(index);
    }
    b.f.erase(inst);
}

impl MaskedLoop {
    fn ending_in(b: &MirBuilder<'_>, latch: BlockId) -> Option<MaskedLoop> {
        let branch = *b.f[latch].insts.iter().rev().take(2).find(|inst| b.f[**inst].opcode == op::SI_LOOP)?;
        let &[left, Operand::Block(header)] = b.f.inputs(branch) else { return None };
        let gathering = def_of(b.f, left).filter(|def| b.f[*def].opcode == op::SI_IF_BREAK)?;
        let &[condition, before] = b.f.inputs(gathering) else { return None };
        let phi = def_of(b.f, before).filter(|def| b.f[*def].opcode == op::PHI && b.f[*def].block == header)?;
        let &[first, first_from, second, second_from] = b.f.inputs(phi) else { return None };
        let (carried, preheader) =
            if first_from.block()? == latch { (first, second_from) } else { (second, first_from) };
        let (left, preheader) = (left.whole_reg()?, preheader.block()?);
        let exit = b.f[latch].successors().iter().find(|edge| edge.to != header)?.to;
        let restores = |inst: &InstId| b.f[*inst].opcode == op::SI_END_CF && b.input(*inst, 0) == Some(left);
        let found = MaskedLoop { preheader, header, phi, gathering, branch, condition, left };
        let is_plain = b.f[gathering].block == latch
            && carried.whole_reg() == Some(left)
            && (b.f[left].uses, b.f[before.reg()?].uses) == (3, 1)
            && b.f[exit].insts.iter().any(restores)
            && is_zero(b, found.first_mask(b))
            && skip_edge(b.f, preheader).is_none_or(|skip| skip.to != header);
        is_plain.then_some(found)
    }

    /// What the phi holds in the first iteration.
    fn first_mask(&self, b: &MirBuilder<'_>) -> Operand {
        let inputs = b.f.inputs(self.phi);
        if inputs[1].block() == Some(self.preheader) { inputs[0] } else { inputs[2] }
    }
}

fn is_zero(b: &MirBuilder<'_>, mask: Operand) -> bool {
    let is_move = |def: &InstId| b.f[*def].opcode == b.target.pick(op::S_MOV_MASK);
    def_of(b.f, uncopied(b.f, mask)).filter(is_move).is_some_and(|def| b.f.inputs(def) == [Operand::Imm(0)])
}
