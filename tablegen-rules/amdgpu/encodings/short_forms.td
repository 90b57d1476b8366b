// How the operands of an `_e64` instruction become those of its `_e32` and `_dpp` forms, which have no records.
//
// Modifiers and optional operands go away, but a `_dpp` form keeps the modifiers of its first two sources. An
// instruction with any other immediate has no such forms.

// In an instruction whose name has `marker`, the class `from` becomes `first` for the first source of an `_e32`
// form, and `vgprs` anywhere else. Of several rows that fit, the first wins.
class ShortClass<RegisterClass from, RegisterClass first, RegisterClass vgprs, string marker = ""> {
  RegisterClass From = from;
  RegisterClass First = first;
  RegisterClass Vgprs = vgprs;
  string Marker = marker;
}
def : ShortClass<vs_32, vs_32_lo128, vgpr_32_lo128, "_fake16">;
def : ShortClass<vgpr_32, vgpr_32_lo128, vgpr_32_lo128, "_fake16">;
def : ShortClass<vs_16, vs_16_lo128, vgpr_16_lo128>;
def : ShortClass<vgpr_16, vgpr_16_lo128, vgpr_16_lo128>;
def : ShortClass<vs_32, vs_32, vgpr_32>;
def : ShortClass<vgpr_32, vgpr_32, vgpr_32>;
def : ShortClass<vs_64, vs_64, vreg_64>;
def : ShortClass<vreg_64, vreg_64, vreg_64>;

// An operand of this class becomes an implicit register.
class ImpliedClass<RegisterClass from, Register to> {
  RegisterClass From = from;
  Register To = to;
}
def : ImpliedClass<LaneMask, VCC>;
def : ImpliedClass<LaneMaskNotExec, VCC>;

// What the forms add. `Inputs` follow the sources.
class ShortForm<string suffix, list<Property> properties, dag inputs = (ins)> {
  string Suffix = suffix;
  list<Property> Properties = properties;
  list<Condition> Needs = [];
  dag Results = (outs);
  dag Inputs = inputs;
}
def e32_form : ShortForm<"_e32", [TakesLiteral]>;
let Needs = [HasDpp] in
def dpp_form : ShortForm<"_dpp", [Convergent, Divergent], (ins Imm:$control, Imm:$rows, Imm:$banks, Imm:$zeroes)>;
