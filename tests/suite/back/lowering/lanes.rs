use super::{assert_computes, lowered};
use crate::graphs::TRIPLE;
use crate::support::{assert_contains, wavesel};

/// Lanes 1 to 5 of 8 run `body`.
fn in_some_lanes(body: &str) -> String {
    format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %u) {{
           %id = call i32 @llvm.amdgcn.workitem.id.x()
           %before = sub i32 %id, 1
           %runs = icmp ult i32 %before, 5
           br i1 %runs, label %some, label %end
         some:
           {body}
           br label %end
         end:
           ret void
         }}"
    )
}

#[test]
fn a_reduction_takes_just_the_active_lanes() {
    const UNIFORM: i64 = 0x7654_3210;
    let divergent = [1, 2, 3, 4, 5].map(|id: i64| (id - 3) * 0x1234_5678_9abc + 9);
    let (mut body, mut expected) = ("%wide = zext i32 %id to i64  %centred = sub i64 %wide, 3".to_owned(), Vec::new());
    body +=
        "  %scaled = mul i64 %centred, u0x123456789abc  %v.i64 = add i64 %scaled, 9  %v.i32 = trunc i64 %v.i64 to i32
             %u.i32 = add i32 %u, 0  %u.i64 = zext i32 %u to i64\n";
    for (ty, narrow) in [("i32", (|x| x as i32 as i64) as fn(i64) -> i64), ("i64", |x| x)] {
        for (name, values) in [("v", divergent.map(narrow)), ("u", [UNIFORM; 5])] {
            let lanes = || values.into_iter();
            for (operation, result) in [
                ("add", lanes().sum()),
                ("sub", -lanes().sum::<i64>()),
                ("min", lanes().min().unwrap()),
                ("max", lanes().max().unwrap()),
                ("umin", lanes().min_by_key(|x| *x as u64).unwrap()),
                ("umax", lanes().max_by_key(|x| *x as u64).unwrap()),
                ("and", lanes().fold(-1, |a, b| a & b)),
                ("or", lanes().fold(0, |a, b| a | b)),
                ("xor", lanes().fold(0, |a, b| a ^ b)),
            ] {
                let at = expected.len();
                body += &format!(
                    "%r{at} = call {ty} @llvm.amdgcn.wave.reduce.{operation}({ty} %{name}.{ty}, i32 0)
                     %p{at} = getelementptr i32, ptr addrspace(1) %out, i32 {at}
                     store {ty} %r{at}, ptr addrspace(1) %p{at}, align 4\n"
                );
                expected.extend([result as u32].into_iter().chain((ty == "i64").then_some((result >> 32) as u32)));
            }
        }
    }
    body += "%real = uitofp i32 %id to float\n";
    for (operation, result) in [("fadd", 15.0_f32), ("fsub", -15.0), ("fmin", 1.0), ("fmax", 5.0)] {
        let at = expected.len();
        body += &format!(
            "%r{at} = call float @llvm.amdgcn.wave.reduce.{operation}(float %real, i32 0)
             %p{at} = getelementptr i32, ptr addrspace(1) %out, i32 {at}
             store float %r{at}, ptr addrspace(1) %p{at}\n"
        );
        expected.push(result.to_bits());
    }
    assert_computes(&in_some_lanes(&body), 8, UNIFORM as u32, &expected);
}

/// Lane `n` goes round `n` times. In its last round the lanes below it are inactive, and each counts as `%u`.
#[test]
fn whole_wave_code_reads_inactive_lanes_and_spares_the_values_of_those_that_left() {
    let body = "
        br label %round
      round:
        %count = phi i32 [1, %some], [%next, %round]
        %own = zext i32 %id to i64
        %other = zext i32 %u to i64
        %all = call i64 @llvm.amdgcn.set.inactive(i64 %own, i64 %other)
        %left = call i64 @llvm.amdgcn.update.dpp(i64 0, i64 %all, i32 u0x111, i32 15, i32 15, i1 false)
        %right = call i64 @llvm.amdgcn.update.dpp(i64 0, i64 %all, i32 u0x101, i32 15, i32 15, i1 false)
        %sum = add i64 %left, %right
        %wide = call i64 @llvm.amdgcn.strict.wwm(i64 %sum)
        %next = add i32 %count, 1
        %is_done = icmp eq i32 %count, %id
        br i1 %is_done, label %done, label %round
      done:
        %result = trunc i64 %wide to i32
        %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
        store i32 %result, ptr addrspace(1) %place";
    assert_computes(&in_some_lanes(body), 8, 100, &[0, 102, 103, 104, 105, 200, 0, 0]);
}

#[test]
fn each_lane_indexes_registers_by_its_own_number() {
    let elements: Vec<String> = (0..16).map(|n| format!("i32 {}", 10 * n)).collect();
    let body = format!(
        "%table = insertelement <16 x i32> <{}>, i32 7, i32 %u
         %scalar = extractelement <16 x i32> %table, i32 %u
         %own = insertelement <16 x i32> %table, i32 %id, i32 %id
         %opposite = sub i32 6, %id
         %element = extractelement <16 x i32> %own, i32 %opposite
         %sum = add i32 %element, %scalar
         %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
         store i32 %sum, ptr addrspace(1) %place",
        elements.join(", ")
    );
    assert_computes(&in_some_lanes(&body), 8, 2, &[0, 57, 47, 10, 14, 17, 0, 0]);
}

#[test]
fn a_trap_that_no_lane_reaches_does_nothing_and_one_that_is_ignored_halts() {
    let code = in_some_lanes(
        "store i32 %u, ptr addrspace(1) %out
         %is_chosen = icmp eq i32 %id, %u
         br i1 %is_chosen, label %fail, label %end
       fail:
         call void @llvm.trap()",
    );
    assert_computes(&code, 8, 7, &[7]);
    ["S_TRAP 2", "S_SENDMSG 1", "S_SETHALT 5"]
        .iter()
        .for_each(|part| assert_contains(&lowered("gfx1100", &code), part));
}

#[test]
fn what_only_shaders_have_is_refused_by_name() {
    let code = TRIPLE.to_owned() + &in_some_lanes("call void @llvm.amdgcn.kill(i1 false)");
    let ran = wavesel(&["-mcpu=gfx1100", "-stop-after=expand-pseudos"], &code);
    assert_eq!(ran.status, Some(1));
    assert_contains(&ran.err, "`SI_KILL_I1_PSEUDO` is for graphics shaders");
}
