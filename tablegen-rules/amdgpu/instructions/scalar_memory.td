// Loads into SGPRs. Before gfx8, $offset counts dwords.

class ScalarTransfer<list<Opcode> generics, int width, string name, list<Condition> needs = []> {
  list<Opcode> Generics = generics;
  int Bits = width;
  Kind Value = S<Size<!if(!le(width, 32), 32, width)>>;
  RegisterClass Data = !cond(!le(width, 32): sreg_32_xm0_xexec, !eq(width, 64): sreg_64_xexec,
                             true: !cast<RegisterClass>("sgpr_"#width));
  string Name = "S_LOAD_"#name;
  list<Condition> WidthNeeds = needs;
}
defvar scalar_loads = [
  ScalarTransfer<[G_LOAD], 32, "DWORD">, ScalarTransfer<[G_LOAD], 64, "DWORDX2">,
  ScalarTransfer<[G_LOAD], 96, "DWORDX3", [ScalarDwordx3Loads]>, ScalarTransfer<[G_LOAD], 128, "DWORDX4">,
  ScalarTransfer<[G_LOAD], 256, "DWORDX8">, ScalarTransfer<[G_LOAD], 512, "DWORDX16">,
  ScalarTransfer<[G_LOAD, G_ZEXTLOAD], 8, "U8", [Gfx12Up]>, ScalarTransfer<[G_SEXTLOAD], 8, "I8", [Gfx12Up]>,
  ScalarTransfer<[G_LOAD, G_ZEXTLOAD], 16, "U16", [Gfx12Up]>, ScalarTransfer<[G_SEXTLOAD], 16, "I16", [Gfx12Up]>,
];

class ScalarLoad<ScalarTransfer load, dag offsets, list<Condition> needs = []>
    : Machine<(outs load.Data:$sdst), !con((ins sreg_64:$sbase), offsets, (ins Opt:$cpol)), [MayLoad]> {
  let Needs = !listconcat(load.WidthNeeds, needs);
}

foreach load = scalar_loads in {
  def load.Name#"_IMM" : ScalarLoad<load, (ins Imm:$offset)>;
  def load.Name#"_SGPR_IMM" : ScalarLoad<load, (ins sreg_32:$soffset, Imm:$offset), [Gfx9Up]>;
  if !empty(load.WidthNeeds) then {
    def load.Name#"_SGPR" : ScalarLoad<load, (ins sreg_32:$soffset), [BeforeGfx9]>;
    def load.Name#"_IMM_ci" : ScalarLoad<load, (ins Imm:$offset), [Gfx7Up, BeforeGfx8]>;
    // The result shares no register with the address, so that the load can be replayed after a page fault.
    let Also = [EarlyClobber] in
    if !gt(load.Bits, 32) then {
      def load.Name#"_IMM_ec" : ScalarLoad<load, (ins Imm:$offset)>;
      def load.Name#"_SGPR_ec" : ScalarLoad<load, (ins sreg_32:$soffset), [BeforeGfx9]>;
      def load.Name#"_SGPR_IMM_ec" : ScalarLoad<load, (ins sreg_32:$soffset, Imm:$offset), [Gfx9Up]>;
    }
  }
}

let Needs = [Gfx12Up] in
foreach cache = ["DATA", "INST"] in
  def S_PREFETCH_#cache
      : Machine<(outs), (ins sreg_64:$sbase, Imm:$offset, sreg_32:$soffset, Imm:$length), [MayLoad, MayStore]>;
