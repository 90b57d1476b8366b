//! Takes a wave from block to block.
//!
//! A wave follows one path, with `exec` saying which lanes take part. A phi is a copy at the end of each
//! predecessor, under the `exec` ahead of its terminators, as it is once registers are allocated.
//!
//! Before code is structurized, each lane takes its own edge and waits at its end. The wave visits the blocks where
//! lanes wait in the order of the `Cfg`, and repeats a cycle before it leaves it, so lanes meet as early as they can.

use super::exec::Exec;
use super::launch::Purpose;
use super::number::mask;
use super::wave::Flow;
use super::{Ran, Stop};
use crate::analysis::Rank;
use crate::mir::{BlockId, Flags, InstId, Operand, VReg};
use crate::tables::builtin::{op, property};

struct Phi<'a> {
    result: Operand,
    /// The register that holds what the result becomes when the wave next enters the block.
    next: Operand,
    inputs: &'a [Operand],
    /// The lanes that it copies although they are not active.
    extra_lanes: u64,
}

impl<'a> Exec<'a, '_> {
    fn phis(&self, block: BlockId) -> impl Iterator<Item = Phi<'a>> + use<'a> {
        let (function, tables) = (self.program.function, self.program.target.tables);
        let is_phi = move |inst: &&InstId| tables.is(function[**inst].opcode, property::PHI);
        let all = mask(self.size());
        function[block].insts.iter().take_while(is_phi).filter_map(move |phi| {
            let extra_lanes = if function[*phi].flags.contains(Flags::WHOLE_WAVE) { all } else { 0 };
            let result = function.results(*phi).first()?.reg()?;
            let next = VReg(result.0 + function.regs.len() as u32);
            Some(Phi { result: result.into(), next: next.into(), inputs: function.inputs(*phi), extra_lanes })
        })
    }

    fn feed_phis(&mut self, to: BlockId, lanes: u64) {
        let from = Some(self.wave.frame.block);
        for Phi { next, inputs, extra_lanes, .. } in self.phis(to) {
            if let Some([value, _]) = inputs.as_chunks().0.iter().find(|[_, block]| block.block() == from) {
                self.copy(next, *value, lanes | extra_lanes);
            }
        }
    }

    fn enter(&mut self, block: BlockId, lanes: u64) {
        for Phi { result, next, extra_lanes, .. } in self.phis(block) {
            self.copy(result, next, lanes | extra_lanes);
        }
        (self.wave.frame.block, self.wave.frame.position, self.wave.flow) = (block, 0, Flow::Next);
    }

    pub fn go_to(&mut self, to: BlockId) {
        if self.executable.is_unstructured {
            self.send(self.wave.exec, to);
            self.resume_waiting_lanes();
            return;
        }
        let (function, cfg) = (self.program.function, &self.program.cfg);
        // Lanes that wait take another edge than the wave does.
        let lanes = self.wave.frame.lanes_at_end.take().unwrap_or(self.wave.exec);
        for edge in function[self.wave.frame.block].successors() {
            self.feed_phis(edge.to, lanes);
        }
        self.wave.exec = self.wave.frame.next_exec.take().unwrap_or(self.wave.exec);
        // Waiting lanes rejoin only after the phis; but lanes that have left a cycle keep their last values.
        let rank = cfg.rank(function, to);
        let is_header = cfg.cycle_of(rank).is_some_and(|cycle| cfg.cycles[cycle as usize].header == rank);
        self.enter(to, if is_header { self.wave.exec } else { mask(self.size()) });
        self.begin_else(to);
    }

    /// In a block that ends in an `else`, the hardware turns the other lanes on at the top, ahead of any copy of
    /// their mask.
    fn begin_else(&mut self, block: BlockId) {
        let function = self.program.function;
        let is_else = |inst: &&InstId| matches!(function[**inst].opcode, op::SI_ELSE | op::AMDGCN_ELSE);
        let Some(inst) = function[block].insts.iter().rev().find(is_else) else { return };
        let copied = |mask: &Operand| {
            let def = function.def_of(mask.reg()?)?;
            (function[def].opcode == op::COPY && function[def].block == block).then(|| function.inputs(def)[0])
        };
        let waiting = std::iter::successors(Some(function.inputs(*inst)[0]), copied).take(8).last();
        self.wave.frame.then_lanes = self.wave.exec;
        self.wave.exec |= waiting.map_or(0, |mask| self.lane_mask(mask).value);
    }

    pub fn fall_through(&mut self) -> Ran {
        let (function, block) = (self.program.function, self.wave.frame.block);
        match function.block_after(block).filter(|next| function[block].has_successor(*next)) {
            Some(next) => self.wave.flow = Flow::Jump(next),
            None => self.reach_unreachable()?,
        }
        Ok(())
    }

    /// A check lets the function end here, as MIR that is written by hand often has no return.
    pub fn reach_unreachable(&mut self) -> Ran {
        if self.launch.purpose == Purpose::Run {
            return Err(Stop::Unreachable(self.program.function.name.clone()));
        }
        self.machine.is_unsure |= self.executable.is_unstructured || !self.wave.callers.is_empty();
        self.wave.flow = Flow::End;
        Ok(())
    }

    /// In unstructured code, makes these lanes leave the block and wait at `to`.
    pub fn send(&mut self, lanes: u64, to: BlockId) {
        if lanes != 0 {
            self.feed_phis(to, lanes);
            *self.wave.frame.waiting.entry(self.program.cfg.rank(self.program.function, to)).or_default() |= lanes;
            self.wave.exec &= !lanes;
        }
    }

    /// Goes on with the next lanes that wait in this function, and tells whether there are any.
    pub fn resume_waiting_lanes(&mut self) -> bool {
        let Some((rank, lanes)) = self.next_waiting().and_then(|rank| self.wave.frame.waiting.remove_entry(&rank))
        else {
            return false;
        };
        self.wave.exec = lanes;
        self.enter(self.program.cfg.order[rank as usize], lanes);
        true
    }

    fn next_waiting(&self) -> Option<Rank> {
        let (cfg, frame) = (&self.program.cfg, &self.wave.frame);
        let here = cfg.rank(self.program.function, frame.block);
        let first_in = |first: Rank, end: Rank| frame.waiting.range(first..end).next().map(|(rank, _)| *rank);
        let cycles = std::iter::successors(cfg.cycle_of(here), |cycle| cfg.cycles[*cycle as usize].parent);
        cycles
            .map(|cycle| &cfg.cycles[cycle as usize])
            .find_map(|cycle| first_in(here + 1, cycle.last + 1).or_else(|| first_in(cycle.header, here + 1)))
            .or_else(|| first_in(0, Rank::MAX))
    }
}
