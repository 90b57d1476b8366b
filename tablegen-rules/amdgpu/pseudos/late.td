// The pseudos that are expanded once their registers are known.

let Module = "back::pseudos::registers" in {
  def is_allocated : Predicate<(ins), "registers have been allocated">;
  def program_counter : Action<nothing_t, (ins operand_t:$result), "$result as the address of the next instruction">;
  def relative_address : Action<nothing_t, (ins operand_t:$result, operand_t:$low, operand_t:$high),
      "$result as the program counter plus the distance to a symbol">;
  def return_to : Action<nothing_t, (ins phys_t:$address), "the same return, through $address">;
  def read_indexed : Action<nothing_t, (ins opcode_t:$opcode, operand_t:$result, operand_t:$tuple),
      "$opcode from the start of $tuple, reading all of it">;
  def write_indexed : Action<nothing_t, (ins opcode_t:$opcode, operand_t:$tuple, operand_t:$value),
      "$opcode to the start of $tuple, changing any of it">;
}

class LatePseudos<list<Opcode> opcodes, dag emit> : Pseudos<opcodes, [Do<[], emit, when = [(is_allocated)]>]>;

// These are terminators only so that the allocator puts its code before them.
foreach name = ["AND_B32", "AND_B64", "ANDN2_B32", "ANDN2_B64", "XOR_B32", "XOR_B64", "MOV_B32", "MOV_B64"] in
  def expand_#!tolower(name)#_term
      : LatePseudos<[!cast<Opcode>("S_"#name#"_term")], (renamed !cast<Opcode>("S_"#name))>;
def expand_volatile_move : LatePseudos<[S_MOV_B32_sideeffects], (renamed S_MOV_B32)>;

def expand_return : LatePseudos<[SI_RETURN], (return_to return_address)>;

// An address has 48 bits and a sign, which the instruction does not extend.
def GetPcZeroExtends : AllOf<[Gfx12Up]>;
def expand_getpc : LatePseudos<[S_GETPC_B64_pseudo], (program_counter $sdst)>;
def expand_relative_address : LatePseudos<[SI_PC_ADD_REL_OFFSET], (relative_address $sdst, $low, $high)>;

//===-- Registers by index --------------------------------------------------===//

class ForTuples<string name, list<int> counts = !foreach(width, tuple_widths, !div(width, 32))> {
  list<Opcode> Opcodes = !foreach(count, counts, !cast<Opcode>(name#"_V"#count));
}
def expand_scalar_write
    : LatePseudos<ForTuples<"S_INDIRECT_REG_WRITE_MOVREL_B32">.Opcodes, (write_indexed S_MOVRELD_B32, $vdst, $val)>;
def expand_scalar_pair_write : LatePseudos<ForTuples<"S_INDIRECT_REG_WRITE_MOVREL_B64", [2, 4, 8, 16]>.Opcodes,
                                           (write_indexed S_MOVRELD_B64, $vdst, $val)>;
def expand_vector_write
    : LatePseudos<ForTuples<"V_INDIRECT_REG_WRITE_MOVREL_B32">.Opcodes, (write_indexed V_MOVRELD_B32_e32, $vdst, $val)>;

// The operand that the index applies to.
def index_first_source : Constant<1>;
def index_result : Constant<8>;
def expand_write_in_index_mode : LatePseudos<ForTuples<"V_INDIRECT_REG_WRITE_GPR_IDX_B32">.Opcodes, (do
  (S_SET_GPR_IDX_ON $idx, index_result),
  (write_indexed V_MOV_B32_indirect_write, $vdst, $val),
  (S_SET_GPR_IDX_OFF),
  (is $vdst))>;
def expand_read_in_index_mode : LatePseudos<ForTuples<"V_INDIRECT_REG_READ_GPR_IDX_B32">.Opcodes, (do
  (S_SET_GPR_IDX_ON $idx, index_first_source),
  (read_indexed V_MOV_B32_indirect_read, $vdst, $vsrc),
  (S_SET_GPR_IDX_OFF),
  (is $vdst))>;
