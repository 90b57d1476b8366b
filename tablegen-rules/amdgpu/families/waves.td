// Calls, lane and wave intrinsics, barriers and messages.

include "amdgpu/legalize/calls.td"
include "amdgpu/legalize/lanes.td"
include "amdgpu/legalize/messages.td"
include "amdgpu/regbank/calls.td"
include "amdgpu/regbank/lanes.td"
include "amdgpu/regbank/messages.td"
include "amdgpu/select/calls.td"
include "amdgpu/select/lanes.td"
include "amdgpu/select/messages.td"
