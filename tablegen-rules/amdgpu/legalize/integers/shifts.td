// Shifts, rotates and funnel shifts.

// Done before the combines, so that these see which halves of a 64-bit sum are needed.
def shl_past_one_half
    : Lower<(s64 (G_SHL $x, (imm $by))), (joined s64, (s32 0), (G_SHL (low_word $x), (minus $by, 32))),
            [(within $by, 32, 63)], [Optimizing]>;

class ShiftRules<Opcode opcode, Opcode extension, dag in_limbs> : Legalize<[opcode], [
  Legal<[WordOrPair, s32]>,
  Legal<[s16, s16], [Has16BitInsts]>,
  Legal<[v2s16, v2s16], [PackedInsts]>,
  SplitLanes<[VectorOf<s16>, VectorOf<s16>], 2, [PackedInsts]>,
  Do<[VectorOf<s16>], (self $a, (resized $by, $a, G_ZEXT)), [PackedInsts]>,
  Scalarize<>,
  Do<[s16], (self $a, (resized $by, s16, G_ZEXT)), [Has16BitInsts]>,
  Do<[Any, Except<s32>], (self $a, (resized $by, s32, G_ZEXT))>,
  PadToDwords<extension>,
  Do<[], in_limbs>,
]>;
def legal_shl : ShiftRules<G_SHL, G_ANYEXT, (shifted_up $a, $by)>;
def legal_lshr : ShiftRules<G_LSHR, G_ZEXT, (shifted_down $a, $by, 0)>;
def legal_ashr : ShiftRules<G_ASHR, G_SEXT, (shifted_down $a, $by, 1)>;

// A shift has overflowed if shifting back gives another value.
def legal_ushlsat : Legalize<[G_USHLSAT], [
  Scalarize<>,
  Do<[], (do (set $shifted, (G_SHL $a, $by)), (G_SELECT (G_ICMP int_ne, $a, (G_LSHR $shifted, $by)), -1, $shifted))>,
]>;
def legal_sshlsat : Legalize<[G_SSHLSAT], [
  Scalarize<>,
  Do<[], (do (set $shifted, (G_SHL $a, $by)),
             (G_SELECT (G_ICMP int_ne, $a, (G_ASHR $shifted, $by)), (G_XOR (SIGN_FILL $a), (MOST_POSITIVE $a)),
                       $shifted))>,
]>;

//===-- Funnel shifts -------------------------------------------------------===//

def legal_rotr : Lower<(G_ROTR $a, $by), (G_FSHR $a, $a, $by)>;
def legal_rotl : Legalize<[G_ROTL], [
  Do<[s32, s32], (G_FSHR $a, $a, (G_SUB 0, $by)), when = [(no (is_constant $by))]>,
  Do<[], (G_FSHL $a, $a, $by)>,
]>;

defvar constant_turn = (set $turn, (constant_modulo $by, (element_width $dst)));

// `shifted` has the amount, modulo the width, in $turn. Its two shifts never reach the width.
class FunnelRows<dag shifted> {
  list<Row> Rows = [
    Do<[Either<[s16, v2s16]>], !con((do (set $turn, (G_AND (resized $by, $dst, G_ZEXT), 15))), (do shifted)),
       [PackedInsts]>,
    SplitLanes<[VectorOf<s16>], 2, [PackedInsts]>,
    Scalarize<>,
    Do<[OddWidth, Above<32>], (do (set $turn, (low_word (G_UREM $by, (width $dst)))), shifted)>,
    Do<[OddWidth], (do (set $turn, (G_UREM (resized $by, s32, G_ZEXT), (width $dst))), shifted)>,
    Do<[], (do (set $turn, (G_AND (resized $by, s32, G_ZEXT), (TOP_BIT $dst))), shifted)>,
  ];
}

def legal_fshr : Legalize<[G_FSHR], !listconcat([
  Legal<[s32, s32]>,
  Do<[s32], (G_FSHR $high, $low, (resized $by, s32, G_ZEXT))>,
  Do<[], (is $low), when = [constant_turn, (equal $turn, 0)]>,
  Do<[s64], (joined s64, (G_FSHR (high_word $low), (low_word $low), $turn),
                         (G_FSHR (low_word $high), (high_word $low), $turn)), when = [constant_turn, (less $turn, 32)]>,
  Do<[s64], (joined s64, (G_FSHR (low_word $high), (high_word $low), (minus $turn, 32)),
                         (G_FSHR (high_word $high), (low_word $high), (minus $turn, 32))), when = [constant_turn]>,
  Do<[], (G_OR (G_SHL $high, (minus (element_width $dst), $turn)), (G_LSHR $low, $turn)), when = [constant_turn]>,
], FunnelRows<(G_OR (G_SHL (G_SHL $high, 1), (G_SUB (TOP_BIT $dst), $turn)), (G_LSHR $low, $turn))>.Rows)>;

def legal_fshl : Legalize<[G_FSHL], !listconcat([
  Do<[], (is $high), when = [constant_turn, (equal $turn, 0)]>,
  Do<[], (G_FSHR $high, $low, (minus (element_width $dst), $turn)), when = [constant_turn]>,
  // Right by 1 and then by 31 - n.
  Do<[s32], (G_FSHR (G_LSHR $high, 1), (G_FSHR $high, $low, 1), (G_NOT (resized $by, s32, G_ZEXT)))>,
], FunnelRows<(G_OR (G_SHL $high, $turn), (G_LSHR (G_LSHR $low, 1), (G_SUB (TOP_BIT $dst), $turn)))>.Rows)>;

def legal_alignbyte : Legalize<[amdgcn_alignbyte], [Legal<[s32]>]>;
