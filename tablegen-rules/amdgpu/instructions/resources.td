// The instructions and intrinsics for buffers, images, exports and interpolation.

include "amdgpu/instructions/buffers.td"
include "amdgpu/instructions/buffer_intrinsics.td"
include "amdgpu/instructions/images.td"
include "amdgpu/instructions/graphics.td"
