// The functions that no instruction approximates: exponentials and logarithms of doubles, and the hyperbolic tangent.
// Each polynomial interpolates the function that its comment names, at the Chebyshev nodes of the range.

// By Horner's rule, from the highest coefficient down.
class Polynomial<list<string> coefficients> : Macro<(ins $x),
  !foldl((G_FMA $x, coefficients[0], coefficients[1]), !tail(!tail(coefficients)), sum, next, (G_FMA sum, $x, next))>;

// A constant as the sum of two doubles.
class LongConstant<string head, string tail> {
  string Head = head;
  string Tail = tail;
  // $x times the constant, plus $sum.
  Macro Times = Macro<(ins $x, $sum), (G_FMA $x, head, (G_FMA $x, tail, $sum))>;
}
def long_half_pi : LongConstant<"1.5707963267948966", "6.123233995736766e-17">;
def long_ln_2 : LongConstant<"0.6931471805599453", "2.3190468138462996e-17">;
def long_ln_10 : LongConstant<"2.302585092994046", "-2.1707562233822494e-16">;
def long_log10_2 : LongConstant<"0.3010299956639812", "-2.8037281277851704e-18">;
def long_log2_e : LongConstant<"1.4426950408889634", "2.0355273740931033e-17">;
def long_log10_e : LongConstant<"0.4342944819032518", "1.098319650216765e-17">;

// Each gives the rounded result, and its exact error. For the second, $a must be the larger.
def exact_sum : Macro<(ins $a, $b), (do
  (set $sum, (G_FADD $a, $b)),
  (set $share, (G_FSUB $sum, $a)),
  (yield $sum, (G_FADD (G_FSUB $a, (G_FSUB $sum, $share)), (G_FSUB $b, $share))))>;
def ordered_exact_sum : Macro<(ins $a, $b), (do (set $sum, (G_FADD $a, $b)), (yield $sum, (G_FSUB $b, (G_FSUB $sum, $a))))>;
def exact_product : Macro<(ins $a, $b), (do (set $product, (G_FMUL $a, $b)),
                                           (yield $product, (G_FMA $a, $b, (G_FNEG $product))))>;

//===-- Exponentials --------------------------------------------------------===//

// (e^r - 1 - r) / r^2, for |r| up to ln(2) / 2.
def exp_series : Polynomial<[
  "2.510038549551032e-08", "2.7620088445409746e-07", "2.7557268459997064e-06", "2.4801521295954376e-05",
  "0.00019841269863053618", "0.0013888888917213717", "0.008333333333330062", "0.04166666666662413",
  "0.16666666666666669", "0.5000000000000001"]>;

// e^$r * 2^$n, which is a power with the exponent $x. In each base, an exponent beyond 1100 is out of range.
def scaled_exp : Macro<(ins $x, $n, $r), (do
  (set $fraction, (G_FMA (G_FMA (exp_series $r), $r, "1.0"), $r, "1.0")),
  (set $power, (G_FLDEXP $fraction, (s32 (G_FPTOSI $n)))),
  (G_SELECT (G_FCMP float_ogt, $x, "1100.0"), "inf", (G_SELECT (G_FCMP float_olt, $x, "-1100.0"), "0.0", $power)))>;

// Splits an exponent $x into n * `log_of_2` + rest, for a whole n.
class Reduced<Factor log2_of_base, LongConstant log_of_2> : Macro<(ins $x), (do
  (set $n, (G_INTRINSIC_ROUNDEVEN (G_FMUL $x, log2_of_base.Rounded))),
  (set $minus_n, (G_FNEG $n)),
  (yield $n, (G_FMA $minus_n, log_of_2.Tail, (G_FMA $minus_n, log_of_2.Head, $x))))>;
def reduced_in_base_e : Reduced<log2_e, long_ln_2>;
def reduced_in_base_10 : Reduced<log2_10, long_log10_2>;

def double_exp : Lower<(s64 (G_FEXP $a)), (exact (do (set $n, $rest, (reduced_in_base_e $a)),
                                                     (scaled_exp $a, $n, $rest)))>;
def double_exp2 : Lower<(s64 (G_FEXP2 $a)), (exact (do (set $n, (G_INTRINSIC_ROUNDEVEN $a)),
                                                       (scaled_exp $a, $n, (long_ln_2.Times (G_FSUB $a, $n), "0.0"))))>;
def double_exp10 : Lower<(s64 (G_FEXP10 $a)), (exact (do (set $n, $rest, (reduced_in_base_10 $a)),
                                                         (scaled_exp $a, $n, (long_ln_10.Times $rest, "0.0"))))>;

//===-- Logarithms ----------------------------------------------------------===//

// (2 atanh(s) / s - 2) / z, of z = s^2, for |s| up to 0.1716.
def log_series : Polynomial<[
  "0.14616449685043406", "0.15331721600556042", "0.18182889125261723", "0.2222221113479508", "0.28571428625975487",
  "0.39999999999899505", "0.666666666666667"]>;

// The mask of G_IS_FPCLASS.
def positive_finite : Constant<0x180>;

// The fraction of $x, and then f and e: $x is (1 + f) * 2^e, with 1 + f between the roots of a half and of two.
def around_one : Macro<(ins $x), (do
  (set $fraction, s32:$exponent, (G_FFREXP $x)),
  (set $shift, (s32 (G_ZEXT (G_FCMP float_olt, $fraction, "0.7071067811865476")))),
  (yield $fraction, (G_FADD (G_FLDEXP $fraction, $shift), "-1.0"), (as $x, (G_SITOFP (G_SUB $exponent, $shift)))))>;

// With s = f / (2 + f), ln(1 + f) is 2 atanh(s), and 2s is f - s * f. So it is the exact $f plus a small $tail, which
// `sum` brings to its base.
class DoubleLogarithm<Opcode opcode, dag sum> : Lower<(s64 (opcode $a)), (exact (do
  (set $fraction, $f, $e, (around_one $a)),
  (set $s, (rough_double_quotient $f, (G_FADD $f, "2.0"))),
  (set $z, (G_FMUL $s, $s)),
  (set $tail, (G_FMUL $s, (G_FMA $z, (log_series $z), (G_FNEG $f)))),
  // For a zero, an infinity, a NaN or a negative number, the logarithm of the fraction as a float is the answer.
  (G_SELECT (G_IS_FPCLASS $a, positive_finite), sum, (G_FPEXT (amdgcn_log (s32 (G_FPTRUNC $fraction)))))))>;

def double_log : DoubleLogarithm<G_FLOG, (G_FMA $e, long_ln_2.Head, (G_FADD $f, (G_FMA $e, long_ln_2.Tail, $tail)))>;
def double_log2 : DoubleLogarithm<G_FLOG2, (G_FADD $e, (long_log2_e.Times $f, (G_FMUL $tail, long_log2_e.Head)))>;
def double_log10 : DoubleLogarithm<G_FLOG10, (G_FMA $e, long_log10_2.Head, (long_log10_e.Times $f,
  (G_FMA $tail, long_log10_e.Head, (G_FMUL $e, long_log10_2.Tail))))>;

//===-- The hyperbolic tangent ----------------------------------------------===//

// (tanh(x) / x - 1) / z, of z = x^2, for |x| up to 0.625.
def single_tanh_series : Polynomial<["-0.00609671418", "0.0209971797", "-0.0538509078", "0.133327693", "-0.333333284"]>;
def double_tanh_series : Polynomial<[
  "-1.724487449484433e-05", "7.959955735264808e-05", "-0.00023077616269519857", "0.0005874372860094381",
  "-0.001455309297534642", "0.0035920589774734554", "-0.008863229830925709", "0.021869488260559115",
  "-0.05396825396139557", "0.13333333333326658", "-0.3333333333333332"]>;

// Further from zero it is 1 - 2 * `reciprocal`, which is 1 / (e^(2x) + 1), and the difference loses no digit.
class Tanh<Type type, Macro series, dag reciprocal> : Do<[type], (exact (do
  (set $x, (G_FABS $a)),
  (set $z, (G_FMUL $a, $a)),
  (set $near, (G_FMA (G_FMUL (series $z), $z), $x, $x)),
  (G_FCOPYSIGN (G_SELECT (G_FCMP float_olt, $x, "0.625"), $near, (G_FMA reciprocal, "-2.0", "1.0")), $a)))>;

def lower_tanh : Legalize<[G_FTANH], [
  Scalarize<>,
  Tanh<s32, single_tanh_series, (amdgcn_rcp (G_FADD (amdgcn_exp2 (G_FMUL $x, "2.8853900817779268")), "1.0"))>,
  Tanh<s64, double_tanh_series, (G_FDIV "1.0", (G_FADD (G_FEXP (G_FADD $x, $x)), "1.0"))>,
  through_single,
]>;
