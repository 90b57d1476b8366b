// What reading LLVM IR, or building code, needs to know of the GPU and of llc.

// Where `llvm.fmuladd` is one fused instruction. Elsewhere it is two, which may become a G_FMAD. Doubles always fuse.
def FusesF32 : AnyOf<[AllOf<[FastFmaf, DlInsts]>, AllOf<[QuickFma, Not<MadF32>]>]>;
def FusesF16 : AllOf<[Gfx8Up, Not<MadF16>]>;

// The last dword of a descriptor for plain bytes. It names a format, without which a buffer counts as unbound. From
// gfx10 on it also sets bit 24, as those GPUs require, and chooses the range check on offsets.
def raw_buffer_flags : Setting<[When<Gfx10Up, 0x31027000>], 0x27000>;

// How many lanes hold one copy of a WMMA's factor, and the fewest bits from one element of its sum to the next.
def wmma_factor_lanes : Setting<[When<BeforeGfx12, 16>, When<Wave32, 32>], 64>;
def wmma_sum_pitch : Setting<[When<BeforeGfx12, 32>], 16>;

// An operand of inline assembly names its class by llc 22's number for it. `asm_class_vgpr_32` is that of `vgpr_32`.
multiclass AssemblyClasses<string file, string suffix, list<int> numbers> {
  foreach index = !range(numbers) in {
    defvar width = tuple_widths[index];
    def _#file#"_"#width#suffix : Constant<numbers[index]>;
  }
}
def asm_class_vgpr_16 : Constant<3>;
def asm_class_vgpr_32 : Constant<18>;
def asm_class_agpr_32 : Constant<24>;
def asm_class_sreg_32 : Constant<27>;
defm asm_class : AssemblyClasses<"sgpr", "", [70, 99, 148, 186, 227, 274, 326, 382, 442, 510, 582, 671, 830]>;
defm asm_class : AssemblyClasses<"vreg", "", [42, 76, 106, 155, 192, 235, 282, 335, 391, 455, 523, 596, 692]>;
defm asm_class : AssemblyClasses<"vreg", "_align2", [46, 80, 111, 159, 195, 239, 285, 339, 394, 459, 526, 599, 695]>;
defm asm_class : AssemblyClasses<"areg", "", [51, 83, 120, 164, 202, 246, 294, 348, 405, 470, 539, 616, 728]>;
defm asm_class : AssemblyClasses<"areg", "_align2", [60, 88, 131, 172, 210, 257, 305, 362, 419, 487, 556, 639, 775]>;
