//! How time and memory grow when a function of an extreme shape grows tenfold: to a million instructions for
//! selection, and to 100,000 from LLVM IR to a code object.
//!
//! Each size runs in a process of its own, whose peak memory Linux reports. `scale SHAPE SIZE`, with the shape by its
//! number, is one such run, for a profiler.

#[path = "../inputs/generated.rs"]
mod generated;
mod shapes;

use std::error::Error;
use std::process::Command;
use std::time::Instant;

use generated::KERNELS;
use shapes::SHAPES;
use wavesel::{FileType, Options, Selector};

/// The number after those of the shapes stands for `explain` on the chain, which is run at a tenth of the size.
const EXPLAIN: usize = SHAPES.len();
/// The kernels follow, also at a tenth of the size.
const FIRST_KERNEL: usize = EXPLAIN + 1;

struct Cost {
    seconds: f64,
    kibibytes: f64,
}

fn work(selector: &Selector, shape: usize, text: &str) -> Result<(), Box<dyn Error>> {
    if shape == EXPLAIN {
        for function in selector.explain("shape", text, None)? {
            let registers = function.stages[0].lines.iter().flat_map(|line| &line.defines);
            registers.for_each(|register| drop(std::hint::black_box(function.why_divergent_briefly(register))));
        }
        return Ok(());
    }
    if shape >= FIRST_KERNEL {
        selector.compile("shape", text, FileType::Loadable)?;
        return Ok(());
    }
    let output = selector.process("shape", text)?;
    output.remarks.first().map_or(Ok(()), |failure| Err(failure.to_string().into()))
}

/// Prints the cost of one run.
fn measure(shape: usize, size: usize) -> Result<(), Box<dyn Error>> {
    let (gpu, text) = match shape {
        ..EXPLAIN => ("gfx1030", (SHAPES[shape].text)(size)),
        EXPLAIN => ("gfx1030", shapes::chain(size / 10)),
        _ => ("gfx1100", KERNELS.get(shape - FIRST_KERNEL).ok_or("no such shape")?.module(size / 10)),
    };
    let selector = Selector::new(&Options::for_gpu(gpu))?;
    let start = Instant::now();
    work(&selector, shape, &text)?;
    let seconds = start.elapsed().as_secs_f64();
    let status = std::fs::read_to_string("/proc/self/status")?;
    let peak = status.split("VmHWM:").nth(1).and_then(|rest| rest.split_whitespace().next());
    println!("{seconds} {}", peak.ok_or("no peak memory")?);
    Ok(())
}

fn best_of_three(shape: usize, size: usize) -> Result<Cost, Box<dyn Error>> {
    let mut best = Cost { seconds: f64::MAX, kibibytes: f64::MAX };
    for _ in 0..3 {
        let output = Command::new(std::env::current_exe()?).args([shape.to_string(), size.to_string()]).output()?;
        let text = String::from_utf8(output.stdout)?;
        let (seconds, kibibytes) =
            text.trim().split_once(' ').ok_or_else(|| String::from_utf8_lossy(&output.stderr).into_owned())?;
        best = Cost { seconds: best.seconds.min(seconds.parse()?), kibibytes: best.kibibytes.min(kibibytes.parse()?) };
    }
    Ok(best)
}

fn main() -> Result<(), Box<dyn Error>> {
    if let [shape, size] = std::env::args().filter_map(|argument| argument.parse().ok()).collect::<Vec<usize>>()[..] {
        return measure(shape, size);
    }
    let names = SHAPES.iter().map(|shape| shape.name).chain(["explaining a chain"]);
    for (index, name) in names.chain(KERNELS.iter().map(|kernel| kernel.name)).enumerate() {
        let (small, large) = (best_of_three(index, 100_000)?, best_of_three(index, 1_000_000)?);
        println!(
            "{name:22} time {:4.1}x ({:.2} s), memory {:4.1}x ({:.0} MiB)",
            large.seconds / small.seconds,
            large.seconds,
            large.kibibytes / small.kibibytes,
            large.kibibytes / 1024.0
        );
    }
    Ok(())
}
