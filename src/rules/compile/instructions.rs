//! Opcodes, and the natives that rules may call.

use bytemuck::Zeroable;

use super::variants::variant_count;
use super::words::Word;
use super::{Compiler, intern};
use crate::rules::tablegen::{Dag, Record};
use crate::tables::source::{Checked, Location};
use crate::tables::{
    Choice, ClassId, ConditionId, ConditionTest, Form, Implicit, KindId, NativeDef, Opcode, OpcodeDef, OperandDef,
    Properties, Role, Span, ValueType, probes,
};
use crate::tables::{PhysReg, Ty};

impl<'a> Compiler<'a> {
    pub(super) fn instructions(&mut self) -> Checked<()> {
        if let Some(known) = self.known {
            known.operand_names.iter().for_each(|name| _ = self.operand_name(known.name(*name)));
        }
        for record in self.number("Property", 0, |known| known.properties.to_vec())? {
            if self.tables.properties.len() == Properties::MOST {
                return record.at.mistake(format!("more than {} properties", Properties::MOST));
            }
            let name = self.text(&record.name);
            self.tables.properties.to_mut().push(name);
        }
        let records: Vec<&Record<'_>> =
            self.number("Opcode", 0, |known| known.opcodes.iter().map(|row| row.name).collect())?;
        let count = self.make_room_for_variants(&records)?;
        // Fewer forms are derived than there are records.
        let indexed = count + records.len() + self.records.of_class("Variants").map(variant_count).sum::<usize>();
        self.tables.opcodes = vec![OpcodeDef::zeroed(); count].into();
        self.tables.opcode_places = vec![Location::default(); count].into();
        self.tables.opcode_index = vec![Opcode(0); (indexed.min(1 << 16) * 2 + 2).next_power_of_two()].into();
        for record in self.records.of_class("Opcode") {
            let def = self.opcode_def(record)?;
            self.define_opcode(Opcode(self.id(record)?), def, record)?;
        }
        self.variants()?;
        for record in self.records.of_class("HaveProperty") {
            let property = Properties::numbered(self.id(self.records.required(record, "Has")?)?);
            for opcode in self.ids_of(record, "Opcodes")? {
                self.tables.opcodes.to_mut()[usize::from(opcode)].properties |= property;
            }
        }
        for record in self.number("Native", 0, |known| known.natives.iter().map(|row| row.name).collect())? {
            if self.known.is_some_and(|known| self.tables.natives.len() >= known.natives.len()) {
                return record
                    .at
                    .mistake(format!("`{}` needs Rust code, which this build lacks; write a Macro", record.name));
            }
            let names =
                record.dag("Parameters")?.arguments.iter().map(|argument| argument.1.as_deref().unwrap_or_default());
            let parameters: Vec<u16> = names.map(|name| self.operand_name(name).0).collect();
            let types = self.parameter_types(record)?.into_iter().map(Into::into);
            let row = NativeDef {
                types: Span::append(self.tables.value_types.to_mut(), types),
                gives: ValueType::of(self.records.required(record, "Gives")?)?.into(),
                name: self.text(&record.name),
                module: self.text(record.text("Module")),
                meaning: self.text(record.text("Meaning")),
                parameters: self.list(parameters),
                is_action: record.is("Action").into(),
            };
            self.tables.natives.to_mut().push(row);
        }
        Ok(())
    }

    pub(super) fn parameter_types(&self, native: &Record<'_>) -> Checked<Vec<ValueType>> {
        let parameters = native.dag("Parameters")?;
        let declared = parameters.arguments.iter().map(|(ty, _)| match ty.record() {
            Some(id) => ValueType::of(&self.records[id]),
            None => {
                parameters.at.mistake("each parameter is written with its type, such as `reg_t:$x` or `int_t:$count`")
            }
        });
        declared.collect()
    }

    pub(super) fn define_opcode(&mut self, opcode: Opcode, def: OpcodeDef, record: &Record<'_>) -> Checked<()> {
        self.tables.opcodes.to_mut()[usize::from(opcode.0)] = def;
        self.tables.opcode_places.to_mut()[usize::from(opcode.0)] = record.at;
        // A choice with a spelling is an intrinsic of LLVM IR that stands for an instruction.
        if (def.form() == Form::Choice && record.text("Spelling").is_empty()) || record.is("Alias") {
            return Ok(());
        }
        let spelling = self.tables.spelling(opcode);
        // Text that has the spelling means an overlay's instruction. The built-in rules keep their own.
        let holder = self.tables.opcode(spelling);
        match holder.map(|holder| self.is_overlay(self.tables.opcode_places[usize::from(holder.0)])) {
            Some(is_overlay) if is_overlay == self.is_overlay(record.at) => {
                return record.at.mistake(format!("two instructions are spelled `{spelling}`"));
            }
            Some(true) => return Ok(()),
            _ => {}
        }
        let index = &self.tables.opcode_index;
        let bucket = probes(spelling, index.len()).find(|bucket| index[*bucket] == holder.unwrap_or(Opcode(0)));
        self.tables.opcode_index.to_mut()[bucket.unwrap_or_default()] = opcode;
        Ok(())
    }

    fn opcode_def(&mut self, record: &Record<'_>) -> Checked<OpcodeDef> {
        let form = [("Generic", Form::Generic), ("Intrinsic", Form::Intrinsic), ("OneOf", Form::Choice)]
            .into_iter()
            .find_map(|(class, form)| record.is(class).then_some(form))
            .unwrap_or(Form::Machine);
        let spelling = match record.text("Spelling") {
            "" if form == Form::Intrinsic => format!("llvm.{}", record.name.replace('_', ".")),
            "" => record.name.to_string(),
            given => given.to_owned(),
        };
        let shape = self.with_operands(&[record])?;
        let (name, spelling) = (self.text(&record.name), self.text(&spelling));
        let mut def = OpcodeDef { name, spelling, form: form.into(), ..self.with_effects(record, shape)? };
        let choices: Vec<Choice> = self.choices(record)?;
        if form == Form::Choice && choices.iter().all(|choice| { choice.needs } != ConditionId(0)) {
            let any = self.list(choices.iter().map(|choice| choice.needs.0).collect());
            let any = self.derived_condition(ConditionTest::AnyOf(any), record.at)?;
            def.needs = self.all_of(vec![def.needs.0, any.0], record.at)?;
        }
        def.choices = Span::append(self.tables.choices.to_mut(), choices);
        Ok(def)
    }

    /// A row with nothing but the results of all the records, and then their inputs.
    pub(super) fn with_operands(&mut self, records: &[&Record<'_>]) -> Checked<OpcodeDef> {
        let mut operands: Vec<OperandDef> = Vec::new();
        for record in records {
            operands.extend(self.operand_defs(record.dag("Results")?)?);
        }
        let results = operands.len();
        for record in records {
            operands.extend(self.operand_defs(record.dag("Inputs")?)?);
            if operands.len() > 64 {
                return record.at.mistake("more than 64 operands");
            }
        }
        Ok(self.with_operand_defs(results, operands, OpcodeDef::zeroed()))
    }

    pub(super) fn with_operand_defs(&mut self, results: usize, operands: Vec<OperandDef>, def: OpcodeDef) -> OpcodeDef {
        let classed =
            operands.iter().rev().fold(0, |set, operand| set << 1 | u64::from(operand.role().class().is_some()));
        OpcodeDef { results: results as u8, classed, operands: self.operands(operands), ..def }
    }

    /// `def` with the record's properties, implicit operands, needs and base operation.
    pub(super) fn with_effects(&mut self, record: &Record<'_>, def: OpcodeDef) -> Checked<OpcodeDef> {
        let mut implicits: Vec<Implicit> = Vec::new();
        for (field, implicit) in [("Writes", Implicit::Def as fn(PhysReg) -> Implicit), ("Reads", Implicit::Use)] {
            for register in self.records.list(record, field) {
                implicits.push(implicit(physical_register(register)?));
            }
        }
        let properties = self.ids_of(record, "Properties")?.into_iter().chain(self.ids_of(record, "Also")?);
        let (base, key) = if record.is("VariantOf") { (self.base_of(record)?, record.int("Key")?) } else { (0, 0) };
        Ok(OpcodeDef {
            needs: self.all_of(self.ids_of(record, "Needs")?, record.at)?,
            properties: properties.map(Properties::numbered).fold(Properties::NONE, Properties::union),
            implicits: intern(&mut self.pools.implicits, self.tables.implicits.to_mut(), implicits),
            base,
            key,
            ..def
        })
    }

    /// The plain opcodes that a `OneOf` may stand for.
    fn choices(&mut self, record: &Record<'_>) -> Checked<Vec<Choice>> {
        let extra: Vec<u16> = self.ids_of(record, "ChoiceNeeds")?;
        let mut choices: Vec<Choice> = Vec::new();
        for (position, id) in self.ids_of(record, "Choices")?.into_iter().enumerate() {
            for Choice { needs, value } in self.plain_opcodes(Opcode(id)) {
                let parts: Vec<u16> =
                    vec![needs.0, self.tables[Opcode(id)].needs.0, extra.get(position).copied().unwrap_or(0)];
                choices.push(Choice { needs: self.all_of(parts, record.at)?, value });
            }
        }
        if choices.len() > 32 || (choices.is_empty() && record.is("OneOf")) {
            return record.at.mistake("a OneOf takes 1 to 32 instructions");
        }
        Ok(choices)
    }

    pub(super) fn plain_opcodes(&self, opcode: Opcode) -> Vec<Choice> {
        match self.tables[opcode].form() {
            Form::Choice => self.tables[opcode].choices.of(&self.tables.choices).to_vec(),
            _ => vec![Choice { needs: ConditionId(0), value: opcode.0.into() }],
        }
    }

    fn operand_defs(&mut self, dag: &Dag) -> Checked<Vec<OperandDef>> {
        let mut operands: Vec<OperandDef> = Vec::new();
        for (value, name) in &dag.arguments {
            let record: Option<&Record<'_>> =
                value.record().map(|id| &self.records[id]).filter(|record| record.is("Role"));
            let (Some(record), Some(name)) = (record, name) else {
                return dag.at.mistake("each operand is written `Role:$name`, such as `T0:$a` or `vgpr_32:$src`");
            };
            let role: Role = match () {
                () if record.is("TypeIndex") => {
                    let usual = self.records.list(record, "Usual").first().map(|ty| self.type_of(ty)).transpose()?;
                    Role::Typed(record.int::<u8>("Number")? % 8, usual.unwrap_or(Ty::NONE))
                }
                () if record.is("Kind") => Role::OfKind(KindId(self.id(record)?)),
                () if record.is("RegisterClass") => Role::OfClass(ClassId(self.id(record)?)),
                () if record.is("Optional") => Role::Optional(record.int("Default")?),
                () if record.is("Immediate") => Role::Immediate,
                () => Role::Free,
            };
            operands.push(OperandDef { name: self.operand_name(name), role: role.into() });
        }
        Ok(operands)
    }

    pub(super) fn has_property(&self, opcode: Opcode, name: &str) -> bool {
        let id: Option<&u16> = self.records.named(name).and_then(|record| self.ids.get(&record.id));
        id.is_some_and(|id| self.tables[opcode].properties.intersects(Properties::numbered(*id)))
    }
}

pub(super) fn physical_register(record: &Record<'_>) -> Checked<PhysReg> {
    let spelling = record.text("Spelling");
    PhysReg::from_name(spelling).map_or_else(|| record.at.mistake(format!("there is no register `${spelling}`")), Ok)
}
