// The float instructions of the vector and scalar units.

// The unfused multiply-adds flush denormals, whatever the mode.
def HasMadF16 : Named<"v_mad_f16 (gfx8 or gfx9)", [Has16BitInsts, BeforeGfx10]>;
def MadF16 : Named<"v_mad_f16, and a mode that flushes f16 denormals", [HasMadF16, Not<F16F64Denormals>]>;
def MadF32 : Named<"v_mad_f32, and a mode that flushes f32 denormals", [MadMacF32Insts, Not<F32Denormals>]>;

//===-- Arithmetic ----------------------------------------------------------===//

foreach stem = ["CEIL", "FLOOR", "TRUNC", "RNDNE", "FRACT", "FREXP_MANT", "RCP", "RSQ", "SQRT", "EXP", "LOG", "SIN",
                "COS"] in {
  defm V_#stem#_F16 : Half<1>;
  defm V_#stem#_F32 : Single<1>;
}
foreach stem = ["CEIL", "FLOOR", "TRUNC", "RNDNE"] in
  defm V_#stem#_F64 : Double<1, [Gfx7Up]>;
foreach stem = ["FRACT", "FREXP_MANT", "RCP", "RSQ", "SQRT"] in
  defm V_#stem#_F64 : Double<1>;
defm V_RCP_IFLAG_F32 : Single<1>;
foreach stem = ["RCP_LEGACY", "RSQ_LEGACY", "RSQ_CLAMP", "LOG_CLAMP"] in
  defm V_#stem#_F32 : Single<1, [BeforeGfx8]>;
defm V_RSQ_CLAMP_F64 : Double<1, [BeforeGfx8]>;

foreach stem = ["ADD", "SUB", "SUBREV", "MUL", "MIN", "MAX", "LDEXP"] in {
  defm V_#stem#_F16 : Half<2>;
  defm V_#stem#_F32 : Single<2>;
}
foreach pair = [["ADD", "ADD_F64_pseudo"], ["MUL", "MUL_F64_pseudo"], ["MIN", "MIN_NUM_F64"],
                ["MAX", "MAX_NUM_F64"]] in {
  defvar early = "V_"#pair[0]#"_F64_e64";
  defvar late = "V_"#pair[1]#"_e64";
  def early#"" : FloatVop<vreg_64, [vs_64, vs_64], [BeforeGfx12]>;
  def late#"" : FloatVop<vreg_64, [vs_64, vs_64], [Gfx12Up]>;
  def V_#pair[0]#_F64 : OneOf<[!cast<Opcode>(early), !cast<Opcode>(late)]>;
}
foreach stem = ["LDEXP", "TRIG_PREOP"] in
  defm V_#stem#_F64 : OneForm<vreg_64, [vs_64, vs_32]>;
defm V_MUL_LEGACY_F32 : Single<2>;

defm V_FREXP_EXP_I16_F16 : Half<1>;
defm V_FREXP_EXP_I32_F32 : OneForm<vgpr_32, [vs_32], more = (ins Opt:$clamp)>;
defm V_FREXP_EXP_I32_F64 : OneForm<vgpr_32, [vs_64]>;
foreach stem = ["CUBEID", "CUBEMA", "CUBESC", "CUBETC"] in
  defm V_#stem#_F32 : Single<3, [CubeInsts], no_traps>;

foreach stem = ["ADD", "MUL", "FMA"] in {
  defvar count = !if(!eq(stem, "FMA"), 3, 2);
  def V_PK_#stem#_F16 : PackedFloat<vgpr_32, vs_32, count, [PackedInsts]>;
  def V_PK_#stem#_F32 : PackedFloat<vreg_64, vs_64, count, [PackedFp32Ops]>;
}

//===-- Multiply-add and division -------------------------------------------===//

foreach stem = ["FMA", "DIV_FIXUP"] in {
  def V_#stem#_F16_e64 : FloatVop<vgpr_32, [vs_32, vs_32, vs_32], [Has16BitInsts, BeforeGfx9]>;
  defm V_#stem#_F16_gfx9 : SelectingHalf<3, [Gfx9Up]>;
  def V_#stem#_F16 : OneOf<!foreach(form, ["", "_gfx9", "_gfx9_fake16", "_gfx9_t16"],
                                    !cast<Opcode>("V_"#stem#"_F16"#form#"_e64"))>;
  defm V_#stem#_F32 : Single<3>;
  defm V_#stem#_F64 : Double<3>;
}
def V_MAD_F16_e64 : FloatVop<vgpr_32, [vs_32, vs_32, vs_32], [HasMadF16]>;
// llc 22 cannot encode this one. On gfx9 the one above is v_mad_legacy_f16.
def V_MAD_F16_gfx9_e64 : FloatVop<vgpr_32, [vs_32, vs_32, vs_32], [HasMadF16, Gfx9Up], more = clamp_omod_op_sel>;
def V_MAD_F16 : OneOf<[V_MAD_F16_e64]>;
defm V_MAD_F32 : Single<3, [MadMacF32Insts], no_traps>;
defm V_MAD_LEGACY_F32 : Single<3, [MadMacF32Insts], no_traps>;
defm V_FMA_LEGACY_F32 : Single<3, [Gfx103Up], no_traps>;

// These add to their result's own register.
defm V_MAC_F16 : OneForm<vgpr_32, [vs_32, vs_32, vgpr_32], [HasMadF16]>;
defm V_MAC_F32 : OneForm<vgpr_32, [vs_32, vs_32, vgpr_32], [MadMacF32Insts], no_traps>;
defm V_MAC_LEGACY_F32
    : OneForm<vgpr_32, [vs_32, vs_32, vgpr_32], [MadMacF32Insts, AnyOf<[BeforeGfx8, Gfx10Up]>], no_traps>;
defm V_FMAC_F16 : ThreeForms<vgpr_16, [vs_16, vs_16, vgpr_16], [Gfx10Up]>;
defm V_FMAC_F32 : OneForm<vgpr_32, [vs_32, vs_32, vgpr_32], [DlInsts]>;
defm V_FMAC_F64 : OneForm<vreg_64, [vs_64, vs_64, vreg_64], [Fmacf64Inst]>;
defm V_FMAC_LEGACY_F32 : OneForm<vgpr_32, [vs_32, vs_32, vgpr_32], [Gfx103Up, BeforeGfx12]>;

// With a literal as the second factor (MK) or as the addend (AK).
multiclass WithLiteral<list<Condition> needs, Environment environment> {
  let Also = [TakesLiteral] in {
    def MK_F32 : FloatValu<(outs vgpr_32:$vdst), (ins vs_32:$src0, Imm:$imm, vgpr_32:$src1), needs, environment>;
    def AK_F32 : FloatValu<(outs vgpr_32:$vdst), (ins vs_32:$src0, vgpr_32:$src1, Imm:$imm), needs, environment>;
  }
}
defm V_MAD : WithLiteral<[MadMacF32Insts], no_traps>;
defm V_FMA : WithLiteral<[AnyOf<[Gfx940Insts, Gfx10Up]>], raising>;

// Each source is a float, or with op_sel_hi the half that op_sel picks.
multiclass Mixed<Condition need, Environment environment> {
  defvar sources = [vs_32, vs_32, vs_32];
  def _MIX_F32 : FloatVop<vgpr_32, sources, [need], environment, (ins Opt:$clamp, Opt:$op_sel, Opt:$op_sel_hi)>;
  def _MIXLO_F16 : FloatVop<vgpr_32, sources, [need], environment,
                            (ins Opt:$clamp, vgpr_32:$vdst_in, Opt:$op_sel, Opt:$op_sel_hi)>;
}
def MadMix : Named<"v_mad_mix, and a mode that flushes f16 denormals", [MadMixInsts, Not<F16F64Denormals>]>;
defm V_MAD : Mixed<MadMix, no_traps>;
defm V_FMA : Mixed<FmaMixInsts, raising>;

multiclass DivisionSteps<int width, RegisterClass dst, RegisterClass source> {
  defvar sources = [source, source, source];
  def _SCALE_F#width#_e64 : FloatValu<(outs dst:$vdst, LaneMask:$sdst),
                                      !con(WithModifiers<sources>.Operands, clamp_omod), [], no_traps>;
  defm _FMAS_F#width : OneForm<dst, sources, [], Environment<[MODE, VCC, EXEC], [RaisesExceptions]>>;
}
defm V_DIV : DivisionSteps<32, vgpr_32, vs_32>;
defm V_DIV : DivisionSteps<64, vreg_64, vs_64>;

let Needs = [Gfx10Up] in
def S_DENORM_MODE : Salu<(outs), (ins Imm:$mode), [MODE], [MODE], [SideEffects]>;

//===-- Minimum and maximum -------------------------------------------------===//

foreach stem = ["MIN3", "MAX3", "MED3"] in {
  defm V_#stem#_F16 : SelectingHalf<3, [Gfx9Up]>;
  defm V_#stem#_F32 : Single<3, [], no_traps>;
}
foreach stem = ["MINMAX", "MAXMIN"] in {
  defm V_#stem#_F16 : LateHalf<3, []>;
  defm V_#stem#_F32 : Single<3, [Gfx11Up]>;
}
foreach stem = ["MIN", "MAX"] in {
  defm V_#stem#_LEGACY_F32 : Single<2, [BeforeGfx8]>;
  def V_PK_#stem#_F16 : PackedFloat<vgpr_32, vs_32, 2, [PackedInsts]>;
}
foreach stem = ["MINIMUM", "MAXIMUM"] in {
  defm V_#stem#_F16 : LateHalf<2, [IeeeMinimumMaximumInsts], modeless>;
  defm V_#stem#_F32 : Single<2, [IeeeMinimumMaximumInsts], modeless>;
  defm V_#stem#_F64 : Double<2, [IeeeMinimumMaximumInsts], modeless>;
  def V_PK_#stem#_F16 : PackedFloat<vgpr_32, vs_32, 2, [IeeeMinimumMaximumInsts], modeless>;
  defm V_#stem#"3_F16" : LateHalf<3, [Minimum3Maximum3F16], modeless>;
  defm V_#stem#"3_F32" : Single<3, [Minimum3Maximum3F32], modeless>;
}

//===-- Compares ------------------------------------------------------------===//

foreach test = float_tests in {
  defvar more = (ins Opt:$clamp);
  defm V_CMP_#test.Suffix#_F16
      : ThreeForms<LaneMaskNotExec, [vs_16, vs_16], more = more, more_true16 = (ins Opt:$clamp, Opt:$op_sel)>;
  defm V_CMP_#test.Suffix#_F32 : OneForm<LaneMaskNotExec, [vs_32, vs_32], more = more>;
  defm V_CMP_#test.Suffix#_F64 : OneForm<LaneMaskNotExec, [vs_64, vs_64], more = more>;
  foreach format = ["F16", "F32"] in
    def S_CMP_#test.Suffix#_#format
        : ScalarFloat<(outs), (ins sreg_32:$src0, sreg_32:$src1), [SetsCondition], [SCC]>;
}

def V_CMP_CLASS_F16_e64 : FloatVop<LaneMaskNotExec, [vs_32], [Plain16], modeless, (ins vs_32:$src1)>;
def V_CMP_CLASS_F16_fake16_e64 : FloatVop<LaneMaskNotExec, [vs_32, vs_32], [Fake16], modeless, (ins)>;
def V_CMP_CLASS_F16_t16_e64 : FloatVop<LaneMaskNotExec, [vs_16, vs_16], [True16], modeless, (ins Opt:$op_sel)>;
def V_CMP_CLASS_F16 : OneOf<[V_CMP_CLASS_F16_e64, V_CMP_CLASS_F16_fake16_e64, V_CMP_CLASS_F16_t16_e64]>;
defm V_CMP_CLASS_F32 : OneForm<LaneMaskNotExec, [vs_32], [], modeless, (ins vs_32:$src1)>;
defm V_CMP_CLASS_F64 : OneForm<LaneMaskNotExec, [vs_64], [], modeless, (ins vs_32:$src1)>;

//===-- Conversions ---------------------------------------------------------===//

// An integer source has no modifiers.
class FromInteger<RegisterClass dst, list<Condition> needs = [], Environment environment = no_traps>
    : FloatValu<(outs dst:$vdst), !con((ins vs_32:$src0), clamp_omod), needs, environment>;

defm V_CVT_F16_F32 : ThreeForms<vgpr_16, [vs_32], []>;
defm V_CVT_F32_F16 : ThreeForms<vgpr_32, [vs_16], []>;
defm V_CVT_F32_F64 : OneForm<vgpr_32, [vs_64]>;
defm V_CVT_F64_F32 : OneForm<vreg_64, [vs_32]>;
foreach sign = ["I", "U"] in {
  defm V_CVT_#sign#"16_F16" : Half<1>;
  defm V_CVT_#sign#"32_F32" : Single<1>;
  defm V_CVT_#sign#"32_F64" : OneForm<vgpr_32, [vs_64]>;
  defvar from_short = "V_CVT_F16_"#sign#"16";
  def from_short#_e64 : FromInteger<vgpr_32, [Plain16], raising>;
  def from_short#_fake16_e64 : FromInteger<vgpr_32, [Fake16], raising>;
  def from_short#_t16_e64 : FloatVop<vgpr_16, [vs_16], [True16], more = clamp_omod_op_sel>;
  def from_short#"" : OneOf<!foreach(form, ["_e64", "_fake16_e64", "_t16_e64"], !cast<Opcode>(from_short#form))>;
  def V_CVT_F32_#sign#"32_e64" : FromInteger<vgpr_32>;
  def V_CVT_F64_#sign#"32_e64" : FromInteger<vreg_64>;
  defm V_CVT_PKNORM_#sign#"16_F32" : OneForm<vgpr_32, [vs_32, vs_32], [], modeless, (ins Opt:$clamp)>;
  def V_CVT_PK_#sign#"16_"#sign#"32_e64" : Vop2<vgpr_32, vs_32, vs_32>;
  def V_CVT_F32_#sign#"32_e32" : FloatValu<(outs vgpr_32:$vdst), (ins vs_32:$src0), [], no_traps>;
  def V_CVT_#sign#"32_F32_e32" : FloatValu<(outs vgpr_32:$vdst), (ins vs_32:$src0)>;
  def S_CVT_F32_#sign#"32" : ScalarFloat1<[]>;
  def S_CVT_#sign#"32_F32" : ScalarFloat1;
}
foreach byte = 0...3 in
  def V_CVT_F32_UBYTE#byte#_e64 : FromInteger<vgpr_32, [], modeless>;
def V_CVT_OFF_F32_I4_e64 : FromInteger<vgpr_32, [], modeless>;
defm V_CVT_PKRTZ_F16_F32 : Single<2>;
defm V_CVT_PK_F16_F32 : Single<2, [CvtPkF16F32Inst], modeless>;
defm V_CVT_PK_BF16_F32 : Single<2, [Bf16CvtInsts], modeless>;
defm V_CVT_PK_U8_F32 : OneForm<vgpr_32, [vs_32, vs_32, vs_32], more = (ins Opt:$clamp)>;

class RoundingPseudo<RegisterClass source, list<Condition> needs>
    : FloatValu<(outs vgpr_32:$vdst), (ins source:$src0, Imm:$round), needs, no_traps>;
def FPTRUNC_ROUND_F16_F32_PSEUDO : RoundingPseudo<vgpr_32, [BeforeGfx11]>;
def FPTRUNC_ROUND_F16_F32_PSEUDO_fake16_e32 : RoundingPseudo<vgpr_32, [Fake16]>;
def FPTRUNC_ROUND_F16_F32_PSEUDO_t16_e64
    : FloatVop<vgpr_16, [vs_32], [True16], no_traps, !con(clamp_omod_op_sel, (ins Imm:$round))>;
def FPTRUNC_ROUND_F16_F32 : OneOf<[FPTRUNC_ROUND_F16_F32_PSEUDO, FPTRUNC_ROUND_F16_F32_PSEUDO_fake16_e32,
                                   FPTRUNC_ROUND_F16_F32_PSEUDO_t16_e64]>;
def FPTRUNC_ROUND_F32_F64_PSEUDO : RoundingPseudo<vreg_64, []>;

//===-- The scalar unit -----------------------------------------------------===//

foreach format = ["F16", "F32"] in {
  foreach stem = ["CEIL", "FLOOR", "TRUNC", "RNDNE"] in
    def S_#stem#_#format : ScalarFloat1;
  foreach stem = ["ADD", "SUB", "MUL", "MIN", "MAX"] in
    def S_#stem#_#format : ScalarFloat2;
  let Reads = []<Register>, Needs = [SaluFloat, IeeeMinimumMaximumInsts] in
  foreach stem = ["MINIMUM", "MAXIMUM"] in
    def S_#stem#_#format : ScalarFloat2;
  def S_FMAC_#format : ScalarFloat<(outs sreg_32:$sdst), (ins sreg_32:$src0, sreg_32:$src1, sreg_32:$src2)>;
  foreach stem = ["EXP", "LOG", "RCP", "RSQ", "SQRT"] in
    defm V_S_#stem#_#format : OneForm<sreg_32_xexec, [sreg_32], [PseudoScalarTrans]>;
}
def S_CVT_F16_F32 : ScalarFloat1;
def S_CVT_F32_F16 : ScalarFloat1;
def S_CVT_HI_F32_F16 : ScalarFloat1<[]>;
def S_CVT_PK_RTZ_F16_F32 : ScalarFloat2;
