// The addresses of globals and stack objects, and casts between address spaces.

// Numbered as `RELOCATIONS` is in Rust, from 1.
def got_low : Constant<2>;
def got_high : Constant<3>;
def relative_low : Constant<5>;
def relative_high : Constant<6>;
def absolute_low : Constant<8>;
def absolute_high : Constant<9>;

let Module = "isel::amdgpu::addresses" in {
  def relocated : Function<operand_t, (ins operand_t:$symbol, int_t:$relocation), "$symbol under $relocation">;
  def named_symbol : Action<operand_t, (ins operand_t:$name), "the module's global that $name names">;
  def is_relocated : Predicate<(ins operand_t:$symbol), "$symbol has its relocation">;
  def symbol_offset : Function<int_t, (ins operand_t:$symbol), "the offset that is added to $symbol">;
  def without_offset : Function<operand_t, (ins operand_t:$symbol), "$symbol with no offset">;
  def is_in_module : Predicate<(ins operand_t:$symbol), "no other module can define $symbol">;
  def is_external : Predicate<(ins operand_t:$symbol), "$symbol has external linkage">;
  def is_dynamic_lds : Predicate<(ins operand_t:$symbol), "$symbol is an array whose size is chosen at launch">;
  def fixed_address : Function<int_t, (ins operand_t:$symbol), "the module gives $symbol an address">;
  def allocate_shared : Action<int_t, (ins operand_t:$symbol),
      "the place of $symbol in the LDS or GDS of this function">;
  def align_dynamic_lds : Action<nothing_t, (ins operand_t:$symbol), "records the alignment of $symbol">;
  def load_invariant : Action<reg_t, (ins type_t:$ty, reg_t:$address),
      "a load of a $ty that is always there and never changes">;
  def stack_pointer : Function<phys_t, (ins), "the stack pointer">;
  def set_stack_pointer : Action<nothing_t, (ins reg_t:$value), "a copy of $value to the stack pointer">;
}

def LinksLds : Named<"a runtime that places LDS variables when it links", [Not<IsHsa>, Not<IsPal>]>;
def AbsoluteAddresses : Named<"PAL or Mesa", [AnyOf<[IsPal, IsMesa]>]>;

def absolute_half
    : Macro<(ins $symbol, $relocation), (s32 (COPY (sreg_32 (S_MOV_B32 (relocated $symbol, $relocation)))))>;
def from_pc : Macro<(ins $symbol, $low, $high),
                    (p4 (SI_PC_ADD_REL_OFFSET (relocated $symbol, $low), (relocated $symbol, $high)))>;

def legal_global : Legalize<[G_GLOBAL_VALUE], [
  Legal<[DsPointer], when = [(is_relocated $object)]>,
  Do<[p3], (do (align_dynamic_lds $object), (is $address)), [OwnsLds],
     [(is_dynamic_lds $object), (set $address, (fixed_address $object))]>,
  Do<[DsPointer], (is $address), when = [(set $address, (fixed_address $object))]>,
  // The variables of an ordinary function are placed before selection, unless no kernel can call it.
  Do<[DsPointer], (do (G_TRAP), (G_IMPLICIT_DEF)), [Not<OwnsLds>]>,
  Do<[p3], (G_GLOBAL_VALUE (relocated $object, absolute_low)), [LinksLds], [(is_external $object)]>,
  Do<[], (G_PTR_ADD (G_GLOBAL_VALUE (without_offset $object)), (as (scalar_of (width $dst)), (symbol_offset $object))),
     when = [(no (equal (symbol_offset $object), 0))]>,
  Do<[p3], (do (align_dynamic_lds $object), (G_INTTOPTR (s32 (amdgcn_groupstaticsize)))),
     when = [(is_dynamic_lds $object)]>,
  Do<[DsPointer], (G_CONSTANT (allocate_shared $object))>,
  Do<[Size<32>], (G_INTTOPTR (absolute_half $object, absolute_low)), [AbsoluteAddresses]>,
  Do<[Size<64>], (G_MERGE_VALUES (absolute_half $object, absolute_low), (absolute_half $object, absolute_high)),
     [AbsoluteAddresses]>,
  Do<[Size<64>], (SI_PC_ADD_REL_OFFSET (relocated $object, relative_low), (relocated $object, relative_high)),
     when = [(is_in_module $object)]>,
  Do<[Size<32>], (bits_at (from_pc $object, relative_low, relative_high), 0, $dst), when = [(is_in_module $object)]>,
  Do<[SizeUpTo<64>], (load_invariant $dst, (from_pc $object, got_low, got_high))>,
]>;

def legal_object_address : Legalize<[G_FRAME_INDEX, G_AMDGPU_WAVE_ADDRESS], [Legal<[Size<32>]>]>;
def legal_static_lds_size : Legalize<[amdgcn_groupstaticsize], [Legal<>]>;

//===-- The stack -----------------------------------------------------------===//

// With buffer instructions, the stack pointer counts the bytes of all lanes.
def wave_shift : Setting<[When<Wave32, 5>], 6>;
def stack_shift : Setting<[When<UsesFlatScratch, 0>, When<Wave32, 5>], 6>;

def save_stack : Legalize<[G_STACKSAVE], [
  Do<[p5], (COPY (stack_pointer)), [UsesFlatScratch]>,
  Do<[p5], (G_AMDGPU_WAVE_ADDRESS (s32 (COPY (stack_pointer))))>,
]>;
def legal_stack_restore : Legalize<[G_STACKRESTORE], [Legal<[p5]>]>;
def legal_stack_allocation : Legalize<[G_DYN_STACKALLOC], [
  Legal<[p5, s32]>,
  Do<[p5, Below<32>], (G_DYN_STACKALLOC (s32 (G_ZEXT $bytes)), $align)>,
  Do<[p5], (G_DYN_STACKALLOC (low_word $bytes), $align)>,
]>;

//===-- Casts ---------------------------------------------------------------===//

def implicit_word : Macro<(ins $at), (load_invariant s32, (G_PTR_ADD (p4 (amdgcn_implicitarg_ptr)), (s64 $at)))>;

// The upper half of the flat addresses that a segment appears at.
class Aperture<Register base, int in_arguments, int in_queue> : Fragment<[
  Case<(is $x), (high_word (s64 (COPY (sreg_64 (S_MOV_B64 base))))), needs = [ApertureRegs]>,
  Case<(is $x), (implicit_word in_arguments), [(has_argument kernarg_segment_ptr)], [CodeObject5Up, IsEntry]>,
  Case<(is $x), (implicit_word in_arguments), [(has_argument implicitarg_ptr)], [CodeObject5Up]>,
  Case<(is $x), (load_invariant s32, (G_PTR_ADD (p4 (amdgcn_queue_ptr)), (s64 in_queue)))>,
]>;
def LocalAperture : Aperture<SRC_SHARED_BASE, 196, 64>;
def PrivateAperture : Aperture<SRC_PRIVATE_BASE, 192, 68>;
def ApertureOf
    : Fragment<[Case<(p3 (LocalAperture $high)), (is $high)>, Case<(p5 (PrivateAperture $high)), (is $high)>]>;

// A segment's null pointer is -1, as 0 is a valid address there.
def SegmentPointer : Either<[p3, p5]>;
def NeverNull : Fragment<[
  Case<(G_FRAME_INDEX $object), (is 1)>,
  Case<(G_GLOBAL_VALUE $object), (is 1)>,
  Case<(SegmentPointer (imm $n)), (is 1), [(no (equal $n, -1))]>,
]>;
def segment_to_flat : Macro<(ins $a, $high), (p0 (G_MERGE_VALUES (s32 (G_PTRTOINT $a)), $high))>;

def cast_never_null : Legalize<[amdgcn_addrspacecast_nonnull], [
  Do<[p0, SegmentPointer], (segment_to_flat $a, $high), when = [(matches $a, (ApertureOf $high))]>,
  Do<[SegmentPointer, p0], (bits_at $a, 0, $dst)>,
  Do<[], (G_ADDRSPACE_CAST $a)>,
]>;

// LLVM moves an offset across a cast, also one that leaves the object until a later offset leads back. In 32 bits that
// would wrap, and the later sum would then carry into the aperture.
def cast_before_object : Lower<
  (p0 (G_ADDRSPACE_CAST (SegmentPointer (G_PTR_ADD:$sum $base, (imm $n))))),
  (G_PTR_ADD (p0 (G_ADDRSPACE_CAST $base)), (s64 $n)),
  [(within $n, -2147483648, -1), (no (def_flagged $sum, inbounds))]>;

def cast_address : Legalize<[G_ADDRSPACE_CAST], [
  Do<[WidePointer, WidePointer], (as_is G_BITCAST, $dst, $a)>,
  Do<[p0, SegmentPointer], (amdgcn_addrspacecast_nonnull $a), when = [(matches $a, (NeverNull $yes))]>,
  Do<[p0, SegmentPointer], (G_SELECT (G_ICMP int_ne, $a, -1), (amdgcn_addrspacecast_nonnull $a), 0)>,
  Do<[SegmentPointer, p0], (G_SELECT (G_ICMP int_ne, $a, 0), (bits_at $a, 0, $dst), -1)>,
  Do<[p6, WidePointer], (bits_at $a, 0, $dst)>,
  Do<[WidePointer, p6], (G_MERGE_VALUES (s32 (G_PTRTOINT $a)), (s32 (high_address_bits)))>,
  Scalarize<>,
  // The spaces have no address in common.
  Do<[], (G_IMPLICIT_DEF)>,
]>;

def test_shared : Lower<(amdgcn_is_shared (LocalAperture $high):$a), (G_ICMP int_eq, (high_word $a), $high)>;
def test_private : Lower<(amdgcn_is_private (PrivateAperture $high):$a), (G_ICMP int_eq, (high_word $a), $high)>;

def lower_reloc_constant : Lower<(amdgcn_reloc_constant $name),
  (s32 (COPY (sreg_32 (S_MOV_B32 (relocated (named_symbol $name), absolute_low)))))>;
