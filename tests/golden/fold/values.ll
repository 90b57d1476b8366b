; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -verify-machineinstrs -stop-after=machine-cse %s -o - | FileCheck -check-prefixes=CHECK %s
; RUN: wavesel check -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 --trials=4 -stop-after=machine-cse %s
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -verify-machineinstrs -stop-after=machine-cse %s -o - | FileCheck -check-prefixes=CHECK %s
; RUN: wavesel check -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 --trials=4 -stop-after=machine-cse %s

; The sum overwrites scc, so the second select compares again.
; CHECK-LABEL: name: conditions
; CHECK-NOT: COPY $scc
; CHECK: S_CMP_LT_I32 %[[A:[0-9]+]], 7
; CHECK-NEXT: S_CSELECT_B32
; CHECK-NEXT: S_ADD_I32
; CHECK-NEXT: S_CMP_LT_I32 %[[A]], 7
; CHECK-NEXT: S_CSELECT_B32
define i32 @conditions(i32 inreg %a, i32 inreg %b) {
  %less = icmp slt i32 %a, 7
  %first = select i1 %less, i32 %b, i32 3
  %sum = add i32 %first, %a
  %second = select i1 %less, i32 %sum, i32 100
  ret i32 %second
}

; CHECK-LABEL: name: tested_result
; CHECK: S_AND_B32 {{.*}}, implicit-def $scc
; CHECK-NEXT: S_CSELECT_B32
define i32 @tested_result(i32 inreg %a, i32 inreg %b) {
  %bits = and i32 %a, 12
  %any = icmp ne i32 %bits, 0
  %r = select i1 %any, i32 %b, i32 3
  ret i32 %r
}

; Each lane leaves with the counter of its own last iteration.
; CHECK-LABEL: name: last_iteration
; CHECK: %[[LAST:[0-9]+]]:vgpr_32 = COPY %{{[0-9]+}}, implicit $exec
; CHECK: SI_END_CF
; CHECK: V_XOR_B32_e64 %[[LAST]],
define i32 @last_iteration(i32 %x) {
entry:
  %limit = and i32 %x, 7
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %done = icmp ugt i32 %next, %limit
  br i1 %done, label %exit, label %loop
exit:
  %r = xor i32 %next, %x
  ret i32 %r
}

; The reciprocal of the divisor leaves the loop, and serves the division after it too.
; CHECK-LABEL: name: invariant_divisor
; CHECK: V_RCP_IFLAG_F32
; CHECK: PHI
; CHECK-NOT: V_RCP_IFLAG_F32
; CHECK: SI_RETURN
define i32 @invariant_divisor(i32 %x, i32 %y) {
entry:
  %divisor = or i32 %y, 1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %value = phi i32 [ %x, %entry ], [ %quotient, %loop ]
  %quotient = udiv i32 %value, %divisor
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 3
  br i1 %done, label %exit, label %loop
exit:
  %r = urem i32 %quotient, %divisor
  ret i32 %r
}

; The second ballot must lack the lanes that the branch has switched off.
; CHECK-LABEL: name: masks_are_local
; CHECK: V_CMP_NE_U32_e64 0, %[[BIT:[0-9]+]]
; CHECK: SI_IF
; CHECK: V_CMP_NE_U32_e64 0, %[[BIT]]
define i64 @masks_are_local(i32 %x, i32 %y) {
entry:
  %bit = trunc i32 %x to i1
  %all = call i64 @llvm.amdgcn.ballot.i64(i1 %bit)
  %some = icmp slt i32 %y, 0
  br i1 %some, label %then, label %join
then:
  %part = call i64 @llvm.amdgcn.ballot.i64(i1 %bit)
  br label %join
join:
  %r = phi i64 [ %all, %entry ], [ %part, %then ]
  ret i64 %r
}

; Each zero goes straight into the register of its phi.
; CHECK-LABEL: name: zeros_for_phis
; CHECK-COUNT-2: V_MOV_B32_e32 0
; CHECK: PHI
define i32 @zeros_for_phis(i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a = phi i32 [ 0, %entry ], [ %sum, %loop ]
  %b = phi i32 [ 0, %entry ], [ %mixed, %loop ]
  %sum = add i32 %a, %x
  %mixed = xor i32 %b, %sum
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 3
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %mixed
}

; A frozen dword that nothing defines still gets one register of its own.
; CHECK-LABEL: name: frozen_undefined
; CHECK: %[[FROZEN:[0-9]+]]:vreg_64 = FREEZE
; CHECK: COPY %[[FROZEN]].sub1
define <2 x i32> @frozen_undefined(i32 %x) {
  %half = insertelement <2 x i32> poison, i32 %x, i32 0
  %frozen = freeze <2 x i32> %half
  ret <2 x i32> %frozen
}
