; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 %s -o - | FileCheck %s

define i32 @limit_of_the_loader() {
; CHECK-LABEL: limit_of_the_loader:
; CHECK-NEXT:    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; CHECK-NEXT:    s_mov_b32 s0, limit@abs32@lo
; CHECK-NEXT:    s_delay_alu instid0(SALU_CYCLE_1)
; CHECK-NEXT:    v_mov_b32_e32 v0, s0
; CHECK-NEXT:    s_setpc_b64 s[30:31]
; CHECK-NEXT:  .Lfunc_end{{[0-9]+}}:
  %limit = call i32 @llvm.amdgcn.reloc.constant(metadata !0)
  ret i32 %limit
}

!0 = !{!"limit"}
