// The image intrinsics, one for each operation and dimension. Their machine instructions number tens of thousands, so
// they have no rows: `select::images` spells one from the intrinsic's record, which is `image_<mnemonic>_<dimension>`.

// The data is of type 0, the coordinates of type 1, the gradients of type 2, and the bias of type 3.
class Operands<Role role, list<string> names> { dag Dag = !dag(ins, !listsplat(role, !size(names)), names); }

class Dimension<string name, list<string> axes, list<string> layers = []> {
  string Name = name;
  bit Gathers = !eq(!size(axes), 2);
  dag Coordinates = Operands<T1, !listconcat(axes, layers)>.Dag;
  dag Gradients = !con(Operands<T2, !foreach(axis, axes, "d"#axis#"dh")>.Dag,
                       Operands<T2, !foreach(axis, axes, "d"#axis#"dv")>.Dag);
}
defvar plain_dimensions = [Dimension<"1d", ["s"]>, Dimension<"2d", ["s", "t"]>, Dimension<"3d", ["s", "t", "r"]>,
                           Dimension<"cube", ["s", "t"], ["face"]>, Dimension<"1darray", ["s"], ["slice"]>,
                           Dimension<"2darray", ["s", "t"], ["slice"]>];
defvar msaa_dimensions = [Dimension<"2dmsaa", ["s", "t"], ["fragid"]>,
                          Dimension<"2darraymsaa", ["s", "t"], ["slice", "fragid"]>];
defvar all_dimensions = !listconcat(plain_dimensions, msaa_dimensions);

// It reads one channel of four texels, whatever its `dmask`.
def FourTexels : Property;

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
    def image_load#at : ImageRead<dimension.Coordinates, [MayLoad]>, Spelled<"load"#at>;
    def image_store#at : ImageStore<dimension.Coordinates>, Spelled<"store"#at>;
    def image_get_resinfo#at : ImageRead<(ins T1:$mip), []>, Spelled<"getresinfo"#at>;
    foreach name = ["swap", "add", "sub", "smin", "umin", "smax", "umax", "and", "or", "xor", "inc", "dec"] in
      def image_atomic_#name#at : ImageAtomic<dimension>, Spelled<"atomic_"#name#at>;
    def image_atomic_cmpswap#at : ImageAtomic<dimension, [], (ins T0:$vdata, T0:$cmp)>, Spelled<"atomic_cmpswap"#at>;
    foreach name = ["fmin", "fmax"] in
      def image_atomic_#name#at : ImageAtomic<dimension, [AnyOf<[BeforeGfx8, AllOf<[Gfx10Up, BeforeGfx11]>]>]>,
                                  Spelled<"atomic_"#name#at>;
    foreach name = ["add_flt", "min_flt", "max_flt", "pk_add_f16", "pk_add_bf16"] in
      def image_atomic_#name#at : ImageAtomic<dimension, [Gfx12Up]>, Spelled<"atomic_"#name#at>;
  }
  foreach dimension = msaa_dimensions in {
    defvar at = "_"#dimension.Name;
    def image_msaa_load#at
        : ImageRead<dimension.Coordinates, [MayLoad, FourTexels], [Gfx11Up]>, Spelled<"msaa_load"#at>;
    def image_msaa_load_x#at : ImageRead<dimension.Coordinates, [MayLoad], [Gfx10AEncoding, BeforeGfx11]>,
                               Spelled<"msaa_load_x"#at>;
  }
  foreach dimension = plain_dimensions in {
    defvar at = "_"#dimension.Name;
    defvar with_level = !con(dimension.Coordinates, (ins T1:$mip));
    def image_load_mip#at : ImageRead<with_level, [MayLoad]>, Spelled<"load_mip"#at>;
    def image_store_mip#at : ImageStore<with_level>, Spelled<"store_mip"#at>;
    def image_get_lod#at : ImageRead<dimension.Coordinates, [Convergent], [ExtendedImageInsts], with_sampler>,
                           Spelled<"getlod"#at>;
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
            def image_sample#name : ImageRead<address, loads, needs, with_sampler>, Spelled<"sample"#name>;
            // This only warms the cache.
            def image_sample#name#_nortn
                : Image<(outs), !con((ins Imm:$dmask), address), !listconcat([SideEffects], loads),
                        !listconcat([Gfx10Up], needs), with_sampler>, Spelled<"sample"#name#"_nortn">;
            if !and(dimension.Gathers, !not(detail.HasGradients)) then
              def image_gather4#name
                  : ImageRead<address, !listconcat([FourTexels], loads), gather_needs, with_sampler>,
                    Spelled<"gather4"#name>;
          }
        }
}

// The legal forms. They name the intrinsic and keep the positions of its operands, with `$noreg` where addresses have
// been joined, and end in flags for 16-bit addresses. LLVM counts an atomic as a load.
class LegalImage<list<Property> properties>
    : Generic<(outs), (ins Free:$name), !listconcat([Variadic, VariadicResults, Convergent, MayStore], properties)>;
foreach name = ["LOAD", "LOAD_D16", "LOAD_NORET"] in
  def G_AMDGPU_INTRIN_IMAGE_#name : LegalImage<[MayLoad]>;
foreach name = ["STORE", "STORE_D16"] in
  def G_AMDGPU_INTRIN_IMAGE_#name : LegalImage<[]>;
defvar legal_image_forms = [G_AMDGPU_INTRIN_IMAGE_LOAD, G_AMDGPU_INTRIN_IMAGE_LOAD_D16,
                            G_AMDGPU_INTRIN_IMAGE_LOAD_NORET, G_AMDGPU_INTRIN_IMAGE_STORE,
                            G_AMDGPU_INTRIN_IMAGE_STORE_D16];

// How many separate address registers an instruction can name: with a sampler, and without.
def sample_address_limit : Setting<[When<Gfx12Up, 4>, When<Gfx11Up, 5>, When<Gfx103Up, 13>, When<NsaEncoding, 5>], 1>;
def image_address_limit : Setting<[When<Gfx11Up, 5>, When<Gfx103Up, 13>, When<NsaEncoding, 5>], 1>;

//===-- Ray tracing ---------------------------------------------------------===//

def amdgcn_image_bvh_intersect_ray
    : Intrinsic<(outs v4s32:$dst), (ins T0:$node, s32:$extent, v3s32:$origin, T1:$direction, T1:$inverse, v4s32:$rsrc),
                [MayLoad]>;
// After $number come the addresses, the descriptor, and whether the directions are 16 bits wide. In $number, llc keeps
// its own build's number for the machine instruction. wavesel writes 0 and goes by the other operands.
def G_AMDGPU_BVH_INTERSECT_RAY : Generic<(outs v4s32:$dst), (ins Free:$number), [Variadic, MayLoad]>;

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
      : Machine<(outs vreg_320:$vdata, vreg_96:$new_origin, vreg_96:$new_direction),
                (ins vreg_64:$node, vreg_64:$extent_and_mask, vreg_96:$origin, vreg_96:$direction,
                     !if(is_dual, vreg_64, vgpr_32):$offsets, sgpr_128:$srsrc), [MayLoad]>;
}
defvar instance_rays = [G_AMDGPU_BVH_DUAL_INTERSECT_RAY, G_AMDGPU_BVH8_INTERSECT_RAY];
