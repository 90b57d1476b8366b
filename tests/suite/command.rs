//! The command line.

use std::process::{Command, Stdio};

use pretty_assertions::assert_eq;

use crate::support::{ADD, SAXPY, assert_contains, run, wavesel};

#[test]
fn llcs_spellings_all_work() {
    let expected = wavesel(&["-mcpu=gfx900"], ADD).out;
    assert_contains(&expected, "V_ADD_U32_e64");
    for flags in [
        "--mcpu gfx900 -",
        "-mcpu gfx900 -o - -x mir -O2 -global-isel -march=amdgcn -verify-machineinstrs=1",
        "-mtriple=amdgcn-- -mcpu=gfx900 -mattr -xnack, -run-pass=legalizer,regbankselect -run-pass instruction-select",
        "-mcpu=gfx900 -start-before=legalizer -stop-after=instruction-select -threads=3 -disable-gisel-legality-check",
        "-mcpu=gfx900 -regbankselect-fast -regbankselect-greedy -amdgpu-global-isel-new-legality",
    ] {
        assert_eq!(wavesel(&flags.split(' ').collect::<Vec<_>>(), ADD).out, expected, "{flags}");
    }
    assert_contains(&wavesel(&["-mcpu=gfx900", "-stop-before=instruction-select"], ADD).out, "%2:vgpr(s32) = G_ADD");
}

#[test]
fn an_unknown_name_gets_a_suggestion() {
    for (flag, suggestion) in [
        ("-mcpu=gfx1O30", "did you mean `gfx1030`?"),
        ("-simplify-mri", "--simplify-mir"),
        ("-run-pass=legaliser", "'legalizer'"),
        ("-mtriple=x86_64", "use llc"),
    ] {
        let ran = wavesel(&[flag], ADD);
        assert_eq!((ran.status, ran.out.as_str()), (Some(1), ""));
        assert_contains(&ran.err, suggestion);
    }
}

#[test]
fn the_abort_mode_decides_what_a_failure_does() {
    let text = ADD.replace("add", "root").replace("G_ADD %0, %1", "G_STRICT_FSQRT %0") + ADD;
    let [silent, fatal, warned] =
        ["0", "1", "2"].map(|mode| wavesel(&["-mcpu=gfx900", "-global-isel-abort", mode], &text));
    assert_eq!(
        (silent.status, silent.err.as_str(), fatal.status, fatal.out.as_str(), &warned.out),
        (Some(0), "", Some(1), "", &silent.out)
    );
    assert_contains(&fatal.err, "unable to legalize instruction: %2:_(s32) = G_STRICT_FSQRT %0 (in function: root)");
    assert_contains(&warned.err, "fallback path for root");
    assert_contains(&silent.out, "V_ADD_U32_e64");
}

#[test]
fn a_failure_leaves_the_output_file_as_it_was() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("out.mir");
    std::fs::write(&path, "precious").unwrap();
    let ran = wavesel(&["-o", path.to_str().unwrap()], &ADD.replace("%1\n", "\n"));
    assert_contains(&ran.err, "error: <stdin>:9:");
    assert_eq!((ran.status, std::fs::read_to_string(&path).unwrap().as_str()), (Some(1), "precious"));
    assert_eq!(std::fs::read_dir(directory.path()).unwrap().count(), 1);
}

#[test]
#[cfg(unix)]
fn no_output_overwrites_an_input_or_another_output() {
    let directory = tempfile::tempdir().unwrap();
    let at = |name: &str| directory.path().join(name);
    std::fs::write(at("in.mir"), ADD).unwrap();
    std::fs::write(at("own.td"), "// No rules.").unwrap();
    std::fs::hard_link(at("in.mir"), at("hard")).unwrap();
    std::os::unix::fs::symlink("in.mir", at("soft")).unwrap();
    std::os::unix::fs::symlink("new", at("dangling")).unwrap();
    let command = |flags: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_wavesel"));
        command.args(flags.split(' ')).current_dir(directory.path());
        command
    };
    for (flags, victim) in [
        ("in.mir -o ./in.mir", "the input"),
        ("in.mir -pass-remarks-output=soft", "the input"),
        ("explain soft --html hard", "the input"),
        ("in.mir -o new -pass-remarks-output=dangling", "the file of `-o`"),
        ("in.mir --rules . -o own.td", "a rule file"),
        ("run in.mir --arg u8[]:@own.td --save 1=own.td", "the file of `--arg`"),
        ("run in.mir --save 1=new --save 2=./new", "the file of `--save`"),
    ] {
        let ran = run(&mut command(flags), "");
        assert_contains(&ran.err, &format!("would overwrite {victim}"));
        assert_eq!(ran.status, Some(1));
    }
    let redirected = command("-o in.mir").stdin(std::fs::File::open(at("in.mir")).unwrap()).output().unwrap();
    assert_eq!(redirected.status.code(), Some(1));
    assert_eq!((std::fs::read_to_string(at("in.mir")).unwrap().as_str(), at("new").exists()), (ADD, false));
    assert_eq!(run(&mut command("in.mir -o /dev/null -pass-remarks-output=/dev/null"), "").status, Some(0));
}

#[test]
fn a_directory_of_rules_must_be_used() {
    let directory = tempfile::tempdir().unwrap();
    let refusal = || {
        let ran = wavesel(&["--rules", directory.path().to_str().unwrap()], ADD);
        assert_eq!(ran.status, Some(1));
        ran.err
    };
    assert_contains(&refusal(), "has no `.td` file");
    std::fs::write(directory.path().join("own.td"), "def xor : Select<(G_ADD $a, $b), (V_XOR_B32_e64 $a, $b)>;")
        .unwrap();
    assert_contains(&refusal(), "own.td:1:1: nothing includes this file");
}

#[test]
#[cfg(target_os = "linux")]
fn trouble_with_the_output_is_a_clean_error() {
    for (path, cause) in [("/dev/full", "No space left"), ("/no/such/directory/out.mir", "No such file")] {
        let ran = wavesel(&["-o", path], ADD);
        assert_eq!(ran.status, Some(1));
        assert_contains(&ran.err, cause);
    }
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let closed = Command::new(env!("CARGO_BIN_EXE_wavesel"))
        .args(["-mcpu=gfx1100", "examples/saxpy.mir"])
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert_eq!(closed.status.code(), Some(1));
    assert_contains(&String::from_utf8_lossy(&closed.stderr), "cannot write to standard output");
}

#[test]
fn run_prints_the_buffers() {
    let ran = wavesel(
        &[
            "run",
            "-mcpu=gfx1100",
            "--group-size=4",
            "--arg=f32:2",
            "--arg=f32[]:1,2,3,4",
            "--arg=f32[4]:10",
            "--arg=u32:3",
        ],
        SAXPY,
    );
    assert_eq!((ran.out.as_str(), ran.err.as_str()), ("argument 2: 1 2 3 4\nargument 3: 12 14 16 10\n", ""));
    assert_contains(&wavesel(&["run", "-mcpu=gfx1100", "--arg=f32:2"], SAXPY).err, "takes 4 arguments, not 1");
}

#[test]
fn rules_are_listed_by_stage_opcode_and_gpu() {
    let listing = |gpu: &str| wavesel(&["rules", "--stage=select", "--opcode=G_ADD", "-mcpu", gpu], "").out;
    assert!(listing("gfx900").contains("V_ADD3_U32_e64") && !listing("tahiti").contains("V_ADD3_U32_e64"));
    assert_contains(
        &wavesel(&["rules", "--classes", "-mcpu=gfx90a"], "").out,
        "vgpr  33 to 64 bits      vreg_64_align2",
    );
}

#[test]
fn times_and_traces_go_to_standard_error() {
    assert_contains(&wavesel(&["-time-passes"], ADD).err, " ms legalizer\n");
    assert_contains(
        &run(Command::new(env!("CARGO_BIN_EXE_wavesel")).env("WAVESEL_LOG", "debug"), ADD).err,
        "function{name=\"add\"}:stage{name=\"legalizer\"}",
    );
}

/// Plays the shell session of `docs/debugging.md`: `$ ` starts a command, and the lines after it must be in its output.
/// A block marked `file=` is saved, and one marked `line=` replaces that file's first line.
#[test]
fn the_debugging_walkthrough_works() {
    let directory = tempfile::tempdir().unwrap();
    let mut commands = 0;
    for block in include_str!("../../docs/debugging.md").split("```").skip(1).step_by(2) {
        let (info, body) = block.split_once('\n').unwrap();
        if let Some((_, name)) = info.split_once(" file=") {
            std::fs::write(directory.path().join(name), body).unwrap();
        }
        if let Some(path) = info.split_once(" line=").map(|(_, name)| directory.path().join(name)) {
            let text = std::fs::read_to_string(&path).unwrap();
            std::fs::write(path, [body, text.split_once('\n').unwrap().1].concat()).unwrap();
        }
        for session in format!("\n{body}").split("\n$ ").skip(1).filter(|_| info == "console") {
            let (command, expected) = session.split_once('\n').unwrap_or((session, ""));
            let output = match command.split_once(' ').unwrap() {
                ("cat", name) => std::fs::read_to_string(directory.path().join(name)).unwrap(),
                ("wavesel", arguments) => {
                    let mut wavesel = Command::new(env!("CARGO_BIN_EXE_wavesel"));
                    let ran = run(wavesel.args(arguments.split(' ')).current_dir(directory.path()), "");
                    ran.err + &ran.out
                }
                (other, _) => panic!("cannot run `{other}`"),
            };
            expected.lines().flat_map(|line| line.split("...")).for_each(|part| assert_contains(&output, part.trim()));
            commands += 1;
        }
    }
    assert!(commands >= 5);
}
