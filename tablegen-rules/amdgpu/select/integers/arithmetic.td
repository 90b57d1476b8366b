// Sums, products, minimum and maximum.

def ScalarWord : S<Size<32>>;
def VectorWord : V<Size<32>>;
def ScalarPair : S<Size<64>>;
def VectorPair : V<Size<64>>;

// The modifiers and the register of a source of a packed instruction.
def PackedInteger : Fragment<[
  Case<(G_BUILD_VECTOR (HalfOfWord $low, $x), (HalfOfWord $high, $x)),
       (yield (bit_or $low, (shift_left $high, 1)), $x)>,
  Case<(is $x), (yield mod_op_sel_hi, $x)>,
]>;

class PackedRow<Opcode opcode, int clamp = 0>
    : Rewrite<(V<v2s16> (self (PackedInteger $a_mods, $a), (PackedInteger $b_mods, $b))),
              (opcode $a_mods, $a, $b_mods, $b, clamp)>;

// The operands of an instruction of the vector unit that nothing else uses, and that its user can do as well.
class Inner<Opcode opcode, Kind kind = Vgpr32> : Fragment<[Case<(once (kind (opcode $a, $b))), (yield $a, $b)>]>;
def InnerAdd : Inner<G_ADD>;
def InnerShl : Inner<G_SHL>;
def InnerAnd : Inner<G_AND>;
def InnerOr : Inner<G_OR>;
def InnerXor : Inner<G_XOR>;

//===-- Products ------------------------------------------------------------===//

foreach sign = both_signs in {
  defvar letter = sign.MachineLetter;
  defvar fits = !if(sign.IsSigned, known_signed, known_unsigned);
  defvar mul24 = !cast<Opcode>("amdgcn_mul_"#!tolower(letter)#"24");
  defvar low24 = !cast<Opcode>("V_MUL_"#letter#"32_"#letter#"24_e64");
  defvar high24 = !cast<Opcode>("V_MUL_HI_"#letter#"32_"#letter#"24_e64");

  // The factors of a product that the 24-bit multiplier, which is four times as fast, can compute.
  def Product24#letter : Fragment<[
    Case<(Vgpr32 (G_MUL $a, $b)), (yield $a, $b), [(fits $a, 24), (fits $b, 24)], [Optimizing]>,
    Case<(Vgpr32 (mul24 $a, $b)), (yield $a, $b)>,
  ]>;
  defvar product24 = !cast<Fragment>("Product24"#letter);
  defvar mad24 = !cast<Opcode>("V_MAD_"#letter#"32_"#letter#"24_e64");
  def v_mad_#sign.Lower#"24" : Select<(Vgpr32 (G_ADD (once (product24 $a, $b)), $c)), (mad24 $a, $b, $c)>;
  def v_offset_#sign.Lower#"24" : Select<(VectorWord (G_PTR_ADD $c, (once (product24 $a, $b)))), (mad24 $a, $b, $c)>;
  def v_mul_#sign.Lower#"24"
      : Select<(Vgpr32 (G_MUL $a, $b)), (low24 $a, $b), [(fits $a, 24), (fits $b, 24)], [Optimizing]>;
  def select_mul_#sign.Lower#"24" : Selects<[mul24], [
    Do<[Vgpr32], (low24 $a, $b)>,
    Do<[Vgpr64], (REG_SEQUENCE (low24 $a, $b), sub0, (high24 $a, $b), sub1)>,
  ]>;
  def select_mulhi_#sign.Lower#"24"
      : Selects<[!cast<Opcode>("amdgcn_mulhi_"#!tolower(letter)#"24")], [Do<[Vgpr32], (high24 $a, $b)>]>;

  def select_#sign.Lower#mulh : Selects<[sign.MulHigh], [
    Do<[Sgpr32], (!cast<Opcode>("S_MUL_HI_"#letter#"32") $a, $b)>,
    Do<[Vgpr32], (high24 $a, $b), [Optimizing], [(fits $a, 24), (fits $b, 24)]>,
    Do<[Vgpr32], (!cast<Opcode>("V_MUL_HI_"#letter#"32_e64") $a, $b)>,
  ]>;

  defvar wide = letter#"64_"#letter#"32";
  def select_#sign.Lower#mad
      : Selects<[!cast<Opcode>("G_AMDGPU_MAD_"#wide)], [Do<[Vgpr64], (!cast<Opcode>("V_MAD_"#wide) $a, $b, $c)>]>;
  // Where a 64-bit product is legal, it becomes this instruction only once it is known to be divergent.
  def add_to_#sign.Lower#mad
      : Select<(Vgpr64 (G_ADD (once (InVgpr (!cast<Opcode>("G_AMDGPU_MAD_"#wide) $a, $b, 0))), $c)),
               (!cast<Opcode>("V_MAD_"#wide) $a, $b, $c), needs = [OwnBackEnd]>;
  def select_#sign.Lower#_narrow_product : Selects<[!cast<Opcode>("G_AMDGPU_S_MUL_"#wide)], [
    Do<[Sgpr64], (!cast<Opcode>("S_MUL_"#wide#"_PSEUDO") $a, $b)>,
  ]>;
}

def select_mul : Selects<[G_MUL], [
  Do<[Sgpr32], (S_MUL_I32 $a, $b)>,
  Do<[Sgpr64], (S_MUL_U64 $a, $b)>,
  Do<[Vgpr32], (V_MUL_LO_U32_e64 $a, $b)>,
  Do<[Vgpr16], (V_MUL_LO_U16 $a, $b)>,
  PackedRow<V_PK_MUL_LO_U16>,
]>;

//===-- Sums ----------------------------------------------------------------===//

def S_ADD_PAIR : Macro<(ins $a, $b), (do
  (set $a_low, (LOW $a)), (set $b_low, (LOW $b)), (set $a_high, (HIGH $a)), (set $b_high, (HIGH $b)),
  (set $low, (live (S_ADD_U32 $a_low, $b_low))),
  (REG_SEQUENCE $low, sub0, (S_ADDC_U32 $a_high, $b_high), sub1))>;

// Each half of a constant fits its instruction as a literal.
def S_ADD_CONSTANT_PAIR : Macro<(ins $a, $n), (do
  (set $a_low, (LOW $a)), (set $a_high, (HIGH $a)),
  (set $low, (live (S_ADD_U32 $a_low, (as_signed $n, 32)))),
  (REG_SEQUENCE $low, sub0, (S_ADDC_U32 $a_high, (shift_right $n, 32)), sub1))>;

let Module = "isel::select::sequences" in
def end_carries : Action<nothing_t, (ins reg_t:$sum),
    "marks the carry into $sum as its last use, and the carry out as unused">;

class VectorPairSum<Opcode starting, Opcode carrying> : Macro<(ins $a, $b), (do
  (set $a_low, (LOW $a)), (set $b_low, (LOW $b)), (set $a_high, (HIGH $a)), (set $b_high, (HIGH $b)),
  (set $low, $carry, (starting $a_low, $b_low)),
  (set $high, LaneMaskNotExec:$unused, (carrying $a_high, $b_high, $carry)), (end_carries $high),
  (REG_SEQUENCE $low, sub0, $high, sub1))>;
def V_ADD_PAIR : VectorPairSum<V_ADD_CO_U32_e64, V_ADDC_U32_e64>;
def V_SUB_PAIR : VectorPairSum<V_SUB_CO_U32_e64, V_SUBB_U32_e64>;

foreach by = 1...4 in
  def s_lshl#by#_add
      : Select<(Sgpr32 (G_ADD (once (G_SHL $a, by)), $b)), (!cast<Opcode>("S_LSHL"#by#"_ADD_U32") $a, $b)>;

def v_mad_16 : Select<(Vgpr16 (G_ADD (once (Vgpr16 (G_MUL $a, $b))), $c)), (V_MAD_U16 $a, $b, $c)>;
def v_packed_mad
    : Select<(V<v2s16> (G_ADD (once (InVgpr (G_MUL (PackedInteger $a_mods, $a), (PackedInteger $b_mods, $b)))),
                                           (PackedInteger $c_mods, $c))),
                          (V_PK_MAD_U16 $a_mods, $a, $b_mods, $b, $c_mods, $c)>;

def select_three_operand_offset : Selects<[G_PTR_ADD], [
  Rewrite<(VectorWord (G_PTR_ADD $c, (InnerShl $a, $by))), (V_LSHL_ADD_U32_e64 $a, $by, $c)>,
  Rewrite<(VectorWord (G_PTR_ADD (once (VectorWord (G_PTR_ADD $a, $b))), $c)), (V_ADD3_U32_e64 $a, $b, $c)>,
  Rewrite<(VectorWord (G_PTR_ADD $c, (InnerAdd $a, $b))), (V_ADD3_U32_e64 $a, $b, $c)>,
]>;

// The bus carries only one of two scalar terms, and their sum costs less than a move.
def v_add_of_two_scalars : Select<(Vgpr32 (G_ADD (InnerAdd Sgpr32:$a, Vgpr32:$b), Sgpr32:$c)),
                                  (V_ADD_U32_e64 (S_ADD_I32 $a, $c), $b),
                                  [(no (is_constant $a)), (no (is_constant $c))], [BeforeGfx10, OwnBackEnd]>;

def select_three_operand_add : Selects<[G_ADD], [
  Rewrite<(Vgpr32 (G_ADD (InnerShl $a, $by), $c)), (V_LSHL_ADD_U32_e64 $a, $by, $c)>,
  Rewrite<(Vgpr32 (G_ADD (InnerAdd $a, $b), $c)), (V_ADD3_U32_e64 $a, $b, $c)>,
  // The 64-bit multiply-add is as fast as the 32-bit product alone.
  Rewrite<(Vgpr32 (G_ADD (once (Vgpr32 (G_MUL $a, $b))), $c)),
          (LOW (V_MAD_U64_U32 $a, $b, (vreg_64 (REG_SEQUENCE $c, sub0, (vgpr_32 (IMPLICIT_DEF)), sub1)))),
          needs = [Gfx9Up, Optimizing]>,
  Rewrite<(Vgpr32 (G_ADD (InnerXor $a, $b), $c)), (V_XAD_U32_e64 $a, $b, $c)>,
  Rewrite<(Vgpr32 (G_ADD (once (G_CTPOP s32:$a)), $b)), (V_BCNT_U32_B32_e64 $a, $b)>,
]>;

// An element's address in one instruction, in place of an extension, a 64-bit shift and two additions.
def ZeroExtended : Fragment<[
  Case<(G_ZEXT s32:$x), (is $x)>,
  Case<(G_MERGE_VALUES s32:$x, 0), (is $x)>,
]>;
def SignExtended : Fragment<[
  Case<(G_SEXT s32:$x), (is $x)>,
  Case<(G_MERGE_VALUES s32:$x, (G_ASHR $x, 31)), (is $x)>,
]>;
class IndexBy<Fragment extended, Opcode mad> : Rewrite<
  (VectorPair (G_PTR_ADD $base, (Vgpr64 (G_SHL (extended $index), (imm $by))))),
  (mad $index, (shift_left 1, $by), $base),
  [(within $by, 1, 30)], [Optimizing]>;

def select_scaled_index : Selects<[G_PTR_ADD], [
  Rewrite<(VectorPair (G_PTR_ADD $base, (G_SHL $index, (imm $by)))), (V_LSHL_ADD_U64_e64 $index, $by, $base),
          [(within $by, 0, 4)]>,
  IndexBy<ZeroExtended, V_MAD_U64_U32>,
  IndexBy<SignExtended, V_MAD_I64_I32>,
]>;

def s_add : Select<(Sgpr32 (G_ADD $a, $b)), (S_ADD_I32 $a, $b)>;
def s_add_offset : Select<(ScalarWord (G_PTR_ADD $a, $b)), (S_ADD_U32 $a, $b)>;

// From -17 to -64, only a constant's negation is inline.
def v_add_negative_16 : Select<(Vgpr16 (G_ADD $a, (imm $value))), (V_SUB_U16 $a, (minus 0, $value)),
                               [(within $value, -64, -17)]>;

def select_add : Selects<[G_ADD, G_PTR_ADD], [
  Rewrite<(VectorWord (self $a, NoVector:$b)), (V_ADD_U32_e64 $a, $b)>,
  Rewrite<(VectorWord (self AnyPointer:$a, $b)),
          (do (set $sum, LaneMaskNotExec:$carry, (V_ADD_CO_U32_e64 $a, $b)), $sum)>,
  Rewrite<(VectorWord (self $a, NoVector:$b)), (V_ADD_CO_U32_e64 $a, $b)>,
  Rewrite<(ScalarPair (self $a, $b)), (S_ADD_U64 $a, $b)>,
  Rewrite<(ScalarPair (self $a, (imm $n))), (S_ADD_CONSTANT_PAIR $a, $n)>,
  Rewrite<(ScalarPair (self $a, $b)), (S_ADD_PAIR $a, $b)>,
  Rewrite<(VectorPair (self $a, $b)), (V_LSHL_ADD_U64_e64 $a, 0, $b)>,
  Rewrite<(VectorPair (self $a, $b)), (V_ADD_PAIR $a, $b)>,
  Rewrite<(Vgpr16 (self $a, $b)), (V_ADD_U16 $a, $b)>,
  PackedRow<V_PK_ADD_U16>,
]>;

def select_sub : Selects<[G_SUB], [
  Do<[Sgpr32], (S_SUB_I32 $a, $b)>,
  Do<[Vgpr32], (V_SUB_U32_e64 $a, $b)>,
  Do<[Vgpr32], (V_SUB_CO_U32_e64 $a, $b)>,
  Do<[Sgpr64], (S_SUB_U64 $a, $b)>,
  Do<[Vgpr64], (V_SUB_PAIR $a, $b)>,
  Do<[Vgpr16], (V_SUB_U16 $a, $b)>,
  PackedRow<V_PK_SUB_I16>,
]>;

foreach name = ["ADD", "SUB"] in {
  defvar lower = !tolower(name);
  defvar s_starting = !cast<Opcode>("S_"#name#"_U32");
  defvar carrying = !if(!eq(name, "ADD"), "ADDC", "SUBB");
  defvar s_carrying = !cast<Opcode>("S_"#carrying#"_U32");

  def select_u#lower#o : Selects<[!cast<Opcode>("G_U"#name#"O")], [
    Do<[Vgpr32, Mask], (!cast<Opcode>("V_"#name#"_CO_U32_e64") $a, $b)>,
    Do<[Sgpr32], (yield (s_starting $a, $b), (IMPLICIT_DEF)), when = [(is_unused $carry)]>,
    Do<[Sgpr32], (yield (live (s_starting $a, $b)), (COPY SCC))>,
  ]>;
  def select_u#lower#e : Selects<[!cast<Opcode>("G_U"#name#"E")], [
    Do<[Vgpr32, Mask], (!cast<Opcode>("V_"#carrying#"_U32_e64") $a, $b, $carry_in)>,
    Do<[Sgpr32], (do (set SCC, (COPY $carry_in)), (yield (s_carrying $a, $b), (IMPLICIT_DEF))),
       when = [(is_unused $carry)]>,
    Do<[Sgpr32], (do (set SCC, (COPY $carry_in)), (yield (live (s_carrying $a, $b)), (COPY SCC)))>,
  ]>;

  def select_u#lower#sat : Selects<[!cast<Opcode>("G_U"#name#"SAT")], [
    Do<[Vgpr32], (!cast<Opcode>("V_"#name#"_U32_e64") $a, $b, 1:$clamp)>,
    Do<[Vgpr32], (!cast<Opcode>("V_"#name#"_CO_U32_e64") $a, $b, 1:$clamp), [IntClampInsts]>,
    Do<[Vgpr16], (!cast<Opcode>("V_"#name#"_U16") $a, $b, 1:$clamp)>,
    PackedRow<!cast<Opcode>("V_PK_"#name#"_U16"), 1>,
  ]>;
  def select_s#lower#sat : Selects<[!cast<Opcode>("G_S"#name#"SAT")], [
    Do<[Vgpr32], (!cast<Opcode>("V_"#name#"_I32_e64") $a, $b, 1:$clamp)>,
    Do<[Vgpr16], (!cast<Opcode>("V_"#name#"_I16") $a, $b, 1:$clamp)>,
    PackedRow<!cast<Opcode>("V_PK_"#name#"_I16"), 1>,
  ]>;
}

//===-- Minimum and maximum -------------------------------------------------===//

def s_abs_as_max : Select<(Sgpr32 (G_SMAX $x, (G_SUB 0, $x))), (S_ABS_I32 $x)>;

foreach sign = both_signs in {
  defvar letter = sign.MachineLetter;
  defvar min = sign.Min;
  defvar max = sign.Max;
  defvar median32 = !cast<Opcode>("V_MED3_"#letter#"32_e64");
  defvar median16 = !cast<Opcode>("V_MED3_"#letter#"16");

  def select_#sign.Lower#med3 : Selects<[!cast<Opcode>("G_AMDGPU_"#sign.Letter#"MED3")], [
    Do<[Vgpr32], (median32 $a, $b, $c)>,
    Do<[Vgpr16], (median16 $a, $b, $c)>,
  ]>;

  foreach name = ["MIN", "MAX"] in {
    defvar own = !if(!eq(name, "MIN"), min, max);
    defvar other = !if(!eq(name, "MIN"), max, min);
    defvar median = (own (other $a, $b), (other (own $a, $b), $c));
    def select_#sign.Lower#!tolower(name) : Selects<[own], [
      Do<[Sgpr32], (!cast<Opcode>("S_"#name#"_"#letter#"32") $a, $b)>,
      Rewrite<(Vgpr32 median), (median32 $a, $b, $c)>,
      Rewrite<(Vgpr16 median), (median16 $a, $b, $c)>,
      // A clamp between two constants, of which the instruction has room for one that is not inline.
      Rewrite<(Vgpr32 (own (once (Vgpr32 (other $x, (imm $inner_value):$inner))), (imm $outer_value):$outer)),
              (median32 $x, $inner, $outer),
              [(equal (known_outcome !if(!eq(name, "MIN"), sign.Less, sign.Greater), $inner, $outer), 1),
               (is_inline !if(!eq(name, "MIN"), (is $inner_value), (is $outer_value)), 32)]>,
      Rewrite<(Vgpr32 (own (once (Vgpr32 (own $a, $b))), $c)),
              (!cast<Opcode>("V_"#name#"3_"#letter#"32_e64") $a, $b, $c)>,
      Rewrite<(Vgpr32 (own (once (Vgpr32 (other $a, $b))), $c)),
              (!cast<Opcode>("V_"#!if(!eq(name, "MIN"), "MAXMIN_", "MINMAX_")#letter#"32_e64") $a, $b, $c)>,
      Do<[Vgpr32], (!cast<Opcode>("V_"#name#"_"#letter#"32_e64") $a, $b)>,
      Do<[Vgpr16], (!cast<Opcode>("V_"#name#"_"#letter#"16") $a, $b)>,
      PackedRow<!cast<Opcode>("V_PK_"#name#"_"#letter#"16")>,
    ]>;
  }
}

def select_saturating_pack : Select<(G_AMDGPU_CVT_PK_I16_I32 $a, $b), (V_CVT_PK_I16_I32_e64 $a, $b)>;

def select_abs : Selects<[G_ABS], [
  Do<[Sgpr32], (S_ABS_I32 $a)>,
  Do<[Vgpr32], (V_MAX_I32_e64 (V_SUB_U32_e64 0, $a), $a)>,
  Do<[Vgpr32], (V_MAX_I32_e64 (V_SUB_CO_U32_e64 0, $a), $a)>,
]>;
