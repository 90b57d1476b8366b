//! Remarks, and `explain`.

use pretty_assertions::assert_eq;
use wavesel::{RemarkKind, RuleFile, Stage};

use crate::support::{ADD, SAXPY, assert_contains, llvm_tool, run, selector, selector_with, wavesel};

const NOT_ON_TARGET: &str = include_str!("../golden/cases/intrinsic-not-on-target.mir");

#[test]
fn a_missing_feature_is_named_with_a_gpu_that_has_it() {
    let output = selector("gfx900").process("dot.mir", NOT_ON_TARGET).unwrap();
    let text = output.remarks[0].to_string();
    ["remark: <unknown>:0:0: ", "--> dot.mir:", "the GPU is gfx900", ".td:", "which gfx900 lacks; gfx1030 has it"]
        .iter()
        .for_each(|part| assert_contains(&text, part));
    assert_contains(&output.text, "failedISel:      true");
}

#[test]
fn a_failed_function_is_returned_as_it_came_in() {
    let [failed, untouched] = [selector("gfx900"), selector_with("gfx900", |options| options.passes.clear())]
        .map(|selector| selector.process("dot", NOT_ON_TARGET).unwrap().text);
    assert_eq!(failed.replace("failedISel:      true\n", ""), untouched);
}

#[test]
fn independent_failures_are_all_reported() {
    let remarks = selector("gfx900")
        .process(
            "two",
            &ADD.replace(
                "%2:_(s32) = G_ADD %0, %1",
                "%3:_(s32) = G_STRICT_FSQRT %0\n    %2:_(s32) = G_STRICT_FDIV %3, %1",
            ),
        )
        .unwrap()
        .remarks;
    assert_eq!(
        remarks.iter().map(|remark| (remark.stage, remark.line)).collect::<Vec<_>>(),
        [(Stage::Legalize, 9), (Stage::Legalize, 10)]
    );
}

#[test]
fn a_rule_that_is_switched_off_is_named_first() {
    let text: String = ["G_SDIV", "G_FDIV", "G_ROTL", "G_SADDSAT", "G_FPOW", "G_SMULH", "G_FMINIMUM"]
        .map(|name| ADD.replace("add", name).replace("G_ADD", name))
        .concat();
    let mut applied = Vec::new();
    for input in [SAXPY, &text] {
        let remarks = selector_with("gfx1100", |options| options.remark_on_success = true)
            .process("input", input)
            .unwrap()
            .remarks;
        applied.extend(
            remarks
                .into_iter()
                .filter(|remark| remark.kind == RemarkKind::Passed && remark.stage == Stage::Select)
                .map(|remark| (remark.rules[0].name.clone(), input)),
        );
    }
    applied.sort();
    applied.dedup_by(|a, b| a.0 == b.0);
    let first_named = |(rule, input): &(String, &str)| {
        let off = RuleFile::overlay("off.td", format!("def : Disable<\"{rule}\">;"));
        let remarks =
            selector_with("gfx1100", |options| options.rules.push(off)).process("input", input).unwrap().remarks;
        remarks.iter().for_each(|remark| assert_eq!(&remark.rules[0].name, rule, "{remark}"));
        !remarks.is_empty()
    };
    assert!(applied.len() >= 30, "only {} rules", applied.len());
    assert!(applied.iter().take(36).filter(|pair| first_named(pair)).count() >= 15);
}

#[test]
fn explain_traces_divergence_to_its_source() {
    let text = include_str!("../golden/cases/divergent-phi-of-uniforms.mir");
    let line = (1 + text.lines().position(|line| line.contains("G_PHI")).unwrap()).to_string();
    let ran = wavesel(&["explain", "-mcpu=gfx1100", "--line", &line], text);
    [
        "lanes meet here that parted at a branch on",
        "which differs between lanes",
        "rule `select_phi`",
        "after instruction-select:",
    ]
    .iter()
    .for_each(|part| assert_contains(&ran.out, part));
}

#[test]
fn input_text_stays_text() {
    let hostile = ADD.replace("name: add", "name: '<script>''\"&'");
    assert_contains(
        &wavesel(&["explain", "-mcpu=gfx900", "--html=-"], &hostile).out,
        "<h2>&lt;script&gt;'&quot;&amp; ",
    );
    let remarks = |format: &str| {
        wavesel(
            &[
                "-mcpu=gfx900",
                "-o=/dev/null",
                "-pass-remarks-output=-",
                "-pass-remarks-filter=gisel-select",
                "-pass-remarks-format",
                format,
            ],
            &hostile,
        )
        .out
    };
    let json: serde_json::Value = serde_json::from_str(&remarks("json")).unwrap();
    assert_eq!(
        (&json[0]["function"], &json[0]["pass"], &json[0]["line"]),
        (&"<script>'\"&".into(), &"gisel-select".into(), &9.into())
    );
    let Some(mut reader) = llvm_tool("llvm-remarkutil") else { return };
    let counted = run(reader.args(["count", "--parser=yaml", "--group-by=total"]), &remarks("yaml"));
    assert_eq!((counted.status, counted.out.lines().last()), (Some(0), Some("Total,1")), "{}", counted.err);
}

#[test]
fn costs_are_remarked_on() {
    let ran = wavesel(
        &["-mcpu=gfx1100", "-pass-remarks-analysis=gisel"],
        include_str!("../golden/cases/waterfall-descriptor.mir"),
    );
    assert_contains(&ran.err, "needs `%rsrc` in SGPRs, but lanes may differ there");
}
