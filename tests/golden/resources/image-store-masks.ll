; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -verify-machineinstrs %s -o - | FileCheck %s

; The data has a register for each channel of the mask, and one if there is none.
; CHECK: image_store v{{[0-9]+}}, v4, s[0:7] dim
; CHECK: image_store v[0:1], v4, s[0:7] dmask:0x5
define void @fewer_channels(<8 x i32> inreg %image, <4 x float> %texel, i32 %x) {
  call void @llvm.amdgcn.image.store.1d.v4f32.i32(<4 x float> %texel, i32 0, i32 %x, <8 x i32> %image, i32 0, i32 0)
  call void @llvm.amdgcn.image.store.1d.v4f32.i32(<4 x float> %texel, i32 5, i32 %x, <8 x i32> %image, i32 0, i32 0)
  ret void
}
