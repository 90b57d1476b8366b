//! Runs single passes of wavesel and of llc on allocated code.

use std::process::Command;

use crate::support::{llvm_tool, run};

/// `gpu` may be `gpu:features`.
fn output(mut command: Command, gpu: &str, arguments: &[&str], input: &str) -> String {
    let (gpu, features) = gpu.split_once(':').unwrap_or((gpu, ""));
    command.args(["-mtriple=amdgcn-amd-amdhsa", &format!("-mcpu={gpu}"), &format!("-mattr={features}"), "-o", "-"]);
    let ran = run(command.args(arguments), input);
    assert_eq!(ran.status, Some(0), "{gpu}: {}", &ran.err[ran.err.len().saturating_sub(3000)..]);
    ran.out
}

pub fn ours(gpu: &str, arguments: &[&str], input: &str) -> String {
    output(Command::new(env!("CARGO_BIN_EXE_wavesel")), gpu, arguments, input)
}

pub fn llc(gpu: &str, arguments: &[&str], input: &str) -> Option<String> {
    Some(output(llvm_tool("llc")?, gpu, arguments, input))
}

/// A MIR file with a kernel for each body. A body may start more blocks, from `bb.1:`.
pub fn kernels(bodies: &[impl AsRef<str>]) -> String {
    let mut text = "--- |\n".to_owned();
    for number in 0..bodies.len() {
        text += &format!("  define amdgpu_kernel void @f{number}() {{\n    ret void\n  }}\n");
    }
    for (number, body) in bodies.iter().enumerate() {
        text +=
            &format!("...\n---\nname: f{number}\nmachineFunctionInfo:\n  isEntryFunction: true\nbody: |\n  bb.0:\n");
        for line in body.as_ref().lines().map(str::trim) {
            text += &format!("{}{line}\n", if line.starts_with("bb.") { "  " } else { "    " });
        }
    }
    text + "...\n"
}

/// The instructions of each function.
pub fn bodies(mir: &str) -> Vec<Vec<&str>> {
    let is_instruction =
        |line: &&str| !line.is_empty() && !["bb.", "successors:", "liveins:"].iter().any(|word| line.starts_with(word));
    let bodies = mir.split("\nbody:").skip(1).map(|rest| rest.lines().skip(1).take_while(|line| *line != "..."));
    bodies.map(|lines| lines.map(str::trim).filter(is_instruction).collect()).collect()
}

pub fn opcode(line: &str) -> &str {
    let words = line.split_once(" = ").map_or(line, |(_, rest)| rest).split(' ');
    { words }.find(|word| word.starts_with(char::is_uppercase)).unwrap_or_default()
}
