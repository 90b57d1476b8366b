//! The links between instructions that compute the same.

use super::Compiler;
use crate::tables::source::Checked;
use crate::tables::{Opcode, OtherForm};

impl Compiler<'_> {
    pub(super) fn other_forms(&mut self) -> Checked<()> {
        let records = self.records;
        for record in records.of_class("OtherForm") {
            let opcode = |field| self.id(records.required(record, field)?).map(Opcode);
            let relation = records.required(record, "How")?.int("Value")?;
            let form = OtherForm { from: opcode("From")?, relation, to: opcode("To")? };
            self.tables.other_forms.to_mut().push(form);
        }
        self.tables.other_forms.to_mut().sort_by_key(|form| (form.from, form.relation));
        Ok(())
    }
}
