// gfx950's conversions between floats and formats of 4, 6 and 8 bits, which scale by the exponent of a float, and its
// conversions that round stochastically. Each row is one intrinsic, from its operands to its opcode number.

// The wide side of a conversion: its type in MIR, its class, and how it reads an inline constant.
class WideSide<Type type, RegisterClass held, SourceType source> {
  Type Value = type;
  RegisterClass Class = held;
  SourceType Constants = source;
}
def one_f32 : WideSide<s32, vs_32, src_b32>;
def one_f16 : WideSide<s16, vs_32, src_f16>;
def one_bf16 : WideSide<s16, vs_32, src_bf16>;
def two_f32 : WideSide<v2s32, vreg_64, src_b32>;
def two_f16 : WideSide<v2s16, vs_32, src_v2f16>;
def two_bf16 : WideSide<v2s16, vs_32, src_v2bf16>;

// The instruction is named like the intrinsic, and `emitted` has its operands.
multiclass LaneConversion<Condition needs, int number, Type result, dag inputs, dag operands, dag emitted,
                          SourceType first = src_b32, list<Property> properties = [], list<string> moves = []> {
  defvar intrinsic = "amdgcn_"#NAME;
  defvar stem = "V_"#!toupper(NAME);
  def amdgcn_#NAME : Intrinsic<(outs result:$dst), inputs>;
  let Also = properties in
  def V_#!toupper(NAME)#_e64
      : FloatValu<(outs VgprTuple<!mul(result.Bits, result.Lanes)>.Class:$vdst), operands, [needs], no_traps>;
  let Moves = moves in
  def : Operation<vop3_layouts, stem, number, ____, ____, ____, sources = [first, src_b32]>;
  def legal_#NAME : Legalize<[!cast<Opcode>(intrinsic)], [Legal<>]>;
  def NAME#_banks : Banks<[!cast<Opcode>(intrinsic)], [OnVector<>]>;
  def NAME#_row : Do<[], !setdagop(emitted, !cast<Opcode>(stem#"_e64"))>;
  def select_#NAME : Selects<[!cast<Opcode>(intrinsic)], [!cast<Row>(NAME#"_row")]>;
}

// The bits of op_sel stand in the sources' modifiers. Bits 0 and 1 pick a part of the input, and 2 and 3 of the result.
def op_sel_from_bit_0 : Macro<(ins $n), (shift_left (bit_and $n, 1), 2)>;
def op_sel_from_bit_1 : Macro<(ins $n), (shift_left (bit_and $n, 2), 1)>;
def dst_op_sel_from_bit_0 : Macro<(ins $n), (shift_left (bit_and $n, 1), 3)>;
def dst_op_sel_from_bit_1 : Macro<(ins $n), (shift_left (bit_and $n, 2), 2)>;

class Selecting<list<RegisterClass> sources, dag more = (ins)> {
  dag Operands = !con(WithModifiers<sources>.Operands, more, (ins Opt:$op_sel));
}
defvar kept_result = (ins vgpr_32:$vdst_in);

//===-- From the narrow formats ---------------------------------------------===//

multiclass UnpacksByte<Condition needs, int number, Type result> {
  defm NAME : LaneConversion<needs, number, result, (ins s32:$a, s32:$scale, Imm:$byte), Selecting<[vs_32, vs_32]>.Operands,
    (ins (op_sel_from_bit_0 $byte), $a, (op_sel_from_bit_1 $byte), $scale)>;
}
multiclass UnpacksHalf<Condition needs, int number, Type result> {
  defm NAME : LaneConversion<needs, number, result, (ins s32:$a, s32:$scale, Imm:$from_high), Selecting<[vs_32, vs_32]>.Operands,
    (ins (op_sel_from_bit_0 $from_high), $a, 0, $scale)>;
}
multiclass UnpacksByteToHalf<Condition needs, int number> {
  defm NAME : LaneConversion<needs, number, v2s16, (ins v2s16:$old, s32:$a, s32:$scale, Imm:$byte, Imm:$to_high),
    Selecting<[vs_32, vs_32], kept_result>.Operands,
    (ins (bit_or (op_sel_from_bit_0 $byte), (dst_op_sel_from_bit_0 $to_high)), $a,
         (op_sel_from_bit_1 $byte), $scale, $old)>;
}

defm cvt_scalef32_f32_fp8 : UnpacksByte<Fp8CvtScaleInsts, 0x23b, s32>;
defm cvt_scalef32_f32_bf8 : UnpacksByte<Bf8CvtScaleInsts, 0x23c, s32>;
defm cvt_scalef32_f16_fp8 : UnpacksByteToHalf<Fp8CvtScaleInsts, 0x24a>;
defm cvt_scalef32_f16_bf8 : UnpacksByteToHalf<Bf8CvtScaleInsts, 0x24b>;
defm cvt_scalef32_pk_f32_fp8 : UnpacksHalf<Fp8CvtScaleInsts, 0x239, v2s32>;
defm cvt_scalef32_pk_f32_bf8 : UnpacksHalf<Bf8CvtScaleInsts, 0x23a, v2s32>;
defm cvt_scalef32_pk_f16_fp8 : UnpacksHalf<Fp8CvtScaleInsts, 0x248, v2s16>;
defm cvt_scalef32_pk_f16_bf8 : UnpacksHalf<Bf8CvtScaleInsts, 0x249, v2s16>;
defm cvt_scalef32_pk_bf16_fp8 : UnpacksHalf<Fp8CvtScaleInsts, 0x269, v2s16>;
defm cvt_scalef32_pk_bf16_bf8 : UnpacksHalf<Bf8CvtScaleInsts, 0x26a, v2s16>;
defm cvt_scalef32_pk_f32_fp4 : UnpacksByte<Fp4CvtScaleInsts, 0x23f, v2s32>;
defm cvt_scalef32_pk_f16_fp4 : UnpacksByte<Fp4CvtScaleInsts, 0x250, v2s16>;
defm cvt_scalef32_pk_bf16_fp4 : UnpacksByte<Fp4CvtScaleInsts, 0x251, v2s16>;

//===-- To the narrow formats, in a part of $old ----------------------------===//

multiclass PacksFloatsToHalf<Condition needs, int number> {
  defm NAME : LaneConversion<needs, number, v2s16, (ins v2s16:$old, s32:$a, s32:$b, s32:$scale, Imm:$to_high),
    Selecting<[vs_32, vs_32, vs_32], kept_result>.Operands,
    (ins (dst_op_sel_from_bit_0 $to_high), $a, 0, $b, 0, $scale, $old)>;
}
multiclass PacksPairToHalf<Condition needs, int number, WideSide from> {
  defm NAME : LaneConversion<needs, number, v2s16, (ins v2s16:$old, v2s16:$a, s32:$scale, Imm:$to_high),
    Selecting<[vs_32, vs_32], kept_result>.Operands,
    (ins (dst_op_sel_from_bit_0 $to_high), $a, 0, $scale, $old), from.Constants>;
}
// The old value stands as a third source, for the sake of that one's bit of op_sel.
multiclass PacksPairToByte<int number, WideSide from> {
  defm NAME : LaneConversion<Fp4CvtScaleInsts, number, s32, (ins s32:$old, v2s16:$a, s32:$scale, Imm:$to_byte),
    Selecting<[vs_32, vs_32], (ins Opt:$src2_modifiers, vgpr_32:$src2)>.Operands,
    (ins (dst_op_sel_from_bit_1 $to_byte), $a, 0, $scale, (op_sel_from_bit_0 $to_byte), $old),
    from.Constants, [Accumulates], ["src2", "vdst_in"]>;
}
// `second` is another float, or the random bits for the rounding.
multiclass PacksToByte<Condition needs, int number, WideSide from, list<Property> properties = [], dag second = (ins s32:$seed),
                       dag second_value = (ins $seed)> {
  defm NAME : LaneConversion<needs, number, s32, !con((ins s32:$old, from.Value:$a), second, (ins s32:$scale, Imm:$to_byte)),
    Selecting<[from.Class, vs_32, vs_32], kept_result>.Operands,
    !con((ins (dst_op_sel_from_bit_1 $to_byte), $a, 0), second_value,
         (ins (op_sel_from_bit_0 $to_byte), $scale, $old)), from.Constants, properties>;
}

defm cvt_scalef32_pk_fp8_f32 : PacksFloatsToHalf<Fp8CvtScaleInsts, 0x235>;
defm cvt_scalef32_pk_bf8_f32 : PacksFloatsToHalf<Bf8CvtScaleInsts, 0x236>;
defm cvt_scalef32_pk_fp8_f16 : PacksPairToHalf<Fp8CvtScaleInsts, 0x240, two_f16>;
defm cvt_scalef32_pk_bf8_f16 : PacksPairToHalf<Bf8CvtScaleInsts, 0x241, two_f16>;
defm cvt_scalef32_pk_fp8_bf16 : PacksPairToHalf<Fp8CvtScaleInsts, 0x244, two_bf16>;
defm cvt_scalef32_pk_bf8_bf16 : PacksPairToHalf<Bf8CvtScaleInsts, 0x245, two_bf16>;
defm cvt_scalef32_pk_fp4_f32 : PacksToByte<Fp4CvtScaleInsts, 0x23d, one_f32, [], (ins s32:$b), (ins $b)>;
defm cvt_scalef32_pk_fp4_f16 : PacksPairToByte<0x24c, two_f16>;
defm cvt_scalef32_pk_fp4_bf16 : PacksPairToByte<0x24d, two_bf16>;
defm cvt_scalef32_sr_fp8_f32 : PacksToByte<Fp8CvtScaleInsts, 0x237, one_f32>;
defm cvt_scalef32_sr_bf8_f32 : PacksToByte<Bf8CvtScaleInsts, 0x238, one_f32>;
defm cvt_scalef32_sr_fp8_f16 : PacksToByte<Fp8CvtScaleInsts, 0x242, one_f16>;
defm cvt_scalef32_sr_bf8_f16 : PacksToByte<Bf8CvtScaleInsts, 0x243, one_f16>;
defm cvt_scalef32_sr_fp8_bf16 : PacksToByte<Fp8CvtScaleInsts, 0x246, one_bf16>;
defm cvt_scalef32_sr_bf8_bf16 : PacksToByte<Bf8CvtScaleInsts, 0x247, one_bf16>;
// llc 22 does not tie $old to the result of these three, and so loses the other bytes.
defm cvt_scalef32_sr_pk_fp4_f32 : PacksToByte<Fp4CvtScaleInsts, 0x23e, two_f32, [EarlyClobber]>;
defm cvt_scalef32_sr_pk_fp4_f16 : PacksToByte<Fp4CvtScaleInsts, 0x24e, two_f16, [EarlyClobber]>;
defm cvt_scalef32_sr_pk_fp4_bf16 : PacksToByte<Fp4CvtScaleInsts, 0x24f, two_bf16, [EarlyClobber]>;

multiclass RoundsToHalf<int number> {
  defm NAME : LaneConversion<F32ToF16bf16CvtSrInsts, number, v2s16, (ins v2s16:$old, s32:$a, s32:$seed, Imm:$to_high),
    Selecting<[vs_32, vs_32], kept_result>.Operands,
    (ins (dst_op_sel_from_bit_0 $to_high), $a, 0, $seed, $old)>;
}
defm cvt_sr_f16_f32 : RoundsToHalf<0x2a6>;
defm cvt_sr_bf16_f32 : RoundsToHalf<0x2a7>;

//===-- 32 values of 6 bits -------------------------------------------------===//

class TupleFor<Type type> : VgprTuple<!mul(type.Bits, type.Lanes)>;
multiclass Converts32<int number, Type result, Type from, Condition needs = Fp6bf6CvtScaleInsts> {
  defm NAME : LaneConversion<needs, number, result, (ins from:$a, s32:$scale), (ins TupleFor<from>.Class:$src0, vs_32:$src1),
    (ins $a, $scale), properties = [EarlyClobber]>;
}
multiclass Rounds32<int number, Type from> {
  defm NAME : LaneConversion<Fp6bf6CvtScaleInsts, number, v6s32, (ins from:$a, s32:$seed, s32:$scale),
    (ins TupleFor<from>.Class:$src0, vs_32:$src1, vs_32:$src2), (ins $a, $seed, $scale),
    properties = [EarlyClobber]>;
}
multiclass Interleaves16<int number> {
  defm NAME : LaneConversion<Fp6bf6CvtScaleInsts, number, v6s32, (ins v16s32:$a, v16s32:$b, s32:$scale),
    (ins vreg_512:$src0, vreg_512:$src1, vs_32:$src2), (ins $a, $b, $scale), properties = [EarlyClobber]>;
}

defm cvt_scalef32_pk32_f32_fp6 : Converts32<0x256, v32s32, v6s32>;
defm cvt_scalef32_pk32_f32_bf6 : Converts32<0x257, v32s32, v6s32>;
defm cvt_scalef32_pk32_f16_fp6 : Converts32<0x260, v32s16, v6s32>;
defm cvt_scalef32_pk32_bf16_fp6 : Converts32<0x261, v32s16, v6s32>;
defm cvt_scalef32_pk32_f16_bf6 : Converts32<0x262, v32s16, v6s32>;
defm cvt_scalef32_pk32_bf16_bf6 : Converts32<0x263, v32s16, v6s32>;
defm cvt_scalef32_pk32_fp6_f16 : Converts32<0x258, v6s32, v32s16, F16bf16ToFp6bf6CvtScaleInsts>;
defm cvt_scalef32_pk32_fp6_bf16 : Converts32<0x259, v6s32, v32s16, F16bf16ToFp6bf6CvtScaleInsts>;
defm cvt_scalef32_pk32_bf6_f16 : Converts32<0x25a, v6s32, v32s16, F16bf16ToFp6bf6CvtScaleInsts>;
defm cvt_scalef32_pk32_bf6_bf16 : Converts32<0x25b, v6s32, v32s16, F16bf16ToFp6bf6CvtScaleInsts>;
defm cvt_scalef32_sr_pk32_fp6_f32 : Rounds32<0x254, v32s32>;
defm cvt_scalef32_sr_pk32_bf6_f32 : Rounds32<0x255, v32s32>;
defm cvt_scalef32_sr_pk32_fp6_f16 : Rounds32<0x25c, v32s16>;
defm cvt_scalef32_sr_pk32_fp6_bf16 : Rounds32<0x25d, v32s16>;
defm cvt_scalef32_sr_pk32_bf6_f16 : Rounds32<0x25e, v32s16>;
defm cvt_scalef32_sr_pk32_bf6_bf16 : Rounds32<0x25f, v32s16>;
defm cvt_scalef32_2xpk16_fp6_f32 : Interleaves16<0x252>;
defm cvt_scalef32_2xpk16_bf6_f32 : Interleaves16<0x253>;
