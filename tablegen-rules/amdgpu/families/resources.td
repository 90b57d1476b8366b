// The rules for buffers, images, exports and interpolation, in the order that they are tried.

include "amdgpu/legalize/images.td"
include "amdgpu/legalize/buffers.td"
include "amdgpu/legalize/graphics.td"
include "amdgpu/combine/buffers.td"
include "amdgpu/regbank/resources.td"
include "amdgpu/select/images.td"
include "amdgpu/select/buffers.td"
include "amdgpu/select/graphics.td"
