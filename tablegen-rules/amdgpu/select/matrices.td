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

// A matrix in `count` dwords, each of which went through `signs`, as (modifiers, the matrix before that).
class AllUnder<list<Opcode> signs, int modifiers, bit has_halves, int count> : Case<(is), (is)> {
  Opcode Joiner = !if(has_halves, G_CONCAT_VECTORS, G_BUILD_VECTOR);
  Type Matrix = !cast<Type>(!if(has_halves, "v"#!mul(count, 2)#"s16", "v"#count#"s32"));
  list<dag> Words = !foreach(index, !range(count), !dag(is, ?, ["x"#index]));
  let Pattern = (Matrix !foldl((Joiner), Words, all, word,
                               !con(all, (Joiner !foldl(word, signs, inner, sign, (sign inner))))));
  let Emit = (yield !or(modifiers, mod_op_sel_hi.Value),
                    (Matrix !foldl((Joiner), Words, all, word, !con(all, (Joiner word)))));
}
defvar plain_matrix = [Case<(is $x), (yield mod_op_sel_hi, $x)>];

def HalfFactor
    : Fragment<!listconcat(!foreach(count, [2, 4, 8], AllUnder<[G_FNEG], negate_both, 1, count>), plain_matrix)>;
def PlainMatrix : Fragment<plain_matrix>;
// For the sum, the modifier that negates a factor's high halves takes the absolute value.
class SignedSum<bit has_halves, int count> : Fragment<!listconcat([
  AllUnder<[G_FABS, G_FNEG], negate_both, has_halves, count>,
  AllUnder<[G_FNEG], mod_neg.Value, has_halves, count>,
  AllUnder<[G_FABS], mod_abs.Value, has_halves, count>,
], plain_matrix)>;

// `middle` are the operands between the factors and the clamp.
class Product<WaveShape shape, string form, dag middle, list<dag> when = [], Fragment Factor = PlainMatrix>
    : Do<[], !setdagop(!cond(
           shape.IsInteger : !con((ins (sign_modifiers $a_signed), $a, (sign_modifiers $b_signed), $b), middle,
                                  (ins (flag_bit $clamp))),
           shape.IsFp8 : !con((ins $a, $b), middle),
           true : !con((ins $a_mods, $left, $b_mods, $right), middle)), !cast<Opcode>(shape.Stem#form)), [],
         !listconcat(when, !if(!eq(shape.Factor, 16),
                               [(matches $a, (Factor $a_mods, $left)), (matches $b, (Factor $b_mods, $right))],
                               []<dag>))>;
class Gfx12Product<WaveShape shape, string form, dag middle, list<dag> when = []>
    : Product<shape, form, middle, when, !if(!ge(!find(shape.Name, "bf16"), 0), PlainMatrix, HalfFactor)>;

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
    defvar has_signs = !not(!or(shape.IsInteger, !eq(shape.Name, "wmma_bf16_16x16x16_bf16")));
    defvar Sum = !if(has_signs, SignedSum<!eq(shape.Sum, 16), !div(!mul(shape.Sum, 8), lanes)>, PlainMatrix);
    defvar constant_sum = Gfx12Product<shape, "_w"#lanes#"_threeaddr", !con(modifiers, (ins $sum)),
                                       [(set $sum, (splat_of $c)), (is_inline $sum, 32)]>;
    defvar any_sum = Gfx12Product<shape, "_w"#lanes#"_twoaddr", !if(shape.IsInteger, (ins $sum), (ins $c_mods, $sum)),
                                  !listconcat(is_low, [(matches $c, (Sum $c_mods, $sum))])>;
    def select_#shape.Name#_w#lanes
        : Selects<[!cast<Opcode>("amdgcn_"#shape.Name)], !if(!eq(shape.Sum, 32), [constant_sum, any_sum], [any_sum])>;
  }
  foreach shape = sparse_wave_shapes in {
    defvar form = "_w"#lanes#"_twoaddr";
    defvar Keyed = KeyedIndex<!if(!or(!eq(lanes, 32), !eq(shape.Factor, 4)), 16, 8)>;
    def select_#shape.Name#_w#lanes : Selects<[!cast<Opcode>("amdgcn_"#shape.Name)], [
      !if(!and(!eq(shape.Depth, 64), !eq(lanes, 32)), Gfx12Product<shape, form, (ins $c, $index)>,
          Gfx12Product<shape, form, (ins $c, $word, $key), [(matches $index, (Keyed $key, $word))]>),
    ]>;
  }
}
