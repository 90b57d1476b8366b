//! Long expansions, selected and run, against Rust's own arithmetic. The simulator's idea of a generic instruction
//! has no say here. `WAVESEL_CASES=100000 cargo test --release values` tries more inputs.

use rustc_apfloat::ieee::{BFloat, Double, Float8E4M3FN, Float8E5M2, Half, Single};
use rustc_apfloat::{Float, FloatConvert};
use wavesel::{Axis, Builder, Dispatch, Input, KernelArgument, Ty, Value};

use crate::support::{ADD, Random, assert_contains, cases, llvm_tool, run, selector, wavesel};

const GROUP: usize = 64;
const OLD_AND_NEW: [&str; 2] = ["hawaii", "gfx1100"];

/// What `compute` gives for each row of `inputs`, on `gpu`.
fn results<const N: usize>(
    gpu: &str,
    types: [Ty; N],
    inputs: &[[u64; N]],
    compute: impl Fn(&mut Builder<'_>, [Value; N]) -> Value,
) -> Vec<u64> {
    let selector = selector(gpu);
    let mut b = selector.kernel("values");
    let (from, to) = (b.argument(Ty::GLOBAL_POINTER), b.argument(Ty::GLOBAL_POINTER));
    let (group, item, size) = (b.work_group_id(Axis::X), b.work_item_id(Axis::X), b.int(Ty::S32, GROUP as i64));
    let first = b.mul(group, size);
    let row = b.add(first, item);
    let rows = inputs.len().next_multiple_of(GROUP);
    let values = std::array::from_fn(|column| {
        let start = b.int(Ty::S32, (column * rows) as i64);
        let index = b.add(start, row);
        let address = b.element(from, index, Ty::S64);
        let bits = b.load(Ty::S64, address);
        b.resize(bits, types[column])
    });
    let result = compute(&mut b, values);
    let (bits, address) = (b.resize(result, Ty::S64), b.element(to, row, Ty::S64));
    b.store(bits, address);
    let selection = selector.select(&b.finish().unwrap()).unwrap();
    assert_eq!(selection.remarks, [], "on {gpu}");

    let columns = (0..N).flat_map(|column| inputs.iter().cycle().take(rows).map(move |row| row[column]));
    let mut buffers = [columns.flat_map(u64::to_le_bytes).collect(), vec![0; rows * 8]].map(KernelArgument::Buffer);
    let mut dispatch = Dispatch::new([(rows / GROUP) as u32, 1, 1], [GROUP as u32, 1, 1]);
    dispatch.step_limit = u64::MAX;
    selector.simulate(&selection.function, &dispatch, &mut buffers).unwrap();
    let KernelArgument::Buffer(bytes) = &buffers[1] else { unreachable!() };
    bytes.as_chunks().0.iter().take(inputs.len()).map(|word| u64::from_le_bytes(*word)).collect()
}

fn instruction<const N: usize>(name: &str, result: Ty) -> impl Fn(&mut Builder<'_>, [Value; N]) -> Value {
    move |b, values| b.instruction(name, &[result], &values.map(Input::from))[0]
}

trait Format: Float + FloatConvert<Double> {
    fn ty() -> Ty {
        Ty::scalar(Self::BITS as u32)
    }
    fn encode(value: f64) -> u64;
    fn decode(bits: u64) -> f64 {
        f64::from_bits(Self::from_bits(bits.into()).convert(&mut false).value.to_bits() as u64)
    }
}

impl<F: Float + FloatConvert<Double>> Format for F
where
    Double: FloatConvert<F>,
{
    fn encode(value: f64) -> u64 {
        Double::from_bits(value.to_bits().into()).convert(&mut false).value.to_bits() as u64
    }
}

fn edges<F: Format>() -> Vec<u64> {
    let plain = [0.0, 0.5, 0.625, 1.0, 2.0, 2.5, 3.0, 10.0, 1000.0, f64::INFINITY, f64::NAN].map(F::encode);
    let ends = [F::SMALLEST, F::smallest_normalized(), F::largest()].map(|value| value.to_bits() as u64);
    let near_one = [F::encode(1.0) - 1, F::encode(1.0) + 1];
    plain.into_iter().chain(ends).chain(near_one).flat_map(|bits| [bits, bits | 1 << (F::BITS - 1)]).collect()
}

/// Each pair of edge cases, and then random bits.
fn pairs<F: Format>() -> Vec<[u64; 2]> {
    let (edges, mut random) = (edges::<F>(), Random(1));
    let random = (0..cases(512)).map(|_| [(); 2].map(|()| random.bits() >> (64 - F::BITS)));
    edges.iter().flat_map(|a| edges.iter().map(|b| [*a, *b])).chain(random).collect()
}

/// The edge cases, random bits, and numbers spread evenly over each range.
fn samples<F: Format>(ranges: &[std::ops::Range<f64>]) -> Vec<[u64; 1]> {
    let (mut all, mut random) = (edges::<F>(), Random(2));
    for _ in 0..cases(64) {
        all.push(random.bits() >> (64 - F::BITS));
        let share = random.bits() as f64 / u64::MAX as f64;
        all.extend(ranges.iter().map(|range| F::encode(range.start + (range.end - range.start) * share)));
    }
    all.into_iter().map(|bits| [bits]).collect()
}

/// A zero, an infinity and a NaN must be just that, except that the least denormals may stand for a zero.
#[track_caller]
fn assert_near<F: Format>(found: u64, expected: u64, units: u64, context: impl std::fmt::Debug) {
    let (value, wanted) = (F::decode(found), F::decode(expected));
    let is_near = found.abs_diff(expected) <= units && value.is_finite() == wanted.is_finite();
    assert!(if wanted.is_nan() { value.is_nan() } else { is_near }, "{value:e} for {wanted:e}, from {context:x?}");
}

fn assert_function<F: Format>(name: &str, reference: fn(f64) -> f64, units: u64, inputs: &[[u64; 1]]) {
    for gpu in OLD_AND_NEW {
        for ([x], found) in inputs.iter().zip(results(gpu, [F::ty()], inputs, instruction(name, F::ty()))) {
            assert_near::<F>(found, F::encode(reference(F::decode(*x))), units, (name, gpu, F::decode(*x)));
        }
    }
}

#[test]
fn the_remainder_of_floats_is_exact() {
    fn of<F: Format>(gpus: &[&str]) {
        let inputs = pairs::<F>();
        for gpu in gpus {
            for ([a, b], found) in
                inputs.iter().zip(results(gpu, [F::ty(); 2], &inputs, instruction("G_FREM", F::ty())))
            {
                assert_near::<F>(found, F::encode(F::decode(*a) % F::decode(*b)), 0, (gpu, a, b));
            }
        }
    }
    of::<Half>(&OLD_AND_NEW);
    of::<Single>(&["tahiti", "gfx1100"]);
    of::<Double>(&["tahiti", "gfx1100"]);
}

fn assert_power<F: Format>(found: u64, wanted: f64, units: u64, context: impl std::fmt::Debug) {
    let is_special = wanted.abs() == 1.0 || !wanted.is_normal();
    assert_near::<F>(found, F::encode(wanted), if is_special { 0 } else { units }, context);
}

#[test]
fn powers_are_close_at_any_size_and_have_the_special_cases_of_c() {
    fn of<F: Format>(largest_exponent: f64) {
        let (mut inputs, mut random) = (pairs::<F>(), Random(3));
        for [base] in samples::<F>(&[0.5..2.0, 0.0..1000.0]) {
            let size = (random.bits() as i64) as f64 / i64::MAX as f64 * largest_exponent;
            inputs.push([base, F::encode(size / F::decode(base).log2())]);
        }
        for gpu in OLD_AND_NEW {
            for ([a, b], found) in
                inputs.iter().zip(results(gpu, [F::ty(); 2], &inputs, instruction("G_FPOW", F::ty())))
            {
                assert_power::<F>(found, libm::pow(F::decode(*a), F::decode(*b)), 2, (gpu, a, b));
            }
        }
    }
    of::<Half>(15.0);
    of::<Single>(127.0);
}

#[test]
fn whole_powers_keep_the_sign_of_their_base() {
    let bases = [0.0, -0.0, 1.0, -1.0, 1.5, -1.5, f64::NEG_INFINITY, f64::NAN].map(|base| [Single::encode(base)]);
    for power in [-33, -3, -2, 0, 1, 2, 7, 33] {
        let found = results("gfx1030", [Ty::S32], &bases, |b, [base]| {
            let power = b.int(Ty::S32, power);
            instruction("G_FPOWI", Ty::S32)(b, [base, power])
        });
        for ([base], found) in bases.iter().zip(found) {
            assert_power::<Single>(found, libm::pow(Single::decode(*base), power as f64), 2, (base, power));
        }
    }
}

#[test]
fn exponentials_and_logarithms_of_doubles() {
    let exponents = samples::<Double>(&[-1.0..1.0, -330.0..330.0, -1200.0..1200.0]);
    assert_function::<Double>("G_FEXP", libm::exp, 1, &exponents);
    assert_function::<Double>("G_FEXP2", libm::exp2, 1, &exponents);
    assert_function::<Double>("G_FEXP10", libm::exp10, 3, &exponents);
    let numbers = samples::<Double>(&[0.3..3.0, 0.999..1.001, 0.0..1e-310]);
    assert_function::<Double>("G_FLOG", libm::log, 1, &numbers);
    assert_function::<Double>("G_FLOG2", libm::log2, 2, &numbers);
    assert_function::<Double>("G_FLOG10", libm::log10, 2, &numbers);
}

#[test]
fn hyperbolic_tangents() {
    let ranges = [-0.7..0.7, 0.5..2.0, -30.0..30.0];
    assert_function::<Half>("G_FTANH", libm::tanh, 1, &samples::<Half>(&ranges));
    assert_function::<Single>("G_FTANH", libm::tanh, 2, &samples::<Single>(&ranges));
    assert_function::<Double>("G_FTANH", libm::tanh, 3, &samples::<Double>(&ranges));
}

#[test]
fn rough_quotients_and_roots_keep_their_bound() {
    let inputs = pairs::<Single>();
    let rough = |b: &mut Builder<'_>, name: &str, values: &[Value], tenths: i64| {
        let inputs: Vec<Input> = values.iter().map(|value| (*value).into()).chain([Input::Number(tenths)]).collect();
        b.instruction(name, &[Ty::S32], &inputs)[0]
    };
    let constants = [[None, None], [Some(1.0), None], [Some(-1.0), None], [Some(3e37), None], [None, Some(-7.0)]];
    for (fixed, tenths) in constants.into_iter().flat_map(|fixed| [(fixed, 10), (fixed, 25)]) {
        let found = results("gfx1030", [Ty::S32; 2], &inputs, |b, values| {
            let values = [0, 1].map(|at| fixed[at].map_or(values[at], |value| b.float(Ty::S32, value)));
            rough(b, "G_FDIV_ULP", &values, tenths)
        });
        for (row, found) in inputs.iter().zip(found) {
            let [a, b] = [0, 1].map(|at| Single::decode(fixed[at].map_or(row[at], Single::encode)));
            assert_near::<Single>(found, Single::encode(a / b), tenths as u64 / 10, (a, b, tenths));
        }
    }
    let inputs = samples::<Single>(&[0.0..1e-38, 0.0..4.0]);
    for ([x], found) in
        inputs.iter().zip(results("gfx1030", [Ty::S32], &inputs, |b, x| rough(b, "G_FSQRT_ULP", &x, 10)))
    {
        assert_near::<Single>(found, Single::encode(Single::decode(*x).sqrt()), 1, x);
    }
}

const BFLOAT_GPUS: [&str; 4] = ["tahiti", "gfx942", "gfx950", "gfx1100"];

/// Numbers of `width` bits on each side of a tie between two bfloats, and on it, when the last `dropped` bits go.
fn near_ties(width: u32, dropped: impl Fn(&mut Random) -> (u32, u64)) -> Vec<[u64; 1]> {
    let mut random = Random(3);
    let ties = (0..cases(128)).map(|_| {
        let (count, kept) = dropped(&mut random);
        kept << count | 1 << (count - 1)
    });
    ties.flat_map(|tie| [tie - 1, tie, tie + 1, tie.wrapping_neg()].map(|bits| [bits << (64 - width) >> (64 - width)]))
        .collect()
}

#[test]
fn floats_round_once_to_bfloat() {
    fn from<F: Format>(mut inputs: Vec<[u64; 1]>) {
        inputs.extend(samples::<F>(&[0.0..1e-38]));
        // A NaN whose payload is all in the bits that go, and one that a carry would take to zero.
        inputs.extend([[F::encode(f64::INFINITY) + 1], [u64::MAX >> (64 - F::BITS)]]);
        for gpu in BFLOAT_GPUS {
            for ([x], found) in
                inputs.iter().zip(results(gpu, [F::ty()], &inputs, instruction("G_FPTRUNC_BF16", Ty::S16)))
            {
                assert_near::<BFloat>(found, BFloat::encode(F::decode(*x)), 0, (gpu, x));
            }
        }
    }
    from::<Single>(near_ties(32, |random| (16, random.bits() >> 48)));
    from::<Double>(near_ties(64, |random| (45, Double::encode(BFloat::decode(random.bits() >> 48)) >> 45)));
}

#[test]
fn bfloats_extend_exactly() {
    let inputs = samples::<BFloat>(&[]);
    for gpu in BFLOAT_GPUS {
        for ([x], found) in inputs.iter().zip(results(gpu, [Ty::S16], &inputs, instruction("G_FPEXT_BF16", Ty::S64))) {
            assert_near::<Double>(found, BFloat::decode(*x).to_bits(), 0, (gpu, x));
        }
    }
}

#[test]
fn integers_round_once_to_bfloat() {
    for (width, gpu) in [16, 28, 32, 64].into_iter().zip(BFLOAT_GPUS.into_iter().cycle()) {
        let mut inputs =
            near_ties(width, |random| (1 + random.below(width as usize - 8) as u32, 128 | random.bits() >> 57));
        inputs.extend([[0], [1 << (width - 1)], [u64::MAX >> (64 - width)]]);
        let [unsigned, signed] = ["G_UITOFP_BF16", "G_SITOFP_BF16"]
            .map(|name| results(gpu, [Ty::scalar(width)], &inputs, instruction(name, Ty::S16)));
        for (at, [x]) in inputs.iter().enumerate() {
            let extended = (*x as i64) << (64 - width) >> (64 - width);
            assert_eq!(unsigned[at], BFloat::from_u128((*x).into()).value.to_bits() as u64, "{x} on {gpu}");
            assert_eq!(signed[at], BFloat::from_i128(extended.into()).value.to_bits() as u64, "{extended} on {gpu}");
        }
    }
}

#[test]
fn a_fused_sum_of_bfloats_rounds_once() {
    let (edges, mut random) = (edges::<BFloat>(), Random(4));
    // 1.5 times an odd significand is often a tie, which the smallest addend decides.
    let factors = [BFloat::encode(1.5), BFloat::encode(-1.5), BFloat::encode(1.99)];
    let inputs: Vec<[u64; 3]> = (0..cases(512))
        .flat_map(|_| {
            let [a, b, c] = [(); 3].map(|()| random.bits() >> 48);
            [[a, b, c], [a, random.pick(&factors), c], [(); 3].map(|()| random.pick(&edges))]
        })
        .collect();
    for gpu in BFLOAT_GPUS {
        for (row, found) in inputs.iter().zip(results(gpu, [Ty::S16; 3], &inputs, instruction("G_FMA_BF16", Ty::S16))) {
            let [a, b, c] = row.map(|bits| BFloat::from_bits(bits.into()));
            assert_near::<BFloat>(found, a.mul_add(b, c).value.to_bits() as u64, 0, (gpu, row));
        }
    }
}

#[test]
fn narrow_numbers_divide_in_wider_types() {
    let mut random = Random(5);
    for (width, wide) in [(8, 32), (21, 32), (22, 32), (23, 32), (31, 64), (32, 64)] {
        let (top, ones) = (1 << (width - 1), u64::MAX >> (64 - width));
        let mut inputs = vec![[top, ones], [top, 1], [ones, 1], [ones, ones], [top, top], [0, 1]];
        for _ in 0..cases(64) {
            // Just at a multiple of the divisor and just below it, an estimate is most likely to be off.
            let divisor = ((random.bits() & ones) >> random.below(width)).max(1);
            let multiple = (random.bits() & ones) / divisor * divisor;
            inputs.extend([multiple, multiple.wrapping_sub(1), multiple.wrapping_neg()].map(|x| [x & ones, divisor]));
        }
        for (name, extension) in
            [("G_UDIV", "G_ZEXT"), ("G_UREM", "G_ZEXT"), ("G_SDIV", "G_SEXT"), ("G_SREM", "G_SEXT")]
        {
            let found = results("gfx1030", [Ty::scalar(width as u32); 2], &inputs, |b, values| {
                let values = values.map(|value| instruction(extension, Ty::scalar(wide))(b, [value]));
                instruction(name, Ty::scalar(wide))(b, values)
            });
            for (row, found) in inputs.iter().zip(found) {
                let is_negative = |x: u64| extension == "G_SEXT" && x >= top;
                let [a, b] = row.map(|x| if is_negative(x) { (x | !ones) as i64 } else { x as i64 });
                let wanted = if name.ends_with("DIV") { a / b } else { a % b };
                assert_eq!(found, wanted as u64 & u64::MAX >> (64 - wide), "{name} of {a} and {b}");
            }
        }
    }
}

/// The assembly that llc makes of a function after selection, if llc is there.
fn finished_by_llc(gpu: &str, features: &str, text: &str) -> Option<Vec<String>> {
    let flags = ["-mtriple=amdgcn-amd-amdhsa", &format!("-mcpu={gpu}"), &format!("-mattr={features}")];
    let selected = wavesel(&flags, text);
    assert_eq!(selected.err, "");
    let mut llc = llvm_tool("llc")?;
    let ran = run(llc.args(flags).args(["-x=mir", "-global-isel", "-start-after=instruction-select"]), &selected.out);
    assert_eq!(ran.err, "");
    Some(ran.out.lines().map(|line| line.trim().to_owned()).collect())
}

#[test]
fn llc_keeps_each_lanes_value_in_a_shuffle_by_a_loop() {
    let text = ADD.replace("G_ADD", "G_INTRINSIC_CONVERGENT intrinsic(@llvm.amdgcn.wave.shuffle),");
    let Some(lines) = finished_by_llc("gfx1030", "+wavefrontsize64", &text) else { return };
    let position = |mnemonic: &str| lines.iter().position(|line| line.starts_with(mnemonic)).unwrap();
    let operand =
        |line: usize, index: usize| lines[line].split([' ', ',']).filter(|word| !word.is_empty()).nth(index + 1);
    let (read, write) = (position("v_readlane_b32"), position("v_mov_b32_dpp"));
    assert!(read < write && write < position("s_cbranch_execnz"), "{lines:#?}");
    assert_ne!(operand(write, 0), operand(read, 1), "{lines:#?}");
}

#[test]
fn llc_gives_all_ones_for_an_or_with_all_ones() {
    for operands in ["%0, %ones", "%ones, %0"] {
        let or = format!(
            "%half:_(s16) = G_CONSTANT i16 -1
    %pair:_(<2 x s16>) = G_BUILD_VECTOR %half, %half
    %ones:_(s32) = G_BITCAST %pair
    %2:_(s32) = G_OR {operands}"
        );
        let Some(lines) = finished_by_llc("gfx1030", "", &ADD.replace("%2:_(s32) = G_ADD %0, %1", &or)) else { return };
        assert!(lines.contains(&"v_mov_b32_e32 v0, -1".to_owned()), "{lines:#?}");
    }
}

#[test]
fn an_intrinsic_on_a_bfloat_does_not_take_it_for_a_half() {
    let text = "define amdgpu_kernel void @k(ptr addrspace(1) %p) {
  %x = load bfloat, ptr addrspace(1) %p
  %r = call bfloat @llvm.amdgcn.rcp.bf16(bfloat %x)
  store bfloat %r, ptr addrspace(1) %p
  ret void
}";
    let four = format!("--arg=u16[]:{}", BFloat::encode(4.0));
    let ran = wavesel(&["run", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "--group-size=1", &four], text);
    assert_eq!(ran.out, format!("argument 1: {}\n", BFloat::encode(0.25)), "{}", ran.err);
}

#[test]
fn a_word_divides_by_any_pair() {
    let numbers = [1, 7, u32::MAX.into(), 1 << 32, (1 << 32) + 3, u64::MAX];
    let inputs: Vec<[u64; 2]> = numbers[..3].iter().flat_map(|a| numbers.map(|b| [*a, b])).collect();
    let [quotients, remainders] = ["G_UDIV", "G_UREM"].map(|name| {
        results("gfx1030", [Ty::S32, Ty::S64], &inputs, |b, [word, pair]| {
            let wide = b.resize(word, Ty::S64);
            instruction(name, Ty::S64)(b, [wide, pair])
        })
    });
    assert_eq!(quotients, Vec::from_iter(inputs.iter().map(|[a, b]| a / b)));
    assert_eq!(remainders, Vec::from_iter(inputs.iter().map(|[a, b]| a % b)));
}

#[test]
fn a_quotient_by_two_is_rounded_toward_zero() {
    let numbers = [0, 1, -1, 2, -2, 7, -7, i32::MAX, i32::MIN, i32::MIN + 1];
    let found = results("gfx1030", [Ty::S32], &numbers.map(|n| [n.cast_unsigned().into()]), |b, [word]| {
        let two = b.int(Ty::S32, 2);
        instruction("G_SDIV", Ty::S32)(b, [word, two])
    });
    assert_eq!(found, numbers.map(|n| u64::from((n / 2).cast_unsigned())));
}

#[test]
fn the_sine_of_a_small_angle_keeps_its_sign_and_size() {
    let angles: Vec<[u64; 1]> =
        [0.0, 1e-20, 1e-8, 1e-3].iter().flat_map(|x| [*x, -x]).map(|x| [Single::encode(x)]).collect();
    assert_function::<Single>("G_FSIN", libm::sin, 2, &angles);
    assert_function::<Single>("G_FCOS", libm::cos, 1, &angles);
}

#[test]
fn sines_of_singles_and_halves_hold_for_any_angle() {
    fn of<F: Format>(angles: &[[u64; 1]]) {
        let unit = F::decode(F::encode(1.0) + 1) - 1.0;
        for (name, reference) in [("G_FSIN", libm::sin as fn(f64) -> f64), ("G_FCOS", libm::cos)] {
            for gpu in OLD_AND_NEW {
                for ([x], found) in angles.iter().zip(results(gpu, [F::ty()], angles, instruction(name, F::ty()))) {
                    let (found, wanted) = (F::decode(found), reference(F::decode(*x)));
                    let is_near = (found - wanted).abs() <= 2.0 * unit || (found.is_nan() && wanted.is_nan());
                    assert!(is_near, "{name} of {:e} on {gpu}: {found} for {wanted}", F::decode(*x));
                }
            }
        }
    }
    let of_each_exponent = (0..255).map(|exponent| [exponent << 23 | 0x7d_b6e3]).collect();
    of::<Single>(&[samples::<Single>(&[-8.0..8.0]), of_each_exponent].concat());
    of::<Half>(&samples::<Half>(&[-8.0..8.0]));
}

#[test]
fn sines_of_doubles_and_tangents_hold_for_any_angle() {
    let ranges = [-4.0..4.0, -1e4..1e4, 1e290..1e300];
    let multiples = [1.0, 2.0, 3.0, 1e6].map(|count| [Double::encode(count * std::f64::consts::FRAC_PI_2)]);
    let angles = [samples::<Double>(&ranges), multiples.into()].concat();
    assert_function::<Double>("G_FSIN", libm::sin, 1, &angles);
    assert_function::<Double>("G_FCOS", libm::cos, 1, &angles);
    assert_function::<Double>("G_FTAN", libm::tan, 3, &angles);
    assert_function::<Single>("G_FTAN", libm::tan, 1, &samples::<Single>(&ranges[..1]));
    assert_function::<Half>("G_FTAN", libm::tan, 1, &samples::<Half>(&[]));
}

#[test]
fn inverse_and_hyperbolic_functions() {
    fn of<F: Format>(largest_exponent: f64) {
        let sines = samples::<F>(&[-1.0..1.0, 0.45..0.55]);
        assert_function::<F>("G_FASIN", libm::asin, 3, &sines);
        assert_function::<F>("G_FACOS", libm::acos, 2, &sines);
        assert_function::<F>("G_FATAN", libm::atan, 2, &samples::<F>(&[-3.0..3.0]));
        let exponents = samples::<F>(&[-3.0..3.0, largest_exponent - 1.0..largest_exponent + 1.0]);
        assert_function::<F>("G_FSINH", libm::sinh, 3, &exponents);
        assert_function::<F>("G_FCOSH", libm::cosh, 3, &exponents);
        let points = pairs::<F>();
        for ([y, x], found) in
            points.iter().zip(results("gfx1100", [F::ty(); 2], &points, instruction("G_FATAN2", F::ty())))
        {
            assert_near::<F>(found, F::encode(libm::atan2(F::decode(*y), F::decode(*x))), 2, (y, x));
        }
    }
    of::<Half>(11.0);
    of::<Single>(89.0);
    of::<Double>(710.0);
}

#[test]
fn powers_of_doubles_are_close_at_any_size() {
    // Exponents that bring each base to anywhere in the range of doubles.
    let mut random = Random(3);
    let reaching = samples::<Double>(&[0.5..2.0, 0.999..1.001]).into_iter().map(|[base]| {
        let logarithm = random.below(1400) as f64 - 700.0;
        [base, Double::encode(logarithm / libm::log(Double::decode(base).abs()))]
    });
    let inputs: Vec<_> = pairs::<Double>().into_iter().chain(reaching).collect();
    for ([a, b], found) in inputs.iter().zip(results("gfx1100", [Ty::S64; 2], &inputs, instruction("G_FPOW", Ty::S64)))
    {
        assert_near::<Double>(found, Double::encode(libm::pow(Double::decode(*a), Double::decode(*b))), 2, (a, b));
    }
}

/// The values are those of the tables in the OCP Microscaling specification.
#[test]
fn scaled_conversions_follow_the_narrow_formats() {
    let single = |value: f64| Single::encode(value);
    let convert = |name: &str, part: i64, inputs: &[[u64; 2]]| {
        results("gfx950", [Ty::S32; 2], inputs, |b, [a, scale]| {
            let [old, zero] = [0x1111_1111, 0].map(|bits| Input::from(b.int(Ty::S32, bits)));
            let values = if name.starts_with("pk") {
                vec![old, a.into(), zero, scale.into()]
            } else {
                vec![a.into(), scale.into()]
            };
            b.instruction(
                &format!("llvm.amdgcn.cvt.scalef32.{name}"),
                &[Ty::S32],
                &[values, vec![Input::Number(part)]].concat(),
            )[0]
        })
    };
    let bytes = [[0x7e00, single(1.0)], [0x8100, single(1.0)], [0x3800, single(12.0)]];
    assert_eq!(convert("f32.fp8", 1, &bytes), [448.0, -0.001953125, 8.0].map(single));
    assert_eq!(convert("f32.bf8", 2, &[[0x7b_0000, single(0.5)]]), [single(28672.0)]);
    let floats = [6.0, -1.5, 2.5, 3.5, 0.25].map(|value| [single(value * 4.0), single(4.0)]);
    assert_eq!(convert("pk.fp4.f32", 2, &floats), [0x7, 0xb, 0x4, 0x6, 0x0].map(|code| 0x1100_1111 | code << 16));
}

/// The judge is LLVM's `APFloat`, as ported to Rust. On gfx942 the same codes have half the value.
#[test]
fn conversions_of_8_bit_floats_follow_each_gpus_formats() {
    fn finite<F: Format>() -> Vec<(u64, f32)> {
        (0..256).map(|code| (code, F::decode(code) as f32)).filter(|(_, value)| value.is_finite()).collect()
    }
    for (format, standard) in [("fp8", finite::<Float8E4M3FN>()), ("bf8", finite::<Float8E5M2>())] {
        let halved = standard.iter().filter(|(code, _)| *code != 0x80).map(|(code, value)| (*code, value / 2.0));
        for (gpu, pairs) in [("gfx942", halved.collect()), ("gfx950", standard.clone()), ("gfx1201", standard.clone())]
        {
            let (codes, values): (Vec<u64>, Vec<u64>) =
                pairs.iter().map(|(code, value)| (*code, u64::from(value.to_bits()))).unzip();
            let run = |name: String, inputs: &[u64], rest: &[i64], part: i64| {
                let inputs = Vec::from_iter(inputs.iter().map(|input| [*input]));
                results(gpu, [Ty::S32], &inputs, |b, [a]| {
                    let others = Vec::from_iter(rest.iter().map(|bits| Input::from(b.int(Ty::S32, *bits))));
                    let inputs = [vec![a.into()], others, vec![Input::Number(part)]].concat();
                    b.instruction(&format!("llvm.amdgcn.cvt.{name}"), &[Ty::S32], &inputs)[0]
                })
            };
            let placed = |at: i64, rest: u64| Vec::from_iter(codes.iter().map(|code| code << (8 * at) | rest));
            for byte in 0..4 {
                let others = 0x1111_1111 & !(0xff << (8 * byte));
                assert_eq!(run(format!("f32.{format}"), &placed(byte, others), &[], byte), values, "{format} on {gpu}");
                assert_eq!(run(format!("sr.{format}.f32"), &values, &[7, 0x1111_1111], byte), placed(byte, others));
            }
            assert_eq!(run(format!("pk.{format}.f32"), &values, &[0, 0x1111_1111], 0), placed(0, 0x1111_0000));
            assert_eq!(run(format!("pk.{format}.f32"), &values, &[0, 0x1111_1111], -1), placed(2, 0x1111));
        }
    }
}

#[test]
fn check_follows_wide_integers_to_floats_and_dot_products_of_bytes() {
    let kernel = |(name, from, value, to): (&str, &str, &str, &str)| {
        format!(
            "define amdgpu_kernel void @{name}(ptr addrspace(1) %p) {{
               %lane = call i32 @llvm.amdgcn.workitem.id.x()
               %at = getelementptr i128, ptr addrspace(1) %p, i32 %lane
               %x = load {from}, ptr addrspace(1) %at
               %y = {value}
               store {to} %y, ptr addrspace(1) %at
               ret void
             }}\n"
        )
    };
    let kernels = [
        ("unsigned", "i128", "uitofp i128 %x to double", "double"),
        ("signed", "i128", "sitofp i128 %x to float", "float"),
        ("odd", "i72", "sitofp i72 %x to double", "double"),
        ("dot", "i32", "call float @llvm.amdgcn.dot4.f32.fp8.bf8(i32 %x, i32 1078216704, float 1.0)", "float"),
        ("pair", "i32", "call <2 x float> @llvm.amdgcn.cvt.pk.f32.bf8(i32 %x, i1 true)", "<2 x float>"),
    ];
    assert_contains(&wavesel(&["check", "-mcpu=gfx1201"], &kernels.map(kernel).concat()).out, "5 passed");
}
