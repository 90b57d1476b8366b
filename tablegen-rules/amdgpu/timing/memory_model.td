// The memory model of LLVM's AMDGPUUsage: the cache policy of each access, and what stands before and after it.

// What it does. An update gives the old value, or is silent.
def is_load : AccessFact<0>;
def is_store : AccessFact<1>;
def is_returning_update : AccessFact<2>;
def is_silent_update : AccessFact<3>;
def is_fence : AccessFact<4>;

// Its ordering. A sequentially consistent load does not release, but is `release_or_stronger`.
def is_monotonic_or_stronger : AccessFact<5>;
def is_release_or_stronger : AccessFact<6>;
def is_only_acquire : AccessFact<7>;
def acquires : AccessFact<8>;
def releases : AccessFact<9>;

// Its scope, as far as its memory can be seen: that of the LDS ends at the work-group. A cluster counts as the agent.
def in_workgroup : AccessFact<10>;
def in_agent : AccessFact<11>;
def in_system : AccessFact<12>;

// The address spaces that it orders, and those that it may access. Scratch counts as global memory among the latter.
def orders_global : AccessFact<13>;
def orders_lds : AccessFact<14>;
def orders_all_spaces : AccessFact<15>;
def accesses_global : AccessFact<16>;
def accesses_lds : AccessFact<17>;
def accesses_gds : AccessFact<18>;

// Only for an access that is not atomic. With both, one is `is_volatile` and `is_streaming`, but not `is_nontemporal`.
def is_volatile : AccessFact<19>;
def is_nontemporal : AccessFact<20>;
def is_streaming : AccessFact<21>;
def is_last_use : AccessFact<22>;
// It is volatile, or its $cpol names the system's scope.
def bypasses_caches : AccessFact<23>;
def system_scope_policy : Constant<24>;

defvar any_update = [is_returning_update, is_silent_update];
defvar any_access = [is_load, is_store] # any_update;
defvar past_workgroup = [in_agent, in_system];
defvar past_wave = [in_workgroup] # past_workgroup;

def Cdna2 : AllOf<[Gfx90aInsts, Not<Gfx940Insts>]>;
def BeforeCdna3 : AllOf<[BeforeGfx10, Not<Gfx940Insts>]>;
def Rdna2 : AllOf<[Gfx10Up, BeforeGfx11]>;
def Rdna3 : AllOf<[Gfx11Up, BeforeGfx12]>;
def Rdna2Or3 : AllOf<[Gfx10Up, BeforeGfx12]>;
def SplitsGroups : AllOf<[Gfx90aInsts, TgSplit]>;
// The waves of a work-group may be on several compute units, which share no first-level cache.
def GroupSpansCaches : AnyOf<[SplitsGroups, AllOf<[Gfx10Up, Not<CuMode>]>]>;

//===-- Cache policies ------------------------------------------------------===//

defvar glc = 1;
defvar slc = 2;
defvar dlc = 4;
defvar sc0 = 1;
defvar nt = 2;
defvar sc1 = 16;

class AtomicPolicy<list<AccessFact> operations, list<AccessFact> scopes, int value, list<Condition> needs, int cleared = 0>
    : SetsPolicy<[operations, scopes, [is_monotonic_or_stronger], [orders_global], [accesses_global]], value, needs,
                  cleared>;

def : AtomicPolicy<[is_load], past_workgroup, glc, [Not<Gfx940Insts>, BeforeGfx12]>;
def : AtomicPolicy<[is_load], past_workgroup, dlc, [Rdna2]>;
def : AtomicPolicy<[is_load], [in_workgroup], glc, [GroupSpansCaches, Not<Gfx940Insts>, BeforeGfx12]>;
def : SetsPolicy<[[is_volatile], [is_load]], glc, [Not<Gfx940Insts>, BeforeGfx12]>;
def : SetsPolicy<[[is_volatile], [is_load]], dlc, [Rdna2]>;
def : SetsPolicy<[[is_volatile, is_nontemporal]], dlc, [Rdna3]>;
def : SetsPolicy<[[is_nontemporal]], !or(glc, slc), [BeforeCdna3]>;
def : SetsPolicy<[[is_nontemporal]], slc, [Rdna2Or3]>;
def : SetsPolicy<[[is_nontemporal], [is_store]], glc, [Rdna2Or3]>;

// On gfx942, two bits name a scope. An update has only the second, as the first asks for the old value.
def : AtomicPolicy<[is_load, is_store], [in_workgroup, in_system], sc0, [Gfx940Insts]>;
def : AtomicPolicy<[is_load, is_store], past_workgroup, sc1, [Gfx940Insts]>;
def : AtomicPolicy<any_update, [in_system], sc1, [Gfx940Insts]>;
def : SetsPolicy<[[is_volatile]], !or(sc0, sc1), [Gfx940Insts]>;
def : SetsPolicy<[[is_nontemporal]], nt, [Gfx940Insts]>;

// gfx12 has a field for the scope, and one for a temporal hint.
defvar scope_field = 24;
defvar scope_se = 8;
defvar scope_dev = 16;
defvar scope_sys = system_scope_policy.Value;
defvar hint_field = 7;
def : AtomicPolicy<any_access, [in_workgroup], scope_se, [Gfx12Up, GroupSpansCaches], scope_field>;
def : AtomicPolicy<any_access, [in_agent], scope_dev, [Gfx12Up], scope_field>;
def : AtomicPolicy<any_access, [in_system], scope_sys, [Gfx12Up], scope_field>;
def : SetsPolicy<[[is_volatile]], scope_sys, [Gfx12Up], scope_field>;
def : SetsPolicy<[[is_streaming]], 1, [Gfx12Up], hint_field>;
def : SetsPolicy<[[is_last_use], [is_load]], 3, [Gfx12Up], hint_field>;

//===-- Before: earlier accesses complete, and become visible ---------------===//

class WriteBack<AccessFact scope, Opcode opcode, Condition needs, int operand>
    : RunBefore<[[releases], [orders_global], [scope]], opcode, [needs], operand>;
def : WriteBack<in_system, BUFFER_WBL2, Gfx90aInsts, !or(sc0, sc1)>;
def : WriteBack<in_agent, BUFFER_WBL2, Gfx940Insts, sc1>;
def : WriteBack<in_system, GLOBAL_WB, Gfx12Up, scope_sys>;

// A fence that only acquires waits for the atomic that it pairs with, which cannot be a sample.
multiclass GlobalWaits<AccessFact scope, list<Condition> needs = []> {
  def : WaitBefore<[[is_release_or_stronger], [orders_global], [scope]], vmcnt # [store_counter], needs>;
  def : WaitBefore<[[is_fence], [is_only_acquire], [scope]], [load_counter, store_counter], needs>;
}
defm system_waits : GlobalWaits<in_system>;
defm agent_waits : GlobalWaits<in_agent>;
defm workgroup_waits : GlobalWaits<in_workgroup, [GroupSpansCaches]>;
// In CU mode the work-group's own order needs no wait, but a third party, to which it releases later, does.
def : WaitBefore<[[is_release_or_stronger], [orders_global], [in_workgroup]], vmcnt # [store_counter], [Gfx10Up]>;

// The LDS serves all waves in one order, so only the order with other address spaces needs a wait.
def : WaitBefore<[[is_release_or_stronger], [orders_all_spaces], past_wave], [lds_counter]>;
def : WaitBefore<[[is_fence], [is_only_acquire], [orders_all_spaces], past_wave], [lds_counter]>;
def : RunBefore<[[is_release_or_stronger], [orders_lds], [in_workgroup]], S_WAITCNT_lds_direct,
                [VmemToLdsLoadInsts, Not<SplitsGroups>]>;

def : WaitBefore<[[is_store], [bypasses_caches], [accesses_global]], vmcnt # [scalar_counter, store_counter], [Gfx12Up]>;

//===-- After: the access completes, and stale lines are dropped ------------===//

multiclass Completes<AccessFact ordering, list<AccessFact> scopes, list<Condition> needs = []> {
  defvar facts = [[acquires], [ordering], [accesses_global], scopes];
  def : WaitAfter<facts # [[is_load, is_returning_update]], [load_counter], needs>;
  def : WaitAfter<facts # [[is_silent_update]], [store_counter], needs>;
}
defm wide_acquire : Completes<acquires, past_workgroup>;
defm workgroup_acquire : Completes<acquires, [in_workgroup], [GroupSpansCaches]>;
defm workgroup_exchange : Completes<is_release_or_stronger, [in_workgroup], [Gfx10Up]>;
def : WaitAfter<[[acquires], any_access, [orders_all_spaces], [accesses_lds], past_wave], [lds_counter],
                [Not<SplitsGroups>]>;
def : WaitAfter<[[acquires], any_access, [orders_all_spaces], [accesses_gds], past_workgroup], [lds_counter]>;

def : WaitAfter<[[is_volatile], [is_load], [accesses_global]], vmcnt>;
def : WaitAfter<[[is_volatile], [is_store], [accesses_global]], [store_counter]>;

class Invalidate<list<AccessFact> scopes, Opcode opcode, list<Condition> needs, int operand = 0>
    : RunAfter<[[acquires], [orders_global], scopes], opcode, needs, operand>;
def : Invalidate<[in_system], BUFFER_INVL2, [Cdna2]>;
def : Invalidate<past_workgroup, BUFFER_WBINVL1_VOL, [BeforeCdna3]>;
def : Invalidate<[in_workgroup], BUFFER_WBINVL1_VOL, [Cdna2, GroupSpansCaches]>;

def : Invalidate<[in_system], BUFFER_INV, [Gfx940Insts], !or(sc0, sc1)>;
def : Invalidate<[in_agent], BUFFER_INV, [Gfx940Insts], sc1>;
def : Invalidate<[in_workgroup], BUFFER_INV, [Gfx940Insts, GroupSpansCaches], sc0>;

// From the outside in, or the inner cache could fill again from the stale outer one.
def : Invalidate<past_workgroup, BUFFER_GL1_INV, [Rdna2Or3]>;
def : Invalidate<past_workgroup, BUFFER_GL0_INV, [Rdna2Or3]>;
def : Invalidate<[in_workgroup], BUFFER_GL0_INV, [Rdna2Or3, GroupSpansCaches]>;

def : Invalidate<[in_system], GLOBAL_INV, [Gfx12Up], scope_sys>;
def : Invalidate<[in_agent], GLOBAL_INV, [Gfx12Up], scope_dev>;
def : Invalidate<[in_workgroup], GLOBAL_INV, [Gfx12Up, GroupSpansCaches], scope_se>;

// No load may be in flight when a cache is invalidated, as it could bring a stale line back.
def : Drain<[Invalidates], [load_counter], [Not<Gfx940Insts>, BeforeGfx12]>;

//===-- The mode register ---------------------------------------------------===//

// Bits 2 and 3 of hardware register 1.
def double_rounding_field : Constant<!or(1, !shl(2, 6), !shl(1, 11))>;
def round_to_zero_mode : Constant<3>;

def : RoundsAsTold<FPTRUNC_ROUND_F16_F32_PSEUDO, V_CVT_F16_F32_e64>;
def : RoundsAsTold<FPTRUNC_ROUND_F16_F32_PSEUDO_fake16_e32, V_CVT_F16_F32_fake16_e64>;
def : RoundsAsTold<FPTRUNC_ROUND_F16_F32_PSEUDO_t16_e64, V_CVT_F16_F32_t16_e64>;
def : RoundsAsTold<FPTRUNC_ROUND_F32_F64_PSEUDO, V_CVT_F32_F64_e64>;
