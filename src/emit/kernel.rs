//! What a runtime must know to launch a kernel. The descriptor, the metadata and the library's callers all get it from here.

use super::descriptor::{Descriptor, InitialRegisters};
use super::names::object_name;
use super::occupancy::{self, Occupancy, OccupancyLimit, WaveRegisters};
use super::resources::{Member, Usage};
use crate::mir::module::{Datum, Linkage, Module, Parameter};
use crate::mir::{FunctionInfo, SpecialArgument};
use crate::tables::HiddenArgument;
use crate::tables::builtin::{condition, constant, setting};
use crate::target::{Subtarget, abi};

/// A kernel of a code object.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KernelInfo {
    /// The symbol of its code. That of its descriptor has `.kd` added.
    pub name: String,
    /// Its own arguments in their order, and then the hidden ones that the runtime must fill in.
    pub arguments: Vec<ArgumentInfo>,
    /// The size of the buffer that holds the arguments.
    pub kernarg_bytes: u32,
    /// The alignment that the arguments need. HSA also asks for at least 16.
    pub kernarg_align: u32,
    /// The lanes of a wave.
    pub wave_size: u32,
    /// The most work-items that a group may have.
    pub max_group_size: u32,
    /// The SGPRs that it and its callees use, with `vcc` and the other special ones.
    pub sgprs: u32,
    /// The VGPRs that it and its callees use.
    pub vgprs: u32,
    /// The AGPRs that it and its callees use.
    pub agprs: u32,
    /// How many SGPRs its own code spills to the lanes of VGPRs.
    pub spilled_sgprs: u32,
    /// How many VGPRs its own code spills to scratch.
    pub spilled_vgprs: u32,
    /// The LDS of a work-group, without what the launch adds.
    pub lds_bytes: u32,
    /// The scratch of a work-item.
    pub scratch_bytes: u32,
    /// Whether it may need more scratch than that: for recursion, an unknown callee or a dynamic `alloca`.
    pub has_dynamic_stack: bool,
    /// The size of its own machine code.
    pub code_bytes: u32,
    /// How many of its waves a SIMD holds, with the best size of work-group and no dynamic LDS.
    pub occupancy: u32,
    /// Why it holds no more.
    pub occupancy_limit: OccupancyLimit,
}

/// A value in a kernel's buffer of arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ArgumentInfo {
    /// Empty if it has none.
    pub name: String,
    /// The metadata's `.value_kind`, such as `by_value`, `global_buffer` or `hidden_block_count_x`.
    pub kind: String,
    /// From the start of the buffer.
    pub offset: u32,
    /// Its size.
    pub bytes: u32,
}

pub struct Kernel<'a> {
    pub facts: KernelInfo,
    pub member: Member<'a>,
    pub descriptor: Descriptor<'a>,
    /// The size of its share of the VGPR file, which on some GPUs holds the AGPRs too.
    pub total_vgprs: u32,
}

/// What the whole module says of its kernels' hidden arguments.
#[derive(Clone, Copy)]
pub struct ModuleTraits {
    has_printf: bool,
    has_dynamic_lds: bool,
}

impl ModuleTraits {
    pub fn of(module: &Module) -> ModuleTraits {
        let mut lds = module.globals.values().filter(|global| i64::from(global.space) == constant::LOCAL_SPACE);
        ModuleTraits {
            has_printf: module.named_metadata.contains_key("llvm.printf.fmts"),
            has_dynamic_lds: lds.any(|global| global.bytes() == 0 && global.linkage == Linkage::External),
        }
    }
}

/// One of OpenCL's lists with a string for each argument, such as `kernel_arg_type`. Empty if there is none.
pub fn argument_note(info: &FunctionInfo, list: &str, index: usize) -> String {
    let declaration = info.module.global(&info.symbol).and_then(|global| global.declaration());
    match declaration.and_then(|declaration| declaration.metadata.get(list)?.get(index)) {
        Some(Datum::String(bytes)) => String::from_utf8_lossy(bytes).into_owned(),
        _ => String::new(),
    }
}

/// The address space, if the argument is one pointer.
pub fn pointer_space(parameter: &Parameter) -> Option<i64> {
    parameter.value.leaves.first().filter(|_| parameter.is_kernarg_pointer())?.ty.space().map(i64::from)
}

fn value_kind(info: &FunctionInfo, index: usize, parameter: &Parameter) -> &'static str {
    let base_type = argument_note(info, "kernel_arg_base_type", index);
    let is_image = ["image1d_", "image2d_", "image3d_"].iter().any(|start| base_type.starts_with(start));
    match (base_type.as_str(), pointer_space(parameter)) {
        _ if argument_note(info, "kernel_arg_type_qual", index).contains("pipe") => "pipe",
        (name, _) if is_image && name.ends_with("_t") => "image",
        ("sampler_t", _) => "sampler",
        ("queue_t", _) => "queue",
        (_, Some(constant::LOCAL_SPACE)) => "dynamic_shared_pointer",
        (_, Some(_)) => "global_buffer",
        (_, None) => "by_value",
    }
}

struct KernargSegment {
    arguments: Vec<ArgumentInfo>,
    bytes: u32,
    align: u32,
}

impl KernargSegment {
    fn of(info: &FunctionInfo, traits: ModuleTraits, target: &Subtarget<'_>) -> Result<KernargSegment, String> {
        let too_large = || format!("the arguments of `{}` fill 2 GiB or more", info.symbol);
        let layout = abi::KernargLayout::new(&info.signature, target).ok_or_else(too_large)?;
        // A MIR file without IR has only its header.
        let own_bytes = i32::try_from(layout.bytes.max(info.kernarg_bytes)).map_err(|_| too_large())? as u32;
        let mut segment = KernargSegment { arguments: Vec::new(), bytes: own_bytes, align: 4 };
        for (index, (parameter, offset)) in info.signature.parameters.iter().zip(layout.offsets).enumerate() {
            let noted = Some(argument_note(info, "kernel_arg_name", index)).filter(|name| !name.is_empty());
            segment.align = segment.align.max(parameter.kernarg_layout().align as u32);
            segment.arguments.push(ArgumentInfo {
                name: noted.unwrap_or_else(|| parameter.name.clone()),
                kind: value_kind(info, index, parameter).to_owned(),
                offset: offset as u32,
                bytes: parameter.kernarg_layout().bytes as u32,
            });
        }
        let stated = info.attributes.number("amdgpu-implicitarg-num-bytes", 0);
        let hidden_bytes = stated.unwrap_or(constant::HIDDEN_ARGUMENT_BYTES as u32);
        if hidden_bytes > 0 && !SpecialArgument::ImplicitArgPtr.is_ruled_out_by(&info.attributes) {
            segment.add_hidden(info, hidden_bytes, traits, target).ok_or_else(too_large)?;
        }
        segment.bytes = segment.bytes.next_multiple_of(4);
        Ok(segment)
    }

    fn add_hidden(
        &mut self,
        info: &FunctionInfo,
        bytes: u32,
        traits: ModuleTraits,
        target: &Subtarget<'_>,
    ) -> Option<()> {
        let tables = target.tables;
        let align = target.setting(setting::IMPLICIT_ARGUMENT_ALIGN).max(1) as u32;
        let start = self.bytes.next_multiple_of(align);
        self.bytes = start.checked_add(bytes).filter(|end| i32::try_from(*end).is_ok())?;
        self.align = self.align.max(align);
        let takes_lds = info.signature.parameters.iter().any(|one| pointer_space(one) == Some(constant::LOCAL_SPACE));
        let is_wanted = |row: &&HiddenArgument| {
            u32::from(row.offset) + u32::from(row.bytes) <= bytes
                && info.attributes.get(tables.name(row.unless)).is_none()
                && (!row.is_for_printf.get() || traits.has_printf)
                && (!row.is_for_dynamic_lds.get() || traits.has_dynamic_lds || takes_lds)
        };
        self.arguments.extend(tables.hidden_arguments.iter().filter(is_wanted).map(|row| ArgumentInfo {
            name: String::new(),
            kind: tables.name(row.value_kind).to_owned(),
            offset: start + u32::from(row.offset),
            bytes: row.bytes.into(),
        }));
        Some(())
    }
}

/// A function of another object may use all that one without attributes may.
fn allow_for_outside_calls(usage: &mut Usage, info: &FunctionInfo, target: &Subtarget<'_>) {
    let budget = occupancy::plain_budget(target);
    let may_use_agprs = info.attributes.number("amdgpu-agpr-alloc", 0) != Some(0);
    match budget.unified.filter(|_| may_use_agprs) {
        // llc gives each kind half of the file. More than the whole would keep the largest work-group from starting.
        Some(total) => {
            usage.vgprs = usage.vgprs.max(total / 2);
            let first_agpr = usage.vgprs.next_multiple_of(constant::FIRST_AGPR_ALIGN as u32);
            usage.agprs = usage.agprs.max(total.saturating_sub(first_agpr));
        }
        None => {
            usage.vgprs = usage.vgprs.max(budget.vgprs);
            usage.agprs = usage.agprs.max(if may_use_agprs { budget.agprs } else { 0 });
        }
    }
    usage.sgprs = usage.sgprs.max(budget.sgprs);
    (usage.uses_vcc, usage.uses_flat_scratch) = (true, true);
}

fn special_sgprs(usage: &Usage, target: &Subtarget<'_>) -> u32 {
    let with_vcc = if usage.uses_vcc { constant::SPECIAL_SGPRS_WITH_VCC } else { 0 };
    let with_flat = if usage.uses_flat_scratch { target.setting(setting::SPECIAL_SGPRS_WITH_FLAT_SCRATCH) } else { 0 };
    target.setting(setting::LEAST_SPECIAL_SGPRS).max(with_vcc).max(with_flat) as u32
}

fn check_limits(info: &FunctionInfo, usage: &Usage, target: &Subtarget<'_>) -> Result<(), String> {
    let lane_scratch = target.setting(setting::WAVE_SCRATCH_BYTES) / i64::from(target.wave_size());
    let limits: [(&str, u64, i64); 5] = [
        ("SGPRs", usage.sgprs.into(), target.setting(setting::SGPR_COUNT)),
        ("VGPRs", usage.vgprs.into(), constant::VGPR_COUNT),
        ("AGPRs", usage.agprs.into(), target.setting(setting::AGPR_COUNT)),
        ("bytes of LDS", info.lds_bytes.into(), target.setting(setting::GROUP_LDS_BYTES)),
        ("bytes of scratch for each work-item", usage.stack_bytes, lane_scratch),
    ];
    match limits.into_iter().find(|(_, needed, most)| *needed > *most as u64) {
        Some((what, needed, most)) => {
            Err(format!("the kernel `{}` needs {needed} {what}, and {} allows {most}", info.symbol, target.gpu))
        }
        None => Ok(()),
    }
}

impl<'a> Kernel<'a> {
    /// `usage` covers its callees.
    pub fn new(
        member: Member<'a>,
        mut usage: Usage,
        code_bytes: u32,
        traits: ModuleTraits,
    ) -> Result<Kernel<'a>, String> {
        let Member { info, target, .. } = member;
        if usage.calls_outside {
            allow_for_outside_calls(&mut usage, info, target);
        }
        let has_scratch = usage.stack_bytes > 0 || usage.has_dynamic_stack;
        let inputs = InitialRegisters::of(info, has_scratch, target)
            .map_err(|cause| format!("the kernel `{}` {cause}", info.symbol))?;
        usage.uses_flat_scratch |= inputs.arguments.get(SpecialArgument::FlatScratchInit).is_some();
        // The hardware fills them whether or not the code reads them.
        usage.sgprs = usage.sgprs.max(inputs.sgprs);
        usage.vgprs = usage.vgprs.max(inputs.vgprs);
        check_limits(info, &usage, target)?;

        let is_unified = target.has(condition::UNIFIED_VGPR_FILE);
        let total_vgprs = match is_unified && usage.agprs > 0 {
            true => usage.vgprs.next_multiple_of(constant::FIRST_AGPR_ALIGN as u32) + usage.agprs,
            false => usage.vgprs.max(usage.agprs),
        };
        let addressable = constant::VGPR_COUNT + if is_unified { target.setting(setting::AGPR_COUNT) } else { 0 };
        let registers = WaveRegisters {
            sgprs: usage.sgprs + special_sgprs(&usage, target),
            used_vgprs: total_vgprs,
            declared_vgprs: occupancy::declared_vgprs(info, total_vgprs, addressable as u32, target),
        };
        let segment = KernargSegment::of(info, traits, target)?;
        let occupancy = Occupancy::of(info, &registers, target);
        let facts = KernelInfo {
            name: object_name(&info.symbol)?,
            arguments: segment.arguments,
            kernarg_bytes: segment.bytes,
            kernarg_align: segment.align,
            wave_size: target.wave_size(),
            max_group_size: occupancy::max_group_size(info),
            sgprs: registers.sgprs,
            vgprs: usage.vgprs,
            agprs: usage.agprs,
            spilled_sgprs: info.registers.spilled_sgprs,
            spilled_vgprs: info.registers.spilled_vgprs,
            lds_bytes: info.lds_bytes,
            scratch_bytes: usage.stack_bytes as u32,
            has_dynamic_stack: usage.has_dynamic_stack,
            code_bytes,
            occupancy: occupancy.waves,
            occupancy_limit: occupancy.limit,
        };
        let descriptor = Descriptor::new(member, &facts, &usage, &inputs, registers.declared_vgprs);
        Ok(Kernel { facts, member, descriptor, total_vgprs })
    }
}
