// Instructions that reach memory through a buffer descriptor. Each has a form for each way to address it, such as
// BUFFER_LOAD_DWORD_OFFEN, and from gfx12 on another encoding, such as BUFFER_LOAD_DWORD_VBUFFER_OFFEN.

class Dwords<int count> {
  RegisterClass Vgprs = !if(!eq(count, 1), vgpr_32, !cast<RegisterClass>("vreg_"#!mul(count, 32)));
}

// The key of a form is the sum of those of its addresses and of its encoding.
def buffer_offset_key : Constant<1>;
def buffer_index_key : Constant<2>;
defvar buffer_pointer_key = 4;
defvar vbuffer_key = 8;
def buffer_encoding_key : Setting<[When<Gfx12Up, vbuffer_key>], 0>;

// $vaddr holds an offset (OFFEN), an index (IDXEN), the index and then the offset (BOTHEN), or a pointer (ADDR64).
class BufferMode<string suffix, dag vaddr, list<Condition> needs = [], int key = 0> {
  string Suffix = suffix;
  int Key = key;
  dag Address = !con(vaddr, (ins sgpr_128:$srsrc, sreg_32:$soffset, Imm:$offset));
  list<Condition> ModeNeeds = needs;
}
foreach encoding = ["", "VBUFFER_"] in {
  defvar needs = [!if(!empty(encoding), BeforeGfx12, Gfx12Up)];
  defvar key = !if(!empty(encoding), 0, vbuffer_key);
  defvar offset = buffer_offset_key.Value;
  defvar index = buffer_index_key.Value;
  def mode_#encoding#OFFSET : BufferMode<"_"#encoding#"OFFSET", (ins), needs, key>;
  def mode_#encoding#OFFEN : BufferMode<"_"#encoding#"OFFEN", (ins vgpr_32:$vaddr), needs, !add(key, offset)>;
  def mode_#encoding#IDXEN : BufferMode<"_"#encoding#"IDXEN", (ins vgpr_32:$vaddr), needs, !add(key, index)>;
  def mode_#encoding#BOTHEN : BufferMode<"_"#encoding#"BOTHEN", (ins vreg_64:$vaddr), needs, !add(key, index, offset)>;
}
def mode_ADDR64 : BufferMode<"_ADDR64", (ins vreg_64:$vaddr), [BeforeGfx8], buffer_pointer_key>;
defvar early_buffer_modes = [mode_OFFSET, mode_OFFEN, mode_IDXEN, mode_BOTHEN];
defvar buffer_modes = !listconcat(early_buffer_modes,
                                  [mode_VBUFFER_OFFSET, mode_VBUFFER_OFFEN, mode_VBUFFER_IDXEN, mode_VBUFFER_BOTHEN]);
// The forms that plain loads and stores of private and global memory take.
defvar pointer_modes = [mode_OFFSET, mode_OFFEN, mode_ADDR64];

class Mubuf<BufferMode mode, dag results, dag data, dag more, list<Property> properties, list<Condition> needs>
    : Machine<results, !con(data, mode.Address, more), properties>,
      VariantOf<!subst(mode.Suffix, "", NAME), mode.Key> {
  let Reads = [EXEC];
  let Needs = !listconcat(mode.ModeNeeds, needs);
}
defvar buffer_flags = (ins Opt:$cpol, Opt:$swz);
class MubufLoad<BufferMode mode, RegisterClass data, list<Condition> needs = [], dag more = buffer_flags>
    : Mubuf<mode, (outs data:$vdata), (ins), more, [MayLoad], needs>;
class MubufStore<BufferMode mode, RegisterClass data, list<Condition> needs = [], dag more = buffer_flags>
    : Mubuf<mode, (outs), (ins data:$vdata), more, [MayStore], needs>;

//===-- Loads and stores of bits --------------------------------------------===//

class BufferWidth<string load, string store, int dwords, list<Condition> needs = []> {
  string Load = "BUFFER_LOAD_"#load;
  string Store = !if(!empty(store), "", "BUFFER_STORE_"#store);
  RegisterClass Data = Dwords<dwords>.Vgprs;
  list<Condition> WidthNeeds = needs;
}
foreach width = [BufferWidth<"UBYTE", "BYTE", 1>, BufferWidth<"SBYTE", "", 1>, BufferWidth<"USHORT", "SHORT", 1>,
                 BufferWidth<"SSHORT", "", 1>, BufferWidth<"DWORD", "DWORD", 1>, BufferWidth<"DWORDX2", "DWORDX2", 2>,
                 BufferWidth<"DWORDX3", "DWORDX3", 3, [Gfx7Up]>, BufferWidth<"DWORDX4", "DWORDX4", 4>] in {
  foreach mode = !listconcat(buffer_modes, [mode_ADDR64]) in
    def width.Load#mode.Suffix : MubufLoad<mode, width.Data, width.WidthNeeds>;
  if !not(!empty(width.Store)) then {
    foreach mode = pointer_modes in
      def width.Store#mode.Suffix : MubufStore<mode, width.Data, width.WidthNeeds>;
    // An exact store is switched off in the helper lanes of a pixel shader.
    foreach mode = buffer_modes in
      def width.Store#mode.Suffix#"_exact" : MubufStore<mode, width.Data, width.WidthNeeds>;
  }
}

// These touch one half of a register. A load keeps the other half of $vdata_in.
foreach mode = [mode_OFFSET, mode_OFFEN] in {
  foreach name = ["UBYTE_D16", "SBYTE_D16", "SHORT_D16", "UBYTE_D16_HI", "SBYTE_D16_HI", "SHORT_D16_HI"] in
    def BUFFER_LOAD_#name#mode.Suffix : MubufLoad<mode, vgpr_32, [Gfx9Up], !con(buffer_flags, (ins vgpr_32:$vdata_in))>;
  foreach name = ["BYTE", "SHORT"] in
    def BUFFER_STORE_#name#_D16_HI#mode.Suffix : MubufStore<mode, vgpr_32, [Gfx9Up]>;
}

//===-- Atomics -------------------------------------------------------------===//

// A compare-and-swap takes the new value and then the expected one, and returns the old one in the low half.
multiclass MubufAtomic<RegisterClass data, list<Condition> needs = [], list<Condition> needs_to_return = needs> {
  defvar properties = [MayLoad, MayStore, Atomic, SideEffects, Divergent];
  foreach mode = !listconcat(buffer_modes, [mode_ADDR64]) in {
    def NAME#mode.Suffix : Mubuf<mode, (outs), (ins data:$vdata), (ins Opt:$cpol), properties, needs>;
    // Bit 0 of $cpol asks for the old value.
    def NAME#mode.Suffix#"_RTN"
        : Mubuf<mode, (outs data:$vdata), (ins data:$vdata_in), (ins Optional<1>:$cpol), properties, needs_to_return>;
  }
}
foreach name = ["SWAP", "ADD", "SUB", "SMIN", "UMIN", "SMAX", "UMAX", "AND", "OR", "XOR", "INC", "DEC"] in {
  defm BUFFER_ATOMIC_#name : MubufAtomic<vgpr_32>;
  defm BUFFER_ATOMIC_#name#_X2 : MubufAtomic<vreg_64>;
}
defm BUFFER_ATOMIC_CMPSWAP : MubufAtomic<vreg_64>;
defm BUFFER_ATOMIC_CMPSWAP_X2 : MubufAtomic<vreg_128>;
defm BUFFER_ATOMIC_CSUB : MubufAtomic<vgpr_32, [Gfx12Up], [Gfx10BEncoding]>;
defm BUFFER_ATOMIC_COND_SUB_U32 : MubufAtomic<vgpr_32, [Gfx12Up]>;
foreach name = ["MIN", "MAX"] in {
  defm BUFFER_ATOMIC_F#name : MubufAtomic<vgpr_32, [AtomicFminFmaxGlobalF32]>;
  defm BUFFER_ATOMIC_#name#_F64 : MubufAtomic<vreg_64, [AtomicFminFmaxGlobalF64]>;
}
defm BUFFER_ATOMIC_ADD_F32 : MubufAtomic<vgpr_32, [AtomicFaddNoRtnInsts], [AtomicFaddRtnInsts]>;
defm BUFFER_ATOMIC_ADD_F64 : MubufAtomic<vreg_64, [FlatBufferGlobalFaddF64Inst]>;
defm BUFFER_ATOMIC_PK_ADD_F16
    : MubufAtomic<vgpr_32, [AnyOf<[AtomicBufferGlobalPkAddF16NoRtnInsts, AtomicBufferGlobalPkAddF16Insts]>],
                  [AtomicBufferGlobalPkAddF16Insts]>;
defm BUFFER_ATOMIC_PK_ADD_BF16 : MubufAtomic<vgpr_32, [AtomicBufferPkAddBf16Inst]>;

//===-- Loads with a status, and loads into the LDS -------------------------===//

defvar reports_status = [Not<Gfx90aInsts>];
foreach mode = buffer_modes in {
  foreach name = ["UBYTE", "SBYTE", "USHORT", "SSHORT", "DWORD"] in
    def BUFFER_LOAD_#name#_TFE#mode.Suffix : MubufLoad<mode, vreg_64, reports_status>;
  foreach count = 2...4 in
    def BUFFER_LOAD_DWORDX#count#_TFE#mode.Suffix : MubufLoad<mode, Dwords<!add(count, 1)>.Vgprs, reports_status>;
}

class MubufToLds<BufferMode mode, Condition needs>
    : Mubuf<mode, (outs), (ins), buffer_flags, [MayLoad, MayStore], [needs]> {
  let Reads = [EXEC, M0];
}
foreach mode = early_buffer_modes in {
  foreach name = ["UBYTE", "USHORT", "DWORD"] in
    def BUFFER_LOAD_#name#_LDS#mode.Suffix : MubufToLds<mode, VmemToLdsLoadInsts>;
  foreach name = ["DWORDX3", "DWORDX4"] in
    def BUFFER_LOAD_#name#_LDS#mode.Suffix : MubufToLds<mode, Gfx950Insts>;
}

//===-- Loads and stores that convert a format ------------------------------===//

// A TBUFFER instruction names the format itself; the others take it from the descriptor.
multiclass MubufFormat<string name, int dwords, list<Condition> needs = [], list<BufferMode> modes = buffer_modes> {
  defvar data = Dwords<dwords>.Vgprs;
  defvar typed = !con((ins Imm:$format), buffer_flags);
  foreach mode = modes in {
    def NAME#_LOAD_FORMAT_#name#mode.Suffix : MubufLoad<mode, data, needs>;
    def NAME#_STORE_FORMAT_#name#mode.Suffix#"_exact" : MubufStore<mode, data, needs>;
    def T#NAME#_LOAD_FORMAT_#name#mode.Suffix : MubufLoad<mode, data, needs, typed>;
    def T#NAME#_STORE_FORMAT_#name#mode.Suffix#"_exact" : MubufStore<mode, data, needs, typed>;
  }
}
foreach count = 1...4 in {
  defvar channels = !substr("XYZW", 0, count);
  defm BUFFER : MubufFormat<channels, count>;
  defm BUFFER : MubufFormat<"D16_"#channels, !div(!add(count, 1), 2), [Gfx8Up, Not<UnpackedD16Vmem>]>;
  defm BUFFER : MubufFormat<"D16_"#channels#"_gfx80", count, [UnpackedD16Vmem], early_buffer_modes>;
  foreach mode = buffer_modes in
    def BUFFER_LOAD_FORMAT_#channels#_TFE#mode.Suffix : MubufLoad<mode, Dwords<!add(count, 1)>.Vgprs, reports_status>;
}

//===-- Scalar loads, and the cache -----------------------------------------===//

multiclass ScalarBufferLoad<RegisterClass data, list<Condition> needs = []> {
  let Needs = needs in
  def NAME#_IMM : Machine<(outs data:$sdst), (ins sgpr_128:$sbase, Imm:$offset, Opt:$cpol), [MayLoad]>;
  let Needs = !listconcat([Gfx9Up], needs) in
  def NAME#_SGPR_IMM
      : Machine<(outs data:$sdst), (ins sgpr_128:$sbase, sreg_32:$soffset, Imm:$offset, Opt:$cpol), [MayLoad]>;
  if !empty(needs) then {
    let Needs = [Gfx7Up, BeforeGfx8] in
    def NAME#_IMM_ci : Machine<(outs data:$sdst), (ins sgpr_128:$sbase, Imm:$offset, Opt:$cpol), [MayLoad]>;
    let Needs = [BeforeGfx9] in
    def NAME#_SGPR : Machine<(outs data:$sdst), (ins sgpr_128:$sbase, sreg_32:$soffset, Opt:$cpol), [MayLoad]>;
  }
}
defm S_BUFFER_LOAD_DWORD : ScalarBufferLoad<sreg_32_xm0_xexec>;
defm S_BUFFER_LOAD_DWORDX2 : ScalarBufferLoad<sreg_64_xexec>;
defm S_BUFFER_LOAD_DWORDX3 : ScalarBufferLoad<sgpr_96, [ScalarDwordx3Loads]>;
foreach count = [4, 8, 16] in
  defm S_BUFFER_LOAD_DWORDX#count : ScalarBufferLoad<!cast<RegisterClass>("sgpr_"#!mul(count, 32))>;
foreach name = ["U8", "I8", "U16", "I16"] in
  defm S_BUFFER_LOAD_#name : ScalarBufferLoad<sreg_32_xm0_xexec, [Gfx12Up]>;
let Needs = [Gfx12Up] in
def S_BUFFER_PREFETCH_DATA
    : Machine<(outs), (ins sgpr_128:$sbase, Imm:$offset, sreg_32:$slength, Opt:$length), [MayLoad, MayStore]>;

class CacheFlush<list<Condition> needs> : Machine<(outs), (ins), [SideEffects]> {
  let Reads = [EXEC];
  let Needs = needs;
}
def BUFFER_WBINVL1 : CacheFlush<[BeforeGfx10, Not<Gfx940Insts>]>;
def BUFFER_WBINVL1_SC : CacheFlush<[BeforeGfx7]>;
def BUFFER_WBINVL1_VOL : CacheFlush<[Gfx7Up, BeforeGfx10, Not<Gfx940Insts>]>;
