//! Pseudos, frames and control flow: their results in the simulator, and their code before llc's verifier.

mod control;
mod explain;
mod frames;
mod lanes;

use pretty_assertions::assert_eq;
use wavesel::{Dispatch, KernelArgument, Pass, Selector};

use crate::graphs::TRIPLE;
use crate::support::{llvm_tool, run, selector_with, wavesel};

/// Each way to reach scratch and to index registers, in both wave sizes.
const GPUS: [&str; 7] = [
    "gfx900",
    "gfx900:+enable-flat-scratch",
    "gfx942",
    "gfx1030",
    "gfx1030:+enable-flat-scratch,+wavefrontsize64",
    "gfx1100",
    "gfx1201:+wavefrontsize64",
];

fn compiler(gpu: &str, optimize: bool) -> Selector {
    selector_with(gpu, |options| (options.passes, options.optimize) = (Pass::all().collect(), optimize))
}

/// Runs `@k(ptr %out, i32 %u)` in one group, and compares the words at `%out`.
#[track_caller]
fn assert_computes(code: &str, lanes: u32, uniform: u32, expected: &[u32]) {
    let ir = format!("{TRIPLE}{code}");
    let [size, buffer, scalar] =
        [format!("--group-size={lanes}"), format!("--arg=u32[{}]", expected.len()), format!("--arg=u32:{uniform}")];
    let words: Vec<String> = expected.iter().map(u32::to_string).collect();
    for (index, gpu) in GPUS.into_iter().enumerate() {
        let (name, features) = gpu.split_once(':').unwrap_or((gpu, ""));
        let target = [format!("-mcpu={name}"), format!("-mattr={features}")];
        let level = if index % 3 == 1 { "-O0" } else { "-O2" };
        let flags = [target[0].as_str(), &target[1], level, "-verify-machineinstrs"];
        let ran = wavesel(&[&["run", "--kernel=k", &size, &buffer, &scalar], &flags[..]].concat(), &ir);
        assert_eq!((ran.out, ran.err), (format!("argument 1: {}\n", words.join(" ")), String::new()), "{gpu}");

        let Some(mut llc) = llvm_tool("llc").filter(|_| index % 2 == 0) else { continue };
        let code = wavesel(&[&["-stop-after=drop-jumps"], &flags[..]].concat(), &ir).out;
        let verified = run(llc.args(target).args(["-x=mir", "-run-pass=machineverifier"]), &code);
        assert_eq!((verified.status, verified.err.as_str()), (Some(0), ""), "{gpu}");
    }
}

/// The MIR after the last of these passes.
fn lowered(gpu: &str, code: &str) -> String {
    let ran = wavesel(&[&format!("-mcpu={gpu}"), "-stop-after=drop-jumps"], &format!("{TRIPLE}{code}"));
    assert_eq!(ran.err, "");
    ran.out
}

/// Runs a kernel that takes a buffer of words, and perhaps more.
fn simulate(compiler: &Selector, text: &str, lanes: u32, arguments: &mut [KernelArgument]) {
    let kernels = compiler.read("k", text).unwrap();
    let selection = compiler.select(&kernels[0]).unwrap();
    assert_eq!(selection.remarks, []);
    compiler.simulate(&selection.function, &Dispatch::new([1; 3], [lanes, 1, 1]), arguments).unwrap();
}
