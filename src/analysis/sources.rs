//! The instructions from which divergence starts.

use crate::mir::{Function, InstId};
use crate::tables::builtin::{constant, op, property};
use crate::tables::{Form, PhysReg, RegFile, Tables, Ty};

/// Whether the instruction's results may diverge even if its inputs do not.
#[inline]
pub fn is_source_of_divergence(function: &Function, tables: &Tables, inst: InstId) -> bool {
    let def = &tables[function[inst].opcode];
    def.properties.contains(property::DIVERGENT)
        || match def.form() {
            Form::Machine => reads_lanes(function, tables, inst),
            Form::Generic if def.properties.contains(property::MAY_LOAD) => loads_by_lane(function, tables, inst),
            _ => false,
        }
}

/// Each lane has private memory of its own, which a flat pointer may point to.
fn is_per_lane(space: u32) -> bool {
    [constant::FLAT_SPACE, constant::PRIVATE_SPACE].contains(&space.into())
}

fn loads_by_lane(function: &Function, tables: &Tables, inst: InstId) -> bool {
    if function[inst].opcode == op::G_AMDGPU_INTRIN_IMAGE_LOAD {
        return tables.named_intrinsic(function, inst).is_none_or(|named| tables.is(named, property::DIVERGENT));
    }
    function.inputs(inst).iter().filter_map(|input| function[input.reg()?].ty.space()).any(is_per_lane)
}

fn reads_lanes(function: &Function, tables: &Tables, inst: InstId) -> bool {
    let opcode = function[inst].opcode;
    // Selected code keeps a lane mask in an SGPR like any other, so what reads its bits by lane is the source.
    let reads_mask = || {
        let mut inputs = tables.operands_of(opcode).iter().skip(tables[opcode].results.into());
        inputs.any(|input| input.role().is_lane_mask())
    };
    let is_copy_to_mask = || {
        opcode == op::COPY
            && function.results(inst).iter().any(|result| result.reg().is_some_and(|reg| function[reg].ty == Ty::S1))
    };
    let differs_by_lane =
        |reg: PhysReg| reg.is_per_lane() || (reg != PhysReg::SCC && reg.file != RegFile::Ttmp && is_copy_to_mask());
    let uses = function.all_operands(inst).iter().filter(|operand| !operand.is_def());
    uses.filter_map(|operand| operand.phys()).any(differs_by_lane)
        || function.memory_of(inst).iter().any(|memory| is_per_lane(memory.space))
        || (tables.is(opcode, property::VECTOR_ALU) && reads_mask())
}
