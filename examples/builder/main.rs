//! Builds a kernel, and compiles it: `cargo run --example builder -- softmax gfx1100 softmax.hsaco`.
//!
//! The kernels are `softmax`, `search`, `wmma` (gfx11 and gfx12) and `mfma` (gfx908 to gfx950).
//! Without a file to write, it prints the assembly.

mod matmul;
mod search;
mod softmax;

use std::error::Error;
use std::io::Write;

use wavesel::{FileType, MatrixShape, Options, Selector};

fn main() -> Result<(), Box<dyn Error>> {
    let argument = |index: usize, usual: &str| std::env::args().nth(index).unwrap_or_else(|| usual.to_owned());
    let selector = Selector::new(&Options::for_gpu(argument(2, "gfx1100")))?;
    let kernel = match argument(1, "softmax").as_str() {
        "softmax" => softmax::softmax(&selector)?,
        "search" => search::search(&selector)?,
        "wmma" => matmul::matmul(&selector, MatrixShape::WMMA_F32_16X16X16_F16)?,
        "mfma" => matmul::matmul(&selector, MatrixShape::MFMA_F32_16X16X16_F16)?,
        other => return Err(format!("there is no kernel `{other}`").into()),
    };
    match std::env::args().nth(3) {
        Some(path) => std::fs::write(path, selector.compile_functions(&[kernel], FileType::Loadable)?.bytes)?,
        None => std::io::stdout().write_all(&selector.compile_functions(&[kernel], FileType::Assembly)?.bytes)?,
    }
    Ok(())
}
