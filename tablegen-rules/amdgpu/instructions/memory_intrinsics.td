// The intrinsics of the data share and of global memory, and the instructions that only they use.

defvar changes_memory = [MayLoad, MayStore, SideEffects];
defvar exchanges_memory = [MayLoad, MayStore, SideEffects, Divergent];

// Counters, at the address in m0.
foreach name = ["append", "consume"] in {
  def amdgcn_ds_#name : Intrinsic<(outs s32:$dst), (ins T0:$address, Imm:$is_volatile),
                                  [MayLoad, MayStore, SideEffects, Convergent]>;
  def DS_#!toupper(name) : DsInstruction<(outs vgpr_32:$vdst), (ins Imm:$offset, Imm:$gds), ds_atomic, [], 1>;
}
let Needs = [HasGds] in
foreach name = ["add", "swap"] in
  def amdgcn_ds_ordered_#name : Intrinsic<(outs s32:$dst),
    (ins T0:$address, s32:$value, Free:$ordering, Free:$scope, Free:$is_volatile, Imm:$index, Imm:$releases,
         Imm:$is_done),
    exchanges_memory>;
def DS_ORDERED_COUNT : DsInstruction<(outs vgpr_32:$vdst), (ins vgpr_32:$addr, Imm:$offset), ds_atomic, [HasGds], 1>;

// The counters of geometry shaders.
foreach name = ["add", "sub"] in {
  let Spelling = "llvm.amdgcn.ds."#name#".gs.reg.rtn" in
  def amdgcn_ds_#name#_gs_reg : Intrinsic<(outs T0:$dst), (ins s32:$value, Imm:$offset), exchanges_memory>;
  def DS_#!toupper(name)#_GS_REG_RTN
      : DsInstruction<(outs vreg_64:$vdst), (ins vgpr_32:$data0, Imm:$offset), exchanges_memory, [Gfx11Up, HasGds], 1>;
}

// The stack of a ray's traversal, in the LDS. Each pushes some of $nodes, pops the next, and updates the stack's address.
class StackStep<Type popped, Type nodes>
    : Intrinsic<(outs popped:$dst, s32:$next), (ins s32:$address, s32:$last, nodes:$nodes, Imm:$offset), exchanges_memory>;
class DsStackStep<RegisterClass popped, RegisterClass nodes, Condition needs>
    : DsInstruction<(outs popped:$vdst, vgpr_32:$addr_out), (ins vgpr_32:$addr, vgpr_32:$data0, nodes:$data1, Imm:$offset),
                    exchanges_memory, [needs], 1>;
def amdgcn_ds_bvh_stack_rtn : StackStep<s32, v4s32>;
def amdgcn_ds_bvh_stack_push4_pop1_rtn : StackStep<s32, v4s32>;
def amdgcn_ds_bvh_stack_push8_pop1_rtn : StackStep<s32, v8s32>;
def amdgcn_ds_bvh_stack_push8_pop2_rtn : StackStep<s64, v8s32>;
def DS_BVH_STACK_RTN_B32 : DsStackStep<vgpr_32, vreg_128, Gfx11Up>;
def DS_BVH_STACK_PUSH8_POP1_RTN_B32 : DsStackStep<vgpr_32, vreg_256, Gfx12Up>;
def DS_BVH_STACK_PUSH8_POP2_RTN_B64 : DsStackStep<vreg_64, vreg_256, Gfx12Up>;

// Global wave sync: barriers and semaphores between work-groups.
defvar synchronizes = [MayLoad, MayStore, SideEffects, Convergent];
defvar gws_with_value = ["init", "barrier", "sema_br"];
defvar gws_without_value = ["sema_v", "sema_p", "sema_release_all"];
// From gfx90a on the value must be in an even register, and so is the low half of a pair.
def GwsValue : OperandClass<32, [vgpr]>;
def : Substitute<GwsValue, VgprAlign2, vreg_64_align2>;
def : Substitute<GwsValue, Not<VgprAlign2>, vgpr_32>;
foreach name = gws_with_value in {
  def amdgcn_ds_gws_#name : Intrinsic<(outs), (ins s32:$value, s32:$resource), synchronizes>;
  def DS_GWS_#!toupper(name) : DsInstruction<(outs), (ins GwsValue:$data0, Imm:$offset), synchronizes, [HasGws], 1>;
}
foreach name = gws_without_value in {
  def amdgcn_ds_gws_#name : Intrinsic<(outs), (ins s32:$resource), synchronizes>;
  def DS_GWS_#!toupper(name) : DsInstruction<(outs), (ins Imm:$offset), synchronizes,
                                             !if(!eq(name, "sema_release_all"), [HasGws, Gfx7Up], [HasGws]), 1>;
}

// Loads that transpose a matrix across the lanes.
class TransposingLoad<Type pointer>
    : Intrinsic<(outs T0:$dst), (ins pointer:$address), [MayLoad, Convergent, Divergent]>;
foreach name = ["tr4_b64", "tr6_b96", "tr8_b64", "tr16_b64"] in
  def amdgcn_ds_read_#name : TransposingLoad<p3>;
foreach name = ["B4", "B8", "B16"] in
  def DS_READ_B64_TR_#name : NewerDs<(outs vreg_64:$vdst), (ins), [MayLoad, Convergent, Divergent], [Gfx950Insts]>;
def DS_READ_B96_TR_B6 : NewerDs<(outs vreg_96:$vdst), (ins), [MayLoad, Convergent, Divergent], [Gfx950Insts]>;
foreach width = [64, 128] in {
  def amdgcn_global_load_tr_b#width : TransposingLoad<p1>;
  foreach form = [global_form, global_saddr_form] in {
    def GLOBAL_LOAD_TR_B#width#_w32#form.Suffix : FlatLoad<form, VgprTuple<width>.Class, [Gfx12Up, Wave32]>;
    def GLOBAL_LOAD_TR_B#width#_w64#form.Suffix : FlatLoad<form, VgprTuple<!div(width, 2)>.Class, [Gfx12Up, Wave64]>;
  }
}

// Loads from global memory straight into the LDS, at the address in m0.
foreach name = ["global_load_lds", "load_to_lds"] in
  def amdgcn_#name
      : Intrinsic<(outs), (ins T0:$address, p3:$to, Imm:$bytes, Imm:$offset, Imm:$policy), changes_memory>;
class LdsLoad<int bytes, string name, list<Condition> needs = []> {
  int Bytes = bytes;
  string Name = "GLOBAL_LOAD_LDS_"#name;
  list<Condition> WidthNeeds = !listconcat([VmemToLdsLoadInsts], needs);
}
defvar lds_loads = [LdsLoad<1, "UBYTE">, LdsLoad<2, "USHORT">, LdsLoad<4, "DWORD">,
                    LdsLoad<12, "DWORDX3", [Gfx950Insts]>, LdsLoad<16, "DWORDX4", [Gfx950Insts]>];
let Reads = [M0, EXEC] in
foreach load = lds_loads in
  foreach form = [global_form, global_saddr_form] in
    def load.Name#form.Suffix
        : FlatInstruction<form, (outs), !con(form.Saddr, form.Vaddr), [MayLoad, MayStore], load.WidthNeeds>;

class AtomicIntrinsic : Intrinsic<(outs T0:$dst), (ins T1:$address, T0:$value), exchanges_memory> {
  let Needs = [Gfx12Up];
}
foreach space = ["flat", "global"] in
  foreach name = ["fmin", "fmax"] in
    def amdgcn_#space#_atomic_#name#_num : AtomicIntrinsic;
def amdgcn_global_atomic_ordered_add_b64 : AtomicIntrinsic;
foreach form = [global_form, global_saddr_form] in
  def GLOBAL_ATOMIC_ORDERED_ADD_B64#form.Suffix#_RTN
      : FlatAtomic<form, (outs vreg_64:$vdst), vreg_64, [Gfx12Up], Optional<1>>;

def amdgcn_s_prefetch_data : Intrinsic<(outs), (ins T0:$address, s32:$length), changes_memory>;
