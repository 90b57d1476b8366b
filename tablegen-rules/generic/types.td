// Types, and the sets of them that rules speak of.

foreach width = [1, 8, 16, 24, 32, 48, 64, 96, 128, 160, 192, 224, 256, 512, 1024] in
  def s#width : Scalar<width>;
foreach space = 0...9 in
  def p#space : Pointer<space>;
foreach count = [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 16, 32] in
  foreach element = [s8, s16, s32, s64] in
    def v#count#element : Vector<count, element>;

class Size<int width> : Between<by_bits, width, width>;
class SizeUpTo<int width> : Between<by_bits, 1, width>;
class SizeFrom<int width> : Between<by_bits, width, 1000000>;
class InSpace<int space> : Between<by_space, space, space>;

def AnyVector : Between<by_lanes, 2, 1000000>;
def NoVector : Between<by_lanes, 1, 1>;
def HasPointers : Between<by_space, 0, 1000000>;
def NoPointers : Between<by_space, -1, -1>;
def AnyScalar : Both<[NoVector, NoPointers]>;
def AnyPointer : Both<[NoVector, HasPointers]>;
def WholeDwords : MultipleOf<by_bits, 32>;

// Scalars by width.
class Below<int width> : Both<[AnyScalar, SizeUpTo<!sub(width, 1)>]>;
class Above<int width> : Both<[AnyScalar, SizeFrom<!add(width, 1)>]>;
class VectorOf<Kind element> : Both<[AnyVector, Elements<element>]>;

// The conditions of G_ICMP and G_FCMP.
def int_eq : Comparison<32>;
def int_ne : Comparison<33>;
def int_ugt : Comparison<34>;
def int_uge : Comparison<35>;
def int_ult : Comparison<36>;
def int_ule : Comparison<37>;
def int_sgt : Comparison<38>;
def int_sge : Comparison<39>;
def int_slt : Comparison<40>;
def int_sle : Comparison<41>;

def float_false : Comparison<0>;
def float_oeq : Comparison<1>;
def float_ogt : Comparison<2>;
def float_oge : Comparison<3>;
def float_olt : Comparison<4>;
def float_ole : Comparison<5>;
def float_one : Comparison<6>;
def float_ord : Comparison<7>;
def float_uno : Comparison<8>;
def float_ueq : Comparison<9>;
def float_ugt : Comparison<10>;
def float_uge : Comparison<11>;
def float_ult : Comparison<12>;
def float_ule : Comparison<13>;
def float_une : Comparison<14>;
def float_true : Comparison<15>;

// The flags of an instruction, for `flagged`.
def nnan : Constant<0x4>;
def ninf : Constant<0x8>;
def nsz : Constant<0x10>;
def arcp : Constant<0x20>;
def contract : Constant<0x40>;
def afn : Constant<0x80>;
def reassoc : Constant<0x100>;
def nuw : Constant<0x200>;
def nsw : Constant<0x400>;
def is_exact : Constant<0x800>;
def nneg : Constant<0x10000>;
def disjoint : Constant<0x20000>;
def nusw : Constant<0x40000>;
def samesign : Constant<0x80000>;
def inbounds : Constant<0x100000>;
