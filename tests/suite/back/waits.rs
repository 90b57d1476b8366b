//! Each case is allocated code. A line that starts with `+` is one that the pass must add, and `-` one that it must drop.

use pretty_assertions::assert_eq;

use super::timing::{bodies, kernels, opcode, ours};

/// Shorthands: `load N`, `store N`, `flat N`, `lds N`, `scalar N` and `use N` on VGPR or SGPR number N.
fn spelled_out(line: &str) -> String {
    let (word, number) = line.split_once(' ').unwrap_or((line, ""));
    match word {
        "load" => format!("$vgpr{number} = GLOBAL_LOAD_DWORD $vgpr20_vgpr21, 0, 0, implicit $exec"),
        "store" => format!("GLOBAL_STORE_DWORD $vgpr20_vgpr21, $vgpr{number}, 0, 0, implicit $exec"),
        "flat" => format!("$vgpr{number} = FLAT_LOAD_DWORD $vgpr20_vgpr21, 0, 0, implicit $exec, implicit $flat_scr"),
        "lds" => format!("$vgpr{number} = DS_READ_B32_gfx9 $vgpr20, 0, 0, implicit $exec"),
        "scalar" => format!("$sgpr{number} = S_LOAD_DWORD_IMM $sgpr20_sgpr21, 0, 0"),
        "use" => format!("$vgpr22 = V_MOV_B32_e32 $vgpr{number}, implicit $exec"),
        "use_scalar" => format!("$sgpr22 = S_MOV_B32 $sgpr{number}"),
        "other" => "$sgpr23 = S_MOV_B32 0".to_owned(),
        "repeat" => format!("S_CBRANCH_SCC1 %bb.{number}, implicit $scc"),
        // The encoding is gfx9's, and a count that is too large for its field waits for nothing.
        "wait" => {
            let (vector, scalar) = number.split_once(' ').unwrap();
            let [vector, scalar] = [(vector, 63), (scalar, 15)].map(|(count, most)| count.parse().unwrap_or(most));
            format!("S_WAITCNT {}", vector & 15 | vector >> 4 << 14 | 7 << 4 | scalar << 8)
        }
        _ => line.to_owned(),
    }
}

/// The lines of a case are separated by `;`.
#[track_caller]
pub fn check_pass(pass: &str, gpu: &str, cases: &[&str]) {
    let without = |mark: char| {
        let code = |case: &&str| {
            let lines = case.split(';').map(str::trim).filter(|line| !line.starts_with(mark));
            lines.map(|line| spelled_out(line.trim_start_matches(['+', '-'])) + "\n").collect::<String>()
        };
        kernels(&Vec::from_iter(cases.iter().map(code)))
    };
    let (found, expected) = (ours(gpu, &["-x", "mir", &format!("-run-pass={pass}")], &without('+')), without('-'));
    assert_eq!(bodies(&found).len(), cases.len());
    let outline = |body: Vec<&str>| {
        Vec::from_iter(body.into_iter().map(|line| if line.contains("%bb") { opcode(line) } else { line }.to_owned()))
    };
    for ((case, expected), found) in cases.iter().zip(bodies(&expected)).zip(bodies(&found)) {
        assert_eq!(outline(expected), outline(found), "{case}");
    }
}

#[track_caller]
fn check(gpu: &str, cases: &[&str]) {
    check_pass("si-insert-waitcnts", gpu, cases);
}

#[test]
fn a_wait_counts_the_later_requests_of_its_queue() {
    check(
        "gfx900",
        &[
            "load 0; load 1; store 5; +wait 2 -; use 0; other; +wait 1 -; use 1; use 0",
            "lds 0; scalar 0; lds 1; +wait - 1; use 0; other; +wait - 0; use_scalar 0; use 1",
            "scalar 0; scalar 1; +wait - 0; use_scalar 0; use_scalar 1",
            "flat 0; load 1; +wait 0 0; use 0",
            "load 0; flat 1; +wait 0 -; use 0",
            "load 0; load 0; +wait 0 -; lds 0",
            "scalar 0; +wait - 0; scalar 0",
            &format!(
                "lds 0; {} +wait - 14; use 0",
                "DS_WRITE_B32_gfx9 $vgpr20, $vgpr1, 0, 0, implicit $exec;".repeat(20)
            ),
        ],
    );
    check("gfx1100", &["load 0; store 5; +S_WAITCNT 1015; use 0"]);
    check(
        "gfx1201",
        &[
            "load 0; +S_WAIT_LOADCNT 0; load 0",
            "load 0; load 1; lds 2; scalar 0; +S_WAIT_LOADCNT_DSCNT 256; use 0; use 2; other; +S_WAIT_KMCNT 0; use_scalar 0",
        ],
    );
}

#[test]
fn a_sample_overwrites_an_earlier_one_in_order_before_gfx11() {
    let sample = |encoding: &str| {
        let resources = "$sgpr0_sgpr1_sgpr2_sgpr3_sgpr4_sgpr5_sgpr6_sgpr7, $sgpr8_sgpr9_sgpr10_sgpr11";
        format!(
            "$vgpr0 = IMAGE_SAMPLE_LZ_V1_V1_{encoding} $vgpr20, {resources}, 1, 0, 0, 0, 0, 0, 0, 0, 0, implicit $exec"
        )
    };
    check("gfx1030", &[&format!("{0}; {0}", sample("gfx10"))]);
    check("gfx1100", &[&format!("{0}; +S_WAITCNT 1015; {0}", sample("gfx11"))]);
}

#[test]
fn neighbouring_waits_are_merged_and_soft_ones_dropped() {
    check(
        "gfx900",
        &[
            "load 0; load 1; +wait 0 -; use 0; use 1",
            "load 0; load 1; +wait 1 -; use 0; use 0; use 0; +wait 0 -; use 1",
            "load 0; -wait - 3; +wait 0 3; use 0",
            "lds 0; -S_WAITCNT_soft 112; +wait - 0; other; -S_WAITCNT_soft 112; other",
        ],
    );
    check("gfx942", &["BUFFER_WBL2 16, implicit $exec; -S_WAITCNT_soft 3952; +wait 0 -; other"]);
    check("gfx1201", &["store 0; -S_WAIT_LOADCNT_soft 0; -S_WAIT_STORECNT_soft 0; +S_WAIT_STORECNT 0; other"]);
}

#[test]
fn every_path_is_followed() {
    check(
        "gfx900",
        &[
            "load 0; repeat 2; bb.1:; load 1; bb.2:; +wait 0 -; use 0",
            "load 0; load 2; repeat 2; bb.1:; load 1; bb.2:; +wait 1 -; use 0",
            "bb.1:; +wait 1 -; use 0; load 0; store 5; repeat 1; bb.2:; other",
            // The load from before the loop is awaited there, unless the loop needs the wait anyway.
            "load 0; load 1; +wait 1 -; bb.1:; store 0; repeat 1; bb.2:; +wait 1 -; use 1",
            "load 0; bb.1:; +wait 0 -; use 0; load 0; repeat 1; bb.2:; other",
        ],
    );
}

#[test]
fn memory_is_held_like_a_register() {
    let to_lds = "GLOBAL_LOAD_LDS_DWORD $vgpr20_vgpr21, 0, 0, implicit $m0, implicit $exec";
    let scalar = "$sgpr0 = S_LOAD_DWORD_IMM $sgpr20_sgpr21, 0, 0";
    check(
        "gfx942",
        &[
            &format!("{to_lds}; load 0; +wait 1 -; lds 1"),
            &format!("{to_lds}; -S_WAITCNT_lds_direct; +wait 0 -; S_BARRIER"),
            &format!("{scalar} :: (load (s32), addrspace 1); +wait - 0; store 0"),
            &format!("{scalar} :: (invariant load (s32), addrspace 1); store 0"),
        ],
    );
}

#[test]
fn barriers_calls_and_the_end_have_waits_of_their_own() {
    let call = "$sgpr30_sgpr31 = SI_CALL $sgpr4_sgpr5, 0, implicit $vgpr0";
    check(
        "gfx900",
        &[
            "store 0; +wait 0 -; S_BARRIER",
            &format!("load 0; {call}; use 0"),
            &format!("scalar 4; +wait - 0; {call}"),
            "load 0; lds 1; +wait 0 0; S_SETPC_B64_return $sgpr30_sgpr31",
        ],
    );
    check("gfx942", &["store 0; S_BARRIER"]);
    let release = "+S_NOP 0; +S_SENDMSG 3, implicit $exec, implicit $m0";
    check(
        "gfx1100",
        &[
            &format!("$vgpr200 = V_MOV_B32_e32 0, implicit $exec; store 200; {release}; S_ENDPGM 0"),
            "$vgpr200 = V_MOV_B32_e32 0, implicit $exec; S_ENDPGM 0",
            "store 0; S_ENDPGM 0",
            &format!("$vgpr200 = V_MOV_B32_e32 0, implicit $exec; {call}; store 200; S_ENDPGM 0"),
        ],
    );
}
