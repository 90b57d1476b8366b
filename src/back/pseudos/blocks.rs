//! Uniform loops and branches in the expansion of a pseudo.
//!
//! Each action ends the block in hand and goes on in another, which takes over the edges out of the original block.

use crate::engine::{Build, Rewriter};
use crate::mir::{BlockId, CERTAIN, Edge, PhiInput, VReg, ops};
use crate::tables::builtin::op;

/// Jumps to a new block and opens it. Gives the block that has ended, whose successors the caller states.
fn continue_in_new_block(cx: &mut Rewriter<'_>) -> BlockId {
    let ended = cx.block;
    let next = cx.f.add_block_after(ended);
    cx.emit(op::S_BRANCH, &[], ops![next]);
    cx.close_block(Vec::new());
    cx.f.move_successors(ended, next);
    cx.open_block(next);
    ended
}

pub fn begin_scalar_loop(cx: &mut Rewriter<'_>) -> BlockId {
    let before = continue_in_new_block(cx);
    let body = cx.block;
    cx.f.set_even_successors(before, &[body]);
    before
}

pub fn carried(cx: &mut Rewriter<'_>, first: VReg, before: BlockId) -> VReg {
    cx.build_in(op::PHI, cx.f[first].class, ops![first, before])
}

pub fn carry(cx: &mut Rewriter<'_>, carried: VReg, next: VReg) -> Option<()> {
    let phi = cx.f.def_of(carried)?;
    let inputs = [cx.f.phi_inputs(phi).next()?, PhiInput { value: next, from: cx.block }];
    cx.f.set_phi_inputs(phi, &inputs);
    Some(())
}

pub fn repeat_if_scc(cx: &mut Rewriter<'_>) {
    cx.emit(op::S_CBRANCH_SCC1, &[], ops![cx.block]);
    let body = continue_in_new_block(cx);
    let exit = cx.block;
    cx.f.set_even_successors(body, &[body, exit]);
}

pub fn end_wave_if_active(cx: &mut Rewriter<'_>) {
    let current = cx.block;
    let end = cx.f.add_block_after(current);
    cx.emit(op::S_CBRANCH_EXECNZ, &[], ops![end]);
    continue_in_new_block(cx);
    let rest = cx.block;
    cx.f.set_successors(current, [Edge { to: end, probability: CERTAIN }, Edge { to: rest, probability: 0 }]);

    let inst = cx.create(op::S_ENDPGM, &[], ops![0]);
    cx.f[inst].block = end;
    cx.f[end].insts.push(inst);
}
