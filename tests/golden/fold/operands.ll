; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 -verify-machineinstrs -stop-after=machine-cse %s -o - | FileCheck -check-prefixes=CHECK,GFX9 %s
; RUN: wavesel check -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 --trials=4 -stop-after=machine-cse %s
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -verify-machineinstrs -stop-after=machine-cse %s -o - | FileCheck -check-prefixes=CHECK,GFX11 %s
; RUN: wavesel check -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 --trials=4 -stop-after=machine-cse %s

; CHECK-LABEL: name: inline_and_scalar
; CHECK-NOT: S_MOV
; CHECK: V_FMA_F32_e64 0, %{{[0-9]+}}, 0, %[[S:[0-9]+]], 0, 1056964608,
define float @inline_and_scalar(float %x, float inreg %s) {
  %r = call float @llvm.fma.f32(float %x, float %s, float 0.5)
  ret float %r
}

; CHECK-LABEL: name: literals
; CHECK-NOT: _MOV
; GFX9: V_SUBREV_F32_e32 1077936128,
; GFX9: V_FMAMK_F32 %{{[0-9]+}}, 1084227584, %
; GFX9: V_FMAAK_F32 %{{[0-9]+}}, %{{[0-9]+}}, 1088421888
; GFX11: V_SUB_F32_e64 0, %{{[0-9]+}}, 0, 1077936128,
; GFX11: V_FMA_F32_e64 0, %{{[0-9]+}}, 0, 1084227584,
; GFX11: V_FMA_F32_e64 0, %{{[0-9]+}}, 0, %{{[0-9]+}}, 0, 1088421888,
define float @literals(float %x, float %y) {
  %a = fsub float %x, 3.0
  %b = call float @llvm.fma.f32(float %a, float 5.0, float %y)
  %c = call float @llvm.fma.f32(float %b, float %x, float 7.0)
  ret float %c
}

; An instruction has room for one literal.
; CHECK-LABEL: name: two_literals
; CHECK: _MOV_B32
; CHECK-NOT: _MOV_B32
; CHECK: SI_RETURN
define float @two_literals(float %x) {
  %r = call float @llvm.fma.f32(float %x, float 5.0, float 7.0)
  ret float %r
}

; The bits of the half 1.0 are no inline constant for an integer.
; CHECK-LABEL: name: halves
; CHECK: V_ADD_F16{{.*}} 15360,
; CHECK: _MOV_B{{.*}} 15360
; CHECK: V_MUL_LO_U16
define i16 @halves(half %x) {
  %sum = fadd half %x, 1.0
  %bits = bitcast half %sum to i16
  %r = mul i16 %bits, 15360
  ret i16 %r
}

; Only the high half of a double can be a literal.
; CHECK-LABEL: name: doubles
; GFX11: V_ADD_F64_e64 0, %{{[0-9]+}}, 0, 4613937818241073152,
; CHECK: V_MUL_F64_e64 0, %{{[0-9]+}}, 0, %{{[0-9]+}},
define double @doubles(double %x) {
  %sum = fadd double %x, 3.0
  %r = fmul double %sum, 0.1
  ret double %r
}

; CHECK-LABEL: name: stored_constant
; CHECK-NOT: S_MOV
; CHECK: V_MOV_B32_e32 1234
; CHECK-NOT: V_MOV
; CHECK: GLOBAL_STORE_DWORDX2
define void @stored_constant(ptr addrspace(1) %p) {
  store <2 x i32> <i32 1234, i32 1234>, ptr addrspace(1) %p
  ret void
}

; CHECK-LABEL: name: clamped
; CHECK-NOT: V_MAX
; CHECK: V_ADD_F32_e64 {{.*}}, 1, 0, implicit $mode
; CHECK: V_SUB_F32_e64 {{.*}}, 1, 0, implicit $mode
; CHECK: V_MUL_F32_e64 {{.*}}, 1, 0, implicit $mode
; CHECK: V_FMA_F32_e64 {{.*}}, 1, 0, implicit $mode
; CHECK: V_LDEXP_F32_e64 {{.*}}, 1, 0, implicit $mode
; CHECK-NOT: V_MAX
define float @clamped(float %x, float %y, i32 %n) {
  %a = fadd float %x, %y
  %b = call float @llvm.amdgcn.fmed3.f32(float %a, float 1.0, float 0.0)
  %c = fsub float %b, %y
  %d = call float @llvm.amdgcn.fmed3.f32(float %c, float 1.0, float 0.0)
  %e = fmul float %d, %x
  %f = call float @llvm.amdgcn.fmed3.f32(float %e, float 1.0, float 0.0)
  %g = call float @llvm.fma.f32(float %f, float %x, float %y)
  %h = call float @llvm.amdgcn.fmed3.f32(float %g, float 1.0, float 0.0)
  %i = call float @llvm.ldexp.f32.i32(float %h, i32 %n)
  %j = call float @llvm.amdgcn.fmed3.f32(float %i, float 1.0, float 0.0)
  ret float %j
}

; CHECK-LABEL: name: shuffled
; CHECK-NOT: V_MOV_B32_dpp
; CHECK: V_SUBREV_U32_dpp {{.*}}, 273, 15, 15, 1
; CHECK-NOT: V_MOV_B32_dpp
; CHECK: V_XOR_B32_dpp {{.*}}, 274, 15, 15, 1
define i32 @shuffled(i32 %x) {
  %a = call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %x, i32 273, i32 15, i32 15, i1 true)
  %b = sub i32 %x, %a
  %c = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %b, i32 274, i32 15, i32 15, i1 false)
  %d = xor i32 %c, %b
  ret i32 %d
}

; The lanes that the move leaves out must see the old value.
; CHECK-LABEL: name: shuffled_in_part
; CHECK-COUNT-2: V_MOV_B32_dpp
define i32 @shuffled_in_part(i32 %x, i32 %old) {
  %a = call i32 @llvm.amdgcn.update.dpp.i32(i32 %old, i32 %x, i32 273, i32 15, i32 15, i1 false)
  %b = sub i32 %x, %a
  %c = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %b, i32 274, i32 5, i32 15, i1 true)
  %d = xor i32 %c, %b
  ret i32 %d
}
