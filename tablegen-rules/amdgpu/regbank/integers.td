// Integer instructions. The scalar unit has no 16-bit forms, and the vector unit few 64-bit ones.

class WidenOnScalar<Opcode extension> : DoOnScalar<[s16], (widen 0, s32, extension)>;

// The elements of a v2s16, each in an s32.
def AS_WORD : Macro<(ins $x), (s32 (G_BITCAST $x))>;
def ANY_ELEMENTS : Macro<(ins $x), (do (set $word, (AS_WORD $x)), (yield $word, (G_LSHR $word, 16)))>;
def UNSIGNED_ELEMENTS
    : Macro<(ins $x), (do (set $word, (AS_WORD $x)), (yield (G_AND $word, 0xffff), (G_LSHR $word, 16)))>;
def SIGNED_ELEMENTS
    : Macro<(ins $x), (do (set $word, (AS_WORD $x)), (yield (G_SEXT_INREG $word, 16), (G_ASHR $word, 16)))>;

class UnpackOnScalar<Macro first, dag second = (first $b)> : DoOnScalar<[v2s16], (do
  (set $a_low, $a_high, (first $a)),
  (set $b_low, $b_high, second),
  (G_BUILD_VECTOR_TRUNC (self $a_low, $b_low), (self $a_high, $b_high)))>;

def on_scalar_with_booleans : Map<AllScalar, [], Scc>;
def in_dwords : SplitBits<[Size<64>], s32>;

//===-- Arithmetic ----------------------------------------------------------===//

foreach name = ["ADD", "SUB"] in
  def !tolower(name)#_banks : Banks<[!cast<Opcode>("G_"#name)], [
    WidenOnScalar<G_ANYEXT>,
    UnpackOnScalar<ANY_ELEMENTS>,
    OnScalar<>,
    OnValuWithScalars<>,
  ]>;

// Only the scalar unit keeps a carry in a word.
class CarryBanks<list<Opcode> opcodes, dag with_masks> : Banks<opcodes, [
  on_scalar_with_booleans,
  OnVector<[Any, s1]>,
  Do<[], (do (set $sum, s1:$out, with_masks), (yield $sum, (s32 (G_ZEXT $out))))>,
]>;
def carry_out_banks : CarryBanks<[G_UADDO, G_USUBO], (self $a, $b)>;
def carry_through_banks : CarryBanks<[G_UADDE, G_USUBE], (self $a, $b, (s1 (G_TRUNC $carry_in)))>;
def sadde_banks : Banks<[G_SADDE], [Use<[], signed_add_with_carry>]>;
def ssube_banks : Banks<[G_SSUBE], [Use<[], signed_subtract_with_borrow>]>;

foreach sign = both_signs in
  def sign.Lower#min_max_banks : Banks<[sign.Min, sign.Max], [
    WidenOnScalar<sign.Extend>,
    UnpackOnScalar<!if(sign.IsSigned, SIGNED_ELEMENTS, UNSIGNED_ELEMENTS)>,
    OnScalar<>,
    OnValuWithScalars<>,
  ]>;

def abs_banks : Banks<[G_ABS], [
  WidenOnScalar<G_SEXT>,
  DoOnScalar<[v2s16], (do (set $low, $high, (SIGNED_ELEMENTS $a)), (G_BUILD_VECTOR_TRUNC (G_ABS $low), (G_ABS $high)))>,
  OnScalar<>,
  Do<[], (G_SMAX $a, (G_SUB 0, $a))>,
]>;

def vector_only_integer_banks
    : Banks<[G_UADDSAT, G_USUBSAT, G_SADDSAT, G_SSUBSAT, G_BSWAP, G_AMDGPU_SMED3, G_AMDGPU_UMED3,
             G_AMDGPU_CVT_PK_I16_I32, amdgcn_mulhi_u24, amdgcn_mulhi_i24, amdgcn_ubfe, amdgcn_sbfe, amdgcn_alignbyte,
             amdgcn_bitop3], [OnVector<>]>;

def pointer_banks : Banks<[G_PTR_ADD, G_PTRMASK], [OnScalar<>, OnVector<>]>;

//===-- Products ------------------------------------------------------------===//

def mul_banks : Banks<[G_MUL], [
  WidenOnScalar<G_ANYEXT>,
  UnpackOnScalar<ANY_ELEMENTS>,
  OnScalar<>,
  Do<[s64], (multiplied $a, $b)>,
  OnValuWithScalars<>,
]>;

def mulh_banks : Banks<[G_UMULH, G_SMULH], [OnScalar<needs = [Gfx9Up]>, OnVector<>]>;

class WhereScalar<Row row> : Use<[], row> { let InState = AllScalar; }

foreach sign = both_signs in {
  defvar name = sign.MachineLetter#"64_"#sign.MachineLetter#"32";
  defvar mad = !cast<Opcode>("G_AMDGPU_MAD_"#name);
  def sign.Lower#mad_banks : Banks<[mad], [
    WhereScalar<ProductInHalves<sign.MulHigh>>,
    WhereScalar<ProductAndSumInHalves<sign.MulHigh>>,
    OnVector<>,
  ]>;
  def sign.Lower#_narrow_product_banks : Banks<[!cast<Opcode>("G_AMDGPU_S_MUL_"#name)], [
    OnScalar<>,
    Do<[], (mad (low_word $a), (low_word $b), 0)>,
  ]>;

  defvar suffix = !tolower(sign.MachineLetter)#"24";
  def mul_#suffix#_banks : Banks<[!cast<Opcode>("amdgcn_mul_"#suffix)], [OnVector<>]>;
}

//===-- Bits ----------------------------------------------------------------===//

def bitwise_banks : Banks<[G_AND, G_OR, G_XOR], [on_scalar_with_booleans, in_dwords, OnValuWithScalars<>]>;

class ShiftBanks<Opcode opcode, Opcode extension, Macro elements> : Banks<[opcode], [
  DoOnScalar<[s16], (G_TRUNC (self (resized $a, s32, extension), (resized $by, s32, G_ZEXT)))>,
  UnpackOnScalar<elements, (UNSIGNED_ELEMENTS $by)>,
  OnScalar<>,
  OnValuWithScalars<>,
]>;
def shl_banks : ShiftBanks<G_SHL, G_ANYEXT, ANY_ELEMENTS>;
def lshr_banks : ShiftBanks<G_LSHR, G_ZEXT, UNSIGNED_ELEMENTS>;
def ashr_banks : ShiftBanks<G_ASHR, G_SEXT, SIGNED_ELEMENTS>;

def fshr_banks : Banks<[G_FSHR], [OnVector<>]>;

def ctpop_banks : Banks<[G_CTPOP], [
  OnScalar<>,
  Do<[s32, s64], (G_ADD (G_CTPOP (high_word $a)), (G_CTPOP (low_word $a)))>,
  OnVector<>,
]>;

// A search that finds nothing gives -1, which loses to any other count.
class SearchInHalves<Opcode search, Macro first, Macro second> : Do<[s32, s64], (do
  (set $count, (s32 (search (second $a)))),
  (G_UMIN (search (first $a)), (G_OR $count, 32)))>;
def leading_zero_banks : Banks<[G_CTLZ_ZERO_UNDEF, G_AMDGPU_FFBH_U32], [
  OnScalar<>,
  SearchInHalves<G_AMDGPU_FFBH_U32, high_word, low_word>,
  OnVector<>,
]>;
def trailing_zero_banks : Banks<[G_CTTZ_ZERO_UNDEF, G_AMDGPU_FFBL_B32], [
  OnScalar<>,
  SearchInHalves<G_AMDGPU_FFBL_B32, low_word, high_word>,
  OnVector<>,
]>;
def sffbh_banks : Banks<[amdgcn_sffbh], [OnVector<>]>;

def bitreverse_banks : Banks<[G_BITREVERSE], [
  OnScalar<>,
  Do<[s64], (joined s64, (G_BITREVERSE (high_word $a)), (G_BITREVERSE (low_word $a)))>,
  OnVector<>,
]>;

// Only the vector unit's 32-bit extract stays as it is. Selection finds the scalar one in these shifts.
class ConstantField<dag emit> : Rewrite<(self $a, (imm $at), (imm $count)), emit,
                                        [(within $count, 1, (width $a)), (within $at, 0, (minus (width $a), $count))]>;
class FieldBanks<Opcode opcode, Opcode right_shift, dag constant_field> : Banks<[opcode], [
  WhereScalar<ConstantField<constant_field>>,
  WhereScalar<FieldByShifts<[], right_shift>>,
  OnVector<[s32]>,
  ConstantField<constant_field>,
  FieldByShifts<[], right_shift>,
]>;
def ubfx_banks : FieldBanks<G_UBFX, G_LSHR, (G_AND (G_LSHR $a, $at), (low_mask $count))>;
def sbfx_banks : FieldBanks<G_SBFX, G_ASHR, (do (set $spare, (minus (width $a), $count)),
                                                (G_ASHR (G_SHL $a, (minus $spare, $at)), $spare))>;

//===-- Conditions and extensions -------------------------------------------===//

def icmp_banks : Banks<[G_ICMP], [
  Map<AllScalar, [Any, Size<32>], Scc>,
  Map<AllScalar, [Any, Size<64>], Scc, needs = [Gfx8Up], when = [(is_equality $test)]>,
  DoOnScalar<[s1, s16], (widen 1, s32, G_SEXT), [OwnBackEnd], [(is_signed_test $test)]>,
  DoOnScalar<[s1, s16], (widen 1, s32, G_ZEXT), [OwnBackEnd]>,
  OnValuWithScalars<[s1]>,
  Do<[], (G_ZEXT (s1 (G_ICMP $test, $a, $b)))>,
]>;

def select_banks : Banks<[G_SELECT], [
  on_scalar_with_booleans,
  Do<[Any, s32], (G_SELECT (s1 (G_TRUNC $condition)), $a, $b)>,
  in_dwords,
  OnValuWithScalars<>,
]>;

def zext_banks : Banks<[G_ZEXT], [
  Rewrite<(s32 (G_ZEXT (imm $value):$a)), (is (as_unsigned $value, (width $a)))>,
  Rewrite<(s32 (G_ZEXT (G_TRUNC s32:$x):$a)), (is $x), [(known_unsigned $x, (width $a))]>,
  OnScalar<>,
  Do<[s64], (joined s64, (resized $a, s32, G_ZEXT), (s32 0))>,
  Do<[Any, Mask], (G_SELECT $a, 1, 0)>,
  Map<Always, [], VgprBits>,
]>;

def sext_banks : Banks<[G_SEXT], [
  Rewrite<(s32 (G_SEXT (imm $value))), (is $value)>,
  OnScalar<>,
  Do<[s64, s1], (do (set $word, (s32 (G_SEXT $a))), (joined s64, $word, $word))>,
  Do<[s64], (do (set $word, (resized $a, s32, G_SEXT)), (joined s64, $word, (G_ASHR $word, 31)))>,
  Do<[Any, Mask], (G_SELECT $a, -1, 0)>,
  Map<Always, [], VgprBits>,
]>;

def sext_inreg_banks : Banks<[G_SEXT_INREG], [OnScalar<>, Do<[s64], (extended $a, $count, s64, 1)>, OnVector<>]>;
