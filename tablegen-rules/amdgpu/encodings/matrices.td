// The opcodes of the matrix products.

//===-- MFMA --------------------------------------------------------------===//

def EarlyMatrixOpcodes : Generation<[MaiInsts, Not<Gfx940Insts>]>;
def LateMatrixOpcodes : Generation<[Gfx940Insts]>;

// The columns are gfx908 with gfx90a, and gfx942 with gfx950.
class MatrixOperation<Layouts layouts, string name, int gfx908, int gfx942, string as908 = "", string as942 = "",
                      list<SourceType> sources = [src_b32]>
    : Operation<layouts, name, gfx908, gfx942, ____, ____, as908, as942, sources = sources> {
  let Generations = [EarlyMatrixOpcodes, LateMatrixOpcodes];
}

def : MatrixOperation<mfma_layouts, "V_MFMA_F32_16X16X128_F8F6F4", ____, 0x2d>;
def : MatrixOperation<mfma_layouts, "V_MFMA_F32_16X16X16BF16_1K",  0x67, 0x61, as942 = "v_mfma_f32_16x16x16_bf16">;
def : MatrixOperation<mfma_layouts, "V_MFMA_F32_16X16X16F16",      0x4d, 0x4d, as942 = "v_mfma_f32_16x16x16_f16">;
def : MatrixOperation<mfma_layouts, "V_MFMA_F32_16X16X1F32",       0x41, 0x41, as942 = "v_mfma_f32_16x16x1_4b_f32">;
def : MatrixOperation<mfma_layouts, "V_MFMA_F32_16X16X2BF16",      0x69, ____>;
def : MatrixOperation<mfma_layouts, "V_MFMA_F32_16X16X32_BF16",    ____, 0x35>;
def : MatrixOperation<mfma_layouts, "V_MFMA_F32_16X16X32_BF8_BF8", ____, 0x70>;
def : MatrixOperation<mfma_layouts, "V_MFMA_F32_16X16X32_BF8_FP8", ____, 0x71>;
def : MatrixOperation<mfma_layouts, "V_MFMA_F32_16X16X32_F16",     ____, 0x54>;
def : MatrixOperation<mfma_layouts, "V_MFMA_F32_16X16X32_FP8_BF8", ____, 0x72>;
def : MatrixOperation<mfma_layouts, "V_MFMA_F32_16X16X32_FP8_FP8", ____, 0x73>;
def : MatrixOperation<mfma_layouts, "V_MFMA_F32_16X16X4BF16_1K",   0x64, 0x5e, as942 = "v_mfma_f32_16x16x4_4b_bf16">;
def : MatrixOperation<mfma_layouts, "V_MFMA_F32_16X16X4F16",       0x49, 0x49, as942 = "v_mfma_f32_16x16x4_4b_f16">;
def : MatrixOperation<mfma_layouts, "V_MFMA_F32_16X16X4F32",       0x45, 0x45, as942 = "v_mfma_f32_16x16x4_f32">;
def : MatrixOperation<mfma_layouts, "V_MFMA_F32_16X16X8BF16",      0x6d, ____>;
def : MatrixOperation<mfma_layouts, "V_MFMA_F32_16X16X8XF32",      ____, 0x3e, as942 = "v_mfma_f32_16x16x8_xf32">;
def : MatrixOperation<mfma_layouts, "V_MFMA_F32_32X32X16_BF16",    ____, 0x37>;
def : MatrixOperation<mfma_layouts, "V_MFMA_F32_32X32X16_BF8_BF8", ____, 0x74>;
def : MatrixOperation<mfma_layouts, "V_MFMA_F32_32X32X16_BF8_FP8", ____, 0x75>;
def : MatrixOperation<mfma_layouts, "V_MFMA_F32_32X32X16_F16",     ____, 0x55>;
def : MatrixOperation<mfma_layouts, "V_MFMA_F32_32X32X16_FP8_BF8", ____, 0x76>;
def : MatrixOperation<mfma_layouts, "V_MFMA_F32_32X32X16_FP8_FP8", ____, 0x77>;
def : MatrixOperation<mfma_layouts, "V_MFMA_F32_32X32X1F32",       0x40, 0x40, as942 = "v_mfma_f32_32x32x1_2b_f32">;
def : MatrixOperation<mfma_layouts, "V_MFMA_F32_32X32X2BF16",      0x68, ____>;
def : MatrixOperation<mfma_layouts, "V_MFMA_F32_32X32X2F32",       0x44, 0x44, as942 = "v_mfma_f32_32x32x2_f32">;
def : MatrixOperation<mfma_layouts, "V_MFMA_F32_32X32X4BF16",      0x6c, ____>;
def : MatrixOperation<mfma_layouts, "V_MFMA_F32_32X32X4BF16_1K",   0x63, 0x5d, as942 = "v_mfma_f32_32x32x4_2b_bf16">;
def : MatrixOperation<mfma_layouts, "V_MFMA_F32_32X32X4F16",       0x48, 0x48, as942 = "v_mfma_f32_32x32x4_2b_f16">;
def : MatrixOperation<mfma_layouts, "V_MFMA_F32_32X32X4XF32",      ____, 0x3f, as942 = "v_mfma_f32_32x32x4_xf32">;
def : MatrixOperation<mfma_layouts, "V_MFMA_F32_32X32X64_F8F6F4",  ____, 0x2e>;
def : MatrixOperation<mfma_layouts, "V_MFMA_F32_32X32X8BF16_1K",   0x66, 0x60, as942 = "v_mfma_f32_32x32x8_bf16">;
def : MatrixOperation<mfma_layouts, "V_MFMA_F32_32X32X8F16",       0x4c, 0x4c, as942 = "v_mfma_f32_32x32x8_f16">;
def : MatrixOperation<mfma_layouts, "V_MFMA_F32_4X4X1F32",         0x42, 0x42, as942 = "v_mfma_f32_4x4x1_16b_f32">;
def : MatrixOperation<mfma_layouts, "V_MFMA_F32_4X4X2BF16",        0x6b, ____>;
def : MatrixOperation<mfma_layouts, "V_MFMA_F32_4X4X4BF16_1K",     0x65, 0x5f, as942 = "v_mfma_f32_4x4x4_16b_bf16">;
def : MatrixOperation<mfma_layouts, "V_MFMA_F32_4X4X4F16",         0x4a, 0x4a, as942 = "v_mfma_f32_4x4x4_16b_f16">;
def : MatrixOperation<mfma_layouts, "V_MFMA_I32_16X16X16I8",       0x55, ____>;
def : MatrixOperation<mfma_layouts, "V_MFMA_I32_16X16X32I8",       ____, 0x57, as942 = "v_mfma_i32_16x16x32_i8">;
def : MatrixOperation<mfma_layouts, "V_MFMA_I32_16X16X4I8",        0x51, 0x51, as942 = "v_mfma_i32_16x16x4_4b_i8">;
def : MatrixOperation<mfma_layouts, "V_MFMA_I32_16X16X64_I8",      ____, 0x36>;
def : MatrixOperation<mfma_layouts, "V_MFMA_I32_32X32X16I8",       ____, 0x56, as942 = "v_mfma_i32_32x32x16_i8">;
def : MatrixOperation<mfma_layouts, "V_MFMA_I32_32X32X32_I8",      ____, 0x38>;
def : MatrixOperation<mfma_layouts, "V_MFMA_I32_32X32X4I8",        0x50, 0x50, as942 = "v_mfma_i32_32x32x4_2b_i8">;
def : MatrixOperation<mfma_layouts, "V_MFMA_I32_32X32X8I8",        0x54, ____>;
def : MatrixOperation<mfma_layouts, "V_MFMA_I32_4X4X4I8",          0x52, 0x52, as942 = "v_mfma_i32_4x4x4_16b_i8">;
let Moves = ["src2", "vdst_in"] in {
  def : MatrixOperation<mfma_layouts, "V_SMFMAC_F32_16X16X128_BF8_BF8", ____, 0x3b>;
  def : MatrixOperation<mfma_layouts, "V_SMFMAC_F32_16X16X128_BF8_FP8", ____, 0x3c>;
  def : MatrixOperation<mfma_layouts, "V_SMFMAC_F32_16X16X128_FP8_BF8", ____, 0x3d>;
  def : MatrixOperation<mfma_layouts, "V_SMFMAC_F32_16X16X128_FP8_FP8", ____, 0x43>;
  def : MatrixOperation<mfma_layouts, "V_SMFMAC_F32_16X16X32_BF16",     ____, 0x66>;
  def : MatrixOperation<mfma_layouts, "V_SMFMAC_F32_16X16X32_F16",      ____, 0x62>;
  def : MatrixOperation<mfma_layouts, "V_SMFMAC_F32_16X16X64_BF16",     ____, 0x39>;
  def : MatrixOperation<mfma_layouts, "V_SMFMAC_F32_16X16X64_BF8_BF8",  ____, 0x78>;
  def : MatrixOperation<mfma_layouts, "V_SMFMAC_F32_16X16X64_BF8_FP8",  ____, 0x79>;
  def : MatrixOperation<mfma_layouts, "V_SMFMAC_F32_16X16X64_F16",      ____, 0x5a>;
  def : MatrixOperation<mfma_layouts, "V_SMFMAC_F32_16X16X64_FP8_BF8",  ____, 0x7a>;
  def : MatrixOperation<mfma_layouts, "V_SMFMAC_F32_16X16X64_FP8_FP8",  ____, 0x7b>;
  def : MatrixOperation<mfma_layouts, "V_SMFMAC_F32_32X32X16_BF16",     ____, 0x68>;
  def : MatrixOperation<mfma_layouts, "V_SMFMAC_F32_32X32X16_F16",      ____, 0x64>;
  def : MatrixOperation<mfma_layouts, "V_SMFMAC_F32_32X32X32_BF16",     ____, 0x46>;
  def : MatrixOperation<mfma_layouts, "V_SMFMAC_F32_32X32X32_BF8_BF8",  ____, 0x7c>;
  def : MatrixOperation<mfma_layouts, "V_SMFMAC_F32_32X32X32_BF8_FP8",  ____, 0x7d>;
  def : MatrixOperation<mfma_layouts, "V_SMFMAC_F32_32X32X32_F16",      ____, 0x5b>;
  def : MatrixOperation<mfma_layouts, "V_SMFMAC_F32_32X32X32_FP8_BF8",  ____, 0x7e>;
  def : MatrixOperation<mfma_layouts, "V_SMFMAC_F32_32X32X32_FP8_FP8",  ____, 0x7f>;
  def : MatrixOperation<mfma_layouts, "V_SMFMAC_F32_32X32X64_BF8_BF8",  ____, 0x4b>;
  def : MatrixOperation<mfma_layouts, "V_SMFMAC_F32_32X32X64_BF8_FP8",  ____, 0x4e>;
  def : MatrixOperation<mfma_layouts, "V_SMFMAC_F32_32X32X64_FP8_BF8",  ____, 0x4f>;
  def : MatrixOperation<mfma_layouts, "V_SMFMAC_F32_32X32X64_FP8_FP8",  ____, 0x53>;
  def : MatrixOperation<mfma_layouts, "V_SMFMAC_I32_16X16X128_I8",      ____, 0x3a>;
  def : MatrixOperation<mfma_layouts, "V_SMFMAC_I32_16X16X64_I8",       ____, 0x6a>;
  def : MatrixOperation<mfma_layouts, "V_SMFMAC_I32_32X32X32_I8",       ____, 0x6c>;
  def : MatrixOperation<mfma_layouts, "V_SMFMAC_I32_32X32X64_I8",       ____, 0x47>;
}

def : MatrixOperation<mfma_f64_layouts, "V_MFMA_F64_16X16X4F64", 0x6e, 0x6e, as942 = "v_mfma_f64_16x16x4_f64",
                      sources = [src_f64]>;
def : MatrixOperation<mfma_f64_layouts, "V_MFMA_F64_4X4X4F64",   0x6f, 0x6f, as942 = "v_mfma_f64_4x4x4_4b_f64",
                      sources = [src_f64]>;

def : MatrixOperation<scaled_mfma_layouts, "V_MFMA_SCALE_F32_16X16X128_F8F6F4", ____, 0x2d>;
def : MatrixOperation<scaled_mfma_layouts, "V_MFMA_SCALE_F32_32X32X64_F8F6F4",  ____, 0x2e>;

//===-- WMMA --------------------------------------------------------------===//

// The columns are gfx9, gfx10.3, gfx11 and gfx12.
def : Operation<wmma_layouts, "V_WMMA_BF16_16X16X16_BF16",   ____, ____, ____, 0x43, sources = [src_bf16]>;
def : Operation<wmma_layouts, "V_WMMA_F16_16X16X16_F16",     ____, ____, ____, 0x42, sources = [src_f16]>;
def : Operation<wmma_layouts, "V_WMMA_F32_16X16X16_BF16",    ____, ____, 0x41, 0x41>;
def : Operation<wmma_layouts, "V_WMMA_F32_16X16X16_BF8_BF8", ____, ____, ____, 0x49>;
def : Operation<wmma_layouts, "V_WMMA_F32_16X16X16_BF8_FP8", ____, ____, ____, 0x48>;
def : Operation<wmma_layouts, "V_WMMA_F32_16X16X16_F16",     ____, ____, 0x40, 0x40>;
def : Operation<wmma_layouts, "V_WMMA_F32_16X16X16_FP8_BF8", ____, ____, ____, 0x47>;
def : Operation<wmma_layouts, "V_WMMA_F32_16X16X16_FP8_FP8", ____, ____, ____, 0x46>;
def : Operation<wmma_layouts, "V_WMMA_I32_16X16X16_IU4",     ____, ____, 0x45, 0x45>;
def : Operation<wmma_layouts, "V_WMMA_I32_16X16X16_IU8",     ____, ____, 0x44, 0x44>;
def : Operation<wmma_layouts, "V_WMMA_I32_16X16X32_IU4",     ____, ____, ____, 0x4a>;
let Moves = ["src2", "vdst_in"] in {
  def : Operation<wmma_layouts, "V_SWMMAC_BF16_16X16X32_BF16",   ____, ____, ____, 0x53>;
  def : Operation<wmma_layouts, "V_SWMMAC_F16_16X16X32_F16",     ____, ____, ____, 0x52>;
  def : Operation<wmma_layouts, "V_SWMMAC_F32_16X16X32_BF16",    ____, ____, ____, 0x51>;
  def : Operation<wmma_layouts, "V_SWMMAC_F32_16X16X32_BF8_BF8", ____, ____, ____, 0x5a>;
  def : Operation<wmma_layouts, "V_SWMMAC_F32_16X16X32_BF8_FP8", ____, ____, ____, 0x59>;
  def : Operation<wmma_layouts, "V_SWMMAC_F32_16X16X32_F16",     ____, ____, ____, 0x50>;
  def : Operation<wmma_layouts, "V_SWMMAC_F32_16X16X32_FP8_BF8", ____, ____, ____, 0x58>;
  def : Operation<wmma_layouts, "V_SWMMAC_F32_16X16X32_FP8_FP8", ____, ____, ____, 0x57>;
  def : Operation<wmma_layouts, "V_SWMMAC_I32_16X16X32_IU4",     ____, ____, ____, 0x55>;
  def : Operation<wmma_layouts, "V_SWMMAC_I32_16X16X32_IU8",     ____, ____, ____, 0x54>;
  def : Operation<wmma_layouts, "V_SWMMAC_I32_16X16X64_IU4",     ____, ____, ____, 0x56>;
}

def : Operation<selecting_wmma_layouts, "V_WMMA_BF16_16X16X16_BF16",      ____, ____, 0x43, ____>;
def : Operation<selecting_wmma_layouts, "V_WMMA_BF16_16X16X16_BF16_TIED", ____, ____, 0x43, ____,
                as11 = "v_wmma_bf16_16x16x16_bf16">;
def : Operation<selecting_wmma_layouts, "V_WMMA_F16_16X16X16_F16",        ____, ____, 0x42, ____>;
def : Operation<selecting_wmma_layouts, "V_WMMA_F16_16X16X16_F16_TIED",   ____, ____, 0x42, ____,
                as11 = "v_wmma_f16_16x16x16_f16">;
