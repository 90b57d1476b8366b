// Each GPU, as what it adds to an earlier one and what it drops. Aliases select alike.

class Like<Gpu base, list<Feature> adds = [], list<Feature> drops = [], list<string> aliases = []>
    : Gpu<!listconcat(!listremove(base.Features, drops), adds), aliases>;

def gfx600 : Gpu<[AsksWave64, AtomicFminFmaxGlobalF32, AtomicFminFmaxGlobalF64, CubeInsts, CvtPknormVop2Insts,
  DefaultComponentZero, EnableDs128, EnablePrtStrictNull, ExtendedImageInsts, FastFmaf, HasGds, HasGws, HasMovrel,
  ImageInsts, LerpInst, MadMacF32Insts, MimgR128, SMemtimeInst, SadInsts, TrigReducedRange],
  aliases = ["tahiti"]>;
def gfx601 : Like<gfx600, drops = [FastFmaf], aliases = ["pitcairn", "verde", "generic"]>;
def gfx602 : Like<gfx601, aliases = ["hainan", "oland"]>;
def gfx700 : Like<gfx601,
  adds = [AtomicFminFmaxFlatF32, AtomicFminFmaxFlatF64, FlatAddressSpace, Gfx7Up, QsadInsts, UnalignedBufferAccess],
  aliases = ["kaveri", "generic-hsa"]>;
def gfx701 : Like<gfx700, adds = [FastFmaf], aliases = ["hawaii"]>;
def gfx702 : Like<gfx701, adds = [SixteenLdsBanks]>;
def gfx703 : Like<gfx700, adds = [SixteenLdsBanks], aliases = ["kabini", "mullins"]>;
def gfx704 : Like<gfx700, aliases = ["bonaire"]>;
def gfx705 : Like<gfx700, adds = [SixteenLdsBanks]>;
def gfx802 : Like<gfx700,
  adds = [FastDenormalF32, Gfx8Up, Asks16BitInsts, HasDpp, HasSdwa, IntClampInsts, Inv2piInlineImm, SMemrealtime,
    UnpackedD16Vmem, VgprIndexMode],
  drops = [AtomicFminFmaxFlatF32, AtomicFminFmaxFlatF64, AtomicFminFmaxGlobalF32, AtomicFminFmaxGlobalF64],
  aliases = ["iceland", "tonga"]>;
def gfx801 : Like<gfx802, adds = [FastFmaf, Xnack], aliases = ["carrizo"]>;
def gfx803 : Like<gfx802, aliases = ["fiji", "polaris10", "polaris11"]>;
def gfx805 : Like<gfx802, aliases = ["tongapro"]>;
def gfx810 : Like<gfx802,
  adds = [ImageGather4D16Bug, ImageStoreD16Bug, SixteenLdsBanks, Xnack],
  drops = [UnpackedD16Vmem],
  aliases = ["stoney"]>;
def gfx900 : Like<gfx801,
  adds = [AddNoCarryInsts, ApertureRegs, CvtNormInsts, CvtPknormVop3Insts, FlatGlobalInsts, FlatInstOffsets,
    FlatScratchInsts, Gfx9Up, HasA16, ImageGather4D16Bug, MadMixInsts, NegativeScratchOffsetBug, AsksPackedInsts, R128A16,
    UnalignedDsAccess, UnalignedScratchAccess, VmemToLdsLoadInsts],
  drops = [HasMovrel, MimgR128, TrigReducedRange, UnpackedD16Vmem],
  aliases = ["gfx902", "gfx909", "gfx90c"]>;
def "gfx9-generic" : Like<gfx900, drops = [MadMixInsts]>;
def gfx904 : Like<gfx900, adds = [FmaMixInsts], drops = [MadMixInsts]>;
def gfx906 : Like<gfx904, adds = [DlInsts, Dot10Insts, Dot1Insts, Dot2Insts, Dot7Insts, SramEcc]>;
def gfx908 : Like<gfx906,
  adds = [AtomicBufferGlobalPkAddF16NoRtnInsts, AtomicFaddNoRtnInsts, Dot3Insts, Dot4Insts, Dot5Insts, Dot6Insts,
    MaiInsts, PkFmacF16Inst]>;
def gfx90a : Like<gfx908,
  adds = [AtomicBufferGlobalPkAddF16Insts, AtomicFaddRtnInsts, AtomicFminFmaxFlatF64, AtomicFminFmaxGlobalF64,
    Dpp64bit, FlatBufferGlobalFaddF64Inst, Fmacf64Inst, Gfx90aInsts, PackedFp32Ops, PackedTid, VgprAlign2],
  drops = [AtomicBufferGlobalPkAddF16NoRtnInsts, ExtendedImageInsts, HasGds, ImageGather4D16Bug]>;
def gfx942 : Like<gfx90a,
  adds = [ArchitectedFlatScratch, AtomicDsPkAdd16Insts, AtomicFlatPkAdd16Insts, AtomicGlobalPkAddBf16Inst,
    FlatAtomicFaddF32Inst, Fp8ConversionInsts, Fp8Insts, Gfx940Insts, LshlAddU64Inst,
    MemoryAtomicFaddF32DenormalSupport, Xf32Insts, AgentScopeFineGrainedRemoteMemoryAtomics],
  drops = [ImageInsts, MadMacF32Insts]>;
def "gfx9-4-generic" : Like<gfx942, drops = [Fp8ConversionInsts, Fp8Insts, Xf32Insts]>;
def gfx950 : Like<gfx942,
  adds = [AshrPkInsts, AtomicBufferPkAddBf16Inst, Bf16CvtInsts, Bf8CvtScaleInsts, Bitop3Insts, CvtPkF16F32Inst,
    Dot12Insts, Dot13Insts, F16bf16ToFp6bf6CvtScaleInsts, F32ToF16bf16CvtSrInsts, Fp4CvtScaleInsts,
    Fp6bf6CvtScaleInsts, Fp8CvtScaleInsts, Gfx950Insts, Minimum3Maximum3F32, Minimum3Maximum3Pkf16, Permlane16Swap,
    Permlane32Swap, PrngInst],
  drops = [Xf32Insts]>;
def gfx1010 : Like<gfx904,
  adds = [AtomicFminFmaxFlatF32, AtomicFminFmaxFlatF64, AtomicFminFmaxGlobalF32, AtomicFminFmaxGlobalF64, DlInsts,
    FlatSegmentOffsetBug, GetWaveIdInst, Gfx10Up, HasDpp8, HasG16, HasMovrel, LdsMisalignedBug, MimgR128,
    NegativeUnalignedScratchOffsetBug, NsaEncoding, PkFmacF16Inst, Vop3Literal],
  drops = [AsksWave64, ImageGather4D16Bug, NegativeScratchOffsetBug, R128A16, VgprIndexMode],
  aliases = ["gfx10-1-generic"]>;
def gfx1011 : Like<gfx1010,
  adds = [Dot10Insts, Dot1Insts, Dot2Insts, Dot5Insts, Dot6Insts, Dot7Insts],
  aliases = ["gfx1012"]>;
def gfx1013 : Like<gfx1010, adds = [Gfx10AEncoding]>;
def gfx1030 : Like<gfx1011,
  adds = [Gfx103Up, Gfx10AEncoding, Gfx10BEncoding, ShaderCyclesRegister],
  drops = [FlatSegmentOffsetBug, GetWaveIdInst, LdsMisalignedBug, MadMacF32Insts, NegativeUnalignedScratchOffsetBug,
    Xnack],
  aliases = ["gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1031", "gfx1036", "gfx10-3-generic"]>;
def gfx1102 : Like<gfx1030,
  adds = [ArchitectedFlatScratch, AtomicFaddNoRtnInsts, AtomicFaddRtnInsts, Dot12Insts, Dot8Insts, Dot9Insts,
    FlatAtomicFaddF32Inst, Gfx11Up, MadIntraFwdBug, MemoryAtomicFaddF32DenormalSupport, PackedTid, PartialNsaEncoding,
    RealTrue16, True16Insts, UserSgprInit16Bug, ValuTransUseHazard],
  drops = [AtomicFminFmaxFlatF64, AtomicFminFmaxGlobalF64, Dot1Insts, Dot2Insts, Dot6Insts, HasSdwa, SMemrealtime,
    SMemtimeInst, VmemToLdsLoadInsts],
  aliases = ["gfx11-generic"]>;
def gfx1100 : Like<gfx1102, adds = [MoreVgprs]>;
def gfx1101 : Like<gfx1100, drops = [UserSgprInit16Bug]>;
def gfx1103 : Like<gfx1102, drops = [UserSgprInit16Bug]>;
def gfx1150 : Like<gfx1103,
  adds = [SaluFloat],
  drops = [MadIntraFwdBug, ValuTransUseHazard],
  aliases = ["gfx1152", "gfx1153"]>;
def gfx1151 : Like<gfx1150, adds = [MoreVgprs]>;
def gfx1200 : Like<gfx1151,
  adds = [AgentScopeFineGrainedRemoteMemoryAtomics,
    ArchitectedSgprs, AtomicBufferGlobalPkAddF16Insts, AtomicBufferPkAddBf16Inst, AtomicDsPkAdd16Insts,
    AtomicFlatPkAdd16Insts, AtomicGlobalPkAddBf16Inst, BvhDualBvh8Insts, DefaultComponentBroadcast, Dot11Insts,
    Fp8ConversionInsts, Gfx12Up, IeeeMinimumMaximumInsts, Minimum3Maximum3F16, Minimum3Maximum3F32, PseudoScalarTrans,
    RestrictedSoffset, ScalarDwordx3Loads, ShaderCyclesHiLoRegisters],
  drops = [DefaultComponentZero, Dot5Insts, HasGds, HasGws, RealTrue16, ShaderCyclesRegister],
  aliases = ["gfx1201", "gfx12-generic"]>;

// The others that LLVM 22 compiles for.
foreach name = ["gfx1250", "gfx1251"] in
  def : UnsupportedGpu<name>;
