//! Encodings from the outside: own rows, inline assembly and long branches. `src/emit/tests` has every instruction.

use pretty_assertions::assert_eq;

use crate::support::{Ran, assert_contains, llvm_tool, run, wavesel};

fn compile(gpu: &str, flags: &[&str], ir: &str) -> Ran {
    wavesel(&[&["-mtriple=amdgcn-amd-amdhsa", &format!("-mcpu={gpu}")], flags].concat(), ir)
}

fn object(gpu: &str, flags: &[&str], ir: &str) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::new().unwrap();
    let ran = compile(gpu, &[flags, &["-filetype=obj", "-o", file.path().to_str().unwrap()]].concat(), ir);
    assert_eq!(ran.status, Some(0), "{}", ran.err);
    file
}

/// A kernel that stores what the statement gives for the work-item's id.
fn kernel(statement: &str) -> String {
    format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) %out) {{
           %id = call i32 @llvm.amdgcn.workitem.id.x()
           %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
           %value = call i32 asm sideeffect {statement}
           store i32 %value, ptr addrspace(1) %place
           ret void
         }}"
    )
}

fn simulate(gpu: &str, ir: &str, arguments: &[&str]) -> String {
    let launch = ["run", "-mtriple=amdgcn-amd-amdhsa", &format!("-mcpu={gpu}"), "--group-size=4", "--arg=u32[4]"];
    let ran = wavesel(&[&launch, arguments].concat(), ir);
    assert_eq!(ran.status, Some(0), "{}", ran.err);
    ran.out
}

#[test]
fn the_manuals_overlay_gets_its_instruction_into_an_object() {
    let manual = include_str!("../../../docs/rules.md").split("## Encodings").nth(1).unwrap();
    let rows = manual.split("```tablegen").nth(1).unwrap().split("```").next().unwrap();
    let overlay = tempfile::Builder::new().suffix(".td").tempfile().unwrap();
    let flags = ["--rules", overlay.path().to_str().unwrap()];
    let ir = kernel(r#""v_mullit_f32 v7, v8, -v9, 1.0\0Av_mov_b32 $0, v7", "=v,~{v7}"()"#);
    assert_contains(&compile("gfx1100", &[], &ir).err, "`v_mullit_f32` is no instruction");

    std::fs::write(&overlay, rows).unwrap();
    let bytes = std::fs::read(object("gfx1100", &flags, &ir)).unwrap();
    // As llvm-mc encodes it.
    assert!(bytes.windows(8).any(|window| window == [0x07, 0x00, 0x18, 0xd6, 0x08, 0x13, 0xca, 0x43]));
    assert_contains(&compile("gfx1100", &flags, &ir).out, "\tv_mullit_f32 v7, v8, -v9, 1.0\n");

    let select = "def mullit : Select<(Vgpr32 (G_FMA $a, $b, $c)), (V_MULLIT_F32_e64 $a, $b, $c)>;";
    let ir =
        "define float @f(float %a) {\n %b = call float @llvm.fma.f32(float %a, float %a, float %a)\n ret float %b\n}";
    std::fs::write(&overlay, format!("{rows}{select}")).unwrap();
    assert_contains(&compile("gfx1100", &flags, ir).out, "\tv_mullit_f32 v0, v0, v0, v0\n");
    std::fs::write(&overlay, format!("{}{select}", rows.split("//").next().unwrap())).unwrap();
    assert_contains(&compile("gfx1100", &flags, ir).err, "`V_MULLIT_F32_e64` has no encoding on gfx1100");
}

#[test]
fn inline_assembly_computes_and_gets_its_waits() {
    // The simulator leaves garbage in a load's result until it is awaited.
    let statement = r#""v_lshl_add_u32 $0, ${1}, ${3:c}, ${3:n} ; 8 * id - 3, at $$1\0A
        global_store_dword $2, $0, off\0A global_load_dword $0, $2, off\0A v_xor_b32 $0, 1, $0",
        "=&v,v,v,i,~{memory}"(i32 %id, ptr addrspace(1) %place, i32 3)"#;
    for gpu in ["gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1201"] {
        assert_contains(&simulate(gpu, &kernel(statement), &[]), "4294967292 4 12 20\n");
    }
}

#[test]
fn what_cannot_be_assembled_is_an_error_with_its_place() {
    for (statement, cause) in [
        (r#""s_nop 0\0Av_mov_b32 $0, v1 glc", "=v"()"#, "line 2 of this inline assembly, `v_mov_b32 v"),
        (r#""v_mov_b32 $0, $1", "=v"()"#, "`${1}` stands for no register or number"),
    ] {
        let ran = compile("gfx1100", &[], &kernel(statement));
        assert_eq!(ran.status, Some(1));
        assert_contains(&ran.err, ":4:");
        assert_contains(&ran.err, cause);
    }
}

/// The branch around the loop and the one that closes it are too far. Each lands on a sleep that names it.
fn far_loop() -> String {
    let filler = r"s_mov_b32 s40, 0x12345\0A".repeat(16_400);
    format!(
        r#"define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %count) {{
           entry:
             %is_empty = icmp eq i32 %count, 0
             br i1 %is_empty, label %exit, label %loop
           loop:
             %round = phi i32 [0, %entry], [%next, %loop]
             call void asm sideeffect "s_sleep 1\0A{filler}", "~{{s40}}"()
             %next = add i32 %round, 1
             %goes_on = icmp ult i32 %next, %count
             br i1 %goes_on, label %loop, label %exit
           exit:
             %rounds = phi i32 [7, %entry], [%next, %loop]
             call void asm sideeffect "s_sleep 2", ""()
             store i32 %rounds, ptr addrspace(1) %out
             ret void
           }}"#
    )
}

#[test]
fn long_branches_keep_their_conditions() {
    assert_contains(&simulate("gfx1201", &far_loop(), &["--arg=u32:0"]), ": 7 0 0 0\n");
    assert_contains(&simulate("gfx900", &far_loop(), &["--arg=u32:3"]), ": 3 0 0 0\n");
}

/// The simulator follows a long jump by its edge, so the disassembly has to show that its address is right.
#[test]
fn long_branches_land_on_their_targets() {
    for gpu in ["gfx900", "gfx1201"] {
        let Some(mut disassembler) = llvm_tool("llvm-objdump") else { return };
        let object = object(gpu, &[], &far_loop());
        let listing = run(disassembler.arg("-d").arg(object.path()), "").out;
        let hex = |digits: &str| i64::from_str_radix(digits.trim_start_matches("0x"), 16).unwrap();
        let lines = listing.lines().filter_map(|line| line.split_once("// "));
        let code: Vec<_> = lines.map(|(text, bytes)| (hex(&bytes[..12]), text.trim())).collect();
        let mut landings = Vec::new();
        for (index, (address, _)) in code.iter().enumerate().filter(|(_, (_, text))| text.starts_with("s_getpc")) {
            let mut addends = code[index..].iter().filter(|(_, text)| text.starts_with("s_add"));
            let [low, high] = [(); 2].map(|()| addends.next().unwrap().1.rsplit(' ').next().unwrap());
            let target = address + 4 + hex(low) + (high.parse::<i64>().unwrap() << 32);
            let landing = code.iter().position(|(address, _)| *address == target).unwrap();
            let mut block = code[landing..].iter().map(|(_, text)| *text).take_while(|text| !text.contains("s40,"));
            landings.push(block.find(|text| text.starts_with("s_sleep") || text.contains("branch")).unwrap());
        }
        landings.sort_unstable();
        assert_eq!(landings, ["s_sleep 1", "s_sleep 2"], "{gpu}");
    }
}
