use std::io::Write;
use std::process::{Command, Stdio};

use wavesel::{Options, Selector};

pub use crate::llvm::llvm_tool;
pub use crate::random::{Random, cases};

pub const ADD: &str = "\
---
name: add
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $vgpr0, $vgpr1
    %0:_(s32) = COPY $vgpr0
    %1:_(s32) = COPY $vgpr1
    %2:_(s32) = G_ADD %0, %1
    $vgpr0 = COPY %2
    SI_RETURN implicit $vgpr0
...
";

pub const SAXPY: &str = include_str!("../../examples/saxpy.mir");

/// A selector for `gpu` or `gpu:features` that verifies after each pass.
pub fn selector(gpu: &str) -> Selector {
    selector_with(gpu, |_| {})
}

pub fn selector_with(gpu: &str, adjust: impl FnOnce(&mut Options)) -> Selector {
    let (gpu, features) = gpu.split_once(':').unwrap_or((gpu, ""));
    let mut options = Options::for_gpu(gpu);
    (options.features, options.verify, options.simplify) = (features.to_owned(), true, true);
    adjust(&mut options);
    Selector::new(&options).unwrap()
}

/// The text of each golden file in MIR, in the order of their paths.
pub fn golden_files() -> Vec<String> {
    texts_under("tests/golden".as_ref(), "mir")
}

pub fn texts_under(path: &std::path::Path, extension: &str) -> Vec<String> {
    if path.is_file() {
        let is_wanted = path.extension() == Some(extension.as_ref());
        return Vec::from_iter(is_wanted.then(|| std::fs::read_to_string(path).unwrap()));
    }
    let mut paths: Vec<_> = std::fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.iter().flat_map(|path| texts_under(path, extension)).collect()
}

#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

pub fn run(command: &mut Command, input: &str) -> Ran {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // A command that refuses its flags does not read its input.
    _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    Ran {
        status: output.status.code(),
        out: String::from_utf8(output.stdout).unwrap(),
        err: String::from_utf8(output.stderr).unwrap(),
    }
}

pub fn wavesel(arguments: &[&str], input: &str) -> Ran {
    run(Command::new(env!("CARGO_BIN_EXE_wavesel")).args(arguments), input)
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "expected `{part}` in:\n{text}");
}

/// Whether `run` accepts a damaged input, or if it panics, what `describe` says of the input.
pub fn survives(run: impl FnOnce() -> bool + std::panic::UnwindSafe, describe: impl FnOnce() -> String) -> Survival {
    std::panic::catch_unwind(run).map_err(|_| describe())
}

pub type Survival = Result<bool, String>;

/// Some inputs must be accepted and some refused, or the damage tests little.
#[track_caller]
pub fn assert_all_survive(outcomes: Vec<Survival>) {
    let crashes = Vec::from_iter(outcomes.iter().filter_map(|outcome| outcome.as_ref().err()));
    assert!(crashes.is_empty(), "{} crashes, first {}", crashes.len(), crashes[0]);
    assert!(outcomes.contains(&Ok(true)) && outcomes.contains(&Ok(false)));
}
