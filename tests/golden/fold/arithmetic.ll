; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 -verify-machineinstrs -stop-after=si-load-store-opt %s -o - | FileCheck -check-prefixes=CHECK,GFX9 %s
; RUN: wavesel check -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 --trials=4 %s
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -verify-machineinstrs -stop-after=si-load-store-opt %s -o - | FileCheck -check-prefixes=CHECK %s
; RUN: wavesel check -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 --trials=4 %s
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1201 -verify-machineinstrs -stop-after=si-load-store-opt %s -o - | FileCheck -check-prefixes=CHECK %s
; RUN: wavesel check -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1201 --trials=4 %s

; CHECK-LABEL: name: two_scalar_terms
; GFX9: S_ADD_I32
; GFX9-NEXT: V_ADD_U32
define i32 @two_scalar_terms(i32 %x, i32 inreg %a, i32 inreg %b) {
  %first = add i32 %a, %x
  %r = add i32 %first, %b
  ret i32 %r
}

; CHECK-LABEL: name: low_halves
; CHECK-NOT: V_AND_B32
; CHECK-DAG: V_CMP_EQ_U16
; CHECK-DAG: V_CMP_NE_U16
define i32 @low_halves(i32 %x, i32 %y) {
  %a = and i32 %x, 65535
  %b = and i32 %y, 65535
  %is_zero = icmp eq i32 %a, 0
  %differs = icmp ne i32 %b, 1
  %first = select i1 %is_zero, i32 %x, i32 7
  %r = select i1 %differs, i32 %first, i32 %y
  ret i32 %r
}

; CHECK-LABEL: name: wide_products
; CHECK-NOT: V_ADD
; CHECK: SI_RETURN
define i64 @wide_products(i32 %x, i32 %y, i64 %z) {
  %a = zext i32 %x to i64
  %b = zext i32 %y to i64
  %c = sext i32 %x to i64
  %d = sext i32 %y to i64
  %unsigned = mul i64 %a, %b
  %signed = mul i64 %c, %d
  %first = add i64 %unsigned, %z
  %r = add i64 %first, %signed
  ret i64 %r
}

; Without `contract`, the product is rounded twice.
; CHECK-LABEL: name: truncated_products
; CHECK-COUNT-2: V_FMA_MIXLO_F16
; CHECK: V_MUL_F32
define void @truncated_products(ptr addrspace(1) %p, float %x, float %y, float %z) {
  %product = fmul contract float %x, %y
  %a = fptrunc float %product to half
  store volatile half %a, ptr addrspace(1) %p
  %sum = call contract float @llvm.fma.f32(float %x, float %y, float %z)
  %b = fptrunc float %sum to half
  %p1 = getelementptr half, ptr addrspace(1) %p, i64 1
  store volatile half %b, ptr addrspace(1) %p1
  %exact = fmul float %x, %z
  %c = fptrunc float %exact to half
  %p2 = getelementptr half, ptr addrspace(1) %p, i64 2
  store volatile half %c, ptr addrspace(1) %p2
  ret void
}
