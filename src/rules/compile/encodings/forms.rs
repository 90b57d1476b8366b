//! Derives the `_e32`, `_dpp` and dual forms of vector instructions.
//!
//! Like variants, they get rows but no records. A record of the same name takes the place of the derived row.

use bytemuck::Zeroable;

use super::EncodingCompiler;
use crate::rules::compile::instructions::physical_register;
use crate::rules::compile::intern;
use crate::rules::tablegen::Record;
use crate::tables::source::Checked;
use crate::tables::{
    ClassId, Dual, Format, Implicit, MachineDef, Opcode, OpcodeDef, OperandDef, PhysReg, Properties, Role, Span,
};

/// What becomes of the classes of an `_e64` instruction's operands.
struct ClassRules<'a> {
    short: Vec<ShortClass<'a>>,
    implied: Vec<ImpliedClass>,
}

struct ShortClass<'a> {
    from: ClassId,
    first: ClassId,
    vgprs: ClassId,
    marker: &'a str,
}

struct ImpliedClass {
    from: ClassId,
    to: PhysReg,
}

/// The operands of a derived row.
#[derive(Default)]
struct Operands {
    results: Vec<OperandDef>,
    inputs: Vec<OperandDef>,
    implicits: Vec<Implicit>,
}

impl<'a> EncodingCompiler<'_, 'a> {
    pub(super) fn short_forms(&mut self) -> Checked<()> {
        let rules = self.class_rules()?;
        for long in (1..self.compiler.tables.opcodes.len() as u16).map(Opcode) {
            let tables = &self.compiler.tables;
            let stem = tables.spelling(long).strip_suffix("_e64").filter(|_| tables.format(long) == Format::Vop3);
            let Some(stem) = stem.map(str::to_owned) else { continue };
            let [short, dpp] = ["e32_form", "dpp_form"].map(|form| self.short_form(long, &stem, form, &rules));
            let (short, dpp) = (short?, dpp?);
            (self.machine_def(long).short, self.machine_def(long).dpp) = (short, dpp);
            for form in [short, dpp].into_iter().filter(|form| *form != Opcode(0)) {
                self.machine_def(form).long = long;
            }
            if short != Opcode(0) {
                self.machine_def(short).dpp = dpp;
            }
        }
        Ok(())
    }

    fn class_rules(&self) -> Checked<ClassRules<'a>> {
        let records = self.compiler.records;
        let class = |record, field| self.compiler.id(records.required(record, field)?).map(ClassId);
        let short = records.of_class("ShortClass").map(|row| {
            let (from, first, vgprs) = (class(row, "From")?, class(row, "First")?, class(row, "Vgprs")?);
            Ok(ShortClass { from, first, vgprs, marker: row.text("Marker") })
        });
        let implied = records.of_class("ImpliedClass").map(|row| {
            Ok(ImpliedClass { from: class(row, "From")?, to: physical_register(records.required(row, "To")?)? })
        });
        Ok(ClassRules { short: short.collect::<Checked<_>>()?, implied: implied.collect::<Checked<_>>()? })
    }

    /// The form that this `ShortForm` record describes, or opcode 0 if no GPU has it.
    fn short_form(&mut self, long: Opcode, stem: &str, form: &str, rules: &ClassRules<'_>) -> Checked<Opcode> {
        let records = self.compiler.records;
        let Some(form) = records.named(form) else { return Ok(Opcode(0)) };
        let spelling = format!("{stem}{}", form.text("Suffix"));
        if let Some(written) = self.compiler.tables.opcode(&spelling) {
            return Ok(written);
        }
        let encodings = self.encodings_of(self.names.split(&spelling))?;
        let Some(first) = encodings.of(&self.compiler.tables.encodings).first() else { return Ok(Opcode(0)) };
        let is_dpp = first.format == Format::Dpp as u8;
        let Some(mut operands) = self.short_operands(long, is_dpp, rules) else { return Ok(Opcode(0)) };
        let added = self.compiler.with_operands(&[form])?;
        let added = self.compiler.with_effects(form, added)?;
        operands.inputs.extend(added.operands.of(&self.compiler.tables.operands));
        let def = self.compiler.tables[long];
        let needs = self.compiler.all_of(vec![def.needs.0, added.needs.0], form.at)?;
        let def = OpcodeDef { properties: def.properties | added.properties, needs, ..OpcodeDef::zeroed() };
        let opcode = self.define(&spelling, def, operands, form)?;
        self.compiler.tables.opcode_places.to_mut()[usize::from(opcode.0)] =
            self.compiler.tables.opcode_places[usize::from(long.0)];
        self.set_encodings(opcode, encodings);
        Ok(opcode)
    }

    fn short_operands(&mut self, long: Opcode, is_dpp: bool, rules: &ClassRules<'_>) -> Option<Operands> {
        let old = self.compiler.operand_name("old");
        let tables = &self.compiler.tables;
        let mut operands = Operands::default();
        for (index, operand) in tables.operands_of(long).iter().enumerate() {
            let (name, is_result) = (tables.name(tables[operand.name]), index < tables[long].results.into());
            let class = match operand.role() {
                Role::OfClass(class) => class,
                Role::Optional(_) => {
                    let is_kept = is_dpp && matches!(name, "src0_modifiers" | "src1_modifiers");
                    operands.inputs.extend(is_kept.then_some(operand));
                    continue;
                }
                _ => return None,
            };
            if let Some(implied) = rules.implied.iter().find(|implied| implied.from == class) {
                operands.implicits.push(if is_result { Implicit::Def(implied.to) } else { Implicit::Use(implied.to) });
                continue;
            }
            let rule =
                rules.short.iter().find(|rule| rule.from == class && tables.spelling(long).contains(rule.marker));
            let rule = rule.filter(|_| !is_dpp || tables[class].bits <= 32)?;
            let role = Role::OfClass(if name == "src0" && !is_dpp { rule.first } else { rule.vgprs }).into();
            if is_result { &mut operands.results } else { &mut operands.inputs }.push(OperandDef { role, ..*operand });
        }
        // A lane that DPP switches off keeps the old value, which an accumulating instruction has as a source already.
        let accumulates = operands.inputs.iter().any(|input| tables.name(tables[input.name]) == "src2");
        if let Some(result) = operands.results.first().filter(|_| is_dpp && !accumulates) {
            operands.inputs.insert(0, OperandDef { name: old, ..*result });
        }
        operands.implicits.extend(tables.implicits_of(long));
        Some(operands)
    }

    pub(super) fn duals(&mut self) -> Checked<()> {
        let records = self.compiler.records;
        let operations: Vec<&Record<'_>> = records.of_class("DualOperation").collect();
        for first in operations.iter().filter(|first| first.flag("MayBeFirst")) {
            for second in &operations {
                for column in 0..first.list("Generations").len().min(second.list("Generations").len()) {
                    self.dual([first, second], column)?;
                }
            }
        }
        self.compiler.tables.duals.to_mut().sort_by_key(|dual| dual.halves);
        Ok(())
    }

    fn dual(&mut self, [first, second]: [&Record<'_>; 2], column: usize) -> Checked<()> {
        let records = self.compiler.records;
        let Some(x) = self.encoding(first, column, records.required(first, "In")?, &[])? else { return Ok(()) };
        let Some(y) = self.encoding(second, column, records.required(second, "Second")?, &[])? else { return Ok(()) };
        let [x_half, y_half] =
            [first, second].map(|operation| match self.compiler.tables.opcode(operation.text("Half")) {
                Some(half) if self.compiler.tables[half].results == 1 => Ok(half),
                _ => operation.at.mistake(format!("`{}` is no instruction with one result", operation.text("Half"))),
            });
        let halves = [x_half?, y_half?];
        let [x_def, y_def] = halves.map(|half| self.compiler.tables[half]);
        let needs = self.compiler.all_of(vec![x.needs.0, y.needs.0, x_def.needs.0, y_def.needs.0], first.at)?;
        let properties: Properties = x_def.properties | y_def.properties;
        let [x_name, y_name] = [first, second].map(|operation| operation.text("Half").trim_start_matches("V_"));
        let generation =
            records.list(first, "Generations").get(column).map_or("", |generation| generation.text("Suffix"));
        let spelling = format!("V_DUAL_{x_name}_X_{y_name}{generation}");
        let operands = self.dual_operands(halves);
        let opcode = self.define(&spelling, OpcodeDef { properties, needs, ..OpcodeDef::zeroed() }, operands, first)?;
        let encodings = Span::append(self.compiler.tables.encodings.to_mut(), [x, y]);
        self.set_encodings(opcode, encodings);
        self.machine_def(opcode).halves = halves;
        self.compiler.tables.duals.to_mut().push(Dual { halves, opcode });
        Ok(())
    }

    /// Each operand is named as in its half, with an X or a Y.
    fn dual_operands(&mut self, halves: [Opcode; 2]) -> Operands {
        let mut operands = Operands::default();
        for (half, letter) in halves.into_iter().zip(["X", "Y"]) {
            for (index, operand) in self.compiler.tables.operands_of(half).to_vec().into_iter().enumerate() {
                let name = format!("{}{letter}", self.compiler.tables.name(self.compiler.tables[operand.name]));
                let operand = OperandDef { name: self.compiler.operand_name(&name), ..operand };
                if index == 0 { &mut operands.results } else { &mut operands.inputs }.push(operand);
            }
            for implicit in self.compiler.tables.implicits_of(half) {
                if !operands.implicits.contains(&implicit) {
                    operands.implicits.push(implicit);
                }
            }
        }
        operands
    }

    fn define(&mut self, spelling: &str, def: OpcodeDef, operands: Operands, record: &Record<'_>) -> Checked<Opcode> {
        let Operands { results, inputs, mut implicits } = operands;
        let compiler = &mut *self.compiler;
        if results.len() + inputs.len() > 64 || compiler.tables.opcodes.len() + 1 >= compiler.tables.opcode_index.len()
        {
            return record.at.mistake("too many derived instructions, or one with more than 64 operands");
        }
        implicits.sort_by_key(|implicit| matches!(implicit, Implicit::Use(_)));
        let def = OpcodeDef {
            spelling: compiler.text(spelling),
            implicits: intern(&mut compiler.pools.implicits, compiler.tables.implicits.to_mut(), implicits),
            ..compiler.with_operand_defs(results.len(), [results, inputs].concat(), def)
        };
        let opcode = compiler.variant_id(compiler.known_variant(spelling), record)?;
        compiler.define_opcode(opcode, def, record)?;
        compiler.tables.machine_defs.to_mut().resize(compiler.tables.opcodes.len(), MachineDef::zeroed());
        Ok(opcode)
    }
}
