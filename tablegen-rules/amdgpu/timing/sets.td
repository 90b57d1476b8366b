// The sets of instructions that the other tables here speak of.

//===-- Units ---------------------------------------------------------------===//

// They have no bytes, and take no time.
def Silent : InstructionSet<["IMPLICIT_DEF", "KILL", "BUNDLE", "DBG_*", "LIFETIME_*", "FAKE_USE", "WAVE_BARRIER",
                             "SCHED_*", "IGLP_OPT", "SI_MASKED_UNREACHABLE"]>;
// Allocated code has no use for them.
def OnlyForLiveness : InstructionSet<["IMPLICIT_DEF", "KILL"]>;
def Issued : InstructionSet<["*"], [Silent]>;

def ScalarMemory : InFormats<[smem_format]>;
def ScalarUnit : InFormats<[sop1_format, sop2_format, sopk_format, sopc_format, sopp_format],
                           ["SI_CALL", "SI_TCRETURN*", "SI_RETURN"]>;
def VectorUnit : InFormats<[vop1_format, vop2_format, vopc_format, vop3_format, vop3p_format, mfma_format, wmma_format,
                            dpp_format, sdwa_format, vopd_format, vintrp_format, vinterp_format]>;
def Flat : InFormats<[flat_format]>;
def Scratch : InFormats<[scratch_format]>;
def Global : InFormats<[global_format]>;
def BufferOrImage : InFormats<[mubuf_format, mtbuf_format, mimg_format]>;
def VectorMemory : SetOf<[Flat, Scratch, Global, BufferOrImage]>;
def LdsDirect : InFormats<[ldsdir_format]>;
def DataShare : InFormats<[ds_format]>;
def Exports : InFormats<[exp_format]>;

//===-- Memory --------------------------------------------------------------===//

def LdsDma : InstructionSet<["GLOBAL_LOAD_LDS_*", "BUFFER_LOAD_*_LDS_*"]>;
def Invalidates : InstructionSet<["BUFFER_WBINVL1*", "BUFFER_GL*_INV", "BUFFER_INV*", "GLOBAL_INV"]>;
def WritesBack : InstructionSet<["BUFFER_WBL2", "GLOBAL_WB*"]>;
def Samples : InstructionSet<["IMAGE_SAMPLE*", "IMAGE_GATHER*", "IMAGE_GET_LOD*", "IMAGE_MSAA_LOAD*"]>;
def RayTests : InstructionSet<["IMAGE_BVH*"]>;
// With the atomics that return nothing.
let With = [MayStore], WithoutResult = 1 in {
  def FlatStores : SetOf<[Flat]>;
  def ScratchStores : SetOf<[Scratch]>;
  def OtherStores : SetOf<[Global, BufferOrImage], [LdsDma, Samples]>;
}
def FlatLoads : SetOf<[Flat], [FlatStores]>;
def OtherLoads : SetOf<[Scratch, Global, BufferOrImage],
                        [ScratchStores, OtherStores, LdsDma, Invalidates, WritesBack, Samples, RayTests]>;
let With = [MayStore] in
def WritesGlobalMemory : SetOf<[Flat, Global, BufferOrImage], [LdsDma, Samples]>;
// They name their result as an input too, but only to keep its other half.
def HalfLoads : InstructionSet<["*_LOAD_*_D16*", "DS_READ_*_D16*"]>;
def WideStores : InstructionSet<["*_STORE_DWORDX3*", "*_STORE_DWORDX4*", "*_STORE_FORMAT_XYZ*", "*_ATOMIC_CMPSWAP_X2*"]>;
def FloatAtomics : InstructionSet<["*_ATOMIC_F*", "*_ATOMIC_*_F64*", "*_ATOMIC_*_F32*"]>;

def LdsShuffles : InstructionSet<["DS_SWIZZLE_*", "DS_PERMUTE_*", "DS_BPERMUTE_*"]>;
def AwaitsLdsDma : InstructionSet<["S_WAITCNT_lds_direct"]>;
def AccessesLds : SetOf<[DataShare, Flat, AwaitsLdsDma], [LdsShuffles]>;
def AlwaysGds : InstructionSet<["DS_GWS_*", "DS_ORDERED_COUNT", "DS_*_GS_REG_RTN"]>;
def AskedForGds : SetOf<[DataShare]>, WhoseNot<"gds", 1, 0>;
def AskedForLds : SetOf<[DataShare], [AlwaysGds]>, Whose<"gds", 1, 0>;

//===-- Control -------------------------------------------------------------===//

def Calls : InstructionSet<["SI_CALL", "S_SWAPPC_B64"]>;
def TailCalls : InstructionSet<["SI_TCRETURN*"]>;
def Returns : InstructionSet<["S_SETPC_B64_return", "SI_RETURN*"]>;
def EndsProgram : InstructionSet<["S_ENDPGM"]>;
def Jumps : InstructionSet<["S_SETPC_B64"]>;
def BranchesOnVcc : InstructionSet<["S_CBRANCH_VCC*"]>;
def Barriers : InstructionSet<["S_BARRIER"]>;
def Messages : InstructionSet<["S_SENDMSG*"]>;
def BarrierQueries : InstructionSet<["S_BARRIER_SIGNAL_ISFIRST*", "S_GET_BARRIER_STATE*", "S_BARRIER_LEAVE*"]>;
def SetsRegister : InstructionSet<["S_SETREG_*"]>;
def GetsRegister : InstructionSet<["S_GETREG_*"]>;
def SetsDenormalMode : InstructionSet<["S_DENORM_MODE"]>;
def ReadsM0Early : InstructionSet<["S_MOVREL*", "V_INTERP_*", "S_SENDMSG*", "S_TTRACEDATA", "DS_*_ADDTID_*"]>;
def Nops : InstructionSet<["S_NOP"]>;

def DependencyWaits : InstructionSet<["S_WAITCNT_DEPCTR"]>;
def CounterWaits : InstructionSet<["S_WAITCNT*", "S_WAIT_*CNT*"], [DependencyWaits, AwaitsLdsDma]>;
// The fields of `s_waitcnt_depctr`. Zero in one waits for: VALU results in VGPRs, in SGPRs and in vcc; SALU results; and
// the reading of a memory instruction's VGPRs.
def va_vdst : Constant<0xf000>;
def va_sdst : Constant<0x0e00>;
def va_vcc : Constant<0x0002>;
def sa_sdst : Constant<0x0001>;
def vm_vsrc : Constant<0x001c>;
def AwaitsValuResults : SetOf<[DependencyWaits]>, Whose<"simm16", va_vdst.Value, 0>;
def AwaitsMemoryInputs : SetOf<[DependencyWaits]>, Whose<"simm16", vm_vsrc.Value, 0>;
def DrainsValu : SetOf<[VectorMemory, DataShare, Exports]>;
// They wait for every write of an SGPR.
def DrainsSgprWrites : SetOf<[ScalarMemory, BufferOrImage]>;

//===-- Arithmetic ----------------------------------------------------------===//

def TransUnit : InstructionSet<["V_RCP_*", "V_RSQ_*", "V_SQRT_*", "V_EXP_*", "V_LOG_*", "V_SIN_*", "V_COS_*", "V_S_*"]>;
def Dpp : InFormats<[dpp_format]>;
def ReadsLane : InstructionSet<["V_READLANE_B32", "V_READFIRSTLANE_B32"]>;
def SelectsLane : InstructionSet<["V_READLANE_B32", "V_WRITELANE_B32"]>;
def Permlanes : InstructionSet<["V_PERMLANE*"]>;
def DivFmas : InstructionSet<["V_DIV_FMAS_*"]>;
def ReadsMask : InstructionSet<["V_CNDMASK_*", "V_ADDC_*", "V_SUBB*", "V_DIV_FMAS_*"]>;
def Dot : InstructionSet<["V_DOT*"]>;
def DoubleFma : InstructionSet<["V_FMA_F64*", "V_FMAC_F64*"]>;
def WideShifts : InstructionSet<["V_LSHLREV_B64*", "V_LSHRREV_B64*", "V_ASHRREV_I64*"]>;
def VectorNops : InstructionSet<["V_NOP*"]>;
def VectorWork : SetOf<[VectorUnit], [VectorNops]>;
// They round halves towards zero, and the mode must say so.
def RoundsToZero : InstructionSet<["V_INTERP_P1LL_F16", "V_INTERP_P1LV_F16", "V_INTERP_P2_F16"]>;

// These put their result in a part of its register.
let WithOperand = "op_sel" in
def WritesHighHalf : SetOf<[VectorUnit]>, WhoseNot<"src0_modifiers", mod_op_sel_hi.Value, 0>;
let WithOperand = "dst_sel" in
def WritesSelectedPart : SetOf<[VectorUnit]>, WhoseNot<"dst_sel", 7, 6>;
def WritesByte : InstructionSet<["V_CVT_SR_*8_F32*", "V_CVT_SCALEF32_SR_*8_*", "V_CVT_SCALEF32_*PK_FP4_*"]>;

//===-- Matrices ------------------------------------------------------------===//

def WaveMatrix : InFormats<[wmma_format]>;
def Matrix : InFormats<[mfma_format]>;
def PlainValu : SetOf<[VectorUnit], [Matrix]>;
def PlainValuButDot : SetOf<[PlainValu], [Dot]>;
def ReadsAgpr : InstructionSet<["V_ACCVGPR_READ_*"]>;
def WritesAgpr : InstructionSet<["V_ACCVGPR_WRITE_*"]>;

// Each MFMA is in one of these: by its factors, which are doubles, floats or narrower (XDL), and by its result.
def Dgemm4x4 : InstructionSet<["V_MFMA_F64_4X4X*"]>;
def Dgemm16x16 : InstructionSet<["V_MFMA_F64_16X16X*"]>;
def Sgemm4x4 : InstructionSet<["V_MFMA_F32_4X4X1F32*"]>;
def Sgemm16x16 : InstructionSet<["V_MFMA_F32_16X16X1F32*", "V_MFMA_F32_16X16X4F32*"]>;
def Sgemm32x32 : InstructionSet<["V_MFMA_F32_32X32X1F32*", "V_MFMA_F32_32X32X2F32*"]>;
def Xdl4x4 : InstructionSet<["V_MFMA_*32_4X4X*"], [Sgemm4x4]>;
// From gfx942 on, the fast ones take half the passes.
def SlowXdl16x16 : InstructionSet<["V_MFMA_*32_16X16X4*", "V_MFMA_*16X16X128_F8F6F4*_f8*"], [Sgemm16x16]>;
def FastXdl16x16 : InstructionSet<["V_*MFMA*32_16X16X*"], [Sgemm16x16, SlowXdl16x16]>;
def SlowXdl32x32 : InstructionSet<["V_MFMA_*32_32X32X4F16*", "V_MFMA_*32_32X32X4BF16*", "V_MFMA_I32_32X32X4I8*",
                                   "V_MFMA_*32X32X64_F8F6F4*_f8*"]>;
def FastXdl32x32 : InstructionSet<["V_*MFMA*32_32X32X*"], [Sgemm32x32, SlowXdl32x32]>;

defvar dgemm = [Dgemm4x4, Dgemm16x16];
defvar sgemm = [Sgemm4x4, Sgemm16x16, Sgemm32x32];
defvar xdl = [Xdl4x4, SlowXdl16x16, FastXdl16x16, SlowXdl32x32, FastXdl32x32];

// The MFMAs that take this many passes through the matrix unit.
class Passes<int count, list<InstructionSet> of> {
  int Count = count;
  list<InstructionSet> Of = of;
}
defvar early_passes = [Passes<2, [Sgemm4x4, Xdl4x4]>, Passes<8, [Sgemm16x16, SlowXdl16x16, FastXdl16x16]>,
                       Passes<16, [Sgemm32x32, SlowXdl32x32, FastXdl32x32]>];
defvar sgemm_passes = [Passes<2, [Sgemm4x4]>, Passes<8, [Sgemm16x16]>, Passes<16, [Sgemm32x32]>];
defvar xdl_passes = [Passes<2, [Xdl4x4]>, Passes<4, [FastXdl16x16]>, Passes<8, [SlowXdl16x16, FastXdl32x32]>,
                     Passes<16, [SlowXdl32x32]>];
