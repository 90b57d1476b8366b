// What an HSA code object says of its kernels, from "Code Object V3 and Above" in LLVM's AMDGPU usage guide.

//===-- The GPUs that have a back end ---------------------------------------===//

def : ObjectTarget<"gfx900", 0x2c>;
def : ObjectTarget<"gfx902", 0x2d>;
def : ObjectTarget<"gfx904", 0x2e>;
def : ObjectTarget<"gfx906", 0x2f>;
def : ObjectTarget<"gfx908", 0x30>;
def : ObjectTarget<"gfx909", 0x31>;
def : ObjectTarget<"gfx90a", 0x3f>;
def : ObjectTarget<"gfx90c", 0x32>;
def : ObjectTarget<"gfx942", 0x4c>;
def : ObjectTarget<"gfx950", 0x4f>;
def : ObjectTarget<"gfx1030", 0x36>;
def : ObjectTarget<"gfx1031", 0x37>;
def : ObjectTarget<"gfx1032", 0x38>;
def : ObjectTarget<"gfx1033", 0x39>;
def : ObjectTarget<"gfx1034", 0x3e>;
def : ObjectTarget<"gfx1035", 0x3d>;
def : ObjectTarget<"gfx1036", 0x45>;
def : ObjectTarget<"gfx1100", 0x41>;
def : ObjectTarget<"gfx1101", 0x46>;
def : ObjectTarget<"gfx1102", 0x47>;
def : ObjectTarget<"gfx1103", 0x44>;
def : ObjectTarget<"gfx1150", 0x43>;
def : ObjectTarget<"gfx1151", 0x4a>;
def : ObjectTarget<"gfx1152", 0x55>;
def : ObjectTarget<"gfx1153", 0x58>;
def : ObjectTarget<"gfx1200", 0x48>;
def : ObjectTarget<"gfx1201", 0x4e>;
def : ObjectTarget<"gfx9-generic", 0x51, generic_version = 1>;
def : ObjectTarget<"gfx9-4-generic", 0x5f, generic_version = 1>;
def : ObjectTarget<"gfx10-3-generic", 0x53, generic_version = 1>;
def : ObjectTarget<"gfx11-generic", 0x54, generic_version = 1>;
def : ObjectTarget<"gfx12-generic", 0x59, generic_version = 1>;

//===-- Limits --------------------------------------------------------------===//

def largest_group : Constant<1024>;
def most_user_sgprs : Constant<16>;
def group_lds_bytes : Setting<[When<Gfx950Insts, 163840>], 65536>;
// The scratch of a whole wave, as COMPUTE_TMPRING_SIZE can state it.
def wave_scratch_bytes : Setting<[When<Gfx12Up, 0x3ffff00>, When<Gfx11Up, 0x7fff00>], 0x7ffc00>;

// The work-groups on one unit share its LDS and its barriers. In WGP mode, that is two compute units.
def WgpMode : AllOf<[Gfx10Up, Not<CuMode>]>;
def unit_lds_bytes : Setting<[When<Gfx950Insts, 163840>, When<WgpMode, 131072>], 65536>;
def unit_barriers : Setting<[When<WgpMode, 32>], 16>;
// 0 where each wave has SGPRs of its own.
def simd_sgprs : Setting<[When<Gfx10Up, 0>], 800>;

// How many SGPRs a wave has after its numbered ones: in any case, and at least if it uses `vcc` or `flat_scratch`.
def least_special_sgprs : Setting<[When<Gfx10Up, 0>, When<ArchitectedFlatScratch, 6>, When<Xnack, 4>], 0>;
def special_sgprs_with_vcc : Constant<2>;
def special_sgprs_with_flat_scratch : Setting<[When<Gfx10Up, 0>], 6>;

//===-- The code's section --------------------------------------------------===//

def kernel_align : Constant<256>;
// `s_nop 0`, between functions.
def code_filler : Constant<0xbf800000>;
// The GPU fetches past the last instruction, so whole cache lines of `s_code_end` or `s_nop` follow it.
def instruction_line_bytes : Setting<[When<Gfx11Up, 128>], 64>;
def code_end_lines : Setting<[When<Gfx90aInsts, 16>, When<Gfx10Up, 3>], 0>;
def code_end_filler : Setting<[When<Gfx10Up, 0xbf9f0000>], code_filler.Value>;

//===-- The kernel descriptor -----------------------------------------------===//

// The descriptor counts registers in blocks, which may be smaller than those that a wave is given.
def descriptor_vgpr_block : Setting<[When<AnyOf<[Gfx90aInsts, Wave32]>, 8>], 4>;
def descriptor_sgpr_block : Constant<8>;
// In a unified file, the AGPRs start at a multiple of this.
def first_agpr_align : Constant<4>;

defvar rsrc3 = 44;
defvar rsrc1 = 48;
defvar rsrc2 = 52;
defvar code_properties = 56;

def : DescriptorField<"group_segment_fixed_size", 0, 0, 32>;
def : DescriptorField<"private_segment_fixed_size", 4, 0, 32>;
def : DescriptorField<"kernarg_size", 8, 0, 32>;

def : DescriptorField<"user_sgpr_count", rsrc2, 1, 5>;
def : DescriptorField<"user_sgpr_private_segment_buffer", code_properties, 0, 1, [SetsUpScratch]>;
def : DescriptorField<"user_sgpr_dispatch_ptr", code_properties, 1, 1>;
def : DescriptorField<"user_sgpr_queue_ptr", code_properties, 2, 1>;
def : DescriptorField<"user_sgpr_kernarg_segment_ptr", code_properties, 3, 1>;
def : DescriptorField<"user_sgpr_dispatch_id", code_properties, 4, 1>;
def : DescriptorField<"user_sgpr_flat_scratch_init", code_properties, 5, 1, [SetsUpScratch]>;
def : DescriptorField<"wavefront_size32", code_properties, 10, 1, [Gfx10Up]>;
def : DescriptorField<"uses_dynamic_stack", code_properties, 11, 1>;
def : DescriptorField<"enable_private_segment", rsrc2, 0, 1, [ArchitectedFlatScratch]>;
def : DescriptorField<"system_sgpr_private_segment_wavefront_offset", rsrc2, 0, 1, [SetsUpScratch]>;
def : DescriptorField<"system_sgpr_workgroup_id_x", rsrc2, 7, 1>;
def : DescriptorField<"system_sgpr_workgroup_id_y", rsrc2, 8, 1>;
def : DescriptorField<"system_sgpr_workgroup_id_z", rsrc2, 9, 1>;
def : DescriptorField<"system_vgpr_workitem_id", rsrc2, 11, 2>;

// The assembler derives the counts of blocks from these.
def : DescriptorDirective<"next_free_vgpr">;
def : DescriptorDirective<"next_free_sgpr">;
def : DescriptorDirective<"accum_offset", [Gfx90aInsts]>;
def : DescriptorDirective<"reserve_vcc">;
def : DescriptorDirective<"reserve_flat_scratch", [SetsUpScratch]>;
def : DescriptorBits<"granulated_workitem_vgpr_count", rsrc1, 0, 6>;
def : DescriptorBits<"granulated_wavefront_sgpr_count", rsrc1, 6, 4, [BeforeGfx10]>;
def : DescriptorBits<"granulated_accum_offset", rsrc3, 0, 6, [Gfx90aInsts]>;

def : DescriptorField<"float_denorm_mode_32", rsrc1, 16, 2>;
def : DescriptorField<"float_denorm_mode_16_64", rsrc1, 18, 2>;
def : DescriptorField<"dx10_clamp", rsrc1, 21, 1, [BeforeGfx12]>;
def : DescriptorField<"ieee_mode", rsrc1, 23, 1, [BeforeGfx12]>;
def : DescriptorField<"tg_split", rsrc3, 16, 1, [Gfx90aInsts, TgSplit], value = 1>;
def : DescriptorField<"workgroup_processor_mode", rsrc1, 29, 1, [Gfx10Up]>;
def : DescriptorField<"memory_ordered", rsrc1, 30, 1, [Gfx10Up], value = 1>;
def : DescriptorField<"forward_progress", rsrc1, 31, 1, [Gfx10Up], value = 1>;
def : DescriptorField<"inst_pref_size", rsrc3, 4, 6, [Gfx11Up, BeforeGfx12]>;
def : DescriptorField<"inst_pref_size", rsrc3, 4, 8, [Gfx12Up]>;

//===-- What the runtime puts after a kernel's own arguments ----------------===//

def hidden_argument_bytes : Constant<256>;
def HasWgpChoice : AllOf<[Gfx10Up]>;

def : HiddenArgument<"hidden_block_count_x", 0, 4>;
def : HiddenArgument<"hidden_block_count_y", 4, 4>;
def : HiddenArgument<"hidden_block_count_z", 8, 4>;
def : HiddenArgument<"hidden_group_size_x", 12, 2>;
def : HiddenArgument<"hidden_group_size_y", 14, 2>;
def : HiddenArgument<"hidden_group_size_z", 16, 2>;
def : HiddenArgument<"hidden_remainder_x", 18, 2>;
def : HiddenArgument<"hidden_remainder_y", 20, 2>;
def : HiddenArgument<"hidden_remainder_z", 22, 2>;
def : HiddenArgument<"hidden_global_offset_x", 40, 8>;
def : HiddenArgument<"hidden_global_offset_y", 48, 8>;
def : HiddenArgument<"hidden_global_offset_z", 56, 8>;
def : HiddenArgument<"hidden_grid_dims", 64, 2>;
def : HiddenArgument<"hidden_printf_buffer", 72, 8> { let IsForPrintf = 1; }
def : HiddenArgument<"hidden_hostcall_buffer", 80, 8, "amdgpu-no-hostcall-ptr">;
def : HiddenArgument<"hidden_multigrid_sync_arg", 88, 8, "amdgpu-no-multigrid-sync-arg">;
def : HiddenArgument<"hidden_heap_v1", 96, 8, "amdgpu-no-heap-ptr">;
def : HiddenArgument<"hidden_default_queue", 104, 8, "amdgpu-no-default-queue">;
def : HiddenArgument<"hidden_completion_action", 112, 8, "amdgpu-no-completion-action">;
def : HiddenArgument<"hidden_dynamic_lds_size", 120, 4> { let IsForDynamicLds = 1; }
def : HiddenArgument<"hidden_queue_ptr", 200, 8, "amdgpu-no-queue-ptr">;
