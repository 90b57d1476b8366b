// Instructions that only move bits. One that does not cancel stays if registers can do it by themselves.

def PlainScalar : Both<[AnyScalar, AnyLegalType]>;
def WholeRegisters : Both<[RegisterType, PowerOfTwo<by_element_bits>]>;

def legal_trunc : Legalize<[G_TRUNC], [
  Legal<[AnyScalar, PlainScalar], when = [(is_computed $a)]>,
  Do<[AnyScalar], (bits_at $a, 0, $dst)>,
  Scalarize<>,
]>;

def legal_anyext : Legalize<[G_ANYEXT], [
  Legal<[Either<[s16, s32, s64]>, Either<[s1, s16, s32]>], when = [(is_computed $a)]>,
  Do<[AnyScalar], (bits_at $a, 0, $dst)>,
  Scalarize<>,
]>;

def legal_bitcast : Legalize<[G_BITCAST], [
  Legal<[RegisterType, RegisterType], when = [(is_computed $a)]>,
  Do<[], (bits_at $a, 0, $dst)>,
]>;

def legal_unmerge : Legalize<[G_UNMERGE_VALUES], [
  Legal<[WholeRegisters, RegisterType], when = [(is_computed $a)]>,
  Do<[], (unmerge_by_slices $a)>,
]>;

def legal_merge : Legalize<[G_MERGE_VALUES, G_CONCAT_VECTORS], [
  Legal<[RegisterType, WholeRegisters]>,
  Do<[], (join_inputs $dst)>,
]>;

def legal_build_vector : Legalize<[G_BUILD_VECTOR], [
  Legal<[RegisterType, RegisterType]>,
  Legal<[v2s16], needs = [PackedInsts]>,
  Do<[], (defer_inputs $dst), when = [(may_defer)]>,
  Do<[v2s16], (as_is G_BITCAST, v2s16, (pack_inputs))>,
  Do<[], (assemble_inputs $dst)>,
]>;

def legal_pieces : Legalize<[PIECES], [Do<[], (assemble_inputs $dst)>]>;
