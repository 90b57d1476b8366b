//! The registers that a callable function must give back as it found them.
//!
//! Those are the ones that its convention preserves, and the inactive lanes of every VGPR. VGPRs and AGPRs go to the
//! stack. SGPRs go to the lanes of a spare VGPR, which in turn is saved in all lanes.

use super::Pointers;
use crate::engine::Refusal;
use crate::mir::{Function, Operand, RegisterMask};
use crate::tables::builtin::{constant, op, setting};
use crate::tables::{PhysReg, RegFile};
use crate::target::{Budget, Subtarget};

const FILES: [RegFile; 3] = [RegFile::Sgpr, RegFile::Vgpr, RegFile::Agpr];
const FILE_SIZE: usize = constant::VGPR_COUNT as usize;

/// A set of single SGPRs, VGPRs and AGPRs.
struct Dwords([[bool; FILE_SIZE]; FILES.len()]);

impl Dwords {
    fn new() -> Dwords {
        Dwords([[false; FILE_SIZE]; FILES.len()])
    }

    fn set(&mut self, reg: PhysReg, is_member: bool) {
        if let Some(file) = self.0.get_mut(reg.file as usize) {
            let dwords = file.iter_mut().skip(reg.index() as usize).take(reg.bits().div_ceil(32) as usize);
            dwords.for_each(|dword| *dword = is_member);
        }
    }

    fn contains(&self, reg: PhysReg) -> bool {
        self.0[reg.file as usize][reg.index() as usize]
    }
}

fn registers(file: RegFile, count: u32) -> impl DoubleEndedIterator<Item = PhysReg> {
    (0..count).map(move |index| PhysReg::new(file, index, 1))
}

/// The VGPRs whose lanes could hold saved SGPRs throughout the function.
fn spare_vgprs<'a>(
    function: &Function,
    pointers: Pointers,
    named: &'a Dwords,
    count: u32,
) -> impl DoubleEndedIterator<Item = PhysReg> + use<'a> {
    let has_calls = function.info.frame.has_calls;
    registers(RegFile::Vgpr, count)
        .filter(move |reg| !named.contains(*reg) && (!has_calls || pointers.preserved.preserves(*reg)))
}

fn named_registers(function: &Function) -> Dwords {
    let mut named = Dwords::new();
    let operands = function.insts.values().flat_map(|inst| inst.operands.of(&function.operands));
    operands.filter_map(|operand| operand.phys()).for_each(|reg| named.set(reg, true));
    named
}

/// Keeps the allocator from the last few VGPRs, so that some are spare whatever it does.
pub fn reserve_lanes(function: &mut Function, pointers: Pointers, target: &Subtarget<'_>) {
    let sgprs = registers(RegFile::Sgpr, target.setting(setting::SGPR_COUNT) as u32);
    let most_saved = sgprs.filter(|reg| pointers.preserved.preserves(*reg)).count() + 1;
    let named = named_registers(function);
    let spare = spare_vgprs(function, pointers, &named, Budget::new(&function.info, target).vgprs);
    function.info.registers.reserved.extend(spare.rev().take(most_saved.div_ceil(target.wave_size() as usize)));
}

pub struct SavedRegisters {
    /// Saved in their inactive lanes: the function's caller expects nothing of the others.
    pub inactive_lanes: Vec<PhysReg>,
    pub all_lanes: Vec<PhysReg>,
    pub active_lanes: Vec<PhysReg>,
    pub sgprs: Vec<SavedSgpr>,
}

pub struct SavedSgpr {
    pub reg: PhysReg,
    pub vgpr: PhysReg,
    pub lane: u32,
}

impl SavedRegisters {
    pub fn of(function: &Function, pointers: Pointers, target: &Subtarget<'_>) -> Result<SavedRegisters, Refusal> {
        let changed = changed_registers(function, pointers);
        let preserved = |file: RegFile| {
            registers(file, FILE_SIZE as u32).filter(|reg| changed.contains(*reg) && pointers.preserved.preserves(*reg))
        };
        let own_pointers = pointers.frame.into_iter().chain(pointers.base);
        let sgprs: Vec<PhysReg> = preserved(RegFile::Sgpr).chain(own_pointers).collect();

        let wave_size = target.wave_size() as usize;
        let mut whole_wave = Dwords::new();
        function.info.registers.whole_wave_vgprs.iter().for_each(|reg| whole_wave.set(*reg, true));
        let mut saved_sgprs = Vec::with_capacity(sgprs.len());
        if !sgprs.is_empty() {
            let named = named_registers(function);
            let mut spare = spare_vgprs(function, pointers, &named, FILE_SIZE as u32);
            for group in sgprs.chunks(wave_size) {
                let vgpr = spare.next().ok_or_else(|| Refusal::of_function("no VGPR is left to save its SGPRs in"))?;
                whole_wave.set(vgpr, true);
                saved_sgprs.extend((0..).zip(group).map(|(lane, &reg)| SavedSgpr { reg, vgpr, lane }));
            }
        }

        let (all_lanes, inactive_lanes) = registers(RegFile::Vgpr, FILE_SIZE as u32)
            .filter(|reg| whole_wave.contains(*reg))
            .partition(|reg| pointers.preserved.preserves(*reg));
        let ordinary = preserved(RegFile::Vgpr).filter(|reg| !whole_wave.contains(*reg));
        let active_lanes = ordinary.chain(preserved(RegFile::Agpr)).collect();
        Ok(SavedRegisters { inactive_lanes, all_lanes, active_lanes, sgprs: saved_sgprs })
    }

    pub fn stack_bytes(&self) -> u32 {
        4 * (self.inactive_lanes.len() + self.all_lanes.len() + self.active_lanes.len()) as u32
    }
}

/// What the function or its callees may change, apart from its results and its pointers.
fn changed_registers(function: &Function, pointers: Pointers) -> Dwords {
    let mut changed = Dwords::new();
    let mut foreign_masks: Vec<RegisterMask> = Vec::new();
    for operand in function.insts.values().flat_map(|inst| inst.operands.of(&function.operands)) {
        match *operand {
            Operand::Phys { reg, .. } if operand.is_def() => changed.set(reg, true),
            Operand::Mask(mask) if mask != pointers.preserved && !foreign_masks.contains(&mask) => {
                foreign_masks.push(mask)
            }
            _ => {}
        }
    }
    for mask in foreign_masks {
        let all = FILES.into_iter().flat_map(|file| registers(file, FILE_SIZE as u32));
        all.filter(|reg| !mask.preserves(*reg)).for_each(|reg| changed.set(reg, true));
    }
    let returns = function.insts.values().filter(|inst| inst.opcode == op::SI_RETURN);
    let results = returns.flat_map(|inst| inst.operands.of(&function.operands)).filter_map(|result| result.phys());
    for reg in results.chain([pointers.stack]).chain(pointers.frame).chain(pointers.base) {
        changed.set(reg, false);
    }
    changed
}
