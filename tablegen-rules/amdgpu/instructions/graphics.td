// Exports, and the interpolation of a pixel shader's inputs.

//===-- Exports -------------------------------------------------------------===//

class Export<list<Register> reads, list<Condition> needs>
    : Machine<(outs),
              (ins Imm:$tgt, vgpr_32:$src0, vgpr_32:$src1, vgpr_32:$src2, vgpr_32:$src3, Imm:$vm, Imm:$compr, Imm:$en),
              [MayStore]> {
  let Reads = reads;
  let Needs = needs;
}
foreach last = ["", "_DONE"] in {
  def EXP#last : Export<[EXEC], [Not<Gfx90aInsts>]>;
  def EXP_ROW#last : Export<[EXEC, M0], [Gfx11Up]>;
}

defvar four_channels = (ins Imm:$target, Imm:$enabled, s32:$a, s32:$b, s32:$c, s32:$d, Imm:$done);
def amdgcn_exp : Intrinsic<(outs), !con(four_channels, (ins Imm:$valid)), [MayStore]>;
def amdgcn_exp_row : Intrinsic<(outs), !con(four_channels, (ins s32:$m0)), [MayStore]>;
def amdgcn_exp_compr
    : Intrinsic<(outs), (ins Imm:$target, Imm:$enabled, Size<32>:$a, Size<32>:$b, Imm:$done, Imm:$valid), [MayStore]>;

//===-- Reading parameters from the LDS, at the address in m0 ---------------===//

def InterpolatesFromLds : Named<"a GPU before gfx11 that draws", [BeforeGfx11, Not<Gfx90aInsts>]>;

class Vintrp<dag before, dag after = (ins), list<Condition> needs = []>
    : Machine<(outs vgpr_32:$vdst), !con(before, (ins Imm:$attr, Imm:$attrchan), after), [Divergent]> {
  let Reads = [MODE, M0, EXEC];
  let Needs = !listconcat([InterpolatesFromLds], needs);
}
def V_INTERP_MOV_F32 : Vintrp<(ins Imm:$vsrc)>;
def V_INTERP_P1_F32 : Vintrp<(ins vgpr_32:$vsrc), (ins), [Not<SixteenLdsBanks>]>;
def V_INTERP_P1_F32_16bank : Vintrp<(ins vgpr_32:$vsrc), (ins), [SixteenLdsBanks]>;
def V_INTERP_P2_F32 : Vintrp<(ins vgpr_32:$vdst_in, vgpr_32:$vsrc)>;
def V_INTERP_P1LL_F16
    : Vintrp<Source<vgpr_32, 0>.Operands, (ins Imm:$high, Opt:$clamp, Opt:$omod), [Gfx8Up, Not<SixteenLdsBanks>]>;
def V_INTERP_P1LV_F16
    : Vintrp<Source<vgpr_32, 0>.Operands, !con(Source<vgpr_32, 2>.Operands, (ins Imm:$high, Opt:$clamp, Opt:$omod)),
             [Gfx8Up]>;
def V_INTERP_P2_F16
    : Vintrp<Source<vgpr_32, 0>.Operands, !con(Source<vgpr_32, 2>.Operands, (ins Imm:$high, Opt:$clamp)), [Gfx8Up]>;

class LdsRead<dag inputs, list<Condition> needs> : Machine<(outs vgpr_32:$vdst), inputs, [MayLoad, Divergent]> {
  let Reads = [M0, EXEC];
  let Needs = needs;
}
def LDS_PARAM_LOAD : LdsRead<(ins Imm:$attr, Imm:$attrchan, Opt:$waitvdst), [Gfx11Up, BeforeGfx12]>;
def LDS_DIRECT_LOAD : LdsRead<(ins Opt:$waitvdst), [Gfx11Up, BeforeGfx12]>;
def DS_PARAM_LOAD : LdsRead<(ins Imm:$attr, Imm:$attrchan, Opt:$waitvdst, Optional<1>:$waitvsrc), [Gfx12Up]>;
def DS_DIRECT_LOAD : LdsRead<(ins Opt:$waitvdst, Optional<1>:$waitvsrc), [Gfx12Up]>;

class ParameterRead<Type result, dag before, dag after = (ins)>
    : Intrinsic<(outs result:$dst), !con(before, (ins Imm:$channel, Imm:$attribute), after, (ins s32:$m0)),
                [Divergent]>;
defset list<Opcode> parameter_reads = {
  def amdgcn_interp_mov : ParameterRead<s32, (ins Free:$vertex)>;
  def amdgcn_interp_p1 : ParameterRead<s32, (ins s32:$i)>;
  def amdgcn_interp_p2 : ParameterRead<s32, (ins s32:$partial, s32:$j)>;
  def amdgcn_interp_p1_f16 : ParameterRead<s32, (ins s32:$i), (ins Imm:$high)>;
  def amdgcn_interp_p2_f16 : ParameterRead<s16, (ins s32:$partial, s32:$j), (ins Imm:$high)>;
  def amdgcn_lds_param_load : ParameterRead<s32, (ins)>;
  def amdgcn_lds_direct_load : Intrinsic<(outs Size<32>:$dst), (ins s32:$m0), [MayLoad, Divergent]>;
}

//===-- Interpolating parameters that the lanes of a quad hold --------------===//

class Vinterp<RegisterClass dst, list<RegisterClass> sources, dag op_sel, list<Register> mode, Condition needs>
    : Machine<(outs dst:$vdst),
              !con(WithModifiers<sources>.Operands, (ins Opt:$clamp), op_sel, (ins Optional<7>:$waitexp)),
              [Divergent]> {
  let Reads = !listconcat([M0, EXEC], mode);
  let Needs = [needs];
}
defvar three_vgprs = [vgpr_32, vgpr_32, vgpr_32];
foreach step = ["P10", "P2"] in
  def V_INTERP_#step#_F32_inreg : Vinterp<vgpr_32, three_vgprs, (ins), [MODE], Gfx11Up>;
foreach rounding = ["", "_RTZ"] in {
  defvar mode = !if(!empty(rounding), [MODE], []<Register>);
  defvar name = rounding#"_F16_F32_inreg";
  foreach step = ["P10", "P2"] in
    def V_INTERP_#step#name#_fake16 : Vinterp<vgpr_32, three_vgprs, (ins Opt:$op_sel), mode, Fake16>;
  def V_INTERP_P10#name#_t16 : Vinterp<vgpr_32, [vgpr_16, vgpr_32, vgpr_16], (ins Opt:$op_sel), mode, True16>;
  def V_INTERP_P2#name#_t16 : Vinterp<vgpr_16, [vgpr_16, vgpr_32, vgpr_32], (ins Opt:$op_sel), mode, True16>;
}

class RegisterInterpolation<Type result, dag more = (ins)>
    : Intrinsic<(outs result:$dst), !con((ins s32:$parameter, s32:$weight, s32:$start), more), [Divergent]>;
defset list<Opcode> register_interpolations = {
  foreach step = ["p10", "p2"] in
    def amdgcn_interp_inreg_#step : RegisterInterpolation<s32>;
  foreach name = ["inreg_p10", "p10_rtz"] in
    def amdgcn_interp_#name#_f16 : RegisterInterpolation<s32, (ins Imm:$high)>;
  foreach name = ["inreg_p2", "p2_rtz"] in
    def amdgcn_interp_#name#_f16 : RegisterInterpolation<s16, (ins Imm:$high)>;
}
