// Barriers, messages, counters and hardware registers.

def legal_messages : Legalize<[amdgcn_s_barrier, amdgcn_wave_barrier], [Legal<>]>;
