//! The flags that choose the target and the passes, in llc's spellings.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::builder::{BoolishValueParser, PossibleValuesParser};
use clap::{Arg, ArgAction, ArgMatches, value_parser};
use wavesel::{Language, Options, Pass, RuleFile};

use crate::{Failure, files};

/// llc's passes up to selection, in its order, each with the one of ours that does its work.
const LLC_PASSES: [(&str, Option<Pass>); 12] = [
    ("irtranslator", None),
    ("amdgpu-prelegalizer-combiner", None),
    ("localizer", None),
    ("legalizer", Some(Pass::Legalize)),
    ("amdgpu-postlegalizer-combiner", Some(Pass::Combine)),
    ("amdgpu-global-isel-divergence-lowering", None),
    ("amdgpu-regbankselect", Some(Pass::RegBank)),
    ("amdgpu-regbanklegalize", Some(Pass::RegBank)),
    ("regbankselect", Some(Pass::RegBank)),
    ("amdgpu-regbank-combiner", None),
    ("instruction-select", Some(Pass::Select)),
    ("finalize-isel", None),
];

/// Passes that run only when `-run-pass` names them.
const EXTRA_PASSES: [Pass; 3] = [Pass::Simplify, Pass::Sink, Pass::PrintUniformity];

/// `-run-pass` takes these, and has no pass for them. The second turns on the verifier after each pass.
const IDLE_PASSES: [&str; 2] = ["none", "machineverifier"];

/// These choose between llc's own ways to do a stage, where wavesel has one way.
const IGNORED_SWITCHES: [&str; 5] = [
    "new-reg-bank-select",
    "regbankselect-fast",
    "regbankselect-greedy",
    "amdgpu-global-isel-new-legality",
    "allow-ginsert-as-artifact",
];

/// Turns llc's `-flag` into `--flag`.
pub fn in_clap_spelling(arguments: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let is_long = |text: &str| -> bool {
        let name = text.split('=').next().unwrap_or_default();
        name.len() > 2 && name.starts_with('-') && name[1..].starts_with(char::is_lowercase)
    };
    let mut is_value = false;
    let respell = |argument: OsString| -> OsString {
        let text = argument.to_str().unwrap_or_default();
        // A list of features may start with a dash.
        let was_value: bool = std::mem::replace(&mut is_value, text.trim_start_matches('-') == "mattr");
        if is_long(text) && !was_value { format!("-{text}").into() } else { argument }
    };
    arguments.into_iter().map(respell).collect()
}

pub fn value(name: &'static str, placeholder: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).value_name(placeholder).help(help)
}

pub fn path(name: &'static str, help: &'static str) -> Arg {
    value(name, "FILE", help).value_parser(value_parser!(PathBuf))
}

/// A flag that also takes `=0` or `=1`, as llc's do.
pub fn switch(name: &'static str, help: &'static str) -> Arg {
    value(name, "BOOL", help)
        .num_args(0..=1)
        .require_equals(true)
        .default_missing_value("1")
        .value_parser(BoolishValueParser::new())
        .hide_possible_values(true)
}

pub fn is_set(matches: &ArgMatches, name: &str) -> bool {
    matches.get_one::<bool>(name) == Some(&true)
}

pub fn input() -> Arg {
    Arg::new("input")
        .value_name("FILE")
        .value_parser(value_parser!(PathBuf))
        .help("The LLVM IR or MIR to read; `-` or nothing for standard input")
}

pub fn target() -> impl Iterator<Item = Arg> {
    [
        value("mtriple", "TRIPLE", "The target triple, such as amdgcn-amd-amdhsa"),
        value("march", "ARCH", "The architecture").value_parser(["amdgcn"]),
        value("mcpu", "GPU", "The GPU, such as gfx1100, for functions that name none"),
        value("mattr", "FEATURES", "Features to add or remove, such as +wavefrontsize64")
            .action(ArgAction::Append)
            .allow_hyphen_values(true),
        Arg::new("O")
            .short('O')
            .value_name("LEVEL")
            .value_parser(["0", "1", "2", "3"])
            .help("-O0 leaves out the passes that only improve the code"),
        value("amdhsa-code-object-version", "N", "The code object version, for files that name none")
            .value_parser(value_parser!(u32).range(4..=6)),
        path("rules", "TableGen rules to try ahead of the built-in ones, or a directory that replaces them")
            .action(ArgAction::Append),
        switch("global-isel", "Accepted for llc's sake"),
        switch("disable-gisel-legality-check", "Accepted for llc's sake; no stage checks the one before it"),
        Arg::new("x")
            .short('x')
            .value_name("LANGUAGE")
            .value_parser(["ir", "mir"])
            .help("The language of the input, if its start should not decide"),
    ]
    .into_iter()
    .chain(IGNORED_SWITCHES.map(|name| switch(name, "Accepted for llc's sake").hide(true)))
    .map(|flag| flag.help_heading("Target"))
}

/// The names of the passes in their order, each with the pass that does its work.
fn pipeline() -> impl Iterator<Item = (&'static str, Option<Pass>)> {
    let back_end = Pass::all().filter(|pass| matches!(pass, Pass::BackEnd(_)));
    LLC_PASSES.into_iter().chain(back_end.map(|pass| (pass.name(), Some(pass))))
}

/// The names that `-run-pass` takes, besides the idle ones.
fn runnable() -> impl Iterator<Item = (&'static str, Pass)> {
    pipeline().filter_map(|(name, pass)| Some((name, pass?))).chain(EXTRA_PASSES.map(|pass| (pass.name(), pass)))
}

pub fn stages() -> impl Iterator<Item = Arg> {
    let bound = |name: &'static str, help: &'static str| {
        value(name, "PASS", help)
            .value_parser(PossibleValuesParser::new(pipeline().map(|(name, _)| name)))
            .hide_possible_values(true)
            .conflicts_with("run-pass")
    };
    [
        value("filetype", "TYPE", "Go on to machine code: assembly, a relocatable object, or a loadable one")
            .value_parser(["asm", "obj", "hsaco"]),
        value("run-pass", "PASSES", "Run just these")
            .value_delimiter(',')
            .action(ArgAction::Append)
            .value_parser(PossibleValuesParser::new(runnable().map(|(name, _)| name).chain(IDLE_PASSES))),
        bound("start-before", "Start with this pass"),
        bound("start-after", "Start after this pass").conflicts_with("start-before"),
        bound("stop-before", "Stop before this pass"),
        bound("stop-after", "Stop after this pass").conflicts_with("stop-before"),
        switch("verify-machineinstrs", "Verify each function after each pass"),
    ]
    .into_iter()
    .map(|flag| flag.help_heading("Stages"))
}

/// Whether a flag names the last pass.
pub fn has_stop(matches: &ArgMatches) -> bool {
    ["run-pass", "stop-before", "stop-after"].iter().any(|flag| matches.contains_id(flag))
}

/// What `stages` asks for. If no flag says where to stop, `to_final_code` tells whether to go on after selection.
pub fn passes(matches: &ArgMatches, to_final_code: bool) -> Vec<Pass> {
    let mut passes: Vec<Pass> = match matches.get_many::<String>("run-pass") {
        Some(names) => names.filter_map(|name| Some(runnable().find(|(known, _)| known == name)?.1)).collect(),
        None => {
            let pipeline: Vec<_> = pipeline().collect();
            // The back end may run a pass more than once; its name then means the first time.
            let position = |flag: &str| {
                let name = matches.get_one::<String>(flag)?;
                pipeline.iter().position(|(known, _)| known == name)
            };
            // One of our passes may have several names. A bound on any of them is a bound on the pass.
            let is_same = |a: usize, b: usize| a == b || (pipeline[a].1.is_some() && pipeline[a].1 == pipeline[b].1);
            let is_wanted = |index: &usize| {
                position("start-before").is_none_or(|first| *index >= first)
                    && position("start-after").is_none_or(|before| *index > before && !is_same(*index, before))
                    && position("stop-before").is_none_or(|after| *index < after && !is_same(*index, after))
                    && position("stop-after").is_none_or(|last| *index <= last)
            };
            let starts_late = position("start-before").or(position("start-after")) >= Some(LLC_PASSES.len());
            let end = if to_final_code || starts_late || has_stop(matches) { pipeline.len() } else { LLC_PASSES.len() };
            (0..end).filter(is_wanted).filter_map(|index| pipeline[index].1).collect()
        }
    };
    passes.dedup();
    passes
}

fn rule_files(path: &Path) -> Result<Vec<RuleFile>, Failure> {
    if !path.is_dir() {
        return Ok(vec![RuleFile::overlay(path.display().to_string(), files::read(path)?)]);
    }
    let load = |file: PathBuf| {
        let name = file.strip_prefix(path)?.display().to_string().replace('\\', "/");
        let mut rules = RuleFile::included(name, files::read(&file)?);
        rules.is_required = true;
        Ok(rules)
    };
    let found = files::find(path, &["td"])?;
    if found.is_empty() {
        return Err(format!("the directory `{}` of `--rules` has no `.td` file", path.display()).into());
    }
    found.into_iter().map(load).collect()
}

/// The options that `target` gives.
pub fn target_options(matches: &ArgMatches) -> Result<Options, Failure> {
    let mut options = Options::default();
    options.triple = matches.get_one("mtriple").cloned();
    options.gpu = matches.get_one("mcpu").cloned().filter(|name: &String| !name.is_empty());
    options.features =
        matches.get_many::<String>("mattr").into_iter().flatten().cloned().collect::<Vec<String>>().join(",");
    options.optimize = matches.get_one::<String>("O").is_none_or(|level| level != "0");
    options.language =
        matches.get_one::<String>("x").map(|name| if name == "ir" { Language::Ir } else { Language::Mir });
    options.code_object_version = matches.get_one("amdhsa-code-object-version").copied();
    for path in matches.get_many::<PathBuf>("rules").into_iter().flatten() {
        options.rules.extend(rule_files(path)?);
    }
    Ok(options)
}

/// The options that `target` and `stages` give.
pub fn options(matches: &ArgMatches) -> Result<Options, Failure> {
    let mut options = target_options(matches)?;
    options.passes = passes(matches, matches.contains_id("filetype"));
    let mut named = matches.get_many::<String>("run-pass").into_iter().flatten();
    options.verify = is_set(matches, "verify-machineinstrs") || named.any(|name| name == "machineverifier");
    Ok(options)
}
