// What the optimizations on selected code know of instructions, and how far they go.

//===-- Instructions --------------------------------------------------------===//

// Its result is its one source.
def PlainMove : Property;
def : HaveProperty<PlainMove, [
  S_MOV_B32, S_MOV_B64, S_MOV_B64_IMM_PSEUDO, V_MOV_B32_e32, V_MOV_B64_PSEUDO, V_MOV_B16_t16_e64,
]>;

// Each source is a pair of registers, of which op_sel and op_sel_hi pick one for each of two results.
def PacksSingles : Property;
def : HaveProperty<PacksSingles, [V_PK_ADD_F32, V_PK_MUL_F32, V_PK_FMA_F32]>;

// It sets scc if its result is not zero.
def TestsResult : Property;
foreach width = ["32", "64"] in
  def : HaveProperty<TestsResult, !foreach(stem,
    ["AND_B", "OR_B", "XOR_B", "ANDN2_B", "ORN2_B", "NAND_B", "NOR_B", "XNOR_B", "NOT_B", "LSHL_B", "LSHR_B", "ASHR_I",
     "BFE_U", "BFE_I"], !cast<Opcode>("S_"#stem#width))>;

//===-- Accesses ------------------------------------------------------------===//

// It leaves zeros in the high half of its result.
def LoadsUnsignedHalf : Property;

foreach load = high_half_loads in {
  defvar whole = !if(!eq(load.Bits, 16), "USHORT", load.Flat);
  defvar ds = "DS_READ_"#load.Ds;
  defvar forms = [flat_form, global_form, global_saddr_form, scratch_form, scratch_saddr_form, scratch_svs_form];
  def : Link<high_half_form, ds#"_gfx9", ds#"_D16_HI">;
  foreach form = forms in
    def : Link<high_half_form, form.Prefix#"_LOAD_"#whole#form.Suffix,
               form.Prefix#"_LOAD_"#load.Flat#"_D16_HI"#form.Suffix>;
  if !eq(load.Generics[0], G_ZEXTLOAD) then
    def : HaveProperty<LoadsUnsignedHalf, [!cast<Opcode>(ds#"_gfx9")] #
                                          !foreach(form, forms, !cast<Opcode>(form.Prefix#"_LOAD_"#whole#form.Suffix))>;
}

foreach verb = ["DS_READ", "DS_WRITE"] in
  foreach type = ["_B32_gfx9", "_B64_gfx9"] in {
    def : Link<paired_form, verb#type, verb#"2"#type>;
    def : Link<widely_paired_form, verb#type, verb#"2ST64"#type>;
  }

//===-- Limits --------------------------------------------------------------===//

// To use a value again keeps its register busy. These many instructions after its last use it is computed anew, and
// sooner if one move into a VGPR gives it.
def reuse_distance : Setting<[], 2000>;
def move_reuse_distance : Setting<[], 100>;

// How many registers may hold what has been moved out of one loop.
def hoisted_sgprs : Setting<[], 24>;
def hoisted_vgprs : Setting<[], 8>;
