// The instructions and intrinsics for buffers, images, exports and interpolation.

include "amdgpu/instructions/buffers.td"
