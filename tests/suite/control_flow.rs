//! The structurizer: its results in the simulator after selection, and the shape of what it builds.

use pretty_assertions::assert_eq;
use wavesel::{Dispatch, KernelArgument};

use crate::graphs::{LANES, Program, SEED, TRIPLE};
use crate::support::{assert_contains, cases, llvm_tool, run, selector_with};

fn assert_walks_right(program: &Program, seed: u64) {
    let gpu = ["gfx1100", "gfx900", "gfx1030:+wavefrontsize64", "gfx1200"][seed as usize % 4];
    // Without optimization, the structurizer sees the graph as it was made.
    let selector = selector_with(gpu, |options| options.optimize = !seed.is_multiple_of(3));
    let ir = program.to_ir();
    let mut arguments =
        [KernelArgument::Buffer(vec![0; LANES * 32]), KernelArgument::Scalar(SEED.to_le_bytes().into())];
    let outcome =
        selector.read("walk.ll", &ir).and_then(|kernels| selector.select(&kernels[0])).and_then(|selection| {
            assert_eq!(selection.remarks, [], "seed {seed}");
            selector.simulate(&selection.function, &Dispatch::new([1; 3], [LANES as u32, 1, 1]), &mut arguments)
        });
    let expected = KernelArgument::Buffer(program.expected().into_iter().flat_map(u32::to_le_bytes).collect());
    assert!(outcome.is_ok() && arguments[0] == expected, "seed {seed} on {gpu}: {outcome:?}\n{ir}");
}

#[test]
fn llc_finishes_structurized_graphs() {
    let Some(mut llc) = llvm_tool("llc") else { return };
    let kernel =
        |seed: u64| Program::random(seed).to_ir().replace(TRIPLE, "").replace("@walk", &format!("@walk{seed}"));
    let ir = TRIPLE.to_owned() + &(0..12).map(kernel).collect::<String>();
    let selected = selector_with("gfx1100", |_| {}).process("walks.ll", &ir).unwrap();
    let flags = ["-x=mir", "-mcpu=gfx1100", "-global-isel", "-start-after=instruction-select", "-verify-machineinstrs"];
    let finished = run(llc.args(flags), &selected.text);
    assert_eq!((finished.status, finished.err.as_str()), (Some(0), ""));
}

#[test]
fn each_lane_takes_its_own_way_through_a_random_graph() {
    (0..cases(150)).for_each(|seed| assert_walks_right(&Program::random(seed), seed));
}

#[test]
fn each_lane_leaves_a_loop_by_its_own_exit_of_many() {
    for (seed, word) in [(0, 0), (1, 2), (2, 0), (3, 2)] {
        assert_walks_right(&Program::with_many_exits(seed, 30, word), seed);
    }
}

#[test]
fn each_lane_leaves_a_long_row_by_its_own_exit() {
    (0..cases(6))
        .for_each(|seed| assert_walks_right(&Program::with_row_of_exits(seed, 40 + 7 * (seed % 8) as usize), seed));
}

/// The generic MIR of a function with the divergent `i32 %v` and the uniform `i32 %u`.
fn structurized(result: &str, body: &str) -> wavesel::Output {
    let ir = format!("define amdgpu_ps {result} @f(i32 %v, i32 inreg %u) {{\n{body}\n}}\n");
    selector_with("gfx1100", |options| options.passes.clear()).process("f.ll", &ir).unwrap()
}

fn count_in(text: &str) -> [usize; 5] {
    ["amdgcn.if)", "amdgcn.else)", "amdgcn.loop)", "amdgcn.end.cf)", "(s1) = G_PHI"]
        .map(|word| text.matches(word).count())
}

const STORE: &str = "store volatile i32 %v, ptr addrspace(1) null";

#[test]
fn only_divergent_branches_are_masked_and_a_diamond_needs_no_condition() {
    let diamond = |tested: &str| {
        let body = format!(
            "%c = icmp eq i32 {tested}, 0  br i1 %c, label %a, label %b
             a: {STORE}  ret float 1.0
             b: {STORE}  ret float 2.0"
        );
        let text = structurized("float", &body).text;
        (count_in(&text), text.matches("SI_RETURN_TO_EPILOG").count())
    };
    assert_eq!(diamond("%u"), ([0, 0, 0, 0, 0], 2));
    assert_eq!(diamond("%v"), ([1, 1, 0, 1, 0], 1));
}

#[test]
fn an_endless_loop_ends_when_its_lanes_are_killed() {
    let body = format!(
        "%c = icmp eq i32 %v, 0  br i1 %c, label %a, label %b
         a: call void @llvm.amdgcn.kill(i1 false)  br label %a
         b: {STORE}  ret void"
    );
    assert_contains(&structurized("void", &body).text, "amdgcn.loop");
}

#[test]
fn phis_grow_about_as_the_exits_of_a_loop_do() {
    for tested in ["%v", "%u"] {
        let inputs = |exits: usize| {
            let exit = |index: usize| {
                let (tested, next) = (if index == 0 { "%v" } else { tested }, (index + 1) % exits);
                format!(
                    "a{index}: %c{index} = icmp eq i32 {tested}, {index}  br i1 %c{index}, label %b{index}, label %a{next}
                     b{index}: {STORE}  ret void\n"
                )
            };
            let output = structurized("void", &format!("br label %a0\n{}", (0..exits).map(exit).collect::<String>()));
            assert_eq!(output.remarks, []);
            output
                .text
                .lines()
                .filter(|line| line.contains("G_PHI"))
                .map(|line| line.matches("%bb").count())
                .sum::<usize>()
        };
        assert!(inputs(500) < 20 * inputs(50), "testing {tested}");
    }
}
