// Negations and absolute values that no user folded, as logic on the sign bits.

// `pattern` as the logic operation `stem` with a mask: the sign bits, or for AND all others.
class SignLogic<dag pattern, string stem> {
  Opcode OnScalars = !cast<Opcode>("S_"#stem#"_B32");
  Opcode OnVectors = !cast<Opcode>("V_"#stem#"_B32_e64");
  bit Clears = !eq(stem, "AND");
  int HalfMask = !if(Clears, 0x7fff, 0x8000);
  int SingleMask = !if(Clears, 0x7fffffff, 0x80000000);
  int PairMask = !if(Clears, 0x7fff7fff, 0x80008000);
  list<Row> Rows = [
    Rewrite<(Sgpr16 pattern), (OnScalars $x, (S_MOV_B32 HalfMask))>,
    Rewrite<(Sgpr32 pattern), (OnScalars $x, (S_MOV_B32 SingleMask))>,
    Rewrite<(S<v2s16> pattern), (OnScalars $x, (S_MOV_B32 PairMask))>,
    Rewrite<(Sgpr64 pattern), (REG_SEQUENCE (LOW $x), sub0, (OnScalars (HIGH $x), SingleMask), sub1)>,
    Rewrite<(Vgpr16 pattern), (COPY (lo16 (OnVectors (S_MOV_B32 HalfMask), (s32 (G_ANYEXT $x))))), needs = [True16]>,
    Rewrite<(Vgpr16 pattern), (OnVectors (S_MOV_B32 HalfMask), $x)>,
    Rewrite<(Vgpr32 pattern), (OnVectors (S_MOV_B32 SingleMask), $x)>,
    Rewrite<(V<v2s16> pattern), (OnVectors (S_MOV_B32 PairMask), $x)>,
    Rewrite<(Vgpr64 pattern), (do (set $high, (HIGH $x)), (set $changed, (OnVectors (S_MOV_B32 SingleMask), $high)),
                                  (REG_SEQUENCE (LOW $x), sub0, $changed, sub1))>,
  ];
}

def select_negated_fabs : Selects<[G_FNEG], SignLogic<(G_FNEG (G_FABS $x)), "OR">.Rows>;
def select_fneg : Selects<[G_FNEG], SignLogic<(G_FNEG $x), "XOR">.Rows>;
def select_fabs : Selects<[G_FABS], SignLogic<(G_FABS $x), "AND">.Rows>;
