// Instructions that compute nothing: they wait, or they act on a cache.

defvar only_waits = [WritesNoMemory];

// The memory model writes the `_soft` ones, which are dropped where nothing is in flight.
def S_WAITCNT_soft : Sopp<(ins Imm:$simm16), [], only_waits>;
let Needs = [Gfx10Up, BeforeGfx12] in
foreach name = ["S_WAITCNT_VSCNT", "S_WAITCNT_VSCNT_soft"] in
  def name#"" : Sopp<(ins sreg_32:$sdst, Imm:$simm16), [], only_waits>;
let Needs = [Gfx12Up] in {
  foreach name = ["BVH", "DS", "KM", "LOAD", "SAMPLE", "STORE"] in
    def S_WAIT_#name#CNT_soft : Sopp<(ins Imm:$simm16), [], only_waits>;
  foreach name = ["LOAD", "STORE"] in
    def S_WAIT_#name#CNT_DSCNT : Sopp<(ins Imm:$simm16), [], only_waits>;
}
// Stands for a wait until the loads into the LDS have landed.
def S_WAITCNT_lds_direct : Sopp<(ins), [], only_waits>;

let Needs = [Gfx10Up] in
def S_WAITCNT_DEPCTR : Sopp<(ins Imm:$simm16), [], only_waits>;
let Needs = [Gfx11Up] in
def S_DELAY_ALU : Sopp<(ins Imm:$simm16), [], only_waits>;
def V_NOP_e32 : Valu<(outs), (ins), [SideEffects]>;

class ScopedCacheFlush<list<Condition> needs> : CacheFlush<needs> { let Inputs = (ins Imm:$cpol); }
def BUFFER_INVL2 : CacheFlush<[Gfx90aInsts, Not<Gfx940Insts>]>;
def BUFFER_WBL2 : ScopedCacheFlush<[Gfx90aInsts]>;
def BUFFER_INV : ScopedCacheFlush<[Gfx940Insts]>;
def BUFFER_GL0_INV : CacheFlush<[Gfx10Up, BeforeGfx12]>;
def BUFFER_GL1_INV : CacheFlush<[Gfx10Up, BeforeGfx12]>;
def GLOBAL_INV : ScopedCacheFlush<[Gfx12Up]>;
def GLOBAL_WB : ScopedCacheFlush<[Gfx12Up]>;
