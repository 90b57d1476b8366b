// Sums of differences, dot products, and the other intrinsics on bytes. Only the vector unit has them.

multiclass OnLanes<list<Row> rows, Opcode intrinsic = !cast<Opcode>("amdgcn_"#NAME)> {
  def legal_#NAME : Legalize<[intrinsic], [Legal<>]>;
  def NAME#_banks : Banks<[intrinsic], [OnVector<>]>;
  def select_#NAME : Selects<[intrinsic], rows>;
}

foreach name = ["sad_u8", "sad_hi_u8", "sad_u16", "msad_u8", "qsad_pk_u16_u8", "mqsad_pk_u16_u8", "mqsad_u32_u8",
                "ashr_pk_i8_i32", "ashr_pk_u8_i32"] in
  defm name#"" : OnLanes<[Do<[], (!cast<Opcode>("V_"#!toupper(name)#"_e64") $a, $b, $c)>]>;
defm perm : OnLanes<[Do<[], (V_PERM_B32_e64 $a, $b, $c)>]>;
defm lerp : OnLanes<[Do<[], (V_LERP_U8_e64 $a, $b, $c)>]>;
defm prng_b32 : OnLanes<[Do<[], (V_PRNG_B32_e64 $a)>]>;

// An i1 immediate is 0 or -1. For packed integers, the modifier that negates a float says "signed".
def flag_bit : Macro<(ins $flag), (bit_and $flag, 1)>;
def sign_modifiers : Macro<(ins $is_signed), (bit_or mod_op_sel_hi, (flag_bit $is_signed))>;

class DotOfIntegers<string name, dag a_signed = (is 0), dag b_signed = a_signed, Opcode dot = !cast<Opcode>(name)>
    : Do<[], (dot (sign_modifiers a_signed), $a, (sign_modifiers b_signed), $b, mod_op_sel_hi, $c, (flag_bit $clamp))>;

defm sdot2 : OnLanes<[DotOfIntegers<"V_DOT2_I32_I16">]>;
defm udot2 : OnLanes<[DotOfIntegers<"V_DOT2_U32_U16">]>;
foreach count = [4, 8] in {
  defvar element = !div(32, count);
  defvar mixed = "V_DOT"#count#"_I32_IU"#element;
  defm sdot#count : OnLanes<[DotOfIntegers<"V_DOT"#count#"_I32_I"#element>, DotOfIntegers<mixed, (is 1)>]>;
  defm udot#count : OnLanes<[DotOfIntegers<"V_DOT"#count#"_U32_U"#element>]>;
  defm sudot#count : OnLanes<[DotOfIntegers<mixed, (is $a_signed), (is $b_signed)>]>;
}

def NegatedSum : Fragment<[
  Case<(G_FNEG $x), (yield (bit_or mod_neg, mod_op_sel_hi), $x)>,
  Case<(is $x), (yield mod_op_sel_hi, $x)>,
]>;
class DotOfHalves<Opcode dot> : Rewrite<
  (self (PackedNegSrc $a_mods, $a), (PackedNegSrc $b_mods, $b), (NegatedSum $c_mods, $c), $clamp),
  (dot $a_mods, $a, $b_mods, $b, $c_mods, $c, (flag_bit $clamp))>;

defm fdot2 : OnLanes<[DotOfHalves<V_DOT2_F32_F16>]>;
defm fdot2_f32_bf16 : OnLanes<[DotOfHalves<V_DOT2_F32_BF16>]>;
defm fdot2c_f32_bf16 : OnLanes<[Rewrite<(self $a, $b, $c, 0), (V_DOT2C_F32_BF16_e32 $a, $b, $c)>]>;
defm fdot2_f16_f16 : OnLanes<[Do<[], (V_DOT2_F16_F16 $a, $b, $c)>]>;
defm fdot2_bf16_bf16 : OnLanes<[Do<[], (V_DOT2_BF16_BF16 $a, $b, $c)>]>;
foreach pair = fp8_pairs in
  defm dot4_f32_#pair : OnLanes<[Do<[], (!cast<Opcode>("V_DOT4_F32_"#!toupper(pair)) $a, $b, mod_op_sel_hi, $c)>]>;
