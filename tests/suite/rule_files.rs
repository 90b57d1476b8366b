//! The rule compiler's checks, and what an overlay can do.

use pretty_assertions::assert_eq;
use wavesel::{Error, Options, RuleFile, Selector};

use crate::support::{ADD, assert_contains, llvm_tool, run, selector_with};

#[test]
fn each_mistake_is_located() {
    let mistakes = [
        ("def r : Select<(G_ADDD $a, $b), (COPY $a)>;", "did you mean `G_ADD`?"),
        ("def r : Select<(G_ADD $a), (COPY $a)>;", "takes 2 operands, not 1"),
        ("def r : Select<(G_ADD $a, $b), (V_ADD_U32_e64 $a, $c)>;", "`$c` has no value"),
        ("def r : Select<(G_ADD $a, $b), (V_ADD_U32_e64 $a)>;", "lacks its operand `$src1`"),
        ("def r : Select<(Sgpr32 (G_ADD $a, $b)), (V_ADD_U32_e64 $a, $b)>;", "defines a `vgpr_32`"),
        ("def r : Lower<(G_ADD $a, $b), (G_TRUNC (G_ZEXT $a))>;", "nothing gives the result of `G_ZEXT` a type"),
        ("def r : Legalize<[G_ADD], [Legal<[AnyScalar]>, Legal<[s32]>]>;", "`r#2` can never fire"),
        ("def r : Select<(Sgpr32 (Vgpr32 (G_ADD $a, $b))), (COPY $a)>;", "no value is of all the kinds"),
        ("def : Disable<\"no_such_rule\">;", "there is no rule"),
        ("def r : Select<(G_ADD $a, $b) (COPY $a)>;", "expected"),
    ];
    for (rule, cause) in mistakes {
        let mut options = Options::default();
        options.rules.push(RuleFile::overlay("own.td", format!("// A mistake follows.\n{rule}\n")));
        let Err(Error::Source(error)) = Selector::new(&options) else { panic!("accepted: {rule}") };
        assert_contains(&error.cause, cause);
        assert_eq!((error.file.as_str(), error.line, error.source_line.as_str()), ("own.td", 2, rule));
    }
}

fn with_rules(gpu: &str, rules: &str, text: &str) -> String {
    selector_with(gpu, |options| options.rules.push(RuleFile::overlay("own.td", rules)))
        .process("input", text)
        .unwrap()
        .text
}

#[test]
fn the_manuals_instruction_needs_no_rust() {
    let rules = include_str!("../../docs/rules.md").split("```tablegen").nth(1).unwrap().split("```").next().unwrap();
    assert_contains(
        &with_rules("gfx900", rules, &ADD.replace("G_ADD", "G_INTRINSIC intrinsic(@llvm.amdgcn.lerp), %0,")),
        "= V_LERP_U8_e64 %0, %0, %1, implicit $exec",
    );
}

#[test]
fn an_overlay_adds_a_gpu() {
    assert_contains(&with_rules("old", "def old : Like<gfx900, drops = [AddNoCarryInsts]>;", ADD), "V_ADD_CO_U32_e64");
}

#[test]
fn a_runaway_rule_is_a_failure() {
    assert_contains(
        &with_rules("gfx900", "def again : Lower<(G_ADD $a, $b), (G_ADD (G_ADD $a, $b), (G_ADD $b, $a))>;", ADD),
        "failedISel:      true",
    );
}

#[test]
fn llvm_tblgen_accepts_the_rules() {
    for file in ["tablegen-rules/amdgpu.td", "src/rules/sample.td"] {
        let Some(mut tblgen) = llvm_tool("llvm-tblgen") else { return };
        let ran = run(tblgen.args(["-I", "tablegen-rules", "--null-backend", file]), "");
        assert_eq!((ran.status, ran.err.as_str()), (Some(0), ""));
    }
}
