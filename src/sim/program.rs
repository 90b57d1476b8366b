//! Functions, prepared for running: how each register is stored and what each instruction does.

use std::cell::OnceCell;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use slotmap::SecondaryMap;

use super::counters::Counting;
use super::semantics::{self, Action};
use super::stage::Stage;
use super::symbols::Symbols;
use super::{Ran, Stop};
use crate::analysis::Cfg;
use crate::emit::launch::KernelImage;
use crate::mir::module::Global;
use crate::mir::{Function, InstId, Operand, RegInfo, VReg};
use crate::tables::builtin::{constant, op, operand, property};
use crate::tables::{Bank, ClassId, Opcode, PhysReg, RegFile, Tables};
use crate::target::Subtarget;

/// A function, and the GPU that it is for.
pub struct TargetFunction<'a> {
    pub function: &'a Function,
    pub target: Subtarget<'a>,
}

impl TargetFunction<'_> {
    /// Whether a dispatch may give the kernel more LDS than its variables take.
    pub fn has_dynamic_lds(&self) -> bool {
        let (info, is_local) = (&self.function.info, |space: u32| i64::from(space) == constant::LOCAL_SPACE);
        let is_dynamic = |global: &Global| is_local(global.space) && global.bytes() == 0;
        let mut leaves = info.signature.parameters.iter().flat_map(|parameter| parameter.value.leaves.iter());
        info.module.globals.values().any(is_dynamic) || leaves.any(|leaf| leaf.ty.space().is_some_and(is_local))
    }
}

/// The function that a run starts in, and those that it can call.
pub struct Code<'a> {
    pub entry: TargetFunction<'a>,
    pub callees: Vec<TargetFunction<'a>>,
    /// What launches the entry function, if that is a final kernel.
    pub image: Option<KernelImage>,
}

impl Code<'_> {
    pub fn has_inline_assembly(&self) -> bool {
        let functions = self.callees.iter().chain([&self.entry]).map(|own| own.function);
        functions.flat_map(|function| function.insts.values()).any(|inst| inst.opcode == op::INLINEASM)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// A value for each lane, written under `exec`.
    Lanes,
    Scalar,
    /// One scalar, whose bits generic instructions see as the lanes' values.
    Mask,
}

#[derive(Clone, Copy, Debug)]
pub struct RegLayout {
    pub storage: Storage,
    pub bits: u32,
}

/// What the instructions of one name do.
pub struct Behaviour {
    pub action: Action,
    pub counting: Counting,
}

/// How many registers of each file the code needs.
#[derive(Clone, Copy, Debug, Default)]
pub struct RegisterCounts {
    pub sgprs: u32,
    pub vgprs: u32,
    pub agprs: u32,
}

pub struct Program<'a> {
    pub function: &'a Function,
    pub target: &'a Subtarget<'a>,
    pub cfg: Cfg,
    pub stage: Stage,
    pub register_counts: RegisterCounts,
    /// By register.
    pub regs: Vec<RegLayout>,
    /// By register, if the run is to test the uniformity analysis: whether that calls it uniform.
    pub claimed_uniform: Vec<bool>,
    behaviours: Vec<Behaviour>,
    behaviour_numbers: SecondaryMap<InstId, usize>,
}

struct Callee<'a> {
    code: &'a TargetFunction<'a>,
    /// Made by the first call, so that a function which is never called need not be one that can run.
    program: OnceCell<Ran<Program<'a>>>,
}

/// All that a run can execute.
pub struct Executable<'a> {
    pub entry: Program<'a>,
    pub symbols: &'a Symbols<'a>,
    /// Whether its branches have not been structurized, so that the lanes of a wave may each take their own path.
    pub is_unstructured: bool,
    /// Whether a check may stand in for a callee that is not at hand.
    pub stands_in: bool,
    /// Whether a check may stand in for inline assembly, as it does in the other function too.
    pub stands_in_for_assembly: bool,
    /// By address.
    callees: FxHashMap<u64, Callee<'a>>,
}

pub fn name_of<'a>(function: &'a Function, tables: &'a Tables, inst: InstId) -> &'a str {
    match (function[inst].opcode, function.inputs(inst).first()) {
        (opcode, Some(Operand::Text(name))) if tables.is(opcode, property::CALLS_INTRINSIC) => {
            function.text(*name).trim_start_matches("intrinsic(@").trim_end_matches(')')
        }
        (opcode, _) if function.text(function[inst].spelling).is_empty() => tables.spelling(opcode),
        _ => function.text(function[inst].spelling),
    }
}

fn layout_of(info: &RegInfo, target: &Subtarget<'_>) -> RegLayout {
    let class_bits = if info.class == ClassId::NONE { 0 } else { target.tables[info.class].bits.into() };
    let bits = info.ty.bits().max(class_bits);
    match info.bank {
        Bank::Vcc if !info.ty.is_none() => RegLayout { storage: Storage::Mask, bits: target.wave_size() },
        Bank::Sgpr | Bank::Vcc => RegLayout { storage: Storage::Scalar, bits },
        _ => RegLayout { storage: Storage::Lanes, bits },
    }
}

fn count_registers(function: &Function) -> RegisterCounts {
    let (mut counts, mut special_sgprs) = (RegisterCounts::default(), 0);
    for reg in function.all_insts().flat_map(|inst| function.all_operands(inst)).filter_map(|operand| operand.phys()) {
        let end = reg.index() + reg.bits().div_ceil(32);
        match reg.file {
            RegFile::Sgpr => counts.sgprs = counts.sgprs.max(end),
            RegFile::Vgpr => counts.vgprs = counts.vgprs.max(end),
            RegFile::Agpr => counts.agprs = counts.agprs.max(end),
            // On gfx9 a wave's SGPRs end with `flat_scratch`, `xnack_mask` and `vcc`.
            _ if reg.overlaps(PhysReg::VCC) => special_sgprs = special_sgprs.max(2),
            _ if reg.overlaps(PhysReg::FLAT_SCRATCH) && reg.bits() == 32 => special_sgprs = 6,
            _ => {}
        }
    }
    RegisterCounts { sgprs: counts.sgprs + special_sgprs, ..counts }
}

impl<'a> Program<'a> {
    fn new(TargetFunction { function, target }: &'a TargetFunction<'a>) -> Ran<Program<'a>> {
        let mut behaviours: IndexMap<&str, Behaviour> = IndexMap::new();
        let mut behaviour_numbers = SecondaryMap::new();
        for inst in function.all_insts() {
            let name = name_of(function, target.tables, inst);
            let number = match behaviours.get_index_of(name) {
                Some(known) => known,
                None => {
                    let opcode = function[inst].opcode;
                    let has_row = opcode != op::OPAQUE && !target.tables.is(opcode, property::CALLS_INTRINSIC);
                    let action = semantics::decode(name, has_row).ok_or_else(|| Stop::Unknown(name.to_owned()))?;
                    behaviours.insert_full(name, Behaviour { action, counting: Counting::of(name) }).0
                }
            };
            behaviour_numbers.insert(inst, number);
        }
        let mut program = Program {
            function,
            target,
            cfg: Cfg::new(function),
            stage: Stage::of(function),
            register_counts: count_registers(function),
            regs: function.regs.iter().map(|info| layout_of(info, target)).collect(),
            claimed_uniform: Vec::new(),
            behaviours: behaviours.into_values().collect(),
            behaviour_numbers,
        };
        program.find_saved_masks();
        Ok(program)
    }

    pub fn behaviour(&self, inst: InstId) -> &Behaviour {
        &self.behaviours[self.behaviour_numbers[inst]]
    }

    /// A saved `exec` belongs to the wave even before it has a bank.
    fn find_saved_masks(&mut self) {
        let (function, tables) = (self.function, self.target.tables);
        let operands = |inst: InstId| tables.operands_of(function[inst].opcode).iter().zip(function.all_operands(inst));
        let masking = function.all_insts().filter(|inst| tables.is(function[*inst].opcode, property::CHANGES_EXEC));
        let mut masks: Vec<VReg> = masking
            .flat_map(operands)
            .filter(|(declared, _)| [operand::MASK, operand::SAVED].contains(&declared.name))
            .filter_map(|(_, operand)| operand.reg())
            .collect();
        let passes_on = |opcode: Opcode| opcode == op::COPY || tables.is(opcode, property::PHI);
        let mut seen = vec![false; function.regs.len()];
        while let Some(mask) = masks.pop() {
            if std::mem::replace(&mut seen[mask.index()], true) {
                continue;
            }
            if function[mask].bank == Bank::None {
                self.regs[mask.index()].storage = Storage::Scalar;
            }
            if let Some(def) = function.def_of(mask).filter(|def| passes_on(function[*def].opcode)) {
                masks.extend(function.inputs(def).iter().filter_map(|input| input.reg()));
            }
        }
    }
}

impl<'a> Executable<'a> {
    pub fn new(code: &'a Code<'a>, symbols: &'a Symbols<'a>) -> Ran<Executable<'a>> {
        let callee = |code: &'a TargetFunction<'a>| {
            (symbols.address(&code.function.info.symbol), Callee { code, program: OnceCell::new() })
        };
        let callees = code.callees.iter().map(callee).collect();
        Ok(Executable {
            entry: Program::new(&code.entry)?,
            symbols,
            is_unstructured: false,
            stands_in: false,
            stands_in_for_assembly: true,
            callees,
        })
    }

    /// The function at an address, if its code is at hand.
    pub fn callee(&self, address: u64) -> Ran<Option<&Program<'a>>> {
        let Some(Callee { code, program }) = self.callees.get(&address) else { return Ok(None) };
        if code.function.progress.failed || code.function.refused.is_some() {
            return Err(Stop::FailedCallee(code.function.name.clone()));
        }
        program.get_or_init(|| Program::new(code)).as_ref().map(Some).map_err(Stop::clone)
    }
}
