//! The kernels of `examples/builder`.

#[path = "../../../examples/builder/matmul.rs"]
mod matmul;
#[path = "../../../examples/builder/search.rs"]
mod search;
#[path = "../../../examples/builder/softmax.rs"]
mod softmax;

use pretty_assertions::assert_eq;
use rustc_apfloat::Float;
use rustc_apfloat::ieee::Half;
use wavesel::{Dispatch, FileType, KernelArgument, MatrixShape};

use super::{GPUS, buffer, run, scalar, selector, words_of};
use crate::support::{Random, assert_contains, llvm_tool};

const PRODUCTS: [(&str, MatrixShape); 5] = [
    ("gfx1100", MatrixShape::WMMA_F32_16X16X16_F16),
    ("gfx1100:+wavefrontsize64", MatrixShape::WMMA_F32_16X16X16_F16),
    ("gfx1201", MatrixShape::WMMA_F32_16X16X16_F16),
    ("gfx90a", MatrixShape::MFMA_F32_16X16X16_F16),
    ("gfx942", MatrixShape::MFMA_F32_16X16X16_F16),
];

#[test]
fn softmax() {
    let mut random = Random(1);
    for (gpu, columns) in GPUS.into_iter().zip([100, 7, 70]) {
        let input: Vec<f32> = (0..2 * columns).map(|_| random.below(2000) as f32 / 100.0 + 90.0).collect();
        let selector = selector(gpu);
        let dispatch = Dispatch::new([2, 1, 1], [selector.kernel("k").wave_size(), 1, 1]);
        let mut arguments =
            [buffer(input.iter().map(|x| x.to_bits())), buffer(vec![0; input.len()]), scalar(columns as u32)];
        run(&selector, &[softmax::softmax(&selector).unwrap()], dispatch, &mut arguments);
        for (row, found) in input.chunks(columns).zip(words_of(&arguments[1]).chunks(columns)) {
            let total: f64 = row.iter().map(|x| f64::from(*x).exp()).sum();
            for (x, found) in row.iter().zip(found) {
                let ratio = f64::from(f32::from_bits(*found)) / (f64::from(*x).exp() / total);
                assert!((ratio - 1.0).abs() < 1e-5, "on {gpu}, {x} is off by a factor of {ratio}");
            }
        }
    }
}

#[test]
fn matmul() {
    const SIDE: usize = 32;
    let mut random = Random(2);
    let [a, b] = [(); 2].map(|()| (0..SIDE * SIDE).map(|_| random.below(41) as i32 - 20).collect::<Vec<_>>());
    let halves = |matrix: &[i32]| {
        let half = |number: &i32| (Half::from_i128((*number).into()).value.to_bits() as u16).to_le_bytes();
        KernelArgument::Buffer(matrix.iter().flat_map(half).collect())
    };
    let element = |at: usize| (0..SIDE).map(|k| a[at / SIDE * SIDE + k] * b[k * SIDE + at % SIDE]).sum::<i32>() as f32;
    for (gpu, shape) in PRODUCTS {
        let selector = selector(gpu);
        let dispatch = Dispatch::new([2, 2, 1], [selector.kernel("k").wave_size(), 1, 1]);
        let mut arguments = [halves(&a), halves(&b), buffer([0; SIDE * SIDE]), scalar(SIDE as u32)];
        run(&selector, &[matmul::matmul(&selector, shape).unwrap()], dispatch, &mut arguments);
        let found: Vec<f32> = words_of(&arguments[2]).into_iter().map(f32::from_bits).collect();
        assert_eq!(found, (0..SIDE * SIDE).map(element).collect::<Vec<_>>(), "on {gpu}");
    }
}

#[test]
fn search() {
    let list: Vec<u32> = (1..12).map(|n| n * n).collect();
    let position = |key: u32| list.binary_search(&key).map_or(u32::MAX, |position| position as u32);
    for gpu in GPUS {
        let selector = selector(gpu);
        let mut arguments = [buffer(0..140), scalar(130), buffer(list.clone()), scalar(list.len() as u32)];
        run(&selector, &[search::search(&selector).unwrap()], Dispatch::new([2, 1, 1], [96, 1, 1]), &mut arguments);
        assert_eq!(words_of(&arguments[0]), (0..130).map(position).chain(130..140).collect::<Vec<_>>(), "on {gpu}");
    }
}

#[test]
fn each_compiles_to_an_object_that_llvm_reads() {
    for (gpu, shape) in PRODUCTS {
        let selector = selector(gpu);
        let kernels = [softmax::softmax(&selector), matmul::matmul(&selector, shape), search::search(&selector)];
        let kernels = kernels.into_iter().map(|kernel| vec![kernel.unwrap()]);
        for functions in kernels.chain([super::modules::sample(&selector).functions().to_vec()]) {
            let compiled = selector.compile_functions(&functions, FileType::Loadable).unwrap();
            let name = functions.last().unwrap().name();
            assert_eq!(compiled.kernels.iter().map(|kernel| kernel.name.as_str()).collect::<Vec<_>>(), [name]);
            let Some(mut readelf) = llvm_tool("llvm-readelf") else { continue };
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, &compiled.bytes).unwrap();
            let ran = crate::support::run(readelf.args(["--all"]).arg(file.path()), "");
            assert_eq!((ran.status, ran.err.as_str()), (Some(0), ""), "{name} on {gpu}");
            assert_contains(&ran.out, &format!(".symbol:         {name}.kd"));
        }
    }
}
