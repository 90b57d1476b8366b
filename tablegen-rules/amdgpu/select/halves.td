// Two 16-bit halves in one register.

// A dword whose high half is the value.
def FromHighHalf : Fragment<[
  Case<(once (G_LSHR s32:$x, 16)), (is $x)>,
  Case<(G_TRUNC (once (G_LSHR s32:$x, 16))), (is $x)>,
]>;
def ConstantHalf : Fragment<[
  Case<(imm $n), (is $n)>,
  Case<(G_ANYEXT (imm $n)), (is $n)>,
  Case<(G_ZEXT s16:$x), (is $n), [(matches $x, (imm $n))]>,
  Case<(G_SEXT (imm $n)), (is $n)>,
]>;
def halves_as_number : Macro<(ins $low, $high),
  (as_signed (bit_or (as_unsigned $low, 16), (shift_left $high, 16)), 32)>;

// A half in a register of its own.
def OwnHalf : Fragment<[
  Case<(is Vgpr16:$x), (is $x)>,
  Case<(G_ANYEXT Vgpr16:$x), (is $x)>,
  Case<(is Vgpr32:$x), (vgpr_16 (COPY (lo16 $x)))>,
  Case<(is $x), (vgpr_16 (COPY $x))>,
]>;

def select_halves : Selects<[G_BUILD_VECTOR, G_BUILD_VECTOR_TRUNC, G_MERGE_VALUES], [
  Rewrite<(S<Size<32>> (self (ConstantHalf $low), (ConstantHalf $high))), (S_MOV_B32 (halves_as_number $low, $high))>,
  Rewrite<(In<[vgpr, agpr], Size<32>> (self (ConstantHalf $low), (ConstantHalf $high))),
          (V_MOV_B32_e32 (halves_as_number $low, $high))>,
  Rewrite<(V<Size<32>> (self (OwnHalf $low), (OwnHalf $high))), (REG_SEQUENCE $low, lo16, $high, hi16),
          needs = [True16]>,
  Rewrite<(Size<32> (self $low, (G_IMPLICIT_DEF))), (COPY $low)>,

  Rewrite<(S<Size<32>> (self (FromHighHalf $low), 0)), (S_LSHR_B32 $low, 16)>,
  Rewrite<(S<Size<32>> (self (FromHighHalf $low), (FromHighHalf $high))), (S_PACK_HH_B32_B16 $low, $high)>,
  Rewrite<(S<Size<32>> (self $low, (FromHighHalf $high))), (S_PACK_LH_B32_B16 $low, $high)>,
  Rewrite<(S<Size<32>> (self (FromHighHalf $low), $high)), (S_PACK_HL_B32_B16 $low, $high)>,
  Rewrite<(S<Size<32>> (self $low, $high)), (S_PACK_LL_B32_B16 $low, $high)>,
  Rewrite<(S<Size<32>> (self $low, $high)), (S_OR_B32 (S_LSHL_B32 $high, 16), (S_AND_B32 $low, 0xffff))>,

  Rewrite<(Size<32> (self (FromHighHalf $low), 0)), (V_LSHRREV_B32_e64 16, $low)>,
  Rewrite<(Size<32> (self $low, 0)), (V_AND_B32_e32 0xffff, $low)>,
  Rewrite<(Size<32> (self 0, $high)), (V_LSHLREV_B32_e64 16, $high)>,
  Rewrite<(Size<32> (self (G_IMPLICIT_DEF), $high)), (V_LSHLREV_B32_e64 16, $high)>,
  Rewrite<(Size<32> (self (FromHighHalf $low), (FromHighHalf $high))),
          (V_PERM_B32_e64 $high, $low, (S_MOV_B32 0x07060302))>,
  Rewrite<(Size<32> (self $low, (FromHighHalf $high))), (V_BFI_B32_e64 (S_MOV_B32 0xffff), $low, $high)>,
  Rewrite<(Size<32> (self (FromHighHalf $low), $high)), (V_PERM_B32_e64 $high, $low, (S_MOV_B32 0x05040302))>,
  Rewrite<(Size<32> (self $low, $high)), (V_PERM_B32_e64 $high, $low, (S_MOV_B32 0x05040100))>,
  Rewrite<(Size<32> (self $low, $high)), (V_OR_B32_e64 (V_LSHLREV_B32_e64 16, $high), (V_AND_B32_e32 0xffff, $low))>,
]>;

def select_split_halves : Selects<[G_UNMERGE_VALUES], [
  Do<[Vgpr16, V<Size<32>>], (copy_parts $a), needs = [True16]>,
  Do<[s16], (unmerge_by_slices $a)>,
]>;

def select_trunc_pair : Selects<[G_TRUNC], [
  Do<[v2s16, v2s32], (G_BUILD_VECTOR_TRUNC (LOW $a), (HIGH $a))>,
]>;
