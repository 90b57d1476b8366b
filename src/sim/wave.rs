//! Runs the waves of a group, an instruction at a time.

use super::counters::Counters;
use super::exec::Exec;
use super::frame::Frame;
use super::launch::{Launch, Purpose};
use super::memory::Memory;
use super::mode::Mode;
use super::number::{Num, lanes_of, mask};
use super::program::{Executable, Program, Storage};
use super::stage::Stage;
use super::{Ran, Stop};
use crate::mir::text::print::operand_text;
use crate::mir::{BlockId, Flags, InstId, Operand};
use crate::tables::builtin::{op, property};

/// A value that leaves the function, as a lane saw it.
#[derive(Clone)]
pub struct Output<'a> {
    pub program: &'a Program<'a>,
    pub inst: InstId,
    pub operand: usize,
    pub bits: u32,
    pub dwords: Vec<Num>,
    /// The whole register, in case the reference takes it for a lane mask.
    pub is_scalar: bool,
}

/// What an instruction asks of the wave, besides going on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Next,
    Jump(BlockId),
    Barrier,
    End,
    Trap,
}

pub struct Wave<'a> {
    /// The number of its lane 0 within the group.
    pub first_item: u32,
    pub exec: u64,
    pub mode: Mode,
    pub flow: Flow,
    pub counters: Counters,
    /// Between `S_SET_GPR_IDX_ON` and `S_SET_GPR_IDX_OFF`: which operands are indexed.
    pub indexed_operands: Option<i64>,
    /// The function that is running.
    pub frame: Frame<'a>,
    /// Those that wait for it to return, the entry function first.
    pub callers: Vec<Frame<'a>>,
    /// By lane.
    pub outputs: Vec<Vec<Output<'a>>>,
}

/// What the waves of a run share.
pub struct Machine {
    pub memory: Memory,
    pub steps: u64,
    /// A branch or an address has depended on an undefined bit, so anything may follow.
    pub is_unsure: bool,
    /// The highest address in the LDS at which an access has started.
    pub highest_in_lds: u64,
}

impl Machine {
    pub fn new(memory: Memory) -> Machine {
        Machine { memory, steps: 0, is_unsure: false, highest_in_lds: 0 }
    }
}

impl<'a> Wave<'a> {
    fn new(program: &'a Program<'a>, launch: &Launch, index: u32) -> Wave<'a> {
        let size = program.target.wave_size();
        Wave {
            first_item: index * size,
            exec: launch.exec & mask(size.min(launch.items() - index * size)),
            mode: launch.mode,
            flow: if program.function.layout.is_empty() { Flow::End } else { Flow::Next },
            counters: Counters::default(),
            indexed_operands: None,
            frame: Frame::outermost(program),
            callers: Vec::new(),
            outputs: vec![Vec::new(); size as usize],
        }
    }

    fn has_ended(&self) -> bool {
        matches!(self.flow, Flow::End | Flow::Trap)
    }
}

/// Runs `count` waves of one group to their ends, each in turn as far as the next barrier.
pub fn run_group<'a>(
    executable: &'a Executable<'a>,
    launch: &Launch,
    machine: &mut Machine,
    count: u32,
) -> Ran<Vec<Wave<'a>>> {
    launch.limits.admit(&executable.entry)?;
    if u64::from(launch.items()) > launch.limits.group_size {
        return Err(Stop::BeyondLimit { what: "work-items of a group", declared: launch.limits.group_size });
    }
    let mut waves: Vec<Wave<'a>> = (0..count).map(|index| Wave::new(&executable.entry, launch, index)).collect();
    while !waves.iter().all(Wave::has_ended) && waves.iter().all(|wave| wave.flow != Flow::Trap) {
        for wave in waves.iter_mut().filter(|wave| !wave.has_ended()) {
            wave.flow = Flow::Next;
            let (program, inst) = (wave.frame.program, InstId::default());
            Exec { executable, program, launch, machine, wave, inst, results: &[], inputs: &[] }.resume()?;
        }
    }
    Ok(waves)
}

impl Exec<'_, '_> {
    fn resume(&mut self) -> Ran {
        while matches!(self.wave.flow, Flow::Next | Flow::Jump(_)) {
            self.machine.steps += 1;
            if self.machine.steps > self.launch.step_limit {
                return Err(Stop::StepLimit);
            }
            let frame = &mut self.wave.frame;
            match (self.wave.flow, self.program.function[frame.block].insts.get(frame.position)) {
                (Flow::Jump(to), _) => self.go_to(to),
                (_, Some(inst)) => {
                    frame.position += 1;
                    self.execute(*inst)?;
                }
                (_, None) => self.fall_through()?,
            }
        }
        Ok(())
    }

    fn execute(&mut self, inst: InstId) -> Ran {
        let program = self.program;
        (self.inst, self.results, self.inputs) = (inst, program.function.results(inst), program.function.inputs(inst));
        let (behaviour, exec) = (program.behaviour(inst), self.wave.exec);
        if program.stage >= Stage::Awaited {
            self.require_awaited(behaviour.counting)?;
            (behaviour.action)(self)?;
            return self.count(behaviour.counting);
        }
        if program.target.tables.is(program.function[inst].opcode, property::TERMINATOR) {
            self.wave.frame.lanes_at_end.get_or_insert(exec);
        }
        if self.runs_in_all_lanes() {
            self.wave.exec = mask(self.size());
            (behaviour.action)(self)?;
            self.wave.exec = exec;
            return Ok(());
        }
        (behaviour.action)(self)?;
        for result in program.function.results(inst) {
            if result.reg().is_some_and(|reg| program.claimed_uniform.get(reg.index()) == Some(&true)) {
                self.require_uniform(*result)?;
            }
        }
        Ok(())
    }

    /// Whether the instruction is yet to be wrapped in a switch of `exec`, as are the moves into whole-wave registers.
    fn runs_in_all_lanes(&self) -> bool {
        let function = self.program.function;
        let is_whole_wave = |reg| function.info.registers.whole_wave_vgprs.iter().any(|own| own.overlaps(reg));
        let is_move = matches!(function[self.inst].opcode, op::COPY | op::V_MOV_B32_E32);
        self.program.stage < Stage::Framed
            && (self.flagged(Flags::WHOLE_WAVE) || is_move && self.results[0].phys().is_some_and(is_whole_wave))
    }

    fn require_uniform(&mut self, result: Operand) -> Ran {
        let (first, bits) = (self.first_lane(), self.bits(result));
        for offset in (0..bits).step_by(32) {
            let width = (bits - offset).min(32);
            let expected = self.read(result, first, offset, width);
            for lane in lanes_of(self.wave.exec) {
                let found = self.read(result, lane, offset, width);
                if (expected.value ^ found.value) & !(expected.undef | found.undef) != 0 && !self.machine.is_unsure {
                    let value = operand_text(self.program.function, self.program.target.tables, result);
                    return Err(Stop::NotUniform { value, lanes: [first, lane] });
                }
            }
        }
        Ok(())
    }

    /// Records that each active lane shows the value of the instruction's `index`th operand to the outside.
    pub fn observe(&mut self, index: usize) {
        if self.launch.purpose == Purpose::Run {
            return;
        }
        let operand = self.program.function.all_operands(self.inst)[index];
        let (bits, is_scalar) = (self.bits(operand), self.storage(operand) == Storage::Scalar);
        for lane in lanes_of(self.wave.exec) {
            let dwords =
                (0..bits).step_by(32).map(|offset| self.read(operand, lane, offset, (bits - offset).min(32))).collect();
            let output = Output { program: self.program, inst: self.inst, operand: index, bits, dwords, is_scalar };
            self.wave.outputs[lane as usize].push(output);
        }
    }
}
