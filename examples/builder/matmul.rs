//! A product of square f16 matrices, through LDS, with WMMA or MFMA.

use wavesel::{Axis, Error, Function, MatrixShape, Selector, Ty};

/// `c = a * b`, with floats in `c`. The arguments are those three, by rows, and their side, a multiple of 16.
///
/// A group is one wave, and takes a tile of 16 by 16. `shape` is the GPU's `F32_16X16X16_F16`.
pub fn matmul(selector: &Selector, shape: MatrixShape) -> Result<Function, Error> {
    let mut b = selector.kernel("matmul");
    let (lanes, types) = (b.wave_size(), b.matrix_types(shape));
    b.set_group_size([lanes, 1, 1]);
    let [left, right, out] = [Ty::GLOBAL_POINTER; 3].map(|ty| b.argument(ty));
    let side = b.argument(Ty::S32);
    let [left_rows, right_columns] = [Ty::S16; 2].map(|ty| b.shared_array(ty, 16 * 16));

    let (lane, across, down) = (b.work_item_id(Axis::X), b.work_group_id(Axis::X), b.work_group_id(Axis::Y));
    let (x, part, parts) = (b.urem_imm(lane, 16), b.udiv_imm(lane, 16), i64::from(lanes / 16));
    let (zero, sixteen, zeros) = (b.int(Ty::S32, 0), b.int(Ty::S32, 16), b.float(types.sum, 0.0));
    let (top, column) = (b.mul(down, sixteen), b.mul_add(across, sixteen, x));

    // Each 16 lanes hold their own stretch of a factor's lines, or on gfx11 the whole lines.
    let skipped = b.mul_imm(part, (types.factor.lanes() % 16).into());
    let fragment = b.mul_add(x, sixteen, skipped);
    let sum = b.variable(zeros);
    b.for_range(zero..side, sixteen, |b, depth| {
        for first in (0..16).step_by(parts as usize) {
            let y = b.add_imm(part, first);
            let (row, inner_x, inner_y) = (b.add(top, y), b.add(depth, x), b.add(depth, y));
            let from = [b.mul_add(row, side, inner_x), b.mul_add(inner_y, side, column)];
            let to = [b.mul_add(y, sixteen, x), b.mul_add(x, sixteen, y)];
            let halves = [b.load_element(Ty::S16, left, from[0]), b.load_element(Ty::S16, right, from[1])];
            b.store_element(halves[0], left_rows, to[0]);
            b.store_element(halves[1], right_columns, to[1]);
        }
        b.barrier();
        let [rows, columns] = [left_rows, right_columns].map(|tile| {
            let address = b.element(tile, fragment, Ty::S16);
            b.load_with(types.factor, address, wavesel::AccessOptions::new().align(8))
        });
        let so_far = b.get(sum);
        let next = b.matrix_product(shape, rows, columns, so_far);
        b.set(sum, next);
        b.barrier();
    });

    // Each 16 lanes hold a run of the sum's rows, or on gfx11 every other row.
    let (sum, count) = (b.get(sum), types.sum.lanes());
    let (part_step, element_step) = if types.factor.lanes() == 16 { (1, parts) } else { (count.into(), 1) };
    let offset = b.mul_imm(part, part_step);
    let first_row = b.add(top, offset);
    for element in 0..count {
        let row = b.add_imm(first_row, i64::from(element) * element_step);
        let (value, index) = (b.extract(sum, element), b.mul_add(row, side, column));
        b.store_element(value, out, index);
    }
    b.finish()
}
