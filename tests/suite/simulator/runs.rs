//! `wavesel run` and `wavesel check`, as a user meets them.

use pretty_assertions::assert_eq;

use crate::support::{ADD, Ran, assert_contains, llvm_tool, run, wavesel};

const TRIPLE: &str = "-mtriple=amdgcn-amd-amdhsa";

fn run_kernel(gpu: &str, module: &str, flags: &[&str]) -> Ran {
    wavesel(&[&["run", "--group-size=4", TRIPLE, &format!("-mcpu={gpu}")], flags].concat(), module)
}

/// A kernel that stores `%result` for each `%id`.
fn kernel(parameters: &str, code: &str) -> String {
    format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) %out{parameters}) {{
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          {code}
          %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
          store i32 %result, ptr addrspace(1) %place
          ret void
        }}\n"
    )
}

/// With each kind of stack, before selection and after it. llc's MIR shows that the simulator keeps to llc's ABI.
#[track_caller]
fn assert_gives(module: &str, arguments: &[&str], expected: &str) {
    for (gpu, stages) in [("gfx900", "-O2"), ("gfx1100", "-O2"), ("gfx1100", "-run-pass=none")] {
        let to_generic = [TRIPLE, &format!("-mcpu={gpu}"), "-global-isel", "-stop-before=legalizer"];
        let generic = llvm_tool("llc").map(|mut llc| run(llc.args(to_generic), module).out);
        for input in generic.as_deref().into_iter().chain([module]) {
            let ran = run_kernel(gpu, input, &[&[stages, "--arg=u32[4]"], arguments].concat());
            assert_eq!((ran.out.trim(), ran.err.as_str()), (&*format!("argument 1: {expected}"), ""), "{gpu} {stages}");
        }
    }
}

#[track_caller]
fn assert_stops(module: &str, cause: &str) {
    let ran = run_kernel("gfx1030", module, &["--arg=u32[4]"]);
    assert_eq!((ran.status, ran.out.as_str()), (Some(1), ""));
    assert_contains(&ran.err, cause);
}

#[test]
fn a_call_of_what_was_not_selected_says_why() {
    let callee = "define i32 @scale() noinline {\n%scale = call i32 @llvm.vscale.i32()\nret i32 %scale\n}\n";
    assert_stops(&(kernel("", "%result = call i32 @scale()") + callee), "does not take `llvm.vscale.i32`");
}

#[test]
fn each_level_of_a_recursion_has_its_own_frame() {
    let factorial = "define i32 @factorial(i32 %n) {
          %slot = alloca i32, addrspace(5)
          store volatile i32 %n, ptr addrspace(5) %slot
          %is_last = icmp eq i32 %n, 0
          br i1 %is_last, label %done, label %deeper
        deeper:
          %less = sub i32 %n, 1
          %rest = call i32 @factorial(i32 %less)
          %kept = load volatile i32, ptr addrspace(5) %slot
          %product = mul i32 %rest, %kept
          br label %done
        done:
          %value = phi i32 [1, %0], [%product, %deeper]
          ret i32 %value
        }\n";
    let caller = kernel("", "%n = add i32 %id, 2\n%result = call i32 @factorial(i32 %n)");
    assert_gives(&(caller + factorial), &[], "2 6 24 120");
}

#[test]
fn lanes_call_through_a_table_with_arguments_on_the_stack() {
    let callees = "@table = addrspace(4) constant [2 x ptr] [ptr @negate, ptr @pass_on]
        define i32 @negate(<32 x i32> %filler, i32 %x) noinline {
          %negative = sub i32 100, %x
          ret i32 %negative
        }
        define i32 @pass_on(<32 x i32> %filler, i32 %x) {
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %more = mul i32 %x, %id
          %value = tail call i32 @negate(<32 x i32> %filler, i32 %more)
          ret i32 %value
        }\n";
    let code = "%odd = and i32 %id, 1
        %entry = getelementptr ptr, ptr addrspace(4) @table, i32 %odd
        %callee = load ptr, ptr addrspace(4) %entry
        %result = call i32 %callee(<32 x i32> zeroinitializer, i32 10)";
    assert_gives(&(kernel("", code) + callees), &[], "90 90 90 70");
}

#[test]
fn dynamic_allocas_lie_clear_of_each_other_and_of_callees() {
    let callee = "define void @scribble() noinline {
          %slot = alloca i32, addrspace(5)
          store volatile i32 -1, ptr addrspace(5) %slot
          ret void
        }\n";
    let code = "%count = add i32 %id, 1
        %first = alloca i32, i32 %count, addrspace(5)
        store volatile i32 %count, ptr addrspace(5) %first
        %top = call ptr addrspace(5) @llvm.stacksave.p5()
        %second = alloca i32, i32 %count, align 64, addrspace(5)
        store volatile i32 10, ptr addrspace(5) %second
        call void @scribble()
        %ten = load volatile i32, ptr addrspace(5) %second
        call void @llvm.stackrestore.p5(ptr addrspace(5) %top)
        %third = alloca i32, i32 %count, align 64, addrspace(5)
        %is_reused = icmp eq ptr addrspace(5) %second, %third
        %own = load volatile i32, ptr addrspace(5) %first
        %sum = add i32 %own, %ten
        %result = select i1 %is_reused, i32 %sum, i32 0";
    assert_gives(&(kernel("", code) + callee), &[], "11 12 13 14");
}

#[test]
fn variables_start_with_their_initializers() {
    let variables = "@numbers = addrspace(1) global [4 x i32] [i32 7, i32 8, i32 9, i32 0]
        @zeros = addrspace(1) global [1000000 x i32] zeroinitializer
        @second = addrspace(1) global ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @numbers, i64 4)\n";
    let code = "%own = getelementptr i32, ptr addrspace(1) @numbers, i32 %id
        %number = load i32, ptr addrspace(1) %own
        %zero = load i32, ptr addrspace(1) getelementptr (i32, ptr addrspace(1) @zeros, i32 999999)
        %pointer = load ptr addrspace(1), ptr addrspace(1) @second
        %eight = load i32, ptr addrspace(1) %pointer
        %sum = add i32 %number, %zero
        %result = mul i32 %sum, %eight";
    assert_gives(&(kernel("", code) + variables), &[], "56 64 72 0");
}

#[test]
fn structures_and_halves_are_passed_by_value() {
    let code = "%field = getelementptr i8, ptr addrspace(4) %pair, i32 4
        %number = load i32, ptr addrspace(4) %field
        %whole = fptoui half %scale to i32
        %result = mul i32 %number, %whole";
    let module = kernel(", half %scale, ptr addrspace(4) byref({i8, i32}) %pair", code);
    assert_gives(&module, &["--arg=f16:3.5", "--arg={u8:1 u32:5}"], "15 15 15 15");
}

#[test]
fn a_dot_product_of_halves_is_added_to_its_sum() {
    let code = "%sum = uitofp i32 %id to float
        %dot = call float @llvm.amdgcn.fdot2(<2 x half> %a, <2 x half> <half 2.0, half 10.0>, float %sum, i1 false)
        %result = fptoui float %dot to i32";
    let ran = run_kernel("gfx1100", &kernel(", <2 x half> %a", code), &["--arg=u32[4]", "--arg=f16:1.5,4"]);
    assert_eq!(ran.out, "argument 1: 43 44 45 46\n");
}

#[test]
fn arithmetic_follows_the_rounding_mode() {
    let code = "call void @llvm.amdgcn.s.setreg(i32 2049, i32 1)
        %tiny = uitofp i32 %id to float
        %sum = call float @llvm.experimental.constrained.fadd.f32(float 0x4400000000000000, float %tiny,
            metadata !\"round.dynamic\", metadata !\"fpexcept.strict\")
        %bits = bitcast float %sum to i32
        %result = and i32 %bits, 255";
    let ran = run_kernel("gfx1030", &kernel("", code), &["--arg=u32[4]"]);
    assert_eq!(ran.out, "argument 1: 0 1 1 1\n");
}

#[test]
fn what_cannot_be_run_is_an_error() {
    let with = |code: &str, more: &str| kernel("", code) + more;
    assert_stops(&with("%result = call i32 @elsewhere()", "declare i32 @elsewhere()"), "`@elsewhere`, whose code");
    let load = "%result = load i32, ptr addrspace(1) @elsewhere";
    assert_stops(&with(load, "@elsewhere = external addrspace(1) global i32"), "`@elsewhere`, whose value");
    assert_stops(&with("call void @llvm.trap()\n%result = add i32 %id, 1", ""), "a trap in `k`");
    let endless = "define i32 @f() {\n%x = call i32 @f()\n%y = add i32 %x, 1\nret i32 %y\n}";
    assert_stops(&with("%result = call i32 @f()", endless), "calls nest more than");
}

#[test]
fn inline_assembly_runs_once_it_is_assembled() {
    let module = kernel("", "%result = call i32 asm \"v_add_nc_u32 $0, 5, $1\", \"=v,v\"(i32 %id)");
    assert_eq!(run_kernel("gfx1030", &module, &["--arg=u32[4]"]).out, "argument 1: 5 6 7 8\n");
    let selected = run_kernel("gfx1030", &module, &["--arg=u32[4]", "-stop-after=instruction-select"]);
    assert_contains(&selected.err, "v_add_nc_u32");
}

#[test]
fn a_check_does_not_take_assembled_code_for_a_mismatch() {
    let module = kernel("", "%result = call i32 asm \"v_add_nc_u32 $0, 5, $1\", \"=v,v\"(i32 %id)");
    let checked = wavesel(&["check", TRIPLE, "-mcpu=gfx1030"], &module);
    assert_contains(&checked.out, "checked only up to selection k: the simulator has no semantics for `INLINEASM");
    assert_contains(&checked.out, "1 passed, 0 failed");
}

#[test]
fn a_check_keeps_the_promise_of_noalias() {
    let merging = "define void @f(ptr addrspace(5) noalias %to, ptr addrspace(5) %from) {
        store i32 -7, ptr addrspace(5) %to
        %all = load <8 x i32>, ptr addrspace(5) %from, align 4
        %sum = call i32 @llvm.vector.reduce.add(<8 x i32> %all)
        %next = getelementptr i32, ptr addrspace(5) %to, i32 1
        store i32 %sum, ptr addrspace(5) %next
        ret void
    }";
    let checked = wavesel(&["check", TRIPLE, "-mcpu=gfx942"], merging);
    assert_eq!(checked.out, "1 passed, 0 failed, 0 not checked\n");
}

#[test]
fn an_argument_needs_its_value() {
    let saxpy = |argument: &str| wavesel(&["run", "-mcpu=gfx1100", "examples/saxpy.mir", argument], "");
    for (argument, cause) in
        [("--arg=u32", "it has no value"), ("--arg=f32[]", "it has no value"), ("--arg=u8:256", "is no u8")]
    {
        let ran = saxpy(argument);
        assert_eq!(ran.status, Some(1));
        assert_contains(&ran.err, cause);
    }
}

#[test]
fn check_fails_unless_all_was_selected_and_some_was_checked() {
    let check = |text: &str| wavesel(&["check", "-mcpu=gfx900"], text);
    let variant = |old: &str, new: &str| ADD.replace("name: add", "name: other").replace(old, new);
    let (unselected, unknown) =
        (variant("G_ADD %0, %1", "G_VSCALE i32 1"), variant("SI_RETURN", "S_MYSTERY\n    SI_RETURN"));
    assert_eq!(check(&format!("{ADD}{unknown}")).status, Some(0));
    for (text, reason) in [(format!("{ADD}{unselected}"), "not selected"), (unknown, "could be checked")] {
        let ran = check(&text);
        assert_eq!(ran.status, Some(1));
        assert_contains(&ran.err, reason);
        assert_contains(&ran.out, "not checked other: ");
    }
}

/// Lanes take different cases of a switch in a loop that each leaves in its own time, and one case calls.
fn winding(step: u32) -> String {
    let code = "%sum = alloca i32, addrspace(5)
          store i32 0, ptr addrspace(5) %sum
          br label %loop
        loop:
          %count = phi i32 [0, %0], [%next, %latch]
          %old = load i32, ptr addrspace(5) %sum
          %mixed = xor i32 %count, %id
          switch i32 %mixed, label %latch [i32 1, label %call  i32 2, label %double  i32 9, label %done]
        call:
          %stepped = call i32 @step(i32 %old)
          store i32 %stepped, ptr addrspace(5) %sum
          br label %double
        double:
          %lanes = call i32 @llvm.amdgcn.ballot.i32(i1 true)
          %current = load i32, ptr addrspace(5) %sum
          %more = add i32 %current, %lanes
          store i32 %more, ptr addrspace(5) %sum
          br label %latch
        latch:
          %next = add i32 %count, 1
          %goes_on = icmp ult i32 %count, %id
          br i1 %goes_on, label %loop, label %done
        done:
          %result = load i32, ptr addrspace(5) %sum";
    kernel("", code) + &format!("define i32 @step(i32 %x) noinline {{\n%y = add i32 %x, {step}\nret i32 %y\n}}")
}

#[test]
fn ir_is_checked_before_it_is_structurized_and_with_its_callees() {
    let check =
        |flags: &[&str]| wavesel(&[&["check", TRIPLE, "-mcpu=gfx1100", "--trials=3"], flags].concat(), &winding(1));
    assert_eq!(check(&[]).out, "2 passed, 0 failed, 0 not checked\n");
    let other = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&other, wavesel(&[TRIPLE, "-mcpu=gfx1100", "-stop-after=instruction-select"], &winding(2)).out)
        .unwrap();
    assert_contains(&check(&["--against", other.path().to_str().unwrap()]).out, "FAILED k: global memory");
}
