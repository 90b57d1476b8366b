// Extensions and pointer masks.

def WITH_UNDEFINED_HIGH : Macro<(ins $x), (sreg_64 (REG_SEQUENCE $x, sub0, (sreg_32 (IMPLICIT_DEF)), sub1))>;
def ScalarUpTo32 : S<SizeUpTo<32>>;
def VectorUpTo32 : V<SizeUpTo<32>>;

// Before gfx10, these instructions clear the high half of their register.
class ClearsHighHalf<Opcode opcode, dag emit>
    : Rewrite<(Vgpr32 (G_ZEXT (once (Vgpr16 (opcode $a, $b))))), emit, needs = [BeforeGfx10]>;

def select_zext : Selects<[G_ZEXT], [
  Rewrite<(Vgpr32 (G_ZEXT (once (Vgpr16 (G_ADD $a, (imm $value)))))), (V_SUB_U16_e64 $a, (minus 0, $value)),
          [(within $value, -64, -17)], [BeforeGfx10]>,
  ClearsHighHalf<G_ADD, (V_ADD_U16_e64 $a, $b)>,
  ClearsHighHalf<G_SUB, (V_SUB_U16_e64 $a, $b)>,
  ClearsHighHalf<G_MUL, (V_MUL_LO_U16_e64 $a, $b)>,
  ClearsHighHalf<G_SHL, (V_LSHLREV_B16_e64 $b, $a)>,
  ClearsHighHalf<G_LSHR, (V_LSHRREV_B16_e64 $b, $a)>,
  ClearsHighHalf<G_ASHR, (V_ASHRREV_I16_e64 $b, $a)>,
  Do<[Sgpr32, Sgpr16], (S_AND_B32 (S_MOV_B32 0xffff), $a)>,
  Do<[ScalarUpTo32, InSgpr], (S_AND_B32 $a, (low_mask (width $a)))>,
  Do<[Sgpr64, Sgpr32], (REG_SEQUENCE $a, sub0, (S_MOV_B32 0), sub1)>,
  Do<[Sgpr64, InSgpr], (S_BFE_U64 (WITH_UNDEFINED_HIGH $a), (FIELD_OPERAND 0, (width $a)))>,
  Do<[Vgpr32, Vgpr16], (REG_SEQUENCE $a, lo16, (V_MOV_B16_t16_e64 0), hi16)>,
  Do<[Vgpr16, NoMask], (G_TRUNC (s32 (G_ZEXT $a))), [True16]>,
  Do<[Vgpr32, Vgpr16], (V_AND_B32_e64 (S_MOV_B32 0xffff), $a)>,
  Do<[VectorUpTo32, InVgpr], (V_AND_B32_e32 (low_mask (width $a)), $a)>,
  Do<[Vgpr64, Vgpr32], (REG_SEQUENCE $a, sub0, (V_MOV_B32_e32 0), sub1)>,
  Do<[Vgpr64, Vgpr16], (G_ZEXT (s32 (G_ZEXT $a)))>,
]>;

class ScalarSignExtension<dag count> {
  list<Row> Rows = [
    Do<[Sgpr32], (S_SEXT_I32_I8 $a), when = [(equal count, 8)]>,
    Do<[Sgpr32], (S_SEXT_I32_I16 $a), when = [(equal count, 16)]>,
    Do<[ScalarUpTo32], (S_BFE_I32 $a, (FIELD_OPERAND 0, count))>,
  ];
}

def select_sext : Selects<[G_SEXT], ScalarSignExtension<(width $a)>.Rows # [
  Do<[Sgpr64, Sgpr32], (REG_SEQUENCE $a, sub0, (S_ASHR_I32 $a, 31), sub1)>,
  Do<[Sgpr64, InSgpr], (S_BFE_I64 (WITH_UNDEFINED_HIGH $a), (FIELD_OPERAND 0, (width $a)))>,
  Do<[Vgpr32, Vgpr16], (V_BFE_I32_e64 (s32 (G_ANYEXT $a)), 0, 16), [True16]>,
  Do<[Vgpr16, NoMask], (G_TRUNC (s32 (G_SEXT $a))), [True16]>,
  Do<[VectorUpTo32, InVgpr], (V_BFE_I32_e64 $a, 0, (width $a))>,
  Do<[Vgpr64, Vgpr32], (REG_SEQUENCE $a, sub0, (V_ASHRREV_I32_e64 31, $a), sub1)>,
]>;

def s_signed_field_of_shift : Select<(Sgpr32 (G_SEXT_INREG (once (G_LSHR $a, (imm $at))), $count)),
                                     (S_BFE_I32 $a, (FIELD_OPERAND $at, $count)),
                                     [(within $at, 0, (minus 32, $count))]>;

def select_sext_inreg : Selects<[G_SEXT_INREG], ScalarSignExtension<(is $count)>.Rows # [
  Do<[Sgpr64], (S_BFE_I64 $a, (FIELD_OPERAND 0, $count))>,
  Rewrite<(Vgpr32 (G_SEXT_INREG (once (Vgpr32 (G_LSHR $a, (imm $at)))), $count)), (V_BFE_I32_e64 $a, $at, $count),
          [(within $at, 0, (minus 32, $count))]>,
  Do<[Vgpr32], (V_BFE_I32_e64 $a, 0, $count)>,
]>;

// A half of the mask that is all ones leaves that half of the pointer alone.
class MaskOneHalf<Kind kind, Opcode and_words> {
  list<Row> Rows = [
    Rewrite<(kind (G_PTRMASK $base, (imm $mask))),
            (REG_SEQUENCE (and_words (LOW $base), (as_signed $mask, 32)), sub0, (HIGH $base), sub1),
            [(equal (shift_right $mask, 32), -1)]>,
    Rewrite<(kind (G_PTRMASK $base, (imm $mask))),
            (REG_SEQUENCE (LOW $base), sub0, (and_words (HIGH $base), (shift_right $mask, 32)), sub1),
            [(equal (as_signed $mask, 32), -1)]>,
  ];
}

def select_ptrmask : Selects<[G_PTRMASK], !listconcat(
  [Rewrite<(G_PTRMASK $base, -1), (COPY $base)>],
  MaskOneHalf<ScalarPair, S_AND_B32>.Rows,
  MaskOneHalf<VectorPair, V_AND_B32_e64>.Rows, [
  Do<[ScalarWord], (S_AND_B32 $base, $keep)>,
  Do<[ScalarPair], (S_AND_B64 $base, $keep)>,
  Do<[VectorWord], (V_AND_B32_e64 $base, $keep)>,
  Do<[VectorPair], (REG_SEQUENCE (V_AND_B32_e64 (LOW $base), (LOW $keep)), sub0,
                                 (V_AND_B32_e64 (HIGH $base), (HIGH $keep)), sub1)>,
])>;
