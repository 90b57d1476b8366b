// Sines, cosines and tangents, of any angle. Both reductions are Payne and Hanek's.
// Each polynomial interpolates the function that its comment names, at the Chebyshev nodes of the range.

//===-- Singles and halves --------------------------------------------------===//

// The hardware takes its angle in turns. This product is rounded, so its error grows with the angle.
def in_turns : Macro<(ins $x), (G_FMUL $x, "0.15915494309189532")>;

// 2^169 / (2 pi), from its highest word down.
defvar turns_per_radian = [0x00000051, 0x7cc1b727, 0x220a94fe, 0x13abe8fa, 0x9a6ee06d, 0xb14acc9e];

class WordOfFactor<int index> : Macro<(ins $is_huge),
  (s32 (G_SELECT $is_huge, turns_per_radian[!add(index, 2)], turns_per_radian[index]))>;

// From 2 on, the exponent picks the 64 bits of the factor that count. Higher ones give only whole turns.
def part_of_turn : Macro<(ins $x), (do
  (set $skips_two_words, (G_ICMP int_ne, (G_AND $x, 0x20000000), 0)),
  (set $skips_a_word, (G_ICMP int_ne, (G_AND $x, 0x10000000), 0)),
  (set $second, (WordOfFactor<1> $skips_two_words)),
  (set $third, (WordOfFactor<2> $skips_two_words)),
  (set $high, (G_SELECT $skips_a_word, $second, (WordOfFactor<0> $skips_two_words))),
  (set $middle, (G_SELECT $skips_a_word, $third, $second)),
  (set $low, (G_SELECT $skips_a_word, (WordOfFactor<3> $skips_two_words), $third)),
  (set $shift, (G_NOT (G_LSHR $x, 23))),
  (set $digits, (G_OR (G_AND $x, 0x7fffff), 0x800000)),
  (set $fraction, (G_ADD (G_MUL $digits, (G_FSHR $high, $middle, $shift)),
                         (G_UMULH $digits, (G_FSHR $middle, $low, $shift)))),
  (G_SELECT (G_AND (G_FCMP float_oge, (G_FABS $x), "2.0"), (is_finite $x)),
            (G_FMUL (s32 (G_SITOFP $fraction)), (G_FCOPYSIGN (s32 (two_to -32)), $x)), (in_turns $x)))>;

class Sine<Opcode opcode, Opcode of_turns> : Legalize<[opcode], [
  Scalarize<>,
  Use<[], through_single, [Not<Has16BitInsts>]>,
  Do<[Either<[s16, s32]>], (of_turns (amdgcn_fract (in_turns $a))), [TrigReducedRange], [(flagged afn)]>,
  Do<[Either<[s16, s32]>], (of_turns (in_turns $a)), when = [(flagged afn)]>,
  Do<[s32], (exact (of_turns (part_of_turn $a)))>,
  through_single,
]>;
def lower_sin : Sine<G_FSIN, amdgcn_sin>;
def lower_cos : Sine<G_FCOS, amdgcn_cos>;
def lower_sincos : Legalize<[G_FSINCOS], [Do<[], (yield (G_FSIN $a), (G_FCOS $a))>]>;

//===-- Doubles -------------------------------------------------------------===//

// $x, which is not negative, is `quarters` right angles and the sum of the other two values.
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
