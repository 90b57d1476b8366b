// Constants, undefined values, and the instructions that pass a value on.

def legal_undef_freeze : Legalize<[G_IMPLICIT_DEF, G_FREEZE, G_CONSTANT_FOLD_BARRIER], [
  Legal<[AnyLegalType]>,
  Do<[], (split_bits 0, (padded $dst))>,
]>;

def legal_phi : Legalize<[G_PHI], [
  Legal<[Either<[s1, RegisterType]>]>,
  Do<[], (split_bits 0, (padded $dst))>,
]>;

def legal_constant : Legalize<[G_CONSTANT, G_FCONSTANT], [
  Legal<[Either<[s1, s16, Size<32>, Size<64>]>]>,
  Do<[SizeUpTo<32>], (bits_at (s32 $value), 0, $dst)>,
  Do<[], (constant_by_pieces $dst, $value)>,
]>;

def legal_hint : Legalize<[G_ASSERT_SEXT, G_ASSERT_ZEXT, G_ASSERT_ALIGN], [
  Legal<[Either<[Size<32>, Size<64>]>]>,
  Do<[], (is $a)>,
]>;
