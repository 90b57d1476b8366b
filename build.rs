//! Compiles `tablegen-rules/` into static tables, constants for their names, and the list of natives.

#![allow(dead_code, unused_imports, reason = "the library uses the rest of the shared modules")]

#[path = "src/primitives/mod.rs"]
mod primitives;
#[path = "src/rules/mod.rs"]
mod rules;

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use rules::packed::Packed;
use rules::source::SourceFile;
use rules::tables::{Span, Tables};

const RULES: &str = "tablegen-rules";
const ROOT: &str = "amdgpu.td";

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed={RULES}");
    generate().map_or_else(
        |error| {
            eprintln!("error: {RULES}/{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn generate() -> Result<(), Box<dyn Error>> {
    let mut files: Vec<SourceFile> = Vec::new();
    collect("", &mut files)?;
    files.sort_by_key(|file| (file.name != ROOT, file.name.clone()));
    let tables: Tables = rules::compile(&files, 0, None)?;
    let out: PathBuf = env::var("OUT_DIR")?.into();
    println!("cargo::rustc-check-cfg=cfg(static_tables)");
    if env::var("PROFILE")? == "release" {
        println!("cargo::rustc-cfg=static_tables");
        fs::write(out.join("tables.rs"), tables_source(&tables)?)?;
    } else {
        let mut bytes: Vec<u8> = Vec::new();
        tables.pack(&mut bytes);
        fs::write(out.join("tables.bin"), bytes)?;
    }
    fs::write(out.join("sources.rs"), sources_source(&files)?)?;
    fs::write(out.join("names.rs"), names_source(&tables)?)?;
    fs::write(out.join("natives.rs"), natives_source(&tables)?)?;
    Ok(())
}

fn collect(prefix: &str, files: &mut Vec<SourceFile>) -> std::io::Result<()> {
    for entry in fs::read_dir(Path::new(RULES).join(prefix))? {
        let entry: fs::DirEntry = entry?;
        let name: String = format!("{prefix}{}", entry.file_name().display());
        if entry.file_type()?.is_dir() {
            collect(&format!("{name}/"), files)?;
        } else if name.ends_with(".td") {
            files.push(SourceFile { name: name.into(), text: fs::read_to_string(entry.path())?.into() });
        }
    }
    Ok(())
}

fn tables_source(tables: &Tables) -> Result<String, std::fmt::Error> {
    let mut out: String = format!("pub static TABLES: Tables = Tables {{\ntext: Cow::Borrowed({:?}),\n", tables.text);
    for (name, rows) in tables.as_source() {
        // These variant names occur in two enums each.
        let rows: String = match name {
            "places" => rows.replace('[', "[Place::").replace(", ", ", Place::"),
            "opcodes" => rows.replace("form: ", "form: Form::"),
            _ => rows
                .replace("file: Named", "file: RegFile::Named")
                .replace("file: Ttmp", "file: RegFile::Ttmp")
                .replace("gpr, halves", "gpr_FILE, halves"),
        };
        writeln!(
            out,
            "{name}: Cow::Borrowed(&{}),",
            rows.replace("Sgpr_FILE", "RegFile::Sgpr").replace("Vgpr_FILE", "RegFile::Vgpr")
        )?;
    }
    Ok(out + "};\n")
}

fn sources_source(files: &[SourceFile]) -> Result<String, std::fmt::Error> {
    let mut out: String = "pub static SOURCES: &[(&str, &str)] = &[\n".to_owned();
    for SourceFile { name, .. } in files {
        writeln!(out, "({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/{RULES}/{name}\"))),")?;
    }
    Ok(out + "];\n")
}

/// `HasFastFma` and `amdgcn_rcp` become `HAS_FAST_FMA` and `AMDGCN_RCP`.
fn constant_name(name: &str) -> String {
    let mut out: String = String::new();
    let mut previous: char = '_';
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

fn names_source(tables: &Tables) -> Result<String, std::fmt::Error> {
    let mut out: String = String::new();
    let mut module = |module: &str, ty: &str, names: Vec<Span>, value: &dyn Fn(usize) -> String| -> std::fmt::Result {
        writeln!(out, "pub mod {module} {{\n{}", if ty == "i64" { "" } else { "use crate::rules::tables::*;" })?;
        for (index, name) in names.into_iter().map(|name| tables.name(name)).enumerate() {
            if name.starts_with(char::is_alphabetic) && !name.contains('<') {
                writeln!(out, "pub const {}: {ty} = {};", constant_name(name), value(index))?;
            }
        }
        writeln!(out, "}}")
    };
    for (name, ty, names) in [
        ("op", "Opcode", tables.opcodes.iter().map(|row| row.name).collect()),
        ("condition", "ConditionId", tables.conditions.iter().map(|row| row.name).collect()),
        ("kind", "KindId", tables.kinds.iter().map(|row| row.name).collect()),
        ("class", "ClassId", tables.classes.iter().map(|row| row.name).collect()),
        ("setting", "SettingId", tables.settings.iter().map(|row| row.name).collect()),
        ("operand", "OperandName", tables.operand_names.to_vec()),
    ] {
        module(name, ty, names, &|index| format!("{ty}({index})"))?;
    }
    module("property", "Properties", tables.properties.to_vec(), &|index| format!("Properties(1 << {index})"))?;
    module("constant", "i64", tables.constants.iter().map(|row| row.0).collect(), &|index| {
        tables.constants[index].1.to_string()
    })?;
    Ok(out)
}

fn natives_source(tables: &Tables) -> Result<String, std::fmt::Error> {
    let mut out: String = "&[\n".to_owned();
    for native in tables.natives.iter() {
        let arguments: String =
            (0..native.parameters.1).map(|index| format!(", cx.argument(args, {index})?")).collect();
        let (module, name): (&str, &str) = (tables.name(native.module), tables.name(native.name));
        let names: String = (0..native.parameters.1).map(|index| format!(", a{index}")).collect();
        writeln!(
            out,
            "|cx, args| {{ let (_{names},) = (args{arguments},); Outcome::value(crate::{module}::{name}(cx{names})) }},"
        )?;
    }
    Ok(out + "]\n")
}
