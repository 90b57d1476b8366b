// Float combines: fused multiply-adds, signs, clamps and conversions.

//===-- Multiply-add --------------------------------------------------------===//

// A product that may fuse with the sum that uses it: as (a, b), with any negation moved to `a`.
class ProductFragment<list<dag> when> : Fragment<[
  Case<(G_FMUL:$product $x, $y), (yield $x, $y), when>,
  Case<(G_FNEG (G_FMUL $x, $y):$product), (yield (G_FNEG $x), $y), when>,
]>;
def AnyProduct : ProductFragment<[]>;
def ContractibleProduct : ProductFragment<[(def_flagged $product, contract)]>;

// Where a product has other uses, it costs nothing to compute it again. One with a single use goes first.
class Fusions<Kind kind, Fragment Product, Opcode fused, list<dag> when, list<Condition> needs> {
  list<Row> Rows = [
    Rewrite<(kind (G_FADD (once (Product $x, $y)), $z)), (fused $x, $y, $z), when, needs>,
    Rewrite<(kind (G_FADD (Product $x, $y), $z)), (fused $x, $y, $z), when, needs>,
    Rewrite<(kind (G_FSUB $z, (once (Product $x, $y)))), (fused (G_FNEG $x), $y, $z), when, needs>,
    Rewrite<(kind (G_FSUB (Product $x, $y), $z)), (fused $x, $y, (G_FNEG $z)), when, needs>,
    Rewrite<(kind (G_FSUB $z, (Product $x, $y))), (fused (G_FNEG $x), $y, $z), when, needs>,
  ];
}

// G_FMAD rounds its product, so it needs no flag.
def fuse_mad : Combines<[G_FADD, G_FSUB], !listconcat(Fusions<s32, AnyProduct, G_FMAD, [], [MadF32]>.Rows,
                                                      Fusions<s16, AnyProduct, G_FMAD, [], [MadF16]>.Rows)>;

def QuickFma : Named<"a fused multiply-add as quick as a multiplication", [AnyOf<[FastFmaf, DlInsts]>]>;
def fuse_fma : Combines<[G_FADD, G_FSUB], !listconcat(
  Fusions<s32, ContractibleProduct, G_FMA, [(flagged contract)], [QuickFma]>.Rows,
  Fusions<Except<s32>, ContractibleProduct, G_FMA, [(flagged contract)], []>.Rows)>;

// (x * y + u * v) + z = x * y + (u * v + z)
class FusedChain<Opcode fused>
    : Rewrite<(G_FADD (once (fused $x, $y, (once (G_FMUL $u, $v)))), $z), (fused $x, $y, (fused $u, $v, $z)),
              [(flagged (bit_or reassoc, contract))]>;
def fuse_chain : Combines<[G_FADD], [FusedChain<G_FMA>, FusedChain<G_FMAD>]>;

// The mixed instructions extend the halves for free.
class FusedExtension<Opcode fused, list<Condition> needs>
    : Rewrite<(s32 (G_FADD (once (G_FPEXT (ContractibleProduct $x, $y))), $z)), (fused (G_FPEXT $x), (G_FPEXT $y), $z),
              [(flagged contract)], needs>;
def fuse_extended : Combines<[G_FADD], [
  FusedExtension<G_FMAD, [MadMix, MadF32]>,
  FusedExtension<G_FMA, [FmaMixInsts]>,
]>;

//===-- Signs ---------------------------------------------------------------===//

def SignedValue : Fragment<[Case<(G_FNEG $x), (is $x)>, Case<(G_FABS $x), (is $x)>]>;

def fold_fabs : Combines<[G_FABS], [
  Rewrite<(G_FABS (SignedValue $x)), (G_FABS $x)>,
  Rewrite<(G_FABS (imm $bits)), (bit_and $bits, (magnitude_mask $dst))>,
]>;

def fold_fneg : Combines<[G_FNEG], [
  Rewrite<(G_FNEG (G_FNEG $x)), (is $x)>,
  Rewrite<(G_FNEG (imm $bits)), (bit_xor $bits, (bit_xor (magnitude_mask $dst), -1))>,
]>;

// Not every user takes a negation for free, but the operation before it does, on its sources.
// A sum that cancels is +0 either way, so that needs `nsz`.
def NegatedResult : Fragment<!listconcat([
  Case<(G_FMUL $x, $y), (exact (G_FMUL $x, (G_FNEG $y)))>,
  Case<(G_FLDEXP $x, $by), (exact (G_FLDEXP (G_FNEG $x), $by))>,
  Case<(G_FADD:$sum $x, $y), (exact (G_FADD (G_FNEG $x), (G_FNEG $y))), [(def_flagged $sum, nsz)]>,
  Case<(G_FSUB:$sum $x, $y), (exact (G_FSUB $y, $x)), [(def_flagged $sum, nsz)]>,
], !foreach(op, [G_FMA, G_FMAD],
            Case<(op:$sum $x, $y, $z), (exact (op $x, (G_FNEG $y), (G_FNEG $z))), [(def_flagged $sum, nsz)]>),
   !foreach(op, [G_FPEXT, G_FPTRUNC, G_INTRINSIC_TRUNC, G_INTRINSIC_ROUNDEVEN, G_FCANONICALIZE, amdgcn_rcp]<Opcode>,
            Case<(op:$value Negatable:$x), (exact (as $value, (op (G_FNEG $x))))>))>;
def sink_fneg : Combine<(G_FNEG (once (NegatedResult $negated))), (is $negated)>;

def subtract_from_zero : Combine<(G_FSUB "-0.0", $x), (G_FNEG $x), [(is_canonical $x)]>;

// LLVM leaves it open whether these quiet a NaN or flush a denormal.
def multiply_by_one : Combines<[G_FMUL], [
  Rewrite<(G_FMUL $x, "1.0"), (is $x)>,
  Rewrite<(G_FMUL Negatable:$x, "-1.0"), (G_FNEG $x)>,
]>;

def drop_canonicalize : Combine<(G_FCANONICALIZE $x), (is $x), [(is_canonical $x)]>;

//===-- Clamps --------------------------------------------------------------===//

def MedianType : Fragment<[Case<(s32 $x), (is $x)>, Case<(s16 $x), (is $x), needs = [Gfx9Up]>]>;

// min(max(NaN, low), high) is `low`, as the median is, and as the clamp is in the mode that makes a NaN 0.
class Clamps<Opcode min, Opcode max> {
  list<Row> Rows = [
    Rewrite<(min (max $x, "0.0"), "1.0"), (G_AMDGPU_CLAMP $x), [(is_never_signalling $x)], [Dx10Clamp]>,
    Rewrite<(min (max $x, "0.0"):$inner, "1.0"), (G_AMDGPU_CLAMP $x), [(def_flagged $inner, nnan)]>,
    Rewrite<(max (min $x, "1.0"):$inner, "0.0"), (G_AMDGPU_CLAMP $x), [(def_flagged $inner, nnan)]>,
    Rewrite<(max (min $x, "1.0"), "0.0"), (G_AMDGPU_CLAMP $x), [(is_never_nan $x)]>,
    Rewrite<(min (once (max (MedianType $x), $low)), $high), (G_AMDGPU_FMED3 $x, $low, $high),
            [(is_constant_range $low, $high), (is_never_signalling $x)]>,
    Rewrite<(min (once (max (MedianType $x), $low)):$inner, $high), (G_AMDGPU_FMED3 $x, $low, $high),
            [(is_constant_range $low, $high), (def_flagged $inner, nnan)]>,
    Rewrite<(max (once (min (MedianType $x), $high)):$inner, $low), (G_AMDGPU_FMED3 $x, $low, $high),
            [(is_constant_range $low, $high), (def_flagged $inner, nnan)]>,
    Rewrite<(max (once (min (MedianType $x), $high)), $low), (G_AMDGPU_FMED3 $x, $low, $high),
            [(is_constant_range $low, $high), (is_never_nan $x)]>,
  ];
}
def clamp_ieee : Combines<[G_FMINNUM_IEEE, G_FMAXNUM_IEEE], Clamps<G_FMINNUM_IEEE, G_FMAXNUM_IEEE>.Rows>;
def clamp_number : Combines<[G_FMINNUM, G_FMAXNUM], Clamps<G_FMINNUM, G_FMAXNUM>.Rows>;

// With a NaN the median is min(min(a, b), c), and the first minimum quiets a signalling one.
def median_to_clamp : Combines<[G_AMDGPU_FMED3], [
  Rewrite<(self $x, "1.0", "0.0"), (G_AMDGPU_CLAMP $x), [], [Dx10Clamp]>,
  Rewrite<(self $x, "0.0", "1.0"), (G_AMDGPU_CLAMP $x), [(is_never_signalling $x)], [Dx10Clamp]>,
  Rewrite<(self $x, "0.0", "1.0"), (G_AMDGPU_CLAMP $x), [(flagged nnan)]>,
]>;

//===-- Scaling, roots and bytes --------------------------------------------===//

// The exponents are inline constants more often than the powers are.
def scale_by_selected_power : Combine<(SingleOrDouble (G_FMUL $x, (once (G_SELECT $condition, $y, $z)))),
  (G_FLDEXP $x, (s32 (G_SELECT $condition, $first, $second))),
  [(set $first, (exact_float_log $y)), (set $second, (exact_float_log $z))]>;

def Root : Fragment<[Case<(G_FSQRT $x), (is $x)>, Case<(amdgcn_sqrt $x), (is $x)>]>;
def reciprocal_root : Combine<(amdgcn_rcp (once (Root $x)):$root), (amdgcn_rsq $x),
                              [(flagged contract), (def_flagged $root, contract)]>;

def byte_to_float : Combines<[G_UITOFP, G_SITOFP], [
  Do<[s32, s32], (G_AMDGPU_CVT_F32_UBYTE0 $a), when = [(known_unsigned $a, 8)]>,
]>;

foreach byte = 0...3 in {
  defvar mask = !shl(0xff, !mul(byte, 8));
  def narrow_byte#byte : Combines<[byte_conversions[byte]], !listconcat(
    [Rewrite<(self (G_AND $x, (imm $kept))), (self $x), [(equal (bit_and $kept, mask), mask)]>],
    !foreach(other, !range(!add(byte, 1), 4),
             Rewrite<(self (G_LSHR $x, !mul(!sub(other, byte), 8))), (byte_conversions[other] $x)>))>;
}
