use pretty_assertions::assert_eq;
use wavesel::KernelArgument;

use super::{GPUS, compiler, lowered, simulate};
use crate::graphs::{LANES, Program, SEED};
use crate::support::{cases, wavesel};

#[test]
fn each_lane_takes_its_own_way_through_the_final_code_of_a_random_graph() {
    for seed in 0..cases(60) {
        let program = match seed % 20 {
            0 => Program::with_many_exits(seed, 12, 2),
            10 => Program::with_row_of_exits(seed / 20, 40),
            _ => Program::random(1000 + seed),
        };
        let mut arguments =
            [KernelArgument::Buffer(vec![0; LANES * 32]), KernelArgument::Scalar(SEED.to_le_bytes().into())];
        let compiler = compiler(GPUS[seed as usize % GPUS.len()], !seed.is_multiple_of(3));
        simulate(&compiler, &program.to_ir(), LANES as u32, &mut arguments);
        let expected = KernelArgument::Buffer(program.expected().into_iter().flat_map(u32::to_le_bytes).collect());
        assert!(arguments[0] == expected, "seed {seed}");
    }
}

/// The opcodes of the instructions that branch, or that name `exec` other than to run under it.
fn control_of(gpu: &str, body: &str) -> Vec<String> {
    let code = lowered(
        gpu,
        &format!(
            "define amdgpu_kernel void @k(ptr addrspace(1) %p) {{
             entry:
               %id = call i32 @llvm.amdgcn.workitem.id.x()
               {}
             }}",
            body.replace("STORE", "store volatile i32 %id, ptr addrspace(1) %p")
        ),
    );
    let instructions = code.lines().filter(|line| line.starts_with("    "));
    let chosen =
        instructions.filter(|line| line.contains("BRANCH") || line.replace("implicit $exec", "").contains("$exec"));
    let opcode = |line: &str| line.split([' ', ',']).find(|word| word.starts_with(['S', 'V'])).unwrap().to_owned();
    chosen.map(opcode).collect()
}

#[test]
fn regions_that_end_with_the_kernel_save_and_restore_nothing() {
    let nested = "%a = icmp ult i32 %id, 9  br i1 %a, label %outer, label %end
                  outer: STORE  %b = icmp ult i32 %id, 5  br i1 %b, label %inner, label %end
                  inner: STORE  br label %end
                  end: ret void";
    assert_eq!(control_of("gfx900", nested), ["S_AND_B64", "S_CBRANCH_EXECZ", "S_AND_B64", "S_CBRANCH_EXECZ"]);
    assert!(control_of("gfx1100", nested).iter().step_by(2).all(|opcode| opcode.starts_with("V_CMPX_")));
}

#[test]
fn an_else_and_a_loop_each_change_exec_once() {
    let diamond = "%a = icmp ult i32 %id, 9  br i1 %a, label %then, label %else
                   then: STORE  br label %end
                   else: STORE  STORE  br label %end
                   end: STORE  ret void";
    let expected = ["S_AND_SAVEEXEC_B64", "S_CBRANCH_EXECZ", "S_ANDN2_SAVEEXEC_B64", "S_CBRANCH_EXECZ", "S_MOV_B64"];
    assert_eq!(control_of("gfx900", diamond), expected);
    let counted = "br label %loop
                   loop: %n = phi i32 [0, %entry], [%next, %loop]  STORE  %next = add i32 %n, 1
                         %a = icmp ult i32 %n, %id  br i1 %a, label %loop, label %end
                   end: STORE  ret void";
    assert_eq!(control_of("gfx900", counted), ["S_MOV_B64", "S_ANDN2_B64", "S_CBRANCH_EXECNZ", "S_MOV_B64"]);
}

#[test]
fn only_a_short_region_without_global_accesses_loses_its_branch() {
    let region = |work: &str| {
        let body = format!(
            "%a = icmp ult i32 %id, 9  br i1 %a, label %then, label %end
             then: {work}  br label %end
             end: STORE  ret void"
        );
        control_of("gfx900", &body).contains(&"S_CBRANCH_EXECZ".to_owned())
    };
    assert!(!region("store i32 %id, ptr addrspace(3) null"));
    assert!(region("STORE"));
    assert!(region("%first = call i32 @llvm.amdgcn.readfirstlane(i32 %id)  store i32 %first, ptr addrspace(3) null"));
}

/// Both regions end in `bb.3`.
const SHARED_END: &str = "
---
name: f
tracksRegLiveness: true
body: |
  bb.0:
    successors: %bb.1, %bb.3
    liveins: $vgpr0, $vgpr1
    %0:vgpr_32 = COPY $vgpr0
    %1:vgpr_32 = COPY $vgpr1
    %9:sreg_64 = S_MOV_B64 0
    %2:sreg_64 = V_CMP_LT_U32_e64 %0, %1, implicit $exec
    %3:sreg_64 = SI_IF %2, %bb.3, implicit-def $exec, implicit-def $scc, implicit $exec
    S_BRANCH %bb.1
  bb.1:
    successors: %bb.2, %bb.3
    %4:vgpr_32 = V_AND_B32_e32 1, %0, implicit $exec
    %5:sreg_64 = V_CMP_EQ_U32_e64 %4, 0, implicit $exec
    %6:sreg_64 = SI_IF %5, %bb.3, implicit-def $exec, implicit-def $scc, implicit $exec
    S_BRANCH %bb.2
  bb.2:
    successors: %bb.3
    %7:vgpr_32 = V_XOR_B32_e64 %0, %1, implicit $exec
  bb.3:
    %8:vgpr_32 = PHI %1, %bb.0, %4, %bb.1, %7, %bb.2
    %10:sreg_64 = PHI %9, %bb.0, %6, %bb.1, %6, %bb.2
    SI_END_CF %10, implicit-def $exec, implicit-def $scc, implicit $exec
    SI_END_CF %3, implicit-def $exec, implicit-def $scc, implicit $exec
    $vgpr0 = COPY %8
    SI_RETURN implicit $vgpr0
...
";

#[test]
fn two_regions_that_end_together_get_a_block_each() {
    let flags = ["-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-verify-machineinstrs", "-start-before=expand-pseudos"];
    let lowered = wavesel(&[&flags[..], &["-stop-after=si-lower-control-flow"]].concat(), SHARED_END).out;
    let skips: Vec<&str> = lowered.lines().filter(|line| line.contains("S_CBRANCH_EXECZ")).collect();
    assert!(matches!(skips[..], [outer, inner] if outer != inner), "{lowered}");
    let checked = wavesel(&[&["check"], &flags[..]].concat(), SHARED_END);
    assert_eq!((checked.out.as_str(), checked.err.as_str()), ("1 passed, 0 failed, 0 not checked\n", ""));
}
