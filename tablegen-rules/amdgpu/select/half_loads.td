// Accesses to one half of a register.

// With ECC on its registers, a GPU clears the other half.
def LoadsHighHalf : AllOf<[Gfx9Up, Not<SramEcc>]>;
def KeepsOtherHalf : Named<"16-bit loads that keep the other half of a register", [Gfx9Up, Not<SramEcc>, NoTrue16]>;

class HighLoad<Opcode generic, Kind pointer, int width, dag emit, dag address, list<Condition> needs = []>
    : Rewrite<(V<v2s16> (G_BUILD_VECTOR $low, (once (G_TRUNC (once (Vgpr32 (generic pointer:$address))))))), emit,
              [(accesses width), address], needs>;

// The buffer instructions call the half that they keep $vdata_in.
class KeptHalf<Addressing mode> {
  dag Operand = !if(!eq(mode.Prefix, "BUFFER"), (ins (is $low):$vdata_in), (ins (is $low):$vdst_in));
}

let Needs = [KeepsOtherHalf] in
foreach load = high_half_loads in {
  defvar generic = !head(load.Generics);
  def load_high_#!tolower(load.Flat) : Selects<[G_BUILD_VECTOR], !listconcat(
    !foreach(mode, !listremove(vector_modes, global_buffer_modes),
      HighLoad<generic, mode.Points, load.Bits,
               !setdagop(!con(mode.Operands, KeptHalf<mode>.Operand),
                   InstructionOf<mode, "LOAD_"#load.Flat#"_D16_HI">.Is),
               mode.Guard, mode.ModeNeeds>),
    [HighLoad<generic, p3, load.Bits, (!cast<Opcode>("DS_READ_"#load.Ds#"_D16_HI") $base, $n, $low),
              (matches $address, (DsLaneAddress $base, $n))>])>;
}

// With 16-bit registers, llc's legalizer leaves these as they are. Ours makes them 32 bits wide.
let Needs = [True16] in {
  def load_half : Select<(Vgpr16 (G_LOAD $address)), (COPY (lo16 (vgpr_32 (G_LOAD $address))))>;
  def store_half : Select<(G_STORE Vgpr16:$value, $address), (G_STORE (vgpr_32 (G_ANYEXT $value)), $address)>;
}
