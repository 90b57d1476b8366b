// The instructions that constrain their registers, in families whose other members do not.

def : HaveProperty<Accumulates, [
  V_FMAC_F32_e64, V_FMAC_F64_e64, V_FMAC_F16_e64, V_FMAC_F16_fake16_e64, V_FMAC_F16_t16_e64, V_FMAC_LEGACY_F32_e64,
  V_MAC_F32_e64, V_MAC_F16_e64, V_MAC_LEGACY_F32_e64, S_FMAC_F32, S_FMAC_F16, V_DOT2C_F32_BF16_e32,
  V_CVT_SR_FP8_F32_e64, V_CVT_SR_BF8_F32_e64,
]>;

def : HaveProperty<EarlyClobber, [
  V_MAD_U64_U32_gfx11_e64, V_MAD_I64_I32_gfx11_e64, V_QSAD_PK_U16_U8_e64, V_MQSAD_PK_U16_U8_e64, V_MQSAD_U32_U8_e64,
  V_INTERP_P1_F32_16bank,
]>;
