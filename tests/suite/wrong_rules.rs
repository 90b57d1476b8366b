//! Rules that compile, but build nonsense, give a remark or an error and never a panic.

use rayon::prelude::*;
use wavesel::RuleFile;

use crate::support::{ADD, Random, assert_contains, cases, selector_with};

#[rustfmt::skip]
const OPCODES: [&[&str]; 3] = [
    &["G_ZEXT", "G_SEXT", "G_ANYEXT", "G_TRUNC", "G_BITCAST", "G_LOAD", "G_CTPOP", "G_FPEXT", "G_SITOFP", "G_UNMERGE_VALUES",
      "G_INTTOPTR", "COPY", "G_FREEZE", "G_CONSTANT", "G_FCONSTANT", "G_PHI", "G_VECREDUCE_ADD"],
    &["G_ADD", "G_MUL", "G_SHL", "G_UDIV", "G_AND", "G_FADD", "G_PTR_ADD", "G_EXTRACT_VECTOR_ELT", "G_MERGE_VALUES",
      "G_BUILD_VECTOR", "G_CONCAT_VECTORS", "G_UADDO", "G_EXTRACT", "G_SEXT_INREG", "G_PHI", "REG_SEQUENCE"],
    &["G_SELECT", "G_INSERT_VECTOR_ELT", "G_INSERT", "G_ICMP", "G_SHUFFLE_VECTOR", "G_FMA", "G_BUILD_VECTOR", "G_UBFX"],
];

fn expression(random: &mut Random, depth: usize) -> String {
    let arity = random.below(3);
    let inputs: Vec<_> = (0..=arity)
        .map(|_| match depth == 0 || random.below(2) == 0 {
            true => random.pick(&["$a", "$a", "$a", "0", "7", "-1", "\"0.5\""]).to_owned(),
            false => expression(random, depth - 1),
        })
        .collect();
    let ty = random.pick(&["s32", "s32", "s32", "s1", "s16", "s64", "v2s16", "v4s32", "p1", "vgpr_32", "sreg_64"]);
    format!("({ty} ({} {}))", random.pick(OPCODES[arity]), inputs.join(", "))
}

/// A function that only the rule of this number matches.
fn input_for(number: u64) -> String {
    let code = format!("%3:_(s32) = G_CONSTANT i32 {}\n    %2:_(s32) = G_XOR %0, %3", number + 1000);
    ADD.replace("%2:_(s32) = G_ADD %0, %1", &code)
}

#[test]
fn a_malformed_result_is_named() {
    let rule = RuleFile::overlay("own.td", "def own : Lower<(G_ADD $a, $b), (G_TRUNC (s16 (G_ZEXT $a)))>;");
    let remarks = selector_with("gfx900", |options| options.rules.push(rule)).process("add", ADD).unwrap().remarks;
    assert_contains(&remarks[0].to_string(), "its result must be a wider number than its input");
}

#[test]
fn fuzzed_results() {
    const BATCH: u64 = 1500;
    let batch = |seed: u64| -> Vec<Result<bool, String>> {
        let mut random = Random(seed);
        let rules: Vec<_> = (0..BATCH)
            .map(|number| {
                let class = ["Lower", "Combine", "Select"][number as usize % 3];
                format!("def own{number} : {class}<(G_XOR $a, {}), {}>;\n", number + 1000, expression(&mut random, 2))
            })
            .collect();
        let overlay = RuleFile::overlay("own.td", rules.concat());
        let selector = selector_with("gfx1030", |options| (options.rules, options.verify) = (vec![overlay], false));
        let attempt = |number: u64| {
            let selects = || selector.process("xor", &input_for(number)).is_ok_and(|output| output.remarks.is_empty());
            std::panic::catch_unwind(selects).map_err(|_| rules[number as usize].clone())
        };
        (0..BATCH).map(attempt).collect()
    };
    let outcomes: Vec<_> = (0..cases(BATCH).div_ceil(BATCH)).into_par_iter().flat_map(batch).collect();
    let crashes: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.clone().err()).collect();
    assert!(
        crashes.is_empty(),
        "{} crashes, the shortest by {}",
        crashes.len(),
        crashes.iter().min_by_key(|rule| rule.len()).unwrap()
    );
    assert!(outcomes.contains(&Ok(true)) && outcomes.contains(&Ok(false)));
}
