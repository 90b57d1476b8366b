//! How time and memory grow when a function of an extreme shape grows tenfold, to a million instructions.
//!
//! Each size runs in a process of its own, whose peak memory Linux reports.

use std::error::Error;
use std::process::Command;
use std::time::Instant;

use wavesel::{Options, Output, Selector};

/// Gives a file of about this many instructions.
type Shape = fn(usize) -> String;

const SHAPES: [(&str, Shape); 6] = [
    ("a dependent chain", |size| {
        function(
            "f",
            &lines(size, |n| format!("%{}:_(s32) = G_{} %{}, %0\n", n + 2, ["ADD", "XOR", "MUL"][n % 3], n + 1)),
            size + 1,
        )
    }),
    ("one value, many uses", |size| {
        function("f", &lines(size, |_| "G_STORE %0, %p :: (store (s32), addrspace 3)\n".to_owned()), 0)
    }),
    ("diamonds", |size| function("f", &lines(size / 7, diamond), size / 7 * 5 + 1)),
    ("nested loops", nested_loops),
    ("a wide phi", wide_phi),
    ("small functions", |size| {
        lines(size / 10, |n| {
            function(&format!("f{n}"), &lines(4, |n| format!("%{}:_(s32) = G_MUL %{}, %0\n", n + 2, n + 1)), 5)
        })
    }),
];

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

/// `%0` is divergent, `%1` is uniform, and `%p` is a pointer.
fn function(name: &str, code: &str, result: usize) -> String {
    let start: &str = "bb.0:\n%0:_(s32) = COPY $vgpr0\n%1:_(s32) = COPY $sgpr4\n%p:_(p3) = COPY $vgpr1\n";
    let body: String = format!("{start}{code}$vgpr0 = COPY %{result}\nSI_RETURN implicit $vgpr0\n");
    format!("---\nname: {name}\nbody: |\n{}...\n", body.lines().flat_map(|line| ["  ", line, "\n"]).collect::<String>())
}

fn diamond(index: usize) -> String {
    let ([old, test, flag, mask, sum, new], [head, arm, join]): ([usize; 6], [usize; 3]) =
        (std::array::from_fn(|at| 5 * index + 1 + at), std::array::from_fn(|at| 2 * index + at));
    format!(
        "%{test}:_(s1) = G_ICMP intpred(ult), %{old}(s32), %0\n\
         %{flag}:_(s1), %{mask}:_(s32) = G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.if), %{test}\n\
         G_BRCOND %{flag}, %bb.{arm}\nG_BR %bb.{join}\nbb.{arm}:\n%{sum}:_(s32) = G_ADD %{old}, %1\n\
         bb.{join}:\n%{new}:_(s32) = G_PHI %{old}, %bb.{head}, %{sum}, %bb.{arm}\n\
         G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.end.cf), %{mask}\n"
    )
}

fn nested_loops(size: usize) -> String {
    let depth: usize = size / 4;
    let latch = |level: usize| -> usize { 2 * depth - level };
    let headers: String = lines(depth, |level| {
        format!(
            "bb.{}:\n%{}:_(s32) = G_PHI %1, %bb.{level}, %{}, %bb.{}\n",
            level + 1,
            3 * level + 2,
            3 * level + 3,
            latch(level)
        )
    });
    let latches: String = lines(depth, |done| {
        let (level, [count, next, test]): (usize, [usize; 3]) =
            (depth - 1 - done, std::array::from_fn(|at| 3 * (depth - 1 - done) + 2 + at));
        format!(
            "bb.{}:\n%{next}:_(s32) = G_ADD %{count}, %1\n%{test}:_(s1) = G_ICMP intpred(ult), %{next}(s32), %1\nG_BRCOND %{test}, %bb.{}\n",
            latch(level),
            level + 1
        )
    });
    function("f", &format!("{headers}{latches}bb.{}:\n", 2 * depth + 1), 3)
}

fn wide_phi(size: usize) -> String {
    let (count, result): (usize, usize) = (size / 3, size / 3 * 2 + 2);
    let tests: String = lines(count, |n| {
        format!(
            "%{0}:_(s32) = G_CONSTANT i32 {n}\n%{1}:_(s1) = G_ICMP intpred(eq), %1(s32), %{0}\nG_BRCOND %{1}, %bb.{2}\nbb.{3}:\n",
            2 * n + 2,
            2 * n + 3,
            count + 1,
            n + 1
        )
    });
    let inputs: String = lines(count, |n| format!(", %{}, %bb.{n}", 2 * n + 2));
    function("f", &format!("{tests}bb.{}:\n%{result}:_(s32) = G_PHI %1, %bb.{count}{inputs}\n", count + 1), result)
}

/// Prints the seconds and the peak KiB of one run.
fn measure(shape: Shape, size: usize) -> Result<(), Box<dyn Error>> {
    let (selector, text): (Selector, String) = (Selector::new(&Options::for_gpu("gfx1030"))?, shape(size));
    let start: Instant = Instant::now();
    let output: Output = selector.process("shape", &text)?;
    let (seconds, status): (f64, String) =
        (start.elapsed().as_secs_f64(), std::fs::read_to_string("/proc/self/status")?);
    output.remarks.first().map_or(Ok(()), |failure| Err(failure.to_string()))?;
    println!(
        "{seconds} {}",
        status.split("VmHWM:").nth(1).and_then(|rest| rest.split_whitespace().next()).ok_or("no peak memory")?
    );
    Ok(())
}

/// The best of three runs.
fn run(shape: usize, size: usize) -> Result<[f64; 2], Box<dyn Error>> {
    (0..3).try_fold([f64::MAX; 2], |best, _| {
        let output: std::process::Output =
            Command::new(std::env::current_exe()?).args([shape, size].map(|number| number.to_string())).output()?;
        let text: String = String::from_utf8(output.stdout)?;
        let (seconds, memory): (&str, &str) =
            text.trim().split_once(' ').ok_or_else(|| String::from_utf8_lossy(&output.stderr).into_owned())?;
        Ok([best[0].min(seconds.parse()?), best[1].min(memory.parse()?)])
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    if let [shape, size] = std::env::args().filter_map(|argument| argument.parse().ok()).collect::<Vec<usize>>()[..] {
        return measure(SHAPES[shape].1, size);
    }
    for (index, (name, _)) in SHAPES.iter().enumerate() {
        let ([small_time, small_memory], [time, memory]): ([f64; 2], [f64; 2]) =
            (run(index, 100_000)?, run(index, 1_000_000)?);
        println!(
            "{name:22} time {:4.1}x ({time:.2} s), memory {:4.1}x ({:.0} MiB)",
            time / small_time,
            memory / small_memory,
            memory / 1024.0
        );
    }
    Ok(())
}
