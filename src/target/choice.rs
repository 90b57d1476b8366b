//! From `-mcpu`, `-mattr` and a function's attributes to the conditions that rules test.

use std::sync::OnceLock;

use crate::mir::module::{FunctionFlags, Module};
use crate::mir::{CallingConvention, FunctionInfo};
use crate::tables::builtin::condition;
use crate::tables::source::suggestion;
use crate::tables::{ConditionId, GpuDef, Tables};
use crate::target::{Conditions, Subtarget};

/// What the options say of the target. A function's own attributes come first.
#[derive(Clone, Debug, Default)]
pub struct TargetChoice {
    pub triple: Option<String>,
    /// For a module that has none either.
    pub default_triple: &'static str,
    pub gpu: Option<String>,
    pub features: String,
    pub optimize: bool,
    /// The back end follows selection, and not llc.
    pub has_back_end: bool,
    pub code_object_version: Option<u32>,
    /// The first few that differ. A module's functions are nearly always given one of a few sets.
    pub derivations: [OnceLock<Derivation>; 6],
}

#[derive(Clone, Debug)]
pub struct Derivation {
    /// The GPU's features and the circumstances.
    given: Conditions,
    /// The function's own list.
    features: String,
    /// With the lists of features, and all that follows.
    holds: Conditions,
}

/// The message for a name that no GPU or feature has.
#[derive(Debug)]
pub struct UnknownGpu(pub String);

impl Tables {
    pub(crate) fn gpu(&self, name: &str) -> Result<&GpuDef, UnknownGpu> {
        let names = || self.gpus.iter().map(|gpu| self.name(gpu.name));
        // An overlay's GPU comes after a built-in one of its name.
        self.gpus.iter().rfind(|gpu| self.name(gpu.name) == name).ok_or_else(|| {
            UnknownGpu(match self.unsupported_gpus.iter().any(|known| self.name(*known) == name) {
                true => format!("wavesel does not support `{name}`; compile for it with llc"),
                false => format!("there is no GPU `{name}`{}", suggestion(name, names())),
            })
        })
    }

    /// An overlay may have a feature of its own with a built-in one's spelling.
    fn features_spelled(&self, name: &str) -> impl Iterator<Item = ConditionId> {
        let first = self.features.partition_point(|feature| self.name(feature.spelling) < name);
        self.features[first..].iter().take_while(move |it| self.name(it.spelling) == name).map(|feature| feature.id)
    }

    /// Refuses a list for `-mattr` that names something other than a feature.
    pub(crate) fn check_features(&self, list: &str) -> Result<(), UnknownGpu> {
        let Some((name, _)) = feature_requests(list).find(|(name, _)| self.features_spelled(name).next().is_none())
        else {
            return Ok(());
        };
        let known = self.features.iter().map(|feature| self.name(feature.spelling));
        Err(UnknownGpu(format!("there is no feature `{name}`{}", suggestion(name, known))))
    }
}

/// The name in each `+name` or `-name` of a list, and whether it is switched on.
fn feature_requests(list: &str) -> impl Iterator<Item = (&str, bool)> {
    let requests = list.split(',').map(str::trim).filter(|request| !request.is_empty());
    requests.map(|request| (request.trim_start_matches(['+', '-']), !request.starts_with('-')))
}

/// After LLVM 22, a triple may name the GPU: `amdgpu11.00` is gfx1100, and `amdgpu11` is gfx11-generic.
fn gpu_of_triple(triple: &str) -> Option<String> {
    let version = triple.split('-').next()?.strip_prefix("amdgpu").filter(|version| !version.is_empty())?;
    Some(match version.split_once('.') {
        Some((major, model)) if model.len() == 2 => format!("gfx{major}{model}"),
        Some((major, minor)) => format!("gfx{major}-{minor}-generic"),
        None => format!("gfx{version}-generic"),
    })
}

impl TargetChoice {
    fn triple_of<'a>(&'a self, module: &'a Module) -> &'a str {
        self.triple
            .as_deref()
            .or(module.triple.as_deref())
            .filter(|triple| !triple.is_empty())
            .unwrap_or(self.default_triple)
    }

    /// The triple as llc 22 spells it.
    pub fn triple_for_llc(&self, module: &Module) -> String {
        format!("amdgcn-{}", self.triple_of(module).split_once('-').map_or("-", |(_, rest)| rest))
    }

    pub fn version_of(&self, module: &Module) -> u32 {
        module.code_object_version.or(self.code_object_version).unwrap_or(6)
    }

    /// Whether the function or the options ask for a feature, or against it.
    pub fn request(&self, info: &FunctionInfo, feature: &str) -> Option<bool> {
        let requests = feature_requests(info.attributes.features()).chain(feature_requests(&self.features));
        requests.filter(|(name, _)| *name == feature).map(|(_, is_on)| is_on).last()
    }

    pub fn subtarget<'a>(&self, tables: &'a Tables, info: &FunctionInfo) -> Result<Subtarget<'a>, UnknownGpu> {
        let triple = self.triple_of(&info.module);
        let system =
            triple.split('-').skip(1).find(|part| ["amdhsa", "amdpal", "mesa3d"].contains(part)).unwrap_or_default();
        let implied = gpu_of_triple(triple);
        let named =
            info.attributes.gpu().or(self.gpu.as_deref()).filter(|name| !name.is_empty()).or(implied.as_deref());
        let gpu = tables.gpu(named.unwrap_or(if system == "amdhsa" { "generic-hsa" } else { "generic" }))?;
        let mut given = Conditions::NONE;
        gpu.features.of(&tables.lists).iter().for_each(|feature| given.set(ConditionId(*feature), true));
        let is_true = |name: &str| -> bool { info.attributes.switch(name) == Some(true) };
        let version = self.version_of(&info.module);
        for (circumstance, holds) in [
            (condition::IS_HSA, system == "amdhsa"),
            (condition::IS_PAL, system == "amdpal"),
            (condition::IS_MESA, system == "mesa3d"),
            (condition::PREFERS_FLAT, system == "amdhsa"),
            (condition::UNALIGNED_ACCESS_MODE, system == "amdhsa"),
            (condition::TRAP_HANDLER, system == "amdhsa"),
            (condition::CODE_OBJECT5_UP, version >= 5),
            (condition::OPTIMIZING, self.optimize && !info.attributes.flags.contains(FunctionFlags::OPTIMIZE_NONE)),
            (condition::OWN_BACK_END, self.has_back_end),
            (condition::IS_KERNEL, info.convention == CallingConvention::Kernel),
            (condition::IS_ENTRY, info.is_entry),
            (condition::OWNS_LDS, info.is_entry || info.convention.owns_lds()),
            (condition::IS_SHADER, info.convention.is_shader()),
            (condition::IS_PIXEL_SHADER, info.convention == CallingConvention::Pixel),
            (condition::SINGLE_LANE, info.max_group_size(None) == 1),
            (condition::IEEE_MODE, info.mode.ieee),
            (condition::DX10_CLAMP, info.mode.dx10_clamp),
            (condition::F32_DENORMALS, info.mode.f32_denormals != [false; 2]),
            (condition::F16_F64_DENORMALS, info.mode.f64_f16_denormals != [false; 2]),
            (condition::DYNAMIC_F32_DENORMALS, info.attributes.f32_denormals().is_dynamic()),
            (condition::DYNAMIC_F16_F64_DENORMALS, info.attributes.f64_f16_denormals().is_dynamic()),
            (condition::NO_NANS_ANYWHERE, is_true("no-nans-fp-math")),
            (condition::NO_SIGNED_ZEROS_ANYWHERE, is_true("no-signed-zeros-fp-math")),
        ] {
            given.set(circumstance, holds);
        }
        let own = info.attributes.features();
        let derive = || {
            let mut holds = given.clone();
            // A newer producer may write features that LLVM 22 lacks, so unknown ones pass in a function's own list.
            for (name, is_on) in feature_requests(own).chain(feature_requests(&self.features)) {
                tables.features_spelled(name).for_each(|feature| holds.set(feature, is_on));
            }
            Derivation { given: given.clone(), features: own.to_owned(), holds: holds.with_derived(tables) }
        };
        let mut derivations = self.derivations.iter().map(|slot| slot.get_or_init(derive));
        let known = derivations.find(|known| known.given == given && known.features == own);
        let holds = known.map_or_else(|| derive().holds, |known| known.holds.clone());
        Ok(Subtarget::new(tables, tables.name(gpu.name), holds))
    }
}
