use pretty_assertions::assert_eq;
use wavesel::{AccessOptions, AtomicOp, Axis, Builder, Dispatch, Input, KernelArgument, MemoryOrder, Scope, Ty, Value};

use super::{GPUS, LANES, assert_computes, buffer, one_group, run, words_of};
use crate::support::{assert_contains, selector};

#[test]
fn private_arrays_and_constant_tables() {
    for count in [4, 300] {
        let compute = |b: &mut Builder<'_>, id: Value| {
            let (array, table) = (b.private_array(Ty::S32, count), b.constant_table(b"wavesel!"));
            let [byte, size, eight] = [b.int(Ty::S8, 1), b.int(Ty::S32, 4 * i64::from(count)), b.int(Ty::S32, 8)];
            b.memset(array, byte, size, AccessOptions::new().align(4));
            b.memcpy(array, table, eight, AccessOptions::new().align(4));
            let (to, from) = (b.urem_imm(id, 3), b.urem_imm(id, 4));
            b.store_element(id, array, to);
            b.load_element(Ty::S32, array, from)
        };
        let words = [*b"wave", *b"sel!", [1; 4], [1; 4]].map(u32::from_le_bytes);
        assert_computes(compute, |id| if id % 3 == id % 4 { id } else { words[id as usize % 4] });
    }
}

#[test]
fn shared_arrays_do_not_overlap_and_dynamic_memory_follows_them() {
    let compute = |b: &mut Builder<'_>, id: Value| {
        let (first, second) = (b.shared_array(Ty::S32, LANES), b.shared(4 * LANES));
        let (double, partner) = (b.add(id, id), b.xor_imm(id, 15));
        b.store_element(id, first, id);
        b.store_element(double, second, id);
        b.barrier();
        let flat = b.cast_pointer(second, Ty::FLAT_POINTER);
        let [x, y] = [first, flat].map(|array| b.load_element(Ty::S32, array, partner));
        let dynamic = b.dynamic_shared();
        let (sum, end) = (b.add(x, y), b.pointer_to_int(dynamic, Ty::S32));
        b.add(sum, end)
    };
    assert_computes(compute, |id| 3 * (id ^ 15) + 8 * LANES);
}

#[test]
fn each_atomic() {
    fn on_floats(old: u32, value: u32, update: fn(f32, f32) -> f32) -> u32 {
        update(f32::from_bits(old), f32::from_bits(value)).to_bits()
    }
    type Update = fn(u32, u32) -> u32;
    let cases: [(AtomicOp, Update); 21] = [
        (AtomicOp::Exchange, |_, value| value),
        (AtomicOp::Add, u32::wrapping_add),
        (AtomicOp::Sub, u32::wrapping_sub),
        (AtomicOp::And, |old, value| old & value),
        (AtomicOp::Nand, |old, value| !(old & value)),
        (AtomicOp::Or, |old, value| old | value),
        (AtomicOp::Xor, |old, value| old ^ value),
        (AtomicOp::SMin, |old, value| (old as i32).min(value as i32) as u32),
        (AtomicOp::SMax, |old, value| (old as i32).max(value as i32) as u32),
        (AtomicOp::UMin, u32::min),
        (AtomicOp::UMax, u32::max),
        (AtomicOp::IncrementWrapping, |old, value| if old >= value { 0 } else { old + 1 }),
        (AtomicOp::DecrementWrapping, |old, value| if old == 0 || old > value { value } else { old - 1 }),
        (AtomicOp::SubIfEnough, |old, value| old.checked_sub(value).unwrap_or(old)),
        (AtomicOp::SubSaturating, u32::saturating_sub),
        (AtomicOp::FAdd, |old, value| on_floats(old, value, |x, y| x + y)),
        (AtomicOp::FSub, |old, value| on_floats(old, value, |x, y| x - y)),
        (AtomicOp::FMin, |old, value| on_floats(old, value, f32::min)),
        (AtomicOp::FMax, |old, value| on_floats(old, value, f32::max)),
        (AtomicOp::FMinimum, |old, value| on_floats(old, value, f32::min)),
        (AtomicOp::FMaximum, |old, value| on_floats(old, value, f32::max)),
    ];
    let (before, value) = ((0..LANES).map(|id| (id as f32 - 20.0).to_bits()), 7.5_f32.to_bits());
    for (index, (update, expected)) in cases.into_iter().enumerate() {
        let selector = selector(GPUS[index % 3]);
        let mut b = selector.kernel("k");
        let ([cells, olds], id) = ([Ty::GLOBAL_POINTER; 2].map(|ty| b.argument(ty)), b.work_item_id(Axis::X));
        let (address, operand) = (b.element(cells, id, Ty::S32), b.int(Ty::S32, value.into()));
        let old = b.atomic(update, address, operand, MemoryOrder::AcquireRelease, Scope::Device);
        b.store_element(old, olds, id);
        let mut arguments = [buffer(before.clone()), buffer(0..LANES)];
        run(&selector, &[b.finish().unwrap()], one_group(), &mut arguments);
        let after = before.clone().map(|old| expected(old, value));
        assert_eq!(arguments, [buffer(after), buffer(before.clone())], "{update:?}");
    }
}

#[test]
fn compare_exchange_tells_whether_it_stored() {
    let compute = |b: &mut Builder<'_>, id: Value| {
        let (cells, guess, new) = (b.shared_array(Ty::S32, LANES), b.and_imm(id, !1), b.int(Ty::S32, 500));
        let address = b.element(cells, id, Ty::S32);
        b.store(id, address);
        let options = AccessOptions::atomic(MemoryOrder::Release, Scope::WorkGroup);
        let (old, has_stored) = b.compare_exchange(address, guess, new, options);
        let (now, negated) = (b.load(Ty::S32, address), b.neg(old));
        let signed = b.select(has_stored, negated, old);
        b.add(now, signed)
    };
    assert_computes(compute, |id| if id % 2 == 0 { 500 - id } else { 2 * id });
}

#[test]
fn a_buffer_ends_where_its_descriptor_says() {
    for gpu in GPUS {
        let selector = selector(gpu);
        let mut b = selector.kernel("k");
        let [input, output] = [50, 70].map(|words| {
            let (base, bytes) = (b.argument(Ty::GLOBAL_POINTER), b.int(Ty::S32, 4 * words));
            b.buffer(base, bytes)
        });
        let id = b.work_item_id(Axis::X);
        let offset = b.shl_imm(id, 2);
        let word = b.buffer_load(Ty::S32, input, offset, AccessOptions::new().volatile());
        b.buffer_store(word, output, offset, AccessOptions::new().nontemporal());
        b.buffer_atomic(AtomicOp::Add, output, offset, id);
        let mut arguments = [buffer(1000..1080), buffer([7; 80])];
        run(&selector, &[b.finish().unwrap()], one_group(), &mut arguments);
        let expected = (0..50).map(|id| 1000 + 2 * id).chain(50..70).chain([7; 10]);
        assert_eq!(words_of(&arguments[1]), expected.collect::<Vec<_>>(), "on {gpu}");
    }
}

#[test]
fn options_reach_the_accesses() {
    let selector = selector("gfx942");
    let mut b = selector.kernel("k");
    let ([from, to], pair) = ([Ty::GLOBAL_POINTER; 2].map(|ty| b.argument(ty)), Ty::vector(2, Ty::S32));
    let options = [AccessOptions::new().invariant().align(32), AccessOptions::new().volatile()];
    for options in options.into_iter().chain([AccessOptions::atomic(MemoryOrder::Acquire, Scope::Device)]) {
        let value = b.load_with(pair, from, options);
        b.store_with(value, to, AccessOptions::new().volatile().nontemporal());
    }
    let (one, relaxed) = (b.float(Ty::S32, 1.0), AccessOptions::atomic(MemoryOrder::Relaxed, Scope::Wave));
    b.atomic_with(AtomicOp::FAdd, to, one, relaxed.one_address_space().device_memory());
    let lds = b.shared(256);
    let inputs = [from.into(), lds.into(), Input::Number(4), Input::Number(0), Input::Number(0)];
    b.instruction("llvm.amdgcn.global.load.lds", &[], &inputs);
    let text = selector.print(&b.finish().unwrap()).unwrap();
    for part in [
        "(invariant ",
        "load (<2 x s32>), align 32",
        "volatile load (<2 x s32>), align 4",
        "load syncscope(\"agent\") acquire (<2 x s32>), addrspace 1",
        "volatile non-temporal store",
        "load store syncscope(\"wavefront-one-as\") monotonic (s32)",
        "load store (s32), align 1, addrspace 3",
    ] {
        assert_contains(&text, part);
    }
}

#[test]
fn a_barrier_does_not_flush_beyond_the_work_group() {
    let selector = selector("gfx942");
    let assembly = |order: &dyn Fn(&mut Builder<'_>)| {
        let mut b = selector.kernel("k");
        let out = b.argument(Ty::GLOBAL_POINTER);
        b.store(out, out);
        order(&mut b);
        let text = selector.print(&super::selected(&selector, &b.finish().unwrap())).unwrap();
        let flags = ["-x=mir", "-mcpu=gfx942", "-global-isel", "-start-after=instruction-select"];
        Some(crate::support::run(crate::support::llvm_tool("llc")?.args(flags), &text).out)
    };
    let Some(barrier) = assembly(&|b| b.barrier()) else { return };
    assert!(barrier.contains("s_barrier") && !barrier.contains("buffer_wbl2"), "{barrier}");
    assert_contains(&assembly(&|b| b.fence(MemoryOrder::Release, Scope::Device)).unwrap(), "buffer_wbl2 sc1");
}

#[test]
fn structures_by_value_and_sizes() {
    for gpu in GPUS {
        let selector = selector(gpu);
        let mut b = selector.kernel("k");
        b.set_max_group_size(64);
        let (out, fields) = (b.argument(Ty::GLOBAL_POINTER), b.struct_argument(&[Ty::S8, Ty::S64, Ty::S16]));
        let (table, id) = (b.bytes_argument(12, 4), b.global_id(Axis::Y));
        let index = b.urem_imm(id, 3);
        let mut values: Vec<Value> = fields.into_iter().map(|field| b.resize(field, Ty::S32)).collect();
        values.extend([b.load_element(Ty::S32, table, index), b.group_size(Axis::Y), b.group_count(Axis::Y)]);
        values.extend([b.grid_size(Axis::Y), b.grid_size(Axis::X)]);
        let row = b.vector(&values);
        b.store_element(row, out, id);
        let structure = [1, 2, 3].map(u64::to_le_bytes).concat();
        let table = [10, 20, 30].map(u32::to_le_bytes).concat();
        let mut arguments = [buffer([0; 48]), KernelArgument::Scalar(structure), KernelArgument::Scalar(table)];
        run(&selector, &[b.finish().unwrap()], Dispatch::new([1, 2, 1], [5, 3, 1]), &mut arguments);
        let expected = (0..6).flat_map(|id| [1, 2, 3, id % 3 * 10 + 10, 3, 2, 6, 5]);
        assert_eq!(words_of(&arguments[0]), expected.collect::<Vec<_>>(), "on {gpu}");
    }
}
