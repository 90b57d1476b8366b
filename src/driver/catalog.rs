//! The rule tables, described for people.

use indexmap::IndexSet;

use crate::driver::options::Error;
use crate::driver::selector::Selector;
use crate::engine::describe_condition;
use crate::mir::{CallingConvention, FloatMode, FunctionInfo};
use crate::tables::Bank;
use crate::tables::source::suggestion;
use crate::tables::{ClassRow, Entry, Form, Measure, Opcode, OperandDef, Stage, Step, Tables, TypeTest};
use crate::target::Subtarget;

/// One rule, or one row of a rule.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RuleInfo {
    /// As remarks and `Disable` name it.
    pub name: String,
    /// Where it is written, as `file.td:line`.
    pub place: String,
    /// The stage that applies it.
    pub stage: Stage,
    /// The opcodes and intrinsics that it applies to.
    pub matches: Vec<String>,
    /// The instructions that it names in its result.
    pub builds: Vec<String>,
    /// What it needs of the GPU and the function, in words; empty if nothing.
    pub needs: String,
    /// Whether it is switched on, and the selector's GPU can meet its needs.
    pub is_available: bool,
}

/// A row of the table from type and bank to register class.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClassInfo {
    /// The bank.
    pub bank: Bank,
    /// The types, in words.
    pub types: String,
    /// The name of the class.
    pub class: String,
}

/// The row of a machine instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InstructionInfo {
    /// As MIR spells it.
    pub name: String,
    /// Where it is written, as `file.td:line`.
    pub place: String,
    /// Its results, each as `name:class`.
    pub results: Vec<String>,
    /// Its inputs. One that takes no register has only a name.
    pub inputs: Vec<String>,
    /// What it needs of the GPU, in words; empty if nothing.
    pub needs: String,
    /// Whether the selector's GPU has it.
    pub is_available: bool,
}

impl Selector {
    /// The selector's GPU, for functions of several kinds and float modes.
    fn subtargets(&self) -> Result<Vec<Subtarget<'_>>, Error> {
        let other =
            FloatMode { ieee: false, dx10_clamp: false, f32_denormals: [false; 2], f64_f16_denormals: [false; 2] };
        let modes: [FloatMode; 3] =
            [FloatMode::default(), other, FloatMode { f32_denormals: [false; 2], ..FloatMode::default() }];
        let conventions: [CallingConvention; 3] =
            [CallingConvention::Function, CallingConvention::Kernel, CallingConvention::Pixel];
        let infos = conventions.into_iter().flat_map(|convention| {
            modes.map(|mode| FunctionInfo {
                convention,
                is_entry: convention.is_entry(),
                mode,
                ..FunctionInfo::default()
            })
        });
        infos.map(|info| Ok(self.choice.subtarget(&self.tables, &info)?)).collect()
    }

    /// The rules for one opcode or intrinsic, as MIR or LLVM IR spells it. It is an error if there is no such thing.
    pub fn rules_for(&self, name: &str) -> Result<Vec<RuleInfo>, Error> {
        let tables = &self.tables;
        let Some(opcode) = tables.opcode(name) else {
            let hint = suggestion(name, tables.opcodes.iter().map(|def| tables.name(def.spelling)));
            return Err(Error::UnknownOpcode(format!("there is no opcode or intrinsic `{name}`{hint}")));
        };
        let choices = tables[opcode].choices.of(&tables.choices).iter().map(|choice| Opcode(choice.value as u16));
        let names: Vec<&str> = choices.chain([opcode]).map(|opcode| tables.spelling(opcode)).collect();
        let mut rules = self.rules()?;
        rules.retain(|rule| rule.matches.iter().any(|matched| names.contains(&matched.as_str())));
        Ok(rules)
    }

    /// Every rule, in the order that each stage tries them.
    pub fn rules(&self) -> Result<Vec<RuleInfo>, Error> {
        let (tables, targets): (&Tables, Vec<Subtarget<'_>>) = (&self.tables, self.subtargets()?);
        let mut entries: Vec<Vec<(Opcode, &Entry)>> = vec![Vec::new(); tables.rules.len()];
        for (opcode, stage) in
            (0..tables.opcodes.len() as u16).flat_map(|opcode| Stage::ALL.map(|stage| (Opcode(opcode), stage)))
        {
            tables
                .entries_of(opcode, stage)
                .iter()
                .for_each(|entry| entries[usize::from(entry.rule.0)].push((opcode, entry)));
        }
        let names = |opcodes: IndexSet<Opcode>| -> Vec<String> {
            opcodes.into_iter().map(|opcode| tables.spelling(opcode).to_owned()).collect()
        };
        let describe = |(rule, own): (&crate::tables::RuleDef, Vec<(Opcode, &Entry)>)| {
            let steps = own.iter().flat_map(|(_, entry)| tables.steps(entry.emit));
            let needs = own
                .first()
                .map(|(_, entry)| entry.needs)
                .filter(|first| own.iter().all(|(_, entry)| entry.needs == *first))
                .unwrap_or_default();
            RuleInfo {
                name: tables.name(rule.name).to_owned(),
                place: tables.place_name(rule.at),
                stage: rule.stage(),
                matches: names(own.iter().map(|pair| pair.0).collect()),
                builds: names(
                    steps
                        .filter_map(|step| if let Step::Build { opcode, .. } = step { Some(opcode) } else { None })
                        .collect(),
                ),
                needs: describe_condition(tables, needs),
                is_available: !rule.is_disabled.get()
                    && own.iter().any(|(_, entry)| targets.iter().any(|target| target.has(entry.needs))),
            }
        };
        Ok(tables.rules.iter().zip(entries).map(describe).collect())
    }

    /// Every machine instruction, by name, with the classes that its operands have on the selector's GPU.
    pub fn instruction_table(&self) -> Result<Vec<InstructionInfo>, Error> {
        let tables: &Tables = &self.tables;
        let target = self.choice.subtarget(tables, &FunctionInfo::default())?;
        let operand = |declared: &OperandDef| {
            let name = tables.name(tables[declared.name]);
            match declared.role().class() {
                Some(class) => format!("{name}:{}", tables.name(tables[target.class(class)].name)),
                None => name.to_owned(),
            }
        };
        let rows = tables.opcodes.iter().zip(tables.opcode_places.iter()).skip(1);
        let machine = rows.filter(|(def, _)| def.form() == Form::Machine && !def.spelling.is_empty());
        let mut table: Vec<InstructionInfo> = machine
            .map(|(def, place)| {
                let (results, inputs) = def.operands.of(&tables.operands).split_at(def.results.into());
                InstructionInfo {
                    name: tables.name(def.spelling).to_owned(),
                    place: tables.place_name(*place),
                    results: results.iter().map(operand).collect(),
                    inputs: inputs.iter().map(operand).collect(),
                    needs: describe_condition(tables, def.needs),
                    is_available: target.has(def.needs),
                }
            })
            .collect();
        table.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(table)
    }

    /// The classes that values get on the selector's GPU. The first row that fits counts.
    pub fn class_table(&self) -> Result<Vec<ClassInfo>, Error> {
        let (tables, target): (&Tables, Subtarget<'_>) =
            (&self.tables, self.choice.subtarget(&self.tables, &FunctionInfo::default())?);
        let describe = |row: &ClassRow| ClassInfo {
            bank: Bank::ALL[usize::from(row.bank) % Bank::ALL.len()],
            types: match tables[row.kind].test.get() {
                TypeTest::Between(Measure::Bits, least, most) if least == most => format!("{most} bits"),
                TypeTest::Between(Measure::Bits, least, most) => format!("{least} to {most} bits"),
                _ => tables.name(tables[row.kind].name).to_owned(),
            },
            class: tables.name(tables[target.class(row.class)].name).to_owned(),
        };
        let mut rows: Vec<ClassInfo> =
            tables.class_rows.iter().filter(|row| target.has(row.needs)).map(describe).collect();
        rows.sort_by_key(|row| row.bank as u8);
        Ok(rows)
    }
}
