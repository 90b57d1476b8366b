// How instructions become bytes and text, on gfx9, gfx10.3, gfx11 and gfx12.

include "amdgpu/encodings/schema.td"
include "amdgpu/encodings/scalar_layouts.td"
include "amdgpu/encodings/vector_layouts.td"
include "amdgpu/encodings/memory_layouts.td"
include "amdgpu/encodings/suffixes.td"
include "amdgpu/encodings/short_forms.td"

include "amdgpu/encodings/scalar.td"
include "amdgpu/encodings/vector.td"
include "amdgpu/encodings/compares.td"
include "amdgpu/encodings/matrices.td"
include "amdgpu/encodings/memory.td"
include "amdgpu/encodings/buffers.td"
include "amdgpu/encodings/images.td"
