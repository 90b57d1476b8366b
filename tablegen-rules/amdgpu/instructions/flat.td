// The flat instructions, which take any pointer, and their variants for global and for private (scratch) memory.

// The key of a form is the sum of those of its addresses.
def flat_vaddr_key : Constant<1>;
def flat_saddr_key : Constant<2>;

// One way to give the address. $vaddr is a whole pointer, or an offset from $saddr.
class FlatForm<string prefix, string suffix, dag vaddr, dag saddr, list<Condition> needs> {
  string Prefix = prefix;
  string Suffix = suffix;
  dag Vaddr = vaddr;
  dag Saddr = saddr;
  list<Condition> FormNeeds = needs;
  int Key = !add(!mul(!size(vaddr), flat_vaddr_key.Value), !mul(!size(saddr), flat_saddr_key.Value));
  bit IsGlobal = !eq(prefix, "GLOBAL");
  bit IsScratch = !eq(prefix, "SCRATCH");
}
def ScratchBothBases : Named<"gfx942, or gfx11 or later", [AnyOf<[Gfx940Insts, Gfx11Up]>]>;
def ScratchWithoutBase : Named<"gfx942, or gfx10.3 or later", [AnyOf<[Gfx940Insts, Gfx103Up]>]>;

def flat_form : FlatForm<"FLAT", "", (ins vreg_64:$vaddr), (ins), [FlatAddressSpace]>;
def global_form : FlatForm<"GLOBAL", "", (ins vreg_64:$vaddr), (ins), [FlatGlobalInsts]>;
def global_saddr_form
    : FlatForm<"GLOBAL", "_SADDR", (ins vgpr_32:$vaddr), (ins sreg_64_xexec_xnull:$saddr), [FlatGlobalInsts]>;
def scratch_form : FlatForm<"SCRATCH", "", (ins vgpr_32:$vaddr), (ins), [FlatScratchInsts]>;
def scratch_saddr_form : FlatForm<"SCRATCH", "_SADDR", (ins), (ins sreg_32_xexec_hi:$saddr), [FlatScratchInsts]>;
def scratch_svs_form
    : FlatForm<"SCRATCH", "_SVS", (ins vgpr_32:$vaddr), (ins sreg_32_xexec_hi:$saddr), [ScratchBothBases]>;
def scratch_st_form : FlatForm<"SCRATCH", "_ST", (ins), (ins), [ScratchWithoutBase]>;

class FlatInstruction<FlatForm form, dag results, dag inputs, list<Property> properties, list<Condition> needs,
                      Immediate policy = Opt, dag more = (ins)>
    : Machine<results, !con(inputs, (ins Imm:$offset, policy:$cpol), more), properties> {
  let Reads = !if(form.IsGlobal, [EXEC], [EXEC, FLAT_SCR]);
  let Needs = !listconcat(form.FormNeeds, needs);
}
class FlatLoad<FlatForm form, RegisterClass data, list<Condition> needs = [], dag more = (ins)>
    : FlatInstruction<form, (outs data:$vdst),
                      !if(form.IsGlobal, !con(form.Saddr, form.Vaddr), !con(form.Vaddr, form.Saddr)),
                      !if(form.IsGlobal, [MayLoad], [MayLoad, Divergent]), needs, Opt, more>;
class FlatStore<FlatForm form, RegisterClass data, list<Condition> needs = []>
    : FlatInstruction<form, (outs),
                      !con(!if(form.IsScratch, !con((ins data:$vdata), form.Vaddr),
                          !con(form.Vaddr, (ins data:$vdata))),
                           form.Saddr),
                      [MayStore], needs>;
class FlatAtomic<FlatForm form, dag results, RegisterClass data, list<Condition> needs, Immediate policy = Opt>
    : FlatInstruction<form, results, !con(form.Vaddr, (ins data:$vdata), form.Saddr),
                      [MayLoad, MayStore, Atomic, Divergent], needs, policy>;

foreach form = [flat_form, global_form, global_saddr_form, scratch_form, scratch_saddr_form, scratch_svs_form,
                scratch_st_form] in {
  foreach load = vector_loads in {
    defvar name = form.Prefix#"_LOAD_"#load.Flat;
    def name#form.Suffix : FlatLoad<form, load.Data>, VariantOf<name, form.Key>;
  }
  foreach store = vector_stores in {
    defvar name = form.Prefix#"_STORE_"#store.Flat;
    def name#form.Suffix : FlatStore<form, store.Data>, VariantOf<name, form.Key>;
  }
  foreach load = high_half_loads in {
    defvar name = form.Prefix#"_LOAD_"#load.Flat#"_D16_HI";
    def name#form.Suffix : FlatLoad<form, vgpr_32, [Gfx9Up], (ins vgpr_32:$vdst_in)>, VariantOf<name, form.Key>;
  }
  // These store from the high half of a register.
  foreach store = narrow_stores in {
    defvar name = form.Prefix#"_STORE_"#store.Flat#"_D16_HI";
    def name#form.Suffix : FlatStore<form, vgpr_32, [Gfx9Up]>, VariantOf<name, form.Key>;
  }
}

// Bit 0 of $cpol asks for the old value.
foreach operation = atomic_operations in {
  def FLAT_ATOMIC_#operation.Flat : FlatAtomic<flat_form, (outs), operation.Data, operation.FlatNeeds>;
  def FLAT_ATOMIC_#operation.Flat#_RTN
      : FlatAtomic<flat_form, (outs operation.Old:$vdst), operation.Data, operation.FlatNeeds, Optional<1>>;
  foreach form = [global_form, global_saddr_form] in {
    def GLOBAL_ATOMIC_#operation.Global#form.Suffix : FlatAtomic<form, (outs), operation.Data, operation.GlobalNeeds>;
    def GLOBAL_ATOMIC_#operation.Global#form.Suffix#_RTN
        : FlatAtomic<form, (outs operation.Old:$vdst), operation.Data, operation.GlobalNeedsToReturn, Optional<1>>;
  }
}
