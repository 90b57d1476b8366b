// Constants, undefined values, and the instructions that pass a value on.

def legal_undef : Legalize<[G_IMPLICIT_DEF], [Legal<[AnyLegalType]>, Do<[], (undefined $dst)>]>;

def legal_freeze : Legalize<[G_FREEZE, G_CONSTANT_FOLD_BARRIER], [
  Legal<[Either<[s1, s16, ClassType]>]>,
  SplitBits<[VectorOf<s1>], s1>,
  Do<[], (split_bits 0, (padded $dst))>,
]>;

def PhiType : Either<[s1, s32, s64, s128, s256, v2s16, v4s16,
                      Both<[RegisterType, Either<[AnyPointer, VectorOf<Either<[s32, s64]>>]>]>]>;

def legal_phi : Legalize<[G_PHI], [
  Legal<[PhiType]>,
  Legal<[s16], needs = [Has16BitInsts]>,
  SplitBits<[VectorOf<s1>], s1>,
  SplitBits<[v3s16], v4s16>,
  Do<[], (split_bits 0, (dword_tuple $dst))>,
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
