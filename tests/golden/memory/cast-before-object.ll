; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -verify-machineinstrs %s -o %t
; RUN: wavesel run -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 %s --arg=u32[1]:0 --arg=u32:65540 | FileCheck %s
; RUN: wavesel run -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -O0 %s --arg=u32[1]:0 --arg=u32:65540 | FileCheck %s

; A flat pointer that lies before its object leads back into it. `opt` writes this form.
; CHECK: {{ 77$}}
define amdgpu_kernel void @leads_back(ptr addrspace(1) %out, i32 %back) {
  %array = alloca [2 x i32], addrspace(5)
  store <2 x i32> <i32 5, i32 77>, ptr addrspace(5) %array, align 4
  %before = getelementptr i8, ptr addrspace(5) %array, i32 -65536
  %private = addrspacecast ptr addrspace(5) %before to ptr
  %global = addrspacecast ptr addrspace(1) %out to ptr
  %is_global = icmp eq i32 %back, 0
  %either = select i1 %is_global, ptr %global, ptr %private
  %element = getelementptr i8, ptr %either, i32 %back
  %value = load i32, ptr %element
  store i32 %value, ptr addrspace(1) %out
  ret void
}
