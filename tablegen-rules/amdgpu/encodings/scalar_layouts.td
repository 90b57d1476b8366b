// The bits and the syntax of the scalar formats, and the codes of the scalar registers that have names.

multiclass RegisterPairCodes<string spelling, string assembly, int number, list<Condition> needs = []> {
  def : RegisterCode<spelling, assembly, number, needs>;
  def : RegisterCode<spelling#"_lo", assembly#"_lo", number, needs>;
  def : RegisterCode<spelling#"_hi", assembly#"_hi", !add(number, 1), needs>;
}
defm exec_code : RegisterPairCodes<"exec", "exec", 126>;
defm vcc_code : RegisterPairCodes<"vcc", "vcc", 106>;
def : RegisterCode<"m0", "m0", 124, [BeforeGfx11]>;
def : RegisterCode<"m0", "m0", 125, [Gfx11Up]>;
foreach spelling = ["sgpr_null", "sgpr_null64"] in {
  def : RegisterCode<spelling, "null", 125, [Gfx10Up, BeforeGfx11]>;
  def : RegisterCode<spelling, "null", 124, [Gfx11Up]>;
}
defm flat_scratch_code : RegisterPairCodes<"flat_scr", "flat_scratch", 102, [BeforeGfx10]>;
defm xnack_mask_code : RegisterPairCodes<"xnack_mask", "xnack_mask", 104, [BeforeGfx10]>;
foreach half = ["", "_lo"] in {
  def : RegisterCode<"src_shared_base"#half, "src_shared_base", 235>;
  def : RegisterCode<"src_shared_limit"#half, "src_shared_limit", 236>;
  def : RegisterCode<"src_private_base"#half, "src_private_base", 237>;
  def : RegisterCode<"src_private_limit"#half, "src_private_limit", 238>;
}
def : RegisterCode<"src_pops_exiting_wave_id", "src_pops_exiting_wave_id", 239, [BeforeGfx11]>;
def : RegisterCode<"src_vccz", "src_vccz", 251, [BeforeGfx11]>;
def : RegisterCode<"src_execz", "src_execz", 252, [BeforeGfx11]>;
def : RegisterCode<"src_scc", "src_scc", 253>;
// The trap handler's sixteen registers start at this code.
def first_ttmp_code : Constant<108>;

foreach name = ["saved", "link", "src0"] in
  def : FieldAlias<name, "sdst">;
foreach name = ["address", "callee", "id"] in
  def : FieldAlias<name, "src0">;
def : FieldAlias<"value", "imm">;
foreach name = ["target", "value", "id", "code", "mode", "message", "event", "field", "imm", "count"] in
  def : FieldAlias<name, "simm16">;
def : FieldAlias<"slength", "soffset">;
foreach name = ["old", "sdst_in", "vdata_in"] in
  def : FieldAlias<name, "vdst_in">;

// An instruction that only tells the compiler something.
def no_layouts : Layouts<no_format, [Layout<[], 0, 0, [], [], []>]>;

//===-- The scalar ALU ------------------------------------------------------===//

class ScalarSourceField<string name, int at> : OperandField<source_field, name, [BitRun<at, 8>]>;
defvar sdst_field = SgprField<"sdst", 16>;
defvar ssrc_fields = [ScalarSourceField<"src0", 0>, ScalarSourceField<"src1", 8>];
defvar simm16_field = OperandField<short_field, "simm16", [BitRun<0, 16>]>;
defvar tied_field = TiedField<"vdst_in">;
// The constant of a multiply-add stands before the last source as a factor, and after it as the addend.
defvar constant_fields = [OperandField<literal_field, "imm">, OperandField<literal_field, "addend">];
defvar two_sources_syntax = [PlainOperand<"src0">, NumberOperand<"imm", hex_style>, PlainOperand<"src1">,
                             NumberOperand<"addend", hex_style>];

let Separator = ", " in
def m0_operand : WordModifier<"m0", ["m0"], first = 125>;
def sop1_layouts : Layouts<sop1_format, [Layout<[], 1, 0xbe800000, [BitRun<8, 8>],
  [sdst_field, ssrc_fields[0], tied_field, UnsignedField<"message", 0, 8>, UnsignedField<"m0", 0, 8>,
   UnusedField<"symbol">, UnusedField<"shift">],
  [PlainOperand<"sdst">, PlainOperand<"src0">, NumberOperand<"message">,
   m0_operand]>]>;
def sop2_layouts : Layouts<sop2_format, [Layout<[], 1, 0x80000000, [BitRun<23, 7>],
  [sdst_field, tied_field] # ssrc_fields # constant_fields, [PlainOperand<"sdst">] # two_sources_syntax>]>;
def sopc_layouts : Layouts<sopc_format, [Layout<[], 1, 0xbf000000, [BitRun<16, 7>],
  ssrc_fields # [UnsignedField<"index_mode", 8, 4>],
  [PlainOperand<"src0">, PlainOperand<"src1">, NumberOperand<"index_mode">]>]>;

class SopkLayout<list<Condition> needs, list<OperandField> constants, list<SyntaxItem> syntax>
    : Layout<needs, 1, 0xb0000000, [BitRun<23, 5>], [sdst_field, tied_field] # constants, syntax>;
defvar signed_simm16_field = OperandField<signed_short_field, "simm16", simm16_field.Runs>;
defvar sopk_syntax = [PlainOperand<"sdst">, NumberOperand<"simm16", hex_style>];
def sopk_layouts : Layouts<sopk_format, [SopkLayout<[], [signed_simm16_field], sopk_syntax>]>;
def sopk_unsigned_layouts : Layouts<sopk_format, [SopkLayout<[], [simm16_field], sopk_syntax>]>;

// The names of the hardware registers, by number. Any other is spelled as its number.
class HardwareRegisters<list<Condition> needs, list<string> names>
    : SyntaxItem<hardware_register_style, "simm16", ", ", "hwreg"> {
  list<Condition> Needs = needs;
  let Words = !foreach(name, names, !if(!empty(name), "", "HW_REG_"#name));
}
class Unnamed<int count> { list<string> Names = !listsplat("", count); }
defvar hardware_registers = [
  HardwareRegisters<[Gfx12Up], ["", "MODE", "STATUS", "", "STATE_PRIV", "GPR_ALLOC", "LDS_ALLOC", "IB_STS"]
    # Unnamed<9>.Names # ["EXCP_FLAG_PRIV", "EXCP_FLAG_USER", "TRAP_CTRL", "SCRATCH_BASE_LO", "SCRATCH_BASE_HI", "",
                          "HW_ID1", "HW_ID2", "", "", "", "", "SHADER_CYCLES_LO", "SHADER_CYCLES_HI"]>,
  HardwareRegisters<[Gfx10Up], ["", "MODE", "STATUS", "TRAPSTS", "", "GPR_ALLOC", "LDS_ALLOC", "IB_STS"]
    # Unnamed<7>.Names # ["SH_MEM_BASES", "", "", "", "", "FLAT_SCR_LO", "FLAT_SCR_HI", "", "HW_ID1", "HW_ID2", "", "",
                          "", "", "SHADER_CYCLES"]>,
  HardwareRegisters<[Gfx940Insts], ["", "MODE", "STATUS", "TRAPSTS", "HW_ID", "GPR_ALLOC", "LDS_ALLOC", "IB_STS"]
    # Unnamed<7>.Names # ["SH_MEM_BASES", "", "", "", "", "XCC_ID"]>,
  HardwareRegisters<[], ["", "MODE", "STATUS", "TRAPSTS", "HW_ID", "GPR_ALLOC", "LDS_ALLOC", "IB_STS"]
    # Unnamed<7>.Names # ["SH_MEM_BASES"]>];
def getreg_layouts : Layouts<sopk_format,
  !foreach(names, hardware_registers, SopkLayout<names.Needs, [simm16_field], [PlainOperand<"sdst">, names]>)>;
def setreg_layouts : Layouts<sopk_format, !foreach(names, hardware_registers,
  SopkLayout<names.Needs, [signed_simm16_field, constant_fields[0]],
             [names, PlainOperand<"sdst">, NumberOperand<"imm", hex_style>]>)>;

//===-- Program control -----------------------------------------------------===//

class SoppLayout<list<Condition> needs, list<SyntaxItem> syntax>
    : Layout<needs, 1, 0xbf800000, [BitRun<16, 7>], [simm16_field], syntax>;
def sopp_layouts : Layouts<sopp_format, [SoppLayout<[], [NumberOperand<"simm16">]>]>;
def endpgm_layouts : Layouts<sopp_format, [SoppLayout<[], [WordModifier<"simm16", [""]>, NumberOperand<"simm16">]>]>;
def sendmsg_layouts : Layouts<sopp_format, [
  SoppLayout<[Gfx11Up], [WordModifier<"simm16", ["sendmsg(MSG_INTERRUPT)"], first = 1>,
                         WordModifier<"simm16", ["sendmsg(MSG_DEALLOC_VGPRS)"], first = 3>, NumberOperand<"simm16">]>,
  SoppLayout<[], [WordModifier<"simm16", ["sendmsg(MSG_INTERRUPT)"], first = 1>, NumberOperand<"simm16">]>]>;

// A number that is spelled as its parts. `usual` is the one that none of them is spelled for.
class PartsLayout<list<Condition> needs, int usual, list<SyntaxItem> parts>
    : SoppLayout<needs, !listconcat(
        [SyntaxItem<fallback_style, "simm16", " ", "", !foldl(0, parts, all, part, !or(all, part.Mask)), usual>], parts)>;
class WaitLayout<list<Condition> needs, int vm, int exp, int lgkm>
    : PartsLayout<needs, !or(vm, exp, lgkm),
                  [CallModifier<"vmcnt", vm, vm>, CallModifier<"expcnt", exp, exp>, CallModifier<"lgkmcnt", lgkm, lgkm>]>;
def waitcnt_layouts : Layouts<sopp_format, [
  WaitLayout<[Gfx11Up], 0xfc00, 0x07, 0x03f0>,
  WaitLayout<[Gfx10Up], 0xc00f, 0x70, 0x3f00>,
  WaitLayout<[], 0xc00f, 0x70, 0x0f00>]>;

class DependencyCounter<string name, int mask> : CallModifier<"depctr_"#name, mask, mask>;
def depctr_layouts : Layouts<sopp_format, [PartsLayout<[], 0xff9f, [
  DependencyCounter<"hold_cnt", 0x0080>, DependencyCounter<"sa_sdst", 0x0001>, DependencyCounter<"va_vdst", 0xf000>,
  DependencyCounter<"va_sdst", 0x0e00>, DependencyCounter<"va_ssrc", 0x0100>, DependencyCounter<"va_vcc", 0x0002>,
  DependencyCounter<"vm_vsrc", 0x001c>]>]>;

defvar delay_words = ["NO_DEP", "VALU_DEP_1", "VALU_DEP_2", "VALU_DEP_3", "VALU_DEP_4", "TRANS32_DEP_1", "TRANS32_DEP_2",
                      "TRANS32_DEP_3", "FMA_ACCUM_CYCLE_1", "SALU_CYCLE_1", "SALU_CYCLE_2", "SALU_CYCLE_3"];
def delay_layouts : Layouts<sopp_format, [PartsLayout<[], 0, [
  CallModifier<"instid0", 0x00f, 0, delay_words, " | ">,
  CallModifier<"instskip", 0x070, 0, ["SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"], " | ">,
  CallModifier<"instid1", 0x780, 0, delay_words, " | ">]>]>;

// A long jump is built after hazards have been cured. Where an SGPR can be read too soon, it waits for each write.
def LongJumpsWait : AnyOf<[Gfx12Up, AllOf<[Gfx11Up, Wave64]>]>;
def scalar_writes_done : Constant<0xff9e>;
