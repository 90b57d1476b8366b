//! The products of matrices: each element is where AMD's manuals put it.

use pretty_assertions::assert_eq;
use wavesel::{Axis, Dispatch, KernelArgument, Ty};

use crate::support::{Random, selector};

/// Where the elements of one instruction lie.
struct Layout {
    gpu: &'static str,
    intrinsic: &'static str,
    lanes: usize,
    side: usize,
    depth: usize,
    /// How many elements of a factor a lane has.
    per_lane: usize,
    /// The row of the sum that a lane has as one of its elements.
    row: fn(usize, usize) -> usize,
    /// For each factor, the numbers from 0 to 4.
    codes: [[u16; 5]; 2],
}

const HALVES: [[u16; 5]; 2] = [[0, 0x3c00, 0x4000, 0x4200, 0x4400]; 2];
const FP8_AND_BF8: [[u16; 5]; 2] = [[0, 0x38, 0x40, 0x44, 0x48], [0, 0x3c, 0x40, 0x42, 0x44]];
const FP8_AND_BF8_OF_GFX942: [[u16; 5]; 2] = [[0, 0x40, 0x48, 0x4c, 0x50], [0, 0x40, 0x44, 0x46, 0x48]];

fn multiplies(Layout { gpu, intrinsic, lanes, side, depth, per_lane, row, codes }: Layout) {
    let bytes = if codes == HALVES { 2 } else { 1 };
    let mut random = Random(1);
    let mut matrix = |columns: usize| -> Vec<Vec<usize>> {
        (0..side).map(|_| (0..columns).map(|_| random.below(5)).collect()).collect()
    };
    let (a, transposed_b, c) = (matrix(depth), matrix(depth), matrix(side));
    let factor = |matrix: &[Vec<usize>], codes: [u16; 5]| {
        let of_lane = |lane: usize| &matrix[lane % side][lane / side * per_lane % depth..][..per_lane];
        KernelArgument::Buffer(
            (0..lanes)
                .flat_map(of_lane)
                .flat_map(|number| codes[*number].to_le_bytes().into_iter().take(bytes))
                .collect(),
        )
    };
    let sums = side * side / lanes;
    let sum = |element: &dyn Fn(usize, usize) -> usize| {
        let places = (0..lanes).flat_map(|lane| (0..sums).map(move |index| (row(lane, index), lane % side)));
        KernelArgument::Buffer(places.flat_map(|(row, column)| (element(row, column) as f32).to_le_bytes()).collect())
    };
    let expected = sum(&|i, j| c[i][j] + (0..depth).map(|k| a[i][k] * transposed_b[j][k]).sum::<usize>());

    let selector = selector(gpu);
    let mut b = selector.kernel("product");
    let factor_ty = match bytes {
        2 => Ty::vector(per_lane as u32, Ty::S16),
        _ if intrinsic.contains("mfma") => Ty::S64,
        _ => Ty::vector(2, Ty::S32),
    };
    let sum_ty = Ty::vector(sums as u32, Ty::S32);
    let id = b.work_item_id(Axis::X);
    let places = [factor_ty, factor_ty, sum_ty].map(|ty| {
        let buffer = b.argument(Ty::GLOBAL_POINTER);
        (ty, b.element(buffer, id, ty))
    });
    let mut inputs = Vec::from(places.map(|(ty, place)| b.load(ty, place).into()));
    if intrinsic.contains("mfma") {
        inputs.extend([0; 3].map(wavesel::Input::Number));
    }
    let result = b.instruction(intrinsic, &[sum_ty], &inputs)[0];
    b.store(result, places[2].1);
    let generic = b.finish().unwrap();
    for kernel in [&selector.select(&generic).unwrap().function, &generic] {
        let mut arguments = [factor(&a, codes[0]), factor(&transposed_b, codes[1]), sum(&|i, j| c[i][j])];
        selector.simulate(kernel, &Dispatch::new([1; 3], [lanes as u32, 1, 1]), &mut arguments).unwrap();
        assert_eq!(arguments[2], expected, "{intrinsic} on {gpu}");
    }
}

#[test]
fn wmma() {
    let intrinsic = "llvm.amdgcn.wmma.f32.16x16x16.f16";
    let row = |lane, index| 2 * index + lane / 16;
    let gfx11 = Layout { gpu: "gfx1100", intrinsic, lanes: 32, side: 16, depth: 16, per_lane: 16, row, codes: HALVES };
    let gfx12 = Layout { gpu: "gfx1201", per_lane: 8, row: |lane, index| lane / 16 * 8 + index, ..gfx11 };
    multiplies(Layout { intrinsic: "llvm.amdgcn.wmma.f32.16x16x16.fp8.bf8", codes: FP8_AND_BF8, ..gfx12 });
    multiplies(gfx12);
    multiplies(gfx11);
}

#[test]
fn mfma() {
    let (intrinsic, row) = ("llvm.amdgcn.mfma.f32.16x16x16f16", |lane, index| lane / 16 * 4 + index);
    let small = Layout { gpu: "gfx942", intrinsic, lanes: 64, side: 16, depth: 16, per_lane: 4, row, codes: HALVES };
    for (gpu, codes) in [("gfx942", FP8_AND_BF8_OF_GFX942), ("gfx950", FP8_AND_BF8)] {
        let intrinsic = "llvm.amdgcn.mfma.f32.16x16x32.fp8.bf8";
        multiplies(Layout { gpu, intrinsic, depth: 32, per_lane: 8, codes, ..small });
    }
    let row = |lane, index| index / 4 * 8 + lane / 32 * 4 + index % 4;
    multiplies(Layout { intrinsic: "llvm.amdgcn.mfma.f32.32x32x8f16", side: 32, depth: 8, row, ..small });
    multiplies(small);
}
