use pretty_assertions::assert_eq;
use wavesel::{Axis, Input, Module, Predicate, Selector, Ty};

use super::{GPUS, LANES, buffer, one_group, run, selector, words_of};
use crate::support::assert_contains;

/// A recursive function, two that are called through a table, and an inlined one with several results, on shared data.
pub(super) fn sample(selector: &Selector) -> Module {
    let mut module = selector.module();
    let factorial = module.declare("factorial", &[Ty::S32], &[Ty::S32]);
    let split = module.declare("split in two", &[Ty::S32], &[Ty::S32, Ty::S1]);
    let steps = ["from_table", "from_lds"].map(|name| module.declare(name, &[Ty::S32], &[Ty::S32]));
    let table = module.address_table("steps", &[&steps[0], &steps[1]]);
    let primes = module.constant_table("primes", [2, 3, 5, 7].map(u32::to_le_bytes).as_flattened());
    let (cells, bias) = (module.shared("cells", 4 * LANES), module.global("bias", &9000_u32.to_le_bytes()));

    let mut b = module.function(&factorial);
    let (n, one) = (b.parameter(0), b.int(Ty::S32, 1));
    let is_last = b.compare(Predicate::ULE, n, one);
    b.return_if(is_last, &[one]);
    let less = b.sub(n, one);
    let rest = b.call(&factorial, &[less])[0];
    let product = b.mul(n, rest);
    b.ret(&[product]);
    module.add(b);

    let mut b = module.function(&split);
    b.set_always_inline();
    let x = b.parameter(0);
    let results = [b.and_imm(x, 3), b.compare_imm(Predicate::UGT, x, 10)];
    b.ret(&results);
    module.add(b);

    for (step, data) in steps.iter().zip([&primes, &cells]) {
        let mut b = module.function(step);
        let (base, index) = (b.address_of(data), b.parameter(0));
        let word = b.load_element(Ty::S32, base, index);
        b.result(word);
        module.add(b);
    }

    let mut b = selector.kernel("main");
    let (out, id) = (b.argument(Ty::GLOBAL_POINTER), b.work_item_id(Axis::X));
    let [cells, table, bias] = [&cells, &table, &bias].map(|symbol| b.address_of(symbol));
    let (parts, hundreds) = (b.call(&split, &[id]), b.mul_imm(id, 100));
    b.store_element(hundreds, cells, id);
    b.barrier();
    let step = b.load_element(Ty::FLAT_POINTER, table, parts[1]);
    let terms =
        [b.call_indirect(step, &parts[..1], &[Ty::S32])[0], b.call(&factorial, &parts[..1])[0], b.load(Ty::S32, bias)];
    let sum = terms.into_iter().reduce(|x, y| b.add(x, y)).unwrap();
    b.store_element(sum, out, id);
    module.add(b);
    module.finish().unwrap()
}

#[test]
fn functions_call_each_other_and_share_data() {
    for gpu in GPUS {
        let selector = selector(gpu);
        let module = sample(&selector);
        let names: Vec<&str> = module.functions().iter().map(|function| function.name()).collect();
        assert_eq!(names, ["factorial", "from_table", "from_lds", "main"]);
        let mut arguments = [buffer(0..LANES)];
        run(&selector, module.functions(), one_group(), &mut arguments);
        let expected = (0..LANES).map(|id| {
            let low = id as usize & 3;
            9000 + [1, 1, 2, 6][low] + if id > 10 { 100 * low as u32 } else { [2, 3, 5, 7][low] }
        });
        assert_eq!(words_of(&arguments[0]), expected.collect::<Vec<_>>(), "on {gpu}");
    }
}

#[test]
fn a_remark_has_the_source_location_even_after_inlining() {
    let selector = selector("gfx900");
    let mut module = selector.module();
    let dot = module.declare("dot", &[Ty::S32], &[Ty::S32]);
    let mut b = selector.kernel("k");
    b.set_location("main.toy", 3, 1);
    let (out, id) = (b.argument(Ty::GLOBAL_POINTER), b.work_item_id(Axis::X));
    let result = b.call(&dot, &[id])[0];
    b.store(result, out);
    module.add(b);

    let mut b = module.function(&dot);
    b.set_always_inline();
    b.set_location("dot.toy", 12, 7);
    let x = Input::from(b.parameter(0));
    let results = b.instruction("llvm.amdgcn.sdot4", &[Ty::S32], &[x.clone(), x.clone(), x, Input::Number(0)]);
    b.set_location("dot.toy", 13, 1);
    b.ret(&results);
    module.add(b);

    let remarks = selector.select(module.finish().unwrap().function("k").unwrap()).unwrap().remarks;
    assert_contains(&remarks[0].to_string(), "remark: dot.toy:12:7: ");
}
