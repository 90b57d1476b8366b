// Instructions that pack halves, index registers, and sum products or differences.

let Needs = [PackedInsts] in
foreach halves = ["LL", "LH", "HH"] in
  def S_PACK_#halves#_B32_B16 : Sop2<sreg_32, sreg_32, sreg_32>;
let Needs = [Gfx11Up] in
def S_PACK_HL_B32_B16 : Sop2<sreg_32, sreg_32, sreg_32>;

//===-- Registers by index --------------------------------------------------===//

let Reads = [M0] in {
  def S_MOVRELS_B32 : Sop1<sreg_32, sreg_32>;
  def S_MOVRELS_B64 : Sop1<sreg_64, sreg_64>;
}
let Reads = [M0, EXEC], Needs = [HasMovrel] in
def V_MOVRELS_B32_e32 : Vop1<vgpr_32, vgpr_32>;

// An instruction of the shape `tuple = tuple, value, ..., first subregister`.
class IndexedWrite<string file, int width, dag operands, RegisterClass tuple = !cast<RegisterClass>(file#width)>
    : Machine<(outs tuple:$vdst), !con((ins tuple:$vdst_in), operands, (ins Imm:$subreg)), []>;

foreach width = tuple_widths in {
  defvar count = !div(width, 32);
  let Reads = [M0] in
  def S_INDIRECT_REG_WRITE_MOVREL_B32_V#count : IndexedWrite<"sreg_", width, (ins sreg_32:$val)>;
  let Reads = [M0, EXEC], Needs = [HasMovrel] in
  def V_INDIRECT_REG_WRITE_MOVREL_B32_V#count : IndexedWrite<"vreg_", width, (ins vgpr_32:$val)>;
  let Writes = [M0], Reads = [M0, EXEC], Needs = [VgprIndexMode] in {
    def V_INDIRECT_REG_WRITE_GPR_IDX_B32_V#count : IndexedWrite<"vreg_", width, (ins vgpr_32:$val, sreg_32:$idx)>;
    def V_INDIRECT_REG_READ_GPR_IDX_B32_V#count
        : Machine<(outs vgpr_32:$vdst), (ins !cast<RegisterClass>("vreg_"#width):$vsrc, sreg_32:$idx, Imm:$subreg)>;
  }
}
let Reads = [M0] in
foreach count = [2, 4, 8, 16] in
  def S_INDIRECT_REG_WRITE_MOVREL_B64_V#count : IndexedWrite<"sreg_", !mul(count, 64), (ins sreg_64:$val)>;

//===-- Bytes ---------------------------------------------------------------===//

class OnWords<dag more = (ins)> : Intrinsic<(outs s32:$dst), !con((ins s32:$a, s32:$b, s32:$c), more)>;
class QuadSum<Kind sums> : Intrinsic<(outs sums:$dst), (ins s64:$a, s32:$b, sums:$c)>;

foreach name = ["sad_u8", "sad_hi_u8", "sad_u16", "msad_u8", "perm"] in
  def amdgcn_#name : OnWords;
def amdgcn_qsad_pk_u16_u8 : QuadSum<s64>;
def amdgcn_mqsad_pk_u16_u8 : QuadSum<s64>;
def amdgcn_mqsad_u32_u8 : QuadSum<v4s32>;
def amdgcn_lerp : OnWords;
let Needs = [LerpInst] in
def V_LERP_U8_e64 : Vop3<vgpr_32, vs_32, vs_32, vs_32>;
def amdgcn_prng_b32 : Intrinsic<(outs s32:$dst), (ins s32:$a)>;
foreach type = ["i8", "u8"] in {
  def amdgcn_ashr_pk_#type#_i32 : Intrinsic<(outs s16:$dst), (ins s32:$a, s32:$b, s32:$c)>;
  let Needs = [AshrPkInsts] in
  def V_ASHR_PK_#!toupper(type)#_I32_e64 : VopModifiers<vgpr_32, [vs_32, vs_32, vs_32], (ins Opt:$op_sel)>;
}

let Needs = [SadInsts] in
foreach name = ["SAD_U8", "SAD_HI_U8", "SAD_U16"] in
  def V_#name#_e64 : Vop3<vgpr_32, vs_32, vs_32, vs_32, (ins Opt:$clamp)>;
def V_MSAD_U8_e64 : Vop3<vgpr_32, vs_32, vs_32, vs_32, (ins Opt:$clamp)>;
let Needs = [QsadInsts] in
def V_QSAD_PK_U16_U8_e64 : Vop3<vreg_64, vs_64, vs_32, vs_64, (ins Opt:$clamp)>;
def V_MQSAD_PK_U16_U8_e64 : Vop3<vreg_64, vs_64, vs_32, vs_64, (ins Opt:$clamp)>;
let Needs = [Gfx7Up] in
def V_MQSAD_U32_U8_e64 : Vop3<vreg_128, vs_64, vs_32, vreg_128, (ins Opt:$clamp)>;
let Needs = [PrngInst] in
def V_PRNG_B32_e64 : Vop1<vgpr_32, vs_32>;

//===-- Dot products --------------------------------------------------------===//

defvar fp8_pairs = ["fp8_fp8", "fp8_bf8", "bf8_fp8", "bf8_bf8"];

foreach name = ["sdot2", "udot2", "fdot2", "fdot2_f32_bf16", "fdot2c_f32_bf16"] in
  def amdgcn_#name : Intrinsic<(outs s32:$dst), (ins v2s16:$a, v2s16:$b, s32:$c, Imm:$clamp)>;
foreach name = ["fdot2_f16_f16", "fdot2_bf16_bf16"] in
  def amdgcn_#name : Intrinsic<(outs s16:$dst), (ins v2s16:$a, v2s16:$b, s16:$c)>;
foreach count = [4, 8] in {
  def amdgcn_sdot#count : OnWords<(ins Imm:$clamp)>;
  def amdgcn_udot#count : OnWords<(ins Imm:$clamp)>;
  def amdgcn_sudot#count
      : Intrinsic<(outs s32:$dst), (ins Imm:$a_signed, s32:$a, Imm:$b_signed, s32:$b, s32:$c, Imm:$clamp)>;
}

class IntegerDot<Feature feature, dag more = (ins Opt:$clamp, Opt:$neg_lo, Opt:$neg_hi)>
    : VopModifiers<vgpr_32, [vs_32, vs_32, vs_32], more> { let Needs = [feature]; }
foreach type = ["I32_I16", "U32_U16"] in
  def V_DOT2_#type : IntegerDot<Dot2Insts, (ins Opt:$clamp, Opt:$op_sel, Opt:$op_sel_hi, Opt:$neg_lo, Opt:$neg_hi)>;
foreach count = [4, 8] in {
  defvar element = !div(32, count);
  def V_DOT#count#_I32_I#element : IntegerDot<Dot1Insts>;
  def V_DOT#count#_U32_U#element : IntegerDot<Dot7Insts>;
  def V_DOT#count#_I32_IU#element : IntegerDot<Dot8Insts>;
}

def V_DOT2_F32_F16 : PackedFloat<vgpr_32, vs_32, 3, [Dot10Insts]>;
def V_DOT2_F32_BF16 : PackedFloat<vgpr_32, vs_32, 3, [Dot12Insts]>;
def V_DOT2C_F32_BF16_e32
    : FloatValu<(outs vgpr_32:$vdst), (ins vs_32:$src0, vgpr_32:$src1, vgpr_32:$src2), [Dot13Insts]>;
foreach name = ["V_DOT2_F16_F16", "V_DOT2_BF16_BF16"] in {
  def name#_fake16_e64 : FloatVop<vgpr_32, [vs_32, vs_32, vs_32], [Dot9Insts, Fake16], raising, (ins Opt:$op_sel)>;
  def name#_t16_e64 : FloatVop<vgpr_16, [vs_32, vs_32, vs_16], [Dot9Insts, True16], raising, (ins Opt:$op_sel)>;
  def name#"" : OneOf<!foreach(form, ["_fake16_e64", "_t16_e64"], !cast<Opcode>(name#form))>;
}
foreach pair = fp8_pairs in {
  def amdgcn_dot4_f32_#pair : OnWords;
  def V_DOT4_F32_#!toupper(pair) : FloatValu<(outs vgpr_32:$vdst),
      (ins vs_32:$src0, vs_32:$src1, Opt:$src2_modifiers, vs_32:$src2, Opt:$neg_lo, Opt:$neg_hi), [Dot11Insts]>;
}

include "amdgpu/instructions/matrices.td"
