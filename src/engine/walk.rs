//! Takes a pass down through a function, and rebuilds each block's list on the way.

use smallvec::SmallVec;

use super::{Build, Pass, Rewriter};
use crate::mir::{BlockId, InstId, Operand, VReg};
use crate::tables::{Opcode, Ty};

/// Makes a phi's input from the old one, at the end of the predecessor. The number is the caller's.
pub type MakeInput = fn(&mut Rewriter<'_>, VReg, Ty, u32) -> VReg;

/// An input that cannot be made yet, as its block may not have been visited.
pub(super) struct PhiInput {
    from: BlockId,
    phi: InstId,
    position: usize,
    make: MakeInput,
    detail: u32,
}

impl Rewriter<'_> {
    /// Visits every instruction, definitions before their uses. `pass` is the rewriter's own, with its type known.
    pub fn walk_down(&mut self, pass: &impl Pass) {
        for &block in &self.cfg.order {
            self.walk_block(block, pass);
        }
        self.make_phi_inputs();
    }

    #[inline(always)]
    pub fn walk_block(&mut self, block: BlockId, pass: &impl Pass) {
        let insts = self.open_block(block);
        for (index, &inst) in insts.iter().enumerate() {
            self.upcoming = insts.get(index + 1).copied();
            self.f.resolve_operands(inst);
            self.enter(inst);
            pass.visit(self, inst);
        }
        self.close_block(insts);
    }

    /// Builds a phi for `result` like the root, whose inputs `make` will derive from the root's.
    ///
    /// The pass does not see the new phi, so `result` must need no more work.
    pub fn derive_phi(&mut self, opcode: Opcode, result: VReg, make: MakeInput, detail: u32) {
        let inputs: SmallVec<[Operand; 8]> = SmallVec::from_slice(self.f.inputs(self.root()));
        let phi = self.create(opcode, &[result.into()], &inputs);
        self.place(phi);
        for (pair, [_, from]) in inputs.as_chunks::<2>().0.iter().enumerate() {
            let position = 1 + 2 * pair;
            self.phi_inputs.extend(from.block().map(|from| PhiInput { from, phi, position, make, detail }));
        }
    }

    fn make_phi_inputs(&mut self) {
        let mut inputs = std::mem::take(&mut self.phi_inputs);
        inputs.sort_by_key(|input| self.f[input.from].position);
        for group in inputs.chunk_by(|a, b| a.from == b.from) {
            self.at_end_of(group[0].from, |cx| {
                for input in group {
                    cx.enter(input.phi);
                    let operands = cx.f.all_operands(input.phi);
                    if let (Some(result), Some(old)) = (operands[0].reg(), operands[input.position].reg()) {
                        let new =
                            cx.as_expansion(|cx| (input.make)(cx, cx.f.resolve(old), cx.ty(result), input.detail));
                        cx.f.set_reg(input.phi, input.position, new);
                    }
                }
            });
        }
    }
}
