// Moves the constants of an address outwards, where an access takes them as its offset and the rest can be shared.

// The pointers whose accesses add an offset whatever the base is.
def OffsetPointer : Both<[AnyPointer, Either<[GlobalPointer, DsPointer]>]>;
def is_small_offset : Macro<(ins $n), (within $n, -2048, 65535)>;
def bytes_for : Macro<(ins $pointer, $n), (as (scalar_of (width $pointer)), (G_CONSTANT $n))>;

// An index as something and a constant. Under an extension, the sum must not wrap.
def SplitIndex : Fragment<[
  Case<(ConstantSum $x, $n, $flags), (yield $x, $n)>,
  Case<(is (G_SEXT (ConstantSum $x, $n, $flags)):$wide), (yield (as $wide, (G_SEXT $x)), $n),
       [(equal (bit_and $flags, nsw), nsw)]>,
  Case<(is (G_ZEXT (ConstantSum $x, $n, $flags)):$wide), (yield (as $wide, (G_ZEXT $x)), $n),
       [(equal (bit_and $flags, nuw), nuw), (less 0, $n)]>,
]>;

def constant_offset_last : Simplifies<[G_PTR_ADD], [
  Rewrite<(set AnyPointer:$outer, (G_PTR_ADD (G_PTR_ADD $base, (imm $first)):$inner, (imm $second):$offset)),
          (flagged_binary G_PTR_ADD, $base, (as $offset, (G_CONSTANT (plus $first, $second))),
                          (bit_and (bounds_of $outer), (bounds_of $inner)))>,
  Rewrite<(OffsetPointer (G_PTR_ADD (G_PTR_ADD $base, (imm $n):$offset), $index)),
          (G_PTR_ADD (G_PTR_ADD $base, $index), $offset), [(is_small_offset $n), (no (is_constant $index))]>,
  Rewrite<(OffsetPointer (G_PTR_ADD $base, (SplitIndex $index, $n))),
          (G_PTR_ADD (G_PTR_ADD $base, $index), (bytes_for $base, $n)), [(is_small_offset $n)]>,
  Rewrite<(OffsetPointer (G_PTR_ADD $base, (G_SHL (SplitIndex $index, $n), (imm $count):$by))),
          (G_PTR_ADD (G_PTR_ADD $base, (G_SHL $index, $by)), (bytes_for $base, (shift_left $n, $count))),
          [(within $count, 0, 16), (is_small_offset $n), (is_small_offset (shift_left $n, $count))]>,
  Rewrite<(OffsetPointer (G_PTR_ADD $base, (G_MUL (SplitIndex $index, $n), (imm $size):$by))),
          (G_PTR_ADD (G_PTR_ADD $base, (G_MUL $index, $by)), (bytes_for $base, (times $n, $size))),
          [(is_small_offset (times $n, $size))]>,
]>;

// Before gfx12 a scalar load takes whole dwords. The runtime's packets are aligned, so a 16-bit field, such as the size
// of a work-group in y, is cut out of its dword. Its neighbour then shares the load.
def Packet : Fragment<!foreach(pointer, [amdgcn_implicitarg_ptr, amdgcn_dispatch_ptr],
  Case<(is (pointer):$base), (is $base)>)>;
def field_from_its_dword : Simplifies<[G_LOAD], [
  Rewrite<(set s16:$field, (G_LOAD (G_PTR_ADD (Packet $base), (imm $n)))),
          (G_TRUNC (s32 (G_LSHR (load_invariant s32, (G_PTR_ADD $base, (s64 (bit_and $n, -4)))),
                                (times (bit_and $n, 2), 8)))),
          [(equal (bit_and $n, 1), 0), (is_plain_access)]>,
]>;
