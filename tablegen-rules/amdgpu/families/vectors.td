// The rules of this family, in the order that they are tried.
include "amdgpu/legalize/elements.td"
