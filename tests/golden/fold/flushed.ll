; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -verify-machineinstrs -stop-after=machine-cse %s -o - | FileCheck %s
; RUN: wavesel check -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 --trials=4 %s

; CHECK-LABEL: name: unfused
; CHECK-NOT: _MOV
; CHECK: V_MADMK_F32 %{{[0-9]+}}, 1084227584, %
; CHECK: V_MAD_F32_e64 {{.*}}, 1, 0, implicit $mode
; CHECK-NOT: V_MAX
define float @unfused(float %x, float %y) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %scaled = fmul float %x, 5.0
  %first = fadd float %scaled, %y
  %product = fmul float %first, %x
  %second = fadd float %product, %y
  %r = call float @llvm.amdgcn.fmed3.f32(float %second, float 1.0, float 0.0)
  ret float %r
}
