//! From LLVM IR to a code object, within one process: the whole call, and each of its passes.

#[path = "inputs/generated.rs"]
mod generated;

use std::error::Error;
use std::time::Duration;

use criterion::{Criterion, Throughput};
use wavesel::{FileType, Options, Selector};

const GPU: &str = "gfx1100";
/// The instructions of each kernel, about as many as a JIT's have.
const SIZE: usize = 500;

fn main() -> Result<(), Box<dyn Error>> {
    let mut criterion = Criterion::default().configure_from_args();
    let selector = Selector::new(&Options::for_gpu(GPU))?;
    let compile = |module: &str| selector.compile("kernel", module, FileType::Loadable);
    let modules = generated::KERNELS.map(|kernel| kernel.module(SIZE));

    let saxpy = include_str!("../examples/saxpy.ll");
    compile(saxpy)?;
    criterion.bench_function("a new selector", |bencher| bencher.iter(|| Selector::new(&Options::for_gpu(GPU))));
    criterion.bench_function("saxpy", |bencher| bencher.iter(|| compile(saxpy)));
    let mut phases: Vec<&str> = Vec::new();
    for (kernel, module) in generated::KERNELS.iter().zip(&modules) {
        for (phase, _) in compile(module)?.times {
            if !phases.contains(&phase) {
                phases.push(phase);
            }
        }
        criterion.bench_function(kernel.name, |bencher| bencher.iter(|| compile(module)));
    }

    // Each sample needs the whole compile, of which a pass may be a thousandth. So the samples are few and short.
    let mut group = criterion.benchmark_group("per input instruction");
    group.throughput(Throughput::Elements((SIZE * modules.len()) as u64));
    group.sample_size(10).warm_up_time(Duration::from_millis(1)).measurement_time(Duration::from_millis(200));
    for phase in phases {
        let time_of_all = || -> Duration {
            let times = modules.iter().flat_map(|module| compile(module)).flat_map(|compiled| compiled.times);
            times.filter(|(name, _)| *name == phase).map(|(_, time)| time).sum()
        };
        group.bench_function(phase, |bencher| bencher.iter_custom(|runs| (0..runs).map(|_| time_of_all()).sum()));
    }
    group.finish();
    criterion.final_summary();
    Ok(())
}
