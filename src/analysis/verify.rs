//! Checks that a function is well formed, so that no stage has to.
//!
//! `mir::verify` checks each instruction by itself. Here are the rules on where it may stand: SSA form, phis and
//! terminators.

use smallvec::SmallVec;

use super::search::NONE;
use super::{Cfg, Rank};
use crate::mir::verify::{InstVerifier, VerifyResult, name_of, require};
use crate::mir::{Function, InstId, Operand, RegFlags, VReg};
use crate::tables::builtin::{op, property};
use crate::tables::{ClassId, Tables};

/// What is wrong, and with which instruction.
#[derive(Debug)]
pub struct VerifyError {
    pub inst: InstId,
    pub cause: String,
}

/// Selected code need not be in SSA form, as it may come from any of llc's later passes.
pub fn verify(function: &Function, tables: &Tables, cfg: &Cfg) -> Result<(), VerifyError> {
    verify_as(!function.progress.selected, function, tables, cfg)
}

pub fn verify_ssa(function: &Function, tables: &Tables, cfg: &Cfg) -> Result<(), VerifyError> {
    verify_as(true, function, tables, cfg)
}

fn verify_as(is_ssa: bool, function: &Function, tables: &Tables, cfg: &Cfg) -> Result<(), VerifyError> {
    let mut verifier = Verifier {
        is_ssa,
        function,
        tables,
        cfg,
        defined_in: vec![NONE; function.regs.len()],
        last_predecessor: vec![NONE; cfg.order.len()],
        block: 0,
    };
    for (rank, &block) in (0..).zip(&cfg.order) {
        verifier.block = rank;
        cfg.successors.of(rank).iter().for_each(|to| verifier.last_predecessor[*to as usize] = rank);
        let mut section = Section::Phis;
        for &inst in &function[block].insts {
            verifier.inst(inst, &mut section).map_err(|cause| VerifyError { inst, cause: cause.into() })?;
        }
    }
    Ok(())
}

/// The parts of a block.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    Phis,
    Body,
    Terminators,
}

struct Verifier<'a> {
    is_ssa: bool,
    function: &'a Function,
    tables: &'a Tables,
    cfg: &'a Cfg,
    /// By register: the block in which its def has been passed.
    defined_in: Vec<Rank>,
    /// By rank. It is `block` for the successors of that.
    last_predecessor: Vec<Rank>,
    block: Rank,
}

impl Verifier<'_> {
    fn name(&self, reg: VReg) -> String {
        name_of(self.function, self.tables, reg)
    }

    #[inline]
    fn inst(&mut self, id: InstId, section: &mut Section) -> VerifyResult {
        let own = InstVerifier::new(self.function, self.tables, id);
        let properties = own.def.properties;
        let is_phi = properties.contains(property::PHI);
        if is_phi {
            require(*section == Section::Phis, || {
                "a phi must come before the other instructions of its block".to_owned()
            })?;
            self.phi(&own)?;
        } else if properties.contains(property::TERMINATOR) {
            *section = Section::Terminators;
        } else if *section == Section::Terminators {
            let may_follow = properties.contains(property::DEBUG) || own.inst.opcode == op::OPAQUE;
            require(may_follow, || "this instruction comes after the block's terminator".to_owned())?;
        } else {
            *section = Section::Body;
        }

        let operands = own.inst.operands.of(&self.function.operands);
        let mut with_defs = own.results;
        for operand in &operands[own.results.len()..] {
            match *operand {
                Operand::Reg { flags, .. } if flags.contains(RegFlags::DEF) => with_defs = operands,
                Operand::Reg { flags, .. } if is_phi || flags.intersects(RegFlags::DEBUG | RegFlags::UNDEF) => {}
                Operand::Reg { reg, .. } if self.defined_in[reg.index()] != self.block => self
                    .check_use(reg, |def_block| def_block != self.block && self.cfg.dominates(def_block, self.block))?,
                Operand::Block(to) if !is_phi => {
                    let is_successor = self.last_predecessor[self.cfg.rank(self.function, to) as usize] == self.block;
                    require(is_successor, || "a block that this names is not among its block's successors".to_owned())?
                }
                _ => {}
            }
        }
        with_defs.iter().filter_map(|operand| operand.defined_reg()).try_for_each(|reg| self.check_def(reg, id))?;
        own.check()
    }

    #[inline]
    fn check_def(&mut self, reg: VReg, inst: InstId) -> VerifyResult {
        let info = &self.function[reg];
        let is_repeat = std::mem::replace(&mut self.defined_in[reg.index()], self.block) != NONE || info.def != inst;
        require(!is_repeat || !self.is_ssa, || format!("{} is defined more than once", self.name(reg)))?;
        require(!info.ty.is_none() || info.class != ClassId::NONE, || format!("{} has no type", self.name(reg)))
    }

    /// `reaches` tells whether a def in some block comes before this use on every path.
    #[inline]
    fn check_use(&self, reg: VReg, reaches: impl FnOnce(Rank) -> bool) -> VerifyResult {
        let function = self.function;
        let Some(def) = function.def_of(reg) else {
            let is_live_in = function.info.live_ins.iter().any(|live_in| live_in.value == Some(reg));
            return require(is_live_in && function[reg].class != ClassId::NONE, || {
                format!("{} is used but never defined", self.name(reg))
            });
        };
        require(!self.is_ssa || reaches(self.cfg.rank(function, function[def].block)), || {
            format!("{} is not defined on every path to this use", self.name(reg))
        })
    }

    fn phi(&self, own: &InstVerifier<'_>) -> VerifyResult {
        let (function, cfg) = (self.function, self.cfg);
        let malformed = || Err("a phi takes pairs of a register and a block".into());
        let result = own.results.first().and_then(|result| result.reg());
        let (Some(result), (pairs, [])) = (result, own.inputs.as_chunks()) else { return malformed() };
        let mut sources: SmallVec<[Rank; 8]> = SmallVec::new();
        for [value, from] in pairs {
            let (Some(reg), Some(from)) = (value.reg(), from.block()) else { return malformed() };
            let from = cfg.rank(function, from);
            sources.push(from);
            if !value.flags().contains(RegFlags::UNDEF) {
                self.check_use(reg, |def_block| cfg.dominates(def_block, from))?;
            }
            let is_alike = function[reg].ty == function[result].ty || own.inst.opcode == op::PHI;
            require(is_alike, || format!("{} has another type than the phi", self.name(reg)))?;
        }
        sources.sort_unstable();
        sources.dedup();
        let predecessors = cfg.predecessors.of(self.block).chunk_by(|a, b| a == b).map(|same| &same[0]);
        require(sources.iter().eq(predecessors) || self.block >= cfg.reachable, || {
            "a phi needs one value for each predecessor of its block, and no other".to_owned()
        })
    }
}
