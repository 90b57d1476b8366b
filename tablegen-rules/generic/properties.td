// What the engine needs to know of an instruction.

// Its last input, or its last result, may repeat.
def Variadic : Property;
def VariadicResults : Property;
// Patterns also match with its first two inputs exchanged.
def Commutative : Property;

def MayLoad : Property;
def MayStore : Property;
def Atomic : Property;
def SideEffects : Property;
// Its side effects order accesses, but write nothing that a load could see.
def WritesNoMemory : Property;
// It gives the same value anywhere, so cheaply that no register need keep that for long.
def Rematerializable : Property;
// It depends on which lanes are active, so it stays in its block.
def Convergent : Property;
// It takes fast-math flags.
def Float : Property;
def RaisesExceptions : Property;

def Terminator : Property;
// Control never falls through it.
def Barrier : Property;
// Patterns see a constant in its result, if its inputs are constants.
def MayBeConstant : Property;
def Phi : Property;
// Its operands keep nothing alive.
def Debug : Property;
// Its first input names an intrinsic.
def CallsIntrinsic : Property;

// It calls a function, which returns to it.
def Call : Property;
// It jumps to a function, which returns to this one's caller.
def JumpsToCallee : Property;

// llc prints its last input without a type.
def HidesLastType : Property;

// For the verifier: all its types have the same number of elements; its result's are wider; narrower.
def Lanewise : Property;
def Widens : Property;
def Narrows : Property;

// Its results may differ between lanes, whatever its inputs.
def Divergent : Property;
// Its results are the same in all lanes, whatever its inputs.
def AlwaysUniform : Property;
// Lanes may leave its block by different edges, whatever its inputs.
def DivergentBranch : Property;
// Its operands named $mask and $saved hold values of exec.
def ChangesExec : Property;

// The scc that it writes is its purpose, and so is not marked dead.
def SetsCondition : Property;
// Its scalar inputs and literals share the constant bus.
def VectorAlu : Property;
// The bus carries one value for it on every GPU.
def OneScalarInput : Property;
// It has room for a literal on every GPU.
def TakesLiteral : Property;
// Its inputs that take no SGPR still take an inline constant.
def TakesInline : Property;
// Its inline constants are 16 bits wide.
def Inputs16 : Property;

// Its $src2 is tied to its first result. So is any input named $old, $vdst_in, $vdata_in or $sdst_in, and $x to $x_out.
def Accumulates : Property;
// Its first result shares no register with an input that is not tied to it.
def EarlyClobber : Property;
