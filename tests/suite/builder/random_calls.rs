//! Any sequence of calls gives an error or a function, and no panic. A call that is refused is left out, so that long
//! programs of odd shapes reach the passes.

use wavesel::{
    AccessOptions, AtomicOp, Axis, Block, Builder, Error, Function, MemoryOrder, Predicate, Reduction, Scope, Selector,
    Ty, Value, Variable,
};

use super::GPUS;
use crate::support::{Random, cases, selector_with};

#[rustfmt::skip]
const TYPES: [Ty; 16] = [
    Ty::S1, Ty::S8, Ty::S16, Ty::S32, Ty::S32, Ty::S64, Ty::scalar(0), Ty::scalar(24), Ty::scalar(128), Ty::GLOBAL_POINTER,
    Ty::FLAT_POINTER, Ty::LOCAL_POINTER, Ty::vector(2, Ty::S16), Ty::vector(3, Ty::S32), Ty::vector(4, Ty::S1),
    Ty::vector(2, Ty::GLOBAL_POINTER),
];

struct State {
    values: Vec<Value>,
    variables: Vec<Variable>,
    blocks: Vec<Block>,
}

fn call(b: &mut Builder<'_>, state: &mut State, random: &mut Random) {
    let [x, y, z] = [(); 3].map(|()| random.pick(&state.values));
    let [near, far] = [(); 2].map(|()| random.pick(&state.blocks));
    let (ty, number, variable) =
        (random.pick(&TYPES), random.pick(&[0, 1, 3, 64, u32::MAX]), random.pick(&state.variables));
    let atomic = AccessOptions::atomic(random.pick(&[MemoryOrder::Relaxed, MemoryOrder::Sequential]), Scope::Device);
    let options = random.pick(&[AccessOptions::new(), AccessOptions::new().align(number), atomic]);
    let value = match random.below(36) {
        0 => b.int(ty, number.into()),
        1 => b.float(ty, number.into()),
        2 => b.undefined(ty),
        3 => b.argument(ty),
        4 => b.add(x, y),
        5 => b.shl(x, y),
        6 => b.mul_imm(x, number.into()),
        7 => b.fma(x, x, y),
        8 => b.compare(random.pick(&[Predicate::ULT, Predicate::FLT]), x, x),
        9 => b.select(x, y, z),
        10 => b.resize(x, ty),
        11 => b.bitcast(x, ty),
        12 => b.int_to_pointer(x, ty),
        13 => b.cast_pointer(x, ty),
        14 => b.splat(x, number),
        15 => b.extract_at(x, y),
        16 => b.insert_at(x, y, z),
        17 => b.element(x, y, ty),
        18 => b.offset(x, y),
        19 | 20 => b.load_with(ty, x, options),
        21 => b.atomic_with(random.pick(&[AtomicOp::Exchange, AtomicOp::Nand, AtomicOp::FAdd]), x, y, options),
        22 => b.compare_exchange(x, y, y, options).0,
        23 => b.private_array(ty, number),
        24 => b.shared_array(ty, number),
        25 => b.wave_reduce(Reduction::UMax, x),
        26 => b.get(variable),
        27 => return state.variables.push(b.variable(x)),
        28 => return b.set(variable, x),
        29 | 30 => return b.store_with(x, y, options),
        31 => return b.memmove(x, y, z, options),
        32 => return b.if_then(x, |b| call(b, state, random)),
        33 => return b.for_range(x..x, x, |b, _| call(b, state, random)),
        kind => {
            let next = b.create_block();
            if kind == 34 {
                b.branch(x, near, next)
            } else {
                b.switch(x, &[(0, near), (1, far)], next)
            }
            b.switch_to_block(next);
            return state.blocks.push(next);
        }
    };
    state.values.push(value);
}

fn build(selector: &Selector, calls: &[u64]) -> Result<Function, Error> {
    let mut b = selector.kernel("k");
    let (out, id, exit) = (b.argument(Ty::GLOBAL_POINTER), b.work_item_id(Axis::X), b.create_block());
    let values = vec![out, id, b.resize(id, Ty::S1), b.private_array(Ty::S32, 4)];
    let mut state = State { values, variables: vec![b.variable(id)], blocks: vec![exit] };
    calls.iter().for_each(|seed| call(&mut b, &mut state, &mut Random(*seed)));
    state.values.iter().rev().take(2).for_each(|value| b.store(*value, out));
    b.jump(exit);
    b.switch_to_block(exit);
    b.finish()
}

#[test]
fn random_calls_never_panic() {
    let mut accepted = 0;
    for seed in 0..cases(12) {
        let (mut random, mut calls) = (Random(seed), Vec::new());
        let selector = selector_with(GPUS[seed as usize % 3], |options| options.optimize = seed % 4 != 0);
        for _ in 0..60 {
            calls.push(random.bits());
            if let Err(error) = build(&selector, &calls) {
                // A flaw that a pass leaves names no call.
                assert!(error.to_string().contains(file!()), "with the seed {seed}: {error}");
                calls.pop();
            }
        }
        accepted += calls.len() as u64;
        selector.select(&build(&selector, &calls).unwrap()).unwrap();
    }
    assert!(accepted > 10 * cases(12), "{accepted}");
}
