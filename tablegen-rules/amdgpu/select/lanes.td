// Intrinsics that look at other lanes.

def select_ballot : Selects<[amdgcn_ballot], [
  Do<[s32], (COPY (active_lanes $a)), needs = [Wave32]>,
  Do<[s64], (COPY (active_lanes $a)), needs = [Wave64]>,
  Do<[s64], (REG_SEQUENCE (active_lanes $a), sub0, (S_MOV_B32 0), sub1)>,
  Do<[s32], (LOW (active_lanes $a))>,
]>;

foreach half = ["lo", "hi"] in
  def select_mbcnt_#half : Select<(!cast<Opcode>("amdgcn_mbcnt_"#half) $lanes, $base),
                                  (!cast<Opcode>("V_MBCNT_"#!toupper(half)#"_U32_B32_e64") $lanes, $base)>;
