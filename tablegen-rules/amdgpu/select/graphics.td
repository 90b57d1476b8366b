// Exports and interpolation.

class WithM0<dag instruction> { dag Dag = (do (set M0, (COPY $m0)), instruction); }

//===-- Exports -------------------------------------------------------------===//

foreach last = ["", "_DONE"] in {
  defvar fits = [!if(!empty(last), (equal $done, 0), (no (equal $done, 0)))];
  defvar export = !cast<Opcode>("EXP"#last);
  def select_exp#!tolower(last) : Selects<[amdgcn_exp], [
    Do<[], (export $target, $a, $b, $c, $d, $valid, 0, $enabled), when = fits>,
  ]>;
  def select_exp_row#!tolower(last) : Selects<[amdgcn_exp_row], [
    Do<[], WithM0<(!cast<Opcode>("EXP_ROW"#last) $target, $a, $b, $c, $d, 0, 0, $enabled)>.Dag, when = fits>,
  ]>;
  def select_exp_compr#!tolower(last) : Selects<[amdgcn_exp_compr], [
    Do<[], (do (set $d, (vgpr_32 (IMPLICIT_DEF))),
              (export $target, $a, $b, (vgpr_32 (IMPLICIT_DEF)), $d, $valid, 1, $enabled)),
       [BeforeGfx11], fits>,
  ]>;
}

//===-- Reading parameters --------------------------------------------------===//

class SelectRead<Opcode intrinsic, list<dag> choices>
    : Selects<[intrinsic], !foreach(each, choices, Do<[], WithM0<each>.Dag>)>;

// The number that V_INTERP_MOV_F32 takes for the parameter at the first vertex.
def first_vertex : Constant<2>;

def select_interp_mov : Selects<[amdgcn_interp_mov], [
  Do<[], WithM0<(V_INTERP_MOV_F32 $number, $attribute, $channel)>.Dag, when = [(matches $vertex, (imm $number))]>,
]>;
def select_interp_p1 : SelectRead<amdgcn_interp_p1, [
  (V_INTERP_P1_F32 $i, $attribute, $channel),
  (V_INTERP_P1_F32_16bank $i, $attribute, $channel),
]>;
def select_interp_p2 : SelectRead<amdgcn_interp_p2, [(V_INTERP_P2_F32 $partial, $j, $attribute, $channel)]>;
// With 16 banks, one instruction cannot read both of the parameters.
def select_interp_p1_f16 : SelectRead<amdgcn_interp_p1_f16, [
  (V_INTERP_P1LL_F16 $i, $attribute, $channel, $high),
  (V_INTERP_P1LV_F16 $i, $attribute, $channel, (V_INTERP_MOV_F32 first_vertex, $attribute, $channel), $high),
]>;
def select_interp_p2_f16
    : SelectRead<amdgcn_interp_p2_f16, [(V_INTERP_P2_F16 $j, $attribute, $channel, $partial, $high)]>;
def select_param_load
    : SelectRead<amdgcn_lds_param_load, [(LDS_PARAM_LOAD $attribute, $channel), (DS_PARAM_LOAD $attribute, $channel)]>;
def select_direct_load : SelectRead<amdgcn_lds_direct_load, [(LDS_DIRECT_LOAD), (DS_DIRECT_LOAD)]>;

//===-- Interpolating in registers ------------------------------------------===//

// These instructions can negate a source, but cannot take its absolute value.
def MaybeNegated : Fragment<[Case<(G_FNEG $x), (yield mod_neg, $x)>, Case<(is $x), (yield 0, $x)>]>;

foreach step = ["P10", "P2"] in
  def select_interp_inreg_#!tolower(step) : Select<
    (!cast<Opcode>("amdgcn_interp_inreg_"#!tolower(step)) (MaybeNegated $m, $a), (MaybeNegated $n, $b),
       (MaybeNegated $o, $c)),
    (!cast<Opcode>("V_INTERP_"#step#"_F32_inreg") $m, $a, $n, $b, $o, $c)>;

// $high picks the half of the parameter, and in the first step that of the start too.
def half_by_op_sel : Macro<(ins $high), (times (bit_and $high, 1), mod_op_sel)>;
foreach names = [["inreg_p10", "P10"], ["p10_rtz", "P10_RTZ"], ["inreg_p2", "P2"], ["p2_rtz", "P2_RTZ"]] in {
  defvar is_first = !ne(!find(names[1], "P10"), -1);
  defvar whole = !cast<Opcode>("V_INTERP_"#names[1]#"_F16_F32_inreg_fake16");
  defvar halves = !cast<Opcode>("V_INTERP_"#names[1]#"_F16_F32_inreg_t16");
  defvar weight = (matches $weight, (MaybeNegated $sign, $by));
  def select_interp_#names[0]#_f16 : Selects<[!cast<Opcode>("amdgcn_interp_"#names[0]#"_f16")], [
    Do<[],
       (whole (half_by_op_sel $high), $parameter, $sign, $by, !if(is_first, (half_by_op_sel $high), (is 0)), $start),
       when = [weight]>,
    Do<[], (halves 0, (vgpr_16 (COPY (lo16 $parameter))), $sign, $by, 0,
              !if(is_first, (vgpr_16 (COPY (lo16 $start))), (is $start))),
       when = [(equal $high, 0), weight]>,
    Do<[], (halves 0, (vgpr_16 (COPY (hi16 $parameter))), $sign, $by, 0,
              !if(is_first, (vgpr_16 (COPY (hi16 $start))), (is $start))),
       when = [weight]>,
  ]>;
}
