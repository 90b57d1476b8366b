// Instructions that only move bits. One that does not cancel stays if registers can do it by themselves.

def PlainScalar : Both<[AnyScalar, AnyLegalType]>;
def WholeRegisters : Both<[RegisterType, PowerOfTwo<by_element_bits>]>;

def legal_trunc : Legalize<[G_TRUNC], [
  Legal<[AnyScalar, PlainScalar], when = [(is_computed $a)]>,
  Do<[AnyScalar], (bits_at $a, 0, $dst)>,
  Do<[], (resize_elements $a, $dst)>,
]>;

def legal_anyext : Legalize<[G_ANYEXT], [
  Legal<[Either<[s16, s32, s64]>, Either<[s1, s16, s32]>], when = [(is_computed $a)]>,
  Do<[AnyScalar], (bits_at $a, 0, $dst)>,
  Do<[], (resize_elements $a, $dst)>,
]>;

def legal_bitcast : Legalize<[G_BITCAST], [Do<[], (bits_at $a, 0, $dst)>]>;
def legal_unmerge : Legalize<[G_UNMERGE_VALUES], [Do<[], (unmerge_by_slices $a)>]>;

def legal_merge : Legalize<[G_MERGE_VALUES, G_CONCAT_VECTORS, G_BUILD_VECTOR], [
  Legal<[RegisterType, WholeRegisters], when = [(no (undoes_unmerge))]>,
  Do<[], (join_inputs $dst)>,
]>;

def legal_build_vector_trunc : Legalize<[G_BUILD_VECTOR_TRUNC], [
  Legal<[v2s16, s32], needs = [PackedInsts]>,
  Do<[], (join_inputs $dst)>,
]>;

def legal_pieces : Legalize<[PIECES], [Do<[], (join_inputs $dst)>]>;

def legal_extract : Legalize<[G_EXTRACT], [Do<[], (bits_at $whole, $at, $dst)>]>;
def legal_insert : Legalize<[G_INSERT], [Do<[], (with_bits $whole, $at, $part, (width $part))>]>;
