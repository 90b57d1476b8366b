//! Builds a kernel, and prints its instructions: `cargo run --example builder -- softmax gfx1100`.
//!
//! The kernels are `softmax`, `search`, `wmma` (gfx11 and gfx12) and `mfma` (gfx908 to gfx950).

mod matmul;
mod search;
mod softmax;

use std::error::Error;

use wavesel::{MatrixShape, Options, Selector};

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
    let selection = selector.select(&kernel)?;
    selection.remarks.iter().for_each(|remark| eprintln!("{remark}"));
    print!("{}", selector.print(&selection.function)?);
    Ok(())
}
