use wavesel::{Axis, Block, Builder, Predicate, Ty, Value, Variable};

use super::{GPUS, LANES, assert_computes, buffer, one_group, results_on, run, words_of};
use crate::support::{Random, cases, selector, selector_with};

fn bump(b: &mut Builder<'_>, variable: Variable, by: Value) {
    let old = b.get(variable);
    let new = b.add(old, by);
    b.set(variable, new);
}

fn is_multiple(b: &mut Builder<'_>, value: Value, of: i64) -> Value {
    let rest = b.urem_imm(value, of);
    b.compare_imm(Predicate::EQ, rest, 0)
}

/// A block of a random graph. It adds to one variable from another, and picks a successor by a third.
struct Node {
    variables: [usize; 3],
    successors: Vec<usize>,
}

const FUEL: u32 = 12;

fn interpret(nodes: &[Node], id: u32) -> u32 {
    let (mut values, mut at) = ([id, 1, id / 3], 0);
    for _ in 0..FUEL {
        let Node { variables: [to, from, picker], successors } = &nodes[at];
        values[*to] = values[*to].wrapping_mul(3).wrapping_add(values[*from]).wrapping_add(at as u32);
        at = successors[values[*picker] as usize % successors.len()];
    }
    values[0] ^ values[1] ^ values[2]
}

/// The blocks are filled last to first, so each variable is read before anything sets it.
fn build(b: &mut Builder<'_>, nodes: &[Node], id: Value) -> Value {
    let (entry, exit) = (b.current_block(), b.create_block());
    let blocks: Vec<Block> = nodes.iter().map(|_| b.create_block()).collect();
    let (values, fuel) = ([Ty::S32; 3].map(|ty| b.declare_variable(ty)), b.declare_variable(Ty::S32));
    for (at, Node { variables, successors }) in nodes.iter().enumerate().rev() {
        b.switch_to_block(blocks[at]);
        let (old, other, three) = (b.get(values[variables[0]]), b.get(values[variables[1]]), b.int(Ty::S32, 3));
        let sum = b.mul_add(old, three, other);
        let new = b.add_imm(sum, at as i64);
        b.set(values[variables[0]], new);
        let minus_one = b.int(Ty::S32, -1);
        bump(b, fuel, minus_one);
        let (left, onward) = (b.get(fuel), b.create_block());
        let is_spent = b.compare_imm(Predicate::EQ, left, 0);
        b.branch(is_spent, exit, onward);
        b.switch_to_block(onward);
        let picker = b.get(values[variables[2]]);
        let pick = b.urem_imm(picker, successors.len() as i64);
        let cases: Vec<(i64, Block)> = (1..).zip(successors[1..].iter().map(|to| blocks[*to])).collect();
        b.switch(pick, &cases, blocks[successors[0]]);
    }
    b.switch_to_block(entry);
    let starts = [id, b.int(Ty::S32, 1), b.udiv_imm(id, 3), b.int(Ty::S32, FUEL.into())];
    values.into_iter().chain([fuel]).zip(starts).for_each(|(variable, start)| b.set(variable, start));
    b.jump(blocks[0]);
    b.switch_to_block(exit);
    values.map(|variable| b.get(variable)).into_iter().reduce(|x, y| b.xor(x, y)).unwrap()
}

#[test]
fn graphs_of_any_shape() {
    for seed in 0..cases(24) {
        let mut random = Random(seed);
        let count = 2 + random.below(6);
        let node = |_| Node {
            variables: [(); 3].map(|()| random.below(3)),
            successors: (0..1 + random.below(4)).map(|_| random.below(count)).collect(),
        };
        let nodes: Vec<Node> = (0..count).map(node).collect();
        let selector = selector_with(GPUS[seed as usize % 3], |options| options.optimize = seed % 4 != 0);
        let expected: Vec<u32> = (0..LANES).map(|id| interpret(&nodes, id)).collect();
        assert_eq!(results_on(&selector, |b, id| build(b, &nodes, id)), expected, "with the seed {seed}");
    }
}

#[test]
fn break_and_continue_act_on_the_innermost_loop() {
    let compute = |b: &mut Builder<'_>, id: Value| {
        let [zero, one, two] = [0, 1, 2].map(|number| b.int(Ty::S32, number));
        let total = b.variable(zero);
        b.for_range(one..id, two, |b, outer| {
            let skips = is_multiple(b, outer, 5);
            b.continue_if(skips);
            let inner = b.variable(outer);
            b.repeat(|b| {
                bump(b, inner, one);
                let now = b.get(inner);
                let (stops, is_even) = (is_multiple(b, now, 7), is_multiple(b, now, 2));
                b.if_then_else(stops, |b| b.break_loop(), |b| b.if_then(is_even, |b| b.continue_loop()));
                bump(b, total, now);
            });
            let so_far = b.get(total);
            let is_enough = b.compare_imm(Predicate::UGT, so_far, 900);
            b.break_if(is_enough);
        });
        b.get(total)
    };
    assert_computes(compute, |id| {
        let mut total = 0;
        for outer in (1..id).step_by(2).filter(|outer| outer % 5 != 0) {
            total += (outer + 1..).take_while(|now| now % 7 != 0).filter(|now| now % 2 == 1).sum::<u32>();
            if total > 900 {
                break;
            }
        }
        total
    });
}

#[test]
fn loops_with_values_break_and_continue_too() {
    let compute = |b: &mut Builder<'_>, id: Value| {
        b.for_each(id, &[id], |b, index, sum| {
            let next = b.add(sum[0], index);
            let [drops, keeps, ends, aborts] = [3, 4, 13, 17].map(|of| is_multiple(b, next, of));
            b.if_then(drops, |b| b.continue_loop());
            b.if_then(keeps, |b| b.continue_with(&[index]));
            b.if_then(ends, |b| b.break_with(&[next]));
            b.if_then(aborts, |b| b.break_loop());
            vec![next]
        })[0]
    };
    assert_computes(compute, |id| {
        let mut sum = id;
        for index in 0..id {
            match sum + index {
                next if next % 3 == 0 => {}
                next if next % 4 == 0 => sum = index,
                next if next % 13 == 0 => return next,
                next if next % 17 == 0 => break,
                next => sum = next,
            }
        }
        sum
    });
}

#[test]
fn a_while_loop_may_not_run_and_a_range_does_not_wrap() {
    let halvings = |b: &mut Builder<'_>, id: Value| {
        let [zero, one] = [0, 1].map(|number| b.int(Ty::S32, number));
        let (rest, count) = (b.variable(id), b.variable(zero));
        let has_more = |b: &mut Builder<'_>| {
            let now = b.get(rest);
            b.compare(Predicate::NE, now, zero)
        };
        b.while_loop(has_more, |b| {
            let now = b.get(rest);
            let half = b.lshr(now, one);
            b.set(rest, half);
            bump(b, count, one);
        });
        b.get(count)
    };
    assert_computes(halvings, |id| 32 - id.leading_zeros());
    let rounds = |b: &mut Builder<'_>, id: Value| {
        let [zero, one, step, end] = [0, 1, 9, -1].map(|number| b.int(Ty::S32, number));
        let (count, start) = (b.variable(zero), b.not(id));
        b.for_range(start..end, step, |b, _| bump(b, count, one));
        b.get(count)
    };
    assert_computes(rounds, |id| id.div_ceil(9));
}

#[test]
fn both_arms_may_return() {
    for gpu in GPUS {
        let selector = selector(gpu);
        let mut b = selector.kernel("k");
        let (out, id) = (b.argument(Ty::GLOBAL_POINTER), b.work_item_id(Axis::X));
        let is_third = is_multiple(&mut b, id, 3);
        let leave_with = |number: i64| {
            move |b: &mut Builder<'_>| {
                let value = b.int(Ty::S32, number);
                b.store_element(value, out, id);
                b.ret(&[]);
                Vec::new()
            }
        };
        let never = b.if_else(is_third, &[Ty::S32], leave_with(7), leave_with(9))[0];
        b.store_element(never, out, id);
        let mut arguments = [buffer(0..LANES)];
        run(&selector, &[b.finish().unwrap()], one_group(), &mut arguments);
        assert_eq!(words_of(&arguments[0]), (0..LANES).map(|id| if id % 3 == 0 { 7 } else { 9 }).collect::<Vec<_>>());
    }
}
