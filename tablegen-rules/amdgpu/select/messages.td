// Barriers, messages, counters and hardware registers.

foreach command = plain_commands in
  let Needs = command.Needs in
  def select_#!tolower(command.Name) : Selects<[!cast<Opcode>("amdgcn_"#!tolower(command.Name))],
                                               [Do<[], (with_opcode !cast<Opcode>(command.Name))>]>;

// The lanes of one wave run in step, so they need only a fence for the scheduler.
def select_barrier : Selects<[amdgcn_s_barrier], [
  Do<[], (WAVE_BARRIER), needs = [Optimizing], when = [(group_is_one_wave)]>,
  Do<[], (S_BARRIER)>,
  Do<[], (do (S_BARRIER_SIGNAL_IMM -1), (S_BARRIER_WAIT -1))>,
]>;
def select_barrier_signal : Select<(amdgcn_s_barrier_signal $id), (S_BARRIER_SIGNAL_IMM $id)>;
// A wave that is alone in its group leaves scc as it was, and is the first.
def select_barrier_first : Select<(amdgcn_s_barrier_signal_isfirst $id),
                                  (do (S_CMP_EQ_U32 0, 0), (S_BARRIER_SIGNAL_ISFIRST_IMM $id), (COPY SCC))>;
def select_barrier_state : Selects<[amdgcn_s_get_barrier_state], [
  Rewrite<(self (imm $id)), (S_GET_BARRIER_STATE_IMM $id), [(within $id, -16, 64)]>,
  Do<[], (do (set M0, (COPY $id)), (S_GET_BARRIER_STATE_M0))>,
]>;

// m0 has the number of a named barrier, and from bit 16 that of its members.
def barrier_number : Macro<(ins $barrier), (S_BFE_U32 $barrier, 0x60004)>;
class WithMembers<Opcode intrinsic, Opcode instruction> : Select<(intrinsic $barrier, $members),
  (do (set M0, (COPY (S_OR_B32 (barrier_number $barrier), (S_LSHL_B32 (S_AND_B32 $members, 63), 16)))), (instruction))>;
def select_barrier_init : WithMembers<amdgcn_s_barrier_init, S_BARRIER_INIT_M0>;
def select_named_signal : WithMembers<amdgcn_s_barrier_signal_var, S_BARRIER_SIGNAL_M0>;
def select_barrier_join
    : Select<(amdgcn_s_barrier_join $barrier), (do (set M0, (COPY (barrier_number $barrier))), (S_BARRIER_JOIN_M0))>;
def select_barrier_leave : Select<(amdgcn_s_barrier_leave $id), (S_BARRIER_LEAVE)>;
def select_named_state : Select<(amdgcn_s_get_named_barrier_state $barrier),
                                (do (set M0, (COPY (barrier_number $barrier))), (S_GET_BARRIER_STATE_M0))>;

def select_sendmsg : Select<(amdgcn_s_sendmsg $message, $a), (do (set M0, (COPY $a)), (S_SENDMSG $message))>;
def select_sendmsghalt
    : Select<(amdgcn_s_sendmsghalt $message, $a), (do (set M0, (COPY $a)), (S_SENDMSGHALT $message))>;
def select_sendmsg_rtn : Selects<[amdgcn_s_sendmsg_rtn], [
  Do<[s32], (S_SENDMSG_RTN_B32 $message)>,
  Do<[s64], (S_SENDMSG_RTN_B64 $message)>,
]>;
// gfx11 waits when bit 0 is clear, and gfx12 when bit 1 is set.
def select_wait_export : Select<(amdgcn_s_wait_event_export_ready), (S_WAIT_EVENT 2)>;
def select_ttracedata : Select<(amdgcn_s_ttracedata $a), (do (set M0, (COPY $a)), (S_TTRACEDATA))>;
def select_sleep_var : Select<(amdgcn_s_sleep_var $a), (S_SLEEP_VAR $a)>;

def select_getreg : Select<(amdgcn_s_getreg $field), (S_GETREG_B32 (as_unsigned $field, 16))>;
def select_setreg : Selects<[amdgcn_s_setreg], [
  Rewrite<(self $field, (imm $value)), (S_SETREG_IMM32_B32 $value, (as_signed $field, 16)),
          [(no (is_inline $value, 32))]>,
  Do<[], (S_SETREG_B32 $a, (as_signed $field, 16))>,
]>;

def select_getpc : Select<(amdgcn_s_getpc), (S_GETPC_B64_pseudo)>;
def select_memtime : Select<(amdgcn_s_memtime), (S_MEMTIME)>;
def select_memrealtime : Select<(amdgcn_s_memrealtime), (S_MEMREALTIME)>;
def select_wave_in_group : Select<(amdgcn_s_get_waveid_in_workgroup), (S_GET_WAVEID_IN_WORKGROUP)>;
def select_exiting_wave : Select<(amdgcn_pops_exiting_wave_id), (S_MOV_B32_sideeffects exiting_wave_id),
                                 needs = [Gfx9Up, BeforeGfx11]>;

def shader_cycles : HardwareField<29, 20>;
def select_cycle_counter : Selects<[G_READCYCLECOUNTER], [
  Do<[s64], (GET_SHADERCYCLESHILO)>,
  Do<[s64], (REG_SEQUENCE (S_GETREG_B32 shader_cycles), sub0, (S_MOV_B32 0), sub1), needs = [ShaderCyclesRegister]>,
  Do<[s64], (S_MEMTIME)>,
]>;
def get_real_time : Constant<131>;
// A GPU without a steady clock reads it as zero.
def select_steady_counter : Selects<[G_READSTEADYCOUNTER], [
  Do<[s64], (S_SENDMSG_RTN_B64 get_real_time)>,
  Do<[s64], (S_MEMREALTIME)>,
  Do<[s64], (S_MOV_B64 0)>,
]>;
