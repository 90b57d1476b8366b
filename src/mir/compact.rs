//! Puts a function's instructions and operands back in the order of its code.
//!
//! Passes append what they build and reuse the slots of what they erase. Once a function has outgrown the cache, each
//! later pass would then miss it at every instruction.

use slotmap::SlotMap;

use super::{Function, Inst};
use crate::tables::Span;

impl Function {
    /// Every `InstId` changes.
    pub(crate) fn compact(&mut self) {
        let old_insts = std::mem::take(&mut self.insts);
        let mut insts = SlotMap::with_capacity_and_key(old_insts.capacity());
        let mut operands = Vec::with_capacity(self.operands.len());
        for block in self.layout.iter() {
            for id in &mut self.blocks[*block].insts {
                let (old, own) = (old_insts[*id], operands.len());
                operands.extend_from_slice(old.operands.of(&self.operands));
                *id = insts.insert(Inst { operands: Span::since(own, &operands), ..old });
                for reg in operands[own..].iter().filter_map(|operand| operand.defined_reg()) {
                    self.regs[reg.index()].def = *id;
                }
            }
        }
        (self.insts, self.operands) = (insts, operands);
    }
}
