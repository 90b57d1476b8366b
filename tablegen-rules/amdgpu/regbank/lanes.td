// Intrinsics that look at other lanes.

def ballot_banks : Banks<[amdgcn_ballot], [Map<Always, [], Sgpr, (places Vcc:$a)>]>;
def readfirstlane_banks : Banks<[amdgcn_readfirstlane], [Map<Always, [], Sgpr, (places Vgpr:$a)>]>;
def lane_count_banks : Banks<[amdgcn_mbcnt_lo, amdgcn_mbcnt_hi], [OnVector<>]>;
