// Compares and selects.

class CompareSelects<Comparison test, string name, string letter> : Selects<[G_ICMP], [
  Rewrite<(Sgpr32 (G_ICMP test, Size<32>:$a, $b)),
          (do (!cast<Opcode>("S_CMP_"#!subst("NE", "LG", name)#"_"#letter#"32") $a, $b), (COPY SCC))>,
  Rewrite<(Mask (G_ICMP test, Size<32>:$a, $b)), (!cast<Opcode>("V_CMP_"#name#"_"#letter#"32_e64") $a, $b)>,
  Rewrite<(Mask (G_ICMP test, Size<64>:$a, $b)), (!cast<Opcode>("V_CMP_"#name#"_"#letter#"64_e64") $a, $b)>,
  Rewrite<(Mask (G_ICMP test, s16:$a, $b)), (!cast<Opcode>("V_CMP_"#name#"_"#letter#"16") $a, $b)>,
]>;

foreach name = ["EQ", "NE"] in {
  defvar test = !cast<Comparison>("int_"#!tolower(name));
  // A compare of halves needs no mask.
  def v_icmp_#!tolower(name)#_low_half : Select<
    (Mask (G_ICMP test, (once (Vgpr32 (G_AND Vgpr32:$a, 0xffff))), (imm $n))),
    (!cast<Opcode>("V_CMP_"#name#"_U16") (s16 (G_TRUNC $a)), $n), [(within $n, 0, 64)], [OwnBackEnd]>;
  def select_icmp_#!tolower(name) : CompareSelects<test, name, "U">;
  def s_icmp_#!tolower(name)#_64 : Select<(Sgpr32 (G_ICMP test, Size<64>:$a, $b)),
                                          (do (!cast<Opcode>("S_CMP_"#!subst("NE", "LG", name)#"_U64") $a, $b),
                                              (COPY SCC))>;
}
foreach sign = both_signs in
  foreach name = ["LT", "GT", "LE", "GE"] in {
    defvar test = sign.Lower#!tolower(name);
    def select_icmp_#test : CompareSelects<!cast<Comparison>("int_"#test), name, sign.MachineLetter>;
  }

// The modifiers and the register of a source of V_CNDMASK_B32, which can change a float's sign.
def SignedChoice : Fragment<[
  Case<(Vgpr32 (G_FNEG (G_FABS $x))), (yield (bit_or mod_neg, mod_abs), $x)>,
  Case<(Vgpr32 (G_FNEG $x)), (yield mod_neg, $x)>,
  Case<(Vgpr32 (G_FABS $x)), (yield mod_abs, $x)>,
  Case<(is $x), (yield 0, $x)>,
]>;

def select_select : Selects<[G_SELECT], [
  Do<[S<SizeUpTo<32>>], (do (set SCC, (COPY $condition)), (S_CSELECT_B32 $a, $b))>,
  Do<[ScalarPair], (do (set SCC, (COPY $condition)), (S_CSELECT_B64 $a, $b))>,
  Do<[Vgpr16, Mask], (V_CNDMASK_B16_t16_e64 $b, $a, $condition)>,
  Rewrite<(V<SizeUpTo<32>> (G_SELECT Mask:$condition, (SignedChoice $a_mods, $a), (SignedChoice $b_mods, $b))),
          (V_CNDMASK_B32_e64 $b_mods, $b, $a_mods, $a, $condition)>,
]>;
