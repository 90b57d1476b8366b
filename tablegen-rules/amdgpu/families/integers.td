// The rules of this family, in the order that they are tried.
include "amdgpu/legalize/integers.td"
include "amdgpu/regbank/integers.td"
include "amdgpu/select/integers.td"
