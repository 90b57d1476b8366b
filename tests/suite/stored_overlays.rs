//! An overlay that was written for one release keeps working when a later one builds in its names.

use wavesel::{Error, Options, RuleFile, Selector};

use crate::support::{ADD, assert_contains, selector_with};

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
