// What is known of a value's bits, and the integer instructions and intrinsics.

// For scalars and pointers of up to 64 bits. Nothing is known of other types.
let Module = "engine::known_bits" in {
  def high_bits_zero : Predicate<(ins reg_t:$x, int_t:$count), "the top $count bits of $x are known to be 0">;
  def sign_bit_zero : Predicate<(ins reg_t:$x), "$x is known not to be negative">;
  def is_masked_zero : Predicate<(ins reg_t:$x, int_t:$mask), "the bits $mask of $x are known to be 0">;
  def have_no_common_bits : Predicate<(ins reg_t:$x, reg_t:$y), "each bit is known to be 0 in $x or in $y">;
  def known_unsigned : Predicate<(ins reg_t:$x, int_t:$count), "$x is known to fit $count bits, unsigned">;
  def known_signed : Predicate<(ins reg_t:$x, int_t:$count), "$x is known to fit $count bits, signed">;
  def sign_bits : Function<int_t, (ins reg_t:$x), "how many bits of $x, from the top, are known to be the same">;
}

//===-- LLVM's generic instructions for this target, and intrinsics ---------===//

def WideProduct : TypeIndex<0, [s64]>;
def Addend : TypeIndex<2, [s64]>;
foreach name = ["U64_U32", "I64_I32"] in {
  def G_AMDGPU_MAD_#name
      : Generic<(outs WideProduct:$dst, Bool1:$carry), (ins s32:$a, s32:$b, Addend:$c), [HidesLastType]>;
  def G_AMDGPU_S_MUL_#name : Binary;
}
def G_AMDGPU_SMED3 : Ternary;
def G_AMDGPU_UMED3 : Ternary;
def G_AMDGPU_CVT_PK_I16_I32 : Generic<(outs T0:$dst), (ins s32:$a, s32:$b)>;

foreach name = ["mul_u24", "mul_i24", "mulhi_u24", "mulhi_i24"] in
  def amdgcn_#name : Intrinsic<(outs T0:$dst), (ins s32:$a, s32:$b)>;
foreach name = ["ubfe", "sbfe"] in
  def amdgcn_#name : Intrinsic<(outs T0:$dst), (ins T0:$a, s32:$at, s32:$count)>;
def amdgcn_sffbh : Intrinsic<(outs T0:$dst), (ins T0:$a)>;
def amdgcn_alignbyte : Intrinsic<(outs T0:$dst), (ins T0:$high, T0:$low, T0:$by)>;
let Needs = [Bitop3Insts] in
def amdgcn_bitop3 : Intrinsic<(outs T0:$dst), (ins T0:$a, T0:$b, T0:$c, Imm:$table)>;

//===-- The scalar unit -----------------------------------------------------===//

foreach name = ["MIN_I32", "MIN_U32", "MAX_I32", "MAX_U32"] in
  def S_#name : Sop2<sreg_32, sreg_32, sreg_32, [SCC]>;
foreach name = ["LSHL_B64", "LSHR_B64", "ASHR_I64", "BFE_U64", "BFE_I64"] in
  def S_#name : Sop2<sreg_64, sreg_64, sreg_32, [SCC]>;
foreach name = ["MUL_I32", "BFM_B32"] in
  def S_#name : Sop2<sreg_32, sreg_32, sreg_32>;
let Needs = [Gfx9Up] in {
  foreach name = ["MUL_HI_U32", "MUL_HI_I32"] in
    def S_#name : Sop2<sreg_32, sreg_32, sreg_32>;
  foreach by = 1...4 in
    def S_LSHL#by#_ADD_U32 : Sop2<sreg_32, sreg_32, sreg_32, [SCC]>;
}
let Needs = [Gfx12Up] in
foreach name = ["ADD_U64", "SUB_U64", "MUL_U64", "MUL_U64_U32_PSEUDO", "MUL_I64_I32_PSEUDO"] in
  def S_#name : Sop2<sreg_64, sreg_64, sreg_64>;
foreach name = ["NOT_B32", "ABS_I32", "BCNT1_I32_B32"] in
  def S_#name : Sop1<sreg_32, sreg_32, [SCC]>;
foreach name = ["BREV_B32", "FF1_I32_B32", "FLBIT_I32_B32", "FLBIT_I32", "SEXT_I32_I8", "SEXT_I32_I16"] in
  def S_#name : Sop1<sreg_32, sreg_32>;
def S_NOT_B64 : Sop1<sreg_64, sreg_64, [SCC]>;
def S_BREV_B64 : Sop1<sreg_64, sreg_64>;
def S_BCNT1_I32_B64 : Sop1<sreg_32, sreg_64, [SCC]>;
def S_FF1_I32_B64 : Sop1<sreg_32, sreg_64>;
def S_FLBIT_I32_B64 : Sop1<sreg_32, sreg_64>;
let Needs = [Gfx8Up] in {
  def S_CMP_EQ_U64 : Sopc<sreg_64>;
  def S_CMP_LG_U64 : Sopc<sreg_64>;
}

//===-- The vector unit, on 32 and 64 bits ----------------------------------===//

foreach name = ["NOT_B32", "BFREV_B32", "FFBH_U32", "FFBH_I32", "FFBL_B32"] in
  def V_#name#_e64 : Vop1<vgpr_32, vs_32>;
foreach name = ["MIN_I32", "MIN_U32", "MAX_I32", "MAX_U32", "MUL_LO_U32", "MUL_HI_U32", "MUL_HI_I32", "MUL_HI_U32_U24",
                "MUL_HI_I32_I24", "BCNT_U32_B32"] in
  def V_#name#_e64 : Vop2<vgpr_32, vs_32, vs_32>;
foreach name = ["U32_U24", "I32_I24"] in {
  def V_MUL_#name#_e64 : Vop2<vgpr_32, vs_32, vs_32, (ins Opt:$clamp)>;
  def V_MAD_#name#_e64 : Vop3<vgpr_32, vs_32, vs_32, vs_32, (ins Opt:$clamp)>;
}
foreach name = ["MIN3", "MAX3", "MED3"] in
  foreach sign = ["I32", "U32"] in
    def V_#name#_#sign#_e64 : Vop3<vgpr_32, vs_32, vs_32, vs_32>;
let Needs = [DlInsts] in
def V_XNOR_B32_e64 : Vop2<vgpr_32, vs_32, vs_32>;
let Needs = [Gfx9Up] in {
  foreach name = ["ADD_I32", "SUB_I32"] in
    def V_#name#_e64 : Vop2<vgpr_32, vs_32, vs_32, (ins Opt:$clamp)>;
  foreach name = ["ADD3_U32", "LSHL_ADD_U32", "ADD_LSHL_U32", "XAD_U32", "AND_OR_B32", "OR3_B32"] in
    def V_#name#_e64 : Vop3<vgpr_32, vs_32, vs_32, vs_32>;
}
let Needs = [Gfx10Up] in
def V_XOR3_B32_e64 : Vop3<vgpr_32, vs_32, vs_32, vs_32>;
let Needs = [Gfx11Up] in
foreach name = ["MINMAX_I32", "MINMAX_U32", "MAXMIN_I32", "MAXMIN_U32"] in
  def V_#name#_e64 : Vop3<vgpr_32, vs_32, vs_32, vs_32>;
let Needs = [Bitop3Insts] in {
  def V_BITOP3_B32_e64 : Vop3<vgpr_32, vs_32, vs_32, vs_32, (ins Imm:$bitop3)>;
  def V_BITOP3_B16_e64 : VopModifiers<vgpr_32, [vs_32, vs_32, vs_32], (ins Imm:$bitop3, Opt:$op_sel)>;
}

let Also = [OneScalarInput] in {
  let Needs = [BeforeGfx8] in
  foreach name = ["LSHL_B64", "LSHR_B64", "ASHR_I64"] in
    def V_#name#_e64 : Vop2<vreg_64, vs_64, vs_32>;
  let Needs = [Gfx8Up] in
  foreach name = ["LSHRREV_B64", "ASHRREV_I64"] in
    def V_#name#_e64 : Vop2<vreg_64, vs_32, vs_64>;
  def V_LSHLREV_B64_e64 : Vop2<vreg_64, vs_32, vs_64> { let Needs = [Gfx8Up, BeforeGfx12]; }
  def V_LSHLREV_B64_pseudo_e64 : Vop2<vreg_64, vs_32, vs_64> { let Needs = [Gfx12Up]; }
}
def V_LSHLREV_B64 : OneOf<[V_LSHLREV_B64_pseudo_e64, V_LSHLREV_B64_e64]>;
let Needs = [LshlAddU64Inst] in
def V_LSHL_ADD_U64_e64 : Vop3<vreg_64, vs_64, vs_32, vs_64>;

foreach name = ["V_MAD_U64_U32", "V_MAD_I64_I32"] in {
  foreach form = ["_gfx11_e64", "_e64"] in
    let Needs = !if(!eq(form, "_e64"), [Gfx7Up, Not<MadIntraFwdBug>]<Condition>, [MadIntraFwdBug]<Condition>) in
    def name#form
        : Valu<(outs vreg_64:$vdst, LaneMask:$sdst), (ins vs_32:$src0, vs_32:$src1, vs_64:$src2, Opt:$clamp)>;
  def name#"" : OneOf<[!cast<Opcode>(name#"_gfx11_e64"), !cast<Opcode>(name#"_e64")]>;
}

defvar clamp_op_sel = (ins Opt:$clamp, Opt:$op_sel);

// From gfx9 on, the shift amount is a 16-bit operand.
let Needs = [BeforeGfx10] in
def V_ALIGNBYTE_B32_e64 : Vop3<vgpr_32, vs_32, vs_32, vs_32>;
foreach name = ["V_ALIGNBIT_B32", "V_ALIGNBYTE_B32"] in {
  let Needs = [True16] in
  def name#_t16_e64 : VopModifiers<vgpr_32, [vs_32, vs_32, vs_16], clamp_op_sel>;
  let Needs = [Fake16] in
  def name#_fake16_e64 : VopModifiers<vgpr_32, [vs_32, vs_32, vs_32], clamp_op_sel>;
  let Needs = [Gfx9Up, BeforeGfx11] in
  def name#_opsel_e64 : VopModifiers<vgpr_32, [vs_32, vs_32, vs_32], clamp_op_sel>;
  let Needs = [NoTrue16] in
  def name#"" : OneOf<!foreach(form, ["_fake16_e64", "_opsel_e64", "_e64"], !cast<Opcode>(name#form))>;
}

//===-- The vector unit, on 16 bits -----------------------------------------===//

// A name without a suffix stands for the form that the GPU has.
class IntegerForms<string name, list<string> forms> : OneOf<!foreach(form, forms, !cast<Opcode>(name#form#"_e64"))>;

multiclass Integer16WithOpSel<int sources, Condition since> {
  let Needs = [True16] in
  def _t16_e64 : VopModifiers<vgpr_16, !listsplat(vs_16, sources), clamp_op_sel, [Inputs16]>;
  let Needs = [Fake16] in
  def _fake16_e64 : VopModifiers<vgpr_32, !listsplat(vs_32, sources), clamp_op_sel, [Inputs16]>;
  let Needs = [since, Not<True16Insts>] in
  def _e64 : VopModifiers<vgpr_32, !listsplat(vs_32, sources), clamp_op_sel, [Inputs16]>;
  let Needs = [since] in
  def "" : IntegerForms<NAME, ["_t16", "_fake16", ""]>;
}

foreach name = ["ADD_NC_U16", "SUB_NC_U16"] in
  defm V_#name : Integer16WithOpSel<2, Gfx10Up>;
foreach name = ["ADD_I16", "SUB_I16"] in
  defm V_#name : Integer16WithOpSel<2, Gfx9Up>;
foreach name = ["MED3_I16", "MED3_U16", "MAD_U16_gfx9"] in
  defm V_#name : Integer16WithOpSel<3, Gfx9Up>;

// gfx10 has these only with op_sel.
def Early16 : Named<"16-bit instructions as gfx8 and gfx9 have them", [Has16BitInsts, BeforeGfx10]>;

let Needs = [Has16BitInsts], Also = [Inputs16] in {
  foreach name = ["MUL_LO_U16", "LSHLREV_B16", "LSHRREV_B16", "ASHRREV_I16", "MIN_I16", "MIN_U16", "MAX_I16",
                  "MAX_U16"] in {
    def V_#name#_t16_e64 : VopModifiers<vgpr_16, [vs_16, vs_16], (ins Opt:$op_sel)> { let Needs = [True16]; }
    def V_#name#_fake16_e64 : Vop2<vgpr_32, vs_32, vs_32> { let Needs = [Fake16]; }
    def V_#name#_opsel_e64 : VopModifiers<vgpr_32, [vs_32, vs_32], clamp_op_sel> { let Needs = [Gfx10Up, Plain16]; }
    def V_#name#_e64 : Vop2<vgpr_32, vs_32, vs_32> { let Needs = [Early16]; }
    def V_#name : IntegerForms<"V_"#name, ["_t16", "_fake16", "_opsel", ""]>;
  }
  foreach name = ["V_ADD", "V_SUB", "V_SUBREV"] in
    def name#_U16_e64 : Vop2<vgpr_32, vs_32, vs_32, (ins Opt:$clamp)> { let Needs = [Early16]; }
  foreach name = ["V_ADD", "V_SUB"] in
    def name#_U16 : IntegerForms<name, ["_NC_U16_t16", "_NC_U16_fake16", "_NC_U16", "_U16"]>;
  def V_MAD_U16_e64 : Vop3<vgpr_32, vs_32, vs_32, vs_32, (ins Opt:$clamp)> { let Needs = [Early16]; }
  def V_MAD_U16 : IntegerForms<"V_MAD_U16", ["", "_gfx9_t16", "_gfx9_fake16", "_gfx9"]>;
  foreach test = ["EQ", "NE", "GT", "GE", "LT", "LE"] in
    foreach sign = ["U", "I"] in {
      defvar name = "V_CMP_"#test#"_"#sign#"16";
      def name#_t16_e64 : VopModifiers<LaneMask, [vs_16, vs_16], (ins Opt:$op_sel)> { let Needs = [True16]; }
      def name#_fake16_e64 : Vop2<LaneMask, vs_32, vs_32> { let Needs = [Fake16]; }
      def name#_e64 : Vop2<LaneMask, vs_32, vs_32> { let Needs = [Plain16]; }
      def name#"" : IntegerForms<name, ["_t16", "_fake16", ""]>;
    }
}

let Needs = [True16], Also = [Inputs16] in {
  foreach name = ["AND", "OR", "XOR"] in
    def V_#name#_B16_t16_e64 : VopModifiers<vgpr_16, [vs_16, vs_16], (ins Opt:$op_sel)>;
  def V_CNDMASK_B16_t16_e64 : VopModifiers<vgpr_16, [vs_16, vs_16], (ins LaneMaskNotExec:$src2, Opt:$op_sel)>;
}

defvar packed_integer_controls = (ins Opt:$clamp, Opt:$op_sel, Opt:$op_sel_hi, Opt:$neg_lo, Opt:$neg_hi);
let Needs = [PackedInsts] in {
  foreach name = ["ADD_U16", "ADD_I16", "SUB_U16", "SUB_I16", "MUL_LO_U16", "LSHLREV_B16", "LSHRREV_B16", "ASHRREV_I16",
                  "MIN_I16", "MIN_U16", "MAX_I16", "MAX_U16"] in
    def V_PK_#name : VopModifiers<vgpr_32, [vs_32, vs_32], packed_integer_controls>;
  def V_PK_MAD_U16 : VopModifiers<vgpr_32, [vs_32, vs_32, vs_32], packed_integer_controls>;
}
