; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -verify-machineinstrs %s -o - | FileCheck %s
; RUN: wavesel check -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 %s
; RUN: wavesel check -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 %s

; The plain conversion after the directed ones rounds to nearest again.
define void @each_direction(ptr addrspace(1) %out, float %x, double %y) {
; CHECK-LABEL: each_direction:
; CHECK-NEXT:    s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
; CHECK-NEXT:    s_getreg_b32 s16, hwreg(HW_REG_MODE, 2, 2)
; CHECK-NEXT:    s_setreg_imm32_b32 hwreg(HW_REG_MODE, 2, 2), 0x1
; CHECK-NEXT:    v_cvt_f16_f32_e64 v5.l, v2
; CHECK-NEXT:    s_setreg_imm32_b32 hwreg(HW_REG_MODE, 2, 2), 0x2
; CHECK-NEXT:    v_cvt_f16_f32_e64 v2.l, v2
; CHECK-NEXT:    s_setreg_imm32_b32 hwreg(HW_REG_MODE, 2, 2), 0x3
; CHECK-NEXT:    v_cvt_f32_f64_e64 v3, v[3:4]
; CHECK-NEXT:    s_setreg_b32 hwreg(HW_REG_MODE, 2, 2), s16
; CHECK-NEXT:    s_delay_alu instid0(VALU_DEP_1)
; CHECK-NEXT:    v_cvt_f16_f32_e32 v4.l, v3
; CHECK-NEXT:    global_store_b16 v[0:1], v5, off dlc
; CHECK-NEXT:    s_waitcnt_vscnt null, 0x0
; CHECK-NEXT:    global_store_b16 v[0:1], v2, off offset:2 dlc
; CHECK-NEXT:    s_waitcnt_vscnt null, 0x0
; CHECK-NEXT:    global_store_b16 v[0:1], v4, off offset:4 dlc
; CHECK-NEXT:    s_waitcnt_vscnt null, 0x0
; CHECK-NEXT:    s_setpc_b64 s[30:31]
; CHECK-NEXT:  .Lfunc_end{{[0-9]+}}:
  %up = call half @llvm.fptrunc.round.f16.f32(float %x, metadata !"round.upward")
  %down = call half @llvm.fptrunc.round.f16.f32(float %x, metadata !"round.downward")
  %inward = call float @llvm.fptrunc.round.f32.f64(double %y, metadata !"round.towardzero")
  %nearest = fptrunc float %inward to half
  store volatile half %up, ptr addrspace(1) %out
  %second = getelementptr half, ptr addrspace(1) %out, i32 1
  store volatile half %down, ptr addrspace(1) %second
  %third = getelementptr half, ptr addrspace(1) %out, i32 2
  store volatile half %nearest, ptr addrspace(1) %third
  ret void
}
