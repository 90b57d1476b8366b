//! The rule files as text, and a constant for each name in them.

use crate::tables::source::SourceFile;
use crate::tables::{Tables, Text};

pub fn sources(directory: &str, files: &[SourceFile]) -> String {
    let row = |SourceFile { name, .. }: &SourceFile| -> String {
        format!("({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/{directory}/{name}\"))),\n")
    };
    format!("pub static SOURCES: &[(&str, &str)] = &[\n{}];\n", files.iter().map(row).collect::<String>())
}

/// `HasFastFma` and `amdgcn_rcp` become `HAS_FAST_FMA` and `AMDGCN_RCP`.
fn constant_name(name: &str) -> String {
    let mut out: String = String::new();
    let mut previous = '_';
    for letter in name.chars() {
        if letter.is_ascii_uppercase()
            && !name.contains('_')
            && (previous.is_ascii_lowercase() || previous.is_ascii_digit())
        {
            out.push('_');
        }
        out.push(letter.to_ascii_uppercase());
        previous = letter;
    }
    out
}

pub fn names(tables: &Tables) -> String {
    let module = |module: &str, ty: &str, names: Vec<Text>, value: &dyn Fn(usize) -> String| -> String {
        let names = names.into_iter().map(|name| tables.name(name)).enumerate();
        let constants: String = names
            .filter(|(_, name)| name.starts_with(char::is_alphabetic) && !name.contains('<'))
            .map(|(index, name)| format!("pub const {}: {ty} = {};\n", constant_name(name), value(index)))
            .collect();
        let import = if ty == "i64" { "" } else { "use crate::tables::*;" };
        format!("pub mod {module} {{\n{import}\n{constants}}}\n")
    };
    let ids: [(&str, &str, Vec<Text>); 6] = [
        ("op", "Opcode", tables.opcodes.iter().map(|row| row.name).collect()),
        ("condition", "ConditionId", tables.conditions.iter().map(|row| row.name).collect()),
        ("kind", "KindId", tables.kinds.iter().map(|row| row.name).collect()),
        ("class", "ClassId", tables.classes.iter().map(|row| row.name).collect()),
        ("setting", "SettingId", tables.settings.iter().map(|row| row.name).collect()),
        ("operand", "OperandName", tables.operand_names.to_vec()),
    ];
    let constants: Vec<Text> = tables.constants.iter().map(|row| row.name).collect();
    ids.map(|(name, ty, names)| module(name, ty, names, &|index| format!("{ty}({index})"))).concat()
        + &module("property", "Properties", tables.properties.to_vec(), &|index| {
            format!("Properties::numbered({index})")
        })
        + &module("set", "Sets", tables.set_names.to_vec(), &|index| format!("Sets::from_bits_retain(1 << {index})"))
        + &module("constant", "i64", constants, &|index| tables.constants[index].value.to_string())
}
