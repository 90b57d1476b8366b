// The 8-bit float conversions, through all three stages.

// In the first source's modifiers: write the high half of the result.
def mod_dst_op_sel : Constant<8>;
def sdwa_low_word : Constant<4>;

class Float8Op<string before, string format, string after> { Opcode Op = !cast<Opcode>(before#format#after); }

foreach format = ["FP8", "BF8"] in {
  defvar lower = !tolower(format);
  defvar unpack = Float8Op<"amdgcn_cvt_f32_", lower, "">.Op;
  defvar unpack_pair = Float8Op<"amdgcn_cvt_pk_f32_", lower, "">.Op;
  defvar pack_pair = Float8Op<"amdgcn_cvt_pk_", lower, "_f32">.Op;
  defvar pack_randomly = Float8Op<"amdgcn_cvt_sr_", lower, "_f32">.Op;

  def legal_#lower : Legalize<[unpack, unpack_pair, pack_pair, pack_randomly], [Legal<>]>;
  def lower#_banks : Banks<[unpack, unpack_pair, pack_pair, pack_randomly], [OnVector<>]>;

  def select_from_#lower : Selects<[unpack], !foreach(form, ["_sdwa", "_OP_SEL_e64"],
    Do<[], (Float8Op<"V_CVT_F32_", format, form>.Op $a, (bit_and $byte, 3))>)>;

  def select_pair_from_#lower : Selects<[unpack_pair], [
    Do<[], (Float8Op<"V_CVT_PK_F32_", format, "_sdwa">.Op $a, (plus sdwa_low_word, (bit_and $is_high, 1)))>,
    Do<[], (Float8Op<"V_CVT_PK_F32_", format, "_fake16_e64">.Op (times (bit_and $is_high, 1), mod_op_sel), $a)>,
  ]>;

  def select_pair_to_#lower : Selects<[pack_pair], !foreach(form, ["_F32_e64", "_F32_fake16_e64"],
    Do<[], (Float8Op<"V_CVT_PK_", format, form>.Op (times (bit_and $is_high, 1), mod_dst_op_sel), $a, 0, $b, $old)>)>;

  // gfx9 has the two bits of the byte's number in the modifiers of two sources.
  def select_random_to_#lower : Selects<[pack_randomly], [
    Do<[], (Float8Op<"V_CVT_SR_", format, "_F32_e64">.Op (shift_left (bit_and $byte, 2), 2), $a, 0, $seed,
                                                         (shift_left (bit_and $byte, 1), 2), $old)>,
    Do<[], (Float8Op<"V_CVT_SR_", format, "_F32_gfx12_e64">.Op $a, $seed, $old, (bit_and $byte, 3))>,
  ]>;
}
