//! The remarks that say why a kernel is slow.

use pretty_assertions::assert_eq;
use wavesel::FileType;

use crate::support::{assert_contains, selector_with};

/// The line and the message of each remark of this name, for a kernel whose body starts on line 3.
fn remarks(name: &str, body: &str) -> Vec<(u32, String)> {
    let text = format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, ptr addrspace(1) noalias %own, i32 %n) {{
  %id = call i32 @llvm.amdgcn.workitem.id.x()
{body}
  ret void
}}
declare void @opaque(ptr addrspace(5))"
    );
    let selector = selector_with("gfx1100", |options| options.remark_on_success = true);
    let remarks = selector.compile("k.ll", &text, FileType::Object).unwrap().remarks;
    remarks.into_iter().filter(|remark| remark.name == name).map(|remark| (remark.line, remark.message)).collect()
}

#[track_caller]
fn assert_one(remarks: &[(u32, String)], line: u32, part: &str) {
    assert_eq!(Vec::from_iter(remarks.iter().map(|remark| remark.0)), [line], "{remarks:?}");
    assert_contains(&remarks[0].1, part);
}

#[test]
fn an_array_in_scratch_has_its_reason() {
    let indexed = |length: u32, more: &str| {
        let body = format!(
            "%array = alloca [{length} x i32], addrspace(5)
             %to = getelementptr i32, ptr addrspace(5) %array, i32 %id
             store i32 %n, ptr addrspace(5) %to
             %from = getelementptr i32, ptr addrspace(5) %array, i32 %n
             %value = load i32, ptr addrspace(5) %from
             store i32 %value, ptr addrspace(1) %out
             {more}"
        );
        remarks("scratch", &body)
    };
    assert_eq!(indexed(8, ""), []);
    assert_one(&indexed(100, ""), 3, "400 bytes stays in scratch: its index is not a constant, and at most");
    assert_one(&indexed(8, "call void @opaque(ptr addrspace(5) %to)"), 3, "line 9 uses its address");
    assert_one(&indexed(8, "store volatile i32 0, ptr addrspace(5) %array"), 3, "line 9 uses its address");
    assert_one(&indexed(16, "store <8 x i32> zeroinitializer, ptr addrspace(5) %to"), 3, "too many of its elements");
}

#[test]
fn a_vector_load_has_its_reason() {
    let after = |first: &str, load: &str| {
        remarks("vector-load", &format!("{first}\n%value = load {load}\nstore i32 %value, ptr addrspace(1) %out"))
    };
    let store = "store i32 %id, ptr addrspace(1) %out";
    assert_eq!(after("", "i32, ptr addrspace(1) %in"), []);
    assert_eq!(after(store, "i32, ptr addrspace(1) %own"), []);
    assert_one(&after(store, "i32, ptr addrspace(1) %in"), 4, "a store may come before it");
    assert_one(&after("", "volatile i32, ptr addrspace(1) %in"), 4, "volatile");
    assert_one(&after("", "i32, ptr addrspace(1) %in, align 2"), 4, "aligned to less than 4");
    let by_lane = after("%at = getelementptr i32, ptr addrspace(1) %in, i32 %id", "i32, ptr addrspace(1) %at");
    assert_one(&by_lane, 4, "on line 2, whose value differs between lanes");
}

#[test]
fn a_divergent_branch_has_its_source() {
    let branch_on = |value: &str| {
        let body = format!(
            "%sum = add i32 {value}, 3
             %is_low = icmp ult i32 %sum, 7
             br i1 %is_low, label %then, label %end
             then: store i32 1, ptr addrspace(1) %out
             br label %end
             end:"
        );
        remarks("divergent-branch", &body)
    };
    assert_eq!(branch_on("%n"), []);
    assert_one(&branch_on("%id"), 4, "on line 2, whose value differs between lanes");
    let counting = "br label %loop
        loop: %count = phi i32 [0, %0], [%next, %loop]
        store volatile i32 %count, ptr addrspace(1) %out
        %next = add i32 %count, 1
        %again = icmp ult i32 %next, %id
        br i1 %again, label %loop, label %end
        end:";
    assert_one(&remarks("divergent-branch", counting), 4, "lanes leave this loop at different times");
}
