// Elements by index, and parts of registers.
//
// Compares and selects serve a divergent index, for which a loop would run up to once for each element, and short
// vectors, for which they are cheaper than setting m0.

def ShortVector : Either<[Both<[Elements<Size<32>>, SizeUpTo<224>]>, Both<[Elements<Size<64>>, SizeUpTo<320>]>]>;

let Module = "regbank" in
def is_same_in_all_lanes : Predicate<(ins $x), "$x is uniform">;

def extract_element_banks : Banks<[G_EXTRACT_VECTOR_ELT], [
  Rewrite<(set $dst, (G_EXTRACT_VECTOR_ELT $whole, (imm $n))), (bits_at $whole, (element_offset $whole, $n), $dst),
          [(within $n, 0, (lane_count $whole))]>,
  Do<[], (pick_by_compares $whole, $index, $dst), when = [(no (is_same_in_all_lanes $index))]>,
  Do<[Any, ShortVector], (pick_by_compares $whole, $index, $dst)>,
  Do<[Any, v8s32], (pick_by_compares $whole, $index, $dst), needs = [Not<HasMovrel>]>,
  Map<Uniform, [Any, InSgpr], Sgpr>,
  OnVector<[Size<32>], (places Sgpr:$index)>,
  Do<[Size<64>], (do
    (set $words, (as_dwords $whole)),
    (set $low, (G_SHL $index, 1)),
    (joined $dst, (s32 (G_EXTRACT_VECTOR_ELT $words, $low)), (s32 (G_EXTRACT_VECTOR_ELT $words, (G_OR $low, 1)))))>,
]>;

def insert_element_banks : Banks<[G_INSERT_VECTOR_ELT], [
  Rewrite<(G_INSERT_VECTOR_ELT $whole, $part, (imm $n)),
          (with_bits $whole, (element_offset $whole, $n), $part, (element_width $whole)),
          [(within $n, 0, (lane_count $whole))]>,
  Do<[], (put_by_compares $whole, $index, $part), when = [(no (is_same_in_all_lanes $index))]>,
  Do<[ShortVector], (put_by_compares $whole, $index, $part)>,
  Do<[v8s32], (put_by_compares $whole, $index, $part), needs = [Not<HasMovrel>]>,
  Map<Uniform, [Elements<Size<32>>, InSgpr], Sgpr, when = [(matches $whole, InSgpr)]>,
  Map<Uniform, [PowerOfTwo<by_lanes>, InSgpr], Sgpr, when = [(matches $whole, InSgpr)]>,
  OnVector<[Any, Size<32>], (places Sgpr:$index)>,
  Do<[Any, Size<64>], (do
    (set $low, (G_SHL $index, 1)),
    (set $half_done, (G_INSERT_VECTOR_ELT (as_dwords $whole), (low_word $part), $low)),
    (bits_at (G_INSERT_VECTOR_ELT $half_done, (high_word $part), (G_OR $low, 1)), 0, $dst))>,
]>;

def part_banks : Banks<[G_EXTRACT, G_INSERT, G_BUILD_VECTOR_TRUNC], [OnScalar<>, OnVector<>]>;
