// Branches, returns, and the pseudos of structured control flow.

def S_BRANCH : Machine<(outs), (ins Imm:$target), [Terminator, Barrier]>;
class BranchOn<Register reg, list<Property> properties = []>
    : Salu<(outs), (ins Imm:$target), [], [reg], !listconcat([Terminator], properties)>;
// The two variants of a branch are each other's opposite.
def S_CBRANCH_SCC0 : BranchOn<SCC>, VariantOf<"S_CBRANCH_SCC", 0>;
def S_CBRANCH_SCC1 : BranchOn<SCC>, VariantOf<"S_CBRANCH_SCC", 1>;
def S_CBRANCH_VCCZ : BranchOn<VCC>, VariantOf<"S_CBRANCH_VCC", 0>;
def S_CBRANCH_VCCNZ : BranchOn<VCC>, VariantOf<"S_CBRANCH_VCC", 1>;
def S_CBRANCH_EXECZ : BranchOn<EXEC>, VariantOf<"S_CBRANCH_EXEC", 0>;
def S_CBRANCH_EXECNZ : BranchOn<EXEC>, VariantOf<"S_CBRANCH_EXEC", 1>;
def SI_WATERFALL_LOOP : BranchOn<EXEC, [DivergentBranch]>;

defvar leaves = [Terminator, Barrier, Variadic];
def S_ENDPGM : Machine<(outs), (ins Imm:$code), leaves>;
def SI_RETURN : Machine<(outs), (ins), leaves>;
def SI_RETURN_TO_EPILOG : Machine<(outs), (ins), leaves>;
def S_SETPC_B64 : Machine<(outs), (ins sreg_64:$address), leaves>;
def S_SETPC_B64_return : Machine<(outs), (ins sreg_64:$address), leaves>;
def SI_MASKED_UNREACHABLE : Machine<(outs), (ins), [SideEffects]>;

class MasksExec<dag results, dag inputs, list<Property> properties>
    : Salu<results, inputs, [EXEC, SCC], [EXEC], !listconcat([ChangesExec, SideEffects], properties)>;
def SI_IF : MasksExec<(outs LaneMask:$saved), (ins LaneMask:$condition, Imm:$target), [Terminator, DivergentBranch]>;
def SI_ELSE : MasksExec<(outs LaneMask:$saved), (ins LaneMask:$mask, Imm:$target), [Terminator, DivergentBranch]>;
def SI_LOOP : MasksExec<(outs), (ins LaneMask:$mask, Imm:$target), [Terminator, DivergentBranch]>;
def SI_END_CF : MasksExec<(outs), (ins LaneMask:$mask), []>;
def SI_IF_BREAK : Salu<(outs LaneMask:$saved), (ins LaneMask:$condition, LaneMask:$mask), [SCC], [], [ChangesExec]>;

// The parts of a waterfall loop.
foreach width = ["32", "64"] in {
  defvar mask = !cast<RegisterClass>("sreg_"#width);
  let Needs = !if(!eq(width, "32"), [Gfx10Up], []<Condition>) in
  def S_AND_SAVEEXEC_B#width : MasksExec<(outs mask:$saved), (ins mask:$src0), []>;
  def S_MOV_B#width#_term : Salu<(outs mask:$sdst), (ins mask:$src0), properties = [Terminator]>;
  def S_XOR_B#width#_term : Salu<(outs mask:$sdst), (ins mask:$src0, mask:$src1), [SCC], properties = [Terminator]>;
}
def S_AND_SAVEEXEC_MASK : OneOf<[S_AND_SAVEEXEC_B32, S_AND_SAVEEXEC_B64], [Wave32]>;
def S_MOV_MASK_TERM : OneOf<[S_MOV_B32_term, S_MOV_B64_term], [Wave32]>;
def S_XOR_MASK_TERM : OneOf<[S_XOR_B32_term, S_XOR_B64_term], [Wave32]>;

defvar structures = [ChangesExec, SideEffects];
def amdgcn_if : Intrinsic<(outs s1:$dst, T0:$saved), (ins s1:$condition), structures # [Divergent]>;
def amdgcn_else : Intrinsic<(outs s1:$dst, T0:$saved), (ins T1:$mask), structures # [Divergent]>;
def amdgcn_loop : Intrinsic<(outs s1:$dst), (ins T0:$mask), structures # [Divergent]>;
def amdgcn_if_break : Intrinsic<(outs T0:$saved), (ins s1:$condition, T0:$mask), [ChangesExec, AlwaysUniform]>;
def amdgcn_end_cf : Intrinsic<(outs), (ins T0:$mask), structures>;

foreach axis = ["x", "y", "z"] in {
  def amdgcn_workitem_id_#axis : Intrinsic<(outs s32:$dst), (ins), [Divergent]>;
  def amdgcn_workgroup_id_#axis : Intrinsic<(outs s32:$dst), (ins)>;
  def r600_read_ngroups_#axis : Intrinsic<(outs s32:$dst), (ins)>;
  def r600_read_local_size_#axis : Intrinsic<(outs s32:$dst), (ins)>;
}
foreach name = ["kernarg_segment", "implicitarg", "dispatch", "queue", "implicit_buffer"] in
  def amdgcn_#name#_ptr : Intrinsic<(outs T0:$dst), (ins)>;
def amdgcn_dispatch_id : Intrinsic<(outs s64:$dst), (ins)>;
def amdgcn_lds_kernel_id : Intrinsic<(outs s32:$dst), (ins)>;
