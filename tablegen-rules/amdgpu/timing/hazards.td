// Pairs of instructions that the hardware does not keep apart by itself. The facts are those of AMD's ISA manuals
// ("Manually Inserted Wait States") and of LLVM's GCNHazardRecognizer.

defvar any_vcc = [whole_vcc, half_of_vcc];
defvar any_exec = [named_exec, implicit_exec];
defvar data_sgprs = [numbered_sgprs] # any_vcc;
defvar any_sgprs = data_sgprs # any_exec # [m0_register];
defvar lane_registers = [any_vgprs, any_agprs];
defvar memory_units = [VectorMemory, DataShare];
// A load into the LDS passes through the vector unit.
defvar valu = [VectorUnit, LdsDma];

// `count` other instructions must stand between the two.
class WaitStates<Party first, Party second, int count, list<Condition> needs, OperandRelation relation = overlapping>
    : Hazard<first, second, [Distance<count, [Issued]>], nops, needs, relation>;
class Awaiting<Constant awaited> : InsertBefore<S_WAITCNT_DEPCTR, !xor(0xffff, awaited.Value)>;
// The first party of a row that another `continues` in.
def earlier_row : Party<[]>;

// The most wait states that one `s_nop` gives.
def nop_limit : Setting<[When<Gfx12Up, 128>], 16>;

//===-- gfx9 ----------------------------------------------------------------===//

def : WaitStates<Writing<valu, any_sgprs>, Reading<[VectorMemory], any_sgprs>, 5, [BeforeGfx10]>;
def : WaitStates<Writing<valu, any_sgprs>, Reading<[SelectsLane], any_sgprs, only = "src1">, 4, [BeforeGfx10]>;
def : WaitStates<Writing<valu, any_vcc>, Party<[DivFmas]>, 4, [BeforeGfx10]>;
def : WaitStates<Writing<valu, any_exec>, Party<[Dpp]>, 5, [BeforeGfx10]>;
def : WaitStates<Writing<[Issued], [any_vgprs]>, Reading<[Dpp], [any_vgprs]>, 2, [BeforeGfx10]>;
def : WaitStates<Party<[SetsRegister]>, Party<[SetsRegister, GetsRegister]>, 2, [BeforeGfx10]>;
def : WaitStates<Writing<[ScalarUnit], [m0_register]>, Party<[ReadsM0Early, LdsDma, AlwaysGds, AskedForGds]>, 1,
                 [BeforeGfx10]>;
// A store of more than 64 bits reads its data late.
def : WaitStates<Touching<[WideStores], lane_registers, "vdata">, Writing<valu, lane_registers>, 1, [BeforeCdna3]>;
def : WaitStates<Touching<[WideStores], lane_registers, "vdata">, Writing<valu, lane_registers>, 2, [Gfx940Insts]>;

// A write of half of vcc leaves the flag that the branches test as it was.
def : Hazard<Writing<[Issued], [half_of_vcc]>, Reading<[BranchesOnVcc], any_vcc>, [Distance<1, [BranchesOnVcc]>],
             MoveInPlace<S_MOV_B64>, [BeforeGfx10]>;

// After a page fault, a run of scalar or of vector memory instructions is replayed from its start. So none of them may
// overwrite an input of any, and `s_nop` ends such a run.
def ReplaysClauses : AllOf<[Xnack, BeforeGfx10]>;

// The amount of a 64-bit shift must not be in the last VGPR that the wave has.
def MisreadsLastVgpr : AllOf<[Cdna2]>;

//===-- gfx942 and gfx950 ---------------------------------------------------===//

def NotTranscendental : SetOf<valu, [TransUnit]>;
def : WaitStates<Writing<[TransUnit], [any_vgprs]>, Reading<[NotTranscendental], [any_vgprs]>, 1, [Gfx940Insts]>;
def : WaitStates<Writing<[WritesHighHalf, WritesSelectedPart, WritesByte], [any_vgprs]>, Touching<valu, [any_vgprs]>, 1,
                 [Gfx940Insts]>;
def : WaitStates<Writing<valu, any_sgprs>, Reading<valu, data_sgprs # [named_exec, m0_register]>, 2, [Gfx940Insts]>;
def : WaitStates<Writing<valu, [any_vgprs]>, Reading<[ReadsLane], [any_vgprs]>, 1, [Gfx940Insts]>;
def : WaitStates<Writing<valu, any_exec>, Party<[ReadsLane, SelectsLane]>, 4, [Gfx940Insts]>;
def : WaitStates<Writing<valu, [any_vgprs]>, Reading<[Permlanes], [any_vgprs]>, 2, [Gfx950Insts]>;
def : WaitStates<Writing<valu, any_exec>, Party<[Permlanes]>, 4, [Gfx950Insts]>;

//===-- gfx10 and later -----------------------------------------------------===//

def : Hazard<Party<[FloatAtomics]>, Party<[SetsDenormalMode]>,
             [Distance<3, [Issued]>, Distance<1, [VectorUnit, CounterWaits]>], nops, [Rdna2]>;
// The wait that follows it must not be the last instruction.
def : WaitStates<Party<[AlwaysGds]>, Party<[EndsProgram]>, 2, []>;

// The sequencer drops `v_nop`, so the cure must be a real instruction.
def : Hazard<Writing<[VectorUnit], any_exec>, Reading<[Permlanes], [any_vgprs], only = "src0">,
             [Distance<1, [VectorWork]>], MoveInPlace<V_MOV_B32_e32>, [Gfx11Up], unrelated>;

def : Hazard<Writing<[WaveMatrix], [any_vgprs]>, Reading<[WaveMatrix], [any_vgprs], except = "src2">,
             [Distance<1, [VectorUnit]>], InsertBefore<V_NOP_e32>, [Gfx11Up]>;

def : Hazard<Touching<memory_units, [any_vgprs]>, Writing<[LdsDirect], [any_vgprs]>,
             [Distance<1, [VectorUnit, Exports, AwaitsMemoryInputs]>], Awaiting<vm_vsrc>, [Gfx11Up]>;

def valu_drained : Distance<1, [DrainsValu, AwaitsValuResults]>;

// The code at the other end of a call cannot know of a hazard, so none may be open.
defvar leaves_function = [Calls, TailCalls, Returns];
foreach user = [Reading<[VectorUnit], [any_vgprs]>, Party<leaves_function>] in
  def : Hazard<Writing<[TransUnit], [any_vgprs]>, user,
               [Distance<6, [VectorUnit]>, Distance<2, [TransUnit]>, valu_drained], Awaiting<va_vdst>,
               [ValuTransUseHazard]>;

// Partial forwarding: an instruction reads one VGPR that was written before a change of exec, and one written after it.
defvar rdna3_wave64 = [Rdna3, Wave64];
def : Hazard<Writing<[VectorUnit], [any_vgprs]>, Writing<[ScalarUnit], any_exec>,
             [Distance<3, [VectorUnit]>, valu_drained], continues, rdna3_wave64, unrelated>;
def : Hazard<earlier_row, Writing<[VectorUnit], [any_vgprs]>, [Distance<3, [VectorUnit]>, valu_drained], continues,
             rdna3_wave64, unrelated>;
def : Hazard<earlier_row, Reading<[VectorUnit], [any_vgprs]>, [Distance<5, [VectorUnit]>, valu_drained],
             Awaiting<va_vdst>, rdna3_wave64, overlapping_both>;

// Once an SGPR has been read as a lane mask, the next write of it is not awaited by its readers.
class AfterMaskRead<Party writer, Constant awaited>
    : Hazard<Reading<[ReadsMask], data_sgprs>, writer, [], InsertAfter<S_WAITCNT_DEPCTR, !xor(0xffff, awaited.Value)>,
             rdna3_wave64>;
def : AfterMaskRead<Writing<[ScalarUnit], data_sgprs>, sa_sdst>;
def : AfterMaskRead<Writing<[VectorUnit], [numbered_sgprs]>, va_sdst>;
def : AfterMaskRead<Writing<[VectorUnit], any_vcc>, va_vcc>;

// On gfx12 that is so after any read by the vector unit, and for good. A pass of its own follows these.
def ForgetsSgprWrites : AllOf<[Gfx12Up]>;
