//! The whole process of wavesel and of llc 22, side by side.
//!
//! First from LLVM IR to an object, on the shipped and the generated kernels, or on the files that are named:
//! `cargo bench --bench against_llc -- -mcpu=gfx942 kernels/*.ll`. That compares the code too. Then selection alone, on
//! the example kernels.

#[path = "inputs/generated.rs"]
mod generated;
mod inputs;

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

const WAVESEL: &str = env!("CARGO_BIN_EXE_wavesel");
const LLC: &str = "llc-22";
const RUNS: usize = 3;
/// The instructions of each generated kernel.
const SIZE: usize = 500;

/// The best of several runs.
fn time(program: &str, flags: &[&str], file: &Path) -> Result<Duration, Box<dyn Error>> {
    let mut best = Duration::MAX;
    for _ in 0..RUNS {
        let start = Instant::now();
        let status = Command::new(program).args(flags).arg("-o=/dev/null").arg(file).status();
        if !status.map_err(|error| format!("cannot run {program}: {error}"))?.success() {
            return Err(format!("{program} failed on {}", file.display()).into());
        }
        best = best.min(start.elapsed());
    }
    Ok(best)
}

fn report(name: &str, llc: Duration, ours: Duration) {
    println!("{name:32} llc {llc:8.1?}, wavesel {ours:8.1?} ({:.1}x)", llc.div_duration_f64(ours));
}

/// What one compiler has made of some files.
#[derive(Default)]
struct Totals {
    time: Duration,
    instructions: usize,
    /// The occupancies of the kernels, summed.
    waves: usize,
    scratch_bytes: usize,
}

impl Totals {
    fn add_code(&mut self, program: &str, flags: &[&str], file: &Path) -> Result<(), Box<dyn Error>> {
        let remarks = "-pass-remarks-analysis=kernel-resource-usage";
        let output = Command::new(program).args(flags).args(["-filetype=asm", remarks, "-o=-"]).arg(file).output()?;
        let (assembly, remarks) = (String::from_utf8(output.stdout)?, String::from_utf8(output.stderr)?);
        let is_instruction = |line: &&str| line.strip_prefix('\t').is_some_and(|it| it.starts_with(char::is_lowercase));
        let sum = |label: &str| -> usize {
            remarks.lines().filter_map(|line| line.split_once(label)?.1.parse::<usize>().ok()).sum()
        };
        self.instructions += assembly.lines().filter(is_instruction).count();
        self.waves += sum("Occupancy [waves/SIMD]: ");
        self.scratch_bytes += sum("ScratchSize [bytes/lane]: ");
        Ok(())
    }
}

/// Each module comes with its name.
fn compare_objects(gpu_flag: &str, modules: &[(String, String)], file: &Path) -> Result<(), Box<dyn Error>> {
    let target = ["-mtriple=amdgcn-amd-amdhsa", gpu_flag];
    let flags = [&target[..], &["-filetype=obj"]].concat();
    let (mut llc, mut ours) = (Totals::default(), Totals::default());
    for (name, module) in modules {
        std::fs::write(file, module)?;
        let times = [time(LLC, &flags, file)?, time(WAVESEL, &[&flags[..], &["-threads=1"]].concat(), file)?];
        report(name, times[0], times[1]);
        for ((totals, program), time) in [(&mut llc, LLC), (&mut ours, WAVESEL)].into_iter().zip(times) {
            totals.time += time;
            totals.add_code(program, &target, file)?;
        }
    }
    report("all objects", llc.time, ours.time);
    println!(
        "over llc's: instructions {:.3}, occupancy {:.3}, scratch {}/{}",
        ours.instructions as f64 / llc.instructions as f64,
        ours.waves as f64 / llc.waves as f64,
        ours.scratch_bytes,
        llc.scratch_bytes
    );
    Ok(())
}

fn compare_selection(file: &Path) -> Result<(), Box<dyn Error>> {
    let gpu_flag = format!("-mcpu={}", inputs::GPU);
    let flags = ["-x=mir", "-global-isel", "-start-before=legalizer", "-stop-after=instruction-select", &gpu_flag];
    for copies in [1, 400] {
        std::fs::write(file, inputs::kernel_file(copies)?)?;
        let llc = time(LLC, &flags, file)?;
        for threads in ["-threads=1", "-threads=2"] {
            let ours = time(WAVESEL, &[&flags[..], &[threads]].concat(), file)?;
            report(&format!("selecting {copies} copies, {threads}"), llc, ours);
        }
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let file = tempfile::NamedTempFile::new()?;
    let (flags, paths): (Vec<String>, Vec<String>) = std::env::args().skip(1).partition(|word| word.starts_with('-'));
    let gpu_flag = flags.iter().find(|flag| flag.starts_with("-mcpu=")).map_or("-mcpu=gfx1100", String::as_str);
    if !paths.is_empty() {
        let read = |path: String| std::fs::read_to_string(&path).map(|module| (path, module));
        let modules: Vec<(String, String)> = paths.into_iter().map(read).collect::<Result<_, _>>()?;
        return compare_objects(gpu_flag, &modules, file.path());
    }
    let mut modules = vec![("saxpy".to_owned(), include_str!("../examples/saxpy.ll").to_owned())];
    modules.extend(generated::KERNELS.iter().map(|kernel| (kernel.name.to_owned(), kernel.module(SIZE))));
    compare_objects(gpu_flag, &modules, file.path())?;
    compare_selection(file.path())
}
