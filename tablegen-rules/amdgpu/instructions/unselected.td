// Instructions that no rule builds, but that inline assembly may name.

//===-- The scalar unit -----------------------------------------------------===//

def S_ABSDIFF_I32 : Sop2<sreg_32, sreg_32, sreg_32, [SCC]>;
def S_BFM_B64 : Sop2<sreg_64, sreg_32, sreg_32>;
def S_FLBIT_I32_I64 : Sop1<sreg_32, sreg_64>;
def S_CMOVK_I32 : Salu<(outs sreg_32:$sdst), (ins Imm:$simm16), [], [SCC]>;
foreach width = ["32", "64"] in {
  defvar whole = !cast<RegisterClass>("sreg_"#width);
  def S_BCNT0_I32_B#width : Sop1<sreg_32, whole, [SCC]>;
  def S_FF0_I32_B#width : Sop1<sreg_32, whole> { let Needs = [BeforeGfx11]; }
  def S_CMOV_B#width : Salu<(outs whole:$sdst), (ins whole:$src0), [], [SCC]>;
  foreach value = ["0", "1"] in {
    def S_BITCMP#value#_B#width : Salu<(outs), (ins whole:$src0, sreg_32:$src1), [SCC], [], [SetsCondition]>;
    def S_BITSET#value#_B#width : Salu<(outs whole:$sdst), (ins sreg_32:$src0, whole:$sdst_in)>;
  }
  let Needs = [!if(!eq(width, "32"), Gfx10Up, Gfx9Up)] in
  foreach name = ["ANDN1", "NAND", "NOR", "ORN1", "ORN2", "XNOR"] in
    def S_#name#_SAVEEXEC_B#width : MasksExec<(outs whole:$sdst), (ins whole:$src0), []>;
}
def S_FMAMK_F32 : ScalarFloat<(outs sreg_32:$sdst), (ins sreg_32:$src0, Imm:$imm, sreg_32:$src1)>;
def S_FMAAK_F32 : ScalarFloat<(outs sreg_32:$sdst), (ins sreg_32:$src0, sreg_32:$src1, Imm:$imm)>;

def S_ICACHE_INV : Sopp;
let Needs = [Gfx10Up] in {
  def S_WAIT_IDLE : Sopp;
  def S_ROUND_MODE : Salu<(outs), (ins Imm:$mode), [MODE], [MODE], [SideEffects]>;
}
let Needs = [Gfx10Up, BeforeGfx12] in {
  def S_GL1_INV : Sopp;
  def S_INST_PREFETCH : Sopp<(ins Imm:$simm16)>;
  foreach counter = ["VM", "EXP", "LGKM"] in
    def S_WAITCNT_#counter#CNT : Sopp<(ins sreg_32:$sdst, Imm:$simm16)>;
}
let Needs = [Gfx12Up] in {
  def S_BARRIER_SIGNAL_ISFIRST_M0 : Salu<(outs), (ins), [SCC], [M0, SCC], [SideEffects, SetsCondition, Convergent]>;
}

//===-- The vector unit -----------------------------------------------------===//

def V_BFM_B32_e64 : Vop2<vgpr_32, vs_32, vs_32>;
def V_SAD_U32_e64 : Vop3<vgpr_32, vs_32, vs_32, vs_32, (ins Opt:$clamp)>;
foreach name = ["FLR", "RPI"] in
  def V_CVT_#name#_I32_F32_e64 : FloatVop<vgpr_32, [vs_32], [], modeless, (ins Opt:$clamp)>;
def V_CVT_F32_BF16_e64 : FloatVop<vgpr_32, [vs_32], [Bf16CvtInsts]>;
defm V_PACK_B32_F16 : ThreeForms<vgpr_32, [vs_16, vs_16], [Gfx9Up], raising, clamp_op_sel, clamp_op_sel>;
foreach sign = ["I", "U"] in {
  def V_CVT_PK_#sign#"16_F32_e64" : FloatVop<vgpr_32, [vs_32, vs_32], [Gfx11Up], raising, (ins Opt:$clamp)>;
  defm V_MAD_#sign#"32_"#sign#"16" : ThreeForms<vgpr_32, [vs_16, vs_16, vs_32], [Gfx9Up], modeless, clamp_op_sel, clamp_op_sel>;
  foreach name = ["MIN3", "MAX3"] in
    defm V_#name#_#sign#"16" : Integer16WithOpSel<3, Gfx9Up>;
}
foreach name = ["MINIMUMMAXIMUM", "MAXIMUMMINIMUM"] in {
  defm V_#name#_F16 : LateHalf<3, [IeeeMinimumMaximumInsts], modeless>;
  defm V_#name#_F32 : Single<3, [IeeeMinimumMaximumInsts], modeless>;
}

def V_PK_MAD_I16 : VopModifiers<vgpr_32, [vs_32, vs_32, vs_32], packed_integer_controls> { let Needs = [PackedInsts]; }
def V_PK_MOV_B32 : VopModifiers<vreg_64, [vs_64, vs_64], packed_integer_controls> { let Needs = [Gfx90aInsts]; }
foreach name = ["MINIMUM3", "MAXIMUM3"] in
  def V_PK_#name#_F16 : PackedFloat<vgpr_32, vs_32, 3, [Minimum3Maximum3Pkf16]>;

defvar into_half = (ins Opt:$clamp, vgpr_32:$vdst_in, Opt:$op_sel, Opt:$op_sel_hi);
def V_MAD_MIXHI_F16 : FloatVop<vgpr_32, [vs_32, vs_32, vs_32], [MadMixInsts], no_traps, into_half>;
def V_FMA_MIXHI_F16 : FloatVop<vgpr_32, [vs_32, vs_32, vs_32], [FmaMixInsts], raising, into_half>;

class AccumulatingDot<Feature feature, Environment environment = modeless>
    : FloatValu<(outs vgpr_32:$vdst), (ins vs_32:$src0, vgpr_32:$src1, vgpr_32:$src2), [feature], environment> {
  let Also = [Accumulates, TakesLiteral];
}
def V_DOT2C_F32_F16_e32 : AccumulatingDot<Dot5Insts, raising>;
def V_DOT2C_I32_I16_e32 : AccumulatingDot<Dot4Insts>;
def V_DOT4C_I32_I8_e32 : AccumulatingDot<Dot6Insts>;
def V_DOT8C_I32_I4_e32 : AccumulatingDot<Dot3Insts>;

//===-- Memory --------------------------------------------------------------===//

// These fill the low half of a register, and keep the high half.
foreach load = high_half_loads in {
  def DS_READ_#load.Ds#_D16
      : DsInstruction<(outs vgpr_32:$vdst), (ins vgpr_32:$addr, Imm:$offset, Opt:$gds, vgpr_32:$vdst_in), [MayLoad],
                      [Gfx9Up]>;
  foreach form = [flat_form, global_form, global_saddr_form, scratch_form, scratch_saddr_form, scratch_svs_form] in
    def form.Prefix#"_LOAD_"#load.Flat#"_D16"#form.Suffix : FlatLoad<form, vgpr_32, [Gfx9Up], (ins vgpr_32:$vdst_in)>;
}

def GLOBAL_WBINV : ScopedCacheFlush<[Gfx12Up]>;
