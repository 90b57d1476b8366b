// What the register allocator moves values with.

// Builds nothing, but makes its input have registers.
def FREEZE : Machine<(outs Free:$dst), (ins Free:$old)>;

def SI_SPILL_S32_SAVE : Salu<(outs), (ins sreg_32:$sdata, Free:$slot), properties = [MayStore]>;
def SI_SPILL_S32_RESTORE : Salu<(outs sreg_32:$sdata), (ins Free:$slot), properties = [MayLoad]>;
let Needs = [Gfx9Up] in
def V_SWAP_B32 : Valu<(outs vgpr_32:$vdst, vgpr_32:$vdst1), (ins vgpr_32:$src0, vgpr_32:$src1)>;
let Needs = [Gfx940Insts], Also = [TakesLiteral] in
def V_MOV_B64_e32 : Vop1<vreg_64, vs_64>;
let Needs = [MaiInsts] in {
  def V_ACCVGPR_READ_B32_e64 : Vop1<vgpr_32, agpr_32>;
  def V_ACCVGPR_WRITE_B32_e64 : Vop1<agpr_32, vs_32>;
}
let Needs = [CopiesAgprs] in
def V_ACCVGPR_MOV_B32 : Vop1<agpr_32, agpr_32>;
