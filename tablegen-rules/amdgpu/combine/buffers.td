// A narrow buffer load can extend the sign itself.

class SignedLoad<string stem, int size, dag address> {
  defvar width = !if(!eq(size, 8), "BYTE", "SHORT");
  Row Fold = Rewrite<(G_SEXT_INREG (once !setdagop(address, !cast<Opcode>(stem#"_U"#width))), size),
                     !setdagop(address, !cast<Opcode>(stem#"_S"#width))>;
}
defvar buffer_address = (ins $rsrc, $vindex, $voffset, $soffset, $offset, $aux, $idxen);

def signed_buffer_load : Combines<[G_SEXT_INREG], [
  SignedLoad<"G_AMDGPU_BUFFER_LOAD", 8, buffer_address>.Fold,
  SignedLoad<"G_AMDGPU_BUFFER_LOAD", 16, buffer_address>.Fold,
  SignedLoad<"G_AMDGPU_S_BUFFER_LOAD", 8, (ins $rsrc, $offset, $aux)>.Fold,
  SignedLoad<"G_AMDGPU_S_BUFFER_LOAD", 16, (ins $rsrc, $offset, $aux)>.Fold,
]>;
