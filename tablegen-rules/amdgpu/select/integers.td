// Integer arithmetic and logic.

foreach name = ["AND", "OR", "XOR"] in
  def select_#!tolower(name) : Selects<[!cast<Opcode>("G_"#name)], [
    Do<[Mask], (!cast<Opcode>("S_"#name#"_MASK") $a, $b)>,
    Do<[Sgpr32], (!cast<Opcode>("S_"#name#"_B32") $a, $b)>,
    Do<[Vgpr32], (!cast<Opcode>("V_"#name#"_B32_e64") $a, $b)>,
  ]>;

def s_add : Select<(Sgpr32 (G_ADD $a, $b)), (S_ADD_I32 $a, $b)>;
def v_add : Select<(Vgpr32 (G_ADD $a, $b)), (V_ADD_U32_e64 $a, $b)>;
def v_add_with_carry : Select<(Vgpr32 (G_ADD $a, $b)), (V_ADD_CO_U32_e64 $a, $b)>;
def s_shl : Select<(Sgpr32 (G_SHL $a, $by)), (S_LSHL_B32 $a, $by)>;
def v_shl : Select<(Vgpr32 (G_SHL $a, $by)), (V_LSHLREV_B32_e64 $by, $a)>;
def s_lshr : Select<(Sgpr32 (G_LSHR $a, $by)), (S_LSHR_B32 $a, $by)>;
def v_lshr : Select<(Vgpr32 (G_LSHR $a, $by)), (V_LSHRREV_B32_e64 $by, $a)>;
def s_zext_bit : Select<(Sgpr32 (G_ZEXT Sgpr1:$a)), (S_AND_B32 $a, 1)>;
def s_less : Select<(Sgpr32 (G_ICMP int_ult, s32:$a, $b)), (do (S_CMP_LT_U32 $a, $b), (COPY SCC))>;
def v_less : Select<(Mask (G_ICMP int_ult, s32:$a, $b)), (V_CMP_LT_U32_e64 $a, $b)>;
def s_select : Select<(Sgpr32 (G_SELECT $condition, $a, $b)), (do (set SCC, (COPY $condition)), (S_CSELECT_B32 $a, $b))>;
def v_select : Select<(Vgpr32 (G_SELECT $condition, $a, $b)), (V_CNDMASK_B32_e64 $b, $a, $condition)>;
