// The classes that rule files are written in. docs/rules.md explains them by example.

//===-- Conditions on the GPU and the function ------------------------------===//

class Condition {
  // How a remark puts it: "needs <Meaning>".
  string Meaning = "";
}

// `spelling` is the feature's name in -mattr and in "target-features".
class Feature<string spelling, string meaning = ""> : Condition {
  string Spelling = spelling;
  let Meaning = meaning;
}

// Set for each function from its attributes and the options; -mattr cannot reach it.
class Circumstance<string meaning> : Condition { let Meaning = meaning; }

class Not<Condition part> : Condition { list<Condition> Parts = [part]; }
class AnyOf<list<Condition> parts> : Condition { list<Condition> Parts = parts; }
class AllOf<list<Condition> parts> : Condition { list<Condition> Parts = parts; }

// The record's name and each alias is a value of -mcpu.
class Gpu<list<Feature> features, list<string> aliases = []> {
  list<Feature> Features = features;
  list<string> Aliases = aliases;
}

// A GPU that exists, and that the rules do not describe. A `Gpu` of the same name overrules it.
class UnsupportedGpu<string name> { string Name = name; }

//===-- Named numbers -------------------------------------------------------===//

class Constant<int value> { int Value = value; }

// The condition of a compare: `int_ult` is `intpred(ult)`, and `float_olt` is `floatpred(olt)`.
class Comparison;
// A flag of an instruction, as MIR spells it.
class Flag<string spelling> { string Spelling = spelling; }

class When<Condition needs, int value> {
  Condition Need = needs;
  int Value = value;
}

// A number that depends on the GPU: that of the first choice that holds, or else `otherwise`.
class Setting<list<When> choices, int otherwise> {
  list<When> Choices = choices;
  int Value = otherwise;
}

//===-- Kinds: sets of types and banks --------------------------------------===//

class Bank;
def no_bank : Bank;
def sgpr : Bank;
def vgpr : Bank;
def vcc : Bank;
def agpr : Bank;

class Measure;
def by_bits : Measure;
def by_element_bits : Measure;
def by_lanes : Measure;
// -1 for a type that holds no pointer.
def by_space : Measure;

// What may stand in an instruction's list of operands.
class Role {
  // Makes the operand optional.
  int Default = ?;
}

class Kind : Role {
  // Empty allows every bank.
  list<Bank> InBanks = [];
}

class Type<int width, int space, int count> : Kind {
  int Bits = width;
  int Space = space;
  int Lanes = count;
}
class Scalar<int width> : Type<width, -1, 1>;
class Pointer<int space> : Type<0, space, 1>;
class Vector<int count, Type element> : Type<element.Bits, element.Space, count>;

class Between<Measure measure, int least, int most> : Kind {
  Measure By = measure;
  int Least = least;
  int Most = most;
}
class MultipleOf<Measure measure, int step> : Kind {
  Measure By = measure;
  int Step = step;
}
class PowerOfTwo<Measure measure> : Kind { Measure By = measure; }
class Either<list<Kind> parts> : Kind { list<Kind> Parts = parts; }
class Both<list<Kind> parts> : Kind { list<Kind> Parts = parts; }
class Except<Kind part> : Kind { list<Kind> Parts = [part]; }
// A vector whose element is of this kind, or a single value that is.
class Elements<Kind part> : Kind { list<Kind> Parts = [part]; }
class In<list<Bank> banks, Kind part> : Both<[part]> { let InBanks = banks; }

// The types that are exactly as wide as a register class of `bank`, in whole dwords.
class FillsClass<Bank bank> : Kind { Bank Of = bank; }

def Any : Both<[]>;

//===-- Registers -----------------------------------------------------------===//

// `spelling` is without the `$`.
class Register<string spelling> { string Spelling = spelling; }

// A lane mask such as exec, of which wave32 uses the low half.
class MaskRegister<string spelling> : Register<spelling>;

// The record's name is its spelling: sub0, sub2_sub3, lo16.
class SubRegister;

class RegisterClass<int width, list<Bank> banks, list<RegisterClass> within = []> : Role {
  int Bits = width;
  list<Bank> InBanks = banks;
  // The classes that hold every register of this one.
  list<RegisterClass> Within = within;
  // Off for a class that only describes what an operand accepts.
  bit Allocatable = 1;
}

// Where `needs` holds, rules that name `from` get `to`.
class Substitute<RegisterClass from, Condition needs, RegisterClass to> {
  RegisterClass From = from;
  Condition Need = needs;
  RegisterClass To = to;
}

// A row of the table from type and bank to class. The first row that fits wins.
class ClassFor<Bank bank, Kind kind, RegisterClass to, list<Condition> needs = []> {
  Bank Of = bank;
  Kind For = kind;
  RegisterClass To = to;
  list<Condition> Needs = needs;
}

//===-- Instructions --------------------------------------------------------===//

// Operands with the same index have the same type. `usual` serves where nothing else decides.
class TypeIndex<int number, list<Type> usual = []> : Role {
  int Number = number;
  list<Type> Usual = usual;
}
def T0 : TypeIndex<0>;
def T1 : TypeIndex<1>;
def T2 : TypeIndex<2>;
def T3 : TypeIndex<3>;

// A number, a compare's condition or anything else that is not a register.
class Immediate : Role;
def Imm : Immediate;
class Optional<int usual> : Immediate { let Default = usual; }
def Opt : Optional<0>;

// An operand that nothing checks.
def Free : Role;

class Property;

def outs;
def ins;

class Opcode<dag results, dag inputs, list<Property> properties> {
  dag Results = results;
  dag Inputs = inputs;
  list<Property> Properties = properties;
  // Further properties, for `let`.
  list<Property> Also = [];
  list<Register> Reads = [];
  list<Register> Writes = [];
  // Every rule that builds the instruction needs these too.
  list<Condition> Needs = [];
  // The name in MIR, if it is not the record's.
  string Spelling = "";
}

class Generic<dag results, dag inputs, list<Property> properties = []> : Opcode<results, inputs, properties>;

// The record `amdgcn_rcp` is `llvm.amdgcn.rcp`.
class Intrinsic<dag results, dag inputs, list<Property> properties = []> : Opcode<results, inputs, properties>;

class Machine<dag results, dag inputs, list<Property> properties = []> : Opcode<results, inputs, properties>;

// Stands for the first of `choices` whose own needs hold, along with the entry of `needs` at its position.
class OneOf<list<Opcode> choices, list<Condition> needs = []> : Opcode<(outs), (ins), []> {
  list<Opcode> Choices = choices;
  list<Condition> ChoiceNeeds = needs;
}

// A second class for a row whose `Spelling` is that of another, to which it adds implicit operands.
class Alias;

// Gives a property to instructions whose rows are elsewhere, such as a fact of this target about generic ones.
class HaveProperty<Property property, list<Opcode> opcodes> {
  Property Has = property;
  list<Opcode> Opcodes = opcodes;
}

// A second class for an instruction that is one of several with the same `base` operation, as in LLVM's searchable
// tables. From any of them a native finds the machine instruction that has the `key` it wants, and that the GPU has.
class VariantOf<string base, int key = 0> {
  string Base = base;
  int Key = key;
}

// How one machine instruction stands to another. `amdgpu/other_forms.td` has them all.
class Relation<int number> : Constant<number>;

// `to` computes what `from` does, with the operands that the relation says.
class OtherForm<Relation relation, Opcode from, Opcode to> {
  Relation How = relation;
  Opcode From = from;
  Opcode To = to;
}

// What one choice adds to the name, the key, the operands and the needs of an instruction.
class VariantPart<string suffix, int key, dag results, dag inputs, list<Condition> needs = []> {
  string Suffix = suffix;
  int Key = key;
  dag Results = results;
  dag Inputs = inputs;
  list<Condition> Needs = needs;
}

// A machine instruction for each pair of parts, named by the record and the two suffixes. These have no records,
// which saves evaluating thousands, and so only a native can build them.
class Variants<string base, int key, list<VariantPart> firsts, list<VariantPart> seconds, list<Property> properties>
    : VariantOf<base, key> {
  list<VariantPart> Firsts = firsts;
  list<VariantPart> Seconds = seconds;
  list<Property> Properties = properties;
  list<Property> Also = [];
  list<Register> Reads = [];
  list<Condition> Needs = [];
}

//===-- The ABI -------------------------------------------------------------===//

// A special argument. `SpecialArgument` in Rust takes its numbers from these.
class ArgumentName<int number> : Constant<number>;

// SGPRs that the hardware fills. With `always`, no attribute can do without them.
class InitialSgprs<ArgumentName name, int dwords, list<Condition> needs, bit always, bit system> {
  ArgumentName Argument = name;
  int Dwords = dwords;
  list<Condition> Needs = needs;
  bit IsAlways = always;
  bit IsSystem = system;
}
class UserSgprs<ArgumentName name, int dwords, list<Condition> needs, bit always = 0>
    : InitialSgprs<name, dwords, needs, always, 0>;
class SystemSgpr<ArgumentName name, list<Condition> needs, bit always = 0> : InitialSgprs<name, 1, needs, always, 1>;

// A function needs the argument if it has one of these instructions, with any first input of the kind `source`.
class NeedsArgument<list<Opcode> opcodes, ArgumentName name, list<Condition> needs = [], Kind source = Any> {
  list<Opcode> Opcodes = opcodes;
  ArgumentName Argument = name;
  list<Condition> Needs = needs;
  Kind Source = source;
}

// The register in which a call passes a special argument on, and the bits that hold it. `reader` gives its value.
class CallInput<ArgumentName name, Opcode reader, string register, int mask = 0xffffffff>
    : NeedsArgument<[reader], name> {
  Opcode Reader = reader;
  string Spelling = register;
  int Mask = mask;
}

// The registers from `first` up to, but without, `end`.
class Registers<int first, int end> {
  int First = first;
  int End = end;
}

// Values are passed a dword at a time, each in the next free register of its file.
class Convention<int number> : Constant<number> {
  // For `inreg` parameters, and for the others.
  Registers Sgprs = Registers<0, 0>;
  Registers Vgprs = Registers<0, 0>;
  // If there are SGPRs for results, they take all but floats. A result that does not fit is returned in memory.
  Registers ResultSgprs = Registers<0, 0>;
  Registers ResultVgprs = Registers<0, 0>;
  // An `inreg` dword that finds no SGPR takes a VGPR.
  bit OverflowsSgprs = 0;
  // What finds no register goes on the stack.
  bit HasStack = 0;
  bit StacksBools = 0;
  // A `byval` parameter lies among the stack arguments, and no pointer is passed.
  bit StacksByValue = 0;
  // `zeroext` and `signext` hold for the whole register.
  bit Extends = 0;
  // The `CallInput` registers are passed too.
  bit PassesInputs = 0;
  // An empty name leaves the choice to frame lowering.
  string ScratchDescriptor = "";
  string StackPointer = "";
  string FramePointer = "";
  // The register mask of a call. Unset if nothing can call it.
  Setting Preserves = ?;
}

//===-- Code objects --------------------------------------------------------===//

// A GPU for which wavesel writes machine code, with its number in the ELF header's flags. A generic one has a version.
class ObjectTarget<string gpu, int machine, int generic_version = 0> {
  string GpuName = gpu;
  int Machine = machine;
  int GenericVersion = generic_version;
}

// `width` bits of the kernel descriptor, from bit `shift` of the dword at `byte`, and the directive `.amdhsa_` # `name`
// that sets them in assembly. They hold the kernel's fact of that name, or else `value`.
class DescriptorField<string name, int byte, int shift, int width, list<Condition> needs = [], int value = 0> {
  string Spelling = name;
  int Byte = byte;
  int Shift = shift;
  int Width = width;
  list<Condition> Needs = needs;
  int Value = value;
  bit HasDirective = 1;
}
// One that is only in assembly, and one that is only in the bytes.
class DescriptorDirective<string name, list<Condition> needs = []> : DescriptorField<name, 0, 0, 0, needs>;
class DescriptorBits<string name, int byte, int shift, int width, list<Condition> needs = []>
    : DescriptorField<name, byte, shift, width, needs> {
  let HasDirective = 0;
}

// A value that the runtime fills in, at `offset` in a kernel's hidden arguments, unless the kernel has that attribute.
class HiddenArgument<string value_kind, int offset, int bytes, string unless = ""> {
  string Spelling = value_kind;
  int Offset = offset;
  int Bytes = bytes;
  string Unless = unless;
  // Only a module that has formats for `printf`, or LDS of dynamic size, gets it.
  bit IsForPrintf = 0;
  bit IsForDynamicLds = 0;
}

//===-- Words of patterns and results ---------------------------------------===//

class Word;
// (self $a, $b): the opcode that the rule is being applied to.
def self : Word;
// (is $x): $x itself, for a place where only a dag may stand.
def is : Word;
// (imm $n): a constant or an immediate; $n is its bits, sign-extended.
def imm : Word;
// (once PATTERN): a value that has no other use.
def once : Word;
// (result 1, (OPCODE ...)): that result of the instruction, in place of its first.
def result : Word;
// (set $a, $b, VALUE): names results.
def set : Word;
// (do STEP, STEP, VALUE): steps in order, and then a value.
def do : Word;
// (yield A, B): several values at once.
def yield : Word;
// (as $x, VALUE): the value, built with the type of $x.
def as : Word;
// (no GUARD): the opposite.
def no : Word;
// (matches $x, PATTERN): a pattern, as a guard.
def matches : Word;
// (exact VALUE): built without the fast-math flags of the matched instruction.
def exact : Word;
// (live (OPCODE ...)): a later instruction reads the registers that this one writes implicitly.
def live : Word;
// (places Sgpr:$a, ...): where single operands go.
def places : Word;

// What a native takes or gives. The build checks each against the Rust function, and against every call.
class ValueType;
def reg_t : ValueType;
// A number, a truth, or the number of a compare's condition.
def int_t : ValueType;
def real_t : ValueType;
// A type, or a register for its own.
def type_t : ValueType;
def test_t : ValueType;
def opcode_t : ValueType;
def class_t : ValueType;
def bank_t : ValueType;
def part_t : ValueType;
def phys_t : ValueType;
def block_t : ValueType;
// Anything that an instruction can hold.
def operand_t : ValueType;
def nothing_t : ValueType;

// A function in Rust, named like the record, in `Module`. `meaning` may cite $parameters.
class Native<ValueType gives, dag parameters, string meaning> {
  ValueType Gives = gives;
  dag Parameters = parameters;
  string Meaning = meaning;
  string Module = ?;
}
// Says yes or no.
class Predicate<dag parameters, string meaning> : Native<int_t, parameters, meaning>;
// Computes a value and builds nothing. As a guard, it fails if there is no such value.
class Function<ValueType gives, dag parameters, string meaning> : Native<gives, parameters, meaning>;
// Builds instructions. It gives a value, or defines the matched instruction's results itself.
class Action<ValueType gives, dag parameters, string meaning> : Native<gives, parameters, meaning>;

// A named piece of a result or of a guard.
class Macro<dag parameters, dag body> {
  dag Parameters = parameters;
  dag Body = body;
}

class Case<dag pattern, dag emit, list<dag> when = [], list<Condition> needs = []> {
  dag Pattern = pattern;
  dag Emit = emit;
  list<dag> Guards = when;
  list<Condition> Needs = needs;
}

// Matches one operand by the first case that fits, and gives what that case yields.
class Fragment<list<Case> cases> { list<Case> Cases = cases; }

//===-- Rules ---------------------------------------------------------------===//

class Place;
// Wherever it is.
def Anywhere : Place;
// In an SGPR. A value in a VGPR is read from the first lane, so it must be uniform, if only by contract.
def Sgpr : Place;
// In a VGPR; an s1 in a lane mask.
def Vgpr : Place;
def Vcc : Place;
def Agpr : Place;
// In an SGPR, through a waterfall loop if it is divergent.
def Waterfall : Place;
// In a VGPR, even an s1.
def VgprBits : Place;
// As Vgpr. But if selection follows, an input of the kind `KeptScalar` stays in its SGPR, and needs no copy.
def VgprOrSgpr : Place;
// In an SGPR; an s1 as an s32 that is 0 or 1.
def Scc : Place;

class State;
def Always : State;
// The results are the same in all active lanes.
def Uniform : State;
// Uniform, and every input is in an SGPR already.
def AllScalar : State;

// One way to treat an instruction. Without `Emit`, the instruction stays.
class Row<list<Kind> types, list<dag> when, list<Condition> needs> {
  // A kind for each type index, from T0.
  list<Kind> Types = types;
  dag Pattern = ?;
  list<dag> Guards = when;
  dag Emit = ?;
  list<Condition> RowNeeds = needs;
  State InState = Always;
}

class Legal<list<Kind> types = [], list<Condition> needs = [], list<dag> when = []> : Row<types, when, needs>;

// Replaces the instruction. `emit` may use the names that the instruction table gives to its operands.
class Do<list<Kind> types, dag emit, list<Condition> needs = [], list<dag> when = []> : Row<types, when, needs> {
  let Emit = emit;
}

class Rewrite<dag pattern, dag emit, list<dag> when = [], list<Condition> needs = []> : Row<[], when, needs> {
  let Pattern = pattern;
  let Emit = emit;
}

// Applies a named row under further conditions.
class Use<list<Kind> types, Row row, list<Condition> needs = [], list<dag> when = []> : Row<types, when, needs> {
  Row Inner = row;
}

// Puts each register operand in `usual`, but for those that `except` names.
class Map<State state, list<Kind> types, Place usual, dag except = (places), list<Condition> needs = [],
          list<dag> when = []> : Row<types, when, needs> {
  let InState = state;
  Place Usual = usual;
  dag Places = except;
}

class Stage;
def simplify_stage : Stage;
def expand_stage : Stage;
def legalize_stage : Stage;
def combine_stage : Stage;
def regbank_stage : Stage;
def select_stage : Stage;
def back_end_stage : Stage;

// Rules are tried in the order of their definition, and the rows of one rule in the order listed.
class Rule<Stage stage> {
  Stage At = stage;
  list<Condition> Needs = [];
  // Tried after all rules without this mark.
  bit IsFallback = 0;
}

class Group<Stage stage, list<Opcode> opcodes, list<Row> rows> : Rule<stage> {
  list<Opcode> Opcodes = opcodes;
  list<Row> Rows = rows;
}
class Simplifies<list<Opcode> opcodes, list<Row> rows> : Group<simplify_stage, opcodes, rows>;
class Expands<list<Opcode> opcodes, list<Row> rows> : Group<expand_stage, opcodes, rows>;
class Legalize<list<Opcode> opcodes, list<Row> rows> : Group<legalize_stage, opcodes, rows>;
class Combines<list<Opcode> opcodes, list<Row> rows> : Group<combine_stage, opcodes, rows>;
class Banks<list<Opcode> opcodes, list<Row> rows> : Group<regbank_stage, opcodes, rows>;
class Selects<list<Opcode> opcodes, list<Row> rows> : Group<select_stage, opcodes, rows>;
class Pseudos<list<Opcode> opcodes, list<Row> rows> : Group<back_end_stage, opcodes, rows>;

class Simplify<dag pattern, dag emit, list<dag> when = [], list<Condition> needs = []>
    : Rule<simplify_stage>, Rewrite<pattern, emit, when, needs>;
class Lower<dag pattern, dag emit, list<dag> when = [], list<Condition> needs = []>
    : Rule<legalize_stage>, Rewrite<pattern, emit, when, needs>;
class Combine<dag pattern, dag emit, list<dag> when = [], list<Condition> needs = []>
    : Rule<combine_stage>, Rewrite<pattern, emit, when, needs>;
class Select<dag pattern, dag emit, list<dag> when = [], list<Condition> needs = []>
    : Rule<select_stage>, Rewrite<pattern, emit, when, needs>;

// Switches a rule off, or one row of it ("add_sub#2").
class Disable<string rule> { string Target = rule; }
