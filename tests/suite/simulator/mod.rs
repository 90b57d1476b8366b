//! Evidence that the simulator is right: it agrees with Rust, and it catches planted faults.

mod golden;
mod hardware;
mod matrices;
mod runs;

use pretty_assertions::assert_eq;
use wavesel::{Axis, CheckOptions, Dispatch, Error, KernelArgument, Pass, RuleFile, Ty, Verdict};

use crate::support::{ADD, Random, assert_contains, llvm_tool, run, selector, selector_with};

/// Runs a generic instruction, unselected, on pairs of 64-bit cells of which it uses the low bits.
fn evaluate(name: &str, ty: Ty, pairs: &[[u64; 2]]) -> Vec<u64> {
    let selector = selector("gfx900");
    let mut b = selector.kernel("evaluate");
    let id = b.work_item_id(Axis::X);
    let cells = [(); 2].map(|()| b.argument(Ty::GLOBAL_POINTER)).map(|buffer| b.element(buffer, id, Ty::S64));
    let inputs = cells.map(|cell| b.load(ty, cell).into());
    let result = b.instruction(name, &[ty], &inputs)[0];
    let wide = b.resize(result, Ty::S64);
    b.store(wide, cells[0]);
    let mut buffers =
        [0, 1].map(|side| KernelArgument::Buffer(pairs.iter().flat_map(|pair| pair[side].to_le_bytes()).collect()));
    selector.simulate(&b.finish().unwrap(), &Dispatch::new([1; 3], [pairs.len() as u32, 1, 1]), &mut buffers).unwrap();
    let [KernelArgument::Buffer(bytes), _] = buffers else { panic!() };
    bytes.as_chunks().0.iter().map(|cell| u64::from_le_bytes(*cell)).collect()
}

fn agrees(name: &str, bits: u32, expected: impl Fn(u64, u64) -> Option<u64>) {
    let mut random = Random(bits.into());
    let mut draw = || {
        let any = random.bits();
        random.pick(&[0, 1, u64::MAX, 1 << (bits - 1), any % 70, any, any, any >> 20]) & u64::MAX >> (64 - bits)
    };
    let pairs: Vec<[u64; 2]> = (0..400).map(|_| [draw(), draw()]).filter(|[a, b]| expected(*a, *b).is_some()).collect();
    let wanted: Vec<u64> =
        pairs.iter().filter_map(|[a, b]| Some(expected(*a, *b)? & u64::MAX >> (64 - bits))).collect();
    assert_eq!(evaluate(name, Ty::scalar(bits), &pairs), wanted, "{name} on {bits} bits");
}

macro_rules! integers {
    ($($test:ident: $unsigned:ty, $signed:ty;)*) => {$(
        #[test]
        fn $test() {
            let unsigned: [(&str, fn($unsigned, $unsigned) -> Option<$unsigned>); 14] = [
                ("G_ADD", |a, b| Some(a.wrapping_add(b))), ("G_SUB", |a, b| Some(a.wrapping_sub(b))), ("G_MUL", |a, b| Some(a.wrapping_mul(b))),
                ("G_UDIV", |a, b| a.checked_div(b)), ("G_UREM", |a, b| a.checked_rem(b)), ("G_UMIN", |a, b| Some(a.min(b))),
                ("G_XOR", |a, b| Some(a ^ b)), ("G_SHL", |a, b| a.checked_shl(u64::from(b).try_into().ok()?)),
                ("G_LSHR", |a, b| a.checked_shr(u64::from(b).try_into().ok()?)), ("G_ROTL", |a, b| Some(a.rotate_left((u64::from(b) % 64) as u32))),
                ("G_UADDSAT", |a, b| Some(a.saturating_add(b))), ("G_USUBSAT", |a, b| Some(a.saturating_sub(b))),
                ("G_ABDU", |a, b| Some(a.abs_diff(b))), ("G_UMULH", |a, b| ((u128::from(a) * u128::from(b)) >> <$unsigned>::BITS).try_into().ok()),
            ];
            let signed: [(&str, fn($signed, $signed) -> Option<$signed>); 6] = [
                ("G_SDIV", |a, b| a.checked_div(b)), ("G_SREM", |a, b| a.checked_rem(b)), ("G_SMAX", |a, b| Some(a.max(b))),
                ("G_ASHR", |a, b| a.checked_shr(i64::from(b).try_into().ok()?)), ("G_SADDSAT", |a, b| Some(a.saturating_add(b))),
                ("G_SSUBSAT", |a, b| Some(a.saturating_sub(b))),
            ];
            unsigned.into_iter().for_each(|(name, rust)| agrees(name, <$unsigned>::BITS, |a, b| rust(a as _, b as _).map(u64::from)));
            signed.into_iter().for_each(|(name, rust)| agrees(name, <$signed>::BITS, |a, b| rust(a as _, b as _).map(|value| value as u64)));
        }
    )*};
}

integers! {
    bytes_agree_with_rust: u8, i8;
    words_agree_with_rust: u32, i32;
    long_words_agree_with_rust: u64, i64;
}

#[test]
fn floats_agree_with_rust() {
    macro_rules! both {
        ($($name:literal $sign:tt),*) => {$(
            agrees($name, 32, |a, b| Some(f32::from_bits(a as u32) $sign f32::from_bits(b as u32)).filter(|x| !x.is_nan()).map(|x| x.to_bits().into()));
            agrees($name, 64, |a, b| Some(f64::from_bits(a) $sign f64::from_bits(b)).filter(|x| !x.is_nan()).map(f64::to_bits));
        )*};
    }
    both!("G_FADD" +, "G_FSUB" -, "G_FMUL" *, "G_FDIV" /);
}

fn verdict(rule: &str, text: &str) -> Verdict {
    let selector = selector_with("gfx900", |options| options.rules.push(RuleFile::overlay("planted.td", rule)));
    selector.check(&selector.read("input", text).unwrap()[0], &CheckOptions::default()).unwrap()
}

#[track_caller]
fn assert_caught(rule: &str, text: &str, pass: Pass) {
    assert_eq!(verdict("", text), Verdict::Passed);
    let Verdict::Failed(mismatch) = verdict(rule, text) else { panic!("not caught: {rule}") };
    assert_eq!(mismatch.pass, Some(pass));
    assert!(!mismatch.lanes.is_empty());
}

#[test]
fn swapped_operands_are_caught() {
    assert_caught(
        "def wrong : Select<(G_SUB $a, $b), (V_SUB_U32_e64 $b, $a)>;",
        &ADD.replace("G_ADD", "G_SUB"),
        Pass::Select,
    );
}

#[test]
fn a_lost_carry_is_caught() {
    let wide = ADD.replace("s32", "s64").replace("$vgpr1", "$vgpr2_vgpr3").replace("$vgpr0", "$vgpr0_vgpr1");
    assert_caught("def wrong : Legalize<[G_ADD], [SplitBits<[s64], s32>]>;", &wide, Pass::Legalize);
}

#[test]
fn signed_for_unsigned_is_caught() {
    assert_caught(
        "def wrong : Select<(G_LSHR $a, $b), (V_ASHRREV_I32_e64 $b, $a)>;",
        &ADD.replace("G_ADD", "G_LSHR"),
        Pass::Select,
    );
}

#[test]
fn an_sgpr_for_a_divergent_value_is_caught() {
    assert_caught("def wrong : Banks<[G_ADD], [Map<Always, [], Sgpr>]>;", ADD, Pass::RegBank);
}

#[test]
fn garbage_above_a_narrow_value_is_caught() {
    let narrow = ADD.replace(
        "%2:_(s32) = G_ADD %0, %1",
        "%3:_(s7) = G_TRUNC %0\n    %4:_(s7) = G_TRUNC %1\n    %5:_(s7) = G_UMIN %3, %4\n    %2:_(s32) = G_ANYEXT %5",
    );
    assert_caught("def wrong : Legalize<[G_UMIN], [Widen<[Below<16>], s32>]>;", &narrow, Pass::Legalize);
}

#[test]
fn any_value_may_stand_for_an_undefined_one() {
    let undefined = ADD.replace("G_ADD %0, %1", "G_IMPLICIT_DEF");
    assert_eq!(verdict("def any : Lower<(G_IMPLICIT_DEF), (is 7)>;", &undefined), Verdict::Passed);
}

#[test]
fn a_partly_undefined_integer_is_not_taken_for_a_nan() {
    let exponent = "%3:_(s32) = G_IMPLICIT_DEF\n    %4:_(s32) = G_CONSTANT i32 2139095040\n    %2:_(s32) = G_OR %3, %4";
    let text = ADD.replace("%2:_(s32) = G_ADD %0, %1", exponent);
    assert_eq!(verdict("def zero : Lower<(G_IMPLICIT_DEF), (is 0)>;", &text), Verdict::Passed);
}

#[test]
fn any_nan_passes_for_another_but_an_infinity_does_not() {
    let text =
        ADD.replace("%2:_(s32) = G_ADD %0, %1", "%3:_(s32) = G_FCONSTANT float -1.0\n    %2:_(s32) = G_FSQRT %3");
    let giving = |bits: u32| format!("def given : Lower<(G_FSQRT $a), (is {bits})>;");
    for nan in [0x7fc0_0000, 0xffc1_2345, 0x7f80_0001] {
        assert_eq!(verdict(&giving(nan), &text), Verdict::Passed);
    }
    assert_caught(&giving(0x7f80_0000), &text, Pass::Legalize);
}

#[test]
fn an_unknown_instruction_is_named_and_never_passes() {
    let Verdict::NotChecked(reason) = verdict("", &ADD.replace("SI_RETURN", "S_MYSTERY 1\n    SI_RETURN")) else {
        panic!()
    };
    assert_contains(&reason, "`S_MYSTERY`");
}

#[test]
fn an_endless_loop_meets_the_step_limit() {
    let Verdict::NotChecked(reason) =
        verdict("", "name: spin\nbody: |\n  bb.0:\n    G_BR %bb.1\n  bb.1:\n    G_BR %bb.1\n")
    else {
        panic!()
    };
    assert_contains(&reason, "step limit");
}

#[test]
fn an_access_outside_the_buffers_is_an_error() {
    let selector = selector("gfx900");
    let mut b = selector.kernel("overrun");
    let (buffer, id) = (b.argument(Ty::GLOBAL_POINTER), b.work_item_id(Axis::X));
    let address = b.element(buffer, id, Ty::S32);
    b.store(id, address);
    let outcome = selector.simulate(
        &b.finish().unwrap(),
        &Dispatch::new([1; 3], [4, 1, 1]),
        &mut [KernelArgument::Buffer(vec![0; 12])],
    );
    assert!(matches!(outcome, Err(Error::Simulation { cause, .. }) if cause.contains("in no buffer")));
}

#[test]
fn llc_miscompiles_a_divergent_phi_of_uniform_values() {
    let Some(mut llc) = llvm_tool("llc") else { return };
    let text = include_str!("../../golden/cases/divergent-phi-of-uniforms.mir");
    let theirs = run(
        llc.args([
            "-x=mir",
            "-mtriple=amdgcn-amd-amdpal",
            "-mcpu=gfx1100",
            "-run-pass=legalizer,regbankselect,instruction-select",
            "-o=-",
        ]),
        text,
    );
    let selector = selector("gfx1100");
    let [input, theirs] = [text, &theirs.out].map(|text| selector.read("input", text).unwrap().remove(0));
    assert_eq!(selector.check(&input, &CheckOptions::default()), Ok(Verdict::Passed));
    assert!(
        matches!(selector.compare(&input, &theirs, &CheckOptions::default()), Ok(Verdict::Failed(mismatch)) if !mismatch.lanes.is_empty())
    );
}
