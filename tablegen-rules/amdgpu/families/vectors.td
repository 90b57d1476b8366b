// The rules of this family, in the order that they are tried.
include "amdgpu/legalize/elements.td"
include "amdgpu/combine/artifacts.td"
include "amdgpu/regbank/elements.td"
include "amdgpu/select/elements.td"
include "amdgpu/select/halves.td"
include "amdgpu/select/sums.td"
include "amdgpu/select/matrices.td"
