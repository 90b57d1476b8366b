// What the optimizations on selected code know of instructions, and how far they go.

// Its result is its one source.
def PlainMove : Property;
def : HaveProperty<PlainMove, [
  S_MOV_B32, S_MOV_B64, S_MOV_B64_IMM_PSEUDO, V_MOV_B32_e32, V_MOV_B64_PSEUDO, V_MOV_B16_t16_e64,
]>;

// It sets scc if its result is not zero.
def TestsResult : Property;
foreach width = ["32", "64"] in
  def : HaveProperty<TestsResult, !foreach(stem,
    ["AND_B", "OR_B", "XOR_B", "ANDN2_B", "ORN2_B", "NAND_B", "NOR_B", "XNOR_B", "NOT_B", "LSHL_B", "LSHR_B", "ASHR_I",
     "BFE_U", "BFE_I"], !cast<Opcode>("S_"#stem#width))>;

// To use a value again keeps its register busy. These many instructions after its last use it is computed anew, and
// sooner if one move into a VGPR gives it.
def reuse_distance : Setting<[], 2000>;
def move_reuse_distance : Setting<[], 100>;

// How many registers may hold what has been moved out of one loop.
def hoisted_sgprs : Setting<[], 24>;
def hoisted_vgprs : Setting<[], 8>;
