// What the order of instructions, their pairs and their clauses depend on. The latencies of arithmetic are in `timing/`.

// Its side effects hold back accesses to memory, and nothing else. No instruction passes any other side effect.
def OrdersOnlyMemory : Property;
def : HaveProperty<OrdersOnlyMemory, [ATOMIC_FENCE, WAVE_BARRIER, S_BARRIER, S_BARRIER_SIGNAL_IMM, S_BARRIER_WAIT]>;

// The cycles in which a load is expected back.
def vector_memory_latency : Setting<[], 400>;
def scalar_memory_latency : Setting<[], 40>;
def lds_latency : Setting<[], 48>;

// A vector instruction that reads another's VGPR sooner may need an s_nop; and the same for an SGPR.
def least_vector_latency : Setting<[When<Gfx940Insts, 2>], 1>;
def vector_to_scalar_latency : Setting<[When<Gfx940Insts, 3>], 1>;

// The SGPRs that a block may fill to hide latency. With more, a gfx9 SIMD holds fewer waves.
def free_sgprs : Setting<[When<AnyOf<[Gfx10Up, Gfx90aInsts]>, 84>], 66>;

def DualIssue : Named<"pairs of vector instructions", [Gfx11Up, Wave32]>;
def vector_issue_width : Setting<[When<DualIssue, 2>], 1>;
// The halves of a pair need VGPRs in different banks, so neighbouring results take the banks in turn.
def vgpr_banks_in_turn : Setting<[When<DualIssue, 4>], 1>;
// The second of two moves reads its source through the port of src2.
def DualMovesShareBanks : AllOf<[Gfx12Up]>;

def longest_clause : Setting<[When<Gfx11Up, 32>, When<Gfx10Up, 63>], 0>;
def StoreClauses : AllOf<[Gfx11Up]>;
