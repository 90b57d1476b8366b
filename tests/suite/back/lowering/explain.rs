use pretty_assertions::assert_eq;
use wavesel::Overhead;

use super::compiler;
use crate::support::{assert_contains, wavesel};

/// A call through a pointer that differs between lanes, from a function that must save its return address.
const CALLER: &str = r#"target triple = "amdgcn-amd-amdhsa"
define i32 @caller(ptr addrspace(1) %table, i32 %x) !dbg !3 {
  %callee = load ptr, ptr addrspace(1) %table, !dbg !4
  %result = call i32 %callee(i32 %x), !dbg !4
  %product = mul i32 %result, %x, !dbg !5
  %unused = add i32 %x, 1
  ret i32 %product
}
!llvm.dbg.cu = !{!1}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2)
!2 = !DIFile(filename: "kernels/caller.c", directory: "")
!3 = distinct !DISubprogram(name: "caller", file: !2, unit: !1)
!4 = !DILocation(line: 17, column: 3, scope: !3)
!5 = !DILocation(line: 7, column: 9, scope: !3)
"#;

fn explain(flag: &str) -> crate::support::Ran {
    wavesel(&["explain", "-mcpu=gfx900", flag], CALLER)
}

#[test]
fn a_value_or_a_source_line_leads_to_final_instructions() {
    let by_value = explain("--value=product").out;
    assert_contains(&by_value, "line 5: %product = mul i32 %result, %x, !dbg !5\n  from kernels/caller.c:7:9\n");
    assert_contains(&by_value, "  after regalloc:\n    $vgpr0 = V_MUL_LO_U32_e64 $vgpr");
    assert_contains(&by_value, "  in the end:\n    v_mul_lo_u32 v0, ");
    assert!(!by_value.contains("after block-placement"));
    assert_eq!(explain("--source=caller.c:7").out, by_value);
    assert_eq!(explain("--source=7").out, by_value);
    assert_eq!(explain("--source=17").out.matches("\nline ").count(), 2);
    assert_eq!(explain("--source=ler.c:7").status, Some(1));
    assert_contains(&explain("--value=%unused").err, "dead");
}

#[test]
fn the_final_code_tells_its_pressure_and_its_overhead() {
    let explanation = compiler("gfx900", true).explain("caller.ll", CALLER, None).unwrap().remove(0);
    let line =
        |part: &str| explanation.stages.last().unwrap().lines.iter().find(|line| line.text.contains(part)).unwrap();
    let overheads =
        ["V_WRITELANE", "BUFFER_STORE", "V_READFIRSTLANE", "S_WAITCNT", "GLOBAL_LOAD"].map(|part| line(part).overhead);
    let (spill, waterfall, wait) = (Some(Overhead::Spill), Some(Overhead::Waterfall), Some(Overhead::Wait));
    assert_eq!(overheads, [spill, spill, waterfall, wait, None]);
    // The result, and the return address.
    assert_eq!(line("S_SETPC").pressure.map(|live| (live.vgprs, live.sgprs)), Some((1, 2)));

    let page = explain("--html=-").out;
    ["<svg ", "class=\"mark waterfall\" d=\"M", "<h3>regalloc</h3>"]
        .iter()
        .for_each(|part| assert_contains(&page, part));
}
