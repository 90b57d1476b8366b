//! What has no bytes is an error, and what only people write is read.

use pretty_assertions::assert_eq;

use super::subtarget;
use crate::emit::{assembler, encode};
use crate::mir::text::read::MirFile;
use crate::tables::builtin;

fn encoded(gpu: &str, line: &str) -> Result<Vec<u8>, String> {
    let tables = builtin::tables();
    let mir = format!("---\nname: f\nbody: |\n  bb.0:\n    {line}\n...\n");
    let function = MirFile::split("f.mir", &mir).unwrap().read(0, &tables, false).unwrap();
    encode::encode(&function, &subtarget(&tables, gpu, "")).map(|code| code.bytes).map_err(|refusal| refusal.cause)
}

#[test]
fn an_operand_is_never_cut_short() {
    for (gpu, line, cause) in [
        ("gfx900", "$vgpr0 = V_XOR3_B32_e64 1, 2, 3, implicit $exec", "`V_XOR3_B32_e64` has no encoding on gfx900"),
        ("gfx803", "$sgpr0 = S_MOV_B32 1", "`S_MOV_B32` has no encoding on gfx803"),
        ("gfx900", "$vgpr0 = V_AND_B32_e64 99, $vgpr1, implicit $exec", "takes no literal as its src0"),
        ("gfx1100", "$vgpr0 = V_AND_B32_e64 99, 98, implicit $exec", "has room for only one literal"),
        ("gfx1100", "$vgpr0 = V_AND_B32_e32 1, $sgpr1, implicit $exec", "cannot take this kind of operand as its src1"),
        ("gfx1100", "$vgpr0 = V_AND_B32_e32 1, $agpr1, implicit $exec", "cannot hold this value of its src1"),
        ("gfx1100", "$sgpr0_sgpr1 = S_MOV_B64 -17", "cannot hold this value of its src0"),
        ("gfx1100", "$vgpr0_vgpr1 = V_RCP_F64_e32 4614256656552045848, implicit $mode, implicit $exec", "cannot hold"),
        ("gfx1100", "$vgpr128_lo16 = V_MOV_B16_t16_e32 1, implicit $exec", "cannot hold this value of its vdst"),
        ("gfx1100", "$vgpr0 = V_FMAC_F32_e32 1, $vgpr1, $vgpr2, implicit $mode, implicit $exec", "that it is tied to"),
        ("gfx1030", "$vgpr0 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 2048, 0, implicit $exec", "this value of its offset"),
        ("gfx900", "$vgpr0 = FLAT_LOAD_DWORD $vgpr0_vgpr1, -4, 0, implicit $exec, implicit $flat_scr", "its offset"),
        ("gfx900", "$sgpr0 = S_LOAD_DWORD_IMM $sgpr1_sgpr2, 0, 0", "cannot hold this value of its sbase"),
        ("gfx900", "$sgpr0 = S_MOV_B32 $sgpr_null", "cannot hold this value of its src0"),
        ("gfx1100", "$vgpr0, $vgpr2 = V_DUAL_MOV_B32_e32_X_MOV_B32_e32_gfx11 1, 2, implicit $exec", "one even result"),
    ] {
        let error = encoded(gpu, line).expect_err(line);
        assert!(error.contains(cause), "{line}: {error}");
    }
}

fn assembled(gpu: &str, line: &str) -> Result<Vec<u32>, String> {
    let tables = builtin::tables();
    let target = subtarget(&tables, gpu, "");
    let Some(assembled) = assembler::assemble(&target, line)? else { return Ok(Vec::new()) };
    Ok(encode::instruction::encode(&target, assembled.opcode, &assembled.operands).unwrap().dwords().to_vec())
}

/// The dwords are llvm-mc's.
#[test]
fn the_assembler_reads_other_spellings() {
    for (gpu, line, dwords) in [
        ("gfx900", "  ; nothing", &[][..]),
        ("gfx900", "v_add_f32 v0, 1.5, v1 // the short form", &[0x0200_02ff, 0x3fc0_0000]),
        ("gfx900", "V_ADD_F32 v0, v1, s2", &[0xd101_0000, 0x0000_0501]),
        ("gfx900", "v_mul_f32 v0, neg(abs(v1)), v[2] mul:2 clamp", &[0xd105_8100, 0x2802_0501]),
        ("gfx900", "s_waitcnt vmcnt(17)&lgkmcnt(0)", &[0xbf8c_4071]),
        ("gfx900", "s_getreg_b32 s1, hwreg(HW_REG_MODE, 4, 2)", &[0xb881_0901]),
        ("gfx900", "v_mov_b32 v0, v1 row_shr:1 bound_ctrl:0", &[0x7e00_02fa, 0xff09_1101]),
        ("gfx900", "ds_read_b32 v0, v1 offset: 010", &[0xd86c_0008, 0x0000_0001]),
        ("gfx1100", "global_load_dwordx2 v[0:1], v[2:3], off", &[0xdc56_0000, 0x007c_0002]),
        ("gfx1100", "s_delay_alu instid0(VALU_DEP_1)|instskip(NEXT)", &[0xbf87_0011]),
    ] {
        assert_eq!(assembled(gpu, line), Ok(dwords.to_vec()), "{line}");
    }
}

#[test]
fn the_assembler_says_what_it_cannot_read() {
    for (gpu, line, cause) in [
        ("gfx900", "v_frobnicate v0", "`v_frobnicate` is no instruction that can be assembled for gfx900"),
        ("gfx900", "v_xor3_b32 v0, v0, v0, v0", "is no instruction"),
        ("gfx900", "again:", "labels and directives are not supported"),
        ("gfx900", "s_branch 4", "branches, calls and returns are not supported"),
        ("gfx900", "s_nop", "too few operands"),
        ("gfx900", "v_add_f32 v0, v1, v2, v3", "`v3` is not a valid operand here"),
        ("gfx900", "v_add_f32 v0, v[1:2], v2", "`v[1:2]` is not a valid operand here"),
        ("gfx900", "v_add_f32 v0, s1, s2", "constant bus"),
        ("gfx900", "v_and_b32 v0, -v1, v2", "`-v1` is not a valid operand here"),
        ("gfx900", "s_mov_b64 s[1:2], 0", "`s[1:2]` is not a valid operand here"),
        ("gfx900", "s_waitcnt vmcnt(64)", "`vmcnt(64)` is not a valid operand here"),
        ("gfx900", "v_mov_b32_dpp v0, v1", "lacks its control"),
        ("gfx900", "ds_read_b32 v0, v1 offset:65536", "cannot hold this value of its offset"),
        ("gfx900", "global_atomic_add v[0:1], v2, off glc", "has no register for it"),
    ] {
        let error = assembled(gpu, line).expect_err(line);
        assert!(error.contains(cause), "{line}: {error}");
    }
}
