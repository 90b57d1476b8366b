//! How many waves of a kernel one SIMD can hold, and what keeps it from holding more.

use crate::mir::FunctionInfo;
use crate::tables::SettingId;
use crate::tables::builtin::{constant, setting};
use crate::target::{Budget, Subtarget};

/// What keeps a SIMD from holding one more wave of a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OccupancyLimit {
    /// It holds no more of any kernel.
    Hardware,
    /// The kernel's `amdgpu-waves-per-eu` allows no more.
    Attribute,
    /// No further work-group fits whole.
    GroupSize,
    /// The LDS is full.
    Lds,
    /// The SGPRs, of which the kernel would have to use `excess` fewer.
    #[non_exhaustive]
    Sgprs {
        /// How many are too many.
        excess: u32,
    },
    /// The VGPRs and AGPRs, of which the kernel would have to use `excess` fewer.
    #[non_exhaustive]
    Vgprs {
        /// How many are too many.
        excess: u32,
    },
}

pub struct Occupancy {
    pub waves: u32,
    pub limit: OccupancyLimit,
}

fn number(target: &Subtarget<'_>, setting: SettingId) -> u32 {
    target.setting(setting).max(1) as u32
}

/// What a function without attributes may use. Only the hardware limits its occupancy.
pub fn plain_budget(target: &Subtarget<'_>) -> Budget {
    Budget::new(&FunctionInfo::default(), target)
}

pub fn max_group_size(info: &FunctionInfo) -> u32 {
    let largest = constant::LARGEST_GROUP as u32;
    info.attributes.max_flat_group_size().filter(|size| (1..=largest).contains(size)).unwrap_or(largest)
}

/// With the best size of work-group that the kernel allows.
pub fn waves_in_groups(info: &FunctionInfo, lds_bytes: u32, target: &Subtarget<'_>) -> u32 {
    let largest = max_group_size(info);
    let smallest = info.attributes.number("amdgpu-flat-work-group-size", 0).unwrap_or(1).clamp(1, largest);
    let simds = number(target, setting::GROUP_SIMDS);
    let slots = simds * number(target, setting::SIMD_WAVES);
    let with_group_of = |waves: u32| {
        let barriers = if waves > 1 { number(target, setting::UNIT_BARRIERS) } else { slots };
        let groups = (slots / waves).min(barriers).min(number(target, setting::UNIT_LDS_BYTES) / lds_bytes.max(1));
        (groups * waves).div_ceil(simds)
    };
    let wave_counts = smallest.div_ceil(target.wave_size())..=largest.div_ceil(target.wave_size());
    wave_counts.map(with_group_of).max().unwrap_or(1)
}

/// The VGPRs to declare. A kernel keeps further waves off its SIMD by claiming registers that it does not use.
pub fn declared_vgprs(info: &FunctionInfo, used: u32, addressable: u32, target: &Subtarget<'_>) -> u32 {
    let plain = plain_budget(target);
    let most = Budget::new(info, target).most_waves;
    if most >= plain.most_waves || info.attributes.number("amdgpu-waves-per-eu", 1) != Some(most) {
        return used;
    }
    let claimed = (plain.vgprs_for(most + 1) + 1).min(addressable);
    if plain.waves_with(claimed) >= most { used.max(claimed) } else { used }
}

/// The registers that a wave of a kernel has, in all.
pub struct WaveRegisters {
    pub sgprs: u32,
    pub used_vgprs: u32,
    pub declared_vgprs: u32,
}

impl Occupancy {
    pub fn of(info: &FunctionInfo, registers: &WaveRegisters, target: &Subtarget<'_>) -> Occupancy {
        let &WaveRegisters { sgprs, used_vgprs, declared_vgprs } = registers;
        let plain = plain_budget(target);
        let simd_sgprs = target.setting(setting::SIMD_SGPRS) as u32;
        let by_sgprs = (simd_sgprs > 0).then(|| {
            let waves = simd_sgprs / sgprs.max(1);
            let excess = sgprs.saturating_sub(simd_sgprs / (waves + 1));
            Occupancy { waves, limit: OccupancyLimit::Sgprs { excess } }
        });
        let by_vgprs = {
            let waves = plain.waves_with(used_vgprs);
            let excess = used_vgprs.saturating_sub(plain.vgprs_for(waves + 1));
            Occupancy { waves, limit: OccupancyLimit::Vgprs { excess } }
        };
        let by_attribute = (declared_vgprs > used_vgprs)
            .then(|| Occupancy { waves: plain.waves_with(declared_vgprs), limit: OccupancyLimit::Attribute });
        let by_hardware = Occupancy { waves: plain.most_waves, limit: OccupancyLimit::Hardware };
        // On a tie the first wins, so registers get the blame only if fewer of them would help.
        let others = [
            by_attribute,
            Some(Occupancy { waves: waves_in_groups(info, 0, target), limit: OccupancyLimit::GroupSize }),
            Some(Occupancy { waves: waves_in_groups(info, info.lds_bytes, target), limit: OccupancyLimit::Lds }),
            Some(by_vgprs),
            by_sgprs,
        ];
        others
            .into_iter()
            .flatten()
            .fold(by_hardware, |least, next| if next.waves < least.waves { next } else { least })
    }
}
