//! Allocations that are written by hand, right and wrong.
//!
//! One text gives both functions. A virtual register is named for the physical one that it gets, as in `%sum_vgpr1`. An
//! instruction whose opcode follows a `+` is one that the allocator has added.

use super::check;
use crate::mir::{Flags, Function, InstId, Operand};
use crate::tables::PhysReg;
use crate::tables::builtin::op;
use crate::{Options, Selector};

fn retain(function: &mut Function, keeps: impl Fn(&Function, InstId) -> bool) {
    let blocks = function.layout.to_vec();
    for block in blocks {
        let (kept, dropped): (Vec<_>, Vec<_>) = function[block].insts.iter().partition(|inst| keeps(function, **inst));
        function[block].insts = kept;
        dropped.into_iter().for_each(|inst| function.erase(inst));
    }
}

fn assign(function: &mut Function) {
    for inst in Vec::from_iter(function.all_insts()) {
        for (index, operand) in function.all_operands(inst).to_vec().into_iter().enumerate() {
            if let Operand::Reg { reg, flags, tied, .. } = operand {
                let reg = PhysReg::from_name(function.text(function[reg].name).split_once('_').unwrap().1).unwrap();
                function.set_operand(inst, index, Operand::Phys { reg, flags, tied });
            }
        }
    }
}

/// The cause of the fault; empty if there is none.
fn fault_in(body: &str) -> String {
    let selector = Selector::new(&Options::for_gpu("gfx1030")).unwrap();
    let stack = "stack:\n  - { id: 0, size: 4, alignment: 4 }";
    let text = format!("name: f\n{stack}\nbody: |\n{}", body.replace("+ ", "nuw "));
    let mut before = selector.read("test", &text).unwrap().remove(0);
    let mut after = before.clone();
    let is_added = |function: &Function, inst: InstId| function[inst].flags.contains(Flags::NUW);
    retain(&mut before, |function, inst| !is_added(function, inst));
    let generic = [op::PHI, op::COPY, op::REG_SEQUENCE, op::IMPLICIT_DEF];
    retain(&mut after, |function, inst| is_added(function, inst) || !generic.contains(&function[inst].opcode));
    assign(&mut after);
    check(&before, &after, &selector.subtarget(&before).unwrap()).err().map(|error| error.cause).unwrap_or_default()
}

/// `right` passes, and with each replacement it fails for that cause.
#[track_caller]
fn assert_catches(right: &str, faults: &[(&str, &str, &str)]) {
    assert_eq!(fault_in(right), "");
    for (old, new, cause) in faults {
        assert!(right.contains(old), "{old}");
        let found = fault_in(&right.replace(old, new));
        assert!(found.contains(cause), "`{new}` for `{old}` gives `{found}`");
    }
}

#[test]
fn values_are_followed_through_moves_spills_and_calls() {
    let right = "
  bb.0:
    %a_vgpr0:vgpr_32 = COPY $vgpr0
    %b_vgpr1:vgpr_32 = COPY $vgpr1
    %callee_sgpr4_sgpr5:sreg_64 = COPY $sgpr4_sgpr5
    %seven_vgpr2:vgpr_32 = V_MOV_B32_e32 7, implicit $exec
    $vgpr0, $vgpr1 = + V_SWAP_B32 $vgpr1, $vgpr0, implicit $exec
    + SI_SPILL_V32_SAVE $vgpr1, %stack.0, implicit $exec
    $vgpr40 = + COPY $vgpr0
    $sgpr30_sgpr31 = SI_CALL %callee_sgpr4_sgpr5, 0, csr_amdgpu
    $vgpr3 = + SI_SPILL_V32_RESTORE %stack.0, implicit $exec
    $vgpr4 = + V_MOV_B32_e32 7, implicit $exec
    %a_vgpr3:vgpr_32 = COPY %a_vgpr0
    %b_vgpr40:vgpr_32 = COPY %b_vgpr1
    %seven_vgpr4:vgpr_32 = COPY %seven_vgpr2
    %sum_vgpr0:vgpr_32 = V_ADD3_U32_e64 %a_vgpr3, %b_vgpr40, %seven_vgpr4, implicit $exec
    $vgpr0 = COPY %sum_vgpr0
    SI_RETURN implicit $vgpr0
";
    assert_catches(
        right,
        &[
            ("vgpr40", "vgpr39", "SI_CALL"),
            ("SAVE $vgpr1", "SAVE $vgpr0", "nothing puts it"),
            ("+ V_MOV_B32_e32 7", "+ V_MOV_B32_e32 8", "leaves another in `$vgpr4`"),
            ("%sum_vgpr0", "%sum_vgpr5", "leaves another in `$vgpr0`"),
            ("%sum_vgpr0", "%sum_sgpr6", "not in its class"),
            ("%callee_sgpr4_sgpr5", "%callee_sgpr5_sgpr6", "not aligned"),
        ],
    );
}

#[test]
fn ties_and_early_clobbers_are_kept() {
    let right = "
  bb.0:
    %old_vgpr0:vgpr_32 = COPY $vgpr0
    %pair_vgpr2_vgpr3:vreg_64 = COPY $vgpr2_vgpr3
    %moved_vgpr0:vgpr_32 = V_MOV_B32_dpp %old_vgpr0, %old_vgpr0, 1, 15, 15, 0, implicit $exec
    %sad_vgpr4_vgpr5:vreg_64 = V_MQSAD_PK_U16_U8_e64 %pair_vgpr2_vgpr3, %moved_vgpr0, %pair_vgpr2_vgpr3, 0, implicit $exec
    SI_RETURN
";
    assert_catches(right, &[("%moved_vgpr0", "%moved_vgpr1", "tied"), ("vgpr4_vgpr5", "vgpr3_vgpr4", "written early")]);
}

#[test]
fn lanes_that_skip_a_branch_keep_their_values() {
    let right = "
  bb.0:
    successors: %bb.1, %bb.2
    %x_vgpr0:vgpr_32 = COPY $vgpr0
    %taken_sgpr4:sreg_32 = COPY $sgpr4
    %all_sgpr5:sreg_32 = S_MOV_B32 $exec_lo
    $vgpr1 = + COPY $vgpr0
    $exec_lo = S_AND_B32_term $exec_lo, %taken_sgpr4, implicit-def $scc
    S_CBRANCH_EXECZ %bb.2, implicit $exec
    S_BRANCH %bb.1
  bb.1:
    successors: %bb.2
    %scalar_sgpr6:sreg_32 = S_NOT_B32 %taken_sgpr4, implicit-def $scc
    %y_vgpr1:vgpr_32 = V_NOT_B32_e64 %scalar_sgpr6, implicit $exec
  bb.2:
    %z_vgpr1:vgpr_32 = PHI %x_vgpr0, %bb.0, %y_vgpr1, %bb.1
    $exec_lo = S_MOV_B32 %all_sgpr5
    $vgpr0 = + COPY $vgpr1
    $vgpr0 = COPY %z_vgpr1
    SI_RETURN implicit $vgpr0
";
    let (restore, copy) = ("    $exec_lo = S_MOV_B32 %all_sgpr5\n", "    $vgpr0 = + COPY $vgpr1\n");
    let writes_lane = "%u_vgpr1:vgpr_32 = IMPLICIT_DEF
    %w_vgpr1:vgpr_32 = V_WRITELANE_B32 %scalar_sgpr6, 0, %u_vgpr1
    %y_vgpr1:vgpr_32 =";
    assert_catches(
        right,
        &[
            ("    $vgpr1 = + COPY $vgpr0\n", "", "nothing puts it into `$vgpr1`"),
            (&[restore, copy].concat(), &[copy, restore].concat(), "before the lanes that wait"),
            ("%scalar_sgpr6", "%scalar_sgpr5", "leaves another in `$sgpr5`"),
            ("%y_vgpr1:vgpr_32 =", writes_lane, "V_WRITELANE_B32"),
        ],
    );
}

#[test]
fn lanes_that_leave_a_loop_keep_the_scalar_of_their_own_round() {
    let (copy, restore) = ("    $vgpr1 = + COPY $sgpr6\n", "    $exec_lo = S_MOV_B32 %all_sgpr5\n");
    let right = format!(
        "
  bb.0:
    successors: %bb.1
    %limit_vgpr0:vgpr_32 = COPY $vgpr0
    %first_sgpr6:sreg_32 = COPY $sgpr6
    %all_sgpr5:sreg_32 = S_MOV_B32 $exec_lo
  bb.1:
    successors: %bb.1, %bb.2
    %count_sgpr6:sreg_32 = PHI %first_sgpr6, %bb.0, %next_sgpr6, %bb.1
    %next_sgpr6:sreg_32 = S_ADD_I32 %count_sgpr6, 1, implicit-def $scc
    %last_vgpr1:vgpr_32 = COPY %next_sgpr6
    %done_sgpr7:sreg_32 = V_CMP_GE_U32_e64 %next_sgpr6, %limit_vgpr0, implicit $exec
{copy}    $exec_lo = S_ANDN2_B32_term $exec_lo, %done_sgpr7, implicit-def $scc
    S_CBRANCH_EXECNZ %bb.1, implicit $exec
    S_BRANCH %bb.2
  bb.2:
{restore}    $vgpr1 = COPY %last_vgpr1
    SI_RETURN implicit $vgpr1
"
    );
    assert_catches(&right, &[("%done_sgpr7", "%done_sgpr5", "leaves another in `$sgpr5`")]);
    let sunk = right.replace(copy, "").replace(restore, &[restore, copy].concat());
    assert!(fault_in(&sunk).contains("leaves another in `$vgpr1`"));
}
