// Float arithmetic, minimum and maximum, and compares.

// The matched instruction as `op`, with the modifiers that `Src` finds on each source.
class WithSources<int count, Kind kind, Opcode op, Fragment Src = FloatSrc> : Rewrite<
  !cond(!eq(count, 1) : (kind (self (Src $xm, $x))),
        !eq(count, 2) : (kind (self (Src $xm, $x), (Src $ym, $y))),
        !eq(count, 3) : (kind (self (Src $xm, $x), (Src $ym, $y), (Src $zm, $z)))),
  !cond(!eq(count, 1) : (op $xm, $x),
        !eq(count, 2) : (op $xm, $x, $ym, $y),
        !eq(count, 3) : (op $xm, $x, $ym, $y, $zm, $z))>;

defvar all_formats = [s32, s16, s64];
defvar short_formats = [s32, s16];

// Rows for the instructions of one stem, in several formats.
class OnValu<int count, string stem, list<Type> types = all_formats> {
  list<Row> Rows = !foreach(type, types, WithSources<count, V<type>, VectorOp<stem, type>.Op>);
}
class OnSalu<int count, string stem> {
  list<Row> Rows = !foreach(type, short_formats, Do<[S<type>], !setdagop(
    !cond(!eq(count, 1) : (ins $a), !eq(count, 2) : (ins $a, $b), !eq(count, 3) : (ins $a, $b, $c)),
    ScalarOp<stem, type>.Op)>);
}
class PackedHalves<int count, string stem> : WithSources<count, V<v2s16>, VectorOp<"PK_"#stem, s16>.Op, PackedSrc>;
class PackedSingles<int count, string stem> : WithSources<count, V<v2s32>, VectorOp<"PK_"#stem, s32>.Op, PackedNegSrc>;

class ValuSelects<list<Opcode> opcodes, int count, string stem, list<Type> types = all_formats>
    : Selects<opcodes, OnValu<count, stem, types>.Rows>;
class EitherUnit<list<Opcode> opcodes, int count, string stem, list<Row> more = []>
    : Selects<opcodes, !listconcat(OnValu<count, stem>.Rows, OnSalu<count, stem>.Rows, more)>;

//===-- Multiply-add --------------------------------------------------------===//

// A half that a mixed instruction extends itself.
def ExtendedHalf : Fragment<[
  Case<(G_FPEXT (FloatSrc $signs, (HalfOfWord $select, $x))), (yield (bit_or $signs, $select), $x)>,
  Case<(G_FPEXT (FloatSrc $signs, $x)), (yield $signs, $x), needs = [NoTrue16]>,
]>;
// An outer absolute value cancels the half's own negation, whose bit is just below its own.
def MixedSrc : Fragment<[
  Case<(G_FNEG (ExtendedHalf $inner, $x)), (yield (bit_xor (bit_or $inner, mod_op_sel_hi), mod_neg), $x)>,
  Case<(FloatSrc $outer, (ExtendedHalf $inner, $x)),
       (yield (bit_or (bit_or $outer, mod_op_sel_hi), (bit_and $inner, (bit_xor (shift_right $outer, 1), -1))), $x)>,
  Case<(FloatSrc $signs, $x), (yield $signs, $x)>,
]>;

class MixedMultiplyAdd<Opcode op> : Do<[Vgpr32], (op $xm, $x, $ym, $y, $zm, $z), when = [
  (has_extended_input),
  (matches $a, (MixedSrc $xm, $x)), (matches $b, (MixedSrc $ym, $y)), (matches $c, (MixedSrc $zm, $z)),
  (no (equal (bit_and (bit_or (bit_or $xm, $ym), $zm), mod_op_sel_hi), 0)),
]>;

// The accumulating form has a short encoding, which has no modifiers.
class Accumulate<Type type, Opcode op>
    : Rewrite<(V<type> (self (FloatSrc 0, $x), (FloatSrc 0, $y), (FloatSrc 0, $z))), (op $x, $y, $z)>;
class Accumulating<string stem, list<Type> types> {
  list<Row> Rows = !foreach(type, types, Accumulate<type, VectorOp<stem, type>.Op>);
}

def mixed_fma : Selects<[G_FMA], [MixedMultiplyAdd<V_FMA_MIX_F32>]>;
def mixed_fmad : Selects<[G_FMAD], [MixedMultiplyAdd<V_MAD_MIX_F32>]>;
// Our own back end chooses it once it knows the registers, and until then has no tie to respect.
let Needs = [Not<OwnBackEnd>] in
def select_fmac : Selects<[G_FMA], Accumulating<"FMAC", all_formats>.Rows>;
def select_fma : Selects<[G_FMA, G_STRICT_FMA], !listconcat(OnValu<3, "FMA">.Rows, OnSalu<3, "FMAC">.Rows,
                                                            [PackedHalves<3, "FMA">, PackedSingles<3, "FMA">])>;
def select_mac : Selects<[G_FMAD, amdgcn_fmad_ftz], [
  Use<[], Accumulate<s32, V_MAC_F32>, [Not<OwnBackEnd>]>,
  Accumulate<s16, V_MAC_F16>,
]>;
def select_mad : ValuSelects<[G_FMAD, amdgcn_fmad_ftz], 3, "MAD", short_formats>;
def select_fma_legacy : Selects<[amdgcn_fma_legacy], [
  Accumulate<s32, V_FMAC_LEGACY_F32>,
  WithSources<3, Vgpr32, V_FMA_LEGACY_F32>,
]>;

let Needs = [Not<F32Denormals>] in
def select_mad_legacy : Selects<[G_FADD], [
  Rewrite<(Vgpr32 (G_FADD (once (amdgcn_fmul_legacy (FloatSrc 0, $x), (FloatSrc 0, $y))), (FloatSrc 0, $z))),
          (V_MAC_LEGACY_F32 $x, $y, $z)>,
  Rewrite<(Vgpr32 (G_FADD (once (amdgcn_fmul_legacy (FloatSrc $xm, $x), (FloatSrc $ym, $y))), (FloatSrc $zm, $z))),
          (V_MAD_LEGACY_F32 $xm, $x, $ym, $y, $zm, $z)>,
]>;

//===-- Arithmetic ----------------------------------------------------------===//

// The exponent is an inline constant, or at worst one word, where the power would be two.
def double_by_power : Select<(Vgpr64 (G_FMUL (FloatSrc $xm, $x), $power)), (V_LDEXP_F64 $xm, $x, 0, (S_MOV_B32 $by)),
                             [(set $by, (exact_float_log $power)), (no (within $by, -1, 2))]>;

def select_fadd : EitherUnit<[G_FADD, G_STRICT_FADD], 2, "ADD", [PackedHalves<2, "ADD">, PackedSingles<2, "ADD">]>;
def select_fmul : EitherUnit<[G_FMUL, G_STRICT_FMUL], 2, "MUL", [PackedHalves<2, "MUL">, PackedSingles<2, "MUL">]>;
def select_fsub : Selects<[G_FSUB, G_STRICT_FSUB],
                          !listconcat(OnValu<2, "SUB", short_formats>.Rows, OnSalu<2, "SUB">.Rows)>;
def select_fmul_legacy : ValuSelects<[amdgcn_fmul_legacy], 2, "MUL_LEGACY", [s32]>;

// The second source is an integer, so no sign operation folds into it.
class Scaling<Type type, Opcode op> : Rewrite<(V<type> (self (FloatSrc $xm, $x), $by)), (op $xm, $x, 0, $by)>;
def select_ldexp : Selects<[G_FLDEXP, G_STRICT_FLDEXP],
                           !foreach(type, all_formats, Scaling<type, VectorOp<"LDEXP", type>.Op>)>;
def select_trig_preop : Selects<[amdgcn_trig_preop], [Scaling<s64, V_TRIG_PREOP_F64>]>;

def select_floor : EitherUnit<[G_FFLOOR], 1, "FLOOR">;
def select_ceil : EitherUnit<[G_FCEIL], 1, "CEIL">;
def select_ftrunc : EitherUnit<[G_INTRINSIC_TRUNC], 1, "TRUNC">;
def select_roundeven : EitherUnit<[G_INTRINSIC_ROUNDEVEN], 1, "RNDNE">;
def select_fract : ValuSelects<[amdgcn_fract], 1, "FRACT">;
def select_frexp_mant : ValuSelects<[amdgcn_frexp_mant], 1, "FREXP_MANT">;

foreach name = ["cubeid", "cubema", "cubesc", "cubetc"] in
  def select_#name : ValuSelects<[!cast<Opcode>("amdgcn_"#name)], 3, !toupper(name), [s32]>;

//===-- Approximations ------------------------------------------------------===//

class Transcendental<list<Opcode> opcodes, string stem, list<Type> types> : Selects<opcodes, !listconcat(
  OnValu<1, stem, types>.Rows,
  !foreach(type, !filter(own, types, !lt(own.Bits, 64)), WithSources<1, S<type>, VectorOp<"S_"#stem, type>.Op>))>;

def select_rcp : Transcendental<[amdgcn_rcp], "RCP", all_formats>;
def select_rsq : Transcendental<[amdgcn_rsq], "RSQ", all_formats>;
def select_sqrt : Transcendental<[amdgcn_sqrt], "SQRT", all_formats>;
def select_log2 : Transcendental<[amdgcn_log], "LOG", short_formats>;
def select_exp2 : Transcendental<[amdgcn_exp2], "EXP", short_formats>;
// The wider forms flush denormals or round loosely, so they stand for a generic instruction only in f16.
def select_half_sqrt : Transcendental<[G_FSQRT], "SQRT", [s16]>;
def select_half_log2 : Transcendental<[G_FLOG2], "LOG", [s16]>;
def select_half_exp2 : Transcendental<[G_FEXP2], "EXP", [s16]>;
def select_sin : ValuSelects<[amdgcn_sin], 1, "SIN", short_formats>;
def select_cos : ValuSelects<[amdgcn_cos], 1, "COS", short_formats>;
def select_rcp_iflag : ValuSelects<[G_AMDGPU_RCP_IFLAG], 1, "RCP_IFLAG", [s32]>;
def select_rsq_clamp : ValuSelects<[amdgcn_rsq_clamp], 1, "RSQ_CLAMP", [s32, s64]>;
foreach name = ["rcp_legacy", "rsq_legacy", "log_clamp"] in
  def select_#name : ValuSelects<[!cast<Opcode>("amdgcn_"#name)], 1, !toupper(name), [s32]>;

// The encoding has the flag where the bits for absolute values would be.
def NegatedSrc : Fragment<[Case<(G_FNEG $x), (yield mod_neg, $x)>, Case<(is $x), (yield 0, $x)>]>;

foreach type = [s32, s64] in {
  defvar scale = !cast<Opcode>("V_DIV_SCALE_F"#type.Bits#"_e64");
  def select_div_scale_f#type.Bits : Selects<[amdgcn_div_scale], [
    Rewrite<(type (self (NegatedSrc $nm, $n), (NegatedSrc $dm, $d), 0)), (scale $dm, $d, $dm, $d, $nm, $n)>,
    Rewrite<(type (self (NegatedSrc $nm, $n), (NegatedSrc $dm, $d), $is_numerator)), (scale $nm, $n, $dm, $d, $nm, $n)>,
  ]>;
  defvar fmas = VectorOp<"DIV_FMAS", type>.Op;
  def select_div_fmas_f#type.Bits
      : Select<(type (amdgcn_div_fmas (FloatSrc $xm, $x), (FloatSrc $ym, $y), (FloatSrc $zm, $z), Mask:$scaled)),
               (do (set vcc_mask, (COPY $scaled)), (fmas $xm, $x, $ym, $y, $zm, $z))>;
}
def select_div_fixup : ValuSelects<[amdgcn_div_fixup], 3, "DIV_FIXUP">;

//===-- Minimum and maximum -------------------------------------------------===//

// `outer` of `inner`, in one instruction.
class Nested<Opcode outer, Opcode inner, string stem> {
  list<Row> Rows = !foreach(type, short_formats, Rewrite<
    (V<type> (outer (once (InVgpr (inner (FloatSrc $xm, $x), (FloatSrc $ym, $y)))), (FloatSrc $zm, $z))),
    (VectorOp<stem, type>.Op $xm, $x, $ym, $y, $zm, $z)>);
}
class NestedExtremes<Opcode min, Opcode max> : Selects<[min, max], !listconcat(
  Nested<min, min, "MIN3">.Rows, Nested<max, max, "MAX3">.Rows,
  Nested<max, min, "MINMAX">.Rows, Nested<min, max, "MAXMIN">.Rows)>;
def nested_ieee : NestedExtremes<G_FMINNUM_IEEE, G_FMAXNUM_IEEE>;
def nested_number : NestedExtremes<G_FMINNUM, G_FMAXNUM>;
def nested_propagating : Selects<[G_FMINIMUM, G_FMAXIMUM], !listconcat(
  Nested<G_FMINIMUM, G_FMINIMUM, "MINIMUM3">.Rows, Nested<G_FMAXIMUM, G_FMAXIMUM, "MAXIMUM3">.Rows)>;

def select_fmin : EitherUnit<[G_FMINNUM, G_FMINNUM_IEEE, G_FMINIMUMNUM], 2, "MIN", [PackedHalves<2, "MIN">]>;
def select_fmax : EitherUnit<[G_FMAXNUM, G_FMAXNUM_IEEE, G_FMAXIMUMNUM], 2, "MAX", [PackedHalves<2, "MAX">]>;
def select_fminimum : EitherUnit<[G_FMINIMUM], 2, "MINIMUM", [PackedHalves<2, "MINIMUM">]>;
def select_fmaximum : EitherUnit<[G_FMAXIMUM], 2, "MAXIMUM", [PackedHalves<2, "MAXIMUM">]>;
def select_fmin_legacy : ValuSelects<[G_AMDGPU_FMIN_LEGACY], 2, "MIN_LEGACY", [s32]>;
def select_fmax_legacy : ValuSelects<[G_AMDGPU_FMAX_LEGACY], 2, "MAX_LEGACY", [s32]>;
def select_fmed3 : ValuSelects<[G_AMDGPU_FMED3, amdgcn_fmed3], 3, "MED3", short_formats>;

// max(x, x) is x, quieted, and flushed if the mode says so.
class MaxWithItself<Type type, Opcode op, int clamp, Fragment Src = FloatSrc>
    : Rewrite<(V<type> (self (Src $xm, $x))), (op $xm, $x, $xm, $x, clamp)>;
class MaxWithItselfRows<int clamp> {
  list<Row> Rows = !listconcat(!foreach(type, all_formats, MaxWithItself<type, VectorOp<"MAX", type>.Op, clamp>),
                               [MaxWithItself<v2s16, V_PK_MAX_F16, clamp, PackedSrc>]);
}
// Arithmetic clamps its own result.
class Clamped<Type type, Opcode inner, Opcode op> : Rewrite<
  (V<type> (self (once (InVgpr (inner (FloatSrc $xm, $x), (FloatSrc $ym, $y)))))), (op $xm, $x, $ym, $y, 1)>;
class ClampedSum<Type type, Opcode inner, Opcode op> : Rewrite<
  (V<type> (self (once (InVgpr (inner (FloatSrc $xm, $x), (FloatSrc $ym, $y), (FloatSrc $zm, $z)))))),
  (op $xm, $x, $ym, $y, $zm, $z, 1)>;
let Needs = [OwnBackEnd] in
def select_clamped : Selects<[G_AMDGPU_CLAMP], [
  Clamped<s32, G_FADD, V_ADD_F32>,
  Clamped<s32, G_FSUB, V_SUB_F32>,
  Clamped<s32, G_FMUL, V_MUL_F32>,
  ClampedSum<s32, G_FMA, V_FMA_F32>,
  ClampedSum<s32, G_FMAD, V_MAD_F32>,
  Rewrite<(Vgpr32 (self (once (InVgpr (G_FLDEXP (FloatSrc $xm, $x), $by))))), (V_LDEXP_F32 $xm, $x, 0, $by, 1)>,
]>;
def select_clamp : Selects<[G_AMDGPU_CLAMP], MaxWithItselfRows<1>.Rows>;

// Before gfx9 a maximum never flushes, so it takes a multiplication by one.
class TimesOne<Type type, Opcode op, list<Condition> needs>
    : Rewrite<(V<type> (self (FloatSrc $xm, $x))), (op 0, (float_bits $dst, "1.0"), $xm, $x), [], needs>;
def MayFlushF16F64 : AnyOf<[Not<F16F64Denormals>, DynamicF16F64Denormals]>;
def select_canonicalize : Selects<[G_FCANONICALIZE], !listconcat([
  TimesOne<s16, V_MUL_F16, [BeforeGfx9, MayFlushF16F64]>,
  TimesOne<s32, V_MUL_F32, [BeforeGfx9]>,
  TimesOne<s64, V_MUL_F64, [BeforeGfx9, MayFlushF16F64]>,
  Rewrite<(V<v2s32> (self (PackedNegSrc $xm, $x))), (V_PK_MUL_F32 0, (float_bits $dst, "1.0"), $xm, $x)>,
], MaxWithItselfRows<0>.Rows)>;

//===-- Compares ------------------------------------------------------------===//

class VectorCompare<FloatTest test, Type type, Opcode op = VectorOp<"CMP_"#test.Suffix, type>.Op>
    : Rewrite<(Mask (G_FCMP test.Test, (FloatSrc $xm, $x), (FloatSrc $ym, $y))), (op $xm, $x, $ym, $y)> {
  let Types = [Any, type];
}
class ScalarCompare<FloatTest test, Type type, Opcode op = ScalarOp<"CMP_"#test.Suffix, type>.Op>
    : Rewrite<(InSgpr (G_FCMP test.Test, type:$a, $b)), (do (op $a, $b), (COPY SCC))>;

foreach type = all_formats in
  def v_compare_f#type.Bits : Selects<[G_FCMP], !foreach(test, float_tests, VectorCompare<test, type>)>;
foreach type = short_formats in
  def s_compare_f#type.Bits : Selects<[G_FCMP], !foreach(test, float_tests, ScalarCompare<test, type>)>;
def select_constant_fcmp : Selects<[G_FCMP], [
  Rewrite<(Mask (G_FCMP float_false, $a, $b)), (S_MOV_MASK 0)>,
  Rewrite<(Mask (G_FCMP float_true, $a, $b)), (S_MOV_MASK -1)>,
  Rewrite<(InSgpr (G_FCMP float_false, $a, $b)), (S_MOV_B32 0)>,
  Rewrite<(InSgpr (G_FCMP float_true, $a, $b)), (S_MOV_B32 1)>,
]>;

class ClassTest<Type type, dag mask, list<Condition> needs = [], Opcode op = VectorOp<"CMP_CLASS", type>.Op>
    : Rewrite<(Mask (self (FloatSrc $xm, $x), $classes)), (op $xm, $x, mask:$src1), [], needs> {
  let Types = [Any, type];
}
def select_class : Selects<[amdgcn_class], !listconcat(
  [ClassTest<s16, (s16 (G_TRUNC $classes)), [True16]>], !foreach(type, all_formats, ClassTest<type, (is $classes)>))>;
def select_class_test : Selects<[G_IS_FPCLASS], !listconcat(
  [ClassTest<s16, (V_MOV_B16_t16_e64 $classes)>],
  !foreach(type, all_formats, ClassTest<type, (V_MOV_B32_e32 $classes)>))>;
