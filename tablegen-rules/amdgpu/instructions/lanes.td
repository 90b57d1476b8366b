// Instructions that look at other lanes, or at which lanes are active.

class Gathers<dag results, dag inputs> : Intrinsic<results, inputs, [Convergent, AlwaysUniform]>;
class Shuffles<dag results, dag inputs> : Intrinsic<results, inputs, [Convergent, Divergent]>;
class CrossLane<dag inputs, dag results = (outs vgpr_32:$vdst)> : Valu<results, inputs, [Convergent, Divergent]>;

//===-- Between lane masks and numbers --------------------------------------===//

def amdgcn_ballot : Gathers<(outs T0:$dst), (ins s1:$a)>;
def amdgcn_icmp : Gathers<(outs T0:$dst), (ins T1:$a, T1:$b, Imm:$test)>;
let Also = [Float] in
def amdgcn_fcmp : Gathers<(outs T0:$dst), (ins T1:$a, T1:$b, Imm:$test)>;
def amdgcn_inverse_ballot : Shuffles<(outs s1:$dst), (ins T0:$a)>;
def S_INVERSE_BALLOT_U32 : Sop1<sreg_32, sreg_32> { let Needs = [Wave32]; let Also = [Divergent]; }
def S_INVERSE_BALLOT_U64 : Sop1<sreg_64, sreg_64> { let Needs = [Wave64]; let Also = [Divergent]; }

foreach half = ["lo", "hi"] in {
  def amdgcn_mbcnt_#half : Intrinsic<(outs s32:$dst), (ins s32:$lanes, s32:$base), [Divergent]>;
  let Also = [Divergent] in
  def V_MBCNT_#!toupper(half)#_U32_B32_e64 : Vop2<vgpr_32, vs_32, vs_32>;
}

def amdgcn_s_bitreplicate : Gathers<(outs s64:$dst), (ins s32:$a)>;
let Needs = [Gfx9Up] in
def S_BITREPLICATE_B64_B32 : Sop1<sreg_64, sreg_32>;
foreach name = ["QUADMASK", "WQM"] in {
  def amdgcn_s_#!tolower(name) : Gathers<(outs T0:$dst), (ins T1:$a)>;
  def S_#name#_B32 : Sop1<sreg_32, sreg_32, [SCC]>;
  def S_#name#_B64 : Sop1<sreg_64, sreg_64, [SCC]>;
}
def S_WQM_MASK : OneOf<[S_WQM_B32, S_WQM_B64], [Wave32]>;

def amdgcn_wavefrontsize : Intrinsic<(outs s32:$dst), (ins)>;
// It has a result for each field of a structure.
def amdgcn_dead : Intrinsic<(outs Free:$dst), (ins), [Divergent, VariadicResults]>;

//===-- Between lanes -------------------------------------------------------===//

def G_AMDGPU_READANYLANE : Generic<(outs T0:$dst), (ins T0:$a), [Convergent, AlwaysUniform]>;
def amdgcn_readlane : Gathers<(outs T0:$dst), (ins T0:$a, s32:$lane)>;
def amdgcn_writelane : Shuffles<(outs T0:$dst), (ins T0:$a, s32:$lane, T0:$old)>;
// These two ignore exec.
def V_READLANE_B32 : Machine<(outs sreg_32_xm0:$vdst), (ins vgpr_32:$src0, sreg_32:$src1), [Convergent, AlwaysUniform]>;
def V_WRITELANE_B32
    : Machine<(outs vgpr_32:$vdst), (ins sreg_32:$src0, sreg_32:$src1, vgpr_32:$old), [Convergent, Divergent]>;

foreach name = ["PERMLANE16", "PERMLANEX16"] in {
  defvar controls = (ins Imm:$fetches_inactive, Imm:$zeroes);
  def amdgcn_#!tolower(name) : Shuffles<(outs T0:$dst), !con((ins T0:$old, T0:$a, s32:$low, s32:$high), controls)>;
  def amdgcn_#!tolower(name)#_var : Shuffles<(outs s32:$dst), !con((ins s32:$old, s32:$a, s32:$lane), controls)>;
  defvar tail = (ins vgpr_32:$old, Opt:$op_sel);
  let Needs = [Gfx10Up] in
  def V_#name#_B32_e64 : CrossLane<!con(WithModifiers<[vgpr_32, sreg_32, sreg_32]>.Operands, tail)>;
  let Needs = [Gfx12Up] in
  def V_#name#_VAR_B32_e64 : CrossLane<!con(WithModifiers<[vgpr_32, vgpr_32]>.Operands, tail)>;
}
def amdgcn_permlane64 : Shuffles<(outs T0:$dst), (ins T0:$a)>;
let Needs = [Gfx11Up] in
def V_PERMLANE64_B32 : CrossLane<(ins vgpr_32:$src0)>;
foreach rows = ["16", "32"] in {
  def amdgcn_permlane#rows#_swap
      : Shuffles<(outs s32:$dst, s32:$other), (ins s32:$a, s32:$b, Imm:$fetches_inactive, Imm:$zeroes)>;
  let Needs = [!cast<Condition>("Permlane"#rows#"Swap")] in
  def V_PERMLANE#rows#_SWAP_B32_e64
      : CrossLane<(ins vgpr_32:$old, vgpr_32:$src0, Imm:$fi, Imm:$bound_ctrl), (outs vgpr_32:$vdst, vgpr_32:$src0_out)>;
}

defvar dpp_controls = (ins Imm:$control, Imm:$rows, Imm:$banks, Imm:$zeroes);
def amdgcn_mov_dpp : Shuffles<(outs T0:$dst), !con((ins T0:$a), dpp_controls)>;
def amdgcn_update_dpp : Shuffles<(outs T0:$dst), !con((ins T0:$old, T0:$a), dpp_controls)>;
def amdgcn_mov_dpp8 : Shuffles<(outs T0:$dst), (ins T0:$a, Imm:$picks)>;
let Needs = [HasDpp] in {
  def V_MOV_B32_dpp : CrossLane<!con((ins vgpr_32:$old, vgpr_32:$src0), dpp_controls)>;
  def V_MOV_B64_DPP_PSEUDO : CrossLane<!con((ins vreg_64:$old, vreg_64:$src0), dpp_controls), (outs vreg_64:$vdst)>;
}
foreach gpu = ["10", "11", "12"] in
  let Needs = [HasDpp8, !cast<Condition>("Gfx"#gpu#"Up")]
      # !cond(!eq(gpu, "10") : [BeforeGfx11], !eq(gpu, "11") : [BeforeGfx12], true : []<Condition>) in
  def V_MOV_B32_dpp8_gfx#gpu : CrossLane<(ins vgpr_32:$old, vgpr_32:$src0, Imm:$picks, Imm:$fi)>;
def V_MOV_B32_DPP8 : OneOf<[V_MOV_B32_dpp8_gfx12, V_MOV_B32_dpp8_gfx11, V_MOV_B32_dpp8_gfx10]>;

class DsShuffle<dag inputs, list<Register> reads = [EXEC]>
    : Machine<(outs vgpr_32:$vdst), inputs, [Convergent, Divergent]> {
  let Reads = reads;
}
def amdgcn_ds_swizzle : Shuffles<(outs s32:$dst), (ins s32:$a, Imm:$pattern)>;
def DS_SWIZZLE_B32 : DsShuffle<(ins vgpr_32:$addr, Imm:$offset, Opt:$gds)>;
foreach name = ["permute", "bpermute", "bpermute_fi_b32"] in
  def amdgcn_ds_#name : Shuffles<(outs s32:$dst), (ins s32:$address, s32:$a)>;
defvar permute_inputs = (ins vgpr_32:$addr, vgpr_32:$data0, Opt:$offset);
foreach name = ["PERMUTE", "BPERMUTE"] in
  let Needs = [Gfx8Up] in
  def DS_#name#_B32 : DsShuffle<permute_inputs>;
let Needs = [Gfx12Up] in
def DS_BPERMUTE_FI_B32 : DsShuffle<permute_inputs, [M0, EXEC]>;
def amdgcn_wave_shuffle : Shuffles<(outs T0:$dst), (ins T0:$a, s32:$lane)>;

// `readlane` with a lane's number that may differ between lanes. llc does not read it.
def G_READ_DIVERGENT_LANE : Generic<(outs s32:$dst), (ins s32:$a, s32:$lane), [Convergent, Divergent]>;

// Each reduction with the suffixes of its pseudos, from 32 bits up.
class WaveReduction<string name, list<string> suffixes> {
  string Name = name;
  list<string> Suffixes = suffixes;
}
defvar wave_reductions = !listconcat(
  !foreach(name, ["ADD", "SUB"], WaveReduction<name, ["I32", "U64"]>),
  !foreach(name, ["MIN", "MAX"], WaveReduction<name, ["I32", "I64"]>),
  !foreach(name, ["UMIN", "UMAX"], WaveReduction<name, ["U32", "U64"]>),
  !foreach(name, ["AND", "OR", "XOR"], WaveReduction<name, ["B32", "B64"]>),
  !foreach(name, ["FADD", "FSUB", "FMIN", "FMAX"], WaveReduction<name, ["F32"]>));
foreach reduction = wave_reductions in {
  let Also = !if(!eq(reduction.Suffixes[0], "F32"), [Float], []<Property>) in
  def amdgcn_wave_reduce_#!tolower(reduction.Name) : Gathers<(outs T0:$dst), (ins T0:$a, Imm:$strategy)>;
  foreach suffix = reduction.Suffixes in {
    defvar width = !substr(suffix, 1);
    defvar scalar = !cast<RegisterClass>("sgpr_"#width);
    defvar source = !cast<RegisterClass>("vs_"#width);
    // llc expands it to a loop on a 64-bit scalar compare.
    let Needs = [Gfx8Up] in
    def WAVE_REDUCE_#reduction.Name#_PSEUDO_#suffix
        : Valu<(outs scalar:$sdst), (ins source:$src, Imm:$strategy), [Convergent, AlwaysUniform]>;
  }
}
defvar wave_reduce_intrinsics =
  !foreach(reduction, wave_reductions, !cast<Opcode>("amdgcn_wave_reduce_"#!tolower(reduction.Name)));

//===-- Which lanes run -----------------------------------------------------===//

foreach name = ["set_inactive", "set_inactive_chain_arg"] in
  def amdgcn_#name : Shuffles<(outs T0:$dst), (ins T0:$a, T0:$inactive)>;
let Also = [Convergent, Divergent] in
def V_SET_INACTIVE_B32 : VopModifiers<vgpr_32, [vs_32, vs_32], (ins LaneMaskNotExec:$src2)>;

// Copies that mark their input as computed in whole quads, or in the whole wave.
foreach name = ["wqm", "softwqm"] in
  def amdgcn_#name : Intrinsic<(outs T0:$dst), (ins T0:$a)>;
foreach name = ["wwm", "strict_wwm", "strict_wqm"] in
  def amdgcn_#name : Intrinsic<(outs T0:$dst), (ins T0:$a), [Convergent]>;
foreach name = ["WQM", "SOFT_WQM", "STRICT_WWM", "STRICT_WQM"] in
  def name#"" : Salu<(outs Free:$vdst), (ins Free:$src0), [], [EXEC], [Convergent]>;
defvar mode_markers = [amdgcn_wqm, amdgcn_softwqm, amdgcn_wwm, amdgcn_strict_wwm, amdgcn_strict_wqm];

def amdgcn_wqm_vote : Intrinsic<(outs s1:$dst), (ins s1:$a), [Convergent]>;
foreach name = ["kill", "wqm_demote"] in
  def amdgcn_#name : Intrinsic<(outs), (ins s1:$survives), [SideEffects, ChangesExec]>;
foreach name = ["KILL_I1_PSEUDO", "DEMOTE_I1"] in
  def SI_#name : MasksExec<(outs), (ins LaneMaskNotExec:$condition, Imm:$fatal), [Convergent]>;
def amdgcn_ps_live : Intrinsic<(outs s1:$dst), (ins), [Divergent]>;
def amdgcn_live_mask : Intrinsic<(outs s1:$dst), (ins), [Divergent, SideEffects]>;
def SI_PS_LIVE : Machine<(outs LaneMask:$sdst), (ins), [Divergent]>;
def SI_LIVE_MASK : Salu<(outs LaneMask:$sdst), (ins), [], [EXEC], [Divergent, SideEffects]>;

defvar starts_lanes = [SideEffects, Convergent, ChangesExec];
def amdgcn_init_exec : Intrinsic<(outs), (ins Imm:$lanes), starts_lanes>;
def amdgcn_init_exec_from_input : Intrinsic<(outs), (ins s32:$a, Imm:$shift), starts_lanes>;
def amdgcn_init_whole_wave : Intrinsic<(outs s1:$dst), (ins), starts_lanes # [Divergent]>;
def SI_INIT_EXEC : Salu<(outs), (ins Imm:$lanes), [EXEC], [], starts_lanes>;
def SI_INIT_EXEC_FROM_INPUT : Salu<(outs), (ins sreg_32:$src0, Imm:$shift), [EXEC], [], starts_lanes>;
def SI_INIT_WHOLE_WAVE : Salu<(outs LaneMask:$sdst), (ins), [EXEC], [EXEC], starts_lanes # [Divergent]>;
