; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950 -verify-machineinstrs %s -o - | FileCheck %s
; RUN: wavesel check -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950 %s

; A pair of singles has no negation, so no combine may make one.
; CHECK-LABEL: times_minus_one:
; CHECK: v_pk_mul_f32
define <2 x float> @times_minus_one(<2 x float> %x) {
  %negated = fmul <2 x float> %x, splat (float -1.0)
  ret <2 x float> %negated
}

; CHECK-LABEL: negated_halves:
; CHECK: v_cvt_pk_f16_f32
; CHECK: v_xor_b32
define <2 x half> @negated_halves(<2 x float> %x) {
  %halves = fptrunc <2 x float> %x to <2 x half>
  %negated = fneg <2 x half> %halves
  ret <2 x half> %negated
}
