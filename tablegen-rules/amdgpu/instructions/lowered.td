// The instructions that pseudos become, and that no selection rule builds.

foreach width = ["32", "64"] in {
  defvar mask = !cast<RegisterClass>("sreg_"#width);
  foreach name = ["AND", "ANDN2"] in
    def S_#name#_B#width#_term
        : Salu<(outs mask:$sdst), (ins mask:$src0, mask:$src1), [SCC], properties = [Terminator]>;
  // $sdst gets exec, which then becomes `$src0 OP exec`.
  let Needs = !if(!eq(width, "32"), [Gfx10Up], []<Condition>) in
  foreach name = ["OR", "XOR", "ANDN2"] in
    def S_#name#_SAVEEXEC_B#width : MasksExec<(outs mask:$sdst), (ins mask:$src0), []>;
}
class ForWave<string narrow, string wide> : OneOf<[!cast<Opcode>(narrow), !cast<Opcode>(wide)], [Wave32]>;
foreach name = ["AND", "ANDN2"] in
  def S_#name#_MASK_TERM : ForWave<"S_"#name#"_B32_term", "S_"#name#"_B64_term">;
foreach name = ["OR_SAVEEXEC", "XOR_SAVEEXEC", "ANDN2_SAVEEXEC", "LSHL", "FF1_I32", "BCNT1_I32"] in
  def S_#name#_MASK : ForWave<"S_"#name#"_B32", "S_"#name#"_B64">;

// The allocator's spills, to a stack object.
def SI_SPILL_V32_SAVE : Salu<(outs), (ins av_32:$vdata, Free:$slot), [], [EXEC], [MayStore]>;
def SI_SPILL_V32_RESTORE : Salu<(outs av_32:$vdata), (ins Free:$slot), [], [EXEC], [MayLoad]>;

def S_GETPC_B64 : Salu<(outs sreg_64:$sdst), (ins)>;

// The register that these write lies m0 after the one that they name, which therefore is no result.
def S_MOVRELD_B32 : Salu<(outs), (ins sreg_32:$sdst, sreg_32:$src0), [], [M0]>;
def S_MOVRELD_B64 : Salu<(outs), (ins sreg_64:$sdst, sreg_64:$src0), [], [M0]>;
let Reads = [M0, EXEC], Needs = [HasMovrel] in
def V_MOVRELD_B32_e32 : Valu<(outs), (ins vgpr_32:$vdst, vs_32:$src0)>;

let Needs = [VgprIndexMode] in {
  def S_SET_GPR_IDX_ON : Salu<(outs), (ins sreg_32:$src0, Imm:$src1), [M0, MODE], [M0, MODE], [SideEffects]>;
  def S_SET_GPR_IDX_OFF : Salu<(outs), (ins), [MODE], [MODE], [SideEffects]>;
  let Reads = [EXEC, M0] in {
    def V_MOV_B32_indirect_read : Valu<(outs vgpr_32:$vdst), (ins vs_32:$src0), [SideEffects]>;
    def V_MOV_B32_indirect_write : Valu<(outs), (ins vgpr_32:$vdst, vs_32:$src0), [SideEffects]>;
  }
}
