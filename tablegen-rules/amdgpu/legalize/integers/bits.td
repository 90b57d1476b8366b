// Logic, bit counts, reversals and bit fields.

def WholeQuadwords : MultipleOf<by_bits, 64>;

def legal_bitwise : Legalize<[G_AND, G_OR, G_XOR], [
  Legal<[Either<[s1, s16, s32, s64, v2s16, v4s16, v2s32]>]>,
  SplitLanes<[Both<[VectorOf<s16>, WholeQuadwords]>], 4>,
  SplitLanes<[Either<[VectorOf<s16>, Both<[VectorOf<s32>, WholeQuadwords]>]>], 2>,
  Scalarize<>,
  SplitBits<[WholeQuadwords], s64>,
  SplitBits<[], s32>,
]>;

def legal_bitop3 : Legalize<[amdgcn_bitop3], [Legal<[Either<[s16, s32]>], [Bitop3Insts]>]>;

//===-- Counts --------------------------------------------------------------===//

// After these rows the input is a scalar and the result an s32.
defvar count_into_word = [Scalarize<>, Do<[Except<s32>], (resized (s32 (self $a)), $dst, G_ZEXT)>];

def legal_ctpop : Legalize<[G_CTPOP], !listconcat([Legal<[s32, WordOrPair]>], count_into_word, [
  Do<[s32, PartDwords], (G_CTPOP (resized $a, (whole_dwords $a), G_ZEXT))>,
  Do<[], (G_ADD (G_CTPOP (LOWER_PART $a)), (G_CTPOP (UPPER_PART $a)))>,
])>;

class CountInParts<Macro first, Macro second, Opcode nonzero> : Do<[], (do
  (set $first, (first $a)),
  (G_SELECT (G_ICMP int_eq, $first, 0), (G_ADD (self (second $a)), (width $first)), (nonzero $first)))>;

def legal_ctlz_zero_undef : Legalize<[G_CTLZ_ZERO_UNDEF], !listconcat([Legal<[s32, WordOrPair]>], count_into_word, [
  Do<[s32, PartDwords], (self (G_SHL (PADDED $a), (PADDING $a)))>,
  CountInParts<UPPER_PART, LOWER_PART, G_CTLZ_ZERO_UNDEF>,
])>;
def legal_cttz_zero_undef : Legalize<[G_CTTZ_ZERO_UNDEF], !listconcat([Legal<[s32, WordOrPair]>], count_into_word, [
  Do<[s32, PartDwords], (self (PADDED $a))>,
  CountInParts<LOWER_PART, UPPER_PART, G_CTTZ_ZERO_UNDEF>,
])>;

// The GPU's searches give -1 for 0. In a padded value, ones in the padding end the search.
def legal_ctlz : Legalize<[G_CTLZ], count_into_word # [
  Do<[s32, WordOrPair], (G_UMIN (G_AMDGPU_FFBH_U32 $a), (width $a))>,
  Do<[s32, PartDwords],
     (G_CTLZ_ZERO_UNDEF (G_OR (G_SHL (PADDED $a), (PADDING $a)), (ones (whole_dwords $a), 0, (PADDING $a))))>,
  CountInParts<UPPER_PART, LOWER_PART, G_CTLZ_ZERO_UNDEF>,
]>;
def legal_cttz : Legalize<[G_CTTZ], count_into_word # [
  Do<[s32, WordOrPair], (G_UMIN (G_AMDGPU_FFBL_B32 $a), (width $a))>,
  Do<[s32, PartDwords],
     (G_CTTZ_ZERO_UNDEF (G_OR (PADDED $a), (ones (whole_dwords $a), (width $a), (plus (width $a), 1))))>,
  CountInParts<LOWER_PART, UPPER_PART, G_CTTZ_ZERO_UNDEF>,
]>;

def legal_bit_search : Legalize<[G_AMDGPU_FFBH_U32, G_AMDGPU_FFBL_B32], [Legal<[s32, WordOrPair]>]>;
def legal_sffbh : Legalize<[amdgcn_sffbh], [Legal<[s32]>]>;

//===-- Reversals -----------------------------------------------------------===//

defvar reverse_in_parts = [
  Scalarize<>,
  Do<[PartDwords], (bits_at (self (PADDED $a)), (PADDING $a), $dst)>,
  Do<[Above<32>], (joined $dst, (self (UPPER_PART $a)), (self (LOWER_PART $a)))>,
];

def legal_bitreverse : Legalize<[G_BITREVERSE], !listconcat([Legal<[WordOrPair]>], reverse_in_parts)>;
def legal_bswap : Legalize<[G_BSWAP], !listconcat([
  Legal<[s32]>,
  Legal<[Either<[s16, v2s16]>], [Has16BitInsts]>,
  SplitLanes<[VectorOf<s16>], 2, [Has16BitInsts]>,
], reverse_in_parts)>;

//===-- Bit fields ----------------------------------------------------------===//

// Moves the field to the top, and from there to the bottom.
class FieldByShifts<list<Kind> types, Opcode right_shift> : Do<types, (do
  (set $spare, (G_SUB (element_width $a), $count)),
  (right_shift (G_SHL $a, (G_SUB $spare, $at)), $spare))>;

foreach sign = both_signs in {
  // The vector unit takes a count of 32 for 0.
  def legal_#sign.Lower#bfx : Legalize<[sign.BitField], [
    Legal<[s32, s32], when = [(known_unsigned $count, 5)]>,
    Legal<[s64, s32]>,
    Scalarize<>,
    Do<[Any, Except<s32>], (self $a, (resized $at, s32, G_ZEXT), (resized $count, s32, G_ZEXT))>,
    PadToDwords<>,
    FieldByShifts<[], sign.ShiftRight>,
  ]>;

  defvar extract = sign.BitField;
  defvar shift = sign.ShiftRight;
  def legal_#sign.Lower#bfe : Legalize<[!cast<Opcode>("amdgcn_"#sign.Lower#"bfe")], [
    Rewrite<(self WordOrPair:$a, (imm $at), (imm $count)), (extract $a, $at, $count),
            [(within $count, 1, (minus (width $a), 1)), (within $at, 0, (minus (width $a), $count))]>,
    Legal<[s32]>,
    // Only six bits of each number count, and a field may reach past the end.
    Do<[s64], (do (set $bits, (G_AND $count, 63)),
                  (G_SELECT (G_ICMP int_eq, $bits, 0), 0, (extract (shift $a, (G_AND $at, 63)), (s32 0), $bits)))>,
  ]>;
}
