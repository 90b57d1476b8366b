//! The softmax of each row of a matrix, with wave reductions.

use wavesel::{ArgumentOptions, Axis, Error, Function, Reduction, Selector, Ty};

/// The arguments are the input, the output, and the number of columns. A group is one wave, and takes one row.
pub fn softmax(selector: &Selector) -> Result<Function, Error> {
    let mut b = selector.kernel("softmax");
    b.set_group_size([b.wave_size(), 1, 1]);
    let input = b.argument_with(Ty::GLOBAL_POINTER, ArgumentOptions::named("input").no_alias().read_only());
    let output = b.argument_with(Ty::GLOBAL_POINTER, ArgumentOptions::named("output").no_alias());
    let columns = b.argument(Ty::S32);

    let (row, lane, lanes) = (b.work_group_id(Axis::X), b.work_item_id(Axis::X), b.group_size(Axis::X));
    let start = b.mul(row, columns);
    let (input, output) = (b.element(input, start, Ty::S32), b.element(output, start, Ty::S32));

    let (lowest, zero) = (b.float(Ty::S32, f64::NEG_INFINITY), b.float(Ty::S32, 0.0));
    let own_peak = b.variable(lowest);
    b.for_range(lane..columns, lanes, |b, column| {
        let (x, so_far) = (b.load_element(Ty::S32, input, column), b.get(own_peak));
        let greater = b.fmax(so_far, x);
        b.set(own_peak, greater);
    });
    let own_peak = b.get(own_peak);
    let peak = b.wave_reduce(Reduction::FMax, own_peak);

    let own_total = b.variable(zero);
    b.for_range(lane..columns, lanes, |b, column| {
        let x = b.load_element(Ty::S32, input, column);
        let shifted = b.fsub(x, peak);
        let (weight, so_far) = (b.exp(shifted), b.get(own_total));
        b.store_element(weight, output, column);
        let sum = b.fadd(so_far, weight);
        b.set(own_total, sum);
    });
    let own_total = b.get(own_total);
    let total = b.wave_reduce(Reduction::FAdd, own_total);

    b.for_range(lane..columns, lanes, |b, column| {
        let weight = b.load_element(Ty::S32, output, column);
        let share = b.fdiv(weight, total);
        b.store_element(share, output, column);
    });
    b.finish()
}
