//! A function's way through the stages, for `wavesel explain`.

mod pressure;

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

pub use pressure::Pressure;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Cause, Cfg, Dependence, Divergence, causes_of_divergence};
use crate::driver::input::Input;
use crate::driver::options::{Error, Options};
use crate::driver::remark::Remark;
use crate::driver::selector::{Selection, Selector};
use crate::emit::syntax::{Names, write_inst};
use crate::engine::Event;
use crate::front::Need;
use crate::front::llvm::Purpose;
use crate::mir::text::print::{inst_text, operand_text};
use crate::mir::{Function, InstId, VReg};
use crate::tables::Tables;
use crate::tables::builtin::{constant, op, set};
use crate::target::Subtarget;

/// An instruction or a block's label.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line {
    /// As MIR.
    pub text: String,
    /// The line of the input that it comes from; 0 for a label, and for code that no line asks for.
    pub origin: u32,
    /// The virtual registers that it defines, such as `%5`.
    pub defines: Vec<String>,
    /// What is live before it, in the last snapshot, if registers have been allocated by then.
    pub pressure: Option<Pressure>,
    /// Set in the same snapshot, for an instruction that does none of the program's own work.
    pub overhead: Option<Overhead>,
    /// In the same snapshot, the instruction as assembly, if it has an encoding.
    pub assembly: Option<String>,
}

/// Why code has an instruction that its source did not ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Overhead {
    /// It saves a register to the stack or to a lane, or restores it.
    Spill,
    /// It is part of a loop that serves lanes with different values one after another.
    Waterfall,
    /// It waits for memory.
    Wait,
}

/// A line of the input.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InputLine {
    /// Without its indentation.
    pub text: String,
    /// `file:line:column` in the program's source, if there is debug information.
    pub source_location: Option<String>,
}

/// A function between two passes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Snapshot {
    /// `input`, or the name of the pass that has just run.
    pub name: &'static str,
    /// The code.
    pub lines: Vec<Line>,
}

/// How much of an instruction a chain shows. A phi may have any number of inputs, and be in any number of chains.
const SHOWN_LETTERS: usize = 200;
/// How many steps a brief chain has before it skips to the source.
const BRIEF_STEPS: usize = 3;

/// A divergent register of the input.
#[derive(Clone, Debug)]
struct Link {
    /// Its instruction, with its place.
    definition: String,
    cause: Cause,
}

/// What each stage made of one function.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Explanation {
    /// The name of the function.
    pub function: String,
    /// The GPU that it is for.
    pub gpu: String,
    /// The lines that its instructions and remarks come from, by their numbers.
    pub input: BTreeMap<u32, InputLine>,
    /// The generic MIR that the input is or has become, and then the result of each pass up to one that failed.
    pub stages: Vec<Snapshot>,
    /// Every rule applied, cost and failure, ordered by the input's lines.
    pub remarks: Vec<Remark>,
    registers: FxHashMap<String, VReg>,
    links: FxHashMap<VReg, Link>,
}

impl Explanation {
    /// The shortest chain from a register of the input, such as `%5`, back to a source of divergence.
    ///
    /// It is empty if the register is uniform.
    pub fn why_divergent(&self, register: &str) -> Vec<String> {
        self.chain(register, usize::MAX)
    }

    /// As `why_divergent`, but skips from the first few steps to the source, so that it suits a whole function.
    pub fn why_divergent_briefly(&self, register: &str) -> Vec<String> {
        self.chain(register, BRIEF_STEPS)
    }

    fn chain(&self, register: &str, most_steps: usize) -> Vec<String> {
        let Some(mut link) = self.registers.get(register).map(|reg| &self.links[reg]) else { return Vec::new() };
        let mut chain = vec![link.definition.clone()];
        while let Cause { next, dependence, source, distance: distance @ 1.. } = link.cause {
            let skips = chain.len() >= most_steps && distance > 1;
            let how = match dependence {
                _ if skips => &format!("it depends, in {distance} steps, on "),
                Dependence::Input => "it reads ",
                Dependence::LoopExit => "it reads a value of a loop that lanes leave at different times, by ",
                Dependence::Branch => "lanes meet here that parted at a branch on ",
            };
            link = &self.links[if skips { &source } else { &next }];
            chain.push(format!("{how}{}", link.definition));
        }
        if let Some(last) = chain.last_mut() {
            *last += ", which differs between lanes";
        }
        chain
    }
}

fn snapshot(name: &'static str, function: &Function, tables: &Tables) -> Snapshot {
    let line = |inst: &InstId| Line {
        text: inst_text(function, tables, *inst),
        origin: function[*inst].line,
        defines: function
            .results(*inst)
            .iter()
            .filter_map(|result| result.reg())
            .map(|reg| operand_text(function, tables, reg.into()))
            .collect(),
        pressure: None,
        overhead: None,
        assembly: None,
    };
    let blocks = function.layout.iter().enumerate().map(|(position, block)| {
        [Line {
            text: format!("bb.{position}:"),
            origin: 0,
            defines: Vec::new(),
            pressure: None,
            overhead: None,
            assembly: None,
        }]
        .into_iter()
        .chain(function[*block].insts.iter().map(line))
    });
    Snapshot { name, lines: blocks.flatten().collect() }
}

/// Tells overhead from the program's own instructions.
struct Overheads {
    before_allocation: FxHashSet<InstId>,
    waterfall_lines: FxHashSet<u32>,
}

impl Overheads {
    fn of(&self, function: &Function, tables: &Tables, inst: InstId) -> Option<Overhead> {
        let opcode = function[inst].opcode;
        let is_private = function.memory_of(inst).iter().any(|memory| constant::PRIVATE_SPACE == memory.space.into());
        let may_spill = is_private || matches!(opcode, op::V_READLANE_B32 | op::V_WRITELANE_B32);
        if may_spill && !self.before_allocation.contains(&inst) {
            Some(Overhead::Spill)
        } else if tables.sets_of(opcode).intersects(set::COUNTER_WAITS) {
            Some(Overhead::Wait)
        } else {
            self.waterfall_lines.contains(&function[inst].line).then_some(Overhead::Waterfall)
        }
    }

    /// `snapshot` is that of the allocated `function`.
    fn annotate(&self, snapshot: &mut Snapshot, function: &Function, target: &Subtarget<'_>) {
        let (mut lines, mut pressures) = (snapshot.lines.iter_mut(), pressure::pressures(function).into_iter());
        for &block in &function.layout {
            let _label = lines.next();
            for (&inst, line) in function[block].insts.iter().zip(&mut lines) {
                (line.pressure, line.overhead) = (pressures.next(), self.of(function, target.tables, inst));
                line.assembly = assembly(function, target, inst);
            }
        }
    }
}

fn assembly(function: &Function, target: &Subtarget<'_>, inst: InstId) -> Option<String> {
    let symbol = |key: &str, out: &mut String| out.push_str(key.trim_start_matches('@'));
    let mut text = String::new();
    write_inst(Names { function, label: "bb.", symbol: &symbol }, target, inst, &mut text).ok()?;
    Some(text).filter(|text| !text.is_empty())
}

fn input_lines(input: &Input<'_>, explanation: &Explanation) -> BTreeMap<u32, InputLine> {
    let origins = explanation.stages.iter().flat_map(|stage| &stage.lines).map(|line| line.origin);
    let numbers: BTreeSet<u32> = origins.chain(explanation.remarks.iter().map(|remark| remark.line)).collect();
    let line = |number: u32| {
        let (text, _) = input.line(number)?;
        Some((number, InputLine { text: text.trim().to_owned(), source_location: input.source_location(text) }))
    };
    numbers.into_iter().filter_map(line).collect()
}

fn links(function: &Function, tables: &Tables, cfg: &Cfg, divergence: &Divergence) -> FxHashMap<VReg, Link> {
    let causes = causes_of_divergence(function, tables, cfg, divergence);
    let mut links = FxHashMap::default();
    for inst in function.all_insts() {
        let definition = LazyCell::new(|| {
            let mut text = inst_text(function, tables, inst);
            if let Some((end, _)) = text.char_indices().nth(SHOWN_LETTERS) {
                text.replace_range(end.., "...");
            }
            format!("`{text}` (line {})", function[inst].line)
        });
        for reg in function.all_operands(inst).iter().filter_map(|operand| operand.defined_reg()) {
            links.extend(causes[reg.index()].map(|cause| (reg, Link { definition: definition.clone(), cause })));
        }
    }
    links
}

impl Selector {
    /// Takes the functions of a file, or the `only` one named, through the passes, and keeps each step.
    pub fn explain(&self, name: &str, text: &str, only: Option<&str>) -> Result<Vec<Explanation>, Error> {
        let recorder =
            Selector { options: Options { remark_on_success: true, ..self.options.clone() }, ..self.clone() };
        let (input, mut explanations) = (recorder.open(name, text, Purpose::Selection, Need::Speed)?, Vec::new());
        for index in 0..input.function_count() {
            let (function, cfg) = self.read_function(&input, index)?;
            if only.is_none_or(|wanted| function.name == wanted) {
                let translated = input.events.get(&function.info.symbol).map_or(&[][..], Vec::as_slice);
                let mut explanation = recorder.follow(function, &cfg, translated)?;
                explanation.input = input_lines(&input, &explanation);
                input.locate(&mut explanation.remarks);
                explanations.push(explanation);
            }
        }
        Ok(explanations)
    }

    /// `translated` tells what the front end has done to the function.
    fn follow(&self, mut function: Function, cfg: &Cfg, translated: &[Event]) -> Result<Explanation, Error> {
        let target = self.subtarget(&function)?;
        let divergence = Divergence::analyze(&mut function, &target, cfg);
        let links = links(&function, &self.tables, cfg, &divergence);
        let registers = links.keys().map(|reg| (operand_text(&function, &self.tables, (*reg).into()), *reg)).collect();
        let mut stages = vec![snapshot("input", &function, &self.tables)];
        let reporter = self.reporter(&function, &target);
        let mut remarks: Vec<Remark> = translated.iter().map(|event| reporter.event(event.clone())).collect();
        let mut before_allocation = FxHashSet::default();
        for pass in &self.options.passes {
            let Selection { function: next, remarks: own, .. } = self.run(&function, Cfg::new(&function), &[*pass])?;
            remarks.extend(own);
            if next.progress.failed {
                break;
            }
            if next.progress.allocated && !function.progress.allocated {
                before_allocation.extend(function.insts.keys());
            }
            function = next;
            stages.push(snapshot(pass.name(), &function, &self.tables));
        }
        remarks.sort_by_key(|remark| remark.line);
        if let Some(last) = stages.last_mut().filter(|_| function.progress.allocated) {
            let waterfalls = remarks.iter().filter(|remark| remark.name == "waterfall");
            let waterfall_lines = waterfalls.map(|remark| remark.line).collect();
            Overheads { before_allocation, waterfall_lines }.annotate(last, &function, &target);
        }
        let (gpu, input) = (target.gpu.to_owned(), BTreeMap::new());
        Ok(Explanation { function: function.name, gpu, input, stages, remarks, registers, links })
    }
}
