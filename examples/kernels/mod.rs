//! Five kernels, written with the builder. `tests/kernels.rs` compares each with plain Rust.

use wavesel::{Axis, Builder, Error, Function, Predicate, Selector, Ty, Value};

/// The work-items in a group of the one-dimensional kernels: more than one wave.
pub const GROUP: u32 = 128;
/// The side of a tile of the matrix product.
pub const TILE: u32 = 8;

fn word(b: &mut Builder<'_>, value: u32) -> Value {
    b.int(Ty::S32, value.into())
}

/// `a * scale + c`
fn scaled(b: &mut Builder<'_>, a: Value, scale: Value, c: Value) -> Value {
    let product: Value = b.mul(a, scale);
    b.add(product, c)
}

fn global_id(b: &mut Builder<'_>, axis: Axis, group_size: u32) -> Value {
    let (group, size, item): (Value, Value, Value) = (b.work_group_id(axis), word(b, group_size), b.work_item_id(axis));
    scaled(b, group, size, item)
}

fn get(b: &mut Builder<'_>, array: Value, index: Value) -> Value {
    let address: Value = b.element(array, index, Ty::S32);
    b.load(Ty::S32, address)
}

fn put(b: &mut Builder<'_>, array: Value, index: Value, value: Value) {
    let address: Value = b.element(array, index, Ty::S32);
    b.store(value, address);
}

fn when_below<'a>(b: &mut Builder<'a>, index: Value, limit: Value, body: impl FnOnce(&mut Builder<'a>)) {
    let is_inside: Value = b.compare(Predicate::ULT, index, limit);
    b.when(is_inside, &[], |b| {
        body(b);
        Vec::new()
    });
}

/// `y[i] += a * x[i]` for `i < n`. The arguments are `a`, `x`, `y` and `n`.
pub fn saxpy(selector: &Selector) -> Result<Function, Error> {
    let mut b: Builder<'_> = selector.kernel("saxpy");
    let [a, x, y, n]: [Value; 4] = [Ty::S32, Ty::GLOBAL_POINTER, Ty::GLOBAL_POINTER, Ty::S32].map(|ty| b.argument(ty));
    let index: Value = global_id(&mut b, Axis::X, GROUP);
    when_below(&mut b, index, n, |b| {
        let (factor, addend): (Value, Value) = (get(b, x, index), get(b, y, index));
        let sum: Value = b.instruction("G_FMA", &[Ty::S32], &[a.into(), factor.into(), addend.into()])[0];
        put(b, y, index, sum);
    });
    b.finish()
}

/// Sums each group's integers by halving in LDS. The arguments are the integers and the sums.
pub fn reduction(selector: &Selector) -> Result<Function, Error> {
    let mut b: Builder<'_> = selector.kernel("reduction");
    let [input, sums]: [Value; 2] = [Ty::GLOBAL_POINTER; 2].map(|ty| b.argument(ty));
    let (partial, item, index): (Value, Value, Value) =
        (b.shared(GROUP * 4), b.work_item_id(Axis::X), global_id(&mut b, Axis::X, GROUP));
    let [zero, one, half]: [Value; 3] = [0, 1, GROUP / 2].map(|value| word(&mut b, value));
    let own: Value = get(&mut b, input, index);
    put(&mut b, partial, item, own);
    b.repeat_until(&[half], |b, variables| {
        b.barrier();
        when_below(b, item, variables[0], |b| {
            let partner: Value = b.add(item, variables[0]);
            let (low, high): (Value, Value) = (get(b, partial, item), get(b, partial, partner));
            let sum: Value = b.add(low, high);
            put(b, partial, item, sum);
        });
        let next: Value = b.lshr(variables[0], one);
        (b.compare(Predicate::EQ, next, zero), vec![next])
    });
    when_below(&mut b, item, one, |b| {
        let (total, group): (Value, Value) = (get(b, partial, zero), b.work_group_id(Axis::X));
        put(b, sums, group, total);
    });
    b.finish()
}

/// `c = a * b` for square float matrices, a tile at a time. The arguments are those three and the tiles along a side.
pub fn matrix_product(selector: &Selector) -> Result<Function, Error> {
    let mut b: Builder<'_> = selector.kernel("matrix_product");
    let [left, right, out, tiles]: [Value; 4] =
        [Ty::GLOBAL_POINTER, Ty::GLOBAL_POINTER, Ty::GLOBAL_POINTER, Ty::S32].map(|ty| b.argument(ty));
    let [left_tile, right_tile]: [Value; 2] = [(); 2].map(|()| b.shared(TILE * TILE * 4));
    let [x, y]: [Value; 2] = [Axis::X, Axis::Y].map(|axis| b.work_item_id(axis));
    let [column, row]: [Value; 2] = [Axis::X, Axis::Y].map(|axis| global_id(&mut b, axis, TILE));
    let (side, zero): (Value, Value) = (word(&mut b, TILE), b.float(Ty::S32, 0.0));
    let (size, cell): (Value, Value) = (b.mul(tiles, side), scaled(&mut b, y, side, x));
    let sum: Vec<Value> = b.for_each(tiles, &[zero], |b, tile, sum| {
        let (across, down): (Value, Value) = (scaled(b, tile, side, x), scaled(b, tile, side, y));
        for (matrix, tile, row, column) in [(left, left_tile, row, across), (right, right_tile, down, column)] {
            let index: Value = scaled(b, row, size, column);
            let element: Value = get(b, matrix, index);
            put(b, tile, cell, element);
        }
        b.barrier();
        let sum: Vec<Value> = b.for_each(side, sum, |b, step, sum| {
            let (in_left, in_right): (Value, Value) = (scaled(b, y, side, step), scaled(b, step, side, x));
            let factors: [Value; 2] = [get(b, left_tile, in_left), get(b, right_tile, in_right)];
            b.instruction("G_FMA", &[Ty::S32], &[factors[0].into(), factors[1].into(), sum[0].into()])
        });
        b.barrier();
        sum
    });
    let index: Value = scaled(&mut b, row, size, column);
    put(&mut b, out, index, sum[0]);
    b.finish()
}

/// Counts bytes by their top four bits, first in LDS. The arguments are the bytes, their number, and 16 counters.
pub fn histogram(selector: &Selector) -> Result<Function, Error> {
    let mut b: Builder<'_> = selector.kernel("histogram");
    let [bytes, count, totals]: [Value; 3] = [Ty::GLOBAL_POINTER, Ty::S32, Ty::GLOBAL_POINTER].map(|ty| b.argument(ty));
    let (bins, item, index): (Value, Value, Value) =
        (b.shared(16 * 4), b.work_item_id(Axis::X), global_id(&mut b, Axis::X, GROUP));
    let [zero, one, four, sixteen]: [Value; 4] = [0, 1, 4, 16].map(|value| word(&mut b, value));
    when_below(&mut b, item, sixteen, |b| put(b, bins, item, zero));
    b.barrier();
    when_below(&mut b, index, count, |b| {
        let address: Value = b.element(bytes, index, Ty::S8);
        let byte: Value = b.load(Ty::S8, address);
        let bin: Value = b.lshr(byte, four);
        let counter: Value = b.element(bins, bin, Ty::S32);
        b.atomic_add(counter, one);
    });
    b.barrier();
    when_below(&mut b, item, sixteen, |b| {
        let (own, total): (Value, Value) = (get(b, bins, item), b.element(totals, item, Ty::S32));
        b.atomic_add(total, own);
    });
    b.finish()
}

/// Counts the Collatz steps from `i + 2` down to 1, so each lane has its own trip count. The argument gets the counts.
pub fn collatz(selector: &Selector) -> Result<Function, Error> {
    let mut b: Builder<'_> = selector.kernel("collatz");
    let (counts, index): (Value, Value) = (b.argument(Ty::GLOBAL_POINTER), global_id(&mut b, Axis::X, GROUP));
    let [zero, one, two, three]: [Value; 4] = [0, 1, 2, 3].map(|value| word(&mut b, value));
    let start: Value = b.add(index, two);
    let last: Vec<Value> = b.repeat_until(&[start, zero], |b, variables| {
        let is_odd: Value = b.resize(variables[0], Ty::S1);
        let next: Value = b.if_else(
            is_odd,
            &[Ty::S32],
            |b| vec![scaled(b, variables[0], three, one)],
            |b| vec![b.lshr(variables[0], one)],
        )[0];
        (b.compare(Predicate::EQ, next, one), vec![next, b.add(variables[1], one)])
    });
    put(&mut b, counts, index, last[1]);
    b.finish()
}

/// Builds a kernel for a selector's GPU.
pub type Kernel = fn(&Selector) -> Result<Function, Error>;

/// All five.
pub const ALL: [Kernel; 5] = [saxpy, reduction, matrix_product, histogram, collatz];
