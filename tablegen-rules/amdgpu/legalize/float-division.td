// Division and square root: an estimate, refined by Newton's method until it rounds correctly.
// The sequences are those of LLVM and of AMD's device libraries.

//===-- Division ------------------------------------------------------------===//

def FAST_MAD : OneOf<[G_FMAD, G_FMA], [MadF32]>;

// The last correction keeps only its sign and exponent, which is enough to settle the rounding.
def half_quotient : Macro<(ins $a, $b), (do
  (set $n, (s32 (G_FPEXT $a))),
  (set $d, (s32 (G_FPEXT $b))),
  (set $minus_d, (G_FNEG $d)),
  (set $r, (amdgcn_rcp $d)),
  (set $q0, (G_FMUL $n, $r)),
  (set $q1, (FAST_MAD (FAST_MAD $minus_d, $q0, $n), $r, $q0)),
  (set $correction, (G_AND (G_FMUL (FAST_MAD $minus_d, $q1, $n), $r), 0xff800000)),
  (amdgcn_div_fixup (G_FPTRUNC (G_FADD $correction, $q1)), $b, $a))>;

def better_reciprocal : Macro<(ins $minus_d, $r), (G_FMA (G_FMA $minus_d, $r, "1.0"), $r, $r)>;

// The remainders may be denormal, so `before` and `after` switch a mode that would flush them.
class SingleQuotient<dag before = (is 0), dag after = (is 0)> : Macro<(ins $a, $b), (do
  (set $d, (amdgcn_div_scale $a, $b, 0)),
  (set $n, $scaled, (amdgcn_div_scale $a, $b, 1)),
  (set $estimate, (amdgcn_rcp $d)),
  (set $minus_d, (G_FNEG $d)),
  before,
  (set $r, (better_reciprocal $minus_d, $estimate)),
  (set $q0, (G_FMUL $n, $r)),
  (set $q1, (G_FMA (G_FMA $minus_d, $q0, $n), $r, $q0)),
  (set $rest, (G_FMA $minus_d, $q1, $n)),
  after,
  (amdgcn_div_fixup (amdgcn_div_fmas $rest, $r, $q1, $scaled), $b, $a))>;

def keeps_denormals : Constant<3>;
// hwreg(HW_REG_MODE, 4, 2)
def f32_denormal_hwreg : Constant<0x901>;
def set_denormal_mode : Macro<(ins $single), (S_DENORM_MODE (bit_or $single, (shift_left (denormal_field s64), 2)))>;

def single_quotient : SingleQuotient;
def single_quotient_by_denorm_mode
    : SingleQuotient<(set_denormal_mode keeps_denormals), (set_denormal_mode (denormal_field s32))>;
def single_quotient_by_setreg : SingleQuotient<(S_SETREG_IMM32_B32 keeps_denormals, f32_denormal_hwreg),
                                               (S_SETREG_IMM32_B32 (denormal_field s32), f32_denormal_hwreg)>;

class DoubleQuotient<dag is_scaled> : Macro<(ins $a, $b), (do
  (set $d, (amdgcn_div_scale $a, $b, 0)),
  (set $minus_d, (G_FNEG $d)),
  (set $r, (better_reciprocal $minus_d, (better_reciprocal $minus_d, (amdgcn_rcp $d)))),
  (set $n, $scaled, (amdgcn_div_scale $a, $b, 1)),
  (set $q, (G_FMUL $n, $r)),
  (amdgcn_div_fixup (amdgcn_div_fmas (G_FMA $minus_d, $q, $n), $r, $q, is_scaled), $b, $a))>;
def double_quotient : DoubleQuotient<(is $scaled)>;
// On gfx6 the flag of div_scale is unusable. It says whether just one operand was scaled.
def double_quotient_on_gfx6 : DoubleQuotient<(G_XOR (G_ICMP int_eq, (high_word $a), (high_word $n)),
                                                    (G_ICMP int_eq, (high_word $b), (high_word $d)))>;

def rough_double_quotient : Macro<(ins $a, $b), (do
  (set $minus_b, (G_FNEG $b)),
  (set $r, (better_reciprocal $minus_b, (better_reciprocal $minus_b, (amdgcn_rcp $b)))),
  (set $q, (G_FMUL $a, $r)),
  (G_FMA (G_FMA $minus_b, $q, $a), $r, $q))>;

def one_over : Rewrite<(G_FDIV "1.0", $b), (amdgcn_rcp $b)>;
def minus_one_over : Rewrite<(G_FDIV "-1.0", $b), (amdgcn_rcp (G_FNEG $b))>;

def lower_fdiv : Legalize<[G_FDIV], [
  Scalarize<>,
  Use<[], through_single, [Not<Has16BitInsts>]>,
  // The reciprocal of a half is good to 0.51 ulp.
  Use<[s16], one_over>,
  Use<[s16], minus_one_over>,
  Use<[s32], one_over, when = [(flagged afn)]>,
  Use<[s32], minus_one_over, when = [(flagged afn)]>,
  Do<[Either<[s16, s32]>], (G_FMUL $a, (amdgcn_rcp $b)), when = [(flagged afn)]>,
  Do<[s16], (G_FMUL $a, (amdgcn_rcp $b)), when = [(flagged arcp)]>,
  Do<[s16], (exact (half_quotient $a, $b))>,
  Do<[s32], (exact (single_quotient $a, $b)), when = [(equal (denormal_field s32), keeps_denormals)]>,
  Do<[s32], (exact (single_quotient_by_denorm_mode $a, $b))>,
  Do<[s32], (exact (single_quotient_by_setreg $a, $b))>,
  Do<[s64], (rough_double_quotient $a, $b), when = [(flagged afn)]>,
  Do<[s64], (exact (double_quotient $a, $b)), [Gfx7Up]>,
  Do<[s64], (exact (double_quotient_on_gfx6 $a, $b))>,
]>;

// The reciprocal of a huge divisor would be flushed, so that is scaled down first.
def lower_fdiv_fast : Lower<(amdgcn_fdiv_fast $a, $b), (do
  (set $scale, (as $b, (G_SELECT (G_FCMP float_ogt, (G_FABS $b), (two_to 96)), (two_to -32), "1.0"))),
  (G_FMUL $scale, (G_FMUL $a, (amdgcn_rcp (G_FMUL $b, $scale)))))>;

// Exact only while the quotient's integer part is. LLVM expands a precise `frem` before it makes MIR.
def lower_frem : Legalize<[G_FREM], [
  Scalarize<>,
  Use<[], through_single, [Not<Has16BitInsts>]>,
  Do<[AnyFloat], (G_FMA (G_FNEG (G_INTRINSIC_TRUNC (G_FDIV $a, $b))), $b, $a)>,
]>;

//===-- Square root ---------------------------------------------------------===//

// The mask of G_IS_FPCLASS for the values that are their own root.
def zero_or_plus_infinity : Constant<0x260>;

// The estimate is within 1 ulp, and the signs of two remainders say whether a neighbour is nearer.
def root_by_neighbours : Macro<(ins $x), (do
  (set $s, (amdgcn_sqrt $x)),
  (set $down, (G_ADD $s, -1)),
  (set $up, (G_ADD $s, 1)),
  (set $lower, (G_SELECT (G_FCMP float_ole, (G_FMA (G_FNEG $down), $s, $x), "0.0"), $down, $s)),
  (G_SELECT (G_FCMP float_ogt, (G_FMA (G_FNEG $up), $s, $x), "0.0"), $up, $lower))>;

def better_root : Macro<(ins $x, $s, $h), (G_FMA (G_FMA (G_FNEG $s), $s, $x), $h, $s)>;

// Goldschmidt's iteration. Gives the root, and half of its reciprocal.
def root_by_iteration : Macro<(ins $x), (do
  (set $r, (amdgcn_rsq $x)),
  (set $s, (G_FMUL $x, $r)),
  (set $h, (G_FMUL $r, "0.5")),
  (set $e, (G_FMA (G_FNEG $h), $s, "0.5")),
  (set $better_h, (G_FMA $h, $e, $h)),
  (yield (better_root $x, (G_FMA $s, $e, $s), $better_h), $better_h))>;

class SingleRoot<Macro root> : Macro<(ins $a), (exact (do
  (set $is_small, (G_FCMP float_ogt, (two_to -96), $a)),
  (set $x, (G_SELECT $is_small, (G_FMUL $a, (two_to 32)), $a)),
  (set $s, (root $x)),
  (set $unscaled, (G_SELECT $is_small, (G_FMUL $s, (two_to -16)), $s)),
  (G_SELECT (G_IS_FPCLASS $x, zero_or_plus_infinity), $x, $unscaled)))>;
def single_root_with_denormals : SingleRoot<root_by_neighbours>;
def single_root : SingleRoot<root_by_iteration>;

def double_root : Macro<(ins $a), (exact (do
  (set $is_small, (G_FCMP float_olt, $a, (two_to -767))),
  (set $x, (G_FLDEXP $a, (s32 (G_SELECT $is_small, 256, 0)))),
  (set $s, $h, (root_by_iteration $x)),
  (set $unscaled, (G_FLDEXP (better_root $x, $s, $h), (s32 (G_SELECT $is_small, -128, 0)))),
  (G_SELECT (G_IS_FPCLASS $x, zero_or_plus_infinity), $x, $unscaled)))>;

def legal_sqrt : Legalize<[G_FSQRT], [
  Legal<[s16], [Has16BitInsts]>,
  Do<[s16], (G_FPTRUNC (amdgcn_sqrt (s32 (G_FPEXT $a))))>,
  Do<[s32], (amdgcn_sqrt $a), when = [(flagged afn)]>,
  Do<[s32], (single_root_with_denormals $a), when = [(may_be_denormal $a)]>,
  Do<[s32], (single_root $a)>,
  Do<[s64], (double_root $a)>,
  Scalarize<>,
]>;
