//! Sets of instructions. They are found by spelling, so they cover the instructions that have no record of their own.

use indexmap::IndexSet;

use super::Compiler;
use crate::rules::tablegen::{Record, Value};
use crate::tables::source::Checked;
use crate::tables::{Form, Opcode, OperandTest, Properties, Sets, StoredSets};

/// Whether `text` is `pattern` with some text in the place of each `*`.
fn fits(pattern: &str, text: &str) -> bool {
    let Some((head, tail)) = pattern.split_once('*') else { return pattern == text };
    let (middle, end) = tail.rsplit_once('*').unwrap_or(("", tail));
    let between = text.strip_prefix(head).and_then(|rest| rest.strip_suffix(end));
    middle.split('*').fold(between, |rest, part| Some(rest?.split_once(part)?.1)).is_some()
}

impl Compiler<'_> {
    /// The sets in the list `field`.
    pub(super) fn sets_in(&self, record: &Record<'_>, field: &str) -> Checked<Sets> {
        Ok(self.ids_of(record, field)?.into_iter().map(|id| Sets::from_bits_retain(1 << id)).collect())
    }

    pub(super) fn instruction_sets(&mut self) -> Checked<()> {
        for record in self.number("InstructionSet", 0, |known| known.set_names.to_vec())? {
            if self.tables.set_names.len() == u128::BITS as usize {
                return record.at.mistake("more than 128 sets of instructions");
            }
            let name = self.text(&record.name);
            self.tables.set_names.to_mut().push(name);
        }
        let mut machine: Vec<Opcode> = (0..self.tables.opcodes.len() as u16).map(Opcode).collect();
        machine.retain(|opcode| self.tables[*opcode].form() == Form::Machine);
        machine.sort_by_cached_key(|opcode| self.tables.spelling(*opcode));
        let mut memberships = vec![Sets::empty(); self.tables.opcodes.len()];
        for record in self.records.of_class("InstructionSet") {
            let set = Sets::from_bits_retain(1 << self.id(record)?);
            for opcode in self.members(record, &machine, &memberships)? {
                memberships[usize::from(opcode.0)] |= set;
            }
            if record.is("Whose") {
                let (mask, expected, differs) = (record.int("Mask")?, record.int("Expected")?, record.flag("Differs"));
                let operand = self.operand_name(record.text("Operand"));
                self.tables.operand_tests.to_mut().push(OperandTest {
                    set,
                    operand,
                    mask,
                    expected,
                    differs: differs.into(),
                });
            }
        }
        let mut distinct = IndexSet::new();
        self.tables.opcode_sets = memberships.into_iter().map(|sets| distinct.insert_full(sets).0 as u16).collect();
        self.tables.distinct_sets = distinct.into_iter().map(|sets| StoredSets { sets }).collect();
        Ok(())
    }

    /// `machine` is in the order of spellings, and `memberships` has the earlier sets of each opcode.
    fn members(&mut self, record: &Record<'_>, machine: &[Opcode], memberships: &[Sets]) -> Checked<Vec<Opcode>> {
        let (parts, except) = (self.sets_in(record, "Parts")?, self.sets_in(record, "Except")?);
        let with = self
            .ids_of(record, "With")?
            .into_iter()
            .map(Properties::numbered)
            .fold(Properties::NONE, Properties::union);
        let operand =
            Some(record.text("WithOperand")).filter(|name| !name.is_empty()).map(|name| self.operand_name(name));
        let (tables, is_without_result) = (&self.tables, record.flag("WithoutResult"));

        let mut formats = 0_u64;
        for format in self.records.list(record, "Formats") {
            formats |= 1_u64.unbounded_shl(format.int("Value")?);
        }
        let mut members = Vec::new();
        if !parts.is_empty() || formats != 0 {
            members.extend(machine.iter().filter(|opcode| {
                memberships[usize::from(opcode.0)].intersects(parts)
                    || formats >> tables.format(**opcode) as u8 & 1 != 0
            }));
        }
        for pattern in record.list("Names") {
            let Value::Text(pattern) = pattern else { continue };
            let head = pattern.split('*').next().unwrap_or_default();
            let first = machine.partition_point(|opcode| tables.spelling(*opcode) < head);
            let count = machine[first..].partition_point(|opcode| tables.spelling(*opcode).starts_with(head));
            members
                .extend(machine[first..first + count].iter().filter(|opcode| fits(pattern, tables.spelling(**opcode))));
        }
        members.retain(|opcode: &Opcode| {
            !memberships[usize::from(opcode.0)].intersects(except)
                && tables[*opcode].properties.contains(with)
                && !(is_without_result && tables[*opcode].results > 0)
                && operand.is_none_or(|name| tables.operands_of(*opcode).iter().any(|operand| operand.name == name))
        });
        Ok(members)
    }
}

#[cfg(test)]
mod tests {
    use super::fits;

    #[test]
    fn a_star_stands_for_any_text() {
        assert!(fits("V_*", "V_NOP") && fits("*_D16*", "X_D16") && fits("A*B*C*D", "ABxCD") && fits("A", "A"));
        assert!(!fits("A", "AB") && !fits("A*A", "A") && !fits("A*C*B*D", "ABCD") && !fits("*_LOAD", "X_LOAD_Y"));
    }
}
