// How many registers there are, and how the waves of a SIMD share them.

def sgpr_count : Setting<[When<Gfx10Up, 106>], 102>;
def vgpr_count : Constant<256>;
def agpr_count : Setting<[When<MaiInsts, 256>], 0>;
// A wave's AGPRs follow its VGPRs in one file.
def UnifiedVgprFile : AllOf<[Gfx90aInsts]>;

def simd_vgprs : Setting<[
  When<UnifiedVgprFile, 512>,
  When<AllOf<[MoreVgprs, Wave32]>, 1536>,
  When<MoreVgprs, 768>,
  When<Wave32, 1024>,
  When<Gfx10Up, 512>,
], 256>;
// A wave gets a multiple of this many.
def vgpr_granule : Setting<[
  When<UnifiedVgprFile, 8>,
  When<AllOf<[MoreVgprs, Wave32]>, 24>,
  When<MoreVgprs, 12>,
  When<AllOf<[Gfx103Up, Wave32]>, 16>,
  When<AnyOf<[Gfx103Up, Wave32]>, 8>,
], 4>;
def simd_waves : Setting<[When<UnifiedVgprFile, 8>, When<Gfx103Up, 16>, When<Gfx10Up, 20>], 10>;
// The SIMDs that the waves of one work-group spread over.
def group_simds : Setting<[When<AllOf<[Gfx10Up, CuMode]>, 2>], 4>;

// An AGPR can be written from an SGPR or another AGPR, and be loaded and stored. Otherwise a VGPR stands between.
def CopiesAgprs : AllOf<[Gfx90aInsts]>;
// For how many instructions the allocator leaves a dead SGPR alone, since writing it would wait for its readers.
def sgpr_rest : Setting<[When<Gfx11Up, 8>], 0>;
