// The instructions that can stand for one another, so that a shorter encoding may be found.

// With src0 and src1 exchanged.
def exchanged_form : Relation<0>;
// For a * b + c: with c in the result's register; with c a literal; with b a literal.
def accumulating_form : Relation<1>;
def literal_addend_form : Relation<2>;
def literal_factor_form : Relation<3>;
// With the last source in 16 bits of the instruction. Any other source of a result is in the result's register.
def signed_immediate_form : Relation<4>;
def unsigned_immediate_form : Relation<5>;
// For a load: into the high half of the register that follows its other inputs.
def high_half_form : Relation<6>;
// For an access to the LDS: two of them, with offsets in elements; with offsets in runs of 64 elements.
def paired_form : Relation<7>;
def widely_paired_form : Relation<8>;

class Link<Relation relation, string from, string to> : OtherForm<relation, !cast<Opcode>(from), !cast<Opcode>(to)>;

// Two vector operations that are each other's exchanged form, in each spelling that both have.
multiclass Mirrored<string one, string other = one> {
  foreach suffix = ["_e64", "_t16_e64", "_fake16_e64", "_nosdst_e64"] in
    if !and(!exists<Opcode>(one#suffix), !exists<Opcode>(other#suffix)) then {
      def suffix#"" : Link<exchanged_form, one#suffix, other#suffix>;
      if !ne(one, other) then
        def suffix#_back : Link<exchanged_form, other#suffix, one#suffix>;
    }
}

//===-- Vector instructions -------------------------------------------------===//

foreach stem = ["ADD_F16", "ADD_F32", "ADD_F64_pseudo", "MUL_F16", "MUL_F32", "MUL_F64_pseudo", "MUL_LEGACY_F32",
                "MIN_F16", "MIN_F32", "MIN_NUM_F64", "MAX_F16", "MAX_F32", "MAX_NUM_F64",
                "FMA_F32", "FMA_F64", "FMA_F16_gfx9", "MAD_F32", "FMAC_F16", "FMAC_F32", "FMAC_F64", "MAC_F16", "MAC_F32",
                "ADD_U16", "ADD_U32", "ADD_CO_U32", "ADDC_U32", "MUL_LO_U16", "MUL_I32_I24", "MUL_U32_U24",
                "MUL_HI_I32_I24", "MUL_HI_U32_U24", "MIN_I16", "MIN_U16", "MIN_I32", "MIN_U32", "MAX_I16", "MAX_U16",
                "MAX_I32", "MAX_U32", "AND_B32", "OR_B32", "XOR_B32", "XNOR_B32"] in
  defm exchange_#stem : Mirrored<"V_"#stem>;
foreach type = ["F16", "F32", "U16", "U32", "CO_U32"] in
  defm exchange_SUB_#type : Mirrored<"V_SUB_"#type, "V_SUBREV_"#type>;
defm exchange_SUBB : Mirrored<"V_SUBB_U32", "V_SUBBREV_U32">;

foreach kind = ["CMP", "CMPX"] in {
  foreach type = ["F16", "F32", "F64"] in {
    foreach test = ["EQ", "NEQ", "LG", "NLG", "O", "U"] in
      defm exchange_#kind#_#test#_#type : Mirrored<"V_"#kind#"_"#test#"_"#type>;
    foreach tests = [["LT", "GT"], ["LE", "GE"], ["NLT", "NGT"], ["NLE", "NGE"]] in
      defm exchange_#kind#_#tests[0]#_#type : Mirrored<"V_"#kind#"_"#tests[0]#"_"#type, "V_"#kind#"_"#tests[1]#"_"#type>;
  }
  foreach type = ["I16", "U16", "I32", "U32", "I64", "U64"] in
    foreach tests = [["EQ", "EQ"], ["NE", "NE"], ["LT", "GT"], ["LE", "GE"]] in
      defm exchange_#kind#_#tests[0]#_#type : Mirrored<"V_"#kind#"_"#tests[0]#"_"#type, "V_"#kind#"_"#tests[1]#"_"#type>;
}

def : OtherForm<accumulating_form, V_FMA_F16_gfx9_e64, V_FMAC_F16_e64>;
def : OtherForm<accumulating_form, V_FMA_F16_gfx9_fake16_e64, V_FMAC_F16_fake16_e64>;
def : OtherForm<accumulating_form, V_FMA_F16_gfx9_t16_e64, V_FMAC_F16_t16_e64>;
def : OtherForm<accumulating_form, V_FMA_F32_e64, V_FMAC_F32_e64>;
def : OtherForm<accumulating_form, V_FMA_F64_e64, V_FMAC_F64_e64>;
def : OtherForm<accumulating_form, V_MAD_F32_e64, V_MAC_F32_e64>;

def : OtherForm<literal_addend_form, V_FMA_F32_e64, V_FMAAK_F32>;
def : OtherForm<literal_factor_form, V_FMA_F32_e64, V_FMAMK_F32>;
def : OtherForm<literal_addend_form, V_MAD_F32_e64, V_MADAK_F32>;
def : OtherForm<literal_factor_form, V_MAD_F32_e64, V_MADMK_F32>;

//===-- Scalar instructions -------------------------------------------------===//

def : OtherForm<signed_immediate_form, S_MOV_B32, S_MOVK_I32>;
def : OtherForm<signed_immediate_form, S_ADD_I32, S_ADDK_I32>;
def : OtherForm<signed_immediate_form, S_MUL_I32, S_MULK_I32>;
def : OtherForm<exchanged_form, S_ADD_I32, S_ADD_I32>;
def : OtherForm<exchanged_form, S_MUL_I32, S_MUL_I32>;

foreach tests = [["EQ", "EQ"], ["LG", "LG"], ["LT", "GT"], ["GT", "LT"], ["LE", "GE"], ["GE", "LE"]] in {
  defvar compare = "S_CMP_"#tests[0];
  defvar short = "S_CMPK_"#tests[0];
  foreach type = ["_I32", "_U32"] in
    def : Link<exchanged_form, compare#type, "S_CMP_"#tests[1]#type>;
  def : Link<signed_immediate_form, compare#"_I32", short#"_I32">;
  def : Link<unsigned_immediate_form, compare#"_U32", short#"_U32">;
}
// Equality knows no sign.
def : OtherForm<signed_immediate_form, S_CMP_EQ_U32, S_CMPK_EQ_I32>;
def : OtherForm<signed_immediate_form, S_CMP_LG_U32, S_CMPK_LG_I32>;
