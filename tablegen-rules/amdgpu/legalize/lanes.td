// Intrinsics that look at other lanes.

def legal_lane_counts : Legalize<[amdgcn_ballot, amdgcn_readfirstlane, amdgcn_mbcnt_lo, amdgcn_mbcnt_hi], [Legal<>]>;
