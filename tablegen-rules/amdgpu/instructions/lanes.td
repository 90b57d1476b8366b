// Instructions that look at other lanes, or at which lanes are active.

def amdgcn_ballot : Intrinsic<(outs T0:$dst), (ins s1:$a), [Convergent, AlwaysUniform]>;
foreach half = ["lo", "hi"] in {
  def amdgcn_mbcnt_#half : Intrinsic<(outs s32:$dst), (ins s32:$lanes, s32:$base), [Divergent]>;
  let Also = [Divergent] in
  def V_MBCNT_#!toupper(half)#_U32_B32_e64 : Vop2<vgpr_32, vs_32, vs_32>;
}
