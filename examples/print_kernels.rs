//! Prints one of the example kernels as generic MIR: `cargo run --example print_kernels -- saxpy gfx1100`.

mod kernels;

use std::error::Error;

use wavesel::{Function, Options, Selector};

fn main() -> Result<(), Box<dyn Error>> {
    let argument =
        |index: usize, usual: &str| -> String { std::env::args().nth(index).unwrap_or_else(|| usual.to_owned()) };
    let mut options: Options = Options::for_gpu(argument(2, "gfx1100"));
    options.simplify = true;
    let selector: Selector = Selector::new(&options)?;
    let all: Vec<Function> = kernels::ALL.iter().map(|build| build(&selector)).collect::<Result<_, _>>()?;
    let kernel: &Function =
        all.iter().find(|kernel| kernel.name() == argument(1, "saxpy")).ok_or("there is no such kernel")?;
    print!("{}", selector.print(kernel)?);
    Ok(())
}
