//! The GPUs that have code objects, the kernel descriptor, and the hidden arguments.

use super::Compiler;
use crate::tables::source::Checked;
use crate::tables::{DESCRIPTOR_BYTES, DescriptorField, HiddenArgument, ObjectTarget};

impl Compiler<'_> {
    pub(super) fn code_objects(&mut self) -> Checked<()> {
        let records = self.records;
        for record in records.of_class("ObjectTarget") {
            let row = ObjectTarget {
                gpu: self.text(record.text("GpuName")),
                machine: record.int("Machine")?,
                generic_version: record.int("GenericVersion")?,
            };
            self.tables.object_targets.to_mut().push(row);
        }
        for record in records.of_class("DescriptorField") {
            let row = DescriptorField {
                name: self.text(record.text("Spelling")),
                needs: self.all_of(self.ids_of(record, "Needs")?, record.at)?,
                byte: record.int("Byte")?,
                shift: record.int("Shift")?,
                width: record.int("Width")?,
                has_directive: record.flag("HasDirective").into(),
                value: record.int("Value")?,
            };
            let is_dword = row.byte.is_multiple_of(4) && usize::from(row.byte) < DESCRIPTOR_BYTES;
            if !is_dword || row.shift >= 32 || row.width > 32 - row.shift {
                return record.at.mistake("a field lies within one of the descriptor's 16 dwords");
            }
            self.tables.descriptor_fields.to_mut().push(row);
        }
        for record in records.of_class("HiddenArgument") {
            let row = HiddenArgument {
                value_kind: self.text(record.text("Spelling")),
                unless: self.text(record.text("Unless")),
                offset: record.int("Offset")?,
                bytes: record.int("Bytes")?,
                is_for_printf: record.flag("IsForPrintf").into(),
                is_for_dynamic_lds: record.flag("IsForDynamicLds").into(),
            };
            self.tables.hidden_arguments.to_mut().push(row);
        }
        Ok(())
    }
}
