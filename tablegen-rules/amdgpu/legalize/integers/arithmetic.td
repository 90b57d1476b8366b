// Addition and subtraction, with carries, overflow and saturation; minimum, maximum and averages.

// The vector unit adds to a 64-bit product for free.
foreach name = ["U64_U32", "I64_I32"] in {
  defvar mad = !cast<Opcode>("G_AMDGPU_MAD_"#name);
  def add_to_mad_#!tolower(name) : Lower<(s64 (G_ADD (mad $a, $b, 0), $c)), (mad $a, $b, $c), needs = [Optimizing]>;
}

foreach name = ["ADD", "SUB"] in {
  defvar starting = !cast<Opcode>("G_U"#name#"O");
  defvar carrying = !cast<Opcode>("G_U"#name#"E");
  defvar lower = !tolower(name);

  def legal_#lower : Legalize<[!cast<Opcode>("G_"#name)], OnWordsAndHalves<>.Rows # [
    Legal<[s64], [Gfx12Up]>,
    Do<[s1], (G_XOR $a, $b)>,
    PadToDwords<>,
    Do<[AnyScalar], (starting $a, $b)>,
  ]>;

  // In a wider type, the carry is the bit above the sum.
  def legal_u#lower#o : Legalize<[starting], [
    Legal<[s32, Either<[s1, s32]>]>,
    Scalarize<>,
    Do<[PartDwords, s1],
       (do (set $sum, (!cast<Opcode>("G_"#name) (resized $a, (whole_dwords $a), G_ZEXT),
                                                (resized $b, (whole_dwords $a), G_ZEXT))),
           (yield (bits_at $sum, 0, $a), (bits_at $sum, (width $a), s1)))>,
    Do<[Above<32>, s1],
       (do (set $low, $middle, (starting (LOWER_PART $a), (LOWER_PART $b))),
           (set $high, $out, (carrying (UPPER_PART $a), (UPPER_PART $b), $middle)),
           (yield (joined $a, $low, $high), $out))>,
  ]>;

  def legal_u#lower#e : Legalize<[carrying], [
    Legal<[s32, Either<[s1, s32]>]>,
    Scalarize<>,
    Do<[PartDwords, s1],
       (do (set $sum, (carrying (resized $a, (whole_dwords $a), G_ZEXT), (resized $b, (whole_dwords $a), G_ZEXT),
                                $carry_in)),
           (yield (bits_at $sum, 0, $a), (bits_at $sum, (width $a), s1)))>,
    Do<[Above<32>, s1],
       (do (set $low, $middle, (carrying (LOWER_PART $a), (LOWER_PART $b), $carry_in)),
           (set $high, $out, (carrying (UPPER_PART $a), (UPPER_PART $b), $middle)),
           (yield (joined $a, $low, $high), $out))>,
  ]>;
}

// Without overflow, the result is below $a just if $b moves it down.
def legal_saddo : Legalize<[G_SADDO], [
  Scalarize<>,
  Do<[AnyScalar, s1],
     (do (set $sum, (G_ADD $a, $b)), (yield $sum, (G_XOR (G_ICMP int_slt, $b, 0), (G_ICMP int_slt, $sum, $a))))>,
]>;
def legal_ssubo : Legalize<[G_SSUBO], [
  Scalarize<>,
  Do<[AnyScalar, s1],
     (do (set $rest, (G_SUB $a, $b)), (yield $rest, (G_XOR (G_ICMP int_sgt, $b, 0), (G_ICMP int_slt, $rest, $a))))>,
]>;

// A sum overflows if its sign differs from those of both its terms.
def signed_add_with_carry : Do<[AnyScalar, s1], (do
  (set $sum, (G_UADDE $a, $b, $carry_in)),
  (yield $sum, (G_ICMP int_slt, (G_AND (G_XOR $sum, $a), (G_XOR $sum, $b)), 0)))>;
def signed_subtract_with_borrow : Do<[AnyScalar, s1], (do
  (set $rest, (G_USUBE $a, $b, $carry_in)),
  (yield $rest, (G_ICMP int_slt, (G_AND (G_XOR $a, $rest), (G_XOR $a, $b)), 0)))>;
def legal_sadde : Legalize<[G_SADDE], [Scalarize<>, Use<[], signed_add_with_carry>]>;
def legal_ssube : Legalize<[G_SSUBE], [Scalarize<>, Use<[], signed_subtract_with_borrow>]>;

//===-- Saturation ----------------------------------------------------------===//

// At the top of a wider type, a value saturates where that type does.
class SaturateOnTop<Opcode right_shift> : Do<[PartDwords], (do
  (set $by, (PADDING $a)),
  (bits_at (right_shift (self (G_SHL (PADDED $a), $by), (G_SHL (PADDED $b), $by)), $by), 0, $dst))>;

def legal_uaddsat : Legalize<[G_UADDSAT], OnWordsAndHalves<[IntClampInsts]>.Rows # [
  Do<[s32], (G_ADD $a, (G_UMIN (G_NOT $a), $b))>,
  Do<[Below<32>], (G_TRUNC (G_UMIN (G_ADD (s32 (G_ZEXT $a)), (s32 (G_ZEXT $b))), (low_mask (width $a))))>,
  SaturateOnTop<G_LSHR>,
  Do<[AnyScalar], (do (set $sum, $carry, (G_UADDO $a, $b)), (G_SELECT $carry, -1, $sum))>,
]>;

def legal_usubsat : Legalize<[G_USUBSAT], OnWordsAndHalves<[IntClampInsts]>.Rows # [
  Do<[s32], (G_SUB $a, (G_UMIN $a, $b))>,
  PadToDwords<G_ZEXT>,
  Do<[AnyScalar], (do (set $rest, $borrow, (G_USUBO $a, $b)), (G_SELECT $borrow, 0, $rest))>,
]>;

// A result that has overflowed has the wrong sign.
foreach name = ["ADD", "SUB"] in
  def legal_s#!tolower(name)#sat
      : Legalize<[!cast<Opcode>("G_S"#name#"SAT")], OnWordsAndHalves<[Gfx9Up], [Gfx9Up]>.Rows # [
    Do<[Below<32>], (G_TRUNC_SSAT_S (!cast<Opcode>("G_"#name) (s32 (G_SEXT $a)), (s32 (G_SEXT $b))))>,
    SaturateOnTop<G_ASHR>,
    Do<[AnyScalar], (do (set $value, $overflows, (!cast<Opcode>("G_S"#name#"O") $a, $b)),
                        (G_SELECT $overflows, (G_XOR (SIGN_FILL $value), (MOST_NEGATIVE $a)), $value))>,
  ]>;

def legal_trunc_ssat_s : Legalize<[G_TRUNC_SSAT_S], [
  Scalarize<>,
  Do<[], (G_TRUNC (G_SMIN (G_SMAX $a, (ones $a, (TOP_BIT $dst), (width $a))), (ones $a, 0, (TOP_BIT $dst))))>,
]>;
def legal_trunc_ssat_u : Legalize<[G_TRUNC_SSAT_U], [
  Scalarize<>,
  Do<[], (G_TRUNC (G_SMIN (G_SMAX $a, 0), (ones $a, 0, (width $dst))))>,
]>;
def legal_trunc_usat_u : Legalize<[G_TRUNC_USAT_U], [
  Scalarize<>,
  Do<[], (G_TRUNC (G_UMIN $a, (ones $a, 0, (width $dst))))>,
]>;

//===-- Minimum, maximum, distance and averages -----------------------------===//

foreach sign = both_signs in {
  def legal_#sign.Lower#min : Legalize<[sign.Min], OnWordsAndHalves<>.Rows # [
    PadToDwords<sign.Extend>,
    Do<[], (G_SELECT (G_ICMP sign.Less, $a, $b), $a, $b)>,
  ]>;
  def legal_#sign.Lower#max : Legalize<[sign.Max], OnWordsAndHalves<>.Rows # [
    PadToDwords<sign.Extend>,
    Do<[], (G_SELECT (G_ICMP sign.Greater, $a, $b), $a, $b)>,
  ]>;

  defvar shift_down = sign.ShiftRight;
  def legal_abd#sign.Lower : Legalize<[!cast<Opcode>("G_ABD"#sign.Letter)], [
    PadToDwords<sign.Extend, Both<[PartDwords, Except<s16>]>>,
    Do<[Above<32>], (G_SELECT (G_ICMP sign.Less, $a, $b), (G_SUB $b, $a), (G_SUB $a, $b))>,
    Do<[], (G_SUB (!cast<Opcode>(sign.Max) $a, $b), (!cast<Opcode>(sign.Min) $a, $b))>,
  ]>;

  // a + b = 2 (a & b) + (a ^ b) = 2 (a | b) - (a ^ b)
  def legal_#sign.Lower#avgfloor : Legalize<[!cast<Opcode>("G_"#sign.Letter#"AVGFLOOR")], [
    Do<[], (G_ADD (G_AND $a, $b), (shift_down (G_XOR $a, $b), 1))>,
  ]>;
  def legal_#sign.Lower#avgceil : Legalize<[!cast<Opcode>("G_"#sign.Letter#"AVGCEIL")], [
    Do<[], (G_SUB (G_OR $a, $b), (shift_down (G_XOR $a, $b), 1))>,
  ]>;
}

// $x, or its negation if $sign is all ones.
def WITH_SIGN : Macro<(ins $x, $sign), (G_SUB (G_XOR $x, $sign), $sign)>;

def legal_abs : Legalize<[G_ABS], OnWordsAndHalves<>.Rows # [
  PadToDwords<G_SEXT>,
  Do<[], (WITH_SIGN $a, (SIGN_FILL $a))>,
]>;

def legal_integer_pseudo : Legalize<[G_AMDGPU_SMED3, G_AMDGPU_UMED3, G_AMDGPU_CVT_PK_I16_I32], [Legal<>]>;
