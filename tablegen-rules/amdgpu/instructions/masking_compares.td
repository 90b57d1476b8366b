// The compares that write exec. Where they have no other result, they spare the scalar unit a wait for the vector unit.

// The one that leaves the lanes active for which a compare holds; and for which it fails.
def keeping_form : Relation<16>;
def dropping_form : Relation<17>;

class MaskingCompare<dag inputs, list<Register> reads, list<Property> properties> : Valu<(outs), inputs, properties> {
  let Writes = [EXEC];
  let Reads = reads;
  let Needs = [Gfx103Up];
}

defvar opposite_integer_tests = [["EQ", "NE"], ["LT", "GE"], ["GT", "LE"]];
defvar opposite_float_tests = [["EQ", "NEQ"], ["LG", "NLG"], ["O", "U"],
                               ["LT", "NLT"], ["GT", "NGT"], ["LE", "NLE"], ["GE", "NGE"]];

foreach width = ["32", "64"] in {
  defvar source = !cast<RegisterClass>("vs_"#width);
  foreach sign = ["I", "U"] in
    foreach tests = opposite_integer_tests in foreach test = tests in
      def V_CMPX_#test#_#sign#width#_nosdst_e64 : MaskingCompare<(ins source:$src0, source:$src1), [EXEC], []>;
  foreach tests = opposite_float_tests in foreach test = tests in
    def V_CMPX_#test#_F#width#_nosdst_e64
        : MaskingCompare<!con(WithModifiers<[source, source]>.Operands, (ins Opt:$clamp)), [MODE, EXEC],
                         [Float, RaisesExceptions]>;
}

foreach type = ["I32", "U32", "I64", "U64", "F32", "F64"] in
  foreach tests = !if(!eq(!substr(type, 0, 1), "F"), opposite_float_tests, opposite_integer_tests) in
    foreach side = [0, 1] in {
      defvar compare = !cast<Opcode>("V_CMP_"#tests[side]#"_"#type#"_e64");
      def : OtherForm<keeping_form, compare, !cast<Opcode>("V_CMPX_"#tests[side]#"_"#type#"_nosdst_e64")>;
      def : OtherForm<dropping_form, compare, !cast<Opcode>("V_CMPX_"#tests[!sub(1, side)]#"_"#type#"_nosdst_e64")>;
    }
