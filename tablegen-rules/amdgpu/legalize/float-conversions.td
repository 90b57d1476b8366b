// Conversions between floats, and between floats and integers. The 64-bit algorithms are LLVM's.

//===-- Between floats ------------------------------------------------------===//

def legal_fpext : Legalize<[G_FPEXT], [
  Legal<[s64, s32]>,
  Legal<[s32, s16]>,
  Do<[s64, s16], (G_FPEXT (s32 (G_FPEXT $a)))>,
  Scalarize<>,
]>;

// Rounds toward zero, and sets the last bit if that lost anything. A second rounding is then as good as one.
def rounded_to_odd : Macro<(ins $double), (exact (do
  (set $near, (s32 (G_FPTRUNC $double))),
  (set $back, (s64 (G_FPEXT $near))),
  (set $overshot, (G_FCMP float_ogt, (G_FABS $back), (G_FABS $double))),
  (G_OR (G_SUB $near, (G_ZEXT $overshot)), (G_ZEXT (G_FCMP float_one, $back, $double)))))>;

def legal_fptrunc : Legalize<[G_FPTRUNC], [
  Legal<[s32, s64]>,
  Legal<[s16, s32]>,
  Legal<[v2s16, v2s32], [CvtPkF16F32Inst]>,
  SplitLanes<[VectorOf<s16>, VectorOf<s32>], 2, [CvtPkF16F32Inst]>,
  Do<[s16, s64], (G_FPTRUNC (s32 (G_FPTRUNC $a))), when = [(flagged afn)]>,
  Do<[s16, s64], (G_FPTRUNC (rounded_to_odd $a))>,
  Scalarize<>,
]>;

// LLVM numbers the GPU's four directions from 0: toward zero, to nearest, up and down.
def legal_fptrunc_round : Legalize<[G_INTRINSIC_FPTRUNC_ROUND], [
  Legal<[s16, s32], when = [(within $rounding, 0, 3)]>,
  Legal<[s32, s64], when = [(within $rounding, 0, 3)]>,
  Do<[s16, s64], (self (rounded_to_odd $a), $rounding)>,
  Scalarize<>,
]>;

//===-- From integers -------------------------------------------------------===//

// Converts the top word of $x << $by, with the rest as a sticky bit, and scales the result back.
class FromNormalized<Opcode convert> : Macro<(ins $x, $by), (do
  (set $normal, (G_SHL $x, $by)),
  (set $top, (G_OR (high_word $normal), (G_UMIN (low_word $normal), 1))),
  (G_FLDEXP (s32 (convert $top)), (G_SUB 32, $by)))>;
def single_from_signed : FromNormalized<G_SITOFP>;
def single_from_unsigned : FromNormalized<G_UITOFP>;

// How far $x can shift left and keep its sign, up to 32.
def spare_sign_bits : Macro<(ins $x), (do
  (set $high, (high_word $x)),
  (G_UMIN (G_SUB (s32 (amdgcn_sffbh $high)), 1), (G_ADD (G_ASHR (G_XOR $high, (low_word $x)), 31), 32)))>;

class ToFloat<Opcode convert, Opcode extend, string true_value, dag single_from_long, dag from_wide>
    : Legalize<[convert], [
  Legal<[AnyFloat, s32]>,
  Legal<[s16, s16], [Has16BitInsts]>,
  Scalarize<>,
  Do<[AnyFloat, s1], (G_SELECT $a, true_value, "0.0")>,
  Widen<[AnyFloat, Below<32>], s32, extend, 1>,
  // Every integer in the range of a half is exact as a float.
  Do<[s16], (G_FPTRUNC (s32 (convert $a)))>,
  Do<[s32, s64], single_from_long>,
  Do<[s64, s64], (G_FADD (G_FLDEXP (s64 (convert (high_word $a))), 32), (G_UITOFP (low_word $a)))>,
  Widen<[SingleOrDouble, Below<64>], s64, extend, 1>,
  Do<[SingleOrDouble], from_wide>,
]>;

def legal_uitofp : ToFloat<G_UITOFP, G_ZEXT, "1.0", (single_from_unsigned $a, (s32 (G_CTLZ (high_word $a)))), (do
  (set $zeros, (s32 (G_CTLZ_ZERO_UNDEF (G_OR $a, 1)))),
  (set $normal, (G_SHL $a, $zeros)),
  (set $rest, (minus (width $a), 64)),
  (set $is_inexact, (G_ICMP int_ne, (bits_at $normal, 0, (scalar_of $rest)), 0)),
  (G_FLDEXP (G_UITOFP (G_OR (bits_at $normal, $rest, s64), (G_ZEXT $is_inexact))), (G_SUB $rest, $zeros)))>;

def legal_sitofp : ToFloat<G_SITOFP, G_SEXT, "-1.0", (single_from_signed $a, (spare_sign_bits $a)), (do
  (set $magnitude, (as $dst, (G_UITOFP (G_ABS $a)))),
  (G_SELECT (G_ICMP int_slt, $a, 0), (G_FNEG $magnitude), $magnitude))>;

//===-- To integers ---------------------------------------------------------===//

// $whole has no fraction. Its high word is floor($whole / 2^32), and its low word what that leaves.
class ByWords<Opcode convert_high> : Macro<(ins $whole), (do
  (set $high, (G_FFLOOR (G_FMUL $whole, (two_to -32)))),
  (joined s64, (s32 (G_FPTOUI (G_FMA $high, "-4294967296.0", $whole))), (s32 (convert_high $high))))>;
def unsigned_long : ByWords<G_FPTOUI>;
def signed_long : ByWords<G_FPTOSI>;

// A float has too few digits for the low word of a negative number, so its magnitude is converted.
def signed_long_from_single : Macro<(ins $x), (do
  (set $sign_word, (G_ASHR $x, 31)),
  (set $sign, (joined s64, $sign_word, $sign_word)),
  (G_SUB (G_XOR (unsigned_long (G_FABS (G_INTRINSIC_TRUNC $x))), $sign), $sign))>;

class ToInteger<Opcode convert, Opcode extend, list<Row> to_long> : Legalize<[convert], !listconcat([
  Legal<[s32, AnyFloat]>,
  Legal<[s16, s16], [Has16BitInsts]>,
  Scalarize<>,
  Widen<[Below<32>, AnyFloat], s32>,
  Do<[Any, s16], (extend (s32 (convert $a)))>,
], to_long, [
  Widen<[Below<64>, SingleOrDouble], s64>,
  // Whatever exceeds 62 bits is only zeros at the low end.
  Do<[Any, SingleOrDouble], (do (set $by, (G_SMAX (G_SUB (s32 (amdgcn_frexp_exp $a)), 62), 0)),
                                (G_SHL (extend (s64 (convert (G_FLDEXP $a, (G_SUB 0, $by))))), $by))>,
])>;
def legal_fptoui : ToInteger<G_FPTOUI, G_ZEXT, [Do<[s64, SingleOrDouble], (unsigned_long (G_INTRINSIC_TRUNC $a))>]>;
def legal_fptosi : ToInteger<G_FPTOSI, G_SEXT, [
  Do<[s64, s32], (signed_long_from_single $a)>,
  Do<[s64, s64], (signed_long (G_INTRINSIC_TRUNC $a))>,
]>;

// A bound beyond the range of the float becomes an infinity, which is then the only value to saturate.
def lower_fptoui_sat : Legalize<[G_FPTOUI_SAT], [
  Scalarize<>,
  Do<[], (G_SELECT (G_FCMP float_oge, $a, (two_to (width $dst))), -1,
                   (G_SELECT (G_FCMP float_ogt, $a, "0.0"), (G_FPTOUI $a), 0))>,
]>;

def saturated_signed : Macro<(ins $x, $model, $most, $least), (do
  (set $in_range, (G_FCMP float_olt, (G_FABS $x), (two_to (minus (width $model), 1)))),
  (G_SELECT $in_range, (as $model, (G_FPTOSI $x)),
            (G_SELECT (G_FCMP float_ogt, $x, "0.0"), $most, (G_SELECT (G_FCMP float_olt, $x, "0.0"), $least, 0))))>;

def lower_fptosi_sat : Legalize<[G_FPTOSI_SAT], [
  Scalarize<>,
  Do<[SizeUpTo<64>], (saturated_signed $a, $dst, (magnitude_mask $dst), (bit_xor (magnitude_mask $dst), -1))>,
  Do<[], (do (set $most, (G_LSHR (as $dst, -1), 1)), (saturated_signed $a, $dst, $most, (G_NOT $most)))>,
]>;

def lower_lround : Legalize<[G_LROUND, G_LLROUND], [Do<[], (G_FPTOSI (G_INTRINSIC_ROUND $a))>]>;
def lower_lrint : Legalize<[G_INTRINSIC_LRINT, G_INTRINSIC_LLRINT], [Do<[], (G_FPTOSI (G_INTRINSIC_ROUNDEVEN $a))>]>;

defvar byte_conversions = [G_AMDGPU_CVT_F32_UBYTE0, G_AMDGPU_CVT_F32_UBYTE1, G_AMDGPU_CVT_F32_UBYTE2,
                           G_AMDGPU_CVT_F32_UBYTE3]<Opcode>;
// Those that only the vector unit has.
defvar vector_conversions = !listconcat(byte_conversions, [
  amdgcn_cvt_pknorm_i16, amdgcn_cvt_pknorm_u16, amdgcn_cvt_pk_i16, amdgcn_cvt_pk_u16, amdgcn_cvt_pk_u8_f32,
  amdgcn_cvt_off_f32_i4,
]);
def legal_packing_conversion : Legalize<!listconcat(vector_conversions, [amdgcn_cvt_pkrtz]), [Legal<>]>;
