//! Kernels in LLVM IR, of any size. Small, they are what a JIT hands over; large, they are what hurts a back end.

use std::ops::Range;

pub struct Kernel {
    pub name: &'static str,
    /// Gives about this many instructions.
    body: fn(usize) -> String,
}

pub const KERNELS: [Kernel; 7] = [
    Kernel { name: "one long block", body: long_block },
    Kernel { name: "many live values", body: live_values },
    Kernel { name: "an unrolled product", body: unrolled_product },
    Kernel { name: "many branches", body: |size| diamonds(size, "%lane") },
    Kernel { name: "many uniform branches", body: |size| diamonds(size, "%count") },
    Kernel { name: "many loops", body: loops },
    Kernel { name: "many early exits", body: early_exits },
];

impl Kernel {
    /// A module with one kernel. Its body can use `%lane`, `%count`, `%scale`, and the lane's `%from` and `%to`.
    pub fn module(&self, size: usize) -> String {
        let body = (self.body)(size);
        format!(
            r#"target triple = "amdgcn-amd-amdhsa"
declare i32 @llvm.amdgcn.workitem.id.x()
declare float @llvm.fma.f32(float, float, float)
define amdgpu_kernel void @generated(ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %out, i32 %count, float %scale) #0 {{
entry:
%lane = call i32 @llvm.amdgcn.workitem.id.x()
%from = getelementptr float, ptr addrspace(1) %in, i32 %lane
%to = getelementptr float, ptr addrspace(1) %out, i32 %lane
{body}ret void
}}
attributes #0 = {{ "amdgpu-flat-work-group-size"="1,256" }}
"#
        )
    }
}

fn repeat(numbers: Range<usize>, part: impl Fn(usize) -> String) -> String {
    numbers.map(part).collect()
}

/// Reads a row of 64 floats, one for each lane.
fn load(result: &str, row: usize) -> String {
    format!(
        "{result}.at = getelementptr [64 x float], ptr addrspace(1) %from, i64 {row}\n\
         {result} = load float, ptr addrspace(1) {result}.at\n"
    )
}

fn store(value: &str, row: usize) -> String {
    format!(
        "{value}.to = getelementptr [64 x float], ptr addrspace(1) %to, i64 {row}\n\
         store float {value}, ptr addrspace(1) {value}.to\n"
    )
}

fn fma(result: &str, a: &str, b: &str, c: &str) -> String {
    format!("{result} = call float @llvm.fma.f32(float {a}, float {b}, float {c})\n")
}

/// The same few operations on row after row.
fn long_block(size: usize) -> String {
    repeat(0..size / 10, |n| {
        let arithmetic = format!(
            "%scaled{n} = fmul float %x{n}, %scale\n%shifted{n} = fadd float %scaled{n}, {n}.0\n\
             %is_low{n} = fcmp olt float %shifted{n}, %x{n}\n%low{n} = select i1 %is_low{n}, float %shifted{n}, float %x{n}\n\
             %square{n} = fmul float %low{n}, %low{n}\n%y{n} = fsub float %square{n}, %scaled{n}\n"
        );
        load(&format!("%x{n}"), n) + &arithmetic + &store(&format!("%y{n}"), n)
    })
}

/// Each value is needed for a sum, and again once that is known, so no order can shorten its life.
fn live_values(size: usize) -> String {
    let count = size / 6;
    let sums =
        repeat(0..count, |n| format!("{}%sum{} = fadd float %sum{n}, %x{n}\n", load(&format!("%x{n}"), n), n + 1));
    let shares =
        repeat(0..count, |n| format!("%y{n} = fmul float %x{n}, %sum{count}\n{}", store(&format!("%y{n}"), n)));
    format!("%sum0 = fmul float %scale, %scale\n{sums}{shares}")
}

/// A tile of 8 by 8 sums. All loads come first, as tinygrad writes them.
fn unrolled_product(size: usize) -> String {
    const SIDE: usize = 8;
    let depth = (size / (SIDE * SIDE + 4 * SIDE)).max(1);
    let loads = repeat(0..depth * SIDE, |n| load(&format!("%a{n}"), 2 * n) + &load(&format!("%b{n}"), 2 * n + 1));
    let products = repeat(0..depth * SIDE * SIDE, |n| {
        let (step, row, column) = (n / (SIDE * SIDE), n / SIDE % SIDE, n % SIDE);
        let sum = n.checked_sub(SIDE * SIDE).map_or("%scale".to_owned(), |earlier| format!("%sum{earlier}"));
        fma(&format!("%sum{n}"), &format!("%a{}", step * SIDE + row), &format!("%b{}", step * SIDE + column), &sum)
    });
    loads + &products + &repeat(0..SIDE * SIDE, |n| store(&format!("%sum{}", (depth - 1) * SIDE * SIDE + n), n))
}

/// One `if` with an `else` after another, each on a test of `value`.
fn diamonds(size: usize, value: &str) -> String {
    let count = size / 11;
    let diamond = |n: usize| {
        let then =
            load(&format!("%x{n}"), n) + &fma(&format!("%sum{n}"), &format!("%x{n}"), "%scale", &format!("%v{n}"));
        let otherwise = format!("%half{n} = fmul float %v{n}, 0.5\n{}", store(&format!("%half{n}"), n));
        format!(
            "%test{n} = icmp ult i32 {value}, {}\nbr i1 %test{n}, label %then{n}, label %else{n}\n\
             then{n}:\n{then}br label %join{n}\nelse{n}:\n{otherwise}br label %join{n}\n\
             join{n}:\n%v{} = phi float [%sum{n}, %then{n}], [%half{n}, %else{n}]\n",
            n + 1,
            n + 1
        )
    };
    load("%v0", 0) + &repeat(0..count, diamond) + &store(&format!("%v{count}"), 0)
}

/// One loop after another, which the lanes leave at different times.
fn loops(size: usize) -> String {
    let count = size / 10;
    let one = |n: usize| {
        let next = n + 1;
        format!(
            "before{n}:\nbr label %loop{n}\nloop{n}:\n\
             %i{n} = phi i32 [%lane, %before{n}], [%step{n}, %loop{n}]\n\
             %sum{n} = phi float [%v{n}, %before{n}], [%v{next}, %loop{n}]\n\
             %at{n} = getelementptr float, ptr addrspace(1) %in, i32 %i{n}\n%x{n} = load float, ptr addrspace(1) %at{n}\n\
             %v{next} = fadd float %sum{n}, %x{n}\n%step{n} = add i32 %i{n}, {next}\n\
             %again{n} = icmp ult i32 %step{n}, %count\nbr i1 %again{n}, label %loop{n}, label %before{next}\n"
        )
    };
    format!(
        "{}br label %before0\n{}before{count}:\n{}",
        load("%v0", 0),
        repeat(0..count, one),
        store(&format!("%v{count}"), 0)
    )
}

/// An unrolled search. Each lane leaves with the first element that passes its test.
fn early_exits(size: usize) -> String {
    let count = size / 5;
    let step = |n: usize| {
        let test =
            format!("%found{n} = fcmp oeq float %x{n}, %scale\nbr i1 %found{n}, label %done, label %step{}\n", n + 1);
        format!("step{n}:\n{}{test}", load(&format!("%x{n}"), n))
    };
    let inputs = repeat(0..count, |n| format!("[{n}.0, %step{n}], "));
    let join = format!("step{count}:\nbr label %done\ndone:\n%index = phi float {inputs}[-1.0, %step{count}]\n");
    "br label %step0\n".to_owned() + &repeat(0..count, step) + &join + &store("%index", 0)
}
