// The image intrinsics, one for each operation and dimension. Each names the base of its instructions in
// `image_machine.td`, and has its dimension for a key.

// The data is of type 0, the coordinates of type 1, the gradients of type 2, and the bias of type 3.
class Operands<Role role, list<string> names> { dag Dag = !dag(ins, !listsplat(role, !size(names)), names); }

// The key of a dimension is its number in an instruction, plus this if it has layers.
def image_layered_key : Constant<8>;

class Dimension<string name, list<string> axes, list<string> layers = [], int number = 0> {
  string Name = name;
  int Key = !add(number, !if(!empty(!listremove(layers, ["fragid"])), 0, image_layered_key.Value));
  bit Gathers = !eq(!size(axes), 2);
  dag Coordinates = Operands<T1, !listconcat(axes, layers)>.Dag;
  dag Gradients = !con(Operands<T2, !foreach(axis, axes, "d"#axis#"dh")>.Dag,
                       Operands<T2, !foreach(axis, axes, "d"#axis#"dv")>.Dag);
}
defvar plain_dimensions = [
  Dimension<"1d", ["s"], [], 0>,
  Dimension<"2d", ["s", "t"], [], 1>,
  Dimension<"3d", ["s", "t", "r"], [], 2>,
  Dimension<"cube", ["s", "t"], ["face"], 3>,
  Dimension<"1darray", ["s"], ["slice"], 4>,
  Dimension<"2darray", ["s", "t"], ["slice"], 5>,
];
defvar msaa_dimensions = [
  Dimension<"2dmsaa", ["s", "t"], ["fragid"], 6>,
  Dimension<"2darraymsaa", ["s", "t"], ["slice", "fragid"], 7>,
];
defvar all_dimensions = !listconcat(plain_dimensions, msaa_dimensions);

// It reads one channel of four texels, whatever its `dmask`.
def FourTexels : Property;
// Its channels are 16 bits wide.
def HalfTexels : Property;

def ImageDescriptor : Either<[v4s32, v8s32]>;

// With `texfail`, a second result says whether the texels were there.
class Image<dag results, dag inputs, list<Property> properties, list<Condition> needs = [], dag sampler = (ins)>
    : Intrinsic<results, !con(inputs, (ins ImageDescriptor:$rsrc), sampler, (ins Imm:$texfail, Imm:$cpol)),
                properties> {
  let Needs = !listconcat([ImageInsts], needs);
}
class ImageRead<dag address, list<Property> properties, list<Condition> needs = [], dag sampler = (ins)>
    : Image<(outs T0:$dst), !con((ins Imm:$dmask), address), !listconcat([VariadicResults], properties), needs,
            sampler>;
class ImageStore<dag address> : Image<(outs), !con((ins T0:$vdata, Imm:$dmask), address), [MayStore]>;
class ImageAtomic<Dimension dimension, list<Condition> needs = [], dag data = (ins T0:$vdata)>
    : Image<(outs T0:$dst), !con(data, dimension.Coordinates), [MayLoad, MayStore, Atomic, Divergent], needs>;
class Spelled<string name> { string Spelling = "llvm.amdgcn.image."#!subst("_", ".", name); }
// `operation` is as in the intrinsic's name, and `base` as in the instruction's.
class OnImage<Dimension dimension, string operation, string base = operation, string more = "">
    : Spelled<operation#"_"#dimension.Name#more>, VariantOf<"IMAGE_"#!toupper(base), dimension.Key>;

// Each modifier of a sample adds to its name and to its address.
class SampleModifier<string name, dag before = (ins), dag after = (ins)> {
  string Name = name;
  dag Before = before;
  dag After = after;
}
defvar no_modifier = SampleModifier<"">;
defvar clamp_modifiers = [no_modifier, SampleModifier<"_cl", (ins), (ins T1:$clamp)>];
defvar with_sampler = (ins v4s32:$sampler, Imm:$unorm);

// How a sample finds its level of detail. Without a level or gradients, it compares the lanes of a quad.
class Detail<string name, dag before = (ins), dag after = (ins), bit from_quad = 0, bit has_gradients = 0,
             list<Condition> needs = []> : SampleModifier<name, before, after> {
  list<Property> Quad = !if(from_quad, [Convergent], []<Property>);
  bit HasGradients = has_gradients;
  list<SampleModifier> Clamps = !if(!or(from_quad, has_gradients), clamp_modifiers, [no_modifier]);
  list<Condition> DetailNeeds = needs;
}
defvar details = [Detail<"", from_quad = 1>, Detail<"_b", (ins T3:$bias), from_quad = 1>,
                  Detail<"_l", (ins), (ins T1:$lod)>, Detail<"_lz">, Detail<"_d", has_gradients = 1>,
                  Detail<"_cd", has_gradients = 1, needs = [BeforeGfx11]>];

defset list<Opcode> image_intrinsics = {
  foreach dimension = all_dimensions in {
    defvar at = "_"#dimension.Name;
    def image_load#at : ImageRead<dimension.Coordinates, [MayLoad]>, OnImage<dimension, "load">;
    def image_store#at : ImageStore<dimension.Coordinates>, OnImage<dimension, "store">;
    def image_get_resinfo#at : ImageRead<(ins T1:$mip), []>, OnImage<dimension, "getresinfo", "get_resinfo">;
    foreach name = ["swap", "add", "sub", "smin", "umin", "smax", "umax", "and", "or", "xor", "inc", "dec"] in
      def image_atomic_#name#at : ImageAtomic<dimension>, OnImage<dimension, "atomic_"#name>;
    def image_atomic_cmpswap#at : ImageAtomic<dimension, [], (ins T0:$vdata, T0:$cmp)>,
                                  OnImage<dimension, "atomic_cmpswap">;
    foreach name = ["fmin", "fmax"] in
      def image_atomic_#name#at : ImageAtomic<dimension, [AnyOf<[BeforeGfx8, AllOf<[Gfx10Up, BeforeGfx11]>]>]>,
                                  OnImage<dimension, "atomic_"#name>;
    foreach name = ["add_flt", "min_flt", "max_flt", "pk_add_f16", "pk_add_bf16"] in
      def image_atomic_#name#at : ImageAtomic<dimension, [Gfx12Up]>, OnImage<dimension, "atomic_"#name>;
  }
  foreach dimension = msaa_dimensions in {
    defvar at = "_"#dimension.Name;
    def image_msaa_load#at
        : ImageRead<dimension.Coordinates, [MayLoad, FourTexels], [Gfx11Up]>, OnImage<dimension, "msaa_load">;
    def image_msaa_load_x#at : ImageRead<dimension.Coordinates, [MayLoad], [Gfx10AEncoding, BeforeGfx11]>,
                               OnImage<dimension, "msaa_load_x">;
  }
  foreach dimension = plain_dimensions in {
    defvar at = "_"#dimension.Name;
    defvar with_level = !con(dimension.Coordinates, (ins T1:$mip));
    def image_load_mip#at : ImageRead<with_level, [MayLoad]>, OnImage<dimension, "load_mip">;
    def image_store_mip#at : ImageStore<with_level>, OnImage<dimension, "store_mip">;
    def image_get_lod#at : ImageRead<dimension.Coordinates, [Convergent], [ExtendedImageInsts], with_sampler>,
                           OnImage<dimension, "getlod", "get_lod">;
  }
  foreach compare = [no_modifier, SampleModifier<"_c", (ins s32:$zcompare)>] in
    foreach detail = details in
      foreach clamp = detail.Clamps in
        foreach offset = [no_modifier, SampleModifier<"_o", (ins s32:$offset)>] in {
          defvar modifiers = compare.Name#detail.Name#clamp.Name#offset.Name;
          defvar needs = !if(!empty(modifiers), []<Condition>, !listconcat([ExtendedImageInsts], detail.DetailNeeds));
          // gfx11 dropped most of the gathers that take an offset.
          defvar gather_lasts = !or(!empty(offset.Name), !eq(modifiers, "_o"), !eq(detail.Name, "_lz"));
          defvar gather_needs = !if(gather_lasts, [ExtendedImageInsts], [ExtendedImageInsts, BeforeGfx11]);
          foreach dimension = plain_dimensions in {
            defvar name = modifiers#"_"#dimension.Name;
            defvar address = !con(offset.Before, detail.Before, compare.Before,
                                  !if(detail.HasGradients, dimension.Gradients, (ins)), dimension.Coordinates,
                                  detail.After, clamp.After);
            defvar loads = !listconcat([MayLoad], detail.Quad);
            def image_sample#name : ImageRead<address, loads, needs, with_sampler>,
                                    OnImage<dimension, "sample"#modifiers>;
            // This only warms the cache.
            def image_sample#name#_nortn
                : Image<(outs), !con((ins Imm:$dmask), address), !listconcat([SideEffects], loads),
                        !listconcat([Gfx10Up], needs), with_sampler>,
                  OnImage<dimension, "sample"#modifiers, more = "_nortn">;
            if !and(dimension.Gathers, !not(detail.HasGradients)) then
              def image_gather4#name
                  : ImageRead<address, !listconcat([FourTexels], loads), gather_needs, with_sampler>,
                    OnImage<dimension, "gather4"#modifiers>;
          }
        }
}

// The legal forms. They name the intrinsic and keep the positions of its operands, with `$noreg` where addresses have
// been joined, and end in flags for 16-bit addresses. LLVM counts an atomic as a load.
class LegalImage<list<Property> properties>
    : Generic<(outs), (ins Free:$name), !listconcat([Variadic, VariadicResults, Convergent, MayStore], properties)>;
def G_AMDGPU_INTRIN_IMAGE_LOAD : LegalImage<[MayLoad]>;
def G_AMDGPU_INTRIN_IMAGE_LOAD_D16 : LegalImage<[MayLoad, HalfTexels]>;
def G_AMDGPU_INTRIN_IMAGE_LOAD_NORET : LegalImage<[MayLoad]>;
def G_AMDGPU_INTRIN_IMAGE_STORE : LegalImage<[]>;
def G_AMDGPU_INTRIN_IMAGE_STORE_D16 : LegalImage<[HalfTexels]>;
defvar legal_image_forms = [G_AMDGPU_INTRIN_IMAGE_LOAD, G_AMDGPU_INTRIN_IMAGE_LOAD_D16,
                            G_AMDGPU_INTRIN_IMAGE_LOAD_NORET, G_AMDGPU_INTRIN_IMAGE_STORE,
                            G_AMDGPU_INTRIN_IMAGE_STORE_D16];

// How many separate address registers an instruction can name: with a sampler, and without.
def sample_address_limit : Setting<[When<Gfx12Up, 4>, When<Gfx11Up, 5>, When<Gfx103Up, 13>, When<NsaEncoding, 5>], 1>;
def image_address_limit : Setting<[When<Gfx11Up, 5>, When<Gfx103Up, 13>, When<NsaEncoding, 5>], 1>;
// How many of them stay separate when there are more, and the rest go in one tuple.
def sample_addresses_apart : Setting<[When<Not<PartialNsaEncoding>, 0>, When<Gfx12Up, 3>, When<Gfx11Up, 4>], 0>;
def image_addresses_apart : Setting<[When<AllOf<[PartialNsaEncoding, Gfx11Up]>, 4>], 0>;

// The fewest bits of a coordinate, and of a gradient that need not be as wide as the coordinates.
def narrowest_coordinate : Setting<[When<HasA16, 16>], 32>;
def narrowest_free_gradient : Setting<[When<HasG16, 16>], 32>;

// How many 16-bit channels a register holds; 0 where there are none.
def halves_per_texel_register : Setting<[When<BeforeGfx8, 0>, When<UnpackedD16Vmem, 1>], 2>;
// With these bugs, the hardware packs the halves but reserves a register for each.
def halves_per_stored_register : Setting<[When<ImageStoreD16Bug, 1>], 2>;
def spare_half_gather_registers : Setting<[When<UnpackedD16Vmem, 0>, When<ImageGather4D16Bug, 2>], 0>;

//===-- Ray tracing ---------------------------------------------------------===//

def amdgcn_image_bvh_intersect_ray
    : Intrinsic<(outs v4s32:$dst), (ins T0:$node, s32:$extent, v3s32:$origin, T1:$direction, T1:$inverse, v4s32:$rsrc),
                [MayLoad]>;
// After $number come the addresses, the descriptor, and whether the directions are 16 bits wide. In $number, llc keeps
// its own build's number for the machine instruction. wavesel writes 0 and goes by the other operands.
def G_AMDGPU_BVH_INTERSECT_RAY : Generic<(outs v4s32:$dst), (ins Free:$number), [Variadic, MayLoad]>,
                                 VariantOf<"IMAGE_BVH_INTERSECT_RAY">;

// These also give the ray as it enters an instance.
foreach name = ["BVH_DUAL", "BVH8"] in {
  defvar is_dual = !eq(name, "BVH_DUAL");
  defvar results = (outs v10s32:$dst, v3s32:$new_origin, v3s32:$new_direction);
  defvar ray = (ins v3s32:$origin, v3s32:$direction, !if(is_dual, v2s32, s32):$offsets, v4s32:$rsrc);
  def amdgcn_image_#!tolower(name)#_intersect_ray
      : Intrinsic<results, !con((ins s64:$node, s32:$extent, s8:$mask), ray), [MayLoad]>;
  def G_AMDGPU_#name#_INTERSECT_RAY
      : Generic<results, !con((ins Imm:$number, s64:$node, v2s32:$extent_and_mask), ray), [MayLoad]>;
  let Needs = [BvhDualBvh8Insts], Reads = [EXEC] in
  def IMAGE_#name#_INTERSECT_RAY_gfx12
      : Machine<(outs vreg_320:$vdata, vreg_96:$origin_out, vreg_96:$direction_out),
                (ins vreg_64:$node, vreg_64:$extent_and_mask, vreg_96:$origin, vreg_96:$direction,
                     !if(is_dual, vreg_64, vgpr_32):$offsets, sgpr_128:$srsrc), [MayLoad]>;
}
defvar instance_rays = [G_AMDGPU_BVH_DUAL_INTERSECT_RAY, G_AMDGPU_BVH8_INTERSECT_RAY];
