// How far the front end's optimizations go.

// An array that is indexed becomes a vector only if it is no larger than this, and only within a share of a lane's
// registers.
def most_array_dwords : Setting<[], 32>;
def vgprs_per_simd : Setting<[When<AllOf<[Gfx10Up, Wave32]>, 1024>, When<Gfx10Up, 512>], 256>;
def addressable_vgprs : Setting<[], 256>;
def simds_per_group : Setting<[], 4>;
// Those below the first that a callee must save.
def callee_vgprs : Setting<[], 40>;

// In bits. A uniform load may be this wide, and a divergent one is split again.
def widest_merged_load : Setting<[], 512>;
def widest_merged_store : Setting<[], 128>;
// A misaligned access to the data share is slower than its parts, even where it is allowed.
def merged_ds_alignment : Setting<[], 4>;

// A branch gives way to selects if they and its arms come to no more dwords than this. llc's passes keep branches.
def most_speculated : Setting<[When<OwnBackEnd, 3>], 0>;
// It is cheap, and harmless on any inputs.
def Speculatable : Property;
def : HaveProperty<Speculatable, [
  G_ADD, G_SUB, G_AND, G_OR, G_XOR, G_SHL, G_LSHR, G_ASHR, G_SMIN, G_SMAX, G_UMIN, G_UMAX, G_PTR_ADD, G_ICMP, G_FCMP,
  G_SELECT, G_TRUNC, G_ZEXT, G_SEXT, G_BITCAST, G_FNEG, G_FABS, G_FADD, G_FSUB, G_FMUL, G_FMA,
]>;
