// The opcodes of the scalar ALU and of program control. The columns are gfx9, gfx10.3, gfx11 and gfx12.

//===-- One source --------------------------------------------------------===//

def : Operation<sop1_layouts, "S_ABS_I32",                    0x30, 0x34, 0x15, 0x15>;
def : Operation<sop1_layouts, "S_ANDN1_SAVEEXEC_B32",         ____, 0x44, 0x2c, 0x2c, as11 = "s_and_not0_saveexec_b32">;
def : Operation<sop1_layouts, "S_ANDN1_SAVEEXEC_B64",         0x33, 0x37, 0x2d, 0x2d, as11 = "s_and_not0_saveexec_b64">;
def : Operation<sop1_layouts, "S_ANDN2_SAVEEXEC_B32",         ____, 0x3f, 0x30, 0x30, as11 = "s_and_not1_saveexec_b32">;
def : Operation<sop1_layouts, "S_ANDN2_SAVEEXEC_B64",         0x23, 0x27, 0x31, 0x31, as11 = "s_and_not1_saveexec_b64">;
def : Operation<sop1_layouts, "S_AND_SAVEEXEC_B32",           ____, 0x3c, 0x20, 0x20>;
def : Operation<sop1_layouts, "S_AND_SAVEEXEC_B64",           0x20, 0x24, 0x21, 0x21>;
def : Operation<sop1_layouts, "S_BARRIER_SIGNAL_IMM",         ____, ____, ____, 0x4e, as12 = "s_barrier_signal">;
def : Operation<sop1_layouts, "S_BARRIER_SIGNAL_ISFIRST_IMM", ____, ____, ____, 0x4f, as12 = "s_barrier_signal_isfirst">;
def : Operation<sop1_layouts, "S_BCNT0_I32_B32",              0x0a, 0x0d, 0x16, 0x16>;
def : Operation<sop1_layouts, "S_BCNT0_I32_B64",              0x0b, 0x0e, 0x17, 0x17>;
def : Operation<sop1_layouts, "S_BCNT1_I32_B32",              0x0c, 0x0f, 0x18, 0x18>;
def : Operation<sop1_layouts, "S_BCNT1_I32_B64",              0x0d, 0x10, 0x19, 0x19>;
def : Operation<sop1_layouts, "S_BITREPLICATE_B64_B32",       0x37, 0x3b, 0x14, 0x14>;
def : Operation<sop1_layouts, "S_BITSET0_B32",                0x18, 0x1b, 0x10, 0x10>;
def : Operation<sop1_layouts, "S_BITSET0_B64",                0x19, 0x1c, 0x11, 0x11>;
def : Operation<sop1_layouts, "S_BITSET1_B32",                0x1a, 0x1d, 0x12, 0x12>;
def : Operation<sop1_layouts, "S_BITSET1_B64",                0x1b, 0x1e, 0x13, 0x13>;
def : Operation<sop1_layouts, "S_BREV_B32",                   0x08, 0x0b, 0x04, 0x04>;
def : Operation<sop1_layouts, "S_BREV_B64",                   0x09, 0x0c, 0x05, 0x05>;
def : Operation<sop1_layouts, "S_CEIL_F16",                   ____, ____, 0x6b, 0x6b>;
def : Operation<sop1_layouts, "S_CEIL_F32",                   ____, ____, 0x60, 0x60>;
def : Operation<sop1_layouts, "S_CMOV_B32",                   0x02, 0x05, 0x02, 0x02>;
def : Operation<sop1_layouts, "S_CMOV_B64",                   0x03, 0x06, 0x03, 0x03>;
def : Operation<sop1_layouts, "S_CVT_F16_F32",                ____, ____, 0x68, 0x68>;
def : Operation<sop1_layouts, "S_CVT_F32_F16",                ____, ____, 0x69, 0x69>;
def : Operation<sop1_layouts, "S_CVT_F32_I32",                ____, ____, 0x64, 0x64>;
def : Operation<sop1_layouts, "S_CVT_F32_U32",                ____, ____, 0x65, 0x65>;
def : Operation<sop1_layouts, "S_CVT_HI_F32_F16",             ____, ____, 0x6a, 0x6a>;
def : Operation<sop1_layouts, "S_CVT_I32_F32",                ____, ____, 0x66, 0x66>;
def : Operation<sop1_layouts, "S_CVT_U32_F32",                ____, ____, 0x67, 0x67>;
def : Operation<sop1_layouts, "S_FF0_I32_B32",                0x0e, 0x11, ____, ____>;
def : Operation<sop1_layouts, "S_FF0_I32_B64",                0x0f, 0x12, ____, ____>;
def : Operation<sop1_layouts, "S_FF1_I32_B32",                0x10, 0x13, 0x08, 0x08, as11 = "s_ctz_i32_b32">;
def : Operation<sop1_layouts, "S_FF1_I32_B64",                0x11, 0x14, 0x09, 0x09, as11 = "s_ctz_i32_b64">;
def : Operation<sop1_layouts, "S_FLBIT_I32",                  0x14, 0x17, 0x0c, 0x0c, as11 = "s_cls_i32">;
def : Operation<sop1_layouts, "S_FLBIT_I32_B32",              0x12, 0x15, 0x0a, 0x0a, as11 = "s_clz_i32_u32">;
def : Operation<sop1_layouts, "S_FLBIT_I32_B64",              0x13, 0x16, 0x0b, 0x0b, as11 = "s_clz_i32_u64">;
def : Operation<sop1_layouts, "S_FLBIT_I32_I64",              0x15, 0x18, 0x0d, 0x0d, as11 = "s_cls_i32_i64",
                sources = [src_i64]>;
def : Operation<sop1_layouts, "S_FLOOR_F16",                  ____, ____, 0x6c, 0x6c>;
def : Operation<sop1_layouts, "S_FLOOR_F32",                  ____, ____, 0x61, 0x61>;
def : Operation<sop1_layouts, "S_GETPC_B64",                  0x1c, 0x1f, 0x47, 0x47>;
def : Operation<sop1_layouts, "S_GET_BARRIER_STATE_IMM",      ____, ____, ____, 0x50, as12 = "s_get_barrier_state">;
def : Operation<sop1_layouts, "S_MOVRELD_B32",                0x2c, 0x30, 0x42, 0x42>;
def : Operation<sop1_layouts, "S_MOVRELD_B64",                0x2d, 0x31, 0x43, 0x43>;
def : Operation<sop1_layouts, "S_MOVRELS_B32",                0x2a, 0x2e, 0x40, 0x40>;
def : Operation<sop1_layouts, "S_MOVRELS_B64",                0x2b, 0x2f, 0x41, 0x41>;
def : Operation<sop1_layouts, "S_MOV_B32",                    0x00, 0x03, 0x00, 0x00>;
def : Operation<sop1_layouts, "S_MOV_B64",                    0x01, 0x04, 0x01, 0x01>;
def : Operation<sop1_layouts, "S_NAND_SAVEEXEC_B32",          ____, 0x41, 0x26, 0x26>;
def : Operation<sop1_layouts, "S_NAND_SAVEEXEC_B64",          0x25, 0x29, 0x27, 0x27>;
def : Operation<sop1_layouts, "S_NOR_SAVEEXEC_B32",           ____, 0x42, 0x28, 0x28>;
def : Operation<sop1_layouts, "S_NOR_SAVEEXEC_B64",           0x26, 0x2a, 0x29, 0x29>;
def : Operation<sop1_layouts, "S_NOT_B32",                    0x04, 0x07, 0x1e, 0x1e>;
def : Operation<sop1_layouts, "S_NOT_B64",                    0x05, 0x08, 0x1f, 0x1f>;
def : Operation<sop1_layouts, "S_ORN1_SAVEEXEC_B32",          ____, 0x45, 0x2e, 0x2e, as11 = "s_or_not0_saveexec_b32">;
def : Operation<sop1_layouts, "S_ORN1_SAVEEXEC_B64",          0x34, 0x38, 0x2f, 0x2f, as11 = "s_or_not0_saveexec_b64">;
def : Operation<sop1_layouts, "S_ORN2_SAVEEXEC_B32",          ____, 0x40, 0x32, 0x32, as11 = "s_or_not1_saveexec_b32">;
def : Operation<sop1_layouts, "S_ORN2_SAVEEXEC_B64",          0x24, 0x28, 0x33, 0x33, as11 = "s_or_not1_saveexec_b64">;
def : Operation<sop1_layouts, "S_OR_SAVEEXEC_B32",            ____, 0x3d, 0x22, 0x22>;
def : Operation<sop1_layouts, "S_OR_SAVEEXEC_B64",            0x21, 0x25, 0x23, 0x23>;
def : Operation<sop1_layouts, "S_QUADMASK_B32",               0x28, 0x2c, 0x1a, 0x1a>;
def : Operation<sop1_layouts, "S_QUADMASK_B64",               0x29, 0x2d, 0x1b, 0x1b>;
def : Operation<sop1_layouts, "S_RNDNE_F16",                  ____, ____, 0x6e, 0x6e>;
def : Operation<sop1_layouts, "S_RNDNE_F32",                  ____, ____, 0x63, 0x63>;
def : Operation<sop1_layouts, "S_SENDMSG_RTN_B32",            ____, ____, 0x4c, 0x4c>;
def : Operation<sop1_layouts, "S_SENDMSG_RTN_B64",            ____, ____, 0x4d, 0x4d>;
def : Operation<sop1_layouts, "S_SETPC_B64",                  0x1d, 0x20, 0x48, 0x48>;
def : Operation<sop1_layouts, "S_SEXT_I32_I16",               0x17, 0x1a, 0x0f, 0x0f>;
def : Operation<sop1_layouts, "S_SEXT_I32_I8",                0x16, 0x19, 0x0e, 0x0e>;
def : Operation<sop1_layouts, "S_SLEEP_VAR",                  ____, ____, ____, 0x58>;
def : Operation<sop1_layouts, "S_TRUNC_F16",                  ____, ____, 0x6d, 0x6d>;
def : Operation<sop1_layouts, "S_TRUNC_F32",                  ____, ____, 0x62, 0x62>;
def : Operation<sop1_layouts, "S_WQM_B32",                    0x06, 0x09, 0x1c, 0x1c>;
def : Operation<sop1_layouts, "S_WQM_B64",                    0x07, 0x0a, 0x1d, 0x1d>;
def : Operation<sop1_layouts, "S_XNOR_SAVEEXEC_B32",          ____, 0x43, 0x2a, 0x2a>;
def : Operation<sop1_layouts, "S_XNOR_SAVEEXEC_B64",          0x27, 0x2b, 0x2b, 0x2b>;
def : Operation<sop1_layouts, "S_XOR_SAVEEXEC_B32",           ____, 0x3e, 0x24, 0x24>;
def : Operation<sop1_layouts, "S_XOR_SAVEEXEC_B64",           0x22, 0x26, 0x25, 0x25>;
let Fixed = (fixed_operands 125:$m0) in {
  def : Operation<sop1_layouts, "S_BARRIER_INIT_M0",           ____, ____, ____, 0x51, as12 = "s_barrier_init">;
  def : Operation<sop1_layouts, "S_BARRIER_JOIN_M0",           ____, ____, ____, 0x52, as12 = "s_barrier_join">;
  def : Operation<sop1_layouts, "S_BARRIER_SIGNAL_ISFIRST_M0", ____, ____, ____, 0x4f, as12 = "s_barrier_signal_isfirst">;
  def : Operation<sop1_layouts, "S_BARRIER_SIGNAL_M0",         ____, ____, ____, 0x4e, as12 = "s_barrier_signal">;
  def : Operation<sop1_layouts, "S_GET_BARRIER_STATE_M0",      ____, ____, ____, 0x50, as12 = "s_get_barrier_state">;
}

//===-- Two sources -------------------------------------------------------===//

def : Operation<sop2_layouts, "S_ABSDIFF_I32",        0x2a, 0x2c, 0x06, 0x06>;
def : Operation<sop2_layouts, "S_ADDC_U32",           0x04, 0x04, 0x04, 0x04, as12 = "s_add_co_ci_u32">;
def : Operation<sop2_layouts, "S_ADD_F16",            ____, ____, 0x49, 0x49, sources = [src_f16]>;
def : Operation<sop2_layouts, "S_ADD_F32",            ____, ____, 0x40, 0x40>;
def : Operation<sop2_layouts, "S_ADD_I32",            0x02, 0x02, 0x02, 0x02, as12 = "s_add_co_i32">;
def : Operation<sop2_layouts, "S_ADD_U32",            0x00, 0x00, 0x00, 0x00, as12 = "s_add_co_u32">;
def : Operation<sop2_layouts, "S_ADD_U64",            ____, ____, ____, 0x53, as12 = "s_add_nc_u64">;
def : Operation<sop2_layouts, "S_ANDN2_B32",          0x12, 0x14, 0x22, 0x22, as11 = "s_and_not1_b32">;
def : Operation<sop2_layouts, "S_ANDN2_B64",          0x13, 0x15, 0x23, 0x23, as11 = "s_and_not1_b64">;
def : Operation<sop2_layouts, "S_AND_B32",            0x0c, 0x0e, 0x16, 0x16>;
def : Operation<sop2_layouts, "S_AND_B64",            0x0d, 0x0f, 0x17, 0x17>;
def : Operation<sop2_layouts, "S_ASHR_I32",           0x20, 0x22, 0x0c, 0x0c>;
def : Operation<sop2_layouts, "S_ASHR_I64",           0x21, 0x23, 0x0d, 0x0d, sources = [src_i64, src_b32]>;
def : Operation<sop2_layouts, "S_BFE_I32",            0x26, 0x28, 0x27, 0x27>;
def : Operation<sop2_layouts, "S_BFE_I64",            0x28, 0x2a, 0x29, 0x29, sources = [src_i64, src_b32]>;
def : Operation<sop2_layouts, "S_BFE_U32",            0x25, 0x27, 0x26, 0x26>;
def : Operation<sop2_layouts, "S_BFE_U64",            0x27, 0x29, 0x28, 0x28>;
def : Operation<sop2_layouts, "S_BFM_B32",            0x22, 0x24, 0x2a, 0x2a>;
def : Operation<sop2_layouts, "S_BFM_B64",            0x23, 0x25, 0x2b, 0x2b>;
def : Operation<sop2_layouts, "S_CSELECT_B32",        0x0a, 0x0a, 0x30, 0x30>;
def : Operation<sop2_layouts, "S_CSELECT_B64",        0x0b, 0x0b, 0x31, 0x31>;
def : Operation<sop2_layouts, "S_CVT_PK_RTZ_F16_F32", ____, ____, 0x48, 0x48>;
def : Operation<sop2_layouts, "S_FMAMK_F32",          ____, ____, 0x46, 0x46>;
def : Operation<sop2_layouts, "S_LSHL1_ADD_U32",      0x2e, 0x2e, 0x0e, 0x0e>;
def : Operation<sop2_layouts, "S_LSHL2_ADD_U32",      0x2f, 0x2f, 0x0f, 0x0f>;
def : Operation<sop2_layouts, "S_LSHL3_ADD_U32",      0x30, 0x30, 0x10, 0x10>;
def : Operation<sop2_layouts, "S_LSHL4_ADD_U32",      0x31, 0x31, 0x11, 0x11>;
def : Operation<sop2_layouts, "S_LSHL_B32",           0x1c, 0x1e, 0x08, 0x08>;
def : Operation<sop2_layouts, "S_LSHL_B64",           0x1d, 0x1f, 0x09, 0x09>;
def : Operation<sop2_layouts, "S_LSHR_B32",           0x1e, 0x20, 0x0a, 0x0a>;
def : Operation<sop2_layouts, "S_LSHR_B64",           0x1f, 0x21, 0x0b, 0x0b>;
def : Operation<sop2_layouts, "S_MAXIMUM_F16",        ____, ____, ____, 0x52, sources = [src_f16]>;
def : Operation<sop2_layouts, "S_MAXIMUM_F32",        ____, ____, ____, 0x50>;
def : Operation<sop2_layouts, "S_MAX_F16",            ____, ____, 0x4c, 0x4c, as12 = "s_max_num_f16", sources = [src_f16]>;
def : Operation<sop2_layouts, "S_MAX_F32",            ____, ____, 0x43, 0x43, as12 = "s_max_num_f32">;
def : Operation<sop2_layouts, "S_MAX_I32",            0x08, 0x08, 0x14, 0x14>;
def : Operation<sop2_layouts, "S_MAX_U32",            0x09, 0x09, 0x15, 0x15>;
def : Operation<sop2_layouts, "S_MINIMUM_F16",        ____, ____, ____, 0x51, sources = [src_f16]>;
def : Operation<sop2_layouts, "S_MINIMUM_F32",        ____, ____, ____, 0x4f>;
def : Operation<sop2_layouts, "S_MIN_F16",            ____, ____, 0x4b, 0x4b, as12 = "s_min_num_f16", sources = [src_f16]>;
def : Operation<sop2_layouts, "S_MIN_F32",            ____, ____, 0x42, 0x42, as12 = "s_min_num_f32">;
def : Operation<sop2_layouts, "S_MIN_I32",            0x06, 0x06, 0x12, 0x12>;
def : Operation<sop2_layouts, "S_MIN_U32",            0x07, 0x07, 0x13, 0x13>;
def : Operation<sop2_layouts, "S_MUL_F16",            ____, ____, 0x4d, 0x4d, sources = [src_f16]>;
def : Operation<sop2_layouts, "S_MUL_F32",            ____, ____, 0x44, 0x44>;
def : Operation<sop2_layouts, "S_MUL_HI_I32",         0x2d, 0x36, 0x2e, 0x2e>;
def : Operation<sop2_layouts, "S_MUL_HI_U32",         0x2c, 0x35, 0x2d, 0x2d>;
def : Operation<sop2_layouts, "S_MUL_I32",            0x24, 0x26, 0x2c, 0x2c>;
def : Operation<sop2_layouts, "S_MUL_U64",            ____, ____, ____, 0x55>;
def : Operation<sop2_layouts, "S_NAND_B32",           0x16, 0x18, 0x1c, 0x1c>;
def : Operation<sop2_layouts, "S_NAND_B64",           0x17, 0x19, 0x1d, 0x1d>;
def : Operation<sop2_layouts, "S_NOR_B32",            0x18, 0x1a, 0x1e, 0x1e>;
def : Operation<sop2_layouts, "S_NOR_B64",            0x19, 0x1b, 0x1f, 0x1f>;
def : Operation<sop2_layouts, "S_ORN2_B32",           0x14, 0x16, 0x24, 0x24, as11 = "s_or_not1_b32">;
def : Operation<sop2_layouts, "S_ORN2_B64",           0x15, 0x17, 0x25, 0x25, as11 = "s_or_not1_b64">;
def : Operation<sop2_layouts, "S_OR_B32",             0x0e, 0x10, 0x18, 0x18>;
def : Operation<sop2_layouts, "S_OR_B64",             0x0f, 0x11, 0x19, 0x19>;
def : Operation<sop2_layouts, "S_PACK_HH_B32_B16",    0x34, 0x34, 0x34, 0x34>;
def : Operation<sop2_layouts, "S_PACK_HL_B32_B16",    ____, ____, 0x35, 0x35>;
def : Operation<sop2_layouts, "S_PACK_LH_B32_B16",    0x33, 0x33, 0x33, 0x33>;
def : Operation<sop2_layouts, "S_PACK_LL_B32_B16",    0x32, 0x32, 0x32, 0x32>;
def : Operation<sop2_layouts, "S_SUBB_U32",           0x05, 0x05, 0x05, 0x05, as12 = "s_sub_co_ci_u32">;
def : Operation<sop2_layouts, "S_SUB_F16",            ____, ____, 0x4a, 0x4a, sources = [src_f16]>;
def : Operation<sop2_layouts, "S_SUB_F32",            ____, ____, 0x41, 0x41>;
def : Operation<sop2_layouts, "S_SUB_I32",            0x03, 0x03, 0x03, 0x03, as12 = "s_sub_co_i32">;
def : Operation<sop2_layouts, "S_SUB_U32",            0x01, 0x01, 0x01, 0x01, as12 = "s_sub_co_u32">;
def : Operation<sop2_layouts, "S_SUB_U64",            ____, ____, ____, 0x54, as12 = "s_sub_nc_u64">;
def : Operation<sop2_layouts, "S_XNOR_B32",           0x1a, 0x1c, 0x20, 0x20>;
def : Operation<sop2_layouts, "S_XNOR_B64",           0x1b, 0x1d, 0x21, 0x21>;
def : Operation<sop2_layouts, "S_XOR_B32",            0x10, 0x12, 0x1a, 0x1a>;
def : Operation<sop2_layouts, "S_XOR_B64",            0x11, 0x13, 0x1b, 0x1b>;
let Moves = ["imm", "addend"] in
def : Operation<sop2_layouts, "S_FMAAK_F32", ____, ____, 0x45, 0x45>;
let Moves = ["src2", "vdst_in"] in {
  def : Operation<sop2_layouts, "S_FMAC_F16", ____, ____, 0x4e, 0x4e, sources = [src_f16]>;
  def : Operation<sop2_layouts, "S_FMAC_F32", ____, ____, 0x47, 0x47>;
}

def : Operation<sopc_layouts, "S_BITCMP0_B32", 0x0c, 0x0c, 0x0c, 0x0c>;
def : Operation<sopc_layouts, "S_BITCMP0_B64", 0x0e, 0x0e, 0x0e, 0x0e>;
def : Operation<sopc_layouts, "S_BITCMP1_B32", 0x0d, 0x0d, 0x0d, 0x0d>;
def : Operation<sopc_layouts, "S_BITCMP1_B64", 0x0f, 0x0f, 0x0f, 0x0f>;
def : Operation<sopc_layouts, "S_CMP_EQ_F16",  ____, ____, 0x52, 0x52, sources = [src_i16]>;
def : Operation<sopc_layouts, "S_CMP_EQ_F32",  ____, ____, 0x42, 0x42>;
def : Operation<sopc_layouts, "S_CMP_EQ_I32",  0x00, 0x00, 0x00, 0x00>;
def : Operation<sopc_layouts, "S_CMP_EQ_U32",  0x06, 0x06, 0x06, 0x06>;
def : Operation<sopc_layouts, "S_CMP_EQ_U64",  0x12, 0x12, 0x10, 0x10>;
def : Operation<sopc_layouts, "S_CMP_GE_F16",  ____, ____, 0x56, 0x56, sources = [src_i16]>;
def : Operation<sopc_layouts, "S_CMP_GE_F32",  ____, ____, 0x46, 0x46>;
def : Operation<sopc_layouts, "S_CMP_GE_I32",  0x03, 0x03, 0x03, 0x03>;
def : Operation<sopc_layouts, "S_CMP_GE_U32",  0x09, 0x09, 0x09, 0x09>;
def : Operation<sopc_layouts, "S_CMP_GT_F16",  ____, ____, 0x54, 0x54, sources = [src_i16]>;
def : Operation<sopc_layouts, "S_CMP_GT_F32",  ____, ____, 0x44, 0x44>;
def : Operation<sopc_layouts, "S_CMP_GT_I32",  0x02, 0x02, 0x02, 0x02>;
def : Operation<sopc_layouts, "S_CMP_GT_U32",  0x08, 0x08, 0x08, 0x08>;
def : Operation<sopc_layouts, "S_CMP_LE_F16",  ____, ____, 0x53, 0x53, sources = [src_i16]>;
def : Operation<sopc_layouts, "S_CMP_LE_F32",  ____, ____, 0x43, 0x43>;
def : Operation<sopc_layouts, "S_CMP_LE_I32",  0x05, 0x05, 0x05, 0x05>;
def : Operation<sopc_layouts, "S_CMP_LE_U32",  0x0b, 0x0b, 0x0b, 0x0b>;
def : Operation<sopc_layouts, "S_CMP_LG_F16",  ____, ____, 0x55, 0x55, sources = [src_i16]>;
def : Operation<sopc_layouts, "S_CMP_LG_F32",  ____, ____, 0x45, 0x45>;
def : Operation<sopc_layouts, "S_CMP_LG_I32",  0x01, 0x01, 0x01, 0x01>;
def : Operation<sopc_layouts, "S_CMP_LG_U32",  0x07, 0x07, 0x07, 0x07>;
def : Operation<sopc_layouts, "S_CMP_LG_U64",  0x13, 0x13, 0x11, 0x11>;
def : Operation<sopc_layouts, "S_CMP_LT_F16",  ____, ____, 0x51, 0x51, sources = [src_i16]>;
def : Operation<sopc_layouts, "S_CMP_LT_F32",  ____, ____, 0x41, 0x41>;
def : Operation<sopc_layouts, "S_CMP_LT_I32",  0x04, 0x04, 0x04, 0x04>;
def : Operation<sopc_layouts, "S_CMP_LT_U32",  0x0a, 0x0a, 0x0a, 0x0a>;
def : Operation<sopc_layouts, "S_CMP_NEQ_F16", ____, ____, 0x5d, 0x5d, sources = [src_i16]>;
def : Operation<sopc_layouts, "S_CMP_NEQ_F32", ____, ____, 0x4d, 0x4d>;
def : Operation<sopc_layouts, "S_CMP_NGE_F16", ____, ____, 0x59, 0x59, sources = [src_i16]>;
def : Operation<sopc_layouts, "S_CMP_NGE_F32", ____, ____, 0x49, 0x49>;
def : Operation<sopc_layouts, "S_CMP_NGT_F16", ____, ____, 0x5b, 0x5b, sources = [src_i16]>;
def : Operation<sopc_layouts, "S_CMP_NGT_F32", ____, ____, 0x4b, 0x4b>;
def : Operation<sopc_layouts, "S_CMP_NLE_F16", ____, ____, 0x5c, 0x5c, sources = [src_i16]>;
def : Operation<sopc_layouts, "S_CMP_NLE_F32", ____, ____, 0x4c, 0x4c>;
def : Operation<sopc_layouts, "S_CMP_NLG_F16", ____, ____, 0x5a, 0x5a, sources = [src_i16]>;
def : Operation<sopc_layouts, "S_CMP_NLG_F32", ____, ____, 0x4a, 0x4a>;
def : Operation<sopc_layouts, "S_CMP_NLT_F16", ____, ____, 0x5e, 0x5e, sources = [src_i16]>;
def : Operation<sopc_layouts, "S_CMP_NLT_F32", ____, ____, 0x4e, 0x4e>;
def : Operation<sopc_layouts, "S_CMP_O_F16",   ____, ____, 0x57, 0x57, sources = [src_i16]>;
def : Operation<sopc_layouts, "S_CMP_O_F32",   ____, ____, 0x47, 0x47>;
def : Operation<sopc_layouts, "S_CMP_U_F16",   ____, ____, 0x58, 0x58, sources = [src_i16]>;
def : Operation<sopc_layouts, "S_CMP_U_F32",   ____, ____, 0x48, 0x48>;
let Moves = ["src1", "index_mode"] in
def : Operation<sopc_layouts, "S_SET_GPR_IDX_ON", 0x11, ____, ____, ____>;

//===-- A constant of 16 bits ---------------------------------------------===//

def : Operation<sopk_layouts, "S_CMOVK_I32",       0x01, 0x02, 0x02, 0x02>;
def : Operation<sopk_layouts, "S_CMPK_EQ_I32",     0x02, 0x03, 0x03, ____>;
def : Operation<sopk_layouts, "S_CMPK_GE_I32",     0x05, 0x06, 0x06, ____>;
def : Operation<sopk_layouts, "S_CMPK_GT_I32",     0x04, 0x05, 0x05, ____>;
def : Operation<sopk_layouts, "S_CMPK_LE_I32",     0x07, 0x08, 0x08, ____>;
def : Operation<sopk_layouts, "S_CMPK_LG_I32",     0x03, 0x04, 0x04, ____>;
def : Operation<sopk_layouts, "S_CMPK_LT_I32",     0x06, 0x07, 0x07, ____>;
def : Operation<sopk_layouts, "S_MOVK_I32",        0x00, 0x00, 0x00, 0x00>;
let Moves = ["src0", "vdst_in"] in {
  def : Operation<sopk_layouts, "S_ADDK_I32", 0x0e, 0x0f, 0x0f, 0x0f, as12 = "s_addk_co_i32">;
  def : Operation<sopk_layouts, "S_MULK_I32", 0x0f, 0x10, 0x10, 0x10>;
}

def : Operation<sopk_unsigned_layouts, "S_CMPK_EQ_U32",     0x08, 0x09, 0x09, ____>;
def : Operation<sopk_unsigned_layouts, "S_CMPK_GE_U32",     0x0b, 0x0c, 0x0c, ____>;
def : Operation<sopk_unsigned_layouts, "S_CMPK_GT_U32",     0x0a, 0x0b, 0x0b, ____>;
def : Operation<sopk_unsigned_layouts, "S_CMPK_LE_U32",     0x0d, 0x0e, 0x0e, ____>;
def : Operation<sopk_unsigned_layouts, "S_CMPK_LG_U32",     0x09, 0x0a, 0x0a, ____>;
def : Operation<sopk_unsigned_layouts, "S_CMPK_LT_U32",     0x0c, 0x0d, 0x0d, ____>;
def : Operation<sopk_unsigned_layouts, "S_WAITCNT_EXPCNT",  ____, 0x19, 0x1a, ____>;
def : Operation<sopk_unsigned_layouts, "S_WAITCNT_LGKMCNT", ____, 0x1a, 0x1b, ____>;
def : Operation<sopk_unsigned_layouts, "S_WAITCNT_VMCNT",   ____, 0x18, 0x19, ____>;
def : Operation<sopk_unsigned_layouts, "S_WAITCNT_VSCNT",   ____, 0x17, 0x18, ____>;

def : Operation<getreg_layouts, "S_GETREG_B32", 0x11, 0x12, 0x11, 0x11>;

def : Operation<setreg_layouts, "S_SETREG_B32",       0x12, 0x13, 0x12, 0x12>;
def : Operation<setreg_layouts, "S_SETREG_IMM32_B32", 0x14, 0x15, 0x13, 0x13>;

//===-- Program control ---------------------------------------------------===//

def : Operation<sopp_layouts, "S_BARRIER",             0x0a, 0x0a, 0x3d, ____>;
def : Operation<sopp_layouts, "S_BARRIER_LEAVE",       ____, ____, ____, 0x15>;
def : Operation<sopp_layouts, "S_BARRIER_WAIT",        ____, ____, ____, 0x14>;
def : Operation<sopp_layouts, "S_BRANCH",              0x02, 0x02, 0x20, 0x20>;
def : Operation<sopp_layouts, "S_CBRANCH_EXECNZ",      0x09, 0x09, 0x26, 0x26>;
def : Operation<sopp_layouts, "S_CBRANCH_EXECZ",       0x08, 0x08, 0x25, 0x25>;
def : Operation<sopp_layouts, "S_CBRANCH_SCC0",        0x04, 0x04, 0x21, 0x21>;
def : Operation<sopp_layouts, "S_CBRANCH_SCC1",        0x05, 0x05, 0x22, 0x22>;
def : Operation<sopp_layouts, "S_CBRANCH_VCCNZ",       0x07, 0x07, 0x24, 0x24>;
def : Operation<sopp_layouts, "S_CBRANCH_VCCZ",        0x06, 0x06, 0x23, 0x23>;
def : Operation<sopp_layouts, "S_CLAUSE",              ____, 0x21, 0x05, 0x05>;
def : Operation<sopp_layouts, "S_DECPERFLEVEL",        0x15, 0x15, 0x39, 0x39>;
def : Operation<sopp_layouts, "S_DENORM_MODE",         ____, 0x25, 0x12, 0x12>;
def : Operation<sopp_layouts, "S_ICACHE_INV",          0x13, 0x13, 0x3c, 0x3c>;
def : Operation<sopp_layouts, "S_INCPERFLEVEL",        0x14, 0x14, 0x38, 0x38>;
def : Operation<sopp_layouts, "S_INST_PREFETCH",       ____, 0x20, 0x04, ____, as11 = "s_set_inst_prefetch_distance">;
def : Operation<sopp_layouts, "S_NOP",                 0x00, 0x00, 0x00, 0x00>;
def : Operation<sopp_layouts, "S_ROUND_MODE",          ____, 0x24, 0x11, 0x11>;
def : Operation<sopp_layouts, "S_SETHALT",             0x0d, 0x0d, 0x02, 0x02>;
def : Operation<sopp_layouts, "S_SETPRIO",             0x0f, 0x0f, 0x35, 0x35>;
def : Operation<sopp_layouts, "S_SET_GPR_IDX_OFF",     0x1c, ____, ____, ____>;
def : Operation<sopp_layouts, "S_SLEEP",               0x0e, 0x0e, 0x03, 0x03>;
def : Operation<sopp_layouts, "S_TRAP",                0x12, 0x12, 0x10, 0x10>;
def : Operation<sopp_layouts, "S_TTRACEDATA",          0x16, 0x16, 0x3a, 0x3a>;
def : Operation<sopp_layouts, "S_TTRACEDATA_IMM",      ____, 0x28, 0x3b, 0x3b>;
def : Operation<sopp_layouts, "S_WAIT_BVHCNT",         ____, ____, ____, 0x43>;
def : Operation<sopp_layouts, "S_WAIT_DSCNT",          ____, ____, ____, 0x46>;
def : Operation<sopp_layouts, "S_WAIT_EVENT",          ____, ____, 0x0b, 0x0b>;
def : Operation<sopp_layouts, "S_WAIT_EXPCNT",         ____, ____, ____, 0x44>;
def : Operation<sopp_layouts, "S_WAIT_IDLE",           ____, 0x22, 0x0a, 0x0a>;
def : Operation<sopp_layouts, "S_WAIT_KMCNT",          ____, ____, ____, 0x47>;
def : Operation<sopp_layouts, "S_WAIT_LOADCNT",        ____, ____, ____, 0x40>;
def : Operation<sopp_layouts, "S_WAIT_LOADCNT_DSCNT",  ____, ____, ____, 0x48>;
def : Operation<sopp_layouts, "S_WAIT_SAMPLECNT",      ____, ____, ____, 0x42>;
def : Operation<sopp_layouts, "S_WAIT_STORECNT",       ____, ____, ____, 0x41>;
def : Operation<sopp_layouts, "S_WAIT_STORECNT_DSCNT", ____, ____, ____, 0x49>;

def : Operation<endpgm_layouts, "S_ENDPGM", 0x01, 0x01, 0x30, 0x30>;
def : Operation<sendmsg_layouts, "S_SENDMSG",     0x10, 0x10, 0x36, 0x36>;
def : Operation<sendmsg_layouts, "S_SENDMSGHALT", 0x11, 0x11, 0x37, 0x37>;
def : Operation<waitcnt_layouts, "S_WAITCNT", 0x0c, 0x0c, 0x09, 0x09>;
def : Operation<depctr_layouts, "S_WAITCNT_DEPCTR", ____, 0x23, 0x08, 0x08, as12 = "s_wait_alu">;
def : Operation<delay_layouts, "S_DELAY_ALU", ____, ____, 0x07, 0x07>;

//===-- Pseudos that last to the end --------------------------------------===//

def : Operation<sop1_layouts, "SI_CALL", 0x1e, 0x21, 0x49, 0x49, as9 = "s_swappc_b64">;
foreach name = ["SI_TCRETURN", "SI_TCRETURN_GFX"] in
  def : Operation<sop1_layouts, name, 0x1d, 0x20, 0x48, 0x48, as9 = "s_setpc_b64">;
foreach name = ["IMPLICIT_DEF", "KILL", "BUNDLE", "FAKE_USE", "DBG_VALUE", "DBG_VALUE_LIST", "DBG_INSTR_REF", "DBG_PHI",
                "DBG_LABEL", "WAVE_BARRIER", "SCHED_BARRIER", "SCHED_GROUP_BARRIER", "IGLP_OPT", "SI_MASKED_UNREACHABLE"] in
  def : Operation<no_layouts, name, 0, 0, 0, 0>;
