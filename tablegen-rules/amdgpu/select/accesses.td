// Loads, stores and atomics, except those of the data share: each operation in each way to address it.

// The instruction's name is `prefix`, the operation and `suffix`. `address` is a pattern, and `operands` names
// the instruction's operands from what it binds.
class Addressing<Kind pointer, string prefix, string suffix, dag address, dag operands, list<Condition> needs = []> {
  Kind Points = pointer;
  string Prefix = prefix;
  string Suffix = suffix;
  dag Guard = (matches $address, address);
  dag Operands = operands;
  list<Condition> ModeNeeds = needs;
}

// `data` holds the instruction's other operands, and its operator is the instruction.
class AccessRow<Kind value, Addressing mode, dag data, list<dag> when = []>
    : Do<[value, mode.Points], !con(data, !setdagop(mode.Operands, !getdagop(data))), mode.ModeNeeds,
         !listconcat(when, [mode.Guard])>;

//===-- The scalar unit -----------------------------------------------------===//

class Smem<string suffix, dag address, dag offsets, list<Condition> needs = []>
    : Addressing<S<GlobalPointer>, "", suffix, address, !con((ins (is $base):$sbase), offsets), needs>;
def smem_literal : Smem<"_IMM_ci", (SmemLiteral $base, $n), (ins (is $n):$offset)>;
def smem_register : Smem<"_SGPR", (SmemRegister $base, $by), (ins (is $by):$soffset), [BeforeGfx9]>;
defvar smem_modes = [
  Smem<"_SGPR_IMM", (SmemBoth $base, $by, $n), (ins (is $by):$soffset, (is $n):$offset)>,
  Smem<"_IMM", (SmemImmediate $base, $n), (ins (is $n):$offset)>,
  smem_literal,
  Smem<"_SGPR_IMM", (SmemRegister $base, $by), (ins (is $by):$soffset, 0:$offset)>,
  smem_register,
  Smem<"_IMM", (is $base), (ins 0:$offset)>,
];

// A load that straddles two pages may be replayed after its first part has arrived.
foreach load = !filter(load, scalar_loads, !and(!gt(load.Bits, 32), !empty(load.WidthNeeds))) in
  let Needs = [Xnack] in
  def !tolower(load.Name)#_replayable : Selects<load.Generics, !foreach(mode, !listremove(smem_modes, [smem_literal]),
    AccessRow<load.Value, mode, (!cast<Opcode>(load.Name#mode.Suffix#"_ec")), [(no (is_aligned 64))]>)>;

foreach load = scalar_loads in
  def !tolower(load.Name) : Selects<load.Generics, !foreach(mode,
    !if(!empty(load.WidthNeeds), smem_modes, !listremove(smem_modes, [smem_literal, smem_register])),
    AccessRow<load.Value, mode, (!cast<Opcode>(load.Name#mode.Suffix)), [(accesses load.Bits)]>)>;

//===-- The vector unit -----------------------------------------------------===//

defvar vaddr_and_offset = (ins (is $lanes):$vaddr, (is $n):$offset);
defvar both_and_offset = !con(vaddr_and_offset, (ins (is $base):$saddr));
defvar buffer_operands = (ins (is $buffer):$srsrc, (is $by):$soffset, (is $n):$offset);

defvar global_modes = [
  Addressing<GlobalPointer, "GLOBAL", "_SADDR", (GlobalScalarAddress $base, $lanes, $n), both_and_offset>,
  Addressing<GlobalPointer, "GLOBAL", "", (GlobalLaneAddress $lanes, $n), vaddr_and_offset>,
];
defvar global_buffer_modes = [
  Addressing<GlobalPointer, "BUFFER", "_OFFSET",
             (GlobalBufferAddress (BufferScalarBase $buffer), (ScalarAndImmediate $by, $n)), buffer_operands,
             [UsesBufferForGlobal]>,
  Addressing<GlobalPointer, "BUFFER", "_ADDR64",
             (GlobalBufferAddress (BufferBases $buffer, $lanes), (ScalarAndImmediate $by, $n)),
             !con(buffer_operands, (ins (is $lanes):$vaddr)), [UsesBufferForGlobal]>,
];
def flat_mode : Addressing<WidePointer, "FLAT", "", (FlatAddress $lanes, $n), vaddr_and_offset>;
defvar private_modes = [
  Addressing<p5, "SCRATCH", "_SADDR", (ScratchAddress (ScratchScalarBase $base), $n),
             (ins (is $base):$saddr, (is $n):$offset), [UsesFlatScratch]>,
  Addressing<p5, "SCRATCH", "_SVS", (ScratchAddress (ScratchBases $base, $lanes), $n), both_and_offset,
             [UsesFlatScratch]>,
  Addressing<p5, "SCRATCH", "", (ScratchAddress $lanes, $n), vaddr_and_offset, [UsesFlatScratch]>,
];
defvar private_buffer_modes = [
  Addressing<p5, "BUFFER", "_OFFSET", (ScratchPerWave $by, $n),
             (ins (scratch_descriptor):$srsrc, (is $by):$soffset, (is $n):$offset), [UsesBufferScratch]>,
  Addressing<p5, "BUFFER", "_OFFEN", (ScratchPerLane $lanes, $n),
             !con(vaddr_and_offset, (ins (scratch_descriptor):$srsrc, 0:$soffset)), [UsesBufferScratch]>,
];
defvar vector_modes = !listconcat(global_modes, global_buffer_modes, [flat_mode], private_modes, private_buffer_modes);
// A buffer interleaves the private memory of the lanes by dwords, so no wider access can use it.
class ModesFor<Transfer transfer> {
  list<Addressing> All = !if(!le(transfer.Bits, 32), vector_modes, !listremove(vector_modes, private_buffer_modes));
}

class InstructionOf<Addressing mode, string operation, string more = ""> {
  Opcode Is = !cast<Opcode>(mode.Prefix#"_"#operation#mode.Suffix#more);
}

foreach load = vector_loads in
  def load_#!tolower(load.Flat) : Selects<load.Generics, !foreach(mode, ModesFor<load>.All,
    AccessRow<In<[vgpr, agpr], load.Value>, mode, (InstructionOf<mode, "LOAD_"#load.Flat>.Is),
        [(accesses load.Bits)]>)>;

def HighHalf : Fragment<[Case<(G_LSHR Vgpr32:$whole, 16), (is $whole)>]>;
foreach store = narrow_stores in
  def store_high_#!tolower(store.Flat)
      : Selects<[G_STORE], !foreach(mode, !listremove(vector_modes, global_buffer_modes),
    AccessRow<s32, mode, (InstructionOf<mode, "STORE_"#store.Flat#"_D16_HI">.Is (is $whole):$vdata),
              [(accesses store.Bits), (matches $value, (HighHalf $whole))]>)>;

foreach store = vector_stores in
  def store_#!tolower(store.Flat) : Selects<[G_STORE], !foreach(mode, ModesFor<store>.All,
    AccessRow<store.Value, mode, (InstructionOf<mode, "STORE_"#store.Flat>.Is (is $value):$vdata),
              [(accesses store.Bits)]>)>;

//===-- Atomics -------------------------------------------------------------===//

class SilentAtomic<AtomicOperation operation, Addressing mode, string name>
    : Silently<AccessRow<operation.Value, mode, (InstructionOf<mode, "ATOMIC_"#name>.Is (is $value):$vdata)>>;
class ReturningAtomic<AtomicOperation operation, Addressing mode, string name>
    : AccessRow<operation.Value, mode, (InstructionOf<mode, "ATOMIC_"#name, "_RTN">.Is (is $value):$vdata)>;

// A buffer instruction returns the old value in the low part of the register that it was given.
class ReturningBufferAtomic<AtomicOperation operation, Addressing mode>
    : AccessRow<operation.Value, mode,
                (InstructionOf<mode, "ATOMIC_"#operation.Global, "_RTN">.Is (is $value):$vdata_in)>;
class LowPartOf<Row row, SubRegister part> : Do<row.Types, (COPY (part row.Emit)), row.RowNeeds, row.Guards>;

foreach operation = atomic_operations in {
  defvar is_swap = !eq(operation.Operation, G_AMDGPU_ATOMIC_CMPXCHG);
  defvar part = !if(!eq(operation.Old, vgpr_32), sub0, sub0_sub1);
  // The GPUs that reach global memory through a buffer have no float addition, nor anything newer.
  defvar buffers = !if(!empty(operation.DsNeeds), global_buffer_modes, []<Addressing>);
  def select_#operation : Selects<[operation.Operation], !listconcat(
    !foreach(mode, !listconcat(global_modes, buffers), SilentAtomic<operation, mode, operation.Global>),
    !foreach(mode, global_modes, ReturningAtomic<operation, mode, operation.Global>),
    !foreach(mode, buffers, !if(is_swap, !cast<Row>(LowPartOf<ReturningBufferAtomic<operation, mode>, part>),
                                !cast<Row>(ReturningBufferAtomic<operation, mode>))),
    [SilentAtomic<operation, flat_mode, operation.Flat>, ReturningAtomic<operation, flat_mode, operation.Flat>])>;
}

def select_fence : Select<(G_FENCE $ordering, $scope), (ATOMIC_FENCE $ordering, $scope)>;

foreach cache = ["INST", "DATA"] in
  def prefetch_#!tolower(cache) : Selects<[G_PREFETCH], !foreach(address,
    [(matches $address, (SmemImmediate $base, $n)), (do (set $base, (is $address)), (set $n, (is 0)))],
    Do<[InSgpr], (!cast<Opcode>("S_PREFETCH_"#cache) $base, $n, SGPR_NULL, 0),
       when = [(equal $is_data, !eq(cache, "DATA")), address]>)>;
