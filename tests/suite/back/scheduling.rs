//! The order of instructions, their short forms, their pairs and their clauses.

#[path = "../../../benches/inputs/generated.rs"]
mod generated;

use pretty_assertions::assert_eq;
use wavesel::FileType;

use crate::support::{assert_contains, llvm_tool, run, selector, wavesel};

fn assembly(gpu: &str, module: &str) -> String {
    selector(gpu).compile("k.ll", module, FileType::Assembly).unwrap().assembly.unwrap()
}

/// The instructions that start with one of `prefixes`, of a kernel that copies two values with `between` in between.
fn order_of_copies(parameters: &str, between: &str, load: &str, prefixes: &[&str]) -> Vec<String> {
    let module = format!(
        "define amdgpu_kernel void @k({parameters}) {{
           %lane = call i32 @llvm.amdgcn.workitem.id.x()
           %from = getelementptr [256 x i32], ptr addrspace(1) %in, i32 %lane
           %to = getelementptr [256 x i16], ptr addrspace(1) %out, i32 %lane
           %first = load i32, ptr addrspace(1) %from
           store i32 %first, ptr addrspace(1) %to
           {between}
           %from2 = getelementptr i8, ptr addrspace(1) %from, i32 64
           %to2 = getelementptr i8, ptr addrspace(1) %to, i32 64
           %second = {load} i32, ptr addrspace(1) %from2
           store i32 %second, ptr addrspace(1) %to2
           ret void
         }}"
    );
    let text = assembly("gfx1100", &module);
    let prefix_of =
        |line: &str| prefixes.iter().find(|prefix| line.trim().starts_with(**prefix)).map(|p| p.to_string());
    text.lines().filter_map(prefix_of).collect()
}

const APART: &str = "ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %out";
const LOAD: &str = "global_load";
const STORE: &str = "global_store";

#[test]
fn a_load_passes_a_store_to_another_object_and_joins_a_clause() {
    assert_eq!(order_of_copies(APART, "", "load", &[LOAD, STORE, "s_clause"])[..4], ["s_clause", LOAD, LOAD, STORE]);
}

#[test]
fn a_load_stays_behind_what_it_may_depend_on() {
    for (parameters, between, load) in [
        ("ptr addrspace(1) %in, ptr addrspace(1) %out", "", "load"),
        (APART, "", "load volatile"),
        (APART, "fence syncscope(\"agent\") acquire", "load"),
        (APART, "call void @llvm.amdgcn.s.barrier()", "load"),
        (APART, "call void @llvm.amdgcn.sched.barrier(i32 0)", "load"),
        (APART, "call void asm sideeffect \"\", \"~{memory}\"()", "load"),
    ] {
        let order = order_of_copies(parameters, between, load, &[LOAD, STORE]);
        assert_eq!(order, [LOAD, STORE, LOAD, STORE], "{parameters}; {between}; {load}");
    }
}

#[test]
fn a_function_tells_its_objects_apart_in_any_memory() {
    for (space, from, to, passes) in [
        (1, "%own", "%any", true),
        (1, "%any", "%own", true),
        (1, "%any", "%other", false),
        (1, "%own", "%either", false),
        (3, "%own", "%any", true),
        (3, "%any", "%other", false),
    ] {
        let pointer = format!("ptr addrspace({space})");
        let module = format!(
            "define i32 @f({pointer} noalias %own, {pointer} %any, {pointer} %other, i1 %which) {{
               %either = select i1 %which, {pointer} %own, {pointer} %any
               store i32 1, {pointer} {to}
               %value = load i32, {pointer} {from}
               ret i32 %value
             }}"
        );
        let text = assembly("gfx1100", &module);
        assert_eq!(text.find("_load_").unwrap() < text.find("_store_").unwrap(), passes, "{module}");
    }
}

fn after_passes(gpu: &str, passes: &str, code: &str) -> Vec<String> {
    let body: String = code.lines().map(|line| format!("    {}\n", line.trim())).collect();
    let header = "name: f\nlegalized: true\nregBankSelected: true\nselected: true\ntracksRegLiveness: false";
    let text = format!("---\n{header}\nbody: |\n  bb.0:\n{body}    S_ENDPGM 0\n...\n");
    let ran = wavesel(&["-mtriple=amdgcn-amd-amdhsa", &format!("-mcpu={gpu}"), &format!("-run-pass={passes}")], &text);
    assert_eq!(ran.status, Some(0), "{}", ran.err);
    let lines = ran.out.lines().map(str::trim).skip_while(|line| !line.starts_with("bb.0")).skip(1);
    let explicit = |line: &str| line.split(", implicit").next().unwrap().to_owned();
    lines.filter(|line| !line.is_empty()).take_while(|line| !line.starts_with("S_ENDPGM")).map(explicit).collect()
}

#[test]
fn a_load_passes_a_store_only_at_other_bytes_of_the_same_address() {
    for (offset, passes) in [(0, true), (4, false), (8, false), (12, false), (16, true)] {
        let code = format!(
            "%0:vgpr_32 = COPY $vgpr0
             %1:vreg_64 = COPY $vgpr2_vgpr3
             DS_WRITE_B64_gfx9 %0, %1, 8, 0, implicit $exec :: (store (s64), addrspace 3)
             %2:vreg_64 = DS_READ_B64_gfx9 %0, {offset}, 0, implicit $exec :: (load (s64), addrspace 3)
             $vgpr0_vgpr1 = COPY %2"
        );
        assert_eq!(after_passes("gfx1100", "machine-scheduler", &code)[2].contains("DS_READ"), passes, "{offset}");
    }
}

#[test]
fn a_sum_with_its_carry_moves_as_one_past_another() {
    let code = "%0:sreg_32 = COPY $sgpr0
                %1:sreg_32 = S_ADD_U32 %0, 1, implicit-def $scc
                %2:sreg_32 = S_ADDC_U32 %0, 2, implicit-def dead $scc, implicit $scc
                %3:sreg_32 = S_ADD_U32 %0, 3, implicit-def $scc
                %4:sreg_32 = S_ADDC_U32 %0, 4, implicit-def dead $scc, implicit $scc
                %5:sreg_64 = REG_SEQUENCE %3, %subreg.sub0, %4, %subreg.sub1
                %6:sreg_32_xm0_xexec = S_LOAD_DWORD_IMM %5, 0, 0 :: (load (s32), addrspace 4)";
    let order = after_passes("gfx942", "machine-scheduler", code);
    assert_eq!(order.iter().map(|line| &line[..2]).collect::<Vec<_>>(), ["%0", "%3", "%4", "%5", "%6", "%1", "%2"]);
}

#[test]
fn an_instruction_gets_the_short_form_that_its_operands_allow() {
    let (float, integer, scalar) = (", implicit $mode, implicit $exec", ", implicit $exec", ", implicit-def $scc");
    let same = "";
    #[rustfmt::skip]
    let cases = [
        ("$vgpr0 = V_SUB_F32_e64 0, $vgpr1, 0, $sgpr2, 0, 0", float, "$vgpr0 = V_SUBREV_F32_e32 $sgpr2, $vgpr1"),
        ("$vgpr0 = V_SUB_F32_e64 1, $vgpr1, 0, $vgpr2, 0, 0", float, same),
        ("$vgpr0 = V_LSHLREV_B32_e64 $vgpr1, $sgpr2", integer, same),
        ("$vcc_lo = V_CMP_LT_I32_e64 $vgpr1, 7", integer, "V_CMP_GT_I32_e32 7, $vgpr1"),
        ("$sgpr0 = V_CMP_LT_I32_e64 7, $vgpr1", integer, same),
        ("$vgpr0 = V_CNDMASK_B32_e64 0, 1, 0, $vgpr1, $vcc_lo", integer, "$vgpr0 = V_CNDMASK_B32_e32 1, $vgpr1"),
        ("$vgpr0 = V_CNDMASK_B32_e64 0, $vgpr1, 0, 1, $vcc_lo", integer, same),
        ("$vgpr0 = V_FMA_F32_e64 0, $vgpr1, 0, $vgpr2, 0, $vgpr0, 0, 0", float, "$vgpr0 = V_FMAC_F32_e32 $vgpr1, $vgpr2, $vgpr0"),
        ("$vgpr0 = V_FMA_F32_e64 0, $vgpr1, 0, $vgpr2, 0, $vgpr3, 0, 0", float, same),
        ("$vgpr0 = V_FMA_F32_e64 0, $vgpr1, 0, $sgpr2, 0, 999, 0, 0", float, "$vgpr0 = V_FMAAK_F32 $sgpr2, $vgpr1, 999"),
        ("$vgpr0 = V_FMA_F32_e64 0, 999, 0, $vgpr1, 0, $vgpr2, 0, 0", float, "$vgpr0 = V_FMAMK_F32 $vgpr1, 999, $vgpr2"),
        ("$vgpr127_hi16 = V_CVT_F16_F32_t16_e64 0, $vgpr200, 0, 0, 0", float, "$vgpr127_hi16 = V_CVT_F16_F32_t16_e32 $vgpr200"),
        ("$vgpr128_lo16 = V_CVT_F16_F32_t16_e64 0, $vgpr1, 0, 0, 0", float, same),
        ("$vgpr0, dead $sgpr0 = V_ADD_CO_U32_e64 $sgpr1, $sgpr2, 0", integer, "$vgpr0, dead $sgpr_null = V_ADD_CO_U32_e64 $sgpr1, $sgpr2, 0"),
        ("$vgpr0, $sgpr0 = V_ADD_CO_U32_e64 $sgpr1, $sgpr2, 0", integer, same),
        ("$sgpr0 = S_MOV_B32 -32768", "", "$sgpr0 = S_MOVK_I32 -32768"),
        ("$sgpr0 = S_MOV_B32 32768", "", same),
        ("$sgpr0 = S_ADD_I32 100, $sgpr0", scalar, "$sgpr0 = S_ADDK_I32 $sgpr0, 100"),
        ("$sgpr0 = S_ADD_I32 100, $sgpr1", scalar, same),
        ("S_CMP_LT_U32 65535, $sgpr0", scalar, "S_CMPK_GT_U32 $sgpr0, 65535"),
        ("S_CMP_LT_U32 $sgpr0, -100", scalar, same),
        ("S_CMP_EQ_U32 $sgpr0, -100", scalar, "S_CMPK_EQ_I32 $sgpr0, -100"),
    ];
    let code: String = cases.iter().map(|(long, implicits, _)| format!("{long}{implicits}\n")).collect();
    let expected = cases.map(|(long, _, short)| if short == same { long } else { short });
    assert_eq!(after_passes("gfx1100", "si-shrink-instructions", &code), expected);
}

#[test]
fn two_instructions_pair_if_they_are_independent_and_their_banks_differ() {
    for (second, pairs) in [
        ("$vgpr1 = V_MUL_F32_e32 $vgpr6, $vgpr7", true),
        ("$vgpr2 = V_MUL_F32_e32 $vgpr6, $vgpr7", false),
        ("$vgpr1 = V_MUL_F32_e32 $vgpr6, $vgpr0", false),
        // With its sources exchanged.
        ("$vgpr1 = V_MUL_F32_e32 $vgpr8, $vgpr9", true),
        ("$vgpr1 = V_MUL_F32_e32 $vgpr8, $vgpr12", false),
        // It overwrites a source of the first, which has read it by then.
        ("$vgpr5 = V_MUL_F32_e32 $vgpr6, $vgpr7", true),
    ] {
        let code = ["$vgpr0 = V_ADD_F32_e32 $vgpr4, $vgpr5", second]
            .map(|line| format!("{line}, implicit $mode, implicit $exec"));
        let after = after_passes("gfx1100", "gcn-create-vopd", &code.join("\n"));
        assert_eq!(after[0].contains("V_DUAL_ADD_F32_e32_X_MUL_F32"), pairs, "{second}");
    }
}

#[test]
fn a_product_whose_loads_all_come_first_is_not_spilled() {
    let product = generated::KERNELS.iter().find(|kernel| kernel.name == "an unrolled product").unwrap();
    // In the order of the source, 320 loaded values are live at once.
    let text = assembly("gfx1100", &product.module(2000));
    assert_contains(&text, ".amdhsa_private_segment_fixed_size 0\n");
    assert!(text.matches("v_dual_fmac_f32").count() > 600, "most of the 1,280 products should be paired");
}

#[test]
fn hundreds_of_early_exits_spill_no_masks() {
    let search = generated::KERNELS.iter().find(|kernel| kernel.name == "many early exits").unwrap();
    assert_contains(&assembly("gfx942", &search.module(1500)), ".sgpr_spill_count: 0\n");
}

#[test]
fn the_generated_kernels_keep_their_results_and_assemble() {
    for (kernel, gpu) in generated::KERNELS.iter().zip(["gfx1201", "gfx942"].into_iter().cycle()) {
        let (module, flag) = (kernel.module(200), format!("-mcpu={gpu}"));
        let checked = wavesel(&["check", &flag], &module);
        assert_contains(&checked.out, "1 passed");
        let Some(mut assembler) = llvm_tool("llvm-mc") else { continue };
        let ran = run(assembler.args(["-triple=amdgcn-amd-amdhsa", &flag, "-filetype=null"]), &assembly(gpu, &module));
        assert_eq!(ran.err, "", "{} on {gpu}", kernel.name);
    }
}
