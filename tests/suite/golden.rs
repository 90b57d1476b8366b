//! The project's golden files, and `wavesel test` itself.

use pretty_assertions::assert_eq;

use crate::support::{ADD, Ran, assert_contains, llvm_tool, run, wavesel};

#[test]
fn the_golden_files_pass() {
    let ran = wavesel(&["test", "tests/golden"], "");
    assert!(ran.status == Some(0) && ran.out.ends_with(" 0 failed, 0 unsupported\n"), "{}{}", ran.out, ran.err);
}

#[test]
fn coverage_lists_the_rules_that_inputs_leave_unused() {
    let listing = wavesel(&["rules", "--stage=select", "-mcpu=gfx1100", "--coverage", "examples/saxpy.mir"], "").out;
    assert!(listing.contains("G_FSQRT") && !listing.contains("select_end_cf") && listing.ends_with(" rules applied\n"));
}

fn test_file(text: &str, flags: &[&str]) -> (Ran, String) {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("case.mir");
    std::fs::write(&path, text).unwrap();
    (wavesel(&[&["test", path.to_str().unwrap()], flags].concat(), ""), std::fs::read_to_string(path).unwrap())
}

const RUN: &str = "# RUN: llc -mcpu=gfx900 -simplify-mir %s -o - | FileCheck %s\n";

fn filecheck_accepts(text: &str) -> Option<bool> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    Some(
        run(llvm_tool("FileCheck")?.arg(file.path()), &wavesel(&["-mcpu=gfx900", "-simplify-mir"], text).out).status
            == Some(0),
    )
}

#[test]
fn directives_mean_what_they_do_to_filecheck() {
    let cases = [
        (
            "CHECK: [[A:%[0-9]+]]:vgpr_32 = COPY $vgpr0|CHECK-NEXT: COPY   $vgpr1|CHECK-NEXT: V_ADD_U32_e64 [[A]]|CHECK-SAME: implicit",
            true,
        ),
        ("CHECK: [[A:%[0-9]+]]:vgpr_32 = COPY $vgpr1|CHECK: V_ADD_U32_e64 [[A]]", false),
        ("CHECK: V_ADD_U32_e64 [[A:%[0-9]+]], [[A]]", false),
        ("CHECK: COPY $vgpr0|CHECK-NEXT: V_ADD", false),
        ("CHECK: COPY $vgpr0|CHECK-SAME: COPY", false),
        ("CHECK-DAG: COPY $vgpr1|CHECK-DAG: COPY $vgpr0|CHECK: V_ADD_{{U|I}}32", true),
        ("CHECK-DAG: V_ADD|CHECK-DAG: V_ADD", false),
        ("CHECK-LABEL: name: add|CHECK-NOT: G_ADD|CHECK: SI_RETURN|CHECK-NOT: V_ADD", true),
        ("CHECK-LABEL: name: add|CHECK-NOT: V_ADD|CHECK: SI_RETURN", false),
        ("CHECK: V_ADD|CHECK-LABEL: bb.0", false),
        ("CHECK-COUNT-3: COPY|COM: CHECK: absent", true),
        ("CHECK-COUNT-4: COPY", false),
        ("OTHER: V_ADD", false),
    ];
    for (directives, passes) in cases {
        let text = format!("{RUN}# {}\n{ADD}", directives.replace("|C", "\n# C"));
        assert_eq!(test_file(&text, &[]).0.status == Some(0), passes, "{directives}");
        assert_eq!(filecheck_accepts(&text).unwrap_or(passes), passes, "FileCheck on {directives}");
    }
}

#[test]
fn blessing_keeps_comments_and_settles() {
    let (_, once) = test_file(&format!("{RUN}# My note.\n# CHECK: stale\n{ADD}"), &["--bless"]);
    assert!(once.contains("# My note.") && !once.contains("stale"));
    assert_eq!(test_file(&once, &["--bless"]).1, once);
    assert_ne!(filecheck_accepts(&once), Some(false));
    assert_eq!(test_file(&once.replace("%2", "%77"), &[]).0.status, Some(0));
    assert_contains(&test_file(&once.replace("G_ADD", "G_SUB"), &[]).0.out, "  + %2:vgpr_32 = V_SUB_U32_e64");
}

#[test]
fn blessing_records_remarks() {
    let text =
        format!("# RUN: not llc -mcpu=gfx900 %s 2>&1 | FileCheck %s\n{}", ADD.replace("G_ADD %0, %1", "G_FTAN %0"));
    let (_, blessed) = test_file(&text, &["--bless"]);
    assert_contains(
        &blessed,
        "# CHECK: remark: <unknown>:0:0: unable to legalize instruction: %{{[0-9]+}}:_(s32) = G_FTAN",
    );
    assert_eq!(test_file(&blessed, &[]).0.status, Some(0));
}

#[test]
fn wrong_code_is_not_blessed() {
    let rules = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&rules, "def wrong : Select<(G_ADD $a, $b), (V_XOR_B32_e64 $a, $b)>;").unwrap();
    let text = RUN.replace("llc", &format!("llc --rules '{}'", rules.path().display())) + ADD;
    let (ran, after) = test_file(&text, &["--bless"]);
    assert_contains(&ran.out, "not blessed, as `add` fails `check`");
    assert_eq!((ran.status, after), (Some(1), text));
}

#[test]
fn what_cannot_be_honoured_is_neither_run_nor_passed() {
    let directory = tempfile::tempdir().unwrap();
    let marker = directory.path().join("marker");
    for command in [
        "touch PATH",
        "llc %s > PATH",
        "llc %s -o PATH",
        "llc %s && touch PATH",
        "llc -enable-magic %s",
        "llc %s | FileCheck --magic %s",
    ] {
        let (ran, _) = test_file(&format!("# RUN: {}\n{ADD}", command.replace("PATH", marker.to_str().unwrap())), &[]);
        assert_contains(&ran.out, "0 passed, 0 failed, 1 unsupported");
        assert!(!marker.exists());
    }
}
