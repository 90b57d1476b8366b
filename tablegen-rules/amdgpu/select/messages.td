// Barriers, messages, counters and hardware registers.

// The lanes of one wave run in step, so they need only a fence for the scheduler.
def select_barrier : Selects<[amdgcn_s_barrier], [
  Do<[], (WAVE_BARRIER), needs = [Optimizing], when = [(group_is_one_wave)]>,
  Do<[], (S_BARRIER)>,
  Do<[], (do (S_BARRIER_SIGNAL_IMM -1), (S_BARRIER_WAIT -1))>,
]>;
def select_wave_barrier : Select<(amdgcn_wave_barrier), (WAVE_BARRIER)>;
