// The classes in which the memory model, the wait counters and the hazards are written.

//===-- Sets of instructions ------------------------------------------------===//

// The machine instructions whose spelling fits one of `names`, in which `*` is any text. There may be 128 sets.
// Wherever a list of sets stands, an instruction need be in only one of them.
class InstructionSet<list<string> names = [], list<InstructionSet> except = []> {
  list<string> Names = names;
  // Further members: those of these formats, and of these earlier sets.
  list<Format> Formats = [];
  list<InstructionSet> Parts = [];
  list<InstructionSet> Except = except;
  // Each member must have all of these, an operand of this name, and no result.
  list<Property> With = [];
  string WithOperand = "";
  bit WithoutResult = 0;
}
class InFormats<list<Format> formats, list<string> names = []> : InstructionSet<names> { let Formats = formats; }
class SetOf<list<InstructionSet> parts, list<InstructionSet> except = []> : InstructionSet<[], except> {
  let Parts = parts;
}

// A second class for a set. An instruction is in it only if the bits `mask` of an operand are `value`, or are not.
class Whose<string operand, int mask, int value, bit differs = 0> {
  string Operand = operand;
  int Mask = mask;
  int Expected = value;
  bit Differs = differs;
}
class WhoseNot<string operand, int mask, int value> : Whose<operand, mask, value, 1>;

// The cycles until the result of an ALU instruction can be used. The first row that fits wins.
class Latency<list<InstructionSet> of, int cycles, list<Condition> needs = []> {
  list<InstructionSet> Of = of;
  int Cycles = cycles;
  list<Condition> Needs = needs;
}

// A member of a small set, which the tables hold as a mask.
class Member<int position> : Constant<!shl(1, position)>;

//===-- Wait counters -------------------------------------------------------===//

// What gfx12 counts apart. There may be 8.
class Counter<int position> : Member<position>;

// The bits of a wait instruction for one counter of the hardware, which counts all of `counters`.
class CounterField<list<Counter> counters, int shift, int width, int high_shift = 0, int high_width = 0> {
  list<Counter> Counters = counters;
  int Shift = shift;
  int Width = width;
  int HighShift = high_shift;
  int HighWidth = high_width;
}

// Its last operand holds the fields. One that `IsCombined` is used only if all its fields are needed.
class WaitInstruction<Opcode opcode, list<Opcode> soft, list<CounterField> fields, list<Condition> needs> {
  Opcode Instruction = opcode;
  list<Opcode> Soft = soft;
  list<CounterField> Fields = fields;
  list<Condition> Needs = needs;
  bit IsCombined = 0;
}

def AnyGpu : AnyOf<[Gfx10Up, BeforeGfx10]>;
def NoGpu : Not<AnyGpu>;

// Requests that one counter counts. There may be 16.
class Queue<Counter counter, Condition ordered = NoGpu, Condition overwrites = NoGpu> {
  Counter CountedBy = counter;
  // Where they complete in the order of their issue.
  Condition Ordered = ordered;
  // Where they write their results in that order too, so that a later one may take the register of an earlier one.
  Condition Overwrites = overwrites;
}

// What cannot be touched while a request is in flight.
class Hold<int position> : Member<position>;
def holds_results : Hold<0>;
// It reads its inputs late, so they may be read but not written.
def holds_inputs : Hold<1>;
def holds_lds : Hold<2>;
// It may read global memory after a later store has written it.
def holds_memory : Hold<3>;
// The next instruction must be a wait for it.
def holds_wave : Hold<4>;

// An instruction joins the queue of every row that fits.
class Request<list<InstructionSet> of, Queue queue, list<Hold> holds, list<Condition> needs = []> {
  list<InstructionSet> Of = of;
  Queue Joins = queue;
  list<Hold> Holds = holds;
  list<Condition> Needs = needs;
}

// The counters must be zero before any of these instructions.
class Drain<list<InstructionSet> before, list<Counter> counters, list<Condition> needs = []> {
  list<InstructionSet> Before = before;
  list<Counter> Counters = counters;
  list<Condition> Needs = needs;
}

//===-- The memory model ----------------------------------------------------===//

// Something that is true of an access or a fence.
class AccessFact<int position> : Member<position>;

// Applies to an access of which one fact of each list is true. All rows that fit apply, in their order.
class MemoryStep<list<list<AccessFact>> facts, list<Condition> needs> {
  list<list<AccessFact>> Facts = facts;
  list<Condition> Needs = needs;
  bit IsAfter = 0;
}
// Sets bits of $cpol, after clearing those of `cleared`.
class SetsPolicy<list<list<AccessFact>> facts, int value, list<Condition> needs, int cleared = 0>
    : MemoryStep<facts, needs> {
  int Policy = value;
  int Cleared = cleared;
}
class WaitBefore<list<list<AccessFact>> facts, list<Counter> counters, list<Condition> needs = []>
    : MemoryStep<facts, needs> {
  list<Counter> Counters = counters;
}
class WaitAfter<list<list<AccessFact>> facts, list<Counter> counters, list<Condition> needs = []>
    : WaitBefore<facts, counters, needs> {
  let IsAfter = 1;
}
// `operand` is for an instruction that has one.
class RunBefore<list<list<AccessFact>> facts, Opcode opcode, list<Condition> needs, int operand = 0>
    : MemoryStep<facts, needs> {
  Opcode Instruction = opcode;
  int Operand = operand;
}
class RunAfter<list<list<AccessFact>> facts, Opcode opcode, list<Condition> needs, int operand = 0>
    : RunBefore<facts, opcode, needs, operand> {
  let IsAfter = 1;
}

// `pseudo` is `opcode` with the rounding of halves and doubles that its last operand names.
class RoundsAsTold<Opcode pseudo, Opcode opcode> {
  Opcode From = pseudo;
  Opcode To = opcode;
}

//===-- Hazards -------------------------------------------------------------===//

class RegisterKind<int position> : Member<position>;
def numbered_sgprs : RegisterKind<0>;
def whole_vcc : RegisterKind<1>;
def half_of_vcc : RegisterKind<2>;
def named_exec : RegisterKind<3>;
def implicit_exec : RegisterKind<4>;
def m0_register : RegisterKind<5>;
def any_vgprs : RegisterKind<6>;
def any_agprs : RegisterKind<7>;

// One of the two instructions of a hazard, and those of its operands that take part. With none, it takes part as a whole.
class Party<list<InstructionSet> of, list<RegisterKind> reads = [], list<RegisterKind> writes = [], string only = "",
            string except = ""> {
  list<InstructionSet> Of = of;
  list<RegisterKind> ReadKinds = reads;
  list<RegisterKind> WrittenKinds = writes;
  // The name of the one operand that takes part, or of the one that does not.
  string Only = only;
  string Except = except;
}
class Reading<list<InstructionSet> of, list<RegisterKind> kinds, string only = "", string except = "">
    : Party<of, kinds, [], only, except>;
class Writing<list<InstructionSet> of, list<RegisterKind> kinds> : Party<of, [], kinds>;
class Touching<list<InstructionSet> of, list<RegisterKind> kinds, string only = ""> : Party<of, kinds, kinds, only>;

// What the operands of the two must have to do with each other.
class OperandRelation;
def overlapping : OperandRelation;
def unrelated : OperandRelation;
def identical : OperandRelation;
def overlapping_in_part : OperandRelation;
def overlapping_in_another_opcode : OperandRelation;
// The second touches the registers of the first, and also those of the instruction at which `Continues` applied.
def overlapping_both : OperandRelation;

// This many instructions of these sets. `s_nop` counts for its operand and one.
class Distance<int count, list<InstructionSet> of> {
  int Count = count;
  list<InstructionSet> Of = of;
}

class Cure;
// As many as are missing from the hazard's first distance.
def nops : Cure;
class InsertBefore<Opcode opcode, int operand = 0> : Cure {
  Opcode Instruction = opcode;
  int Operand = operand;
  bit IsAfter = 0;
}
// This ends the hazard for the registers that the second instruction has written.
class InsertAfter<Opcode opcode, int operand> : InsertBefore<opcode, operand> { let IsAfter = 1; }
// A move of the second instruction's register to itself.
class MoveInPlace<Opcode opcode> : Cure { Opcode Instruction = opcode; }
// For a hazard of three or more instructions: the next row takes over, and its first instruction is this row's second.
def continues : Cure;

// `second` must not follow `first` before one of the distances, at most three, has passed.
class Hazard<Party first, Party second, list<Distance> until, Cure cure, list<Condition> needs,
             OperandRelation relation = overlapping> {
  Party First = first;
  Party Second = second;
  list<Distance> Until = until;
  Cure CuredBy = cure;
  list<Condition> Needs = needs;
  OperandRelation Related = relation;
}
