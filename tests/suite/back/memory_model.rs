//! Each ordering, scope and address space gets the cache policy, the waits and the cache instructions that llc gives it.

use pretty_assertions::assert_eq;

use super::timing::{bodies, llc, opcode, ours};

const SCOPES: [&str; 10] = [
    "singlethread",
    "wavefront",
    "workgroup",
    "cluster",
    "agent",
    "",
    "wavefront-one-as",
    "workgroup-one-as",
    "agent-one-as",
    "one-as",
];

/// One instruction of IR each. `%v` is a result that must be used.
fn cases() -> Vec<String> {
    let mut cases = Vec::new();
    for scope in SCOPES.map(|scope| format!("syncscope(\"{scope}\")")) {
        cases.extend(["acquire", "release", "acq_rel", "seq_cst"].map(|order| format!("fence {scope} {order}")));
        for address in [0, 1, 3].map(|space| format!("ptr addrspace({space}) %p{space}")) {
            for order in ["unordered", "monotonic", "acquire", "seq_cst"] {
                cases.push(format!("%v = load atomic i32, {address} {scope} {order}, align 4"));
            }
            for order in ["unordered", "monotonic", "release", "seq_cst"] {
                cases.push(format!("store atomic i32 %x, {address} {scope} {order}, align 4"));
            }
            for order in ["monotonic", "acquire", "release", "acq_rel", "seq_cst"] {
                cases.push(format!("%v = atomicrmw xchg {address}, i32 %x {scope} {order}, align 4"));
                cases.push(format!(
                    "%unused = atomicrmw add {address}, i32 %x {scope} {order}, align 4, !amdgpu.no.remote.memory !1"
                ));
            }
            for orders in ["monotonic acquire", "release acquire", "monotonic seq_cst", "acquire monotonic"] {
                cases.push(format!("%unused = cmpxchg {address}, i32 %x, i32 %y {scope} {orders}, align 4"));
            }
        }
    }
    for address in [0, 1, 3, 5].map(|space| format!("ptr addrspace({space}) %p{space}")) {
        for volatile in ["", "volatile"] {
            for hint in ["", ", !nontemporal !0"] {
                cases.push(format!("%v = load {volatile} i32, {address}{hint}"));
                cases.push(format!("store {volatile} i32 %x, {address}{hint}"));
            }
            cases.push(format!("%v = load {volatile} i32, {address}, !amdgpu.last.use !1"));
        }
    }
    cases
}

/// A function for each 50 cases, with an `s_sleep` after each case.
fn module(cases: &[String]) -> String {
    let mut text = "!0 = !{i32 1}\n!1 = !{}\ndeclare void @llvm.amdgcn.s.sleep(i32)\ndeclare void @llvm.amdgcn.s.ttracedata(i32)\n".to_owned();
    for (number, cases) in cases.chunks(50).enumerate() {
        let parameters = [0, 1, 3, 5].map(|space| format!("ptr addrspace({space}) %p{space}")).join(", ");
        text += &format!("define void @f{number}({parameters}, i32 %x, i32 %y) {{\n");
        for (index, case) in cases.iter().enumerate() {
            text +=
                &format!("  {}\n", case.replace("%v", &format!("%v{index}")).replace("%unused", &format!("%u{index}")));
            if case.starts_with("%v") {
                text += &format!("  call void @llvm.amdgcn.s.ttracedata(i32 %v{index})\n");
            }
            text += "  call void @llvm.amdgcn.s.sleep(i32 0)\n";
        }
        text += "  ret void\n}\n";
    }
    text
}

/// What the memory model decides about an instruction, if anything.
fn decision(line: &str) -> Option<String> {
    let opcode = opcode(line);
    let operands = line.split_once(opcode)?.1.split("implicit").next()?.split(" ::").next()?;
    let mut last = operands.rsplit(',').map(str::trim).filter(|operand| !operand.is_empty());
    match line.contains(" :: ") {
        true if opcode.starts_with("DS_") => Some("access".to_owned()),
        true => Some(format!("access {}", last.nth(usize::from(opcode.starts_with("BUFFER_")))?)),
        false if ["S_WAIT", "BUFFER_", "GLOBAL_"].iter().any(|start| opcode.starts_with(start)) => {
            Some(format!("{opcode} {}", last.next().unwrap_or_default()))
        }
        false => None,
    }
}

/// For each case, its decisions in order. Neighbouring waits are sorted.
fn sequences(mir: &str) -> Vec<Vec<String>> {
    let mut sequences = Vec::new();
    for body in bodies(mir) {
        for lines in body
            .split_inclusive(|line| opcode(line) == "S_SLEEP")
            .filter(|lines| lines.last().is_some_and(|line| opcode(line) == "S_SLEEP"))
        {
            let mut sequence: Vec<String> = lines.iter().filter_map(|line| decision(line)).collect();
            sequence.chunk_by_mut(|a, b| a.starts_with("S_WAIT") && b.starts_with("S_WAIT")).for_each(<[String]>::sort);
            // llc awaits loads into the LDS again after an access that has done so before itself.
            let access = sequence.iter().position(|step| step.starts_with("access")).unwrap_or(usize::MAX);
            let steps = sequence
                .into_iter()
                .enumerate()
                .filter(|(index, step)| *index < access || !step.contains("lds_direct"));
            sequences.push(steps.map(|(_, step)| step).collect());
        }
    }
    sequences
}

fn compare_with_llc(gpus: &[&str]) {
    let cases = cases();
    let module = module(&cases);
    for gpu in gpus {
        let arguments = ["-O1", "-stop-after=si-memory-legalizer"];
        let Some(expected) = llc(gpu, &[&arguments[..], &["-amdgpu-atomic-optimizer-strategy=None"]].concat(), &module)
        else {
            return;
        };
        let (expected, found) = (sequences(&expected), sequences(&ours(gpu, &arguments, &module)));
        assert_eq!((expected.len(), found.len()), (cases.len(), cases.len()));
        for ((case, expected), found) in cases.iter().zip(expected).zip(found) {
            // In CU mode, llc leaves out a wait that it has if the success is that strong too. wavesel keeps it.
            if !(gpu.contains("cumode") && case.contains("monotonic seq_cst")) {
                assert_eq!(expected, found, "{case} on {gpu}");
            }
        }
    }
}

#[test]
fn gfx9_agrees_with_llc() {
    compare_with_llc(&["gfx900", "gfx90a", "gfx90a:+tgsplit", "gfx942", "gfx942:+tgsplit"]);
}

#[test]
fn gfx10_to_gfx12_agree_with_llc() {
    compare_with_llc(&["gfx1030", "gfx1030:+cumode", "gfx1100", "gfx1100:+cumode", "gfx1201", "gfx1201:+cumode"]);
}
