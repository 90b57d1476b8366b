//! Tests of the tables as a whole, on inputs that are derived from the rules themselves.

mod derive;

use std::collections::BTreeSet;
use std::path::Path;

use rayon::prelude::*;

use crate::builtin::{condition, op, property};
use crate::mir::{CallingConvention, FloatMode, Function, FunctionInfo};
use crate::primitives::RegFile;
use crate::rules::tables::{Entry, Form, Opcode, Stage, Tables};
use crate::target::Subtarget;
use crate::{Options, Pass, Remark, RemarkKind, Selector};
use derive::Deriver;

#[rustfmt::skip]
const FAMILIES: [(&str, &str); 17] = [
    ("gfx900", ""), ("gfx1100", ""), ("gfx1200", ""), ("tahiti", ""), ("hawaii", "-flat-for-global"), ("fiji", ""), ("gfx908", ""),
    ("gfx90a", ""), ("gfx942", ""), ("gfx950", ""), ("gfx1010", ""), ("gfx1030", "+wavefrontsize64,+enable-flat-scratch"),
    ("gfx1150", "-real-true16"), ("gfx1200", "+real-true16,+wavefrontsize64"), ("gfx1100", "+wavefrontsize64,-real-true16"),
    ("gfx810", "-unaligned-access-mode"), ("gfx1011", ""),
];
/// The rules that no test applies. The list may only shrink; `WAVESEL_BLESS=1` rewrites it.
const UNAPPLIED: &str = "tests/unapplied-rules.txt";

fn selector(gpu: &str, features: &str) -> Selector {
    let options = Options { features: features.to_owned(), remark_on_success: true, ..Options::for_gpu(gpu) };
    Selector::new(&options).unwrap()
}

struct Setting<'a> {
    selector: &'a Selector,
    info: FunctionInfo,
    target: Subtarget<'a>,
}

fn settings(selectors: &[Selector]) -> Vec<Setting<'_>> {
    let flushing = FloatMode { f32_denormals: [false; 2], f64_f16_denormals: [false; 2], ..FloatMode::default() };
    let kinds = [
        (CallingConvention::Function, FloatMode::default()),
        (CallingConvention::Kernel, flushing),
        (CallingConvention::Pixel, FloatMode { ieee: false, ..flushing }),
    ];
    let setting = |selector, (convention, mode): (CallingConvention, FloatMode)| {
        let info = FunctionInfo { convention, mode, is_entry: convention.is_entry(), ..FunctionInfo::default() };
        let selector: &Selector = selector;
        Setting { selector, target: selector.choice.subtarget(&selector.tables, &info).unwrap(), info }
    };
    kinds.into_iter().flat_map(|kind| selectors.iter().map(move |selector| setting(selector, kind))).collect()
}

fn entries(tables: &Tables, stage: Stage) -> impl Iterator<Item = (Opcode, &Entry)> {
    (0..tables.opcodes.len() as u16).map(Opcode).flat_map(move |opcode| {
        tables.entries_of(opcode, stage).of(&tables.entries).iter().map(move |entry| (opcode, entry))
    })
}

impl Setting<'_> {
    /// The remarks of some passes, unless the verifier refuses the function.
    fn remarks(&self, function: &Function, passes: &[Pass]) -> Option<Vec<Remark>> {
        let cfg = crate::analysis::Cfg::new(function);
        crate::verify::verify(function, self.target.tables, &cfg).ok()?;
        Some(self.selector.run(function, cfg, passes).unwrap().remarks)
    }

    /// A derived function that the entry's rule is applied to, at that instruction, with no failure there.
    fn witness(
        &self,
        stage: Stage,
        (opcode, entry): (Opcode, &Entry),
        file: Option<RegFile>,
        seed: u64,
    ) -> Option<(Function, u32)> {
        let (function, line) =
            Deriver::new(&self.target, &self.info, stage, file, seed.wrapping_mul(0x9e37_79b9_7f4a_7c15))
                .derive(opcode, entry)?;
        let (remarks, tables) = (self.remarks(&function, &[Pass::PIPELINE[stage as usize]])?, self.target.tables);
        let own = || remarks.iter().filter(|remark| remark.line == line);
        let is_applied = own().any(|remark| {
            remark.kind == RemarkKind::Passed && remark.rules[0].name == tables.name(tables[entry.rule].name)
        });
        (is_applied && own().all(|remark| remark.kind != RemarkKind::Missed)).then_some((function, line))
    }
}

/// The rules that the golden files apply under the flags of their RUN lines.
fn applied_in(path: &Path) -> BTreeSet<String> {
    if path.is_dir() {
        return std::fs::read_dir(path).unwrap().flat_map(|entry| applied_in(&entry.unwrap().path())).collect();
    }
    let text = std::fs::read_to_string(path).unwrap();
    let remarks =
        text.lines().filter(|line| line.starts_with("# RUN: llc") && !line.contains("--rules")).flat_map(|line| {
            let flag = |name: &str| line.split(' ').find_map(|word| word.strip_prefix(name)).map(str::to_owned);
            let mut passes = Pass::PIPELINE.to_vec();
            flag("-run-pass=").into_iter().for_each(|names| passes.retain(|pass| names.contains(pass.name())));
            let (triple, gpu, features) = (flag("-mtriple="), flag("-mcpu="), flag("-mattr=").unwrap_or_default());
            let options = Options {
                triple,
                gpu,
                features,
                passes,
                optimize: !line.contains("-O0"),
                remark_on_success: true,
                ..Options::default()
            };
            Selector::new(&options).unwrap().process("golden", &text).unwrap().remarks
        });
    remarks.filter(|remark| remark.kind == RemarkKind::Passed).map(|remark| remark.rules[0].name.clone()).collect()
}

#[test]
fn every_rule_is_applied_by_a_test() {
    let selectors = FAMILIES.map(|(gpu, features)| selector(gpu, features));
    let (settings, tables, golden) = (settings(&selectors), &*selectors[0].tables, applied_in("tests/golden".as_ref()));
    let (listed, blesses) = (std::fs::read_to_string(UNAPPLIED).unwrap(), std::env::var_os("WAVESEL_BLESS").is_some());
    let mut by_rule = vec![Vec::new(); tables.rules.len()];
    Stage::ALL
        .into_iter()
        .flat_map(|stage| entries(tables, stage))
        .for_each(|pair| by_rule[usize::from(pair.1.rule.0)].push(pair));
    let unapplied = tables.rules.par_iter().zip(&by_rule).filter(|(rule, own)| {
        let name = tables.name(rule.name);
        let usable: Vec<_> = own
            .iter()
            .flat_map(|pair| {
                settings.iter().filter(|setting| setting.target.has(pair.1.needs)).map(move |setting| (setting, *pair))
            })
            .collect();
        let attempt = |seed: u64| {
            usable
                .get(seed as usize * 7919 % usable.len().max(1))
                .is_some_and(|(setting, pair)| setting.witness(rule.stage, *pair, None, seed).is_some())
        };
        !(golden.contains(name) || (!blesses && listed.lines().any(|line| line == name)) || (0..3000).any(attempt))
    });
    let names: String = unapplied.map(|(rule, _)| format!("{}\n", tables.name(rule.name))).collect();
    println!("{} rules, {} of them applied by golden files", tables.rules.len(), golden.len());
    if blesses {
        std::fs::write(UNAPPLIED, names).unwrap()
    } else {
        assert!(names.is_empty(), "no test applies these rules:\n{names}")
    }
}

#[test]
fn what_is_legal_gets_banks_and_selects() {
    let selectors = FAMILIES.map(|(gpu, features)| selector(gpu, features));
    let tables = &*selectors[0].tables;
    // The tables do not say which operands are valid for an intrinsic, a target opcode or an effect.
    let is_plain = |opcode: Opcode| {
        tables[opcode].form == Form::Generic
            && !tables.spelling(opcode).contains("AMDGPU")
            && !tables.is(opcode, property::CALLS_INTRINSIC.or(property::SIDE_EFFECTS))
            && ![op::G_BRINDIRECT, op::G_BLOCK_ADDR].contains(&opcode)
    };
    let legal: Vec<_> =
        entries(tables, Stage::Legalize).filter(|(opcode, entry)| entry.emit.1 == 0 && is_plain(*opcode)).collect();
    let outcomes: Vec<Option<String>> = settings(&selectors)[..FAMILIES.len()]
        .par_iter()
        .flat_map_iter(|setting| {
            let usable = legal.iter().filter(|pair| setting.target.has(pair.1.needs));
            let tries = usable.flat_map(|pair| [RegFile::Sgpr, RegFile::Vgpr].map(|file| (*pair, file)));
            let witnesses = tries.flat_map(move |(pair, file)| {
                (0..40).filter_map(move |seed| setting.witness(Stage::Legalize, pair, Some(file), seed)).take(6)
            });
            witnesses.map(move |(function, line)| {
                let failure = setting
                    .remarks(&function, Pass::PIPELINE)?
                    .into_iter()
                    .find(|remark| remark.kind == RemarkKind::Missed && remark.line == line)?;
                // Legality does not say which address spaces and atomics a GPU has; selection refuses those by name.
                let lacks = |(space, feature)| failure.message.contains(space) && !setting.target.has(feature);
                let is_refused = failure.message.contains("ATOMIC")
                    || [("(p0)", condition::FLAT_ADDRESS_SPACE), ("(p2)", condition::HAS_GDS)].into_iter().any(lacks);
                (!is_refused).then(|| format!("{}: {}", failure.gpu, failure.message))
            })
        })
        .collect();
    let failures: BTreeSet<&str> = outcomes.iter().flatten().map(String::as_str).collect();
    println!("{} legal instructions", outcomes.len());
    assert!(outcomes.len() > 1000 && failures.is_empty(), "{}", Vec::from_iter(failures).join("\n"));
}
