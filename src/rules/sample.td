// A little of each part of the language, for the fuzzer to start from.
include "schema.td"

def Fast : Feature<"fast", "speed">;
def small : Gpu<[Fast], ["tiny"]>;
def limit : Setting<[When<Not<Fast>, 0x10>], 0b11>;
foreach width = [16, 32] in
  def s#width : Scalar<width>;
def word : RegisterClass<32, [vgpr]>;
def : ClassFor<vgpr, Either<[s16, s32]>, word>;
def Commutative : Property;

defvar names = !foreach(name, ["add", "mul"], !toupper(name));
class Binary<Role role, string second = "b"> { dag Inputs = !dag(ins, [role, role], ["a", second]); }
multiclass Pair<int shift> {
  def _GENERIC : Generic<(outs T0:$dst), Binary<T0>.Inputs, [Commutative]>;
  let Needs = !if(!gt(!shl(1, shift), 2), [Fast], []<Condition>) in
  def _MACHINE : Machine<(outs word:$dst), !con(Binary<word>.Inputs, (ins Opt:$clamp))>;
}
foreach index = 0...1 in
  defm G_#index : Pair<!add(index, !size(names))>;

def Source : Fragment<[Case<(imm $n), (yield 1, $n)>, Case<(is $x), (yield 0, $x)>]>;
def TWICE : Macro<(ins $x), (G_0_GENERIC $x, $x)>;
def legal : Legalize<[G_0_GENERIC], [Legal<[s32]>, Do<[s16], (do (set $t, (TWICE $a)), (yield $t)), needs = [Fast]>]>;
def banks : Banks<[G_0_GENERIC], [Map<Uniform, [], Sgpr, (places Vgpr:$a)>]>;
def select : Select<(s32 (G_1_GENERIC (once (G_0_GENERIC $a, -1)), (Source $flag, $b))), (G_1_MACHINE $a, $b, (is $flag):$clamp)>;
assert !eq(!head(names), "ADD"), "names are in capitals";
