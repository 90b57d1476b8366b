//! When the result of an instruction is expected.

use crate::mir::{Function, InstId, VReg};
use crate::tables::builtin::{op, setting};
use crate::tables::{Bank, Format, Opcode};
use crate::target::Subtarget;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Timing {
    /// Its result comes back later, while the wave goes on.
    pub is_load: bool,
    /// In instructions that the wave could issue meanwhile, itself included.
    pub latency: u16,
}

impl Timing {
    pub const FREE: Timing = Timing { is_load: false, latency: 0 };
}

/// The settings of one GPU.
pub struct Timings<'a> {
    target: &'a Subtarget<'a>,
    vector_memory: u16,
    scalar_memory: u16,
    lds: u16,
    per_cycle: u16,
    least_vector: u16,
    vector_to_scalar: u16,
}

impl<'a> Timings<'a> {
    pub fn new(target: &'a Subtarget<'a>) -> Timings<'a> {
        let cycles = |setting| target.setting(setting).clamp(1, u16::MAX.into()) as u16;
        Timings {
            target,
            vector_memory: cycles(setting::VECTOR_MEMORY_LATENCY),
            scalar_memory: cycles(setting::SCALAR_MEMORY_LATENCY),
            lds: cycles(setting::LDS_LATENCY),
            per_cycle: cycles(setting::VECTOR_ISSUE_WIDTH),
            least_vector: cycles(setting::LEAST_VECTOR_LATENCY),
            vector_to_scalar: cycles(setting::VECTOR_TO_SCALAR_LATENCY),
        }
    }

    pub fn of(&self, function: &Function, inst: InstId) -> Timing {
        let (opcode, results) = (function[inst].opcode, function.results(inst));
        let format = self.target.tables.format(opcode);
        let load = |latency| Timing { is_load: true, latency };
        match format {
            _ if results.is_empty() => Timing { is_load: false, latency: 1 },
            Format::Smem => load(self.scalar_memory),
            Format::Ds => load(self.lds),
            _ if format.is_vmem() => load(self.vector_memory),
            _ if format.is_valu() => {
                let is_scalar = |reg: VReg| self.target.tables[function[reg].class].banks == Bank::Sgpr.bit();
                let gives_sgpr = results.iter().filter_map(|result| result.reg()).any(is_scalar);
                self.of_vector(opcode, if gives_sgpr { self.vector_to_scalar } else { self.least_vector })
            }
            _ => Timing { is_load: false, latency: (self.target.latency(opcode) as u16).max(1) },
        }
    }

    fn of_vector(&self, opcode: Opcode, least: u16) -> Timing {
        Timing {
            is_load: false,
            latency: (self.target.latency(opcode) as u16).saturating_mul(self.per_cycle).max(least),
        }
    }

    /// That of a copy that renaming cannot do.
    pub fn of_move(&self) -> Timing {
        self.of_vector(op::V_MOV_B32_E32, 1)
    }
}
