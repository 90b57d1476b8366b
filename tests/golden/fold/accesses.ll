; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 -verify-machineinstrs -stop-after=si-load-store-opt %s -o - | FileCheck -check-prefixes=CHECK,ECC %s
; RUN: wavesel check -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 --trials=4 %s
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -verify-machineinstrs -stop-after=si-load-store-opt %s -o - | FileCheck -check-prefixes=CHECK,KEEPS %s
; RUN: wavesel check -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 --trials=4 %s
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1201 -verify-machineinstrs -stop-after=si-load-store-opt %s -o - | FileCheck -check-prefixes=CHECK,KEEPS %s
; RUN: wavesel check -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1201 --trials=4 %s

; CHECK-LABEL: name: lds_pairs
; CHECK: DS_READ2_B32_gfx9 %{{[0-9]+}}, 0, 9, 0
; CHECK: DS_WRITE2ST64_B64_gfx9 {{.*}}, 1, 4, 0
define i32 @lds_pairs(ptr addrspace(3) %p, i64 %x, i64 %y) {
  %far = getelementptr i32, ptr addrspace(3) %p, i32 9
  %a = load i32, ptr addrspace(3) %far
  %b = load i32, ptr addrspace(3) %p
  %first = getelementptr i64, ptr addrspace(3) %p, i32 256
  %second = getelementptr i64, ptr addrspace(3) %p, i32 64
  store i64 %x, ptr addrspace(3) %first
  store i64 %y, ptr addrspace(3) %second
  %r = sub i32 %a, %b
  ret i32 %r
}

; CHECK-LABEL: name: lds_accesses_between
; CHECK-NOT: {{DS_READ2|DS_WRITE2}}
; CHECK: SI_RETURN
define i32 @lds_accesses_between(ptr addrspace(3) %p, i32 %x) {
  %index = and i32 %x, 15
  %any = getelementptr i32, ptr addrspace(3) %p, i32 %index
  %far = getelementptr i32, ptr addrspace(3) %p, i32 9
  %a = load i32, ptr addrspace(3) %p
  store i32 %x, ptr addrspace(3) %any
  %b = load i32, ptr addrspace(3) %far
  store i32 %a, ptr addrspace(3) %far
  %c = load i32, ptr addrspace(3) %any
  store i32 %b, ptr addrspace(3) %p
  ret i32 %c
}

; The store is in the way of selection, which would move the load down to the join.
; CHECK-LABEL: name: high_half
; ECC-NOT: D16_HI
; KEEPS: DS_READ_U16_D16_HI
; CHECK: DS_WRITE_B32
define <2 x half> @high_half(ptr addrspace(3) %p, ptr addrspace(3) %q, ptr addrspace(3) %out) {
  %low = load half, ptr addrspace(3) %p
  %high = load half, ptr addrspace(3) %q
  store i32 0, ptr addrspace(3) %out
  %first = insertelement <2 x half> poison, half %low, i32 0
  %both = insertelement <2 x half> %first, half %high, i32 1
  ret <2 x half> %both
}

; CHECK-LABEL: name: four_bytes
; ECC-COUNT-3: V_LSHL_OR_B32
; KEEPS-COUNT-2: GLOBAL_LOAD_UBYTE_D16_HI
; KEEPS: V_LSHL_OR_B32
; CHECK-NOT: V_LSHL_OR_B32
; CHECK: SI_RETURN
define i32 @four_bytes(ptr addrspace(1) %p) {
  %p1 = getelementptr i8, ptr addrspace(1) %p, i64 16
  %p2 = getelementptr i8, ptr addrspace(1) %p, i64 32
  %p3 = getelementptr i8, ptr addrspace(1) %p, i64 48
  %b0 = load i8, ptr addrspace(1) %p
  %b1 = load i8, ptr addrspace(1) %p1
  %b2 = load i8, ptr addrspace(1) %p2
  %b3 = load i8, ptr addrspace(1) %p3
  %v0 = insertelement <4 x i8> poison, i8 %b0, i32 0
  %v1 = insertelement <4 x i8> %v0, i8 %b1, i32 1
  %v2 = insertelement <4 x i8> %v1, i8 %b2, i32 2
  %v3 = insertelement <4 x i8> %v2, i8 %b3, i32 3
  %r = bitcast <4 x i8> %v3 to i32
  ret i32 %r
}

; CHECK-LABEL: name: high_half_first
; KEEPS: DS_READ_U16_gfx9
; KEEPS-NEXT: DS_READ_U16_D16_HI
define <2 x half> @high_half_first(ptr addrspace(3) %p, ptr addrspace(3) %q) {
  %high = load half, ptr addrspace(3) %q
  %low = load half, ptr addrspace(3) %p
  %first = insertelement <2 x half> poison, half %low, i32 0
  %both = insertelement <2 x half> %first, half %high, i32 1
  ret <2 x half> %both
}

; CHECK-LABEL: name: high_half_overwritten
; CHECK-NOT: D16_HI
; CHECK: SI_RETURN
define <2 x half> @high_half_overwritten(ptr addrspace(3) %p, ptr addrspace(3) %q) {
  %high = load half, ptr addrspace(3) %q
  store half 1.0, ptr addrspace(3) %p
  %any = getelementptr half, ptr addrspace(3) %q, i32 5
  %low = load half, ptr addrspace(3) %any
  %first = insertelement <2 x half> poison, half %low, i32 0
  %both = insertelement <2 x half> %first, half %high, i32 1
  ret <2 x half> %both
}
