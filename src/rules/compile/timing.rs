//! The memory model, the wait counters and the hazards.

use bytemuck::Zeroable;

use super::Compiler;
use crate::rules::tablegen::{Record, Value};
use crate::tables::source::Checked;
use crate::tables::{
    ConditionId, CounterField, Cure, Distance, DrainDef, HazardDef, LatencyDef, MOST_COUNTERS, MOST_DISTANCES,
    MOST_FACT_LISTS, MOST_QUEUES, MemoryAction, MemoryStep, Opcode, OperandChoice, OperandRelation, Party, QueueDef,
    RequestDef, RoundingDef, Span, WaitDef,
};

impl Compiler<'_> {
    pub(super) fn timing(&mut self) -> Checked<()> {
        self.instruction_sets()?;
        self.tables.latencies = self.rows_of("Latency", |this, record| {
            Ok(LatencyDef {
                of: this.sets_in(record, "Of")?,
                needs: this.needs_of(record)?,
                cycles: record.int("Cycles")?,
            })
        })?;
        self.counters()?;
        self.tables.memory_steps = self.rows_of("MemoryStep", Self::memory_step)?;
        self.tables.roundings = self.rows_of("RoundsAsTold", |this, record| {
            Ok(RoundingDef { pseudo: this.opcode_in(record, "From")?, opcode: this.opcode_in(record, "To")? })
        })?;
        self.tables.hazards = self.rows_of("Hazard", Self::hazard)?;
        match self.records.of_class("Hazard").last().zip(self.tables.hazards.last()) {
            Some((record, row)) if row.cure.get() == Cure::Continues => record.at.mistake("no row continues this one"),
            _ => Ok(()),
        }
    }

    fn rows_of<Row, Rows: FromIterator<Row>>(
        &mut self,
        class: &'static str,
        row: impl Fn(&mut Self, &Record<'_>) -> Checked<Row>,
    ) -> Checked<Rows> {
        self.records.of_class(class).map(|record| row(self, record)).collect()
    }

    fn needs_of(&mut self, record: &Record<'_>) -> Checked<ConditionId> {
        self.all_of(self.ids_of(record, "Needs")?, record.at)
    }

    fn opcode_in(&self, record: &Record<'_>, field: &str) -> Checked<Opcode> {
        Ok(Opcode(self.id(self.records.required(record, field)?)?))
    }

    /// The mask of a list of `Member` records.
    fn mask_of<Mask: TryFrom<i64>>(&self, record: &Record<'_>, members: &[Value]) -> Checked<Mask> {
        let mut members = members.iter().filter_map(Value::record);
        let mask = members.try_fold(0, |mask, member| Ok(mask | self.records[member].int::<i64>("Value")?))?;
        Mask::try_from(mask).or_else(|_| record.at.mistake("the position of a member of a list is too high"))
    }

    fn counters(&mut self) -> Checked<()> {
        for (number, record) in self.number("Queue", 0, |_| Vec::new())?.into_iter().enumerate() {
            let counter = self.records.required(record, "CountedBy")?.int::<i64>("Value")?.trailing_zeros();
            if number >= MOST_QUEUES || counter as usize >= MOST_COUNTERS {
                return record.at.mistake(format!("more than {MOST_QUEUES} queues or {MOST_COUNTERS} counters"));
            }
            let condition = |field| Ok(ConditionId(self.id(self.records.required(record, field)?)?));
            let row = QueueDef {
                counter: counter as u8,
                ordered: condition("Ordered")?,
                overwrites: condition("Overwrites")?,
            };
            self.tables.queues.to_mut().push(row);
        }
        self.tables.waits = self.rows_of("WaitInstruction", Self::wait_instruction)?;
        self.tables.requests = self.rows_of("Request", |this, record| {
            Ok(RequestDef {
                of: this.sets_in(record, "Of")?,
                needs: this.needs_of(record)?,
                queue: this.id(this.records.required(record, "Joins")?)? as u8,
                holds: this.mask_of(record, record.list("Holds"))?,
            })
        })?;
        self.tables.drains = self.rows_of("Drain", |this, record| {
            let counters = this.mask_of(record, record.list("Counters"))?;
            Ok(DrainDef { before: this.sets_in(record, "Before")?, needs: this.needs_of(record)?, counters })
        })?;
        Ok(())
    }

    fn wait_instruction(&mut self, record: &Record<'_>) -> Checked<WaitDef> {
        let mut fields = Vec::new();
        for field in self.records.list(record, "Fields") {
            let row = CounterField {
                counters: self.mask_of(field, field.list("Counters"))?,
                shift: field.int("Shift")?,
                width: field.int("Width")?,
                high_shift: field.int("HighShift")?,
                high_width: field.int("HighWidth")?,
            };
            if !(1..=7).contains(&row.width.saturating_add(row.high_width)) || row.shift.max(row.high_shift) > 15 {
                return record.at.mistake("a counter has 1 to 7 bits, which start within the first 16");
            }
            fields.push(row);
        }
        let opcode = self.opcode_in(record, "Instruction")?;
        Ok(WaitDef {
            opcode,
            soft: self.ids_of(record, "Soft")?.first().map_or(opcode, |id| Opcode(*id)),
            fields: Span::append(self.tables.counter_fields.to_mut(), fields),
            needs: self.needs_of(record)?,
            is_combined: record.flag("IsCombined").into(),
        })
    }

    fn memory_step(&mut self, record: &Record<'_>) -> Checked<MemoryStep> {
        let mut facts = [0; MOST_FACT_LISTS];
        if record.list("Facts").len() > MOST_FACT_LISTS {
            return record.at.mistake(format!("more than {MOST_FACT_LISTS} lists of facts"));
        }
        for (mask, list) in facts.iter_mut().zip(record.list("Facts")) {
            if let Value::List(members) = list {
                *mask = self.mask_of(record, members)?;
            }
        }
        let action = if record.is("SetsPolicy") {
            MemoryAction::Policy { value: record.int("Policy")?, field: record.int("Cleared")? }
        } else if record.is("WaitBefore") {
            MemoryAction::Wait(self.mask_of(record, record.list("Counters"))?)
        } else {
            MemoryAction::Run { opcode: self.opcode_in(record, "Instruction")?, operand: record.int("Operand")? }
        };
        let is_after = record.flag("IsAfter").into();
        Ok(MemoryStep { facts, needs: self.needs_of(record)?, is_after, action: action.into() })
    }

    fn party(&mut self, hazard: &Record<'_>, field: &str) -> Checked<Party> {
        let record = self.records.required(hazard, field)?;
        let read: u8 = self.mask_of(record, record.list("ReadKinds"))?;
        let written: u8 = self.mask_of(record, record.list("WrittenKinds"))?;
        let names = match (record.text("Only"), record.text("Except")) {
            ("", "") => OperandChoice::Any,
            ("", name) => OperandChoice::Except(self.operand_name(name)),
            (name, _) => OperandChoice::Only(self.operand_name(name)),
        };
        Ok(Party { of: self.sets_in(record, "Of")?, kinds: u16::from_le_bytes([read, written]), names: names.into() })
    }

    fn hazard(&mut self, record: &Record<'_>) -> Checked<HazardDef> {
        let mut until = [Distance { count: 1, ..Distance::zeroed() }; MOST_DISTANCES];
        if record.list("Until").len() > MOST_DISTANCES {
            return record.at.mistake(format!("more than {MOST_DISTANCES} distances"));
        }
        for (row, distance) in until.iter_mut().zip(self.records.list(record, "Until")) {
            *row = Distance { of: self.sets_in(distance, "Of")?, count: distance.int("Count")? };
        }
        let relation = match &*self.records.required(record, "Related")?.name {
            "overlapping" => OperandRelation::Overlapping,
            "unrelated" => OperandRelation::Unrelated,
            "identical" => OperandRelation::Identical,
            "overlapping_in_part" => OperandRelation::OverlappingInPart,
            "overlapping_in_another_opcode" => OperandRelation::OverlappingInAnotherOpcode,
            "overlapping_both" => OperandRelation::OverlappingBoth,
            other => return record.at.mistake(format!("there is no relation `{other}`")),
        };
        let cure = self.records.required(record, "CuredBy")?;
        let cure = match &*cure.name {
            "nops" => Cure::Nops,
            "continues" => Cure::Continues,
            _ if cure.is("MoveInPlace") => Cure::MoveInPlace(self.opcode_in(cure, "Instruction")?),
            _ => Cure::Insert {
                opcode: self.opcode_in(cure, "Instruction")?,
                operand: cure.int("Operand")?,
                is_after: cure.flag("IsAfter"),
            },
        };
        Ok(HazardDef {
            first: self.party(record, "First")?,
            second: self.party(record, "Second")?,
            until,
            relation: relation.into(),
            cure: cure.into(),
            needs: self.needs_of(record)?,
        })
    }
}
