// The bits and the syntax of the vector ALU's formats.

//===-- One dword, and DPP and SDWA, which add a second ----------------------===//

// From gfx11 on, the top bit of a 16-bit operand's index picks the half.
class ShortVgprField<string name, int at> : VgprField<name, at, [BitRun<!add(at, 7), 1, high_half_bit>]>;
defvar short_vdst = ShortVgprField<"vdst", 17>;
defvar short_src0 = OperandField<source_field, "src0", [BitRun<0, 9>, BitRun<7, 1, high_half_bit>]>;
defvar short_src1 = ShortVgprField<"src1", 9>;
// A swap's second result is its source, and its second source is its result.
defvar swap_fields = [OperandField<tied_to_source_field, "other">, tied_field];
foreach name = ["vdst1", "src0_out"] in
  def : FieldAlias<name, "other">;
def : FieldAlias<"src1", "vdst_in">;

defvar vcc_result = SyntaxItem<vcc_result_style, "src0", ", ">;
defvar vcc_source = SyntaxItem<vcc_source_style, "src0", ", ">;
class ModifiedOperand<string name> : SyntaxItem<modified_style, name, ", ">;

// The first dword of an instruction, but for its first source.
class ShortWord<Format format, int base, BitRun opcode, list<OperandField> fields, list<SyntaxItem> results,
                list<SyntaxItem> sources> {
  Format In = format;
  int Base = base;
  list<BitRun> OpcodeRuns = [opcode];
  list<OperandField> Fields = fields;
  list<SyntaxItem> Syntax = results # [ModifiedOperand<"src0">] # sources;
}
def vop1_word : ShortWord<vop1_format, 0x7e000000, BitRun<9, 8>, [short_vdst] # swap_fields, [PlainOperand<"vdst">], []>;
def vop2_word : ShortWord<vop2_format, 0, BitRun<25, 6>, [short_vdst, short_src1, tied_field] # constant_fields,
                          [PlainOperand<"vdst">, vcc_result],
                          [two_sources_syntax[1], ModifiedOperand<"src1">, two_sources_syntax[3], vcc_source]>;
def vopc_word : ShortWord<vopc_format, 0x7c000000, BitRun<17, 8>, [short_src1, UnusedField<"exec_result">],
                          [vcc_result], [ModifiedOperand<"src1">]>;

class ShortLayouts<ShortWord word> : Layouts<word.In,
  [Layout<[], 1, word.Base, word.OpcodeRuns, word.Fields # [short_src0], word.Syntax>]>;
def vop1_layouts : ShortLayouts<vop1_word>;
def vop2_layouts : ShortLayouts<vop2_word>;
def vop2_without_dpp_layouts : ShortLayouts<vop2_word>;
def vopc_layouts : ShortLayouts<vopc_word>;

class DppControls<string word, int first, int least, int most>
    : WordModifier<"control", !foreach(count, !range(least, !add(most, 1)), word#":"#count), first = first>;
defvar quad_permutations = WordModifier<"control", !foreach(picks, !range(256),
  "quad_perm:["#!and(picks, 3)#","#!and(!srl(picks, 2), 3)#","#!and(!srl(picks, 4), 3)#","#!srl(picks, 6)#"]")>;
defvar row_controls = [quad_permutations, DppControls<"row_shl", 0x101, 1, 15>, DppControls<"row_shr", 0x111, 1, 15>,
                       DppControls<"row_ror", 0x121, 1, 15>,
                       WordModifier<"control", ["row_mirror", "row_half_mirror"], first = 0x140>];
defvar wave_controls = [DppControls<"wave_shl", 0x130, 1, 1>, DppControls<"wave_rol", 0x134, 1, 1>,
                        DppControls<"wave_shr", 0x138, 1, 1>, DppControls<"wave_ror", 0x13c, 1, 1>,
                        WordModifier<"control", ["row_bcast:15", "row_bcast:31"], first = 0x142>];
class DppMask<string name, string keyword> : NumberModifier<name, keyword, hex_style, 0xf> { let IsAlways = 1; }
class DppLayout<list<Condition> needs, ShortWord word, list<SyntaxItem> controls>
    : Layout<needs, 2, !or(word.Base, 0xfa), word.OpcodeRuns,
        word.Fields # [ShortVgprField<"src0", 32>, UnsignedField<"control", 40, 9>, UnsignedField<"zeroes", 51>,
                       UnsignedField<"src0_modifiers", 52, 2>, UnsignedField<"src1_modifiers", 54, 2>,
                       UnsignedField<"banks", 56, 4>, UnsignedField<"rows", 60, 4>],
        word.Syntax # row_controls # controls # [DppMask<"rows", "row_mask">, DppMask<"banks", "bank_mask">,
                                                 WordModifier<"zeroes", ["", "bound_ctrl:1"]>,
                                                 // An older spelling of the same, which is only read.
                                                 WordModifier<"zeroes", ["bound_ctrl:0"], first = 1>]>;
class DppLayouts<ShortWord word> : Layouts<dpp_format, [
  DppLayout<[Gfx10Up], word, [DppControls<"row_share", 0x150, 0, 15>, DppControls<"row_xmask", 0x160, 0, 15>]>,
  DppLayout<[Gfx90aInsts], word, wave_controls # [DppControls<"row_newbcast", 0x150, 0, 15>]>,
  DppLayout<[], word, wave_controls>]>;
def vop1_dpp_layouts : DppLayouts<vop1_word>;
def vop2_dpp_layouts : DppLayouts<vop2_word>;

// $fi is the code that stands in place of the source.
def vop1_dpp8_layouts : Layouts<dpp_format, [Layout<[], 2, vop1_word.Base, vop1_word.OpcodeRuns,
  vop1_word.Fields # [UnsignedField<"fi", 0, 8>, ShortVgprField<"src0", 32>, UnsignedField<"picks", 40, 24>],
  vop1_word.Syntax # [ListModifier<"picks", "dpp8", 3, 0xffffff, -1>, WordModifier<"fi", ["", "fi:1"], first = 0xe9>]>]>;

defvar omod_modifier = WordModifier<"omod", ["", "mul:2", "mul:4", "div:2"]>;

// Only the form that writes a whole register.
def vop1_sdwa_layouts : Layouts<sdwa_format, [Layout<[], 2, !or(vop1_word.Base, 0xf9, !shl(6, 40)), vop1_word.OpcodeRuns,
  [short_vdst, OperandField<inline_source_field, "src0", [BitRun<32, 8>, BitRun<55, 1, vector_bit, inverted = 1>]>,
   UnsignedField<"clamp", 45>, UnsignedField<"omod", 46, 2>, UnsignedField<"src0_sel", 48, 3>],
  vop1_word.Syntax # [FlagModifier<"clamp">, omod_modifier, WordModifier<"src0_sel",
    !foreach(part, ["BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"], "src0_sel:"#part)>]>]>;

// The halves of a pair. The second result's lowest bit is the opposite of the first's.
class DualLayouts<int base, BitRun opcode, OperandField vdst, int sources> : Layouts<vopd_format, [
  Layout<[], 2, base, [opcode],
         [vdst, OperandField<source_field, "src0", [BitRun<sources, 9>]>, VgprField<"src1", !add(sources, 9)>,
          tied_field] # constant_fields,
         [PlainOperand<"vdst">] # two_sources_syntax>]>;
def vopd_x_layouts : DualLayouts<0xc8000000, BitRun<22, 4>, VgprField<"vdst", 56>, 0>;
def vopd_y_layouts : DualLayouts<0, BitRun<17, 5>, OperandField<register_field, "vdst", [BitRun<49, 7, 1>], 0x101>, 32>;

//===-- Two dwords ----------------------------------------------------------===//

class SourceAt<int index> { int Bit = !add(32, !mul(index, 9)); }
// The half of a register is in op_sel.
class LongSources<FieldKind kind> {
  list<OperandField> Fields = !foreach(index, [0, 1, 2], OperandField<kind, "src"#index,
    [BitRun<SourceAt<index>.Bit, 9>, BitRun<!add(11, index), 1, high_half_bit>]>);
}
defvar long_vdst = VgprField<"vdst", 0, [BitRun<14, 1, high_half_bit>]>;
defvar clamp_field = UnsignedField<"clamp", 15>;
defvar omod_field = UnsignedField<"omod", 59, 2>;
// These repeat what the sources' modifiers say.
defvar summary_fields = !foreach(name, ["op_sel", "op_sel_hi", "neg_lo", "neg_hi"], UnusedField<name>);

// The runs of the bits of a source's modifiers: neg, abs or neg_hi, op_sel, and op_sel_hi or the result's op_sel.
class NegRun<int index> : BitRun<!add(61, index)>;
class AbsRun<int index> : BitRun<!add(8, index), 1, 1>;
class OpSelRun<int index> : BitRun<!add(11, index), 1, 2>;
class ModifiersField<int index, list<BitRun> runs, int implied = 0, int absent = 0>
    : OperandField<unsigned_field, "src"#index#"_modifiers", runs, implied, absent>;
defvar result_op_sel_run = BitRun<14, 1, 3>;
defvar op_sel_modifier = PerSource<"op_sel", 4, 0, op_sel_style>;
defvar modified_sources = !foreach(index, [0, 1, 2], ModifiedOperand<"src"#index>);

class Vop3Layout<list<Condition> needs, int base, FieldKind sources, list<OperandField> fields, list<SyntaxItem> syntax>
    : Layout<needs, 2, base, [BitRun<16, 10>], [long_vdst, clamp_field, omod_field] # LongSources<sources>.Fields # fields,
             syntax # [FlagModifier<"clamp">, omod_modifier]>;
class Vop3Layouts<list<OperandField> fields, list<SyntaxItem> syntax> : Layouts<vop3_format, [
  Vop3Layout<[Gfx10Up], 0xd4000000, source_field, fields, syntax>,
  Vop3Layout<[], 0xd0000000, inline_source_field, fields, syntax>]>;

def vop3_layouts : Vop3Layouts<
  [ModifiersField<0, [NegRun<0>, AbsRun<0>, OpSelRun<0>, result_op_sel_run]>,
   ModifiersField<1, [NegRun<1>, AbsRun<1>, OpSelRun<1>]>, ModifiersField<2, [NegRun<2>, AbsRun<2>, OpSelRun<2>]>,
   SgprField<"sdst", 8>, summary_fields[0], SgprField<"exec_result", 0>,
   UnsignedField<"fi", 11>, UnsignedField<"bound_ctrl", 12>, UnsignedField<"result_byte", 13, 2>,
   OperandField<unsigned_field, "byte_sel", [BitRun<12>, BitRun<11, 1, 1>]>,
   OperandField<unsigned_field, "bitop3", [BitRun<61, 3>, BitRun<8, 3, 3>, BitRun<59, 2, 6>]>] # swap_fields,
  [PlainOperand<"vdst">, PlainOperand<"sdst">] # modified_sources
    # [NumberModifier<"bitop3", style = hex_style>, op_sel_modifier, NumberModifier<"byte_sel">,
       NumberModifier<"result_byte", "byte_sel">, NumberModifier<"bound_ctrl">, NumberModifier<"fi">]>;
// A scalar result takes the room of abs and op_sel.
def vop3b_layouts : Vop3Layouts<[SgprField<"sdst", 8>] # !foreach(index, [0, 1, 2], ModifiersField<index, [NegRun<index>]>),
                                [PlainOperand<"vdst">, PlainOperand<"sdst">] # modified_sources>;

//===-- Packed math and matrices ---------------------------------------------===//

defvar op_sel_hi_bits = !or(!shl(1, 14), !shl(3, 59));
class OpSelHiRun<int index> : BitRun<!if(!eq(index, 2), 14, !add(59, index)), 1, 3>;
defvar plain_sources = !foreach(index, [0, 1, 2], PlainOperand<"src"#index>);
defvar negation_modifiers = [PerSource<"neg_lo", 1>, PerSource<"neg_hi", 2>];

class PackedLayout<list<Condition> needs, int base, FieldKind sources, list<OperandField> fields, list<SyntaxItem> syntax>
    : Layout<needs, 2, base, [BitRun<16, 7>],
             [VgprField<"vdst", 0>, clamp_field, tied_field] # summary_fields # fields
               # !foreach(index, [0, 1, 2], OperandField<sources, "src"#index, [BitRun<SourceAt<index>.Bit, 9>]>),
             [PlainOperand<"vdst">] # syntax # [FlagModifier<"clamp">]>;
class PackedLayouts<Format format, int base, list<OperandField> fields, list<SyntaxItem> syntax> : Layouts<format, [
  PackedLayout<[Gfx10Up], !or(0xcc000000, base), source_field, fields, syntax>,
  PackedLayout<[], !or(0xd3800000, base), inline_source_field, fields, syntax>]>;

// A source that is not there takes its high result from its high half.
defvar packed_modifiers = !foreach(index, [0, 1, 2],
  ModifiersField<index, [NegRun<index>, AbsRun<index>, OpSelRun<index>, OpSelHiRun<index>], absent = 8>);
class SelectingLayouts<Format format> : PackedLayouts<format, 0, packed_modifiers,
  plain_sources # [PerSource<"op_sel", 4>, PerSource<"op_sel_hi", 8, 8>] # negation_modifiers>;
def vop3p_layouts : SelectingLayouts<vop3p_format>;
def selecting_wmma_layouts : SelectingLayouts<wmma_format>;
def mix_layouts : PackedLayouts<vop3p_format, 0, packed_modifiers,
  modified_sources # [PerSource<"op_sel", 4>, PerSource<"op_sel_hi", 8>]>;

// These always take their sources' halves in order.
class UnselectingLayouts<Format format> : PackedLayouts<format, op_sel_hi_bits,
  !foreach(index, [0, 1, 2], ModifiersField<index, [NegRun<index>, AbsRun<index>], implied = 8>)
    # [OperandField<register_field, "index", [BitRun<50, 9>]>, UnsignedField<"index_key", 11, 2>],
  plain_sources # [PlainOperand<"index">, NumberModifier<"index_key">] # negation_modifiers>;
def unselecting_layouts : UnselectingLayouts<vop3p_format>;
def wmma_layouts : UnselectingLayouts<wmma_format>;

// The fields of a matrix product that starts at bit `at`. gfx908 keeps every sum in AGPRs, and so has no bit for that.
class MfmaFields<int at, list<BitRun> sum_file> {
  list<OperandField> Fields = [
    VgprField<"vdst", at, sum_file>, UnsignedField<"cbsz", !add(at, 8), 3>, UnsignedField<"abid", !add(at, 11), 4>,
    OperandField<register_field, "src0", [BitRun<!add(at, 32), 9>, BitRun<!add(at, 59), 1, agpr_bit>]>,
    OperandField<register_field, "src1", [BitRun<!add(at, 41), 9>, BitRun<!add(at, 60), 1, agpr_bit>]>,
    OperandField<inline_source_field, "src2", [BitRun<!add(at, 50), 9>] # sum_file>,
    OperandField<register_field, "idx", [BitRun<!add(at, 50), 9>]>, UnsignedField<"blgp", !add(at, 61), 3>, tied_field];
}
class MfmaLayout<list<Condition> needs, list<BitRun> sum_file, SyntaxItem blgp = NumberModifier<"blgp">>
    : Layout<needs, 2, 0xd3800000, [BitRun<16, 7>], MfmaFields<0, sum_file>.Fields,
             [PlainOperand<"vdst">] # plain_sources
               # [PlainOperand<"idx">, NumberModifier<"cbsz">, NumberModifier<"abid">, blgp]>;
defvar sum_file_runs = [BitRun<15, 1, agpr_bit>];
def mfma_layouts : Layouts<mfma_format, [MfmaLayout<[Gfx90aInsts], sum_file_runs>, MfmaLayout<[], []>]>;
def mfma_f64_layouts : Layouts<mfma_format, [
  MfmaLayout<[Gfx940Insts], sum_file_runs, ListModifier<"blgp", "neg", 1, 7, 0>>, mfma_layouts.Choices[0]]>;
// Two dwords that load the scales, and then the product.
def scaled_mfma_layouts : Layouts<mfma_format, [Layout<[], 4, 0xd3ac0000, [BitRun<80, 7>],
  MfmaFields<64, [BitRun<79, 1, agpr_bit>]>.Fields
    # [OperandField<unsigned_field, "product", [BitRun<64, 32>], absent = 0xd3800800>]
    # !foreach(index, [0, 1], OperandField<inline_source_field, "scale_src"#index, [BitRun<SourceAt<index>.Bit, 9>]>)
    # !foreach(index, [0, 1], ModifiersField<index, [OpSelRun<index>, OpSelHiRun<index>]>),
  [PlainOperand<"vdst">] # plain_sources
    # [PlainOperand<"scale_src0">, PlainOperand<"scale_src1">, PerSource<"op_sel", 4>, PerSource<"op_sel_hi", 8, -1>,
       NumberModifier<"cbsz">, NumberModifier<"blgp">]>]>;

//===-- Interpolation and exports -------------------------------------------===//

class AttributeFields<int attribute, int channel> {
  list<OperandField> Fields = [UnsignedField<"attr", attribute, 6>, UnsignedField<"attrchan", channel, 2>];
}
let Separator = "" in
def attribute_channel : WordModifier<"attrchan", [".x", ".y", ".z", ".w"]>;
defvar attribute_syntax = [SyntaxItem<decimal_style, "attr", ", ", "attr", usual = -1>, attribute_channel];
let Separator = ", " in
def vertex_parameter : WordModifier<"parameter", ["p10", "p20", "p0"]>;

class VintrpLayout<list<Condition> needs, int base> : Layout<needs, 1, base, [BitRun<16, 2>],
  [VgprField<"vdst", 18>, VgprField<"vsrc", 0>, UnsignedField<"parameter", 0, 2>, tied_field]
    # AttributeFields<10, 8>.Fields,
  [PlainOperand<"vdst">, PlainOperand<"vsrc">, vertex_parameter] # attribute_syntax>;
def vintrp_layouts : Layouts<vintrp_format, [VintrpLayout<[Gfx10Up], 0xc8000000>, VintrpLayout<[], 0xd4000000>]>;

// The attribute takes the place of the first source.
class LongVintrpLayout<list<Condition> needs, int base> : Layout<needs, 2, base, [BitRun<16, 10>],
  [VgprField<"vdst", 0>, clamp_field, omod_field, UnsignedField<"high", 40>,
   OperandField<register_field, "src0", [BitRun<41, 9>]>, ModifiersField<0, [NegRun<1>, AbsRun<1>]>,
   OperandField<register_field, "src2", [BitRun<50, 9>]>, ModifiersField<2, [NegRun<2>, AbsRun<2>]>]
    # AttributeFields<32, 38>.Fields,
  [PlainOperand<"vdst">, modified_sources[0]] # attribute_syntax
    # [modified_sources[2], FlagModifier<"high">, FlagModifier<"clamp">, omod_modifier]>;
def long_vintrp_layouts
    : Layouts<vintrp_format, [LongVintrpLayout<[Gfx10Up], 0xd4000000>, LongVintrpLayout<[], 0xd0000000>]>;

def vinterp_layouts : Layouts<vinterp_format, [Layout<[], 2, 0xcd000000, [BitRun<16, 7>],
  [long_vdst, clamp_field, summary_fields[0], UnsignedField<"waitexp", 8, 3>,
   ModifiersField<0, [NegRun<0>, OpSelRun<0>, result_op_sel_run]>, ModifiersField<1, [NegRun<1>, OpSelRun<1>]>,
   ModifiersField<2, [NegRun<2>, OpSelRun<2>]>] # LongSources<register_field>.Fields,
  [PlainOperand<"vdst">] # modified_sources
    # [FlagModifier<"clamp">, op_sel_modifier, NumberModifier<"waitexp", "wait_exp">]>]>;

class LdsdirLayout<list<Condition> needs, list<SyntaxItem> waits> : Layout<needs, 1, 0xce000000, [BitRun<20, 2>],
  [VgprField<"vdst", 0>, UnsignedField<"waitvdst", 16, 4>, UnsignedField<"waitvsrc", 23>] # AttributeFields<10, 8>.Fields,
  [PlainOperand<"vdst">] # attribute_syntax # waits>;
def ldsdir_layouts : Layouts<ldsdir_format, [
  LdsdirLayout<[Gfx12Up], [NumberModifier<"waitvdst", "wait_va_vdst">, NumberModifier<"waitvsrc", "wait_vm_vsrc">]>,
  LdsdirLayout<[], [NumberModifier<"waitvdst", "wait_vdst">]>]>;

class ExportTargets<string word, int first, int count>
    : WordModifier<"tgt", !foreach(index, !range(count), word#index), first = first>;
class ExportLayout<list<Condition> needs, int base, list<OperandField> flags, list<SyntaxItem> targets>
    : Layout<needs, 2, base, [],
        [UnsignedField<"en", 0, 4>, UnsignedField<"tgt", 4, 6>, UnsignedField<"done", 11>] # flags
          # !foreach(index, [0, 1, 2, 3], VgprField<"src"#index, !add(32, !mul(index, 8))>),
        [ExportTargets<"mrt", 0, 8>, WordModifier<"tgt", ["mrtz"], first = 8>, ExportTargets<"pos", 12, 4>] # targets
          # !foreach(index, [0, 1, 2, 3], SyntaxItem<channel_style, "src"#index, !if(index, ", ", " "), "off", !shl(1, index)>)
          # [FlagModifier<"done">] # !foreach(flag, flags, FlagModifier<flag.Name>)>;
defvar early_export_flags = [UnsignedField<"compr", 10>, UnsignedField<"vm", 12>];
defvar early_export_targets = [WordModifier<"tgt", ["null"], first = 9>, ExportTargets<"param", 32, 32>];
defvar late_export_targets = [WordModifier<"tgt", ["pos4"], first = 16>, WordModifier<"tgt", ["prim"], first = 20>];
def exp_layouts : Layouts<exp_format, [
  ExportLayout<[Gfx11Up], 0xf8000000, [UnsignedField<"row_en", 13>],
               late_export_targets # [ExportTargets<"dual_src_blend", 21, 2>]>,
  ExportLayout<[Gfx10Up], 0xf8000000, early_export_flags, early_export_targets # late_export_targets>,
  ExportLayout<[], 0xc4000000, early_export_flags, early_export_targets>]>;
