// The hazards of the matrix unit, on gfx908 to gfx950. Most last as long as the passes of the first instruction.

def Cdna1 : AllOf<[MaiInsts, Not<Gfx90aInsts>]>;
def Cdna3 : AllOf<[Gfx940Insts, Not<Gfx950Insts>]>;

class ResultOf<list<InstructionSet> of> : Writing<of, lane_registers>;
class SumOf<list<InstructionSet> of> : Reading<of, lane_registers, only = "src2">;
def factor_reader : Reading<[Matrix], lane_registers, except = "src2">;
defvar outside_matrix_unit = [PlainValu, Exports] # memory_units;

// The code at the other end of a call cannot know of a hazard, so none may be open.
def : WaitStates<ResultOf<[Matrix]>, Party<leaves_function>, 19, [MaiInsts]>;

//===-- gfx908 --------------------------------------------------------------===//

def : WaitStates<Writing<valu, any_exec>, Party<[Matrix, WritesAgpr]>, 4, [Cdna1]>;
def : WaitStates<Writing<valu, [any_vgprs]>, Reading<[Matrix, WritesAgpr], [any_vgprs]>, 2, [Cdna1]>;
def : WaitStates<ResultOf<[Matrix]>, factor_reader, 4, [Cdna1]>;
def : WaitStates<ResultOf<[Matrix]>, SumOf<[Matrix]>, 2, [Cdna1], overlapping_in_part>;
foreach passes = early_passes in {
  def : WaitStates<ResultOf<passes.Of>, Reading<[ReadsAgpr], [any_agprs]>, !add(passes.Count, 2), [Cdna1]>;
  def : WaitStates<ResultOf<passes.Of>, Writing<[WritesAgpr], [any_agprs]>, !sub(passes.Count, 1), [Cdna1]>;
  if !gt(passes.Count, 2) then
    def : WaitStates<SumOf<passes.Of>, Writing<[WritesAgpr], [any_agprs]>, !sub(passes.Count, 3), [Cdna1]>;
}
def : WaitStates<ResultOf<[WritesAgpr]>, SumOf<[Matrix]>, 1, [Cdna1]>;
def : WaitStates<ResultOf<[WritesAgpr]>, Reading<[Matrix, ReadsAgpr], [any_agprs], except = "src2">, 3, [Cdna1]>;
def : WaitStates<ResultOf<[WritesAgpr]>, Writing<[WritesAgpr], [any_agprs]>, 3, [Cdna1]>;
def : WaitStates<ResultOf<[ReadsAgpr]>, Reading<memory_units, [any_vgprs]>, 2, [Cdna1]>;

// The hardware miscounts the distance from a VALU result to a memory instruction if one of `between` stands there.
multiclass Miscounts<list<InstructionSet> between, Condition gpu> {
  def : Hazard<ResultOf<valu>, Party<between>, [Distance<1, [Issued]>], continues, [gpu]>;
  def : WaitStates<earlier_row, Reading<memory_units, lane_registers>, 1, [gpu]>;
}
defm miscounts_agpr_move : Miscounts<[ReadsAgpr, WritesAgpr], Cdna1>;
defm miscounts_dgemm : Miscounts<dgemm, Cdna2>;

//===-- gfx90a and later ----------------------------------------------------===//

def : WaitStates<Writing<[PlainValu], any_exec>, Party<[Matrix]>, 4, [Gfx90aInsts]>;
def : WaitStates<ResultOf<[PlainValuButDot]>, Reading<[Matrix], lane_registers>, 2, [Gfx90aInsts]>;

// A chain of one kind of dot product passes its sum on at once.
def : WaitStates<ResultOf<[Dot]>, Reading<outside_matrix_unit, lane_registers, except = "src2">, 3, [Gfx90aInsts]>;
def : WaitStates<ResultOf<[Dot]>, Touching<outside_matrix_unit, lane_registers>, 3, [Gfx90aInsts],
                 overlapping_in_another_opcode>;

// No instruction may touch the result for this long, but an MFMA that takes it as its sum.
multiclass Busy<list<InstructionSet> of, int count, Condition gpu> {
  def : WaitStates<ResultOf<of>, factor_reader, count, [gpu]>;
  def : WaitStates<ResultOf<of>, Touching<outside_matrix_unit, lane_registers>, count, [gpu]>;
}
// The result is a part of the next one's sum. If it is the whole sum, it is forwarded.
class SumOverlaps<list<InstructionSet> first, list<InstructionSet> second, int count, Condition gpu>
    : WaitStates<ResultOf<first>, SumOf<second>, count, [gpu], overlapping_in_part>;
// The sum is read in the course of the passes.
class SumOverwritten<Passes passes, Condition gpu>
    : WaitStates<SumOf<passes.Of>, Writing<outside_matrix_unit, lane_registers>, !sub(passes.Count, 1), [gpu]>;

foreach passes = early_passes in {
  defm cdna2_busy#passes.Count : Busy<passes.Of, !add(passes.Count, 3), Cdna2>;
  def : SumOverlaps<passes.Of, sgemm # xdl, passes.Count, Cdna2>;
  def : SumOverlaps<passes.Of, dgemm, !add(passes.Count, 1), Cdna2>;
  def : SumOverwritten<passes, Cdna2>;
}
foreach passes = sgemm_passes in {
  defm sgemm_busy#passes.Count : Busy<passes.Of, !add(passes.Count, 2), Gfx940Insts>;
  def : SumOverlaps<passes.Of, sgemm # dgemm, passes.Count, Gfx940Insts>;
}
foreach passes = xdl_passes in {
  defvar on_gfx950 = !if(!eq(passes.Count, 2), 0, 1);
  defm cdna3_busy#passes.Count : Busy<passes.Of, !add(passes.Count, 3), Cdna3>;
  defm gfx950_busy#passes.Count : Busy<passes.Of, !add(passes.Count, 3, on_gfx950), Gfx950Insts>;
  def : SumOverlaps<passes.Of, [Matrix], !add(passes.Count, 1), Cdna3>;
  def : SumOverlaps<passes.Of, xdl, !add(passes.Count, 2), Gfx950Insts>;
  def : SumOverlaps<passes.Of, sgemm # dgemm, !add(passes.Count, 1, on_gfx950), Gfx950Insts>;
  def : SumOverwritten<passes, Gfx940Insts>;
}
def : WaitStates<ResultOf<[Sgemm4x4, Xdl4x4]>, SumOf<[Matrix]>, 2, [Gfx940Insts], identical>;

//===-- Doubles -------------------------------------------------------------===//

def : WaitStates<Party<dgemm>, Party<[DoubleFma]>, 2, [Gfx90aInsts]>;

defm dgemm4x4_busy : Busy<[Dgemm4x4], 6, Gfx90aInsts>;
def : WaitStates<ResultOf<[Dgemm4x4]>, Reading<memory_units # [Exports], lane_registers>, 9, [Gfx90aInsts]>;
def : WaitStates<ResultOf<[Dgemm4x4]>, SumOf<[Dgemm4x4]>, 4, [Gfx90aInsts], identical>;
def : SumOverlaps<[Dgemm4x4], dgemm, 4, Cdna2>;
def : SumOverlaps<[Dgemm4x4], sgemm # dgemm, 4, Gfx940Insts>;

defm dgemm16x16_busy : Busy<[Dgemm16x16], 11, Gfx90aInsts>;
def : WaitStates<ResultOf<[Dgemm16x16]>, Reading<memory_units # [Exports], lane_registers>, 18, [Gfx90aInsts]>;
def : WaitStates<ResultOf<[Dgemm16x16]>, Reading<[PlainValu], lane_registers>, 19, [Gfx950Insts]>;
def : WaitStates<ResultOf<[Dgemm16x16]>, factor_reader, 19, [Gfx950Insts]>;
def : SumOverlaps<[Dgemm16x16], dgemm, 9, Cdna2>;
def : SumOverlaps<[Dgemm16x16], sgemm # dgemm, 9, Cdna3>;
def : SumOverlaps<[Dgemm16x16], sgemm # dgemm, 17, Gfx950Insts>;
