// The pseudos that are expanded while the code is in SSA form.

let Module = "back::pseudos::blocks" in {
  def begin_scalar_loop : Action<block_t, (ins), "starts a loop, and gives the block before it">;
  def carried : Action<reg_t, (ins reg_t:$first, block_t:$before), "a value of the loop, which is $first at first">;
  def carry : Action<nothing_t, (ins reg_t:$carried, reg_t:$next), "makes $carried be $next in the next iteration">;
  def repeat_if_scc : Action<nothing_t, (ins), "ends the loop, which runs again if scc is set">;
  def end_wave_if_active : Action<nothing_t, (ins), "ends the wave if any lane is active">;
}
let Module = "back::pseudos" in
def refuse_graphics : Action<nothing_t, (ins), "fails, as the instruction is for graphics">;

// No DWARF is written, and stack objects share no memory.
def drop_markers : Pseudos<[DBG_VALUE, DBG_VALUE_LIST, DBG_INSTR_REF, DBG_PHI, DBG_LABEL, FAKE_USE, LIFETIME_START,
                            LIFETIME_END, SI_MASKED_UNREACHABLE], [Do<[], (is 0)>]>;

def graphics_only : Pseudos<[
  WQM, STRICT_WQM, SI_KILL_I1_PSEUDO, SI_DEMOTE_I1, SI_INIT_EXEC, SI_INIT_EXEC_FROM_INPUT, SI_INIT_WHOLE_WAVE,
  SI_RETURN_TO_EPILOG, SI_WHOLE_WAVE_FUNC_SETUP, SI_WHOLE_WAVE_FUNC_RETURN, SI_TCRETURN_GFX_WholeWave,
  SI_CS_CHAIN_TC_W32, SI_CS_CHAIN_TC_W64, SI_CS_CHAIN_TC_W32_DVGPR, SI_CS_CHAIN_TC_W64_DVGPR,
], [Do<[], (refuse_graphics)>]>;

// Compute code has no helper lanes.
def expand_live_lanes : Pseudos<[SI_PS_LIVE, SI_LIVE_MASK], [Do<[], (S_MOV_MASK exec_mask)>]>;
def expand_to_copy : Pseudos<[S_INVERSE_BALLOT_U32, S_INVERSE_BALLOT_U64, SOFT_WQM], [Do<[], (COPY $src0)>]>;

//===-- 64 bits -------------------------------------------------------------===//

class MoveHalves<Opcode move>
    : Rewrite<(self (imm $n)), (REG_SEQUENCE (move (as_signed $n, 32)), sub0, (move (shift_right $n, 32)), sub1)>;

// A literal is extended with zeros.
def expand_scalar_constant : Pseudos<[S_MOV_B64_IMM_PSEUDO], [
  Rewrite<(self (imm $n)), (S_MOV_B64 $n), [(is_inline $n, 64)]>,
  Rewrite<(self (imm $n)), (S_MOV_B64 $n), [(fits_unsigned $n, 32)]>,
  MoveHalves<S_MOV_B32>,
]>;
def expand_vector_constant : Pseudos<[V_MOV_B64_PSEUDO], [MoveHalves<V_MOV_B32_e32>, Do<[], (COPY $src0)>]>;

def expand_wide_dpp : Pseudos<[V_MOV_B64_DPP_PSEUDO], [
  Do<[], (REG_SEQUENCE (V_MOV_B32_dpp (sub0 $old), (sub0 $src0), $control, $rows, $banks, $zeroes), sub0,
                       (V_MOV_B32_dpp (sub1 $old), (sub1 $src0), $control, $rows, $banks, $zeroes), sub1)>,
]>;

def expand_wide_product : Pseudos<[S_MUL_U64_U32_PSEUDO, S_MUL_I64_I32_PSEUDO], [Do<[], (S_MUL_U64 $src0, $src1)>]>;

// If the high half has changed between its two reads, the low half has passed through zero.
def cycles_low : HardwareField<29, 32>;
def cycles_high : HardwareField<30, 32>;
def expand_cycle_counter : Pseudos<[GET_SHADERCYCLESHILO], [
  Do<[], (do
    (set $before, (S_GETREG_B32 cycles_high)),
    (set $low, (S_GETREG_B32 cycles_low)),
    (set $high, (S_GETREG_B32 cycles_high)),
    (S_CMP_EQ_U32 $before, $high),
    (REG_SEQUENCE (S_CSELECT_B32 $low, 0), sub0, $high, sub1))>,
]>;

//===-- Traps ---------------------------------------------------------------===//

def expand_end : Pseudos<[ENDPGM_TRAP], [Do<[], (end_wave_if_active)>]>;

// Where the trap has done nothing, the wave does as the handler would: it interrupts the host, and halts for good.
def get_doorbell : Constant<128>;
def doorbell_bits : Constant<0x3ff>;
def wave_abort_code : Constant<0x400>;
def interrupt_message : Constant<1>;
def fatal_halt : Constant<5>;
def expand_simulated_trap : Pseudos<[SIMULATED_TRAP], [
  Do<[], (do
    (S_TRAP abort_trap),
    (set M0, (COPY (S_OR_B32 (S_AND_B32 (S_SENDMSG_RTN_B32 get_doorbell), doorbell_bits), wave_abort_code))),
    (S_SENDMSG interrupt_message),
    (begin_scalar_loop),
    (S_SETHALT fatal_halt),
    (S_CMP_EQ_U32 0, 0),
    (repeat_if_scc))>,
]>;
