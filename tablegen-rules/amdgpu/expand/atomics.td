// Which atomics the hardware does, and what stands in for the others. The choices are those of LLVM 22.

let Module = "front::expand::atomics" in {
  def avoids_fine_grained_memory : Predicate<(ins), "it has `amdgpu.no.fine.grained.memory`">;
  def avoids_remote_memory : Predicate<(ins), "it has `amdgpu.no.remote.memory`">;
  def avoids_private_memory : Predicate<(ins), "its address is known not to be private">;
  def may_flush_denormals : Predicate<(ins), "it has `amdgpu.ignore.denormal.mode`, or denormals are flushed">;
  def is_on_bfloat : Predicate<(ins), "it computes with bfloat">;
  def is_same_for_all_lanes : Predicate<(ins), "its address and its value are uniform">;
  def has_system_scope : Predicate<(ins), "it is atomic for the whole system">;
  def plain_load : Action<reg_t, (ins type_t:$ty, reg_t:$address), "a load that is not atomic">;
  def plain_store : Action<nothing_t, (ins reg_t:$value, reg_t:$address), "a store that is not atomic">;
  def atomic_update : Action<reg_t, (ins opcode_t:$opcode, reg_t:$address, reg_t:$value),
      "the atomic $opcode, ordered as the original is">;
  def compare_and_swap : Action<reg_t, (ins reg_t:$address, reg_t:$expected, reg_t:$value),
      "a compare-and-swap, ordered as the original is">;
  def word_address : Action<reg_t, (ins reg_t:$address), "the address of the dword that holds $address">;
  def position_in_word : Action<reg_t, (ins reg_t:$address), "the first bit of $address in its dword">;
  def refuse_misaligned : Action<nothing_t, (ins), "a refusal">;
}

//===-- What each operation computes ----------------------------------------===//

// `update` gives the new value from $old and $value.
class Update<Opcode opcode, dag update, list<dag> when = []> {
  Opcode Operation = opcode;
  dag New = update;
  list<dag> Guards = when;
  string Name = !cast<string>(opcode) # !if(!empty(when), "", "_bfloat");
}
def bfloat_extended : Macro<(ins $x), (as (with_element $x, s32), (G_FPEXT_BF16 $x))>;
class FloatUpdates<Opcode opcode, Opcode operation> {
  list<Update> All = [
    Update<opcode, (as $old, (G_FPTRUNC_BF16 (operation (bfloat_extended $old), (bfloat_extended $value)))),
           [(is_on_bfloat)]>,
    Update<opcode, (operation $old, $value)>,
  ];
}

defvar updates = !listconcat([
  Update<G_ATOMICRMW_XCHG, (is $value)>,
  Update<G_ATOMICRMW_ADD, (G_ADD $old, $value)>,
  Update<G_ATOMICRMW_SUB, (G_SUB $old, $value)>,
  Update<G_ATOMICRMW_AND, (G_AND $old, $value)>,
  Update<G_ATOMICRMW_NAND, (G_NOT (G_AND $old, $value))>,
  Update<G_ATOMICRMW_OR, (G_OR $old, $value)>,
  Update<G_ATOMICRMW_XOR, (G_XOR $old, $value)>,
  Update<G_ATOMICRMW_MAX, (G_SMAX $old, $value)>,
  Update<G_ATOMICRMW_MIN, (G_SMIN $old, $value)>,
  Update<G_ATOMICRMW_UMAX, (G_UMAX $old, $value)>,
  Update<G_ATOMICRMW_UMIN, (G_UMIN $old, $value)>,
  Update<G_ATOMICRMW_UINC_WRAP, (G_SELECT (G_ICMP int_uge, $old, $value), 0, (G_ADD $old, 1))>,
  // For an old value of 0 the difference wraps round, and is no less than $value.
  Update<G_ATOMICRMW_UDEC_WRAP, (G_UMIN (G_ADD $old, -1), $value)>,
  Update<G_ATOMICRMW_USUB_COND, (G_SELECT (G_ICMP int_uge, $old, $value), (G_SUB $old, $value), $old)>,
  Update<G_ATOMICRMW_USUB_SAT, (G_USUBSAT $old, $value)>],
  FloatUpdates<G_ATOMICRMW_FADD, G_FADD>.All,
  FloatUpdates<G_ATOMICRMW_FSUB, G_FSUB>.All,
  FloatUpdates<G_ATOMICRMW_FMAX, G_FMAXNUM>.All,
  FloatUpdates<G_ATOMICRMW_FMIN, G_FMINNUM>.All,
  FloatUpdates<G_ATOMICRMW_FMAXIMUM, G_FMAXIMUM>.All,
  FloatUpdates<G_ATOMICRMW_FMINIMUM, G_FMINIMUM>.All);

//===-- Private memory, which no other lane can see -------------------------===//

foreach update = updates in
  def private_#update.Name : Expands<[update.Operation], [
    Do<[Any, p5], (do (set $old, (plain_load $dst, $address)), (plain_store update.New, $address), (is $old)),
       when = update.Guards>]>;

def private_compare_and_swap : Expands<[G_ATOMIC_CMPXCHG], [
  Do<[Any, p5], (do (set $old, (plain_load $dst, $address)),
                    (plain_store (G_SELECT (G_ICMP int_eq, $old, $expected), $value, $old), $address),
                    (is $old))>,
]>;

def compare_and_swap_outcome : Expands<[G_ATOMIC_CMPXCHG_WITH_SUCCESS], [
  Do<[], (do (set $old, (G_ATOMIC_CMPXCHG $address, $expected, $value)),
             (yield $old, (G_ICMP int_eq, $old, $expected)))>,
]>;

defvar atomic_updates = !foreach(update, !filter(update, updates, !empty(update.Guards)), update.Operation);
def misaligned_atomic : Expands<atomic_updates # [G_ATOMIC_CMPXCHG], [
  Do<[], (refuse_misaligned), when = [(no (is_aligned 8))]>,
]>;

//===-- Once for the wave ---------------------------------------------------===//

// One such atomic can do the work of all lanes.
def CombinesLanes : Property;
defvar sums = [G_ATOMICRMW_ADD, G_ATOMICRMW_SUB];
defvar idempotent = [G_ATOMICRMW_AND, G_ATOMICRMW_OR, G_ATOMICRMW_MAX, G_ATOMICRMW_MIN, G_ATOMICRMW_UMAX,
                     G_ATOMICRMW_UMIN];
def : HaveProperty<CombinesLanes, sums # idempotent>;

// The first active lane updates memory by `total`. Each lane then gets what it would have, in the order of the lanes:
// `result` of the $old value, and of how many active lanes are $below it.
class ByFirstLane<dag total, dag result, list<Condition> needs, dag below>
    : Do<[Either<[s32, s64]>, Either<[p1, p3]>], (do
  (set $lanes, (as (scalar_of wave_size), (amdgcn_ballot (s1 1)))),
  (set $below, below),
  (set $other_arm, (begin_if (G_ICMP int_eq, $below, 0))),
  (set $seen, total),
  (set $first_end, (begin_else $other_arm)),
  (set $nothing, (as $dst, (G_IMPLICIT_DEF))),
  (set $other_end, (end_if_else $first_end)),
  (set $old, (amdgcn_readfirstlane (as $dst, (G_PHI $seen, $first_end, $nothing, $other_end)))),
  result), [OwnBackEnd, Not<NoDivergence>] # needs, [(is_same_for_all_lanes)]>;
class InBothWaves<dag total, dag result> {
  defvar low_count = (amdgcn_mbcnt_lo (low_word $lanes), 0);
  list<Row> Rows = [ByFirstLane<total, result, [Wave32], low_count>,
                    ByFirstLane<total, result, [Wave64], (amdgcn_mbcnt_hi (high_word $lanes), low_count)>];
}
def times_value : Macro<(ins $count, $value), (G_MUL $value, (resized $count, $value, G_ZEXT))>;

foreach opcode = sums in {
  defvar apply = !if(!eq(opcode, G_ATOMICRMW_ADD), G_ADD, G_SUB);
  def once_#opcode : Expands<[opcode], InBothWaves<
    (atomic_update opcode, $address, (times_value (s32 (G_CTPOP $lanes)), $value)),
    (apply $old, (times_value $below, $value))>.Rows>;
}
foreach update = !filter(update, updates, !not(!empty(!filter(own, idempotent, !eq(own, update.Operation))))) in
  def once_#update.Name : Expands<[update.Operation], InBothWaves<
    (atomic_update update.Operation, $address, $value), (G_SELECT (G_ICMP int_eq, $below, 0), $old, update.New)>.Rows>;

//===-- Whether an instruction works on the memory in question --------------===//

// PCIe carries only additions, exchanges and compare-and-swaps. Fine-grained memory has no float atomics.
def IntegerAtomicWorks : Fragment<[
  Case<(is $x), (is 1), [(avoids_fine_grained_memory)]>,
  Case<(is $x), (is 1), [(avoids_remote_memory)]>,
  Case<(is $x), (is 1), [(no (has_system_scope))], [AgentScopeFineGrainedRemoteMemoryAtomics]>,
]>;
def FloatAtomicWorks : Fragment<[
  Case<(is $x), (is 1), [(avoids_fine_grained_memory)]>,
  Case<(is $x), (is 1), [(avoids_remote_memory)], [AgentScopeFineGrainedRemoteMemoryAtomics]>,
  Case<(is $x), (is 1), [(no (has_system_scope))], [AgentScopeFineGrainedRemoteMemoryAtomics]>,
]>;
// On older GPUs, the addition of floats in global memory flushes denormals in any mode.
def FloatAdditionFits : Fragment<[
  Case<(is $x), (is 1), [], [MemoryAtomicFaddF32DenormalSupport]>,
  Case<(is $x), (is 1), [(may_flush_denormals)]>,
]>;
defvar integer_works = [(matches $address, (IntegerAtomicWorks $works))];
defvar float_works = [(matches $address, (FloatAtomicWorks $works))];
defvar f32_addition_works = float_works # [(matches $address, (FloatAdditionFits $fits))];

//===-- Flat addresses that must be told apart ------------------------------===//

def as_private : Macro<(ins $x), (p5 (amdgcn_addrspacecast_nonnull $x))>;

class UnlessPrivate<dag private, dag other> {
  dag Steps = (do (set $other_arm, (begin_if (amdgcn_is_private $address))),
                  (set $private, private),
                  (set $private_end, (begin_else $other_arm)),
                  (set $other, other),
                  (set $other_end, (end_if_else $private_end)),
                  (as $dst, (G_PHI $private, $private_end, $other, $other_end)));
}

class AddInEachSpace<Type type, dag global, list<Condition> needs, list<dag> when>
    : Do<[type, p0],
         (do (set $rest_arm, (begin_if (amdgcn_is_shared $address))),
             (set $shared, (atomic_update G_ATOMICRMW_FADD, (p3 (amdgcn_addrspacecast_nonnull $address)), $value)),
             (set $shared_end, (begin_else $rest_arm)),
             (set $rest, UnlessPrivate<(atomic_update G_ATOMICRMW_FADD, (as_private $address), $value), global>.Steps),
             (set $rest_end, (end_if_else $shared_end)),
             (as $dst, (G_PHI $shared, $shared_end, $rest, $rest_end))),
         needs, when>;
defvar global_addition = (atomic_update G_ATOMICRMW_FADD, (p1 (G_ADDRSPACE_CAST $address)), $value);

defvar may_be_private = [(no (avoids_private_memory))];

// Each address space has its own instruction, or its own answer to whether it has one.
def flat_addition : Expands<[G_ATOMICRMW_FADD], [
  AddInEachSpace<s64, global_addition, [FlatBufferGlobalFaddF64Inst], may_be_private>,
  AddInEachSpace<s32, global_addition, [Not<FlatAtomicFaddF32Inst>, AtomicFaddRtnInsts], f32_addition_works>,
  AddInEachSpace<s32, (do global_addition, (s32 (G_IMPLICIT_DEF))), [Not<FlatAtomicFaddF32Inst>, AtomicFaddNoRtnInsts],
                 f32_addition_works # [(is_unused $dst)]>,
]>;

// A flat atomic of 64 bits does nothing at a private address.
class ByPrivacy<dag private, dag other>
    : Do<[Size<64>, p0], UnlessPrivate<private, other>.Steps, when = may_be_private>;
foreach operation = atomic_updates in
  def flat_#operation : Expands<[operation], [
    ByPrivacy<(atomic_update operation, (as_private $address), $value), (atomic_update operation, $address, $value)>]>;
def flat_compare_and_swap : Expands<[G_ATOMIC_CMPXCHG], [
  ByPrivacy<(compare_and_swap (as_private $address), $expected, $value),
            (compare_and_swap $address, $expected, $value)>,
]>;

//===-- What the hardware does ----------------------------------------------===//

class WhereItWorks<AtomicOperation operation> {
  defvar opcode = operation.Operation;
  list<dag> Guards = !cond(
    !or(!eq(opcode, G_ATOMICRMW_XCHG), !eq(opcode, G_ATOMICRMW_ADD)) : []<dag>,
    !eq(operation, atomic_add_f32) : f32_addition_works,
    !or(!eq(opcode, G_ATOMICRMW_FADD), !eq(opcode, G_ATOMICRMW_FMIN), !eq(opcode, G_ATOMICRMW_FMAX)) : float_works,
    true : integer_works);
}

def bfloat_pair_addition : Expands<[G_ATOMICRMW_FADD], [
  Do<[v2s16, p3], (G_ATOMICRMW_FADD_BF16 $address, $value), [AtomicDsPkAdd16Insts], [(is_on_bfloat)]>,
  Do<[v2s16, p0], (G_ATOMICRMW_FADD_BF16 $address, $value), [AtomicFlatPkAdd16Insts], [(is_on_bfloat)] # float_works>,
  Do<[v2s16, p1], (G_ATOMICRMW_FADD_BF16 $address, $value), [AtomicGlobalPkAddBf16Inst],
     [(is_on_bfloat)] # float_works>,
]>;

def native_exchange : Expands<[G_ATOMICRMW_XCHG, G_ATOMIC_CMPXCHG], [Legal<[SizeFrom<32>]>]>;

foreach operation = ds_atomic_operations in
  if !and(!ne(operation.Operation, G_ATOMICRMW_XCHG), !ne(operation, atomic_add_v2bf16)) then {
    defvar ieee = [(no (is_on_bfloat))];
    defvar works = ieee # WhereItWorks<operation>.Guards;
    def native_#operation : Expands<[operation.Operation], !listconcat([
      Legal<[operation.Value, !if(operation.HasM0Form, DsPointer, Both<[p3]>)], operation.DsNeeds, ieee>,
      Legal<[operation.Value, p0], operation.FlatNeeds, works>,
      Legal<[operation.Value, GlobalPointer], operation.GlobalNeedsToReturn, works>,
    ], !if(!not(operation.MayLackResult), []<Row>, [
      Legal<[operation.Value, GlobalPointer], operation.GlobalNeeds, works # [(is_unused $dst)]>,
    ]))>;
  }

def atomic_read : Expands<[G_ATOMICRMW_SUB, G_ATOMICRMW_OR, G_ATOMICRMW_XOR], [
  Do<[Either<[s32, s64]>], (G_ATOMICRMW_ADD $address, $value), when = [(matches $value, 0)]>,
]>;

//===-- Bytes and halves, as parts of a dword -------------------------------===//

def Narrow : Either<[s8, s16]>;
def moved_to : Macro<(ins $x, $position), (G_SHL (s32 (G_ZEXT $x)), $position)>;
def part_at : Macro<(ins $word, $position, $like), (as $like, (G_TRUNC (G_LSHR $word, $position)))>;
def others_than : Macro<(ins $part, $position), (G_NOT (G_SHL (s32 (low_mask (width $part))), $position))>;

// `steps` may use the $word that holds the part, and its $position there.
class InWord<dag steps, list<dag> when = []>
    : Do<[Narrow], (do (set $word, (word_address $address)), (set $position, (position_in_word $address)), steps),
         when = when>;

// These leave the other bytes as they are, given the right bits for them.
foreach operation = [G_ATOMICRMW_OR, G_ATOMICRMW_XOR] in
  def narrow_#operation : Expands<[operation], [
    InWord<(part_at (atomic_update operation, $word, (moved_to $value, $position)), $position, $dst)>]>;
def narrow_and : Expands<[G_ATOMICRMW_AND], [
  InWord<(part_at (atomic_update G_ATOMICRMW_AND, $word,
                                 (G_OR (moved_to $value, $position), (others_than $value, $position))),
                  $position, $dst)>,
]>;

// It may fail only on account of its own bytes, so it tries again whenever the others have changed.
def narrow_compare_and_swap : Expands<[G_ATOMIC_CMPXCHG], [
  InWord<(do (set $keep, (others_than $value, $position)),
             (set $wanted, (moved_to $expected, $position)),
             (set $new, (moved_to $value, $position)),
             (set $others, (begin_loop (G_AND (plain_load s32, $word), $keep))),
             (set $seen, (compare_and_swap $word, (G_OR $others, $wanted), (G_OR $others, $new))),
             (set $seen_others, (G_AND $seen, $keep)),
             (end_loop $others, $seen_others, (G_ICMP int_eq, $seen_others, $others)),
             (part_at $seen, $position, $dst))>,
]>;

//===-- All else: compare and swap until no other write has come between ----===//

defvar bitwise = [G_ATOMICRMW_AND, G_ATOMICRMW_OR, G_ATOMICRMW_XOR];
foreach update = updates in {
  if !empty(!filter(operation, bitwise, !eq(operation, update.Operation))) then
  def retry_narrow_#update.Name : Expands<[update.Operation], [
    InWord<(do (set $keep, (others_than $value, $position)),
               (set $before, (begin_loop (plain_load s32, $word))),
               (set $old, (part_at $before, $position, $dst)),
               (set $after, (G_OR (G_AND $before, $keep), (moved_to update.New, $position))),
               (set $seen, (compare_and_swap $word, $before, $after)),
               (end_loop $before, $seen, (G_ICMP int_eq, $seen, $before)),
               (part_at $seen, $position, $dst)), update.Guards>,
  ]>;

  if !ne(update.Operation, G_ATOMICRMW_XCHG) then
  def retry_#update.Name : Expands<[update.Operation], [
    Do<[Either<[Size<32>, Size<64>]>],
       (do (set $before, (begin_loop (plain_load (scalar_of (width $dst)), $address))),
           (set $old, (bits_at $before, 0, $dst)),
           (set $seen, (compare_and_swap $address, $before, (as_number update.New))),
           (end_loop $before, $seen, (G_ICMP int_eq, $seen, $before)),
           (bits_at $seen, 0, $dst)), when = update.Guards>,
  ]>;
}
