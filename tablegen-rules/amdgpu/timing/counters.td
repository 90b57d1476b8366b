// The wait counters: what each instruction adds to them, and how code waits for them.

def load_counter : Counter<0>;
def store_counter : Counter<1>;
def sample_counter : Counter<2>;
def bvh_counter : Counter<3>;
def lds_counter : Counter<4>;
def scalar_counter : Counter<5>;
def export_counter : Counter<6>;

defvar vmcnt = [load_counter, sample_counter, bvh_counter];
defvar lgkmcnt = [lds_counter, scalar_counter];

def : WaitInstruction<S_WAITCNT, [S_WAITCNT_soft],
  [CounterField<vmcnt # [store_counter], 0, 4, 14, 2>, CounterField<[export_counter], 4, 3>, CounterField<lgkmcnt, 8, 4>],
  [BeforeGfx10]>;
def : WaitInstruction<S_WAITCNT, [S_WAITCNT_soft],
  [CounterField<vmcnt, 0, 4, 14, 2>, CounterField<[export_counter], 4, 3>, CounterField<lgkmcnt, 8, 6>],
  [Gfx10Up, BeforeGfx11]>;
def : WaitInstruction<S_WAITCNT, [S_WAITCNT_soft],
  [CounterField<vmcnt, 10, 6>, CounterField<[export_counter], 0, 3>, CounterField<lgkmcnt, 4, 6>],
  [Gfx11Up, BeforeGfx12]>;
def : WaitInstruction<S_WAITCNT_VSCNT, [S_WAITCNT_VSCNT_soft], [CounterField<[store_counter], 0, 6>],
                      [Gfx10Up, BeforeGfx12]>;

class WaitWithLds<Opcode opcode, Counter counter>
    : WaitInstruction<opcode, [], [CounterField<[counter], 8, 6>, CounterField<[lds_counter], 0, 6>], [Gfx12Up]> {
  let IsCombined = 1;
}
class WaitForOne<Opcode opcode, list<Opcode> soft, Counter counter, int width>
    : WaitInstruction<opcode, soft, [CounterField<[counter], 0, width>], [Gfx12Up]>;
def : WaitWithLds<S_WAIT_LOADCNT_DSCNT, load_counter>;
def : WaitWithLds<S_WAIT_STORECNT_DSCNT, store_counter>;
def : WaitForOne<S_WAIT_LOADCNT, [S_WAIT_LOADCNT_soft], load_counter, 6>;
def : WaitForOne<S_WAIT_DSCNT, [S_WAIT_DSCNT_soft], lds_counter, 6>;
def : WaitForOne<S_WAIT_EXPCNT, [], export_counter, 3>;
def : WaitForOne<S_WAIT_STORECNT, [S_WAIT_STORECNT_soft], store_counter, 6>;
def : WaitForOne<S_WAIT_SAMPLECNT, [S_WAIT_SAMPLECNT_soft], sample_counter, 6>;
def : WaitForOne<S_WAIT_BVHCNT, [S_WAIT_BVHCNT_soft], bvh_counter, 3>;
def : WaitForOne<S_WAIT_KMCNT, [S_WAIT_KMCNT_soft], scalar_counter, 5>;

//===-- Queues --------------------------------------------------------------===//

// If a counter is at most n, so is the share of each of its queues. So a wait for a request of an ordered queue need
// count only the later ones of that queue, whatever else is in flight.
def load_queue : Queue<load_counter, AnyGpu, BeforeGfx12>;
// On gfx11.5 a sample may bypass the filter, and so write its result early.
def sample_queue : Queue<sample_counter, AnyGpu, BeforeGfx11>;
def ray_queue : Queue<bvh_counter, AnyGpu>;
def store_queue : Queue<store_counter>;
def scratch_store_queue : Queue<store_counter>;
def invalidate_queue : Queue<load_counter>;
def lds_queue : Queue<lds_counter, AnyGpu>;
def gds_queue : Queue<lds_counter>;
def scalar_queue : Queue<scalar_counter>;
def export_queue : Queue<export_counter>;
// A flat access adds to two counters. On gfx9, it may leave the one that it does not need ahead of its turn.
def early_flat_queue : Queue<load_counter>;
def flat_lds_queue : Queue<lds_counter, Gfx10Up>;

def : Request<[OtherLoads], load_queue, [holds_results]>;
def : Request<[LdsDma], load_queue, [holds_lds]>;
def : Request<[Samples], sample_queue, [holds_results]>;
def : Request<[RayTests], ray_queue, [holds_results]>;
def : Request<[Flat], flat_lds_queue, [holds_results]>;
let Needs = [BeforeGfx10] in {
  def : Request<[Flat], early_flat_queue, [holds_results]>;
  def : Request<[OtherStores, ScratchStores], load_queue, []>;
}
let Needs = [Gfx10Up] in {
  def : Request<[FlatLoads], load_queue, [holds_results]>;
  def : Request<[OtherStores], store_queue, []>;
  def : Request<[FlatStores, ScratchStores], scratch_store_queue, []>;
}
def : Request<[WritesBack], store_queue, []>;
def : Request<[Invalidates], invalidate_queue, [], [Gfx12Up]>;

def : Request<[AskedForLds], lds_queue, [holds_results]>;
def : Request<[AskedForGds], gds_queue, [holds_results]>;
def : Request<[AlwaysGds], gds_queue, [holds_results, holds_wave]>;
def : Request<[AskedForGds, AlwaysGds, Exports], export_queue, [holds_inputs]>;
def : Request<[LdsDirect], export_queue, [holds_results]>;

def : Request<[ScalarMemory], scalar_queue, [holds_results, holds_memory]>;
def : Request<[Messages, BarrierQueries], scalar_queue, [holds_results]>;

//===-- Calls, barriers and the end -----------------------------------------===//

// A function waits for these at its entry and before it returns. Stores may stay in flight, where they are counted apart.
defvar between_functions = !listconcat(vmcnt, lgkmcnt, [export_counter]);
def counters_between_functions : Constant<!foldl(0, between_functions, all, counter, !or(all, counter.Value))>;
def : Drain<[Returns], between_functions>;
// A barrier of these GPUs cannot step back for an access that faults.
def : Drain<[Barriers], between_functions # [store_counter], [BeforeGfx10, Not<Gfx90aInsts>]>;

// A wait joins the one before it, if at most this many ALU instructions stand between them.
def wait_merge_distance : Constant<2>;

// A wave that ends with stores in flight can give up its VGPRs at once, unless a store may be to its scratch.
def ReleasesVgprs : AllOf<[Gfx11Up, Optimizing]>;
def release_vgprs_message : Constant<3>;
