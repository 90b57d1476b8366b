// Float arithmetic, signs, rounding, minimum and maximum, and compares.

def SingleOrDouble : Either<[s32, s64]>;
def AnyFloat : Either<[s16, s32, s64]>;

// A float has more than twice the digits of a half, so one operation rounds the same through it.
def through_single : Widen<[s16], s32, G_FPEXT>;
defvar legal_scalars = [Legal<[SingleOrDouble]>, Legal<[s16], [Has16BitInsts]>]<Row>;
defvar packed_halves = [Legal<[v2s16], [PackedInsts]>, SplitLanes<[VectorOf<s16>], 2, [PackedInsts]>]<Row>;
defvar packed_singles = [Legal<[v2s32], [PackedFp32Ops]>, SplitLanes<[VectorOf<s32>], 2, [PackedFp32Ops]>]<Row>;

//===-- Arithmetic ----------------------------------------------------------===//

def legal_fadd_fmul : Legalize<[G_FADD, G_FMUL, G_STRICT_FADD, G_STRICT_FMUL, G_FCANONICALIZE], !listconcat(
  legal_scalars, packed_halves, packed_singles, [Scalarize<>, through_single])>;

// Through a float, a fused sum of halves would round twice.
def legal_fma : Legalize<[G_FMA, G_STRICT_FMA], !listconcat(legal_scalars, packed_halves, packed_singles,
                                                            [Scalarize<>, Widen<[s16], s64, G_FPEXT>])>;

class Subtraction<Opcode subtract, Opcode add> : Legalize<[subtract], [
  Legal<[s32]>,
  Legal<[s16], [Has16BitInsts]>,
  Do<[AnyFloat], (add $a, (G_FNEG $b))>,
  Do<[VectorOf<s16>], (add $a, (G_FNEG $b)), [PackedInsts]>,
  Scalarize<>,
]>;
def legal_fsub : Subtraction<G_FSUB, G_FADD>;
def legal_strict_fsub : Subtraction<G_STRICT_FSUB, G_STRICT_FADD>;

def legal_fmad : Legalize<[G_FMAD], [
  Legal<[s32], [MadF32]>,
  Legal<[s16], [MadF16]>,
  Scalarize<[VectorOf<s32>], [MadF32]>,
  Scalarize<[VectorOf<s16>], [MadF16]>,
  Do<[], (G_FADD (G_FMUL $a, $b), $c)>,
]>;

// An exponent beyond the narrower type gives the same result as that type's limit.
def saturated_to : Macro<(ins $x, $ty), (do
  (set $most, (low_mask (minus (width $ty), 1))),
  (bits_at (G_SMIN (G_SMAX $x, (bit_xor $most, -1)), $most), 0, $ty))>;

def legal_ldexp : Legalize<[G_FLDEXP, G_STRICT_FLDEXP], [
  Legal<[SingleOrDouble, s32]>,
  Legal<[s16, s16], [Has16BitInsts]>,
  Scalarize<>,
  Use<[], through_single, [Not<Has16BitInsts>]>,
  Widen<[s16, Below<16>], s16, G_SEXT, 1>,
  Do<[s16], (self $a, (saturated_to $by, s16))>,
  Widen<[SingleOrDouble, Below<32>], s32, G_SEXT, 1>,
  Do<[SingleOrDouble], (self $a, (saturated_to $by, s32))>,
]>;

def is_finite : Macro<(ins $x), (G_FCMP float_olt, (G_FABS $x), "inf")>;

def legal_frexp : Legalize<[G_FFREXP], [
  Do<[SingleOrDouble, s32], (yield (amdgcn_frexp_mant $a), (amdgcn_frexp_exp $a)), [Gfx7Up]>,
  // gfx6 gets infinities and NaNs wrong.
  Do<[SingleOrDouble, s32], (do (set $finite, (is_finite $a)),
                                (yield (G_SELECT $finite, (amdgcn_frexp_mant $a), $a),
                                       (G_SELECT $finite, (amdgcn_frexp_exp $a), 0)))>,
  Scalarize<>,
  Use<[], through_single, [Not<Has16BitInsts>]>,
  Do<[s16, s16], (yield (amdgcn_frexp_mant $a), (amdgcn_frexp_exp $a))>,
  Do<[s16, Above<16>], (yield (amdgcn_frexp_mant $a), (G_SEXT (s16 (amdgcn_frexp_exp $a))))>,
  Do<[SingleOrDouble, Above<32>], (do (set $mantissa, s32:$power, (G_FFREXP $a)), (yield $mantissa, (G_SEXT $power)))>,
  Widen<[AnyFloat], s32, index = 1>,
]>;

//===-- Signs ---------------------------------------------------------------===//

// A pair of singles is not among them, although some GPUs have arithmetic on it.
def Negatable : Either<[AnyFloat, v2s16]>;
def legal_fneg_fabs : Legalize<[G_FNEG, G_FABS], [
  Legal<[Negatable]>,
  SplitLanes<[VectorOf<s16>], 2>,
  Scalarize<>,
]>;

def magnitude_mask : Macro<(ins $x), (low_mask (minus (element_width $x), 1))>;
def with_sign_of : Macro<(ins $x, $sign), (G_OR (G_AND $x, (magnitude_mask $x)),
                                                (G_AND $sign, (bit_xor (magnitude_mask $x), -1)))>;

def legal_copysign : Legalize<[G_FCOPYSIGN], [
  Do<[Either<[AnyFloat, VectorOf<s16>]>], (with_sign_of $a, $b), when = [(same_type $a, $b)]>,
  Scalarize<>,
  Do<[AnyFloat, AnyFloat], (with_sign_of $a, (G_SHL (as $a, (G_ANYEXT $b)), (minus (width $a), (width $b)))),
     when = [(less (width $b), (width $a))]>,
  Do<[AnyFloat, AnyFloat], (with_sign_of $a, (bits_at $b, (minus (width $b), (width $a)), $a))>,
]>;

//===-- Rounding ------------------------------------------------------------===//

// A double from 2^52 on has no fraction, so adding that much rounds a smaller magnitude to an integer.
def rounded_magnitude : Macro<(ins $m), (exact (do
  (set $large, (s64 (G_SELECT (G_FCMP float_olt, $m, (two_to 52)), (two_to 52), "0.0"))),
  (G_FSUB (G_FADD $m, $large), $large)))>;
def not_above : Macro<(ins $rounded, $x),
                      (G_FSUB $rounded, (G_SELECT (G_FCMP float_ogt, $rounded, $x), "1.0", "0.0"))>;

class Rounding<Opcode opcode, dag on_gfx6> : Legalize<[opcode], [
  Legal<[s32]>,
  Legal<[s64], [Gfx7Up]>,
  Legal<[s16], [Has16BitInsts]>,
  Do<[s64], on_gfx6>,
  Scalarize<>,
  through_single,
]>;
def legal_roundeven : Rounding<G_INTRINSIC_ROUNDEVEN, (G_FCOPYSIGN (rounded_magnitude (G_FABS $a)), $a)>;
def legal_floor : Rounding<G_FFLOOR, (not_above (G_INTRINSIC_ROUNDEVEN $a), $a)>;
def legal_ceil : Rounding<G_FCEIL, (G_FNEG (G_FFLOOR (G_FNEG $a)))>;
def legal_ftrunc : Rounding<G_INTRINSIC_TRUNC, (do (set $m, (G_FABS $a)),
                                                   (G_FCOPYSIGN (not_above (rounded_magnitude $m), $m), $a))>;

def lower_rint : Legalize<[G_FRINT, G_FNEARBYINT], [Do<[], (G_INTRINSIC_ROUNDEVEN $a)>]>;

def lower_round : Legalize<[G_INTRINSIC_ROUND], [
  Scalarize<>,
  Do<[AnyFloat], (do (set $whole, (G_INTRINSIC_TRUNC $a)),
                     (set $is_far, (G_FCMP float_oge, (G_FABS (G_FSUB $a, $whole)), "0.5")),
                     (G_FADD $whole, (G_FCOPYSIGN (G_SELECT $is_far, "1.0", "0.0"), $a)))>,
]>;

def lower_modf : Legalize<[G_FMODF], [
  Scalarize<>,
  Do<[AnyFloat], (do (set $whole, (G_INTRINSIC_TRUNC $a)),
                     (set $is_infinite, (G_FCMP float_oeq, (G_FABS $a), "inf")),
                     (yield (G_FCOPYSIGN (G_SELECT $is_infinite, "0.0", (G_FSUB $a, $whole)), $a), $whole))>,
]>;

//===-- Minimum and maximum -------------------------------------------------===//

def legal_min_max_ieee : Legalize<[G_FMINNUM_IEEE, G_FMAXNUM_IEEE],
                                  !listconcat(legal_scalars, packed_halves, [Scalarize<>, through_single])>;

def Quieted : Fragment<[
  Case<(is $x), (is $x), [(flagged nnan)]>,
  Case<(is $x), (is $x), [(is_never_signalling $x)]>,
  Case<(is $x), (G_FCANONICALIZE $x)>,
]>;

multiclass MinOrMax<Opcode number, Opcode number_2019, Opcode ieee, Opcode propagating> {
  // In the IEEE mode the instruction answers a signalling NaN with a NaN, where these want the other operand.
  def _number : Legalize<[number], [
    Legal<[SingleOrDouble], [Not<IeeeMode>]>,
    Legal<[s16], [Not<IeeeMode>, Has16BitInsts]>,
    Legal<[v2s16], [Not<IeeeMode>, PackedInsts]>,
    Use<[], through_single, [Not<Has16BitInsts>]>,
    Rewrite<(AnyFloat (self (Quieted $x), (Quieted $y))), (ieee $x, $y)>,
    Rewrite<(v2s16 (self (Quieted $x), (Quieted $y))), (ieee $x, $y), needs = [PackedInsts]>,
    SplitLanes<[VectorOf<s16>], 2, [PackedInsts]>,
    Scalarize<>,
  ]>;
  // The instruction puts -0 below +0 already.
  def _number_2019 : Lower<(number_2019 $a, $b), (number $a, $b)>;
  def _propagating : Legalize<[propagating], [
    Legal<[Either<[AnyFloat, v2s16]>], [IeeeMinimumMaximumInsts]>,
    SplitLanes<[VectorOf<s16>], 2, [IeeeMinimumMaximumInsts]>,
    Do<[], (ieee $a, $b), [Not<IeeeMinimumMaximumInsts>], [(flagged nnan)]>,
    Scalarize<>,
    Do<[AnyFloat], (G_SELECT (G_FCMP float_ord, $a, $b), (ieee $a, $b), "nan")>,
  ]>;
}
defm legal_fmin : MinOrMax<G_FMINNUM, G_FMINIMUMNUM, G_FMINNUM_IEEE, G_FMINIMUM>;
defm legal_fmax : MinOrMax<G_FMAXNUM, G_FMAXIMUMNUM, G_FMAXNUM_IEEE, G_FMAXIMUM>;

//===-- Compares ------------------------------------------------------------===//

def legal_fcmp : Legalize<[G_FCMP], [
  Legal<[s1, SingleOrDouble]>,
  Legal<[s1, s16], [Has16BitInsts]>,
  Legal<[s32, Either<[s16, s32]>], [SaluFloat]>,
  Scalarize<>,
  Widen<[s1, s16], s32, G_FPEXT, 1>,
  Do<[Above<1>, AnyFloat], (G_ZEXT (s1 (G_FCMP $test, $a, $b)))>,
]>;

// A float of the same class as a half. Extending would quiet a NaN and make a denormal normal.
def single_of_same_class : Macro<(ins $half), (do
  (set $word, (G_AND (G_SHL (s32 (G_SEXT $half)), 13), 0x8fffffff)),
  (G_SELECT (G_ICMP int_eq, (G_AND $word, 0x0f800000), 0x0f800000), (G_OR $word, 0x70000000), $word))>;

def legal_class_test : Legalize<[G_IS_FPCLASS], [
  Legal<[s1, SingleOrDouble]>,
  Legal<[s1, s16], [Has16BitInsts]>,
  Scalarize<>,
  Do<[s1, s16], (G_IS_FPCLASS (single_of_same_class $a), $classes)>,
]>;

//===-- Instructions of this target -----------------------------------------===//

def legal_float_intrinsic : Legalize<[
  amdgcn_rcp, amdgcn_rsq, amdgcn_sqrt, amdgcn_log, amdgcn_exp2, amdgcn_sin, amdgcn_cos, amdgcn_fract,
  amdgcn_frexp_mant, amdgcn_frexp_exp, amdgcn_rcp_legacy, amdgcn_rsq_legacy, amdgcn_log_clamp, amdgcn_fmul_legacy,
  amdgcn_fma_legacy, amdgcn_fmad_ftz, amdgcn_div_scale, amdgcn_div_fmas, amdgcn_div_fixup, amdgcn_trig_preop,
  amdgcn_class, amdgcn_cubeid, amdgcn_cubema, amdgcn_cubesc, amdgcn_cubetc, G_AMDGPU_CLAMP, G_AMDGPU_FMED3,
  G_AMDGPU_FMIN_LEGACY, G_AMDGPU_FMAX_LEGACY, G_AMDGPU_RCP_IFLAG,
], [Legal<>]>;

def lower_fmed3 : Lower<(amdgcn_fmed3 $a, $b, $c), (G_AMDGPU_FMED3 $a, $b, $c)>;

class ClampedRsq<Type type, string largest>
    : Do<[type], (NATIVE_FMAX (NATIVE_FMIN (amdgcn_rsq $a), largest), !strconcat("-", largest))>;
def legal_rsq_clamp : Legalize<[amdgcn_rsq_clamp], [
  Legal<[], [BeforeGfx8]>,
  ClampedRsq<s32, "3.4028234663852886e38">,
  ClampedRsq<s64, "1.7976931348623157e308">,
]>;
