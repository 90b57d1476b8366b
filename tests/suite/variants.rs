//! Ordinary files give the same result as clean ones.

use pretty_assertions::assert_eq;
use wavesel::RuleFile;

use crate::support::{ADD, SAXPY, assert_contains, selector, selector_with, wavesel};

type Change = fn(&str) -> String;

const ANY_TEXT: [(&str, Change); 5] = [
    ("CRLF", |text| text.replace('\n', "\r\n")),
    ("byte-order mark", |text| format!("\u{feff}{text}")),
    ("trailing spaces", |text| text.replace('\n', "  \n")),
    ("blank lines", |text| text.replace('\n', "\n\n")),
    ("no final newline", |text| text.trim_end().to_owned()),
];

const MIR_ONLY: [(&str, Change); 8] = [
    ("comments", |text| {
        format!(
            "# first\n{}# last\n",
            text.replace("\nbody:", "\n# between\nbody:").replace("bb.0:\n", "bb.0: ; entry\n    ; alone\n")
        )
    }),
    ("no closing dots", |text| text.trim_end().trim_end_matches("...").to_owned()),
    ("deeper indentation", |text| text.replace("\n  ", "\n     ")),
    ("an indented document", |text| {
        text.split_inclusive('\n')
            .map(|line| if line.starts_with(['-', '.']) { line.to_owned() } else { format!("  {line}") })
            .collect()
    }),
    ("a quoted name", |text| text.replace("name: add", "name: \"add\"").replace("'saxpy'", "\"saxpy\"")),
    ("spaces between tokens", |text| text.replace(", %", " ,  %").replace(" = G_", "   =   G_")),
    ("tabs in the body", |text| text.replace(" = G_", "\t=\tG_")),
    ("LLVM's newer types", |text| text.replace("(s32)", "(i32)").replace("(s64)", "(f64)")),
];

fn code(output: &str) -> &str {
    output.split_once("\nbody:").unwrap().1
}

#[test]
fn of_mir() {
    let selector = selector("gfx1100");
    for (clean, (name, change)) in [ADD, SAXPY]
        .into_iter()
        .flat_map(|clean| ANY_TEXT.into_iter().chain(MIR_ONLY).map(move |change| (clean, change)))
    {
        let [expected, found] = [clean, &change(clean)]
            .map(|text| selector.process(name, text).unwrap_or_else(|error| panic!("{error}")).text);
        assert_eq!(code(&found), code(&expected), "{name}");
        assert_eq!(code(&selector.process(name, &found).unwrap().text), code(&expected), "{name}, read back");
    }
}

#[test]
fn of_opcodes() {
    let [old, new] = ["G_CTLZ_ZERO_UNDEF %0", "G_CTLZ_ZERO_POISON %0"]
        .map(|count| selector("gfx900").process("count", &ADD.replace("G_ADD %0, %1", count)).unwrap().text);
    assert_eq!(old, new);
}

#[test]
fn of_rule_files() {
    for (name, change) in ANY_TEXT {
        let rules = RuleFile::overlay(
            name,
            change("// A comment.\ndef own : Select<(G_ADD $a, $b),\n  (V_ADD_CO_U32_e64 $a, $b)>;\n"),
        );
        assert_contains(
            &selector_with("gfx900", |options| options.rules.push(rules)).process("add", ADD).unwrap().text,
            "V_ADD_CO_U32_e64",
        );
    }
}

#[test]
fn of_golden_files() {
    let directory = tempfile::tempdir().unwrap();
    for (name, change) in ANY_TEXT {
        let text = format!("# RUN: llc -mcpu=gfx900 %s -o - | FileCheck %s\n# CHECK: V_ADD_U32_e64\n{ADD}");
        std::fs::write(directory.path().join(format!("{name}.mir")), change(&text)).unwrap();
    }
    for flags in [&[][..], &["--bless"], &[]] {
        assert_contains(
            &wavesel(&[&["test", directory.path().to_str().unwrap()], flags].concat(), "").out,
            "5 passed, 0 failed",
        );
    }
}
