use wavesel::{
    AccessOptions, AtomicOp, Builder, Error, MatrixShape, MemoryOrder, ModuleBuilder, Reduction, Scope, Ty, Value,
};

use crate::support::{assert_contains, selector};

/// It gets an `s32` and a pointer.
type Misuse = fn(&mut Builder<'_>, Value, Value);

#[test]
fn an_error_names_the_call_and_its_place() {
    let selector = selector("gfx1100");
    let mut b = selector.kernel("k");
    let (narrow, wide) = (b.argument(Ty::S32), b.argument(Ty::S64));
    let (sum, line) = (b.add(narrow, wide), line!());
    b.mul(sum, wide);
    let expected =
        format!("in function `k`: `add` at {}:{line}:26: the operand `b` is `s64`, but must be `s32`", file!());
    assert_contains(&b.finish().unwrap_err().to_string(), &expected);
}

#[test]
fn misuse_of_a_function() {
    #[rustfmt::skip]
    let misuses: [(Misuse, &str, &str); 27] = [
        (|b, _, p| _ = b.add(p, p), "add", "`pointer_to_int` gives one"),
        (|b, x, _| { let byte = b.resize(x, Ty::S8); b.sqrt(byte); }, "sqrt", "`s8` is no float type"),
        (|b, x, _| _ = b.bitcast(x, Ty::S64), "bitcast", "of one size"),
        (|b, x, _| _ = b.select(x, x, x), "select", "a condition is an `s1`"),
        (|b, x, _| _ = b.vector(&[x]), "vector", "no vector of 1 times `s32`"),
        (|b, x, _| { let pair = b.splat(x, 2); b.extract(pair, 2); }, "extract", "has no element 2"),
        (|b, x, _| _ = b.reduce(Reduction::Add, x), "reduce", "`wave_reduce` is for lanes"),
        (|b, x, _| _ = b.wave_shuffle_xor(x, 32), "wave_shuffle_xor", "a wave has 32 lanes"),
        (|b, x, _| _ = b.matrix_product(MatrixShape::WMMA_F32_16X16X16_F16, x, x, x), "matrix_product", "<16 x s16>"),
        (|b, _, p| _ = b.load_with(Ty::S32, p, AccessOptions::new().align(3)), "load_with", "a power of two"),
        (|b, x, p| b.store_with(x, p, AccessOptions::atomic(MemoryOrder::Acquire, Scope::Wave)), "store_with", "cannot acquire"),
        (|b, x, p| _ = b.atomic_with(AtomicOp::Add, p, x, AccessOptions::new()), "atomic_with", "`AccessOptions::atomic`"),
        (|b, x, p| _ = b.buffer_load(Ty::S32, p, x, AccessOptions::new()), "buffer_load", "must be `p8`"),
        (|b, _, _| b.fence(MemoryOrder::Relaxed, Scope::Device), "fence", "cannot be relaxed"),
        (|b, _, _| _ = b.shared(1 << 20), "shared", "KiB of shared memory"),
        (|b, _, _| b.set_group_size([64, 64, 1]), "set_group_size", "not 4096"),
        (|b, _, _| _ = b.parameter(0), "parameter", "use `argument`"),
        (|b, x, _| b.ret(&[x]), "ret", "it returns `[s32]` in place of `[]`"),
        (|b, x, p| { b.ret(&[]); b.store(x, p) }, "store", "has ended the block"),
        (|b, _, _| b.break_loop(), "break_loop", "in no loop"),
        (|b, x, _| b.repeat(|b| b.break_with(&[x])), "break_with", "in place of `[]`"),
        (|b, _, _| { let entry = b.current_block(); b.jump(entry) }, "jump", "the entry block"),
        (|b, _, _| { let next = b.create_block(); b.jump(next) }, "finish", "a block from `create_block` at tests"),
        (|b, x, _| { let to = b.create_block(); b.switch(x, &[(1, to), (1, to)], to) }, "switch", "the case 1 twice"),
        (|b, x, _| { let to = b.create_block(); b.switch(x, &[(1 << 32, to)], to) }, "switch", "does not fit"),
        (|b, x, p| { let variable = b.variable(x); b.set(variable, p) }, "set", "the variable is `s32`, not `p1`"),
        (|b, _, p| _ = b.instruction("G_LOAD", &[Ty::S32], &[p.into()]), "instruction", "use `load`"),
    ];
    let selector = selector("gfx1100");
    for (misuse, method, cause) in misuses {
        let mut b = selector.kernel("k");
        let (x, pointer) = (b.argument(Ty::S32), b.argument(Ty::GLOBAL_POINTER));
        misuse(&mut b, x, pointer);
        let message = b.finish().unwrap_err().to_string();
        assert_contains(&message, &format!("in function `k`: `{method}` at {}", file!()));
        assert_contains(&message, cause);
    }
}

#[test]
fn handles_of_another_function_are_refused() {
    let selector = selector("gfx1100");
    // Not even the name tells these two apart.
    let mut other = selector.kernel("k");
    let (block, variable) = (other.create_block(), other.declare_variable(Ty::S32));
    let value = other.get(variable);
    let misuses: [&dyn Fn(&mut Builder<'_>); 3] = [&|b| b.jump(block), &|b| _ = b.get(variable), &|b| _ = b.neg(value)];
    for misuse in misuses {
        let mut b = selector.kernel("k");
        b.argument(Ty::S64);
        misuse(&mut b);
        assert_contains(&b.finish().unwrap_err().to_string(), "comes from another function");
    }
}

#[test]
fn misuse_of_a_module() {
    let selector = selector("gfx1100");
    let stranger = selector.module().constant_table("stranger", &[1]);
    type Misuse<'a> = &'a dyn Fn(&mut ModuleBuilder<'_>);
    #[rustfmt::skip]
    let misuses: [(Misuse<'_>, &str); 8] = [
        (&|module| _ = module.declare("f", &[], &[]), "it has no code"),
        (&|module| _ = module.declare("f", &[Ty::scalar(0)], &[]), "not a valid type"),
        (&|module| _ = module.global("", &[]), "a name is not empty"),
        (&|module| { module.shared("k", 4); module.add(selector.kernel("k")) }, "has taken the name"),
        (&|module| { let f = module.declare("f", &[], &[]); (0..2).for_each(|_| module.add(module.function(&f))) }, "its code already"),
        (&|module| { let f = module.declare("f", &[], &[Ty::S32]); module.add(module.function(&f)) }, "has no terminator"),
        (&|module| { let (f, mut b) = (module.import("f", &[Ty::S32], &[]), selector.kernel("k")); b.call(&f, &[]); module.add(b) },
         "the arguments are `[]` in place of `[s32]`"),
        (&|module| { let mut b = selector.kernel("k"); b.address_of(&stranger); module.add(b) }, "is not of this module"),
    ];
    for (misuse, cause) in misuses {
        let mut module = selector.module();
        misuse(&mut module);
        assert_contains(&module.finish().unwrap_err().to_string(), cause);
    }
}

#[test]
fn a_suggested_name_is_one_that_the_builder_takes() {
    let selector = selector("gfx1100");
    let refusal = |name: &str| {
        let mut b = selector.kernel("k");
        b.instruction(name, &[], &[]);
        match b.finish() {
            Err(Error::Misuse { cause, .. }) => Some(cause),
            _ => None,
        }
    };
    let mut suggestions = 0;
    for typo in
        ["G_LOADD", "G_STOR", "G_PHII", "G_BRR", "G_CONSTAN", "G_CALLL", "V_ADD_F32", "llvm.amdgcn.rcpp", "llvm.fmaa"]
    {
        let cause = refusal(typo).unwrap();
        if let Some((_, name)) = cause.split_once("did you mean `") {
            assert_eq!(refusal(name.trim_end_matches("`?")), None, "for {typo}");
            suggestions += 1;
        }
    }
    assert!(suggestions >= 4, "{suggestions}");
}
