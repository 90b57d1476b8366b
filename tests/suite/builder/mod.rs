//! The builder: each part of it is run in the simulator, and compared with plain Rust.

mod control;
mod examples;
mod memory;
mod misuse;
mod modules;
mod random_calls;
mod values;

use wavesel::{Axis, Builder, Dispatch, Function, KernelArgument, Pass, Selector, Ty, Value};

use crate::support::selector_with;

const GPUS: [&str; 3] = ["gfx942", "gfx1030", "gfx1201"];
/// More than one wave.
const LANES: u32 = 80;

fn buffer(words: impl IntoIterator<Item = u32>) -> KernelArgument {
    KernelArgument::Buffer(words.into_iter().flat_map(u32::to_le_bytes).collect())
}

fn scalar(word: u32) -> KernelArgument {
    KernelArgument::Scalar(word.to_le_bytes().into())
}

fn words_of(argument: &KernelArgument) -> Vec<u32> {
    let KernelArgument::Buffer(bytes) = argument else { panic!("{argument:?} is no buffer") };
    bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect()
}

fn selected(selector: &Selector, function: &Function) -> Function {
    let selection = selector.select(function).unwrap();
    assert!(selection.remarks.is_empty(), "{}", selection.remarks[0]);
    selection.function
}

/// A selector that goes on to the final code.
fn selector(gpu: &str) -> Selector {
    selector_with(gpu, |options| options.passes = Pass::all().collect())
}

/// Runs the selector's passes on the functions, and simulates the last.
fn run(selector: &Selector, functions: &[Function], dispatch: Dispatch, arguments: &mut [KernelArgument]) {
    let functions: Vec<Function> = functions.iter().map(|function| selected(selector, function)).collect();
    selector.simulate_with_callees(functions.last().unwrap(), &functions, &dispatch, arguments).unwrap();
}

fn one_group() -> Dispatch {
    Dispatch::new([1; 3], [LANES, 1, 1])
}

/// The word that each lane computes from its id.
fn results_on(selector: &Selector, compute: impl Fn(&mut Builder<'_>, Value) -> Value) -> Vec<u32> {
    let mut b = selector.kernel("k");
    let (out, id) = (b.argument(Ty::GLOBAL_POINTER), b.work_item_id(Axis::X));
    let result = compute(&mut b, id);
    b.store_element(result, out, id);
    let mut arguments = [buffer([0; LANES as usize])];
    run(selector, &[b.finish().unwrap()], one_group(), &mut arguments);
    words_of(&arguments[0])
}

#[track_caller]
fn assert_computes(compute: impl Fn(&mut Builder<'_>, Value) -> Value, expected: impl Fn(u32) -> u32) {
    for gpu in GPUS {
        assert_eq!(results_on(&selector(gpu), &compute), (0..LANES).map(&expected).collect::<Vec<_>>(), "on {gpu}");
    }
}
