// Elements and parts of vectors, and reductions.

def element_offset : Macro<(ins $whole, $lane), (times $lane, (element_width $whole))>;

// The vectors that registers can be indexed in, and those whose elements never straddle a dword.
def Indexable : Both<[ClassType, VectorOf<Either<[Size<32>, Size<64>]>>]>;
def SmallElements : VectorOf<Both<[Between<by_bits, 2, 16>, PowerOfTwo<by_bits>]>>;
def PlainElements : VectorOf<Either<[Size<32>, Size<64>]>>;

// For small elements: which dword has the element $index, and where in a word of $count bits it starts.
def dword_index : Macro<(ins $whole, $index), (G_LSHR $index, (exact_log (quotient 32, (element_width $whole))))>;
def bit_index : Macro<(ins $whole, $index, $count),
  (G_SHL (G_AND $index, (minus (quotient $count, (element_width $whole)), 1)), (exact_log (element_width $whole)))>;
// $word with as many bits from $at on as an element of $whole has, taken from $part.
def with_field : Macro<(ins $word, $at, $part, $whole), (do
  (set $ones, (as $word, (G_CONSTANT (low_mask (element_width $whole))))),
  (G_OR (G_AND $word, (G_NOT (G_SHL $ones, $at))), (G_SHL (G_AND (bits_at $part, 0, $word), $ones), $at)))>;

def as_dwords : Macro<(ins $x), (bits_at $x, 0, (with_lanes s32, (quotient (plus (width $x), 31), 32)))>;
// The type of a register's worth of elements, and the index of that part and within it.
def register_of : Macro<(ins $whole),
  (with_lanes $whole, (quotient (width (dword_tuple $whole)), (element_width $whole)))>;
def outer_index : Macro<(ins $part, $index), (G_LSHR $index, (exact_log (lane_count $part)))>;
def inner_index : Macro<(ins $part, $index), (G_AND $index, (minus (lane_count $part), 1))>;

def legal_extract_element : Legalize<[G_EXTRACT_VECTOR_ELT], [
  Rewrite<(set $dst, (G_EXTRACT_VECTOR_ELT $whole, (imm $n))), (bits_at $whole, (element_offset $whole, $n), $dst),
          [(within $n, 0, (lane_count $whole))]>,
  Do<[Any, Any, Below<32>], (G_EXTRACT_VECTOR_ELT $whole, (s32 (G_ZEXT $index)))>,
  Do<[Any, Any, Above<32>], (G_EXTRACT_VECTOR_ELT $whole, (low_word $index))>,
  Do<[], (undefined $dst), when = [(is_constant $index)]>,
  Do<[], (bits_at (as (element_of $whole), (G_EXTRACT_VECTOR_ELT $whole, $index)), 0, $dst),
     when = [(less (element_width $whole), (width $dst))]>,
  Legal<[Any, Indexable]>,
  Do<[Any, Both<[SmallElements, SizeUpTo<32>]>],
     (bits_at (G_LSHR (low_word $whole), (bit_index $whole, $index, 32)), 0, $dst)>,
  Do<[Any, Both<[SmallElements, SizeUpTo<64>]>],
     (bits_at (G_LSHR (bits_at $whole, 0, s64), (bit_index $whole, $index, 64)), 0, $dst)>,
  Do<[Any, SmallElements],
     (bits_at (G_LSHR (s32 (G_EXTRACT_VECTOR_ELT (as_dwords $whole), (dword_index $whole, $index))),
                      (bit_index $whole, $index, 32)), 0, $dst)>,
  Do<[Any, Both<[PlainElements, SizeUpTo<1024>]>],
     (G_EXTRACT_VECTOR_ELT (bits_at $whole, 0, (register_of $whole)), $index)>,
  Do<[Any, PlainElements], (do
    (set $ty, (register_of $whole)),
    (G_EXTRACT_VECTOR_ELT (pick_by_compares $whole, (outer_index $ty, $index), $ty), (inner_index $ty, $index)))>,
  Do<[], (pick_by_compares $whole, $index, $dst)>,
]>;

class InsertInWord<Type word> : Do<[Both<[SmallElements, SizeUpTo<word.Bits>]>], (do
  (set $word, (bits_at $whole, 0, word)),
  (bits_at (with_field $word, (bit_index $whole, $index, word.Bits), $part, $whole), 0, $dst))>;

def legal_insert_element : Legalize<[G_INSERT_VECTOR_ELT], [
  Rewrite<(G_INSERT_VECTOR_ELT $whole, $part, (imm $n)),
          (with_bits $whole, (element_offset $whole, $n), $part, (element_width $whole)),
          [(within $n, 0, (lane_count $whole))]>,
  Do<[Any, Any, Below<32>], (G_INSERT_VECTOR_ELT $whole, $part, (s32 (G_ZEXT $index)))>,
  Do<[Any, Any, Above<32>], (G_INSERT_VECTOR_ELT $whole, $part, (low_word $index))>,
  Do<[], (undefined $dst), when = [(is_constant $index)]>,
  Do<[], (G_INSERT_VECTOR_ELT $whole, (bits_at $part, 0, (element_of $whole)), $index),
     when = [(less (element_width $whole), (width $part))]>,
  Legal<[Indexable]>,
  InsertInWord<s32>,
  InsertInWord<s64>,
  Do<[SmallElements], (do
    (set $words, (as_dwords $whole)),
    (set $which, (dword_index $whole, $index)),
    (set $word, (s32 (G_EXTRACT_VECTOR_ELT $words, $which))),
    (set $changed, (with_field $word, (bit_index $whole, $index, 32), $part, $whole)),
    (bits_at (G_INSERT_VECTOR_ELT $words, $changed, $which), 0, $dst))>,
  Do<[Both<[PlainElements, SizeUpTo<1024>]>],
     (bits_at (G_INSERT_VECTOR_ELT (bits_at $whole, 0, (register_of $whole)), $part, $index), 0, $dst)>,
  Do<[], (put_by_compares $whole, $index, $part)>,
]>;

def legal_extract_subvector : Legalize<[G_EXTRACT_SUBVECTOR], [
  Do<[], (bits_at $whole, (element_offset $whole, $index), $dst)>,
]>;
def legal_insert_subvector : Legalize<[G_INSERT_SUBVECTOR], [
  Do<[], (with_bits $whole, (element_offset $whole, $index), $part, (width $part))>,
]>;

def legal_shuffle : Legalize<[G_SHUFFLE_VECTOR], [Do<[], (shuffled $a, $b, $picks, $dst)>]>;
def legal_splat : Legalize<[G_SPLAT_VECTOR], [Do<[], (repeated $a, $dst)>]>;
// Its code grows with the square of the length.
def legal_compress : Legalize<[G_VECTOR_COMPRESS], [Do<[Between<by_lanes, 2, 128>], (compressed $a, $keep, $rest)>]>;

foreach name = ["ADD", "MUL", "AND", "OR", "XOR", "SMAX", "SMIN", "UMAX", "UMIN", "FADD", "FMUL", "FMAX", "FMIN",
                "FMAXIMUM", "FMINIMUM"] in {
  defvar step = !cast<Opcode>("G_"#name#!if(!or(!eq(name, "FMAX"), !eq(name, "FMIN")), "NUM", ""));
  def reduce_#!tolower(name) : Legalize<[!cast<Opcode>("G_VECREDUCE_"#name)], [
    Do<[], (bits_at (reduce_as_tree step, $a), 0, $dst)>,
  ]>;
}
foreach name = ["FADD", "FMUL"] in
  def reduce_ordered_#!tolower(name) : Legalize<[!cast<Opcode>("G_VECREDUCE_SEQ_"#name)], [
    Do<[], (reduce_in_order !cast<Opcode>("G_"#name), $start, $a)>,
  ]>;
