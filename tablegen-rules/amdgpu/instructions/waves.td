// The instructions and intrinsics that concern a wave as a whole.

include "amdgpu/instructions/calls.td"
include "amdgpu/instructions/lanes.td"
include "amdgpu/instructions/messages.td"
