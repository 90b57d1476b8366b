//! What the legalizer accepts gets banks and selects, on uniform and on divergent inputs.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::{FAMILIES, Setting, entries, selector, settings};
use crate::mir::{Function, Operand};
use crate::tables::builtin::{condition, constant, op, property};
use crate::tables::{Entry, Form, Opcode, Stage, Tables};
use crate::tables::{PhysReg, RegFile};
use crate::{Pass, RemarkKind};

/// Which inputs are divergent, a bit for each: none, all, and every other one.
const SPREADS: [u32; 4] = [0, !0, 0x5555, 0xaaaa];

fn with_divergent(function: &Function, spread: u32) -> Function {
    let mut changed = function.clone();
    let inputs = changed.operands.iter_mut().filter(|operand| operand.phys().is_some());
    for (_, input) in inputs.enumerate().filter(|(index, _)| spread >> (index % 16) & 1 == 1) {
        *input = Operand::from(PhysReg { file: RegFile::Vgpr, ..input.phys().unwrap() });
    }
    changed
}

/// The legalizer's rows give all the valid types of LLVM's own opcodes. For an intrinsic or a target opcode, only
/// selection knows which types and immediates are valid, and which GPUs have it.
fn has_exact_rows(tables: &Tables, opcode: Opcode) -> bool {
    tables[opcode].form() == Form::Generic
        && !["G_AMDGPU_", "G_SI_"].iter().any(|own| tables.spelling(opcode).starts_with(own))
}

/// These are valid only in a pattern of blocks, with a kernel's inputs or a module's metadata, or with an
/// operand that another opcode's lowering supplies.
fn needs_context(tables: &Tables, opcode: Opcode) -> bool {
    [op::AMDGCN_IF, op::AMDGCN_ELSE, op::AMDGCN_LOOP, op::G_AMDGPU_BVH_INTERSECT_RAY].contains(&opcode)
        || [op::RETRY_START, op::RETRY_UNLESS, op::AMDGCN_RELOC_CONSTANT].contains(&opcode)
        || ["G_AMDGPU_INTRIN_IMAGE", "llvm.r600.read"].iter().any(|family| tables.spelling(opcode).starts_with(family))
}

impl Setting<'_> {
    fn usable(&self, opcode: Opcode, stage: Stage) -> impl Iterator<Item = &Entry> {
        let tables = self.target.tables;
        tables.entries_of(opcode, stage).iter().filter(|entry| self.target.has(entry.needs))
    }

    /// Why the instruction on `line` does not select, or `Ok`. `None` if something else in the function is at fault.
    fn outcome(&self, (function, line): &(Function, u32), spread: u32) -> Option<Result<(), String>> {
        let remarks = self.run(&with_divergent(function, spread), Pass::PIPELINE)?.remarks;
        let failures: Vec<_> = remarks.iter().filter(|remark| remark.kind == RemarkKind::Missed).collect();
        match failures.iter().find(|failure| failure.line == *line) {
            Some(own) => Some(Err(format!("{}: {}", own.gpu, own.message))),
            None => failures.is_empty().then_some(Ok(())),
        }
    }

    /// What is legal, as it is in llc, and must still be refused; `docs/coverage.md` lists the same.
    fn must_refuse(&self, opcode: Opcode, (function, line): &(Function, u32), spread: u32) -> bool {
        let root = function.all_insts().find(|inst| function[*inst].line == *line).unwrap();
        let is_divergent = spread & 1 == 1;
        let lacks = |space: u32| match space.into() {
            constant::FLAT_SPACE => !self.target.has(condition::FLAT_ADDRESS_SPACE),
            constant::REGION_SPACE => !self.target.has(condition::HAS_GDS),
            _ => false,
        };
        match opcode {
            op::G_PREFETCH => false,
            op::G_BRINDIRECT => is_divergent,
            op::G_DYN_STACKALLOC => is_divergent && !self.target.has(condition::GFX8_UP),
            _ => function.memory_of(root).iter().any(|access| lacks(access.space)),
        }
    }

    /// Tries each legal row on some of its types. Gives the number of inputs that select.
    fn walk_rows(&self, opcode: Opcode, faults: &mut Vec<String>) -> usize {
        let (gpu, tables) = (self.selector.options.gpu.as_deref().unwrap(), self.target.tables);
        let mut selected = 0;
        for entry in self.usable(opcode, Stage::Legalize).filter(|entry| entry.emit.len == 0) {
            let inputs = (0..300).filter_map(|seed| self.witness((opcode, entry), true, seed)).take(6);
            for (input, spread) in inputs.flat_map(|input| SPREADS.map(|spread| (input.clone(), spread))) {
                match (self.outcome(&input, spread), self.must_refuse(opcode, &input, spread)) {
                    (Some(Ok(())), false) => selected += 1,
                    (Some(Ok(())), true) => faults.push(format!("{gpu}: `{}` is not refused", tables.spelling(opcode))),
                    (Some(Err(failure)), false) => faults.push(failure),
                    (Some(Err(_)), true) | (None, _) => {}
                }
            }
        }
        selected
    }

    /// Searches for valid operands. Those that select at all must do so however they diverge.
    fn search_operands(&self, opcode: Opcode, tries: u64, faults: &mut Vec<String>) -> usize {
        let shapes: Vec<_> = self.usable(opcode, Stage::Legalize).chain(self.usable(opcode, Stage::Select)).collect();
        let mut selected = 0;
        for (seed, entry) in (0..tries).zip(shapes.iter().cycle()) {
            let Some(input) = self.deriver(Stage::Legalize, true, seed).derive(opcode, entry) else { continue };
            if self.outcome(&input, SPREADS[seed as usize / shapes.len() % 2]) == Some(Ok(())) {
                faults.extend(SPREADS.into_iter().filter_map(|spread| self.outcome(&input, spread)?.err()));
                selected += 1;
            }
            if selected == 3 {
                break;
            }
        }
        selected
    }
}

#[test]
fn what_is_legal_gets_banks_and_selects() {
    let selectors = FAMILIES.map(|(gpu, features)| selector(gpu, features));
    let (settings, tables) = (settings(&selectors), &selectors[0].tables);
    let opcodes: BTreeSet<Opcode> = entries(tables, Stage::Legalize)
        .filter(|(opcode, entry)| entry.emit.len == 0 || !has_exact_rows(tables, *opcode))
        .map(|pair| pair.0)
        .filter(|opcode| !tables.is(*opcode, property::CALLS_INTRINSIC) && !needs_context(tables, *opcode))
        .collect();
    let walk = |opcode: &Opcode| {
        let (mut faults, mut total, name) = (Vec::new(), 0, tables.spelling(*opcode));
        // A longer search, and then the other float modes, matter only to an opcode that has not selected yet.
        for (families, tries) in settings.chunks(FAMILIES.len()).flat_map(|families| [(families, 40), (families, 300)])
        {
            for setting in families {
                total += match has_exact_rows(tables, *opcode) {
                    true => setting.walk_rows(*opcode, &mut faults),
                    false => setting.search_operands(*opcode, tries, &mut faults),
                };
            }
            if total > 0 {
                break;
            }
        }
        faults.extend((total == 0).then(|| format!("`{name}` selects on no GPU")));
        (total, faults)
    };
    let (counts, faults): (Vec<usize>, Vec<Vec<String>>) = opcodes.par_iter().map(walk).unzip();
    let faults: BTreeSet<String> = faults.into_iter().flatten().collect();
    println!("{} inputs of {} opcodes select", counts.iter().sum::<usize>(), opcodes.len());
    assert!(faults.is_empty(), "{}", Vec::from_iter(faults).join("\n"));
}
