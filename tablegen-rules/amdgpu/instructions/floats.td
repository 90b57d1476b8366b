// Float instructions, and the modifiers that their sources take.

// A source, as (modifiers, value), under any negation and absolute value.
def FloatSrc : Fragment<[
  Case<(G_FNEG (G_FABS $x)), (yield (bit_or mod_neg, mod_abs), $x)>,
  Case<(G_FNEG $x), (yield mod_neg, $x)>,
  Case<(G_FABS $x), (yield mod_abs, $x)>,
  Case<(is $x), (yield 0, $x)>,
]>;

def Uncast : Fragment<[Case<(G_BITCAST $x), (is $x)>, Case<(is $x), (is $x)>]>;

// Half of a 32-bit register, as (op_sel, register).
def HalfOfWord : Fragment<[
  Case<(G_TRUNC (s32 (G_LSHR (Uncast $x), 16))), (yield mod_op_sel, $x)>,
  Case<(G_TRUNC (Uncast $x):$word), (yield 0, $x), [(matches $word, s32)]>,
  Case<(result 1, (G_UNMERGE_VALUES v2s16:$x)), (yield mod_op_sel, $x)>,
  Case<(G_UNMERGE_VALUES v2s16:$x), (yield 0, $x)>,
]>;
def SignedHalfOfWord : Fragment<[
  Case<(G_FNEG (HalfOfWord $select, $x)), (yield (bit_or mod_neg, $select), $x)>,
  Case<(HalfOfWord $select, $x), (yield $select, $x)>,
]>;

defvar negate_both = !or(mod_neg.Value, mod_neg_hi.Value);

// A packed source, as (modifiers, value), under a negation. Each half stays in its place.
def PackedNegSrc : Fragment<[
  Case<(G_FNEG $x), (yield !or(negate_both, mod_op_sel_hi.Value), $x)>,
  Case<(is $x), (yield mod_op_sel_hi, $x)>,
]>;

// The same, with either half in either place. Each modifier of the high half is one bit above that of the low.
def PackedSrc : Fragment<[
  Case<(v2s16 (G_BUILD_VECTOR (SignedHalfOfWord $low, $x), (SignedHalfOfWord $high, $x))),
       (yield (bit_or $low, (shift_left $high, 1)), $x)>,
  // The sign of a float is that of its high half.
  Case<(G_FNEG (G_BITCAST (s32 (G_FNEG (Uncast $x))))), (yield (bit_or mod_neg, mod_op_sel_hi), $x)>,
  Case<(G_BITCAST (s32 (G_FNEG (Uncast $x)))), (yield (bit_or mod_neg_hi, mod_op_sel_hi), $x)>,
  Case<(PackedNegSrc $modifiers, $x), (yield $modifiers, $x)>,
]>;

include "amdgpu/instructions/float-formats.td"
include "amdgpu/instructions/float-machine.td"
include "amdgpu/instructions/float-intrinsics.td"
include "amdgpu/instructions/float8.td"
