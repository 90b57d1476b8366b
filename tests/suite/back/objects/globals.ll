; Globals of every linkage and placement. `@expected` holds their addresses, and `@addresses` computes all but that of the alias.

@table = addrspace(4) constant [3 x i32] [i32 11, i32 12, i32 0]
@variable = protected addrspace(1) global i32 21
@zeros = internal addrspace(1) global [5000 x i32] zeroinitializer, align 8192
@.Lprivate = private addrspace(4) constant i32 31
@common = common addrspace(1) global i32 0
@"odd name; v0" = hidden addrspace(1) global i32 41, section "mine"
@weak = weak addrspace(1) global i32 51
@second = alias i32, getelementptr (i32, ptr addrspace(4) @table, i64 1)
@absent = extern_weak addrspace(1) global i32

@expected = addrspace(4) constant { ptr addrspace(4), ptr addrspace(1), ptr addrspace(1), ptr addrspace(4), ptr addrspace(1),
                                    ptr addrspace(1), ptr addrspace(1), ptr addrspace(4), ptr addrspace(1), ptr } {
  ptr addrspace(4) @table, ptr addrspace(1) @variable, ptr addrspace(1) @zeros, ptr addrspace(4) @.Lprivate,
  ptr addrspace(1) @common, ptr addrspace(1) @"odd name; v0", ptr addrspace(1) @weak, ptr addrspace(4) @second,
  ptr addrspace(1) @absent, ptr @callee }
@inside = addrspace(1) global ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @zeros, i64 12)

define internal void @callee() {
  ret void
}

define amdgpu_kernel void @addresses(ptr addrspace(1) %out) {
  store volatile ptr addrspace(4) @table, ptr addrspace(1) %out
  store volatile ptr addrspace(1) @variable, ptr addrspace(1) %out
  store volatile ptr addrspace(1) @zeros, ptr addrspace(1) %out
  store volatile ptr addrspace(4) @.Lprivate, ptr addrspace(1) %out
  store volatile ptr addrspace(1) @common, ptr addrspace(1) %out
  store volatile ptr addrspace(1) @"odd name; v0", ptr addrspace(1) %out
  store volatile ptr addrspace(1) @weak, ptr addrspace(1) %out
  store volatile ptr addrspace(1) @absent, ptr addrspace(1) %out
  store volatile ptr @callee, ptr addrspace(1) %out
  ret void
}
