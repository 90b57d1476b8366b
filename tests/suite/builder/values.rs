use pretty_assertions::assert_eq;
use wavesel::{Builder, CallingConvention, FastMath, MatrixShape, NoWrap, Predicate, Reduction, Ty, Value};

use super::{GPUS, LANES, assert_computes, results_on, selected};
use crate::support::{assert_contains, selector};

type Case<T> = (&'static str, fn(&mut Builder<'_>, Value, Value) -> Value, fn(T, T) -> T);

macro_rules! case {
    ($method:ident, |$x:ident| $expected:expr) => {
        (stringify!($method), |b, x, _| b.$method(x), |$x, _| $expected)
    };
    ($method:ident, |$x:ident, $y:ident| $expected:expr) => {
        (stringify!($method), |b, x, y| b.$method(x, y), |$x, $y| $expected)
    };
}

#[test]
fn integer_methods() {
    let cases: [Case<u32>; 24] = [
        case!(ashr, |x, y| (x as i32 >> y) as u32),
        case!(udiv, |x, y| x / y),
        case!(sdiv, |x, y| (x as i32 / y as i32) as u32),
        case!(urem, |x, y| x % y),
        case!(srem, |x, y| (x as i32 % y as i32) as u32),
        case!(umul_high, |x, y| ((u64::from(x) * u64::from(y)) >> 32) as u32),
        case!(smul_high, |x, y| ((i64::from(x as i32) * i64::from(y)) >> 32) as u32),
        case!(umin, |x, y| x.min(y)),
        case!(umax, |x, y| x.max(y)),
        case!(smin, |x, y| (x as i32).min(y as i32) as u32),
        case!(smax, |x, y| (x as i32).max(y as i32) as u32),
        case!(abs, |x| (x as i32).unsigned_abs()),
        case!(neg, |x| x.wrapping_neg()),
        case!(not, |x| !x),
        ("uadd_saturating", |b, x, _| b.uadd_saturating(x, x), |x, _| x.saturating_add(x)),
        ("sadd_saturating", |b, x, _| b.sadd_saturating(x, x), |x, _| (x as i32).saturating_mul(2) as u32),
        case!(usub_saturating, |x, y| x.saturating_sub(y)),
        case!(ssub_saturating, |x, y| (x as i32).saturating_sub(y as i32) as u32),
        case!(rotate_left, |x, y| x.rotate_left(y)),
        case!(rotate_right, |x, y| x.rotate_right(y)),
        case!(count_ones, |x| x.count_ones()),
        case!(leading_zeros, |x| x.leading_zeros()),
        case!(trailing_zeros, |x| x.trailing_zeros()),
        case!(reverse_bits, |x| x.reverse_bits()),
    ];
    let selector = selector("gfx1100");
    for (name, build, expected) in cases {
        let found = results_on(&selector, |b, id| {
            let (x, low) = (b.mul_imm(id, 0x9e37_79b9), b.and_imm(id, 31));
            let y = b.or_imm(low, 1);
            build(b, x, y)
        });
        let expected = (0..LANES).map(|id| expected(id.wrapping_mul(0x9e37_79b9), id & 31 | 1));
        assert_eq!(found, expected.collect::<Vec<_>>(), "{name}");
    }
}

#[test]
fn float_methods() {
    let cases: [Case<f32>; 23] = [
        case!(frem, |x, y| x % y),
        ("fma", |b, x, y| b.fma(x, y, x), |x, y| x.mul_add(y, x)),
        case!(fneg, |x| -x),
        case!(fabs, |x| x.abs()),
        ("copy_sign", |b, x, y| b.copy_sign(y, x), |x, y| y.copysign(x)),
        case!(fmin, |x, y| x.min(y)),
        case!(fmax, |x, y| x.max(y)),
        case!(fminimum, |x, y| x.min(y)),
        case!(fmaximum, |x, y| x.max(y)),
        case!(floor, |x| x.floor()),
        case!(ceil, |x| x.ceil()),
        case!(round_toward_zero, |x| x.trunc()),
        case!(round, |x| x.round()),
        case!(round_even, |x| x.round_ties_even()),
        ("sqrt", |b, _, y| b.sqrt(y), |_, y| y.sqrt()),
        ("sqrt_within", |b, _, y| b.sqrt_within(y, 3.0), |_, y| y.sqrt()),
        ("fdiv_within", |b, x, y| b.fdiv_within(x, y, 2.5), |x, y| x / y),
        case!(exp2, |x| x.exp2()),
        ("log", |b, _, y| b.log(y), |_, y| y.ln()),
        ("log2", |b, _, y| b.log2(y), |_, y| y.log2()),
        ("pow", |b, x, y| b.pow(y, x), |x, y| y.powf(x)),
        case!(sin, |x| x.sin()),
        case!(cos, |x| x.cos()),
    ];
    let selector = selector("gfx1100");
    for (name, build, expected) in cases {
        let found = results_on(&selector, |b, id| {
            let (centred, quarter, y) = (b.add_imm(id, -40), b.float(Ty::S32, 0.25), b.float(Ty::S32, 1.75));
            let (whole, positive) = (b.sint_to_float(centred, Ty::S32), b.uint_to_float(id, Ty::S32));
            let (x, y) = (b.fmul(whole, quarter), b.fma(positive, quarter, y));
            build(b, x, y)
        });
        for (id, found) in found.into_iter().map(f32::from_bits).enumerate() {
            let expected = expected((id as f32 - 40.0) / 4.0, id as f32 / 4.0 + 1.75);
            assert!((found - expected).abs() <= 1e-5 * expected.abs().max(1.0), "{name}: {found} for {expected}");
        }
    }
}

#[test]
fn conversions_and_bfloats() {
    let through_widths = |b: &mut Builder<'_>, id: Value| {
        let (scaled, factor) = (b.mul_imm(id, 5), b.float(Ty::S64, 1e8));
        let byte = b.resize(scaled, Ty::S8);
        let signed = b.resize_signed(byte, Ty::S64);
        let half = b.sint_to_float(signed, Ty::S16);
        let double = b.resize_float(half, Ty::S64);
        let large = b.fmul(double, factor);
        b.float_to_sint_saturating(large, Ty::S32)
    };
    assert_computes(through_widths, |id| (f64::from((id * 5) as i8) * 1e8) as i32 as u32);
    let in_bfloats = |b: &mut Builder<'_>, id: Value| {
        let (x, three, half) = (b.uint_to_bfloat(id, Ty::S16), b.bfloat(Ty::S16, 37.0), b.float(Ty::S32, 0.5));
        let half = b.float_to_bfloat(half, Ty::S16);
        let sum = b.bfloat_fma(x, three, half);
        b.bfloat_to_float(sum, Ty::S32)
    };
    assert_computes(in_bfloats, |id| {
        let bits = (id as f32 * 37.0 + 0.5).to_bits();
        (bits + 0x7fff + (bits >> 16 & 1)) & 0xffff_0000
    });
}

#[test]
fn vectors() {
    let compute = |b: &mut Builder<'_>, id: Value| {
        let primes = b.from_bytes(Ty::vector(4, Ty::S32), [2_u32, 3, 5, 7].map(u32::to_le_bytes).as_flattened());
        let (ids, index) = (b.splat(id, 4), b.and_imm(id, 3));
        let (products, picked) = (b.mul(primes, ids), b.extract_at(primes, index));
        let (changed, last) = (b.insert_at(products, index, picked), b.extract(products, 3));
        let mixed = b.shuffle(changed, primes, &[0, 6, 2]);
        let mixed = b.insert(mixed, 1, last);
        let sum = b.reduce(Reduction::Add, mixed);
        let pair = [sum, picked].map(|word| b.resize(word, Ty::S16));
        let pair = b.vector(&pair);
        b.bitcast(pair, Ty::S32)
    };
    assert_computes(compute, |id| {
        let (primes, index) = ([2, 3, 5, 7], id as usize & 3);
        let mut products = primes.map(|prime| prime * id);
        products[index] = primes[index];
        (products[0] + 7 * id + products[2]) | primes[index] << 16
    });
}

#[test]
fn wave_operations_see_the_active_lanes() {
    for gpu in GPUS.into_iter().chain(["gfx1100:+wavefrontsize64"]) {
        let selector = selector(gpu);
        let size = selector.kernel("k").wave_size();
        let wave = |id: u32| (id / size * size..LANES).take(size as usize);
        let check = |name: &str, compute: &dyn Fn(&mut Builder<'_>, Value) -> Value, expected: &dyn Fn(u32) -> u32| {
            assert_eq!(results_on(&selector, compute), (0..LANES).map(expected).collect::<Vec<_>>(), "{name} on {gpu}");
        };
        check("lane_id", &|b, _| b.lane_id(), &|id| id % size);
        check("read_first_lane", &|b, id| b.read_first_lane(id), &|id| id / size * size);
        check("wave_shuffle_xor", &|b, id| b.wave_shuffle_xor(id, 5), &|id| id ^ 5);
        check("wave_reduce", &|b, id| b.wave_reduce(Reduction::Add, id), &|id| wave(id).sum());
        let third = |b: &mut Builder<'_>, id| {
            let lane = b.int(Ty::S32, 3);
            b.read_lane(id, lane)
        };
        check("read_lane", &third, &|id| id / size * size + 3);
        let votes = |b: &mut Builder<'_>, id| {
            let is_low = b.compare_imm(Predicate::ULT, id, 40);
            let mask = b.ballot(is_low);
            let parts = [b.count_ones(mask), b.wave_any(is_low), b.wave_all(is_low)].map(|it| b.resize(it, Ty::S32));
            let ten = b.int(Ty::S32, 10);
            parts.into_iter().reduce(|digits, digit| b.mul_add(digits, ten, digit)).unwrap()
        };
        check("ballot", &votes, &|id| {
            let count = wave(id).filter(|id| *id < 40).count() as u32;
            count * 100 + u32::from(count > 0) * 10 + u32::from(count == size)
        });
    }
}

#[test]
fn flags_reach_the_instructions_that_follow() {
    let selector = selector("gfx1100");
    let mut b = selector.builder("flags", CallingConvention::Compute);
    let [x, y] = [Ty::S32; 2].map(|ty| b.lane_argument(ty));
    let before = b.set_fast_math(FastMath::CONTRACT | FastMath::NO_NANS);
    b.set_no_wrap(NoWrap::UNSIGNED);
    let loose = [b.fmul(x, y), b.add(x, y)];
    b.set_fast_math(before);
    let exact = b.fsub(x, y);
    b.ret(&[loose[0], loose[1], exact]);
    let text = selector.print(&b.finish().unwrap()).unwrap();
    ["= nnan contract G_FMUL", "= nuw G_ADD", "= G_FSUB"].iter().for_each(|part| assert_contains(&text, part));
}

#[test]
fn each_matrix_shape_is_selected_for_its_types() {
    use MatrixShape as S;
    let common = [
        S::WMMA_F32_16X16X16_F16,
        S::WMMA_F32_16X16X16_BF16,
        S::WMMA_F16_16X16X16_F16,
        S::WMMA_BF16_16X16X16_BF16,
        S::WMMA_I32_16X16X16_I8,
        S::WMMA_I32_16X16X16_U4,
    ];
    let gfx12 = [&common[..], &[S::WMMA_F32_16X16X16_FP8, S::WMMA_F32_16X16X16_BF8]].concat();
    #[rustfmt::skip]
    let gfx950 = [
        S::MFMA_F32_16X16X4_F32, S::MFMA_F32_32X32X2_F32, S::MFMA_F64_16X16X4_F64, S::MFMA_F32_32X32X8_F16,
        S::MFMA_F32_16X16X32_F16, S::MFMA_F32_32X32X16_F16, S::MFMA_F32_16X16X16_BF16, S::MFMA_F32_32X32X8_BF16,
        S::MFMA_F32_16X16X32_BF16, S::MFMA_F32_32X32X16_BF16, S::MFMA_I32_16X16X32_I8, S::MFMA_I32_32X32X16_I8,
        S::MFMA_I32_16X16X64_I8, S::MFMA_I32_32X32X32_I8, S::MFMA_F32_16X16X32_FP8, S::MFMA_F32_32X32X16_FP8,
        S::MFMA_F32_16X16X32_BF8, S::MFMA_F32_32X32X16_BF8,
    ];
    let families: [(&str, &[S]); 6] = [
        ("gfx1100", &common),
        ("gfx1100:+wavefrontsize64", &common),
        ("gfx1201", &gfx12),
        ("gfx1201:+wavefrontsize64", &gfx12),
        ("gfx908", &[S::MFMA_I32_16X16X16_I8, S::MFMA_I32_32X32X8_I8]),
        ("gfx950", &gfx950),
    ];
    for (gpu, shapes) in families {
        let selector = selector(gpu);
        let mut b = selector.kernel("products");
        let (memory, lane) = (b.argument(Ty::GLOBAL_POINTER), b.lane_id());
        for shape in shapes {
            let types = b.matrix_types(*shape);
            let [factor, sum] = [types.factor, types.sum].map(|ty| b.load_element(ty, memory, lane));
            let product = b.matrix_product(*shape, factor, factor, sum);
            b.store_element(product, memory, lane);
        }
        let function = selected(&selector, &b.finish().unwrap());
        let is_product = |name: &str| name.starts_with("V_WMMA") || name.starts_with("V_MFMA");
        assert_eq!(selector.instructions(&function).filter(|inst| is_product(inst.opcode())).count(), shapes.len());
        // LLVM knows the width of each operand.
        let Some(mut llc) = crate::support::llvm_tool("llc") else { continue };
        let (cpu, features) = gpu.split_once(':').unwrap_or((gpu, ""));
        llc.args(["-x=mir", "-run-pass=none", "-verify-machineinstrs", "-mcpu", cpu, &format!("-mattr={features}")]);
        let ran = crate::support::run(&mut llc, &selector.print(&function).unwrap());
        assert_eq!((ran.status, ran.err.as_str()), (Some(0), ""), "on {gpu}");
    }
}
