; RUN: llc -mtriple=amdgcn-- -mcpu=gfx1030 -verify-machineinstrs -simplify-mir -stop-after=instruction-select %s -o - | FileCheck -check-prefix=BARE %s
; RUN: llc -mtriple=amdgcn-mesa-mesa3d -mcpu=gfx1030 -verify-machineinstrs -simplify-mir -stop-after=instruction-select %s -o - | FileCheck -check-prefix=MESA %s

; With no runtime the sizes lie ahead of the kernel's arguments. A runtime has them in the dispatch packet.

define amdgpu_kernel void @sizes(ptr addrspace(1) %out) {
  ; BARE-LABEL: name: sizes{{$}}
  ; BARE: bb.0:
  ; BARE-NEXT: liveins: $sgpr2_sgpr3{{$}}
  ; BARE-NEXT: {{ $}}
  ; BARE-NEXT: [[R0:%[0-9]+]]:sreg_64 = COPY $sgpr2_sgpr3{{$}}
  ; BARE-NEXT: [[R1:%[0-9]+]]:sreg_64_xexec = S_LOAD_DWORDX2_IMM [[R0]], 36, 0 :: (dereferenceable invariant load (<2 x s32>), align 4, addrspace 4)
  ; BARE-NEXT: [[R2:%[0-9]+]]:sreg_64 = COPY [[R1]]{{$}}
  ; BARE-NEXT: [[R3:%[0-9]+]]:sreg_64_xexec_xnull = COPY [[R2]]{{$}}
  ; BARE-NEXT: [[R4:%[0-9]+]]:sreg_32_xm0_xexec = S_LOAD_DWORD_IMM [[R0]], 24, 0 :: (dereferenceable invariant load (s32), addrspace 4)
  ; BARE-NEXT: [[R5:%[0-9]+]]:sreg_32 = COPY [[R4]]{{$}}
  ; BARE-NEXT: [[R6:%[0-9]+]]:vgpr_32 = COPY [[R5]]{{$}}
  ; BARE-NEXT: [[R7:%[0-9]+]]:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
  ; BARE-NEXT: GLOBAL_STORE_DWORD_SADDR [[R7]], [[R6]], [[R3]], 0, 0, implicit $exec :: (volatile store (s32), addrspace 1)
  ; BARE-NEXT: [[R8:%[0-9]+]]:sreg_32_xm0_xexec = S_LOAD_DWORD_IMM [[R0]], 28, 0 :: (dereferenceable invariant load (s32), addrspace 4)
  ; BARE-NEXT: [[R9:%[0-9]+]]:sreg_32 = COPY [[R8]]{{$}}
  ; BARE-NEXT: [[R10:%[0-9]+]]:vgpr_32 = COPY [[R9]]{{$}}
  ; BARE-NEXT: [[R11:%[0-9]+]]:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
  ; BARE-NEXT: GLOBAL_STORE_DWORD_SADDR [[R11]], [[R10]], [[R3]], 0, 0, implicit $exec :: (volatile store (s32), addrspace 1)
  ; BARE-NEXT: [[R12:%[0-9]+]]:sreg_32_xm0_xexec = S_LOAD_DWORD_IMM [[R0]], 32, 0 :: (dereferenceable invariant load (s32), addrspace 4)
  ; BARE-NEXT: [[R13:%[0-9]+]]:sreg_32 = COPY [[R12]]{{$}}
  ; BARE-NEXT: [[R14:%[0-9]+]]:vgpr_32 = COPY [[R13]]{{$}}
  ; BARE-NEXT: [[R15:%[0-9]+]]:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
  ; BARE-NEXT: GLOBAL_STORE_DWORD_SADDR [[R15]], [[R14]], [[R3]], 0, 0, implicit $exec :: (volatile store (s32), addrspace 1)
  ; BARE-NEXT: [[R16:%[0-9]+]]:sreg_32_xm0_xexec = S_LOAD_DWORD_IMM [[R0]], 0, 0 :: (dereferenceable invariant load (s32), addrspace 4)
  ; BARE-NEXT: [[R17:%[0-9]+]]:vgpr_32 = COPY [[R16]]{{$}}
  ; BARE-NEXT: [[R18:%[0-9]+]]:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
  ; BARE-NEXT: GLOBAL_STORE_DWORD_SADDR [[R18]], [[R17]], [[R3]], 0, 0, implicit $exec :: (volatile store (s32), addrspace 1)
  ; BARE-NEXT: [[R19:%[0-9]+]]:sreg_32_xm0_xexec = S_LOAD_DWORD_IMM [[R0]], 4, 0 :: (dereferenceable invariant load (s32), addrspace 4)
  ; BARE-NEXT: [[R20:%[0-9]+]]:vgpr_32 = COPY [[R19]]{{$}}
  ; BARE-NEXT: [[R21:%[0-9]+]]:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
  ; BARE-NEXT: GLOBAL_STORE_DWORD_SADDR [[R21]], [[R20]], [[R3]], 0, 0, implicit $exec :: (volatile store (s32), addrspace 1)
  ; BARE-NEXT: [[R22:%[0-9]+]]:sreg_32_xm0_xexec = S_LOAD_DWORD_IMM [[R0]], 8, 0 :: (dereferenceable invariant load (s32), addrspace 4)
  ; BARE-NEXT: [[R23:%[0-9]+]]:vgpr_32 = COPY [[R22]]{{$}}
  ; BARE-NEXT: [[R24:%[0-9]+]]:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
  ; BARE-NEXT: GLOBAL_STORE_DWORD_SADDR [[R24]], [[R23]], [[R3]], 0, 0, implicit $exec :: (volatile store (s32), addrspace 1)
  ; BARE-NEXT: S_ENDPGM 0{{$}}
  ; BARE-NEXT: ...
  ; MESA-LABEL: name: sizes{{$}}
  ; MESA: bb.0:
  ; MESA-NEXT: liveins: $sgpr6_sgpr7, $sgpr4_sgpr5{{$}}
  ; MESA-NEXT: {{ $}}
  ; MESA-NEXT: [[R0:%[0-9]+]]:sreg_64 = COPY $sgpr4_sgpr5{{$}}
  ; MESA-NEXT: [[R1:%[0-9]+]]:sreg_64 = COPY $sgpr6_sgpr7{{$}}
  ; MESA-NEXT: [[R2:%[0-9]+]]:sreg_64_xexec = S_LOAD_DWORDX2_IMM [[R1]], 0, 0 :: (dereferenceable invariant load (<2 x s32>), align 16, addrspace 4)
  ; MESA-NEXT: [[R3:%[0-9]+]]:sreg_64 = COPY [[R2]]{{$}}
  ; MESA-NEXT: [[R4:%[0-9]+]]:sreg_64_xexec_xnull = COPY [[R3]]{{$}}
  ; MESA-NEXT: [[R5:%[0-9]+]]:sreg_32_xm0_xexec = S_LOAD_DWORD_IMM [[R0]], 4, 0 :: (dereferenceable invariant load (s32), addrspace 4)
  ; MESA-NEXT: [[R6:%[0-9]+]]:sreg_32 = S_MOV_B32 0{{$}}
  ; MESA-NEXT: [[R7:%[0-9]+]]:sreg_32 = S_MOV_B32 65535{{$}}
  ; MESA-NEXT: [[R8:%[0-9]+]]:sreg_32 = S_AND_B32 [[R5]], [[R7]], implicit-def dead $scc
  ; MESA-NEXT: [[R9:%[0-9]+]]:vgpr_32 = COPY [[R8]]{{$}}
  ; MESA-NEXT: [[R10:%[0-9]+]]:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
  ; MESA-NEXT: GLOBAL_STORE_DWORD_SADDR [[R10]], [[R9]], [[R4]], 0, 0, implicit $exec :: (volatile store (s32), addrspace 1)
  ; MESA-NEXT: [[R11:%[0-9]+]]:sreg_32_xm0_xexec = S_LOAD_DWORD_IMM [[R0]], 4, 0 :: (dereferenceable invariant load (s32), addrspace 4)
  ; MESA-NEXT: [[R12:%[0-9]+]]:sreg_32 = S_MOV_B32 16{{$}}
  ; MESA-NEXT: [[R13:%[0-9]+]]:sreg_32 = S_LSHR_B32 [[R11]], [[R12]], implicit-def dead $scc
  ; MESA-NEXT: [[R14:%[0-9]+]]:vgpr_32 = COPY [[R13]]{{$}}
  ; MESA-NEXT: [[R15:%[0-9]+]]:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
  ; MESA-NEXT: GLOBAL_STORE_DWORD_SADDR [[R15]], [[R14]], [[R4]], 0, 0, implicit $exec :: (volatile store (s32), addrspace 1)
  ; MESA-NEXT: [[R16:%[0-9]+]]:sreg_32_xm0_xexec = S_LOAD_DWORD_IMM [[R0]], 8, 0 :: (dereferenceable invariant load (s32), addrspace 4)
  ; MESA-NEXT: [[R17:%[0-9]+]]:sreg_32 = S_AND_B32 [[R16]], [[R7]], implicit-def dead $scc
  ; MESA-NEXT: [[R18:%[0-9]+]]:vgpr_32 = COPY [[R17]]{{$}}
  ; MESA-NEXT: [[R19:%[0-9]+]]:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
  ; MESA-NEXT: GLOBAL_STORE_DWORD_SADDR [[R19]], [[R18]], [[R4]], 0, 0, implicit $exec :: (volatile store (s32), addrspace 1)
  ; MESA-NEXT: [[R20:%[0-9]+]]:sreg_32_xm0_xexec = S_LOAD_DWORD_IMM [[R0]], 12, 0 :: (dereferenceable invariant load (s32), addrspace 4)
  ; MESA-NEXT: [[R21:%[0-9]+]]:sreg_32 = S_MOV_B32 1{{$}}
  ; MESA-NEXT: [[R22:%[0-9]+]]:sreg_32 = S_SUB_I32 [[R20]], [[R21]], implicit-def dead $scc
  ; MESA-NEXT: [[R23:%[0-9]+]]:sreg_32_xm0_xexec = S_LOAD_DWORD_IMM [[R0]], 4, 0 :: (dereferenceable invariant load (s32), addrspace 4)
  ; MESA-NEXT: [[R24:%[0-9]+]]:sreg_32 = S_AND_B32 [[R23]], [[R7]], implicit-def dead $scc
  ; MESA-NEXT: [[R25:%[0-9]+]]:vgpr_32 = V_CVT_F32_U32_e64 [[R24]], 0, 0, implicit $mode, implicit $exec
  ; MESA-NEXT: [[R26:%[0-9]+]]:vgpr_32 = nofpexcept V_RCP_IFLAG_F32_e64 0, [[R25]], 0, 0, implicit $mode, implicit $exec
  ; MESA-NEXT: [[R27:%[0-9]+]]:sreg_32 = S_MOV_B32 1333788670{{$}}
  ; MESA-NEXT: [[R28:%[0-9]+]]:vgpr_32 = nofpexcept V_MUL_F32_e64 0, [[R26]], 0, [[R27]], 0, 0, implicit $mode, implicit $exec
  ; MESA-NEXT: [[R29:%[0-9]+]]:vgpr_32 = nofpexcept V_CVT_U32_F32_e64 0, [[R28]], 0, 0, implicit $mode, implicit $exec
  ; MESA-NEXT: [[R30:%[0-9]+]]:sreg_32 = S_SUB_I32 [[R6]], [[R24]], implicit-def dead $scc
  ; MESA-NEXT: [[R31:%[0-9]+]]:vgpr_32 = V_MUL_LO_U32_e64 [[R30]], [[R29]], implicit $exec
  ; MESA-NEXT: [[R32:%[0-9]+]]:vgpr_32 = V_MUL_HI_U32_e64 [[R29]], [[R31]], implicit $exec
  ; MESA-NEXT: [[R33:%[0-9]+]]:vgpr_32 = V_ADD_U32_e64 [[R29]], [[R32]], 0, implicit $exec
  ; MESA-NEXT: [[R34:%[0-9]+]]:vgpr_32 = COPY [[R22]]{{$}}
  ; MESA-NEXT: [[R35:%[0-9]+]]:vgpr_32 = V_MUL_HI_U32_e64 [[R34]], [[R33]], implicit $exec
  ; MESA-NEXT: [[R36:%[0-9]+]]:vgpr_32 = V_MUL_LO_U32_e64 [[R35]], [[R24]], implicit $exec
  ; MESA-NEXT: [[R37:%[0-9]+]]:vgpr_32 = V_SUB_U32_e64 [[R22]], [[R36]], 0, implicit $exec
  ; MESA-NEXT: [[R38:%[0-9]+]]:sreg_32_xm0_xexec = V_CMP_GE_U32_e64 [[R37]], [[R24]], implicit $exec
  ; MESA-NEXT: [[R39:%[0-9]+]]:vgpr_32 = V_ADD_U32_e64 [[R35]], [[R21]], 0, implicit $exec
  ; MESA-NEXT: [[R40:%[0-9]+]]:vgpr_32 = V_CNDMASK_B32_e64 0, [[R35]], 0, [[R39]], [[R38]], implicit $exec
  ; MESA-NEXT: [[R41:%[0-9]+]]:vgpr_32 = V_SUB_U32_e64 [[R37]], [[R24]], 0, implicit $exec
  ; MESA-NEXT: [[R42:%[0-9]+]]:vgpr_32 = V_CNDMASK_B32_e64 0, [[R37]], 0, [[R41]], [[R38]], implicit $exec
  ; MESA-NEXT: [[R43:%[0-9]+]]:sreg_32_xm0_xexec = V_CMP_GE_U32_e64 [[R42]], [[R24]], implicit $exec
  ; MESA-NEXT: [[R44:%[0-9]+]]:vgpr_32 = V_ADD_U32_e64 [[R40]], [[R21]], 0, implicit $exec
  ; MESA-NEXT: [[R45:%[0-9]+]]:vgpr_32 = V_CNDMASK_B32_e64 0, [[R40]], 0, [[R44]], [[R43]], implicit $exec
  ; MESA-NEXT: [[R46:%[0-9]+]]:vgpr_32 = V_ADD_U32_e64 [[R45]], [[R21]], 0, implicit $exec
  ; MESA-NEXT: [[R47:%[0-9]+]]:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
  ; MESA-NEXT: GLOBAL_STORE_DWORD_SADDR [[R47]], [[R46]], [[R4]], 0, 0, implicit $exec :: (volatile store (s32), addrspace 1)
  ; MESA-NEXT: [[R48:%[0-9]+]]:sreg_32_xm0_xexec = S_LOAD_DWORD_IMM [[R0]], 16, 0 :: (dereferenceable invariant load (s32), addrspace 4)
  ; MESA-NEXT: [[R49:%[0-9]+]]:sreg_32 = S_SUB_I32 [[R48]], [[R21]], implicit-def dead $scc
  ; MESA-NEXT: [[R50:%[0-9]+]]:sreg_32_xm0_xexec = S_LOAD_DWORD_IMM [[R0]], 4, 0 :: (dereferenceable invariant load (s32), addrspace 4)
  ; MESA-NEXT: [[R51:%[0-9]+]]:sreg_32 = S_LSHR_B32 [[R50]], [[R12]], implicit-def dead $scc
  ; MESA-NEXT: [[R52:%[0-9]+]]:vgpr_32 = V_CVT_F32_U32_e64 [[R51]], 0, 0, implicit $mode, implicit $exec
  ; MESA-NEXT: [[R53:%[0-9]+]]:vgpr_32 = nofpexcept V_RCP_IFLAG_F32_e64 0, [[R52]], 0, 0, implicit $mode, implicit $exec
  ; MESA-NEXT: [[R54:%[0-9]+]]:vgpr_32 = nofpexcept V_MUL_F32_e64 0, [[R53]], 0, [[R27]], 0, 0, implicit $mode, implicit $exec
  ; MESA-NEXT: [[R55:%[0-9]+]]:vgpr_32 = nofpexcept V_CVT_U32_F32_e64 0, [[R54]], 0, 0, implicit $mode, implicit $exec
  ; MESA-NEXT: [[R56:%[0-9]+]]:sreg_32 = S_SUB_I32 [[R6]], [[R51]], implicit-def dead $scc
  ; MESA-NEXT: [[R57:%[0-9]+]]:vgpr_32 = V_MUL_LO_U32_e64 [[R56]], [[R55]], implicit $exec
  ; MESA-NEXT: [[R58:%[0-9]+]]:vgpr_32 = V_MUL_HI_U32_e64 [[R55]], [[R57]], implicit $exec
  ; MESA-NEXT: [[R59:%[0-9]+]]:vgpr_32 = V_ADD_U32_e64 [[R55]], [[R58]], 0, implicit $exec
  ; MESA-NEXT: [[R60:%[0-9]+]]:vgpr_32 = COPY [[R49]]{{$}}
  ; MESA-NEXT: [[R61:%[0-9]+]]:vgpr_32 = V_MUL_HI_U32_e64 [[R60]], [[R59]], implicit $exec
  ; MESA-NEXT: [[R62:%[0-9]+]]:vgpr_32 = V_MUL_LO_U32_e64 [[R61]], [[R51]], implicit $exec
  ; MESA-NEXT: [[R63:%[0-9]+]]:vgpr_32 = V_SUB_U32_e64 [[R49]], [[R62]], 0, implicit $exec
  ; MESA-NEXT: [[R64:%[0-9]+]]:sreg_32_xm0_xexec = V_CMP_GE_U32_e64 [[R63]], [[R51]], implicit $exec
  ; MESA-NEXT: [[R65:%[0-9]+]]:vgpr_32 = V_ADD_U32_e64 [[R61]], [[R21]], 0, implicit $exec
  ; MESA-NEXT: [[R66:%[0-9]+]]:vgpr_32 = V_CNDMASK_B32_e64 0, [[R61]], 0, [[R65]], [[R64]], implicit $exec
  ; MESA-NEXT: [[R67:%[0-9]+]]:vgpr_32 = V_SUB_U32_e64 [[R63]], [[R51]], 0, implicit $exec
  ; MESA-NEXT: [[R68:%[0-9]+]]:vgpr_32 = V_CNDMASK_B32_e64 0, [[R63]], 0, [[R67]], [[R64]], implicit $exec
  ; MESA-NEXT: [[R69:%[0-9]+]]:sreg_32_xm0_xexec = V_CMP_GE_U32_e64 [[R68]], [[R51]], implicit $exec
  ; MESA-NEXT: [[R70:%[0-9]+]]:vgpr_32 = V_ADD_U32_e64 [[R66]], [[R21]], 0, implicit $exec
  ; MESA-NEXT: [[R71:%[0-9]+]]:vgpr_32 = V_CNDMASK_B32_e64 0, [[R66]], 0, [[R70]], [[R69]], implicit $exec
  ; MESA-NEXT: [[R72:%[0-9]+]]:vgpr_32 = V_ADD_U32_e64 [[R71]], [[R21]], 0, implicit $exec
  ; MESA-NEXT: [[R73:%[0-9]+]]:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
  ; MESA-NEXT: GLOBAL_STORE_DWORD_SADDR [[R73]], [[R72]], [[R4]], 0, 0, implicit $exec :: (volatile store (s32), addrspace 1)
  ; MESA-NEXT: [[R74:%[0-9]+]]:sreg_32_xm0_xexec = S_LOAD_DWORD_IMM [[R0]], 20, 0 :: (dereferenceable invariant load (s32), addrspace 4)
  ; MESA-NEXT: [[R75:%[0-9]+]]:sreg_32 = S_SUB_I32 [[R74]], [[R21]], implicit-def dead $scc
  ; MESA-NEXT: [[R76:%[0-9]+]]:sreg_32_xm0_xexec = S_LOAD_DWORD_IMM [[R0]], 8, 0 :: (dereferenceable invariant load (s32), addrspace 4)
  ; MESA-NEXT: [[R77:%[0-9]+]]:sreg_32 = S_AND_B32 [[R76]], [[R7]], implicit-def dead $scc
  ; MESA-NEXT: [[R78:%[0-9]+]]:vgpr_32 = V_CVT_F32_U32_e64 [[R77]], 0, 0, implicit $mode, implicit $exec
  ; MESA-NEXT: [[R79:%[0-9]+]]:vgpr_32 = nofpexcept V_RCP_IFLAG_F32_e64 0, [[R78]], 0, 0, implicit $mode, implicit $exec
  ; MESA-NEXT: [[R80:%[0-9]+]]:vgpr_32 = nofpexcept V_MUL_F32_e64 0, [[R79]], 0, [[R27]], 0, 0, implicit $mode, implicit $exec
  ; MESA-NEXT: [[R81:%[0-9]+]]:vgpr_32 = nofpexcept V_CVT_U32_F32_e64 0, [[R80]], 0, 0, implicit $mode, implicit $exec
  ; MESA-NEXT: [[R82:%[0-9]+]]:sreg_32 = S_SUB_I32 [[R6]], [[R77]], implicit-def dead $scc
  ; MESA-NEXT: [[R83:%[0-9]+]]:vgpr_32 = V_MUL_LO_U32_e64 [[R82]], [[R81]], implicit $exec
  ; MESA-NEXT: [[R84:%[0-9]+]]:vgpr_32 = V_MUL_HI_U32_e64 [[R81]], [[R83]], implicit $exec
  ; MESA-NEXT: [[R85:%[0-9]+]]:vgpr_32 = V_ADD_U32_e64 [[R81]], [[R84]], 0, implicit $exec
  ; MESA-NEXT: [[R86:%[0-9]+]]:vgpr_32 = COPY [[R75]]{{$}}
  ; MESA-NEXT: [[R87:%[0-9]+]]:vgpr_32 = V_MUL_HI_U32_e64 [[R86]], [[R85]], implicit $exec
  ; MESA-NEXT: [[R88:%[0-9]+]]:vgpr_32 = V_MUL_LO_U32_e64 [[R87]], [[R77]], implicit $exec
  ; MESA-NEXT: [[R89:%[0-9]+]]:vgpr_32 = V_SUB_U32_e64 [[R75]], [[R88]], 0, implicit $exec
  ; MESA-NEXT: [[R90:%[0-9]+]]:sreg_32_xm0_xexec = V_CMP_GE_U32_e64 [[R89]], [[R77]], implicit $exec
  ; MESA-NEXT: [[R91:%[0-9]+]]:vgpr_32 = V_ADD_U32_e64 [[R87]], [[R21]], 0, implicit $exec
  ; MESA-NEXT: [[R92:%[0-9]+]]:vgpr_32 = V_CNDMASK_B32_e64 0, [[R87]], 0, [[R91]], [[R90]], implicit $exec
  ; MESA-NEXT: [[R93:%[0-9]+]]:vgpr_32 = V_SUB_U32_e64 [[R89]], [[R77]], 0, implicit $exec
  ; MESA-NEXT: [[R94:%[0-9]+]]:vgpr_32 = V_CNDMASK_B32_e64 0, [[R89]], 0, [[R93]], [[R90]], implicit $exec
  ; MESA-NEXT: [[R95:%[0-9]+]]:sreg_32_xm0_xexec = V_CMP_GE_U32_e64 [[R94]], [[R77]], implicit $exec
  ; MESA-NEXT: [[R96:%[0-9]+]]:vgpr_32 = V_ADD_U32_e64 [[R92]], [[R21]], 0, implicit $exec
  ; MESA-NEXT: [[R97:%[0-9]+]]:vgpr_32 = V_CNDMASK_B32_e64 0, [[R92]], 0, [[R96]], [[R95]], implicit $exec
  ; MESA-NEXT: [[R98:%[0-9]+]]:vgpr_32 = V_ADD_U32_e64 [[R97]], [[R21]], 0, implicit $exec
  ; MESA-NEXT: [[R99:%[0-9]+]]:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
  ; MESA-NEXT: GLOBAL_STORE_DWORD_SADDR [[R99]], [[R98]], [[R4]], 0, 0, implicit $exec :: (volatile store (s32), addrspace 1)
  ; MESA-NEXT: S_ENDPGM 0{{$}}
  ; MESA-NEXT: ...
  %size_x = call i32 @llvm.r600.read.local.size.x()
  store volatile i32 %size_x, ptr addrspace(1) %out
  %size_y = call i32 @llvm.r600.read.local.size.y()
  store volatile i32 %size_y, ptr addrspace(1) %out
  %size_z = call i32 @llvm.r600.read.local.size.z()
  store volatile i32 %size_z, ptr addrspace(1) %out
  %count_x = call i32 @llvm.r600.read.ngroups.x()
  store volatile i32 %count_x, ptr addrspace(1) %out
  %count_y = call i32 @llvm.r600.read.ngroups.y()
  store volatile i32 %count_y, ptr addrspace(1) %out
  %count_z = call i32 @llvm.r600.read.ngroups.z()
  store volatile i32 %count_z, ptr addrspace(1) %out
  ret void
}
