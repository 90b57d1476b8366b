//! The remarks of `-pass-remarks-analysis=kernel-resource-usage`: llc's lines, and then what limits the occupancy.

use crate::driver::remark::{Remark, RemarkKind};
use crate::emit::{KernelInfo, OccupancyLimit};
use crate::tables::Stage;
use crate::tables::builtin::setting;
use crate::target::Subtarget;

pub const PASS: &str = "kernel-resource-usage";

fn limit_text(kernel: &KernelInfo) -> String {
    match kernel.occupancy_limit {
        OccupancyLimit::Hardware => "the hardware".to_owned(),
        OccupancyLimit::Attribute => "`amdgpu-waves-per-eu`".to_owned(),
        OccupancyLimit::GroupSize => "the size of its work-groups".to_owned(),
        OccupancyLimit::Lds => "LDS".to_owned(),
        OccupancyLimit::Sgprs { excess } => format!("SGPRs; {excess} fewer would gain a wave"),
        OccupancyLimit::Vgprs { excess } if kernel.agprs > 0 => {
            format!("VGPRs and AGPRs; {excess} fewer would gain a wave")
        }
        OccupancyLimit::Vgprs { excess } => format!("VGPRs; {excess} fewer would gain a wave"),
    }
}

pub fn remarks(kernel: &KernelInfo, target: &Subtarget<'_>) -> Vec<Remark> {
    let has_agprs = target.setting(setting::AGPR_COUNT) > 0;
    let lines = [
        ("FunctionName", format!("Function Name: {}", kernel.name)),
        ("NumSGPR", format!("    TotalSGPRs: {}", kernel.sgprs)),
        ("NumVGPR", format!("    VGPRs: {}", kernel.vgprs)),
        ("NumAGPR", format!("    AGPRs: {}", kernel.agprs)),
        ("ScratchSize", format!("    ScratchSize [bytes/lane]: {}", kernel.scratch_bytes)),
        ("DynamicStack", format!("    Dynamic Stack: {}", if kernel.has_dynamic_stack { "True" } else { "False" })),
        ("Occupancy", format!("    Occupancy [waves/SIMD]: {}", kernel.occupancy)),
        ("SGPRSpill", format!("    SGPRs Spill: {}", kernel.spilled_sgprs)),
        ("VGPRSpill", format!("    VGPRs Spill: {}", kernel.spilled_vgprs)),
        ("BytesLDS", format!("    LDS Size [bytes/block]: {}", kernel.lds_bytes)),
        ("OccupancyLimit", format!("    Occupancy is limited by: {}", limit_text(kernel))),
    ];
    let remark = |(name, message)| Remark {
        pass: PASS,
        ..Remark::plain(RemarkKind::Analysis, Stage::BackEnd, name, &kernel.name, target.gpu, message)
    };
    lines.into_iter().filter(|(name, _)| has_agprs || *name != "NumAGPR").map(remark).collect()
}
