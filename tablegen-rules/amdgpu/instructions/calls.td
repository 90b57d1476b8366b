// Calls, and the jumps that replace one function with another.

defvar calls = [Variadic, SideEffects, Convergent, MayLoad, MayStore];
def G_SI_CALL : Generic<(outs Free:$link), (ins T0:$callee, Free:$symbol), calls>;
def SI_CALL : Machine<(outs sreg_64:$link), (ins sreg_64:$callee, Free:$symbol), calls>;
foreach end = ["UP", "DOWN"] in
  def ADJCALLSTACK#end : Salu<(outs), (ins Imm:$bytes, Imm:$popped), [SCC], properties = [SideEffects]>;

class TailCall<dag inputs> : Machine<(outs), inputs, calls # [Terminator, Barrier]>;
def SI_TCRETURN : TailCall<(ins ccr_sgpr_64:$callee, Free:$symbol, Imm:$shift)>;
def SI_TCRETURN_GFX : TailCall<(ins gfx_ccr_sgpr_64:$callee, Free:$symbol, Imm:$shift)>;
def SI_TCRETURN_GFX_WholeWave : TailCall<(ins LaneMask:$mask, gfx_ccr_sgpr_64:$callee, Free:$symbol, Imm:$shift)>;
foreach width = ["32", "64"] in {
  defvar mask = !cast<RegisterClass>("sreg_"#width);
  defvar chain = (ins sgpr_64:$callee, Free:$symbol, Imm:$shift, mask:$lanes);
  def SI_CS_CHAIN_TC_W#width : TailCall<chain>;
  def SI_CS_CHAIN_TC_W#width#_DVGPR
      : TailCall<!con(chain, (ins sreg_32:$vgprs, mask:$fallback_lanes, sgpr_64:$fallback))>;
}
