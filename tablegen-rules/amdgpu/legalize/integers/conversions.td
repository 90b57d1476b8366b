// Extensions, and arithmetic on pointers.

foreach sign = both_signs in {
  defvar extend = sign.Extend;
  def legal_#!if(sign.IsSigned, "sext", "zext") : Legalize<[extend], [
    Rewrite<(extend (extend $x)), (extend $x)>,
    Rewrite<(extend (Below<64> (imm $value)):$x),
            (is !if(sign.IsSigned, (is $value), (as_unsigned $value, (width $x))))>,
    Legal<[s64, s32]>,
    Legal<[Either<[s16, s32, s64]>, Either<[s1, s16]>], when = [(is_computed $a)]>,
    Scalarize<>,
    Do<[s64, Below<32>], (extend (s32 (extend $a)))>,
    Do<[Except<s32>, Either<[s1, s16]>], (extended (s32 (extend $a)), 32, $dst, sign.IsSigned)>,
    Do<[], (extended $a, (width $a), $dst, sign.IsSigned)>,
  ]>;
}

def legal_sext_inreg : Legalize<[G_SEXT_INREG], [
  Do<[s64], (G_SEXT (low_word $a)), [Optimizing], [(equal $count, 32)]>,
  Legal<[WordOrPair]>,
  Do<[v2s16], (G_ASHR (G_SHL $a, (minus 16, $count)), (minus 16, $count)), [PackedInsts]>,
  SplitLanes<[VectorOf<s16>], 2, [PackedInsts]>,
  Scalarize<>,
  Do<[], (extended $a, $count, $dst, 1)>,
]>;

//===-- Pointers ------------------------------------------------------------===//

class AsWideAsEachOther<list<Kind> kinds = [NoVector]> : Legal<kinds, when = [(equal (width $dst), (width $a))]>;

def legal_ptrtoint : Legalize<[G_PTRTOINT], [
  AsWideAsEachOther<>,
  Scalarize<>,
  Do<[], (resized (AS_NUMBER $a), $dst, G_ZEXT)>,
]>;
def legal_inttoptr : Legalize<[G_INTTOPTR], [
  AsWideAsEachOther<>,
  Scalarize<>,
  Do<[], (G_INTTOPTR (resized $a, (scalar_of (width $dst)), G_ZEXT))>,
]>;

// A buffer pointer has its address in the low bits: 48 of a resource, and 32 of the others.
def WITH_ADDRESS : Macro<(ins $pointer, $address), (do
  (set $at, (width $address)),
  (joined $pointer, $address, (bits_at $pointer, $at, (scalar_of (minus (width $pointer), $at)))))>;

class PointerRows<Opcode arithmetic, Opcode extension> {
  list<Row> Rows = [
    Legal<[Both<[NoVector, Size<64>]>, s64]>,
    Legal<[Both<[NoVector, Size<32>]>, s32]>,
    Scalarize<>,
    Rewrite<(self SizeUpTo<64>:$base, $b), (self $base, (resized $b, (scalar_of (width $base)), extension))>,
    Rewrite<(self p8:$base, $b),
            (WITH_ADDRESS $base, (arithmetic (bits_at $base, 0, s48), (resized $b, s48, extension)))>,
    Rewrite<(self $base, $b), (WITH_ADDRESS $base, (arithmetic (low_word $base), (resized $b, s32, extension)))>,
  ];
}
def legal_ptr_add : Legalize<[G_PTR_ADD], PointerRows<G_ADD, G_SEXT>.Rows>;

// A pointer keeps the bits that its mask does not reach.
def ptrmask_of_low_bits : Lower<(G_PTRMASK AnyPointer:$base, $keep),
                                (WITH_ADDRESS $base, (G_AND $keep, (bits_at $base, 0, $keep))),
                                [(less (width $keep), (width $base))]>;
def legal_ptrmask : Legalize<[G_PTRMASK], PointerRows<G_AND, G_ZEXT>.Rows>;
