// Powers. The error of the logarithm is multiplied by the exponent, so it is computed as a sum of two floats.
// Each polynomial interpolates the function that its comment names, at the Chebyshev nodes of the range.

// The mask of G_IS_FPCLASS.
def negative_finite : Constant<0x18>;

// What $quotient leaves of $x, for a divisor that is the sum of two floats.
def left_of_quotient : Macro<(ins $x, $quotient, $divisor, $divisor_error), (do
  (set $minus_quotient, (G_FNEG $quotient)),
  (G_FMA $minus_quotient, $divisor_error, (G_FMA $minus_quotient, $divisor, $x)))>;

//===-- Singles and halves --------------------------------------------------===//

// In the legacy product, 0 times anything is 0. So the result is 1 for an exponent of 0 and for a base of 1.
def rough_power : Macro<(ins $a, $b), (G_FEXP2 (amdgcn_fmul_legacy (G_FLOG2 $a), $b))>;

// (2 atanh(s) / s - 2) / z, of z = s^2, for |s| up to 0.1716.
def short_log_series : Polynomial<["0.2333083", "0.285508066", "0.400001228", "0.666666687"]>;

// With s = f / (2 + f), ln(1 + f) is 2 atanh(s).
def long_log2_of_single : Macro<(ins $x), (do
  (set $fraction, $f, $e, (around_one $x)),
  (set $divisor, $divisor_error, (ordered_exact_sum (s32 "2.0"), $f)),
  (set $inverse, (amdgcn_rcp $divisor)),
  (set $s, (G_FMUL $f, $inverse)),
  (set $s_error, (G_FMUL (left_of_quotient $f, $s, $divisor, $divisor_error), $inverse)),
  (set $z, (G_FMUL $s, $s)),
  (set $tail, (G_FMA (G_FMUL $s, $z), (short_log_series $z), (G_FMUL $s_error, (G_FMA $z, "2.0", "2.0")))),
  (set $ln, $ln_error, (ordered_exact_sum (G_FADD $s, $s), $tail)),
  (set $log_f, $log_f_error, (FusedProduct<log2_e> $ln)),
  (set $log, $log_error, (ordered_exact_sum $e, $log_f)),
  (yield (G_SELECT (G_IS_FPCLASS $x, positive_finite), $log, (amdgcn_log $fraction)),
         (G_FMA $ln_error, log2_e.Head, (G_FADD $log_f_error, $log_error))))>;

// Where the product is large or its error is no number, it alone decides: the power is 0, 1, infinite or a NaN.
def precise_power : Macro<(ins $a, $b), (do
  (set $log, $log_error, (long_log2_of_single $a)),
  (set $exponent, (amdgcn_fmul_legacy $log, $b)),
  (set $error, (G_FMA $log_error, $b, (G_FMA $log, $b, (G_FNEG $exponent)))),
  (set $n, (G_INTRINSIC_ROUNDEVEN $exponent)),
  (set $is_ordinary, (G_FCMP float_olt, (G_FADD (G_FABS $exponent), (G_FABS $error)), "256.0")),
  (set $rest, (G_SELECT $is_ordinary, (G_FADD (G_FSUB $exponent, $n), $error), $exponent)),
  (G_FLDEXP (amdgcn_exp2 $rest), (s32 (G_FPTOSI $n))))>;

// An odd power keeps the sign of its base, and a negative number has only whole powers.
class OfAnyBase<Macro power> : Macro<(ins $a, $b), (do
  (set $magnitude, (power (G_FABS $a), $b)),
  (set $is_odd, (G_FCMP float_oeq, (amdgcn_fract (G_FMUL (G_FABS $b), "0.5")), "0.5")),
  (set $has_fraction, (G_FCMP float_une, (G_INTRINSIC_TRUNC $b), $b)),
  (G_SELECT (G_AND (G_IS_FPCLASS $a, negative_finite), $has_fraction), "nan",
            (G_OR $magnitude, (G_AND (G_SELECT $is_odd, $a, 0), 0x80000000))))>;

// With `afn`, a negative base gives a NaN, as in shading languages.
def lower_pow : Legalize<[G_FPOW], [
  Do<[s32], (rough_power $a, $b), when = [(flagged afn)]>,
  Do<[s32], (exact (precise_power $a, $b)), when = [(matches $a, (G_FABS $x))]>,
  Do<[s32], (exact (precise_power $a, $b)), when = [(sign_bit_zero $a)]>,
  Do<[s32], (exact (OfAnyBase<precise_power> $a, $b))>,
  Do<[s16], (G_FEXP2 (G_FPTRUNC (amdgcn_fmul_legacy (s32 (G_FPEXT (G_FLOG2 $a))), (G_FPEXT $b)))), [Has16BitInsts],
     [(flagged afn)]>,
  Do<[s16], (exact (G_FPTRUNC (OfAnyBase<rough_power> (s32 (G_FPEXT $a)), (s32 (G_FPEXT $b)))))>,
  Scalarize<>,
]>;

//===-- Doubles -------------------------------------------------------------===//

// ((2 atanh(s) / s - 2) / z - 2 / 3) / z, of z = s^2, for |s| up to 0.1716.
def long_log_series : Polynomial<[
  "0.10762711993094388", "0.10456295532271644", "0.11766814537542832", "0.1333329650168309", "0.1538461576158711",
  "0.18181818179654063", "0.22222222222228438", "0.28571428571428564", "0.4"]>;
def long_two_thirds : LongConstant<"0.6666666666666666", "3.700743415417188e-17">;

// As `DoubleLogarithm`, but with the errors of s, of its cube and of that one's coefficient.
def long_log : Macro<(ins $x), (do
  (set $fraction, $f, $e, (around_one $x)),
  (set $divisor, $divisor_error, (ordered_exact_sum (s64 "2.0"), $f)),
  (set $s, (rough_double_quotient $f, $divisor)),
  (set $s_error, (G_FMUL (left_of_quotient $f, $s, $divisor, $divisor_error), (amdgcn_rcp $divisor))),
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

//===-- Whole exponents -----------------------------------------------------===//

class ConstantPower<dag emit, list<dag> when> : Rewrite<(SingleOrDouble (G_FPOWI $a, (imm $n))), emit, when>;

// Each product adds an error, so only a small power is multiplied out.
def lower_powi : Legalize<[G_FPOWI], [
  Scalarize<>,
  ConstantPower<(is "1.0"), [(equal $n, 0)]>,
  ConstantPower<(is $a), [(equal $n, 1)]>,
  ConstantPower<(G_FPOWI (G_FMUL $a, $a), (quotient $n, 2)), [(within $n, 2, 32), (divides 2, $n)]>,
  ConstantPower<(G_FMUL $a, (G_FPOWI $a, (minus $n, 1))), [(within $n, 2, 32)]>,
  ConstantPower<(G_FPOWI (G_FDIV "1.0", $a), (minus 0, $n)), [(within $n, -32, -1)]>,
  Do<[s32], (G_OR (G_FPOW (G_FABS $a), (G_SITOFP $by)), (G_AND $a, (G_SHL (bits_at $by, 0, s32), 31)))>,
  Do<[s64], (G_FPOW $a, (as $a, (G_SITOFP $by)))>,
  through_single,
]>;
