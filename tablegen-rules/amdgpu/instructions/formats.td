// The shapes that ALU instructions share.

class Salu<dag results, dag inputs, list<Register> writes = [], list<Register> reads = [], list<Property> properties = []>
    : Machine<results, inputs, properties> {
  let Writes = writes;
  let Reads = reads;
}
class Sop1<RegisterClass dst, RegisterClass src, list<Register> writes = []> : Salu<(outs dst:$sdst), (ins src:$src0), writes>;
class Sop2<RegisterClass dst, RegisterClass a, RegisterClass b, list<Register> writes = [], list<Register> reads = []>
    : Salu<(outs dst:$sdst), (ins a:$src0, b:$src1), writes, reads>;
class Sopc<RegisterClass src> : Salu<(outs), (ins src:$src0, src:$src1), [SCC], [], [SetsCondition]>;

class Valu<dag results, dag inputs, list<Property> properties = []>
    : Machine<results, inputs, !listconcat([VectorAlu], properties)> {
  let Reads = [EXEC];
}
// Without modifiers; `more` lists the operands that follow the sources, such as (ins Opt:$clamp).
class Vop1<RegisterClass dst, RegisterClass src, dag more = (ins)> : Valu<(outs dst:$vdst), !con((ins src:$src0), more)>;
class Vop2<RegisterClass dst, RegisterClass a, RegisterClass b, dag more = (ins)>
    : Valu<(outs dst:$vdst), !con((ins a:$src0, b:$src1), more)>;
class Vop3<RegisterClass dst, RegisterClass a, RegisterClass b, RegisterClass c, dag more = (ins)>
    : Valu<(outs dst:$vdst), !con((ins a:$src0, b:$src1, c:$src2), more)>;

// Each source after its modifiers.
class Source<RegisterClass from, int index> {
  list<Role> Roles = [Opt, from];
  dag Operands = !dag(ins, Roles, ["src"#index#"_modifiers", "src"#index]);
}
class WithModifiers<list<RegisterClass> sources> {
  dag Operands = !foldl((ins), !range(sources), all, index, !con(all, Source<sources[index], index>.Operands));
}
class VopModifiers<RegisterClass dst, list<RegisterClass> sources, dag more = (ins), list<Property> properties = []>
    : Valu<(outs dst:$vdst), !con(WithModifiers<sources>.Operands, more), properties>;

// The bits of a source's modifiers.
def mod_neg : Constant<1>;
def mod_abs : Constant<2>;
// In a packed instruction: negate the high half; take the low result from the high half; the high result likewise.
def mod_neg_hi : Constant<2>;
def mod_op_sel : Constant<4>;
def mod_op_sel_hi : Constant<8>;
