// The classes that say how an instruction becomes bytes and text. docs/rules.md explains them by example.

// A format of the manuals, which tells the unit. `Format` in Rust takes its numbers from these.
class Format<int number> : Constant<number>;
defvar format_names = ["no", "sop1", "sop2", "sopk", "sopc", "sopp", "smem", "vop1", "vop2", "vopc", "vop3", "vop3p",
                       "mfma", "wmma", "dpp", "sdwa", "vopd", "vintrp", "vinterp", "ldsdir", "ds", "flat", "global",
                       "scratch", "mubuf", "mtbuf", "mimg", "exp"];
foreach number = !range(format_names) in {
  defvar name = format_names[number];
  def name#_format : Format<number>;
}

//===-- Fields --------------------------------------------------------------===//

// An operand's code is a number's own bits, or a source's number in the manuals: under 256 for an SGPR or a constant.
// A vector register's code is its index with the first of these bits, and with the others where they apply.
defvar vector_bit = 8;
defvar agpr_bit = 9;
defvar high_half_bit = 10;
// Every operand that the instruction has sets this bit of its code.
defvar present_bit = 32;

// `width` bits of a code, from bit `from`, go to bit `at` of the instruction. A run stays within a dword.
class BitRun<int at, int width = 1, int from = 0, bit inverted = 0> {
  int At = at;
  int Width = width;
  int From = from;
  bit IsInverted = inverted;
}

// What a field takes.
class FieldKind;
def register_field : FieldKind;
// A register or an inline constant; the same or a literal.
def inline_source_field : FieldKind;
def source_field : FieldKind;
def unsigned_field : FieldKind;
def signed_field : FieldKind;
// 16 bits of either sign, or the distance to a block.
def short_field : FieldKind;
// The same, for an instruction that extends the sign.
def signed_short_field : FieldKind;
// A literal even if it could be an inline constant.
def literal_field : FieldKind;
// The register of the first result again; that of $src0 again. Neither has bits of its own.
def tied_to_result_field : FieldKind;
def tied_to_source_field : FieldKind;
// It matters only to the compiler.
def unused_field : FieldKind;

// Takes the operand called `name`, unless an earlier field does. A code with a bit that no run takes is an error,
// unless that bit is `Implied`.
class OperandField<FieldKind kind, string name, list<BitRun> runs = [], int implied = 0, int absent = 0> {
  FieldKind Takes = kind;
  string Name = name;
  list<BitRun> Runs = runs;
  int Implied = implied;
  // The code for an instruction that has no such operand.
  int Absent = absent;
}
class VgprField<string name, int at, list<BitRun> more = []>
    : OperandField<register_field, name, !listconcat([BitRun<at, 8>], more), !shl(1, vector_bit)>;
// The field of an aligned tuple leaves out `from` low bits.
class SgprField<string name, int at, int from = 0, int absent = 0>
    : OperandField<register_field, name, [BitRun<at, !sub(7, from), from>], 0, absent>;
class UnsignedField<string name, int at, int width = 1> : OperandField<unsigned_field, name, [BitRun<at, width>]>;
class SignedField<string name, int at, int width> : OperandField<signed_field, name, [BitRun<at, width>]>;
class TiedField<string name> : OperandField<tied_to_result_field, name>;
class UnusedField<string name> : OperandField<unused_field, name>;

// An operand called `name` goes to `field` in a layout that has no field of that name.
class FieldAlias<string name, string field_name> {
  string Name = name;
  string Field = field_name;
}

// The type of a source, which decides its inline constants and how a literal is widened.
class SourceType;
foreach type = ["b32", "i16", "f16", "bf16", "v2f16", "v2bf16", "u64", "i64", "f64"] in
  def src_#type : SourceType;

//===-- Syntax --------------------------------------------------------------===//

class SyntaxStyle;
// A register or a constant, with its modifiers for the second. `Keyword` stands for one that is absent.
def operand_style : SyntaxStyle;
def modified_style : SyntaxStyle;
// `vcc`, if the instruction writes it; if it reads it.
def vcc_result_style : SyntaxStyle;
def vcc_source_style : SyntaxStyle;
// `Keyword` and then the number.
def decimal_style : SyntaxStyle;
def hex_style : SyntaxStyle;
// The whole number, where it has bits outside `Mask` or is `Usual`. Otherwise the items after this one spell it.
def fallback_style : SyntaxStyle;
// One of `Words`, of which the first is for the value `First`.
def word_style : SyntaxStyle;
// `vmcnt(3)`, with one of any `Words` for the number.
def call_style : SyntaxStyle;
// `dpp8:[7,6,...]`, each element being `First` bits wide.
def list_style : SyntaxStyle;
// `neg_lo:[1,0]`: the bit `Mask` of each source's modifiers. The second ends with the result's half.
def per_source_style : SyntaxStyle;
def op_sel_style : SyntaxStyle;
def hardware_register_style : SyntaxStyle;
// An image's address: one register, or several in brackets.
def address_style : SyntaxStyle;
// A source of an export, or `off` if the bit `Mask` of $en is clear.
def channel_style : SyntaxStyle;

// Spells the bits `mask` of a field, unless an earlier item has. With a keyword, it is left out if they are `usual`.
class SyntaxItem<SyntaxStyle style, string field_name, string separator, string keyword = "", int mask = -1,
                 int usual = 0> {
  SyntaxStyle Style = style;
  string Field = field_name;
  // What stands before it, unless it is the first.
  string Separator = separator;
  string Keyword = keyword;
  int Mask = mask;
  int Usual = usual;
  // It is written even then, though it need not be.
  bit IsAlways = 0;
  list<string> Words = [];
  int First = 0;
  // It applies only to an instruction with these properties, and where these other bits of the field are set.
  list<Property> Properties = [];
  int Context = 0;
}
class PlainOperand<string name, string absent = ""> : SyntaxItem<operand_style, name, ", ", absent>;
class NumberOperand<string name, SyntaxStyle style = decimal_style> : SyntaxItem<style, name, ", ">;
class NumberModifier<string name, string keyword = name, SyntaxStyle style = decimal_style, int usual = 0>
    : SyntaxItem<style, name, " ", keyword#":", -1, usual>;
class WordModifier<string name, list<string> words, int mask = -1, int first = 0, list<Property> only = []>
    : SyntaxItem<word_style, name, " ", "", mask> {
  let Words = words;
  let First = first;
  let Properties = only;
}
class FlagModifier<string name, string word = name, int mask = 1> : WordModifier<name, ["", word], mask>;
class CallModifier<string keyword, int mask, int usual, list<string> words = [], string separator = " ">
    : SyntaxItem<call_style, "simm16", separator, keyword, mask, usual> { let Words = words; }
class ListModifier<string name, string keyword, int width, int mask, int usual>
    : SyntaxItem<list_style, name, " ", keyword#":", mask, usual> { let First = width; }
class PerSource<string keyword, int mask, int usual = 0, SyntaxStyle style = per_source_style>
    : SyntaxItem<style, "src0", " ", keyword#":", mask, usual>;

//===-- Layouts and operations ----------------------------------------------===//

// `base` is the fixed bits of the first two dwords. A field beyond `dwords` adds a dword, which $extra_dwords counts.
class Layout<list<Condition> needs, int dwords, int base, list<BitRun> opcode, list<OperandField> fields,
             list<SyntaxItem> syntax> {
  list<Condition> Needs = needs;
  int Dwords = dwords;
  int Base = base;
  list<BitRun> OpcodeRuns = opcode;
  list<OperandField> Fields = fields;
  list<SyntaxItem> Syntax = syntax;
}

// The first layout that holds is the GPU's.
class Layouts<Format format, list<Layout> choices> {
  Format In = format;
  list<Layout> Choices = choices;
}

// The GPUs that share opcode numbers.
class Generation<list<Condition> parts, string suffix = ""> : AllOf<parts> { string Suffix = suffix; }
def Gfx9Opcodes : Generation<[Gfx9Up, BeforeGfx10]>;
def Gfx10Opcodes : Generation<[Gfx103Up, BeforeGfx11]>;
def Gfx11Opcodes : Generation<[Gfx11Up, BeforeGfx12], "_gfx11">;
def Gfx12Opcodes : Generation<[Gfx12Up], "_gfx12">;
defvar generations = [Gfx9Opcodes, Gfx10Opcodes, Gfx11Opcodes, Gfx12Opcodes];

// In place of a number: the generation lacks the operation.
defvar ____ = -1;

// The operands that an instruction has by its name alone, as in `(fixed_operands 1:$gds)`.
def fixed_operands;

// Encodes each instruction whose name is `name` and any suffixes. Of several rows that hold, the last wins.
// The mnemonic is the name in lower case, until a generation calls it something else.
class Operation<Layouts layouts, string name, int gfx9, int gfx10, int gfx11, int gfx12,
                string as9 = "", string as10 = "", string as11 = "", string as12 = "", list<SourceType> sources = []> {
  Layouts In = layouts;
  string Name = name;
  list<Generation> Generations = generations;
  list<int> Numbers = [gfx9, gfx10, gfx11, gfx12];
  list<string> Mnemonics = [as9, as10, as11, as12];
  // The last stands for the rest. With none, each source is plain bits, as wide as its class.
  list<SourceType> Sources = sources;
  list<Condition> Needs = [];
  dag Fixed = (fixed_operands);
  // The name of an operand, and the field that it goes to instead of its own.
  list<string> Moves = [];
}

// `half` can share a VOPD instruction with another, though as the first of the two only if its number is under 16.
class DualOperation<Layouts first, Layouts second, string half, int number, string as11, string as12 = "",
                    list<SourceType> sources = []>
    : Operation<first, "", ____, ____, number, number, "", "", as11, as12, sources> {
  Layouts Second = second;
  string Half = half;
  bit MayBeFirst = !lt(number, 16);
}

// What a suffix makes of an operation in the layouts `from`. `adds` goes to the opcode number in each generation.
class SuffixCase<Layouts from, Layouts to, string shown = "", list<int> adds = [0, 0, 0, 0]> {
  Layouts From = from;
  Layouts To = to;
  // It follows the mnemonic.
  string Shown = shown;
  list<int> Adds = adds;
}

// A part of instructions' names, from one `_` up to the next. With cases, it fits only the layouts that they name, and
// with `only`, only those generations.
class NameSuffix<string text, dag operands = (fixed_operands), list<SuffixCase> cases = [],
                 list<Generation> only = []> {
  string Text = text;
  dag Fixed = operands;
  list<SuffixCase> Cases = cases;
  list<Generation> Only = only;
}

// The code of a register that has a name in place of a number. `spelling` is as in MIR.
class RegisterCode<string spelling, string assembly, int number, list<Condition> needs = []> {
  string Spelling = spelling;
  string Assembly = assembly;
  int Number = number;
  list<Condition> Needs = needs;
}
