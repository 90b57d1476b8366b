// The moves, logic and additions that the rules of every family build.

def S_MOV_B32 : Sop1<sreg_32, sreg_32>;
def S_MOV_B64 : Sop1<sreg_64, sreg_64>;
def S_MOV_B64_IMM_PSEUDO : Salu<(outs sreg_64:$sdst), (ins Imm:$src0)>;
def S_MOV_MASK : OneOf<[S_MOV_B32, S_MOV_B64], [Wave32]>;

foreach name = ["AND", "OR", "XOR", "ANDN2", "ORN2", "NAND", "NOR", "XNOR"] in {
  def S_#name#_B32 : Sop2<sreg_32, sreg_32, sreg_32, [SCC]>;
  def S_#name#_B64 : Sop2<sreg_64, sreg_64, sreg_64, [SCC]>;
  def S_#name#_MASK : OneOf<[!cast<Opcode>("S_"#name#"_B32"), !cast<Opcode>("S_"#name#"_B64")], [Wave32]>;
}
foreach name = ["ADD_I32", "SUB_I32", "ADD_U32", "SUB_U32", "LSHL_B32", "LSHR_B32", "ASHR_I32", "BFE_U32", "BFE_I32"] in
  def S_#name : Sop2<sreg_32, sreg_32, sreg_32, [SCC]>;
foreach name = ["ADDC_U32", "SUBB_U32"] in
  def S_#name : Sop2<sreg_32, sreg_32, sreg_32, [SCC], [SCC]>;
def S_CSELECT_B32 : Sop2<sreg_32, sreg_32, sreg_32, [], [SCC]>;
def S_CSELECT_B64 : Sop2<sreg_64, sreg_64, sreg_64, [], [SCC]>;
def S_CSELECT_MASK : OneOf<[S_CSELECT_B32, S_CSELECT_B64], [Wave32]>;

let Also = [TakesLiteral] in {
  def V_MOV_B32_e32 : Vop1<vgpr_32, vs_32>;
  def V_MOV_B64_PSEUDO : Vop1<vreg_64, vs_64>;
  def V_AND_B32_e32 : Vop2<vgpr_32, vs_32, vgpr_32>;
}
def V_MOV_B32_e64 : Vop1<vgpr_32, vs_32>;
let Needs = [True16], Also = [Inputs16] in
def V_MOV_B16_t16_e64 : VopModifiers<vgpr_16, [vs_16], (ins Opt:$op_sel)>;
def V_READFIRSTLANE_B32 : Valu<(outs sreg_32_xm0:$vdst), (ins vgpr_32:$src0), [Convergent, AlwaysUniform]>;

foreach name = ["AND_B32", "OR_B32", "XOR_B32", "LSHLREV_B32", "LSHRREV_B32", "ASHRREV_I32"] in
  def V_#name#_e64 : Vop2<vgpr_32, vs_32, vs_32>;
foreach name = ["BFE_U32", "BFE_I32", "BFI_B32"] in
  def V_#name#_e64 : Vop3<vgpr_32, vs_32, vs_32, vs_32>;
let Needs = [BeforeGfx10] in
def V_ALIGNBIT_B32_e64 : Vop3<vgpr_32, vs_32, vs_32, vs_32>;
let Needs = [Gfx8Up] in
def V_PERM_B32_e64 : Vop3<vgpr_32, vs_32, vs_32, vs_32>;
let Needs = [Gfx9Up] in
def V_LSHL_OR_B32_e64 : Vop3<vgpr_32, vs_32, vs_32, vs_32>;
foreach name = ["ADD", "SUB", "SUBREV"] in {
  let Needs = [AddNoCarryInsts] in
  def V_#name#_U32_e64 : Vop2<vgpr_32, vs_32, vs_32, (ins Opt:$clamp)>;
  def V_#name#_CO_U32_e64 : Valu<(outs vgpr_32:$vdst, LaneMask:$sdst), (ins vs_32:$src0, vs_32:$src1, Opt:$clamp)>;
}
foreach name = ["ADDC", "SUBB", "SUBBREV"] in
  def V_#name#_U32_e64
      : Valu<(outs vgpr_32:$vdst, LaneMaskNotExec:$sdst),
             (ins vs_32:$src0, vs_32:$src1, LaneMaskNotExec:$src2, Opt:$clamp)>;
def V_CNDMASK_B32_e64 : VopModifiers<vgpr_32, [vs_32, vs_32], (ins LaneMaskNotExec:$src2)>;
foreach test = ["EQ", "NE", "GT", "GE", "LT", "LE"] in
  foreach sign = ["U", "I"] in {
    def V_CMP_#test#_#sign#"32_e64" : Vop2<LaneMask, vs_32, vs_32>;
    def V_CMP_#test#_#sign#"64_e64" : Vop2<LaneMask, vs_64, vs_64>;
    def S_CMP_#!if(!eq(test, "NE"), "LG", test)#_#sign#"32" : Sopc<sreg_32>;
  }

// LLVM's generic instructions for this target that several families meet.
def G_AMDGPU_COPY_SCC_VCC : Generic<(outs T0:$dst), (ins T1:$a), [AlwaysUniform, Convergent]>;
def G_AMDGPU_COPY_VCC_SCC : Generic<(outs T0:$dst), (ins T1:$a)>;
def G_AMDGPU_RCP_IFLAG : Conversion;
def G_AMDGPU_FFBH_U32 : Conversion;
def G_AMDGPU_FFBL_B32 : Conversion;
def G_AMDGPU_WAVE_ADDRESS : Generic<(outs T0:$dst), (ins Free:$a)>;
def amdgcn_readfirstlane : Intrinsic<(outs T0:$dst), (ins T0:$a), [Convergent, AlwaysUniform]>;
