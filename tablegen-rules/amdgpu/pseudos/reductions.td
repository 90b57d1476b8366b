// Reductions over the active lanes of a wave.

// A loop that takes one lane at a time. `step` adds lane $lane of $values to $sum, and `last` reads the final $next.
class LaneByLane<RegisterClass values, dag first, dag step, dag last = (COPY $next)> : Do<[], (do
  (set $values, (values (COPY $src))),
  (set $active, (LaneMask (S_MOV_MASK exec_mask))),
  (set $first, first),
  (set $before, (begin_scalar_loop)),
  (set $left, (carried $active, $before)),
  (set $sum, (carried $first, $before)),
  (set $lane, (S_FF1_I32_MASK $left)),
  (set $next, step),
  (carry $sum, $next),
  (carry $left, (live (S_ANDN2_MASK $left, (S_LSHL_MASK 1, $lane)))),
  (repeat_if_scc),
  last)>;

class OfUniform<dag emit> : Rewrite<(self InSgpr:$src, $strategy), emit>;
def same_in_all_lanes : OfUniform<(COPY $src)>;
def active_count : Macro<(ins), (S_BCNT1_I32_MASK exec_mask)>;

class Reduces<string name, list<Row> rows> : Pseudos<[!cast<Opcode>("WAVE_REDUCE_"#name)], rows>;

class ReduceWords<string name, Opcode combine, int first, Row uniform = same_in_all_lanes>
    : Reduces<name, [uniform, LaneByLane<vgpr_32, (S_MOV_B32 first), (combine $sum, (V_READLANE_B32 $values, $lane))>]>;

def expand_wave_add_32 : ReduceWords<"ADD_PSEUDO_I32", S_ADD_I32, 0, OfUniform<(S_MUL_I32 $src, (active_count))>>;
def expand_wave_sub_32
    : ReduceWords<"SUB_PSEUDO_I32", S_SUB_I32, 0, OfUniform<(S_MUL_I32 $src, (S_SUB_I32 0, (active_count)))>>;
def expand_wave_xor_32
    : ReduceWords<"XOR_PSEUDO_B32", S_XOR_B32, 0, OfUniform<(S_MUL_I32 $src, (S_AND_B32 (active_count), 1))>>;
def expand_wave_and_32 : ReduceWords<"AND_PSEUDO_B32", S_AND_B32, -1>;
def expand_wave_or_32 : ReduceWords<"OR_PSEUDO_B32", S_OR_B32, 0>;
def expand_wave_min_32 : ReduceWords<"MIN_PSEUDO_I32", S_MIN_I32, 0x7fffffff>;
def expand_wave_max_32 : ReduceWords<"MAX_PSEUDO_I32", S_MAX_I32, -2147483648>;
def expand_wave_umin_32 : ReduceWords<"UMIN_PSEUDO_U32", S_MIN_U32, -1>;
def expand_wave_umax_32 : ReduceWords<"UMAX_PSEUDO_U32", S_MAX_U32, 0>;

def scalar_pair : Macro<(ins $low, $high), (sreg_64 (REG_SEQUENCE $low, sub0, $high, sub1))>;
def pair_in_lane : Macro<(ins $values, $lane),
                         (scalar_pair (V_READLANE_B32 (sub0 $values), $lane), (V_READLANE_B32 (sub1 $values), $lane))>;
class PairByPair<int low, int high, dag step>
    : LaneByLane<vreg_64, (scalar_pair (S_MOV_B32 low), (S_MOV_B32 high)),
                 (do (set $value, (pair_in_lane $values, $lane)), step)>;

class SumPairs<Opcode low, Opcode high> : PairByPair<0, 0,
    (scalar_pair (live (low (sub0 $sum), (sub0 $value))), (high (sub1 $sum), (sub1 $value)))>;
def expand_wave_add_64 : Reduces<"ADD_PSEUDO_U64", [SumPairs<S_ADD_U32, S_ADDC_U32>]>;
def expand_wave_sub_64 : Reduces<"SUB_PSEUDO_U64", [SumPairs<S_SUB_U32, S_SUBB_U32>]>;
def expand_wave_xor_64 : Reduces<"XOR_PSEUDO_B64", [PairByPair<0, 0, (S_XOR_B64 $sum, $value)>]>;
def expand_wave_and_64 : Reduces<"AND_PSEUDO_B64", [same_in_all_lanes, PairByPair<-1, -1, (S_AND_B64 $sum, $value)>]>;
def expand_wave_or_64 : Reduces<"OR_PSEUDO_B64", [same_in_all_lanes, PairByPair<0, 0, (S_OR_B64 $sum, $value)>]>;

// Only the vector unit orders 64-bit numbers.
class PickPair<string name, Opcode wins, int low, int high> : Reduces<name, [
  same_in_all_lanes,
  PairByPair<low, high, (do
    (live (S_AND_MASK (wins $value, (vreg_64 (COPY $sum))), exec_mask)),
    (S_CSELECT_B64 $value, $sum))>,
]>;
def expand_wave_min_64 : PickPair<"MIN_PSEUDO_I64", V_CMP_LT_I64_e64, -1, 0x7fffffff>;
def expand_wave_max_64 : PickPair<"MAX_PSEUDO_I64", V_CMP_GT_I64_e64, 0, -2147483648>;
def expand_wave_umin_64 : PickPair<"UMIN_PSEUDO_U64", V_CMP_LT_U64_e64, -1, -1>;
def expand_wave_umax_64 : PickPair<"UMAX_PSEUDO_U64", V_CMP_GT_U64_e64, 0, 0>;

// A sum starts from -0.0, and an extreme from a quiet NaN.
class ReduceFloats<string name, Opcode combine, int first> : Reduces<name#"_PSEUDO_F32", [
  LaneByLane<vgpr_32, (V_MOV_B32_e32 first), (combine $sum, (V_READLANE_B32 $values, $lane)),
             (COPY (V_READFIRSTLANE_B32 $next))>,
]>;
def expand_wave_fadd : ReduceFloats<"FADD", V_ADD_F32_e64, -2147483648>;
def expand_wave_fsub : ReduceFloats<"FSUB", V_SUB_F32_e64, 0>;
def expand_wave_fmin : ReduceFloats<"FMIN", V_MIN_F32_e64, 0x7fc00000>;
def expand_wave_fmax : ReduceFloats<"FMAX", V_MAX_F32_e64, 0x7fc00000>;
