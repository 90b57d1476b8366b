// Integer arithmetic and logic.

def legal_bitwise : Legalize<[G_AND, G_OR, G_XOR], [
  Legal<[Either<[s1, s32]>]>,
  SplitBits<[], s32>,
]>;

def legal_add : Legalize<[G_ADD], [Legal<[s32]>, Scalarize<>, Widen<[Below<32>], s32>]>;
def legal_shift : Legalize<[G_SHL, G_LSHR], [Legal<[s32, s32]>]>;
def legal_compare : Legalize<[G_ICMP], [Legal<[s1, s32]>]>;
def legal_select : Legalize<[G_SELECT], [Legal<[s32, s1]>]>;
def legal_zext : Legalize<[G_ZEXT], [Legal<[s32, s1]>]>;
