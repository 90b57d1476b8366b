// The root of the built-in rules. docs/rules.md explains the notation.

include "schema.td"
include "generic/types.td"
include "generic/properties.td"
include "generic/opcodes.td"
include "generic/extra-floats.td"
include "generic/front.td"
include "generic/intrinsics.td"
include "generic/natives.td"

include "amdgpu/features.td"
include "amdgpu/other_features.td"
include "amdgpu/conditions.td"
include "amdgpu/gpus.td"
include "amdgpu/registers.td"
include "amdgpu/register_files.td"

include "amdgpu/instructions/formats.td"
include "amdgpu/instructions/basic.td"
include "amdgpu/instructions/control.td"
include "amdgpu/instructions/integers.td"
include "amdgpu/instructions/floats.td"
include "amdgpu/instructions/vectors.td"
include "amdgpu/instructions/memory.td"
include "amdgpu/instructions/resources.td"
include "amdgpu/instructions/waves.td"

include "amdgpu/address_spaces.td"
include "amdgpu/abi.td"

// What every family builds on.
include "amdgpu/legalize/values.td"
include "amdgpu/legalize/artifacts.td"
include "amdgpu/legalize/control.td"
include "amdgpu/legalize/arguments.td"
include "amdgpu/regbank/values.td"
include "amdgpu/regbank/control.td"
include "amdgpu/select/values.td"
include "amdgpu/select/control.td"

include "amdgpu/families/integers.td"
include "amdgpu/families/floats.td"
include "amdgpu/families/memory.td"
include "amdgpu/families/vectors.td"
include "amdgpu/families/resources.td"
include "amdgpu/families/waves.td"

include "amdgpu/translation.td"

// What the front end does before the legalizer.
include "amdgpu/simplify/limits.td"
include "amdgpu/simplify/integers.td"
include "amdgpu/simplify/floats.td"
include "amdgpu/simplify/values.td"
include "amdgpu/simplify/addresses.td"
include "amdgpu/expand/blocks.td"
include "amdgpu/expand/atomics.td"
include "amdgpu/expand/copies.td"
