// Calls, and the jumps that replace one function with another.

defvar calls = [Variadic, SideEffects, Convergent, MayLoad, MayStore];
def G_SI_CALL : Generic<(outs Free:$link), (ins T0:$callee, Free:$symbol), calls # [Call]>;
def SI_CALL : Machine<(outs sreg_64:$link), (ins sreg_64:$callee, Free:$symbol), calls # [Call]>;
foreach end = ["UP", "DOWN"] in
  def ADJCALLSTACK#end : Salu<(outs), (ins Imm:$bytes, Imm:$popped), [SCC], properties = [SideEffects]>;

class TailCall<dag inputs> : Machine<(outs), inputs, calls # [Terminator, Barrier, JumpsToCallee]>;
def SI_TCRETURN : TailCall<(ins ccr_sgpr_64:$callee, Free:$symbol, Imm:$shift)>;
def SI_TCRETURN_GFX : TailCall<(ins gfx_ccr_sgpr_64:$callee, Free:$symbol, Imm:$shift)>;
def SI_TCRETURN_GFX_WholeWave : TailCall<(ins LaneMask:$lanes, gfx_ccr_sgpr_64:$callee, Free:$symbol, Imm:$shift)>;
foreach width = ["32", "64"] in {
  defvar mask = !cast<RegisterClass>("sreg_"#width);
  defvar chain = (ins sgpr_64:$callee, Free:$symbol, Imm:$shift, mask:$lanes);
  def SI_CS_CHAIN_TC_W#width : TailCall<chain>;
  def SI_CS_CHAIN_TC_W#width#_DVGPR
      : TailCall<!con(chain, (ins sreg_32:$vgprs, mask:$fallback_lanes, sgpr_64:$fallback))>;
}

// A whole-wave function runs with all lanes on, and is told which ones its caller had.
def G_AMDGPU_WHOLE_WAVE_FUNC_SETUP : Generic<(outs Bool0:$dst), (ins), [SideEffects, Convergent, Divergent]>;
def G_AMDGPU_WHOLE_WAVE_FUNC_RETURN : Generic<(outs), (ins Bool0:$lanes), leaves>;
def SI_WHOLE_WAVE_FUNC_SETUP : Salu<(outs LaneMask:$sdst), (ins), [EXEC], [EXEC], [SideEffects, Convergent, Divergent]>;
def SI_WHOLE_WAVE_FUNC_RETURN : Machine<(outs), (ins LaneMask:$lanes), leaves>;

def returnaddress : Intrinsic<(outs T0:$dst), (ins Imm:$depth)>;
def return_address : Register<"sgpr30_sgpr31">;

def amdgcn_endpgm : Intrinsic<(outs), (ins), [SideEffects, Convergent]>;
def amdgcn_unreachable : Intrinsic<(outs), (ins), [SideEffects, Convergent]>;
def S_TRAP : Machine<(outs), (ins Imm:$id), [SideEffects, Variadic]>;
// llc turns these two into blocks of their own after selection.
def ENDPGM_TRAP : Machine<(outs), (ins), [SideEffects]>;
def SIMULATED_TRAP : Machine<(outs), (ins), [SideEffects]>;
