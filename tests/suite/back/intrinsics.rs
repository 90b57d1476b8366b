//! The list of refused intrinsics is true, and the rarer ones become the instructions that llc makes of them.

use std::process::Command;

use pretty_assertions::assert_eq;

use super::timing::{llc, ours};
use crate::llvm::skip;
use crate::support::{assert_contains, llvm_tool, run, selector, wavesel};

#[test]
fn the_manual_lists_the_refused_intrinsics() {
    let Some(mut config) = llvm_tool("llvm-config") else { return };
    let folder = run(config.arg("--includedir"), "").out;
    let Ok(header) = std::fs::read_to_string(format!("{}/llvm/IR/IntrinsicsAMDGPU.h", folder.trim())) else {
        return skip("LLVM 22's headers");
    };
    let all = Vec::from_iter(header.lines().filter_map(|line| line.split_once("// llvm.amdgcn.")?.1.split(' ').next()));

    let rules = selector("gfx950").rules().unwrap();
    let with_rules: std::collections::HashSet<&str> =
        rules.iter().flat_map(|rule| &rule.matches).filter_map(|name| name.strip_prefix("llvm.amdgcn.")).collect();
    // The reader of IR makes calls of these two.
    let is_known = |name: &str| with_rules.contains(name) || ["cs.chain", "call.whole.wave"].contains(&name);
    let refused = Vec::from_iter(all.iter().copied().filter(|name| !is_known(name)));

    let manual = std::fs::read_to_string("docs/coverage.md").unwrap();
    let table = manual.split("| Refused | Why |").nth(1).unwrap().split("\n\n").next().unwrap();
    let patterns = Vec::from_iter(table.split('`').skip(1).step_by(2));
    let fits =
        |pattern: &str, name: &str| pattern.strip_suffix('*').map_or(pattern == name, |start| name.starts_with(start));
    let unlisted = refused.iter().filter(|name| !patterns.iter().any(|pattern| fits(pattern, name)));
    let stale = patterns.iter().filter(|pattern| !refused.iter().any(|name| fits(pattern, name)));
    assert_eq!((Vec::from_iter(unlisted), Vec::from_iter(stale)), (vec![], vec![]));
    let counts =
        format!("Of the {} `llvm.amdgcn.*` intrinsics of LLVM 22, wavesel refuses {}.", all.len(), refused.len());
    assert!(manual.contains(&counts), "{counts}");
}

/// A kernel that calls an intrinsic on loaded values. `parameters` are types, or constants with their types.
fn kernel(number: usize, name: &str, result: &str, parameters: &[String]) -> String {
    let mut text = format!("define amdgpu_kernel void @f{number}(ptr addrspace(1) %in, ptr addrspace(1) %out) {{\n");
    text += "  %lane = call i32 @llvm.amdgcn.workitem.id.x()\n";
    let mut arguments = Vec::new();
    for (index, parameter) in parameters.iter().enumerate() {
        if parameter.starts_with(['i', 'm']) && parameter.contains(' ') {
            arguments.push(parameter.clone());
            continue;
        }
        text +=
            &format!("  %p{index} = getelementptr [4 x <32 x i32>], ptr addrspace(1) %in, i32 %lane, i32 {index}\n");
        text += &format!("  %a{index} = load {parameter}, ptr addrspace(1) %p{index}, align 16\n");
        arguments.push(format!("{parameter} %a{index}"));
    }
    let call = format!("call {result} @llvm.amdgcn.{name}({})", arguments.join(", "));
    text += &match result {
        "void" => format!("  {call}\n"),
        _ => format!(
            "  %r = {call}\n  %q = getelementptr <32 x i32>, ptr addrspace(1) %out, i32 %lane\n  \
             store {result} %r, ptr addrspace(1) %q, align 16\n"
        ),
    };
    text + "  ret void\n}\n"
}

/// Each signature is `name: result = parameters`. `byte` and `half?` stand for each constant that picks such a part.
fn module(signatures: &[String]) -> String {
    let (mut text, mut count) = ("!0 = !{!\"limit\"}\ndeclare i32 @llvm.amdgcn.workitem.id.x()\n".to_owned(), 0);
    let mut declarations = String::new();
    for signature in signatures {
        let (name, rest) = signature.split_once(": ").unwrap();
        let (result, parameters) = rest.split_once(" = ").unwrap();
        let mut lists = vec![Vec::new()];
        for parameter in parameters.split("; ") {
            let choices = match parameter {
                "byte" => vec!["i32 1", "i32 2"],
                "half?" => vec!["i1 false", "i1 true"],
                plain => vec![plain],
            };
            let longer = |list: &Vec<String>| {
                Vec::from_iter(choices.iter().map(|choice| [list.clone(), vec![choice.to_string()]].concat()))
            };
            lists = lists.iter().flat_map(longer).collect();
        }
        let types =
            lists[0].iter().map(|own| if own.starts_with(['i', 'm']) { own.split(' ').next().unwrap() } else { own });
        declarations += &format!("declare {result} @llvm.amdgcn.{name}({})\n", Vec::from_iter(types).join(", "));
        for parameters in &lists {
            text += &kernel(count, name, result, parameters);
            count += 1;
        }
    }
    declarations + &text
}

fn conversions() -> Vec<String> {
    let mut all = Vec::new();
    let mut scaled = |signature: String| all.push(format!("cvt.scalef32.{signature}"));
    for (wide, ty) in [("f32", "float"), ("f16", "half"), ("bf16", "bfloat")] {
        let pair = if wide == "f32" { "float; float".to_owned() } else { format!("<2 x {ty}>") };
        for narrow in ["fp8", "bf8"] {
            scaled(format!("pk.{wide}.{narrow}: <2 x {ty}> = i32; float; half?"));
            scaled(format!("pk.{narrow}.{wide}: <2 x i16> = <2 x i16>; {pair}; float; half?"));
            scaled(format!("sr.{narrow}.{wide}: i32 = i32; {ty}; i32; float; byte"));
        }
        scaled(format!("pk.{wide}.fp4: <2 x {ty}> = i32; float; byte"));
        scaled(format!("pk.fp4.{wide}: i32 = i32; {pair}; float; byte"));
        scaled(format!("sr.pk.fp4.{wide}: i32 = i32; <2 x {ty}>; i32; float; byte"));
        for narrow in ["fp6", "bf6"] {
            scaled(format!("pk32.{wide}.{narrow}: <32 x {ty}> = <6 x i32>; float"));
            scaled(format!("sr.pk32.{narrow}.{wide}: <6 x i32> = <32 x {ty}>; i32; float"));
            scaled(match wide {
                "f32" => format!("2xpk16.{narrow}.f32: <6 x i32> = <16 x float>; <16 x float>; float"),
                _ => format!("pk32.{narrow}.{wide}: <6 x i32> = <32 x {ty}>; float"),
            });
        }
    }
    for narrow in ["fp8", "bf8"] {
        scaled(format!("f32.{narrow}: float = i32; float; byte"));
        scaled(format!("f16.{narrow}: <2 x half> = <2 x half>; i32; float; byte; half?"));
    }
    all.push("cvt.sr.f16.f32: <2 x half> = <2 x half>; float; i32; half?".to_owned());
    all.push("cvt.sr.bf16.f32: <2 x bfloat> = <2 x bfloat>; float; i32; half?".to_owned());
    all.push("lerp: i32 = i32; i32; i32".to_owned());
    all
}

/// The instructions that start with one of `stems`, as llvm-mc prints them, without the numbers of their registers.
fn instructions(gpu: &str, assembly: &str, stems: &[&str]) -> Option<Vec<String>> {
    let is_wanted = |line: &&str| stems.iter().any(|stem| line.trim_start().starts_with(stem));
    let wanted = Vec::from_iter(assembly.lines().filter(is_wanted)).join("\n");
    let mut assembler: Command = llvm_tool("llvm-mc")?;
    let ran = run(assembler.args(["-triple=amdgcn-amd-amdhsa", &format!("-mcpu={gpu}")]), &(wanted + "\n"));
    assert_eq!(ran.err, "");
    let is_register = |word: &str| {
        word.starts_with(['v', 's']) && word[1..].starts_with(|next: char| next == '[' || next.is_ascii_digit())
    };
    let outline = |line: &str| {
        Vec::from_iter(line.split_whitespace().map(|word| if is_register(word) { &word[..1] } else { word })).join(" ")
    };
    Some(ran.out.lines().filter(is_wanted).map(outline).collect())
}

fn compare_with_llc(gpu: &str, module: &str, stems: &[&str]) -> String {
    let own = ours(gpu, &["-filetype=asm", "-verify-machineinstrs"], module);
    if let Some(expected) = llc(gpu, &["-O1"], module).and_then(|assembly| instructions(gpu, &assembly, stems)) {
        assert!(!expected.is_empty());
        assert_eq!(Some(expected), instructions(gpu, &own, stems));
    }
    own
}

#[test]
fn conversions_pick_the_parts_that_llc_picks() {
    let module = module(&conversions());
    compare_with_llc("gfx950", &module, &["v_cvt_s", "v_lerp"]);
    let checked = wavesel(&["check", "--trials=1", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx950"], &module);
    assert_contains(&checked.out, " 0 failed, 0 not checked");
}

#[test]
fn stacks_barriers_and_symbols_are_llcs_instructions() {
    let signatures = [
        "ds.bvh.stack.rtn: {i32, i32} = i32; i32; <4 x i32>; i32 8",
        "ds.bvh.stack.push4.pop1.rtn: {i32, i32} = i32; i32; <4 x i32>; i32 16",
        "ds.bvh.stack.push8.pop1.rtn: {i32, i32} = i32; i32; <8 x i32>; i32 1",
        "ds.bvh.stack.push8.pop2.rtn: {i64, i32} = i32; i32; <8 x i32>; i32 2",
        "s.barrier.init: void = ptr addrspace(3); i32",
        "s.barrier.signal.var: void = ptr addrspace(3); i32",
        "s.barrier.join: void = ptr addrspace(3)",
        "s.barrier.leave: void = i16 1",
        "s.get.named.barrier.state: i32 = ptr addrspace(3)",
        "reloc.constant: i32 = metadata !0",
    ]
    .map(str::to_owned);
    let assembly = compare_with_llc("gfx1201", &module(&signatures), &["ds_bvh", "s_barrier", "s_get_barrier"]);
    assert_contains(&assembly, "limit@abs32@lo");
    compare_with_llc("gfx1100", &module(&signatures[..1]), &["ds_bvh"]);
}
