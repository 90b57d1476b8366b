// The instructions for the local data share (LDS), or with $gds set for the global one (GDS).

class DsInstruction<dag results, dag inputs, list<Property> properties, list<Condition> needs = [], bit reads_m0 = 0>
    : Machine<results, inputs, properties> {
  let Reads = !if(reads_m0, [M0, EXEC], [EXEC]);
  let Needs = needs;
}

// m0 bounds each access to the GDS, and before gfx9 to the LDS too.
multiclass DsForms<dag results, dag data, list<Property> properties, list<Condition> needs = [],
                   dag offsets = (ins Imm:$offset)> {
  defvar inputs = !con((ins vgpr_32:$addr), data, offsets, (ins Opt:$gds));
  def NAME : DsInstruction<results, inputs, properties, !listconcat([BeforeGfx10], needs), 1>;
  def NAME#_gfx9 : DsInstruction<results, inputs, properties, !listconcat([Gfx9Up], needs)>;
  // From gfx10 on, LLVM encodes only the second form, so for the GDS that one must read m0.
  def NAME#_gds : DsInstruction<results, inputs, properties, !listconcat([Gfx10Up], needs)>, Alias {
    let Spelling = NAME#"_gfx9";
    let Reads = [EXEC, M0];
  }
}
class NewerDs<dag results, dag data, list<Property> properties, list<Condition> needs>
    : DsInstruction<results, !con((ins vgpr_32:$addr), data, (ins Imm:$offset, Opt:$gds)), properties, needs>;

foreach load = vector_loads in
  defm DS_READ_#load.Ds : DsForms<(outs load.Data:$vdst), (ins), [MayLoad], load.DsNeeds>;
foreach store = vector_stores in
  defm DS_WRITE_#store.Ds : DsForms<(outs), (ins store.Data:$data0), [MayStore], store.DsNeeds>;
foreach load = high_half_loads in
  def DS_READ_#load.Ds#_D16_HI
      : DsInstruction<(outs vgpr_32:$vdst), (ins vgpr_32:$addr, Imm:$offset, Opt:$gds, vgpr_32:$vdst_in), [MayLoad],
                      [Gfx9Up]>;
foreach store = narrow_stores in
  def DS_WRITE_#store.Ds#_D16_HI : NewerDs<(outs), (ins vgpr_32:$data0), [MayStore], [Gfx9Up]>;

// Two accesses at once. Their offsets count elements, or with ST64 runs of 64 elements.
foreach width = [32, 64] in foreach stride = ["", "ST64"] in {
  defvar half = VgprTuple<width>.Class;
  defvar offsets = (ins Imm:$offset0, Imm:$offset1);
  defm DS_READ2#stride#_B#width
      : DsForms<(outs VgprTuple<!mul(width, 2)>.Class:$vdst), (ins), [MayLoad], [], offsets>;
  defm DS_WRITE2#stride#_B#width : DsForms<(outs), (ins half:$data0, half:$data1), [MayStore], [], offsets>;
}

defvar ds_atomic = [MayLoad, MayStore, Atomic, Divergent];
foreach operation = ds_atomic_operations in {
  defvar silent = "DS_"#operation.Ds#"_"#operation.DsType;
  defvar returning = "DS_"#operation.Ds#"_RTN_"#operation.DsType;
  defvar data = (ins operation.Data:$data0);
  if operation.HasM0Form then {
    defm returning#"" : DsForms<(outs operation.Old:$vdst), data, ds_atomic, operation.DsNeeds>;
    if !ne(operation.Ds, "WRXCHG") then
      defm silent#"" : DsForms<(outs), data, ds_atomic, operation.DsNeeds>;
  } else {
    def returning#"" : NewerDs<(outs operation.Old:$vdst), data, ds_atomic, operation.DsNeeds>;
    def silent#"" : NewerDs<(outs), data, ds_atomic, operation.DsNeeds>;
  }
}

// CMPST takes the expected value first, and CMPSTORE the new one.
foreach name = ["CMPST", "CMPSTORE"] in
  foreach width = [32, 64] in {
    defvar value = VgprTuple<width>.Class;
    defvar needs = !if(!eq(name, "CMPST"), [BeforeGfx11], [Gfx11Up]<Condition>);
    defm DS_#name#_B#width : DsForms<(outs), (ins value:$data0, value:$data1), ds_atomic, needs>;
    defm DS_#name#_RTN_B#width : DsForms<(outs value:$vdst), (ins value:$data0, value:$data1), ds_atomic, needs>;
  }
