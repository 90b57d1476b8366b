// Constants, copies, phis, and the instructions that only move bits.

let Module = "isel::select::sequences" in {
  def copy_part : Action<nothing_t, (ins reg_t:$result, reg_t:$whole, int_t:$offset),
      "$result as a subregister of $whole">;
  def may_be_undefined : Predicate<(ins reg_t:$x), "a part of $x may be undefined">;
  def copy_parts : Action<nothing_t, (ins reg_t:$whole), "each result as a subregister of $whole">;
  def sequence_inputs : Action<nothing_t, (ins reg_t:$result), "$result as a REG_SEQUENCE of the inputs">;
  def insert_part : Action<nothing_t, (ins reg_t:$result, reg_t:$whole, reg_t:$part, int_t:$offset),
      "$result as $whole with $part for a subregister">;
  def read_relative : Action<nothing_t, (ins opcode_t:$opcode, reg_t:$result, reg_t:$whole),
      "$opcode on the first element, reading all of $whole">;
  def with_opcode : Action<nothing_t, (ins opcode_t:$opcode), "the same operands under $opcode">;
}
let Module = "isel::select::sources" in
def is_inline : Predicate<(ins int_t:$value, int_t:$count), "$value is an inline constant of $count bits">;

let Module = "isel::amdgpu::control_flow" in
def copied_mask : Function<reg_t, (ins reg_t:$bit), "$bit is a copy of a lane mask, made in this block">;

// The halves of a 64-bit register, and a register from its halves.
def LOW : Macro<(ins $x), (COPY (sub0 $x))>;
def HIGH : Macro<(ins $x), (COPY (sub1 $x))>;

def select_undef : Select<(G_IMPLICIT_DEF), (IMPLICIT_DEF)>;
def select_phi : Selects<[G_PHI], [Do<[], (with_opcode PHI)>]>;

def select_constant : Selects<[G_CONSTANT, G_FCONSTANT], [
  Do<[Mask], (LaneMaskNotExec (S_MOV_MASK $value))>,
  Do<[S<SizeUpTo<32>>], (S_MOV_B32 $value)>,
  Do<[Sgpr64], (S_MOV_B64 $value), when = [(is_inline $value, 64)]>,
  Do<[S<Size<64>>], (S_MOV_B64_IMM_PSEUDO $value)>,
  Do<[Vgpr16], (V_MOV_B16_t16_e64 $value)>,
  Do<[In<[vgpr, agpr], SizeUpTo<32>>], (V_MOV_B32_e32 $value)>,
  Do<[In<[vgpr, agpr], Size<64>>], (V_MOV_B64_PSEUDO $value)>,
]>;

// Only bit 0 of an s1 counts, unless it is a lane mask.
def select_copy_to_mask : Selects<[COPY], [
  Rewrite<(Mask (COPY (NoMask (imm $value)))), (S_MOV_MASK (as_signed $value, 1))>,
  Rewrite<(Mask (COPY Sgpr1:$a)), (LaneMaskNotExec (V_CMP_NE_U32_e64 0, (S_AND_B32 1, $a)))>,
  Rewrite<(Mask (COPY Vgpr1:$a)), (LaneMaskNotExec (V_CMP_NE_U32_e64 0, (V_AND_B32_e32 1, $a)))>,
]>;

// Bank selection makes none of these, but hand-written MIR may. Taken as plain copies, they would be wrong.
def select_copy_from_mask : Select<(Vgpr1 (COPY Mask:$a)), (V_CNDMASK_B32_e64 0, 1, $a)>;
class ExtendedMask<Opcode extension, int set_value>
    : Select<(Vgpr32 (extension Vgpr1:$bit)), (V_CNDMASK_B32_e64 0, set_value, $lanes),
             [(set $lanes, (copied_mask $bit))]>;
def v_zext_of_mask : ExtendedMask<G_ZEXT, 1>;
def v_sext_of_mask : ExtendedMask<G_SEXT, -1>;
def select_copy_from_scc : Select<(Mask (COPY SCC)), (S_CSELECT_MASK -1, 0)>;
def select_on_narrow_condition : Select<(G_SELECT Sgpr1:$bit, $a, $b), (G_SELECT (s32 (G_ZEXT $bit)), $a, $b)>;

// A lane mask may hold anything for the inactive lanes.
def select_mask_to_scalar : Select<(G_AMDGPU_COPY_SCC_VCC $a), (do (live (S_AND_MASK $a, exec_mask)), (COPY SCC))>;
// A compare is one instruction, and unlike a read of scc, llc merges those that repeat.
def select_scalar_to_mask : Selects<[G_AMDGPU_COPY_VCC_SCC], [
  Rewrite<(self (G_ICMP $test, $x, $y)), (G_ICMP $test, $x, $y)>,
  Do<[], (V_CMP_NE_U32_e64 0, $a)>,
]>;

// The allocator gives an undefined dword any register, and another one for each use.
def select_freeze : Selects<[G_FREEZE], [Do<[], (FREEZE $a), [OwnBackEnd], [(may_be_undefined $a)]>]>;
def select_as_copy : Selects<[G_FREEZE, G_CONSTANT_FOLD_BARRIER, G_ASSERT_SEXT, G_ASSERT_ZEXT, G_ASSERT_ALIGN,
                              G_BITCAST, G_PTRTOINT, G_INTTOPTR], [Do<[], (COPY $a)>]>;

def select_trunc : Selects<[G_TRUNC], [
  Do<[Mask, Sgpr32], (V_CMP_NE_U32_e64 0, (S_AND_B32 1, $a))>,
  Do<[Mask, Vgpr32], (V_CMP_NE_U32_e64 0, (V_AND_B32_e32 1, $a))>,
  Rewrite<(Vgpr16 (G_TRUNC (G_LSHR Vgpr32:$a, 16))), (COPY (hi16 $a)), needs = [True16]>,
  Do<[Vgpr16, InVgpr], (COPY (lo16 $a)), needs = [True16]>,
  Do<[V<SizeUpTo<15>>, Vgpr16], (REG_SEQUENCE $a, lo16, (vgpr_16 (IMPLICIT_DEF)), hi16), needs = [True16]>,
  Do<[In<[sgpr, vgpr, agpr], AnyScalar>], (copy_part $dst, $a, 0)>,
]>;

def select_anyext : Selects<[G_ANYEXT], [
  Do<[Vgpr32, Vgpr16], (REG_SEQUENCE $a, lo16, (vgpr_16 (IMPLICIT_DEF)), hi16), needs = [True16]>,
  Do<[Vgpr16, InVgpr], (COPY (lo16 $a)), needs = [True16]>,
  Do<[Vgpr64, Vgpr16], (G_ANYEXT (s32 (G_ANYEXT $a))), needs = [True16]>,
  Do<[SizeUpTo<32>, NoMask], (COPY $a)>,
  Do<[Sgpr64, InSgpr], (REG_SEQUENCE $a, sub0, (sreg_32 (IMPLICIT_DEF)), sub1)>,
  Do<[Vgpr64, NoMask], (REG_SEQUENCE $a, sub0, (vgpr_32 (IMPLICIT_DEF)), sub1)>,
]>;

def select_merge : Selects<[G_MERGE_VALUES, G_BUILD_VECTOR, G_CONCAT_VECTORS], [
  Do<[SizeUpTo<1024>, WholeDwords], (sequence_inputs $dst)>,
]>;
def select_unmerge : Selects<[G_UNMERGE_VALUES], [Do<[WholeDwords, SizeUpTo<1024>], (copy_parts $a)>]>;
