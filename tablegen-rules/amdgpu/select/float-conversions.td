// Conversions between floats, and between floats and integers.

class FromFloat<Kind to, Type from, Opcode op> : WithSources<1, V<to>, op> { let Types = [Any, from]; }

def select_fpext : Selects<[G_FPEXT], [
  FromFloat<s32, s16, V_CVT_F32_F16>,
  FromFloat<s64, s32, V_CVT_F64_F32>,
  Rewrite<(Sgpr32 (G_FPEXT (HalfOfWord mod_op_sel, InSgpr:$x))), (S_CVT_HI_F32_F16 $x)>,
  Do<[Sgpr32, s16], (S_CVT_F32_F16 $a)>,
]>;

class MixedToHalf<Opcode multiply_add, Opcode op> : Rewrite<
  (Vgpr16 (G_FPTRUNC (once (s32 (multiply_add (MixedSrc $xm, $x), (MixedSrc $ym, $y), (MixedSrc $zm, $z)))))),
  (op $xm, $x, $ym, $y, $zm, $z, 0, (vgpr_32 (IMPLICIT_DEF))), needs = [NoTrue16]>;

// The product or the sum may be rounded only once.
class ContractedToHalf<dag pattern, dag sources> : Rewrite<
  (Vgpr16 (G_FPTRUNC (once (Vgpr32 pattern)):$wide)),
  (G_TRUNC !con(sources, (V_FMA_MIXLO_F16 0, (vgpr_32 (IMPLICIT_DEF))))), [(def_flagged $wide, contract)]>;
let Needs = [OwnBackEnd] in
def select_contracted_fptrunc : Selects<[G_FPTRUNC], [
  ContractedToHalf<(G_FMUL (MixedSrc $xm, $x), (MixedSrc $ym, $y)), (V_FMA_MIXLO_F16 $xm, $x, $ym, $y, mod_neg, 0)>,
  ContractedToHalf<(G_FMA (MixedSrc $xm, $x), (MixedSrc $ym, $y), (MixedSrc $zm, $z)),
                   (V_FMA_MIXLO_F16 $xm, $x, $ym, $y, $zm, $z)>,
]>;

def select_fptrunc : Selects<[G_FPTRUNC], [
  MixedToHalf<G_FMA, V_FMA_MIXLO_F16>,
  MixedToHalf<G_FMAD, V_MAD_MIXLO_F16>,
  FromFloat<s16, s32, V_CVT_F16_F32>,
  FromFloat<s32, s64, V_CVT_F32_F64>,
  Do<[Sgpr16, s32], (S_CVT_F16_F32 $a)>,
  Do<[V<v2s16>, v2s32], (V_CVT_PK_F16_F32 (sub0 $a), (sub1 $a))>,
]>;

def select_bfloat_truncation : Selects<[G_FPTRUNC_BF16], [
  Rewrite<(Vgpr16 (self (FloatSrc $xm, $x))), (V_CVT_PK_BF16_F32 $xm, $x, $xm, $x), needs = [NoTrue16]>,
  Do<[V<v2s16>, v2s32], (V_CVT_PK_BF16_F32 (sub0 $a), (sub1 $a))>,
]>;
// Two conversions whose results share a register are one.
def select_bfloat_pair : Select<
  (V<v2s16> (G_BUILD_VECTOR (G_FPTRUNC_BF16 (FloatSrc $xm, $x)), (G_FPTRUNC_BF16 (FloatSrc $ym, $y)))),
  (V_CVT_PK_BF16_F32 $xm, $x, $ym, $y)>;

// The GPU's number for a direction is one less than LLVM's, modulo 4.
def rounding_field : Macro<(ins $rounding), (bit_and (minus $rounding, 1), 3)>;
def select_fptrunc_round : Selects<[G_INTRINSIC_FPTRUNC_ROUND], [
  Do<[Vgpr16, s32], (FPTRUNC_ROUND_F16_F32 $a, (rounding_field $rounding))>,
  Do<[Vgpr32, s64], (FPTRUNC_ROUND_F32_F64_PSEUDO $a, (rounding_field $rounding))>,
]>;

multiclass IntegerConversions<string sign, Opcode to_integer, Opcode to_float> {
  defvar word = sign#"32";
  def _from_float : Selects<[to_integer], [
    FromFloat<s32, s32, !cast<Opcode>("V_CVT_"#word#"_F32")>,
    FromFloat<s32, s64, !cast<Opcode>("V_CVT_"#word#"_F64")>,
    FromFloat<s16, s16, !cast<Opcode>("V_CVT_"#sign#"16_F16")>,
    Rewrite<(Vgpr32 (self (FloatSrc $xm, s16:$x))),
            (!cast<Opcode>("V_CVT_"#word#"_F32_e32") (V_CVT_F32_F16 $xm, $x))>,
    Do<[Sgpr32, s32], (!cast<Opcode>("S_CVT_"#word#"_F32") $a)>,
  ]>;
  def _to_float : Selects<[to_float], [
    Do<[Vgpr32, s32], (!cast<Opcode>("V_CVT_F32_"#word#"_e64") $a)>,
    Do<[Vgpr64, s32], (!cast<Opcode>("V_CVT_F64_"#word#"_e64") $a)>,
    Do<[Vgpr16, s16], (!cast<Opcode>("V_CVT_F16_"#sign#"16") $a)>,
    Do<[Vgpr16, s32], (V_CVT_F16_F32 (!cast<Opcode>("V_CVT_F32_"#word#"_e32") $a))>,
    Do<[Sgpr32, s32], (!cast<Opcode>("S_CVT_F32_"#word) $a)>,
  ]>;
}
defm select_signed : IntegerConversions<"I", G_FPTOSI, G_SITOFP>;
defm select_unsigned : IntegerConversions<"U", G_FPTOUI, G_UITOFP>;

def select_frexp_exp : Selects<[amdgcn_frexp_exp], [
  FromFloat<s32, s32, V_FREXP_EXP_I32_F32>,
  FromFloat<s32, s64, V_FREXP_EXP_I32_F64>,
  FromFloat<s16, s16, V_FREXP_EXP_I16_F16>,
]>;

foreach byte = 0...3 in
  def select_byte#byte#_to_float
      : Selects<[byte_conversions[byte]], [Do<[Vgpr32], (!cast<Opcode>("V_CVT_F32_UBYTE"#byte#"_e64") $a)>]>;
def select_cvt_off : Select<(amdgcn_cvt_off_f32_i4 $a), (V_CVT_OFF_F32_I4_e64 $a)>;

def select_pkrtz : Selects<[amdgcn_cvt_pkrtz], [
  Do<[S<Size<32>>], (S_CVT_PK_RTZ_F16_F32 $a, $b)>,
  WithSources<2, InVgpr, V_CVT_PKRTZ_F16_F32>,
]>;
def select_pknorm_i16 : Selects<[amdgcn_cvt_pknorm_i16], [WithSources<2, InVgpr, V_CVT_PKNORM_I16_F32>]>;
def select_pknorm_u16 : Selects<[amdgcn_cvt_pknorm_u16], [WithSources<2, InVgpr, V_CVT_PKNORM_U16_F32>]>;
def select_pk_i16 : Selects<[amdgcn_cvt_pk_i16, G_AMDGPU_CVT_PK_I16_I32], [Do<[], (V_CVT_PK_I16_I32_e64 $a, $b)>]>;
def select_pk_u16 : Select<(amdgcn_cvt_pk_u16 $a, $b), (V_CVT_PK_U16_U32_e64 $a, $b)>;
def select_pk_u8 : Select<(amdgcn_cvt_pk_u8_f32 (FloatSrc $xm, $x), $byte, $old),
                          (V_CVT_PK_U8_F32 $xm, $x, 0, $byte, 0, $old)>;
