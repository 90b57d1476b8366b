// Narrow loads, and addresses in the shape that instructions can take.

// The vector unit fills a register with zeros anyway, and to say so makes later masks redundant.
def narrow_load_extends : Combines<[G_LOAD], [
  Do<[s32, Except<GlobalPointer>], (G_ZEXTLOAD $address), when = [(accesses_up_to 16)]>,
  Do<[s32], (G_ZEXTLOAD $address), when = [(accesses_up_to 16), (less (access_alignment), 4)]>,
]>;

def load_signed : Combine<(s32 (G_SEXT_INREG (once (G_ZEXTLOAD $address)), $count)), (G_SEXTLOAD $address),
                          [(accesses $count)]>;

// Four bytes as two pairs of halves, each of which its loads can join by themselves.
def bytes_by_halves : Combine<
  (s32 (G_OR (once (G_OR (once (G_OR $first, (once (G_SHL $second, 8)))), (once (G_SHL $third, 16)))),
             (once (G_SHL $fourth, 24)))),
  (G_OR (G_SHL (G_OR $second, (G_SHL $fourth, 16)), 8), (G_OR $first, (G_SHL $third, 16))),
  [(known_unsigned $first, 8), (known_unsigned $second, 8)], [OwnBackEnd, Gfx9Up]>;

// A variable in the LDS is at a constant address, which can be the offset of each access if it is added last.
def add_constant_last : Combines<[G_PTR_ADD], [
  Rewrite<(DsPointer (G_PTR_ADD (imm $base), (imm $n))), (G_CONSTANT (plus $base, $n))>,
  Rewrite<(DsPointer (G_PTR_ADD 0, $index)), (G_INTTOPTR $index)>,
  Rewrite<(DsPointer (G_PTR_ADD (imm $base), $index)), (G_PTR_ADD (G_INTTOPTR $index), (s32 $base)),
      needs = [DsAnyBase]>,
  Rewrite<(DsPointer (G_PTR_ADD (G_PTR_ADD $base, (imm $n):$offset), $index)),
          (G_PTR_ADD (G_PTR_ADD $base, $index), $offset), [(no (is_constant $index))], [DsAnyBase]>,
]>;
def offset_from_sum : Combines<[G_INTTOPTR], [
  Rewrite<(DsPointer (G_INTTOPTR (s32 (G_ADD $index, (imm $n):$offset)))), (G_PTR_ADD (G_INTTOPTR $index), $offset)>,
  Rewrite<(DsPointer (G_INTTOPTR (s32 (G_OR $index, (imm $n):$offset)))), (G_PTR_ADD (G_INTTOPTR $index), $offset),
          [(is_masked_zero $index, $n)]>,
]>;
