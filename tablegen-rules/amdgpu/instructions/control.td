// Branches, returns, and the pseudos of structured control flow.

def S_BRANCH : Machine<(outs), (ins Imm:$target), [Terminator, Barrier]>;
class BranchOn<Register reg, list<Property> properties = []>
    : Salu<(outs), (ins Imm:$target), [], [reg], !listconcat([Terminator], properties)>;
def S_CBRANCH_SCC0 : BranchOn<SCC>;
def S_CBRANCH_SCC1 : BranchOn<SCC>;
def S_CBRANCH_VCCZ : BranchOn<VCC>;
def S_CBRANCH_VCCNZ : BranchOn<VCC>;
def S_CBRANCH_EXECZ : BranchOn<EXEC>;
def S_CBRANCH_EXECNZ : BranchOn<EXEC>;
def SI_WATERFALL_LOOP : BranchOn<EXEC, [DivergentBranch]>;

defvar leaves = [Terminator, Barrier, Variadic];
def S_ENDPGM : Machine<(outs), (ins Imm:$code), leaves>;
def SI_RETURN : Machine<(outs), (ins), leaves>;
def SI_RETURN_TO_EPILOG : Machine<(outs), (ins), leaves>;
def S_SETPC_B64 : Machine<(outs), (ins sreg_64:$address), leaves>;
def S_SETPC_B64_return : Machine<(outs), (ins sreg_64:$address), leaves>;
def S_NOP : Machine<(outs), (ins Imm:$count), [SideEffects]>;

class MasksExec<dag results, dag inputs, list<Property> properties>
    : Salu<results, inputs, [EXEC, SCC], [EXEC], !listconcat([ChangesExec, SideEffects], properties)>;
def SI_IF : MasksExec<(outs LaneMask:$saved), (ins LaneMask:$condition, Imm:$target), [Terminator, DivergentBranch]>;
def SI_ELSE : MasksExec<(outs LaneMask:$saved), (ins LaneMask:$mask, Imm:$target), [Terminator, DivergentBranch]>;
def SI_LOOP : MasksExec<(outs), (ins LaneMask:$mask, Imm:$target), [Terminator, DivergentBranch]>;
def SI_END_CF : MasksExec<(outs), (ins LaneMask:$mask), []>;
def SI_IF_BREAK : Salu<(outs LaneMask:$saved), (ins LaneMask:$condition, LaneMask:$mask), [SCC], [], [ChangesExec]>;

defvar structures = [ChangesExec, SideEffects];
def amdgcn_if : Intrinsic<(outs s1:$dst, T0:$saved), (ins s1:$condition), structures # [Divergent]>;
def amdgcn_else : Intrinsic<(outs s1:$dst, T0:$saved), (ins T1:$mask), structures # [Divergent]>;
def amdgcn_loop : Intrinsic<(outs s1:$dst), (ins T0:$mask), structures # [Divergent]>;
def amdgcn_if_break : Intrinsic<(outs T0:$saved), (ins s1:$condition, T0:$mask), [ChangesExec, AlwaysUniform]>;
def amdgcn_end_cf : Intrinsic<(outs), (ins T0:$mask), structures>;

foreach axis = ["x", "y", "z"] in {
  def amdgcn_workitem_id_#axis : Intrinsic<(outs s32:$dst), (ins), [Divergent]>;
  def amdgcn_workgroup_id_#axis : Intrinsic<(outs s32:$dst), (ins)>;
}
foreach name = ["kernarg_segment", "implicitarg", "dispatch", "queue", "implicit_buffer"] in
  def amdgcn_#name#_ptr : Intrinsic<(outs T0:$dst), (ins)>;
def amdgcn_dispatch_id : Intrinsic<(outs s64:$dst), (ins)>;
def amdgcn_lds_kernel_id : Intrinsic<(outs s32:$dst), (ins)>;
