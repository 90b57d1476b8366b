//! Every rule is applied, by a golden file or else by an input derived from it.

use std::collections::BTreeSet;
use std::path::Path;

use rayon::prelude::*;

use super::{FAMILIES, entries, selector, settings};
use crate::tables::Stage;
use crate::{Options, Pass, RemarkKind, Selector};

/// The rules that the golden files apply under the flags of their RUN lines.
fn applied_in(path: &Path) -> BTreeSet<String> {
    if path.is_dir() {
        return std::fs::read_dir(path).unwrap().flat_map(|entry| applied_in(&entry.unwrap().path())).collect();
    }
    let text = std::fs::read_to_string(path).unwrap();
    let remarks =
        text.lines().filter(|line| line.contains(" RUN: llc") && !line.contains("--rules")).flat_map(|line| {
            let flag = |name: &str| line.split(' ').find_map(|word| word.strip_prefix(name)).map(str::to_owned);
            let last = flag("-stop-after=").and_then(|name| Pass::all().position(|pass| pass.name() == name));
            let mut passes = Vec::from_iter(Pass::all().take(last.map_or(Pass::PIPELINE.len(), |last| last + 1)));
            flag("-run-pass=")
                .into_iter()
                .for_each(|names| passes.retain(|pass| names.split(',').any(|name| name == pass.name())));
            let (triple, gpu, features) = (flag("-mtriple="), flag("-mcpu="), flag("-mattr=").unwrap_or_default());
            let options = Options {
                triple,
                gpu,
                features,
                passes,
                code_object_version: flag("-amdhsa-code-object-version=").map(|version| version.parse().unwrap()),
                optimize: !line.contains("-O0"),
                remark_on_success: true,
                ..Options::default()
            };
            Selector::new(&options).unwrap().process("golden", &text).unwrap().remarks
        });
    remarks.filter(|remark| remark.kind == RemarkKind::Passed).map(|remark| remark.rules[0].name.clone()).collect()
}

#[test]
fn every_rule_is_applied_by_a_test() {
    let selectors = FAMILIES.map(|(gpu, features)| selector(gpu, features));
    let (settings, tables, golden) = (settings(&selectors), &selectors[0].tables, applied_in("tests/golden".as_ref()));
    let mut by_rule = vec![Vec::new(); tables.rules.len()];
    Stage::ALL
        .into_iter()
        .flat_map(|stage| entries(tables, stage))
        .for_each(|pair| by_rule[usize::from(pair.1.rule.0)].push(pair));
    let unapplied = tables.rules.par_iter().zip(&by_rule).filter(|(rule, own)| {
        // These ask for what only LLVM IR can say, or for the whole back end, so the suite tests them from IR.
        if matches!(rule.stage(), Stage::Expand | Stage::BackEnd) {
            return false;
        }
        let usable: Vec<_> = own
            .iter()
            .flat_map(|pair| {
                settings.iter().filter(|setting| setting.target.has(pair.1.needs)).map(move |setting| (setting, *pair))
            })
            .collect();
        let attempt = |seed: u64| {
            usable
                .get(seed as usize * 7919 % usable.len().max(1))
                .is_some_and(|(setting, pair)| setting.witness(*pair, false, seed).is_some())
        };
        !(golden.contains(tables.name(rule.name)) || (0..20_000).any(attempt))
    });
    let names: String = unapplied.map(|(rule, _)| format!("{}\n", tables.name(rule.name))).collect();
    println!("{} rules, {} of them applied by golden files", tables.rules.len(), golden.len());
    assert!(names.is_empty(), "no test applies these rules:\n{names}");
}
