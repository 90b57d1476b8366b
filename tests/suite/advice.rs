//! Messages that say what to do.

use wavesel::{Remark, RuleFile};

use crate::support::{ADD, assert_contains, selector, selector_with, wavesel};

fn call_of(name: &str) -> String {
    format!("define i32 @f(i32 %a, i32 %b) {{\n  %c = call i32 @{name}(i32 %a, i32 %b)\n  ret i32 %c\n}}\n")
}

fn in_mir(name: &str) -> String {
    ADD.replace("G_ADD", &format!("G_INTRINSIC intrinsic(@{name}),"))
}

fn failure(text: &str) -> Remark {
    selector("gfx900").process("input", text).unwrap().remarks.remove(0)
}

#[test]
fn the_records_that_remarks_draft_teach_an_intrinsic() {
    let (mut rules, mut causes) = (String::new(), Vec::new());
    let input = call_of("llvm.amdgcn.novelty.i32");
    assert_eq!(failure(&in_mir("llvm.amdgcn.novelty")).help, failure(&input).help);
    let text = loop {
        let selector = selector_with("gfx900", |options| options.rules.push(RuleFile::overlay("own.td", &rules)));
        let output = selector.process("input", &input).unwrap();
        let Some(Remark { cause: Some(cause), help: Some(help), .. }) = output.remarks.first() else {
            break output.text;
        };
        assert!(!causes.contains(cause), "{cause}");
        causes.push(cause.clone());
        rules += &help.split_once("): ").unwrap().1.replace("MACHINE_INSTRUCTION", "V_XOR_B32_e64");
    };
    let lacks = |class: &str| format!("`llvm.amdgcn.novelty` has no `{class}` rule");
    let undeclared = "no rule file declares `llvm.amdgcn.novelty`".to_owned();
    assert_eq!(causes, [undeclared, lacks("Legalize"), lacks("Banks"), lacks("Select")]);
    assert_contains(&text, "V_XOR_B32_e64");
}

#[test]
fn a_misspelt_intrinsic_is_told_from_an_undeclared_one() {
    for text in [call_of("llvm.amdgcn.raedlane.i32"), in_mir("llvm.amdgcn.raedlane")] {
        assert_contains(&failure(&text).cause.unwrap(), "did you mean `llvm.amdgcn.readlane`?");
    }
    assert_contains(&failure(&call_of("llvm.amdgcn.mean")).cause.unwrap(), "no rule file declares");
}

#[test]
fn an_unknown_opcode_has_no_list_of_rules() {
    let ran = wavesel(&["rules", "--opcode=G_FSINN"], "");
    assert_eq!(ran.status, Some(1));
    assert_contains(&ran.err, "there is no opcode or intrinsic `G_FSINN`; did you mean `G_FSIN");
    assert_eq!(wavesel(&["rules", "--opcode=llvm.sin"], "").out, wavesel(&["rules", "--opcode=G_FSIN"], "").out);
}

#[test]
fn a_real_gpu_is_no_typo() {
    assert_contains(&wavesel(&["-mcpu=gfx1250"], ADD).err, "wavesel does not support `gfx1250`");
    assert_contains(&wavesel(&["-mcpu=gfx1110"], ADD).err, "there is no GPU `gfx1110`; did you mean");
    let Some(mut llc) = crate::support::llvm_tool("llc") else { return };
    let help = crate::support::run(llc.args(["-mtriple=amdgcn", "-mcpu=help"]), "").err;
    let lines = help.split_once("Available features").unwrap().0.lines().filter(|line| line.starts_with("  "));
    let names: Vec<&str> = lines.filter_map(|line| line.split_whitespace().next()).collect();
    assert!(names.len() > 50, "{help}");
    for name in names {
        let error = wavesel::Selector::new(&wavesel::Options::for_gpu(name)).err().map(|error| error.to_string());
        assert!(error.as_ref().is_none_or(|error| error.contains("does not support")), "{error:?}");
    }
}

#[test]
fn a_functions_own_gpu_is_said_to_override_the_flag() {
    let text =
        ["f", "g"].map(|name| format!("define void @{name}() \"target-cpu\"=\"gfx900\" {{ ret void }}\n")).concat();
    let warnings = |gpu: &str| wavesel(&[&format!("-mcpu={gpu}"), "-stop-after=instruction-select"], &text).err;
    let expected =
        "warning: a function with \"target-cpu\"=\"gfx900\" is compiled for that GPU, not for -mcpu=gfx1100\n";
    assert_eq!([warnings("gfx1100"), warnings("gfx900")], [expected, ""]);
}

#[test]
fn the_file_in_the_help_of_run_exists() {
    let help = wavesel(&["run", "--help"], "").out;
    assert!(
        std::path::Path::new(help.split_whitespace().find(|word| word.starts_with("examples/")).unwrap()).is_file()
    );
}
