// How each memory unit forms an address, as fragments.

let Module = "isel::amdgpu::addresses" in
def scratch_descriptor : Action<operand_t, (ins), "the descriptor of private memory">;

// An SGPR, or the SGPR that a VGPR is a copy of.
def ScalarSource : Fragment<[Case<(is $x), (is $source), [(set $source, (uncopied $x)), (matches $source, InSgpr)]>]>;

// A 64-bit offset whose upper half is zero.
def Offset32 : Fragment<[
  Case<(G_ZEXT s32:$x), (is $x)>,
  Case<(G_MERGE_VALUES s32:$x, 0), (is $x)>,
]>;

// A base, and a constant that the instruction can add to it. Each list of guards is one way for $n to be fit.
class BaseAndOffset<list<list<dag>> ways, list<Condition> needs = []> : Fragment<!listconcat(
  !foreach(way, ways, Case<(is (G_PTR_ADD $base, (imm $n)):$sum), (yield $base, $n), way, needs>),
  [Case<(is $base), (yield $base, 0)>])>;

//===-- Scalar loads --------------------------------------------------------===//

def most_smem_offset : Setting<[When<Gfx12Up, 0x7fffff>, When<Gfx9Up, 0x7ffff>], 0xfffff>;

// The hardware drops the low bits of each part of an address before it adds them. The sum is aligned, so if one of
// two parts is, then both are.
def is_whole_units : Macro<(ins $n), (equal (bit_and $n, (within_unit)), 0)>;
defvar smem_sum = (G_PTR_ADD $base, (Offset32 InSgpr:$soffset));
def SmemSum : Fragment<[
  Case<smem_sum, (yield $base, $soffset), [(is_masked_zero $soffset, (within_unit))]>,
  Case<smem_sum, (yield $base, $soffset), [(is_masked_zero $base, (within_unit))]>,
]>;

def SmemImmediate : Fragment<[
  Case<(G_PTR_ADD $base, (imm $n)), (yield $base, $n), [(within $n, 0, most_smem_offset), (is_whole_units $n)],
       [Gfx8Up]>,
  Case<(G_PTR_ADD $base, (imm $n)), (yield $base, (quotient $n, 4)), [(within $n, 0, 1020), (divides 4, $n)],
       [BeforeGfx8]>,
]>;
def SmemLiteral : Fragment<[
  Case<(G_PTR_ADD $base, (imm $n)), (yield $base, (quotient $n, 4)), [(fits_unsigned $n, 34), (divides 4, $n)]>,
]>;
def SmemRegister : Fragment<[
  Case<(G_PTR_ADD $base, (imm $n)), (yield $base, (S_MOV_B32 $n)), [(fits_unsigned $n, 32), (is_whole_units $n)]>,
  Case<(SmemSum $base, $soffset), (yield $base, $soffset)>,
]>;
def SmemBoth : Fragment<[
  Case<(SmemImmediate (SmemSum $base, $soffset), $n), (yield $base, $soffset, $n)>,
]>;

//===-- Flat and global -----------------------------------------------------===//

def flat_offset_bits : Setting<[When<Gfx12Up, 24>, When<Gfx11Up, 13>, When<Gfx10Up, 12>], 13>;
def most_flat_offset : Macro<(ins), (low_mask (minus flat_offset_bits, 1))>;
def least_flat_offset : Setting<[When<Gfx12Up, -8388608>], 0>;

// The base alone decides which segment a flat instruction reaches, so the sum must lie in the same object.
def FlatAddress : BaseAndOffset<[[(within $n, least_flat_offset, (most_flat_offset)), (def_flagged $sum, inbounds)]],
                                [FlatInstOffsets, Not<FlatSegmentOffsetBug>]>;
def GlobalAddress : BaseAndOffset<[[(fits_signed $n, flat_offset_bits)]]>;

// A constant that is too large leaves a round rest, so that accesses near each other share one sum.
defvar is_far = [(no (fits_signed $n, flat_offset_bits)), (set $near, (as_signed $n, flat_offset_bits))];
def GlobalLaneAddress : Fragment<[
  Case<(G_PTR_ADD $base, (imm $n)), (yield (G_PTR_ADD $base, (s64 (minus $n, $near))), $near), is_far, [OwnBackEnd]>,
  Case<(GlobalAddress $base, $n), (yield $base, $n)>,
]>;

// A uniform base and each lane's unsigned offset from it.
def ScalarBase : Fragment<[
  Case<(G_PTR_ADD (ScalarSource $base), (Offset32 $lanes)), (yield $base, $lanes)>,
  Case<(G_PTR_ADD (ScalarSource $base), InVgpr:$lanes), (yield $base, (LOW $lanes)), [(known_unsigned $lanes, 32)]>,
  Case<(ScalarSource $base), (yield $base, (V_MOV_B32_e32 0)), [(no (is_constant $base)), (no (is_undef $base))]>,
]>;
def GlobalScalarAddress : Fragment<[
  Case<(G_PTR_ADD (ScalarSource $base), (imm $n)),
       (yield $base, (V_MOV_B32_e32 $rest), (minus $n, $rest)),
       [(less (most_flat_offset), $n), (set $rest, (bit_and $n, (bit_xor (most_flat_offset), -1))),
        (fits_unsigned $rest, 32)]>,
  Case<(G_PTR_ADD (ScalarBase $base, $lanes), (imm $n)),
       (yield (G_PTR_ADD $base, (s64 (minus $n, $near))), $lanes, $near), is_far, [OwnBackEnd]>,
  Case<(GlobalAddress (ScalarBase $base, $lanes), $n), (yield $base, $lanes, $n)>,
]>;

//===-- Private memory ------------------------------------------------------===//

// Frame lowering puts the place of a stack object straight into the instruction.
def FrameOrRegister : Fragment<[Case<(G_FRAME_INDEX $object), (is $object)>, Case<(is $x), (is $x)>]>;
def FrameOrScalar : Fragment<[Case<(G_FRAME_INDEX $object), (is $object)>, Case<(ScalarSource $x), (is $x)>]>;

def least_scratch_offset : Setting<[When<AnyOf<[NegativeScratchOffsetBug, NegativeUnalignedScratchOffsetBug]>, 0>,
                                    When<Gfx12Up, -8388608>, When<Gfx11Up, -4096>], -2048>;
def fits_scratch : Macro<(ins $n), (within $n, least_scratch_offset, (most_flat_offset))>;

// Before gfx12 a base is unsigned, and so must not be a negative number that the offset makes up for.
def ScratchAddress : BaseAndOffset<[
  [(fits_scratch $n), (equal Gfx12Up, 1)],
  [(fits_scratch $n), (def_flagged $sum, nuw)],
  [(fits_scratch $n), (less $n, 0)],
  [(fits_scratch $n), (sign_bit_zero $base)],
]>;
def ScratchScalarBase : Fragment<[
  Case<(G_PTR_ADD (G_FRAME_INDEX $object), (ScalarSource $by)), (S_ADD_I32 $object, $by)>,
  Case<(FrameOrScalar $base), (is $base)>,
]>;
defvar scratch_sum = (is (G_PTR_ADD (FrameOrScalar $saddr):$base, InVgpr:$lanes):$sum);
def UnsignedScratchBases : Fragment<[
  Case<scratch_sum, (yield $saddr, $lanes), needs = [Gfx12Up]>,
  Case<scratch_sum, (yield $saddr, $lanes), [(def_flagged $sum, nuw)]>,
  Case<scratch_sum, (yield $saddr, $lanes), [(sign_bit_zero $base), (sign_bit_zero $lanes)]>,
]>;
// gfx11 goes wrong if the sum carries out of its low two bits.
def ScratchBases : Fragment<[
  Case<(UnsignedScratchBases $saddr, $lanes), (yield $saddr, $lanes), needs = [AnyOf<[BeforeGfx11, Gfx12Up]>]>,
  Case<(UnsignedScratchBases $saddr, $lanes), (yield $saddr, $lanes), [(is_masked_zero $lanes, 3)]>,
]>;

defvar most_buffer_offset = 4095;
// Before gfx9 the base alone is checked against the size of private memory.
def ScratchBufferBase : BaseAndOffset<[
  [(within $n, 0, most_buffer_offset), (equal Gfx9Up, 1)],
  [(within $n, 0, most_buffer_offset), (sign_bit_zero $base)],
]>;
def ScratchPerLane : Fragment<[
  Case<(imm $n), (yield (V_MOV_B32_e32 (bit_and $n, -4096)), (bit_and $n, most_buffer_offset)), [(no (equal $n, -1))]>,
  Case<(ScratchBufferBase (FrameOrRegister $base), $n), (yield $base, $n)>,
]>;
// A kernel's stack pointer is a placeholder as yet, which only a copy may read.
def WaveOffset : Fragment<[Case<(is $x), (sreg_32 (COPY $x)), needs = [IsEntry]>, Case<(is $x), (is $x)>]>;
def ScratchPerWave : Fragment<[
  Case<(G_AMDGPU_WAVE_ADDRESS (WaveOffset $wave)), (yield $wave, 0)>,
  Case<(G_PTR_ADD (G_AMDGPU_WAVE_ADDRESS (WaveOffset $wave)), (imm $n)), (yield $wave, $n),
       [(within $n, 0, most_buffer_offset)]>,
  Case<(imm $n), (yield 0, $n), [(within $n, 0, most_buffer_offset)]>,
]>;

//===-- Global memory through a buffer, on gfx6 and gfx7 --------------------===//

// 32-bit data, and under HSA addresses that the IOMMU translates.
def global_buffer_format : Setting<[When<IsHsa, 0x100f000>], 0xf000>;
def buffer_tail : Macro<(ins $records),
                        (sreg_64 (REG_SEQUENCE (S_MOV_B32 $records), sub0, (S_MOV_B32 global_buffer_format), sub1))>;
def buffer_at : Macro<(ins $tail, $base), (sgpr_128 (REG_SEQUENCE $base, sub0_sub1, $tail, sub2_sub3))>;

def GlobalBufferAddress : BaseAndOffset<[[(fits_unsigned $n, 32)]]>;
def ScalarAndImmediate : Fragment<[
  Case<(imm $n), (yield 0, $n), [(within $n, 0, most_buffer_offset)]>,
  Case<(imm $n), (yield (S_MOV_B32 $n), 0)>,
]>;
def BufferBases : Fragment<[
  Case<(G_PTR_ADD (ScalarSource $base), $lanes), (yield (buffer_at (buffer_tail 0), $base), $lanes)>,
  Case<(G_PTR_ADD $lanes, (ScalarSource $base)), (yield (buffer_at (buffer_tail 0), $base), $lanes)>,
  Case<(is $lanes), (yield (buffer_at (buffer_tail 0), (S_MOV_B64 0)), $lanes)>,
]>;
def BufferScalarBase : Fragment<[Case<(is InSgpr:$base), (buffer_at (buffer_tail 0xffffffff), $base)>]>;

//===-- The data share ------------------------------------------------------===//

def DsAddress : BaseAndOffset<[
  [(fits_unsigned $n, 16), (equal DsAnyBase, 1)],
  [(fits_unsigned $n, 16), (sign_bit_zero $base)],
]>;
// Fixed addresses share one register of zero, which also lets later passes pair their accesses.
def DsLaneAddress : Fragment<[
  Case<(imm $n), (yield (V_MOV_B32_e32 0), $n), [(within $n, 1, 65535)]>,
  Case<(DsAddress $base, $n), (yield $base, $n)>,
]>;

// The halves of a value, as two elements of `bytes` each.
class DsPairAddress<int bytes> : Fragment<[
  Case<(DsAddress $base, $n), (yield $base, (quotient $n, bytes), (plus (quotient $n, bytes), 1)),
       [(divides bytes, $n), (less $n, !mul(bytes, 255))]>,
  Case<(is $base), (yield $base, 0, 1)>,
]>;
def DsPair32 : DsPairAddress<4>;
def DsPair64 : DsPairAddress<8>;
