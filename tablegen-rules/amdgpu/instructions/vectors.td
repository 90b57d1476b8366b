// Instructions that pack halves and index registers, and the sums of products and differences.

let Needs = [PackedInsts] in
foreach halves = ["LL", "LH", "HH"] in
  def S_PACK_#halves#_B32_B16 : Sop2<sreg_32, sreg_32, sreg_32>;
let Needs = [Gfx11Up] in
def S_PACK_HL_B32_B16 : Sop2<sreg_32, sreg_32, sreg_32>;

//===-- Registers by index --------------------------------------------------===//

let Reads = [M0] in {
  def S_MOVRELS_B32 : Sop1<sreg_32, sreg_32>;
  def S_MOVRELS_B64 : Sop1<sreg_64, sreg_64>;
}
let Reads = [M0, EXEC], Needs = [HasMovrel] in
def V_MOVRELS_B32_e32 : Vop1<vgpr_32, vgpr_32>;

// An instruction of the shape `tuple = tuple, value, ..., first subregister`.
class IndexedWrite<string file, int width, dag operands, RegisterClass tuple = !cast<RegisterClass>(file#width)>
    : Machine<(outs tuple:$vdst), !con((ins tuple:$vsrc), operands, (ins Imm:$subreg)), []>;

foreach width = tuple_widths in {
  defvar count = !div(width, 32);
  let Reads = [M0] in
  def S_INDIRECT_REG_WRITE_MOVREL_B32_V#count : IndexedWrite<"sreg_", width, (ins sreg_32:$val)>;
  let Reads = [M0, EXEC], Needs = [HasMovrel] in
  def V_INDIRECT_REG_WRITE_MOVREL_B32_V#count : IndexedWrite<"vreg_", width, (ins vgpr_32:$val)>;
  let Writes = [M0], Reads = [M0, EXEC], Needs = [VgprIndexMode] in {
    def V_INDIRECT_REG_WRITE_GPR_IDX_B32_V#count : IndexedWrite<"vreg_", width, (ins vgpr_32:$val, sreg_32:$idx)>;
    def V_INDIRECT_REG_READ_GPR_IDX_B32_V#count
        : Machine<(outs vgpr_32:$vdst), (ins !cast<RegisterClass>("vreg_"#width):$vsrc, sreg_32:$idx, Imm:$subreg)>;
  }
}
let Reads = [M0] in
foreach count = [2, 4, 8, 16] in
  def S_INDIRECT_REG_WRITE_MOVREL_B64_V#count : IndexedWrite<"sreg_", !mul(count, 64), (ins sreg_64:$val)>;
