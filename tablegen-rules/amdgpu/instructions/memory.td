// The instructions that reach memory through a pointer.
include "amdgpu/instructions/access_kinds.td"
include "amdgpu/instructions/scalar_memory.td"
include "amdgpu/instructions/flat.td"
include "amdgpu/instructions/data_share.td"
include "amdgpu/instructions/addresses.td"
include "amdgpu/instructions/memory_intrinsics.td"
