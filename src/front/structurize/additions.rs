//! New instructions for many blocks, put in place in one go.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Budget;
use crate::analysis::Cfg;
use crate::engine::Refusal;
use crate::engine::{Build, MirBuilder};
use crate::mir::{BlockId, Function, InstId, Operand, VReg, ops};
use crate::tables::builtin::op;
use crate::tables::{Opcode, Ty};
use crate::target::Subtarget;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Phi,
    /// After the phis.
    Start,
    /// After the block's own work.
    End,
    /// Right before the terminators.
    Branch,
}

struct Addition {
    block: BlockId,
    place: Place,
    inst: InstId,
}

/// What a phi gets from one predecessor; `None` if no lane that comes that way will read it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Input {
    pub from: BlockId,
    pub value: Option<VReg>,
}

pub type Inputs = SmallVec<[Input; 2]>;

pub struct Additions<'a> {
    pub builder: MirBuilder<'a>,
    pub cfg: &'a Cfg,
    budget: &'a mut Budget,
    added: Vec<Addition>,
    undefs: FxHashMap<Ty, VReg>,
    phis: FxHashMap<(BlockId, Inputs), VReg>,
}

impl<'a> Additions<'a> {
    pub fn new(function: &'a mut Function, target: &'a Subtarget<'a>, cfg: &'a Cfg, budget: &'a mut Budget) -> Self {
        let builder = MirBuilder::new(function, target);
        Additions { builder, cfg, budget, added: Vec::new(), undefs: FxHashMap::default(), phis: FxHashMap::default() }
    }

    pub fn emit(&mut self, block: BlockId, place: Place, opcode: Opcode, results: &[Operand], inputs: &[Operand]) {
        self.builder.block = block;
        self.builder.origin.line = self.builder.f[block].line;
        let inst = self.builder.create(opcode, results, inputs);
        self.added.push(Addition { block, place, inst });
    }

    pub fn build(&mut self, block: BlockId, place: Place, opcode: Opcode, ty: Ty, inputs: &[Operand]) -> VReg {
        let result = self.builder.f.new_reg(ty);
        self.emit(block, place, opcode, ops![result], inputs);
        result
    }

    /// An instruction without register inputs, for use anywhere.
    pub fn build_in_entry(&mut self, opcode: Opcode, ty: Ty, inputs: &[Operand]) -> VReg {
        self.build(self.cfg.order[0], Place::Start, opcode, ty, inputs)
    }

    pub fn or_undef(&mut self, value: Option<VReg>, ty: Ty) -> VReg {
        value.or_else(|| self.undefs.get(&ty).copied()).unwrap_or_else(|| {
            let undef = self.build_in_entry(op::G_IMPLICIT_DEF, ty, &[]);
            self.undefs.insert(ty, undef);
            undef
        })
    }

    /// The value at the start of `block`, by a phi only if nothing that is there already will do.
    pub fn merge(&mut self, block: BlockId, inputs: Inputs) -> Result<Option<VReg>, Refusal> {
        self.budget.spend(inputs.len())?;
        let mut defined = inputs.iter().filter_map(|input| input.value);
        let Some(first) = defined.next() else { return Ok(None) };
        if defined.all(|value| value == first) && self.is_defined_above(first, block) {
            return Ok(Some(first));
        }
        let key = (block, inputs);
        if let Some(known) = self.phis.get(&key) {
            return Ok(Some(*known));
        }
        let ty = self.builder.ty(first);
        let operands: SmallVec<[Operand; 8]> =
            key.1.iter().flat_map(|input| [self.or_undef(input.value, ty).into(), input.from.into()]).collect();
        let result = self.build(block, Place::Phi, op::G_PHI, ty, &operands);
        self.phis.insert(key, result);
        Ok(Some(result))
    }

    fn is_defined_above(&self, value: VReg, block: BlockId) -> bool {
        let function: &Function = self.builder.f;
        function.def_of(value).is_none_or(|def| {
            let home = function[def].block;
            home != block && self.cfg.dominates(self.cfg.rank(function, home), self.cfg.rank(function, block))
        })
    }

    /// Puts the instructions in their blocks, and takes those out that have been erased.
    pub fn finish(mut self) {
        let (tables, function): (_, &mut Function) = (self.builder.tables, self.builder.f);
        for block in &self.cfg.order {
            let mut insts = std::mem::take(&mut function[*block].insts);
            insts.retain(|inst| function.insts.contains_key(*inst));
            function[*block].insts = insts;
        }
        self.added.sort_by_key(|addition| (function[addition.block].position, addition.place));
        for group in self.added.chunk_by(|a, b| a.block == b.block) {
            let block = group[0].block;
            let (early, late) = group.split_at(group.partition_point(|addition| addition.place <= Place::Start));
            let insts = &function[block].insts;
            let end =
                insts.len() - insts.iter().rev().take_while(|inst| tables.is_terminator(function, **inst)).count();
            let start = function.phis(block).len();
            function[block].insts.splice(end..end, late.iter().map(|addition| addition.inst));
            function[block].insts.splice(start..start, early.iter().map(|addition| addition.inst));
        }
    }
}
