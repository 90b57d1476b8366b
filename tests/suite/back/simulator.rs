//! The simulator on final code: it runs llc's, and it catches planted faults.

use pretty_assertions::assert_eq;

use crate::support::{Ran, assert_contains, llvm_tool, run, wavesel};

const TRIPLE: &str = "-mtriple=amdgcn-amd-amdhsa";

/// Recursion under divergence, a flat pointer to the stack, the LDS, a table, and registers by index.
const TOUR: &str = "
@table = addrspace(4) constant [4 x i32] [i32 1, i32 2, i32 3, i32 4]
@shared = addrspace(3) global [4 x i32] poison

define i32 @multiple(i32 %count, ptr %term) noinline {
  %is_last = icmp eq i32 %count, 0
  br i1 %is_last, label %done, label %deeper
deeper:
  %less = sub i32 %count, 1
  %rest = call i32 @multiple(i32 %less, ptr %term)
  br label %done
done:
  %so_far = phi i32 [0, %0], [%rest, %deeper]
  %one_more = load i32, ptr %term
  %sum = add i32 %so_far, %one_more
  ret i32 %sum
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %index) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %variable = alloca i32, addrspace(5)
  store i32 3, ptr addrspace(5) %variable
  %flat = addrspacecast ptr addrspace(5) %variable to ptr
  %multiple = call i32 @multiple(i32 %id, ptr %flat)
  %own = getelementptr i32, ptr addrspace(3) @shared, i32 %id
  store i32 %multiple, ptr addrspace(3) %own
  fence syncscope(\"workgroup\") acq_rel
  %neighbour = xor i32 %id, 1
  %other = getelementptr i32, ptr addrspace(3) @shared, i32 %neighbour
  %swapped = load i32, ptr addrspace(3) %other
  %entry = getelementptr i32, ptr addrspace(4) @table, i32 %index
  %three = load i32, ptr addrspace(4) %entry
  %vector = load <16 x i32>, ptr addrspace(1) %out
  %changed = insertelement <16 x i32> %vector, i32 %swapped, i32 %three
  %next = add i32 %index, 1
  %element = extractelement <16 x i32> %changed, i32 %next
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %element, ptr addrspace(1) %place
  ret void
}
";

const RESULT: &str = "argument 1: 6 3 12 9 0 0 0 0 0 0 0 0 0 0 0 0\n";

fn run_tour(gpu: &str, code: &str, flags: &[&str]) -> Ran {
    let launch = ["run", TRIPLE, &format!("-mcpu={gpu}"), "--group-size=4", "--arg=u32[16]", "--arg=u32:2"];
    wavesel(&[&launch, flags].concat(), code)
}

/// llc's final MIR, without the bundles, which wavesel does not read.
fn llcs_tour(gpu: &str) -> Option<String> {
    let flags = [TRIPLE, &format!("-mcpu={gpu}"), "-amdgpu-enable-delay-alu=0", "-stop-after=branch-relaxation"];
    let text = run(llvm_tool("llc")?.args(flags), TOUR).out;
    Some(text.split_inclusive('\n').filter(|line| !line.starts_with("    BUNDLE") && *line != "    }\n").collect())
}

#[test]
fn llcs_final_code_runs() {
    for gpu in ["gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1201"] {
        let Some(code) = llcs_tour(gpu) else { return };
        let ran = run_tour(gpu, &code, &["-run-pass=none"]);
        assert_eq!((ran.out.as_str(), ran.err.as_str()), (RESULT, ""), "{gpu}");
    }
}

/// The code without the last of its lines that has `part`.
fn without_last(code: &str, part: &str) -> String {
    let mut lines: Vec<&str> = code.lines().collect();
    lines.remove(lines.iter().rposition(|line| line.contains(part)).unwrap());
    lines.join("\n")
}

#[test]
fn faults_in_llcs_final_code_are_caught() {
    let Some(code) = llcs_tour("gfx900") else { return };
    for (dropped, cause) in [
        ("S_WAITCNT", "before its load is awaited"),
        ("$flat_scr_hi = ", "`flat_scratch` that is not set up"),
        ("$sgpr1 = S_ADDC_U32 $sgpr1, 0", "descriptor that is not set up"),
        ("$sgpr30 = V_READLANE_B32", "another value in $sgpr30_sgpr31"),
        ("S_SET_GPR_IDX_ON", "in this index mode"),
    ] {
        assert_contains(&run_tour("gfx900", &without_last(&code, dropped), &["-run-pass=none"]).err, cause);
    }
    let smaller = code.replace("ldsSize:         16", "ldsSize: 12");
    assert_contains(&run_tour("gfx900", &smaller, &["-run-pass=none"]).err, "beyond the 12 bytes of LDS");
}

#[test]
fn the_code_runs_after_each_pass() {
    for gpu in ["gfx900", "gfx1100"] {
        for pass in wavesel::Pass::all().skip(3) {
            let ran = run_tour(gpu, TOUR, &["-verify-machineinstrs", &format!("-stop-after={}", pass.name())]);
            assert_eq!((ran.out.as_str(), ran.err.as_str()), (RESULT, ""), "{gpu} {pass:?}");
        }
    }
}

#[test]
fn a_check_catches_faults_in_final_code() {
    let source = "define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
          %value = load i32, ptr addrspace(1) %from
          %square = mul i32 %value, %value
          %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
          store i32 %square, ptr addrspace(1) %to
          ret void
        }";
    let target = [TRIPLE, "-mcpu=gfx1030"];
    let code = wavesel(&[&target[..], &["-stop-after=branch-relaxation"]].concat(), source).out;
    let check = |code: &str| {
        let file = tempfile::NamedTempFile::with_suffix(".mir").unwrap();
        std::fs::write(file.path(), code).unwrap();
        wavesel(&[&["check", "--against", file.path().to_str().unwrap()], &target[..]].concat(), source).out
    };
    assert_eq!(check(&code), "1 passed, 0 failed, 0 not checked\n");
    assert_contains(&check(&without_last(&code, "S_WAITCNT ")), "before its load is awaited");

    let product = code.lines().find(|line| line.contains("V_MUL_LO_U32")).unwrap();
    let misplaced = format!("    $vgpr7 ={}", product.split_once('=').unwrap().1);
    assert_contains(&check(&code.replace(product, &misplaced)), "FAILED k: global memory");
}

#[test]
fn a_check_follows_the_operands_of_image_accesses() {
    let copying = |coordinates: &str| {
        format!(
            "define amdgpu_kernel void @k(<8 x i32> %image, <4 x i32> %sampler, float %t) {{
              %id = call i32 @llvm.amdgcn.workitem.id.x()
              %s = uitofp i32 %id to float
              %texel = call <4 x float> @llvm.amdgcn.image.sample.lz.2d.v4f32.f32(i32 15, {coordinates},
                  <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
              call void @llvm.amdgcn.image.store.2d.v4f32.i32(<4 x float> %texel, i32 15, i32 %id, i32 7,
                  <8 x i32> %image, i32 0, i32 0)
              ret void
            }}"
        )
    };
    let (source, target) = (copying("float %s, float %t"), [TRIPLE, "-mcpu=gfx1030"]);
    let check = |flags: &[&str]| wavesel(&[&["check"], &target[..], flags].concat(), &source).out;
    assert_eq!(check(&[]), "1 passed, 0 failed, 0 not checked\n");

    let swapped = tempfile::NamedTempFile::with_suffix(".mir").unwrap();
    let to_final = [&target[..], &["-stop-after=branch-relaxation"]].concat();
    std::fs::write(swapped.path(), wavesel(&to_final, &copying("float %t, float %s")).out).unwrap();
    assert_contains(&check(&["--against", swapped.path().to_str().unwrap()]), "FAILED k: global memory");
}
