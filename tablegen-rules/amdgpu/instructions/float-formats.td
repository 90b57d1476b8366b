// The shapes of float instructions. A name without `_e64` stands for whichever form the GPU has.

// How an instruction takes part in the float environment.
class Environment<list<Register> reads, list<Property> properties> {
  list<Register> Reads = reads;
  list<Property> Properties = properties;
}
def raising : Environment<[MODE, EXEC], [RaisesExceptions]>;
def no_traps : Environment<[MODE, EXEC], []>;
def modeless : Environment<[EXEC], []>;

defvar clamp_omod = (ins Opt:$clamp, Opt:$omod);
defvar clamp_omod_op_sel = (ins Opt:$clamp, Opt:$omod, Opt:$op_sel);

class FloatValu<dag results, dag inputs, list<Condition> needs = [], Environment environment = raising>
    : Valu<results, inputs, environment.Properties> {
  let Reads = environment.Reads;
  let Needs = needs;
}
class FloatVop<RegisterClass dst, list<RegisterClass> sources, list<Condition> needs = [],
               Environment environment = raising, dag more = clamp_omod>
    : FloatValu<(outs dst:$vdst), !con(WithModifiers<sources>.Operands, more), needs, environment>;

multiclass OneForm<RegisterClass dst, list<RegisterClass> sources, list<Condition> needs = [],
                   Environment environment = raising, dag more = clamp_omod> {
  def _e64 : FloatVop<dst, sources, needs, environment, more>;
  def "" : OneOf<[!cast<Opcode>(NAME#"_e64")]>;
}
multiclass Single<int count, list<Condition> needs = [], Environment environment = raising> {
  defm "" : OneForm<vgpr_32, !listsplat(vs_32, count), needs, environment>;
}
multiclass Double<int count, list<Condition> needs = [], Environment environment = raising> {
  defm "" : OneForm<vreg_64, !listsplat(vs_64, count), needs, environment>;
}

class WholeRegister<RegisterClass half> {
  RegisterClass Class = !cond(!eq(half, vs_16) : vs_32, !eq(half, vgpr_16) : vgpr_32, true : half);
}

// The three forms of an instruction on halves, from its classes under `real-true16`.
multiclass ThreeForms<RegisterClass dst, list<RegisterClass> sources, list<Condition> needs = [Has16BitInsts],
                      Environment environment = raising, dag more = clamp_omod, dag more_true16 = clamp_omod_op_sel> {
  defvar whole_dst = WholeRegister<dst>.Class;
  defvar whole_sources = !foreach(source, sources, WholeRegister<source>.Class);
  let Also = !if(!eq(sources[0], vs_16), [Inputs16], []<Property>) in
  def _e64 : FloatVop<whole_dst, whole_sources, !listconcat(needs, [BeforeGfx11]), environment, more>;
  def _fake16_e64 : FloatVop<whole_dst, whole_sources, !listconcat(needs, [Fake16]), environment, more>;
  def _t16_e64 : FloatVop<dst, sources, !listconcat(needs, [True16]), environment, more_true16>;
  def "" : OneOf<!foreach(form, ["_e64", "_fake16_e64", "_t16_e64"], !cast<Opcode>(NAME#form))>;
}
multiclass Half<int count> {
  defm "" : ThreeForms<vgpr_16, !listsplat(vs_16, count)>;
}
// One that has `op_sel` in every form.
multiclass SelectingHalf<int count, list<Condition> needs, Environment environment = raising> {
  defm "" : ThreeForms<vgpr_16, !listsplat(vs_16, count), needs, environment, clamp_omod_op_sel>;
}
// One that came with gfx11 or later.
multiclass LateHalf<int count, list<Condition> needs, Environment environment = raising> {
  def _fake16_e64
      : FloatVop<vgpr_32, !listsplat(vs_32, count), !listconcat(needs, [Fake16]), environment, clamp_omod_op_sel>;
  def _t16_e64
      : FloatVop<vgpr_16, !listsplat(vs_16, count), !listconcat(needs, [True16]), environment, clamp_omod_op_sel>;
  def "" : OneOf<!foreach(form, ["_fake16_e64", "_t16_e64"], !cast<Opcode>(NAME#form))>;
}

class PackedFloat<RegisterClass dst, RegisterClass source, int count, list<Condition> needs,
                  Environment environment = raising>
    : FloatVop<dst, !listsplat(source, count), needs, environment,
               (ins Opt:$clamp, Opt:$op_sel, Opt:$op_sel_hi, Opt:$neg_lo, Opt:$neg_hi)>;

class ScalarFloat<dag results, dag inputs, list<Property> properties = [RaisesExceptions], list<Register> writes = []>
    : Salu<results, inputs, writes, [MODE], properties> {
  let Needs = [SaluFloat];
}
class ScalarFloat1<list<Property> properties = [RaisesExceptions]>
    : ScalarFloat<(outs sreg_32:$sdst), (ins sreg_32:$src0), properties>;
class ScalarFloat2 : ScalarFloat<(outs sreg_32:$sdst), (ins sreg_32:$src0, sreg_32:$src1)>;

// The instruction "V_<stem>_F<bits>", and the same on the scalar unit.
class VectorOp<string stem, Type type> { Opcode Op = !cast<Opcode>("V_"#stem#"_F"#type.Bits); }
class ScalarOp<string stem, Type type> { Opcode Op = !cast<Opcode>("S_"#stem#"_F"#type.Bits); }

// The suffix of the compare instructions for each condition.
class FloatTest<Comparison test, string suffix> {
  Comparison Test = test;
  string Suffix = suffix;
}
defvar float_tests = [
  FloatTest<float_olt, "LT">, FloatTest<float_ogt, "GT">, FloatTest<float_oeq, "EQ">, FloatTest<float_ole, "LE">,
  FloatTest<float_oge, "GE">, FloatTest<float_one, "LG">, FloatTest<float_ord, "O">, FloatTest<float_uno, "U">,
  FloatTest<float_ult, "NGE">, FloatTest<float_ugt, "NLE">, FloatTest<float_ueq, "NLG">, FloatTest<float_ule, "NGT">,
  FloatTest<float_uge, "NLT">, FloatTest<float_une, "NEQ">,
];
