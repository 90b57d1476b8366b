//! Random valid programs. A program picks its operands by position, so it stays valid when a step is removed.

use wavesel::{Axis, Builder, Function, Input, Predicate, Selector, Ty, Value};

use crate::support::Random;

#[rustfmt::skip]
pub const INTEGER_OPERATIONS: &[&str] = &[
    "G_ADD", "G_SUB", "G_MUL", "G_AND", "G_OR", "G_XOR", "G_SHL", "G_LSHR", "G_ASHR", "G_ICMP", "G_SELECT", "G_SMIN", "G_SMAX",
    "G_UMIN", "G_UMAX", "G_ABS", "G_UDIV", "G_SDIV", "G_UREM", "G_SREM", "G_UMULH", "G_SMULH", "G_UADDO", "G_SADDO", "G_USUBO",
    "G_SSUBO", "G_UMULO", "G_SMULO", "G_UADDE", "G_USUBE", "G_SADDE", "G_SSUBE", "G_UADDSAT", "G_SADDSAT", "G_USUBSAT",
    "G_SSUBSAT", "G_USHLSAT", "G_SSHLSAT", "G_ROTL", "G_ROTR", "G_FSHL", "G_FSHR", "G_CTPOP", "G_CTLZ", "G_CTTZ",
    "G_CTLZ_ZERO_UNDEF", "G_CTTZ_ZERO_UNDEF", "G_BITREVERSE", "G_BSWAP", "G_SEXT_INREG", "G_SEXT", "G_ZEXT", "G_TRUNC", "G_SCMP",
    "G_UCMP", "G_ABDS", "G_ABDU", "G_FREEZE",
];
#[rustfmt::skip]
pub const FLOAT_OPERATIONS: &[&str] = &[
    "G_FADD", "G_FSUB", "G_FMUL", "G_FMA", "G_FNEG", "G_FABS", "G_FCMP", "G_FMINNUM", "G_FMAXNUM", "G_FMINIMUM", "G_FMAXIMUM",
    "G_FDIV", "G_FSQRT", "G_FFLOOR", "G_FCEIL", "G_INTRINSIC_TRUNC", "G_INTRINSIC_ROUND", "G_INTRINSIC_ROUNDEVEN", "G_SITOFP",
    "G_UITOFP", "G_FPTOSI_SAT", "G_FPTOUI_SAT", "G_FCOPYSIGN", "G_FCANONICALIZE",
];
const VECTOR_OPERATIONS: &[&str] =
    &["G_EXTRACT_VECTOR_ELT", "G_INSERT_VECTOR_ELT", "G_SHUFFLE_VECTOR", "G_VECREDUCE_ADD"];
const INTEGER_TESTS: [&str; 10] = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];
const FLOAT_TESTS: [&str; 8] = ["oeq", "olt", "oge", "one", "uno", "ult", "une", "ugt"];

/// Applies an operation to three values of one type, made fit so that the result is seldom poison.
pub fn apply(b: &mut Builder<'_>, name: &str, [x, y, z]: [Value; 3], detail: usize) -> Vec<Value> {
    let (ty, width) = (x.ty(), x.ty().element_bits());
    let of = |bits: u32| if ty.is_vector() { Ty::vector(ty.lanes(), Ty::scalar(bits)) } else { Ty::scalar(bits) };
    let index = |b: &mut Builder<'_>| {
        let (any, count) = (convert(b, z, Ty::S32), b.int(Ty::S32, ty.lanes().into()));
        if detail.is_multiple_of(2) {
            b.int(Ty::S32, (detail / 2) as i64 % i64::from(ty.lanes()))
        } else {
            b.instruction("G_UREM", &[Ty::S32], &[any.into(), count.into()])[0]
        }
    };
    let (results, inputs): (Vec<Ty>, Vec<Input>) = match &name[2..] {
        "SHL" | "LSHR" | "ASHR" | "USHLSAT" | "SSHLSAT" => {
            let limit = b.int(ty, (1 << width.ilog2()) - 1);
            let amount = if detail.is_multiple_of(3) {
                b.int(ty, (detail / 3) as i64 % i64::from(width))
            } else {
                b.and(y, limit)
            };
            (vec![ty], vec![x.into(), amount.into()])
        }
        "UDIV" | "SDIV" | "UREM" | "SREM" => {
            let one = b.int(ty, 1);
            (vec![ty], vec![x.into(), b.or(y, one).into()])
        }
        "ICMP" => (
            vec![of(1)],
            vec![Input::Predicate(Predicate::integer(INTEGER_TESTS[detail % 10]).unwrap()), x.into(), y.into()],
        ),
        "FCMP" => (
            vec![of(1)],
            vec![Input::Predicate(Predicate::float(FLOAT_TESTS[detail % 8]).unwrap()), x.into(), y.into()],
        ),
        "SELECT" => (vec![ty], vec![b.resize(z, of(1)).into(), x.into(), y.into()]),
        "UADDO" | "SADDO" | "USUBO" | "SSUBO" | "UMULO" | "SMULO" => (vec![ty, of(1)], vec![x.into(), y.into()]),
        "UADDE" | "SADDE" | "USUBE" | "SSUBE" => (vec![ty, of(1)], vec![x.into(), y.into(), b.resize(z, of(1)).into()]),
        "FSHL" | "FSHR" | "FMA" => (vec![ty], vec![x.into(), y.into(), z.into()]),
        "SCMP" | "UCMP" => (vec![of(8)], vec![x.into(), y.into()]),
        "SEXT" | "ZEXT" => (vec![of(width + 1 + detail as u32 % 40)], vec![x.into()]),
        "BSWAP" if !width.is_multiple_of(16) => return vec![x],
        "TRUNC" | "SEXT_INREG" if width == 1 => return vec![x],
        "TRUNC" => (vec![of(1 + detail as u32 % (width - 1))], vec![x.into()]),
        "SEXT_INREG" => (vec![ty], vec![x.into(), Input::Number(1 + detail as i64 % i64::from(width - 1))]),
        "EXTRACT_VECTOR_ELT" => (vec![ty.element()], vec![x.into(), index(b).into()]),
        "INSERT_VECTOR_ELT" => (vec![ty], vec![x.into(), convert(b, y, ty.element()).into(), index(b).into()]),
        "SHUFFLE_VECTOR" => (
            vec![ty],
            vec![
                x.into(),
                y.into(),
                Input::Lanes((0..ty.lanes()).map(|lane| ((detail >> lane) as u32 % (2 * ty.lanes())) as i32).collect()),
            ],
        ),
        "VECREDUCE_ADD" => (vec![ty.element()], vec![x.into()]),
        unary
            if [
                "ABS",
                "CT",
                "BITREV",
                "BSWAP",
                "FREEZE",
                "FNEG",
                "FABS",
                "FSQRT",
                "FFLOOR",
                "FCEIL",
                "INTRINSIC",
                "SITOFP",
                "UITOFP",
                "FPTO",
                "FCANON",
            ]
            .iter()
            .any(|start| unary.starts_with(start)) =>
        {
            (vec![ty], vec![x.into()])
        }
        _ => (vec![ty], vec![x.into(), y.into()]),
    };
    b.instruction(name, &results, &inputs)
}

/// The low bits of a value, or the value with zeros above it, as another type.
pub fn convert(b: &mut Builder<'_>, value: Value, ty: Ty) -> Value {
    let cast = |b: &mut Builder<'_>, value: Value, ty: Ty| {
        if value.ty() == ty { value } else { b.instruction("G_BITCAST", &[ty], &[value.into()])[0] }
    };
    if value.ty() == ty {
        return value;
    }
    let number = cast(b, value, Ty::scalar(value.ty().bits()));
    let resized = b.resize(number, Ty::scalar(ty.bits()));
    cast(b, resized, ty)
}

/// A kernel's inputs, and a row of output for each lane.
pub struct Ports {
    input: Value,
    output: Value,
    lane: Value,
    used: i64,
}

impl Ports {
    pub fn new(b: &mut Builder<'_>) -> Ports {
        Ports {
            input: b.argument(Ty::GLOBAL_POINTER),
            output: b.argument(Ty::GLOBAL_POINTER),
            lane: b.work_item_id(Axis::X),
            used: 0,
        }
    }

    fn next(&mut self, b: &mut Builder<'_>, base: Value, ty: Ty) -> Value {
        self.used += 1;
        let (row, start) = (b.element(base, self.lane, Ty::scalar(1 << 16)), b.int(Ty::S32, self.used * 64));
        self.used += i64::from(ty.bits() / 2048);
        b.element(row, start, Ty::S32)
    }

    /// A value from memory that differs between lanes, or one from the arguments that does not.
    pub fn read(&mut self, b: &mut Builder<'_>, ty: Ty, is_uniform: bool) -> Value {
        let words = Ty::vector(ty.bits().div_ceil(32).max(2), Ty::S32);
        let raw = if is_uniform {
            // Arguments are small numbers, so scramble them.
            let (seed, factor) = (b.argument(Ty::S32), b.int(Ty::S32, 0x2545_f491));
            let parts: Vec<Input> = (0..words.lanes())
                .scan(seed, |word, _| Some(std::mem::replace(word, b.mul(*word, factor)).into()))
                .collect();
            b.instruction("G_BUILD_VECTOR", &[words], &parts)[0]
        } else {
            let address = self.next(b, self.input, words);
            b.load(words, address)
        };
        convert(b, raw, ty)
    }

    pub fn write(&mut self, b: &mut Builder<'_>, value: Value) {
        let dwords = value.ty().bits().div_ceil(32);
        let words = convert(b, value, if dwords == 1 { Ty::S32 } else { Ty::vector(dwords, Ty::S32) });
        let address = self.next(b, self.output, words.ty());
        b.store(words, address);
    }
}

#[derive(Clone, Debug)]
pub enum Step {
    Read(Ty, bool),
    Constant(Ty, i64),
    Compute(&'static str, Ty, [usize; 4]),
    Write(usize),
    /// The condition, the types that come out, and the two arms.
    Branch(usize, Vec<Ty>, [Vec<Step>; 2]),
    /// The condition that ends it early, the types that it carries, and the body.
    Loop(usize, Vec<Ty>, Vec<Step>),
}

fn random_type(random: &mut Random) -> Ty {
    match random.below(16) {
        0..4 => Ty::S1,
        4..10 => Ty::S32,
        10..13 => Ty::scalar(random.pick(&[8, 16, 64, 64])),
        13 => Ty::scalar(random.pick(&[3, 7, 24, 33, 48, 65, 96, 128])),
        _ => Ty::vector(random.pick(&[2, 2, 3, 4, 5]), Ty::scalar(random.pick(&[1, 8, 16, 16, 32, 64]))),
    }
}

pub fn random_steps(random: &mut Random, depth: u32) -> Vec<Step> {
    let step = |random: &mut Random| {
        let (ty, picks) = (random_type(random), [(); 4].map(|()| random.below(1 << 16)));
        let carried = |random: &mut Random| (0..1 + random.below(3)).map(|_| random_type(random)).collect();
        match random.below(20) {
            0..3 => Step::Read(ty, random.below(2) == 0),
            3 => Step::Constant(ty, random.pick(&[0, 1, -1, 2, 255, 0xffff, 1 << 31, 0x1234_5678_9abc])),
            4 => Step::Write(picks[0]),
            5..8 if depth > 0 => Step::Branch(
                picks[0],
                carried(random),
                [random_steps(random, depth - 1), random_steps(random, depth - 1)],
            ),
            8..10 if depth > 0 => Step::Loop(picks[0], carried(random), random_steps(random, depth - 1)),
            10..12 if [16, 32, 64].contains(&ty.element_bits()) => {
                Step::Compute(random.pick(FLOAT_OPERATIONS), ty, picks)
            }
            12..15 if ty.is_vector() => Step::Compute(random.pick(VECTOR_OPERATIONS), ty, picks),
            15..17 => Step::Compute(random.pick(INTEGER_OPERATIONS), ty, picks),
            _ => Step::Compute(random.pick(&INTEGER_OPERATIONS[..11]), ty, picks),
        }
    };
    (0..1 + random.below(3 + depth as usize)).map(|_| step(random)).collect()
}

/// Prefers recent values, so that steps depend on each other.
fn pick(b: &mut Builder<'_>, values: &[Value], position: usize, ty: Ty) -> Value {
    let reach = if position.is_multiple_of(3) { values.len() } else { values.len().min(4) };
    convert(b, values[values.len() - 1 - position / 3 % reach], ty)
}

fn latest(b: &mut Builder<'_>, values: &[Value], types: &[Ty]) -> Vec<Value> {
    types.iter().enumerate().map(|(index, ty)| pick(b, values, index * 3, *ty)).collect()
}

fn emit(b: &mut Builder<'_>, ports: &std::cell::RefCell<Ports>, steps: &[Step], mut values: Vec<Value>) -> Vec<Value> {
    for step in steps {
        let made = match step {
            Step::Read(ty, is_uniform) => vec![ports.borrow_mut().read(b, *ty, *is_uniform)],
            Step::Constant(ty, value) => vec![b.int(*ty, *value)],
            Step::Compute(name, ty, [x, y, z, detail]) => {
                let inputs = [x, y, z].map(|position| pick(b, &values, *position, *ty));
                apply(b, name, inputs, *detail)
            }
            Step::Write(position) => {
                ports.borrow_mut().write(b, values[position % values.len()]);
                Vec::new()
            }
            Step::Branch(condition, types, arms) => {
                let condition = pick(b, &values, *condition, Ty::S1);
                let arm = |b: &mut Builder<'_>, index: usize| {
                    let inner = emit(b, ports, &arms[index], values.clone());
                    latest(b, &inner, types)
                };
                b.if_else(condition, types, |b| arm(b, 0), |b| arm(b, 1))
            }
            Step::Loop(condition, types, body) => {
                let [zero, one, most] = [0, 1, 4].map(|value| b.int(Ty::S32, value));
                let initial = [vec![zero], latest(b, &values, types)].concat();
                b.repeat_until(&initial, |b, variables| {
                    let (inner, count) =
                        (emit(b, ports, body, [&values, variables].concat()), b.add(variables[0], one));
                    let (is_last, stops) = (b.compare(Predicate::EQ, count, most), pick(b, &inner, *condition, Ty::S1));
                    (b.or(is_last, stops), [vec![count], latest(b, &inner, types)].concat())
                })
            }
        };
        values.extend(made);
    }
    values
}

/// How many values a program keeps to its end, and how many registers it gets.
#[derive(Clone, Copy, Debug)]
pub enum Pressure {
    Low,
    /// It has a few more live values than the fewest registers that a function can ask for, of either kind.
    High,
}

pub fn build(selector: &Selector, steps: &[Step], pressure: Pressure) -> Function {
    let mut b = selector.kernel("random");
    let mut ports = Ports::new(&mut b);
    let mut start = Vec::from([true, false].map(|is_uniform| ports.read(&mut b, Ty::S32, is_uniform)));
    let (unwritten, most_written) = match pressure {
        Pressure::Low => (start.len(), 4),
        Pressure::High => {
            b.set_attribute("amdgpu-num-vgpr", "12");
            b.set_attribute("amdgpu-num-sgpr", "24");
            for ty in [Ty::scalar(128), Ty::S64, Ty::S16, Ty::vector(3, Ty::S32), Ty::S32] {
                start.extend([true, false].map(|is_uniform| ports.read(&mut b, ty, is_uniform)));
            }
            start.extend([(); 3].map(|()| ports.read(&mut b, Ty::scalar(128), true)));
            (0, usize::MAX)
        }
    };
    let ports = ports.into();
    let values = emit(&mut b, &ports, steps, start);
    values
        .into_iter()
        .skip(unwritten)
        .rev()
        .take(most_written)
        .for_each(|value| ports.borrow_mut().write(&mut b, value));
    b.finish().unwrap()
}

/// Each program that is one step shorter, or has one structure replaced by its body.
fn smaller(steps: &[Step]) -> Vec<Vec<Step>> {
    let replacements = |step: &Step| -> Vec<Vec<Step>> {
        match step {
            Step::Branch(condition, types, [a, b]) => {
                let arms = smaller(a)
                    .into_iter()
                    .map(|a| [a, b.clone()])
                    .chain(smaller(b).into_iter().map(|b| [a.clone(), b]));
                [a.clone(), b.clone()]
                    .into_iter()
                    .chain(arms.map(|arms| vec![Step::Branch(*condition, types.clone(), arms)]))
                    .collect()
            }
            Step::Loop(condition, types, body) => [body.clone()]
                .into_iter()
                .chain(smaller(body).into_iter().map(|body| vec![Step::Loop(*condition, types.clone(), body)]))
                .collect(),
            _ => Vec::new(),
        }
    };
    let at = |index: usize| {
        [Vec::new()]
            .into_iter()
            .chain(replacements(&steps[index]))
            .map(move |middle| [&steps[..index], &middle, &steps[index + 1..]].concat())
    };
    (0..steps.len()).flat_map(at).collect()
}

pub fn shrink(mut steps: Vec<Step>, fails: impl Fn(&[Step]) -> bool) -> Vec<Step> {
    while let Some(next) = smaller(&steps).into_iter().find(|candidate| fails(candidate)) {
        steps = next;
    }
    steps
}
