//! Turns a branch on `llvm.amdgcn.if`, `else` or `loop` into the pseudo that masks `exec`.

use crate::builtin::{class, op};
use crate::engine::Cx;
use crate::mir::{BlockId, InstId, Operand, VReg, ops};
use crate::rules::tables::Opcode;

/// The pseudo jumps when the intrinsic's flag is false for every lane, so it takes that edge of the branch.
pub fn branch_on_exec(cx: &mut Cx<'_>, pseudo: Opcode, flag: VReg, target: BlockId, is_negated: bool) -> Option<()> {
    let intrinsic: InstId = cx.def(flag).filter(|def| cx.f[*def].block == cx.block)?;
    let jump: Option<InstId> = cx.upcoming.filter(|next| cx.f[*next].opcode == op::G_BR);
    let other: BlockId = jump.map_or_else(|| cx.f.block_after(cx.block), |jump| cx.f.inputs(jump)[0].block())?;
    let (taken, skipped): (BlockId, BlockId) = if is_negated { (other, target) } else { (target, other) };
    let (input, mask): (VReg, Option<VReg>) = (cx.input(intrinsic, 0)?, cx.result(intrinsic, 1));
    let position: usize = cx.out.iter().rposition(|inst| *inst == intrinsic)?;
    let is_read =
        |inst: &InstId| -> bool { cx.f.inputs(*inst).iter().any(|input| mask.is_some() && input.reg() == mask) };
    if cx.out[position..].iter().any(is_read) {
        return cx.fail("the saved mask is used before the branch that saves it");
    }
    cx.out.remove(position);
    cx.f.erase(intrinsic);
    // Only the branch may use the flag, so this stand-in dies with it.
    let stand_in: InstId = cx.create(op::G_IMPLICIT_DEF, ops![flag], &[]);
    cx.out.insert(position, stand_in);
    let results: Option<Operand> = mask.map(Operand::from);
    mask.into_iter().for_each(|mask| {
        (cx.f[mask].class, cx.f[mask].bank) = (cx.target.class(class::LANE_MASK), crate::primitives::Bank::Sgpr)
    });
    cx.emit(pseudo, results.as_slice(), ops![input, skipped]);
    match jump {
        Some(jump) => cx.f.set_operand(jump, 0, taken.into()),
        None => cx.emit(op::G_BR, &[], ops![taken]),
    }
    Some(())
}
