; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 -verify-machineinstrs -stop-after=machine-cse %s -o - | FileCheck -check-prefixes=CHECK %s
; RUN: wavesel check -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 --trials=4 -stop-after=machine-cse %s

; CHECK-LABEL: name: two_constants
; CHECK: V_CMP_LT_I32
; CHECK-NEXT: V_CNDMASK_B32_e64 0, 12, 0, 14,
; CHECK-NEXT: $vgpr0 = COPY
define i32 @two_constants(i32 %x, i32 %y) {
  %less = icmp slt i32 %x, %y
  %a = zext i1 %less to i32
  %b = xor i32 %a, 3
  %c = add i32 %b, 12
  %d = and i32 %c, 3
  %e = xor i32 %d, 1
  %f = shl i32 %e, 1
  %g = or i32 %f, 8
  ret i32 %g
}

; CHECK-LABEL: name: compared_choice
; CHECK: V_CMP_LT_I32
; CHECK-NOT: V_CMP
; CHECK: SI_RETURN
define i32 @compared_choice(i32 %x, i32 %y) {
  %less = icmp slt i32 %x, %y
  %choice = select i1 %less, i32 5, i32 2
  %same = icmp eq i32 %choice, 5
  %opposite = icmp ult i32 %choice, 4
  %never = icmp eq i32 %choice, 3
  %a = select i1 %same, i32 %x, i32 9
  %b = select i1 %opposite, i32 %y, i32 %a
  %c = select i1 %never, i32 %x, i32 %b
  ret i32 %c
}

; CHECK-LABEL: name: chosen_element
; CHECK: V_CMP_LT_I32
; CHECK-NEXT: V_CNDMASK_B32
; CHECK-NEXT: $vgpr0 = COPY
define float @chosen_element(<4 x float> %v, i32 %x) {
  %less = icmp slt i32 %x, 0
  %index = select i1 %less, i32 3, i32 1
  %r = extractelement <4 x float> %v, i32 %index
  ret float %r
}

; Only the elements 1 and 5 can be meant.
; CHECK-LABEL: name: known_index_bits
; CHECK-COUNT-3: V_CNDMASK_B32
; CHECK-NOT: V_CNDMASK_B32
define <8 x float> @known_index_bits(<8 x float> %v, <8 x float> %w, i32 %x) {
  %bit = and i32 %x, 4
  %index = or i32 %bit, 1
  %element = extractelement <8 x float> %v, i32 %index
  %r = insertelement <8 x float> %w, float %element, i32 %index
  ret <8 x float> %r
}
