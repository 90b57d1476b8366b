//! Finds the inputs that must be in the registers of a result, by their names.

use super::Compiler;
use crate::tables::{Opcode, Ties};

/// An input of one of these names is tied to the first result.
const OLD_VALUES: [&str; 4] = ["old", "vdst_in", "vdata_in", "sdst_in"];

impl Compiler<'_> {
    pub(super) fn ties(&mut self) {
        let ties = (0..self.tables.opcodes.len() as u16).map(|opcode| self.ties_of(Opcode(opcode)));
        self.tables.ties = ties.collect();
    }

    fn ties_of(&self, opcode: Opcode) -> Ties {
        let tables = &self.tables;
        let operands = tables.operands_of(opcode);
        let name = |index: usize| tables.name(tables[operands[index].name]);
        let results = usize::from(tables[opcode].results);
        let accumulates = self.has_property(opcode, "Accumulates");
        let is_tied = |result: usize, input: &str| match name(result).strip_suffix("_out") {
            Some(stem) => input == stem,
            None => result == 0 && (OLD_VALUES.contains(&input) || (accumulates && input == "src2")),
        };
        Ties(std::array::from_fn(|result| {
            let mut inputs = (results..operands.len()).filter(|_| result < results);
            inputs.find(|input| is_tied(result, name(*input))).unwrap_or(0) as u8
        }))
    }
}
