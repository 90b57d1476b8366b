//! Mistakes get a place and a cause, and nothing crashes. `WAVESEL_CASES=1000000 cargo test --release fuzzed` is the long run.

use pretty_assertions::assert_eq;
use rayon::prelude::*;
use wavesel::{CheckOptions, Error};

use crate::random::mutate;
use crate::support::{
    ADD, Random, SAXPY, assert_all_survive, assert_contains, cases, golden_files, selector, selector_with, survives,
    wavesel,
};

#[test]
fn each_mistake_is_located() {
    let mistakes = [
        ("G_ADD %0, %1", "G_ADD %0", (9, 5), "takes 2 operands, not 1"),
        ("G_ADD %0, %1", "G_ADD %0, %7", (9, 5), "`%7` is used but never defined"),
        ("G_ADD %0, %1", "G_ADD %0, 1", (9, 5), "must be a virtual register"),
        ("G_ADD %0, %1", "G_ADDD %0, %1", (9, 17), "did you mean `G_ADD`?"),
        ("G_ADD %0, %1", "G_ADD %0 %1", (9, 26), "expected a `,`"),
        ("G_ADD %0, %1", "G_ZEXT %0", (9, 5), "must be a wider number"),
        ("%2:_(s32)", "%2:_(s64)", (9, 5), "must be `s64`"),
        ("%2:_(s32)", "%2:_(s99999999)", (9, 10), "1 to 65536 bits"),
        ("%2:_(s32)", "%2:_(<9999 x s32>)", (9, 10), "2 to 2048 elements"),
        ("%2:_(s32)", "%2:vgrp(s32)", (9, 8), "did you mean `vgpr`?"),
        ("%1:_(s32)", "%0:_(s32)", (7, 5), "defined more than once"),
        ("COPY $vgpr1", "COPY $rax", (8, 22), "another target's MIR"),
        ("SI_RETURN implicit $vgpr0", "G_BR %bb.4", (11, 10), "there is no block `bb.4`"),
        ("G_ADD %0, %1", "CPOY %0", (9, 17), "did you mean `COPY`?"),
        ("G_ADD %0, %1", "G_ADD dead %0, %1", (9, 23), "only a def"),
        ("G_ADD %0, %1", "G_ADD %0, %1, debug-location 7", (9, 31), "takes metadata"),
        ("G_ADD %0, %1", "G_CONSTANT i32 true", (9, 32), "expected an integer"),
        ("G_ADD %0, %1", "G_FCONSTANT float 0x3F800000", (9, 35), "the bits of the double"),
        ("G_ADD %0, %1", "G_FCONSTANT float 0x7FF8000000000001", (9, 35), "is no float"),
        ("G_ADD %0, %1", "G_FCONSTANT float 0xH3C00", (9, 35), "expected a float"),
        ("G_ADD %0, %1", "G_FCONSTANT float 1.0e300", (9, 35), "out of the range"),
        ("%1:_(s32) = COPY", "%1:_(s64) = COPY", (8, 5), "`$vgpr1` has 32 bits"),
        ("$vgpr0 = COPY", "$vgpr0_vgpr1 = COPY", (10, 5), "has 64 bits"),
        ("$vgpr0 = COPY %2", "%3:_(p1) = G_IMPLICIT_DEF\n    G_STORE %2, %3 :: (load (s32))", (11, 5), "be a `store`"),
        ("$vgpr0 = COPY %2", "G_STORE %2, %2 :: (store (s32) into p)", (10, 41), "what is accessed"),
        ("$vgpr0 = COPY %2", "liveins: $vgpr2", (10, 5), "before the instructions"),
        ("bb.0:", "bb.0 entry:", (5, 8), "expected `:`"),
        ("    $vgpr0 = COPY %2", "\t$vgpr0 = COPY %2 ; a: b", (10, 1), "not tabs"),
        ("    $vgpr0 = COPY %2", "$vgpr0 = COPY %2", (10, 1), "indent it like them"),
        ("    %2:_(s32)", "%2:_(s32)", (9, 1), "indent it like them"),
        ("    %2:_(s32)", " %2:_(s32)", (9, 2), "indented less"),
        ("body:", "Body:", (4, 1), "did you mean `body`?"),
        ("body:", " body:", (4, 2), "indent it like the others"),
        ("body:", "constants: []\n  body:", (5, 3), "indent it like the others"),
        ("body: |\n ", "body: |", (4, 7), "on the next lines"),
        ("body:", "stack:\n- { id: 0, size: 4 ]\nbody:", (5, 20), "another kind of bracket"),
        ("body:", "machineFunctionInfo:\n  ldsSize: 4\n  ldsSize: 8\nbody:", (6, 3), "given twice"),
        ("body:", "liveins:\n- { rag: '$vgpr0' }\nbody:", (5, 5), "did you mean `reg`?"),
        ("name: add", "name: 'add", (2, 7), "not closed"),
        ("...", "name: second", (12, 1), "`---` missing"),
        ("name: add\n", "", (2, 1), "has no `name`"),
    ];
    for (right, wrong, place, cause) in mistakes {
        let Err(Error::Source(error)) = selector("gfx900").process("slip.mir", &ADD.replace(right, wrong)) else {
            panic!("accepted: {wrong}")
        };
        assert_contains(&error.cause, cause);
        assert_eq!((error.line, error.column), place, "{error}");
    }
}

#[test]
fn an_expansion_that_outgrows_the_limit_is_refused() {
    let load = "%0:_(p1) = COPY $vgpr0_vgpr1\n    %1:_(s65536) = G_LOAD %0 :: (load (s65536), addrspace 1)";
    let square = "%2:_(s65536) = G_MUL %1, %1\n    G_STORE %2, %0 :: (store (s65536), addrspace 1)";
    let text = format!("name: square\nbody: |\n  bb.0:\n    {load}\n    {square}\n");
    let remarks = selector("gfx1030").process("square", &text).unwrap().remarks;
    assert_eq!((remarks[0].line, remarks[0].cause.as_deref()), (6, Some("the function has grown too large")));
}

#[test]
fn a_huge_register_number_costs_nothing() {
    assert_contains(&selector("gfx900").process("huge", &ADD.replace("%2", "%4000000000")).unwrap().text, "V_ADD_U32");
}

/// Each function of the golden files, without its directives.
fn corpus() -> impl Iterator<Item = String> {
    golden_files().into_iter().flat_map(|text| {
        let code: String =
            text.split_inclusive('\n').filter(|line| !line.trim_start().starts_with(['#', ';'])).collect();
        let functions = code.split("---").filter(|document| document.contains("body:") && document.len() < 3000);
        functions.map(|document| format!("---{document}")).collect::<Vec<_>>()
    })
}

#[test]
fn fuzzed_mir() {
    let mut seeds = vec![SAXPY.to_owned(); 20];
    seeds.extend(corpus());
    let selectors = ["tahiti", "gfx900", "gfx90a", "gfx1100", "gfx1200"]
        .map(|gpu| selector_with(gpu, |options| options.verify = false));
    let mut brief = CheckOptions::default();
    (brief.trials, brief.step_limit) = (1, 300);
    let attempt = |seed: u64| {
        let mut random = Random(seed);
        let (text, selector) =
            (mutate(&seeds[random.below(seeds.len())], &mut random), &selectors[random.below(selectors.len())]);
        let run = || {
            let functions =
                if seed.is_multiple_of(16) { selector.read("fuzz", &text).unwrap_or_default() } else { Vec::new() };
            functions.iter().for_each(|function| _ = selector.check(function, &brief));
            selector.process("fuzz", &text).map_err(|error| error.to_string()).is_ok()
        };
        survives(run, || format!("seed {seed}:\n{text}"))
    };
    assert_all_survive((0..cases(10_000)).into_par_iter().map(attempt).collect());
}

#[test]
fn fuzzed_golden_files() {
    let sample = format!(
        "# RUN: llc -mcpu=gfx900 %s -o - 2>&1 | FileCheck -check-prefixes=A -DV=vgpr %s\n# A-LABEL: name: add\n# A-DAG: [[X:%[0-9]+]]:[[V]]_32 = COPY\n# A-NOT: G_{{{{.*}}}}\n# A: V_ADD_U32_e64 [[X]]\n# A-SAME: implicit\n# A-NEXT: COPY\n{ADD}"
    );
    for batch in 0..cases(500).div_ceil(5000) {
        let (directory, count) = (tempfile::tempdir().unwrap(), cases(500).min(5000));
        (0..count).for_each(|index| {
            std::fs::write(
                directory.path().join(format!("{index}.mir")),
                mutate(&sample, &mut Random(batch * 5000 + index)),
            )
            .unwrap()
        });
        let ran = wavesel(
            &[&["test", directory.path().to_str().unwrap()], &["--bless"][..usize::from(batch % 8 == 7)]].concat(),
            "",
        );
        let total: u64 =
            ran.out.lines().last().unwrap_or_default().split(' ').filter_map(|word| word.parse::<u64>().ok()).sum();
        assert_eq!((ran.status, total), (Some(1), count), "{}", ran.err);
    }
}
