// Logarithms and exponentials, from the GPU's base-2 instructions.
// Those flush denormals, so small values are scaled. Algorithms and constants are those of AMD's device libraries.

// A constant factor: rounded; as a sum of two floats; and as such a sum whose first term has 12 bits.
class Factor<string rounded, string head, string tail, string short_head, string short_tail> {
  string Rounded = rounded;
  string Head = head;
  string Tail = tail;
  string ShortHead = short_head;
  string ShortTail = short_tail;
}
def ln_2 : Factor<"0.6931471805599453", "0.6931471", "5.769999e-8", "0.69311523", "3.1946183e-5">;
def log10_2 : Factor<"0.3010299956639812", "0.30102998", "1.5481332e-8", "0.3010254", "4.6050386e-6">;
def log2_e : Factor<"1.4426950408889634", "1.442695", "1.9259629e-8", "1.4423828", "0.00031222837">;
def log2_10 : Factor<"3.321928094887362", "3.321928", "7.059537e-8", "3.321289", "0.00063903234">;

// $x times the factor, as a sum of two floats.
class FusedProduct<Factor factor> : Macro<(ins $x), (do
  (set $high, (G_FMUL $x, factor.Head)),
  (yield $high, (G_FMA $x, factor.Tail, (G_FMA $x, factor.Head, (G_FNEG $high)))))>;
// The same without a fused multiply-add: two numbers of 12 bits have an exact product.
class SplitProduct<Factor factor> : Macro<(ins $x), (do
  (set $head, (G_AND $x, 0xfffff000)),
  (set $tail, (G_FSUB $x, $head)),
  (yield (G_FMUL $head, factor.ShortHead),
         (G_FMAD $head, factor.ShortTail, (G_FMAD $tail, factor.ShortHead, (G_FMUL $tail, factor.ShortTail)))))>;

//===-- Logarithms ----------------------------------------------------------===//

// The base-2 logarithm, 32 too large where the second value is set.
def scaled_log2 : Macro<(ins $x), (do
  (set $is_small, (G_FCMP float_olt, $x, (two_to -126))),
  (yield (amdgcn_log (G_FLDEXP $x, (s32 (G_SELECT $is_small, 32, 0)))), $is_small))>;

def legal_log2 : Legalize<[G_FLOG2], [
  Legal<[s16], [Has16BitInsts]>,
  Do<[s32], (do (set $y, $is_small, (scaled_log2 $a)), (G_FSUB $y, (G_SELECT $is_small, "32.0", "0.0"))),
     when = [(may_be_denormal $a)]>,
  Do<[s32], (amdgcn_log $a)>,
  Scalarize<>,
  through_single,
]>;

// `excess` is 32 times the factor.
class PreciseLog<Macro product, string excess, list<Condition> needs> {
  Macro Rebased = Macro<(ins $y), (do (set $high, $low, (product $y)),
                                      (G_SELECT (is_finite $y), (G_FADD $high, $low), $y))>;
  list<Row> Rows = [
    Do<[s32], (exact (do (set $y, $is_small, (scaled_log2 $a)),
                         (G_FSUB (Rebased $y), (G_SELECT $is_small, excess, "0.0")))), needs, [(may_be_denormal $a)]>,
    Do<[s32], (exact (Rebased (amdgcn_log $a))), needs>,
  ];
}

class Logarithm<Opcode opcode, Factor factor, string excess> : Legalize<[opcode], !listconcat([
  Scalarize<>,
  Do<[s16], (G_FMUL (G_FLOG2 $a), factor.Rounded), [Has16BitInsts]>,
  Do<[s16], (G_FPTRUNC (G_FMUL (amdgcn_log (s32 (G_FPEXT $a))), factor.Rounded))>,
  Do<[s32], (G_FMUL (G_FLOG2 $a), factor.Rounded), when = [(flagged afn)]>,
], PreciseLog<FusedProduct<factor>, excess, [FastFmaf]>.Rows, PreciseLog<SplitProduct<factor>, excess, []>.Rows)>;
def lower_log : Logarithm<G_FLOG, ln_2, "22.18071">;
def lower_log10 : Logarithm<G_FLOG10, log10_2, "9.63296">;

//===-- Exponentials --------------------------------------------------------===//

def legal_exp2 : Legalize<[G_FEXP2], [
  Legal<[s16], [Has16BitInsts]>,
  Do<[s16], (G_FPTRUNC (amdgcn_exp2 (s32 (G_FPEXT $a))))>,
  Do<[s32], (do (set $is_small, (G_FCMP float_olt, $a, "-126.0")),
                (G_FLDEXP (amdgcn_exp2 (G_FADD $a, (G_SELECT $is_small, "64.0", "0.0"))),
                          (s32 (G_SELECT $is_small, -64, 0)))), [F32Denormals]>,
  Do<[s32], (amdgcn_exp2 $a)>,
  Scalarize<>,
]>;

// 2^(n + f) is 2^f scaled by n, where n is the integer nearest to the product.
class PreciseExp<Macro product, string underflow, string overflow, list<Condition> needs> {
  Macro Unbounded = Macro<(ins $x), (exact (do
    (set $high, $low, (product $x)),
    (set $n, (G_INTRINSIC_ROUNDEVEN $high)),
    (set $power, (G_FLDEXP (amdgcn_exp2 (G_FADD (G_FSUB $high, $n), $low)), (s32 (G_FPTOSI $n)))),
    (G_SELECT (G_FCMP float_olt, $x, underflow), "0.0", $power)))>;
  list<Row> Rows = [
    Do<[s32], (Unbounded $a), needs, [(flagged ninf)]>,
    Do<[s32], (do (set $power, (Unbounded $a)), (G_SELECT (G_FCMP float_ogt, $a, overflow), "inf", $power)), needs>,
  ];
}

class Exponential<Opcode opcode, Factor factor, string underflow, string overflow> : Legalize<[opcode], !listconcat([
  Scalarize<>,
  Do<[Either<[s16, s32]>], (G_FEXP2 (G_FMUL $a, factor.Rounded)), when = [(flagged afn)]>,
  Do<[s16], (G_FPTRUNC (amdgcn_exp2 (G_FMUL (s32 (G_FPEXT $a)), factor.Rounded)))>,
], PreciseExp<FusedProduct<factor>, underflow, overflow, [FastFmaf]>.Rows,
   PreciseExp<SplitProduct<factor>, underflow, overflow, []>.Rows)>;
def lower_exp : Exponential<G_FEXP, log2_e, "-103.27893", "88.72284">;
def lower_exp10 : Exponential<G_FEXP10, log2_10, "-44.85347", "38.53184">;
