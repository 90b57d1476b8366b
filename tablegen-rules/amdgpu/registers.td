// Registers, their classes, and the one table from type and bank to class.

def EXEC : Register<"exec">;
def VCC : Register<"vcc">;
def SCC : Register<"scc">;
def M0 : Register<"m0">;
def MODE : Register<"mode">;
def FLAT_SCR : Register<"flat_scr">;
def exec_mask : MaskRegister<"exec">;
def vcc_mask : MaskRegister<"vcc">;

foreach name = ["lo16", "hi16", "sub0_sub1", "sub2_sub3", "sub0_sub1_sub2", "sub0_sub1_sub2_sub3"] in
  def name#"" : SubRegister;
foreach dword = 0...15 in
  def sub#dword : SubRegister;

class OperandClass<int width, list<Bank> banks, list<RegisterClass> within = []> : RegisterClass<width, banks, within> {
  let Allocatable = 0;
}

// What a source of a vector instruction accepts: a VGPR, an SGPR or a constant.
def vs_16 : OperandClass<16, [vgpr, sgpr]>;
def vs_32 : OperandClass<32, [vgpr, sgpr]>;
def vs_64 : OperandClass<64, [vgpr, sgpr]>;
// From gfx11 on, a 16-bit operand of a one-dword instruction reaches only the first 128 VGPRs.
def vs_16_lo128 : OperandClass<16, [vgpr, sgpr], [vs_16]>;
def vs_32_lo128 : OperandClass<32, [vgpr, sgpr], [vs_32]>;

def vgpr_16 : RegisterClass<16, [vgpr], [vs_16]>;
def av_32 : RegisterClass<32, [vgpr, agpr]>;
def vgpr_32 : RegisterClass<32, [vgpr], [av_32, vs_32]>;
def agpr_32 : RegisterClass<32, [agpr], [av_32]>;
// Inline assembly asks for the classes of the first 256 registers, which on these GPUs are all.
def vgpr_32_lo256 : RegisterClass<32, [vgpr], [vgpr_32]>;
def vgpr_32_lo128 : RegisterClass<32, [vgpr], [vgpr_32_lo256, vs_32_lo128]>;
def vgpr_16_lo128 : RegisterClass<16, [vgpr], [vgpr_16, vs_16_lo128]>;
def vreg_1 : RegisterClass<1, [vgpr]>;

def sreg_32 : RegisterClass<32, [sgpr], [vs_32_lo128, vs_16_lo128]>;
def sreg_32_xexec_hi : RegisterClass<32, [sgpr], [sreg_32]>;
def sreg_32_xm0 : RegisterClass<32, [sgpr], [sreg_32]>;
def sreg_32_xexec : RegisterClass<32, [sgpr], [sreg_32_xexec_hi]>;
def sreg_32_xexec_hi_and_sreg_32_xm0 : RegisterClass<32, [sgpr], [sreg_32_xexec_hi, sreg_32_xm0]>;
def sreg_32_xm0_xexec : RegisterClass<32, [sgpr], [sreg_32_xexec, sreg_32_xexec_hi_and_sreg_32_xm0]>;
def sgpr_32 : RegisterClass<32, [sgpr], [sreg_32_xm0_xexec]>;

def sreg_64 : RegisterClass<64, [sgpr], [vs_64]>;
def sreg_64_xexec : RegisterClass<64, [sgpr], [sreg_64]>;
def sreg_64_xexec_xnull : RegisterClass<64, [sgpr], [sreg_64_xexec]>;
def sgpr_64 : RegisterClass<64, [sgpr], [sreg_64_xexec_xnull]>;
def ccr_sgpr_64 : RegisterClass<64, [sgpr], [sgpr_64]>;
def gfx_ccr_sgpr_64 : RegisterClass<64, [sgpr], [sgpr_64]>;

defvar tuple_widths = [64, 96, 128, 160, 192, 224, 256, 288, 320, 352, 384, 512, 1024];

foreach width = tuple_widths in {
  if !gt(width, 64) then {
    def sreg_#width : OperandClass<width, [sgpr]>;
    def sgpr_#width : RegisterClass<width, [sgpr], [!cast<RegisterClass>("sreg_"#width)]>;
  }
  // From gfx90a on, a tuple starts at an even register.
  def av_#width : RegisterClass<width, [vgpr, agpr]>;
  defvar either = !cast<RegisterClass>("av_"#width);
  def av_#width#_align2 : RegisterClass<width, [vgpr, agpr], [either]>;
  defvar aligned = !cast<RegisterClass>("av_"#width#"_align2");
  def vreg_#width : RegisterClass<width, [vgpr], !if(!eq(width, 64), [either, vs_64], [either])>;
  def areg_#width : RegisterClass<width, [agpr], [either]>;
  def vreg_#width#_align2 : RegisterClass<width, [vgpr], [!cast<RegisterClass>("vreg_"#width), aligned]>;
  def areg_#width#_align2 : RegisterClass<width, [agpr], [!cast<RegisterClass>("areg_"#width), aligned]>;
  def vreg_#width#_lo256_align2 : RegisterClass<width, [vgpr], [!cast<RegisterClass>("vreg_"#width#"_align2")]>;
  foreach file = ["av_", "vreg_", "areg_"] in
    def : Substitute<!cast<RegisterClass>(file#width), VgprAlign2, !cast<RegisterClass>(file#width#"_align2")>;
}

// One bit for each lane. These two names are not LLVM's, and always give way to one that is.
def LaneMask : OperandClass<64, [sgpr]>;
def : Substitute<LaneMask, Wave32, sreg_32>;
def : Substitute<LaneMask, Wave64, sreg_64>;
def LaneMaskNotExec : OperandClass<64, [sgpr]>;
def : Substitute<LaneMaskNotExec, Wave32, sreg_32_xm0_xexec>;
def : Substitute<LaneMaskNotExec, Wave64, sreg_64_xexec>;

//===-- From type and bank to class -----------------------------------------===//

def : ClassFor<vcc, Any, LaneMaskNotExec>;
def : ClassFor<sgpr, SizeUpTo<32>, sreg_32>;
def : ClassFor<sgpr, Between<by_bits, 33, 64>, sreg_64>;
def : ClassFor<vgpr, Size<16>, vgpr_16, [True16]>;
def : ClassFor<vgpr, SizeUpTo<32>, vgpr_32>;
def : ClassFor<agpr, SizeUpTo<32>, agpr_32>;
// A value between two widths of class leaves the end of the wider one unused.
foreach width = tuple_widths in {
  defvar fits = Between<by_bits, !cond(!eq(width, 512) : 385, !eq(width, 1024) : 513, true : !sub(width, 31)), width>;
  if !gt(width, 64) then
    def : ClassFor<sgpr, fits, !cast<RegisterClass>("sgpr_"#width)>;
  def : ClassFor<vgpr, fits, !cast<RegisterClass>("vreg_"#width)>;
  def : ClassFor<agpr, fits, !cast<RegisterClass>("areg_"#width)>;
}

//===-- Kinds ---------------------------------------------------------------===//

// The types that legal code may pass around: they fill a class, and no element straddles a dword.
def RegisterType : Both<[FillsClass<vgpr>, Either<[NoVector, Elements<Size<16>>, Elements<WholeDwords>]>]>;
// Those of them that llc also casts and freezes as they are.
def ClassType : Both<[RegisterType, Either<[
  Both<[Elements<Size<16>>, Either<[SizeUpTo<192>, Size<256>]>]>,
  VectorOf<Either<[Size<32>, Size<64>]>>,
  Both<[NoVector, Either<[SizeUpTo<256>, SizeFrom<512>]>]>,
  Both<[Elements<Size<128>>, Either<[Size<256>, Size<512>]>]>,
]>]>;
def AnyLegalType : Either<[s1, s16, RegisterType]>;

class S<Kind kind> : In<[sgpr], kind>;
class V<Kind kind> : In<[vgpr], kind>;
class A<Kind kind> : In<[agpr], kind>;
def InSgpr : S<Any>;
def InVgpr : V<Any>;
def InAgpr : A<Any>;
def InLanes : In<[vgpr, agpr], Any>;
def Mask : In<[vcc], s1>;
def NoMask : In<[sgpr, vgpr, agpr], Any>;
foreach type = [s1, s16, s32, s64] in {
  def Sgpr#type.Bits : S<type>;
  def Vgpr#type.Bits : V<type>;
}
