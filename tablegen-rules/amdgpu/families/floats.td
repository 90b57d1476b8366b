// Floats: arithmetic, compares, conversions and the functions that the GPU approximates.

include "amdgpu/legalize/floats.td"
include "amdgpu/legalize/float-conversions.td"
include "amdgpu/legalize/float-division.td"
include "amdgpu/legalize/float-functions.td"
include "amdgpu/combine/floats.td"
include "amdgpu/regbank/floats.td"
include "amdgpu/select/floats.td"
include "amdgpu/select/float-conversions.td"
include "amdgpu/select/float-signs.td"
include "amdgpu/select/float8.td"
