//! Each float operation on the result of each other compiles, so no combine of two builds what is not legal.

use rayon::prelude::*;
use wavesel::FileType;

use crate::support::selector;

/// `X` is the operand, `T` its type, and `K(n)` a constant of that type.
const OPERATIONS: [&str; 16] = [
    "fneg fast T X",
    "fadd fast T X, %y",
    "fsub fast T K(-0.0), X",
    "fsub fast T %y, X",
    "fmul fast T X, %y",
    "fmul fast T X, K(-1.0)",
    "fmul fast T X, K(2.0)",
    "fdiv fast T K(-1.0), X",
    "select i1 %c, T X, T K(2.0)",
    "call fast T @llvm.fabs(T X)",
    "call fast T @llvm.sqrt(T X)",
    "call fast T @llvm.canonicalize(T X)",
    "call fast T @llvm.minnum(T X, T K(1.0))",
    "call fast T @llvm.maxnum(T X, T K(0.0))",
    "call fast T @llvm.fma(T X, T %y, T %x)",
    "fptrunc fast W %wide to T",
];

fn module(element: &str, wider: &str, is_pair: bool) -> String {
    let of = |element: &str| if is_pair { format!("<2 x {element}>") } else { element.to_owned() };
    let mut text = String::new();
    for (index, first) in OPERATIONS.iter().enumerate() {
        for (other, second) in OPERATIONS.iter().enumerate() {
            let [first, second] = [first.replace('X', "%x"), second.replace('X', "%a")];
            text += &format!("define T @f{index}.{other}(T %x, T %y, i1 %c, W %wide) {{\n");
            text += &format!("%a = {first}\n%b = {second}\nret T %b\n}}\n");
        }
    }
    for number in ["-1.0", "-0.0", "0.0", "1.0", "2.0"] {
        let constant = if is_pair { format!("splat ({element} {number})") } else { number.to_owned() };
        text = text.replace(&format!("K({number})"), &constant);
    }
    text.replace('T', &of(element)).replace('W', &of(wider))
}

#[test]
fn each_pair_compiles() {
    ["gfx900", "gfx950", "gfx1201"].into_par_iter().for_each(|gpu| {
        for (element, wider) in [("half", "float"), ("bfloat", "float"), ("float", "double")] {
            for is_pair in [false, true] {
                let compiled = selector(gpu).compile("pairs", &module(element, wider, is_pair), FileType::Object);
                assert_eq!(compiled.err().map(|error| error.to_string()), None, "{element} on {gpu}");
            }
        }
    });
}
