// Scalar instructions that talk to the rest of the GPU: barriers, messages, counters and hardware registers.

class Command<dag inputs = (ins), list<Property> properties = []>
    : Intrinsic<(outs), inputs, !listconcat([SideEffects], properties)>;
class Query<Kind answer, dag inputs = (ins), list<Property> properties = []>
    : Intrinsic<(outs answer:$dst), inputs, !listconcat([SideEffects, AlwaysUniform], properties)>;
class Sopp<dag inputs = (ins), list<Register> reads = [], list<Property> properties = []>
    : Salu<(outs), inputs, [], reads, !listconcat([SideEffects], properties)>;
class ScalarQuery<RegisterClass answer, dag inputs = (ins), list<Register> reads = [], list<Register> writes = []>
    : Salu<(outs answer:$sdst), inputs, writes, reads, [SideEffects]>;

//===-- Intrinsics that are one instruction of the same name ----------------===//

class PlainCommand<string name, dag inputs, list<Condition> needs = [], list<Property> properties = []> {
  string Name = name;
  dag Inputs = inputs;
  list<Condition> Needs = needs;
  list<Property> Properties = properties;
}
defvar barrier = [Convergent, WritesNoMemory];
defvar plain_commands = !listconcat(
  !foreach(name, ["S_SLEEP", "S_SETHALT", "S_SETPRIO", "S_INCPERFLEVEL", "S_DECPERFLEVEL", "S_NOP", "S_WAITCNT"],
           PlainCommand<name, (ins Imm:$value), [], [WritesNoMemory]>),
  !foreach(name, ["BVH", "DS", "EXP", "KM", "LOAD", "SAMPLE", "STORE"],
           PlainCommand<"S_WAIT_"#name#"CNT", (ins Imm:$value), [Gfx12Up]>),
  !foreach(name, ["SCHED_BARRIER", "IGLP_OPT"], PlainCommand<name, (ins Imm:$value), [], barrier>),
  [PlainCommand<"SCHED_GROUP_BARRIER", (ins Imm:$kinds, Imm:$count, Imm:$group), [], barrier>,
   PlainCommand<"WAVE_BARRIER", (ins), [], barrier>,
   PlainCommand<"S_BARRIER_WAIT", (ins Imm:$value), [Gfx12Up], barrier>,
   PlainCommand<"S_TTRACEDATA_IMM", (ins Imm:$value), [Gfx10Up]>,
   PlainCommand<"S_DCACHE_INV", (ins)>,
   PlainCommand<"S_DCACHE_INV_VOL", (ins), [Gfx7Up, BeforeGfx10]>,
   PlainCommand<"S_DCACHE_WB", (ins), [Gfx8Up, Not<Gfx103Up>]>,
   PlainCommand<"S_DCACHE_WB_VOL", (ins), [Gfx8Up, BeforeGfx10]>]);
foreach command = plain_commands in {
  def amdgcn_#!tolower(command.Name) : Command<command.Inputs, command.Properties>;
  let Needs = command.Needs in
  def command.Name#"" : Sopp<command.Inputs, [], command.Properties>;
}

//===-- Barriers ------------------------------------------------------------===//

def amdgcn_s_barrier : Command<(ins), barrier>;
def amdgcn_s_barrier_signal : Command<(ins Imm:$id), barrier>;
def amdgcn_s_barrier_signal_isfirst : Query<s1, (ins Imm:$id), barrier>;
def amdgcn_s_get_barrier_state : Query<s32, (ins s32:$id), barrier>;
// Bits 4 to 9 of the address of a named barrier are its number.
def amdgcn_s_barrier_init : Command<(ins p3:$barrier, s32:$members), barrier>;
def amdgcn_s_barrier_signal_var : Command<(ins p3:$barrier, s32:$members), barrier>;
def amdgcn_s_barrier_join : Command<(ins p3:$barrier), barrier>;
def amdgcn_s_barrier_leave : Command<(ins Imm:$id), barrier>;
def amdgcn_s_get_named_barrier_state : Query<s32, (ins p3:$barrier), barrier>;
let Also = [Convergent] in {
  let Needs = [BeforeGfx12] in
  def S_BARRIER : Sopp;
  let Needs = [Gfx12Up] in {
    def S_BARRIER_SIGNAL_IMM : Sopp<(ins Imm:$id)>;
    def S_BARRIER_SIGNAL_ISFIRST_IMM : Salu<(outs), (ins Imm:$id), [SCC], [SCC], [SideEffects, SetsCondition]>;
    foreach name = ["S_BARRIER_INIT_M0", "S_BARRIER_SIGNAL_M0", "S_BARRIER_JOIN_M0"] in
      def name#"" : Sopp<(ins), [M0]>;
    def S_BARRIER_LEAVE : Salu<(outs), (ins), [SCC], [], [SideEffects]>;
    def S_GET_BARRIER_STATE_IMM : ScalarQuery<sreg_32, (ins Imm:$id)>;
    def S_GET_BARRIER_STATE_M0 : ScalarQuery<sreg_32, (ins), [M0]>;
  }
}

//===-- Messages ------------------------------------------------------------===//

foreach name = ["SENDMSG", "SENDMSGHALT"] in {
  def amdgcn_s_#!tolower(name) : Command<(ins Imm:$message, s32:$a)>;
  def S_#name : Sopp<(ins Imm:$message), [EXEC, M0]>;
}
def amdgcn_s_sendmsg_rtn : Intrinsic<(outs T0:$dst), (ins Imm:$message), [SideEffects, AlwaysUniform]>;
def amdgcn_s_wait_event_export_ready : Command;
let Needs = [Gfx11Up] in {
  def S_SENDMSG_RTN_B32 : ScalarQuery<sreg_32, (ins Imm:$message)>;
  def S_SENDMSG_RTN_B64 : ScalarQuery<sreg_64, (ins Imm:$message)>;
  def S_WAIT_EVENT : Sopp<(ins Imm:$event)>;
}
def amdgcn_s_ttracedata : Command<(ins s32:$a)>;
def S_TTRACEDATA : Sopp<(ins), [M0]>;
def amdgcn_s_sleep_var : Command<(ins s32:$a)>;
let Needs = [Gfx12Up] in
def S_SLEEP_VAR : Sopp<(ins sreg_32:$src0)>;

//===-- Hardware registers and counters -------------------------------------===//

// A run of bits in a hardware register, as s_getreg and s_setreg name it.
class HardwareField<int register, int width> : Constant<!or(register, !shl(!sub(width, 1), 11))>;

def amdgcn_s_getreg : Query<s32, (ins Imm:$field)>;
def amdgcn_s_setreg : Command<(ins Imm:$field, s32:$a)>;
def S_GETREG_B32 : ScalarQuery<sreg_32, (ins Imm:$field), [MODE]>;
def S_SETREG_B32 : Salu<(outs), (ins sreg_32:$src0, Imm:$field), [MODE], [MODE], [SideEffects]>;
def S_SETREG_IMM32_B32 : Salu<(outs), (ins Imm:$value, Imm:$field), [MODE], [MODE], [SideEffects]>;

def amdgcn_s_getpc : Intrinsic<(outs s64:$dst), (ins)>;
def S_GETPC_B64_pseudo : Salu<(outs sreg_64:$sdst), (ins)>;
def amdgcn_s_memtime : Query<s64>;
def amdgcn_s_memrealtime : Query<s64>;
def amdgcn_s_get_waveid_in_workgroup : Query<s32>;
def amdgcn_pops_exiting_wave_id : Query<s32>;
def amdgcn_wave_id : Intrinsic<(outs s32:$dst), (ins)>;
let Needs = [SMemtimeInst] in
def S_MEMTIME : ScalarQuery<sreg_64_xexec>;
let Needs = [SMemrealtime] in
def S_MEMREALTIME : ScalarQuery<sreg_64_xexec>;
let Needs = [GetWaveIdInst] in
def S_GET_WAVEID_IN_WORKGROUP : ScalarQuery<sreg_32_xm0_xexec>;
let Needs = [ShaderCyclesHiLoRegisters] in
def GET_SHADERCYCLESHILO : ScalarQuery<sreg_64, writes = [SCC]>;
def S_MOV_B32_sideeffects : ScalarQuery<sreg_32, (ins sreg_32:$src0)>;
def exiting_wave_id : Register<"src_pops_exiting_wave_id">;

// Legal as they are, with every operand in an SGPR.
defvar scalar_commands = !listconcat(
  !foreach(command, plain_commands, !cast<Opcode>("amdgcn_"#!tolower(command.Name))),
  [amdgcn_s_barrier, amdgcn_s_barrier_signal, amdgcn_s_barrier_signal_isfirst, amdgcn_s_get_barrier_state,
   amdgcn_s_barrier_init, amdgcn_s_barrier_signal_var, amdgcn_s_barrier_join, amdgcn_s_barrier_leave,
   amdgcn_s_get_named_barrier_state,
   amdgcn_s_sendmsg, amdgcn_s_sendmsghalt, amdgcn_s_sendmsg_rtn, amdgcn_s_wait_event_export_ready, amdgcn_s_ttracedata,
   amdgcn_s_sleep_var, amdgcn_s_getreg, amdgcn_s_setreg, amdgcn_s_getpc, amdgcn_s_memtime, amdgcn_s_memrealtime,
   amdgcn_s_get_waveid_in_workgroup, amdgcn_pops_exiting_wave_id]);
