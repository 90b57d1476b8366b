// What the suffixes of instructions' names mean for their encodings.

// These tell forms apart that differ only for the compiler, or whose operands say the rest.
foreach text = ["_term", "_soft", "_pseudo", "_return", "_sideeffects", "_mode", "_const", "_exact", "_ec", "_mac",
                "_vgprcd", "_twoaddr", "_threeaddr", "_w32", "_w64", "_f4", "_f6", "_f8", "_16bank", "_SADDR", "_SVS",
                "_OFFSET", "_NORTN", "_nortn", "_nsa", "_sa", "_a16", "_vi", "_gfx9", "_gfx90a"] in
  def : NameSuffix<text>;
foreach dwords = 1...12 in
  def : NameSuffix<"_V"#dwords>;
foreach text = ["_t16", "_fake16"] in
  def : NameSuffix<text, only = [Gfx11Opcodes, Gfx12Opcodes]>;
def : NameSuffix<"_gfx10", only = [Gfx10Opcodes]>;
def : NameSuffix<"_gfx11", only = [Gfx11Opcodes]>;
foreach text = ["_gfx12", "_VBUFFER"] in
  def : NameSuffix<text, only = [Gfx12Opcodes]>;

//===-- The vector ALU ------------------------------------------------------===//

def : NameSuffix<"_e32", cases = !foreach(layouts, [vop1_layouts, vop2_layouts, vop2_without_dpp_layouts, vopc_layouts]<Layouts>,
                                          SuffixCase<layouts, layouts, "_e32">)>;
def : NameSuffix<"_e64", cases = [
  SuffixCase<vop1_layouts, vop3_layouts, "_e64", [0x140, 0x180, 0x180, 0x180]>,
  SuffixCase<vop2_layouts, vop3_layouts, "_e64", [0x100, 0x100, 0x100, 0x100]>,
  SuffixCase<vop2_without_dpp_layouts, vop3_layouts, "_e64", [0x100, 0x100, 0x100, 0x100]>,
  SuffixCase<vopc_layouts, vop3_layouts, "_e64">]
  # !foreach(layouts, [vop3_layouts, vop3b_layouts, unselecting_layouts, mfma_layouts, mfma_f64_layouts,
                       scaled_mfma_layouts]<Layouts>, SuffixCase<layouts, layouts>)>;
def : NameSuffix<"_opsel", cases = [SuffixCase<vop3_layouts, vop3_layouts>], only = [Gfx9Opcodes, Gfx10Opcodes]>;
def : NameSuffix<"_dpp", cases = [
  SuffixCase<vop1_layouts, vop1_dpp_layouts, "_dpp">, SuffixCase<vop2_layouts, vop2_dpp_layouts, "_dpp">]>;
def : NameSuffix<"_dpp8", cases = [SuffixCase<vop1_layouts, vop1_dpp8_layouts, "_dpp">]>;
def : NameSuffix<"_sdwa", cases = [SuffixCase<vop1_layouts, vop1_sdwa_layouts, "_sdwa">], only = [Gfx9Opcodes]>;
// A compare that writes only exec.
def : NameSuffix<"_nosdst", (fixed_operands 126:$exec_result), only = !tail(generations)>;

//===-- Memory --------------------------------------------------------------===//

def : NameSuffix<"_SGPR", cases = [SuffixCase<smem_layouts, smem_both_layouts>]>;
def : NameSuffix<"_IMM", cases = [SuffixCase<smem_layouts, smem_immediate_layouts>,
                                  SuffixCase<smem_both_layouts, smem_both_layouts>]>;
def : NameSuffix<"_ST", (fixed_operands 1:$no_address)>;
def : NameSuffix<"_OFFEN", (fixed_operands 1:$offen)>;
def : NameSuffix<"_IDXEN", (fixed_operands 1:$idxen)>;
def : NameSuffix<"_BOTHEN", (fixed_operands 1:$offen, 1:$idxen)>;
def : NameSuffix<"_TFE", (fixed_operands 1:$tfe)>;
def : NameSuffix<"_LDS", (fixed_operands 1:$lds), only = [Gfx9Opcodes, Gfx10Opcodes]>;
def : NameSuffix<"_RTN", (fixed_operands 1:$cpol)>;
def : NameSuffix<"_DONE", (fixed_operands 1:$done)>;
def : NameSuffix<"_ROW", (fixed_operands 1:$row_en), only = [Gfx11Opcodes, Gfx12Opcodes]>;
