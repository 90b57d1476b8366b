// Division and remainder, after Rodeheffer, "Software Integer Division" (2008): multiply by a reciprocal that is a
// little too low, and then correct the quotient twice.

// One step of Newton's method towards 2^width / y.
def REFINED : Macro<(ins $z, $minus_y), (G_ADD $z, (G_UMULH $z, (G_MUL $minus_y, $z)))>;

// The factor is just below 2^32, so that the estimate is never too high.
def RECIPROCAL_32 : Macro<(ins $y), (do
  (set $estimate, (s32 (G_AMDGPU_RCP_IFLAG (s32 (G_UITOFP $y))))),
  (REFINED (s32 (G_FPTOUI (G_FMUL $estimate, "4294966784.0"))), (G_SUB 0, $y)))>;

// The factor is just below 2^64. Every product with 2^32 or its inverse is exact.
def RECIPROCAL_64 : Macro<(ins $y), (do
  (set $float, (G_FMA (s32 (G_UITOFP (high_word $y))), "4294967296.0", (s32 (G_UITOFP (low_word $y))))),
  (set $estimate, (G_FMUL (s32 (G_AMDGPU_RCP_IFLAG $float)), "18446739675663040512.0")),
  (set $high, (G_INTRINSIC_TRUNC (G_FMUL $estimate, "0.00000000023283064365386962890625"))),
  (set $low, (G_FMA $high, "-4294967296.0", $estimate)),
  (set $minus_y, (G_SUB 0, $y)),
  (REFINED (REFINED (joined s64, (s32 (G_FPTOUI $low)), (s32 (G_FPTOUI $high))), $minus_y), $minus_y))>;

def CORRECTED : Macro<(ins $quotient, $rest, $y), (do
  (set $is_low, (G_ICMP int_uge, $rest, $y)),
  (yield (G_SELECT $is_low, (G_ADD $quotient, 1), $quotient), (G_SELECT $is_low, (G_SUB $rest, $y), $rest)))>;

def DIVIDED : Macro<(ins $x, $y, $reciprocal), (do
  (set $estimate, (G_UMULH $x, $reciprocal)),
  (set $quotient, $rest, (CORRECTED $estimate, (G_SUB $x, (G_MUL $estimate, $y)), $y)),
  (CORRECTED $quotient, $rest, $y))>;

// Half a unit keeps the true quotient 0.5 / |y| from every integer. The reciprocal and the product are off by less, as
// long as |x| is at most 2^21.
class QuotientOfFloats<Opcode to_float, Opcode to_integer, Opcode hint, int count, dag half> : Macro<(ins $x, $y), (do
  (set $dividend, (s32 (to_float $x))),
  (set $estimate, (G_FMUL (G_FADD $dividend, half), (s32 (G_AMDGPU_RCP_IFLAG (s32 (to_float $y)))))),
  (set $quotient, (hint (s32 (to_integer $estimate)), count)),
  (yield $quotient, (G_SUB $x, (G_MUL $quotient, $y))))>;
def SHORT_UNSIGNED : QuotientOfFloats<G_UITOFP, G_FPTOUI, G_ASSERT_ZEXT, 21, (s32 "0.5")>;
// The least dividend over -1 needs one bit more than it has itself.
def SHORT_SIGNED : QuotientOfFloats<G_SITOFP, G_FPTOSI, G_ASSERT_SEXT, 23, (G_FCOPYSIGN (s32 "0.5"), $dividend)>;

class InWords<Opcode extension, list<dag> when> : Do<[s64], (do
  (set $quotient, $remainder, (self (low_word $a), (low_word $b))),
  (yield (s64 (extension $quotient)), (s64 (extension $remainder)))), when = when>;

let Module = "isel::legalize::divisors" in {
  def magic_factor : Function<int_t, (ins reg_t:$x, int_t:$divisor, int_t:$is_signed),
      "a multiplication of $x can replace $divisor">;
  def magic_shift : Function<int_t, (ins reg_t:$x, int_t:$divisor, int_t:$is_signed),
      "the shift that follows that multiplication">;
  def magic_fits : Predicate<(ins reg_t:$x, int_t:$divisor, int_t:$is_signed),
      "the type of $x holds the factor that replaces $divisor">;
}

// Without `magic_fits`, the factor has lost its top bit, and the dividend must be added to the high product.
class ByConstant<int is_signed, dag quotient, list<dag> when = []> : Rewrite<
  (self WordOrPair:$a, (imm $divisor):$b),
  (do (set $quotient, quotient), (yield $quotient, (G_SUB $a, (G_MUL $quotient, $b)))),
  [(less 1, $divisor), (set $factor, (magic_factor $a, $divisor, is_signed)),
   (set $shift, (magic_shift $a, $divisor, is_signed))] # when>;

def legal_udivrem : Legalize<[G_UDIVREM], [
  Scalarize<>,
  PadToDwords<G_ZEXT>,
  Rewrite<(self $a, (imm $divisor)), (yield (G_LSHR $a, $log), (G_AND $a, (minus $divisor, 1))),
          [(less 0, $divisor), (set $log, (exact_log $divisor))]>,
  Rewrite<(self $a, (G_SHL 1, $log):$b), (yield (G_LSHR $a, $log), (G_AND $a, (G_ADD $b, -1)))>,
  InWords<G_ZEXT, [(known_unsigned $a, 32), (known_unsigned $b, 32)]>,
  ByConstant<0, (G_LSHR (G_UMULH $a, $factor), $shift), [(magic_fits $a, $divisor, 0)]>,
  ByConstant<0, (do (set $high, (G_UMULH $a, $factor)),
                    (G_LSHR (G_ADD (G_LSHR (G_SUB $a, $high), 1), $high), (minus $shift, 1)))>,
  Do<[s32], (SHORT_UNSIGNED $a, $b), when = [(known_unsigned $a, 21)]>,
  Do<[s32], (DIVIDED $a, $b, (RECIPROCAL_32 $b))>,
  // A divisor that needs its high word is more than a dividend that does not.
  Do<[s64], (do (set $quotient, $remainder, (self (low_word $a), (low_word $b))),
                (set $is_word, (G_ICMP int_eq, (high_word $b), 0)),
                (yield (s64 (G_ZEXT (G_SELECT $is_word, $quotient, 0))),
                       (s64 (G_ZEXT (G_SELECT $is_word, $remainder, (low_word $a)))))), when = [(known_unsigned $a, 32)]>,
  Do<[s64], (DIVIDED $a, $b, (RECIPROCAL_64 $b))>,
  Do<[AnyScalar], (DIVIDED $a, $b, (reciprocal $b))>,
]>;

def MAGNITUDE : Macro<(ins $x), (WITH_SIGN $x, (SIGN_FILL $x))>;
def WORD_ABS : Macro<(ins $x), (G_ABS $x)>;
def WORD_MAGNITUDE : Macro<(ins $x), (s64 (G_ZEXT (G_ABS (low_word $x))))>;
class ByMagnitudes<Kind kind, Macro magnitude, list<dag> when = []> : Do<[kind], (do
  (set $a_sign, (SIGN_FILL $a)),
  (set $quotient, $remainder, (G_UDIVREM (magnitude $a), (magnitude $b))),
  (yield (WITH_SIGN $quotient, (G_XOR $a_sign, (SIGN_FILL $b))), (WITH_SIGN $remainder, $a_sign))), when = when>;

def legal_sdivrem : Legalize<[G_SDIVREM], [
  Scalarize<>,
  PadToDwords<G_SEXT>,
  Do<[WordOrPair], (G_UDIVREM $a, $b), when = [(sign_bit_zero $a), (sign_bit_zero $b)]>,
  InWords<G_SEXT, [(known_signed $a, 31), (known_signed $b, 32)]>,
  Rewrite<(self WordOrPair:$a, (imm $divisor)),
          (do (set $quotient, $remainder, (self $a, (minus 0, $divisor))), (yield (G_SUB 0, $quotient), $remainder)),
          [(within $divisor, -2147483647, -2)]>,
  // The shifts round down, so a negative dividend needs a bias before them or a 1 after them.
  ByConstant<1, (G_ASHR (G_SUB $a, (SIGN_FILL $a)), 1), [(equal $divisor, 2)]>,
  ByConstant<1, (G_ASHR (G_ADD $a, (G_AND (SIGN_FILL $a), (minus $divisor, 1))), $log),
             [(set $log, (exact_log $divisor))]>,
  ByConstant<1, (G_SUB (G_ASHR (G_SMULH $a, $factor), $shift), (SIGN_FILL $a)), [(magic_fits $a, $divisor, 1)]>,
  ByConstant<1, (G_SUB (G_ASHR (G_ADD (G_SMULH $a, $factor), $a), $shift), (SIGN_FILL $a))>,
  Do<[s32], (SHORT_SIGNED $a, $b), when = [(known_signed $a, 22)]>,
  // Two words have a quotient of 33 bits, but the magnitudes of all three fit words.
  ByMagnitudes<s64, WORD_MAGNITUDE, [(known_signed $a, 32), (known_signed $b, 32)]>,
  ByMagnitudes<s32, WORD_ABS>,
  ByMagnitudes<AnyScalar, MAGNITUDE>,
]>;

// The half that nothing uses dies.
foreach sign = both_signs in {
  defvar divide = !cast<Opcode>("G_"#sign.Letter#"DIVREM");
  def legal_#sign.Lower#div : Legalize<[!cast<Opcode>("G_"#sign.Letter#"DIV")], [
    Do<[], (do (set $quotient, $remainder, (divide $a, $b)), $quotient)>,
  ]>;
  def legal_#sign.Lower#rem : Legalize<[!cast<Opcode>("G_"#sign.Letter#"REM")], [
    Do<[], (do (set $quotient, $remainder, (divide $a, $b)), $remainder)>,
  ]>;
}

def FLOORED_QUOTIENT : Macro<(ins $x, $y), (do
  (set $quotient, $rest, (G_SDIVREM $x, $y)),
  (G_SELECT (G_AND (G_ICMP int_ne, $rest, 0), (G_ICMP int_slt, (G_XOR $x, $y), 0)), (G_SUB $quotient, 1), $quotient))>;

foreach suffix = ["", "SAT"] in {
  defvar narrow_unsigned = !if(!empty(suffix), G_TRUNC, G_TRUNC_USAT_U);
  defvar narrow_signed = !if(!empty(suffix), G_TRUNC, G_TRUNC_SSAT_S);
  def legal_udivfix#!tolower(suffix) : Legalize<[!cast<Opcode>("G_UDIVFIX"#suffix)], [
    Scalarize<>,
    Do<[], (narrow_unsigned (G_UDIV (G_SHL (DOUBLED $a, G_ZEXT), $scale), (DOUBLED $b, G_ZEXT)))>,
  ]>;
  def legal_sdivfix#!tolower(suffix) : Legalize<[!cast<Opcode>("G_SDIVFIX"#suffix)], [
    Scalarize<>,
    Do<[], (narrow_signed (FLOORED_QUOTIENT (G_SHL (DOUBLED $a, G_SEXT), $scale), (DOUBLED $b, G_SEXT)))>,
  ]>;
}
