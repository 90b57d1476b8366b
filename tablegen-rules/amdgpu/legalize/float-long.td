// Sines and powers of doubles. Their first steps need more than 53 bits, and so compute on sums of two doubles.
// Each polynomial interpolates the function that its comment names, at the Chebyshev nodes of the range.

// Each gives the rounded result, and its exact error. For the second, $a must be the larger.
def exact_sum : Macro<(ins $a, $b), (do
  (set $sum, (G_FADD $a, $b)),
  (set $share, (G_FSUB $sum, $a)),
  (yield $sum, (G_FADD (G_FSUB $a, (G_FSUB $sum, $share)), (G_FSUB $b, $share))))>;
def ordered_exact_sum : Macro<(ins $a, $b), (do (set $sum, (G_FADD $a, $b)), (yield $sum, (G_FSUB $b, (G_FSUB $sum, $a))))>;
def exact_product : Macro<(ins $a, $b), (do (set $product, (G_FMUL $a, $b)),
                                           (yield $product, (G_FMA $a, $b, (G_FNEG $product))))>;

def long_half_pi : LongConstant<"1.5707963267948966", "6.123233995736766e-17">;

//===-- Sines ---------------------------------------------------------------===//

// Payne and Hanek's reduction: $x, which is not negative, is `quarters` right angles and the sum of the other two values.
// `trig_preop` gives 53 bits of 2 / pi at a time, from the first that matters, and scales them up for a huge $x.
def reduced_angle : Macro<(ins $x), (do
  (set $scaled, (G_FLDEXP $x, (s32 (G_SELECT (G_FCMP float_oge, $x, "2.974033816955566e+284"), -128, 0)))),
  (set $first, $first_error, (exact_product $scaled, (amdgcn_trig_preop $x, 0))),
  (set $second, $second_error, (exact_product $scaled, (amdgcn_trig_preop $x, 1))),
  (set $small, (G_FMA $scaled, (amdgcn_trig_preop $x, 2), $second_error)),
  (set $in_turn, (G_FMA (G_INTRINSIC_ROUNDEVEN (G_FMUL $first, "0.25")), "-4.0", $first)),
  (set $partial, $partial_error, (exact_sum $in_turn, $first_error)),
  (set $total, $total_error, (exact_sum $partial, $second)),
  (set $quarters, (G_INTRINSIC_ROUNDEVEN $total)),
  (set $rest, $rest_error, (exact_sum (G_FSUB $total, $quarters), (G_FADD (G_FADD $partial_error, $total_error), $small))),
  (set $angle, $angle_error, (exact_product $rest, (s64 long_half_pi.Head))),
  (set $is_reduced, (G_FCMP float_olt, $x, "0.78")),
  (yield (s32 (G_FPTOSI $quarters)), (G_SELECT $is_reduced, $x, $angle),
         (G_SELECT $is_reduced, "0.0",
                   (G_FMA $rest, long_half_pi.Tail, (G_FMA $rest_error, long_half_pi.Head, $angle_error)))))>;

// (sin(x) / x - 1) / z and (cos(x) - 1 + z / 2) / z^2, of z = x^2, for |x| up to pi / 4.
def sine_series : Polynomial<[
  "-7.586604768695636e-13", "1.60585300511693e-10", "-2.5052106222548625e-08", "2.7557319219310648e-06",
  "-0.00019841269841265027", "0.008333333333333331", "-0.16666666666666666"]>;
def cosine_series : Polynomial<[
  "-1.1382497845488828e-11", "2.0876144399012594e-09", "-2.7557317262753467e-07", "2.480158729874837e-05",
  "-0.0013888888888887387", "0.041666666666666664"]>;

// `result` has the $sine and the $cosine of the reduced angle, and $is_odd if that leaves out an odd number of $quarters.
class OfReducedAngle<Opcode opcode, dag result> : Lower<(s64 (opcode $a)), (exact (do
  (set $quarters, $x, $error, (reduced_angle (G_FABS $a))),
  (set $z, (G_FMUL $x, $x)),
  (set $minus_half_z, (G_FMUL $z, "-0.5")),
  (set $sine, (G_FADD $x, (G_FMA (G_FMUL $x, $z), (sine_series $z), (G_FMA $minus_half_z, $error, $error)))),
  (set $rough, $rough_error, (ordered_exact_sum (s64 "1.0"), $minus_half_z)),
  (set $cosine, (G_FADD $rough, (G_FMA (G_FMUL $z, $z), (cosine_series $z), (G_FMA (G_FNEG $x), $error, $rough_error)))),
  (set $is_odd, (G_ICMP int_ne, (G_AND $quarters, 1), 0)),
  result))>;

def negated_in_second_half : Macro<(ins $value, $quarters),
  (G_SELECT (G_ICMP int_ne, (G_AND $quarters, 2), 0), (G_FNEG $value), $value)>;
def times_sign_of : Macro<(ins $value, $a), (G_FMUL $value, (G_FCOPYSIGN (s64 "1.0"), $a))>;

def double_sin : OfReducedAngle<G_FSIN,
  (times_sign_of (negated_in_second_half (G_SELECT $is_odd, $cosine, $sine), $quarters), $a)>;
def double_cos : OfReducedAngle<G_FCOS,
  (negated_in_second_half (G_SELECT $is_odd, $sine, $cosine), (G_ADD $quarters, 1))>;
def double_tan : OfReducedAngle<G_FTAN,
  (times_sign_of (G_FDIV (G_SELECT $is_odd, (G_FNEG $cosine), $sine), (G_SELECT $is_odd, $sine, $cosine)), $a)>;

// The hardware's sines have an absolute error, which their quotient would magnify.
def lower_tan : Legalize<[G_FTAN], [
  Scalarize<>,
  Do<[s32], (G_FDIV (G_FSIN $a), (G_FCOS $a)), when = [(flagged afn)]>,
  Do<[s32], (G_FPTRUNC (G_FTAN (s64 (G_FPEXT $a))))>,
  through_single,
]>;

//===-- Powers --------------------------------------------------------------===//

// ((2 atanh(s) / s - 2) / z - 2 / 3) / z, of z = s^2, for |s| up to 0.1716.
def long_log_series : Polynomial<[
  "0.10762711993094388", "0.10456295532271644", "0.11766814537542832", "0.1333329650168309", "0.1538461576158711",
  "0.18181818179654063", "0.22222222222228438", "0.28571428571428564", "0.4"]>;
def long_two_thirds : LongConstant<"0.6666666666666666", "3.700743415417188e-17">;

// As `DoubleLogarithm`, but with the errors of s, of its cube and of that one's coefficient.
def long_log : Macro<(ins $x), (do
  (set $fraction, s32:$exponent, (G_FFREXP $x)),
  (set $shift, (s32 (G_ZEXT (G_FCMP float_olt, $fraction, "0.7071067811865476")))),
  (set $f, (G_FADD (G_FLDEXP $fraction, $shift), "-1.0")),
  (set $e, (s64 (G_SITOFP (G_SUB $exponent, $shift)))),
  (set $divisor, $divisor_error, (ordered_exact_sum (s64 "2.0"), $f)),
  (set $s, (rough_double_quotient $f, $divisor)),
  (set $minus_s, (G_FNEG $s)),
  (set $s_error, (G_FMUL (G_FMA $minus_s, $divisor_error, (G_FMA $minus_s, $divisor, $f)), (amdgcn_rcp $divisor))),
  (set $z, $z_error, (exact_product $s, $s)),
  (set $cube, $rounding, (exact_product $s, $z)),
  (set $cube_error, (G_FMA (G_FMUL $z, "3.0"), $s_error, (G_FMA $s, $z_error, $rounding))),
  (set $factor, $factor_error, (ordered_exact_sum (s64 long_two_thirds.Head), (G_FMUL $z, (long_log_series $z)))),
  (set $tail, $tail_error, (exact_product $cube, $factor)),
  (set $log_f, $log_f_error, (ordered_exact_sum (G_FADD $s, $s), $tail)),
  (set $log_e, $log_e_error, (exact_product $e, (s64 long_ln_2.Head))),
  (set $log, $log_error, (exact_sum $log_e, $log_f)),
  (set $errors, (G_FMA $s_error, "2.0", (G_FMA $cube, (G_FADD $factor_error, long_two_thirds.Tail),
                                               (G_FMA $cube_error, $factor, (G_FADD $tail_error, $log_f_error))))),
  (yield (G_SELECT (G_IS_FPCLASS $x, positive_finite), $log, (G_FPEXT (amdgcn_log (s32 (G_FPTRUNC $fraction))))),
         (G_FADD (G_FMA $e, long_ln_2.Tail, (G_FADD $log_e_error, $log_error)), $errors)))>;

// With the special cases of C.
def double_pow : Lower<(s64 (G_FPOW $a, $b)), (exact (do
  (set $base, (G_FABS $a)),
  (set $log, $log_error, (long_log $base)),
  (set $exponent, $exponent_error, (exact_product $b, $log)),
  (set $n, $rest, (reduced_in_base_e $exponent)),
  (set $magnitude, (scaled_exp $exponent, $n, (G_FADD $rest, (G_FMA $b, $log_error, $exponent_error)))),
  (set $is_one, (G_OR (G_OR (G_FCMP float_oeq, $b, "0.0"), (G_FCMP float_oeq, $a, "1.0")),
                      (G_AND (G_FCMP float_oeq, $base, "1.0"), (G_FCMP float_oeq, (G_FABS $b), "inf")))),
  (set $has_fraction, (G_FCMP float_une, (G_INTRINSIC_TRUNC $b), $b)),
  (set $half, (G_FMUL $b, "0.5")),
  (set $is_odd, (G_FCMP float_oeq, (G_FABS (G_FSUB $half, (G_INTRINSIC_TRUNC $half))), "0.5")),
  (G_SELECT $is_one, "1.0", (G_SELECT (G_AND (G_IS_FPCLASS $a, negative_finite), $has_fraction), "nan",
                                      (G_SELECT $is_odd, (G_FCOPYSIGN $magnitude, $a), $magnitude)))))>;
