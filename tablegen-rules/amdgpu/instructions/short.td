// Scalar instructions with a constant of 16 bits in their one dword, and the mark of a clause.

def S_MOVK_I32 : Salu<(outs sreg_32:$sdst), (ins Imm:$simm16)>;
def S_ADDK_I32 : Salu<(outs sreg_32:$sdst), (ins sreg_32:$sdst_in, Imm:$simm16), [SCC]>;
def S_MULK_I32 : Salu<(outs sreg_32:$sdst), (ins sreg_32:$sdst_in, Imm:$simm16)>;
let Needs = [BeforeGfx12] in
foreach test = ["EQ", "LG", "LT", "GT", "LE", "GE"] in
  foreach type = ["I32", "U32"] in
    def S_CMPK_#test#_#type : Salu<(outs), (ins sreg_32:$sdst, Imm:$simm16), [SCC], [], [SetsCondition]>;

// No other wave gets between the next $simm16 + 1 instructions.
let Needs = [Gfx10Up] in
def S_CLAUSE : Salu<(outs), (ins Imm:$simm16), [], [], [SideEffects]>;
