// The bits and the syntax of the formats that reach memory.

//===-- The cache policy ----------------------------------------------------===//

// The bit with which an atomic asks for the old value.
def returning_policy : Constant<1>;

// As in llc, a bit of $cpol that a format lacks has no effect.
class CachePolicy<list<BitRun> runs, list<SyntaxItem> syntax> {
  OperandField Field = OperandField<unsigned_field, "cpol", runs, implied = -1>;
  list<SyntaxItem> Syntax = syntax;
}
class PolicyFlag<string word, int from, int at> : FlagModifier<"cpol", word, !shl(1, from)> {
  BitRun Run = BitRun<at, 1, from>;
}
class Glc<int at, string word = "glc"> : PolicyFlag<word, 0, at>;
class Slc<int at, string word = "slc"> : PolicyFlag<word, 1, at>;
class Dlc<int at> : PolicyFlag<"dlc", 2, at>;
class Sccb<int at, string word = "scc"> : PolicyFlag<word, 4, at>;
class PolicyFlags<list<PolicyFlag> flags> : CachePolicy<!foreach(flag, flags, flag.Run), flags>;

// From gfx12 on it is a temporal hint and a scope.
class TemporalHints<string access, list<string> hints, list<Property> only, int mask>
    : WordModifier<"cpol", !foreach(hint, hints, "th:TH_"#access#"_"#hint), mask, 1, only>;
class Bypass<string access, list<Property> only, int mask>
    : WordModifier<"cpol", ["th:TH_"#access#"_BYPASS"], mask, 3, only> { let Context = 0x18; }
defvar scope_modifier = WordModifier<"cpol", ["", "scope:SCOPE_SE", "scope:SCOPE_DEV", "scope:SCOPE_SYS"], 0x18>;
defvar vector_policy = CachePolicy<[BitRun<52, 3>, BitRun<50, 2, 3>], [
  TemporalHints<"ATOMIC", ["RETURN", "NT", "NT_RETURN", "CASCADE_RT", "", "CASCADE_NT"], [Atomic], 7>,
  Bypass<"LOAD", [MayLoad], 7>, TemporalHints<"LOAD", ["NT", "HT", "LU", "NT_RT", "RT_NT", "NT_HT"], [MayLoad], 7>,
  Bypass<"STORE", [MayStore], 7>,
  TemporalHints<"STORE", ["NT", "HT", "WB", "NT_RT", "RT_NT", "NT_HT", "NT_WB"], [MayStore], 7>,
  scope_modifier]>;
defvar scalar_policy = CachePolicy<[BitRun<23, 2>, BitRun<21, 2, 3>],
  [Bypass<"LOAD", [], 3>, TemporalHints<"LOAD", ["NT", "HT", "LU"], [], 3>, scope_modifier]>;

//===-- Scalar memory -------------------------------------------------------===//

class SmemLayout<list<Condition> needs, int base, BitRun opcode, CachePolicy policy, list<OperandField> offsets,
                 list<SyntaxItem> syntax>
    : Layout<needs, 2, base, [opcode], [SgprField<"sbase", 0, 1>, SgprField<"sdst", 6>, policy.Field] # offsets,
             [PlainOperand<"sdst">, PlainOperand<"sbase">] # syntax # policy.Syntax>;
// `pads` puts the null register in place of a missing $soffset. gfx9 has a flag for each offset instead.
class SmemLayouts<bit pads, int gfx9_flags, list<SyntaxItem> syntax> : Layouts<smem_format, [
  SmemLayout<[Gfx12Up], 0xf4000000, BitRun<13, 6>, scalar_policy,
             [SignedField<"offset", 32, 24>, SgprField<"soffset", 57, 0, !if(pads, 124, 0)>],
             syntax>,
  SmemLayout<[Gfx11Up], 0xf4000000, BitRun<18, 8>, PolicyFlags<[Glc<14>, Dlc<13>]>,
             [SignedField<"offset", 32, 21>, SgprField<"soffset", 57, 0, !if(pads, 124, 0)>], syntax>,
  SmemLayout<[Gfx10Up], 0xf4000000, BitRun<18, 8>, PolicyFlags<[Glc<16>, Dlc<14>]>,
             [SignedField<"offset", 32, 21>, SgprField<"soffset", 57, 0, !if(pads, 125, 0)>], syntax>,
  SmemLayout<[], !or(0xc0000000, gfx9_flags), BitRun<18, 8>, PolicyFlags<[Glc<16>]>,
             [SignedField<"offset", 32, 21>, SgprField<"soffset", 57>], syntax>]>;
def smem_layouts : SmemLayouts<0, 0, []>;
def smem_immediate_layouts : SmemLayouts<1, 0x20000, [NumberOperand<"offset", hex_style>]>;
let IsAlways = 1 in
def smem_added_offset : NumberModifier<"offset", style = hex_style>;
def smem_both_layouts : SmemLayouts<0, 0x24000, [PlainOperand<"soffset">, smem_added_offset]>;
def prefetch_layouts : Layouts<smem_format, [SmemLayout<[], 0xf4000000, BitRun<13, 6>, PolicyFlags<[]>,
  [SignedField<"offset", 32, 24>, SgprField<"soffset", 57>, UnsignedField<"length", 6, 5>],
  [NumberOperand<"offset", hex_style>, PlainOperand<"soffset">, NumberOperand<"length">]>]>;

//===-- The data share ------------------------------------------------------===//

// From gfx90a on, one bit says that all the data are in AGPRs.
class AgprData<int at> { list<BitRun> Runs = [BitRun<at, 1, agpr_bit>]; }

class DsLayout<list<Condition> needs, int opcode, list<BitRun> gds, list<BitRun> file = []>
    : Layout<needs, 2, 0xd8000000, [BitRun<opcode, 8>],
        [UnsignedField<"offset", 0, 16>, UnsignedField<"offset0", 0, 8>, UnsignedField<"offset1", 8, 8>,
         OperandField<unsigned_field, "gds", gds>, VgprField<"addr", 32>, VgprField<"data0", 40, file>,
         VgprField<"data1", 48, file>, VgprField<"vdst", 56, file>, tied_field, UnusedField<"addr_out">],
        [PlainOperand<"vdst">, PlainOperand<"addr">, PlainOperand<"data0">, PlainOperand<"data1">,
         NumberModifier<"offset">, NumberModifier<"offset0">, NumberModifier<"offset1">, FlagModifier<"gds">]>;
def ds_layouts : Layouts<ds_format, [
  DsLayout<[Gfx12Up], 18, []>,
  DsLayout<[Gfx10Up], 18, [BitRun<17>]>,
  DsLayout<[Gfx90aInsts], 17, [BitRun<16>], AgprData<25>.Runs>,
  DsLayout<[], 17, [BitRun<16>]>]>;

//===-- Flat, global and scratch --------------------------------------------===//

class FlatSegment<Format format, int number> {
  Format In = format;
  int Number = number;
  bit IsFlat = !eq(number, 0);
  bit IsScratch = !eq(number, 1);
  list<SyntaxItem> Syntax = [PlainOperand<"vdst">, PlainOperand<"vaddr", "off">, PlainOperand<"vdata">]
    # !if(IsFlat, []<SyntaxItem>, [PlainOperand<"saddr", "off">]<SyntaxItem>) # [NumberModifier<"offset">];
}
// A flat offset has no sign before gfx12, and so one bit fewer.
class FlatOffset<FlatSegment segment, int width> : OperandField<!if(segment.IsFlat, unsigned_field, signed_field), "offset",
                                                                [BitRun<0, !sub(width, segment.IsFlat)>]>;
// A later GPU's scratch access has a bit that says whether there is a $vaddr.
class FlatVaddr<FlatSegment segment, int at, int present>
    : VgprField<"vaddr", at, !if(segment.IsScratch, [BitRun<present, 1, present_bit>], []<BitRun>)>;
defvar no_address_field = UnusedField<"no_address">;
defvar lds_flag = UnsignedField<"lds", 13>;

class FlatLayout<list<Condition> needs, FlatSegment segment, int segment_at, CachePolicy policy, int offset_bits,
                 int no_saddr, list<OperandField> more, list<BitRun> file = []>
    : Layout<needs, 2, !or(0xdc000000, !shl(segment.Number, segment_at)), [BitRun<18, 7>],
        [FlatOffset<segment, offset_bits>, policy.Field, VgprField<"vdata", 40, file>, VgprField<"vdst", 56, file>,
         SgprField<"saddr", 48, 0, no_saddr>, tied_field] # more # [no_address_field],
        segment.Syntax # policy.Syntax # !foreach(flag, !filter(flag, more, !eq(flag.Name, "lds")), FlagModifier<"lds">)>;
class FlatLayouts<FlatSegment segment, int gfx9_no_saddr = !if(segment.IsFlat, 0, 0x7f)> : Layouts<segment.In, [
  Layout<[Gfx12Up], 3, !or(0xec000000, !shl(segment.Number, 24)), [BitRun<14, 8>],
         [SgprField<"saddr", 0, 0, 124>, VgprField<"vdst", 32>, VgprField<"vdata", 55>, FlatVaddr<segment, 64, 49>,
          SignedField<"offset", 72, 24>, vector_policy.Field, tied_field, no_address_field],
         segment.Syntax # vector_policy.Syntax>,
  FlatLayout<[Gfx11Up], segment, 16, PolicyFlags<[Glc<14>, Slc<15>, Dlc<13>]>, 13, 124, [FlatVaddr<segment, 32, 55>]>,
  // Here the code 127 for $saddr means no address at all.
  FlatLayout<[Gfx10Up], segment, 14, PolicyFlags<[Glc<16>, Slc<17>, Dlc<12>]>, 12, 125,
             [VgprField<"vaddr", 32>, lds_flag, UnsignedField<"no_address", 49>]>,
  FlatLayout<[Gfx940Insts], segment, 14, PolicyFlags<[Glc<16, "sc0">, Slc<17, "nt">, Sccb<25, "sc1">]>, 13, gfx9_no_saddr,
             [FlatVaddr<segment, 32, 13>], AgprData<55>.Runs>,
  FlatLayout<[Gfx90aInsts], segment, 14, PolicyFlags<[Glc<16>, Slc<17>, Sccb<25>]>, 13, gfx9_no_saddr,
             [VgprField<"vaddr", 32>, lds_flag], AgprData<55>.Runs>,
  FlatLayout<[], segment, 14, PolicyFlags<[Glc<16>, Slc<17>]>, 13, gfx9_no_saddr, [VgprField<"vaddr", 32>, lds_flag]>]>;
def flat_layouts : FlatLayouts<FlatSegment<flat_format, 0>>;
def scratch_layouts : FlatLayouts<FlatSegment<scratch_format, 1>>;
def global_layouts : FlatLayouts<FlatSegment<global_format, 2>>;
def global_cache_layouts
    : Layouts<global_format, [Layout<[], 3, 0xee00007c, [BitRun<14, 8>], [vector_policy.Field], [scope_modifier]>]>;

//===-- Buffers -------------------------------------------------------------===//

class BufferFlags<int offen, int idxen> {
  list<OperandField> Fields = [UnsignedField<"offen", offen>, UnsignedField<"idxen", idxen>];
}
class BufferSyntax<CachePolicy policy, list<OperandField> fields> {
  defvar names = !foreach(each, fields, each.Name);
  list<SyntaxItem> Items = [PlainOperand<"vdata">, PlainOperand<"vaddr", "off">, PlainOperand<"srsrc">, PlainOperand<"soffset">]
    # !foreach(name, !filter(name, names, !eq(name, "format")), NumberModifier<name, usual = 1>)
    # [FlagModifier<"idxen">, FlagModifier<"offen">, NumberModifier<"offset">] # policy.Syntax
    # !foreach(name, !filter(name, names, !or(!eq(name, "lds"), !eq(name, "tfe"))), FlagModifier<name>);
}
class BufferLayout<list<Condition> needs, int base, list<BitRun> opcode, CachePolicy policy, list<OperandField> more,
                   list<BitRun> file = []>
    : Layout<needs, 2, base, opcode,
        [UnsignedField<"offset", 0, 12>, VgprField<"vaddr", 32>, VgprField<"vdata", 40, file>, SgprField<"srsrc", 48, 2>,
         OperandField<inline_source_field, "soffset", [BitRun<56, 8>]>, policy.Field, UnusedField<"swz">, tied_field] # more,
        BufferSyntax<policy, more>.Items>;
class VbufferLayout<int base, list<OperandField> more>
    : Layout<[Gfx12Up], 3, base, [BitRun<14, 8>],
        [SgprField<"soffset", 0>, VgprField<"vdata", 32>, SgprField<"srsrc", 41>, VgprField<"vaddr", 64>,
         UnsignedField<"offset", 72, 23>, vector_policy.Field, UnusedField<"swz">, tied_field]
          # BufferFlags<62, 63>.Fields # more,
        BufferSyntax<vector_policy, more>.Items>;

defvar early_buffer_flags = BufferFlags<12, 13>.Fields;
defvar gfx11_buffer_flags = BufferFlags<54, 55>.Fields # [UnsignedField<"tfe", 53>];
defvar gfx11_buffer_policy = PolicyFlags<[Glc<14>, Slc<12>, Dlc<13>]>;
defvar gfx10_buffer_policy = PolicyFlags<[Glc<14>, Slc<54>, Dlc<15>]>;
defvar mubuf_flags = early_buffer_flags # [UnsignedField<"lds", 16>];
defvar buffer_tfe = UnsignedField<"tfe", 55>;
def mubuf_layouts : Layouts<mubuf_format, [
  VbufferLayout<!or(0xc4000000, !shl(1, 55)), [UnsignedField<"tfe", 22>]>,
  BufferLayout<[Gfx11Up], 0xe0000000, [BitRun<18, 8>], gfx11_buffer_policy, gfx11_buffer_flags>,
  BufferLayout<[Gfx10Up], 0xe0000000, [BitRun<18, 8>], gfx10_buffer_policy, mubuf_flags # [buffer_tfe]>,
  BufferLayout<[Gfx940Insts], 0xe0000000, [BitRun<18, 7>], PolicyFlags<[Glc<14, "sc0">, Slc<17, "nt">, Sccb<15, "sc1">]>,
               mubuf_flags, AgprData<55>.Runs>,
  BufferLayout<[Gfx90aInsts], 0xe0000000, [BitRun<18, 7>], PolicyFlags<[Glc<14>, Slc<17>, Sccb<15>]>, mubuf_flags,
               AgprData<55>.Runs>,
  BufferLayout<[], 0xe0000000, [BitRun<18, 7>], PolicyFlags<[Glc<14>, Slc<17>]>, mubuf_flags # [buffer_tfe]>]>;

defvar buffer_format = UnsignedField<"format", 19, 7>;
defvar mtbuf_flags = early_buffer_flags # [buffer_format];
def mtbuf_layouts : Layouts<mtbuf_format, [
  VbufferLayout<0xc4000000, [UnsignedField<"format", 55, 7>]>,
  BufferLayout<[Gfx11Up], 0xe8000000, [BitRun<15, 4>], gfx11_buffer_policy, gfx11_buffer_flags # [buffer_format]>,
  BufferLayout<[Gfx10Up], 0xe8000000, [BitRun<16, 3>, BitRun<53, 1, 3>], gfx10_buffer_policy, mtbuf_flags>,
  BufferLayout<[Gfx940Insts], 0xe8000000, [BitRun<15, 4>], PolicyFlags<[Glc<14, "sc0">, Slc<54, "nt">, Sccb<53, "sc1">]>,
               mtbuf_flags, AgprData<55>.Runs>,
  BufferLayout<[Gfx90aInsts], 0xe8000000, [BitRun<15, 4>], PolicyFlags<[Glc<14>, Slc<54>]>, mtbuf_flags, AgprData<55>.Runs>,
  BufferLayout<[], 0xe8000000, [BitRun<15, 4>], PolicyFlags<[Glc<14>, Slc<54>]>, mtbuf_flags>]>;

class BufferCacheLayout<list<Condition> needs, CachePolicy policy>
    : Layout<needs, 2, 0xe0000000, [BitRun<18, 8>], [policy.Field], policy.Syntax>;
def buffer_cache_layouts : Layouts<mubuf_format, [
  BufferCacheLayout<[Gfx940Insts], PolicyFlags<[Glc<14, "sc0">, Sccb<15, "sc1">]>>, BufferCacheLayout<[], PolicyFlags<[]>>]>;

//===-- Images --------------------------------------------------------------===//

def : FieldAlias<"even_vaddr", "vaddr0">;
defvar ray_parts = ["node", "extent_and_mask", "origin", "direction", "offsets"];
foreach index = !range(ray_parts) in
  foreach side = ["", "_out"] in
    def : FieldAlias<ray_parts[index]#side, "vaddr"#index>;

defvar dimension_modifier = WordModifier<"dim", !foreach(dimension,
  ["1D", "2D", "3D", "CUBE", "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"], "dim:SQ_RSRC_IMG_"#dimension)>;
// The operands of an address from number `first` on, a byte for each from the third dword.
class MoreAddresses<int first, int count> {
  list<OperandField> Fields =
    !foreach(index, !range(count), VgprField<"vaddr"#!add(first, index), !add(64, !mul(index, 8))>);
}
// `before` and `after` are the flags that stand before and after the cache policy. A ray has $ray in place of $dmask.
class ImageLayout<list<Condition> needs, int dwords, int base, list<BitRun> opcode, list<OperandField> fields, int dmask,
                  list<OperandField> dim, list<OperandField> before, CachePolicy policy, list<OperandField> after>
    : Layout<needs, dwords, base, opcode,
        [UnsignedField<"dmask", dmask, 4>, policy.Field, tied_field] # fields # dim # before # after,
        [PlainOperand<"vdata", "off">, SyntaxItem<address_style, "vaddr0", ", ">, PlainOperand<"srsrc">,
         PlainOperand<"ssamp">, NumberModifier<"dmask", style = hex_style>] # !foreach(each, dim, dimension_modifier)
          # !foreach(flag, before, FlagModifier<flag.Name>) # policy.Syntax # !foreach(flag, after, FlagModifier<flag.Name>)>;
// An intersection always has all four channels, and the bits at `flags` set.
class RayField<int dmask, list<int> flags> : OperandField<unsigned_field, "ray",
  !foreach(at, !range(dmask, !add(dmask, 4)) # flags, BitRun<at>)>;

class MimgOperands<int ssamp, list<BitRun> file = []> {
  list<OperandField> Fields = [VgprField<"vaddr0", 32>, VgprField<"vdata", 40, file>, SgprField<"srsrc", 48, 2>,
                               SgprField<"ssamp", ssamp, 2>];
}
defvar early_image_opcode = [BitRun<18, 7>, BitRun<0, 1, 7>];
defvar gfx9_image_flags = [UnsignedField<"lwe", 17>, UnsignedField<"da", 14>, UnsignedField<"d16", 63>];
defvar mimg_choices = [
  ImageLayout<[Gfx11Up], 2, 0xf0000000, [BitRun<18, 8>],
              MimgOperands<58>.Fields # MoreAddresses<1, 4>.Fields # [UnsignedField<"extra_dwords", 0>, RayField<8, [7, 15]>],
              8, [UnsignedField<"dim", 2, 3>], [UnsignedField<"unorm", 7>], PolicyFlags<[Glc<14>, Slc<12>, Dlc<13>]>,
              [UnsignedField<"r128", 15>, UnsignedField<"a16", 16>, UnsignedField<"tfe", 53>, UnsignedField<"lwe", 54>,
               UnsignedField<"d16", 17>]>,
  ImageLayout<[Gfx10Up], 2, 0xf0000000, early_image_opcode,
              MimgOperands<53>.Fields # MoreAddresses<1, 12>.Fields
                # [UnsignedField<"extra_dwords", 1, 2>, RayField<8, [12, 15]>],
              8, [UnsignedField<"dim", 3, 3>], [UnsignedField<"unorm", 12>], PolicyFlags<[Glc<13>, Slc<25>, Dlc<7>]>,
              [UnsignedField<"r128", 15>, UnsignedField<"a16", 62>, UnsignedField<"tfe", 16>, UnsignedField<"lwe", 17>,
               UnsignedField<"d16", 63>]>,
  ImageLayout<[Gfx90aInsts], 2, 0xf0000000, early_image_opcode, MimgOperands<53, AgprData<16>.Runs>.Fields, 8, [],
              [UnsignedField<"unorm", 12>], PolicyFlags<[Glc<13>, Slc<25>]>, [UnsignedField<"a16", 15>] # gfx9_image_flags>,
  ImageLayout<[], 2, 0xf0000000, early_image_opcode, MimgOperands<53>.Fields, 8, [], [UnsignedField<"unorm", 12>],
              PolicyFlags<[Glc<13>, Slc<25>]>, [UnsignedField<"a16", 15>, UnsignedField<"tfe", 16>] # gfx9_image_flags>];

// gfx12 has one layout with a sampler, and one without.
class VimageLayout<int base, list<OperandField> fields, list<OperandField> before, list<OperandField> status>
    : ImageLayout<[Gfx12Up], 3, base, [BitRun<14, 8>],
        [VgprField<"vdata", 32>, SgprField<"srsrc", 41>] # MoreAddresses<0, 4>.Fields # fields, 22,
        [UnsignedField<"dim", 0, 3>], before, vector_policy,
        [UnsignedField<"r128", 4>, UnsignedField<"a16", 6>] # status # [UnsignedField<"d16", 5>]>;
defvar no_sampler = OperandField<register_field, "ssamp">;
def image_layouts : Layouts<mimg_format,
  [VimageLayout<0xd0000000, [VgprField<"vaddr4", 56>, RayField<22, [4]>, no_sampler], [],
                [UnsignedField<"tfe", 55>]>] # mimg_choices>;
def sample_layouts : Layouts<mimg_format,
  [VimageLayout<0xe4000000, [SgprField<"ssamp", 55>], [UnsignedField<"unorm", 13>],
                [UnsignedField<"tfe", 3>, UnsignedField<"lwe", 40>]>] # mimg_choices>;
