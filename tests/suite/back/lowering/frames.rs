use super::assert_computes;

const START: &str = "
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id";

/// Keeps `count` values live across `middle`, and leaves their sum, `count * %x + 0 + 1 + ...`, in `%sum0`.
fn under_pressure(count: u32, middle: &str) -> String {
    let load = |n| {
        format!(
            "%in{n} = add i32 %x, {n}  store volatile i32 %in{n}, ptr addrspace(5) %cell
             %v{n} = load volatile i32, ptr addrspace(5) %cell\n"
        )
    };
    let add = |n: u32| {
        format!("%sum{n} = add i32 %sum{}, %v{n}  store volatile i32 %sum{n}, ptr addrspace(5) %cell\n", n + 1)
    };
    let (loads, adds): (String, String) = ((0..count).map(load).collect(), (0..count).rev().map(add).collect());
    format!("{loads}{middle}\n%sum{count} = add i32 0, 0\n{adds}")
}

#[test]
fn a_kernel_reaches_objects_and_spills_beyond_any_immediate() {
    let body = under_pressure(
        30,
        "%far = getelementptr i32, ptr addrspace(5) %second, i32 2999
         store volatile i32 %u, ptr addrspace(5) %far
         %own = getelementptr i32, ptr addrspace(5) %second, i32 %id
         store volatile i32 100, ptr addrspace(5) %own
         store volatile i32 7, ptr addrspace(5) %first",
    );
    let code = format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %u) \"amdgpu-num-vgpr\"=\"12\" {{
           %cell = alloca i32, addrspace(5)
           %first = alloca [2000 x i32], addrspace(5)
           %second = alloca [3000 x i32], addrspace(5)
           {START}  %x = add i32 %id, 0
           {body}
           %a = load volatile i32, ptr addrspace(5) %far
           %b = load volatile i32, ptr addrspace(5) %own
           %c = load volatile i32, ptr addrspace(5) %first
           %ab = add i32 %a, %b  %abc = add i32 %ab, %c  %all = add i32 %abc, %sum0
           store i32 %all, ptr addrspace(1) %place
           ret void
         }}"
    );
    assert_computes(&code, 3, 1000, &[0, 1, 2].map(|id| 1107 + 30 * id + 435));
}

/// Each level of the recursion gives `50 * depth + 1225` for its values, its last argument, and 5 from its dynamic alloca.
#[test]
fn a_realigned_frame_survives_recursion_with_stack_arguments_and_a_dynamic_alloca() {
    let body = under_pressure(
        50,
        "%is_last = icmp eq i32 %x, 0
         br i1 %is_last, label %done, label %deeper
       deeper:
         %less = sub i32 %x, 1
         %rest = call i32 @level(i32 %less, <36 x i32> %wide)
         br label %done
       done:
         %below = phi i32 [0, %entry], [%rest, %deeper]",
    );
    let code = format!(
        "define i32 @level(i32 %x, <36 x i32> %wide) noinline {{
         entry:
           %cell = alloca i32, addrspace(5)
           %aligned = alloca [1100 x i32], align 128, addrspace(5)
           %count = add i32 %x, 3
           %dynamic = alloca i32, i32 %count, addrspace(5)
           %end = getelementptr i32, ptr addrspace(5) %dynamic, i32 %x
           store volatile i32 5, ptr addrspace(5) %end
           store volatile ptr addrspace(5) %aligned, ptr addrspace(5) %aligned
           {body}
           %address = load volatile i32, ptr addrspace(5) %aligned
           %misaligned = and i32 %address, 127
           %five = load volatile i32, ptr addrspace(5) %end
           %last = extractelement <36 x i32> %wide, i32 35
           %a = add i32 %sum0, %below  %b = add i32 %a, %misaligned  %c = add i32 %b, %five  %d = add i32 %c, %last
           ret i32 %d
         }}
         define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %u) {{
           {START}
           %wide = insertelement <36 x i32> zeroinitializer, i32 %u, i32 35
           %result = call i32 @level(i32 %id, <36 x i32> %wide)
           store i32 %result, ptr addrspace(1) %place
           ret void
         }}"
    );
    let total = |id: u32| (0..=id).map(|depth| 50 * depth + 1225 + 10_000 + 5).sum();
    assert_computes(&code, 3, 10_000, &[0, 1, 2].map(total));
}

#[test]
fn lanes_call_different_functions_which_end_in_tail_calls() {
    let code = format!(
        "define i32 @leaf(i32 %x) noinline {{
           %cell = alloca i32, addrspace(5)
           {}
           ret i32 %sum0
         }}
         define i32 @twice(i32 %x) noinline {{
           %once = call i32 @leaf(i32 %x)
           %again = tail call i32 @leaf(i32 %once)
           ret i32 %again
         }}
         define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %u) {{
           {START}
           %is_odd = trunc i32 %id to i1
           %callee = select i1 %is_odd, ptr @twice, ptr @leaf
           %result = call i32 %callee(i32 %id)
           %sum = add i32 %result, %u
           store i32 %sum, ptr addrspace(1) %place
           ret void
         }}",
        under_pressure(60, "")
    );
    let leaf = |x: u32| 60 * x + 1770;
    assert_computes(&code, 4, 1, &[leaf(0), leaf(leaf(1)), leaf(2), leaf(leaf(3))].map(|value| value + 1));
}
