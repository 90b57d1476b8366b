//! Random allocated code, with branches and loops. llc's hazard passes must add nothing to it once ours have run, and
//! ours must add little more than llc's do alone.

use pretty_assertions::assert_eq;

use super::timing::{bodies, kernels, llc, opcode, ours};
use super::waits::check_pass;
use crate::support::{Random, cases};

const PASSES: &str = "-run-pass=post-RA-hazard-rec,amdgpu-wait-sgpr-hazards";

// `<v4>` is a tuple of four VGPRs, `<a1>` an AGPR and `<s2>` a pair of SGPRs. `<=>` repeats the first of its line.
// `<mask>` is a lane mask, `<float>` the implicit operands of a float instruction and `<exec>` those of any other.
const COMMON: &[&str] = &[
    "<v1> = V_ADD_F32_e32 <v1>, <v1>, <float>",
    "<v1> = V_MOV_B32_e32 <s1>, <exec>",
    "<v1> = V_RCP_F32_e32 <v1>, <float>",
    "<v2> = V_SQRT_F64_e64 0, <v2>, 0, 0, <float>",
    "<v1> = V_MOV_B32_dpp <=>, <v1>, 1, 15, 15, 0, <exec>",
    "<v1> = V_CNDMASK_B32_e64 0, <v1>, 0, <v1>, <mask>, <exec>",
    "<v1> = V_CNDMASK_B32_e32 <v1>, <v1>, implicit $vcc, <exec>",
    "<mask> = V_CMP_EQ_U32_e64 <s1>, <v1>, <exec>",
    "V_CMP_EQ_U32_e32 <v1>, <v1>, implicit-def $vcc, <exec>",
    "<v1> = V_DIV_FMAS_F32_e64 0, <v1>, 0, <v1>, 0, <v1>, 0, 0, implicit $mode, implicit $vcc, <exec>",
    "<v1> = V_PK_ADD_F16 8, <v1>, 8, <v1>, 0, 0, 0, 0, 0, <float>",
    "<s1> = V_READFIRSTLANE_B32 <v1>, <exec>",
    "<s1> = V_READLANE_B32 <v1>, <s1>",
    "<v1> = V_WRITELANE_B32 <s1>, 3, <=>",
    "<s1> = S_ADD_U32 <s1>, <s1>, implicit-def $scc",
    "<mask> = <move> <mask>",
    "<lanes> = <move> <mask>",
    "$m0 = S_MOV_B32 <s1>",
    "S_SENDMSG 1, <exec>, implicit $m0",
    "S_SETREG_B32 <s1>, 2177, implicit-def $mode, implicit $mode",
    "<s1> = S_GETREG_B32 2177, implicit $mode",
    "S_NOP 1",
    "WAVE_BARRIER",
    "<s1> = S_LOAD_DWORD_IMM <s2>, 0, 0",
    "<v1> = GLOBAL_LOAD_DWORD_SADDR <s2>, <v1>, 0, 0, <exec>",
    "<v1> = BUFFER_LOAD_DWORD_OFFEN <v1>, <s4>, <s1>, 0, 0, 0, <exec>",
    "GLOBAL_STORE_DWORDX4 <v2>, <v4>, 0, 0, <exec>",
    "<v1> = DS_READ_B32_gfx9 <v1>, 0, 0, <exec>",
];
const CDNA1: &[&str] = &[
    "<a4> = V_MFMA_F32_4X4X1F32_e64 <v1>, <a1>, <a4>, 0, 0, 0, <float>",
    "<a4> = V_MFMA_F32_4X4X4F16_e64 <v2>, <v2>, <a4>, 0, 0, 0, <float>",
    "<a4> = V_MFMA_F32_16X16X4F32_e64 <v1>, <v1>, <a4>, 0, 0, 0, <float>",
    "<a4> = V_MFMA_F32_16X16X16F16_e64 <a2>, <v2>, <a4>, 0, 0, 0, <float>",
    "<a16> = V_MFMA_F32_16X16X4F16_mac_e64 <v2>, <v2>, <=>, 0, 0, 0, <float>",
    "<a16> = V_MFMA_F32_32X32X2F32_mac_e64 <v1>, <v1>, <=>, 0, 0, 0, <float>",
    "<a16> = V_MFMA_F32_32X32X8F16_mac_e64 <v2>, <v2>, <=>, 0, 0, 0, <float>",
    "<a32> = V_MFMA_F32_32X32X4F16_mac_e64 <v2>, <v2>, <=>, 0, 0, 0, <float>",
    "<v1> = V_ACCVGPR_READ_B32_e64 <a1>, <exec>",
    "<a1> = V_ACCVGPR_WRITE_B32_e64 <v1>, <exec>",
];
const CDNA2: &[&str] = &[
    "<v4> = V_MFMA_F32_16X16X16F16_vgprcd_e64 <v2>, <v2>, <v4>, 0, 0, 0, <float>",
    "<v4> = V_MFMA_F32_4X4X1F32_vgprcd_e64 <v1>, <v1>, <v4>, 0, 0, 0, <float>",
    "<v2> = V_MFMA_F64_4X4X4F64_vgprcd_e64 <v2>, <v2>, <v2>, 0, 0, 0, <float>",
    "<a8> = V_MFMA_F64_16X16X4F64_mac_e64 <v2>, <v2>, <=>, 0, 0, 0, <float>",
    "<v8> = V_MFMA_F64_16X16X4F64_mac_vgprcd_e64 <v2>, <v2>, <=>, 0, 0, 0, <float>",
    "<v2> = V_FMA_F64_e64 0, <v2>, 0, <v2>, 0, <v2>, 0, 0, <float>",
    "<v1> = V_DOT4_I32_I8 8, <v1>, 8, <v1>, 8, <v1>, 0, 0, 0, <exec>",
    "<v1> = V_DOT2_F32_F16 8, <v1>, 8, <v1>, 8, <v1>, 0, 0, 0, 0, 0, <float>",
];
const CDNA3: &[&str] = &[
    "<a4> = V_SMFMAC_F32_16X16X32_F16_e64 <v2>, <v4>, <v1>, 0, 0, <=>, <float>",
    "<a16> = V_MFMA_F32_32X32X4XF32_mac_e64 <v2>, <v2>, <=>, 0, 0, 0, <float>",
    "<v1> = V_CVT_SR_FP8_F32_e64 0, <v1>, 0, <v1>, 4, <=>, 0, <float>",
    "GLOBAL_LOAD_LDS_DWORD_SADDR <s2>, <v1>, 0, 0, implicit $m0, <exec>",
];
const CDNA4: &[&str] = &[
    "$vgpr0, $vgpr1 = V_PERMLANE16_SWAP_B32_e64 $vgpr0, $vgpr1, 0, 0, <exec>",
    "<a4> = V_MFMA_F32_16X16X128_F8F6F4_f8_f4_e64 <v8>, <v4>, <a4>, 0, 4, <float>",
    "<a4> = V_MFMA_F32_16X16X128_F8F6F4_f4_f4_e64 <v4>, <v4>, <a4>, 4, 4, <float>",
    "<a16> = V_MFMA_I32_32X32X32_I8_mac_e64 <v4>, <v4>, <=>, 0, 0, 0, <float>",
];
const RDNA2: &[&str] =
    &["S_DENORM_MODE 3, implicit-def $mode, implicit $mode", "GLOBAL_ATOMIC_FMIN <v2>, <v1>, 0, 0, <exec>"];
const RDNA3: &[&str] = &[
    "$vgpr0_vgpr1_vgpr2_vgpr3_vgpr4_vgpr5_vgpr6_vgpr7 = V_WMMA_F32_16X16X16_F16_twoaddr_w32 8, <v8>, 8, <v8>, 8, $vgpr0_vgpr1_vgpr2_vgpr3_vgpr4_vgpr5_vgpr6_vgpr7, 0, 0, <exec>",
];
const RDNA4: &[&str] = &[
    "<v8> = V_WMMA_F32_16X16X16_F16_w32_twoaddr 8, <v4>, 8, <v4>, 8, <=>, 0, 0, <exec>",
    "<s1> = V_S_RCP_F32_e64 0, <s1>, 0, 0, <float>",
];

fn tuple(file: &str, dwords: usize, random: &mut Random) -> String {
    let (alignment, starts) = if file == "sgpr" { (dwords, 8 / dwords) } else { (dwords.min(2), 8 / dwords.min(2)) };
    let first = random.below(starts) * alignment;
    format!("${}", Vec::from_iter((first..first + dwords).map(|index| format!("{file}{index}"))).join("_"))
}

fn instruction(template: &str, is_wave64: bool, random: &mut Random) -> String {
    let by_size = |wave64: &str, wave32: &str| if is_wave64 { wave64 } else { wave32 }.to_owned();
    let mut parts: Vec<String> = Vec::new();
    for (index, part) in template.split(['<', '>']).enumerate() {
        parts.push(match part {
            _ if index % 2 == 0 => part.to_owned(),
            "=" => parts[1].clone(),
            "float" => "implicit $mode, implicit $exec".to_owned(),
            "exec" => "implicit $exec".to_owned(),
            "move" => by_size("S_MOV_B64", "S_MOV_B32"),
            "lanes" => by_size("$exec", "$exec_lo"),
            "mask" if random.below(3) == 0 => by_size("$vcc", "$vcc_lo"),
            "mask" => tuple("sgpr", 1 + usize::from(is_wave64), random),
            _ => tuple(&format!("{}gpr", &part[..1]), part[1..].parse().unwrap(), random),
        });
    }
    parts.concat()
}

/// A few kinds of instruction, so that the same ones meet often.
fn program(groups: &[&[&str]], is_wave64: bool, random: &mut Random) -> String {
    let mut pick = || {
        let group = random.pick(groups);
        random.pick(group)
    };
    let templates: [&str; 7] = std::array::from_fn(|_| pick());
    // Where paths meet, llc takes the distance to a matrix product from one path and its kind from another.
    let has_branches = !groups.contains(&CDNA2);
    let blocks = 1 + random.below(4);
    let mut text = String::new();
    for block in 1..=blocks {
        for _ in 0..random.below(12) {
            text += &(instruction(random.pick(&templates), is_wave64, random) + "\n");
        }
        if random.below(2) == 0 && has_branches {
            text += &format!("S_CBRANCH_SCC1 %bb.{}, implicit $scc\n", 1 + random.below(blocks));
        }
        text += &format!("bb.{block}:\n");
    }
    text + "S_ENDPGM 0"
}

/// The wait states of all cures.
fn cost(mir: &str) -> usize {
    let wait_states = |line: &&str| match opcode(line) {
        "S_NOP" => line["S_NOP ".len()..].parse::<usize>().unwrap() + 1,
        "S_WAITCNT_DEPCTR" | "V_NOP_e32" => 1,
        _ => 0,
    };
    bodies(mir).iter().flatten().map(wait_states).sum()
}

fn compare_with_llc(gpu: &str, is_wave64: bool, groups: &[&[&str]]) {
    let mut random = Random(7);
    let input = kernels(&Vec::from_iter((0..cases(150)).map(|_| program(groups, is_wave64, &mut random))));
    let cured = ours(gpu, &["-x", "mir", PASSES], &input);
    let by_llc = |passes, text| llc(gpu, &["-x", "mir", passes], text);
    let (Some(cured_again), Some(cured_by_llc)) = (by_llc(PASSES, &cured), by_llc(PASSES, &input)) else { return };
    let outline = |body: &[&str]| {
        Vec::from_iter(
            body.iter().map(|line| if line.starts_with("S_") { line } else { opcode(line) }).map(str::to_owned),
        )
    };
    for (before, after) in bodies(&cured).iter().zip(bodies(&cured_again)) {
        assert_eq!(outline(before), outline(&after), "on {gpu}, llc adds to\n{}", before.join("\n"));
    }
    let [own, llcs] = [&cured, &cured_by_llc].map(|text| cost(text) - cost(&input));
    println!("{gpu}: {own} wait states, llc {llcs}");
    assert!(llcs > 0 && own * 100 <= llcs * 105, "on {gpu}: {own} wait states, where llc has {llcs}");
}

#[test]
fn gfx9_has_no_open_hazard() {
    compare_with_llc("gfx900", true, &[COMMON]);
    // On gfx908, llc waits as long as the longest product nearby takes, whatever its registers.
    for shape in ["_4X4X", "_16X16X", "_32X32X"] {
        let alike =
            Vec::from_iter(CDNA1.iter().copied().filter(|line| line.contains(shape) || line.contains("ACCVGPR")));
        compare_with_llc("gfx908", true, &[COMMON, &alike]);
    }
    compare_with_llc("gfx90a", true, &[COMMON, CDNA1, CDNA2]);
    compare_with_llc("gfx942", true, &[COMMON, COMMON, CDNA1, CDNA2, CDNA3]);
    compare_with_llc("gfx950", true, &[COMMON, CDNA1, CDNA2, CDNA3, CDNA4]);
}

#[test]
fn gfx10_to_gfx12_have_no_open_hazard() {
    compare_with_llc("gfx1030", false, &[COMMON, RDNA2]);
    compare_with_llc("gfx1100", false, &[COMMON, COMMON, COMMON, RDNA3]);
    compare_with_llc("gfx1201", false, &[COMMON, COMMON, COMMON, RDNA4]);
    compare_with_llc("gfx1201:+wavefrontsize64", true, &[COMMON]);
}

fn add(result: u32, a: u32, b: u32) -> String {
    format!("$vgpr{result} = V_ADD_U32_e32 $vgpr{a}, $vgpr{b}, implicit $exec")
}

/// llc cannot judge these: it adds the wait after a mask's write again each time.
#[test]
fn gfx11_awaits_masks_and_partial_forwarding_in_waves_of_64() {
    let select = "$vgpr0 = V_CNDMASK_B32_e64 0, 0, 0, 1, $sgpr0_sgpr1, implicit $exec";
    let (before, after) = (add(0, 9, 9), add(1, 9, 9));
    let (write, switch) = ("$sgpr0_sgpr1 = S_MOV_B64 0", "$exec = S_MOV_B64 -1");
    check_pass(
        "post-RA-hazard-rec",
        "gfx1100:+wavefrontsize64",
        &[
            &format!("{select}; other; {write}; +S_WAITCNT_DEPCTR 65534; {write}"),
            &format!("{select}; $sgpr1 = V_READFIRSTLANE_B32 $vgpr0, implicit $exec; +S_WAITCNT_DEPCTR 61951"),
            &format!("{before}; {switch}; {after}; +S_WAITCNT_DEPCTR 4095; {}", add(2, 0, 1)),
            &format!("{before}; {switch}; {after}; {}", add(2, 0, 9)),
            &format!("{before}; {after}; {switch}; {}", add(2, 0, 1)),
        ],
    );
}

#[test]
fn gfx9_refreshes_the_flag_of_vcc_and_moves_the_amount_of_a_shift() {
    let branch = "S_CBRANCH_VCCZ %bb.1, implicit $vcc; bb.1:; other";
    check_pass(
        "post-RA-hazard-rec",
        "gfx900",
        &[
            &format!("$vcc_lo = S_MOV_B32 0; +$vcc = S_MOV_B64 $vcc; {branch}"),
            &format!("$vcc = S_MOV_B64 0; {branch}"),
        ],
    );
    let shift = |amount| format!("$vgpr0_vgpr1 = V_LSHLREV_B64_e64 $vgpr{amount}, $vgpr0_vgpr1, implicit $exec");
    let swap = |a, b| format!("+$vgpr{a}, $vgpr{b} = V_SWAP_B32 $vgpr{b}, $vgpr{a}, implicit $exec");
    let swaps = format!("{}; {}", swap(6, 2), swap(7, 3));
    check_pass(
        "avoid-last-vgpr",
        "gfx90a",
        &[&format!("{swaps}; -{}; +{}; {swaps}", shift(7), shift(3)), &format!("{}; use 8", shift(7))],
    );
}

#[test]
fn a_read_of_a_ttmp_waits_as_in_llc() {
    let (exposes, read) = ("$vgpr0 = V_MOV_B32_e32 $sgpr0, implicit $exec", "$sgpr4 = S_MOV_B32 $ttmp9");
    let cases = [
        &*format!("{exposes}; $sgpr0 = S_MOV_B32 1; +S_WAITCNT_DEPCTR 65534; {read}"),
        &format!("{exposes}; $sgpr1 = S_MOV_B32 1; {read}"),
    ];
    check_pass("amdgpu-wait-sgpr-hazards", "gfx1201", &cases);
}

#[test]
fn a_wait_after_getpc_moves_the_symbols() {
    let sum =
        |offset| format!("$sgpr0 = S_ADD_U32 $sgpr0, target-flags(amdgpu-rel32-lo) @f0 + {offset}, implicit-def $scc");
    let exposes = "$vgpr0 = V_MOV_B32_e32 $sgpr0, implicit $exec";
    let case = format!("{exposes}; $sgpr0_sgpr1 = S_GETPC_B64; +S_WAITCNT_DEPCTR 65534; -{}; +{}", sum(4), sum(8));
    check_pass("amdgpu-wait-sgpr-hazards", "gfx1201", &[&case]);
}

#[test]
fn delays_name_the_writers_and_are_no_more_than_llcs() {
    let pass = "amdgpu-insert-delay-alu";
    let inverse = "$vgpr5 = V_RCP_F32_e32 $vgpr9, implicit $mode, implicit $exec";
    check_pass(
        pass,
        "gfx1100",
        &[
            // The second back, and then for the next instruction the last.
            &format!("{}; {}; +S_DELAY_ALU 146; {}; {}", add(0, 9, 9), add(1, 9, 9), add(2, 0, 0), add(3, 2, 1)),
            &format!("{inverse}; {}; +S_DELAY_ALU 133; {}", add(0, 9, 9), add(1, 5, 0)),
            "other; +S_DELAY_ALU 9; use_scalar 23",
            &format!("{}; store 0; use 0", add(0, 9, 9)),
        ],
    );
    let mut random = Random(7);
    let input = kernels(&Vec::from_iter((0..cases(100)).map(|_| program(&[COMMON], false, &mut random))));
    let arguments = ["-x", "mir", &format!("-run-pass={pass}")];
    let Some(by_llc) = llc("gfx1100", &arguments, &input) else { return };
    let [own, llcs] = [ours("gfx1100", &arguments, &input), by_llc].map(|text| text.matches("S_DELAY_ALU").count());
    assert!((llcs / 2..=llcs).contains(&own), "{own} delays, where llc has {llcs}");
}
