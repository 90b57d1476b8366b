// Barriers, messages, counters and hardware registers.

def message_banks : Banks<[amdgcn_s_barrier, amdgcn_wave_barrier], [Map<Always, [], Sgpr>]>;
