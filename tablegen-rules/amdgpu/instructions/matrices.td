// Products of matrices that are spread over the lanes of a wave. Each gives a * b + c.
//
// A shape is one intrinsic with its instructions. The rules walk the lists of shapes.

class Tuple<string file, int width> {
  RegisterClass Class = !cast<RegisterClass>(!if(!and(!eq(width, 32), !eq(file, "vreg_")), "vgpr_", file)#width);
}
// Each lane's result depends on the others' inputs.
class OfWave<dag results, dag inputs> : Intrinsic<results, inputs, [Convergent, Divergent]>;

//===-- MFMA, on gfx908 to gfx950 -------------------------------------------===//

// The widths are those of the sum and of the first factor, in one lane.
class Shape<string name, int sum, int factor, list<Condition> needs, string spelling = !toupper(name)> {
  string Name = name;
  string Stem = "V_"#spelling;
  int Sum = sum;
  int Factor = factor;
  list<Condition> Needs = needs;
}

defvar mai = [MaiInsts];
defvar early_mai = [MaiInsts, Not<Gfx940Insts>];
defvar dense_shapes = !listconcat([
  Shape<"mfma_f32_32x32x1f32", 1024, 32, mai>, Shape<"mfma_f32_16x16x1f32", 512, 32, mai>,
  Shape<"mfma_f32_4x4x1f32", 128, 32, mai>, Shape<"mfma_f32_32x32x2f32", 512, 32, mai>,
  Shape<"mfma_f32_16x16x4f32", 128, 32, mai>,
  Shape<"mfma_f32_32x32x4f16", 1024, 64, mai>, Shape<"mfma_f32_16x16x4f16", 512, 64, mai>,
  Shape<"mfma_f32_4x4x4f16", 128, 64, mai>, Shape<"mfma_f32_32x32x8f16", 512, 64, mai>,
  Shape<"mfma_f32_16x16x16f16", 128, 64, mai>,
  Shape<"mfma_i32_32x32x4i8", 1024, 32, mai>, Shape<"mfma_i32_16x16x4i8", 512, 32, mai>,
  Shape<"mfma_i32_4x4x4i8", 128, 32, mai>, Shape<"mfma_i32_32x32x8i8", 512, 32, early_mai>,
  Shape<"mfma_i32_16x16x16i8", 128, 32, early_mai>,
  Shape<"mfma_f32_32x32x2bf16", 1024, 32, early_mai>, Shape<"mfma_f32_16x16x2bf16", 512, 32, early_mai>,
  Shape<"mfma_f32_4x4x2bf16", 128, 32, early_mai>, Shape<"mfma_f32_32x32x4bf16", 512, 32, early_mai>,
  Shape<"mfma_f32_16x16x8bf16", 128, 32, early_mai>,
  Shape<"mfma_f32_32x32x4bf16_1k", 1024, 64, [Gfx90aInsts]>, Shape<"mfma_f32_16x16x4bf16_1k", 512, 64, [Gfx90aInsts]>,
  Shape<"mfma_f32_4x4x4bf16_1k", 128, 64, [Gfx90aInsts]>, Shape<"mfma_f32_32x32x8bf16_1k", 512, 64, [Gfx90aInsts]>,
  Shape<"mfma_f32_16x16x16bf16_1k", 128, 64, [Gfx90aInsts]>,
  Shape<"mfma_f64_16x16x4f64", 256, 64, [Gfx90aInsts]>, Shape<"mfma_f64_4x4x4f64", 64, 64, [Gfx90aInsts]>,
  Shape<"mfma_i32_16x16x32_i8", 128, 64, [Gfx940Insts], "MFMA_I32_16X16X32I8">,
  Shape<"mfma_i32_32x32x16_i8", 512, 64, [Gfx940Insts], "MFMA_I32_32X32X16I8">,
  Shape<"mfma_f32_16x16x8_xf32", 128, 64, [Xf32Insts], "MFMA_F32_16X16X8XF32">,
  Shape<"mfma_f32_32x32x4_xf32", 512, 64, [Xf32Insts], "MFMA_F32_32X32X4XF32">,
  Shape<"mfma_i32_16x16x64_i8", 128, 128, [Gfx950Insts]>, Shape<"mfma_i32_32x32x32_i8", 512, 128, [Gfx950Insts]>],
  !foreach(type, ["f16", "bf16"], Shape<"mfma_f32_16x16x32_"#type, 128, 128, [Gfx950Insts]>),
  !foreach(type, ["f16", "bf16"], Shape<"mfma_f32_32x32x16_"#type, 512, 128, [Gfx950Insts]>),
  !foreach(pair, fp8_pairs, Shape<"mfma_f32_16x16x32_"#pair, 128, 64, [Fp8Insts]>),
  !foreach(pair, fp8_pairs, Shape<"mfma_f32_32x32x16_"#pair, 512, 64, [Fp8Insts]>));

// The second factor is twice as wide as the first, of which half the elements are zeros that an index places.
defvar sparse_shapes = !listconcat([
  Shape<"smfmac_i32_16x16x64_i8", 128, 64, [Gfx940Insts]>, Shape<"smfmac_i32_32x32x32_i8", 512, 64, [Gfx940Insts]>,
  Shape<"smfmac_i32_16x16x128_i8", 128, 128, [Gfx950Insts]>, Shape<"smfmac_i32_32x32x64_i8", 512, 128, [Gfx950Insts]>],
  !foreach(type, ["f16", "bf16"], Shape<"smfmac_f32_16x16x32_"#type, 128, 64, [Gfx940Insts]>),
  !foreach(type, ["f16", "bf16"], Shape<"smfmac_f32_32x32x16_"#type, 512, 64, [Gfx940Insts]>),
  !foreach(type, ["f16", "bf16"], Shape<"smfmac_f32_16x16x64_"#type, 128, 128, [Gfx950Insts]>),
  !foreach(type, ["f16", "bf16"], Shape<"smfmac_f32_32x32x32_"#type, 512, 128, [Gfx950Insts]>),
  !foreach(pair, fp8_pairs, Shape<"smfmac_f32_16x16x64_"#pair, 128, 64, [Fp8Insts]>),
  !foreach(pair, fp8_pairs, Shape<"smfmac_f32_32x32x32_"#pair, 512, 64, [Fp8Insts]>),
  !foreach(pair, fp8_pairs, Shape<"smfmac_f32_16x16x128_"#pair, 128, 128, [Gfx950Insts]>),
  !foreach(pair, fp8_pairs, Shape<"smfmac_f32_32x32x64_"#pair, 512, 128, [Gfx950Insts]>));

// The width of each factor follows from its format, of 4, 6 or 8 bits.
defvar scaled_shapes = [Shape<"f32_16x16x128_f8f6f4", 128, 0, [Gfx950Insts]>,
                        Shape<"f32_32x32x64_f8f6f4", 512, 0, [Gfx950Insts]>];

class Mfma<RegisterClass sum, int a, int b, dag more, list<Condition> needs>
    : Machine<(outs sum:$vdst), !con((ins Tuple<"av_", a>.Class:$src0, Tuple<"av_", b>.Class:$src1), more),
              [Convergent]> {
  let Reads = [MODE, EXEC];
  let Needs = needs;
}

// The forms with the sum in AGPRs and in VGPRs. With `_mac`, a wide result takes the registers of c.
multiclass MfmaForms<Shape shape, int a, int b, dag more, string form = ""> {
  defvar in_agprs = Tuple<"areg_", shape.Sum>.Class;
  defvar in_vgprs = Tuple<"vreg_", shape.Sum>.Class;
  defvar wide = !cond(!le(shape.Sum, 128) : []<Property>, !empty(form) : [EarlyClobber], true : [Accumulates]);
  let Spelling = NAME#form#"_e64", Also = wide in
  def _in_agprs : Mfma<in_agprs, a, b, !con((ins in_agprs:$src2), more), shape.Needs>;
  let Spelling = NAME#form#"_vgprcd_e64", Also = wide in
  def _in_vgprs : Mfma<in_vgprs, a, b, !con((ins in_vgprs:$src2), more), !listconcat(shape.Needs, [Gfx90aInsts])>;
}

foreach shape = dense_shapes in {
  defvar controls = (ins Imm:$cbsz, Imm:$abid, Imm:$blgp);
  def amdgcn_#shape.Name : OfWave<(outs T0:$dst), !con((ins T1:$a, T1:$b, T0:$c), controls)>;
  defm shape.Stem : MfmaForms<shape, shape.Factor, shape.Factor, controls, !if(!gt(shape.Sum, 128), "_mac", "")>;
}
foreach shape = sparse_shapes in {
  defvar sum = Tuple<"av_", shape.Sum>.Class;
  def amdgcn_#shape.Name : OfWave<(outs T0:$dst), (ins T1:$a, T2:$b, T0:$c, s32:$index, Imm:$cbsz, Imm:$abid)>;
  let Also = [Accumulates] in
  def shape.Stem#_e64 : Mfma<sum, shape.Factor, !mul(shape.Factor, 2),
                             (ins vgpr_32:$idx, Imm:$cbsz, Imm:$abid, sum:$src2), shape.Needs>;
}
foreach shape = scaled_shapes in {
  defvar formats = (ins Imm:$cbsz, Imm:$blgp);
  defvar scales = (ins vgpr_32:$scale_src0, vgpr_32:$scale_src1, Imm:$src0_modifiers, Imm:$src1_modifiers);
  def amdgcn_mfma_scale_#shape.Name : OfWave<(outs T0:$dst),
      !con((ins T1:$a, T2:$b, T0:$c), formats, (ins Imm:$a_byte, s32:$a_scale, Imm:$b_byte, s32:$b_scale))>;
  foreach a = [4, 6, 8] in
    foreach b = [4, 6, 8] in {
      defvar name = !toupper(shape.Name)#"_f"#a#"_f"#b;
      defm V_MFMA_#name : MfmaForms<shape, !mul(a, 32), !mul(b, 32), formats>;
      defm V_MFMA_SCALE_#name : MfmaForms<shape, !mul(a, 32), !mul(b, 32), !con(formats, scales)>;
    }
}

//===-- WMMA, from gfx11 on -------------------------------------------------===//

// `sum` and `factor` are the bits of one element. `depth` is the length of the factors' shared side.
class WaveShape<string name, int sum, int factor, int depth = 16> {
  string Name = name;
  string Stem = "V_"#!toupper(name);
  int Sum = sum;
  int Factor = factor;
  int Depth = depth;
  bit IsInteger = !ge(!find(name, "_iu"), 0);
  bit IsFp8 = !and(!eq(factor, 8), !not(IsInteger));
}

defvar tied_shapes = [WaveShape<"wmma_f16_16x16x16_f16_tied", 16, 16>,
                      WaveShape<"wmma_bf16_16x16x16_bf16_tied", 16, 16>];
defvar common_shapes = [
  WaveShape<"wmma_f32_16x16x16_f16", 32, 16>, WaveShape<"wmma_f32_16x16x16_bf16", 32, 16>,
  WaveShape<"wmma_f16_16x16x16_f16", 16, 16>, WaveShape<"wmma_bf16_16x16x16_bf16", 16, 16>,
  WaveShape<"wmma_i32_16x16x16_iu8", 32, 8>, WaveShape<"wmma_i32_16x16x16_iu4", 32, 4>];
defvar gfx11_shapes = !listconcat(common_shapes, tied_shapes);
defvar gfx12_shapes = !listconcat(common_shapes, [WaveShape<"wmma_i32_16x16x32_iu4", 32, 4, 32>],
                                  !foreach(pair, fp8_pairs, WaveShape<"wmma_f32_16x16x16_"#pair, 32, 8>));
defvar sparse_wave_shapes = !listconcat([
  WaveShape<"swmmac_f32_16x16x32_f16", 32, 16, 32>, WaveShape<"swmmac_f32_16x16x32_bf16", 32, 16, 32>,
  WaveShape<"swmmac_f16_16x16x32_f16", 16, 16, 32>, WaveShape<"swmmac_bf16_16x16x32_bf16", 16, 16, 32>,
  WaveShape<"swmmac_i32_16x16x32_iu8", 32, 8, 32>, WaveShape<"swmmac_i32_16x16x32_iu4", 32, 4, 32>,
  WaveShape<"swmmac_i32_16x16x64_iu4", 32, 4, 64>],
  !foreach(pair, fp8_pairs, WaveShape<"swmmac_f32_16x16x32_"#pair, 32, 8, 32>));

foreach shape = !listconcat(gfx12_shapes, tied_shapes) in
  def amdgcn_#shape.Name : OfWave<(outs T0:$dst), !cond(
    shape.IsInteger : (ins Imm:$a_signed, T1:$a, Imm:$b_signed, T1:$b, T0:$c, Imm:$clamp),
    !eq(shape.Sum, 16) : (ins T1:$a, T1:$b, T0:$c, Imm:$is_high),
    true : (ins T1:$a, T1:$b, T0:$c))>;
foreach shape = sparse_wave_shapes in
  def amdgcn_#shape.Name : OfWave<(outs T0:$dst), !if(shape.IsInteger,
    (ins Imm:$a_signed, T1:$a, Imm:$b_signed, T2:$b, T0:$c, T3:$index, Imm:$clamp),
    (ins T1:$a, T2:$b, T0:$c, T3:$index))>;

// The class for a lane's share of 16 rows of `size` bits, among `lanes` lanes.
class Share<int size, int lanes, int width = !div(!mul(size, 16), lanes)>
    : Tuple<"vreg_", !if(!lt(width, 32), 32, width)>;
class Wmma<RegisterClass sum, dag inputs, list<Condition> needs> : Machine<(outs sum:$vdst), inputs, [Convergent]> {
  let Reads = [EXEC];
  let Needs = needs;
}
class Factors<WaveShape shape, RegisterClass a, RegisterClass b> {
  dag Operands = !if(shape.IsFp8, (ins a:$src0, b:$src1), WithModifiers<[a, b]>.Operands);
}
defvar negations = (ins Opt:$neg_lo, Opt:$neg_hi);

foreach lanes = [32, 64] in {
  defvar wave = !if(!eq(lanes, 32), Wave32, Wave64);
  // Every 16 lanes hold a copy of the factors, and each element of the sum takes a dword.
  foreach shape = gfx11_shapes in {
    defvar factor = Share<!mul(shape.Factor, 16), 16>.Class;
    defvar sum = Share<512, lanes>.Class;
    defvar controls = !cond(shape.IsInteger : (ins Opt:$clamp), !eq(shape.Sum, 16) : (ins Opt:$op_sel, Opt:$op_sel_hi),
                            true : (ins));
    let Also = [Accumulates, EarlyClobber] in
    def shape.Stem#_twoaddr_w#lanes
        : Wmma<sum, !con(WithModifiers<[factor, factor, sum]>.Operands, controls, negations),
               [Gfx11Up, BeforeGfx12, wave]>;
  }
  foreach shape = gfx12_shapes in {
    defvar factor = Share<!mul(shape.Factor, shape.Depth), lanes>.Class;
    defvar sum = Share<!mul(shape.Sum, 16), lanes>.Class;
    defvar inputs = !con(Factors<shape, factor, factor>.Operands, !if(shape.IsInteger,
        (ins sum:$src2, Opt:$clamp, Opt:$neg_lo), !con(Source<sum, 2>.Operands, negations)));
    let Also = [Accumulates, EarlyClobber] in
    def shape.Stem#_w#lanes#_twoaddr : Wmma<sum, inputs, [Gfx12Up, wave]>;
    let Also = [TakesInline, EarlyClobber] in
    def shape.Stem#_w#lanes#_threeaddr : Wmma<sum, inputs, [Gfx12Up, wave]>;
  }
  foreach shape = sparse_wave_shapes in {
    defvar row = !mul(shape.Factor, shape.Depth);
    defvar sum = Share<!mul(shape.Sum, 16), lanes>.Class;
    defvar key = !if(!and(!eq(shape.Depth, 64), !eq(lanes, 32)), (ins), (ins Opt:$index_key));
    defvar controls = !cond(shape.IsInteger : (ins Opt:$clamp, Opt:$neg_lo), shape.IsFp8 : (ins), true : negations);
    let Also = [Accumulates, EarlyClobber] in
    def shape.Stem#_w#lanes#_twoaddr : Wmma<sum,
        !con(Factors<shape, Share<!div(row, 2), lanes>.Class, Share<row, lanes>.Class>.Operands,
             (ins sum:$src2, vgpr_32:$index), key, controls), [Gfx12Up, wave]>;
  }
}
