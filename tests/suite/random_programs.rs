//! `WAVESEL_CASES=20000 cargo test --release random_programs` is the long run.

use rayon::prelude::*;
use wavesel::{CheckOptions, Function, Pass, RuleFile, Selector, Verdict};

use crate::generator::{Pressure, Step, build, random_steps, shrink};
use crate::support::{Random, cases, selector, selector_with};

/// What is wrong with a function's selection, if anything is. `Ok(false)` if the check proved nothing.
pub fn judge(selector: &Selector, function: &Function, trials: u32) -> Result<bool, String> {
    let selection = selector.select(function).map_err(|error| error.to_string())?;
    if let Some(failure) = selection.remarks.first() {
        return Err(failure.to_string());
    }
    let mut options = CheckOptions::default();
    options.trials = trials;
    match selector.compare(function, &selection.function, &options).unwrap() {
        Verdict::Passed => Ok(true),
        Verdict::NotChecked(reason) if reason.contains("undefined or inexact") => Ok(false),
        _ => Err(match selector.check(function, &options).unwrap() {
            Verdict::Failed(mismatch) => mismatch.to_string(),
            other => format!("{other:?}"),
        }),
    }
}

fn report(selector: &Selector, steps: Vec<Step>, pressure: Pressure) -> String {
    let steps = shrink(steps, |steps| judge(selector, &build(selector, steps, pressure), 3).is_err());
    let function = build(selector, &steps, pressure);
    format!("{steps:?}\n{}\n{}", judge(selector, &function, 3).unwrap_err(), selector.print(&function).unwrap())
}

fn run_on(gpus: &[&str], selector: fn(&str) -> Selector, pressure: Pressure, count: u64) {
    let selectors: Vec<Selector> = gpus.iter().map(|gpu| selector(gpu)).collect();
    let outcome = |seed: u64| {
        let (index, steps) = (seed as usize % gpus.len(), random_steps(&mut Random(seed), 3));
        judge(&selectors[index], &build(&selectors[index], &steps, pressure), 3).map_err(|_| (seed, index, steps))
    };
    let outcomes: Vec<_> = (0..cases(count)).into_par_iter().map(outcome).collect();
    let failures: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.clone().err()).collect();
    let shown: Vec<String> = failures
        .iter()
        .take(3)
        .map(|(seed, index, steps)| {
            format!("seed {seed} on {}: {}", gpus[*index], report(&selectors[*index], steps.clone(), pressure))
        })
        .collect();
    assert!(failures.is_empty(), "{} programs fail\n{}", failures.len(), shown.join("\n"));
    let proven = outcomes.iter().filter(|outcome| matches!(outcome, Ok(true))).count();
    println!("{proven} of {} programs passed, and the rest depend on undefined values", outcomes.len());
    assert!(proven * 10 >= outcomes.len() * 9);
}

#[test]
fn in_wave32() {
    run_on(&["gfx1030", "gfx1100", "gfx1200", "gfx1010", "gfx1150:-real-true16"], selector, Pressure::Low, 120);
}

#[test]
fn in_wave64() {
    run_on(
        &["gfx900", "tahiti", "gfx1100:+wavefrontsize64", "fiji", "gfx90a", "gfx1030:+wavefrontsize64"],
        selector,
        Pressure::Low,
        120,
    );
}

const WITH_CODE_OBJECTS: [&str; 7] =
    ["gfx900", "gfx1100", "gfx942", "gfx1201", "gfx1030", "gfx1100:+wavefrontsize64", "gfx90a"];

/// It verifies after each pass, and so checks the allocation.
fn compiler(gpu: &str) -> Selector {
    selector_with(gpu, |options| options.passes = Pass::all().collect())
}

#[test]
fn to_final_code() {
    run_on(&WITH_CODE_OBJECTS, compiler, Pressure::Low, 70);
}

#[test]
fn to_final_code_with_few_registers() {
    run_on(&WITH_CODE_OBJECTS, compiler, Pressure::High, 70);
}

#[test]
fn few_registers_make_the_allocator_spill_both_kinds() {
    let selector = compiler("gfx1100");
    let code = |seed: u64| {
        let function = build(&selector, &random_steps(&mut Random(seed), 3), Pressure::High);
        selector.print(&selector.select(&function).unwrap().function).unwrap()
    };
    let all: Vec<String> = (0..10).map(code).collect();
    for spill in ["V_WRITELANE_B32", "SCRATCH_STORE_DWORD"] {
        assert!(all.iter().filter(|code| code.contains(spill)).count() >= 3, "few programs have {spill}");
    }
}

#[test]
fn a_failure_shrinks_to_a_few_steps() {
    let wrong = "def wrong : Select<(Vgpr32 (G_SUB $a, $b)), (V_SUB_U32_e64 $b, $a)>;";
    let selector = selector_with("gfx1030", |options| options.rules.push(RuleFile::overlay("wrong.td", wrong)));
    let fails = |steps: &[Step]| judge(&selector, &build(&selector, steps, Pressure::Low), 3).is_err();
    let long = (0..)
        .map(|seed| random_steps(&mut Random(seed), 3))
        .find(|steps| format!("{steps:?}").len() > 1000 && fails(steps))
        .unwrap();
    let short = shrink(long, fails);
    assert!(fails(&short) && format!("{short:?}").len() < 400, "{short:?}");
}
