//! Keeps conditions in `scc`.
//!
//! Selection copies each scalar condition out of `scc` and back in for each user, which costs an instruction either
//! way. The copy back goes if `scc` still holds the condition, and otherwise the compare is done again.

use rustc_hash::FxHashMap;

use crate::mir::{Flags, Function, Inst, InstId, Operand, VReg};
use crate::tables::builtin::{op, property};
use crate::tables::{PhysReg, Span, Tables};

#[derive(Default)]
pub struct Conditions {
    /// The last instruction of the block that wrote `scc`, unless something may have changed it since.
    writer: Option<InstId>,
    /// For a register that is not zero just when an instruction has set `scc`, that instruction.
    writers: FxHashMap<VReg, InstId>,
}

/// What takes the place of an instruction.
pub enum Outcome {
    Keep,
    Drop,
    Replace(InstId),
}

impl Conditions {
    pub fn enter_block(&mut self) {
        self.writer = None;
    }

    #[inline]
    pub fn visit(&mut self, function: &mut Function, tables: &Tables, inst: InstId) -> Outcome {
        let Inst { opcode, flags, .. } = function[inst];
        let is_scc = |operand: &Operand| operand.phys() == Some(PhysReg::SCC);
        if tables.is(opcode, property::SIDE_EFFECTS | property::CALL) || flags.contains(Flags::WHOLE_WAVE) {
            self.writer = None;
            return Outcome::Keep;
        }
        match (opcode, function.all_operands(inst)) {
            (op::COPY, [to, from]) if is_scc(from) => self.writers.extend(to.whole_reg().zip(self.writer)),
            (op::COPY, &[to, from]) if is_scc(&to) => return self.test(function, tables, inst, from),
            (op::S_CMP_LG_U32 | op::S_CMP_LG_U64, &[from, Operand::Imm(0), _]) => {
                return self.test(function, tables, inst, from);
            }
            _ if tables.is(opcode, property::VECTOR_ALU) => {}
            (_, operands) if operands.iter().any(|operand| is_scc(operand) && operand.is_def()) => {
                self.writer = Some(inst);
            }
            _ => {}
        }
        Outcome::Keep
    }

    /// `inst` sets `scc` if `value` is not zero.
    fn test(&mut self, function: &mut Function, tables: &Tables, inst: InstId, value: Operand) -> Outcome {
        let last = self.writer.replace(inst);
        let Some(value) = value.whole_reg() else { return Outcome::Keep };
        let by_result = function.def_of(value).filter(|def| tables.is(function[*def].opcode, property::TESTS_RESULT));
        let known = self.writers.get(&value).copied();
        if last.is_some() && (last == known || last == by_result) {
            self.writer = last;
            return Outcome::Drop;
        }
        let repeated = known.filter(|known| is_repeatable(function, *known)).map(|known| repeat(function, known, inst));
        self.writer = repeated.or(self.writer);
        self.writers.extend(self.writer.map(|writer| (value, writer)));
        repeated.map_or(Outcome::Keep, Outcome::Replace)
    }
}

/// Whether it is a compare that depends on no physical register, such as the mode.
fn is_repeatable(function: &Function, inst: InstId) -> bool {
    let Inst { results, implicits, .. } = function[inst];
    (results, implicits) == (0, 1) && function.inputs(inst).iter().all(|input| input.phys().is_none())
}

fn repeat(function: &mut Function, compare: InstId, place: InstId) -> InstId {
    let first = function.operands.len();
    function.operands.extend_from_within(function[compare].operands.range());
    let operands = Span::since(first, &function.operands);
    function.add_inst(Inst { operands, block: function[place].block, ..function[compare] })
}
