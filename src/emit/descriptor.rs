//! The kernel descriptor: the 64 bytes from which the hardware sets up each wave.
//!
//! The rows of `code_objects.td` say which fields a GPU has and where they lie. Here are their values, by name.

use super::kernel::KernelInfo;
use super::resources::{Member, Usage};
use crate::mir::{FunctionInfo, SpecialArgument, SpecialArguments};
use crate::tables::builtin::{condition, constant, setting};
use crate::tables::{DESCRIPTOR_BYTES, DescriptorField, RegFile, Tables};
use crate::target::{Subtarget, abi};

/// Where the descriptor has the distance from its own start to the kernel's code.
pub const ENTRY_OFFSET_FIELD: u64 = 16;

const WORK_GROUP_IDS: [SpecialArgument; 3] =
    [SpecialArgument::WorkGroupIdX, SpecialArgument::WorkGroupIdY, SpecialArgument::WorkGroupIdZ];

/// The registers that the hardware fills for a kernel.
pub struct InitialRegisters {
    pub arguments: SpecialArguments,
    user_sgprs: u32,
    has_scratch: bool,
    pub sgprs: u32,
    pub vgprs: u32,
}

impl InitialRegisters {
    /// A descriptor can only switch inputs on, and their order is fixed. So this fails for a header that has them elsewhere.
    pub fn of(info: &FunctionInfo, has_scratch: bool, target: &Subtarget<'_>) -> Result<InitialRegisters, String> {
        let lists_none = info.arguments.iter().next().is_none();
        let arguments = if lists_none { abi::kernel_inputs(info, target) } else { info.arguments };
        if info.preloaded_kernarg_sgprs > 0 && target.setting(setting::LEAST_INITIAL_SGPRS) == 0 {
            return Err("has preloaded arguments, for which wavesel writes no descriptor".to_owned());
        }
        let sgpr_of = |argument| arguments.register(argument).filter(|reg| reg.file == RegFile::Sgpr);
        let mut placed = vec![SpecialArgument::FirstPreloaded];
        // Those that are not where the hardware would put them stay out of `placed`.
        let mut place = |next: u32, argument: SpecialArgument| match sgpr_of(argument) {
            Some(reg) if reg.index() == next => {
                placed.push(argument);
                next + reg.bits() / 32
            }
            _ => next,
        };
        let rows = target.tables.initial_sgprs.iter().filter(|row| !row.is_system.get() && target.has(row.needs));
        let enabled = rows.filter_map(|row| SpecialArgument::numbered(row.argument.into())).fold(0, &mut place);
        // Unused ones may pad them.
        let first_id = WORK_GROUP_IDS.into_iter().find_map(sgpr_of).map(|reg| reg.index());
        let user_sgprs = first_id.unwrap_or(0).clamp(enabled, enabled.max(constant::MOST_USER_SGPRS as u32));
        let after_ids = WORK_GROUP_IDS.into_iter().fold(user_sgprs, &mut place);
        let after_offset = place(after_ids, SpecialArgument::PrivateSegmentWaveByteOffset);
        let is_stray = |argument: SpecialArgument| sgpr_of(argument).is_some() && !placed.contains(&argument);
        if let Some((_, key)) = SpecialArgument::KEYS.into_iter().find(|(argument, _)| is_stray(*argument)) {
            return Err(format!("expects `{key}` in a register where {} does not put it", target.gpu));
        }
        let id_registers = SpecialArgument::WORK_ITEM_IDS.into_iter().filter_map(|id| arguments.register(id));
        Ok(InitialRegisters {
            arguments,
            user_sgprs,
            has_scratch,
            sgprs: if has_scratch { after_offset } else { after_ids },
            vgprs: id_registers.map(|reg| reg.index() + 1).max().unwrap_or(1),
        })
    }
}

/// The fields that the kernel's GPU has, each with its value.
pub struct Descriptor<'a> {
    tables: &'a Tables,
    fields: Vec<(DescriptorField, u32)>,
}

fn blocks_less_one(count: u32, block: i64) -> u32 {
    count.max(1).div_ceil(block.max(1) as u32) - 1
}

/// Bit 0 keeps denormal inputs, and bit 1 results.
fn denormal_mode([keeps_inputs, keeps_results]: [bool; 2]) -> u32 {
    u32::from(keeps_inputs) | u32::from(keeps_results) << 1
}

impl<'a> Descriptor<'a> {
    pub fn new(
        Member { info, target, .. }: Member<'a>,
        kernel: &KernelInfo,
        usage: &Usage,
        inputs: &InitialRegisters,
        declared_vgprs: u32,
    ) -> Descriptor<'a> {
        let gets = |argument| u32::from(inputs.arguments.get(argument).is_some());
        // Where the ids have registers of their own, a header does not list them.
        let [group_x, group_y, group_z] = WORK_GROUP_IDS.map(|id| {
            let is_wanted = id == SpecialArgument::WorkGroupIdX || !id.is_ruled_out_by(&info.attributes);
            gets(id) | u32::from(target.has(condition::ARCHITECTED_SGPRS) && is_wanted)
        });
        let last_work_item_id = SpecialArgument::WORK_ITEM_IDS.into_iter().rposition(|id| gets(id) == 1).unwrap_or(0);
        let accumulator_blocks = blocks_less_one(usage.vgprs, constant::FIRST_AGPR_ALIGN);
        let line_bytes = target.setting(setting::INSTRUCTION_LINE_BYTES).max(1) as u32;
        let facts = [
            ("group_segment_fixed_size", kernel.lds_bytes),
            ("private_segment_fixed_size", kernel.scratch_bytes),
            ("kernarg_size", kernel.kernarg_bytes),
            ("user_sgpr_count", inputs.user_sgprs),
            ("user_sgpr_private_segment_buffer", gets(SpecialArgument::PrivateSegmentBuffer)),
            ("user_sgpr_dispatch_ptr", gets(SpecialArgument::DispatchPtr)),
            ("user_sgpr_queue_ptr", gets(SpecialArgument::QueuePtr)),
            ("user_sgpr_kernarg_segment_ptr", gets(SpecialArgument::KernargSegmentPtr)),
            ("user_sgpr_dispatch_id", gets(SpecialArgument::DispatchId)),
            ("user_sgpr_flat_scratch_init", gets(SpecialArgument::FlatScratchInit)),
            ("wavefront_size32", (kernel.wave_size == 32).into()),
            ("uses_dynamic_stack", kernel.has_dynamic_stack.into()),
            ("enable_private_segment", inputs.has_scratch.into()),
            ("system_sgpr_private_segment_wavefront_offset", inputs.has_scratch.into()),
            ("system_sgpr_workgroup_id_x", group_x),
            ("system_sgpr_workgroup_id_y", group_y),
            ("system_sgpr_workgroup_id_z", group_z),
            ("system_vgpr_workitem_id", last_work_item_id as u32),
            ("next_free_vgpr", declared_vgprs),
            ("next_free_sgpr", usage.sgprs),
            ("accum_offset", (accumulator_blocks + 1) * constant::FIRST_AGPR_ALIGN as u32),
            ("reserve_vcc", usage.uses_vcc.into()),
            ("reserve_flat_scratch", usage.uses_flat_scratch.into()),
            (
                "granulated_workitem_vgpr_count",
                blocks_less_one(declared_vgprs, target.setting(setting::DESCRIPTOR_VGPR_BLOCK)),
            ),
            ("granulated_wavefront_sgpr_count", blocks_less_one(kernel.sgprs, constant::DESCRIPTOR_SGPR_BLOCK)),
            ("granulated_accum_offset", accumulator_blocks),
            ("float_denorm_mode_32", denormal_mode(info.mode.f32_denormals)),
            ("float_denorm_mode_16_64", denormal_mode(info.mode.f64_f16_denormals)),
            ("dx10_clamp", info.mode.dx10_clamp.into()),
            ("ieee_mode", info.mode.ieee.into()),
            ("workgroup_processor_mode", target.has(condition::WGP_MODE).into()),
            ("inst_pref_size", kernel.code_bytes.div_ceil(line_bytes)),
        ];
        let tables = target.tables;
        let with_value = |field: &DescriptorField| {
            let fact = facts.iter().find(|(name, _)| *name == tables.name(field.name));
            let value = fact.map_or(field.value, |(_, value)| *value);
            // Only the lines to prefetch can be more than fit; the other facts have been held to their limits.
            (*field, if field.width == 0 { value } else { value.min(u32::MAX >> (32 - field.width)) })
        };
        let fields = tables.descriptor_fields.iter().filter(|field| target.has(field.needs)).map(with_value).collect();
        Descriptor { tables, fields }
    }

    /// Without the distance to the code, which takes a relocation.
    pub fn bytes(&self) -> [u8; DESCRIPTOR_BYTES] {
        let mut dwords = [0_u32; DESCRIPTOR_BYTES / 4];
        for (field, value) in self.fields.iter().filter(|(field, _)| field.width > 0) {
            dwords[usize::from(field.byte / 4)] |= value << field.shift;
        }
        bytemuck::cast(dwords.map(u32::to_le_bytes))
    }

    /// The names that follow `.amdhsa_` in assembly, with their values.
    pub fn directives(&self) -> impl Iterator<Item = (&'a str, u32)> {
        let spelled = self.fields.iter().filter(|(field, _)| field.has_directive.get());
        spelled.map(|(field, value)| (self.tables.name(field.name), *value))
    }
}
