// The opcodes of images, interpolation and exports. The columns are gfx9, gfx10.3, gfx11 and gfx12.

//===-- Images ------------------------------------------------------------===//

def : Operation<image_layouts, "IMAGE_ATOMIC_ADD",         0x12, 0x11, 0x0c, 0x0c, as12 = "image_atomic_add_uint">;
def : Operation<image_layouts, "IMAGE_ATOMIC_ADD_FLT",     ____, ____, ____, 0x83>;
def : Operation<image_layouts, "IMAGE_ATOMIC_AND",         0x18, 0x18, 0x12, 0x12>;
def : Operation<image_layouts, "IMAGE_ATOMIC_CMPSWAP",     0x11, 0x10, 0x0b, 0x0b>;
def : Operation<image_layouts, "IMAGE_ATOMIC_DEC",         0x1c, 0x1c, 0x16, 0x16, as12 = "image_atomic_dec_uint">;
def : Operation<image_layouts, "IMAGE_ATOMIC_FMAX",        ____, 0x1f, ____, ____>;
def : Operation<image_layouts, "IMAGE_ATOMIC_FMIN",        ____, 0x1e, ____, ____>;
def : Operation<image_layouts, "IMAGE_ATOMIC_INC",         0x1b, 0x1b, 0x15, 0x15, as12 = "image_atomic_inc_uint">;
def : Operation<image_layouts, "IMAGE_ATOMIC_MAX_FLT",     ____, ____, ____, 0x85>;
def : Operation<image_layouts, "IMAGE_ATOMIC_MIN_FLT",     ____, ____, ____, 0x84>;
def : Operation<image_layouts, "IMAGE_ATOMIC_OR",          0x19, 0x19, 0x13, 0x13>;
def : Operation<image_layouts, "IMAGE_ATOMIC_PK_ADD_BF16", ____, ____, ____, 0x87>;
def : Operation<image_layouts, "IMAGE_ATOMIC_PK_ADD_F16",  ____, ____, ____, 0x86>;
def : Operation<image_layouts, "IMAGE_ATOMIC_SMAX",        0x16, 0x16, 0x10, 0x10, as12 = "image_atomic_max_int">;
def : Operation<image_layouts, "IMAGE_ATOMIC_SMIN",        0x14, 0x14, 0x0e, 0x0e, as12 = "image_atomic_min_int">;
def : Operation<image_layouts, "IMAGE_ATOMIC_SUB",         0x13, 0x12, 0x0d, 0x0d, as12 = "image_atomic_sub_uint">;
def : Operation<image_layouts, "IMAGE_ATOMIC_SWAP",        0x10, 0x0f, 0x0a, 0x0a>;
def : Operation<image_layouts, "IMAGE_ATOMIC_UMAX",        0x17, 0x17, 0x11, 0x11, as12 = "image_atomic_max_uint">;
def : Operation<image_layouts, "IMAGE_ATOMIC_UMIN",        0x15, 0x15, 0x0f, 0x0f, as12 = "image_atomic_min_uint">;
def : Operation<image_layouts, "IMAGE_ATOMIC_XOR",         0x1a, 0x1a, 0x14, 0x14>;
def : Operation<image_layouts, "IMAGE_GET_RESINFO",        0x0e, 0x0e, 0x17, 0x17>;
def : Operation<image_layouts, "IMAGE_LOAD",               0x00, 0x00, 0x00, 0x00>;
def : Operation<image_layouts, "IMAGE_LOAD_MIP",           0x01, 0x01, 0x01, 0x01>;
def : Operation<image_layouts, "IMAGE_MSAA_LOAD_X",        ____, 0x80, ____, ____, as10 = "image_msaa_load">;
def : Operation<image_layouts, "IMAGE_STORE",              0x08, 0x08, 0x06, 0x06>;
def : Operation<image_layouts, "IMAGE_STORE_MIP",          0x09, 0x09, 0x07, 0x07>;
let Fixed = (fixed_operands 1:$ray) in {
  def : Operation<image_layouts, "IMAGE_BVH64_INTERSECT_RAY",    ____, 0xe7, 0x1a, 0x1a>;
  def : Operation<image_layouts, "IMAGE_BVH8_INTERSECT_RAY",     ____, ____, ____, 0x81>;
  def : Operation<image_layouts, "IMAGE_BVH_DUAL_INTERSECT_RAY", ____, ____, ____, 0x80>;
  def : Operation<image_layouts, "IMAGE_BVH_INTERSECT_RAY",      ____, 0xe6, 0x19, 0x19>;
}

def : Operation<sample_layouts, "IMAGE_GATHER4",              0x40, 0x40, 0x2f, 0x2f>;
def : Operation<sample_layouts, "IMAGE_GATHER4_B",            0x45, 0x45, 0x31, 0x31>;
def : Operation<sample_layouts, "IMAGE_GATHER4_B_CL",         0x46, 0x46, 0x61, 0x61>;
def : Operation<sample_layouts, "IMAGE_GATHER4_B_CL_O",       0x56, 0x56, ____, ____>;
def : Operation<sample_layouts, "IMAGE_GATHER4_B_O",          0x55, 0x55, ____, ____>;
def : Operation<sample_layouts, "IMAGE_GATHER4_C",            0x48, 0x48, 0x33, 0x33>;
def : Operation<sample_layouts, "IMAGE_GATHER4_CL",           0x41, 0x41, 0x60, 0x60>;
def : Operation<sample_layouts, "IMAGE_GATHER4_CL_O",         0x51, 0x51, ____, ____>;
def : Operation<sample_layouts, "IMAGE_GATHER4_C_B",          0x4d, 0x4d, 0x64, 0x64>;
def : Operation<sample_layouts, "IMAGE_GATHER4_C_B_CL",       0x4e, 0x4e, 0x65, 0x65>;
def : Operation<sample_layouts, "IMAGE_GATHER4_C_B_CL_O",     0x5e, 0x5e, ____, ____>;
def : Operation<sample_layouts, "IMAGE_GATHER4_C_B_O",        0x5d, 0x5d, ____, ____>;
def : Operation<sample_layouts, "IMAGE_GATHER4_C_CL",         0x49, 0x49, 0x62, 0x62>;
def : Operation<sample_layouts, "IMAGE_GATHER4_C_CL_O",       0x59, 0x59, ____, ____>;
def : Operation<sample_layouts, "IMAGE_GATHER4_C_L",          0x4c, 0x4c, 0x63, 0x63>;
def : Operation<sample_layouts, "IMAGE_GATHER4_C_LZ",         0x4f, 0x4f, 0x34, 0x34>;
def : Operation<sample_layouts, "IMAGE_GATHER4_C_LZ_O",       0x5f, 0x5f, 0x37, 0x37>;
def : Operation<sample_layouts, "IMAGE_GATHER4_C_L_O",        0x5c, 0x5c, ____, ____>;
def : Operation<sample_layouts, "IMAGE_GATHER4_C_O",          0x58, 0x58, ____, ____>;
def : Operation<sample_layouts, "IMAGE_GATHER4_L",            0x44, 0x44, 0x30, 0x30>;
def : Operation<sample_layouts, "IMAGE_GATHER4_LZ",           0x47, 0x47, 0x32, 0x32>;
def : Operation<sample_layouts, "IMAGE_GATHER4_LZ_O",         0x57, 0x57, 0x36, 0x36>;
def : Operation<sample_layouts, "IMAGE_GATHER4_L_O",          0x54, 0x54, ____, ____>;
def : Operation<sample_layouts, "IMAGE_GATHER4_O",            0x50, 0x50, 0x35, 0x35>;
def : Operation<sample_layouts, "IMAGE_GET_LOD",              0x60, 0x60, 0x38, 0x38>;
def : Operation<sample_layouts, "IMAGE_MSAA_LOAD",            ____, ____, 0x18, 0x18>;
def : Operation<sample_layouts, "IMAGE_SAMPLE",               0x20, 0x20, 0x1b, 0x1b>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_B",             0x25, 0x25, 0x1e, 0x1e>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_B_CL",          0x26, 0x26, 0x42, 0x42>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_B_CL_O",        0x36, 0x36, 0x48, 0x48>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_B_O",           0x35, 0x35, 0x28, 0x28>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_C",             0x28, 0x28, 0x20, 0x20>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_CD",            0x68, 0x68, ____, ____>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_CD_CL",         0x69, 0x69, ____, ____>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_CD_CL_G16",     ____, 0xe9, ____, ____>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_CD_CL_O",       0x6d, 0x6d, ____, ____>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_CD_CL_O_G16",   ____, 0xed, ____, ____>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_CD_G16",        ____, 0xe8, ____, ____>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_CD_O",          0x6c, 0x6c, ____, ____>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_CD_O_G16",      ____, 0xec, ____, ____>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_CL",            0x21, 0x21, 0x40, 0x40>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_CL_O",          0x31, 0x31, 0x46, 0x46>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_C_B",           0x2d, 0x2d, 0x23, 0x23>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_C_B_CL",        0x2e, 0x2e, 0x45, 0x45>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_C_B_CL_O",      0x3e, 0x3e, 0x4b, 0x4b>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_C_B_O",         0x3d, 0x3d, 0x2d, 0x2d>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_C_CD",          0x6a, 0x6a, ____, ____>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_C_CD_CL",       0x6b, 0x6b, ____, ____>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_C_CD_CL_G16",   ____, 0xeb, ____, ____>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_C_CD_CL_O",     0x6f, 0x6f, ____, ____>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_C_CD_CL_O_G16", ____, 0xef, ____, ____>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_C_CD_G16",      ____, 0xea, ____, ____>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_C_CD_O",        0x6e, 0x6e, ____, ____>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_C_CD_O_G16",    ____, 0xee, ____, ____>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_C_CL",          0x29, 0x29, 0x43, 0x43>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_C_CL_O",        0x39, 0x39, 0x49, 0x49>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_C_D",           0x2a, 0x2a, 0x21, 0x21>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_C_D_CL",        0x2b, 0x2b, 0x44, 0x44>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_C_D_CL_G16",    ____, 0xab, 0x54, 0x54>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_C_D_CL_O",      0x3b, 0x3b, 0x4a, 0x4a>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_C_D_CL_O_G16",  ____, 0xbb, 0x56, 0x56>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_C_D_G16",       ____, 0xaa, 0x3a, 0x3a>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_C_D_O",         0x3a, 0x3a, 0x2b, 0x2b>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_C_D_O_G16",     ____, 0xba, 0x3c, 0x3c>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_C_L",           0x2c, 0x2c, 0x22, 0x22>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_C_LZ",          0x2f, 0x2f, 0x24, 0x24>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_C_LZ_O",        0x3f, 0x3f, 0x2e, 0x2e>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_C_L_O",         0x3c, 0x3c, 0x2c, 0x2c>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_C_O",           0x38, 0x38, 0x2a, 0x2a>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_D",             0x22, 0x22, 0x1c, 0x1c>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_D_CL",          0x23, 0x23, 0x41, 0x41>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_D_CL_G16",      ____, 0xa3, 0x5f, 0x5f>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_D_CL_O",        0x33, 0x33, 0x47, 0x47>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_D_CL_O_G16",    ____, 0xb3, 0x55, 0x55>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_D_G16",         ____, 0xa2, 0x39, 0x39>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_D_O",           0x32, 0x32, 0x26, 0x26>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_D_O_G16",       ____, 0xb2, 0x3b, 0x3b>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_L",             0x24, 0x24, 0x1d, 0x1d>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_LZ",            0x27, 0x27, 0x1f, 0x1f>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_LZ_O",          0x37, 0x37, 0x29, 0x29>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_L_O",           0x34, 0x34, 0x27, 0x27>;
def : Operation<sample_layouts, "IMAGE_SAMPLE_O",             0x30, 0x30, 0x25, 0x25>;

//===-- Interpolation and exports -----------------------------------------===//

def : Operation<vintrp_layouts, "V_INTERP_P1_F32", 0x00, 0x00, ____, ____>;
def : Operation<vintrp_layouts, "V_INTERP_P2_F32", 0x01, 0x01, ____, ____>;
let Moves = ["vsrc", "parameter"] in
def : Operation<vintrp_layouts, "V_INTERP_MOV_F32", 0x02, 0x02, ____, ____>;

def : Operation<long_vintrp_layouts, "V_INTERP_P1LL_F16", 0x274, 0x342,  ____,  ____>;
def : Operation<long_vintrp_layouts, "V_INTERP_P1LV_F16", 0x275, 0x343,  ____,  ____>;
def : Operation<long_vintrp_layouts, "V_INTERP_P2_F16",   0x276, 0x35a,  ____,  ____, as9 = "v_interp_p2_legacy_f16",
                as10 = "v_interp_p2_f16">;

def : Operation<vinterp_layouts, "V_INTERP_P10_F16_F32_inreg",     ____, ____, 0x02, 0x02, as11 = "v_interp_p10_f16_f32">;
def : Operation<vinterp_layouts, "V_INTERP_P10_F32_inreg",         ____, ____, 0x00, 0x00, as11 = "v_interp_p10_f32">;
def : Operation<vinterp_layouts, "V_INTERP_P10_RTZ_F16_F32_inreg", ____, ____, 0x04, 0x04, as11 = "v_interp_p10_rtz_f16_f32">;
def : Operation<vinterp_layouts, "V_INTERP_P2_F16_F32_inreg",      ____, ____, 0x03, 0x03, as11 = "v_interp_p2_f16_f32">;
def : Operation<vinterp_layouts, "V_INTERP_P2_F32_inreg",          ____, ____, 0x01, 0x01, as11 = "v_interp_p2_f32">;
def : Operation<vinterp_layouts, "V_INTERP_P2_RTZ_F16_F32_inreg",  ____, ____, 0x05, 0x05, as11 = "v_interp_p2_rtz_f16_f32">;

def : Operation<ldsdir_layouts, "DS_DIRECT_LOAD",  ____, ____, ____, 0x01>;
def : Operation<ldsdir_layouts, "DS_PARAM_LOAD",   ____, ____, ____, 0x00>;
def : Operation<ldsdir_layouts, "LDS_DIRECT_LOAD", ____, ____, 0x01, ____>;
def : Operation<ldsdir_layouts, "LDS_PARAM_LOAD",  ____, ____, 0x00, ____>;

def : Operation<exp_layouts, "EXP", 0, 0, 0, 0, as12 = "export">;
