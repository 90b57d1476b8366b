//! Rule files that were written for one release keep working in a later one.

use pretty_assertions::assert_eq;
use wavesel::{Error, Options, RuleFile, Selector};

use crate::support::{ADD, Ran, assert_contains, selector_with, wavesel};

/// As the manual of release 0.1.0 has them.
const LERP: &str = "\
def amdgcn_lerp : Intrinsic<(outs s32:$dst), (ins s32:$a, s32:$b, s32:$c)>;
let Needs = [LerpInst] in
def V_LERP_U8_e64 : Vop3<vgpr_32, vs_32, vs_32, vs_32>;

def legal_lerp : Legalize<[amdgcn_lerp], [Legal<>]>;
def lerp_banks : Banks<[amdgcn_lerp], [OnVector<>]>;
def v_lerp : Select<(amdgcn_lerp $a, $b, $c), (V_LERP_U8_e64 $a, $b, $c)>;
";
const TAN: &str = "def tangent : Lower<(G_FTAN $x), (G_FDIV (G_FSIN $x), (G_FCOS $x))>;\n";

#[test]
fn the_first_manuals_overlays_win_over_the_built_in_rules() {
    let selector = selector_with("gfx900", |options| {
        options.rules.extend([RuleFile::overlay("lerp.td", LERP), RuleFile::overlay("tan.td", TAN)]);
    });
    let select = |instruction: &str| selector.process("input", &ADD.replace("G_ADD %0, %1", instruction)).unwrap().text;
    assert_contains(&select("G_INTRINSIC intrinsic(@llvm.amdgcn.lerp), %0, %0, %1"), "= V_LERP_U8_e64 %0, %0, %1, imp");
    let tangent = select("G_FTAN %0");
    assert!(tangent.contains("V_COS_F32") && !tangent.contains("V_TRIG_PREOP"), "{tangent}");
}

#[test]
fn any_built_in_name_may_mean_something_else_in_an_overlay() {
    let rules = "
        class Constant<int number> { int Number = number; }
        def wave_size : Constant<3>;
        def dense_shapes : Constant<4>;
        defvar Vgpr32 = s32;
        multiclass MfmaForms<Constant by> {
          def _rule : Lower<(Vgpr32 (G_SUB $a, $b)), (G_XOR $a, !add(by.Number, dense_shapes.Number))>;
        }
        defm legal_add : MfmaForms<wave_size>;
        def gfx900 : Like<gfx803>;";
    let selector = selector_with("gfx900", |options| options.rules.push(RuleFile::overlay("own.td", rules)));
    let select = |instruction: &str| selector.process("input", &ADD.replace("G_ADD %0, %1", instruction)).unwrap().text;
    assert_contains(&select("G_ADD %0, %1"), "V_ADD_CO_U32_e64");
    let own = select("G_SUB %0, %1");
    assert!(own.contains("V_XOR_B32") && own.contains(" 7"), "{own}");
    assert_contains(&select("G_INTRINSIC intrinsic(@llvm.amdgcn.wavefrontsize)"), " 64");
}

#[test]
fn overlays_cannot_take_each_others_names() {
    let mut options = Options::default();
    options.rules.extend(["first.td", "second.td"].map(|name| RuleFile::overlay(name, TAN)));
    let Err(Error::Source(error)) = Selector::new(&options) else { panic!() };
    assert_eq!((error.file.as_str(), error.cause.as_str()), ("second.td", "`tangent` is defined twice"));
}

/// Compiles saxpy with a copy of 0.1.0's `tablegen-rules/`, in which each edit has replaced a text in a file.
fn with_first_release(gpu: &str, edits: &[(&str, &str, &str)]) -> Ran {
    let directory = tempfile::tempdir().unwrap();
    let archive = std::fs::File::open("src/driver/own_rules/0.1.0.tar.gz").unwrap();
    tar::Archive::new(flate2::read::GzDecoder::new(archive)).unpack(directory.path()).unwrap();
    for (name, old, new) in edits {
        let path = directory.path().join(name);
        let text = std::fs::read_to_string(&path).unwrap_or_default();
        assert_contains(&text, old);
        std::fs::write(path, text.replacen(old, new, 1)).unwrap();
    }
    wavesel(&["-mcpu", gpu, "--rules", directory.path().to_str().unwrap(), "-filetype=asm", "examples/saxpy.ll"], "")
}

#[test]
fn a_plain_copy_of_the_first_releases_rules_gives_this_releases_code() {
    let (stored, built_in) =
        (with_first_release("gfx1100", &[]), wavesel(&["-mcpu=gfx1100", "-filetype=asm", "examples/saxpy.ll"], ""));
    assert_contains(&built_in.out, "s_endpgm");
    assert_eq!((stored.err, stored.out), (built_in.err, built_in.out));
}

#[test]
fn the_edits_in_a_copy_of_the_first_releases_rules_take_effect() {
    let last_include = "include \"amdgpu/families/waves.td\"\n";
    let last_gpu = "aliases = [\"gfx1201\", \"gfx12-generic\"]>;\n";
    let own_rule = "def own : Select<(Vgpr32 (G_FMA $a, $b, $c)), (V_MED3_F32_e64 0, $a, 0, $b, 0, $c),
        [(no (is_constant $a))]>;\n";
    // This release has added to the same places, and has changed the same line.
    let edits = [
        ("amdgpu/select/floats.td", "def mixed_fma ", &*format!("{own_rule}def mixed_fma ")),
        ("amdgpu/gpus.td", last_gpu, &format!("{last_gpu}def own_gpu : Like<gfx942>;\n")),
        ("amdgpu/gpus.td", "MemoryAtomicFaddF32DenormalSupport, Xf32Insts]", "Xf32Insts]"),
        ("amdgpu.td", last_include, &format!("{last_include}include \"own.td\"\n")),
        ("own.td", "", "def other_gpu : Like<own_gpu>;"),
    ];
    let ran = with_first_release("gfx942", &edits);
    assert_contains(&format!("{ran:?}"), "v_med3_f32");
}

#[test]
fn an_edit_of_words_that_this_release_has_changed_too_is_named() {
    let ran =
        with_first_release("gfx900", &[("amdgpu/gpus.td", "def gfx1150 : Like<gfx1101", "def gfx1150 : Like<gfx1100")]);
    assert_eq!(ran.status, Some(1));
    assert_contains(&ran.err, "amdgpu/gpus.td:83:1: this is an edit of release 0.1.0's file");
}
