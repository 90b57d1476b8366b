//! Compiles `tablegen-rules/`, and writes the tables out, with the Rust that links them to the library.

#![allow(dead_code, unused_imports, reason = "the library uses the rest of the shared modules")]

#[path = "src/rules/generate/mod.rs"]
mod generate;
#[path = "src/rules/mod.rs"]
mod rules;
#[path = "src/tables/format/mod.rs"]
mod tables;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use tables::Tables;
use tables::source::SourceFile;

const RULES: &str = "tablegen-rules";
const ROOT: &str = "amdgpu.td";

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed={RULES}");
    link_for_quick_start();
    write_sources().map_or_else(
        |error| {
            eprintln!("error in {RULES}: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

/// Relocating the command, and loading libgcc, would each take a twentieth of its time on a small file.
fn link_for_quick_start() {
    let is_dynamic = env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| !features.contains("crt-static"));
    if is_dynamic && env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        println!("cargo::rustc-link-arg-bins=-no-pie");
        println!("cargo::rustc-link-arg-bins=-Wl,--whole-archive,-l:libgcc_eh.a,--no-whole-archive");
    }
}

fn write_sources() -> Result<(), Box<dyn Error>> {
    if (env::var("CARGO_CFG_TARGET_ENDIAN")? == "big") != cfg!(target_endian = "big") {
        return Err("the tables cannot be built for a machine of another byte order".into());
    }
    let mut files: Vec<SourceFile> = Vec::new();
    collect("", &mut files)?;
    files.sort_by_key(|file| (file.name != ROOT, file.name.clone()));
    let tables: Tables = rules::compile(&files, 0, None)?;
    let out: PathBuf = env::var("OUT_DIR")?.into();
    fs::write(out.join("tables.bin"), tables.to_image())?;
    fs::write(out.join("tables.txt"), &*tables.text)?;
    fs::write(out.join("sources.rs"), generate::sources(RULES, &files))?;
    fs::write(out.join("names.rs"), generate::names(&tables))?;
    fs::write(out.join("natives.rs"), generate::natives(&tables))?;
    Ok(())
}

fn collect(prefix: &str, files: &mut Vec<SourceFile>) -> std::io::Result<()> {
    for entry in fs::read_dir(Path::new(RULES).join(prefix))? {
        let entry = entry?;
        let name = format!("{prefix}{}", entry.file_name().display());
        if entry.file_type()?.is_dir() {
            collect(&format!("{name}/"), files)?;
        } else if name.ends_with(".td") {
            files.push(SourceFile {
                name: name.into(),
                text: fs::read_to_string(entry.path())?.into(),
                is_required: false,
            });
        }
    }
    Ok(())
}
