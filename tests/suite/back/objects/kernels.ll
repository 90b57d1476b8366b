; Kernels that differ in all that a descriptor or the metadata can say.

@tile = addrspace(3) global [100 x float] poison

define amdgpu_kernel void @arguments(ptr addrspace(1) noalias writeonly %out, ptr addrspace(4) noalias readonly %in, i8 %n,
    <3 x i16> %vector, ptr addrspace(4) byref({ i8, double }) align 32 %record, ptr addrspace(3) align 16 %shared,
    ptr %"any; \22thing\22", { i32, i8 } %pair, half %"0x10") #0 {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(4) %hidden, i32 %x
  %a = load i32, ptr addrspace(4) %at
  %b = load i32, ptr addrspace(4) %in
  %sum = add i32 %a, %b
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @opencl(ptr addrspace(4) %image, ptr addrspace(4) %sampler, ptr addrspace(1) %out) #1
    !kernel_arg_type !1 !kernel_arg_base_type !1 !kernel_arg_access_qual !2 !kernel_arg_type_qual !3 !kernel_arg_name !4
    !reqd_work_group_size !5 !work_group_size_hint !5 {
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %z = call i32 @llvm.amdgcn.workgroup.id.z()
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %size = load i32, ptr addrspace(4) %packet
  %at = getelementptr float, ptr addrspace(3) @tile, i32 %y
  store volatile i32 %z, ptr addrspace(3) %at
  store i32 %size, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @"with scratch"(ptr addrspace(1) %out, i32 %index) #2 {
  %array = alloca [300 x i32], addrspace(5)
  %at = getelementptr i32, ptr addrspace(5) %array, i32 %index
  %id = call i64 @llvm.amdgcn.dispatch.id()
  store volatile i64 %id, ptr addrspace(5) %at
  %z = call i32 @llvm.amdgcn.workitem.id.z()
  %is_first = icmp eq i32 %z, 0
  %value = select i1 %is_first, i32 %index, i32 7
  store i32 %value, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "uniform-work-group-size"="true" "amdgpu-max-num-workgroups"="4,5,6" }
attributes #1 = { "amdgpu-flat-work-group-size"="64,64" "denormal-fp-math-f32"="preserve-sign,ieee" }
attributes #2 = { "amdgpu-ieee"="false" "amdgpu-dx10-clamp"="false" "denormal-fp-math"="preserve-sign" "device-init" }

!opencl.ocl.version = !{!0}
!llvm.printf.fmts = !{!6}
!0 = !{i32 2, i32 0}
!1 = !{!"image2d_t", !"sampler_t", !"int*"}
!2 = !{!"read_only", !"none", !"none"}
!3 = !{!"", !"const", !"restrict volatile"}
!4 = !{!"true", !"gr\C3\B6\C3\9Fe", !"it's: #1"}
!5 = !{i32 8, i32 4, i32 2}
!6 = !{!"1:1:4:%d \5C \22\0A"}
