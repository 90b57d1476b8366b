//! What the hardware does where a selector might expect otherwise. Each wrong result here was once selected.

use wavesel::{CheckOptions, Verdict};

use crate::support::{assert_contains, selector};

/// A function that returns `%9`, after `code`. `header` stands before its body.
fn function(header: &str, code: &str) -> String {
    let lines: String = code.lines().map(|line| format!("    {}\n", line.trim())).collect();
    format!("{header}name: f\nbody: |\n  bb.0:\n{lines}    $vgpr0 = COPY %9\n    SI_RETURN implicit $vgpr0\n")
}

struct Case<'a> {
    gpu: &'a str,
    header: &'a str,
    generic: &'a str,
}

impl Case<'_> {
    fn verdict(&self, result: &str) -> Verdict {
        let selector = selector(self.gpu);
        let [before, after] =
            [self.generic, result].map(|code| selector.read("f", &function(self.header, code)).unwrap().remove(0));
        selector.compare(&before, &after, &CheckOptions::default()).unwrap()
    }

    #[track_caller]
    fn refuses(&self, result: &str) -> String {
        match self.verdict(result) {
            Verdict::Failed(mismatch) => mismatch.to_string(),
            other => panic!("{other:?} for:\n{result}"),
        }
    }

    #[track_caller]
    fn accepts(&self, result: &str) {
        assert_eq!(self.verdict(result), Verdict::Passed, "{result}");
    }

    #[track_caller]
    fn is_selected_right(&self) {
        let selector = selector(self.gpu);
        let input = selector.read("f", &function(self.header, self.generic)).unwrap().remove(0);
        assert_eq!(selector.check(&input, &CheckOptions::default()), Ok(Verdict::Passed));
    }
}

#[test]
fn a_scalar_load_drops_the_low_bits_of_each_part_of_its_address() {
    let generic = "%0:_(p4) = COPY $sgpr20_sgpr21
        %1:_(s64) = G_CONSTANT i64 -4
        %2:_(p4) = G_PTRMASK %0, %1
        %3:_(s64) = G_CONSTANT i64 2
        %4:_(s64) = G_PTRTOINT %2
        %5:_(s64) = G_XOR %4, %3
        %6:_(p4) = G_INTTOPTR %5
        %7:_(p4) = G_PTR_ADD %6, %3
        %9:_(s32) = G_LOAD %7 :: (invariant load (s32), addrspace 4)";
    let case = Case { gpu: "gfx1100", header: "", generic };
    let selected = |low_bits: u32, offset: u32| {
        format!(
            "%0:sreg_64 = S_AND_B64 $sgpr20_sgpr21, -4, implicit-def $scc
            %1:sreg_64 = S_OR_B64 %0, {low_bits}, implicit-def $scc
            %9:sreg_32_xm0_xexec = S_LOAD_DWORD_IMM %1, {offset}, 0 :: (invariant load (s32), addrspace 4)"
        )
    };
    case.accepts(&selected(0, 4));
    case.refuses(&selected(2, 2));
    case.is_selected_right();
}

#[test]
fn the_scalar_offset_of_a_buffer_is_not_checked() {
    let generic = "%0:_(<4 x s32>) = COPY $vgpr0_vgpr1_vgpr2_vgpr3
        %1:_(s32) = COPY $sgpr24
        %9:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.s.buffer.load), %0, %1, 0";
    Case { gpu: "gfx1030", header: "", generic }.is_selected_right();
    let generic = &generic.replace("$vgpr0_vgpr1_vgpr2_vgpr3", "$sgpr20_sgpr21_sgpr22_sgpr23");
    let case = Case { gpu: "gfx1030", header: "", generic };
    case.accepts(
        "%1:vgpr_32 = COPY $sgpr24
        %9:vgpr_32 = BUFFER_LOAD_DWORD_OFFEN %1, $sgpr20_sgpr21_sgpr22_sgpr23, 0, 0, 0, 0, implicit $exec",
    );
    case.refuses(
        "%9:vgpr_32 = BUFFER_LOAD_DWORD_OFFSET $sgpr20_sgpr21_sgpr22_sgpr23, $sgpr24, 0, 0, 0, implicit $exec",
    );
}

#[test]
fn gfx10_1_misreads_unaligned_dwords_of_the_lds() {
    let generic = "%0:_(p0) = COPY $vgpr0_vgpr1
        %1:_(s64) = G_LOAD %0 :: (load (s64), align 4)
        %8:_(s32), %9:_(s32) = G_UNMERGE_VALUES %1
        S_NOP 0, implicit %8";
    let both =
        "%1:vreg_64 = FLAT_LOAD_DWORDX2 $vgpr0_vgpr1, 0, 0, implicit $exec, implicit $flat_scr :: (load (s64), align 4)
        %8:vgpr_32 = COPY %1.sub0
        %9:vgpr_32 = COPY %1.sub1
        S_NOP 0, implicit %8";
    let case = Case { gpu: "gfx1010", header: "", generic };
    case.refuses(both);
    case.is_selected_right();
    Case { gpu: "gfx1010:+cumode", ..case }.accepts(both);
    Case { gpu: "gfx1030", ..case }.accepts(both);
}

#[test]
fn a_load_into_the_lds_arrives_only_if_its_memory_operands_tell_of_it() {
    let one_operand = "(load store (s32), addrspace 3)";
    let generic = &format!(
        "%0:_(p1) = COPY $vgpr0_vgpr1
        %1:_(p3) = COPY $sgpr20
        G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.global.load.lds), %0, %1, 4, 8, 0 :: {one_operand}
        %9:_(s32) = G_CONSTANT i32 0"
    );
    let selected = |operands: &str| {
        format!(
            "$m0 = COPY $sgpr20
            GLOBAL_LOAD_LDS_DWORD $vgpr0_vgpr1, 8, 0, implicit $m0, implicit $exec :: {operands}
            %9:sreg_32 = S_MOV_B32 0"
        )
    };
    let case = Case { gpu: "gfx942", header: "", generic };
    case.accepts(&selected("(load (s32), addrspace 1), (store (s32), addrspace 3)"));
    assert_contains(&case.refuses(&selected(one_operand)), "LDS at");
    case.is_selected_right();
}

#[test]
fn mad_mix_flushes_denormal_halves() {
    let header = "machineFunctionInfo:\n  mode: { fp32-input-denormals: false, fp32-output-denormals: false }\n";
    let generic = "%0:_(s32) = COPY $vgpr0
        %1:_(s16) = G_TRUNC %0
        %2:_(s32) = G_FPEXT %1
        %3:_(s32) = G_FCONSTANT float 1.0
        %9:_(s32) = G_FMAD %2, %3, %2";
    let selected = |name: &str| {
        format!("%9:vgpr_32 = {name} 8, $vgpr0, 0, 1065353216, 8, $vgpr0, 0, 0, 0, implicit $mode, implicit $exec")
    };
    let case = Case { gpu: "gfx900", header, generic };
    case.refuses(&selected("V_MAD_MIX_F32"));
    case.is_selected_right();
    Case { gpu: "gfx906", ..case }.accepts(&selected("V_FMA_MIX_F32"));
}

#[test]
fn a_dynamic_denormal_mode_is_either_and_must_be_left_as_it_is() {
    let header = "--- |\n  define void @f() \"denormal-fp-math-f32\"=\"dynamic,dynamic\" { ret void }\n...\n---\n";
    let case = Case { gpu: "gfx1030", header, generic: "%9:_(s32) = COPY $vgpr0" };
    let after_setting = "S_DENORM_MODE 15, implicit-def $mode, implicit $mode\n%9:vgpr_32 = COPY $vgpr0";
    assert_contains(&case.refuses(after_setting), "`$mode` at the end");
    Case { header: "", ..case }.accepts(after_setting);
    let generic = "%0:_(s32) = COPY $vgpr0\n%1:_(s32) = COPY $vgpr1\n%9:_(s32) = G_FDIV %0, %1";
    Case { generic, ..case }.is_selected_right();

    // The steps of a division need denormals, which only a function in the IEEE mode can count on.
    let selector = selector(case.gpu);
    let [dynamic, ieee] = [header, ""].map(|header| selector.read("f", &function(header, generic)).unwrap().remove(0));
    let verdict = selector.compare(&dynamic, &selector.select(&ieee).unwrap().function, &CheckOptions::default());
    assert!(matches!(verdict, Ok(Verdict::Failed(_))), "{verdict:?}");
}

#[test]
fn an_indexed_write_out_of_range_hits_other_registers() {
    let tuple =
        "$vgpr0_vgpr1_vgpr2_vgpr3_vgpr4_vgpr5_vgpr6_vgpr7_vgpr8_vgpr9_vgpr10_vgpr11_vgpr12_vgpr13_vgpr14_vgpr15";
    let generic = &format!(
        "%0:_(<16 x s32>) = COPY {tuple}
        %1:_(s32) = COPY $sgpr20
        %9:_(s32) = COPY $vgpr16
        %2:_(<16 x s32>) = G_INSERT_VECTOR_ELT %0, %9, %1
        S_NOP 0, implicit %2"
    );
    let selected = |kept: i32| {
        format!(
            "%0:vreg_512 = COPY {tuple}
            %9:vgpr_32 = COPY $vgpr16
            $m0 = S_AND_B32 $sgpr20, {kept}, implicit-def $scc
            %2:vreg_512 = V_INDIRECT_REG_WRITE_MOVREL_B32_V16 %0, %9, 3, implicit $m0, implicit $exec
            S_NOP 0, implicit %2"
        )
    };
    let case = Case { gpu: "gfx1030", header: "", generic };
    case.accepts(&selected(15));
    assert_contains(&case.refuses(&selected(-1)), "hit other registers");
    case.is_selected_right();
}

#[test]
fn an_index_may_be_cut_from_a_register_that_holds_garbage_too() {
    let generic = "%0:_(s32) = COPY $sgpr20
        %1:_(s32) = G_CONSTANT i32 1
        %2:_(s32) = G_AND %0, %1
        %3:_(<2 x s32>) = COPY $vgpr0_vgpr1
        %9:_(s32) = G_EXTRACT_VECTOR_ELT %3, %2";
    Case { gpu: "gfx1030", header: "", generic }.accepts(
        "%0:sreg_32 = IMPLICIT_DEF
        %1:sreg_32 = S_PACK_LL_B32_B16 $sgpr20, %0
        $m0 = S_AND_B32 %1, 1, implicit-def $scc
        %3:vreg_64 = COPY $vgpr0_vgpr1
        %9:vgpr_32 = V_MOVRELS_B32_e32 %3.sub0, implicit $m0, implicit $exec, implicit %3",
    );
}

const TWO_INPUTS: &str = "%0:_(s32) = COPY $vgpr0\n%1:_(s32) = COPY $vgpr1\n";

/// `check` takes `rough` for the instruction only if that has `afn`.
#[track_caller]
fn assert_needs_afn(instruction: &str, rough: &str) {
    let case = Case { gpu: "gfx1030", header: "", generic: &format!("{TWO_INPUTS}%9:_(s32) = {instruction}") };
    case.refuses(rough);
    case.is_selected_right();
    Case { generic: &format!("{TWO_INPUTS}%9:_(s32) = afn {instruction}"), ..case }.accepts(rough);
}

#[test]
fn a_power_has_its_special_cases_unless_it_may_be_approximate() {
    let by_logarithm = format!(
        "{TWO_INPUTS}%2:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.log), %0
        %3:_(s32) = G_FMUL %2, %1
        %9:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.exp2), %3"
    );
    assert_needs_afn("G_FPOW %0, %1", &by_logarithm);
}

#[test]
fn a_sine_holds_for_a_large_angle_unless_it_may_be_approximate() {
    let by_a_product = format!(
        "{TWO_INPUTS}%2:_(s32) = G_FCONSTANT float 0x3FC45F3060000000
        %3:_(s32) = G_FMUL %0, %2
        %9:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.sin), %3"
    );
    assert_needs_afn("G_FSIN %0", &by_a_product);
}

#[test]
fn a_remainder_is_exact() {
    let case = Case { gpu: "gfx1030", header: "", generic: &format!("{TWO_INPUTS}%9:_(s32) = G_FREM %0, %1") };
    case.refuses(&format!(
        "{TWO_INPUTS}%2:_(s32) = G_FDIV %0, %1
        %3:_(s32) = G_INTRINSIC_TRUNC %2
        %4:_(s32) = G_FNEG %3
        %5:_(s32) = G_FMA %4, %1, %0
        %9:_(s32) = G_FREEZE %5"
    ));
    case.is_selected_right();
}

#[test]
fn a_trap_is_no_return() {
    let header = "--- |\n  target triple = \"amdgcn-amd-amdhsa\"\n  define void @f() { ret void }\n...\n---\n";
    let case = Case { gpu: "gfx1030", header, generic: "G_TRAP\n%9:_(s32) = COPY $vgpr0" };
    assert_contains(&case.refuses("ENDPGM_TRAP\n%9:vgpr_32 = COPY $vgpr0"), "expected a trap");
    case.is_selected_right();
}
