// The intrinsics of the data share and of global memory. Each is legal as it is, and most just need banks.

let Module = "isel::amdgpu::addresses" in
def shader_code : Function<int_t, (ins), "ordered counters can tell this kind of shader">;

defvar counters = [amdgcn_ds_append, amdgcn_ds_consume, amdgcn_ds_ordered_add, amdgcn_ds_ordered_swap];
defvar wave_syncs = !foreach(name, !listconcat(gws_with_value, gws_without_value),
    !cast<Opcode>("amdgcn_ds_gws_"#name));
defvar loads_to_lds = [amdgcn_global_load_lds, amdgcn_load_to_lds];
defvar per_lane_accesses = [
  amdgcn_ds_add_gs_reg, amdgcn_ds_sub_gs_reg, amdgcn_ds_read_tr4_b64, amdgcn_ds_read_tr6_b96, amdgcn_ds_read_tr8_b64,
  amdgcn_ds_read_tr16_b64, amdgcn_global_load_tr_b64, amdgcn_global_load_tr_b128, amdgcn_global_atomic_ordered_add_b64,
  amdgcn_ds_bvh_stack_rtn, amdgcn_ds_bvh_stack_push4_pop1_rtn, amdgcn_ds_bvh_stack_push8_pop1_rtn,
  amdgcn_ds_bvh_stack_push8_pop2_rtn,
];

def legal_memory_intrinsic
    : Legalize<!listconcat(counters, wave_syncs, loads_to_lds, per_lane_accesses, [amdgcn_s_prefetch_data]), [Legal<>]>;
foreach name = ["fmin", "fmax"] in
  def atomic_#name#_number : Legalize<
    !foreach(space, ["flat", "global"], !cast<Opcode>("amdgcn_"#space#"_atomic_"#name#"_num")),
    [Do<[s32], (!cast<Opcode>("G_ATOMICRMW_"#!toupper(name)) $address, $value)>]>;

// What goes into m0 is uniform by contract.
def counter_banks : Banks<counters, [OnVector<[], (places Sgpr:$address)>]>;
def wave_sync_banks : Banks<wave_syncs, [OnVector<[], (places Sgpr:$resource)>]>;
def load_to_lds_banks : Banks<loads_to_lds, [OnVector<[], (places Sgpr:$to)>]>;
def per_lane_access_banks : Banks<per_lane_accesses, [OnVector<>]>;
def prefetch_data_banks : Banks<[amdgcn_s_prefetch_data], [
  Map<Always, [S<WidePointer>], Sgpr>,
  Do<[], (no_result)>,
]>;

//===-- The data share ------------------------------------------------------===//

foreach name = ["append", "consume"] in
  def ds_#name : Selects<[!cast<Opcode>("amdgcn_ds_"#name)], !foreach(pointer, [p3, p2],
    Do<[pointer], (do (set M0, (COPY $base)), (!cast<Opcode>("DS_"#!toupper(name)) $n, !eq(pointer, p2))),
       when = [(matches $address, (DsAddress $base, $n))]>)>;

// The offset's fields: the counter from bit 2, two flags from bit 8, the kind of shader from bit 10 until gfx11,
// the operation at bit 12, and from gfx10 on the number of dwords, less one, from bit 14.
def packed_field : Macro<(ins $value, $mask, $at), (shift_left (bit_and $value, $mask), $at)>;
class OrderedCount<int operation, dag more, list<Condition> needs, list<dag> when = []>
    : Do<[p2], (do (set M0, (COPY $address)),
                 (DS_ORDERED_COUNT $value, (bit_or (bit_or (packed_field $index, 63, 2),
                     (packed_field $releases, 1, 8)),
                                                   (bit_or (packed_field $is_done, 1, 9),
                                                       (bit_or !shl(operation, 12), more))))),
         needs, when>;
defvar ordered_dwords = [(set $dwords, (shift_right $index, 24)), (within $dwords, 1, 4)];
foreach name = ["add", "swap"] in {
  defvar operation = !eq(name, "swap");
  def ds_ordered_#name : Selects<[!cast<Opcode>("amdgcn_ds_ordered_"#name)], [
    OrderedCount<operation, (packed_field (minus $dwords, 1), 3, 14), [Gfx11Up], ordered_dwords>,
    OrderedCount<operation, (bit_or (packed_field (minus $dwords, 1), 3, 14), (packed_field (shader_code), 3, 10)),
        [Gfx10Up],
                 ordered_dwords>,
    OrderedCount<operation, (packed_field (shader_code), 3, 10), [BeforeGfx10]>,
  ]>;
}

foreach name = ["add", "sub"] in {
  defvar instruction = !cast<Opcode>("DS_"#!toupper(name)#"_GS_REG_RTN");
  def ds_#name#_gs_reg : Selects<[!cast<Opcode>("amdgcn_ds_"#name#"_gs_reg")], [
    Do<[s32], (LOW (instruction $value, $offset))>,
    Do<[s64], (instruction $value, $offset)>,
  ]>;
}

// The resource is the sum of the offset and of bits 16 to 21 of m0.
def GwsResource : Fragment<[
  Case<(imm $n), (do (set M0, (S_MOV_B32 0)), (is $n)), [(fits_unsigned $n, 16)]>,
  Case<(G_ADD $base, (imm $n)), (do (set M0, (COPY (S_LSHL_B32 $base, 16))), (is $n)), [(fits_unsigned $n, 16)]>,
  Case<(is $base), (do (set M0, (COPY (S_LSHL_B32 $base, 16))), (is 0))>,
]>;
defvar gws_resource = [(matches $resource, (GwsResource $n))];
foreach name = gws_with_value in {
  defvar instruction = !cast<Opcode>("DS_GWS_"#!toupper(name));
  def ds_gws_#name : Selects<[!cast<Opcode>("amdgcn_ds_gws_"#name)], [
    Do<[], (instruction (vreg_64 (REG_SEQUENCE $value, sub0, (vgpr_32 (IMPLICIT_DEF)), sub1)), $n), [VgprAlign2],
       gws_resource>,
    Do<[], (instruction $value, $n), when = gws_resource>,
  ]>;
}
foreach name = gws_without_value in
  def ds_gws_#name : Selects<[!cast<Opcode>("amdgcn_ds_gws_"#name)], [
    Do<[], (!cast<Opcode>("DS_GWS_"#!toupper(name)) $n), when = gws_resource>,
  ]>;

def ds_read_tr4 : Select<(amdgcn_ds_read_tr4_b64 (DsAddress $base, $n)), (DS_READ_B64_TR_B4 $base, $n)>;
def ds_read_tr6 : Select<(amdgcn_ds_read_tr6_b96 (DsAddress $base, $n)), (DS_READ_B96_TR_B6 $base, $n)>;
def ds_read_tr8 : Select<(amdgcn_ds_read_tr8_b64 (DsAddress $base, $n)), (DS_READ_B64_TR_B8 $base, $n)>;
def ds_read_tr16 : Select<(amdgcn_ds_read_tr16_b64 (DsAddress $base, $n)), (DS_READ_B64_TR_B16 $base, $n)>;

//===-- Global memory -------------------------------------------------------===//

class GlobalIntrinsicRow<Addressing mode, dag data>
    : Do<[], !con(data, !setdagop(mode.Operands, !getdagop(data))), when = [mode.Guard]>;

foreach width = [64, 128] in
  foreach wave = ["w32", "w64"] in
    def load_tr_b#width#_#wave : Selects<[!cast<Opcode>("amdgcn_global_load_tr_b"#width)], !foreach(mode, global_modes,
      GlobalIntrinsicRow<mode, (InstructionOf<mode, "LOAD_TR_B"#width#"_"#wave>.Is)>)>;

def ordered_add : Selects<[amdgcn_global_atomic_ordered_add_b64], !foreach(mode, global_modes,
  GlobalIntrinsicRow<mode, (InstructionOf<mode, "ATOMIC_ORDERED_ADD_B64", "_RTN">.Is (is $value):$vdata)>)>;

// The offset applies to both addresses, so none can be folded into it. Only the low bits of a policy are the GPU's.
foreach load = lds_loads in {
  defvar has_size = (equal $bytes, load.Bytes);
  defvar setup = (do (set M0, (COPY $to)), (as_load_to_lds global_space, load.Bytes));
  def load_to_lds_#load.Bytes : Selects<loads_to_lds, [
    Do<[GlobalPointer],
       !con(setup, (do (!cast<Opcode>(load.Name#"_SADDR") $base, $lanes, $offset, (bit_and $policy, 31)))),
       when = [has_size, (matches $address, (ScalarBase $base, $lanes))]>,
    Do<[GlobalPointer], !con(setup, (do (!cast<Opcode>(load.Name) $address, $offset, (bit_and $policy, 31)))),
       when = [has_size]>,
  ]>;
}

def prefetch_range : Selects<[amdgcn_s_prefetch_data], [
  Rewrite<(self (SmemImmediate $base, $n), (imm $count)), (S_PREFETCH_DATA $base, $n, SGPR_NULL, (bit_and $count, 31))>,
  Rewrite<(self $base, (imm $count)), (S_PREFETCH_DATA $base, 0, SGPR_NULL, (bit_and $count, 31))>,
  Rewrite<(self (SmemImmediate $base, $n), $count), (S_PREFETCH_DATA $base, $n, $count, 0)>,
  Do<[], (S_PREFETCH_DATA $address, 0, $length, 0)>,
]>;

class SelectsStackStep<list<Opcode> intrinsics, Opcode instruction>
    : Selects<intrinsics, [Do<[], (instruction $address, $last, $nodes, (as_unsigned $offset, 16))>]>;
def select_stack_push4
    : SelectsStackStep<[amdgcn_ds_bvh_stack_rtn, amdgcn_ds_bvh_stack_push4_pop1_rtn], DS_BVH_STACK_RTN_B32>;
def select_stack_push8 : SelectsStackStep<[amdgcn_ds_bvh_stack_push8_pop1_rtn], DS_BVH_STACK_PUSH8_POP1_RTN_B32>;
def select_stack_pop2 : SelectsStackStep<[amdgcn_ds_bvh_stack_push8_pop2_rtn], DS_BVH_STACK_PUSH8_POP2_RTN_B64>;
