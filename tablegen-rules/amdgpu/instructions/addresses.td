// What makes or examines a pointer.

def SRC_SHARED_BASE : Register<"src_shared_base">;
def SRC_PRIVATE_BASE : Register<"src_private_base">;
def SGPR_NULL : Register<"sgpr_null">;

def SI_PC_ADD_REL_OFFSET : Salu<(outs sreg_64:$sdst), (ins Imm:$low, Imm:$high), [SCC]>;

def amdgcn_groupstaticsize : Intrinsic<(outs s32:$dst), (ins)>;
def amdgcn_addrspacecast_nonnull : Intrinsic<(outs T0:$dst), (ins T1:$a)>;
let Needs = [FlatAddressSpace] in {
  def amdgcn_is_shared : Intrinsic<(outs s1:$dst), (ins p0:$a)>;
  def amdgcn_is_private : Intrinsic<(outs s1:$dst), (ins p0:$a)>;
}

// The value of the symbol that the metadata node $name names.
def amdgcn_reloc_constant : Intrinsic<(outs s32:$dst), (ins Free:$name)>;
