//! Wrong IR gets a place and a cause, and nothing crashes. `WAVESEL_CASES=1000000 cargo test --release fuzzed_ir` is the long run.

use pretty_assertions::assert_eq;
use rayon::prelude::*;
use wavesel::{Error, SourceError};

use super::{TOUR, kernel, values};
use crate::random::mutate;
use crate::support::{
    Random, assert_all_survive, assert_contains, cases, llvm_tool, run, selector, selector_with, survives, wavesel,
};

/// Each with a `§` at the place of its error.
const IN_BODIES: [(&str, &str); 33] = [
    ("%a = §ad i32 1, 2", "expected an instruction, not `ad`"),
    ("%a = add i32 %n §%n", "expected `,`"),
    ("%a = add i64 §%n, 1", "`%n` has the type `i64` here, but `i32` earlier"),
    ("%a = add §float 1.0, 1.0", "expected an integer type, not `float`"),
    ("%a = add §exact i32 1, 1", "expected a type"),
    ("%a = add i32 §%b, 1", "`%b` is not defined"),
    ("§%a = add i32 %b, 1\n%b = add i32 1, 1", "`%b` is not defined on every path"),
    ("%a = add i32 §1.0, 1", "expected a value of the type `i32`"),
    ("%a = fadd float §0x3FB999999999999A, 1.0", "not a value of the type `float`"),
    ("%a = add i32 1, 1\n§%a = add i32 1, 1", "`%a` is defined twice"),
    ("%5 = add i32 1, 1\n§%4 = add i32 1, 1", "the next is `%6`"),
    ("§%a = store i32 1, ptr null", "no value to name"),
    ("%a = §zext i32 %n to i16", "`zext` cannot make `i16` from `i32`"),
    ("%a = §bitcast ptr addrspace(1) %out to ptr", "cannot make `ptr`"),
    ("%a = icmp §oeq i32 1, 1", "expected a comparison"),
    ("%a = select §i32 %n, i32 1, i32 2", "expected `i1`"),
    ("%a = extractvalue { i8, i8 } undef, §2", "has no member 2"),
    ("%a = getelementptr { i8 }, ptr null, i32 0, §i32 %n", "must be a constant"),
    ("%a = shufflevector <2 x i8> undef, <2 x i8> undef, <1 x i32> <i32 §4>", "a lane from 0 to 3"),
    ("%a = load §%nothing, ptr null", "the type `%nothing` is not defined"),
    ("%a = load i32, ptr null, align §3", "power of two"),
    ("%a = load atomic i32, ptr null §release, align 4", "an ordering"),
    ("%a = load i32, ptr §@nothing", "`@nothing` is not defined"),
    ("%a = load i32, ptr null, !range §!4", "`!4` is not defined"),
    ("%a = atomicrmw add ptr null, §i7 1 monotonic", "for an atomic access"),
    ("br label %b\nb:\n%a = add i32 1, 1\n§%p = phi i32 [ 1, %0 ]", "a phi must come before"),
    ("br i1 true, label %b, label %c\nb:\nbr label %c\nc:\n§%p = phi i32 [ 1, %b ]", "one value for each predecessor"),
    ("br label §%0", "entry block"),
    ("%a = add i32 1, 1\n§b:", "no terminator"),
    ("switch i8 0, label %b [ i8 -1, label %b i8 §255, label %b ]\nb:", "has the case already"),
    ("ret §i32 1", "expected the type `void`"),
    ("call void @llvm.amdgcn.s.sleep(i32 §%n)", "expected a constant"),
    ("%a = call i32 asm \"\", \"=v\"()\n%b = call i32 §asm \"\", \"v\"(i32 %a)", "do not match"),
];

const IN_MODULES: [(&str, &str); 11] = [
    ("§defin void @f() { ret void }", "expected a definition or a declaration"),
    ("define void @f() §{ ret void", "no closing `}`"),
    ("define void @f() §nounwnd { ret void }", "expected an attribute"),
    ("declare void @f()\ndeclare void §@f()", "`@f` is defined twice"),
    ("declare void @f(i32 §i32)", "expected `,` or `)`"),
    ("@g = global [2 x i8] [i8 1§]", "expected `,`"),
    ("@g = global [2 x i8] c§\"abc\"", "has the type `[3 x i8]`"),
    ("@g = global ptr §@h", "`@h` is not defined"),
    ("%t = type { %t }\n@g = global §%t zeroinitializer", "`%t` has no size"),
    ("@g = global i8 0 §/* and so on", "a comment that never ends"),
    ("!0 = !§{ !\"é\"", "never closed"),
];

fn marked_mistakes() -> impl Iterator<Item = (String, &'static str)> {
    let in_modules = IN_MODULES.map(|(text, cause)| (text.to_owned(), cause));
    IN_BODIES.map(|(body, cause)| (kernel(body), cause)).into_iter().chain(in_modules)
}

#[track_caller]
fn error_in(ir: &str) -> SourceError {
    match selector("gfx900").process("k.ll", ir) {
        Err(Error::Source(error)) => error,
        other => panic!("{other:?} for {ir}"),
    }
}

#[test]
fn each_mistake_in_ir_is_located() {
    for (marked, cause) in marked_mistakes() {
        let (error, before) = (error_in(&marked.replace('§', "")), marked.split('§').next().unwrap());
        let place = (before.split('\n').count(), before.rsplit('\n').next().unwrap().chars().count() + 1);
        assert_contains(&error.cause, cause);
        assert_eq!((error.line as usize, error.column as usize), place, "{error}");
    }
}

#[test]
fn llvm_refuses_those_mistakes_too() {
    let Some(mut assembler) = llvm_tool("llvm-as") else { return };
    assembler.arg("--disable-output");
    for (marked, _) in marked_mistakes() {
        assert_ne!(run(&mut assembler, &marked.replace('§', "")).status, Some(0), "{marked}");
    }
    assert_eq!(run(&mut assembler, TOUR).err, "");
}

#[test]
fn what_wavesel_does_not_take_fails_only_its_function() {
    let constructs = [
        ("invoke void @g() to label %a unwind label %a\na:", "exceptions (`invoke`)"),
        ("call i32 (ptr, ...) @printf(ptr null, i32 %n)", "`printf`"),
        ("call void (...) @g(i32 %n)", "variadic functions"),
        ("load i32, ptr addrspace(7) null", "buffer fat pointers"),
        ("fadd fp128 0xL0, 0xL0", "values of the type `fp128`"),
        ("load [5000 x i8], ptr null", "values of the type `[5000 x i8]`"),
        ("call i1 @llvm.amdgcn.class.bf16(bfloat 0xR0, i32 1)", "`llvm.amdgcn.class` of `bfloat`"),
        ("call void @llvm.amdgcn.s.barrier.nothing()", "`llvm.amdgcn.s.barrier.nothing`"),
    ];
    for (body, construct) in constructs {
        let ir = kernel(body) + "declare i32 @printf(ptr, ...)\ndefine void @g() { ret void }";
        let output = selector("gfx900").process("k.ll", &ir).unwrap();
        let [remark] = &output.remarks[..] else { panic!("{:?}", output.remarks) };
        assert_eq!((&*remark.function, remark.line), ("k", 2));
        assert_contains(&remark.message, &format!("does not take {construct}"));
        assert_contains(&output.text, "SI_RETURN");
    }
}

#[test]
fn a_remark_names_the_source_location() {
    let ir = TOUR.replace(
        "%first = ",
        "%x = call float @llvm.experimental.constrained.sqrt.f32(float undef, metadata !\"round.dynamic\", metadata !\"fpexcept.strict\"), !dbg !5\nstore float %x, ptr null\n%first = ",
    );
    let remarks = selector_with("gfx900", |options| options.optimize = false).process("k.ll", &ir).unwrap().remarks;
    assert_eq!(remarks[0].source_location.as_deref(), Some("tour.c:41:9"));
    assert_contains(&remarks[0].input.as_ref().unwrap().text, "constrained.sqrt");
}

#[test]
fn ir_past_a_limit_is_refused() {
    let nested = |open: &str, inner: &str, close: &str| open.repeat(100_000) + inner + &close.repeat(100_000);
    let chain: String = (0..1000).map(|index| format!("%t{} = type {{ %t{index} }}\n", index + 1)).collect();
    let deep = [
        format!("@g = external global {}", nested("[1 x ", "i8", "]")),
        format!("@g = global i32 {}", nested("add (i32 ", "1", ", i32 1)")),
        kernel(&format!("store i32 {}, ptr null", nested("add (i32 ", "1", ", i32 1)"))),
        format!("%t0 = type i8\n{chain}"),
        format!("{}\n%t0 = type i8", chain.lines().rev().collect::<Vec<_>>().join("\n")),
    ];
    for ir in deep {
        assert_contains(&error_in(&ir).cause, "nests more than 128 deep");
    }
    let sparse = "@g = global { [999999999999 x i8], i8 } { [999999999999 x i8] zeroinitializer, i8 1 }";
    assert_contains(&error_in(sparse).cause, "256 MiB");
    let empty = kernel("%a = load [4000000000 x [4000000000 x {}]], ptr null");
    assert_eq!(selector("gfx900").process("k.ll", &empty).unwrap().remarks, []);
}

#[test]
fn bitcode_is_recognized() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, b"BC\xC0\xDE5\x14").unwrap();
    assert_contains(&wavesel(&[file.path().to_str().unwrap()], "").err, "llvm-dis");
}

#[test]
fn fuzzed_ir() {
    let mut seeds: Vec<String> = values::programs().map(|(program, _)| program).collect();
    seeds.extend(vec![TOUR.to_owned(); seeds.len() / 2]);
    let selectors =
        ["tahiti", "gfx90a", "gfx1100", "gfx1201"].map(|gpu| selector_with(gpu, |options| options.verify = false));
    let attempt = |seed: u64| {
        let mut random = Random(seed);
        let (text, selector) =
            (mutate(&seeds[random.below(seeds.len())], &mut random), &selectors[random.below(selectors.len())]);
        survives(|| selector.process("fuzz", &text).is_ok(), || format!("seed {seed}:\n{text}"))
    };
    assert_all_survive((0..cases(2000)).into_par_iter().map(attempt).collect());
}
