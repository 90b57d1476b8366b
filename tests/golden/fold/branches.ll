; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 -verify-machineinstrs -stop-after=machine-cse %s -o - | FileCheck %s
; RUN: wavesel check -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 --trials=8 %s

; CHECK-LABEL: name: diamond
; CHECK-NOT: SI_IF
; CHECK: V_CNDMASK_B32
define i32 @diamond(i32 %x, i32 %y) {
entry:
  %less = icmp slt i32 %x, %y
  br i1 %less, label %then, label %else
then:
  %sum = add i32 %x, 100
  br label %join
else:
  %shifted = lshr i32 %y, 3
  br label %join
join:
  %r = phi i32 [ %sum, %then ], [ %shifted, %else ]
  ret i32 %r
}

; The inner branch goes first, which makes the outer one short.
; CHECK-LABEL: name: else_if
; CHECK-NOT: SI_IF
; CHECK-COUNT-2: V_CNDMASK_B32
define i32 @else_if(i32 %x, i32 %y) {
entry:
  %less = icmp slt i32 %x, %y
  br i1 %less, label %join, label %else
else:
  %negative = icmp slt i32 %x, 0
  br i1 %negative, label %then, label %join
then:
  br label %join
join:
  %r = phi i32 [ %x, %entry ], [ %y, %else ], [ 7, %then ]
  ret i32 %r
}

; The division must not be done for nothing, and the elements that it leaves alone need no phi.
; CHECK-LABEL: name: one_element
; CHECK: %[[FIRST:[0-9]+]]:vgpr_32 = COPY $vgpr0
; CHECK: SI_IF
; CHECK: $vgpr0 = COPY %[[FIRST]]
define <2 x i32> @one_element(<2 x i32> %v, i32 %y) {
entry:
  %is_zero = icmp eq i32 %y, 0
  br i1 %is_zero, label %join, label %then
then:
  %quotient = udiv i32 1000000, %y
  %changed = insertelement <2 x i32> %v, i32 %quotient, i32 1
  br label %join
join:
  %r = phi <2 x i32> [ %v, %entry ], [ %changed, %then ]
  ret <2 x i32> %r
}
