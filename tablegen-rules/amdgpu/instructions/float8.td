// Conversions to and from the two 8-bit float formats.

defvar fp8_on_gfx9 = [Fp8ConversionInsts, BeforeGfx12];
defvar fp8_on_gfx12 = [Fp8ConversionInsts, Gfx12Up];

foreach format = ["FP8", "BF8"] in {
  defvar lower = !tolower(format);
  def amdgcn_cvt_f32_#lower : Intrinsic<(outs T0:$dst), (ins s32:$a, Imm:$byte)>;
  def amdgcn_cvt_pk_f32_#lower : Intrinsic<(outs T0:$dst), (ins s32:$a, Imm:$is_high)>;
  def amdgcn_cvt_pk_#lower#_f32 : Intrinsic<(outs T0:$dst), (ins s32:$a, s32:$b, s32:$old, Imm:$is_high)>;
  def amdgcn_cvt_sr_#lower#_f32 : Intrinsic<(outs T0:$dst), (ins s32:$a, s32:$seed, s32:$old, Imm:$byte)>;

  defvar selected_part = !con(clamp_omod, (ins Imm:$src0_sel));
  def V_CVT_F32_#format#_sdwa : FloatVop<vgpr_32, [vs_32], fp8_on_gfx9, no_traps, selected_part>;
  def V_CVT_PK_F32_#format#_sdwa : FloatVop<vreg_64, [vs_32], fp8_on_gfx9, no_traps, selected_part>;
  def V_CVT_PK_#format#_F32_e64
      : FloatVop<vgpr_32, [vs_32, vs_32], fp8_on_gfx9, no_traps, (ins vgpr_32:$vdst_in, Opt:$op_sel)>;
  def V_CVT_SR_#format#_F32_e64 : FloatVop<vgpr_32, [vs_32, vs_32, vgpr_32], fp8_on_gfx9, no_traps, (ins Opt:$op_sel)>;

  def V_CVT_F32_#format#_OP_SEL_e64
      : FloatValu<(outs vgpr_32:$vdst), (ins vs_32:$src0, Imm:$byte_sel), fp8_on_gfx12, no_traps>;
  def V_CVT_PK_F32_#format#_fake16_e64 : FloatVop<vreg_64, [vs_32], fp8_on_gfx12, no_traps, (ins Opt:$op_sel)>;
  def V_CVT_PK_#format#_F32_fake16_e64
      : FloatVop<vgpr_32, [vs_32, vs_32], fp8_on_gfx12, no_traps, (ins vgpr_32:$vdst_in, Opt:$op_sel)>;
  def V_CVT_SR_#format#_F32_gfx12_e64
      : FloatVop<vgpr_32, [vs_32, vs_32], fp8_on_gfx12, no_traps, (ins vgpr_32:$vdst_in, Imm:$byte_sel)>;
}
