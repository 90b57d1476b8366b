; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -verify-machineinstrs %s -o - | FileCheck %s
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 -stop-after=machine-cse %s -o - | FileCheck -check-prefixes=MIR %s
; RUN: wavesel check -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 %s

; The size in y comes from the dword that has been loaded for the size in x.
; CHECK-LABEL: group_sizes:
; CHECK: s_load_b32
; CHECK: s_cbranch_execz
; CHECK-NOT: load
; CHECK: s_endpgm
define amdgpu_kernel void @group_sizes(ptr addrspace(1) %out) {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %x.at = getelementptr i8, ptr addrspace(4) %hidden, i64 12
  %x = load i16, ptr addrspace(4) %x.at, align 4
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %width = zext i16 %x to i32
  %inside = icmp ult i32 %lane, %width
  br i1 %inside, label %then, label %end
then:
  %y.at = getelementptr i8, ptr addrspace(4) %hidden, i64 14
  %y = load i16, ptr addrspace(4) %y.at, align 2
  %own = getelementptr i16, ptr addrspace(1) %out, i32 %lane
  store i16 %y, ptr addrspace(1) %own
  br label %end
end:
  ret void
}

; CHECK-LABEL: size_in_the_packet:
; CHECK-NOT: global_load
; CHECK: s_endpgm
define amdgpu_kernel void @size_in_the_packet(ptr addrspace(1) %out) {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %y.at = getelementptr i8, ptr addrspace(4) %packet, i64 6
  %y = load i16, ptr addrspace(4) %y.at, align 2
  store i16 %y, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: compares:
; CHECK-NOT: v_cmp
; CHECK: s_endpgm
; MIR-LABEL: name: volatile_size
; MIR: GLOBAL_LOAD_USHORT_SADDR {{.*}} (volatile
define amdgpu_kernel void @volatile_size(ptr addrspace(1) %out) {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %y.at = getelementptr i8, ptr addrspace(4) %packet, i64 6
  %y = load volatile i16, ptr addrspace(4) %y.at, align 2
  store i16 %y, ptr addrspace(1) %out
  ret void
}

; MIR-LABEL: name: compares
; MIR: S_CMP_LT_I32
; MIR: S_CMP_GT_U32
define amdgpu_kernel void @compares(ptr addrspace(1) %out, i16 %a, i16 %b) {
  %sum = add i16 %a, %b
  %below = icmp slt i16 %sum, %b
  %above = icmp ugt i16 %sum, %a
  %first = select i1 %below, i32 3, i32 9
  %second = select i1 %above, i32 %first, i32 17
  store i32 %second, ptr addrspace(1) %out
  ret void
}
