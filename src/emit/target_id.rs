//! The one GPU that a code object is for, and what its code assumes of that GPU's modes.

use std::fmt;

use crate::mir::FunctionInfo;
use crate::tables::builtin::condition;
use crate::tables::{ConditionId, ObjectTarget};
use crate::target::{Subtarget, TargetChoice};

/// A mode that the driver sets for a whole GPU, as ELF's flags number it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mode {
    Unsupported = 0,
    Any = 1,
    Off = 2,
    On = 3,
}

struct ModeFeature {
    name: &'static str,
    condition: ConditionId,
    /// Its place in ELF's flags.
    shift: u32,
}

/// In the order in which a target id lists them.
const MODE_FEATURES: [ModeFeature; 2] = [
    ModeFeature { name: "sramecc", condition: condition::SRAM_ECC, shift: 10 },
    ModeFeature { name: "xnack", condition: condition::XNACK, shift: 8 },
];
const GENERIC_VERSION_SHIFT: u32 = 24;

#[derive(Clone, Debug)]
pub struct TargetId<'a> {
    pub gpu: &'a str,
    /// The code object's version.
    pub version: u32,
    row: ObjectTarget,
    modes: [Mode; MODE_FEATURES.len()],
}

/// The message for a target whose code llc must finish.
fn left_to_llc(cause: fmt::Arguments<'_>, triple: &str, gpu: &str) -> String {
    let flags = format!("-mtriple={triple} -mcpu={gpu}");
    format!(
        "{cause}; llc can finish the selected code:\n  \
         wavesel {flags} -stop-after=instruction-select INPUT -o selected.mir\n  \
         llc-22 {flags} -global-isel -start-after=instruction-select -filetype=obj selected.mir -o OUTPUT"
    )
}

/// Fails unless the passes of the back end know the function's GPU.
pub fn check_gpu(choice: &TargetChoice, info: &FunctionInfo, target: &Subtarget<'_>) -> Result<ObjectTarget, String> {
    let tables = target.tables;
    if let Some(row) = tables.object_targets.iter().rfind(|row| tables.name(row.gpu) == target.gpu) {
        return Ok(*row);
    }
    if target.gpu.starts_with("generic") {
        return Err("machine code is for one GPU; name it, as with `-mcpu=gfx1100`".to_owned());
    }
    let cause = format_args!("wavesel writes no machine code for {}", target.gpu);
    Err(left_to_llc(cause, &choice.triple_for_llc(&info.module), target.gpu))
}

impl<'a> TargetId<'a> {
    /// That of an object with just this function, if wavesel writes such objects.
    pub fn of(choice: &TargetChoice, info: &FunctionInfo, target: &Subtarget<'a>) -> Result<TargetId<'a>, String> {
        let row = check_gpu(choice, info, target)?;
        let version = choice.version_of(&info.module);
        let refuse = |cause| Err(left_to_llc(cause, &choice.triple_for_llc(&info.module), target.gpu));
        if !target.has(condition::IS_HSA) {
            return refuse(format_args!("wavesel writes code objects only for `-mtriple=amdgcn-amd-amdhsa`"));
        }
        if !(5..=6).contains(&version) {
            return refuse(format_args!("wavesel writes only code objects of versions 5 and 6"));
        }
        if info.convention.is_shader() {
            return Err(format!(
                "`{}` is a shader, and an HSA code object holds only kernels and functions",
                info.symbol
            ));
        }
        if row.generic_version > 0 && version < 6 {
            return Err(format!("{} needs a code object of version 6", target.gpu));
        }
        let features = target.tables.gpu(target.gpu).map_err(|unknown| unknown.0)?.features.of(&target.tables.lists);
        let modes = MODE_FEATURES.map(|feature| match choice.request(info, feature.name) {
            _ if !features.contains(&feature.condition.0) => Mode::Unsupported,
            None => Mode::Any,
            Some(false) => Mode::Off,
            Some(true) => Mode::On,
        });
        Ok(TargetId { gpu: target.gpu, version, row, modes })
    }

    /// Narrows it to what the function `symbol` assumes too.
    pub fn add(&mut self, symbol: &str, other: &TargetId<'_>) -> Result<(), String> {
        if other.gpu != self.gpu {
            return Err(format!(
                "`{symbol}` is for {} by its `target-cpu`, but the object is for {}",
                other.gpu, self.gpu
            ));
        }
        for ((mode, other), feature) in self.modes.iter_mut().zip(other.modes).zip(MODE_FEATURES) {
            if *mode == Mode::Any {
                *mode = other;
            } else if other != Mode::Any && other != *mode {
                return Err(format!(
                    "`{symbol}` needs another setting of `{}` than the rest of the object",
                    feature.name
                ));
            }
        }
        Ok(())
    }

    pub fn elf_flags(&self) -> u32 {
        let modes = self.modes.iter().zip(MODE_FEATURES).map(|(mode, feature)| (*mode as u32) << feature.shift);
        modes.sum::<u32>() | u32::from(self.row.machine) | u32::from(self.row.generic_version) << GENERIC_VERSION_SHIFT
    }

    pub fn elf_abi_version(&self) -> u8 {
        self.version as u8 - 2
    }
}

impl fmt::Display for TargetId<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "amdgcn-amd-amdhsa--{}", self.gpu)?;
        self.modes.iter().zip(MODE_FEATURES).try_for_each(|(mode, feature)| match mode {
            Mode::Unsupported | Mode::Any => Ok(()),
            Mode::Off => write!(out, ":{}-", feature.name),
            Mode::On => write!(out, ":{}+", feature.name),
        })
    }
}
