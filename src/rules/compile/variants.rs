//! Instructions that natives find by a base operation and a key.
//!
//! A `Variants` record stands for hundreds of them. They get rows but no names, and are numbered after all records.

use bytemuck::Zeroable;
use rustc_hash::FxHashMap;

use super::{Compiler, next_id};
use crate::rules::tablegen::{Record, RecordId};
use crate::tables::source::Checked;
use crate::tables::{Form, Opcode, OpcodeDef, Span, Variant};

pub(super) fn variant_count(record: &Record<'_>) -> usize {
    record.list("Firsts").len() * record.list("Seconds").len()
}

/// The operands, the needs and the key of each pair of parts. Many operations share them.
type Pairs = FxHashMap<[RecordId; 2], OpcodeDef>;

impl<'a> Compiler<'a> {
    /// Moves new records past the variants of the known tables, which keep their ids. Gives the number of ids.
    pub(super) fn make_room_for_variants(&mut self, records: &[&Record<'_>]) -> Checked<usize> {
        let Some(known) = self.known else { return Ok(records.len()) };
        let named = known.opcodes.iter().take_while(|def| !def.name.is_empty()).count();
        let added = records.get(named..).unwrap_or_default();
        for (id, record) in (known.opcodes.len()..).zip(added) {
            self.ids.insert(record.id, next_id(id, record.at)?);
        }
        Ok(known.opcodes.len() + added.len())
    }

    pub(super) fn base_of(&mut self, record: &Record<'_>) -> Checked<u16> {
        let next = next_id(self.pools.bases.len() + 1, record.at)?;
        Ok(*self.pools.bases.entry(record.text("Base").to_owned()).or_insert(next))
    }

    pub(super) fn variants(&mut self) -> Checked<()> {
        let mut pairs = Pairs::default();
        for record in self.records.of_class("Variants") {
            let shared = self.with_effects(record, OpcodeDef::zeroed())?;
            let firsts = self.records.list(record, "Firsts");
            for second in self.records.list(record, "Seconds") {
                firsts.iter().try_for_each(|first| self.variant(record, shared, [first, second], &mut pairs))?;
            }
        }
        let rows = self.tables.opcodes.iter().zip(0..=u16::MAX);
        let members = rows.filter(|(def, _)| def.base != 0 && def.form() == Form::Machine);
        let mut variants: Vec<Variant> =
            members.map(|(def, id)| Variant { base: def.base, key: def.key, opcode: Opcode(id) }).collect();
        variants.sort_by_key(|variant| (variant.base, variant.key));
        self.tables.variants = variants.into();
        Ok(())
    }

    fn variant(
        &mut self,
        record: &Record<'_>,
        shared: OpcodeDef,
        parts: [&Record<'_>; 2],
        pairs: &mut Pairs,
    ) -> Checked<()> {
        let ids = parts.map(|part| part.id);
        let pair = match pairs.get(&ids) {
            Some(pair) => *pair,
            None => *pairs.entry(ids).or_insert(self.pair(parts)?),
        };
        let Some(key) = shared.key.checked_add(pair.key) else { return record.at.mistake("a key is over 65,535") };
        let needs = self.all_of(vec![shared.needs.0, pair.needs.0], record.at)?;
        // Each spelling is new, so the pool of texts would only slow this down.
        let text = self.tables.text.to_mut();
        let start = text.len();
        text.extend([&record.name, parts[0].text("Suffix"), parts[1].text("Suffix")]);
        let spelling = Span::since(start, text.as_bytes());
        let opcode = self.variant_id(self.known_variant(self.tables.name(spelling)), record)?;
        let OpcodeDef { results, classed, operands, .. } = pair;
        self.define_opcode(opcode, OpcodeDef { spelling, needs, key, results, classed, operands, ..shared }, record)
    }

    fn pair(&mut self, parts: [&Record<'_>; 2]) -> Checked<OpcodeDef> {
        let [first, second] = parts;
        let needs = [self.ids_of(first, "Needs")?, self.ids_of(second, "Needs")?].concat();
        Ok(OpcodeDef {
            needs: self.all_of(needs, second.at)?,
            key: first.int::<u16>("Key")?.saturating_add(second.int("Key")?),
            ..self.with_operands(&parts)?
        })
    }

    pub(super) fn known_variant(&self, spelling: &str) -> Option<Opcode> {
        let known = self.known?;
        known.opcode(spelling).filter(|opcode| known[*opcode].name.is_empty() && self.tables[*opcode].base == 0)
    }

    pub(super) fn variant_id(&mut self, known: Option<Opcode>, record: &Record<'_>) -> Checked<Opcode> {
        if let Some(opcode) = known {
            return Ok(opcode);
        }
        let opcode = Opcode(next_id(self.tables.opcodes.len() + 1, record.at)? - 1);
        self.tables.opcodes.to_mut().push(OpcodeDef::zeroed());
        self.tables.opcode_places.to_mut().push(record.at);
        Ok(opcode)
    }
}
