//! Holds the encodings of every instruction of every family against LLVM.
//!
//! llc encodes the same MIR, which judges what each name stands for. llvm-mc assembles the printed text. The assembler
//! reads both that and llc's text. All must give the encoder's bytes.
#![allow(clippy::duplicate_mod, reason = "other tests share these files")]

#[path = "../../../tests/suite/llvm.rs"]
mod llvm;
#[allow(dead_code)]
#[path = "../../../tests/suite/random.rs"]
mod random;
mod refusals;
mod samples;

use std::collections::BTreeSet;
use std::process::Command;

use rayon::prelude::*;

use super::encode::{encode_inst, instruction};
use super::{assembler, syntax};
use crate::engine::{Build, MirBuilder};
use crate::mir::text::print::inst_text;
use crate::mir::{Function, FunctionInfo, InstId};
use crate::tables::{Form, Format, Opcode, Tables, builtin};
use crate::target::{Subtarget, TargetChoice};

#[derive(Clone, Copy)]
struct Family {
    gpu: &'static str,
    features: &'static str,
    /// How often to try each instruction. A family that shares its layouts with another needs few.
    rounds: usize,
}

const FAMILIES: [Family; 11] = [
    Family { gpu: "gfx900", features: "", rounds: 4 },
    Family { gpu: "gfx908", features: "", rounds: 1 },
    Family { gpu: "gfx90a", features: "", rounds: 2 },
    Family { gpu: "gfx942", features: "", rounds: 1 },
    Family { gpu: "gfx950", features: "", rounds: 3 },
    Family { gpu: "gfx1030", features: "", rounds: 3 },
    Family { gpu: "gfx1100", features: "", rounds: 3 },
    Family { gpu: "gfx1150", features: "-real-true16,+wavefrontsize64", rounds: 1 },
    Family { gpu: "gfx1200", features: "", rounds: 3 },
    Family { gpu: "gfx1201", features: "+wavefrontsize64", rounds: 1 },
    Family { gpu: "gfx1201", features: "+real-true16", rounds: 1 },
];

fn subtarget<'a>(tables: &'a Tables, gpu: &str, features: &str) -> Subtarget<'a> {
    let choice = TargetChoice {
        triple: Some("amdgcn-amd-amdhsa".to_owned()),
        gpu: Some(gpu.to_owned()),
        features: features.to_owned(),
        ..TargetChoice::default()
    };
    // Some instructions exist only where denormals are flushed.
    let mut info = FunctionInfo::default();
    info.mode.f64_f16_denormals = [false; 2];
    choice.subtarget(tables, &info).unwrap()
}

fn existing<'a>(target: &'a Subtarget<'a>) -> impl Iterator<Item = Opcode> {
    let tables = target.tables;
    let opcodes = (1..tables.opcodes.len() as u16).map(Opcode);
    opcodes.filter(|opcode| tables[*opcode].form() == Form::Machine && target.has(tables[*opcode].needs))
}

/// These are gone before anything is encoded.
fn is_pseudo(spelling: &str) -> bool {
    let prefixes =
        ["SI_", "ADJCALLSTACK", "LIFETIME_", "WAVE_REDUCE_", "STRICT_", "S_INVERSE_BALLOT", "V_SET_INACTIVE"];
    let names = [
        "ATOMIC_FENCE",
        "COPY",
        "ENDPGM_TRAP",
        "FREEZE",
        "GET_SHADERCYCLESHILO",
        "INLINEASM",
        "INSERT_SUBREG",
        "PHI",
        "REG_SEQUENCE",
        "SIMULATED_TRAP",
        "S_WAITCNT_lds_direct",
        "SOFT_WQM",
        "WQM",
    ];
    prefixes.iter().any(|prefix| spelling.starts_with(prefix))
        || names.contains(&spelling)
        || ["_PSEUDO", "_INDIRECT_REG_"].iter().any(|part| spelling.contains(part))
}

#[test]
fn every_instruction_of_a_gpu_has_an_encoding_there() {
    let tables = builtin::tables();
    let mut lacking = BTreeSet::new();
    for family in FAMILIES {
        let target = subtarget(&tables, family.gpu, family.features);
        for opcode in existing(&target).filter(|opcode| target.encoding(*opcode).is_none()) {
            // A derived form exists just where it has an encoding.
            if !is_pseudo(tables.spelling(opcode)) && tables.long_form(opcode).is_none() {
                lacking.insert(format!("{} on {}", tables.spelling(opcode), family.gpu));
            }
        }
    }
    assert!(lacking.is_empty(), "{lacking:#?}");
}

struct Sample {
    opcode: Opcode,
    mir: String,
    assembly: String,
    /// `None` stands for a byte of a branch's distance or of a symbol's address.
    bytes: Vec<Option<u8>>,
}

fn sample(function: &Function, target: &Subtarget<'_>, inst: InstId) -> Result<Sample, String> {
    let mir = inst_text(function, target.tables, inst);
    let complain = |refusal: crate::engine::Refusal| format!("{mir}: {}", refusal.cause);
    let encoded = encode_inst(function, target, inst).map_err(complain)?;
    let mut bytes: Vec<_> = encoded.dwords().iter().flat_map(|dword| dword.to_le_bytes()).map(Some).collect();
    match encoded.reference {
        Some(instruction::Reference::Block(_)) => bytes[..2].fill(None),
        Some(instruction::Reference::Symbol { .. }) => bytes.last_chunk_mut::<4>().unwrap().fill(None),
        None => {}
    }
    let mut assembly = String::new();
    let names = syntax::Names { function, label: ".Lblock", symbol: &|key, out| out.push_str(&key[1..]) };
    syntax::write_inst(names, target, inst, &mut assembly).map_err(complain)?;
    Ok(Sample { opcode: function[inst].opcode, mir, assembly, bytes })
}

fn all_samples(target: &Subtarget<'_>, family: Family, faults: &mut Vec<String>) -> Vec<Sample> {
    let tables = target.tables;
    let mut function = Function::default();
    let block = function.new_block();
    function.append_block(block);
    let symbol = function.add_text("@f");
    let mut b = MirBuilder::new(&mut function, target);
    b.block = block;
    let mut samples = Vec::new();
    let seed = family
        .gpu
        .bytes()
        .chain(family.features.bytes())
        .fold(0_u64, |seed, byte| seed.rotate_left(5) ^ u64::from(byte));
    let mut random = random::Random(seed);
    let rounds = random::cases(family.rounds as u64);
    for opcode in
        existing(target).filter(|opcode| tables.format(*opcode) != Format::None && target.encoding(*opcode).is_some())
    {
        // gfx90a has no status to fill a fifth dword.
        if tables.spelling(opcode).contains("_V5_") && tables.spelling(opcode).ends_with("_gfx90a") {
            continue;
        }
        // Each image operation has hundreds of forms.
        let rounds = if tables.format(opcode) == Format::Mimg { u64::from(family.rounds > 1) } else { rounds };
        for _ in 0..rounds {
            let operands = samples::operands(target, opcode, &mut random, block, symbol);
            let (results, inputs) = operands.split_at(tables[opcode].results.into());
            let inst = b.create(opcode, results, inputs);
            match sample(b.f, target, inst) {
                Ok(sample) => samples.push(sample),
                Err(fault) => faults.push(fault),
            }
        }
    }
    samples
}

struct Answer {
    text: String,
    bytes: Vec<Option<u8>>,
}

/// The instructions that a tool has printed with their encodings, and its errors.
fn run(mut tool: Command, family: Family, arguments: &[&str], input: &str) -> (Vec<Answer>, String) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, input).unwrap();
    tool.args(arguments).arg(format!("-mcpu={}", family.gpu)).arg(format!("-mattr={}", family.features));
    let output = tool.stdin(file.reopen().unwrap()).output().unwrap();
    let answer = |line: &str| {
        let (text, bytes) = line.split_once("; encoding: [")?;
        let byte = |byte: &str| u8::from_str_radix(byte.strip_prefix("0x")?, 16).ok();
        Some(Answer { text: text.trim().to_owned(), bytes: bytes.trim_end_matches(']').split(',').map(byte).collect() })
    };
    let answers = String::from_utf8_lossy(&output.stdout).lines().filter_map(answer).collect();
    (answers, String::from_utf8_lossy(&output.stderr).into_owned())
}

fn hex(bytes: &[Option<u8>]) -> String {
    let dword = |dword: &[Option<u8>]| {
        dword.iter().rev().map(|byte| byte.map_or("??".into(), |byte| format!("{byte:02x}"))).collect()
    };
    bytes.chunks(4).map(dword).collect::<Vec<String>>().join(" ")
}

fn compare(judge: &str, sample: &Sample, theirs: &Answer, faults: &mut Vec<String>) {
    if theirs.bytes != sample.bytes {
        let (ours, their_bytes) = (hex(&sample.bytes), hex(&theirs.bytes));
        faults.push(format!(
            "{judge}: {}\n    {ours}  {}\n    {their_bytes}  {}",
            sample.mir, sample.assembly, theirs.text
        ));
    }
}

/// The samples do not fit an image's address to its dimension, and llvm-mc checks that.
fn is_about_image_size(error: &str) -> bool {
    error.contains("image address size does not match")
}

fn judge_by_llvm_mc(tool: Command, family: Family, samples: &[Sample], faults: &mut Vec<String>) {
    let text: String =
        samples.iter().map(|sample| sample.assembly.clone() + "\n").chain([".Lblock0:\n".into()]).collect();
    // llc turns this feature on by itself.
    let features = if family.gpu == "gfx1100" { "+real-true16" } else { family.features };
    let (answers, errors) =
        run(tool, Family { features, ..family }, &["-triple=amdgcn-amd-amdhsa", "-show-encoding"], &text);
    let mut refused = BTreeSet::new();
    for error in errors.lines().filter_map(|line| line.strip_prefix("<stdin>:")) {
        let index = error.split(':').next().unwrap().parse::<usize>().unwrap() - 1;
        if error.contains("error:") {
            refused.insert(index);
        }
        if !is_about_image_size(error) {
            faults.push(format!("llvm-mc: {}\n    {}\n    {error}", samples[index].mir, samples[index].assembly));
        }
    }
    let taken: Vec<_> = samples.iter().enumerate().filter(|(index, _)| !refused.contains(index)).collect();
    assert_eq!(answers.len(), taken.len(), "{errors}");
    for ((_, sample), answer) in taken.into_iter().zip(&answers) {
        compare("llvm-mc", sample, answer, faults);
    }
}

/// Gives llc's text for each sample that it has been asked about.
fn judge_by_llc<'a>(
    tool: Command,
    family: Family,
    samples: &'a [Sample],
    faults: &mut Vec<String>,
) -> Vec<(&'a Sample, String)> {
    // llc removes the first three in earlier passes, and cannot encode the others for gfx9.
    let left_out = ["_term ", "_sideeffects ", "_soft ", "V_MAD_F16_gfx9_e64", "V_MAD_U16_gfx9_e64"];
    let is_final = |sample: &&Sample| !left_out.iter().any(|part| sample.mir.contains(part));
    let samples: Vec<&Sample> = samples.iter().filter(is_final).collect();
    let body: String = samples.iter().map(|sample| format!("    {}\n", sample.mir)).collect();
    // The mark of a failure keeps the verifier away, which would want branches last and memory operands.
    let mir = format!("---\nname: f\nfailedISel: true\nbody: |\n  bb.0:\n{body}...\n");
    let arguments = ["-mtriple=amdgcn-amd-amdhsa", "-x=mir", "-start-after=branch-relaxation", "-show-mc-encoding"];
    let (answers, errors) = run(tool, family, &arguments, &mir);
    let complaints: BTreeSet<_> = errors
        .lines()
        .filter(|line| line.contains("error") && !line.contains("Illegal instruction detected"))
        .collect();
    faults.extend(complaints.into_iter().map(|complaint| format!("llc: {complaint}")));
    if answers.len() != samples.len() {
        faults.push(format!("llc has encoded {} of {} instructions", answers.len(), samples.len()));
        return Vec::new();
    }
    samples.iter().zip(&answers).for_each(|(sample, answer)| compare("llc", sample, answer, faults));
    samples.into_iter().zip(answers).map(|(sample, answer)| (sample, answer.text)).collect()
}

fn check_assembler(target: &Subtarget<'_>, sample: &Sample, text: &str, faults: &mut Vec<String>) {
    let tables = target.tables;
    let is_read = !matches!(
        tables.format(sample.opcode),
        Format::Mimg | Format::Exp | Format::Vintrp | Format::Ldsdir | Format::Vopd
    );
    let is_jump = tables.is(sample.opcode, builtin::property::BARRIER | builtin::property::CALL);
    // From gfx90a on, MIR has a pair for the value of a global wave sync.
    if !is_read || is_jump || text.starts_with("ds_gws") || sample.bytes.contains(&None) {
        return;
    }
    match assembler::assemble(target, text) {
        Ok(Some(assembled)) => {
            let encoded = instruction::encode(target, assembled.opcode, &assembled.operands).unwrap();
            let bytes = encoded.dwords().iter().flat_map(|dword| dword.to_le_bytes()).map(Some).collect();
            compare("the assembler", sample, &Answer { text: text.to_owned(), bytes }, faults);
        }
        other => faults.push(format!("the assembler: {text}: {other:?}")),
    }
}

#[test]
fn llvm_encodes_every_instruction_alike() {
    let (Some(llc), Some(llvm_mc)) = (llvm::llvm_tool("llc"), llvm::llvm_tool("llvm-mc")) else { return };
    let (llc, llvm_mc, tables) = (llc.get_program(), llvm_mc.get_program(), builtin::tables());
    let judge = |family: &Family| {
        let target = subtarget(&tables, family.gpu, family.features);
        let mut faults = Vec::new();
        let samples = all_samples(&target, *family, &mut faults);
        println!("{} {}: {} instructions", family.gpu, family.features, samples.len());
        assert!(samples.len() > 1000);
        judge_by_llvm_mc(Command::new(llvm_mc), *family, &samples, &mut faults);
        for (sample, text) in judge_by_llc(Command::new(llc), *family, &samples, &mut faults) {
            check_assembler(&target, sample, &sample.assembly, &mut faults);
            // llc has names for the formats of buffers, for swizzles, for messages and for modes of indexing.
            let has_names =
                ["format:[", "swizzle(", "sendmsg(", "gpr_idx(", "hwreg("].iter().any(|name| text.contains(name));
            // It also drops the bits of a wait that belong to no counter.
            if !has_names && !sample.assembly.starts_with("s_waitcnt 0x") {
                check_assembler(&target, sample, &text, &mut faults);
            }
        }
        faults.into_iter().map(|fault| format!("{} {} {fault}", family.gpu, family.features)).collect::<Vec<_>>()
    };
    let faults: Vec<String> = FAMILIES.par_iter().flat_map(judge).collect();
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}
