// Conditions that follow from the features, the triple and the function.

def IsHsa : Circumstance<"the HSA runtime (amdgcn-amd-amdhsa)">;
def IsPal : Circumstance<"the PAL runtime (amdgcn-amd-amdpal)">;
def IsMesa : Circumstance<"Mesa (amdgcn-mesa-mesa3d)">;
def CodeObject5Up : Circumstance<"code object version 5 or later">;
def Optimizing : Circumstance<"optimization">;
// Some rules select what suits wavesel's passes after selection, where others leave the same to llc's.
def OwnBackEnd : Circumstance<"wavesel's own back end">;
def IsKernel : Circumstance<"a kernel">;
def IsEntry : Circumstance<"a kernel or a shader">;
def OwnsLds : Circumstance<"a function that has LDS of its own">;
def IsShader : Circumstance<"a shader">;
def IsPixelShader : Circumstance<"a pixel shader">;
def SingleLane : Circumstance<"a work-group of one lane">;
def IeeeMode : Circumstance<"the IEEE float mode">;
def Dx10Clamp : Circumstance<"the mode that clamps NaN to zero">;
def F32Denormals : Circumstance<"a mode that keeps f32 denormals">;
def F16F64Denormals : Circumstance<"a mode that keeps f16 and f64 denormals">;
// Such a function may run in either mode, so the two conditions above hold for it, and mean only "may keep".
def DynamicF32Denormals : Circumstance<"a mode for f32 denormals that the caller chooses">;
def DynamicF16F64Denormals : Circumstance<"a mode for f16 and f64 denormals that the caller chooses">;
def NoNansAnywhere : Circumstance<"the attribute no-nans-fp-math">;
def NoSignedZerosAnywhere : Circumstance<"the attribute no-signed-zeros-fp-math">;

class Named<string meaning, list<Condition> parts> : AllOf<parts> { let Meaning = meaning; }

def Wave32 : Named<"waves of 32 lanes", [Gfx10Up, Not<AsksWave64>]>;
def Wave64 : Named<"waves of 64 lanes", [Not<Wave32>]>;
def NoDivergence : AnyOf<[SingleLane, LacksDivergence]>;

def BeforeGfx7 : Named<"gfx6", [Not<Gfx7Up>]>;
def BeforeGfx8 : Named<"a GPU before gfx8", [Not<Gfx8Up>]>;
def BeforeGfx9 : Named<"a GPU before gfx9", [Not<Gfx9Up>]>;
def BeforeGfx10 : Named<"a GPU before gfx10", [Not<Gfx10Up>]>;
def BeforeGfx11 : Named<"a GPU before gfx11", [Not<Gfx11Up>]>;
def BeforeGfx12 : Named<"a GPU before gfx12", [Not<Gfx12Up>]>;

// An older GPU has no encoding for these, whatever its features ask for.
def Has16BitInsts : Named<"the feature `16-bit-insts`", [Asks16BitInsts, Gfx8Up]>;
def PackedInsts : Named<"the feature `vop3p`", [AsksPackedInsts, Gfx9Up]>;

// A 16-bit instruction has three forms: before gfx11, and from then on with halves of VGPRs or whole ones.
def Plain16 : Named<"16-bit instructions as gfx8 to gfx10 have them", [Has16BitInsts, Not<True16Insts>]>;
def True16 : Named<"16-bit registers (the feature `real-true16`)", [True16Insts, RealTrue16]>;
def Fake16 : Named<"gfx11 or later without `real-true16`", [True16Insts, Not<RealTrue16>]>;
def NoTrue16 : Named<"16-bit values in whole registers", [Not<True16>]>;

def wave_size : Setting<[When<Wave32, 32>], 64>;
// How many SGPRs and literals one vector instruction can read.
def constant_bus_limit : Setting<[When<Gfx10Up, 2>], 1>;

def flat_space : Constant<0>;
def global_space : Constant<1>;
def region_space : Constant<2>;
def local_space : Constant<3>;
def constant_space : Constant<4>;
def private_space : Constant<5>;
def constant32_space : Constant<6>;
def buffer_fat_space : Constant<7>;
def buffer_resource_space : Constant<8>;
def buffer_strided_space : Constant<9>;

// Two halves become a word by `G_BUILD_VECTOR`, which packed instructions fold, and not by shifts and masks.
def JoinsHalvesAsVector : AllOf<[PackedInsts]>;
