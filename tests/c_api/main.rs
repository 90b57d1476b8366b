//! The C API, from C.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use pretty_assertions::assert_eq;
use wavesel::{FileType, Options, Selector};

fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The shared and the static library. `cargo test` has built them, unless it was given the name of a test.
static LIBRARIES: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
    let build = ["build", "--example", "c_library", "--features", "capi-tests", "--message-format=json"];
    let messages = run(Command::new(env!("CARGO")).args(build));
    let mut messages = messages.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let built = messages.find(|message| message["target"]["name"] == "c_library").unwrap();
    serde_json::from_value(built["filenames"].clone()).unwrap()
});

fn build(source: &str, library_extension: &str, folder: &Path) -> Command {
    let library = LIBRARIES.iter().find(|path| path.extension().unwrap() == library_extension).unwrap();
    let program = folder.join("program");
    let flags = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-Iinclude", source];
    run(Command::new("cc").args(flags).arg(library).args(["-lm", "-o"]).arg(&program));
    Command::new(program)
}

#[test]
fn the_example_gets_the_bytes_and_facts_that_rust_gets() {
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("saxpy.hsaco");
    let printed =
        run(build("examples/compile.c", "a", folder.path()).args(["gfx1100", "examples/saxpy.ll"]).arg(&output));

    let selector = Selector::new(&Options::for_gpu("gfx1100")).unwrap();
    let compiled = selector.compile("saxpy.ll", include_str!("../../examples/saxpy.ll"), FileType::Loadable).unwrap();
    assert!(std::fs::read(output).unwrap() == compiled.bytes);
    let (kernel, first) = (&compiled.kernels[0], &compiled.kernels[0].arguments[0]);
    let expected = [
        format!("saxpy: {} VGPRs, {} SGPRs, 0 bytes of LDS, 0 of scratch, 16 waves", kernel.vgprs, kernel.sgprs),
        format!("  0: {} {}, {} bytes", first.kind, first.name, first.bytes),
    ];
    assert_eq!(printed.lines().take(2).collect::<Vec<_>>(), expected);
}

#[test]
fn a_callers_mistakes_are_errors() {
    let folder = tempfile::tempdir().unwrap();
    run(&mut build("tests/c_api/mistakes.c", std::env::consts::DLL_EXTENSION, folder.path()));
}

#[test]
fn the_header_is_current() {
    let config = cbindgen::Config::from_file("include/cbindgen.toml").unwrap();
    let bindings = cbindgen::Builder::new().with_config(config).with_src("src/capi/mod.rs").generate().unwrap();
    let fresh = Path::new(env!("CARGO_TARGET_TMPDIR")).join("wavesel.h");
    bindings.write_to_file(&fresh);
    let [shipped, current] =
        [Path::new("include/wavesel.h"), &fresh].map(|path| std::fs::read_to_string(path).unwrap());
    assert_eq!(shipped, current, "copy {} to include/", fresh.display());
}
