//! Says what the tables lack for an instruction that no rule comes near, and drafts the record to write.

use crate::mir::{Advice, Function, InstId, Operand};
use crate::tables::builtin::property;
use crate::tables::{Form, Opcode, Stage, Tables, Ty};

fn to_write(record: &str) -> String {
    format!("write this in a file for `--rules FILE` (see docs/debugging.md): {record}")
}

/// For an instruction whose opcode has no rule at all in this stage.
pub fn missing_rule(function: &Function, tables: &Tables, inst: InstId, stage: Stage) -> Advice {
    let opcode = function[inst].opcode;
    if let [Operand::Text(text), inputs @ ..] = function.inputs(inst)
        && tables.is(opcode, property::CALLS_INTRINSIC)
    {
        let name = function.text(*text).trim_start_matches("intrinsic(@").trim_end_matches(')');
        let types = |operands: &[Operand]| -> Vec<Option<Ty>> {
            operands.iter().map(|operand| Some(function[operand.reg()?].ty)).collect()
        };
        return unknown_intrinsic(tables, name, &types(function.results(inst)), &types(inputs));
    }
    let (name, is_intrinsic) = (tables.name(tables[opcode].name), tables[opcode].form() == Form::Intrinsic);
    let stem = name.trim_start_matches("amdgcn_").trim_start_matches("G_").to_lowercase();
    let operands = operand_list(tables, opcode);
    let rewrite =
        |rule: &str, class: &str, result: &str| format!("def {rule}_{stem} : {class}<({name}{operands}), {result}>;");
    let (class, record) = match stage {
        Stage::Legalize if is_intrinsic => ("Legalize", format!("def legal_{stem} : Legalize<[{name}], [Legal<>]>;")),
        Stage::Legalize => ("Legalize", rewrite("lower", "Lower", "(OTHER_INSTRUCTIONS)")),
        Stage::RegBank => ("Banks", format!("def {stem}_banks : Banks<[{name}], [OnVector<>]>;")),
        Stage::Select => ("Select", rewrite("select", "Select", &format!("(MACHINE_INSTRUCTION{operands})"))),
        _ => {
            let cause = format!("this stage has no rule for `{}`", tables.spelling(opcode));
            return Advice { cause, help: "add a rule with `--rules FILE`; see docs/rules.md".to_owned() };
        }
    };
    Advice { cause: format!("`{}` has no `{class}` rule", tables.spelling(opcode)), help: to_write(&record) }
}

/// ` $a, $b`, as a pattern names the inputs.
fn operand_list(tables: &Tables, opcode: Opcode) -> String {
    let inputs = &tables.operands_of(opcode)[tables[opcode].results.into()..];
    inputs.iter().map(|input| format!(" ${}", tables.name(tables[input.name]))).collect::<Vec<_>>().join(",")
}

/// For a call of an intrinsic that no row declares. An operand without a type is an immediate.
pub fn unknown_intrinsic(tables: &Tables, name: &str, results: &[Option<Ty>], inputs: &[Option<Ty>]) -> Advice {
    let declare = |types: &[Option<Ty>], stem: &str| {
        let operand = |(index, ty): (usize, &Option<Ty>)| format!(" {}:${stem}{index}", kind_of(*ty));
        types.iter().enumerate().map(operand).collect::<Vec<_>>().join(",")
    };
    let record = name.trim_start_matches("llvm.").replace('.', "_");
    let record =
        format!("def {record} : Intrinsic<(outs{}), (ins{})>;", declare(results, "dst"), declare(inputs, "src"));
    match misspelt(tables, name) {
        Some(known) => Advice {
            cause: format!("there is no intrinsic `{name}`; did you mean `{known}`?"),
            help: format!("if it is spelt as meant, {}", to_write(&record)),
        },
        None => Advice { cause: format!("no rule file declares `{name}`"), help: to_write(&record) },
    }
}

fn kind_of(ty: Option<Ty>) -> String {
    match ty {
        None => "Imm".to_owned(),
        Some(ty) if ty.is_vector() => format!("Vector<{}, {}>", ty.lanes(), kind_of(Some(ty.element()))),
        Some(ty) if let Some(space) = ty.space() => format!("Pointer<{space}>"),
        Some(ty) if [1, 8, 16, 32, 64].contains(&ty.bits()) => ty.to_string(),
        Some(ty) => format!("Scalar<{}>", ty.bits()),
    }
}

/// Intrinsics have long prefixes in common and short names, so only a slip of a letter or two counts.
pub fn misspelt<'a>(tables: &'a Tables, name: &str) -> Option<&'a str> {
    let limit = if name.trim_start_matches("llvm.").trim_start_matches("amdgcn.").len() > 8 { 2 } else { 1 };
    let known = tables.opcodes.iter().map(|def| tables.name(def.spelling));
    let near = known.filter(|known| known.starts_with("llvm.") && known.len().abs_diff(name.len()) <= limit);
    let distances = near.map(|known| (strsim::osa_distance(name, known), known));
    distances.filter(|(distance, _)| (1..=limit).contains(distance)).min().map(|(_, known)| known)
}
