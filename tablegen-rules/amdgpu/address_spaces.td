// What each address space allows, for the rules of every stage.

def FlatPointer : Both<[p0]>;
// Spaces that LLVM gives no meaning are global memory too.
def GlobalPointer : Both<[NoVector, Either<[p1, p4, Between<by_space, 10, 1000000>]>]>;
def WidePointer : Either<[p0, GlobalPointer]>;
def DsPointer : Either<[p3, p2]>;

def UsesFlatScratch : Named<"scratch instructions for private memory",
                            [AnyOf<[ArchitectedFlatScratch, AllOf<[AsksFlatScratch, FlatScratchInsts]>]>]>;
def UsesBufferScratch : Named<"buffer instructions for private memory", [Not<UsesFlatScratch>]>;
def UsesBufferForGlobal : Named<"buffer instructions for global memory",
                                [BeforeGfx8, Not<AllOf<[PrefersFlat, FlatAddressSpace]>>]>;

def UnalignedGlobal : Named<"unaligned access to global memory", [UnalignedBufferAccess, UnalignedAccessMode]>;
def UnalignedScratch : Named<"unaligned access to private memory", [UnalignedScratchAccess, UnalignedAccessMode]>;
def UnalignedDs : Named<"unaligned access to the data share", [UnalignedDsAccess, UnalignedAccessMode]>;
// gfx6 checks the bounds of the base before it adds the offset.
def DsAnyBase : AnyOf<[Gfx7Up, UnsafeDsOffsetFolding]>;
// In WGP mode, gfx10.1 needs an access of more than a dword to the LDS aligned to its size, even a flat one.
def LdsNeedsAlignment : AllOf<[LdsMisalignedBug, Not<CuMode>]>;
def PairedDs : Named<"a data share that can take a value in two halves", [Gfx7Up, Not<LdsNeedsAlignment>]>;

// The most bits that one access moves.
def widest_flat : Setting<[When<Gfx9Up, 128>], 32>;
def widest_private : Setting<[When<UsesFlatScratch, 128>], 32>;
def widest_ds : Setting<[When<AllOf<[Gfx7Up, EnableDs128]>, 128>], 64>;

// The least alignment, in bytes, of an access of a dword or more. A narrower one needs at most its own size.
def global_alignment : Setting<[When<UnalignedGlobal, 1>], 4>;
def scratch_alignment : Setting<[When<UnalignedScratch, 1>], 4>;
def ds_alignment : Setting<[When<UnalignedDs, 1>], 4>;
def wide_flat_alignment : Setting<[When<LdsNeedsAlignment, 16>, When<UnalignedScratch, 1>], 4>;

let Module = "isel::amdgpu::access" in {
  def access_bits : Function<int_t, (ins), "the number of bits accessed">;
  def access_alignment : Function<int_t, (ins), "the alignment of the access, in bytes">;
  def accesses : Predicate<(ins int_t:$count), "the access is of $count bits">;
  def is_aligned : Predicate<(ins int_t:$bytes), "the address is a multiple of $bytes, or of the size of the access">;
  def is_atomic_access : Predicate<(ins), "the access is atomic">;
  def is_plain_access : Predicate<(ins), "the access is neither volatile nor atomic">;
  def is_unchanging : Predicate<(ins type_t:$address),
      "no store can have changed what is at $address, and the load is not atomic">;
  def within_unit : Function<int_t, (ins), "the bits of an address below a dword, or below a narrower access">;
  def as_load_to_lds : Action<nothing_t, (ins int_t:$space, int_t:$bytes),
      "marks what follows as moving $bytes a lane from $space to the LDS">;
  def no_result : Action<nothing_t, (ins), "nothing">;
  def safe_width : Function<int_t, (ins),
      "alignment makes it safe to load a power of two of bits, and at least a dword">;
}

// An atomic in the form that returns nothing, if nothing uses the old value.
class Silently<Row row>
    : Do<row.Types, (do row.Emit, (no_result)), row.RowNeeds, !listconcat([(is_unused $dst)], row.Guards)>;

def accesses_up_to : Macro<(ins $count), (within (access_bits), 1, $count)>;
def accesses_over : Macro<(ins $count), (less $count, (access_bits))>;
