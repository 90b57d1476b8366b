//! The registers that a function may use, and what they cost in occupancy.

use super::Subtarget;
use crate::mir::FunctionInfo;
use crate::tables::builtin::{condition, constant, setting};

/// An attribute that asks for fewer than these gets these, which leave room for any instruction that is not a matrix's.
const FEWEST_SGPRS: u32 = 24;
const FEWEST_VGPRS: u32 = 12;

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// Without `vcc`.
    pub sgprs: u32,
    pub vgprs: u32,
    pub agprs: u32,
    /// The most VGPRs and AGPRs together, where they share a file.
    pub unified: Option<u32>,
    /// The occupancy below which a work-group does not fit, or the attributes are not met.
    pub least_waves: u32,
    pub most_waves: u32,
    simd_vgprs: u32,
    granule: u32,
}

impl Budget {
    pub fn new(info: &FunctionInfo, target: &Subtarget<'_>) -> Budget {
        let value = |setting| target.setting(setting) as u32;
        let attribute = |name, position| info.attributes.number(name, position).filter(|number| *number > 0);
        let simd_waves = value(setting::SIMD_WAVES);
        let group_waves = info.attributes.max_flat_group_size().unwrap_or(info.max_group_size(None));
        let group_waves = group_waves.div_ceil(target.wave_size()).div_ceil(value(setting::GROUP_SIMDS));
        let least_waves = group_waves.max(attribute("amdgpu-waves-per-eu", 0).unwrap_or(1)).min(simd_waves);
        let most_waves = attribute("amdgpu-waves-per-eu", 1).unwrap_or(simd_waves).clamp(least_waves, simd_waves);
        let (simd_vgprs, granule) = (value(setting::SIMD_VGPRS), value(setting::VGPR_GRANULE));
        let mut budget =
            Budget { sgprs: 0, vgprs: 0, agprs: 0, unified: None, least_waves, most_waves, simd_vgprs, granule };

        let asked = |name, fewest: u32| attribute(name, 0).map_or(u32::MAX, |number| number.max(fewest));
        let is_unified = target.has(condition::UNIFIED_VGPR_FILE);
        // In a unified file, the attribute allows as many AGPRs again.
        let asked_vgprs = asked("amdgpu-num-vgpr", FEWEST_VGPRS);
        let total = budget.vgprs_for(least_waves).min(asked_vgprs.saturating_mul(1 + u32::from(is_unified)));
        budget.sgprs = value(setting::SGPR_COUNT).min(asked("amdgpu-num-sgpr", FEWEST_SGPRS));
        budget.vgprs = total.min(asked_vgprs).min(constant::VGPR_COUNT as u32);
        budget.agprs = total.min(value(setting::AGPR_COUNT));
        budget.unified = is_unified.then_some(total);
        budget
    }

    /// The most VGPRs, with the AGPRs of a unified file, with which a SIMD holds this many waves.
    pub fn vgprs_for(&self, waves: u32) -> u32 {
        self.simd_vgprs / waves.clamp(1, self.most_waves) / self.granule * self.granule
    }

    /// How many waves a SIMD holds if each has this many.
    pub fn waves_with(&self, vgprs: u32) -> u32 {
        (self.simd_vgprs / vgprs.max(1).next_multiple_of(self.granule)).clamp(1, self.most_waves)
    }
}
