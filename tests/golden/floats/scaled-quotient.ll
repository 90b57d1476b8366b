; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -verify-machineinstrs %s -o %t
; RUN: wavesel run -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 %s --arg=u64[1] --arg=u32[1] --arg=u64:9007199254740991 --arg=u32:16777215 | FileCheck %s

; 2 over a tiny divisor of all ones lies just above a tie, and is computed at another scale.
; The quotients are 0x7fd0000000000001 and 0x7e800001.
; CHECK: {{ 9209861237972664321$}}
; CHECK: {{ 2122317825$}}
define amdgpu_kernel void @quotients(ptr addrspace(1) %wide, ptr addrspace(1) %narrow, double %a, float %b) {
  %double = fdiv double 2.0, %a
  store double %double, ptr addrspace(1) %wide
  %single = fdiv float 2.0, %b
  store float %single, ptr addrspace(1) %narrow
  ret void
}
