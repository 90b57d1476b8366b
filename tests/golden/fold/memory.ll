; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 -verify-machineinstrs -stop-after=machine-cse %s -o - | FileCheck -check-prefixes=CHECK %s
; RUN: wavesel check -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 --trials=4 -stop-after=machine-cse %s
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -verify-machineinstrs -stop-after=machine-cse %s -o - | FileCheck -check-prefixes=CHECK %s
; RUN: wavesel check -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 --trials=4 -stop-after=machine-cse %s

; CHECK-LABEL: name: far_offsets
; CHECK: GLOBAL_STORE_DWORD %[[BASE:[0-9]+]], %{{[0-9]+}}, -64,
; CHECK: GLOBAL_STORE_DWORD %[[BASE]], %{{[0-9]+}}, 64,
define void @far_offsets(ptr addrspace(1) %p, i32 %x) {
  %first = getelementptr i8, ptr addrspace(1) %p, i64 8128
  store i32 %x, ptr addrspace(1) %first
  %second = getelementptr i8, ptr addrspace(1) %p, i64 8256
  store i32 %x, ptr addrspace(1) %second
  ret void
}

; CHECK-LABEL: name: far_scalar_base
; CHECK: S_ADD_U32 %{{.*}}, 8192
; CHECK-NOT: S_ADD_U32
; CHECK: GLOBAL_STORE_DWORD_SADDR {{.*}}, -64,
; CHECK: GLOBAL_STORE_DWORD_SADDR {{.*}}, 512,
define amdgpu_kernel void @far_scalar_base(ptr addrspace(1) %base) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %base, i32 %x
  %first = getelementptr i8, ptr addrspace(1) %p, i64 8128
  store i32 %x, ptr addrspace(1) %first
  %second = getelementptr i8, ptr addrspace(1) %p, i64 8704
  store i32 %x, ptr addrspace(1) %second
  ret void
}

; CHECK-LABEL: name: lane_atomic
; CHECK-NOT: SI_IF
; CHECK: GLOBAL_ATOMIC_ADD
define amdgpu_kernel void @lane_atomic(ptr addrspace(1) %counter) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %old = atomicrmw add ptr addrspace(1) %counter, i32 %x monotonic
  ret void
}

; CHECK-LABEL: name: wave_add
; CHECK: SI_IF
; CHECK: GLOBAL_ATOMIC_ADD
; CHECK: V_READFIRSTLANE_B32
define amdgpu_kernel void @wave_add(ptr addrspace(1) %counter, ptr addrspace(1) %out, i32 %value) {
  %old = atomicrmw add ptr addrspace(1) %counter, i32 %value monotonic, !amdgpu.no.remote.memory !0
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %old, ptr addrspace(1) %own
  ret void
}

; CHECK-LABEL: name: wave_sub
; CHECK: SI_IF
; CHECK: GLOBAL_ATOMIC_SUB
; CHECK: V_READFIRSTLANE_B32
define amdgpu_kernel void @wave_sub(ptr addrspace(1) %counter, ptr addrspace(1) %out, i64 %value) {
  %old = atomicrmw sub ptr addrspace(1) %counter, i64 %value monotonic, !amdgpu.no.remote.memory !0
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i64, ptr addrspace(1) %out, i32 %x
  store i64 %old, ptr addrspace(1) %own
  ret void
}

; CHECK-LABEL: name: wave_and
; CHECK: SI_IF
; CHECK: GLOBAL_ATOMIC_AND
; CHECK: V_READFIRSTLANE_B32
define amdgpu_kernel void @wave_and(ptr addrspace(1) %counter, ptr addrspace(1) %out, i32 %value) {
  %old = atomicrmw and ptr addrspace(1) %counter, i32 %value monotonic, !amdgpu.no.remote.memory !0
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %old, ptr addrspace(1) %own
  ret void
}

; CHECK-LABEL: name: wave_or
; CHECK: SI_IF
; CHECK: GLOBAL_ATOMIC_OR
; CHECK: V_READFIRSTLANE_B32
define amdgpu_kernel void @wave_or(ptr addrspace(1) %counter, ptr addrspace(1) %out, i64 %value) {
  %old = atomicrmw or ptr addrspace(1) %counter, i64 %value monotonic, !amdgpu.no.remote.memory !0
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i64, ptr addrspace(1) %out, i32 %x
  store i64 %old, ptr addrspace(1) %own
  ret void
}

; CHECK-LABEL: name: wave_max
; CHECK: SI_IF
; CHECK: GLOBAL_ATOMIC_SMAX
; CHECK: V_READFIRSTLANE_B32
define amdgpu_kernel void @wave_max(ptr addrspace(1) %counter, ptr addrspace(1) %out, i32 %value) {
  %old = atomicrmw max ptr addrspace(1) %counter, i32 %value monotonic, !amdgpu.no.remote.memory !0
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %old, ptr addrspace(1) %own
  ret void
}

; CHECK-LABEL: name: wave_min
; CHECK: SI_IF
; CHECK: GLOBAL_ATOMIC_SMIN
; CHECK: V_READFIRSTLANE_B32
define amdgpu_kernel void @wave_min(ptr addrspace(1) %counter, ptr addrspace(1) %out, i32 %value) {
  %old = atomicrmw min ptr addrspace(1) %counter, i32 %value monotonic, !amdgpu.no.remote.memory !0
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %old, ptr addrspace(1) %own
  ret void
}

; CHECK-LABEL: name: wave_umax
; CHECK: SI_IF
; CHECK: GLOBAL_ATOMIC_UMAX
; CHECK: V_READFIRSTLANE_B32
define amdgpu_kernel void @wave_umax(ptr addrspace(1) %counter, ptr addrspace(1) %out, i32 %value) {
  %old = atomicrmw umax ptr addrspace(1) %counter, i32 %value monotonic, !amdgpu.no.remote.memory !0
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %old, ptr addrspace(1) %own
  ret void
}

; CHECK-LABEL: name: wave_umin
; CHECK: SI_IF
; CHECK: GLOBAL_ATOMIC_UMIN
; CHECK: V_READFIRSTLANE_B32
define amdgpu_kernel void @wave_umin(ptr addrspace(1) %counter, ptr addrspace(1) %out, i32 %value) {
  %old = atomicrmw umin ptr addrspace(1) %counter, i32 %value monotonic, !amdgpu.no.remote.memory !0
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %old, ptr addrspace(1) %own
  ret void
}

!0 = !{}
