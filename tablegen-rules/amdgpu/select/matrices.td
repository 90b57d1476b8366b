// Products of matrices.

class Intrinsics<string prefix, list<string> names> {
  list<Opcode> All = !foreach(name, names, !cast<Opcode>(prefix#name));
}
defvar dense = Intrinsics<"amdgcn_", !foreach(shape, dense_shapes, shape.Name)>.All;
defvar scaled = Intrinsics<"amdgcn_mfma_scale_", !foreach(shape, scaled_shapes, shape.Name)>.All;
defvar sparse = Intrinsics<"amdgcn_", !foreach(shape, sparse_shapes, shape.Name)>.All;
defvar wave_dense = Intrinsics<"amdgcn_", !foreach(shape, !listconcat(gfx12_shapes, tied_shapes), shape.Name)>.All;
defvar wave_sparse = Intrinsics<"amdgcn_", !foreach(shape, sparse_wave_shapes, shape.Name)>.All;

def legal_matrix_product : Legalize<!listconcat(dense, scaled, sparse, wave_dense), [Legal<>]>;
def legal_sparse_product : Legalize<wave_sparse, [Widen<[Any, Any, Any, Below<32>], s32, G_ANYEXT, 3>, Legal<>]>;

// A function may have been given no AGPRs, so they serve only where they must or where the sum is there already.
def mfma_banks : Banks<!listconcat(dense, scaled, sparse), [
  OnVector<[], (places Agpr:$dst, Agpr:$c), needs = [Not<Gfx90aInsts>]>,
  OnVector<[], (places Agpr:$dst, Agpr:$c), when = [(matches $c, InAgpr)]>,
  OnVector<>,
]>;
def wmma_banks : Banks<!listconcat(wave_dense, wave_sparse), [OnVector<>]>;

//===-- MFMA ----------------------------------------------------------------===//

class InEitherFile<string stem, list<Kind> factors, dag operands, list<dag> when = []> {
  list<Row> Rows = [
    Do<!listconcat([InVgpr], factors), !setdagop(operands, !cast<Opcode>(stem#"_in_vgprs")), [], when>,
    Do<!listconcat([Any], factors), !setdagop(operands, !cast<Opcode>(stem#"_in_agprs")), [], when>,
  ];
}

foreach shape = dense_shapes in
  def select_#shape.Name : Selects<[!cast<Opcode>("amdgcn_"#shape.Name)],
                                   InEitherFile<shape.Stem, [], (ins $a, $b, $c, $cbsz, $abid, $blgp)>.Rows>;
foreach shape = sparse_shapes in
  def select_#shape.Name : Selects<[!cast<Opcode>("amdgcn_"#shape.Name)], [
    Do<[], (!cast<Opcode>(shape.Stem#"_e64") $a, $b, $index, $cbsz, $abid, $c)>,
  ]>;

// Two scales of 0 ask for no scaling. The modifiers op_sel and op_sel_hi pick a scale's byte.
foreach shape = scaled_shapes in
  foreach a = [4, 6, 8] in
    foreach b = [4, 6, 8] in {
      defvar name = !toupper(shape.Name)#"_f"#a#"_f"#b;
      defvar factors = [Size<!mul(a, 32)>, Size<!mul(b, 32)>];
      defvar plain = (ins $a, $b, $c, $cbsz, $blgp);
      defvar scales = (ins $a_scale, $b_scale, (times $a_byte, mod_op_sel), (times $b_byte, mod_op_sel));
      def select_mfma_scale_#!tolower(name) : Selects<[!cast<Opcode>("amdgcn_mfma_scale_"#shape.Name)], !listconcat(
        InEitherFile<"V_MFMA_"#name, factors, plain, [(matches $a_scale, 0), (matches $b_scale, 0)]>.Rows,
        InEitherFile<"V_MFMA_SCALE_"#name, factors, !con(plain, scales)>.Rows)>;
    }

//===-- WMMA ----------------------------------------------------------------===//

// The operands up to the sum's modifiers.
class FactorsOf<WaveShape shape> {
  dag Operands = !cond(shape.IsInteger : (ins (sign_modifiers $a_signed), $a, (sign_modifiers $b_signed), $b),
                       shape.IsFp8 : (ins $a, $b),
                       true : (ins mod_op_sel_hi, $a, mod_op_sel_hi, $b));
  dag Clamp = !if(shape.IsInteger, (ins (flag_bit $clamp)), (ins));
}
class Product<WaveShape shape, string form, dag middle, list<dag> when = []>
    : Do<[], !setdagop(!con(FactorsOf<shape>.Operands, middle, FactorsOf<shape>.Clamp), !cast<Opcode>(shape.Stem#form)),
         [], when>;

// An index of `size` bits that lies higher in a register, as (which part, register).
class KeyedIndex<int size> : Fragment<[
  Case<(G_LSHR s32:$x, (imm $by)), (yield (quotient $by, size), $x), [(divides size, $by), (within $by, 0, 31)]>,
  Case<(is $x), (yield 0, $x)>,
]>;

foreach lanes = [32, 64] in {
  foreach shape = gfx11_shapes in {
    defvar half = !if(!eq(shape.Sum, 16), (bit_and $is_high, mod_op_sel), (is 0));
    def select_gfx11_#shape.Name#_w#lanes : Selects<[!cast<Opcode>("amdgcn_"#shape.Name)], [
      Product<shape, "_twoaddr_w"#lanes, (ins (bit_or mod_op_sel_hi, half), $c)>,
    ]>;
  }
  foreach shape = gfx12_shapes in {
    defvar modifiers = !if(shape.IsInteger, (ins), (ins mod_op_sel_hi));
    defvar is_low = !if(!eq(shape.Sum, 16), [(equal $is_high, 0)], []<dag>);
    defvar constant_sum = Product<shape, "_w"#lanes#"_threeaddr", !con(modifiers, (ins $sum)),
                                  [(set $sum, (splat_of $c)), (is_inline $sum, 32)]>;
    defvar any_sum = Product<shape, "_w"#lanes#"_twoaddr", !con(modifiers, (ins $c)), is_low>;
    def select_#shape.Name#_w#lanes
        : Selects<[!cast<Opcode>("amdgcn_"#shape.Name)], !if(!eq(shape.Sum, 32), [constant_sum, any_sum], [any_sum])>;
  }
  foreach shape = sparse_wave_shapes in {
    defvar form = "_w"#lanes#"_twoaddr";
    defvar Keyed = KeyedIndex<!if(!or(!eq(lanes, 32), !eq(shape.Factor, 4)), 16, 8)>;
    def select_#shape.Name#_w#lanes : Selects<[!cast<Opcode>("amdgcn_"#shape.Name)], [
      !if(!and(!eq(shape.Depth, 64), !eq(lanes, 32)), Product<shape, form, (ins $c, $index)>,
          Product<shape, form, (ins $c, $word, $key), [(matches $index, (Keyed $key, $word))]>),
    ]>;
  }
}
