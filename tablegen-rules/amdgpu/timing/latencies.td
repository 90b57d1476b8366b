// How long ALU results take, as in LLVM's scheduling models: the passes of an MFMA, and the cycles of gfx10 and later.

foreach passes = !listconcat(sgemm_passes, xdl_passes) in
  def : Latency<passes.Of, passes.Count, [Gfx940Insts]>;
foreach passes = early_passes in
  def : Latency<passes.Of, passes.Count>;
def : Latency<[Dgemm4x4], 4>;
def : Latency<[Dgemm16x16], 16, [Gfx950Insts]>;
def : Latency<[Dgemm16x16], 8>;

def DoubleTranscendental : InstructionSet<["V_RCP_F64*", "V_RSQ_F64*", "V_SQRT_F64*"]>;
def ScalarTranscendental : InstructionSet<["V_S_*"]>;
def Doubles : InstructionSet<["V_*_F64*"]>;
def QuarterRate : InstructionSet<["V_MUL_LO_U32*", "V_MUL_HI_U32_e*", "V_MUL_HI_I32_e*", "V_MAD_U64_U32*",
                                  "V_MAD_I64_I32*", "V_*QSAD_*"]>;
def ScalarFloats : InstructionSet<["S_*_F32*", "S_*_F16*"]>;

let Needs = [Gfx10Up] in {
  def : Latency<[DoubleTranscendental], 40>;
  def : Latency<[ScalarTranscendental], 7>;
  def : Latency<[TransUnit], 10>;
  def : Latency<[Doubles], 38>;
  def : Latency<[QuarterRate], 8>;
  def : Latency<[WideShifts], 6>;
  def : Latency<[VectorUnit], 5>;
  def : Latency<[ScalarFloats], 4>;
  def : Latency<[ScalarUnit], 2>;
}
