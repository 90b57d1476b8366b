//! Damaged input never crashes the back end. `WAVESEL_CASES=1000000 cargo test --release fuzzed` is the long run.

use rayon::prelude::*;
use wavesel::{FileType, Pass};

use crate::random::mutate;
use crate::support::{
    Random, assert_all_survive, assert_contains, cases, selector, selector_with, survives, texts_under,
};

const GPUS: [&str; 5] = ["gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1201"];
const FILE_TYPES: [FileType; 3] = [FileType::Assembly, FileType::Object, FileType::Loadable];

/// Each small function of the golden files in LLVM IR, as a module.
fn corpus() -> Vec<String> {
    let mut modules = Vec::new();
    for text in texts_under("tests/golden".as_ref(), "ll") {
        let code: String = text.split_inclusive('\n').filter(|line| !line.trim_start().starts_with(';')).collect();
        let functions = code.split("\ndefine ").skip(1).filter_map(|rest| rest.split_once("\n}"));
        modules.extend(functions.map(|(function, _)| format!("define {function}\n}}\n")));
    }
    modules.retain(|module| module.len() < 2000 && selector("gfx900").compile("k", module, FileType::Object).is_ok());
    modules
}

/// For a module and a GPU, `attempt` gives a damaged text and the passes to run on it.
fn assert_no_crash(count: u64, attempt: impl Fn(&str, &str, &mut Random) -> Option<(String, Vec<Pass>)> + Sync) {
    let corpus = corpus();
    let compile = |seed: u64| {
        let mut random = Random(seed);
        let (gpu, file_type, module) = (random.pick(&GPUS), random.pick(&FILE_TYPES), random.below(corpus.len()));
        let (text, passes) = attempt(&corpus[module], gpu, &mut random)?;
        let first = passes[0].name();
        let selector = selector_with(gpu, |options| (options.passes, options.verify) = (passes, false));
        Some(survives(
            || selector.compile("fuzz", &text, file_type).is_ok(),
            || format!("seed {seed}, on {gpu} from {first}:\n{text}"),
        ))
    };
    assert_all_survive((0..count).into_par_iter().filter_map(compile).collect());
}

#[test]
fn fuzzed_ir_to_objects() {
    assert_no_crash(cases(3000), |module, _, random| Some((mutate(module, random), Pass::all().collect())));
}

#[test]
fn fuzzed_mir_between_the_passes() {
    assert_no_crash(cases(3000), |module, gpu, random| {
        let mut earlier = Vec::from_iter(Pass::all());
        let later = earlier.split_off(Pass::PIPELINE.len() + random.below(earlier.len() - Pass::PIPELINE.len()));
        let mir = selector_with(gpu, |options| options.passes = earlier).process("k", module).ok()?.text;
        let (header, body) = mir.split_once("\nbody:")?;
        Some((format!("{header}\nbody:{}", mutate(body, random)), later))
    });
}

#[test]
fn selected_code_must_be_in_ssa_form() {
    let twice = "name: f\nselected: true\nbody: |\n  bb.0:
    %0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
    %0:vgpr_32 = V_ADD_U32_e32 %0, %0, implicit $exec
    $vgpr0 = COPY %0
    SI_RETURN implicit $vgpr0\n";
    let error = selector("gfx900").compile("f", twice, FileType::Object).unwrap_err();
    assert_contains(&error.to_string(), "`%0` is defined more than once, but the back end needs SSA form");
}
